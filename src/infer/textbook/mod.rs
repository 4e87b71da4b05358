//! Enumeration and variable elimination, as a textbook does them.

use super::Outcome;
use crate::model::{Network, Number, Query, VariableId};
use crate::monitor::Monitor;

pub fn enumeration(_network: &Network, _query: &Query, _monitor: &dyn Monitor) -> Outcome<Vec<Number>> {
    todo!()
}
pub fn elimination(
    _network: &Network,
    _query: &Query,
    _order: Option<&[VariableId]>,
    _monitor: &dyn Monitor,
) -> Outcome<Vec<Number>> {
    todo!()
}
