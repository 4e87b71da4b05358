//! All that grading takes from a student's file: answers, and the declarations in solutions.

use rustc_hash::FxHashMap;

use super::given::pair_count;
use super::key::{Key, Problem, Slot, Step, bound_name};
use super::statement::{flattened, placeholder};
use crate::diagnostic::Diagnostic;
use crate::limits::SUBMISSION_EDGES;
use crate::phrase;
use crate::session::Script;
use crate::source::{Sources, Span};
use crate::syntax::Keyword;
use crate::syntax::ast::{Block, Broken, Expression, Meant, Statement, StatementKind};

pub struct Submission<'a> {
    /// For each of the key's problems.
    pub work: Vec<Work<'a>>,
    /// For each of the key's slots: the declarations, or the mistake that rules them out.
    pub solutions: Vec<Result<Vec<Statement>, String>>,
    /// The titles of problems that the key does not have.
    pub strays: Vec<&'a str>,
}

#[derive(Default)]
pub struct Work<'a> {
    pub is_present: bool,
    /// By name, each that is not `?`, or what is wrong with its syntax.
    pub answers: FxHashMap<&'a str, Vec<Result<&'a Expression, String>>>,
    blocks: Vec<&'a Block>,
}

impl<'a> Submission<'a> {
    pub fn new(key: &Key, script: &'a Script, sources: &Sources) -> Submission<'a> {
        let work = key.problems.iter().map(|_| Work::default()).collect();
        let mut reader = Reader { key, sources, diagnostics: &script.diagnostics, work, strays: Vec::new() };
        reader.work[0].is_present = true;
        reader.statements(&script.statements, Some(0), false);
        let solutions = (0..key.problems.len()).flat_map(|problem| reader.solutions(problem));
        let mut solutions: Vec<_> = solutions.collect();
        solutions.sort_by_key(|(slot, _)| *slot);
        Submission {
            solutions: solutions.into_iter().map(|(_, solution)| solution).collect(),
            work: reader.work,
            strays: reader.strays,
        }
    }
}

struct Reader<'a, 'key> {
    key: &'key Key,
    sources: &'key Sources,
    diagnostics: &'a [Diagnostic],
    work: Vec<Work<'a>>,
    strays: Vec<&'a str>,
}

impl<'a> Reader<'a, '_> {
    /// A missing `}` puts problems inside blocks where they do not belong, so every block is searched for them.
    fn statements(&mut self, statements: &'a [Statement], problem: Option<usize>, is_in_solution: bool) {
        let mut just_closed = None;
        for statement in statements {
            match (&statement.kind, problem) {
                (StatementKind::Problem(title, block), _) => {
                    let found = self.find(&title.text, problem);
                    match found {
                        Some(index) => self.work[index].is_present = true,
                        None => self.strays.push(&title.text),
                    }
                    self.statements(&block.statements, found, false);
                    just_closed = found;
                }
                (StatementKind::Solution(block), _) => {
                    if let Some(index) = problem.filter(|_| !is_in_solution) {
                        self.work[index].blocks.push(block);
                    }
                    self.statements(&block.statements, problem, true);
                }
                (StatementKind::Answer(name, Some(value)), Some(index)) => {
                    let index = self.asker(&name.text, index, just_closed);
                    self.work[index].answers.entry(&name.text).or_default().push(Ok(value));
                }
                (StatementKind::Broken(Broken { meant: Meant::Answer, names }), Some(index)) if !names.is_empty() => {
                    let mistake = self.syntax_error(statement.span);
                    self.work[index].answers.entry(&names[0].text).or_default().push(Err(mistake));
                }
                _ => {}
            }
        }
    }

    /// The problem that an answer is for. A `}` too many leaves it just after its own, and one too few inside another.
    fn asker(&self, name: &str, here: usize, just_closed: Option<usize>) -> usize {
        let asks = |&index: &usize| self.key.problems[index].asks.iter().any(|(asked, _)| asked == name);
        if self.diagnostics.is_empty() {
            return here;
        }
        [Some(here), just_closed, self.key.problems[here].parent].into_iter().flatten().find(asks).unwrap_or(here)
    }

    /// Of the key's problems with this title, the first that is not taken, and if possible one in the same place.
    fn find(&self, title: &str, parent: Option<usize>) -> Option<usize> {
        let plain = |title: &str| title.split_whitespace().collect::<String>().to_lowercase();
        let (problems, wanted) = (&self.key.problems, plain(title));
        let namesakes = (1..problems.len()).filter(|&index| plain(&problems[index].title) == wanted);
        namesakes.min_by_key(|&index| {
            (problems[index].parent != parent, self.work[index].is_present, problems[index].title != title)
        })
    }

