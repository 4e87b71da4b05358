//! Formulas that are a constant plus multiples of variables.

use std::collections::BTreeMap;

use super::{Formula, Number, Operator, VariableId};

#[derive(Clone, Debug, PartialEq)]
pub struct Linear {
    pub constant: Number,
    pub weights: BTreeMap<VariableId, Number>,
}

impl Linear {
    /// The formula multiplied out, if it is linear.
    pub fn of(formula: &Formula) -> Option<Linear> {
        let constant = |constant| Linear { constant, weights: BTreeMap::new() };
        match formula {
            Formula::Variable(id) => Some(Linear { constant: Number::ZERO, weights: [(*id, Number::ONE)].into() }),
            Formula::Arithmetic(first, rest) => rest
                .iter()
                .try_fold(Linear::of(first)?, |left, (operator, right)| left.apply(*operator, Linear::of(right)?)),
            _ => formula.substitute(&|_| None).as_constant().cloned().map(constant),
        }
    }

    fn apply(mut self, operator: Operator, other: Linear) -> Option<Linear> {
        let is_constant = (self.weights.is_empty(), other.weights.is_empty());
        match (operator, is_constant) {
            (Operator::Add | Operator::Subtract, _) | (_, (true, true)) => {
                for (id, weight) in other.weights {
                    let own = self.weights.entry(id).or_insert(Number::ZERO);
                    *own = operator.apply(own, &weight);
                }
            }
            (Operator::Multiply | Operator::Divide, (_, true)) => {
                self.weights.values_mut().for_each(|weight| *weight = operator.apply(weight, &other.constant));
            }
            (Operator::Multiply, (true, _)) => return other.apply(operator, self),
            _ => return None,
        }
        Some(Linear { constant: operator.apply(&self.constant, &other.constant), ..self })
    }
}
