//! Any text as a list of tokens, for wording errors, colouring and completing.

use std::ops::Range;

use super::grammar::{self, Rule};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// With or without backticks.
    Name,
    Reserved,
    Number,
    String,
    /// A string or a name in backticks that is never closed.
    Unclosed,
    Symbol,
    Comment,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end()
    }
}

pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    grammar::pairs(Rule::tokens, text).into_iter().flatten().map(|pair| {
        let kind = match pair.as_rule() {
            Rule::name | Rule::quoted_name => TokenKind::Name,
            Rule::word => TokenKind::Reserved,
            Rule::number => TokenKind::Number,
            Rule::string => TokenKind::String,
            Rule::unclosed => TokenKind::Unclosed,
            Rule::comment => TokenKind::Comment,
            _ => TokenKind::Symbol,
        };
        Token { kind, text: pair.as_str(), start: pair.as_span().start() }
    })
}

pub fn without_comments(text: &str) -> String {
    if !text.contains('#') {
        return text.into();
    }
    let mut kept = String::new();
    let mut from = 0;
    for comment in tokens(text).filter(|token| token.kind == TokenKind::Comment) {
        let before = text[from..comment.start].trim_end_matches([' ', '\t']);
        // A comment on a line of its own takes the line with it.
        kept += before.strip_suffix('\n').unwrap_or(before).trim_end_matches('\r');
        from = comment.end();
    }
    kept + &text[from..]
}
