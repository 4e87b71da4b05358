//! Worked answers, as data.

mod document;

use std::sync::Arc;

pub use document::{Block, Explanation, Facts, Line, Math, Path, Step};

use crate::infer::{Method, Outcome, Solver};
use crate::model::{Network, Query, Separation, VariableId};

/// The method is the default one unless the script names another.
pub fn probability(
    _solver: &mut Solver,
    _network: &Arc<Network>,
    _query: &Query,
    _method: &Method,
) -> Outcome<Explanation> {
    todo!()
}
pub fn separation(_solver: &mut Solver, _network: &Arc<Network>, _sides: &Separation) -> Outcome<Explanation> {
    todo!()
}
pub fn parameters(_network: &Arc<Network>) -> Outcome<Explanation> {
    todo!()
}
pub fn reorder(_solver: &mut Solver, _network: &Arc<Network>, _order: &[VariableId]) -> Outcome<Explanation> {
    todo!()
}

/// Why a separation holds or does not, in a few plain lines: the active trail and what opens it, or what blocks each
/// path. Failed assertions and the explorer show it.
pub fn separation_reason(_network: &Network, _sides: &Separation) -> Vec<String> {
    todo!()
}
