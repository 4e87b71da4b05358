//! Gibbs sampling, with one chain for each batch. The chains start far apart, and have to agree.

use rand::RngExt;
use rand_distr::Exp1;

use super::blanket::Blanket;
use super::model::Model;
use super::run::{Batch, Record, Run};
use super::shape::pick;
use super::tally::{Samples, Tally};
use super::world::{Point, World};
use super::{Generator, unreliable};
use crate::infer::Outcome;
use crate::model::{Estimate, State};

/// However few samples are wanted, a chain is watched for this many sweeps, after a quarter as many to settle.
const FEWEST_SWEEPS: u64 = 400;

/// The chains disagree if more than this share of some variable's variance lies between them rather than within.
const MOST_DISAGREEMENT: f64 = 0.05;

/// Draws in search of a world that agrees with the evidence.
const STARTING_ATTEMPTS: u64 = 4000;

/// Halving a slice this often leaves nothing of it.
const MOST_SHRINKS: usize = 200;

const TRY_WEIGHTING: &str = "write `by weighting`, or leave out `by` for the exact answer";

pub fn sample(run: &Run, empty: &Tally, record: impl Record) -> Outcome<Samples> {
    let model = &run.model;
    refuse_traps(model)?;
    let blankets = Blanket::all(model);
    let sweeps = FEWEST_SWEEPS.max(run.sampling.samples.div_ceil(Estimate::BATCHES as u64));
    let chains = run.batches(0, |mut batch| {
        start(run, &mut batch)?;
        let Batch { samples, random, world, .. } = batch;
        let (mut chain, mut tally) = (Chain { world, random, weights: Vec::new() }, empty.clone());
        let mut traces: Vec<Trace> = blankets.iter().map(Trace::new).collect();
        for left in (0..sweeps.saturating_add(sweeps / 4)).rev() {
            run.poll()?;
            for (blanket, trace) in blankets.iter().zip(&mut traces) {
                chain.update(blanket);
                if left < sweeps {
                    trace.add(blanket.step.point(&chain.world));
                }
            }
            if left < samples {
                record(&mut tally, &chain.world, 0.0);
            }
        }
        Ok((tally, traces))
    })?;
    let (tallies, traces): (Vec<_>, Vec<_>) = chains.into_iter().unzip();
    let shares =
        (0..blankets.len()).map(|place| disagreement(traces.iter().map(|traces| &traces[place]), sweeps as f64));
    match shares.zip(&blankets).max_by(|(first, _), (second, _)| first.total_cmp(second)) {
        Some((share, blanket)) if share > MOST_DISAGREEMENT => Err(unreliable(
            &format!("the Gibbs chains disagree about `{}`", model.network.name(blanket.step.variable)),
            &format!(
                "zeros or very strong links keep a chain near its start, and only the links yield to more \
                 `samples`\n{TRY_WEIGHTING}"
            ),
        )),
        worst => {
            let correlation_time = worst.map_or(0.0, |(share, _)| share * sweeps as f64).max(1.0);
            Ok(Samples { correlation_time, ..Samples::new(tallies) })
        }
    }
}

/// A function of hidden variables cannot change unless they do, nor they unless it does.
fn refuse_traps(model: &Model) -> Outcome<()> {
    let mut can_change = vec![false; model.network.len()];
    for step in model.steps.iter().filter(|step| step.observed.is_none()) {
        let parents_change = model.network.parents(step.variable).iter().any(|parent| can_change[parent.index()]);
        let is_function = step.is_function();
        can_change[step.variable.index()] = parents_change || !is_function;
        let is_trapped = if is_function { parents_change && step.states > 0 } else { !step.equalities().is_empty() };
        if is_trapped {
            let name = model.network.name(step.variable);
            return Err(unreliable(
                &format!("a Gibbs chain is trapped by the zeros in the table of `{name}`"),
                &format!(
                    "`{name}` can change only together with its parents, and Gibbs changes one variable at a \
                     time\n{TRY_WEIGHTING}"
                ),
            ));
        }
    }
    Ok(())
}

/// Every other chain starts from an unlikely world, so that a trap shows even if the prior rarely leads into it.
fn start(run: &Run, Batch { index, random, world, .. }: &mut Batch) -> Outcome<()> {
    for attempt in 0..STARTING_ATTEMPTS {
        run.poll()?;
        let likelihood = match (*index as u64 + attempt) % 2 {
            0 => run.model.weigh(world, random)?,
            _ => run.model.scout(world, *index as u64 + attempt, random).0,
        };
        if likelihood.is_finite() {
            return Ok(());
        }
    }
    Err(unreliable(
        "Gibbs found no case to start from that agrees with what is given",
        "leave out `by` for the exact answer",
    ))
}

