//! Quantiles, by searching the distribution function, and the summary of a distribution that they are part of.

use itertools::Itertools;

use super::blocks::Moments;
use super::plane::upper_tail;
use super::question::Asker;
use super::reduced::Mixture;
use super::search::root;
use super::{Attempt, Setback};
use crate::infer::SUMMARY_QUANTILES;
use crate::model::{Component, Formula, Number, Operator, Query, RealSummary, Relation, VariableId};

/// The search for the end of a distribution gives up at this many standard deviations, and takes it to have none.
const FARTHEST_END: f64 = 1e5;

/// How closely a quantile is found, in standard deviations.
const RESOLUTION: f64 = 1e-13;

/// The least value that the quantity is at or below with this probability.
pub fn quantile(asker: &mut Asker, quantity: &Formula, level: &Number) -> Attempt<Number> {
    let (quantity, has_reals) = asker.evidence.read(quantity);
    if has_reals {
        let mixture = match asker.mixture(vec![quantity.clone()], Moments::Variances) {
            Err(Setback::TooHard) => None,
            mixture => Some(mixture?),
        };
        return Search::new(&quantity, mixture.as_ref()).quantile(asker, level);
    }
    let (values, mut below) = (asker.values(&quantity)?, Number::ZERO);
    let is_defined = values.iter().all(|(value, _)| value.is_defined());
    let found = values.into_iter().find_or_last(|(_, chance)| {
        below = &below + chance;
        !below.is_less(level) && *level != Number::ONE
    });
    Ok(found.filter(|_| is_defined).map_or(Number::Undefined, |(value, _)| value))
}

pub fn distribution(asker: &mut Asker, variable: VariableId) -> Attempt<RealSummary> {
    let quantity = Formula::Variable(variable);
    let mixture = asker.mixture(vec![quantity.clone()], Moments::Variances)?;
    let search = Search::new(&quantity, Some(&mixture));
    let quantiles = SUMMARY_QUANTILES.iter().map(|&level| Ok((level, search.quantile(asker, &level.into())?)));
    let quantiles = quantiles.collect::<Attempt<_>>()?;
    let is_shown =
        |components: &Vec<Component>| components.len() > 1 && components.iter().all(|part| !part.sd.is_zero());
    let components = components(&mixture).filter(is_shown).unwrap_or_default();
    Ok(RealSummary { quantiles, components, ..asker.summary(&mixture, 0) })
}

/// The distinct components in rising order of their means, if the mixture is of normal distributions.
fn components(mixture: &Mixture) -> Option<Vec<Component>> {
    let parts = mixture.parts.iter().map(|part| {
        let (mean, sd) = (part.spread.means[0].clone(), part.spread.variances[0].sqrt());
        (part.is_normal && mean.is_defined()).then(|| Component { weight: part.share.clone(), mean, sd })
    });
    let mut parts = parts.collect::<Option<Vec<_>>>()?;
    let order = |first: &Number, second: &Number| first.to_f64().total_cmp(&second.to_f64());
    parts.sort_by(|first, second| order(&first.mean, &second.mean).then(order(&first.sd, &second.sd)));
    parts.dedup_by(|next, kept| {
        let is_same = next.mean == kept.mean && next.sd == kept.sd;
        if is_same {
            kept.weight = &kept.weight + &next.weight;
        }
        is_same
    });
    Some(parts)
}

struct Search<'a> {
    quantity: &'a Formula,
    centre: Number,
    scale: f64,
    /// The weight, mean and standard deviation of each component, where that is the whole distribution.
    normals: Option<Vec<[f64; 3]>>,
}

