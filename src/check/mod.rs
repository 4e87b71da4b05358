//! Syntax tree to program.

use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::model::{Network, Number, VariableId};
use crate::syntax::ast;

pub struct Program {
    /// In reading order.
    pub diagnostics: Vec<Diagnostic>,
    /// What is declared at its end.
    pub scope: Scope,
}

impl Program {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}

#[derive(Clone, Default)]
pub struct Scope {
    network: Arc<Network>,
    params: Vec<Param>,
}

#[derive(Clone)]
pub struct Param {
    pub syntax: Arc<ast::Param>,
    pub value: Number,
    pub range: Option<[Number; 2]>,
}

impl Scope {
    pub fn network(&self) -> &Arc<Network> {
        &self.network
    }

    /// In declared order.
    pub fn params(&self) -> impl Iterator<Item = &Param> {
        self.params.iter()
    }

    /// The names given by `let` and `ask`.
    pub fn lets(&self) -> impl Iterator<Item = &str> {
        std::iter::empty()
    }

    /// The `cpt` or `joint` statement that a variable's table came from, unless it was imported or derived.
    pub fn written_table(&self, _variable: VariableId) -> Option<&ast::Statement> {
        todo!()
    }
}
