//! The operators, relations and functions of formulas.

use std::cmp::Ordering;

use super::{Number, Wide};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

impl Operator {
    pub fn apply(self, left: &Number, right: &Number) -> Number {
        match self {
            Operator::Add => left + right,
            Operator::Subtract => left - right,
            Operator::Multiply => left * right,
            Operator::Divide => left / right,
            Operator::Power => left.pow(right),
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Operator::Add => "+",
            Operator::Subtract => "-",
            Operator::Multiply => "*",
            Operator::Divide => "/",
            Operator::Power => "^",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Relation {
    /// False if either number is undefined.
    pub fn holds(self, left: &Number, right: &Number) -> bool {
        left.compare(right).is_some_and(|ordering| self.accepts(ordering))
    }

    pub fn accepts(self, ordering: Ordering) -> bool {
        match self {
            Relation::Equal => ordering.is_eq(),
            Relation::NotEqual => ordering.is_ne(),
            Relation::Less => ordering.is_lt(),
            Relation::LessOrEqual => ordering.is_le(),
            Relation::Greater => ordering.is_gt(),
            Relation::GreaterOrEqual => ordering.is_ge(),
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Relation::Equal => "=",
            Relation::NotEqual => "!=",
            Relation::Less => "<",
            Relation::LessOrEqual => "<=",
            Relation::Greater => ">",
            Relation::GreaterOrEqual => ">=",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Exp,
    Ln,
    Log2,
    Log10,
    Sqrt,
    Abs,
    Min,
    Max,
}

impl Function {
    pub const ALL: [Function; 8] = {
        use Function::*;
        [Exp, Ln, Log2, Log10, Sqrt, Abs, Min, Max]
    };

    pub fn named(name: &str) -> Option<Function> {
        Function::ALL.into_iter().find(|function| function.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Function::Exp => "exp",
            Function::Ln => "ln",
            Function::Log2 => "log2",
            Function::Log10 => "log10",
            Function::Sqrt => "sqrt",
            Function::Abs => "abs",
            Function::Min => "min",
            Function::Max => "max",
        }
    }

    /// `min` and `max` take two arguments or more, and the others one.
    pub fn takes_many(self) -> bool {
        matches!(self, Function::Min | Function::Max)
    }

    pub fn apply(self, arguments: impl IntoIterator<Item = Number>) -> Number {
        let mut arguments = arguments.into_iter();
        let first = arguments.next().unwrap_or(Number::Undefined);
        let extreme = |wanted| {
            move |best: Number, next: Number| match next.compare(&best) {
                None => Number::Undefined,
                Some(ordering) if ordering == wanted => next,
                Some(_) => best,
            }
        };
        match self {
            Function::Exp => first.map(|power| Wide::exp(power.to_f64())),
            Function::Ln => first.map(|value| value.ln().into()),
            Function::Log2 => first.map(|value| value.log2().into()),
            Function::Log10 => first.map(|value| value.log10().into()),
            Function::Sqrt => first.sqrt(),
            Function::Abs => first.abs(),
            Function::Min => arguments.fold(first, extreme(Ordering::Less)),
            Function::Max => arguments.fold(first, extreme(Ordering::Greater)),
        }
    }
}
