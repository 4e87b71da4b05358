//! Mathematics as MathML.

use itertools::Itertools;

use crate::escape::markup;
use crate::explain::Math;
use crate::model::spelling::is_name_part;
use crate::render::{Style, number};

/// Browsers do not break a line inside a formula, so each outermost term or factor is one of its own.
pub fn breakable(math: &Math, style: Style) -> String {
    match math {
        Math::Words(words) => markup(words).into_owned(),
        _ => {
            pieces(math, style).iter().map(|piece| format!("<math displaystyle=\"true\">{piece}</math>")).join("<wbr>")
        }
    }
}

fn pieces(math: &Math, style: Style) -> Vec<String> {
    let joined = |parts: &[Math], between: &str| {
        let mut all: Vec<String> = Vec::new();
        for part in parts {
            if let Some(last) = all.last_mut() {
                *last += between;
            }
            all.extend(pieces(part, style));
        }
        all
    };
    match math {
        Math::Symbol(text) => vec![symbol(text)],
        Math::Words(words) => vec![format!("<mtext>{}</mtext>", markup(words))],
        Math::Number(value) => vec![numeral(&number::in_working(value, style.digits))],
        Math::Answer(value) => {
            let exact =
                number::fraction(value, style.digits).map(|fraction| format!("<mo>=</mo>{}", numeral(&fraction)));
            let decimal = numeral(&number::decimal(value, style.digits));
            vec![format!("<mrow class=\"result\">{decimal}</mrow>{}", exact.unwrap_or_default())]
        }
        Math::Row(parts) => joined(parts, "<mspace width=\"0.2em\"></mspace>"),
        Math::Joined(sign, parts) => joined(parts, &format!("<mo form=\"infix\">{}</mo>", markup(&sign.to_string()))),
        Math::Quotient(above, below) => {
            let [above, below] = [above, below].map(|part| pieces(part, style).concat());
            vec![format!("<mfrac><mrow>{above}</mrow><mrow>{below}</mrow></mfrac>")]
        }
        Math::SumOver(under) => vec![format!("<munder><mo>∑</mo><mrow>{}</mrow></munder>", symbol(under))],
        Math::Vector(entries) => {
            let mut inside = joined(entries, "<mo separator=\"true\">,</mo>");
            inside.first_mut().into_iter().for_each(|first| first.insert_str(0, &operator("⟨")));
            inside.last_mut().into_iter().for_each(|last| *last += &operator("⟩"));
            inside
        }
    }
}

fn numeral(text: &str) -> String {
    let text = text.replace('-', "−");
    if let Some((above, below)) = text.split_once('/') {
        return format!("<mfrac><mn>{above}</mn><mn>{below}</mn></mfrac>");
    }
    match text.split_once('e').filter(|_| !text.contains(' ')) {
        Some((digits, power)) => format!("<mn>{digits}</mn><mo>·</mo><msup><mn>10</mn><mn>{power}</mn></msup>"),
        None => format!("<mn>{text}</mn>"),
    }
}

/// Notation such as `P(+J | A)` or `f1(B, A)`, split into names, numbers and signs.
fn symbol(text: &str) -> String {
    let mut set = String::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '"' | '`' => rest[1..].find(first).map_or(rest.len(), |end| end + 2),
            _ if rest.starts_with("_|_") => 3,
            _ if rest.starts_with("->") || rest.starts_with("<-") => 2,
            '<' | '>' | '!' if rest[1..].starts_with('=') => 2,
            _ if is_name_part(first) => {
                rest.find(|next: char| !is_name_part(next) && !next.is_numeric() && next != '.').unwrap_or(rest.len())
            }
            _ => first.len_utf8(),
        };
        let (token, after) = rest.split_at(length);
        set += &self::token(token, after);
        rest = after.trim_start();
    }
    format!("<mrow>{set}</mrow>")
}

fn token(token: &str, after: &str) -> String {
    let spaced = |sign: &str| format!("<mo lspace=\"0.25em\" rspace=\"0.25em\" stretchy=\"false\">{sign}</mo>");
    let factor = token.strip_prefix('f').filter(|index| index.parse::<usize>().is_ok() && after.starts_with('('));
    match token {
        _ if let Some(index) = factor => format!("<msub><mi>f</mi><mn>{index}</mn></msub>"),
        "_|_" => spaced("⊥"),
        "->" => spaced("→"),
        "<-" => spaced("←"),
        "<=" => spaced("≤"),
        ">=" => spaced("≥"),
        "!=" => spaced("≠"),
        "|" | "and" | "or" | "not" | "in" => spaced(token),
        // With no space after it, a sign belongs to an event such as `+S`.
        "+" | "-" if !after.starts_with(' ') => {
            format!("<mo lspace=\"0\" rspace=\"0\">{}</mo>", token.replace('-', "−"))
        }
        _ if token.starts_with(|first: char| first.is_ascii_digit()) => format!("<mn>{}</mn>", markup(token)),
        _ if token.starts_with(|first| is_name_part(first) || first == '"' || first == '`') => {
            format!("<mi>{}</mi>", markup(token))
        }
        _ => operator(token),
    }
}

fn operator(sign: &str) -> String {
    format!("<mo stretchy=\"false\">{}</mo>", markup(sign))
}
