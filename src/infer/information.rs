//! Independence in the numbers, entropy and mutual information. All the variables are discrete.

use std::sync::Arc;

use super::{Method, Outcome, Solver};
use crate::model::{Network, Number, Observation, Separation, VariableId};

pub fn independent(
    _solver: &mut Solver,
    _network: &Arc<Network>,
    _sides: &Separation,
    _given: &[Observation],
    _method: &Method,
) -> Outcome<bool> {
    todo!()
}
pub fn mutual_information(
    _solver: &mut Solver,
    _network: &Arc<Network>,
    _sides: &Separation,
    _given: &[Observation],
    _method: &Method,
) -> Outcome<Number> {
    todo!()
}
pub fn entropy(
    _solver: &mut Solver,
    _network: &Arc<Network>,
    _of: &[VariableId],
    _conditions: &[VariableId],
    _given: &[Observation],
    _method: &Method,
) -> Outcome<Number> {
    todo!()
}
