//! A plan as a straight line of steps over one block of memory, whose size is known before any of it is allocated.

mod arena;
mod arithmetic;
mod compile;
mod contraction;
mod kernel;
mod run;
#[cfg(test)]
mod tests;
mod trace;

pub use arithmetic::Arithmetic;
pub use run::{Run, Weighed};

pub use trace::Choice;

use super::ids::{Axes, FactorId, TableId};
use contraction::Contraction;

pub struct Program {
    tables: Vec<Table>,
    steps: Vec<Step>,
    /// A table for each answer that the goal asks for.
    results: Vec<TableId>,
    /// The length of the arena.
    pub cells: usize,
    pub multiplications: usize,
}

/// The table over no axes whose cell is 1. Multiplying by it only reduces.
const ONE: TableId = TableId::new(0);

struct Table {
    /// The last changes fastest.
    axes: Axes,
    len: usize,
    place: Place,
}

#[derive(Clone, Copy)]
enum Place {
    /// From this offset.
    Arena(usize),
    /// The factor's own weights, with no copy.
    Borrowed(FactorId),
}

struct Step {
    output: TableId,
    operation: Operation,
}

enum Operation {
    Load(FactorId),
    /// Of the smaller table and the larger.
    Contract([TableId; 2], Contraction),
}
