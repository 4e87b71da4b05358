//! Exact inference on discrete variables.
//!
//! ```text
//! question ─problem→ factors ─plan→ tree ─program→ steps ─run→ weights ─divide→ probabilities
//! ```
//!
//! - `problem` gathers the factors that can matter, breaks formulas into chains, and rules out states.
//! - `plan` finds a cheap order in which to multiply them, two at a time.
//! - `program` turns that order into contractions, and runs them in doubles, wide doubles or whole numbers.
//! - `solve` drives those three, and cuts the work into pieces if memory is short.

mod batch;
mod ids;
mod plan;
mod problem;
mod program;
mod refusal;
mod solve;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use itertools::Itertools;

use super::{Failure, Likeliest, Outcome, Precision};
use crate::limits;
use crate::model::{Formula, Network, Number, Observation, Query, State, VariableId, case_count};
use crate::monitor::{Monitor, Unattended};
pub use batch::{Batch, Memory};
use ids::{Axis, FactorId};
use plan::Goal;
use problem::{Circuit, Gatherer, Library, Problem};
use program::Scaled;
use solve::Workshop;

/// A network may have real variables, as long as none is asked about, observed, or an ancestor of one that is.
pub struct Engine {
    workshop: Workshop,
    /// Of the last network that was asked about.
    library: Option<Library>,
}

/// The part of a problem that can affect an answer.
struct Relevant {
    problem: Problem,
    factors: Vec<FactorId>,
    /// For each case of the conditions, whether the rest of the problem allows it.
    is_possible: Vec<bool>,
    precision: Precision,
}

impl Engine {
    pub fn new(monitor: Arc<dyn Monitor>) -> Engine {
        Engine { workshop: Workshop { monitor, arena: Vec::new() }, library: None }
    }

    pub fn monitor(&self) -> &Arc<dyn Monitor> {
        &self.workshop.monitor
    }

    pub fn probability(&mut self, network: &Arc<Network>, query: &Query, precision: Precision) -> Outcome<Vec<Number>> {
        match (&query.over[..], &query.event[..], &query.conditions[..]) {
            (&[variable], [], []) => Ok(self.marginals(network, &[variable], &query.given, precision)?.swap_remove(0)),
            ([], &[Formula::Is(variable, state)], []) => {
                let mut marginal = self.marginals(network, &[variable], &query.given, precision)?.swap_remove(0);
                Ok(vec![marginal.swap_remove(state.index())])
            }
            _ => self.table(network, query, precision),
        }
    }

    pub fn marginals(
        &mut self,
        network: &Arc<Network>,
        variables: &[VariableId],
        given: &[Observation],
        precision: Precision,
    ) -> Outcome<Vec<Vec<Number>>> {
        let mut gatherer = self.gatherer(network);
        let targets = gatherer.axes(variables);
        gatherer.observe(given)?;
        let problem = gatherer.finish()?;
        self.distributions(problem, &targets, precision)
    }

    pub fn most_likely(
        &mut self,
        network: &Arc<Network>,
        variables: &[VariableId],
        given: &[Observation],
        precision: Precision,
    ) -> Outcome<Likeliest> {
        let mut gatherer = self.gatherer(network);
        let targets = gatherer.choose(variables);
        gatherer.observe(given)?;
        let problem = gatherer.finish()?;
        let Relevant { mut problem, factors, precision, .. } = self.relevant(problem, &targets, &[], precision)?;
        let best = self.workshop.solve(&mut problem, &factors, Goal::Likeliest, precision)?;
        let evidence = problem.without_barren(&factors, &[]);
        let total = self.weigh(&mut problem, &evidence, &[], precision)?;
        let choice = best.choice.expect("the goal makes a choice");
        let states = targets.iter().map(|&axis| choice.states[axis]).collect();
        Ok(Likeliest { states, probability: divide(&best.tables[0], &total).swap_remove(0), tied: choice.is_tied })
    }

