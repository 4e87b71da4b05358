//! Runs a tree within the memory budget: once, or once for each case of as few axes as make it fit.

use std::cmp::Ordering;

use super::ids::Axis;
use super::plan::{Goal, Task, Tree};
use super::problem::Problem;
use super::program::{Arithmetic, Choice, Program, Run, Weighed};
use super::{check_in, refusal};
use crate::infer::Outcome;
use crate::model::Cases;
use crate::monitor::Monitor;

/// Steps that one question may take: some twenty minutes on one core.
const MOST_STEPS: f64 = 2e12;

/// Offsets into a table are 32 bits.
const MOST_CELLS: f64 = (1u64 << 31) as f64;

/// A program that needs fewer bytes than this does not ask about memory.
const FEW_BYTES: f64 = 65_536.0;

pub struct Answer {
    /// One for each result of the goal. That of `Likeliest` has the weight of its choice.
    pub tables: Vec<Weighed>,
    pub choice: Option<Choice>,
}

/// What a cell of some kind of number takes, against a double's one step.
#[derive(Clone, Copy)]
pub struct Price {
    pub bytes: f64,
    pub steps: f64,
}

/// Gives nothing if a number might have gone out of range.
pub fn run<T: Arithmetic>(
    task: &Task,
    tree: &Tree,
    price: Price,
    arena: &mut Vec<T>,
    monitor: &dyn Monitor,
) -> Outcome<Option<Answer>> {
    let (program, cut) = fit::<T>(task, tree, price, monitor)?;
    if cut.is_empty() {
        return run_piece(task, &program, arena, monitor, &|done| monitor.progress(done));
    }
    let sizes = cut.iter().map(|&axis| task.problem.size(axis));
    let (pieces, mut cases) = (sizes.clone().product::<usize>(), Cases::new(sizes));
    let (mut so_far, mut finished) = (None::<Answer>, 0.0);
    while let Some(case) = cases.advance() {
        let mut problem = task.problem.clone();
        for (&axis, place) in cut.iter().zip(case) {
            problem.fix(axis, task.problem.state(axis, place.index()))?;
        }
        let progress = |done| monitor.progress((finished + done) / pieces as f64);
        progress(0.0);
        let Some(answer) = run_piece(&Task { problem: &problem, ..*task }, &program, arena, monitor, &progress)? else {
            return Ok(None);
        };
        so_far = so_far.into_iter().chain([answer]).reduce(Answer::merge);
        finished += 1.0;
    }
    Ok(so_far)
}

pub fn fits_in_memory(bytes: f64, monitor: &dyn Monitor) -> bool {
    bytes < FEW_BYTES || bytes <= monitor.memory_budget() as f64
}

/// The program for one piece, and the axes to fix.
fn fit<T: Arithmetic>(task: &Task, tree: &Tree, price: Price, monitor: &dyn Monitor) -> Outcome<(Program, Vec<Axis>)> {
    let (mut cut, mut pieces, mut smaller) = (Vec::new(), 1.0, None::<(Problem, Tree)>);
    let mut bytes_in_one_piece = tree.width * price.bytes;
    loop {
        let (piece, shape) =
            smaller.as_ref().map_or((*task, tree), |(problem, tree)| (Task { problem, ..*task }, tree));
        let overhead = 500.0 * task.factors.len() as f64;
        if pieces * (shape.cost * price.steps + overhead) * task.goal.sweeps() > MOST_STEPS {
            break;
        }
        if shape.width < MOST_CELLS {
            let program = Program::compile::<T>(&piece, shape, false);
            let bytes = program.cells as f64 * price.bytes;
            if fits_in_memory(bytes, monitor) {
                return Ok((program, cut));
            }
            bytes_in_one_piece = bytes_in_one_piece.max(bytes);
        }
        check_in(monitor)?;
        let Some(axis) = heaviest_axis(&piece, shape) else { break };
        let mut problem = piece.problem.clone();
        pieces *= problem.size(axis) as f64;
        problem.fix(axis, problem.state(axis, 0))?;
        cut.push(axis);
        let tree = Tree::new(&Task { problem: &problem, ..*task }, &tree.joins);
        smaller = Some((problem, tree));
    }
    Err(refusal::too_large(task.goal, bytes_in_one_piece, tree.multiplications, monitor.memory_budget()))
}

/// The axis that is in the most cells. The best of several pieces is the likeliest case only if chosen axes were fixed.
fn heaviest_axis(task: &Task, tree: &Tree) -> Option<Axis> {
    let mut cells = vec![0.0; task.problem.domains.len()];
    tree.nodes().for_each(|node| tree.scope(node).iter().for_each(|&axis| cells[axis] += tree.size(node)));
    let may_fix = |&axis: &Axis| !matches!(task.goal, Goal::Likeliest) || task.problem.domains[axis].is_chosen;
    let axes = (0..cells.len()).map(Axis::new).filter(may_fix).filter(|&axis| cells[axis] > 0.0);
    axes.max_by(|&first, &second| f64::total_cmp(&cells[first], &cells[second]))
}

fn run_piece<T: Arithmetic>(
    task: &Task,
    program: &Program,
    arena: &mut Vec<T>,
    monitor: &dyn Monitor,
    progress: &(dyn Fn(f64) + Sync),
) -> Outcome<Option<Answer>> {
    let Some(run) = Run::new(program, task.problem, arena, monitor, progress)? else { return Ok(None) };
    let tables = match task.goal {
        Goal::Each(axes) => axes.iter().enumerate().map(|(index, &axis)| run.result(index, &[axis])).collect(),
        Goal::Joint(_) | Goal::Likeliest => vec![run.result(0, task.goal.open())],
    };
    Ok(Some(Answer { tables, choice: matches!(task.goal, Goal::Likeliest).then(|| run.trace()) }))
}

impl Answer {
    /// Weights add up over the pieces, and the likeliest case is the best of theirs.
    fn merge(mut self, other: Answer) -> Answer {
        let Some(choice) = &mut self.choice else {
            self.tables.iter_mut().zip(&other.tables).for_each(|(table, other)| table.add(other));
            return self;
        };
        match other.tables[0].total.compare(&self.tables[0].total) {
            Some(Ordering::Greater) => return other,
            Some(Ordering::Equal) => choice.is_tied = true,
            _ => {}
        }
        self
    }
}
