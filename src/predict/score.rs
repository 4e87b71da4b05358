//! The results for one case.

use std::sync::Arc;

use itertools::Itertools;

use crate::infer::{Method, Outcome, Precision, Solver};
use crate::model::{Belief, Network, Number, Observation, VariableId};

/// The probability of each state of each target, or a real one's mean and standard deviation. What is observed of a
/// target is evidence for the others, but not for itself.
pub fn solve(
    solver: &mut Solver,
    network: &Arc<Network>,
    targets: &[VariableId],
    case: &[Observation],
) -> Outcome<Vec<Number>> {
    const METHOD: Method = Method::Exact(Precision::Floats);
    let is_observed = |target: VariableId| case.iter().any(|item| item.fixes() == Some(target));
    let hidden = targets.iter().copied().filter(|&target| !is_observed(target)).collect_vec();
    let mut together =
        if hidden.is_empty() { vec![] } else { solver.marginals(network, &hidden, case, &METHOD)? }.into_iter();
    let mut results = Vec::new();
    for &target in targets {
        let belief = if is_observed(target) {
            let others = case.iter().filter(|item| item.fixes() != Some(target)).cloned().collect_vec();
            solver.marginals(network, &[target], &others, &METHOD)?.pop()
        } else {
            together.next()
        };
        match belief.expect("there is a belief for each variable") {
            Belief::Discrete(chances) => results.extend(chances),
            Belief::Real(summary) => results.extend([summary.mean, summary.sd]),
        }
    }
    Ok(results)
}
