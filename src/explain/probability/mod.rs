//! A probability, by the chain rule, by enumeration or by variable elimination.

mod approach;
mod labels;
mod narration;
mod writer;

use std::sync::Arc;

use super::notation::raw_names;
use super::{Explanation, Facts, Step};
use crate::diagnostic::Code;
use crate::graph;
use crate::infer::textbook::Purpose;
use crate::infer::{Failure, Method, Outcome, Solver};
use crate::model::{Network, Query};
use approach::Approach;

/// The method is the default one unless the script names another. Without the tables, it is worked in symbols alone.
pub fn probability(
    solver: &mut Solver,
    network: &Arc<Network>,
    query: &Query,
    method: &Method,
) -> Outcome<Explanation> {
    let exact = match method {
        Method::Exact(_) => method.clone(),
        Method::Enumeration | Method::Elimination(_) => Method::default(),
        Method::Sampling(_) => {
            let help = "leave out `by`, or use `by enumeration` or `by elimination`";
            return Err(Failure::refused(Code::Type, "a sampling method has no working to explain", help));
        }
    };
    let graph = solver.intervened(network, &query.given);
    let mut approach = Approach::choose(&graph, query, method)?;
    // The working may leave out tables, so it takes the engine to tell whether the evidence can happen.
    let cells = match solver.probability(network, query, &exact) {
        Err(Failure::MissingTables(_)) => None,
        cells => Some(cells?),
    };
    approach.run(method, &**solver.monitor())?;

    let blocks = writer::blocks(&approach, query, cells.as_deref());
    Ok(Explanation {
        blocks,
        facts: Facts::Probability { cells, steps: approach.eliminates.then(|| steps(&approach)) },
    })
}

fn steps(approach: &Approach) -> Vec<Step> {
    let network = approach.working.network;
    let eliminations = approach.working.steps.iter().filter(|step| step.purpose == Purpose::Elimination);
    let steps = eliminations.map(|step| Step {
        eliminated: network.name(step.summed[0]).to_owned(),
        scope: raw_names(network, &step.scope),
        size_before: step.terms(network),
        size_after: graph::cases(network, &step.scope),
    });
    steps.collect()
}
