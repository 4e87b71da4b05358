//! The part of a network that a question needs, with its evidence, and the three ways to draw a whole world from it.

use rand::RngExt;

use super::Generator;
use super::shape::compile;
use super::step::Step;
use super::world::{Key, Point, World};
use crate::graph;
use crate::infer::{Failure, Outcome, invalid_distribution};
use crate::model::{Formula, Network, Observation, VariableId};

pub struct Model<'a> {
    pub network: &'a Network,
    /// Each after its parents.
    pub steps: Vec<Step<'a>>,
    pub checks: Vec<Check>,
    /// Holds the observed values.
    pub start: World,
}

/// Evidence that does not fix a variable.
pub struct Check {
    pub variables: Vec<VariableId>,
    test: Test,
}

enum Test {
    Event(Formula<f64>),
    /// The logarithm of each case's weight, as a share of the greatest.
    Weights(Key, Vec<f64>),
}

impl<'a> Model<'a> {
    pub fn new(network: &'a Network, targets: &[VariableId], given: &[Observation]) -> Outcome<Model<'a>> {
        let (mut start, mut observed, mut checks) = (World::new(network), vec![None; network.len()], Vec::new());
        for observation in given {
            let (variable, point) = match observation {
                Observation::State(variable, state) => (*variable, Point::State(*state)),
                Observation::Reading(variable, value) => (*variable, Point::Real(value.to_f64())),
                _ => {
                    checks.extend(Check::new(network, observation)?);
                    continue;
                }
            };
            if observed[variable.index()].replace(point).is_some_and(|earlier| earlier != point) {
                return Err(Failure::Impossible);
            }
            start.set(variable, point);
        }
        let mentioned: Vec<_> = given.iter().flat_map(Observation::variables).chain(targets.iter().copied()).collect();
        let needed = graph::ancestral_closure(network, &mentioned);
        let step = |&variable: &VariableId| {
            let local = network.local(variable).ok_or_else(|| Failure::MissingTables(vec![variable]))?;
            Ok(Step::new(network, variable, local, observed[variable.index()]))
        };
        let steps = network.parents_first().iter().filter(|&&variable| needed.contains(variable)).map(step);
        Ok(Model { network, steps: steps.collect::<Outcome<_>>()?, checks, start })
    }

    /// Draws every variable, and says whether the world agrees with the evidence.
    #[inline]
    pub fn draw(&self, world: &mut World, random: &mut Generator) -> Outcome<bool> {
        for step in &self.steps {
            let point = step.draw(world, random).ok_or_else(|| self.invalid(step))?;
            if step.observed.is_some_and(|observed| observed != point) {
                return Ok(false);
            }
            world.set(step.variable, point);
        }
        Ok(self.checks.is_empty() || random.random::<f64>() < self.ln_checks(world).exp())
    }

    /// Draws the hidden variables, and gives the logarithm of the evidence's likelihood.
    pub fn weigh(&self, world: &mut World, random: &mut Generator) -> Outcome<f64> {
        self.forward(world, |step, world| step.draw(world, random))
    }

    /// Like [`Model::weigh`], but a few variables take unlikely values, more or fewer from one `attempt` to the next.
    /// Also gives the logarithm of the factor that makes up for them.
    pub fn scout(&self, world: &mut World, attempt: u64, random: &mut Generator) -> (f64, f64) {
        let strays = [1.0, 3.0, 10.0][attempt as usize % 3];
        let chance = f64::min(strays / self.steps.len() as f64, 0.5);
        let mut correction = 0.0;
        let likelihood = self.forward(world, |step, world| {
            if !random.random_bool(chance) {
                return step.draw(world, random);
            }
            step.stray(world, random).inspect(|(_, factor)| correction += factor).map(|(point, _)| point)
        });
        (likelihood.unwrap_or(f64::NEG_INFINITY), correction)
    }

    #[inline]
    fn forward(&self, world: &mut World, mut draw: impl FnMut(&Step, &World) -> Option<Point>) -> Outcome<f64> {
        let mut likelihood = 0.0;
        for step in &self.steps {
            let Some(observed) = step.observed else {
                let point = draw(step, world).ok_or_else(|| self.invalid(step))?;
                world.set(step.variable, point);
                continue;
            };
            likelihood += step.ln_likelihood(observed, world);
            if likelihood.is_nan() {
                return Err(self.invalid(step));
            } else if likelihood == f64::NEG_INFINITY {
                return Ok(likelihood);
            }
        }
        Ok(likelihood + self.ln_checks(world))
    }

    fn ln_checks(&self, world: &World) -> f64 {
        self.checks.iter().map(|check| check.ln_likelihood(world)).sum()
    }

    #[cold]
    fn invalid(&self, step: &Step) -> Failure {
        invalid_distribution(self.network, step.variable)
    }
}

impl Check {
    fn new(network: &Network, observation: &Observation) -> Outcome<Option<Check>> {
        let test = match observation {
            Observation::Event(event) => Test::Event(compile(event)),
            Observation::Likelihood(variables, weights) => {
                let weights: Vec<f64> = weights.iter().map(|weight| weight.to_wide().ln()).collect();
                let greatest = weights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
                if greatest == f64::NEG_INFINITY {
                    return Err(Failure::Impossible);
                }
                Test::Weights(Key::new(network, variables), weights.iter().map(|weight| weight - greatest).collect())
            }
            _ => return Ok(None),
        };
        Ok(Some(Check { variables: observation.variables(), test }))
    }

    pub fn ln_likelihood(&self, world: &World) -> f64 {
        match &self.test {
            Test::Event(event) if world.holds(event) => 0.0,
            Test::Event(_) => f64::NEG_INFINITY,
            Test::Weights(key, weights) => weights[world.case(key)],
        }
    }
}
