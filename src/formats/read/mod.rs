//! One reader for each format. A reader knows only its syntax: the [`builder::Builder`] decides what is valid.

pub mod bif;
mod builder;
mod rows;
mod scan;

use crate::diagnostic::{Code, Diagnostic, Fallible};
use crate::source::Span;

/// The file breaks the rules of its format.
fn malformed(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::Format, span, message)
}

/// The file is sound, but holds something that a network of this program cannot.
fn unsupported<T>(span: Span, message: impl Into<String>, help: &str) -> Fallible<T> {
    Err(Diagnostic::error(Code::Unsupported, span, message).help(help).into())
}
