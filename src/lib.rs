//! A small language for Bayesian networks.

pub mod check;
pub mod diagnostic;
pub mod escape;
pub mod eval;
pub mod explain;
pub mod explore;
pub mod figure;
pub mod formats;
pub mod graph;
pub mod homework;
pub mod infer;
pub mod limits;
pub mod model;
pub mod monitor;
pub mod phrase;
pub mod predict;
pub mod record;
pub mod render;
pub mod session;
pub mod source;
pub mod syntax;
#[cfg(test)]
pub mod testing;
