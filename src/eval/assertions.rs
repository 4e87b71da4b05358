//! Why an assertion failed: both values, the cells that differ, or the paths.

use itertools::Itertools;

use super::comparisons::{Compared, Reason, members, only_in, paired};
use super::{Answer, Evaluator};
use crate::check::program::{Term, TermKind, Test};
use crate::diagnostic::{Code, Diagnostic};
use crate::infer::information;
use crate::model::{Cases, Number, Relation, Separation, Table, Value, spelling};
use crate::source::Span;
use crate::{explain, phrase};

const CELLS_SHOWN: usize = 6;

impl Evaluator<'_> {
    /// Nothing, if it holds.
    pub(super) fn assertion(&mut self, term: &Term) -> Answer<Option<Box<Diagnostic>>> {
        let verdict = self.verdict(term)?;
        if verdict.holds {
            return Ok(None);
        }
        let mut failure = match verdict.reason {
            Reason::Compared(compared) => self.comparison_failure(&compared),
            Reason::Simple(Term { kind: TermKind::Separated(sides), span }, holds) => {
                self.separation_failure(sides, *span, holds)
            }
            Reason::Simple(simple, holds) => failed(simple.span, format!("`{}` is {holds}", self.text(simple.span)))
                .label(holds.to_string())
                .maybe_help(self.reason(&simple.kind)),
        };
        failure.message.insert_str(0, "assertion failed: ");
        Ok(Some(Box::new(failure)))
    }

    fn reason(&self, claim: &TermKind) -> Option<String> {
        match claim {
            TermKind::Equivalent(other) => Some(explain::equivalence_reason(self.network, other)),
            TermKind::Independent(sides, given) => {
                let [left, right] = [&sides.left, &sides.right].map(|side| spelling::names(self.network, side));
                let known = sides.given.iter().map(|&id| spelling::name(self.network.name(id)).into_owned());
                let known: String = known
                    .chain(given.items.iter().map(|(span, _)| self.text(*span)))
                    .map(|item| format!(", {item}"))
                    .collect();
                let table = phrase::excerpt(&format!("P({left} | {right}{known})"));
                Some(format!(
                    "they are independent exactly if `{table}` does not change with {}",
                    phrase::excerpt(&right)
                ))
            }
            _ => None,
        }
    }

    fn separation_failure(&mut self, sides: &Separation, span: Span, holds: bool) -> Diagnostic {
        let [left, right, given] =
            [&sides.left, &sides.right, &sides.given].map(|side| phrase::excerpt(&spelling::names(self.network, side)));
        let condition = if given.is_empty() { given } else { format!(" given {given}") };
        let mut reasons = explain::separation_reason(self.network, sides);
        let (verdict, label) =
            if holds { ("guaranteed", "every path is blocked") } else { ("not guaranteed", "a path is open") };
        if !holds && information::is_plainly_independent(self.solver, self.network, sides) {
            reasons
                .push("With these tables they are independent all the same, which `independent(...)` asserts.".into());
        }
        failed(span, format!("{left} is {verdict} to be independent of {right}{condition}"))
            .label(label)
            .help(reasons.join("\n"))
    }

    fn comparison_failure(&self, compared: &Compared) -> Diagnostic {
        let [(left, left_value), (right, right_value)] = &compared.sides;
        let span = left.span.to(right.span);
        let (message, help) = match (left_value, right_value) {
            (Value::Number(one), Value::Number(other)) => {
                (self.between_numbers(compared, one), self.distance(compared, one, other))
            }
            (Value::Number(_) | Value::Table(_), _) => self.between_tables(compared),
            _ => (format!("`{}` is {}", self.text(span), compared.holds), self.difference(compared)),
        };
        let mut failure = failed(left.span, message).label(self.shown(left_value)).maybe_help(help);
        let (written, shown) = (self.text(right.span), self.shown(right_value));
        if !matches!(right.kind, TermKind::ListAsTable(..))
            && (right.as_value().is_none() || written.contains(char::is_alphabetic))
            && written != shown
        {
            failure = failure.also(right.span, shown);
        }
        failure
    }

    fn between_numbers(&self, compared: &Compared, left: &Number) -> String {
        let [(left_term, _), (right_term, right)] = &compared.sides;
        let (relation, is_negative) = match compared.link.test {
            Test::Relation(Relation::NotEqual) => ("equal to", compared.holds),
            Test::Relation(Relation::Less) => ("less than", !compared.holds),
            Test::Relation(Relation::LessOrEqual) => ("at most", !compared.holds),
            Test::Relation(Relation::Greater) => ("greater than", !compared.holds),
            Test::Relation(Relation::GreaterOrEqual) => ("at least", !compared.holds),
            Test::Near(_) => ("about", !compared.holds),
            Test::Relation(Relation::Equal) | Test::In => ("equal to", !compared.holds),
        };
        let right = if right_term.as_value().is_some() { self.text(right_term.span) } else { self.shown(right) };
        let not = if is_negative { "not " } else { "" };
        match left_term.as_value() {
            Some(_) => format!("{} is {not}{relation} {right}", self.text(left_term.span)),
            None => format!("`{}` is {}, which is {not}{relation} {right}", self.text(left_term.span), decimal(left)),
        }
    }

    fn distance(&self, compared: &Compared, left: &Number, right: &Number) -> Option<String> {
        let (right_term, gap) = (compared.sides[1].0, (left - right).abs());
        let differ = format!("they differ by {:.2e}", gap.to_f64());
        match (self.tolerance(&compared.link.test, right_term, 0), &compared.link.test) {
            _ if compared.holds || !gap.to_wide().fits_f64() => None,
            (Some(tolerance), _) => Some(format!("{differ}, and the tolerance is {}", spelling::brief(tolerance))),
            (None, Test::Relation(Relation::Equal)) if gap.to_f64() < 0.02 * right.to_f64().abs() => {
                Some(format!("{differ}. `==` is exact: `~=` allows for rounding to the digits written"))
            }
            _ => None,
        }
    }

    fn between_tables(&self, compared: &Compared) -> (String, Option<String>) {
        let [left, right] = paired(&compared.sides);
        let text = self.text(compared.sides[0].0.span.to(compared.sides[1].0.span));
        let is_inverted = matches!(compared.link.test, Test::Relation(Relation::NotEqual));
        let count =
            format!("{} of {}", phrase::grouped(compared.failing.len()), phrase::count(left.cells.len(), "cell"));
        let message = match (compared.failing.is_empty(), is_inverted) {
            (true, true) => format!("`{text}` is false: they agree in every cell"),
            (true, false) => format!("`{text}` holds in every cell"),
            (false, true) => format!("`{text}` is true: they differ in {count}"),
            (false, false) => format!("`{text}` fails in {count}"),
        };
        let cases =
            compared.failing.iter().take(CELLS_SHOWN).map(|&place| (case_name(&left, place), place)).collect_vec();
        let width = cases.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        let row = |(name, place): &(String, usize)| {
            format!("  {name:width$}  {} against {}", decimal(&left.cells[*place]), decimal(&right.cells[*place]))
        };
        let heading = (!cases.is_empty()).then(|| {
            if compared.failing.len() > CELLS_SHOWN {
                "the first such cells, left side against right:"
            } else {
                "cell by cell, left side against right:"
            }
            .to_owned()
        });
        let lines = compared.link.one_cell.clone().into_iter().chain(heading).chain(cases.iter().map(row)).join("\n");
        (message, (!lines.is_empty()).then_some(lines))
    }

    /// The members that only one of two sets has.
    fn difference(&self, compared: &Compared) -> Option<String> {
        let [(_, left), (_, right)] = &compared.sides;
        if !matches!(compared.link.test, Test::Relation(Relation::Equal)) || matches!(left, Value::List(_)) {
            return None;
        }
        let lines = [("left", left, right), ("right", right, left)].into_iter().filter_map(|(side, one, other)| {
            let extra = only_in(one, other);
            (!extra.is_empty()).then(|| {
                format!("only on the {side}: {}", phrase::and_list(extra.iter().map(|member| member_text(one, member))))
            })
        });
        Some(lines.collect_vec().join("\n")).filter(|text| !text.is_empty())
    }

    /// A value in few words, for a label.
    fn shown(&self, value: &Value) -> String {
        let listed = || members(value).iter().map(|member| member_text(value, member)).join(", ");
        phrase::excerpt(&match value {
            Value::Number(number) => match (decimal(number), spelling::brief(number)) {
                (decimal, full) if full.contains('/') => format!("{decimal} = {full}"),
                (decimal, _) => decimal,
            },
            Value::Boolean(truth) => truth.to_string(),
            Value::Table(table) => {
                format!("a table over {}", phrase::and_list(table.axes.iter().map(|axis| &axis.name)))
            }
            Value::List(_) => format!("[{}]", listed()),
            Value::Assignment(best) => format!("({})", spelling::settings(&best.network, &best.states)),
            Value::Event(event) => {
                format!("({})", spelling::formula(&event.network, &event.formula).replace(" and ", ", "))
            }
            _ => format!("{{{}}}", listed()),
        })
    }
}

fn failed(span: Span, message: String) -> Diagnostic {
    Diagnostic::error(Code::Assertion, span, message)
}

fn decimal(number: &Number) -> String {
    match number.std_error() {
        Some(error) => format!("{} ± {error:.1e}", spelling::brief(number)),
        None => spelling::brief(&number.to_inexact()),
    }
}

fn case_name(table: &Table, place: usize) -> String {
    table
        .axes
        .iter()
        .zip(Cases::at(&table.sizes(), place))
        .map(|(axis, state)| spelling::setting(axis, state))
        .join(", ")
}

fn member_text(of: &Value, member: &[&str]) -> String {
    let mut names = member.iter().map(|name| spelling::name(name));
    match of {
        Value::Sets(_) => format!("{{{}}}", names.join(", ")),
        _ => names.join(" -> "),
    }
}
