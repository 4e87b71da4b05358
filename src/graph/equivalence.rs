//! Markov equivalence: the same links, and the same colliders between variables that are not linked.

use crate::model::{Network, VariableId};

/// Whether two graphs over the same variables, with the same ids, imply the same independences.
pub fn equivalent(network: &Network, other: &Network) -> bool {
    keeps_links_and_colliders(network, other) && keeps_links_and_colliders(other, network)
}

/// Each edge has to stay, or else be turned round where it is part of no such collider.
fn keeps_links_and_colliders(from: &Network, to: &Network) -> bool {
    from.edges().all(|(parent, child)| {
        let is_linked = |&other: &VariableId| from.has_edge(parent, other) || from.has_edge(other, parent);
        let mut other_parents = from.parents(child).iter().filter(|&&other| other != parent);
        to.has_edge(parent, child) || (to.has_edge(child, parent) && other_parents.all(is_linked))
    })
}
