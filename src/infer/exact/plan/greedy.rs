//! A tree from a greedy elimination order: next goes the axis that links the fewest pairs of its neighbours.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rand::RngExt;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::tree::{Tree, TreeBuilder};
use super::{Dice, Goal, Task};
use crate::infer::exact::ids::{Axes, Axis, NodeId};

/// No table can have this many axes, so an order that comes to one is not worth finishing.
const HOPELESS_DEGREE: usize = 80;

/// The tree, and the steps that it took to find. Dice vary the order. If every table would be vast, there is no tree.
pub fn greedy(task: &Task, dice: Option<&mut Dice>) -> (Option<Tree>, f64) {
    let mut graph = Graph::new(task, dice);
    let order = graph.eliminate_all();
    let steps = 20 * graph.lookups + 600 * task.factors.len();
    (order.map(|order| follow_order(task, &order)), steps as f64)
}

/// Bucket elimination: the tables that have the next axis are joined, smallest first.
fn follow_order(task: &Task, order: &[Axis]) -> Tree {
    let mut ranks = vec![order.len(); task.problem.domains.len()];
    order.iter().enumerate().for_each(|(rank, &axis)| ranks[axis] = rank);
    let next_bucket = |tree: &Tree, node, first| {
        tree.scope(node).iter().map(|&axis| ranks[axis]).filter(|&rank| rank >= first).min().unwrap_or(order.len())
    };
    let mut builder = TreeBuilder::new(task);
    let mut buckets = vec![SmallVec::<[NodeId; 4]>::new(); order.len() + 1];
    builder.tree.nodes().for_each(|leaf| buckets[next_bucket(&builder.tree, leaf, 0)].push(leaf));
    for rank in 0..buckets.len() {
        let mut bucket = std::mem::take(&mut buckets[rank]);
        bucket.sort_by(|&first, &second| builder.tree.size(first).total_cmp(&builder.tree.size(second)));
        if let Some(node) = bucket.into_iter().reduce(|joined, next| builder.join(joined, next)) {
            buckets[next_bucket(&builder.tree, node, rank + 1)].push(node);
        }
    }
    builder.tree
}

/// Axes are neighbours if a table has both. Every score is kept up to date edge by edge, in time that goes with the
/// smaller end's degree, so an axis with 100,000 neighbours costs no more than 100,000 axes with one.
struct Graph {
    vertices: Vec<Vertex>,
    edges: FxHashSet<(Axis, Axis)>,
    /// Those whose score has changed since it was last queued.
    changed: Vec<Axis>,
    lookups: usize,
}

#[derive(Clone, Default)]
struct Vertex {
    /// Some may have been eliminated.
    neighbours: Axes,
    weight: i64,
    /// The sum of the neighbours' weights.
    around: i64,
    /// Over each pair of neighbours that are not linked, the sum of the products of their weights.
    fill: i64,
    /// Scales the fill, to vary the order.
    bias: f32,
    turn: Turn,
    is_changed: bool,
    queued_score: u64,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Turn {
    /// Eliminated, or not in the task.
    #[default]
    Gone,
    Early,
    /// A state is chosen only after the sums.
    Late,
    /// An axis of the answer.
    Never,
}

impl Graph {
    fn new(task: &Task, mut dice: Option<&mut Dice>) -> Graph {
        let problem = task.problem;
        let mut graph = Graph {
            vertices: vec![Vertex::default(); problem.domains.len()],
            edges: FxHashSet::with_capacity_and_hasher(3 * task.factors.len(), Default::default()),
            changed: Vec::with_capacity(task.factors.len()),
            lookups: 0,
        };
        let (power, noise) = dice.as_mut().map_or((0, 0.0), |dice| (dice.random_range(0..3), dice.random::<f32>()));
        let open: Axes = task.goal.open().iter().copied().filter(|&axis| problem.size(axis) > 1).collect();
        let scopes = task.factors.iter().map(|&factor| problem.free_axes(factor).collect());
        for scope in scopes.chain([open.clone()]) {
            for (place, &axis) in scope.iter().enumerate() {
                let vertex = &mut graph.vertices[axis];
                if vertex.turn == Turn::Gone {
                    let is_late = matches!(task.goal, Goal::Likeliest) && problem.domains[axis].is_chosen;
                    vertex.turn = if is_late { Turn::Late } else { Turn::Early };
                    vertex.weight = weight(problem.size(axis), power);
                    vertex.bias = 1.0 + dice.as_mut().map_or(0.0, |dice| noise * dice.random::<f32>());
                    graph.touch(axis);
                }
                scope[..place].iter().for_each(|&other| graph.link(axis, other));
            }
        }
        open.iter().for_each(|&axis| graph.vertices[axis].turn = Turn::Never);
        graph
    }

