//! Scores a CSV of cases: each row comes back with the distribution of each target, given the rest of the row.
//!
//! Rows go through in rounds, so memory does not grow with the file. While the workers score one round, the caller's
//! thread writes the one before and reads the next.

mod cells;
mod columns;
mod job;
mod output;
mod score;
mod sheet;
#[cfg(test)]
mod tests;

use std::io::{self, Read, Write};
use std::sync::Arc;

use rayon::prelude::*;

use crate::diagnostic::{Code, Severity};
use crate::model::{Network, VariableId};
use crate::monitor::Monitor;
use job::{Job, Scored};
use sheet::Sheet;

/// The most rows that one worker takes at a time.
const CHUNK_ROWS: usize = 256;

/// Chunks in a round, for each thread.
const CHUNKS_PER_THREAD: usize = 8;

pub struct Request<'a> {
    pub network: &'a Arc<Network>,
    pub targets: &'a [VariableId],
    /// Columns that pass through whatever their names.
    pub ignored: &'a [String],
    /// Significant digits of each result.
    pub digits: usize,
    /// Whether the output is shown, so that its cells must not hold control sequences.
    pub is_for_terminal: bool,
    pub monitor: Arc<dyn Monitor>,
}

/// Something wrong with the cases.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub severity: Severity,
    pub code: Code,
    pub line: u64,
    pub message: String,
    pub help: Option<String>,
}

/// What ends a run early.
#[derive(Debug)]
pub enum Error {
    Problems(Vec<Problem>),
    Read(io::Error),
    Write(io::Error),
}

/// Writes the rows with their results. A row that has none is reported and keeps its place, and the run goes on.
pub fn predict(
    request: &Request,
    cases: impl Read,
    out: &mut dyn Write,
    report: &mut dyn FnMut(Problem),
) -> Result<(), Error> {
    let mut sheet = Sheet::open(cases, request.network)?;
    let job = Job::new(request, sheet.layout())?;
    sheet.layout().title_warning().into_iter().for_each(&mut *report);
    let mut has_warned = false;
    let mut deliver = |chunks: Vec<Scored>| {
        for Scored { text, problems } in chunks {
            out.write_all(&text).map_err(Error::Write)?;
            let is_new = |problem: &Problem| problem.is_error() || !std::mem::replace(&mut has_warned, true);
            problems.into_iter().filter(is_new).for_each(&mut *report);
        }
        Ok(())
    };

    let (mut current, mut next, mut scored) = (Vec::new(), Vec::new(), vec![job.header(sheet.layout())]);
    // Chunks start small, so that a few slow rows are shared out too.
    let (chunks, mut chunk_rows) = (CHUNKS_PER_THREAD * rayon::current_num_threads(), 1);
    while !(current.is_empty() && scored.is_empty()) {
        let (before, mut outcome) = (std::mem::take(&mut scored), Ok(Vec::new()));
        let rows = current.par_chunks(current.len().div_ceil(chunks).max(1));
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| outcome = rows.map(|rows| job.score(rows)).collect());
            deliver(before).and_then(|()| sheet.read(&mut next, chunks * chunk_rows))
        })?;
        scored = outcome?;
        std::mem::swap(&mut current, &mut next);
        chunk_rows = CHUNK_ROWS.min(chunk_rows * 2);
    }
    Ok(())
}

impl Problem {
    fn error(code: Code, line: u64, message: impl Into<String>) -> Problem {
        Problem { severity: Severity::Error, code, line, message: message.into(), help: None }
    }

    fn warning(line: u64, message: String) -> Problem {
        Problem { severity: Severity::Warning, ..Problem::error(Code::Format, line, message) }
    }

    fn help(self, help: impl Into<String>) -> Problem {
        Problem { help: Some(help.into()), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl From<Problem> for Error {
    fn from(problem: Problem) -> Error {
        Error::Problems(vec![problem])
    }
}
