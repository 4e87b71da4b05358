//! A short cut past the grammar for the rows that large tables are made of: `low, "5-12": 0.25, 0.75`,
//! `low: high = 0.25, mid = 0.75` and `low: is high`. Anything else, and so every mistake, is left to the grammar.

use super::ast::{Comparator, Expression, ExpressionKind, Keys, Row, RowBody};
use super::grammar::Place;
use super::literal;
use crate::model::spelling::RESERVED;

/// The tree that the grammar would give, if the piece is such a row.
pub fn row(place: Place) -> Option<Row> {
    let mut cursor = Cursor { place, at: 0 };
    let keys = cursor.list(Cursor::atom, 2)?;
    cursor.eat(b": ").then_some(())?;
    let commas = cursor.rest().iter().filter(|&&byte| byte == b',').count();
    let body = match cursor.eat(b"is ") {
        true => RowBody::Is(cursor.atom()?),
        false => RowBody::Entries(cursor.list(Cursor::entry, commas + 1)?),
    };
    let row = Row { span: place.whole(), keys: Keys::Listed(keys), body };
    cursor.rest().is_empty().then_some(row)
}

struct Cursor<'a> {
    place: Place<'a>,
    at: usize,
}

impl<'a> Cursor<'a> {
    /// A comma needs a space after it, because `0,5` may be meant as one number.
    fn list(&mut self, item: impl Fn(&mut Self) -> Option<Expression>, expected: usize) -> Option<Vec<Expression>> {
        let mut items = Vec::with_capacity(expected);
        items.push(item(self)?);
        while self.eat(b", ") {
            items.push(item(self)?);
        }
        Some(items)
    }

    fn entry(&mut self) -> Option<Expression> {
        let first = self.atom()?;
        if !self.eat(b" = ") {
            return Some(first);
        }
        let value = self.atom()?;
        let span = first.span.to(value.span);
        Some(Expression { span, kind: ExpressionKind::Comparison(first.into(), vec![(Comparator::Is, value)]) })
    }

    /// A name, a decimal, or a string without escapes, all in ASCII.
    fn atom(&mut self) -> Option<Expression> {
        let (start, text) = (self.at, self.place.text);
        let kind = match self.rest().first()? {
            b'0'..=b'9' => {
                self.pass(u8::is_ascii_digit);
                if matches!(self.rest(), [b'.', b'0'..=b'9', ..]) {
                    self.at += 1;
                    self.pass(u8::is_ascii_digit);
                }
                if matches!(self.rest(), [b'e', b'-', b'0'..=b'9', ..]) {
                    self.at += 2;
                    self.pass(u8::is_ascii_digit);
                }
                ExpressionKind::Number(literal::number(&text[start..self.at])?)
            }
            b'"' => {
                self.at += 1;
                let inside = self.pass(|byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\'));
                self.at += self.rest().starts_with(b"\"").then_some(1)?;
                ExpressionKind::String(inside.into())
            }
            _ => {
                let name = self.pass(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
                (!name.is_empty() && !RESERVED.contains(&name)).then(|| ExpressionKind::Name(name.into()))?
            }
        };
        Some(Expression { span: self.place.span(start..self.at), kind })
    }

    /// Passes a mark, and any spaces after it.
    fn eat<const LENGTH: usize>(&mut self, mark: &[u8; LENGTH]) -> bool {
        let is_next = self.rest().first_chunk() == Some(mark);
        if is_next {
            self.at += LENGTH;
            self.pass(|byte| *byte == b' ');
        }
        is_next
    }

    fn pass(&mut self, is_part: impl Fn(&u8) -> bool) -> &'a str {
        let start = self.at;
        self.at += self.rest().iter().take_while(|byte| is_part(byte)).count();
        &self.place.text[start..self.at]
    }

    fn rest(&self) -> &'a [u8] {
        &self.place.text.as_bytes()[self.at..]
    }
}

#[cfg(test)]
mod tests {
    use crate::limits::NESTING;
    use crate::source::Sources;
    use crate::syntax::grammar::{self, Cursor, Place, Rule};
    use crate::testing::Random;

    #[test]
    fn the_short_cut_gives_what_the_grammar_gives() {
        let atoms = [
            "a", "_b1", "0", "0.25", "007", "\"x, y\"", "\"\"", "_", "rest", "else", "1.", "2e3", "1.5e-7", "is a",
            "5%", "é", "\"\\n\"",
        ];
        let marks = [", ", ",   ", " = ", ": ", ", ", ",", " == ", " ", ""];
        let (file, mut random, mut taken) = (Sources::default().add("", ""), Random::new(3), 0);
        for _ in 0..20_000 {
            let (length, mut text) = (random.below(4), format!("{}: ", atoms[random.below(atoms.len())]));
            for _ in 0..length {
                text.extend([atoms[random.below(atoms.len())], marks[random.below(marks.len())]]);
            }
            let text = text + atoms[random.below(atoms.len())];
            let place = Place { file, offset: 7, text: &text };
            let Some(short) = super::row(place) else { continue };
            let long =
                grammar::pairs(Rule::row, &text).ok().and_then(|pairs| Cursor::new(place, pairs, NESTING).row().ok());
            assert_eq!(format!("{:?}", Some(short)), format!("{long:?}"), "{text}");
            taken += 1;
        }
        assert!(taken > 1000);
    }
}
