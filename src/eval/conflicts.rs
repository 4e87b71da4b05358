//! Failures of inference as diagnostics. For impossible evidence, that means finding the observations that conflict.

use itertools::Itertools;

use super::{Answer, Evaluator};
use crate::check::advice;
use crate::check::program::Given;
use crate::diagnostic::{Code, Diagnostic};
use crate::infer::{Failure, Method, Outcome};
use crate::model::{Observation, Query, spelling};
use crate::phrase;
use crate::source::Span;

type Placed = (Span, Observation);

impl Evaluator<'_> {
    pub(super) fn or_report<T>(&mut self, outcome: Outcome<T>, given: &Given, span: Span) -> Answer<T> {
        match outcome {
            Ok(answer) => Ok(answer),
            Err(Failure::Impossible) if !given.items.is_empty() => Err(self.impossible(given, span)?.into()),
            Err(failure) => {
                let missing =
                    if let Failure::MissingTables(variables) = &failure { variables.clone() } else { Vec::new() };
                let drop_of = |id| self.dropped.iter().rfind(|(variable, _)| variable.name == self.network.name(id));
                let drops = missing.into_iter().take(4).filter_map(drop_of);
                let error = drops.fold(advice::failure(failure, self.network, span), |error, (variable, cause)| {
                    error.also(
                        *cause,
                        format!("this changed the parents of `{}`, which dropped its table", variable.name),
                    )
                });
                Err(error.into())
            }
        }
    }

    fn impossible(&mut self, given: &Given, span: Span) -> Answer<Diagnostic> {
        let mut placed = Vec::new();
        for (span, item) in &given.items {
            let mut observations = Vec::new();
            self.observe(item, &mut observations)?;
            placed.extend(observations.into_iter().map(|observation| (*span, observation)));
        }
        // An intervention changes the network, so it is part of every trial and of no conflict.
        let (set, seen): (Vec<_>, Vec<_>) =
            placed.into_iter().partition(|(_, item)| matches!(item, Observation::Intervention(..)));
        let conflict = self.conflict(&set, &seen);
        let quoted = |(_, item): &Placed| format!("`{}`", phrase::excerpt(&spelling::observation(self.network, item)));
        let together = phrase::agree(conflict.len(), "cannot happen", "cannot happen together");
        let after =
            if set.is_empty() { String::new() } else { format!(" after {}", phrase::and_list(set.iter().map(quoted))) };
        let message = format!("{} {together}{after}", phrase::and_list(conflict.iter().map(quoted)));
        let help = match conflict.len() {
            1 => "nothing follows from what has probability 0: leave it out, or change the tables that rule it out",
            _ => "nothing follows from what has probability 0: leave one out, or change the tables that rule them out",
        };
        let error = Diagnostic::error(Code::ImpossibleEvidence, span, message)
            .label("its condition has probability 0")
            .help(help);
        let places = conflict.iter().map(|(span, _)| *span).dedup().take(6);
        Ok(places.fold(error, |error, place| error.also(place, "")))
    }

    /// Some of `suspects` that cannot happen along with `assumed`, of which none can be left out. Halving them takes a
    /// number of trials that grows with the logarithm of their count.
    fn conflict(&mut self, assumed: &[Placed], suspects: &[Placed]) -> Vec<Placed> {
        if suspects.len() <= 1 || self.solver.monitor().should_stop() {
            return suspects.to_vec();
        }
        let (first, second) = suspects.split_at(suspects.len() / 2);
        let from_second = self.conflict_if_needed(&[assumed, first].concat(), second);
        let from_first = self.conflict_if_needed(&[assumed, &from_second].concat(), first);
        [from_first, from_second].concat()
    }

    fn conflict_if_needed(&mut self, assumed: &[Placed], suspects: &[Placed]) -> Vec<Placed> {
        let query = Query { given: assumed.iter().map(|(_, item)| item.clone()).collect(), ..Query::default() };
        match self.solver.probability(self.network, &query, &Method::default()) {
            Err(Failure::Impossible) => Vec::new(),
            _ => self.conflict(assumed, suspects),
        }
    }
}
