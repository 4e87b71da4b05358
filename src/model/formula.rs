//! Expressions over a network's variables: events, and quantities such as `D1 + D2`.

use std::convert::Infallible;

use super::{Function, Number, Operator, Relation, State, Variable, VariableId};

/// An event is a formula whose value is 1 or 0. In a checked script the constants are terms still to be worked out;
/// everywhere else they are numbers. Long sums and conjunctions are flat, so depth is bounded by the nesting limit.
#[derive(Clone, Debug, PartialEq)]
pub enum Formula<Constant = Number> {
    Constant(Constant),
    /// What a real, numeric or yes/no variable counts as.
    Variable(VariableId),
    /// A discrete variable has this state.
    Is(VariableId, State),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
    Compare(Relation, Box<Self>, Box<Self>),
    /// Operators applied from left to right.
    Arithmetic(Box<Self>, Vec<(Operator, Self)>),
    Apply(Function, Vec<Self>),
}

impl<Constant> Formula<Constant> {
    pub fn compare(relation: Relation, left: Self, right: Self) -> Self {
        Formula::Compare(relation, Box::new(left), Box::new(right))
    }

    /// This formula as the left operand of one more operator.
    pub fn then(self, operator: Operator, right: Self) -> Self {
        Formula::Arithmetic(Box::new(self), vec![(operator, right)])
    }

    /// The two sides of `X = constant`.
    pub fn as_reading(&self) -> Option<(VariableId, &Constant)> {
        let Formula::Compare(Relation::Equal, left, right) = self else { return None };
        match (&**left, &**right) {
            (Formula::Variable(variable), Formula::Constant(value))
            | (Formula::Constant(value), Formula::Variable(variable)) => Some((*variable, value)),
            _ => None,
        }
    }

    /// The formulas directly inside this one.
    pub fn parts(&self) -> Vec<&Self> {
        match self {
            Formula::Constant(_) | Formula::Variable(_) | Formula::Is(..) => vec![],
            Formula::Not(inner) => vec![inner],
            Formula::All(parts) | Formula::Any(parts) | Formula::Apply(_, parts) => parts.iter().collect(),
            Formula::Compare(_, left, right) => vec![left, right],
            Formula::Arithmetic(first, rest) => {
                [&**first].into_iter().chain(rest.iter().map(|(_, part)| part)).collect()
            }
        }
    }

