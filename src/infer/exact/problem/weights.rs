//! The numbers of a factor, with what is worth knowing about them before they are used.

use std::sync::Arc;

use crate::model::{Cpt, Local, Number, State};

pub struct Weights {
    source: Source,
    pub has_zeros: bool,
    /// Absent if some cell is too small or too large for a double.
    pub exponents: Option<Exponents>,
}

enum Source {
    /// Always a [`Local::Table`], shared with its network.
    Table(Arc<Local>),
    Function(Vec<State>),
}

pub enum Cells<'a> {
    Table(&'a Cpt),
    /// For each case of the other axes, the one state of the last axis that has weight 1.
    Function(&'a [State]),
}

/// Every cell that is not 0 lies between `2^low` and `2^high`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Exponents {
    pub low: i32,
    pub high: i32,
}

impl Weights {
    pub fn shared(local: Arc<Local>) -> Arc<Weights> {
        let table = table_of(&local);
        let doubles = table.doubles();
        let (has_zeros, exponents) = match table.precise() {
            None => (doubles.contains(&0.0), Some(Exponents::of(doubles))),
            Some(cells) => {
                let fit = cells.iter().zip(doubles).all(|(cell, double)| double.is_normal() || cell.is_zero());
                (cells.iter().any(Number::is_zero), fit.then(|| Exponents::of(doubles)))
            }
        };
        Arc::new(Weights { source: Source::Table(local), has_zeros, exponents })
    }

    pub fn table(table: Cpt) -> Arc<Weights> {
        Weights::shared(Arc::new(Local::Table(table)))
    }

    pub fn function(outputs: Vec<State>) -> Arc<Weights> {
        Arc::new(Weights { source: Source::Function(outputs), has_zeros: true, exponents: Some(Exponents::default()) })
    }

    #[inline]
    pub fn cells(&self) -> Cells<'_> {
        match &self.source {
            Source::Table(local) => Cells::Table(table_of(local)),
            Source::Function(outputs) => Cells::Function(outputs),
        }
    }

    /// The cells, if they are a table that doubles can hold.
    #[inline]
    pub fn doubles(&self) -> Option<&[f64]> {
        match self.cells() {
            Cells::Table(table) if self.exponents.is_some() => Some(table.doubles()),
            _ => None,
        }
    }

    pub fn is_exact(&self) -> bool {
        match self.cells() {
            Cells::Table(table) => table.is_exact(),
            Cells::Function(_) => true,
        }
    }

    /// Calls `visit` with each state of the last axis, of `states`, that has some weight in a case of the others.
    #[inline]
    pub fn for_each_possible(&self, case: usize, states: usize, mut visit: impl FnMut(State)) {
        let row = case * states..(case + 1) * states;
        match self.cells() {
            Cells::Function(outputs) => visit(outputs[case]),
            Cells::Table(table) if self.exponents.is_some() => {
                let cells = table.doubles()[row].iter().enumerate();
                cells.filter(|(_, cell)| **cell != 0.0).for_each(|(state, _)| visit(State::new(state)));
            }
            Cells::Table(table) => {
                let cells = row.map(|index| table.cell(index)).enumerate();
                cells.filter(|(_, cell)| !cell.is_zero()).for_each(|(state, _)| visit(State::new(state)));
            }
        }
    }
}

impl Exponents {
    pub fn of(cells: &[f64]) -> Exponents {
        // The bits of a double that is not negative rise with it, and subtracting 1 sends those of 0 to the top.
        let exponent = |bits: u64| (bits << 1 >> 53) as i32;
        let (low, high) = cells.iter().map(|cell| cell.to_bits()).fold((i32::MAX, 0), |(low, high), bits| {
            (low.min(exponent(bits.wrapping_sub(1))), high.max(exponent(bits)))
        });
        match low {
            _ if low > high => Exponents::default(),
            0 => Exponents { low: -1074, high: high - 1022 },
            _ => Exponents { low: low - 1023, high: high - 1022 },
        }
    }
}

#[inline]
fn table_of(local: &Local) -> &Cpt {
    match local {
        Local::Table(table) => table,
        _ => unreachable!("only tables are shared"),
    }
}
