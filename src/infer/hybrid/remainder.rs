//! What is left after the linear algebra: factors and curves, which often depend on only one or two directions.

use itertools::izip;

use super::blocks::Moments;
use super::effort::Effort;
use super::form::{Form, shorten, total};
use super::gaussian::Gaussian;
use super::integrand::{Affine, Integrand};
use super::mass::{Mass, Summary};
use super::system::{Curve, Factor, Kind, Quantity, System};
use super::weight::Weight;
use super::{Attempt, Setback, covariances, plane};
use crate::infer::invalid_distribution;
use crate::model::{Network, Number, Relation};

/// The relative error that an integral may have, and the share of its mass where it may have no value.
const TOLERANCE: f64 = 1e-8;

/// A variance this small beside a form's own is rounding, and no new direction.
const ROUNDING: f64 = 1e-24;

/// Up to this many quantities are expanded one by one.
const FEW_QUANTITIES: usize = 4;

/// The cosine and sine of an angle at which no direction is likely to lie.
const TURN: [f64; 2] = [48.0 / 73.0, 55.0 / 73.0];

/// The moments of some quantities, as far as they are wanted.
#[derive(Default)]
pub struct Spread {
    pub means: Vec<Number>,
    pub variances: Vec<Number>,
    pub covariance: Option<Number>,
}

pub struct Remainder<'a> {
    gaussian: &'a Gaussian,
    network: &'a Network,
    effort: &'a Effort<'a>,
    /// Uncorrelated forms of the noises, with their variances. Every factor and curve is a function of them.
    directions: Vec<(Form, Number)>,
    curves: Vec<Curve<Affine>>,
    factors: Vec<Factor<Affine>>,
}

impl<'a> Remainder<'a> {
    pub fn new(system: &System, gaussian: &'a Gaussian, network: &'a Network, effort: &'a Effort<'a>) -> Attempt<Self> {
        let mut remainder =
            Remainder { gaussian, network, effort, directions: Vec::new(), curves: Vec::new(), factors: Vec::new() };
        for Factor { kind, arguments, owner } in &system.factors {
            let arguments = remainder.project(arguments)?;
            remainder.factors.push(Factor { kind: *kind, arguments, owner: *owner });
        }
        for Curve { operation, arguments } in &system.curves {
            let arguments = remainder.project(arguments)?;
            remainder.curves.push(Curve { operation: *operation, arguments });
        }
        Ok(remainder)
    }

    /// Multiplies `weight` by the mean of the factors, and gives the quantities' moments under them.
    pub fn integrate(mut self, quantities: &[Quantity], moments: Moments, weight: &mut Weight) -> Attempt<Spread> {
        let placed: Vec<Form> = quantities.iter().map(|quantity| self.gaussian.placed(&quantity.linear)).collect();
        let mut spread = self.normal_spread(&placed, moments)?;
        if self.factors.is_empty() && self.curves.is_empty() {
            return Ok(spread);
        }
        self.find_atoms(weight)?;
        if quantities.is_empty() {
            weight.multiply_by_exp(self.mass(None, Moments::Means)?.0.ln());
            return if weight.is_zero() { Err(Setback::RuledOut) } else { Ok(spread) };
        }
        weight.multiply_by_exp(self.revise(&mut spread, quantities, &placed, moments)?);
        Ok(spread)
    }

