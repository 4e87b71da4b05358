//! Networks with real variables.

use std::sync::Arc;

use super::exact::Engine;
use super::{Likeliest, Outcome, Precision, Statistic};
use crate::model::{Belief, Network, Number, Observation, Query, RealSummary, VariableId};

pub fn probability(
    _engine: &mut Engine,
    _network: &Arc<Network>,
    _query: &Query,
    _precision: Precision,
) -> Outcome<Vec<Number>> {
    todo!()
}
pub fn marginals(
    _engine: &mut Engine,
    _network: &Arc<Network>,
    _variables: &[VariableId],
    _given: &[Observation],
    _precision: Precision,
) -> Outcome<Vec<Belief>> {
    todo!()
}
pub fn most_likely(
    _engine: &mut Engine,
    _network: &Arc<Network>,
    _variables: &[VariableId],
    _given: &[Observation],
    _precision: Precision,
) -> Outcome<Likeliest> {
    todo!()
}
pub fn statistic(
    _engine: &mut Engine,
    _network: &Arc<Network>,
    _statistic: &Statistic,
    _given: &[Observation],
    _precision: Precision,
) -> Outcome<Number> {
    todo!()
}
pub fn distribution(
    _engine: &mut Engine,
    _network: &Arc<Network>,
    _variable: VariableId,
    _given: &[Observation],
    _precision: Precision,
) -> Outcome<RealSummary> {
    todo!()
}
