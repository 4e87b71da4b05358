//! Puts a graph's nodes in layers, and spreads each layer so that few edges cross. The only user of the layout library.

use dugong::graphlib::{Graph, GraphOptions};
use dugong::{EdgeLabel, GraphLabel, NodeLabel, WorkControl, WorkError};

use crate::limits;
use crate::model::{Network, VariableId};

/// Every edge goes from one layer to a later one. An offset is a distance along a layer.
pub struct Layers {
    /// One for each variable.
    pub slots: Vec<Slot>,
    pub routes: Vec<Route>,
    /// The length of the layers.
    pub breadth: f64,
}

#[derive(Clone, Copy, Default)]
pub struct Slot {
    pub layer: usize,
    /// Of the node's middle.
    pub offset: f64,
}

pub struct Route {
    pub parent: VariableId,
    pub child: VariableId,
    /// Where it passes each layer between its ends. Empty in a graph that is too tangled to route.
    pub offsets: Vec<f64>,
}

/// The least room between neighbours in a layer.
#[derive(Clone, Copy)]
pub struct Spacing {
    pub nodes: f64,
    pub edges: f64,
}

impl Layers {
    /// `breadths` is the room that each node takes along its layer.
    pub fn new(network: &Network, breadths: &[f64], spacing: Spacing) -> Layers {
        untangled(network, breadths, spacing).unwrap_or_else(|| stacked(network, breadths, spacing))
    }

    /// The depth of each layer, which is that of its deepest node.
    pub fn depths<Depth: Copy + Default + PartialOrd>(&self, of_nodes: impl IntoIterator<Item = Depth>) -> Vec<Depth> {
        let mut depths = vec![Depth::default(); self.slots.iter().map(|slot| slot.layer + 1).max().unwrap_or(0)];
        for (slot, depth) in self.slots.iter().zip(of_nodes) {
            if depth > depths[slot.layer] {
                depths[slot.layer] = depth;
            }
        }
        depths
    }
}

/// Dagre's layout, unless it is too much work.
fn untangled(network: &Network, breadths: &[f64], spacing: Spacing) -> Option<Layers> {
    // Every node is as deep as the gap below it, so that its layer follows from its place.
    const DEPTH: f64 = 10.0;
    let key = |id: VariableId| id.index().to_string();
    let mut graph = Graph::new(GraphOptions::default());
    graph.set_graph(GraphLabel {
        nodesep: spacing.nodes,
        edgesep: spacing.edges,
        ranksep: DEPTH,
        ..GraphLabel::default()
    });
    for (id, &width) in network.ids().zip(breadths) {
        graph.set_node(key(id), NodeLabel { width, height: DEPTH, ..NodeLabel::default() });
    }
    for (parent, child) in network.edges() {
        graph.set_edge_with_label(key(parent), key(child), EdgeLabel { weight: 1.0, ..EdgeLabel::default() });
    }
    dugong::layout_controlled(&mut graph, &mut Budget(limits::LAYOUT_STEPS)).ok()?;

    let slot = |id| {
        let node = graph.node(&key(id))?;
        Some(Slot { layer: (node.y? / (2.0 * DEPTH)) as usize, offset: node.x? })
    };
    // An edge has a point on the border of either end, one in each gap, and one in each layer between.
    let route = |(parent, child)| {
        let (_, points) = graph.edge(&key(parent), &key(child), None)?.points.split_last()?;
        Some(Route { parent, child, offsets: points.iter().skip(2).step_by(2).map(|point| point.x).collect() })
    };
    let slots: Vec<Slot> = network.ids().map(slot).collect::<Option<_>>()?;
    let routes: Vec<Route> = network.edges().map(route).collect::<Option<_>>()?;
    Some(trimmed(slots, routes, breadths))
}

/// Each node in the layer after its last parent, with straight edges.
fn stacked(network: &Network, breadths: &[f64], spacing: Spacing) -> Layers {
    let mut slots = vec![Slot::default(); network.len()];
    let mut filled = vec![0.0; network.len()];
    for &id in network.parents_first() {
        let layer = network.parents(id).iter().map(|parent| slots[parent.index()].layer + 1).max().unwrap_or(0);
        slots[id.index()] = Slot { layer, offset: filled[layer] + breadths[id.index()] / 2.0 };
        filled[layer] += breadths[id.index()] + spacing.nodes;
    }
    for slot in &mut slots {
        slot.offset -= filled[slot.layer] / 2.0;
    }
    trimmed(slots, network.edges().map(|(parent, child)| Route { parent, child, offsets: vec![] }).collect(), breadths)
}

/// Measures the layers from the first thing in any of them to the last.
fn trimmed(mut slots: Vec<Slot>, mut routes: Vec<Route>, breadths: &[f64]) -> Layers {
    let sides =
        slots.iter().zip(breadths).flat_map(|(slot, breadth)| [-0.5, 0.5].map(|side| slot.offset + side * breadth));
    let passes = routes.iter().flat_map(|route| route.offsets.iter().copied());
    let [start, end] = crate::figure::extent(sides.chain(passes)).unwrap_or_default();
    let passes = routes.iter_mut().flat_map(|route| &mut route.offsets);
    for offset in slots.iter_mut().map(|slot| &mut slot.offset).chain(passes) {
        *offset -= start;
    }
    Layers { slots, routes, breadth: end - start }
}

/// Counts steps rather than time, so that a graph looks the same on every machine.
struct Budget(usize);

impl WorkControl for Budget {
    fn charge(&mut self, steps: usize) -> Result<(), WorkError> {
        self.0 = self.0.checked_sub(steps).ok_or(WorkError::Interrupted)?;
        Ok(())
    }
}