struct Chain {
    world: World,
    random: Generator,
    weights: Vec<f64>,
}

impl Chain {
    fn update(&mut self, blanket: &Blanket) {
        let point = match blanket.step.point(&self.world) {
            Point::State(_) => Point::State(self.redraw(blanket)),
            Point::Real(value) => Point::Real(self.slice(blanket, value)),
        };
        blanket.set(point, &mut self.world, &mut self.random);
    }

    fn redraw(&mut self, blanket: &Blanket) -> State {
        let Chain { world, random, weights } = self;
        let states = (0..blanket.step.states).map(|state| Point::State(State::new(state)));
        weights.clear();
        weights.extend(states.map(|state| blanket.ln_likelihood(state, world, random)));
        let greatest = weights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        weights.iter_mut().for_each(|weight| *weight = (*weight - greatest).exp());
        State::new(pick(weights.iter().copied(), weights.iter().sum(), random))
    }

    /// Slice sampling with shrinkage. The width comes from the variable's own distribution, and so bridges the modes
    /// of a mixture; it does not depend on the current value, which keeps the move reversible.
    fn slice(&mut self, blanket: &Blanket, current: f64) -> f64 {
        let Chain { world, random, .. } = self;
        let width = match [(); 2].map(|()| blanket.step.draw(world, random)) {
            [Some(Point::Real(first)), Some(Point::Real(second))] => 6.0 * (first - second).abs(),
            _ => return current,
        };
        let level = blanket.ln_likelihood(Point::Real(current), world, random) - random.sample::<f64, _>(Exp1);
        let mut low = current - width * random.random::<f64>();
        let mut high = low + width;
        for _ in 0..MOST_SHRINKS {
            let value = low + (high - low) * random.random::<f64>();
            if blanket.ln_likelihood(Point::Real(value), world, random) >= level {
                return value;
            }
            *(if value < current { &mut low } else { &mut high }) = value;
        }
        current
    }
}

/// What one chain has seen of one variable.
enum Trace {
    Counts(Vec<f64>),
    /// Sums of distances from the first value.
    Sums {
        first: Option<f64>,
        sum: f64,
        squares: f64,
    },
}

impl Trace {
    fn new(blanket: &Blanket) -> Trace {
        match blanket.step.states {
            0 => Trace::Sums { first: None, sum: 0.0, squares: 0.0 },
            states => Trace::Counts(vec![0.0; states]),
        }
    }

    fn add(&mut self, point: Point) {
        match (self, point) {
            (Trace::Counts(counts), Point::State(state)) => counts[state.index()] += 1.0,
            (Trace::Sums { first, sum, squares }, Point::Real(value)) => {
                let distance = value - *first.get_or_insert(value);
                (*sum, *squares) = (*sum + distance, *squares + distance * distance);
            }
            _ => {}
        }
    }

    /// The mean and variance of the value, or of being in each state.
    fn moments(&self, sweeps: f64) -> Vec<(f64, f64)> {
        match self {
            Trace::Counts(counts) => counts.iter().map(|count| count / sweeps).map(|p| (p, p * (1.0 - p))).collect(),
            Trace::Sums { first, sum, squares } => {
                vec![(first.unwrap_or_default() + sum / sweeps, squares / sweeps - (sum / sweeps).powi(2))]
            }
        }
    }
}

/// The greatest share of variance that lies between the chains. It is `1 / sweeps` for independent samples.
fn disagreement<'a>(traces: impl Iterator<Item = &'a Trace>, sweeps: f64) -> f64 {
    let chains: Vec<_> = traces.map(|trace| trace.moments(sweeps)).collect();
    let share = |place: usize| {
        let average = |part: &dyn Fn((f64, f64)) -> f64| {
            chains.iter().map(|moments| part(moments[place])).sum::<f64>() / chains.len() as f64
        };
        let overall = average(&|(mean, _)| mean);
        let between = average(&|(mean, _)| (mean - overall).powi(2));
        between / (between + average(&|(_, variance)| variance))
    };
    (0..chains[0].len()).map(share).fold(0.0, f64::max)
}
