//! Failures of inference as diagnostics.

use itertools::Itertools;

use super::{Answer, Evaluator};
use crate::check::advice;
use crate::check::program::Given;
use crate::diagnostic::{Code, Diagnostic};
use crate::infer::{Failure, Outcome};
use crate::model::{Observation, spelling};
use crate::phrase;
use crate::source::Span;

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
        let (mut observations, mut spans) = (Vec::new(), Vec::new());
        for (span, item) in &given.items {
            self.observe(item, &mut observations)?;
            spans.resize(observations.len(), *span);
        }
        let conflict = self.solver.conflict(self.network, &observations);
        let quoted = |item| format!("`{}`", phrase::excerpt(&spelling::observation(self.network, item)));
        let names = phrase::and_list(conflict.iter().map(|&place| quoted(&observations[place])));
        let set = phrase::and_list(
            observations.iter().filter(|item| matches!(item, Observation::Intervention(..))).map(quoted),
        );
        let after = if set.is_empty() { set } else { format!(" after {set}") };
        let agree = |one, many| phrase::agree(conflict.len(), one, many);
        let message = format!("{names} cannot happen{}{after}", agree("", " together"));
        let help = format!(
            "nothing follows from what has probability 0: leave {} out, or change the tables that rule {} out",
            agree("it", "one"),
            agree("it", "them")
        );
        // The function's name stands for the question, which leaves room to mark the observations inside it.
        let (start, length) = (span.range().start, self.sources.snippet(span).find('(').unwrap_or(0).max(1));
        let error = Diagnostic::error(Code::ImpossibleEvidence, Span::new(span.file, start..start + length), message);
        let places = conflict.iter().map(|&place| spans[place]).dedup().take(6);
        let labels = std::iter::once(agree("impossible", "this")).chain(std::iter::repeat("conflicts with this"));
        let error = error.label("its condition has probability 0").help(help);
        Ok(places.zip(labels).fold(error, |error, (place, label)| error.also(place, label)))
    }
}
