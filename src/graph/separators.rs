//! All minimal separating sets.
//!
//! They are the minimal vertex cuts of the moral graph of the two sides' ancestors. Each cut leads to others by moving
//! one of its variables over to the left side, and all are reached that way from the cut nearest the left (Kloks and
//! Kratsch), so the work grows only with the number found.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::{VariableSet, ancestral_closure};
use crate::limits;
use crate::model::{Network, Separation, VariableId};
use crate::monitor::Monitor;

/// The minimal sets that separate the sides when they are added to `given`, smallest first, unless there are too many
/// to list or the monitor says to stop.
pub fn separators(network: &Network, sides: &Separation, monitor: &dyn Monitor) -> Option<Vec<Vec<VariableId>>> {
    let ancestors = ancestral_closure(network, &[&sides.left[..], &sides.right, &sides.given].concat());
    let graph = MoralGraph { network, sides, ancestors };
    let mut found: IndexSet<_, FxBuildHasher> = graph.cut_beyond(&sides.left, &[]).into_iter().collect();
    let mut position = 0;
    while let Some(cut) = found.get_index(position).cloned() {
        for &moved in &cut {
            found.extend(graph.cut_beyond(&[moved], &cut));
            if found.len() > limits::SEPARATORS || monitor.should_stop() {
                return None;
            }
        }
        position += 1;
    }
    Some(found.into_iter().sorted_by(|one, other| (one.len(), one).cmp(&(other.len(), other))).collect())
}

/// Two variables are neighbours if they are in one family: a child with its parents. The links are never written out,
/// because a family has quadratically many.
struct MoralGraph<'a> {
    network: &'a Network,
    sides: &'a Separation,
    ancestors: VariableSet,
}

impl MoralGraph<'_> {
    /// The border of what the right side still reaches when `cut`, `moved` and its neighbours are walled off, unless
    /// the wall takes in the right side itself.
    fn cut_beyond(&self, moved: &[VariableId], cut: &[VariableId]) -> Option<Vec<VariableId>> {
        let none = || VariableSet::of(self.network, &[]);
        let (mut wall, mut families) = (VariableSet::of(self.network, cut), none());
        for &variable in moved {
            for neighbour in self.neighbours(variable, &mut families) {
                wall.insert(neighbour);
            }
        }
        if self.sides.right.iter().any(|&variable| wall.contains(variable)) {
            return None;
        }

        let (mut seen, mut families) = (VariableSet::of(self.network, &self.sides.given), none());
        let (mut pending, mut border) = (self.sides.right.clone(), Vec::new());
        while let Some(variable) = pending.pop() {
            for neighbour in self.neighbours(variable, &mut families).filter(|&id| seen.insert(id)) {
                if wall.contains(neighbour) { &mut border } else { &mut pending }.push(neighbour);
            }
        }
        border.sort_unstable();
        Some(border)
    }

    /// The members of a variable's families, but for the families in `done`, to which these are added.
    fn neighbours(&self, variable: VariableId, done: &mut VariableSet) -> impl Iterator<Item = VariableId> {
        let children = self.network.children(variable).iter().copied().chain([variable]);
        let fresh = children.filter(|&child| self.ancestors.contains(child) && done.insert(child));
        fresh.flat_map(|child| self.network.parents(child).iter().copied().chain([child]))
    }
}
