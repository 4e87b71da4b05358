//! The sentences that say how a probability is going to be worked.

use itertools::Itertools;

use super::approach::{Approach, missing_tables};
use super::labels::Labels;
use crate::explain::notation::{self, and_names};
use crate::infer::textbook::{Purpose, Source};
use crate::model::{Observation, VariableId};
use crate::phrase::{agree, amount};

pub fn introduction(approach: &Approach, labels: &Labels) -> String {
    let named = labels.abbreviation.clone();
    let named = named.map(|(name, items)| format!("Write {name} for the evidence: {}.", notation::list(items)));
    let sentences = [named, intervention(approach), Some(method(approach)), barren(approach), cancelled(approach)];
    sentences.into_iter().flatten().chain(legend(approach)).join(" ")
}

/// Why there are no numbers.
pub fn without_numbers(approach: &Approach) -> String {
    let (network, missing) = (approach.working.network, missing_tables(&approach.question));
    match missing.len() {
        0 => {
            let work = amount(&approach.working.multiplications(), "multiplication");
            format!("Worked this way it takes {work}, so the numbers are left out.")
        }
        count => format!(
            "The numbers would need the {} of {}.",
            agree(count, "table", "tables"),
            and_names(network, &missing)
        ),
    }
}

fn intervention(approach: &Approach) -> Option<String> {
    let given = approach.question.query.given.iter();
    let set = given.filter(|item| matches!(item, Observation::Intervention(..))).filter_map(Observation::fixes);
    about(approach, &set.collect_vec(), |names, count| {
        let (it, table) = agree(count, ("it", "its table drops"), ("them", "their tables drop"));
        format!("Setting {names} cuts the arrows into {it}, so {table} out of the product.")
    })
}

fn method(approach: &Approach) -> String {
    let (question, network) = (&approach.question, approach.working.network);
    let hidden = question.hidden();
    let (names, variables) = (and_names(network, &hidden), agree(hidden.len(), "variable", "variables"));
    let product = "By the chain rule, the joint probability is a product with one entry from each table.";
    let sum = match (&approach.avoided_terms, approach.eliminates) {
        _ if hidden.is_empty() => String::new(),
        (Some(terms), _) => {
            let terms = amount(terms, "term");
            format!(
                " Summing it over the hidden {variables} at once would take {terms}, so eliminate them one at a time."
            )
        }
        (None, true) => {
            " Eliminate each hidden variable in turn: multiply the factors that mention it, and sum it out.".into()
        }
        (None, false) => format!(" Sum it over the hidden {variables} {names}."),
    };
    let normalise = if question.needs_normalising() { " Then normalise." } else { "" };
    format!("{product}{sum}{normalise}")
}

fn barren(approach: &Approach) -> Option<String> {
    about(approach, &approach.barren, |names, count| {
        let (is, it) = agree(count, ("is", "it, so it sums"), ("are", "them, so they sum"));
        format!("{names} {is} left out: nothing in the question descends from {it} to 1.")
    })
}

fn cancelled(approach: &Approach) -> Option<String> {
    about(approach, &approach.cancelled, |names, count| {
        let (table, it) = agree(count, ("table", "it"), ("tables", "they"));
        format!("The {table} of {names} can go: given the evidence, {it} would scale every case alike, and cancel.")
    })
}

/// What the less usual factors mean.
fn legend(approach: &Approach) -> impl Iterator<Item = String> {
    let factors = || approach.working.steps.iter().flat_map(|step| &step.factors).map(|factor| &factor.source);
    let is_weighed = approach.working.step(Purpose::Evidence).is_some() && approach.is_weight();
    let entries = [
        (
            factors().any(|source| matches!(source, Source::Event(_))),
            "An event in square brackets is 1 where it holds and 0 elsewhere, so only the cases where it holds are listed.",
        ),
        (factors().any(|source| matches!(source, Source::Likelihood(..))), "λ is the likelihood that was given."),
        (is_weighed, "w is a weight, in proportion to the probability."),
    ];
    entries.into_iter().filter(|(applies, _)| *applies).map(|(_, sentence)| sentence.to_owned())
}

/// A sentence about some variables, if there are any.
fn about(approach: &Approach, variables: &[VariableId], sentence: impl Fn(String, usize) -> String) -> Option<String> {
    (!variables.is_empty()).then(|| sentence(and_names(approach.working.network, variables), variables.len()))
}