impl<'a> Search<'a> {
    fn new(quantity: &'a Formula, mixture: Option<&Mixture>) -> Search<'a> {
        let centre = mixture.map(|mixture| mixture.mean(0)).filter(Number::is_defined).unwrap_or(Number::ZERO);
        let sd = mixture.map(|mixture| mixture.covariance(0, 0).sqrt().to_f64());
        let doubles = |part: Component| [part.weight, part.mean, part.sd].map(|number| number.to_f64());
        let normals = mixture.and_then(components).map(|parts| parts.into_iter().map(doubles).collect());
        Search { quantity, centre, scale: sd.filter(|sd| sd.is_finite()).unwrap_or(1.0), normals }
    }

    fn quantile(&self, asker: &mut Asker, level: &Number) -> Attempt<Number> {
        let is_upper = level.to_f64() > 0.5;
        let wanted = if is_upper { Number::ONE - level } else { level.clone() }.to_wide();
        if self.scale == 0.0 || (level.to_f64() == 0.5 && self.normals.as_ref().is_some_and(|parts| parts.len() == 1)) {
            return Ok(self.centre.clone());
        }
        let centre = self.centre.to_f64();
        // Negative below the quantile. The logarithm of the smaller tail is accurate and nearly straight, even far out.
        let mut excess = |value: f64| {
            let tail = match self.ln_tail(asker, value, is_upper, wanted.to_f64() > 1e-250) {
                // What is left beyond a value this near the end is too thin to integrate.
                Err(Setback::TooHard) if wanted.is_zero() && value != centre => f64::NEG_INFINITY,
                tail => tail?,
            };
            Ok::<_, Setback>(match (wanted.is_zero(), is_upper) {
                (true, _) if (tail == f64::NEG_INFINITY) == is_upper => 1.0,
                (true, _) => -1.0,
                (false, true) => wanted.ln() - tail,
                (false, false) => tail - wanted.ln(),
            })
        };
        let mut near = (centre, excess(centre)?);
        let mut step = self.scale.max(f64::EPSILON * centre.abs()) * if near.1 < 0.0 { 1.0 } else { -1.0 };
        while step.abs() < if wanted.is_zero() { FARTHEST_END * self.scale } else { f64::MAX / 8.0 } {
            let far = (centre + step, excess(centre + step)?);
            if (far.1 < 0.0) != (near.1 < 0.0) {
                let (low, high) = if step > 0.0 { (near, far) } else { (far, near) };
                let found = root(&mut excess, low, high, RESOLUTION * self.scale)?;
                return Ok(match found.abs() / self.scale {
                    share if share < 100.0 * RESOLUTION && wanted.is_zero() => 0.0,
                    share if share < 1e-4 => near_zero(&mut excess, low, high, self.scale)?,
                    _ => found,
                }
                .into());
            }
            (near, step) = (far, 4.0 * step);
        }
        Ok(Number::Undefined)
    }

    fn ln_tail(&self, asker: &mut Asker, value: f64, is_upper: bool, fits_doubles: bool) -> Attempt<f64> {
        if let Some(normals) = self.normals.as_ref().filter(|_| fits_doubles) {
            let tail = |&[weight, mean, sd]: &[f64; 3]| match sd {
                0.0 => weight * f64::from((mean > value) == is_upper),
                _ => weight * upper_tail(if is_upper { value - mean } else { mean - value } / sd),
            };
            return Ok(normals.iter().map(tail).sum::<f64>().ln());
        }
        // The difference is compared with 0, because doubles that are merely close count as equal.
        let relation = if is_upper { Relation::Greater } else { Relation::LessOrEqual };
        let difference = self.quantity.clone().then(Operator::Subtract, Number::from(value).into());
        let event = vec![Formula::compare(relation, difference, Number::ZERO.into())];
        Ok(asker.probability(&Query { event, ..Query::default() })?[0].to_wide().ln())
    }
}

/// A root that is tiny beside the distribution's scale, found more finely unless it is 0 but for the error in the
/// tails.
fn near_zero(
    excess: &mut impl FnMut(f64) -> Attempt<f64>,
    low: (f64, f64),
    high: (f64, f64),
    scale: f64,
) -> Attempt<f64> {
    let at_zero = excess(0.0)?;
    if at_zero.abs() < 1e-12 {
        return Ok(0.0);
    }
    let (low, high) = if at_zero < 0.0 { ((0.0, at_zero), high) } else { (low, (0.0, at_zero)) };
    let found = root(excess, low, high, 1e-60 * scale)?;
    Ok(if found.abs() < 1e-50 * scale { 0.0 } else { found })
}