    /// Brings moments in line with the factors, and gives the logarithm of their mass. A quantity is a function of the
    /// directions plus normal noise that the factors know nothing of, so only the first part changes.
    fn revise(&self, spread: &mut Spread, quantities: &[Quantity], placed: &[Form], moments: Moments) -> Attempt<f64> {
        let axes =
            self.summarise([[1.0, 0.0], [0.0, 1.0]].map(|slopes| Affine { slopes, ..Affine::default() }), moments)?;
        let slopes = self.slopes(placed);
        let function = |place: usize| Affine {
            slopes: self.standardised(&slopes[place]),
            ..Affine::of_curves(&quantities[place].curved)
        };
        let summary = |pair: [usize; 2]| match pair.map(function) {
            [first, second] if first.curves.is_empty() && second.curves.is_empty() => {
                Ok(axes.along(first.slopes, second.slopes))
            }
            functions => self.summarise(functions, moments),
        };
        let revised = |whole: &Number, [first, second]: [usize; 2], summary: &Summary| {
            let terms = izip!(&slopes[first], &slopes[second], &self.directions);
            whole - &total(terms.map(|(left, right, (_, variance))| left * right * variance))
                + Number::from(summary.covariance)
        };
        for place in 0..quantities.len() {
            let own = summary([place; 2])?;
            spread.means[place] = &spread.means[place] + &own.means[0].into();
            if let Some(variance) = spread.variances.get_mut(place) {
                *variance = revised(variance, [place; 2], &own);
            }
        }
        if let Some(covariance) = &mut spread.covariance {
            *covariance = revised(covariance, [0, 1], &summary([0, 1])?);
        }
        Ok(axes.ln_mass)
    }

    /// The moments of some forms before any factor is applied.
    fn normal_spread(&self, placed: &[Form], moments: Moments) -> Attempt<Spread> {
        let gaussian = self.gaussian;
        let means = placed.iter().map(|form| gaussian.mean(form)).collect();
        if moments == Moments::Means {
            return Ok(Spread { means, ..Spread::default() });
        }
        let all =
            if placed.len() > FEW_QUANTITIES { Some(covariances::variances(gaussian, self.effort)?) } else { None };
        let variances = placed.iter().map(|form| match (form.terms.as_slice(), &all) {
            ([(unknown, factor)], Some(all)) => shorten(factor * factor * &all[*unknown]),
            _ => {
                let noises = gaussian.expand(form);
                gaussian.covariance(&noises, &noises)
            }
        });
        let covariance = || gaussian.covariance(&gaussian.expand(&placed[0]), &gaussian.expand(&placed[1]));
        Ok(Spread {
            means,
            variances: variances.collect(),
            covariance: (moments == Moments::Covariance).then(covariance),
        })
    }

    /// Writes quantities over the directions, adding to them by Gram-Schmidt.
    fn project(&mut self, quantities: &[Quantity]) -> Attempt<Vec<Affine>> {
        let gaussian = self.gaussian;
        let project = |quantity: &Quantity| {
            let placed = gaussian.placed(&quantity.linear);
            let (mut rest, mut slopes) = (gaussian.expand(&placed), [Number::ZERO, Number::ZERO]);
            let rounding = gaussian.covariance(&rest, &rest).to_wide() * ROUNDING.into();
            for (slope, (direction, variance)) in slopes.iter_mut().zip(&self.directions) {
                *slope = gaussian.covariance(&rest, direction) / variance;
                rest = Form::sum([(&Number::ONE, &rest), (&-&*slope, direction)]);
            }
            let variance = gaussian.covariance(&rest, &rest);
            if variance.to_wide() > rounding {
                *slopes.get_mut(self.directions.len()).ok_or(Setback::TooHard)? = Number::ONE;
                self.directions.push((rest, variance));
            }
            let constant = gaussian.mean(&placed).to_f64();
            Ok(Affine { constant, slopes: self.standardised(&slopes), ..Affine::of_curves(&quantity.curved) })
        };
        quantities.iter().map(project).collect()
    }

    /// How each form changes with each direction.
    fn slopes(&self, placed: &[Form]) -> Vec<[Number; 2]> {
        let mut slopes = vec![[Number::ZERO, Number::ZERO]; placed.len()];
        for (axis, (direction, variance)) in self.directions.iter().enumerate() {
            let covariances = self.gaussian.covariances_with(direction);
            slopes.iter_mut().zip(placed).for_each(|(slopes, form)| slopes[axis] = form.dot(&covariances) / variance);
        }
        slopes
    }

