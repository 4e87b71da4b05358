//! What homework needs to know about a statement.

use crate::source::Span;
use crate::syntax::ast::{Block, Statement, StatementKind};

/// The statements of a `solution`, with those of any `solution` inside it in their place.
pub fn flattened(block: &Block) -> Vec<&Statement> {
    fn parts(statement: &Statement) -> Vec<&Statement> {
        if let StatementKind::Solution(inner) = &statement.kind { flattened(inner) } else { vec![statement] }
    }
    block.statements.iter().flat_map(parts).collect()
}

/// Whether a `solution` is one that students have to write too.
pub fn declares(block: &Block) -> bool {
    flattened(block).into_iter().any(Statement::is_declaration)
}

/// Stands in for a statement that is left out: it does nothing, but still ends a group.
pub fn placeholder(span: Span) -> Statement {
    Statement { span, kind: StatementKind::Text(String::new()) }
}
