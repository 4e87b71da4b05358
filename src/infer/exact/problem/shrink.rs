//! Pushes zeros through the factors, to rule out states that cannot happen.

use std::collections::VecDeque;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use smallvec::SmallVec;

use super::Problem;
use crate::infer::exact::ids::{Axis, FactorId};
use crate::infer::{Failure, Outcome};
use crate::model::State;

/// How often the search for a case with weight starts again after a dead end.
const ATTEMPTS: usize = 4;

impl Problem {
    /// Whether a plan of so many steps is long beside the few passes over the tables that shrinking takes.
    pub fn is_worth_shrinking(&self, factors: &[FactorId], steps: f64) -> bool {
        let cells = |&factor: &FactorId| self.free_axes(factor).map(|axis| self.size(axis) as f64).product::<f64>();
        let overhead = 1000.0 * factors.len() as f64;
        steps > overhead && steps > overhead + 20.0 * factors.iter().map(cells).sum::<f64>()
    }

    /// Rules out each state that has no weight in some factor, until none is left. Says whether any was ruled out.
    pub fn shrink(&mut self, factors: &[FactorId]) -> Outcome<bool> {
        Shrinker::new(self, factors).run(self)
    }

    /// Whether some case in which these axes have these states has weight, if a quick search can tell. It fixes one
    /// axis after another, and shrinks the others each time.
    pub fn is_possible(&self, factors: &[FactorId], states: impl IntoIterator<Item = (Axis, State)>) -> Option<bool> {
        let mut start = self.clone();
        let mut shrinker = Shrinker::new(self, factors);
        let is_fixed = states.into_iter().all(|(axis, state)| start.fix(axis, state).is_ok());
        if !is_fixed || shrinker.run(&mut start).is_err() {
            return Some(false);
        }
        let mut dice = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut attempt = || {
            let mut problem = start.clone();
            for &factor in factors.iter().rev() {
                while let Some(axis) = { problem.free_axes(factor).next() } {
                    problem.fix(axis, problem.state(axis, dice.random_range(0..problem.size(axis))))?;
                    shrinker.revisit(axis);
                    shrinker.run(&mut problem)?;
                }
            }
            Outcome::Ok(())
        };
        (0..ATTEMPTS).any(|_| attempt().is_ok()).then_some(true)
    }

    fn keep_states(&mut self, axis: Axis, is_possible: &[bool], reason: FactorId) -> bool {
        let kept = (0..self.size(axis)).map(|place| self.state(axis, place)).filter(|state| is_possible[state.index()]);
        if kept.clone().count() == self.size(axis) {
            return false;
        }
        self.domains[axis].allowed = Some(kept.collect());
        // A distribution still sums to 1 if it was the one to give those states no weight.
        self.domains[axis].distribution.take_if(|own| *own != reason);
        true
    }
}

struct Shrinker {
    /// The factors that may have lost the weight of some state.
    queue: VecDeque<FactorId>,
    is_queued: Vec<bool>,
    /// For each axis, the factors with zeros that have it.
    users: Vec<SmallVec<[FactorId; 4]>>,
    support: Support,
}

impl Shrinker {
    fn new(problem: &Problem, factors: &[FactorId]) -> Shrinker {
        let with_zeros = |&factor: &FactorId| problem.factors[factor].weights.has_zeros;
        let queue: VecDeque<FactorId> = factors.iter().copied().filter(with_zeros).collect();
        let mut is_queued = vec![false; problem.factors.len()];
        let mut users = vec![SmallVec::new(); problem.domains.len()];
        for &factor in &queue {
            is_queued[factor] = true;
            problem.free_axes(factor).for_each(|axis| users[axis].push(factor));
        }
        Shrinker { queue, is_queued, users, support: Support::default() }
    }

    fn revisit(&mut self, axis: Axis) {
        self.queue.extend(self.users[axis].iter().filter(|&&user| !std::mem::replace(&mut self.is_queued[user], true)));
    }

    fn run(&mut self, problem: &mut Problem) -> Outcome<bool> {
        let mut has_shrunk = false;
        // A factor stays at the front until it is done, so its own changes do not queue it again.
        while let Some(&factor) = self.queue.front() {
            self.support.find(problem, factor)?;
            let mut start = 0;
            for axis in problem.factors[factor].axes.clone() {
                if problem.keep_states(axis, &self.support.is_possible[start..], factor) {
                    has_shrunk = true;
                    self.revisit(axis);
                }
                start += problem.domains[axis].states;
            }
            self.queue.pop_front();
            self.is_queued[factor] = false;
        }
        Ok(has_shrunk)
    }
}

#[derive(Default)]
struct Support {
    /// For each axis of a factor in turn, whether each of its states is in a case that has some weight.
    is_possible: Vec<bool>,
    rows: Vec<usize>,
    /// For each row, whether one of its cells has some weight.
    has_weight: Vec<bool>,
    is_allowed: Vec<bool>,
}

impl Support {
    fn find(&mut self, problem: &Problem, id: FactorId) -> Outcome<()> {
        let factor = &problem.factors[id];
        let Some((&last, others)) = factor.axes.split_last() else { unreachable!("a lone weight is never 0") };
        let states = |axis: Axis| problem.domains[axis].states;
        let mut start: usize = others.iter().map(|&axis| states(axis)).sum();
        self.is_possible.clear();
        self.is_possible.resize(start + states(last), false);
        self.is_allowed.clear();
        self.is_allowed.resize(states(last), false);
        (0..problem.size(last)).for_each(|place| self.is_allowed[problem.state(last, place).index()] = true);

        problem.locate_cases(others, &mut self.rows);
        self.has_weight.clear();
        self.has_weight.extend(self.rows.iter().map(|&row| {
            let mut has_weight = false;
            factor.weights.for_each_possible(row, states(last), |state| {
                self.is_possible[start + state.index()] = true;
                has_weight |= self.is_allowed[state.index()];
            });
            has_weight
        }));

        // Each round reads off the fastest axis, and folds it away.
        for &axis in others.iter().rev() {
            start -= states(axis);
            let (size, groups) = (problem.size(axis), self.has_weight.len() / problem.size(axis));
            for group in 0..groups {
                let mut any = false;
                for (place, &has_weight) in self.has_weight[group * size..][..size].iter().enumerate() {
                    self.is_possible[start + problem.state(axis, place).index()] |= has_weight;
                    any |= has_weight;
                }
                self.has_weight[group] = any;
            }
            self.has_weight.truncate(groups);
        }
        if self.has_weight[0] { Ok(()) } else { Err(Failure::Impossible) }
    }
}
