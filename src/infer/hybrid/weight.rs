//! How well one case explains the evidence.

use std::f64::consts::TAU;

use super::form::shorten;
use crate::model::{Number, Wide};

/// A value with a probability of its own outweighs any density. The power of two by which it does.
const ATOM_EXPONENT: i64 = 1 << 36;

/// A ratio below `e` to this power is 0, which keeps products of ratios inside the range of a `Wide`.
const LEAST_EXPONENT: f64 = -1e14;

/// `scale × e^exponent`, infinitely larger for each atom. The exponent is kept apart so that it cancels exactly
/// between cases, however far out an observation is.
#[derive(Clone, Debug, PartialEq)]
pub struct Weight {
    scale: Number,
    exponent: Number,
    /// How many observed values have a probability of their own.
    pub atoms: i64,
}

impl Weight {
    pub const ONE: Weight = Weight { scale: Number::ONE, exponent: Number::ZERO, atoms: 0 };

    pub fn is_zero(&self) -> bool {
        self.scale.is_zero()
    }

    pub fn multiply(&mut self, factor: &Number) {
        self.scale = shorten(&self.scale * factor);
    }

    pub fn multiply_by_exp(&mut self, power: f64) {
        if power == f64::NEG_INFINITY {
            self.scale = Number::ZERO;
        } else if power != 0.0 {
            self.exponent = &self.exponent + &power.into();
        }
    }

    /// Multiplies by a normal density at some distance from its mean. With no variance, it is an atom.
    pub fn observe(&mut self, deviation: &Number, variance: &Number) {
        if variance.is_zero() {
            self.atoms += 1;
            self.multiply(&deviation.is_zero().into());
        } else {
            self.exponent = shorten(&self.exponent - &(deviation * deviation / variance / Number::integer(2)));
            self.multiply(&(Wide::ONE / (variance.to_wide() * TAU.into()).sqrt()).into());
        }
    }

    /// This weight in units of another, which is not 0.
    pub fn over(&self, unit: &Weight) -> Number {
        let power = (&self.exponent - &unit.exponent).to_f64();
        if self.is_zero() || power < LEAST_EXPONENT {
            return Number::ZERO;
        }
        let ratio = if self.scale == unit.scale { Number::ONE } else { &self.scale / &unit.scale };
        match self.atoms - unit.atoms {
            0 if power == 0.0 => ratio,
            atoms => ratio * Number::from(Wide::exp(power) * Wide::new(1.0, atoms * ATOM_EXPONENT)),
        }
    }

    /// The greatest of some weights, unless they are all 0.
    pub fn greatest<'a>(weights: impl Iterator<Item = &'a Weight>) -> Option<&'a Weight> {
        let ln_ratio = |first: &Weight, second: &Weight| {
            (first.scale.to_wide() / second.scale.to_wide()).ln() + (&first.exponent - &second.exponent).to_f64()
        };
        let possible = weights.filter(|weight| !weight.is_zero());
        possible.max_by(|first, second| first.atoms.cmp(&second.atoms).then(ln_ratio(first, second).total_cmp(&0.0)))
    }
}

/// A result in which atoms took part: 0 if they outweigh it, and undefined if it is their infinite density.
pub fn settle(number: Number) -> Number {
    match number.to_wide().exponent() / (ATOM_EXPONENT / 2) {
        ..0 => Number::ZERO,
        0 => number,
        1.. => Number::Undefined,
    }
}
