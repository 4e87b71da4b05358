//! The slips that people make, each with the text to type instead.

use std::ops::Range;

use itertools::Itertools;

use super::ast::{Expression, ExpressionKind};
use super::grammar::{Place, Rule};
use super::keyword::Keyword;
use super::mistake::{Mistake, mended};
use super::scanner;
use super::token::{Token, TokenKind};
use crate::diagnostic::{Code, Diagnostic, Fallible};
use crate::model::spelling::RESERVED;
use crate::phrase::{self, excerpt};
use crate::source::Span;

/// Other notations, and ours for each. Longer ones come before those that they hold.
const NOTATIONS: [(&str, &str); 34] = [
    ("_||_", "_|_"),
    ("⊥⊥", "_|_"),
    ("<--", "<-"),
    ("-->", "->"),
    ("==>", "->"),
    ("- >", "->"),
    ("–>", "->"),
    ("—>", "->"),
    ("=>", "->"),
    ("~>", "->"),
    ("⇒", "->"),
    ("⟶", "->"),
    ("===", "=="),
    ("!==", "!="),
    ("=/=", "!="),
    ("<>", "!="),
    ("=<", "<="),
    ("=~", "~="),
    (":=", "="),
    ("&&", "and"),
    ("||", "or"),
    ("∩", "and"),
    ("∪", "or"),
    ("∈", "in"),
    ("**", "^"),
    ("×", "*"),
    ("·", "*"),
    ("÷", "/"),
    ("–", "-"),
    ("—", "-"),
    ("∣", "|"),
    ("，", ","),
    ("（", "("),
    ("）", ")"),
];

pub fn recognise(mistake: &Mistake) -> Option<Diagnostic> {
    let slips = [quotes, notation, keyword, symbol, reserved_word, declaration, row, question, missing_separator];
    slips.iter().find_map(|slip| slip(mistake))
}

fn quotes(mistake: &Mistake) -> Option<Diagnostic> {
    const WRONG: [char; 9] = ['\'', '‘', '’', '“', '”', '„', '«', '»', '´'];
    let (found, text) = (mistake.token(0), mistake.place.text);
    if found.kind == TokenKind::Unclosed && !found.text.ends_with(WRONG) {
        let quote = if found.text.starts_with("\"\"\"") { &found.text[..3] } else { &found.text[..1] };
        let (what, closer) =
            if quote == "`" { ("name", "a backtick".into()) } else { ("string", format!("`{quote}`")) };
        let error = mistake.error(found.start..found.start + quote.len(), format!("this {what} is never closed"));
        let longer = if quote == "\"" { "; text of several lines goes between `\"\"\"` and `\"\"\"`" } else { "" };
        return Some(error.label("opened here").help(format!("end it with {closer}{longer}")));
    }
    let inside = text[found.start..].strip_prefix(|first| first == '"' || WRONG.contains(&first))?;
    let (content, _) = inside.lines().next()?.split_once(|last| last == '"' || WRONG.contains(&last))?;
    let end = text.ceil_char_boundary(text.len() - inside.len() + content.len() + 1);
    (found.kind != TokenKind::String)
        .then(|| mistake.mend(found.start..end, &format!("\"{content}\""), "strings go in straight double quotes"))
}

fn notation(mistake: &Mistake) -> Option<Diagnostic> {
    let (text, at) = (mistake.place.text, mistake.token(0).start);
    NOTATIONS.iter().find_map(|&(theirs, ours)| {
        let start = (at.saturating_sub(theirs.len())..=at).find(|&start| {
            text.get(start..).is_some_and(|rest| rest.starts_with(theirs)) && start + theirs.len() > at
        })?;
        let is_in_expression = !matches!(mistake.rule, Rule::edges | Rule::remove | Rule::question);
        let ours = match (theirs, mistake.rule) {
            ("=>", Rule::row) => ":",
            ("=>", _) if is_in_expression || mistake.open_bracket().is_some() => ">=",
            _ => ours,
        };
        Some(mistake.mend(start..start + theirs.len(), ours, format!("`{theirs}` is written `{ours}`")))
    })
}

