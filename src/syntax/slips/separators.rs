//! Commas and bars that are missing, or where none can be.

use std::ops::Range;

use itertools::Itertools;

use crate::diagnostic::{Code, Diagnostic, Fallible};
use crate::phrase::excerpt;
use crate::source::Span;
use crate::syntax::ast::{Expression, ExpressionKind};
use crate::syntax::grammar::{Place, Rule};
use crate::syntax::keyword::Keyword;
use crate::syntax::mistake::{Mistake, mended};
use crate::syntax::scanner;
use crate::syntax::token::{Token, TokenKind};

/// Two things side by side.
pub fn missing_separator(mistake: &Mistake) -> Option<Diagnostic> {
    let (previous, found) = (mistake.token(-1), mistake.token(0));
    let is_word = |token: Token| matches!(token.kind, TokenKind::Name | TokenKind::Number);
    let between = previous.end()..found.start;
    let insert = |separator| mended(mistake.place.text, between.clone(), separator);
    let error = |what| mistake.error(found.range(), format!("expected {what} before `{}`", excerpt(found.text)));
    if mistake.index > 1
        && mistake.expects(Rule::EOI)
        && scanner::starts_with_keyword(&mistake.place.text[found.start..])
    {
        return Some(error("a new line or `;`").help(format!("write `{}`", insert("; "))));
    }
    if !(is_word(previous) || previous.text == ")") || !(is_word(found) || found.text == "(") {
        return None;
    }
    let is_expression = mistake.expects(Rule::times);
    let is_list = mistake.open_bracket().is_some() || mistake.rule == Rule::row;
    let is_coefficient =
        previous.kind == TokenKind::Number && (between.is_empty() || (!is_list && mistake.token(1).text == "("));
    let is_product = previous.text == ")" || found.text == "(" || is_coefficient;
    let are_names = previous.kind == TokenKind::Name && found.kind == TokenKind::Name && mistake.index > 1;
    match mistake.rule {
        _ if is_expression && is_product => {
            Some(error("an operator").help(format!("to multiply, write `{}`", insert(" * "))))
        }
        _ if is_expression && is_list => Some(error("`,`").help(format!("write `{}`", insert(", ")))),
        Rule::var | Rule::edges | Rule::cpt | Rule::joint | Rule::remove | Rule::reorder if are_names => {
            let joined = insert("_");
            Some(error("`,`").help(format!("for two variables, write `{}`\nfor one, write `{joined}`", insert(", "))))
        }
        _ => None,
    }
}

/// Several expressions where a statement takes one.
pub fn stray_comma(place: Place, parts: &[Expression]) -> Diagnostic {
    if let Some(comma) = parts.iter().tuple_windows().find_map(|(left, right)| comma_inside_number(place, left, right))
    {
        return decimal_comma(place, comma);
    }
    let all = parts.iter().map(|part| part.span).reduce(Span::to).unwrap_or(place.whole());
    let help = match Keyword::starting(place.text).map(|keyword| keyword.rule) {
        Some(Rule::assert) => "join the claims with `and`, or give each its own `assert`".into(),
        Some(Rule::plot) => "to overlay formulas, end with their range, as in `for n in [1, 20]`".into(),
        _ if parts.iter().any(|part| part.as_call().is_some()) => "give each its own statement".into(),
        Some(Rule::binding | Rule::answer) => {
            format!(
                "for one event, write `{}`",
                mended(place.text, place.range(all), &format!("({})", place.snippet(all)))
            )
        }
        _ => format!("for their probability, write `query P({})`", excerpt(place.snippet(all))),
    };
    Diagnostic::error(Code::Syntax, all, format!("expected one expression, but found a list of {}", parts.len()))
        .help(help)
}

/// A bar outside any call, with no `_|_` before it.
pub fn stray_bar(place: Place, bar: Span, before: &[Expression]) -> Diagnostic {
    let is_event = |part: &Expression| !matches!(part.kind, ExpressionKind::Call(_) | ExpressionKind::Separation(_));
    let help = match before.first() {
        Some(first) if before.iter().all(is_event) && !place.text.contains('(') => {
            let range = place.range(first.span).start..place.text.len();
            format!("write `{}`", mended(place.text, range.clone(), &format!("P({})", &place.text[range])))
        }
        _ => "write it like `P(+S | +J, +R)` or `S _|_ R | J, L`; for \"either\", write `or`".into(),
    };
    Diagnostic::error(Code::Syntax, bar, "`|` belongs inside `P( )`, or once after `_|_`").help(help)
}

/// Refuses `0,25` and `12,5%`, whose halves cannot both be probabilities. `0,1` may be two entries, and is let through.
pub fn refuse_decimal_commas(place: Place, entries: &[Expression]) -> Fallible<()> {
    for (left, right) in entries.iter().tuple_windows() {
        let Some(comma) = comma_inside_number(place, left, right) else { continue };
        let (whole, decimals) = (place.snippet(left.span), place.snippet(right.span));
        let is_decimal = match decimals.strip_suffix('%') {
            Some(_) => !matches!(whole, "0" | "1"),
            None => whole == "0" && !matches!(decimals, "0" | "1"),
        };
        let is_digits = |text: &str| text.trim_end_matches('%').bytes().all(|byte| byte.is_ascii_digit());
        if is_decimal && is_digits(decimals) && is_digits(whole) && !whole.ends_with('%') {
            return Err(decimal_comma(place, comma).into());
        }
    }
    Ok(())
}

/// The comma between two expressions, if it has a digit on each side.
fn comma_inside_number(place: Place, left: &Expression, right: &Expression) -> Option<Range<usize>> {
    let between = place.range(left.span).end..place.range(right.span).start;
    let is_digit = |at: usize| place.text.as_bytes()[at].is_ascii_digit();
    (between.len() == 1 && is_digit(between.start - 1) && is_digit(between.end)).then_some(between)
}

pub fn decimal_comma(place: Place, comma: Range<usize>) -> Diagnostic {
    Diagnostic::error(Code::Syntax, place.span(comma.clone()), "decimals are written with a point, not a comma")
        .help(format!("write `{}`", mended(place.text, comma, ".")))
}
