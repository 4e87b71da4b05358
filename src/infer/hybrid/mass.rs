//! Several integrals taken together, with one scale that keeps them from underflowing.

use std::ops::Add;

/// `e^scale` times each slot.
#[derive(Clone, Copy, Debug)]
pub struct Mass {
    pub scale: f64,
    pub slots: [f64; 11],
}

impl Mass {
    pub const ZERO: Mass = Mass { scale: f64::NEG_INFINITY, slots: [0.0; 11] };

    pub const WHOLE: usize = 0;
    /// Of two functions: `x`, `y`, `x²`, `y²` and `xy`.
    pub const MOMENTS: [usize; 5] = [1, 2, 3, 4, 5];
    /// `|x|` and `|y|`, by which the errors in `x` and `y` are judged.
    pub const SIZES: [usize; 2] = [6, 7];
    /// The mass times its relative error, where that could not be brought down.
    pub const DOUBT: usize = 8;
    /// The mass that is left out because a distribution is not valid there.
    pub const INVALID: usize = 9;
    /// The mass where a function has no value.
    pub const UNDEFINED: usize = 10;

    /// `e^scale` in one slot.
    pub fn only(slot: usize, scale: f64) -> Mass {
        Mass { scale, slots: std::array::from_fn(|other| f64::from(other == slot)) }
    }

    pub fn ln(&self) -> f64 {
        self.scale + self.slots[Mass::WHOLE].ln()
    }

    /// A slot as a share of the whole.
    pub fn share(&self, slot: usize) -> f64 {
        if self.slots[slot] == 0.0 { 0.0 } else { self.slots[slot] / self.slots[Mass::WHOLE] }
    }

    pub fn times(self, factor: f64) -> Mass {
        Mass { slots: self.slots.map(|slot| slot * factor), ..self }
    }

    pub fn times_exp(self, power: f64) -> Mass {
        Mass { scale: self.scale + power, ..self }
    }

    /// The same masses on a scale that is no smaller.
    pub fn rescaled(self, scale: f64) -> Mass {
        if self.scale == scale { self } else { Mass { scale, ..self.times((self.scale - scale).exp()) } }
    }

    /// How large this is beside a total, in the slot where it is largest.
    pub fn relative_to(&self, total: &Mass) -> f64 {
        let [x, y, xx, yy, _] = Mass::MOMENTS;
        let pairs = [(Mass::WHOLE, Mass::WHOLE), (x, Mass::SIZES[0]), (y, Mass::SIZES[1]), (xx, xx), (yy, yy)];
        let largest = pairs.iter().map(|&(slot, size)| self.slots[slot].abs() / total.slots[size]).fold(0.0, f64::max);
        if largest == 0.0 { 0.0 } else { (largest.ln() + self.scale - total.scale).exp() }
    }
}

impl Add for Mass {
    type Output = Mass;

    fn add(self, other: Mass) -> Mass {
        let scale = self.scale.max(other.scale);
        let (first, second) = (self.rescaled(scale), other.rescaled(scale));
        Mass { scale, slots: std::array::from_fn(|slot| first.slots[slot] + second.slots[slot]) }
    }
}

/// The moments of two functions. They are NaN if they have no value.
pub struct Summary {
    pub ln_mass: f64,
    pub means: [f64; 2],
    pub variances: [f64; 2],
    pub covariance: f64,
}

impl Summary {
    pub fn of(mass: &Mass, has_value: bool) -> Summary {
        let [x, y, xx, yy, xy] = Mass::MOMENTS.map(|slot| if has_value { mass.share(slot) } else { f64::NAN });
        // A mean that is only what rounding leaves of two equal halves is 0.
        let cleaned = |mean: f64, size| if mean.abs() < 1e-13 * mass.share(size) { 0.0 } else { mean };
        let means = [cleaned(x, Mass::SIZES[0]), cleaned(y, Mass::SIZES[1])];
        let covariance = if (xy - x * y).abs() < 1e-13 * (xx * yy).sqrt() { 0.0 } else { xy - x * y };
        Summary { ln_mass: mass.ln(), means, variances: [xx - x * x, yy - y * y], covariance }
    }

    /// The moments of two linear forms of these functions.
    pub fn along(&self, first: [f64; 2], second: [f64; 2]) -> Summary {
        let between = |[a, b]: [f64; 2], [c, d]: [f64; 2]| {
            a * c * self.variances[0] + b * d * self.variances[1] + (a * d + b * c) * self.covariance
        };
        Summary {
            ln_mass: self.ln_mass,
            means: [first, second].map(|[a, b]| a * self.means[0] + b * self.means[1]),
            variances: [first, second].map(|form| between(form, form)),
            covariance: between(first, second),
        }
    }
}
