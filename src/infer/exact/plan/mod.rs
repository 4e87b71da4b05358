//! Finds a cheap order in which to multiply a problem's factors, searching for as long as that pays. Effort is counted
//! in steps and never by a clock, so the same script always gets the same plans.

mod anneal;
mod greedy;
mod parts;
mod tree;

use rand::SeedableRng;

pub use parts::Part;
pub use tree::Tree;

use super::check_in;
use super::ids::{Axis, FactorId};
use super::problem::Problem;
use crate::infer::Outcome;
use crate::monitor::Monitor;

type Dice = rand::rngs::Xoshiro256PlusPlus;

/// Some factors of a problem, and what is wanted of their product.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub problem: &'a Problem,
    pub factors: &'a [FactorId],
    pub goal: Goal<'a>,
}

#[derive(Clone, Copy)]
pub enum Goal<'a> {
    /// One table over these axes, with all others summed out.
    Joint(&'a [Axis]),
    /// A table over each of these axes.
    Each(&'a [Axis]),
    /// The case of the chosen axes that has the most weight.
    Likeliest,
}

impl<'a> Goal<'a> {
    /// The axes that stay in every table up to the root.
    pub fn open(self) -> &'a [Axis] {
        match self {
            Goal::Joint(axes) => axes,
            Goal::Each(_) | Goal::Likeliest => &[],
        }
    }

    /// How many times over the work of the tree is done. The sweep back makes two tables at each join.
    pub fn sweeps(self) -> f64 {
        if matches!(self, Goal::Each([_, _, ..])) { 3.0 } else { 1.0 }
    }
}

impl Task<'_> {
    /// Whether some axes are summed and others chosen. Annealing does not keep to the order that this forces.
    fn is_mixed(&self) -> bool {
        let mut axes = self.factors.iter().flat_map(|&factor| self.problem.free_axes(factor));
        matches!(self.goal, Goal::Likeliest) && axes.any(|axis| !self.problem.domains[axis].is_chosen)
    }
}

/// The longest search, in steps: a few seconds.
const MOST_EFFORT: f64 = 8e9;

/// No search brings a tree of this cost within reach.
const BEYOND_HOPE: f64 = 1e20;

/// The best tree so far, and what has been spent on finding it.
pub struct Search {
    pub tree: Tree,
    pub effort: f64,
    /// What one greedy order takes.
    greedy_effort: f64,
    dice: Dice,
}

impl Search {
    /// Starts from a greedy order, or from a known tree with the effort behind it. Gives nothing if the task is far out
    /// of reach.
    pub fn start(task: &Task, known: Option<(Tree, f64)>) -> Option<Search> {
        let search =
            |(tree, effort), greedy_effort| Search { tree, effort, greedy_effort, dice: Dice::seed_from_u64(0) };
        // A greedy order is not worth its time beside a tree that is soon run.
        let estimate = 1000.0 * task.factors.len() as f64;
        if known.as_ref().is_some_and(|(tree, _)| tree.cost * task.goal.sweeps() < 10.0 * estimate) {
            return Some(search(known?, estimate));
        }
        let (fresh, effort) = greedy::greedy(task, None);
        let trees = known.into_iter().chain(fresh.map(|tree| (tree, effort)));
        Some(search(trees.min_by(|first, second| first.0.cost.total_cmp(&second.0.cost))?, effort))
    }

    /// Searches until the effort reaches what is allowed for the cost of the best tree.
    pub fn improve(&mut self, task: &Task, allowed: impl Fn(f64) -> f64, monitor: &dyn Monitor) -> Outcome<()> {
        loop {
            let most = if self.tree.cost < BEYOND_HOPE { MOST_EFFORT } else { MOST_EFFORT / 16.0 };
            let allowance = allowed(self.tree.cost).min(most) - self.effort;
            if allowance < self.greedy_effort || self.tree.joins.len() < 2 {
                return Ok(());
            }
            // Each round is as long as all before it, and the allowance shrinks as the tree gets better.
            let round = allowance.min(self.effort.max(4.0 * self.greedy_effort));
            let annealing = if task.is_mixed() { 0.0 } else { 0.8 * round };
            self.try_greedy_orders(task, round - annealing, monitor)?;
            if annealing > 0.0 {
                let tree = anneal::anneal(task, &self.tree, annealing, &mut self.dice, monitor)?;
                self.effort += annealing;
                self.offer(tree);
            }
        }
    }

    fn offer(&mut self, tree: Tree) {
        if tree.cost < self.tree.cost {
            self.tree = tree;
        }
    }

    pub fn try_greedy_orders(&mut self, task: &Task, effort: f64, monitor: &dyn Monitor) -> Outcome<()> {
        let end = self.effort + effort;
        while self.effort < end {
            check_in(monitor)?;
            let (tree, effort) = greedy::greedy(task, Some(&mut self.dice));
            self.effort += effort;
            tree.into_iter().for_each(|tree| self.offer(tree));
        }
        Ok(())
    }
}
