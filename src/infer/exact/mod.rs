//! Exact inference on discrete variables.

use std::sync::Arc;

use super::{Likeliest, Outcome, Precision};
use crate::model::{Formula, Network, Number, Observation, Query, VariableId};
use crate::monitor::Monitor;

/// A network may have real variables, as long as none is asked about, observed, or an ancestor of one that is.
pub struct Engine {
    monitor: Arc<dyn Monitor>,
}

impl Engine {
    pub fn new(monitor: Arc<dyn Monitor>) -> Engine {
        Engine { monitor }
    }

    pub fn monitor(&self) -> &Arc<dyn Monitor> {
        &self.monitor
    }

    pub fn probability(
        &mut self,
        _network: &Arc<Network>,
        _query: &Query,
        _precision: Precision,
    ) -> Outcome<Vec<Number>> {
        todo!()
    }

    pub fn marginals(
        &mut self,
        _network: &Arc<Network>,
        _variables: &[VariableId],
        _given: &[Observation],
        _precision: Precision,
    ) -> Outcome<Vec<Vec<Number>>> {
        todo!()
    }

    pub fn most_likely(
        &mut self,
        _network: &Arc<Network>,
        _variables: &[VariableId],
        _given: &[Observation],
        _precision: Precision,
    ) -> Outcome<Likeliest> {
        todo!()
    }

    /// Each value that a formula of discrete variables can take, in rising order, with its probability.
    pub fn values(
        &mut self,
        _network: &Arc<Network>,
        _formula: &Formula,
        _given: &[Observation],
        _precision: Precision,
    ) -> Outcome<Vec<(Number, Number)>> {
        todo!()
    }
}

/// The values that a wide formula of discrete variables can take, found without a table over all of them. It is
/// refused if the formula does not break into small steps.
pub fn possible_values(_network: &Network, _formula: &Formula) -> Outcome<Vec<Number>> {
    todo!()
}
