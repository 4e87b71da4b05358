//! The results for a case: the probability of each state of each target, or a real one's mean and standard deviation.
//! What is observed of a target is evidence for the others, but not for itself.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Request;
use crate::infer::exact::{Batch, Memory};
use crate::infer::{Failure, Method, Outcome, Precision, Solver};
use crate::model::{Belief, Number, Observation, State, VariableId};
use crate::monitor::Monitor;

/// How many observations and results a scorer remembers.
const REMEMBERED: usize = 1 << 18;

/// What one worker keeps from row to row.
pub struct Scorer<'a> {
    request: &'a Request<'a>,
    solver: Solver,
    memory: Memory,
    /// Cases that the solver has answered. With few columns, most rows repeat one.
    seen: FxHashMap<Vec<(VariableId, State)>, Outcome<Vec<Number>>>,
    seen_size: usize,
}

impl<'a> Scorer<'a> {
    pub fn new(request: &'a Request<'a>) -> Scorer<'a> {
        let solver = Solver::new(Arc::new(Share(request.monitor.clone())));
        Scorer { request, solver, memory: Memory::default(), seen: FxHashMap::default(), seen_size: 0 }
    }

    /// Takes up to [`Batch::LANES`] cases. The solver answers those that the batch cannot.
    pub fn score(&mut self, batch: Option<&Batch>, cases: &[Vec<Observation>]) -> Vec<Outcome<Vec<Number>>> {
        let together = batch.map_or_else(|| vec![None; cases.len()], |batch| batch.run(cases, &mut self.memory));
        together.into_iter().zip(cases).map(|(results, case)| results.map_or_else(|| self.recall(case), Ok)).collect()
    }

    fn recall(&mut self, case: &[Observation]) -> Outcome<Vec<Number>> {
        let setting = |item: &Observation| match *item {
            Observation::State(id, state) => Some((id, state)),
            _ => None,
        };
        let Some(key) = case.iter().map(setting).collect::<Option<Vec<_>>>() else { return self.solve(case) };
        if let Some(outcome) = self.seen.get(&key) {
            return outcome.clone();
        }
        if self.seen_size > REMEMBERED {
            (self.seen, self.seen_size) = Default::default();
        }
        let outcome = self.solve(case);
        self.seen_size += key.len() + outcome.as_ref().map_or(1, Vec::len);
        self.seen.insert(key, outcome.clone());
        outcome
    }

    fn solve(&mut self, case: &[Observation]) -> Outcome<Vec<Number>> {
        let Request { network, targets, monitor, .. } = self.request;
        let mut beliefs = |variables: &[VariableId], given: &[Observation]| match variables {
            [] => Ok(Vec::new()),
            _ if monitor.should_stop() => Err(Failure::Stopped),
            _ => self.solver.marginals(network, variables, given, &Method::Exact(Precision::Floats)),
        };
        let is_observed = |target: &VariableId| case.iter().any(|item| item.fixes() == Some(*target));
        let hidden = targets.iter().copied().filter(|target| !is_observed(target)).collect_vec();
        let mut together = beliefs(&hidden, case)?.into_iter();
        let mut results = Vec::new();
        for &target in *targets {
            let others = || case.iter().filter(|item| item.fixes() != Some(target)).cloned().collect_vec();
            let belief = if is_observed(&target) { beliefs(&[target], &others())?.pop() } else { together.next() };
            match belief.expect("there is a belief for each variable") {
                Belief::Discrete(chances) => results.extend(chances),
                Belief::Real(summary) => results.extend([summary.mean, summary.sd]),
            }
        }
        Ok(results)
    }
}

/// A worker's view of the monitor: its share of the memory, and no progress of its own.
struct Share(Arc<dyn Monitor>);

impl Monitor for Share {
    fn should_stop(&self) -> bool {
        self.0.should_stop()
    }

    fn memory_budget(&self) -> u64 {
        self.0.memory_budget() / rayon::current_num_threads() as u64
    }
}
