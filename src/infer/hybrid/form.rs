//! Linear forms, in fractions for as long as those stay short.

use dashu_base::BitTest;

use crate::model::Number;

/// A longer fraction becomes a double, since fractions grow with every link of a chain.
const FRACTION_BITS: usize = 256;

/// `constant + Σ coefficient × unknown`, with the unknowns in rising order and no coefficient 0.
#[derive(Clone, Debug)]
pub struct Form {
    pub constant: Number,
    pub terms: Vec<(usize, Number)>,
}

impl Form {
    pub const ZERO: Form = Form { constant: Number::ZERO, terms: Vec::new() };

    /// The terms may be in any order, and may repeat an unknown.
    pub fn new(constant: Number, mut terms: Vec<(usize, Number)>) -> Form {
        terms.sort_by_key(|(unknown, _)| *unknown);
        terms.dedup_by(|(unknown, coefficient), (earlier, sum)| {
            if unknown == earlier {
                *sum = shorten(&*sum + &*coefficient);
            }
            unknown == earlier
        });
        terms.retain(|(_, coefficient)| !coefficient.is_zero());
        Form { constant, terms }
    }

    pub fn unknown(unknown: usize) -> Form {
        Form { constant: Number::ZERO, terms: vec![(unknown, Number::ONE)] }
    }

    /// The sum of some forms, each times a factor.
    pub fn sum<'a>(parts: impl IntoIterator<Item = (&'a Number, &'a Form)>) -> Form {
        let (mut constant, mut terms) = (Number::ZERO, Vec::new());
        for (factor, part) in parts.into_iter().filter(|(factor, _)| !factor.is_zero()) {
            constant = shorten(constant + factor * &part.constant);
            terms.extend(part.terms.iter().map(|(unknown, coefficient)| (*unknown, shorten(factor * coefficient))));
        }
        Form::new(constant, terms)
    }

    pub fn minus(&self, other: &Form) -> Form {
        Form::sum([(&Number::ONE, self), (&-&Number::ONE, other)])
    }

    pub fn renumbered(&self, new: &[usize]) -> Form {
        let terms = self.terms.iter().map(|(unknown, coefficient)| (new[*unknown], coefficient.clone()));
        Form::new(self.constant.clone(), terms.collect())
    }

    /// The value without the constant.
    pub fn dot(&self, values: &[Number]) -> Number {
        total(self.terms.iter().map(|(unknown, coefficient)| coefficient * &values[*unknown]))
    }

    pub fn unknowns(&self) -> impl Iterator<Item = usize> {
        self.terms.iter().map(|(unknown, _)| *unknown)
    }

    pub fn is_defined(&self) -> bool {
        self.constant.is_defined() && self.terms.iter().all(|(_, coefficient)| coefficient.is_defined())
    }
}

pub fn shorten(number: Number) -> Number {
    match number.as_fraction() {
        Some(fraction) if fraction.numerator().bit_len().max(fraction.denominator().bit_len()) > FRACTION_BITS => {
            number.to_wide().into()
        }
        _ => number,
    }
}

pub fn total(terms: impl IntoIterator<Item = Number>) -> Number {
    terms.into_iter().fold(Number::ZERO, |sum, term| shorten(sum + term))
}
