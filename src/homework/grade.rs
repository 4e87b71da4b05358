//! Marks one submission. Its notes are fit to pass on: they say what went wrong, and never what would be right.

use std::ops::ControlFlow;
use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::answer::{Expected, Fault};
use super::key::{Key, Problem, Step, bound_name};
use super::submission::{Submission, Work, describe};
use crate::diagnostic::{Code, Diagnostic};
use crate::monitor::Monitor;
use crate::phrase;
use crate::record::RecordKind;
use crate::session::{Input, Script, Session};
use crate::source::{FileId, Span};
use crate::syntax::Dialect;
use crate::syntax::ast::{Block, Name, Statement, StatementKind};

/// A longer note is cut, since it may quote the submission.
const LONGEST_NOTE: usize = 200;

pub struct Grade {
    /// For each of [`Key::columns`].
    pub marks: Vec<usize>,
    pub notes: Vec<String>,
}

impl Key {
    /// Each problem's assertions run apart, under a monitor of their own, so that one slow problem costs no other its
    /// marks. `monitor` is told the share of the submission's time that it is for.
    pub fn grade(&self, text: String, monitor: &dyn Fn(f64) -> Arc<dyn Monitor>) -> Grade {
        if text.contains('\0') {
            return self.no_marks("the file is not plain UTF-8 text");
        } else if text.trim().is_empty() {
            return self.no_marks("the file is empty");
        }
        let mut session = self.session.fork(monitor(1.0));
        let mut script = session.parse([Input::Text { name: "submission".into(), text, dialect: Dialect::Script }]);
        script.diagnostics.sort_by_key(|diagnostic| diagnostic.primary.span);
        let submission = Submission::new(self, &script, session.sources());
        let share = 1.0 / self.problems.iter().filter(|problem| !problem.checks.is_empty()).count().max(1) as f64;
        let mut grade = Grade { marks: Vec::new(), notes: Vec::new() };
        for ((index, problem), (title, _)) in self.marked_problems().zip(self.columns()) {
            let (work, mut notes) = (&submission.work[index], Vec::new());
            let mut marks = passed_checks(problem, &submission, &mut session.fork(monitor(share)), &mut notes);
            for (name, expected) in &problem.asks {
                match judge(name, expected, work, &mut session.fork(monitor(1.0))) {
                    Ok(()) => marks += 1,
                    Err(fault) => notes.push(format!("`{name}` {fault}")),
                }
            }
            if !notes.is_empty() {
                let notes = if work.is_present {
                    notes.iter().unique().map(|note| brief(note)).join(", ")
                } else {
                    "this problem is missing".into()
                };
                grade.notes.push(format!("{title}: {notes}"));
            }
            grade.marks.push(marks);
        }
        if !grade.notes.is_empty() {
            let first = script.diagnostics.iter().find(|diagnostic| diagnostic.is_error());
            let syntax = first.map(|first| brief(&describe(first, session.sources())));
            let untold = syntax.filter(|syntax| !grade.notes.iter().any(|note| note.contains(syntax)));
            grade.notes.extend(untold);
            grade
                .notes
                .extend(submission.strays.first().map(|title| brief(&format!("no problem is called \"{title}\""))));
        }
        grade
    }

    /// For a submission that cannot be marked at all.
    pub fn no_marks(&self, note: impl Into<String>) -> Grade {
        Grade { marks: vec![0; self.marked_problems().count()], notes: vec![note.into()] }
    }
}

/// An error goes on from the answer's name.
fn judge(name: &str, expected: &Expected, work: &Work, session: &mut Session) -> Result<(), String> {
    let answers = work.answers.get(name).ok_or("is not answered")?;
    let answers: Vec<_> =
        answers.iter().cloned().try_collect().map_err(|mistake| format!("cannot be read ({mistake})"))?;
    if !answers.iter().map(|answer| session.sources().snippet(answer.span)).all_equal() {
        return Err("has more than one answer".into());
    }
    expected.judge(answers[0], session.solver()).map_err(|fault| match fault {
        Fault::Wrong => "is wrong".into(),
        Fault::TooFewDigits => "needs at least two significant digits".into(),
        Fault::Form(wanted) => format!("has to be {wanted}"),
    })
}

