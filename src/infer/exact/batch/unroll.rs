//! Turns the joins of a tree into sums of products of numbers, leaving out the products that are always 0.

use std::ops::Range;

use itertools::Itertools;

use crate::infer::exact::ids::{Axis, NodeId};
use crate::infer::exact::plan::Tree;
use crate::infer::exact::problem::{Cells, Factor, Problem};
use crate::model::Cases;

/// The place of a number: a table's cell, an indicator's, or a sum.
pub type Slot = u32;

/// Stands for a number that is 0 in every case, and has no place.
pub const ZERO: Slot = Slot::MAX;

/// The first input.
const ONE: Slot = 0;

pub struct Unroller<'a> {
    problem: &'a Problem,
    tree: &'a Tree,
    pub inputs: Vec<f64>,
    pub products: Vec<[Slot; 2]>,
    pub lengths: Vec<u32>,
    /// For each node of the tree, the slot of each cell of its table.
    pub values: Vec<Vec<Slot>>,
}

impl<'a> Unroller<'a> {
    /// Starts with the leaves.
    pub fn new(problem: &'a Problem, tree: &'a Tree) -> Unroller<'a> {
        let mut inputs = vec![1.0];
        let mut input = |cell: f64| {
            inputs.extend(Some(cell).filter(|&cell| cell != 0.0));
            if cell == 0.0 { ZERO } else { inputs.len() as Slot - 1 }
        };
        let leaf = |factor: &Factor| match factor.weights.cells() {
            Cells::Table(table) => table.doubles().iter().map(|&cell| input(cell)).collect(),
            Cells::Function(outputs) => {
                let states = 0..factor.axes.last().map_or(0, |&axis| problem.size(axis));
                let cells = outputs.iter().cartesian_product(states);
                cells.map(|(output, state)| if output.index() == state { ONE } else { ZERO }).collect()
            }
        };
        let mut values: Vec<Vec<Slot>> = problem.factors.iter().map(leaf).collect();
        values.resize(tree.len(), Vec::new());
        Unroller { problem, tree, inputs, products: Vec::new(), lengths: Vec::new(), values }
    }

    /// The derivative of the root by each cell of some leaves. Only the tables that those need are made.
    pub fn derivatives(&mut self, leaves: Range<usize>) -> Vec<Vec<Slot>> {
        let tree = self.tree;
        let joins = || tree.nodes().filter_map(|node| Some((node, tree.children(node)?)));
        let mut leads_to_leaf = tree.nodes().map(|node| leaves.contains(&node.index())).collect_vec();
        joins().for_each(|(node, [left, right])| leads_to_leaf[node] = leads_to_leaf[left] || leads_to_leaf[right]);
        let mut is_needed = vec![false; tree.len()];
        for (node, [left, right]) in joins().rev() {
            is_needed[left] = is_needed[node] || leads_to_leaf[right];
            is_needed[right] = is_needed[node] || leads_to_leaf[left];
        }
        for (node, [left, right]) in joins().filter(|(node, _)| is_needed[*node]) {
            let table = self.values[left].clone();
            self.values[node] = self.join((left, &table), right, node);
        }
        let mut derivatives = vec![vec![ONE]; tree.len()];
        for (node, [left, right]) in joins().rev() {
            for (child, sibling) in [(left, right), (right, left)] {
                if leads_to_leaf[child] {
                    derivatives[child] = self.join((node, &derivatives[node]), sibling, child);
                }
            }
        }
        derivatives.drain(leaves).collect()
    }

    /// A table over the axes of `first` times the value of `second`, summed down to the axes of `result`.
    fn join(&mut self, (first, table): (NodeId, &[Slot]), second: NodeId, result: NodeId) -> Vec<Slot> {
        let [first_axes, second_axes, kept] = [first, second, result].map(|node| self.axes(node));
        // The kept axes change slowest, so the products of one sum come together.
        let all = kept.iter().chain(first_axes).chain(second_axes).copied().unique().collect_vec();
        let size = |axis: &Axis| self.problem.size(*axis);
        let strides = [first_axes, second_axes].map(|axes| {
            let stride =
                |axis| axes.iter().position(|own| own == axis).map(|at| axes[at + 1..].iter().map(size).product());
            all.iter().map(|axis| stride(axis).unwrap_or(0usize)).collect_vec()
        });
        let summed: usize = all[kept.len()..].iter().map(size).product();
        let mut cases = Cases::new(all.iter().map(size));
        let mut slots = vec![ZERO; kept.iter().map(size).product()];
        for slot in &mut slots {
            let start = self.products.len();
            for _ in 0..summed {
                let case = cases.advance().expect("there is a case for each product");
                let offset =
                    |strides: &[usize]| case.iter().zip(strides).map(|(state, by)| state.index() * by).sum::<usize>();
                let factors = [table[offset(&strides[0])], self.values[second][offset(&strides[1])]];
                self.products.extend(Some(factors).filter(|factors| !factors.contains(&ZERO)));
            }
            if self.products.len() > start {
                *slot = (self.inputs.len() + self.lengths.len()) as Slot;
                self.lengths.push((self.products.len() - start) as u32);
            }
        }
        slots
    }

    /// The last changes fastest.
    fn axes(&self, node: NodeId) -> &'a [Axis] {
        self.problem.factors.get(node.index()).map_or(self.tree.scope(node), |factor| &factor.axes)
    }
}
