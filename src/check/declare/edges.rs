//! Edges, and the cycles that they may not make.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Changes;
use crate::check::Checker;
use crate::check::log::{Checked, Reported, each};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Node, VariableId, dependencies_first, spelling};
use crate::source::Span;
use crate::syntax::ast::{Edge, Name, Statement, StatementKind};

/// Past this many cycles in one group, its other edges are left out unchecked.
const CYCLES_REPORTED: usize = 20;

/// Edges of a cycle that get a label.
const LABELS: usize = 12;

pub(super) struct Arrow {
    pub parent: VariableId,
    pub child: VariableId,
    pub span: Span,
}

impl Checker<'_, '_> {
    pub(super) fn edges(&mut self, statements: &[&Statement], changes: &mut Changes) -> Checked<()> {
        let mut arrows = Vec::new();
        let result = each(statements.iter().map(|statement| match &statement.kind {
            StatementKind::Edges(edges) => self.arrows(edges, &mut arrows),
            StatementKind::Joint(joint) => self.complete_graph(&joint.variables, joint.header, &mut arrows),
            _ => Ok(()),
        }));
        if !arrows.is_empty() {
            self.edit_nodes(|checker, nodes| checker.connect(nodes, arrows, changes));
        }
        result.map(drop)
    }

    /// Adds the arrows between the names that are known. The others put the edges of their neighbours in doubt.
    pub(super) fn arrows(&mut self, edges: &[Edge], arrows: &mut Vec<Arrow>) -> Checked<()> {
        let mut result = Ok(());
        for edge in edges {
            let [parents, children] = [&edge.parents, &edge.children].map(|names| self.known_variables(names));
            if parents.len() < edge.parents.len() || children.len() < edge.children.len() {
                let names = edge.parents.iter().chain(&edge.children).map(|name| name.text.clone());
                self.scope.damage_mut().to_edges.extend(names);
                result = Err(Reported);
            }
            self.reserve_edges(parents.len().saturating_mul(children.len()), edge.span)?;
            let pairs = parents.iter().cartesian_product(&children);
            arrows.extend(pairs.map(|(&parent, &child)| Arrow { parent, child, span: edge.span }));
        }
        result
    }

    fn known_variables(&mut self, names: &[Name]) -> Vec<VariableId> {
        names.iter().filter_map(|name| self.declared_variable(name).ok()).collect()
    }

    /// Mistakes in the names are left for the table to report.
    fn complete_graph(&mut self, names: &[Name], span: Span, arrows: &mut Vec<Arrow>) -> Checked<()> {
        let variables = names.iter().filter_map(|name| self.scope.ids.get(&name.text).copied()).unique().collect_vec();
        self.reserve_edges(variables.len().saturating_pow(2) / 2, span)?;
        for (position, &child) in variables.iter().enumerate() {
            arrows.extend(variables[..position].iter().map(|&parent| Arrow { parent, child, span }));
        }
        Ok(())
    }

    fn reserve_edges(&self, count: usize, span: Span) -> Checked<()> {
        self.log.reserve(count.saturating_mul(128), span, "these edges")
    }

    fn connect(&mut self, nodes: &mut [Node], mut arrows: Vec<Arrow>, changes: &mut Changes) {
        // An imported edge has no place, and needs one here so that repeating it is seen to be harmless.
        for child in arrows.iter().map(|arrow| arrow.child).dedup().collect_vec() {
            let (origin, parents) = (self.scope.origin_mut(child), &nodes[child.index()].parents);
            if origin.edges.len() < parents.len() {
                origin.edges = parents.iter().map(|&parent| (parent, origin.edge_from(parent))).collect();
            }
        }
        arrows.retain(|&Arrow { parent, child, span }| {
            let edges = &mut self.scope.origin_mut(child).edges;
            let is_new = !edges.contains_key(&parent);
            if is_new {
                edges.insert(parent, span);
                nodes[child.index()].parents.push(parent);
            }
            is_new
        });
        self.break_cycles(nodes, &mut arrows);
        for arrow in arrows {
            self.drop_table(nodes, arrow.child, arrow.span, changes);
        }
    }

    /// Reports each cycle at the edge written last, and takes that edge out again.
    fn break_cycles(&mut self, nodes: &mut [Node], arrows: &mut Vec<Arrow>) {
        for _ in 0..CYCLES_REPORTED {
            let parents = |index: usize| nodes[index].parents.iter().map(|parent| parent.index());
            let Err(cycle) = dependencies_first(nodes.len(), parents) else { return };
            let mut cycle = cycle.into_iter().map(VariableId::new).collect_vec();
            let next: FxHashMap<_, _> = cycle.iter().copied().circular_tuple_windows().collect();
            let Some(last) = arrows.iter().rposition(|arrow| next.get(&arrow.parent) == Some(&arrow.child)) else {
                break;
            };
            let arrow = arrows.remove(last);
            let start = cycle.iter().position(|&id| id == arrow.child).unwrap_or(0);
            cycle.rotate_left(start);
            self.log.report(self.cycle_error(nodes, &cycle, &arrow));
            self.disconnect(nodes, &arrow);
        }
        arrows.drain(..).rev().for_each(|arrow| self.disconnect(nodes, &arrow));
    }

    fn disconnect(&mut self, nodes: &mut [Node], arrow: &Arrow) {
        let parents = &mut nodes[arrow.child.index()].parents;
        if let Some(position) = parents.iter().rposition(|&parent| parent == arrow.parent) {
            parents.remove(position);
        }
        self.scope.origin_mut(arrow.child).edges.remove(&arrow.parent);
        let names = [arrow.parent, arrow.child].map(|id| nodes[id.index()].variable.name.clone());
        self.scope.damage_mut().to_edges.extend(names);
    }

    /// The cycle starts at the child of the arrow that closes it.
    fn cycle_error(&self, nodes: &[Node], cycle: &[VariableId], closing: &Arrow) -> Diagnostic {
        let name = |id: VariableId| spelling::name(&nodes[id.index()].variable.name);
        let (parent, child) = (name(closing.parent), name(closing.child));
        if cycle.len() == 1 {
            let error = Diagnostic::error(Code::Cycle, closing.span, format!("`{child}` cannot be its own parent"));
            return error.label("this edge is a cycle").help(format!("remove `{parent} -> {child}`"));
        }
        let gap = if cycle.len() > LABELS { " -> …" } else { "" };
        let path = cycle.iter().take(LABELS).map(|&id| name(id)).join(" -> ");
        let help = "no variable can be its own ancestor: remove one of the edges, or turn this one round";
        let labels = cycle.iter().tuple_windows().take(LABELS).map(|(&from, &to)| {
            (self.scope.origins[to.index()].edge_from(from), format!("{} -> {}", name(from), name(to)))
        });
        Diagnostic::error(Code::Cycle, closing.span, format!("these edges form a cycle: {path}{gap} -> {child}"))
            .label(format!("{parent} -> {child} closes the cycle"))
            .also_each(labels)
            .help(format!("{help}: `{child} -> {parent}`"))
    }
}
