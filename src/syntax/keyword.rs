//! The words that start statements.

use super::ast::Meant;
use super::grammar::Rule;
use super::scanner;
use crate::model::spelling::is_name_part;
use crate::phrase;

#[derive(Debug)]
pub struct Keyword {
    pub word: &'static str,
    pub(super) rule: Rule,
    pub(super) meant: Meant,
    /// Shown where nothing more exact can be said of a mistake.
    pub(super) example: &'static str,
}

const fn keyword(word: &'static str, rule: Rule, meant: Meant, example: &'static str) -> Keyword {
    Keyword { word, rule, meant, example }
}

pub static KEYWORDS: [Keyword; 18] = [
    keyword("query", Rule::query, Meant::Other, "`query P(+S | +J)`"),
    keyword("var", Rule::var, Meant::Var, "`var S`, `var W { sunny, rainy } \"Weather\"` or `var T: real`"),
    keyword("cpt", Rule::cpt, Meant::Table, "`cpt S { 0.1 }` or `cpt L | J { yes: 0.5; no: 0.05 }`"),
    keyword("assert", Rule::assert, Meant::Other, "`assert P(+S) == 0.1` or `assert S _|_ R | J`"),
    keyword("let", Rule::binding, Meant::Let, "`let before = P(+S | +J)`"),
    keyword("param", Rule::param, Meant::Param, "`param q = 0.2` or `param q = 0.2 in [0, 1]`"),
    keyword("joint", Rule::joint, Meant::Table, "`joint A, B { yes, yes: 0.1; yes, no: 0.2; else: 0.35 }`"),
    keyword("use", Rule::import, Meant::Network, "`use \"alarm.bif\"`"),
    keyword("remove", Rule::remove, Meant::Network, "`remove S -> A` or `remove A`"),
    keyword("reorder", Rule::reorder, Meant::Network, "`reorder M, J, A`"),
    keyword("text", Rule::text, Meant::Other, "`text \"Storms are rare.\"`"),
    keyword("explain", Rule::explain, Meant::Other, "`explain P(+S | +J)` or `explain S _|_ R | J`"),
    keyword("draw", Rule::draw, Meant::Other, "`draw` or `draw S _|_ R | J`"),
    keyword("plot", Rule::plot, Meant::Other, "`plot P(S | +J)` or `plot 2^n for n in [1, 10]`"),
    keyword("problem", Rule::problem, Meant::Other, "`problem \"Title\" { … }`"),
    keyword("solution", Rule::solution, Meant::Other, "`solution { … }`"),
    keyword("ask", Rule::binding, Meant::Let, "`ask storm = P(+S | +A)`"),
    keyword("answer", Rule::answer, Meant::Answer, "`answer storm = 0.84`"),
];

/// What other languages, and first guesses, call some statements.
const SYNONYMS: [(&str, &[&str]); 6] = [
    ("var", &["variable", "variables", "node", "nodes"]),
    ("cpt", &["table", "cpd", "prob", "probability"]),
    ("query", &["print", "show", "compute"]),
    ("use", &["import", "include", "load"]),
    ("param", &["parameter", "const"]),
    ("remove", &["delete", "del", "drop"]),
];

impl Keyword {
    /// The keyword of the statement at the start of the text. Before an arrow or a comma, the word is a variable.
    pub fn starting(text: &str) -> Option<&'static Keyword> {
        let (word, after) = first_word(text);
        let keyword = Keyword::named(word)?;
        let after = after.trim_start_matches(scanner::is_space);
        (!after.starts_with(',') && !scanner::starts_with_arrow(after)).then_some(keyword)
    }

    /// The keyword that a word is most probably a slip for.
    pub(super) fn resembling(word: &str) -> Option<&'static Keyword> {
        let lower_case = word.to_lowercase();
        let synonym = SYNONYMS.iter().find(|(_, others)| others.contains(&lower_case.as_str())).map(|(word, _)| *word);
        Keyword::named(synonym.or_else(|| phrase::nearest(word, KEYWORDS.iter().map(|keyword| keyword.word)))?)
    }

    fn named(word: &str) -> Option<&'static Keyword> {
        KEYWORDS.iter().find(|keyword| keyword.word == word)
    }

    pub(super) fn has_block(&self) -> bool {
        matches!(self.rule, Rule::cpt | Rule::joint | Rule::problem | Rule::solution)
    }
}

/// The name characters that the text starts with, and what follows them.
pub(super) fn first_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|character| !is_name_part(character)).unwrap_or(text.len()))
}
