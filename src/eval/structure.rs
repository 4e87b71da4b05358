//! The questions about the graph alone that can go unanswered.

use super::{Answer, Evaluator, unanswered};
use crate::diagnostic::{Code, Diagnostic};
use crate::infer::Failure;
use crate::model::{Independence, Number, Separation, Value, VariableId};
use crate::source::Span;
use crate::{graph, limits, phrase};

impl Evaluator<'_> {
    pub(super) fn separators(&mut self, sides: &Separation, span: Span) -> Answer<Value> {
        let sets = graph::separators(self.network, sides, &**self.solver.monitor());
        self.keep_going(span)?;
        let sets = sets.ok_or_else(|| {
            Diagnostic::error(Code::TooLarge, span, "there are too many minimal separating sets to list")
                .label(format!("the most is {}", phrase::grouped(limits::SEPARATORS)))
                .help("test a set of your own with `X _|_ Y | Z`; the parents of one of the two are one")
        })?;
        Ok(Value::Sets(sets.iter().map(|set| self.network.variables(set)).collect()))
    }

    pub(super) fn independences(&self, span: Span) -> Answer<Value> {
        let (network, mut statements, mut names) = (self.network, Vec::new(), 0);
        for Separation { left, right, given } in graph::independencies(network) {
            names += right.len() + given.len();
            if names > limits::ANSWER_CELLS {
                let help = "ask about one variable: `nondescendants(X) - parents(X)`";
                return unanswered(Code::TooLarge, span, "this network's independences are too long to list", help);
            }
            let (others, given) = (network.variables(&right), network.variables(&given));
            statements.push(Independence { variable: network.variable(left[0]).clone(), others, given });
        }
        Ok(Value::Independences(statements))
    }

    pub(super) fn parameters(&mut self, variables: &[VariableId], span: Span) -> Answer<Number> {
        let counts = graph::parameter_counts(self.network, variables).map_err(Failure::MissingTables);
        Ok(self.solve(span, |_| counts)?.iter().sum())
    }

    pub(super) fn joint_parameters(&self, span: Span) -> Answer<Number> {
        let message = "a network with a real variable has no full joint table to count";
        let help = "`parameters()` counts the network's own";
        graph::joint_parameters(self.network).map_or_else(|| unanswered(Code::Type, span, message, help), Ok)
    }
}
