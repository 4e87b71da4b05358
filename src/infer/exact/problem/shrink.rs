//! Pushes zeros through the factors, to rule out states that cannot happen.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::Problem;
use crate::infer::exact::ids::{Axis, FactorId};
use crate::infer::{Failure, Outcome};

impl Problem {
    /// Rules out each state that has no weight in some factor, until none is left. Says whether any was ruled out.
    pub fn shrink(&mut self, factors: &[FactorId]) -> Outcome<bool> {
        let with_zeros = |&factor: &FactorId| self.factors[factor].weights.has_zeros;
        let mut queue: VecDeque<FactorId> = factors.iter().copied().filter(with_zeros).collect();
        let mut is_queued = vec![false; self.factors.len()];
        let mut users = vec![SmallVec::<[FactorId; 4]>::new(); self.domains.len()];
        for &factor in &queue {
            is_queued[factor] = true;
            self.free_axes(factor).for_each(|axis| users[axis].push(factor));
        }
        let (mut support, mut has_shrunk) = (Support::default(), false);
        while let Some(factor) = queue.pop_front() {
            support.find(self, factor)?;
            let mut flags = &support.is_possible[..];
            for axis in self.factors[factor].axes.clone() {
                let (is_possible, later) = flags.split_at(self.domains[axis].states);
                flags = later;
                if self.keep_states(axis, is_possible, factor) {
                    has_shrunk = true;
                    queue.extend(users[axis].iter().filter(|&&user| !std::mem::replace(&mut is_queued[user], true)));
                }
            }
            is_queued[factor] = false;
        }
        Ok(has_shrunk)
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
