//! Means, spreads, quantiles and densities from samples.

use super::model::Model;
use super::run::Run;
use super::shape::compile;
use super::tally::{Samples, Sound, Tally};
use super::world::World;
use super::{generator, reserve, unreliable};
use crate::infer::{Outcome, SUMMARY_QUANTILES, Sampling, Statistic};
use crate::model::{Estimate, Formula, Network, Number, Observation, RealSummary, VariableId};
use crate::monitor::Monitor;

/// A quantile needs this many effective samples on each side of it.
const FEWEST_BEYOND: f64 = 5.0;

const MORE_SAMPLES: &str = "try more `samples`, as in `by weighting(samples = 10000000)`";

pub fn statistic(
    network: &Network,
    statistic: &Statistic,
    given: &[Observation],
    sampling: Sampling,
    monitor: &dyn Monitor,
) -> Outcome<Number> {
    let run = Run { model: Model::new(network, &statistic.variables(), given)?, sampling, monitor };
    let of = |quantities, statistic: fn(&Moments, &Sound) -> Number| {
        let (moments, samples) = gather(&run, quantities, false)?;
        Ok(statistic(&moments, &samples.group(0)?))
    };
    match statistic {
        Statistic::Mean(quantity) => of([quantity; 2], Moments::mean),
        Statistic::Variance(quantity) => of([quantity; 2], Moments::covariance),
        Statistic::Sd(quantity) => of([quantity; 2], Moments::sd),
        Statistic::Covariance(first, second) => of([first, second], Moments::covariance),
        Statistic::Correlation(first, second) => of([first, second], Moments::correlation),
        Statistic::Quantile(quantity, level) => {
            let (_, samples) = gather(&run, [quantity; 2], true)?;
            let reason = "too few samples lie beyond this quantile";
            Ranked::new(&samples)
                .quantile(level.to_f64(), &samples.group(0)?)
                .ok_or_else(|| unreliable(reason, MORE_SAMPLES))
        }
        Statistic::Density(point) => density(&run, point),
    }
}

pub fn distribution(
    network: &Network,
    variable: VariableId,
    given: &[Observation],
    sampling: Sampling,
    monitor: &dyn Monitor,
) -> Outcome<RealSummary> {
    let run = Run { model: Model::new(network, &[variable], given)?, sampling, monitor };
    let (moments, samples) = gather(&run, [&Formula::Variable(variable); 2], true)?;
    let (sound, ranked) = (samples.group(0)?, Ranked::new(&samples));
    let quantiles = SUMMARY_QUANTILES.iter().filter_map(|&level| Some((level, ranked.quantile(level, &sound)?)));
    Ok(RealSummary { quantiles: quantiles.collect(), ..moments.summary(&sound) })
}

/// Samples two quantities, and keeps every value of the first if it is to be `ranked`.
fn gather(run: &Run, quantities: [&Formula; 2], ranked: bool) -> Outcome<(Moments, Samples)> {
    if ranked {
        reserve(
            run.sampling.samples as f64 * 64.0,
            run.monitor,
            "a quantile keeps every sample: ask for fewer `samples`",
        )?;
    }
    let moments = Moments::new(quantities, &pilot(run), 0);
    let samples = run.sample(&Tally::new(1, Moments::SUMS), |tally: &mut Tally, world: &World, ln_weight| {
        let weight = tally.count(0, ln_weight);
        moments.add(tally, world, weight);
        if ranked {
            tally.values.push((world.value(&moments.quantities[0]), ln_weight));
        }
    })?;
    Ok((moments, samples))
}

/// The share of samples in a box around the point. The box shrinks fast enough with the number of samples that its
/// bias is far below the standard error, and one of half the size has to agree.
fn density(run: &Run, point: &[(VariableId, Number)]) -> Outcome<Number> {
    let reach = |(variable, value): &(VariableId, Number)| {
        let (moments, samples) = gather(run, [&Formula::Variable(*variable); 2], false)?;
        let sound = samples.group(0)?;
        let reach = moments.sd(&sound).to_f64() * sound.effective.powf(-1.0 / (2.0 + point.len() as f64));
        Ok((*variable, value.to_f64(), reach))
    };
    let sides = point.iter().map(reach).collect::<Outcome<Vec<_>>>()?;
    let samples = run.sample(&Tally::new(1, 2), |tally: &mut Tally, world: &World, ln_weight| {
        let weight = tally.count(0, ln_weight);
        let distances = sides.iter().map(|&(variable, value, reach)| (world.real(variable) - value).abs() / reach);
        let distance = distances.fold(0.0, f64::max);
        tally.sums[0] += weight * f64::from(distance < 1.0);
        tally.sums[1] += weight * f64::from(distance < 0.5) * 2f64.powi(sides.len() as i32);
    })?;
    let sound = samples.group(0)?;
    if let Number::Estimate(gap) = sound.share(0) - sound.share(1)
        && gap.value.abs() > gap.std_error() * 5.0.into()
    {
        return Err(unreliable("the density changes too quickly here for so few samples", MORE_SAMPLES));
    }
    Ok(sound.share(0) / Number::from(sides.iter().map(|(_, _, reach)| 2.0 * reach).product::<f64>()))
}