    /// Each value that a formula of discrete variables can take, in rising order, with its probability.
    pub fn values(
        &mut self,
        network: &Arc<Network>,
        formula: &Formula,
        given: &[Observation],
        precision: Precision,
    ) -> Outcome<Vec<(Number, Number)>> {
        let mut gatherer = self.gatherer(network);
        gatherer.observe(given)?;
        let (target, values) = add_quantity(&mut gatherer, Circuit::new(network, formula)?);
        let problem = gatherer.finish()?;
        let chances = self.distributions(problem, &[target], precision)?.swap_remove(0);
        Ok(values.into_iter().zip(chances).filter(|(_, chance)| !chance.is_zero()).collect())
    }

    fn table(&mut self, network: &Arc<Network>, query: &Query, precision: Precision) -> Outcome<Vec<Number>> {
        let sizes = query.over.iter().chain(&query.conditions).map(|&variable| network.states(variable).len());
        let cells = case_count(sizes, limits::ANSWER_CELLS).ok_or_else(refusal::too_many_cells)?;
        let mut gatherer = self.gatherer(network);
        let (over, conditions) = (gatherer.axes(&query.over), gatherer.axes(&query.conditions));
        gatherer.observe(&query.given)?;
        let events = gatherer.events(&query.event.iter().collect_vec())?;
        let problem = gatherer.finish()?;
        let targets = events.iter().map(|(axis, _)| axis).chain(&over).copied().collect_vec();
        let Relevant { mut problem, factors, is_possible, precision } =
            self.relevant(problem, &targets, &conditions, precision)?;

        let axes = [&over[..], &conditions[..]].concat();
        let (joint, totals) = if events.is_empty() {
            let joint = self.weigh(&mut problem, &factors, &axes, precision)?;
            let total = |case| joint.cells.iter().skip(case).step_by(is_possible.len()).sum();
            let totals = Scaled { cells: (0..is_possible.len()).map(total).collect(), unit: joint.unit.clone() };
            (joint, totals)
        } else {
            let evidence = problem.without_barren(&factors, &conditions);
            let totals = self.weigh(&mut problem, &evidence, &conditions, precision)?;
            let happen = events.iter().try_for_each(|&(axis, state)| problem.fix(axis, state));
            match happen.and_then(|()| self.weigh(&mut problem, &factors, &axes, precision)) {
                Err(Failure::Impossible) => (Scaled { cells: vec![Number::ZERO; cells], unit: Number::ONE }, totals),
                joint => (joint?, totals),
            }
        };
        let cells = divide(&joint, &totals).into_iter().zip(is_possible.iter().cycle());
        let cells = cells.map(|(cell, &is_possible)| if is_possible { cell } else { Number::Undefined }).collect_vec();
        if cells.iter().any(Number::is_defined) { Ok(cells) } else { Err(Failure::Impossible) }
    }

    fn distributions(&mut self, problem: Problem, targets: &[Axis], precision: Precision) -> Outcome<Vec<Vec<Number>>> {
        let Relevant { mut problem, factors, precision, .. } = self.relevant(problem, targets, &[], precision)?;
        let answer = self.workshop.solve(&mut problem, &factors, Goal::Each(targets), precision)?;
        Ok(answer.tables.into_iter().map(|table| normalised(table.cells)).collect())
    }

    /// Sets aside what is d-separated from the targets, once it is known which conditions it allows.
    fn relevant(
        &mut self,
        mut problem: Problem,
        targets: &[Axis],
        conditions: &[Axis],
        precision: Precision,
    ) -> Outcome<Relevant> {
        let (factors, separated) = problem.separate(targets, conditions);
        let doubtful = problem.doubtful(&separated, conditions);
        let is_possible = if doubtful.is_empty() && conditions.is_empty() {
            vec![true]
        } else {
            let weights = self.weigh(&mut problem, &doubtful, conditions, Precision::Floats)?;
            weights.cells.iter().map(|weight| !weight.is_zero()).collect()
        };
        // An answer that needs no table of the network is as exact as the network is.
        let needs_a_table = factors.iter().any(|&factor| problem.factors[factor].origin.is_some());
        let mut deciding = factors.iter().chain(separated.iter().filter(|_| !needs_a_table));
        let is_exact = deciding.all(|&factor| problem.factors[factor].weights.is_exact());
        let precision = if precision == Precision::Automatic && !is_exact { Precision::Floats } else { precision };
        Ok(Relevant { problem, factors, is_possible, precision })
    }