    fn eliminate_all(&mut self) -> Option<Vec<Axis>> {
        let mut order = Vec::with_capacity(self.changed.len());
        let mut queue = BinaryHeap::with_capacity(2 * self.changed.len());
        loop {
            for axis in self.changed.drain(..) {
                let vertex = &mut self.vertices[axis];
                (vertex.is_changed, vertex.queued_score) = (false, vertex.score());
                if matches!(vertex.turn, Turn::Early | Turn::Late) {
                    queue.push(Reverse((vertex.queued_score, axis)));
                }
            }
            let Some(Reverse((score, axis))) = queue.pop() else { return Some(order) };
            if self.vertices[axis].turn != Turn::Gone && self.vertices[axis].queued_score == score {
                self.eliminate(axis)?;
                order.push(axis);
            }
        }
    }

    fn eliminate(&mut self, axis: Axis) -> Option<()> {
        let is_left = |other: &Axis| self.vertices[*other].turn != Turn::Gone;
        let neighbours: Axes = self.vertices[axis].neighbours.iter().copied().filter(is_left).collect();
        if neighbours.len() > HOPELESS_DEGREE {
            return None;
        }
        for (place, &first) in neighbours.iter().enumerate() {
            if self.vertices[axis].fill > 0 {
                neighbours[place + 1..].iter().for_each(|&second| self.link(first, second));
            }
        }
        let Vertex { weight, around, .. } = self.vertices[axis];
        self.vertices[axis].turn = Turn::Gone;
        for other in neighbours {
            let vertex = &mut self.vertices[other];
            vertex.around -= weight;
            // It is now linked to all of the axis's other neighbours. Each of its further ones made a missing pair.
            vertex.fill -= weight * (vertex.around - (around - vertex.weight));
            self.touch(other);
        }
        Some(())
    }

    fn link(&mut self, first: Axis, second: Axis) {
        self.lookups += 1;
        if !self.edges.insert(edge(first, second)) {
            return;
        }
        let degree = |axis: Axis| self.vertices[axis].neighbours.len();
        let (few, many) = if degree(first) <= degree(second) { (first, second) } else { (second, first) };
        let pair = self.vertices[first].weight * self.vertices[second].weight;
        let (mut neighbours, mut shared) = (std::mem::take(&mut self.vertices[few].neighbours), 0);
        neighbours.retain(|other| self.vertices[*other].turn != Turn::Gone);
        self.lookups += neighbours.len();
        for &other in &neighbours {
            if self.edges.contains(&edge(other, many)) {
                shared += self.vertices[other].weight;
                self.vertices[other].fill -= pair;
                self.touch(other);
            }
        }
        self.vertices[few].neighbours = neighbours;
        for (end, other) in [(first, second), (second, first)] {
            let weight = self.vertices[other].weight;
            let vertex = &mut self.vertices[end];
            vertex.fill += weight * (vertex.around - shared);
            vertex.around += weight;
            vertex.neighbours.push(other);
        }
    }

    fn touch(&mut self, axis: Axis) {
        if !std::mem::replace(&mut self.vertices[axis].is_changed, true) {
            self.changed.push(axis);
        }
    }
}

impl Vertex {
    /// Orders by turn, then by fill, and then by the size of the table that would be made.
    fn score(&self) -> u64 {
        let (fill, size) = (self.fill as f32 * self.bias, self.around as f32 * self.bias);
        u64::from(self.turn == Turn::Late) << 63 | u64::from(fill.to_bits()) << 32 | u64::from(size.to_bits())
    }
}

fn edge(first: Axis, second: Axis) -> (Axis, Axis) {
    (first.min(second), first.max(second))
}

/// No one way to weigh an axis suits every network.
fn weight(size: usize, power: u32) -> i64 {
    match power {
        0 => size.min(1000) as i64,
        1 => size.saturating_pow(3).ilog2().into(),
        _ => 1,
    }
}