/// A typical world. Sums are kept of distances from it, which keeps a small spread from being lost beside a large mean.
pub fn pilot(run: &Run) -> World {
    let mut world = run.model.start.clone();
    let mut random = generator(run.sampling.seed, u64::MAX);
    for step in run.model.steps.iter().filter(|step| step.observed.is_none()) {
        if let Some(point) = step.draw(&world, &mut random) {
            world.set(step.variable, point);
        }
    }
    world
}

/// Where a tally keeps the first and second moments of two quantities, which may be the same one.
pub struct Moments {
    quantities: [Formula<f64>; 2],
    origins: [f64; 2],
    first_sum: usize,
}

impl Moments {
    pub const SUMS: usize = 5;

    pub fn new(quantities: [&Formula; 2], pilot: &World, first_sum: usize) -> Moments {
        let quantities = quantities.map(compile);
        let origins = quantities.each_ref().map(|quantity| pilot.value(quantity));
        Moments { quantities, origins: origins.map(|origin| if origin.is_finite() { origin } else { 0.0 }), first_sum }
    }

    pub fn add(&self, tally: &mut Tally, world: &World, weight: f64) {
        let [x, y] = [0, 1].map(|place| world.value(&self.quantities[place]) - self.origins[place]);
        for (sum, term) in tally.sums[self.first_sum..].iter_mut().zip([x, y, x * x, y * y, x * y]) {
            *sum += weight * term;
        }
    }

    pub fn summary(&self, sound: &Sound) -> RealSummary {
        RealSummary { mean: self.mean(sound), sd: self.sd(sound), quantiles: Vec::new(), components: Vec::new() }
    }

    fn mean(&self, sound: &Sound) -> Number {
        self.estimate(sound, self.scales(sound)[0], |[x, ..]| self.origins[0] + x)
    }

    fn sd(&self, sound: &Sound) -> Number {
        self.estimate(sound, self.scales(sound)[0], |[x, _, xx, ..]| (xx - x * x).max(0.0).sqrt())
    }

    fn covariance(&self, sound: &Sound) -> Number {
        self.estimate(sound, self.scales(sound).iter().product(), |[x, y, .., xy]| xy - x * y)
    }

    fn correlation(&self, sound: &Sound) -> Number {
        self.estimate(sound, 1.0, |[x, y, xx, yy, xy]| (xy - x * y) / ((xx - x * x) * (yy - y * y)).sqrt())
    }

    /// `scale` is about how much one more sample could differ from the others.
    fn estimate(&self, sound: &Sound, scale: f64, statistic: impl Fn([f64; Moments::SUMS]) -> f64) -> Number {
        sound.estimate(self.sums(), scale * sound.resolution, statistic)
    }

    /// Each quantity's standard deviation or, if it never varied, its size.
    fn scales(&self, sound: &Sound) -> [f64; 2] {
        let means = sound.means(self.sums())(None);
        [0, 1].map(|place| match means[place + 2] - means[place].powi(2) {
            variance if variance > 1e-12 * means[place + 2] => variance.sqrt(),
            _ => (self.origins[place] + means[place]).abs().max(1.0),
        })
    }

    fn sums(&self) -> [usize; Moments::SUMS] {
        std::array::from_fn(|place| self.first_sum + place)
    }
}

/// The values of a quantity in rising order, each with its weight and batch.
struct Ranked {
    values: Vec<(f64, f64, usize)>,
    batch_weights: Vec<f64>,
}

impl Ranked {
    fn new(samples: &Samples) -> Ranked {
        let (mut values, mut batch_weights) = (Vec::new(), vec![0.0; Estimate::BATCHES]);
        for (batch, tally) in samples.batches.iter().enumerate() {
            for &(value, ln_weight) in &tally.values {
                let weight = (ln_weight - tally.scale).exp();
                values.push((value, weight, batch));
                batch_weights[batch] += weight;
            }
        }
        values.sort_by(|first, second| first.0.total_cmp(&second.0));
        Ranked { values, batch_weights }
    }

    fn quantile(&self, level: f64, sound: &Sound) -> Option<Number> {
        if level.min(1.0 - level) * sound.effective < FEWEST_BEYOND {
            return None;
        } else if self.values.iter().any(|(value, ..)| value.is_nan()) {
            return Some(Number::Undefined);
        }
        // The jackknife is noisy for quantiles, and blind to a gap in the values; those one error either side are not.
        let error = (level * (1.0 - level) / sound.effective).sqrt().max(sound.resolution);
        let resolution = match (self.at(level + error, None) - self.at(level - error, None)) / 2.0 {
            0.0 => self.at(level, None).abs().max(1.0) * sound.resolution,
            distance => distance,
        };
        Some(sound.jackknife(resolution, |left_out| self.at(level, left_out)))
    }

    fn at(&self, level: f64, left_out: Option<usize>) -> f64 {
        let total = self.batch_weights.iter().sum::<f64>() - left_out.map_or(0.0, |batch| self.batch_weights[batch]);
        let (mut left, mut found) = (level * total, f64::NAN);
        for &(value, weight, _) in self.values.iter().filter(|(.., batch)| Some(*batch) != left_out) {
            (left, found) = (left - weight, value);
            if left <= 0.0 {
                break;
            }
        }
        found
    }
}
