//! What a cell says of its variable.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Problem;
use crate::diagnostic::Code;
use crate::escape::csv_cell;
use crate::model::{Network, Number, Observation, State, Variable, VariableId};
use crate::phrase::{excerpt, or_list, quoted, suggestion};

/// What stands for "not observed", in any letter case, unless the variable has a state of exactly that name.
const UNOBSERVED: [&str; 7] = ["", "NA", "N/A", "#N/A", "NaN", "?", "*"];

pub struct Column {
    pub place: usize,
    id: VariableId,
    variable: Arc<Variable>,
    /// The cells that are looked up as they stand, which is nearly all.
    usual: FxHashMap<Box<[u8]>, Option<State>>,
    has_decimal_commas: bool,
}

impl Column {
    pub fn new(network: &Network, place: usize, id: VariableId, has_decimal_commas: bool) -> Column {
        let states = network.states(id);
        let named = || states.names().zip(states.all().map(Some));
        // Later entries win. A sample file has a `'` before a state that looks like a formula.
        let spellings = UNOBSERVED.map(|marker| (marker.into(), None)).into_iter();
        let spellings = spellings.chain(named().map(|(name, state)| (csv_cell(name), state)));
        let spellings = spellings.chain(named().map(|(name, state)| (name.into(), state)));
        let usual = spellings.map(|(text, state)| (text.as_bytes().into(), state)).collect();
        Column { place, id, variable: network.variable(id).clone(), usual, has_decimal_commas }
    }

    #[inline]
    pub fn read(&self, cell: &[u8], line: u64) -> Result<Option<Observation>, Problem> {
        match self.usual.get(cell) {
            Some(state) => Ok(state.map(|state| Observation::State(self.id, state))),
            None => self.read_unusual(bare(&String::from_utf8_lossy(cell)), line),
        }
    }

    fn read_unusual(&self, cell: &str, line: u64) -> Result<Option<Observation>, Problem> {
        let states = self.variable.states();
        let lower = cell.to_lowercase();
        let by_case = || states.all().filter(|&state| states.name(state).to_lowercase() == lower).exactly_one().ok();
        let state = match self.usual.get(cell.as_bytes()) {
            Some(state) => *state,
            None => match states.find(cell).or_else(by_case) {
                None if !UNOBSERVED.iter().any(|marker| marker.eq_ignore_ascii_case(cell)) => {
                    return self.read_number(cell, line).map(Some);
                }
                state => state,
            },
        };
        Ok(state.map(|state| Observation::State(self.id, state)))
    }

    fn read_number(&self, cell: &str, line: u64) -> Result<Observation, Problem> {
        let (name, states) = (&self.variable.name, self.variable.states());
        let plain = plain_number(cell);
        let number = plain.parse().ok().filter(|value: &f64| value.is_finite()).map(Number::from);
        if number.is_some() && self.variable.is_numeric() && self.may_be_thousands(cell) {
            let (whole, decimal) = (cell.replace([',', '.'], ""), &plain);
            let message = format!("`{cell}` in the column `{name}` could mean {whole} or {decimal}");
            return Err(
                Problem::error(Code::Ambiguous, line, message).help("save numbers without thousands separators")
            );
        }
        if self.variable.is_real() {
            let problem = || {
                Problem::error(Code::Type, line, format!("`{name}` is real, and `{}` is not a number", excerpt(cell)))
            };
            return number.map(|value| Observation::Reading(self.id, value)).ok_or_else(problem);
        }
        let state = number.and_then(|_| states.find(&plain));
        state.map(|state| Observation::State(self.id, state)).ok_or_else(|| self.unknown_state(cell, line))
    }

    /// Whether a number looks like `1,234`, with the mark that the file is not known to use for decimals.
    fn may_be_thousands(&self, cell: &str) -> bool {
        let parts =
            cell.trim_start_matches(['+', '-', '−']).split_once(if self.has_decimal_commas { '.' } else { ',' });
        parts.is_some_and(|(whole, rest)| (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.len() == 3)
    }

    fn unknown_state(&self, cell: &str, line: u64) -> Problem {
        let names = self.variable.states().names();
        let help = match suggestion(cell, names.clone()) {
            _ if cell.contains(char::REPLACEMENT_CHARACTER) => "the file is not UTF-8: save it as CSV UTF-8".into(),
            Some(suggestion) => suggestion,
            None => format!("write {}, or leave the cell empty", or_list(names.map(quoted))),
        };
        Problem::error(Code::UnknownState, line, format!("`{}` has no state `{}`", self.variable.name, excerpt(cell)))
            .help(help)
    }
}

/// A number with a point for its decimals, and without the marks of its thousands where a decimal mark shows them up.
fn plain_number(cell: &str) -> String {
    let cell = cell.strip_prefix('+').unwrap_or(cell).replacen('−', "-", 1);
    let Some(decimal) = cell.rfind([',', '.']) else { return cell };
    let (whole, mark) = (&cell[..decimal], &cell[decimal..=decimal]);
    let groups = whole.split([',', '.', ' ', '\u{a0}', '\u{202f}', '\'']).collect_vec();
    let is_grouped = !whole.contains(mark) && groups[1..].iter().all(|group| group.len() == 3);
    if is_grouped { format!("{}.{}", groups.concat(), &cell[decimal + 1..]) } else { cell }
}

/// A cell without the spaces around it, or the quotes that a space after the separator leaves in it.
pub fn bare(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell)
}
