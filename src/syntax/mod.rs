//! Text to syntax tree. The only user of pest.

pub mod ast;

use crate::diagnostic::Diagnostic;
use crate::source::FileId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Script,
    /// The REPL and `-e`, where a bare expression is a query.
    Prompt,
}

/// Reads every statement. One that does not parse is reported, and stays in its place as a broken statement.
pub fn parse(_file: FileId, _text: &str, _dialect: Dialect, _diagnostics: &mut Vec<Diagnostic>) -> Vec<ast::Statement> {
    todo!()
}
