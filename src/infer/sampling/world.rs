//! A value for every variable, and what formulas come to there.

use std::cmp::Ordering;
use std::sync::Arc;

use crate::infer::doubles;
use crate::model::{Formula, Network, Number, State, VariableId};

/// The value of one variable.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Point {
    State(State),
    Real(f64),
}

#[derive(Clone)]
pub struct World {
    states: Vec<State>,
    reals: Vec<f64>,
    /// What each state of each variable counts as. A real variable has none.
    numbers: Arc<[Box<[f64]>]>,
}

impl World {
    pub fn new(network: &Network) -> World {
        let numbers = |id| network.states(id).values().unwrap_or_default().iter().map(Number::to_f64).collect();
        World {
            states: vec![State::default(); network.len()],
            reals: vec![f64::NAN; network.len()],
            numbers: network.ids().map(numbers).collect(),
        }
    }

    #[inline]
    pub fn state(&self, variable: VariableId) -> State {
        self.states[variable.index()]
    }

    #[inline]
    pub fn real(&self, variable: VariableId) -> f64 {
        self.reals[variable.index()]
    }

    #[inline]
    pub fn set(&mut self, variable: VariableId, point: Point) {
        match point {
            Point::State(state) => self.states[variable.index()] = state,
            Point::Real(value) => self.reals[variable.index()] = value,
        }
    }

    /// The place of the current case among all those of some variables.
    #[inline]
    pub fn case(&self, key: &Key) -> usize {
        key.strides.iter().map(|&(variable, stride)| self.state(variable).index() * stride).sum()
    }

    pub fn value(&self, formula: &Formula<f64>) -> f64 {
        match formula {
            Formula::Constant(constant) => *constant,
            Formula::Variable(id) => {
                self.numbers[id.index()].get(self.state(*id).index()).copied().unwrap_or(self.real(*id))
            }
            Formula::Is(variable, state) => (self.state(*variable) == *state).into(),
            Formula::Not(inner) => (!self.holds(inner)).into(),
            Formula::All(parts) => parts.iter().all(|part| self.holds(part)).into(),
            Formula::Any(parts) => parts.iter().any(|part| self.holds(part)).into(),
            Formula::Compare(relation, left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                let order =
                    if World::are_equal(left, right) { Some(Ordering::Equal) } else { left.partial_cmp(&right) };
                order.is_some_and(|order| relation.accepts(order)).into()
            }
            Formula::Arithmetic(first, rest) => rest.iter().fold(self.value(first), |left, (operator, right)| {
                doubles::operate(*operator, left, self.value(right))
            }),
            Formula::Apply(function, parts) => doubles::apply(*function, parts.iter().map(|part| self.value(part))),
        }
    }

    pub fn holds(&self, event: &Formula<f64>) -> bool {
        self.value(event) != 0.0
    }

    /// Equal but for rounding, as `0.1 + 0.2` and `0.3` are.
    pub fn are_equal(left: f64, right: f64) -> bool {
        (left - right).abs() <= 16.0 * f64::EPSILON * left.abs().min(right.abs())
    }
}

/// Numbers the cases of some discrete variables, with the last one changing fastest.
#[derive(Default)]
pub struct Key {
    pub strides: Vec<(VariableId, usize)>,
}

impl Key {
    /// Real variables are passed over.
    pub fn new(network: &Network, variables: &[VariableId]) -> Key {
        let discrete = variables.iter().rev().filter(|&&variable| !network.is_real(variable));
        let strides = discrete.scan(1, |stride, &variable| {
            Some((variable, std::mem::replace(stride, *stride * network.states(variable).len())))
        });
        Key { strides: strides.collect() }
    }
}
