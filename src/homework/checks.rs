//! Runs a problem's assertions on the network that a student has declared.

use std::ops::ControlFlow;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::key::{Problem, Step, bound_name};
use super::submission::{Submission, describe};
use crate::diagnostic::{Code, Diagnostic};
use crate::phrase;
use crate::record::RecordKind;
use crate::session::{Script, Session};
use crate::source::FileId;
use crate::syntax::ast::{Block, Name, Statement, StatementKind};

/// The errors of one problem that its notes tell of.
const NOTED_ERRORS: usize = 3;

/// How many of them hold. The notes are told why the others do not.
pub fn passed(problem: &Problem, submission: &Submission, session: &mut Session, notes: &mut Vec<String>) -> usize {
    let mut open = FxHashSet::default();
    for (check, slots) in &problem.checks {
        match may_count(problem, slots, submission, session) {
            Ok(()) => drop(open.insert(*check)),
            Err(reason) => notes.push(reason),
        }
    }
    let Some(key_file) = open.iter().next().map(|check| check.file) else { return 0 };
    let program = session.check(&Script { statements: spliced(&problem.steps, submission), ..Script::default() });
    let mut troubles = program.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).cloned().collect_vec();
    let (mut passed, mut failed) = (0, 0);
    session.run_sound_steps(&program, &mut |_, record| {
        match record.kind {
            RecordKind::Assert { failure: None, .. } if open.contains(&record.span) => passed += 1,
            RecordKind::Assert { .. } if open.contains(&record.span) => failed += 1,
            RecordKind::Diagnostic(diagnostic) if diagnostic.is_error() => troubles.push(*diagnostic),
            _ => {}
        }
        ControlFlow::Continue(())
    });
    if passed + failed < open.len() {
        troubles.sort_by_key(|trouble| trouble.primary.span.file == key_file);
        notes.extend(troubles.iter().take(NOTED_ERRORS).map(|trouble| trouble_note(trouble, key_file, session)));
    }
    if failed > 0 {
        notes.push(format!("the network fails {failed} of {}", phrase::count(problem.checks.len(), "check")));
    }
    passed
}

/// A check that sees a mistake, or no work at all, earns nothing even if it holds.
fn may_count(problem: &Problem, slots: &[usize], submission: &Submission, session: &Session) -> Result<(), String> {
    let solutions: Vec<_> = slots.iter().map(|&slot| submission.solutions[slot].as_ref()).try_collect()?;
    if solutions.iter().all(|solution| solution.is_empty()) {
        return Err("the `solution` block has no declarations".into());
    }
    let Some(name) = taken_name(&problem.steps, &solutions) else { return Ok(()) };
    Err(format!("line {}: the name `{}` is taken", session.sources().line(name.span), name.text))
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
                let block = Block { span: *span, statements: spliced(&steps[index + 1..], submission) };
                statements.push(Statement { span: *span, kind: StatementKind::Problem(title.clone(), block) });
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
