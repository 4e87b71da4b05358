//! A key taken apart for marking: its problems, what each asks, and where a student's declarations go.

use rustc_hash::{FxHashMap, FxHashSet};

use super::answer::Expected;
use super::given::Given;
use super::statement::{declares, flattened, placeholder};
use crate::diagnostic::{Code, Diagnostic, Fallible};
use crate::record::{Record, RecordKind};
use crate::session::{Script, Session};
use crate::source::Span;
use crate::syntax::ast::{Block, Name, Statement, StatementKind};
use crate::syntax::{TokenKind, tokens};

pub struct Key {
    pub(super) session: Session,
    /// The script itself, and then its problems in reading order.
    pub(super) problems: Vec<Problem>,
    /// In reading order.
    pub(super) slots: Vec<Slot>,
}

#[derive(Default)]
pub(super) struct Problem {
    pub title: String,
    pub parent: Option<usize>,
    pub asks: Vec<(String, Expected)>,
    /// The assertions that are marks, each with the slots that it sees.
    pub checks: Vec<(Span, Vec<usize>)>,
    /// What has to be run for the checks, from the top of the key.
    pub steps: Vec<Step>,
}

/// A `solution` that students write too.
pub(super) struct Slot {
    pub problem: usize,
    pub given: Given,
}

#[derive(Clone)]
pub(super) enum Step {
    Keep(Statement),
    /// Where the student's declarations for a slot go.
    Fill(usize),
    /// The remaining steps are inside a problem.
    Enter(Name, Span),
}

impl Key {
    /// The session has parsed the script and declared nothing. The records are those of a run in which all went well.
    pub fn new(session: Session, script: &Script, records: Vec<Record>) -> Fallible<Key> {
        let key = Key {
            session,
            problems: vec![Problem { title: "(outside problems)".into(), ..Problem::default() }],
            slots: Vec::new(),
        };
        let asks = records.into_iter().filter(|record| matches!(record.kind, RecordKind::Ask { .. }));
        let mut reader = Reader { key, answers: asks.map(|record| (record.span, record.kind)).collect() };
        reader.problem(0, &script.statements, Above::default())?;
        Ok(reader.key)
    }

    /// The title and the marks of each problem that has any. A title that is repeated gets a number.
    pub fn columns(&self) -> Vec<(String, usize)> {
        // The table of marks has these columns of its own.
        let mut seen = FxHashMap::from_iter(["submission", "marks", "out_of", "notes"].map(|name| (name, 1)));
        let mut columns = Vec::new();
        for (_, problem @ Problem { title, .. }) in self.marked_problems() {
            let uses = *seen.entry(title).and_modify(|uses| *uses += 1).or_insert(1);
            columns.push((if uses == 1 { title.clone() } else { format!("{title} ({uses})") }, problem.marks()));
        }
        columns
    }

    pub(super) fn marked_problems(&self) -> impl Iterator<Item = (usize, &Problem)> {
        self.problems.iter().enumerate().filter(|(_, problem)| problem.marks() > 0)
    }
}

impl Problem {
    fn marks(&self) -> usize {
        self.asks.len() + self.checks.len()
    }
}

struct Reader {
    key: Key,
    answers: FxHashMap<Span, RecordKind>,
}

/// What a statement has above it.
#[derive(Clone, Default)]
struct Above {
    steps: Vec<Step>,
    slots: Vec<usize>,
    given: Given,
}

impl Reader {
    fn problem(&mut self, index: usize, statements: &[Statement], mut above: Above) -> Fallible<()> {
        for statement in statements {
            match &statement.kind {
                StatementKind::Problem(title, block) => {
                    let mut inner = above.clone();
                    inner.steps.push(Step::Enter(title.clone(), statement.span));
                    let problem = Problem { title: title.text.clone(), parent: Some(index), ..Problem::default() };
                    self.key.problems.push(problem);
                    self.problem(self.key.problems.len() - 1, &block.statements, inner)?;
                }
                StatementKind::Solution(block) => {
                    self.solution(index, block, &mut above);
                    continue;
                }
                StatementKind::Ask(name, _) => {
                    let expected = self.expected(statement.span)?;
                    self.key.problems[index].asks.push((name.text.clone(), expected));
                }
                StatementKind::Assert(_) if !above.slots.is_empty() => {
                    self.key.problems[index].checks.push((statement.span, above.slots.clone()));
                }
                _ if statement.is_declaration() => above.given.declare(statement, &mut self.key.session),
                _ => {}
            }
            let is_wanted = statement.is_declaration()
                || matches!(statement.kind, StatementKind::Assert(_))
                || bound_name(statement).is_some();
            above.steps.push(Step::Keep(if is_wanted { statement.clone() } else { placeholder(statement.span) }));
        }
        self.key.problems[index].steps = self.needed(above.steps, &self.key.problems[index].checks);
        Ok(())
    }

    /// A solution's own declarations give way to the student's. Its `let`s stay, since assertions may use them.
    fn solution(&mut self, problem: usize, block: &Block, above: &mut Above) {
        let parts = flattened(block);
        let last_declaration = parts.iter().rposition(|part| part.is_declaration());
        for (position, &part) in parts.iter().enumerate() {
            if part.is_declaration() {
                above.given.open(part);
            } else if bound_name(part).is_some() {
                above.steps.push(Step::Keep(part.clone()));
            } else if Some(position) > last_declaration
                || !parts[..position].iter().any(|earlier| earlier.is_declaration())
            {
                above.steps.push(Step::Keep(placeholder(part.span)));
            }
            if Some(position) == last_declaration {
                above.steps.push(Step::Fill(self.key.slots.len()));
            }
        }
        if declares(block) {
            above.slots.push(self.key.slots.len());
            self.key.slots.push(Slot { problem, given: above.given.clone() });
        }
    }

    fn expected(&mut self, ask: Span) -> Fallible<Expected> {
        let expected = match self.answers.remove(&ask) {
            Some(RecordKind::Ask { value, within, .. }) => Expected::new(value, within),
            _ => None,
        };
        expected.ok_or_else(|| {
            let help = "ask for a number, true or false, a set, a list, a table or an assignment, \
                        such as `P(+S)` or `mean(T)`";
            Diagnostic::error(Code::Type, ask, "no `answer` could be written for this `ask`").help(help).into()
        })
    }

    /// Leaves out what follows the last check, other problems' assertions, and each `let` that nothing kept mentions.
    fn needed(&self, mut steps: Vec<Step>, checks: &[(Span, Vec<usize>)]) -> Vec<Step> {
        let is_check = |span: Span| checks.binary_search_by_key(&span, |(check, _)| *check).is_ok();
        let last = steps.iter().rposition(|step| matches!(step, Step::Keep(statement) if is_check(statement.span)));
        steps.truncate(last.map_or(0, |last| last + 1));
        let mut mentioned = FxHashSet::default();
        for step in steps.iter_mut().rev() {
            let Step::Keep(statement) = step else { continue };
            if is_check(statement.span) || bound_name(statement).is_some_and(|name| mentioned.contains(name)) {
                let names = tokens(self.key.session.sources().snippet(statement.span))
                    .filter(|token| token.kind == TokenKind::Name);
                mentioned.extend(names.map(|name| name.text.trim_matches('`')));
            } else if !statement.is_declaration() {
                *statement = placeholder(statement.span);
            }
        }
        steps
    }
}

/// The name that a `let` or an `ask` gives.
pub(super) fn bound_name(statement: &Statement) -> Option<&str> {
    match &statement.kind {
        StatementKind::Let(name, _) | StatementKind::Ask(name, _) => Some(&name.text),
        _ => None,
    }
}
