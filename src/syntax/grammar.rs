//! The parser that pest generates, and a cursor over what it finds.

use std::ops::Range;

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::{Pair, Pairs};

use crate::diagnostic::{Code, Diagnostic, Fallible};
use crate::limits::NESTING;
use crate::source::{FileId, Span};

#[derive(pest_derive::Parser)]
#[grammar = "grammar/bnl.pest"]
struct Grammar;

/// How far a piece could be read, and what could have come next.
pub struct Stuck {
    pub at: usize,
    pub expected: Vec<Rule>,
}

pub fn pairs(rule: Rule, text: &str) -> Result<Pairs<'_, Rule>, Stuck> {
    Grammar::parse(rule, text).map_err(|error| {
        let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
        match error.variant {
            ErrorVariant::ParsingError { positives, .. } => Stuck { at, expected: positives },
            ErrorVariant::CustomError { .. } => Stuck { at, expected: Vec::new() },
        }
    })
}

/// The text of a piece, and where it lies in its file.
#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub file: FileId,
    pub offset: usize,
    pub text: &'a str,
}

impl<'a> Place<'a> {
    pub fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.file, self.offset + range.start..self.offset + range.end)
    }

    pub fn whole(&self) -> Span {
        self.span(0..self.text.len())
    }

    /// The inverse of [`Place::span`].
    pub fn range(&self, span: Span) -> Range<usize> {
        span.range().start - self.offset..span.range().end - self.offset
    }

    pub fn snippet(self, span: Span) -> &'a str {
        &self.text[self.range(span)]
    }
}

/// The pairs of one level of a piece, taken from left to right.
pub struct Cursor<'a> {
    pub place: Place<'a>,
    /// The rule of the next pair, and `EOI` after the last.
    pub rule: Rule,
    /// Whether commas make the lists of a `_|_` here.
    pub has_separation: bool,
    next: Option<Pair<'a, Rule>>,
    later: Pairs<'a, Rule>,
    /// How many more levels may be nested.
    room: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(place: Place<'a>, mut pairs: Pairs<'a, Rule>, room: usize) -> Cursor<'a> {
        let next = pairs.next();
        let rule = next.as_ref().map_or(Rule::EOI, Pair::as_rule);
        Cursor { place, rule, has_separation: false, next, later: pairs, room }
    }

    /// The span of the next pair.
    pub fn span(&self) -> Span {
        let end = self.place.text.len();
        self.place.span(self.next.as_ref().map_or(end..end, |pair| pair.as_span().start()..pair.as_span().end()))
    }

    /// Steps over the next pair, and gives its span.
    pub fn take(&mut self) -> Span {
        let span = self.span();
        self.advance();
        span
    }

    /// Steps over the next pair if it is of this rule.
    pub fn eat(&mut self, rule: Rule) -> bool {
        let is_next = self.rule == rule;
        if is_next {
            self.advance();
        }
        is_next
    }

    /// Steps over the next pair, and gives a cursor over what it holds.
    pub fn enter(&mut self) -> Fallible<Cursor<'a>> {
        let room = self.room_inside()?;
        let pairs = self.advance().map_or_else(|| self.later.clone(), Pair::into_inner);
        Ok(Cursor::new(self.place, pairs, room))
    }

    /// Steps over an operator, and reads what is nested under it.
    pub fn under_operator<T>(&mut self, read: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        self.room = self.room_inside()?;
        self.advance();
        let result = read(self);
        self.room += 1;
        result
    }

    pub fn has_ahead(&self, rule: Rule) -> bool {
        self.rule == rule || self.later.clone().any(|pair| pair.as_rule() == rule)
    }

    fn room_inside(&self) -> Fallible<usize> {
        self.room.checked_sub(1).ok_or_else(|| too_deep(self.span()).into())
    }

    fn advance(&mut self) -> Option<Pair<'a, Rule>> {
        let taken = std::mem::replace(&mut self.next, self.later.next());
        self.rule = self.next.as_ref().map_or(Rule::EOI, Pair::as_rule);
        taken
    }
}

pub fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error(Code::TooLarge, span, format!("this is nested more than {NESTING} levels deep"))
        .label(format!("level {}", NESTING + 1))
        .help("blocks, brackets, signs, `not` and `^` each add a level; name an inner part with `let` or `param`")
}
