//! All minimal separating sets.
//!
//! They are the minimal vertex cuts of the moral graph of the two sides' ancestors. Each cut leads to others by moving
//! one of its variables over to the left side, and all are reached that way from the cut nearest the left (Kloks and
//! Kratsch), so the work grows only with the number found.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::VariableSet;
use super::moral::MoralGraph;
use crate::limits;
use crate::model::{Network, Separation, VariableId};
use crate::monitor::Monitor;

/// The minimal sets that separate the sides when they are added to `given`, smallest first, unless there are too many
/// to list or the monitor says to stop.
pub fn separators(network: &Network, sides: &Separation, monitor: &dyn Monitor) -> Option<Vec<Vec<VariableId>>> {
    let mut graph = MoralGraph::new(network);
    graph.include(&[&sides.left[..], &sides.right, &sides.given].concat());
    // The border of what the right side still reaches once a cut and the neighbours of `moved` are walled off.
    let mut cut_beyond = |moved: &[VariableId], cut: &[VariableId]| {
        let wall = VariableSet::of(network, &[&graph.border(moved, |_| true), cut, &sides.given].concat());
        let is_possible = !sides.right.iter().any(|&variable| wall.contains(variable));
        let mut border = is_possible.then(|| graph.border(&sides.right, |id| wall.contains(id)))?;
        border.retain(|id| sides.given.binary_search(id).is_err());
        Some(border)
    };

    let mut found: IndexSet<_, FxBuildHasher> = cut_beyond(&sides.left, &[]).into_iter().collect();
    let mut position = 0;
    while let Some(cut) = found.get_index(position).cloned() {
        for &moved in &cut {
            found.extend(cut_beyond(&[moved], &cut));
            if found.len() > limits::SEPARATORS || monitor.should_stop() {
                return None;
            }
        }
        position += 1;
    }
    Some(found.into_iter().sorted_by(|one, other| (one.len(), one).cmp(&(other.len(), other))).collect())
}
