//! Weighted sums over batches of samples, and the estimates that they give.

use super::unreliable;
use crate::infer::Outcome;
use crate::model::{Estimate, Number, Wide};
use crate::phrase;

/// Fewer effective samples than this say nothing of their own error.
const FEWEST_SAMPLES: f64 = 10.0;

/// Very unequal weights hide how unequal they are, so it takes more of them.
const FEWEST_UNEQUAL_SAMPLES: f64 = 50.0;

/// What one batch has seen. Samples fall into groups, one for each case of the question's conditions.
#[derive(Clone)]
pub struct Tally {
    /// The logarithm of the greatest weight so far, which is the unit of all the sums.
    pub scale: f64,
    groups: Vec<Group>,
    pub sums: Vec<f64>,
    /// Whole samples of a quantity, each with the logarithm of its weight.
    pub values: Vec<(f64, f64)>,
}

#[derive(Clone, Copy, Default)]
struct Group {
    count: f64,
    weight: f64,
    squares: f64,
    heaviest: f64,
}

impl Tally {
    pub fn new(groups: usize, sums: usize) -> Tally {
        let groups = vec![Group::default(); groups];
        Tally { scale: f64::NEG_INFINITY, groups, sums: vec![0.0; sums], values: Vec::new() }
    }

    /// Counts a sample, and gives the weight with which to add it to the sums.
    #[inline]
    pub fn count(&mut self, group: usize, ln_weight: f64) -> f64 {
        self.raise_scale(ln_weight);
        let weight = if ln_weight == self.scale { 1.0 } else { (ln_weight - self.scale).exp() };
        let group = &mut self.groups[group];
        group.count += 1.0;
        group.weight += weight;
        group.squares += weight * weight;
        group.heaviest = group.heaviest.max(weight);
        weight
    }

    #[inline]
    fn raise_scale(&mut self, scale: f64) {
        if scale > self.scale {
            let factor = (std::mem::replace(&mut self.scale, scale) - scale).exp();
            self.sums.iter_mut().for_each(|sum| *sum *= factor);
            for group in &mut self.groups {
                group.weight *= factor;
                group.heaviest *= factor;
                group.squares *= factor * factor;
            }
        }
    }
}

/// All the batches of a run, in one unit of weight.
pub struct Samples {
    pub batches: Vec<Tally>,
    /// How many samples in a row are worth one independent one.
    pub correlation_time: f64,
    /// The weight of cases that are thought to matter and were never drawn.
    pub unseen: f64,
}

impl Samples {
    pub fn new(mut batches: Vec<Tally>) -> Samples {
        let scale = batches.iter().map(|batch| batch.scale).fold(f64::NEG_INFINITY, f64::max);
        batches.iter_mut().for_each(|batch| batch.raise_scale(scale));
        Samples { batches, correlation_time: 1.0, unseen: 0.0 }
    }

    pub fn scale(&self) -> f64 {
        self.batches[0].scale
    }

    /// The samples of one group, if they can be trusted.
    pub fn group(&self, group: usize) -> Outcome<Sound<'_>> {
        let sum = |part: fn(&Group) -> f64| self.batches.iter().map(|batch| part(&batch.groups[group])).sum::<f64>();
        let (count, weight) = (sum(|group| group.count), sum(|group| group.weight));
        let effective = weight * weight / sum(|group| group.squares) / self.correlation_time;
        let needed = if effective < count / 10.0 { FEWEST_UNEQUAL_SAMPLES } else { FEWEST_SAMPLES };
        let unseen = self.unseen / (weight + self.unseen);
        let reason = if count == 0.0 {
            "no sample agrees with what is given".into()
        } else if count < FEWEST_SAMPLES {
            format!(
                "only {} kept",
                phrase::count(count as usize, "sample") + phrase::agree(count as usize, " was", " were")
            )
        } else if !effective.is_finite() || effective < needed {
            "a handful of samples carry all the weight".into()
        } else if unseen > f64::max(0.05, 1.0 / effective.sqrt()) {
            "what is given is best explained by cases too rare to have been drawn".into()
        } else {
            let heaviest = self.batches.iter().map(|batch| batch.groups[group].heaviest).fold(0.0, f64::max);
            let resolution = unseen.max(heaviest * self.correlation_time / weight);
            return Ok(Sound { samples: self, group, weight, effective, resolution });
        };
        Err(unreliable(&reason, "leave out `by` for the exact answer, or try more `samples` or another sampler"))
    }
}

pub struct Sound<'a> {
    samples: &'a Samples,
    group: usize,
    weight: f64,
    pub effective: f64,
    /// The least share of the weight that the samples can tell from none: one more like the heaviest would have it.
    pub resolution: f64,
}

impl Sound<'_> {
    /// The share of the weight that is in one sum.
    pub fn share(&self, sum: usize) -> Number {
        self.estimate([sum], self.resolution, |[share]| share)
    }

    /// The weighted mean of what was added to each of some sums, over all the batches or all but one.
    pub fn means<const COUNT: usize>(&self, sums: [usize; COUNT]) -> impl Fn(Option<usize>) -> [f64; COUNT] {
        let batches = &self.samples.batches;
        let totals = sums.map(|sum| batches.iter().map(|batch| batch.sums[sum]).sum::<f64>());
        move |left_out| match left_out.map(|batch| &batches[batch]) {
            None => totals.map(|total| total / self.weight),
            Some(batch) => std::array::from_fn(|place| {
                (totals[place] - batch.sums[sums[place]]) / (self.weight - batch.groups[self.group].weight)
            }),
        }
    }

    /// A function of some weighted means.
    pub fn estimate<const COUNT: usize>(
        &self,
        sums: [usize; COUNT],
        resolution: f64,
        function: impl Fn([f64; COUNT]) -> f64,
    ) -> Number {
        let means = self.means(sums);
        self.jackknife(resolution, |left_out| function(means(left_out)))
    }

    /// `without` gives the answer from all the batches, or from all but one.
    pub fn jackknife(&self, resolution: f64, without: impl Fn(Option<usize>) -> f64) -> Number {
        let replicates = (0..Estimate::BATCHES).map(|batch| without(Some(batch)).into()).collect();
        let resolution = Wide::from(resolution);
        Estimate { value: without(None).into(), replicates, resolution, effective_samples: self.effective }.into()
    }
}
