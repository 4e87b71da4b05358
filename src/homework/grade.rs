//! Marks one submission. Its notes are fit to pass on: they say what went wrong, and never what would be right.

use std::sync::Arc;

use itertools::Itertools;

use super::answer::{Expected, Fault};
use super::checks;
use super::key::Key;
use super::submission::{Submission, Work, describe};
use crate::monitor::Monitor;
use crate::session::{Input, Script, Session};
use crate::syntax::Dialect;

/// A longer note is cut, since it may quote the submission.
const LONGEST_NOTE: usize = 200;

#[derive(Default)]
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
        let mut grade = Grade::default();
        for ((index, problem), (title, _)) in self.marked_problems().zip(self.columns()) {
            let (work, mut notes) = (&submission.work[index], Vec::new());
            let mut marks = checks::passed(problem, &submission, &mut session.fork(monitor(share)), &mut notes);
            for (name, expected) in &problem.asks {
                match judge(name, expected, work, &mut session.fork(monitor(1.0))) {
                    Ok(()) => marks += 1,
                    Err(fault) => notes.push(format!("`{name}` {fault}")),
                }
            }
            grade.add(&title, marks, if work.is_present { notes } else { vec!["this problem is missing".into()] });
        }
        grade.add_likely_causes(&script, &submission, &session);
        grade
    }

    /// For a submission that cannot be marked at all.
    pub fn no_marks(&self, note: impl Into<String>) -> Grade {
        Grade { marks: vec![0; self.marked_problems().count()], notes: vec![note.into()] }
    }
}

impl Grade {
    fn add(&mut self, title: &str, marks: usize, notes: Vec<String>) {
        self.marks.push(marks);
        if !notes.is_empty() {
            self.notes.push(format!("{title}: {}", notes.iter().unique().map(|note| brief(note)).join(", ")));
        }
    }

    /// If marks were lost, a syntax error or a changed title anywhere in the file may be why.
    fn add_likely_causes(&mut self, script: &Script, submission: &Submission, session: &Session) {
        let error = script.diagnostics.iter().find(|diagnostic| diagnostic.is_error());
        let stray = submission.strays.first().map(|title| format!("no problem is called \"{title}\""));
        for cause in error.map(|error| describe(error, session.sources())).into_iter().chain(stray) {
            let cause = brief(&cause);
            if !self.notes.is_empty() && !self.notes.iter().any(|note| note.contains(&cause)) {
                self.notes.push(cause);
            }
        }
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

fn brief(note: &str) -> String {
    note.char_indices().nth(LONGEST_NOTE).map_or_else(|| note.into(), |(end, _)| format!("{}…", &note[..end]))
}