/// A statement that starts with two words, the first of them no keyword.
fn keyword(mistake: &Mistake) -> Option<Diagnostic> {
    let [first, second, ..] = mistake.tokens[..] else { return None };
    let is_start = match mistake.rule {
        Rule::question | Rule::edges => mistake.index == 1 && (second.kind != TokenKind::Symbol || second.text == "{"),
        Rule::cpt | Rule::joint | Rule::problem | Rule::solution => Keyword::starting(first.text).is_none(),
        _ => false,
    };
    if !is_start || first.kind != TokenKind::Name {
        return None;
    }
    let message = format!("no statement starts with `{}`", excerpt(first.text));
    match Keyword::resembling(first.text) {
        Some(keyword) => {
            Some(mistake.mend(first.range(), keyword.word, message).label(format!("did you mean `{}`?", keyword.word)))
        }
        None if mistake.rule == Rule::edges && ["edge", "arc", "add", "link"].contains(&first.text) => {
            Some(mistake.mend(first.range(), "", "an edge needs no keyword"))
        }
        None if mistake.rule == Rule::edges => None,
        None => Some(mistake.error(first.range(), message).help(
            "declare with `var S`, `S -> J` and `cpt S { 0.1 }`, and ask with `query P(+S)` or `assert S _|_ R`",
        )),
    }
}

fn symbol(mistake: &Mistake) -> Option<Diagnostic> {
    let (previous, found, next) = (mistake.token(-1), mistake.token(0), mistake.token(1));
    let is_after_number = previous.kind == TokenKind::Number && previous.end() == found.start;
    let is_before_number = next.kind == TokenKind::Number && found.end() == next.start;
    let is_comparison = mistake.expects(Rule::less);
    Some(match found.text {
        "//" | "/*" => foreign_comment(mistake.place.span(found.range()), found.text),
        "<-" if is_comparison && (next.kind == TokenKind::Number || mistake.rule == Rule::row) => {
            less_than_negative(mistake, found)
        }
        _ if previous.text == "<-" && found.kind == TokenKind::Number => less_than_negative(mistake, previous),
        "." if is_after_number => mistake.mend(found.range(), ".0", "a decimal point needs a digit after it"),
        "," if is_after_number && is_before_number => decimal_comma(mistake.place, found.range()),
        ";" if mistake.open_bracket().is_some() => {
            mistake.mend(found.range(), ",", "items are separated by `,`, not `;`")
        }
        "?" if mistake.index + 1 == mistake.tokens.len() && mistake.expects(Rule::EOI) => {
            mistake.mend(found.range(), "", "a question needs no question mark")
        }
        _ => return None,
    })
}

fn less_than_negative(mistake: &Mistake, arrow: Token) -> Diagnostic {
    let spaced = if mistake.place.text[..arrow.start].ends_with(' ') { "< -" } else { " < -" };
    mistake.mend(arrow.range(), spaced, "`<-` is an arrow, so a comparison with a negative number needs a space")
}

fn reserved_word(mistake: &Mistake) -> Option<Diagnostic> {
    let found = mistake.token(0);
    let lower_case = found.text.to_lowercase();
    if found.kind == TokenKind::Name && mistake.expects(Rule::and) {
        let meant =
            phrase::nearest(found.text, ["within"]).or(RESERVED[..6].iter().copied().find(|word| *word == lower_case));
        return match (meant, lower_case.as_str()) {
            (Some(word), _) => Some(mistake.mend(found.range(), word, format!("`{}` is written `{word}`", found.text))),
            (None, "given") => Some(mistake.mend(found.range(), "|", "\"given\" is written `|`")),
            _ => None,
        };
    }
    let is_alone = matches!(mistake.token(1).text, "" | "," | "}" | ")" | "|" | "{" | "=" | ":" | "->" | "<-");
    if found.kind != TokenKind::Reserved || !mistake.expects(Rule::name) || !(is_alone || mistake.rule == Rule::var) {
        return None;
    }
    let is_state = (mistake.rule == Rule::var && mistake.expects(Rule::string))
        || mistake.rule == Rule::row
        || mistake.token(-1).text == "=";
    let (role, quote) = if is_state { ("state", '"') } else { ("name", '`') };
    let message = format!("`{}` is a reserved word, and cannot be a {role} as it stands", found.text);
    let help = format!("choose another {role}, or write it as {quote}{}{quote}", found.text);
    Some(mistake.error(found.range(), message).help(help))
}

