//! Expressions that have a value, as opposed to those that depend on what happens.

use itertools::Itertools;

use super::types::{Shape, Type, Typed};
use crate::check::log::{Checked, Reported, each};
use crate::check::names::{Context, Place};
use crate::check::program::{Term, TermKind};
use crate::check::scope::Meaning;
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Number, Value, spelling};
use crate::source::Span;
use crate::syntax::ast::{Expression, ExpressionKind};

impl Context<'_> {
    pub(in crate::check) fn value(&self, expression: &Expression) -> Checked<Typed> {
        let span = expression.span;
        let typed = |kind, of_type| (Term { span, kind }, of_type);
        match &expression.kind {
            ExpressionKind::Name(name) | ExpressionKind::QuotedName(name) => self.named(name, span),
            ExpressionKind::Call(call) if !self.is_random(expression) && !self.is_set(expression) => self.call(call),
            _ if self.is_set(expression) => self.collection(expression),
            _ if self.is_random(expression) => self.event_value(expression),
            ExpressionKind::Number(literal) => {
                Ok((Term::value(span, Value::Number(literal.value.clone())), Type::number()))
            }
            ExpressionKind::Boolean(truth) => Ok((Term::value(span, Value::Boolean(*truth)), Type::Boolean)),
            ExpressionKind::Plus(inner) => self.table(inner).map(|(term, shape)| (term, Type::Table(shape))),
            ExpressionKind::Minus(inner) => self.negated(inner, span),
            ExpressionKind::Arithmetic(first, rest) => self.arithmetic(first, rest, span),
            ExpressionKind::Not(inner) => Ok(typed(TermKind::Not(Box::new(self.negatable(inner)?)), Type::Boolean)),
            ExpressionKind::And(parts) => {
                Ok(typed(TermKind::All(each(parts.iter().map(|part| self.condition(part)))?), Type::Boolean))
            }
            ExpressionKind::Or(parts) => {
                Ok(typed(TermKind::Any(each(parts.iter().map(|part| self.condition(part)))?), Type::Boolean))
            }
            ExpressionKind::Comparison(first, rest) => Ok(typed(self.comparison(first, rest)?, Type::Boolean)),
            ExpressionKind::Separation(sides) => {
                Ok(typed(TermKind::Separated(self.separation(&sides.left, &sides.right, &sides.given)?), Type::Boolean))
            }
            ExpressionKind::List(items) => self.list(items, span),
            ExpressionKind::String(_) => {
                self.type_error(span, "a string is not a value", "to print words, write `text \"...\"`")
            }
            ExpressionKind::Everything => self.type_error(
                span,
                "`*` has no meaning here",
                "it stands for every variable in `P(*)`, `marginals(*)` and `most_likely(*)`",
            ),
            ExpressionKind::Wildcard => {
                self.type_error(span, "`_` has no meaning here", "it stands for any state in the key of a row")
            }
            ExpressionKind::Rest => self.type_error(
                span,
                "`rest` has no meaning here",
                "it is a whole entry of a row, as in `cpt W { 0.6, 0.3, rest }`",
            ),
            _ => self.type_error(
                span,
                "a colon has no meaning here",
                "it belongs in `sum(S, R: table)` and in `mixture`",
            ),
        }
    }

    fn named(&self, name: &str, span: Span) -> Checked<Typed> {
        match self.resolve(name, span, Place::Number)? {
            Meaning::Variable(id) => {
                let (name, is_real) = (spelling::name(name), self.network.is_real(id));
                let also = if is_real { format!(", or `mean({name})` for its mean") } else { String::new() };
                self.type_error(
                    span,
                    format!("`{name}` is a variable, which has no single value"),
                    format!("write `P({name})` for its distribution{also}"),
                )
            }
            Meaning::Param(param) if !param.value.is_defined() => Err(Reported),
            Meaning::Param(param) => {
                self.params_read.borrow_mut().insert(name.into());
                Ok((Term::value(span, Value::Number(param.value.clone())), Type::number()))
            }
            Meaning::Let(bound) => {
                let of_type = bound.of_type.clone().ok_or(Reported)?;
                let kind = match (&bound.set, &of_type) {
                    (Some(set), _) => TermKind::Value(set.clone()),
                    (None, Type::Event(fixed) | Type::Assignment(fixed)) => {
                        TermKind::EventSlot(bound.slot, fixed.clone())
                    }
                    (None, _) => TermKind::Slot(bound.slot),
                };
                Ok((Term { span, kind }, of_type))
            }
        }
    }

    fn list(&self, items: &[Expression], span: Span) -> Checked<Typed> {
        let is_variable = |item: &Expression| self.as_variable(item).is_some();
        if items.is_empty() || items.iter().any(is_variable) {
            let variable = |item: &Expression| Ok(self.network.variable(self.listed_variable(item)?).clone());
            return Ok((Term::value(span, Value::List(each(items.iter().map(variable))?)), Type::List));
        }
        self.numbers(items, span)
    }

    /// `[0.6, 0.4]` or `[yes = 0.6, no = 0.4]`.
    pub(super) fn numbers(&self, items: &[Expression], span: Span) -> Checked<Typed> {
        let items = each(items.iter().map(|item| {
            match item.as_equation().and_then(|(name, value)| Some((self.state_text(name)?, value))) {
                Some((name, value)) => Ok((Some(name.into_owned()), self.number(value)?)),
                None => Ok((None, self.number(item)?)),
            }
        }))?;
        let names = items.iter().map(|(name, _)| name.clone()).collect_vec();
        if !names.iter().map(Option::is_some).all_equal() {
            return self.type_error(span, "only some items of this list have a name", "name all of them, or none");
        }
        Ok((Term { span, kind: TermKind::Numbers(items) }, Type::Numbers(names)))
    }

    /// A number or a table.
    pub(super) fn table(&self, expression: &Expression) -> Checked<(Term, Shape)> {
        match self.value(expression)? {
            (term, Type::Table(shape)) => Ok((term, shape)),
            (_, other) => self.mismatch(expression, &other, "a number or a table"),
        }
    }

    pub(super) fn number(&self, expression: &Expression) -> Checked<Term> {
        match self.value(expression)? {
            (term, Type::Table(shape)) if shape.axes.is_empty() => Ok(term),
            (_, other) => self.mismatch(expression, &other, "a number"),
        }
    }

    pub(super) fn condition(&self, expression: &Expression) -> Checked<Term> {
        match self.value(expression)? {
            (term, Type::Boolean) => Ok(term),
            (_, other) => self.mismatch(expression, &other, "something that is true or false"),
        }
    }

    pub(super) fn mismatch<T>(&self, expression: &Expression, found: &Type, wanted: &str) -> Checked<T> {
        let text = self.text(expression.span);
        let help = match found {
            Type::Event(_) | Type::Assignment(_) => Some(format!("write `P({text})` for its probability")),
            Type::Table(_) if wanted.contains("true or false") => {
                Some(format!("compare it with something, as in `{text} ~= 0.25`"))
            }
            Type::Table(Shape { whole: Some(whole), .. }) => Some(whole.advice(self)),
            Type::Set | Type::Sets | Type::Edges | Type::List if wanted.contains("number") => {
                Some(format!("write `count({text})` for its size"))
            }
            Type::Distribution => Some("ask for a number, such as `mean(T)` or `P(T > 30)`".into()),
            _ => None,
        };
        let message = format!("`{text}` is {}, where {wanted} belongs", found.describe());
        self.log.fail(Diagnostic::error(Code::Type, expression.span, message).label(found.describe()).maybe_help(help))
    }

    pub(super) fn not_a_probability<T>(&self, event: &Expression) -> Checked<T> {
        let text = self.text(event.span);
        self.type_error(
            event.span,
            format!("`{text}` is an event, which may or may not happen"),
            format!("write `P({text})` for its probability"),
        )
    }

    /// A number that is known while checking. `user` is what needs it.
    pub(in crate::check) fn constant(&self, expression: &Expression, user: &str) -> Checked<Number> {
        match self.folded(&self.number(expression)?, user)? {
            Number::Undefined => {
                let message = format!("`{}` has no value", self.text(expression.span));
                self.log.fail(Diagnostic::error(Code::Undefined, expression.span, message))
            }
            number => Ok(number),
        }
    }

    pub(in crate::check) fn folded(&self, term: &Term, user: &str) -> Checked<Number> {
        match &term.kind {
            TermKind::Value(Value::Number(number)) => Ok(number.clone()),
            TermKind::Value(Value::Boolean(truth)) => Ok((*truth).into()),
            _ => {
                let message =
                    format!("{user} cannot use `{}`, which is only known once the script runs", self.text(term.span));
                self.type_error(term.span, message, "declare constants with `param`, as in `param q = 0.2`")
            }
        }
    }

    /// `[low, high]`.
    pub(in crate::check) fn range(&self, [low, high]: &[Expression; 2]) -> Checked<[Number; 2]> {
        let ends = [self.constant(low, "a range")?, self.constant(high, "a range")?];
        if ends[0].is_less(&ends[1]) {
            return Ok(ends);
        }
        let error = Diagnostic::error(
            Code::OutOfRange,
            low.span.to(high.span),
            "a range has to go from a lower number to a higher one",
        );
        self.log.fail(error.help("write it like `[0, 1]`"))
    }

    pub(super) fn tolerance(&self, expression: &Expression) -> Checked<Term> {
        let term = self.number(expression)?;
        if term.as_number().is_some_and(|tolerance| tolerance.is_less(&Number::ZERO)) {
            return self.type_error(expression.span, "a tolerance cannot be negative", "write it like `within 0.01`");
        }
        Ok(term)
    }
}
