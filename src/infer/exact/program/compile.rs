//! Turns a tree into steps.
//!
//! The *inside* of a node is the product of the leaves below it, and its *outside* the product of all the others, each
//! summed down to the node's scope. Insides are made on the way up and outsides on the way back, and only those that
//! some answer needs. Where an axis is in a node's scope, the product of the two gives its marginal.

use smallvec::SmallVec;

use super::contraction::{Contraction, Reduction};
use super::{Arithmetic, ONE, Operation, Place, Program, Step, Table};
use crate::infer::exact::ids::{Axes, Axis, FactorId, NodeId, TableId};
use crate::infer::exact::plan::{Goal, Task, Tree};

/// A copy of a factor with more cells than this is made again for each use, rather than kept.
const WORTH_RELOADING: usize = 1 << 12;

impl Program {
    /// If `may_observe`, the program stays right when cells of the factors are set to 0 before it runs.
    pub fn compile<T: Arithmetic>(task: &Task, tree: &Tree, may_observe: bool) -> Program {
        let room = tree.len() * task.goal.sweeps() as usize;
        let mut tables = Vec::with_capacity(room + 2);
        tables.push(Table { axes: Axes::new(), len: 1, place: Place::Arena(0) });
        let program =
            Program { tables, steps: Vec::with_capacity(room), results: vec![], cells: 0, multiplications: 0 };
        let can_borrow =
            |factor| task.problem.is_whole(factor) && T::borrow(&task.problem.factors[factor].weights).is_some();
        let nodes = vec![NodeState::default(); tree.len()];
        let mut compiler =
            Compiler { task, tree, can_borrow: &can_borrow, has_vectors: T::HAS_VECTORS, nodes, program };
        if !may_observe && !matches!(task.goal, Goal::Likeliest) {
            compiler.find_units();
        }
        compiler.program.results = match task.goal {
            Goal::Each(targets) => compiler.marginals(targets),
            Goal::Joint(_) | Goal::Likeliest => vec![compiler.product()],
        };
        compiler.program.place_tables();
        compiler.program
    }
}

struct Compiler<'a> {
    task: &'a Task<'a>,
    tree: &'a Tree,
    can_borrow: &'a dyn Fn(FactorId) -> bool,
    has_vectors: bool,
    nodes: Vec<NodeState>,
    program: Program,
}

#[derive(Clone, Default)]
struct NodeState {
    /// Its inside is 1 everywhere, because its leaves are distributions over axes that it sums out.
    is_unit: bool,
    needs_inside: bool,
    needs_outside: bool,
    inside: Option<TableId>,
    outside: Option<TableId>,
    /// The axes whose marginals are read here.
    readings: SmallVec<[Axis; 2]>,
}