fn declaration(mistake: &Mistake) -> Option<Diagnostic> {
    let (previous, found, text) = (mistake.token(-1), mistake.token(0), mistake.place.text);
    let rest = found.start..text.len();
    let in_braces = |inside: &str| format!("{{ {} }}", inside.trim_matches(|c| " =:{}[]()".contains(c)));
    Some(match (mistake.rule, found.text) {
        (_, "") => return None,
        (Rule::import | Rule::text | Rule::problem, _) if mistake.index == 1 => {
            let message = format!("expected text in double quotes after `{}`", previous.text);
            mistake.mend(rest.clone(), &format!("\"{}\"", &text[rest]), message)
        }
        (Rule::var, "{") if previous.kind == TokenKind::String => {
            let swapped = format!("{} {}", &text[rest], previous.text);
            mistake.mend(previous.start..text.len(), &swapped, "the label comes after the states")
        }
        (Rule::var, "}") if previous.text == "{" => mistake
            .error(previous.start..found.end(), "a list of states cannot be empty")
            .help("list them, as in `{ low, high }`, or leave out the braces for a yes/no variable"),
        (Rule::var, _) if mistake.open_bracket().is_some() => return spaced_state(mistake),
        (Rule::var, "=" | "[" | "(" | "{" | "in") if text[rest.clone()].contains(',') => {
            let start = mistake.token(if previous.text == ":" { -2 } else { -1 }).end();
            let states = in_braces(text[rest].trim_start_matches("in "));
            mistake.mend(start..text.len(), &format!(" {states}"), "states go in braces, straight after the name")
        }
        (Rule::cpt | Rule::joint, "(") if previous.text == "P" => {
            let inside = text[found.end()..].split(')').next()?;
            mistake.mend(previous.start..text.len(), &format!("{inside} {{ … }}"), "a table's header has no `P( )`")
        }
        (Rule::cpt, _) if matches!(found.text, "=" | ":" | "[") || found.kind == TokenKind::Number => {
            let rows = Some(in_braces(&text[rest])).filter(|rows| rows != "{  }").unwrap_or("{ … }".into());
            mistake.mend(
                previous.end()..text.len(),
                &format!(" {rows}"),
                "a table goes in braces, straight after its header",
            )
        }
        (Rule::cpt, "given" | "<-") => mistake.mend(found.range(), "|", "a table's parents come after `|`"),
        (Rule::cpt | Rule::joint, "+" | "-") => {
            mistake.mend(found.range(), "", "a table's header lists variables, without signs")
        }
        (Rule::joint, "|") => {
            mistake.error(rest, "a joint table has no parents").help("use `cpt`, or list every variable with commas")
        }
        _ => return None,
    })
}

