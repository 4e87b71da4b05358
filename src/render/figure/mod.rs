//! Figures for a page, a terminal, Graphviz and programs.

mod axis;
mod dot;
mod json;
mod layers;
mod svg;
mod terminal;
#[cfg(test)]
mod tests;
mod words;

pub use dot::dot;
pub use json::json;
pub use svg::{Layout, controls, svg};
pub use terminal::text;
