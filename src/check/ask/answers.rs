//! What an `answer` may hold, so that a student learns before handing it in that one would earn nothing.

use crate::check::names::Context;
use crate::diagnostic::{Code, Diagnostic};
use crate::syntax::ast::{Expression, ExpressionKind};

impl Context<'_> {
    pub(super) fn answer(&self, value: &Expression) {
        if value.as_name().is_none() && is_written_out(value) {
            return;
        }
        let help = "write the result itself, like `0.84`, `95/113`, `true`, `{A, B}`, `[A, B]` or `(+S, W = rainy)`";
        let error = Diagnostic::error(Code::Syntax, value.span, "an `answer` takes only a literal");
        self.log.report(error.label("this would earn no mark").help(help));
    }
}

fn is_written_out(value: &Expression) -> bool {
    use ExpressionKind::{Boolean, Graph, List, Minus, Plus, Set, Tuple};
    match &value.kind {
        _ if value.as_literal().is_some() || value.as_fraction().is_some() || value.as_name().is_some() => true,
        Boolean(_) | Graph(_) => true,
        Plus(name) | Minus(name) => name.as_name().is_some(),
        Set(items) | List(items) | Tuple(items) => items.iter().all(is_written_out),
        _ => value.as_equation().is_some_and(|(left, right)| {
            [left, right].iter().all(|side| side.as_word().is_some() || is_written_out(side))
        }),
    }
}
