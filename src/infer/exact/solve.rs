//! From factors to weights: rules out states, plans, picks the kind of number, and runs.

use dashu_int::UBig;

use super::experience::{Experience, STEPS_PER_FACTOR};
use super::ids::{Axis, FactorId};
use super::pieces::{self, Answer, Price};
use super::plan::{Goal, Part, Search, Task, Tree};
use super::problem::Problem;
use super::program::Weighed;
use super::refusal;
use crate::infer::{Failure, Outcome, Precision};
use crate::model::{Cases, Wide};
use crate::monitor::Monitor;

/// A tree with no more multiplications than this is worked in fractions, if its tables are.
const FEW_MULTIPLICATIONS: f64 = 12_000.0;

/// The steps spent looking for a better tree, for each step that the best so far would take.
const SHARE_FOR_PLANNING: f64 = 0.3;

/// Conditions with more cases than this are not searched one by one.
const MOST_SEARCHES: usize = 64;

/// A larger arena is given back after its question.
const KEPT_CELLS: usize = 1 << 25;

/// Each of its methods fails as impossible if the product of the factors is 0 everywhere. On the way, the problem may
/// lose states that have no weight.
pub struct Workshop<'a> {
    pub problem: Problem,
    /// `Automatic` only if the tables are exact.
    pub precision: Precision,
    pub experience: &'a mut Experience,
    pub arena: &'a mut Vec<f64>,
    pub monitor: &'a dyn Monitor,
}