    /// The product of some factors, summed down to some axes.
    fn weigh(
        &mut self,
        problem: &mut Problem,
        factors: &[FactorId],
        axes: &[Axis],
        precision: Precision,
    ) -> Outcome<Scaled> {
        let goal = if axes.len() == 1 { Goal::Each(axes) } else { Goal::Joint(axes) };
        Ok(self.workshop.solve(problem, factors, goal, precision)?.tables.swap_remove(0))
    }

    fn gatherer(&mut self, network: &Arc<Network>) -> Gatherer<'_> {
        self.library.take_if(|library| !Arc::ptr_eq(&library.network, network));
        Gatherer::new(self.library.get_or_insert_with(|| Library::new(network.clone())))
    }
}

/// The values that a wide formula of discrete variables can take, found without a table over all of them. It is
/// refused if the formula does not break into small steps.
pub fn possible_values(network: &Network, formula: &Formula) -> Outcome<Vec<Number>> {
    let circuit = Circuit::new(network, formula)?;
    if circuit.is_tree() {
        return Ok(distinct(circuit.values()));
    }
    let mut library = Library::new(Arc::new(network.clone()));
    let mut gatherer = Gatherer::new(&mut library);
    let (target, values) = add_quantity(&mut gatherer, circuit);
    let mut problem = gatherer.finish_without_tables();
    let factors = problem.factor_ids().collect_vec();
    let counts = Engine::new(Arc::new(Unattended)).weigh(&mut problem, &factors, &[target], Precision::Floats)?;
    Ok(values.into_iter().zip(counts.cells).filter(|(_, count)| !count.is_zero()).map(|(value, _)| value).collect())
}

/// An axis with a state for each value of a circuit, and those values.
fn add_quantity(gatherer: &mut Gatherer, circuit: Circuit) -> (Axis, Vec<Number>) {
    let values = distinct(circuit.values());
    let is_below = |known: &Number, value: &Number| known.is_less(value) || (known.is_defined() && !value.is_defined());
    let state_of = |value: &Number| State::new(values.partition_point(|known| is_below(known, value)));
    (gatherer.outcome(circuit, values.len(), state_of), values)
}

/// In rising order, with an undefined one last.
fn distinct(values: &[Number]) -> Vec<Number> {
    let mut defined =
        values.iter().filter(|value| value.is_defined()).map(|value| (value.to_wide(), value)).collect_vec();
    defined.sort_by(|(first_rounded, first), (second_rounded, second)| {
        let rounded = first_rounded.partial_cmp(second_rounded).unwrap_or(std::cmp::Ordering::Equal);
        rounded.then_with(|| first.as_fraction().cmp(&second.as_fraction()))
    });
    let rising = defined.into_iter().map(|(_, value)| value).dedup_by(|first, second| first.equals(second));
    rising.chain(values.iter().find(|value| !value.is_defined())).cloned().collect()
}

fn normalised(mut cells: Vec<Number>) -> Vec<Number> {
    let total: Number = cells.iter().sum();
    cells.iter_mut().for_each(|cell| *cell = &*cell / &total);
    cells
}

/// Each weight over its total, where the totals repeat. Rounding never makes one more than 1.
fn divide(weights: &Scaled, totals: &Scaled) -> Vec<Number> {
    let unit = &weights.unit / &totals.unit;
    let ratios = weights.cells.iter().zip(totals.cells.iter().cycle()).map(|(weight, total)| weight / total * &unit);
    ratios
        .map(|ratio| if matches!(ratio, Number::Float(_)) && ratio.to_f64() > 1.0 { 1.0.into() } else { ratio })
        .collect()
}

fn check_in(monitor: &dyn Monitor) -> Outcome<()> {
    if monitor.should_stop() { Err(Failure::Stopped) } else { Ok(()) }
}