    /// The variables that it mentions, each once, in declared order.
    pub fn variables(&self) -> Vec<VariableId> {
        let (mut found, mut pending) = (Vec::new(), vec![self]);
        while let Some(formula) = pending.pop() {
            match formula {
                Formula::Variable(variable) | Formula::Is(variable, _) => found.push(*variable),
                _ => pending.extend(formula.parts()),
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The same formula, with each leaf replaced by what `replace` makes of it.
    pub fn try_rewrite<Other, Error>(
        &self,
        replace: &mut impl FnMut(Leaf<'_, Constant>) -> Result<Formula<Other>, Error>,
    ) -> Result<Formula<Other>, Error> {
        let mut each = |parts: &[Self]| parts.iter().map(|part| part.try_rewrite(replace)).collect::<Result<_, _>>();
        Ok(match self {
            Formula::All(parts) => Formula::All(each(parts)?),
            Formula::Any(parts) => Formula::Any(each(parts)?),
            Formula::Apply(function, parts) => Formula::Apply(*function, each(parts)?),
            Formula::Constant(constant) => replace(Leaf::Constant(constant))?,
            Formula::Variable(variable) => replace(Leaf::Variable(*variable))?,
            Formula::Is(variable, state) => replace(Leaf::Is(*variable, *state))?,
            Formula::Not(inner) => Formula::Not(Box::new(inner.try_rewrite(replace)?)),
            Formula::Compare(relation, left, right) => {
                Formula::compare(*relation, left.try_rewrite(replace)?, right.try_rewrite(replace)?)
            }
            Formula::Arithmetic(first, rest) => {
                let first = first.try_rewrite(replace)?;
                let rest = rest.iter().map(|(operator, part)| Ok((*operator, part.try_rewrite(replace)?)));
                Formula::Arithmetic(Box::new(first), rest.collect::<Result<_, _>>()?)
            }
        })
    }

    /// The same formula, with each constant replaced by what `replace` makes of it.
    pub fn try_bind<Error>(
        &self,
        mut replace: impl FnMut(&Constant) -> Result<Formula, Error>,
    ) -> Result<Formula, Error> {
        self.try_rewrite(&mut |leaf| match leaf {
            Leaf::Constant(constant) => replace(constant),
            Leaf::Variable(variable) => Ok(Formula::Variable(variable)),
            Leaf::Is(variable, state) => Ok(Formula::Is(variable, state)),
        })
    }
}

/// A formula with none inside it.
pub enum Leaf<'a, Constant> {
    Constant(&'a Constant),
    Variable(VariableId),
    Is(VariableId, State),
}

/// What a variable is known to be while a formula is worked out.
#[derive(Clone, Debug, PartialEq)]
pub struct Known {
    /// Absent for a real variable.
    pub state: Option<State>,
    /// Undefined for a variable that does not count as a number.
    pub value: Number,
}

impl Known {
    pub fn state(variable: &Variable, state: State) -> Known {
        let value = variable.states().values().map_or(Number::Undefined, |values| values[state.index()].clone());
        Known { state: Some(state), value }
    }

    pub fn real(value: Number) -> Known {
        Known { state: None, value }
    }
}

impl Formula {
    pub fn as_constant(&self) -> Option<&Number> {
        match self {
            Formula::Constant(number) => Some(number),
            _ => None,
        }
    }

    pub fn evaluate(&self, known: &impl Fn(VariableId) -> Known) -> Number {
        match self {
            Formula::Constant(number) => number.clone(),
            Formula::Variable(variable) => known(*variable).value,
            Formula::Is(variable, state) => (known(*variable).state == Some(*state)).into(),
            Formula::Not(inner) => (!inner.holds(known)).into(),
            Formula::All(parts) => parts.iter().all(|part| part.holds(known)).into(),
            Formula::Any(parts) => parts.iter().any(|part| part.holds(known)).into(),
            Formula::Compare(relation, left, right) => {
                relation.holds(&left.evaluate(known), &right.evaluate(known)).into()
            }
            Formula::Arithmetic(first, rest) => rest
                .iter()
                .fold(first.evaluate(known), |left, (operator, right)| operator.apply(&left, &right.evaluate(known))),
            Formula::Apply(function, parts) => function.apply(parts.iter().map(|part| part.evaluate(known))),
        }
    }

    pub fn holds(&self, known: &impl Fn(VariableId) -> Known) -> bool {
        !self.evaluate(known).is_zero()
    }

    /// Puts in the variables that are known. A formula with none left becomes a constant.
    pub fn substitute(&self, known: &impl Fn(VariableId) -> Option<Known>) -> Formula {
        let mut is_constant = true;
        let Ok(result) = self.try_rewrite(&mut |leaf| {
            let (variable, unknown) = match leaf {
                Leaf::Constant(number) => return Ok::<_, Infallible>(Formula::Constant(number.clone())),
                Leaf::Variable(variable) => (variable, Formula::Variable(variable)),
                Leaf::Is(variable, state) => (variable, Formula::Is(variable, state)),
            };
            let constant = known(variable).map(|known| Formula::Constant(unknown.evaluate(&|_| known.clone())));
            is_constant &= constant.is_some();
            Ok(constant.unwrap_or(unknown))
        });
        if is_constant { result.evaluate(&|_| Known::real(Number::Undefined)).into() } else { result }
    }

    /// The same formula over other ids, or the first variable that has none.
    pub fn renumber(&self, new_id: &impl Fn(VariableId) -> Option<VariableId>) -> Result<Formula, VariableId> {
        self.try_rewrite(&mut |leaf| {
            Ok(match leaf {
                Leaf::Constant(number) => Formula::Constant(number.clone()),
                Leaf::Variable(variable) => Formula::Variable(new_id(variable).ok_or(variable)?),
                Leaf::Is(variable, state) => Formula::Is(new_id(variable).ok_or(variable)?, state),
            })
        })
    }
}

impl From<Number> for Formula {
    fn from(number: Number) -> Formula {
        Formula::Constant(number)
    }
}
