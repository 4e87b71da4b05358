//! Carries out a program in one kind of number, and reads off its results.

use super::contraction::Contraction;
use super::{Arithmetic, Operation, Place, Program, Table};
use crate::infer::Outcome;
use crate::infer::exact::check_in;
use crate::infer::exact::ids::{Axis, FactorId, TableId};
use crate::infer::exact::problem::{Cells, Problem};
use crate::model::Number;
use crate::monitor::Monitor;

/// With fewer multiplications than this, a program neither starts threads nor reports progress.
const LONG_PROGRAM: usize = 1 << 21;

/// A table of weights, as their total and each one's share of it. If the total is 0, so is every share.
pub struct Weighed {
    pub shares: Vec<Number>,
    pub total: Number,
}

impl Weighed {
    pub fn add(&mut self, other: &Weighed) {
        let weights =
            self.shares.iter().zip(&other.shares).map(|(own, others)| own * &self.total + others * &other.total);
        let weights: Vec<Number> = weights.collect();
        self.total = weights.iter().sum();
        if !self.total.is_zero() {
            self.shares = weights.iter().map(|weight| weight / &self.total).collect();
        }
    }
}

pub struct Run<'a, T: Arithmetic> {
    pub(super) program: &'a Program,
    pub(super) problem: &'a Problem,
    arena: &'a mut [T],
    scales: Vec<T::Scale>,
    offsets: Vec<usize>,
}

impl<'a, T: Arithmetic> Run<'a, T> {
    /// The finished run, unless a number might have gone out of range. The arena grows to fit, and may hold anything.
    pub fn new(
        program: &'a Program,
        problem: &'a Problem,
        arena: &'a mut Vec<T>,
        monitor: &dyn Monitor,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Outcome<Option<Run<'a, T>>> {
        check_in(monitor)?;
        grow(arena, program.cells);
        arena[0] = T::ONE;
        let scales = vec![T::Scale::default(); program.tables.len()];
        let mut run = Run { program, problem, arena, scales, offsets: Vec::new() };
        let is_in_range = match program.multiplications {
            ..LONG_PROGRAM => run.take_steps(monitor, None),
            // Running on a thread of the pool saves handing each step over to it.
            _ => rayon::scope(|_| run.take_steps(monitor, Some(progress))),
        };
        Ok(is_in_range?.then_some(run))
    }

    /// One of the program's results, over every state of its axes.
    pub fn result(&self, index: usize, axes: &[Axis]) -> Weighed {
        let (problem, id) = (self.problem, self.program.results[index]);
        let count = axes.iter().map(|&axis| problem.domains[axis].states).product();
        let (found, layout) = (self.cells(id), &self.program.tables[id].axes);
        let rearranged;
        let cells = if found.len() == count && layout[..] == *axes {
            found
        } else {
            rearranged = self.rearrange(id, axes, count);
            &rearranged
        };
        let mut total = T::ZERO;
        cells.iter().for_each(|cell| total.add(cell.clone()));
        let divisor = if total > T::ZERO { &total } else { &T::ONE };
        Weighed { shares: cells.iter().map(|cell| cell.over(divisor)).collect(), total: total.scaled(&self.scales[id]) }
    }

    /// A table with its axes in this order, and with 0 for the states that were ruled out.
    fn rearrange(&self, id: TableId, axes: &[Axis], count: usize) -> Vec<T> {
        let (mut sources, mut targets) = (vec![0], Vec::new());
        for &axis in axes.iter().rev() {
            let stride = self.stride(id, axis);
            (0..sources.len() * (self.problem.size(axis) - 1))
                .for_each(|earlier| sources.push(sources[earlier] + stride));
        }
        self.problem.locate_cases(axes, &mut targets);
        let (found, mut cells) = (self.cells(id), vec![T::ZERO; count]);
        targets.into_iter().zip(sources).for_each(|(target, source)| cells[target] = found[source].clone());
        cells
    }

    pub(super) fn cells(&self, id: TableId) -> &[T] {
        find(self.problem, &self.program.tables[id], |start| &self.arena[start..])
    }

    /// 0 if the table lacks the axis.
    pub(super) fn stride(&self, id: TableId, axis: Axis) -> usize {
        let axes = &self.program.tables[id].axes;
        let faster = axes.iter().position(|&other| other == axis).map(|place| &axes[place + 1..]);
        faster.map_or(0, |faster| faster.iter().map(|&axis| self.problem.size(axis)).product())
    }

