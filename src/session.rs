//! The one object behind scripts, the REPL, reports and the explorer.

use std::ops::ControlFlow;
use std::sync::Arc;

use crate::check::{Program, Scope};
use crate::diagnostic::Diagnostic;
use crate::infer::Solver;
use crate::model::{Network, Number};
use crate::monitor::Monitor;
use crate::record::{Record, Summary};
use crate::source::{Loader, Sources};
use crate::syntax::{Dialect, ast};

#[derive(Clone, Debug)]
pub enum Input {
    /// A script, or a network in another format, to be found by the loader.
    File(String),
    Text {
        name: String,
        text: String,
        dialect: Dialect,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Script {
    pub statements: Vec<ast::Statement>,
    /// What went wrong in reading and parsing it.
    pub diagnostics: Vec<Diagnostic>,
    /// An entry of the REPL, which may declare a variable again.
    pub is_entry: bool,
}

/// Takes each record as it is made, and may end the run.
pub type Sink<'a> = dyn FnMut(&Sources, Record) -> ControlFlow<()> + 'a;

pub struct Session {
    sources: Sources,
    scope: Scope,
    solver: Solver,
}

impl Session {
    pub fn new(_loader: Arc<dyn Loader>, _monitor: Arc<dyn Monitor>) -> Session {
        todo!()
    }

    /// Gives a param another value wherever later scripts declare it outside a problem.
    pub fn set_param(&mut self, _name: &str, _value: Number) {
        todo!()
    }

    /// Reads and parses the inputs, as one script.
    pub fn parse(&mut self, _inputs: impl IntoIterator<Item = Input>) -> Script {
        todo!()
    }

    /// Checks a script that starts from the session's scope, and leaves that scope as it is. The program has the
    /// script's own diagnostics too.
    pub fn check(&mut self, _script: &Script) -> Program {
        todo!()
    }

    /// Sends the program's diagnostics. If none is an error, moves the session to the program's scope and answers its
    /// questions.
    pub fn run(&mut self, _program: &Program, _sink: &mut Sink) -> Summary {
        todo!()
    }

    /// Answers those questions of a program that no mistake reaches, even if it has errors, which are not sent.
    pub fn run_sound_steps(&mut self, _program: &Program, _sink: &mut Sink) -> Summary {
        todo!()
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// Everything declared so far. A clone is cheap, and [`Session::restore`] goes back to it.
    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    pub fn restore(&mut self, scope: Scope) {
        self.scope = scope;
    }

    pub fn network(&self) -> &Arc<Network> {
        self.scope.network()
    }

    pub fn solver(&mut self) -> &mut Solver {
        &mut self.solver
    }
}
