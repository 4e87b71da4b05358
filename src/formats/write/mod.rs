//! One writer for each format that can be written.

pub mod bn;
mod names;

/// A file's text, and what had to change for its format to hold the network.
#[derive(Clone, Debug, PartialEq)]
pub struct Written {
    pub text: String,
    pub notes: Vec<String>,
}
