//! From factors to weights: plans, picks the kind of number, cuts the work into pieces if memory is short, and runs.

use std::cmp::Ordering;
use std::sync::Arc;

use dashu_int::UBig;

use super::ids::{Axis, FactorId};
use super::plan::{Goal, Search, Task, Tree};
use super::problem::Problem;
use super::program::{Arithmetic, Choice, Program, Run, Scaled};
use super::refusal;
use crate::infer::{Failure, Outcome, Precision};
use crate::model::{Cases, Number, Wide};
use crate::monitor::Monitor;

/// A tree with no more multiplications than this is worked in fractions, if its tables are.
const FEW_MULTIPLICATIONS: f64 = 12_000.0;

/// Steps that one question may take: several minutes.
const MOST_STEPS: f64 = 2e12;

/// Offsets into a table are 32 bits.
const MOST_CELLS: f64 = (1u64 << 31) as f64;

/// A program that needs fewer bytes than this does not ask about memory.
const FEW_BYTES: f64 = 65_536.0;

/// A larger arena is given back after its question.
const KEPT_CELLS: usize = 1 << 25;

pub struct Answer {
    /// One for each result of the goal. That of `Likeliest` is the weight of its choice.
    pub tables: Vec<Scaled>,
    pub choice: Option<Choice>,
}

pub struct Workshop {
    pub monitor: Arc<dyn Monitor>,
    /// Kept between questions, since fresh memory takes longer to map than to fill.
    pub arena: Vec<f64>,
}

/// What a cell of some kind of number takes, against a double's one step.
#[derive(Clone, Copy)]
struct Price {
    bytes: f64,
    steps: f64,
}

impl Workshop {
    /// Fails as impossible if the product is 0 everywhere. The problem may lose states that have no weight.
    pub fn solve(
        &mut self,
        problem: &mut Problem,
        factors: &[FactorId],
        goal: Goal,
        precision: Precision,
    ) -> Outcome<Answer> {
        let mut search = Search::start(&Task { problem, factors, goal });
        let is_costly = |search: &Search| {
            search.tree.cost * goal.sweeps() > 20.0 * cells(problem, factors) + 1000.0 * factors.len() as f64
        };
        if search.as_ref().is_none_or(is_costly) && problem.shrink(factors)? {
            search = Search::start(&Task { problem, factors, goal });
        }
        let task = Task { problem, factors, goal };
        let mut search = search.ok_or_else(|| refusal::out_of_reach(goal))?;
        search.improve(&task, goal.sweeps(), &*self.monitor)?;
        if std::env::var("PLAN").is_ok() {
            eprintln!(
                "factors {} cost {:.3e} mult {:.3e} width {:.3e}",
                factors.len(),
                search.tree.cost,
                search.tree.multiplications,
                search.tree.width
            );
        }
        let answer = self.run(&task, &search.tree, precision)?;
        let has_weight = answer.tables.first().is_none_or(|table| table.cells.iter().any(|cell| !cell.is_zero()));
        if has_weight { Ok(answer) } else { Err(Failure::Impossible) }
    }

    fn run(&mut self, task: &Task, tree: &Tree, precision: Precision) -> Outcome<Answer> {
        let is_small = precision == Precision::Automatic && tree.multiplications <= FEW_MULTIPLICATIONS;
        let monitor = &*self.monitor;
        let answer = if precision == Precision::Fractions || is_small {
            let words = task.factors.len() as f64 / 8.0;
            let price = Price { bytes: 24.0 + 8.0 * words, steps: 100.0 + 20.0 * words };
            in_pieces::<UBig>(task, tree, price, &mut Vec::new(), monitor)?
        } else {
            let doubles = in_pieces(task, tree, Price { bytes: 8.0, steps: 1.0 }, &mut self.arena, monitor);
            if self.arena.len() > KEPT_CELLS || matches!(doubles, Ok(None)) {
                self.arena = Vec::new();
            }
            match doubles? {
                None => in_pieces::<Wide>(task, tree, Price { bytes: 16.0, steps: 40.0 }, &mut Vec::new(), monitor)?,
                answer => answer,
            }
        };
        Ok(answer.expect("only doubles have a range to leave"))
    }
}

fn cells(problem: &Problem, factors: &[FactorId]) -> f64 {
    factors.iter().map(|&factor| problem.free_axes(factor).map(|axis| problem.size(axis) as f64).product::<f64>()).sum()
}

/// Runs the tree once for each case of as few axes as make it fit in memory, which is usually none. Gives nothing if a
/// number might have gone out of range.
fn in_pieces<T: Arithmetic>(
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
    let (mut total, mut finished) = (None, 0.0);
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
        total = Some(answer.merged_with(total));
        finished += 1.0;
    }
    Ok(total)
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
            if bytes < FEW_BYTES || bytes <= monitor.memory_budget() as f64 {
                return Ok((program, cut));
            }
            bytes_in_one_piece = bytes_in_one_piece.max(bytes);
        }
        super::check_in(monitor)?;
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
    let Some(mut run) = Run::new(program, task.problem, arena, monitor, progress)? else { return Ok(None) };
    let tables = match task.goal {
        Goal::Each(axes) => axes.iter().enumerate().map(|(index, &axis)| run.result(index, &[axis])).collect(),
        Goal::Joint(_) | Goal::Likeliest => vec![run.result(0, task.goal.open())],
    };
    Ok(Some(Answer { tables, choice: matches!(task.goal, Goal::Likeliest).then(|| run.trace()) }))
}

impl Answer {
    /// Weights add up over the pieces, and the likeliest case is the best of theirs.
    fn merged_with(mut self, earlier: Option<Answer>) -> Answer {
        for table in &mut self.tables {
            let unit = std::mem::replace(&mut table.unit, Number::ONE);
            table.cells.iter_mut().for_each(|cell| *cell = &*cell * &unit);
        }
        let Some(mut earlier) = earlier else { return self };
        let Some(choice) = &mut earlier.choice else {
            for (total, table) in earlier.tables.iter_mut().zip(&self.tables) {
                total.cells.iter_mut().zip(&table.cells).for_each(|(total, cell)| *total = &*total + cell);
            }
            return earlier;
        };
        match self.tables[0].cells[0].compare(&earlier.tables[0].cells[0]) {
            Some(Ordering::Greater) => return self,
            Some(Ordering::Equal) => choice.is_tied = true,
            _ => {}
        }
        earlier
    }
}
