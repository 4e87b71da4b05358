//! Why two graphs do or do not imply the same independences.

use super::separation::drawn;
use crate::graph;
use crate::model::Network;

/// One line, for a failed assertion.
pub fn equivalence_reason(network: &Network, written: &Network) -> String {
    let sides = [("the network", network, written), ("the graph written here", written, network)];
    let differences =
        sides.into_iter().filter_map(|(owner, one, other)| Some((owner, one, graph::unmatched(one, other)?)));
    match differences.min_by_key(|(_, _, path)| path.len()) {
        None => "both have the same links, and the same colliders between variables that are not linked".into(),
        Some((owner, graph, path)) if path.len() == 2 => format!("only {owner} has the link {}", drawn(graph, &path)),
        Some((owner, graph, path)) => {
            format!("only {owner} has the collider {}, whose ends are not linked", drawn(graph, &path))
        }
    }
}
