//! What earlier questions leave behind for later ones on the same network.
//!
//! Once questions have taken as long as planning the whole network would, that is done, and the plan is improved with a
//! share of the time that they go on to take. Any question can then use it, with the factors that it lacks left out. On
//! a small network even that is slower than running one fixed program over every table.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::ids::{Axis, FactorId, NodeId};
use super::plan::{Goal, Search, Task, Tree};
use super::problem::{Gatherer, Library, Problem, Weights};
use super::program::{Program, Run};
use crate::infer::{Failure, Outcome, Precision};
use crate::model::{Cpt, Local, Network, Number, Observation, State, VariableId};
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
}

/// The whole network, with no evidence. Axes have the same numbers as variables.
struct Whole {
    problem: Problem,
    factors: Vec<FactorId>,
    factor_of: Vec<FactorId>,
    search: Search,
    has_fractions: bool,
    /// For one variable's marginal, or for all.
    programs: FxHashMap<Option<VariableId>, Program>,
    /// A variable's table with all but one of its states set to 0.
    observed: FxHashMap<(VariableId, State), Arc<Weights>>,
}

impl Experience {
    pub fn new(network: Arc<Network>) -> Experience {
        let next_review = 4.0 * STEPS_PER_FACTOR * network.len() as f64;
        Experience { library: Library::new(network), steps_so_far: 0.0, next_review, whole: None }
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
        let Some(Whole { problem, factors, search, programs, .. }) = &mut self.whole else { return Ok(()) };
        programs.clear();
        let task = Task { problem, factors, goal: Goal::Joint(&[]) };
        search.improve(&task, |cost| (SHARE_FOR_PLANNING * self.steps_so_far).min(1000.0 * cost), monitor)
    }

    /// The whole network's tree without the factors that a task lacks, and the effort that went into that much of it.
    pub fn recall(&self, task: &Task) -> Option<(Tree, f64)> {
        let whole = self.whole.as_ref().filter(|whole| whole.factors.len() < 32 * task.factors.len())?;
        let mut nodes = vec![None; whole.factors.len()];
        for (leaf, &factor) in task.factors.iter().enumerate() {
            nodes[whole.factor_of[task.problem.factors[factor].origin?.index()]] = Some(NodeId::new(leaf));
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
        let whole = self.whole.as_mut()?;
        let wants_doubles =
            precision == Precision::Floats || (precision == Precision::Automatic && !whole.has_fractions);
        // A question is seldom about less than its own variables' worth of the network, or a quarter of a small one.
        let factors =
            (variables.len() + 3 * given.len()).max(whole.factors.len().min(100) / 4).min(whole.factors.len());
        let steps = whole.search.tree.cost + 50.0 * whole.factors.len() as f64;
        if !wants_doubles || variables.is_empty() || steps > STEPS_PER_FACTOR * factors as f64 {
            return None;
        }
        self.steps_so_far += steps;
        let answer = whole.observe(given).and_then(|()| whole.run(variables, arena, monitor).transpose());
        for variable in given.iter().filter_map(Observation::fixes) {
            whole.problem.factors[whole.factor_of[variable.index()]].weights = self.library.weights(variable);
        }
        answer
    }
}

impl Whole {
    fn new(library: &mut Library) -> Option<Whole> {
        let network = library.network.clone();
        network.ids().all(|variable| matches!(network.local(variable), Some(Local::Table(_)))).then_some(())?;
        let mut gatherer = Gatherer::new(library);
        gatherer.axes(&Vec::from_iter(network.ids()));
        let mut problem = gatherer.finish().ok()?;
        let factors: Vec<FactorId> = problem.factor_ids().collect();
        let mut factor_of = factors.clone();
        factor_of.sort_by_key(|&factor| problem.factors[factor].origin);
        let start =
            |problem: &Problem| Search::start(&Task { problem, factors: &factors, goal: Goal::Joint(&[]) }, None);
        let mut search = start(&problem)?;
        if problem.is_worth_shrinking(&factors, search.tree.cost) && problem.shrink(&factors).ok()? {
            search = start(&problem)?;
        }
        let has_fractions = problem.factors.iter().any(|factor| factor.weights.is_exact());
        let (programs, observed) = Default::default();
        Some(Whole { problem, factors, factor_of, search, has_fractions, programs, observed })
    }

    /// Puts evidence into the tables, unless it is more than one state for each of some variables.
    fn observe(&mut self, given: &[Observation]) -> Option<()> {
        for (place, observation) in given.iter().enumerate() {
            let &Observation::State(variable, state) = observation else { return None };
            if given[..place].iter().any(|earlier| earlier.fixes() == Some(variable)) {
                return None;
            }
            let states = self.problem.domains[variable.index()].states;
            let weights = &mut self.problem.factors[self.factor_of[variable.index()]].weights;
            let doubles = weights.doubles()?;
            let mask = |(index, &cell): (usize, &f64)| if index % states == state.index() { cell } else { 0.0 };
            let masked = || Weights::table(Cpt::from_doubles(doubles.iter().enumerate().map(mask).collect()));
            *weights = self.observed.entry((variable, state)).or_insert_with(masked).clone();
        }
        Some(())
    }

    /// Nothing if doubles are not enough.
    fn run(
        &mut self,
        variables: &[VariableId],
        arena: &mut Vec<f64>,
        monitor: &dyn Monitor,
    ) -> Outcome<Option<Vec<Vec<Number>>>> {
        let axis = |variable: VariableId| Axis::new(variable.index());
        let only = if let &[variable] = variables { Some(variable) } else { None };
        let program = self.programs.entry(only).or_insert_with(|| {
            let every = || (0..self.factors.len()).map(Axis::new).collect();
            let targets: Vec<Axis> = only.map_or_else(every, |variable| vec![axis(variable)]);
            let task = Task { problem: &self.problem, factors: &self.factors, goal: Goal::Each(&targets) };
            Program::compile::<f64>(&task, &self.search.tree, true)
        });
        let Some(mut run) = Run::new(program, &self.problem, arena, monitor, &|_| ())? else { return Ok(None) };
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
