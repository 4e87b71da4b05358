//! Marginals on a small network, where planning a question takes longer than a fixed program over every table.
//! Evidence only sets cells to 0, so the program is the same whatever is observed.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::experience::STEPS_PER_FACTOR;
use super::ids::Axis;
use super::pieces::fits_in_memory;
use super::plan::{Goal, Task, Tree};
use super::problem::{Problem, Weights};
use super::program::{Program, Run};
use crate::infer::{Failure, Outcome, Precision};
use crate::model::{Cpt, Number, Observation, State, VariableId};
use crate::monitor::Monitor;

/// The steps for each factor of a fixed program, besides its arithmetic.
const OVERHEAD: f64 = 50.0;

/// A larger network gets no program for each variable, since together they would take its size squared.
const MOST_PROGRAMS: usize = 256;

/// The most cells in all the copies of one table that evidence calls for.
const MOST_CELLS_IN_COPIES: usize = 1 << 20;

pub struct Routine {
    /// Axes and factors have the same numbers as variables.
    problem: Problem,
    tree: Tree,
    has_fractions: bool,
    /// For one variable's marginal, or for all.
    programs: FxHashMap<Option<VariableId>, Program>,
    /// A variable's table with all but one of its states set to 0.
    copies: FxHashMap<(VariableId, State), Arc<Weights>>,
    /// The true table of each variable that is observed just now.
    replaced: FxHashMap<VariableId, Arc<Weights>>,
}

impl Routine {
    /// Nothing if it could suit no question, or might not fit in memory.
    pub fn new(problem: &Problem, tree: &Tree, monitor: &dyn Monitor) -> Option<Routine> {
        let is_cheap = tree.cost < STEPS_PER_FACTOR * problem.factors.len() as f64;
        (is_cheap && fits_in_memory(16.0 * tree.cost, monitor)).then(|| Routine {
            problem: problem.clone(),
            tree: tree.clone(),
            has_fractions: problem.factors.iter().any(|factor| factor.weights.is_exact()),
            programs: FxHashMap::default(),
            copies: FxHashMap::default(),
            replaced: FxHashMap::default(),
        })
    }

    pub fn steps(&self) -> f64 {
        self.tree.cost + OVERHEAD * self.problem.factors.len() as f64
    }

    /// Whether doubles are wanted, and this is likely to be the quicker way to them.
    pub fn suits(&self, variables: &[VariableId], given: &[Observation], precision: Precision) -> bool {
        let all = self.problem.factors.len();
        // A guess at how many factors the question would gather, with the ancestors.
        let gathered = (variables.len() + 3 * given.len()).max(all.min(100) / 2).min(all);
        (precision == Precision::Floats || (precision == Precision::Automatic && !self.has_fractions))
            && variables.len() > usize::from(all > MOST_PROGRAMS)
            && self.steps() < STEPS_PER_FACTOR * gathered as f64
    }

    /// Nothing if the evidence is more than one state for each of some variables, or if doubles are not enough.
    pub fn marginals(
        &mut self,
        variables: &[VariableId],
        given: &[Observation],
        arena: &mut Vec<f64>,
        monitor: &dyn Monitor,
    ) -> Outcome<Option<Vec<Vec<Number>>>> {
        let is_observed = given.iter().try_for_each(|observation| self.observe(observation));
        let answer = is_observed.map_or(Ok(None), |()| self.run(variables, arena, monitor));
        self.replaced.drain().for_each(|(variable, weights)| self.problem.factors[variable.index()].weights = weights);
        answer
    }

    fn observe(&mut self, observation: &Observation) -> Option<()> {
        let &Observation::State(variable, state) = observation else { return None };
        let states = self.problem.domains[variable.index()].states;
        let weights = &mut self.problem.factors[variable.index()].weights;
        let cells = weights.doubles().filter(|cells| cells.len() * states <= MOST_CELLS_IN_COPIES)?;
        if self.replaced.contains_key(&variable) {
            return None;
        }
        let mask = |(index, &cell): (usize, &f64)| if index % states == state.index() { cell } else { 0.0 };
        let masked = || Weights::table(Cpt::from_doubles(cells.iter().enumerate().map(mask).collect()));
        let copy = self.copies.entry((variable, state)).or_insert_with(masked).clone();
        self.replaced.insert(variable, std::mem::replace(weights, copy));
        Some(())
    }

    fn run(
        &mut self,
        variables: &[VariableId],
        arena: &mut Vec<f64>,
        monitor: &dyn Monitor,
    ) -> Outcome<Option<Vec<Vec<Number>>>> {
        let axis = |variable: VariableId| Axis::new(variable.index());
        let only = if let &[variable] = variables { Some(variable) } else { None };
        let program = self.programs.entry(only).or_insert_with(|| {
            let factors = self.problem.factor_ids().collect_vec();
            let every = || (0..factors.len()).map(Axis::new).collect();
            let targets: Vec<Axis> = only.map_or_else(every, |variable| vec![axis(variable)]);
            let task = Task { problem: &self.problem, factors: &factors, goal: Goal::Each(&targets) };
            Program::compile::<f64>(&task, &self.tree, true)
        });
        let Some(run) = Run::new(program, &self.problem, arena, monitor, &|_| ())? else { return Ok(None) };
        let mut marginals = Vec::with_capacity(variables.len());
        for &variable in variables {
            let marginal = run.result(if only.is_some() { 0 } else { variable.index() }, &[axis(variable)]);
            if marginal.total.is_zero() {
                return Err(Failure::Impossible);
            }
            marginals.push(marginal.shares);
        }
        Ok(Some(marginals))
    }
}
