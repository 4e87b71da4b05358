//! What earlier questions leave behind for later ones on the same network.
//!
//! Once questions have taken as long as planning the whole network would, that is done, and the plan is improved with a
//! share of the time that they go on to take. Any question can then use it, with the factors that it lacks left out.

use std::sync::Arc;

use super::ids::{FactorId, NodeId};
use super::plan::{Goal, Search, Task, Tree};
use super::problem::{Gatherer, Library, Problem};
use super::routine::Routine;
use crate::infer::{Outcome, Precision};
use crate::model::{Local, Network, Number, Observation, VariableId};
use crate::monitor::Monitor;

/// The steps that gathering, planning and compiling take for each factor of a question.
pub const STEPS_PER_FACTOR: f64 = 1500.0;

/// The share of the questions' steps that goes into improving the plan.
const SHARE_FOR_PLANNING: f64 = 0.15;

pub struct Experience {
    pub library: Library,
    steps_so_far: f64,
    /// The plan is next looked at when questions have taken this many steps.
    next_review: f64,
    whole: Option<Whole>,
    routine: Option<Routine>,
}

/// The whole network, with no evidence. Axes and factors have the same numbers as variables.
struct Whole {
    problem: Problem,
    factors: Vec<FactorId>,
    search: Search,
}

impl Experience {
    pub fn new(network: Arc<Network>) -> Experience {
        let next_review = 4.0 * STEPS_PER_FACTOR * network.len() as f64;
        Experience { library: Library::new(network), steps_so_far: 0.0, next_review, whole: None, routine: None }
    }

    pub fn record(&mut self, steps: f64) {
        self.steps_so_far += steps;
    }

    /// Comes before each question, so that a lone one never pays for it.
    pub fn review(&mut self, monitor: &dyn Monitor) -> Outcome<()> {
        if self.steps_so_far < self.next_review {
            return Ok(());
        }
        self.next_review = 2.0 * self.steps_so_far;
        self.whole = self.whole.take().or_else(|| Whole::new(&mut self.library));
        let Some(Whole { problem, factors, search }) = &mut self.whole else { return Ok(()) };
        let (task, cost) = (Task { problem, factors, goal: Goal::Joint(&[]) }, search.tree.cost);
        search.improve(&task, |cost| (SHARE_FOR_PLANNING * self.steps_so_far).min(1000.0 * cost), monitor)?;
        if self.routine.is_none() || search.tree.cost < 0.97 * cost {
            self.routine = Routine::new(problem, &search.tree, monitor);
        }
        Ok(())
    }

    /// The whole network's tree without the factors that a task lacks, and the effort that went into that much of it.
    pub fn recall(&self, task: &Task) -> Option<(Tree, f64)> {
        let whole = self.whole.as_ref().filter(|whole| whole.factors.len() < 32 * task.factors.len())?;
        let mut nodes = vec![None; whole.factors.len()];
        for (leaf, &factor) in task.factors.iter().enumerate() {
            nodes[task.problem.factors[factor].origin?.index()] = Some(NodeId::new(leaf));
        }
        let mut joins = Vec::with_capacity(task.factors.len());
        for &[left, right] in &whole.search.tree.joins {
            nodes.push(match (nodes[left], nodes[right]) {
                (Some(left), Some(right)) => {
                    joins.push([left, right]);
                    Some(NodeId::new(task.factors.len() + joins.len() - 1))
                }
                (left, right) => left.or(right),
            });
        }
        let tree = Tree::new(task, &joins);
        // A tree that costs more than the whole was not made for this goal.
        let share = Some(tree.cost / whole.search.tree.cost).filter(|&share| share < 1.5);
        Some((tree, whole.search.effort * share.unwrap_or(0.0)))
    }

    /// Marginals by a fixed program, if the question suits one and that is the quicker way.
    pub fn marginals(
        &mut self,
        variables: &[VariableId],
        given: &[Observation],
        precision: Precision,
        arena: &mut Vec<f64>,
        monitor: &dyn Monitor,
    ) -> Option<Outcome<Vec<Vec<Number>>>> {
        let routine = self.routine.as_mut().filter(|routine| routine.suits(variables, given, precision))?;
        self.steps_so_far += routine.steps();
        routine.marginals(variables, given, arena, monitor).transpose()
    }
}

impl Whole {
    fn new(library: &mut Library) -> Option<Whole> {
        let network = library.network.clone();
        network.ids().all(|variable| matches!(network.local(variable), Some(Local::Table(_)))).then_some(())?;
        let mut gatherer = Gatherer::new(library);
        gatherer.axes(&Vec::from_iter(network.ids()));
        let mut problem = gatherer.finish().ok()?.in_declared_order();
        let factors: Vec<FactorId> = problem.factor_ids().collect();

        let start =
            |problem: &Problem| Search::start(&Task { problem, factors: &factors, goal: Goal::Joint(&[]) }, None);
        let mut search = start(&problem)?;
        if problem.is_worth_shrinking(&factors, search.tree.cost) && problem.shrink(&factors).ok()? {
            search = start(&problem)?;
        }
        Some(Whole { problem, factors, search })
    }
}
