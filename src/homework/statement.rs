//! What homework needs to know about a statement.

use crate::source::Span;
use crate::syntax::ast::{Block, Statement, StatementKind};

/// Whether it builds the network, rather than asking about it.
pub fn is_declaration(statement: &Statement) -> bool {
    use StatementKind::{RemoveEdges, RemoveVariables, Reorder, Use};
    joins_group(statement) || matches!(statement.kind, Use(_) | RemoveEdges(_) | RemoveVariables(_) | Reorder(_))
}

/// Whether it is one of those whose order is free among their neighbours.
pub fn joins_group(statement: &Statement) -> bool {
    use StatementKind::{Cpt, Edges, Joint, Param, Var};
    matches!(statement.kind, Var(_) | Edges(_) | Cpt(_) | Joint(_) | Param(_))
}

/// The statements of a `solution`, with those of any `solution` inside it in their place.
pub fn flattened(block: &Block) -> Vec<&Statement> {
    fn parts(statement: &Statement) -> Vec<&Statement> {
        if let StatementKind::Solution(inner) = &statement.kind { flattened(inner) } else { vec![statement] }
    }
    block.statements.iter().flat_map(parts).collect()
}

/// Whether a `solution` is one that students have to write too.
pub fn declares(block: &Block) -> bool {
    flattened(block).into_iter().any(is_declaration)
}

/// Stands in for a statement that is left out: it does nothing, but still ends a group.
pub fn placeholder(span: Span) -> Statement {
    Statement { span, kind: StatementKind::Text(String::new()) }
}
