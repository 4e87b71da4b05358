//! Whether a student's literal is the key's answer.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::given::{pair_count, pairs};
use crate::infer::Solver;
use crate::limits::SUBMISSION_EDGES;
use crate::model::{Assignment, Belief, Formula, Marginal, Number, State, Table, Value, Variable, spelling};
use crate::syntax::ast::{Expression, ExpressionKind};

/// The answer to an `ask`.
pub struct Expected {
    value: Value,
    within: Option<Number>,
}

/// Why an answer earns no mark. None of them gives the right one away.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Wrong,
    TooFewDigits,
    /// With the form that is wanted.
    Form(&'static str),
}

type Verdict = Result<(), Fault>;

const NUMBER: Fault = Fault::Form("a number, such as 0.25 or 1/4");
const NUMBERS: Fault = Fault::Form("a list of numbers, such as [0.25, 0.75]");
const SET: Fault = Fault::Form("a set, such as {A, B}");
const SETS: Fault = Fault::Form("a set of sets, such as {{A}, {B, C}}");
const ASSIGNMENT: Fault = Fault::Form("an assignment, such as (+A, B = low)");

impl Expected {
    /// There is none for a value that no literal can express.
    pub fn new(value: Value, within: Option<Number>) -> Option<Expected> {
        let value = match value {
            Value::Marginals(marginals) => match marginals.into_iter().exactly_one().ok()? {
                Marginal { variable, belief: Belief::Discrete(chances) } => Table::new(vec![variable], chances).into(),
                Marginal { .. } => return None,
            },
            Value::Independences(_) | Value::Distribution(_) | Value::Event(_) => return None,
            Value::Table(table) if !table.cells.iter().all(Number::is_defined) => return None,
            value => value,
        };
        Some(Expected { value, within })
    }

    pub fn judge(&self, answer: &Expression, solver: &mut Solver) -> Verdict {
        match (&self.value, &answer.kind) {
            (Value::Number(number), _) => self.number(number, answer),
            (Value::Boolean(truth), ExpressionKind::Boolean(given)) => verdict(truth == given),
            (Value::Boolean(_), _) => Err(Fault::Form("true or false")),
            (Value::Table(table), _) => {
                let place = |name: &str| Some(table.axes.iter().exactly_one().ok()?.states().find(name)?.index());
                self.numbers(&table.cells.iter().collect_vec(), place, answer)
            }
            (Value::Numbers(entries), _) => {
                let place = |name: &str| entries.iter().position(|(key, _)| key.as_deref() == Some(name));
                self.numbers(&entries.iter().map(|(_, number)| number).collect_vec(), place, answer)
            }
            (Value::Set(members), _) => verdict(set(answer).ok_or(SET)? == sorted_names(members)),
            (Value::Sets(sets), ExpressionKind::Set(items)) => {
                let given: FxHashSet<_> = items.iter().map(set).collect::<Option<_>>().ok_or(SETS)?;
                verdict(given == sets.iter().map(|members| sorted_names(members)).collect())
            }
            (Value::Sets(_), _) => Err(SETS),
            (Value::List(trail), ExpressionKind::List(items)) => {
                verdict(items.iter().map(Expression::as_name).eq(trail.iter().map(|variable| Some(&*variable.name))))
            }
            (Value::List(_), _) => Err(Fault::Form("a list, such as [A, B]")),
            (Value::Edges(edges), ExpressionKind::Graph(links)) => {
                verdict(pair_count(links) <= SUBMISSION_EDGES)?;
                let given: FxHashSet<_> = pairs(links).map(|(parent, child)| (&parent.text, &child.text)).collect();
                verdict(given == edges.iter().map(|(parent, child)| (&parent.name, &child.name)).collect())
            }
            (Value::Edges(edges), ExpressionKind::Set(items)) if items.is_empty() => verdict(edges.is_empty()),
            (Value::Assignment(likeliest), _) => assignment(likeliest, answer, solver),
            _ => Err(Fault::Form("a set of edges, such as { A -> B; C -> B }")),
        }
    }