impl Compiler<'_> {
    /// The product of everything, reduced to the open axes.
    fn product(&mut self) -> TableId {
        let Some(root) = self.tree.root() else { return ONE };
        self.nodes[root].needs_inside = true;
        self.sweep_up();
        let inside = self.inside(root);
        self.contract([inside, ONE], self.task.goal.open())
    }

    fn marginals(&mut self, targets: &[Axis]) -> Vec<TableId> {
        self.choose_readings(targets);
        self.sweep_up();
        let mut marginals = vec![None; self.task.problem.domains.len()];
        for node in self.tree.nodes().rev() {
            let outside = self.nodes[node].outside.unwrap_or(ONE);
            for axis in std::mem::take(&mut self.nodes[node].readings) {
                let inside = if self.tree.children(node).is_none() { self.leaf(node) } else { self.inside(node) };
                marginals[axis] = Some(self.contract([inside, outside], &[axis]));
            }
            let Some([left, right]) = self.tree.children(node) else { continue };
            for (child, sibling) in [(left, right), (right, left)] {
                if self.nodes[child].needs_outside {
                    let beside = self.inside(sibling);
                    self.nodes[child].outside = Some(self.contract([outside, beside], self.tree.scope(child)));
                }
            }
        }
        // An axis that is in no table has the whole weight on each state that it has left.
        let (any, mut total) = (targets.iter().find_map(|&axis| marginals[axis]), None);
        let mut total = || {
            *total.get_or_insert_with(|| match any {
                Some(marginal) => self.contract([marginal, ONE], &[]),
                None => self.product(),
            })
        };
        targets.iter().map(|&axis| marginals[axis].unwrap_or_else(&mut total)).collect()
    }

    fn find_units(&mut self) {
        let (problem, tree) = (self.task.problem, self.tree);
        // For each node whose leaves are all distributions, the axes of theirs that it has not summed out.
        let mut heads: Vec<Option<Axes>> = Vec::with_capacity(tree.len());
        for node in tree.nodes() {
            let mut open = match tree.children(node) {
                None => problem.head(self.task.factors[node.index()]).map(|head| Axes::from_slice(&[head])),
                Some([left, right]) => heads[left].take().zip(heads[right].take()).map(|(mut left, right)| {
                    left.extend_from_slice(&right);
                    left
                }),
            };
            open.iter_mut().for_each(|open| open.retain(|axis| tree.scope(node).contains(axis)));
            self.nodes[node].is_unit = open.as_ref().is_some_and(Axes::is_empty);
            heads.push(open);
        }
    }

    /// The sweep back has to reach the join that sums a target out. Its marginal is then read at the smallest node
    /// that has it and that the sweep reaches in any case.
    fn choose_readings(&mut self, targets: &[Axis]) {
        let (problem, tree) = (self.task.problem, self.tree);
        let mut places = vec![None; problem.domains.len()];
        for node in tree.nodes() {
            match tree.children(node) {
                None => problem.free_axes(self.task.factors[node.index()]).for_each(|axis| places[axis] = Some(node)),
                Some(children) => {
                    let [first, second] = children;
                    let by_size = if tree.size(first) < tree.size(second) { [second, first] } else { children };
                    by_size
                        .iter()
                        .for_each(|&child| tree.scope(child).iter().for_each(|&axis| places[axis] = Some(child)));
                }
            }
        }
        targets.iter().filter_map(|&axis| places[axis]).for_each(|node| self.nodes[node].needs_outside = true);
        for node in tree.nodes() {
            for [child, sibling] in
                tree.children(node).into_iter().flat_map(|[left, right]| [[left, right], [right, left]])
            {
                if self.nodes[child].needs_outside {
                    self.nodes[node].needs_outside = true;
                    self.nodes[sibling].needs_inside = true;
                }
            }
            if self.nodes[node].needs_outside {
                for &axis in tree.scope(node) {
                    places[axis] = places[axis].map(|best| if tree.size(node) < tree.size(best) { node } else { best });
                }
            }
        }
        for &axis in targets {
            if let Some(node) = places[axis].take() {
                self.nodes[node].needs_inside = true;
                self.nodes[node].readings.push(axis);
            }
        }
    }

    /// Makes the insides that are needed, and those that they are made from.
    fn sweep_up(&mut self) {
        let is_due = |state: &NodeState| state.needs_inside && !state.is_unit;
        for node in self.tree.nodes().rev() {
            if is_due(&self.nodes[node]) {
                self.tree.children(node).into_iter().flatten().for_each(|child| self.nodes[child].needs_inside = true);
            }
        }
        for node in self.tree.nodes() {
            if let Some(children) = self.tree.children(node).filter(|_| is_due(&self.nodes[node])) {
                let inputs = children.map(|child| self.inside(child));
                self.nodes[node].inside = Some(self.contract(inputs, self.tree.scope(node)));
            }
        }
    }

    fn inside(&mut self, node: NodeId) -> TableId {
        match self.nodes[node].inside {
            _ if self.nodes[node].is_unit => ONE,
            Some(table) => table,
            None => self.leaf(node),
        }
    }

    fn leaf(&mut self, node: NodeId) -> TableId {
        self.nodes[node].inside.unwrap_or_else(|| {
            let factor = self.task.factors[node.index()];
            let is_borrowed = (self.can_borrow)(factor);
            let place = if is_borrowed { Place::Borrowed(factor) } else { Place::Arena(0) };
            let table = self.emit(self.task.problem.free_axes(factor).collect(), place, Operation::Load(factor));
            self.nodes[node].inside =
                (is_borrowed || self.program.tables[table].len <= WORTH_RELOADING).then_some(table);
            table
        })
    }

    /// The product of two tables over no more than the `kept` axes. The others are summed, and then any that are
    /// chosen are maximised.
    fn contract(&mut self, inputs: [TableId; 2], kept: &[Axis]) -> TableId {
        let axes = inputs.iter().flat_map(|&input| &self.program.tables[input].axes).copied();
        let is_maximised = |axis: Axis| self.task.problem.domains[axis].is_chosen && !kept.contains(&axis);
        if !matches!(self.task.goal, Goal::Likeliest) || !axes.clone().any(is_maximised) {
            return self.reduce(inputs, kept, Reduction::Sum);
        }
        let is_unsummed = |axis: &Axis| kept.contains(axis) || is_maximised(*axis);
        if axes.clone().all(|axis| is_unsummed(&axis)) {
            return self.reduce(inputs, kept, Reduction::Maximum);
        }
        let unsummed: Axes = axes.filter(is_unsummed).collect();
        let summed = self.reduce(inputs, &unsummed, Reduction::Sum);
        self.reduce([summed, ONE], kept, Reduction::Maximum)
    }

    fn reduce(&mut self, mut inputs: [TableId; 2], kept: &[Axis], reduction: Reduction) -> TableId {
        for side in [0, 1] {
            inputs[side] = self.reduce_alone(inputs[side], inputs[1 - side], kept, reduction);
        }
        loop {
            let tables = &self.program.tables;
            inputs.sort_by_key(|&input| (tables[input].len, input));
            let [small, large] = inputs.map(|input| &tables[input].axes[..]);
            if inputs[0] == ONE && large.iter().all(|axis| kept.contains(axis)) {
                return inputs[1];
            }
            let (contraction, axes) = Contraction::new([small, large], kept, reduction, self.has_vectors, |axis| {
                self.task.problem.size(axis)
            });
            self.program.multiplications += contraction.multiplications;
            inputs = [ONE, self.emit(axes, Place::Arena(0), Operation::Contract(inputs, contraction))];
        }
    }

    /// Reduces the axes that only `table` has before it is multiplied, if it would be gone through more than once.
    fn reduce_alone(&mut self, table: TableId, other: TableId, kept: &[Axis], reduction: Reduction) -> TableId {
        let [own, others] = [table, other].map(|id| &self.program.tables[id].axes);
        let is_needed = |axis: &Axis| kept.contains(axis) || others.contains(axis);
        if own.iter().all(is_needed) || others.iter().all(|axis| own.contains(axis)) {
            return table;
        }
        let needed: Axes = own.iter().copied().filter(is_needed).collect();
        self.reduce([ONE, table], &needed, reduction)
    }

    fn emit(&mut self, axes: Axes, place: Place, operation: Operation) -> TableId {
        let output = TableId::new(self.program.tables.len());
        let len = axes.iter().map(|&axis| self.task.problem.size(axis)).product();
        self.program.tables.push(Table { axes, len, place });
        self.program.steps.push(Step { output, operation });
        output
    }
}
