//! Estimates from samples.

use super::{Outcome, Sampling, Statistic};
use crate::model::{Belief, Network, Number, Observation, Query, RealSummary, VariableId};
use crate::monitor::Monitor;

pub fn probability(
    _network: &Network,
    _query: &Query,
    _sampling: Sampling,
    _monitor: &dyn Monitor,
) -> Outcome<Vec<Number>> {
    todo!()
}
pub fn marginals(
    _network: &Network,
    _variables: &[VariableId],
    _given: &[Observation],
    _sampling: Sampling,
    _monitor: &dyn Monitor,
) -> Outcome<Vec<Belief>> {
    todo!()
}
pub fn statistic(
    _network: &Network,
    _statistic: &Statistic,
    _given: &[Observation],
    _sampling: Sampling,
    _monitor: &dyn Monitor,
) -> Outcome<Number> {
    todo!()
}
pub fn distribution(
    _network: &Network,
    _variable: VariableId,
    _given: &[Observation],
    _sampling: Sampling,
    _monitor: &dyn Monitor,
) -> Outcome<RealSummary> {
    todo!()
}