/// Runs a problem's assertions on the student's network. One that sees a mistake, or no work at all, earns nothing.
fn passed_checks(problem: &Problem, submission: &Submission, session: &mut Session, notes: &mut Vec<String>) -> usize {
    let mut open = FxHashSet::default();
    for (check, slots) in &problem.checks {
        match slots.iter().map(|&slot| submission.solutions[slot].as_ref()).try_collect::<_, Vec<_>, _>() {
            Err(mistake) => notes.push(mistake.clone()),
            Ok(solutions) if solutions.iter().all(|solution| solution.is_empty()) => {
                notes.push("the `solution` block has no declarations".into())
            }
            Ok(solutions) => match taken_name(&problem.steps, &solutions) {
                Some(name) => {
                    notes.push(format!("line {}: the name `{}` is taken", session.sources().line(name.span), name.text))
                }
                None => drop(open.insert(*check)),
            },
        }
    }
    let Some(key_file) = open.iter().next().map(|check| check.file) else { return 0 };
    let program = session.check(&Script { statements: spliced(&problem.steps, submission), ..Script::default() });
    let mut troubles = program.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).cloned().collect_vec();
    let (mut passed, mut failed) = (0, 0);
    session.run_sound_steps(&program, &mut |_, record| {
        match record.kind {
            RecordKind::Assert { failure, .. } if open.contains(&record.span) => {
                *if failure.is_none() { &mut passed } else { &mut failed } += 1
            }
            RecordKind::Diagnostic(diagnostic) if diagnostic.is_error() => troubles.push(*diagnostic),
            _ => {}
        }
        ControlFlow::Continue(())
    });
    if passed + failed < open.len() {
        troubles.sort_by_key(|trouble| trouble.primary.span.file == key_file);
        notes.extend(troubles.iter().take(3).map(|trouble| trouble_note(trouble, key_file, session)));
    }
    if failed > 0 {
        notes.push(format!("the network fails {failed} of {}", phrase::count(problem.checks.len(), "check")));
    }
    passed
}

/// A name that the student declares and that the checks use for a value of their own, which it must not stand in for.
fn taken_name<'a>(steps: &[Step], solutions: &[&'a Vec<Statement>]) -> Option<&'a Name> {
    let bound =
        steps.iter().filter_map(|step| if let Step::Keep(statement) = step { bound_name(statement) } else { None });
    let bound: FxHashSet<&str> = bound.collect();
    let mut declared = solutions.iter().copied().flatten().flat_map(|statement| match &statement.kind {
        StatementKind::Var(var) => var.names.as_slice(),
        StatementKind::Param(param) => std::slice::from_ref(&param.name),
        _ => &[],
    });
    declared.find(|name| bound.contains(name.text.as_str()))
}

/// The key's statements with the student's declarations in place of its solutions.
fn spliced(steps: &[Step], submission: &Submission) -> Vec<Statement> {
    let mut statements = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        match step {
            Step::Keep(statement) => statements.push(statement.clone()),
            Step::Fill(slot) => statements.extend(submission.solutions[*slot].iter().flatten().cloned()),
            Step::Enter(title, span) => {
                let (span, inside): (Span, _) = (*span, spliced(&steps[index + 1..], submission));
                statements.push(Statement {
                    span,
                    kind: StatementKind::Problem(title.clone(), Block { span, statements: inside }),
                });
                break;
            }
        }
    }
    statements
}

fn trouble_note(trouble: &Diagnostic, key_file: FileId, session: &Session) -> String {
    match trouble.code {
        Code::Stopped => "the network is too slow to check within the time limit".into(),
        _ if trouble.primary.span.file != key_file => describe(trouble, session.sources()),
        _ => trouble.message.clone(),
    }
}

fn brief(note: &str) -> String {
    note.char_indices().nth(LONGEST_NOTE).map_or_else(|| note.into(), |(end, _)| format!("{}…", &note[..end]))
}
