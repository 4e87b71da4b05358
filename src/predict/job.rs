//! What the workers share, and what each does with a chunk of rows.

use std::sync::{Arc, Mutex, PoisonError};

use csv::ByteRecord;
use itertools::Itertools;

use super::cells::Column;
use super::output::Output;
use super::sheet::{Layout, line};
use super::{Error, Problem, Request, columns, score};
use crate::diagnostic::Code;
use crate::escape;
use crate::infer::{Failure, Outcome, Solver};
use crate::model::{Number, Observation, VariableId};
use crate::monitor::Monitor;
use crate::phrase::{and_list, count};

pub struct Job<'a> {
    request: &'a Request<'a>,
    columns: Vec<Column>,
    /// Cells in the header, and how many of them are left without the empty ones at its end.
    width: usize,
    named_width: usize,
    headings: Vec<String>,
    /// Solvers that no worker is using. Each keeps its plans from one chunk to the next.
    idle: Mutex<Vec<Solver>>,
}

/// The output for some rows.
pub struct Scored {
    pub text: Vec<u8>,
    pub problems: Vec<Problem>,
}

impl<'a> Job<'a> {
    pub fn new(request: &'a Request<'a>, layout: &Layout) -> Result<Job<'a>, Error> {
        let Request { network, targets, ignored, .. } = request;
        let mut bound = columns::bind(network, &layout.header, ignored)?;
        // The column of a lone target is evidence for nothing, so it may hold anything.
        bound.retain(|&(_, id)| *targets != [id]);
        let column = |(place, id)| Column::new(network, place, id, layout.has_decimal_commas);
        let headings = |&id: &VariableId| match network.variable(id) {
            real if real.is_real() => vec![format!("mean({})", real.name), format!("sd({})", real.name)],
            discrete => discrete.states().names().map(|state| format!("P({}={state})", discrete.name)).collect(),
        };
        Ok(Job {
            request,
            columns: bound.into_iter().map(column).collect(),
            width: layout.header.len(),
            named_width: layout
                .header
                .iter()
                .positions(|heading| !heading.is_empty())
                .last()
                .map_or(0, |last| last + 1),
            headings: targets.iter().flat_map(headings).collect(),
            idle: Mutex::default(),
        })
    }

    pub fn header(&self, layout: &Layout) -> Scored {
        let mut out = Output::new(self.request);
        layout.header.iter().for_each(|cell| out.copy(cell));
        self.headings.iter().for_each(|heading| out.cell(escape::csv_cell(heading).as_bytes()));
        out.end_row();
        Scored { text: out.finish(), problems: Vec::new() }
    }

    pub fn score(&self, rows: &[ByteRecord]) -> Result<Scored, Error> {
        let Request { network, targets, monitor, .. } = self.request;
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let mut solver = idle().pop().unwrap_or_else(|| Solver::new(Arc::new(Share(monitor.clone()))));
        let (mut out, mut problems) = (Output::new(self.request), Vec::new());
        let mut case = Vec::new();
        for row in rows {
            let results = match self.read(row, &mut case) {
                Ok(()) if monitor.should_stop() => self.explain(Err(Failure::Stopped), row)?,
                Ok(()) => self.explain(score::solve(&mut solver, network, targets, &case), row)?,
                Err(problem) => Err(problem),
            };
            problems.extend(self.short_row(row));
            self.write(&mut out, row, &results.map_err(|problem| problems.push(problem)).unwrap_or_default());
        }
        idle().push(solver);
        Ok(Scored { text: out.finish(), problems })
    }

    fn read(&self, row: &ByteRecord, case: &mut Vec<Observation>) -> Result<(), Problem> {
        if row.len() > self.width && row.iter().skip(self.width).any(|cell| !cell.trim_ascii().is_empty()) {
            let problem = Problem::error(Code::RowLength, line(row), self.lengths(row));
            return Err(problem.help("a cell that holds the separator goes in double quotes"));
        }
        case.clear();
        for column in &self.columns {
            case.extend(column.read(row.get(column.place).unwrap_or_default(), line(row))?);
        }
        Ok(())
    }

    /// Some programs leave out the empty cells at the end of a row.
    fn short_row(&self, row: &ByteRecord) -> Option<Problem> {
        let message = || format!("{}; such rows are taken to end in empty cells", self.lengths(row));
        (row.len() < self.named_width).then(|| Problem::warning(line(row), message()))
    }

    fn lengths(&self, row: &ByteRecord) -> String {
        format!("this row has {}, but the header has {}", count(row.len(), "cell"), self.width)
    }

    /// A failure as the problem of one row, or as the end of the run.
    fn explain(&self, outcome: Outcome<Vec<Number>>, row: &ByteRecord) -> Result<Result<Vec<Number>, Problem>, Error> {
        let problem = |code, message: &str| Problem::error(code, line(row), message);
        Ok(match outcome {
            Ok(results) => Ok(results),
            Err(Failure::Impossible) => {
                Err(problem(Code::ImpossibleEvidence, "this case cannot happen in the network"))
            }
            Err(Failure::Refused { code, message, .. }) => Err(problem(code, &message)),
            Err(Failure::Stopped) => return Err(problem(Code::Stopped, "stopped before this row was scored").into()),
            Err(Failure::MissingTables(missing)) => {
                let names = and_list(missing.iter().map(|&id| format!("`{}`", self.request.network.name(id))));
                return Err(problem(Code::MissingTable, &format!("this case needs a table for {names}")).into());
            }
        })
    }

    /// Cells beyond the header's go after the results, so that those stay in their columns and nothing is lost.
    fn write(&self, out: &mut Output, row: &ByteRecord, results: &[Number]) {
        row.iter().pad_using(self.width, |_| b"").take(self.width).for_each(|cell| out.copy(cell));
        results.iter().for_each(|result| out.number(result));
        (results.len()..self.headings.len()).for_each(|_| out.cell(b""));
        if results.is_empty() {
            row.iter().skip(self.width).for_each(|cell| out.copy(cell));
        }
        out.end_row();
    }
}

/// A worker's view of the monitor: its share of the memory, and no progress of its own.
struct Share(Arc<dyn Monitor>);

impl Monitor for Share {
    fn should_stop(&self) -> bool {
        self.0.should_stop()
    }

    fn memory_budget(&self) -> u64 {
        self.0.memory_budget() / rayon::current_num_threads() as u64
    }
}