    /// Blocks fill a problem's slots in order, and the last slot takes any that are left over.
    fn solutions(&self, problem: usize) -> Vec<(usize, Result<Vec<Statement>, String>)> {
        let slots: Vec<_> = self.key.slots.iter().enumerate().filter(|(_, slot)| slot.problem == problem).collect();
        let mut blocks: Vec<_> = self.work[problem].blocks.iter().map(|block| flattened(block)).collect();
        if blocks.len() > slots.len() {
            blocks.retain(|parts| parts.iter().any(|part| self.counts(part)));
        }
        let mut blocks = blocks.into_iter();
        let fill = |(position, &(index, slot)): (usize, &(usize, &Slot))| {
            let share = if position + 1 == slots.len() { usize::MAX } else { 1 };
            (index, self.declarations(&blocks.by_ref().take(share).flatten().collect::<Vec<_>>(), index, slot))
        };
        slots.iter().enumerate().map(fill).collect()
    }

    /// Questions between the declarations are not run, but still part them into groups.
    fn declarations(&self, parts: &[&Statement], index: usize, slot: &Slot) -> Result<Vec<Statement>, String> {
        let first = parts.iter().position(|part| self.counts(part)).unwrap_or(parts.len());
        let end = parts.iter().rposition(|part| self.counts(part)).map_or(first, |last| last + 1);
        if parts.iter().map(|part| edge_count(part)).sum::<usize>() > SUBMISSION_EDGES {
            return Err(format!("the solution has more than {}", phrase::count(SUBMISSION_EDGES, "edge")));
        }
        let mut declarations = Vec::new();
        for &part in &parts[first..end] {
            let mistake = |what: String| Err(format!("line {}: {what}", self.sources.line(part.span)));
            match &part.kind {
                _ if !self.counts(part) => declarations.push(placeholder(part.span)),
                StatementKind::Broken(_) => return Err(self.syntax_error(part.span)),
                StatementKind::Use(_) => return mistake("`use` is not allowed in a solution".into()),
                _ => match slot.given.changed_by(part).into_iter().min() {
                    None => declarations.push(part.clone()),
                    Some(_) if self.is_restated(part, index) => {}
                    Some(given) => return mistake(format!("this changes {given}, which is given")),
                },
            }
        }
        Ok(declarations)
    }

    /// Whether it is a declaration, or broken in a way that may have been meant as one.
    fn counts(&self, statement: &Statement) -> bool {
        match statement.kind {
            StatementKind::Broken(Broken { meant: Meant::Let | Meant::Answer, .. }) => false,
            StatementKind::Broken(Broken { meant: Meant::Other, .. }) => {
                Keyword::starting(self.sources.snippet(statement.span)).is_none()
            }
            StatementKind::Broken(_) => true,
            _ => statement.is_declaration(),
        }
    }

    /// Whether it only repeats a given declaration word for word.
    fn is_restated(&self, statement: &Statement, slot: usize) -> bool {
        let words = |statement: &Statement| self.sources.snippet(statement.span).split_whitespace().collect::<String>();
        let sees_slot = |problem: &&Problem| problem.checks.iter().any(|(_, slots)| slots.contains(&slot));
        let steps = self.key.problems.iter().find(sees_slot).into_iter().flat_map(|problem| &problem.steps);
        let mut above = steps.take_while(|step| !matches!(step, Step::Fill(filled) if *filled == slot));
        let written = words(statement);
        above.any(|step| matches!(step, Step::Keep(given) if bound_name(given).is_none() && words(given) == written))
    }

    /// The first diagnostic from a broken statement on.
    fn syntax_error(&self, statement: Span) -> String {
        let start = statement.range().start;
        let next = self.diagnostics.partition_point(|diagnostic| diagnostic.primary.span.range().start < start);
        match self.diagnostics.get(next) {
            Some(diagnostic) => describe(diagnostic, self.sources),
            None => format!(
                "line {}: cannot read `{}`",
                self.sources.line(statement),
                phrase::excerpt(self.sources.snippet(statement))
            ),
        }
    }
}

pub fn describe(diagnostic: &Diagnostic, sources: &Sources) -> String {
    format!("line {}: {}", sources.line(diagnostic.primary.span), diagnostic.message)
}

fn edge_count(statement: &Statement) -> usize {
    match &statement.kind {
        StatementKind::Edges(edges) | StatementKind::RemoveEdges(edges) => pair_count(edges),
        _ => 0,
    }
}