    fn number(&self, expected: &Number, answer: &Expression) -> Verdict {
        let literal = answer.as_literal();
        let given =
            literal.as_ref().map(|literal| literal.value.clone()).or_else(|| answer.as_fraction()).ok_or(NUMBER)?;
        let is_tolerated = self.within.as_ref().is_some_and(|tolerance| given.is_within(tolerance, expected));
        if given.equals(expected) || is_tolerated {
            return Ok(());
        }
        let literal = literal.ok_or(Fault::Wrong)?;
        verdict(given.is_within(&literal.rounding(), expected))?;
        let has_one_digit = given.abs().is_less(&Number::power_of_ten(i64::from(literal.last_place) + 1));
        if has_one_digit { Err(Fault::TooFewDigits) } else { Ok(()) }
    }

    /// The entries are in order, or named.
    fn numbers(&self, expected: &[&Number], place: impl Fn(&str) -> Option<usize>, answer: &Expression) -> Verdict {
        let ExpressionKind::List(items) = &answer.kind else { return Err(NUMBERS) };
        let entry = |(index, item)| match Expression::as_equation(item) {
            Some((name, value)) => Some((place(&state_name(name)?)?, value)),
            None => Some((index, item)),
        };
        let entries: Vec<_> = items.iter().enumerate().map(entry).collect::<Option<_>>().ok_or(Fault::Wrong)?;
        verdict(entries.iter().map(|(index, _)| *index).sorted().eq(0..expected.len()))?;
        entries.into_iter().try_for_each(|(index, value)| self.number(expected[index], value))
    }
}

/// Any assignment that ties with the likeliest is right.
fn assignment(likeliest: &Assignment, answer: &Expression, solver: &mut Solver) -> Verdict {
    let Assignment { network, states, tied, .. } = likeliest;
    let items = match &answer.kind {
        ExpressionKind::Tuple(items) | ExpressionKind::Set(items) | ExpressionKind::List(items) => items.as_slice(),
        _ => std::slice::from_ref(answer),
    };
    let mut chosen = Vec::new();
    for item in items {
        let (name, state) = setting(item).ok_or(ASSIGNMENT)?;
        let id = network.find(name).ok_or(Fault::Wrong)?;
        chosen.push((id, network.states(id).find(&state).ok_or(Fault::Wrong)?));
    }
    chosen.sort();
    let expected: Vec<(_, State)> = states.iter().copied().sorted().collect();
    if chosen == expected {
        return Ok(());
    }
    verdict(*tied && chosen.iter().map(|(id, _)| id).eq(expected.iter().map(|(id, _)| id)))?;
    let event = chosen.into_iter().map(|(id, state)| Formula::Is(id, state)).collect();
    verdict(solver.ties_with(likeliest, event).unwrap_or(false))
}

/// The variable and the state of `+S`, `-S` or `W = sunny`.
fn setting(item: &Expression) -> Option<(&str, String)> {
    match &item.kind {
        ExpressionKind::Plus(name) => Some((name.as_name()?, "yes".into())),
        ExpressionKind::Minus(name) => Some((name.as_name()?, "no".into())),
        _ => item.as_equation().and_then(|(name, state)| Some((name.as_name()?, state_name(state)?))),
    }
}

fn state_name(state: &Expression) -> Option<String> {
    state.as_word().map(String::from).or_else(|| Some(spelling::number(&state.as_literal()?.value)))
}

/// The names in a set, sorted.
fn set(answer: &Expression) -> Option<Vec<&str>> {
    let ExpressionKind::Set(items) = &answer.kind else { return None };
    items.iter().map(Expression::as_name).sorted().dedup().collect()
}

fn sorted_names(variables: &[Arc<Variable>]) -> Vec<&str> {
    variables.iter().map(|variable| variable.name.as_str()).sorted().collect()
}

fn verdict(is_right: bool) -> Verdict {
    if is_right { Ok(()) } else { Err(Fault::Wrong) }
}
