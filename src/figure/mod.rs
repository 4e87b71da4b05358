//! Graphs and plots, as data.

use std::sync::Arc;

use crate::infer::{Method, Outcome, Solver};
use crate::model::{Marginal, Network, Number, Observation, Query, Separation};

#[derive(Clone, Debug)]
pub struct Figure {}

pub fn graph(_network: &Arc<Network>) -> Figure {
    todo!()
}
pub fn separation(_network: &Arc<Network>, _sides: &Separation) -> Figure {
    todo!()
}
pub fn marginals(_network: &Arc<Network>, _marginals: Vec<Marginal>, _given: &[Observation]) -> Figure {
    todo!()
}

/// `plot P(...)`. Here the query's bare variables may be real, on either side of the bar.
pub fn probability(_solver: &mut Solver, _network: &Arc<Network>, _query: &Query, _method: &Method) -> Outcome<Figure> {
    todo!()
}

/// `plot cdf(T | ...)`, where the query is over one real or numeric variable.
pub fn cumulative(_solver: &mut Solver, _network: &Arc<Network>, _query: &Query, _method: &Method) -> Outcome<Figure> {
    todo!()
}

/// `plot f, g for n in [low, high]`. `value` works out the formula with some index at some point.
pub fn formulas<Error>(
    _labels: Vec<String>,
    _name: &str,
    _range: [Number; 2],
    _value: impl FnMut(usize, Number) -> Result<Number, Error>,
) -> Result<Figure, Error> {
    todo!()
}