    /// Slopes for each standard deviation of a direction.
    fn standardised(&self, slopes: &[Number; 2]) -> [f64; 2] {
        let sd = |axis: usize| self.directions.get(axis).map(|(_, variance)| variance.to_wide().sqrt());
        [0, 1].map(|axis| sd(axis).map_or(0.0, |sd| (slopes[axis].to_wide() * sd).to_f64()))
    }

    /// An observed curve can be flat at the value observed, as `max(X, 0)` is at 0. The value is then an event.
    fn find_atoms(&mut self, weight: &mut Weight) -> Attempt<()> {
        let mut observed = (0..self.factors.len()).filter(|&place| self.factors[place].kind == Kind::Zero);
        let Some(place) = observed.next() else { return Ok(()) };
        if observed.next().is_some() {
            return Err(Setback::TooHard);
        }
        self.factors[place].kind = Kind::Holds(Relation::Equal);
        if self.mass(None, Moments::Means)?.0.ln() > f64::NEG_INFINITY {
            weight.atoms += 1;
        } else {
            self.factors[place].kind = Kind::Zero;
        }
        Ok(())
    }

    /// The mass, and the moments of two functions. A spread that is small beside its mean is integrated again about it.
    fn summarise(&self, mut functions: [Affine; 2], moments: Moments) -> Attempt<Summary> {
        let integrate = |functions: &[Affine; 2]| {
            let (mass, has_value) = self.mass(Some(functions.clone()), moments)?;
            if mass.ln() == f64::NEG_INFINITY { Err(Setback::RuledOut) } else { Ok(Summary::of(&mass, has_value)) }
        };
        let first = integrate(&functions)?;
        let is_narrow = |place: usize| first.variances[place] < 1e-3 * first.means[place].powi(2);
        if moments == Moments::Means || !(is_narrow(0) || is_narrow(1)) {
            return Ok(first);
        }
        functions.iter_mut().zip(first.means).for_each(|(function, mean)| function.constant -= mean);
        let second = integrate(&functions)?;
        Ok(Summary { means: [0, 1].map(|place| first.means[place] + second.means[place]), ..second })
    }

    /// The integral, and whether the moments in it have a value.
    fn mass(&self, functions: Option<[Affine; 2]>, moments: Moments) -> Attempt<(Mass, bool)> {
        // The last direction is the inner one. An observed curve has to change along it, wherever it changes at all.
        let [cosine, sine] = match self.directions.len() {
            ..2 => [0.0, 1.0],
            _ if self.factors.iter().any(|factor| factor.kind == Kind::Zero) => TURN,
            _ => [1.0, 0.0],
        };
        let turn = |affine: &Affine| {
            let [first, second] = affine.slopes;
            Affine { slopes: [cosine * first - sine * second, sine * first + cosine * second], ..affine.clone() }
        };
        let is_curved = functions.iter().flatten().any(|function| !function.curves.is_empty());
        let functions = functions.map(|functions| functions.each_ref().map(turn));
        let integrand =
            Integrand::new(&self.curves, &self.factors, turn, functions, moments != Moments::Means, self.effort);
        let mass = plane::integrate(&integrand, self.directions.len())?;
        match (mass.share(Mass::DOUBT), integrand.blamed()) {
            (_, Some(owner)) if mass.share(Mass::INVALID) > TOLERANCE => {
                Err(invalid_distribution(self.network, owner).into())
            }
            // A curve whose integral does not settle has a pole or grows too fast, and samples would only hide that.
            (doubt, _) if doubt > TOLERANCE && is_curved && self.mass(None, moments).is_ok() => Ok((mass, false)),
            (doubt, _) if doubt > TOLERANCE => Err(Setback::TooHard),
            _ => Ok((mass, mass.share(Mass::UNDEFINED) <= TOLERANCE)),
        }
    }
}
