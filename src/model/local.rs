//! A variable's distribution given its parents.

use super::{Formula, Linear, Number};

#[derive(Clone, Debug, PartialEq)]
pub enum Local {
    /// A discrete variable with discrete parents.
    Table(Cpt),
    /// A yes/no variable with too many yes/no parents for a table.
    NoisyOr(NoisyOr),
    /// A yes/no or numeric variable that is a function of too many discrete parents for a table. It takes the state
    /// that has the formula's value.
    Gate(Formula),
    /// The variable or one of its parents is real. There is a family for each case of the discrete parents, with the
    /// last of them changing fastest, and its formulas mention only real parents.
    Cases(Vec<Family>),
}

/// A row for each case of the parents, with the last parent changing fastest, and in each row a cell for each state.
/// Every row sums to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Cpt {
    doubles: Vec<f64>,
    /// Kept where doubles lose something: fractions, and numbers too small for them.
    precise: Option<Vec<Number>>,
    is_exact: bool,
}

impl Cpt {
    pub fn from_doubles(doubles: Vec<f64>) -> Cpt {
        Cpt { doubles, precise: None, is_exact: false }
    }

    pub fn from_numbers(cells: Vec<Number>) -> Cpt {
        let doubles = cells.iter().map(Number::to_f64).collect();
        let is_exact = cells.iter().all(|cell| cell.as_fraction().is_some());
        let doubles_suffice = !is_exact && cells.iter().all(|cell| cell.to_wide().fits_f64());
        Cpt { doubles, precise: (!doubles_suffice).then_some(cells), is_exact }
    }

    /// The cells, rounded. One that is too small for a double is 0 here, but not in [`Cpt::precise`].
    pub fn doubles(&self) -> &[f64] {
        &self.doubles
    }

    pub fn precise(&self) -> Option<&[Number]> {
        self.precise.as_deref()
    }

    /// Whether every cell is a fraction.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    pub fn cell(&self, index: usize) -> Number {
        self.precise().map_or_else(|| self.doubles[index].into(), |cells| cells[index].clone())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct NoisyOr {
    /// For each parent, the chance that it alone, without the leak, turns the effect on.
    pub strengths: Vec<Number>,
    pub leak: Number,
}

impl NoisyOr {
    /// The chances of yes and of no, given whether each parent is on.
    pub fn chances(&self, parents_on: impl Iterator<Item = bool>) -> (Number, Number) {
        let active = self.strengths.iter().zip(parents_on).filter_map(|(strength, is_on)| is_on.then_some(strength));
        // Adding up the chance of yes keeps its digits when it is tiny, as taking the other from 1 would not.
        active.chain([&self.leak]).fold((Number::ZERO, Number::ONE), |(on, off), strength| {
            (on + &off * strength, off * (Number::ONE - strength))
        })
    }
}

/// A distribution whose numbers may depend on real parents. Those that are constants are known to be valid; the others
/// have to be checked where they are worked out.
#[derive(Clone, Debug, PartialEq)]
pub enum Family {
    Normal {
        mean: Formula,
        variance: Formula,
    },
    Uniform {
        low: Formula,
        high: Formula,
    },
    /// Weights that sum to 1, each with a distribution of a real variable.
    Mixture(Vec<(Number, Family)>),
    /// The variable equals the formula. If it is discrete, it takes the state that has the formula's value.
    Is(Formula),
    /// The chance of yes is `1 / (1 + exp(-2 (input - threshold) / softness))`.
    Sigmoid {
        input: Formula,
        threshold: Number,
        softness: Number,
    },
    /// The chance of each state of a discrete variable.
    Chances(Vec<Formula>),
}

impl Family {
    /// The same family with each of its formulas replaced.
    pub fn try_map<Error>(
        &self,
        replace: &mut impl FnMut(&Formula) -> Result<Formula, Error>,
    ) -> Result<Family, Error> {
        Ok(match self {
            Family::Normal { mean, variance } => Family::Normal { mean: replace(mean)?, variance: replace(variance)? },
            Family::Uniform { low, high } => Family::Uniform { low: replace(low)?, high: replace(high)? },
            Family::Mixture(parts) => {
                let parts = parts.iter().map(|(weight, family)| Ok((weight.clone(), family.try_map(replace)?)));
                Family::Mixture(parts.collect::<Result<_, _>>()?)
            }
            Family::Is(formula) => Family::Is(replace(formula)?),
            Family::Sigmoid { input, threshold, softness } => {
                Family::Sigmoid { input: replace(input)?, threshold: threshold.clone(), softness: softness.clone() }
            }
            Family::Chances(chances) => Family::Chances(chances.iter().map(replace).collect::<Result<_, _>>()?),
        })
    }
    /// Whether it may give one value a probability of its own, as `is 0` and `is max(X, 0)` do.
    pub fn may_have_atom(&self) -> bool {
        match self {
            Family::Is(formula) => Linear::of(formula).is_none_or(|linear| linear.weights.is_empty()),
            Family::Mixture(parts) => parts.iter().any(|(_, part)| part.may_have_atom()),
            _ => false,
        }
    }
}
