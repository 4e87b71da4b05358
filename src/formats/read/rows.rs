//! The rules for the numbers of an imported table.

use std::sync::Arc;

use itertools::Itertools;

use super::malformed;
use super::scan::{Scanner, Word};
use crate::diagnostic::{Code, Diagnostic, Fallible};
use crate::model::{Cases, State, Variable, VariableId};
use crate::phrase::{count, excerpt, grouped, nearest, or_list};
use crate::source::Span;

/// A row this close to 1 is scaled. The last digit lets a row of 0.33s through, whatever the rounding.
const SCALED_WITHIN: f64 = 0.010_000_001;

/// A row this close to 1 is scaled without a warning.
const QUIET_WITHIN: f64 = 0.000_100_001;

/// The table that a variable needs, given its parents.
pub struct Shape {
    pub id: VariableId,
    pub parents: Vec<VariableId>,
    pub child: Arc<Variable>,
    /// The discrete parents.
    pub keys: Vec<Arc<Variable>>,
    pub cells: usize,
    /// The child's name, where its table starts.
    pub span: Span,
}

impl Shape {
    pub fn width(&self) -> usize {
        self.child.states().len().max(1)
    }

    pub fn height(&self) -> usize {
        self.cells / self.width()
    }

    /// "A = low, B = yes".
    pub fn case(&self, row: usize) -> String {
        let sizes = self.keys.iter().map(|key| key.states().len()).collect_vec();
        let pairs = self.keys.iter().zip(Cases::at(&sizes, row));
        pairs.map(|(key, state)| format!("{} = {}", key.name, key.states().name(state))).join(", ")
    }

    /// "the row of `C` for A = low, B = yes".
    pub fn row_name(&self, row: usize) -> String {
        if self.keys.is_empty() {
            format!("the table of `{}`", self.child.name)
        } else {
            format!("the row of `{}` for {}", self.child.name, self.case(row))
        }
    }

    pub fn check_length(&self, found: usize, span: Span) -> Fallible<()> {
        if found == self.cells {
            return Ok(());
        }
        let (name, needed) = (&self.child.name, grouped(self.cells));
        let why = format!("{} of {}", count(self.height(), "row"), count(self.width(), "state"));
        let message = format!("the table of `{name}` has {}, but needs {needed}", count(found, "number"));
        Err(malformed(span, message).label(format!("expected {why}")).into())
    }
}

/// The state of a variable that a word names. Spelling is exact, because files are written by programs.
#[inline]
pub fn state(variable: &Variable, word: &Word) -> Fallible<State> {
    let states = variable.states();
    states.named(&word.text).ok_or_else(|| {
        let help = match nearest(&word.text, states.names()) {
            Some(near) => format!("did you mean `{near}`?"),
            None => format!("write {}", or_list(states.names().map(|name| format!("`{name}`")))),
        };
        malformed(word.span, format!("`{}` has no state `{}`", variable.name, excerpt(&word.text))).help(help).into()
    })
}

/// A run of numbers, and the text that they came from.
pub struct Numbers {
    pub values: Vec<f64>,
    pub span: Span,
}

/// Scales rows to sum to 1, and remembers those that were far enough off to mention.
pub struct Rows<'a> {
    scanner: Scanner<'a>,
    first_scaled: Option<Diagnostic>,
    scaled: usize,
}

impl<'a> Rows<'a> {
    pub fn new(scanner: Scanner<'a>) -> Rows<'a> {
        Rows { scanner, first_scaled: None, scaled: 0 }
    }

    /// A whole table, in which the child's state changes fastest.
    pub fn table(&mut self, shape: &Shape, Numbers { mut values, span }: Numbers) -> Fallible<Vec<f64>> {
        shape.check_length(values.len(), span)?;
        let (scanner, width) = (self.scanner, shape.width());
        for (index, row) in values.chunks_exact_mut(width).enumerate() {
            self.scale(row, || (shape.row_name(index), locate(scanner, span, index * width, width).unwrap_or(span)))?;
        }
        Ok(values)
    }

    /// `describe` gives the row's name and place, and is called only for a message.
    #[inline]
    pub fn scale(&mut self, row: &mut [f64], describe: impl FnOnce() -> (String, Span)) -> Fallible<()> {
        let (sum, has_negative) = row.iter().fold((0.0, false), |(sum, bad), &cell| (sum + cell, bad | (cell < 0.0)));
        let error = (sum - 1.0).abs();
        if has_negative {
            let (name, span) = describe();
            return Err(malformed(span, format!("{name} has a negative probability")).into());
        } else if error > SCALED_WITHIN {
            let (name, span) = describe();
            let message = format!("{name} sums to {}, not 1", rounded(sum));
            return Err(malformed(span, message).help("only a row within 0.01 of 1 is taken to be rounded").into());
        } else if error > QUIET_WITHIN {
            self.note_scaled(sum, describe);
        }
        // A row that is off only by the rounding of this sum keeps its numbers, so that a file survives a round trip.
        if error > row.len() as f64 * f64::EPSILON {
            row.iter_mut().for_each(|cell| *cell /= sum);
        }
        Ok(())
    }

    fn note_scaled(&mut self, sum: f64, describe: impl FnOnce() -> (String, Span)) {
        self.scaled += 1;
        self.first_scaled.get_or_insert_with(|| {
            let (name, span) = describe();
            Diagnostic::warning(Code::RowSum, span, format!("{name} sums to {}, and is scaled to 1", rounded(sum)))
        });
    }

    /// One warning for the whole file.
    pub fn warning(self) -> Option<Diagnostic> {
        let others = (self.scaled > 1).then(|| format!("the same is done to {}", count(self.scaled - 1, "other row")));
        Some(self.first_scaled?.maybe_help(others))
    }
}

/// Finds some numbers of a run again, which spares keeping a place for each.
fn locate(scanner: Scanner, run: Span, first: usize, length: usize) -> Option<Span> {
    let mut scanner = scanner.at(run.range().start);
    let mut spans = std::iter::from_fn(|| {
        while scanner.position() < run.range().end {
            let start = scanner.position();
            match scanner.number() {
                Some(_) => return Some(scanner.since(start)),
                None => scanner.skip_token("a number").ok()?,
            }
        }
        None
    });
    spans.by_ref().skip(first).take(length).reduce(Span::to)
}

/// A sum without the noise in its last digits.
fn rounded(sum: f64) -> f32 {
    sum as f32
}