impl Workshop<'_> {
    /// The product of some factors, summed down to some axes.
    pub fn weigh(&mut self, factors: &[FactorId], axes: &[Axis]) -> Outcome<Weighed> {
        let goal = if axes.len() == 1 { Goal::Each(axes) } else { Goal::Joint(axes) };
        Ok(self.solve(factors, goal)?.tables.swap_remove(0))
    }

    pub fn solve(&mut self, factors: &[FactorId], goal: Goal) -> Outcome<Answer> {
        let search = self.start(factors, goal)?;
        self.finish(factors, goal, search)
    }

    /// For each case of some axes, whether the product of some factors has any weight there. Unless the sum is cheap,
    /// finding one case with weight is tried first.
    pub fn support(&mut self, factors: &[FactorId], axes: &[Axis]) -> Outcome<Vec<bool>> {
        let goal = Goal::Joint(axes);
        let search = self.start(factors, goal)?;
        let sizes: Vec<usize> = axes.iter().map(|&axis| self.problem.domains[axis].states).collect();
        let count = sizes.iter().product();
        let steps = search.as_ref().map_or(f64::INFINITY, |search| search.tree.cost);
        if count <= MOST_SEARCHES && self.problem.is_worth_shrinking(factors, steps / (20 * count) as f64) {
            let search = |case| self.problem.is_possible(factors, axes.iter().copied().zip(Cases::at(&sizes, case)));
            if let Some(found) = (0..count).map(search).collect::<Option<Vec<bool>>>() {
                return if found.contains(&true) { Ok(found) } else { Err(Failure::Impossible) };
            }
        }
        Ok(self.finish(factors, goal, search)?.tables[0].shares.iter().map(|share| !share.is_zero()).collect())
    }

    /// The product of some factors, summed down to each of some axes in turn.
    pub fn weigh_each(&mut self, factors: Vec<FactorId>, targets: &[Axis]) -> Outcome<Vec<Weighed>> {
        let search = self.start(&factors, Goal::Each(targets))?;
        let mut parts = Part { factors, search }.divide(&self.problem, self.experience, self.monitor)?;
        if let [Part { factors, search }] = &mut parts[..] {
            return Ok(self.finish(factors, Goal::Each(targets), search.take())?.tables);
        }
        // A target goes to the cheapest part that has its factor. Every part has those that evidence bears on.
        let mut owners = vec![0; self.problem.domains.len()];
        for (index, part) in parts.iter().enumerate().rev() {
            part.factors.iter().filter_map(|&factor| self.problem.head(factor)).for_each(|axis| owners[axis] = index);
        }
        let mut shares = vec![Vec::new(); parts.len()];
        targets.iter().for_each(|&axis| shares[owners[axis]].push(axis));
        let searches = parts.iter().filter_map(|part| part.search.as_ref());
        let multiplications: f64 = searches.map(|search| search.tree.multiplications).sum();
        if self.precision == Precision::Automatic && multiplications > FEW_MULTIPLICATIONS {
            self.precision = Precision::Floats;
        }
        // The costliest goes first, so that a refusal does not wait for the others.
        let mut answers = Vec::with_capacity(parts.len());
        for (part, share) in parts.into_iter().zip(&shares).rev() {
            answers.push(self.finish(&part.factors, Goal::Each(share), part.search)?.tables.into_iter());
        }
        answers.reverse();
        Ok(targets.iter().filter_map(|&axis| answers[owners[axis]].next()).collect())
    }

    /// A first plan, made again over fewer states if it is costly.
    fn start(&mut self, factors: &[FactorId], goal: Goal) -> Outcome<Option<Search>> {
        let task = Task { problem: &self.problem, factors, goal };
        let known = self.experience.recall(&task);
        // A recalled tree tells the cost well enough, and saves a greedy order that shrinking would make useless.
        let first = if known.is_none() { Search::start(&task, None) } else { None };
        let tree = known.as_ref().map(|(tree, _)| tree).or(first.as_ref().map(|search| &search.tree));
        let steps = tree.map_or(f64::INFINITY, |tree| tree.cost * goal.sweeps());
        let has_shrunk = self.problem.is_worth_shrinking(factors, steps) && self.problem.shrink(factors)?;
        let task = Task { problem: &self.problem, factors, goal };
        Ok(match known {
            _ if has_shrunk => Search::start(&task, self.experience.recall(&task)),
            Some(_) => Search::start(&task, known),
            None => first,
        })
    }

    fn finish(&mut self, factors: &[FactorId], goal: Goal, search: Option<Search>) -> Outcome<Answer> {
        let task = Task { problem: &self.problem, factors, goal };
        let mut search = search.ok_or_else(|| refusal::out_of_reach(goal))?;
        search.improve(&task, |cost| cost * goal.sweeps() * SHARE_FOR_PLANNING, self.monitor)?;
        // Whether an answer is a fraction should not hang on one unlucky order.
        let is_nearly_small = (FEW_MULTIPLICATIONS..30.0 * FEW_MULTIPLICATIONS).contains(&search.tree.multiplications);
        if self.precision == Precision::Automatic && is_nearly_small && factors.len() < 1000 {
            search.try_greedy_orders(&task, 8000.0 * factors.len() as f64, self.monitor)?;
        }
        let answer = run(&task, &search.tree, self.precision, self.arena, self.monitor)?;
        self.experience.record(search.tree.cost * goal.sweeps() + STEPS_PER_FACTOR * factors.len() as f64);
        if answer.tables.iter().any(|table| table.total.is_zero()) { Err(Failure::Impossible) } else { Ok(answer) }
    }
}

fn run(task: &Task, tree: &Tree, precision: Precision, arena: &mut Vec<f64>, monitor: &dyn Monitor) -> Outcome<Answer> {
    let is_small = precision == Precision::Automatic && tree.multiplications <= FEW_MULTIPLICATIONS;
    let answer = if precision == Precision::Fractions || is_small {
        let words = task.factors.len() as f64 / 8.0;
        let price = Price { bytes: 24.0 + 8.0 * words, steps: 100.0 + 20.0 * words };
        pieces::run::<UBig>(task, tree, price, &mut Vec::new(), monitor)?
    } else {
        let doubles = pieces::run(task, tree, Price { bytes: 8.0, steps: 1.0 }, arena, monitor);
        if arena.len() > KEPT_CELLS || matches!(doubles, Ok(None)) {
            *arena = Vec::new();
        }
        match doubles? {
            None => pieces::run::<Wide>(task, tree, Price { bytes: 16.0, steps: 40.0 }, &mut Vec::new(), monitor)?,
            answer => answer,
        }
    };
    Ok(answer.expect("only doubles have a range to leave"))
}
