//! Everything that a person or a program reads. Each renderer is a function of a value.

pub mod escape;
mod grid;
pub mod number;
#[cfg(test)]
mod tests;
mod text;

pub use grid::{Align, Cell, Grid, bar};
pub use text::{Role, Text};

/// How much of an answer a person is shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    /// Significant digits of a number, and decimals of a column of numbers.
    pub digits: usize,
    /// The rows after which an answer is cut, if any.
    pub most_rows: Option<usize>,
}

impl Default for Style {
    fn default() -> Style {
        Style { digits: 4, most_rows: None }
    }
}