    /// False if a number might have gone out of range. Only a long program has `progress`.
    fn take_steps(&mut self, monitor: &dyn Monitor, progress: Option<&(dyn Fn(f64) + Sync)>) -> Outcome<bool> {
        let (is_long, mut done) = (progress.is_some(), 0);
        for step in &self.program.steps {
            if is_long || !T::HAS_VECTORS {
                check_in(monitor)?;
            }
            let scale = match &step.operation {
                Operation::Load(factor) => self.load(*factor, step.output),
                Operation::Contract(inputs, contraction) => {
                    let scale = self.scale_of_product(*inputs, contraction.products_per_cell);
                    self.contract(*inputs, step.output, contraction, is_long, monitor)?;
                    done += contraction.multiplications;
                    if let Some(progress) = progress.filter(|_| done % LONG_PROGRAM < contraction.multiplications) {
                        progress(done as f64 / self.program.multiplications as f64);
                    }
                    scale
                }
            };
            let Some(scale) = scale else { return Ok(false) };
            self.scales[step.output] = scale;
        }
        Ok(true)
    }

    fn load(&mut self, factor: FactorId, output: TableId) -> Option<T::Scale> {
        let (problem, table) = (self.problem, &self.program.tables[output]);
        let (axes, weights) = (&problem.factors[factor].axes, &problem.factors[factor].weights);
        let Place::Arena(start) = table.place else { return T::borrow(weights).map(|(_, scale)| scale) };
        let cells = &mut self.arena[start..][..table.len];
        match weights.cells() {
            Cells::Table(source) => {
                problem.locate_cases(axes, &mut self.offsets);
                T::load(source, weights.exponents, &self.offsets, cells)
            }
            Cells::Function(states) => {
                let (&last, others) = axes.split_last()?;
                problem.locate_cases(others, &mut self.offsets);
                cells.fill(T::ZERO);
                for (row, &case) in cells.chunks_mut(problem.size(last)).zip(&self.offsets) {
                    problem.place(last, states[case]).into_iter().for_each(|place| row[place] = T::ONE);
                }
                Some(T::Scale::default())
            }
        }
    }

    /// The bounds in a scale grow loose as tables are multiplied, so the cells are looked at before giving up.
    #[inline]
    fn scale_of_product(&mut self, inputs: [TableId; 2], terms: usize) -> Option<T::Scale> {
        let attempt = |run: &Self| T::scale_of_product(&run.scales[inputs[0]], &run.scales[inputs[1]], terms);
        attempt(self).or_else(|| {
            inputs.into_iter().filter(|&input| input != super::ONE).find_map(|input| {
                let Table { place: Place::Arena(start), len, .. } = self.program.tables[input] else { return None };
                T::recentre(&mut self.arena[start..][..len], &mut self.scales[input]);
                attempt(self)
            })
        })
    }

    #[inline]
    fn contract(
        &mut self,
        [small, large]: [TableId; 2],
        output: TableId,
        contraction: &Contraction,
        use_threads: bool,
        monitor: &dyn Monitor,
    ) -> Outcome<()> {
        let tables = &self.program.tables;
        let Table { place: Place::Arena(first), len, .. } = tables[output] else { unreachable!("outputs have room") };
        let (before, rest) = self.arena.split_at_mut(first);
        let (output, after) = rest.split_at_mut(len);
        let from = |start: usize| if start < first { &before[start..] } else { &after[start - first - len..] };
        let inputs = [find(self.problem, &tables[small], from), find(self.problem, &tables[large], from)];
        contraction.run(inputs, output, use_threads, monitor)
    }
}

fn grow<T: Arithmetic>(arena: &mut Vec<T>, cells: usize) {
    if arena.len() < cells / 2 {
        // Fresh zeros cost nothing until they are written, which threads then share.
        *arena = Vec::new();
        *arena = vec![T::ZERO; cells];
    } else if arena.len() < cells {
        arena.reserve_exact(cells - arena.len());
        arena.resize(cells, T::ZERO);
    }
}

#[inline]
fn find<'a, T: Arithmetic>(problem: &'a Problem, table: &Table, arena_from: impl Fn(usize) -> &'a [T]) -> &'a [T] {
    match table.place {
        Place::Arena(start) => &arena_from(start)[..table.len],
        Place::Borrowed(factor) => T::borrow(&problem.factors[factor].weights).map_or(&[], |(cells, _)| cells),
    }
}