/// `very high`, `0-3` or `<90` in a list of states.
fn spaced_state(mistake: &Mistake) -> Option<Diagnostic> {
    let is_edge = |token: &&Token| matches!(token.text, "," | "{" | "}");
    let (before, after) = mistake.tokens.split_at(mistake.index);
    let range = before.iter().rfind(is_edge)?.end()..after.iter().find(is_edge)?.start;
    let state = mistake.place.text[range.clone()].trim();
    let start = range.start + mistake.place.text[range].find(state)?;
    let range = start..start + state.len();
    let quoted = mended(mistake.place.text, range.clone(), &format!("\"{state}\""));
    if state.is_empty() || state.contains(['\n', '"']) {
        return None;
    }
    let help = if state.contains(' ') && state.split(' ').all(|word| word.chars().all(char::is_alphanumeric)) {
        let listed = mended(mistake.place.text, range.clone(), &state.split_whitespace().join(", "));
        format!("for several states, write `{listed}`\nfor one, write `{quoted}`")
    } else {
        format!("write `{quoted}`")
    };
    Some(
        mistake
            .error(range, format!("`{}` is not one name or number, so it needs quotes or commas", excerpt(state)))
            .help(help),
    )
}

fn row(mistake: &Mistake) -> Option<Diagnostic> {
    let (previous, found) = (mistake.token(-1), mistake.token(0));
    if mistake.rule != Rule::row || mistake.open_bracket().is_some() {
        return None;
    }
    let has_keys = mistake.tokens[..mistake.index].iter().any(|token| token.text == ":");
    Some(match found.text {
        ":" if has_keys => {
            let number = mistake.tokens[..mistake.index].iter().skip_while(|token| token.text != ":").tuple_windows();
            let (_, comma, _) = number
                .filter(|(_, comma, key): &(_, &Token, &Token)| comma.text == "," && key.kind != TokenKind::Number)
                .next()?;
            mistake.mend(comma.range(), ";", "rows are separated by `;` or a line end, not by a comma")
        }
        "->" | "→" | "|" if !has_keys => mistake.mend(previous.end()..found.end(), ":", "a row's keys end with `:`"),
        _ if !has_keys
            && found.kind == TokenKind::Number
            && previous.kind != TokenKind::Number
            && previous.kind != TokenKind::Symbol =>
        {
            mistake.mend(previous.range(), &format!("{}:", previous.text), "a row's keys end with `:`")
        }
        _ => return None,
    })
}

fn question(mistake: &Mistake) -> Option<Diagnostic> {
    let (previous, found) = (mistake.token(-1), mistake.token(0));
    Some(match (previous.text, found.text) {
        ("|", ")") => {
            let start = mistake.token(-2).end();
            let alone = mended(mistake.place.text, start..found.start, "");
            let error = mistake.error(previous.range(), "expected a variable or an event after `|`");
            error.label("nothing follows this").help(format!("add the evidence, or write `{alone}`"))
        }
        (_, "|") if mistake.expects(Rule::close_paren) && !mistake.expects(Rule::group) => {
            mistake.mend(previous.end()..found.end(), ",", "there can be only one `|`, with all the evidence after it")
        }
        ("P", "[" | "{") => mistake.error(found.range(), "`P` takes round brackets").help("write it like `P(+S | +J)`"),
        (_, "is") if mistake.expects(Rule::equals_sign) => {
            mistake.mend(found.range(), "=", "`is` starts a row; here it is written `=`")
        }
        (_, "not") if mistake.token(1).text == "in" => mistake
            .error(found.range(), "`not` goes before the whole comparison")
            .help("write it like `not W in {sunny, cloudy}`"),
        _ => return None,
    })
}

/// Two things side by side.
fn missing_separator(mistake: &Mistake) -> Option<Diagnostic> {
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
    let is_product =
        previous.text == ")" || found.text == "(" || (between.is_empty() && previous.kind == TokenKind::Number);
    let is_list = mistake.open_bracket().is_some() || mistake.rule == Rule::row;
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

pub fn foreign_comment(span: Span, opening: &str) -> Diagnostic {
    Diagnostic::error(Code::Syntax, span, format!("a comment starts with `#`, not `{opening}`"))
        .help("write `#` instead; the comment runs to the end of the line")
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

fn decimal_comma(place: Place, comma: Range<usize>) -> Diagnostic {
    Diagnostic::error(Code::Syntax, place.span(comma.clone()), "decimals are written with a point, not a comma")
        .help(format!("write `{}`", mended(place.text, comma, ".")))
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
