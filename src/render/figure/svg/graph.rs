//! A graph on the page: which way it runs, and where its layers lie.

use itertools::Itertools;

use super::node::Node;
use super::pen::{Font, Frame, INK, Pen};
use super::{Purpose, edge};
use crate::figure::{Graph, Point};
use crate::phrase;
use crate::render::Style;
use crate::render::figure::layers::{Layers, Route, Spacing};
use crate::render::figure::words;

const MARGIN: f64 = 16.0;
const SPACING: Spacing = Spacing { nodes: 28.0, edges: 14.0 };

/// The least and most room between layers.
const GAPS: [f64; 2] = [48.0, 480.0];

/// A graph runs down the page, unless it would then be much smaller on a slide of this size.
const SLIDE: Point = [1200.0, 750.0];

const NOTE: Font = Font::new(14.0, INK).centred();
const NOTE_HEIGHT: f64 = 22.0;

pub fn draw(graph: &Graph, purpose: Purpose, style: Style) -> String {
    let nodes = graph.network.ids().map(|id| Node::new(graph, id, purpose, style)).collect_vec();
    let mut page = Page::new(graph, &nodes, DOWN);
    if page.shrinkage() > 1.0 {
        let across = Page::new(graph, &nodes, ACROSS);
        if 1.25 * across.shrinkage().max(1.0) < page.shrinkage() {
            page = across;
        }
    }
    let notes = if purpose == Purpose::Picture { words::graph_notes(graph) } else { vec![] };
    let width = page.size[0].max(NOTE.widest(&notes)) + 2.0 * MARGIN;
    page.corner = [(width - page.size[0]) / 2.0, MARGIN];

    let mut pen = Pen::default();
    for route in &page.layers.routes {
        let ends = [route.parent, route.child].map(|id| page.frame(&nodes[id.index()]));
        edge::draw(&mut pen, &page.course(route, ends), ends, edge::Look::of(graph, route.parent, route.child));
    }
    for node in &nodes {
        node.draw(&mut pen, page.frame(node));
    }
    let mut height = page.size[1] + 2.0 * MARGIN;
    for note in &notes {
        pen.text([width / 2.0, height + 4.0], NOTE, note);
        height += NOTE_HEIGHT;
    }
    let description = format!("A graph of {}. {}", phrase::count(nodes.len(), "variable"), notes.join(". "));
    pen.finish([width, height], if purpose == Purpose::Picture { "img" } else { "group" }, description.trim_end())
}

/// The coordinates of a point that run along a layer and through the layers.
type Direction = [usize; 2];
const DOWN: Direction = [0, 1];
const ACROSS: Direction = [1, 0];

struct Page {
    layers: Layers,
    direction: Direction,
    /// Where each layer starts and ends.
    bands: Vec<[f64; 2]>,
    corner: Point,
    size: Point,
}

impl Page {
    fn new(graph: &Graph, nodes: &[Node], direction: Direction) -> Page {
        let [along, through] = direction;
        let layers = Layers::new(&graph.network, &nodes.iter().map(|node| node.size[along]).collect_vec(), SPACING);
        let depths = layers.depths(nodes.iter().map(|node| node.size[through]));
        // Edges that go far sideways need a deep gap, or they lie too flat to follow.
        let mut sideways = vec![0.0; depths.len()];
        for route in &layers.routes {
            let [start, end] = [route.parent, route.child].map(|id| layers.slots[id.index()]);
            let offsets = [start.offset].into_iter().chain(route.offsets.iter().copied()).chain([end.offset]);
            for (widest, (from, to)) in sideways[start.layer..].iter_mut().zip(offsets.tuple_windows()) {
                *widest = (to - from).abs().max(*widest);
            }
        }
        let mut start = 0.0;
        let band = |(depth, sideways): (f64, f64)| {
            let band = [start, start + depth];
            start += depth + (sideways / 7.0).clamp(GAPS[0], GAPS[1]);
            band
        };
        let bands = depths.into_iter().zip(sideways).map(band).collect_vec();
        let size = direction.map(|axis| [layers.breadth, bands.last().map_or(0.0, |band| band[1])][axis]);
        Page { layers, direction, bands, corner: [0.0; 2], size }
    }

    fn shrinkage(&self) -> f64 {
        (self.size[0] / SLIDE[0]).max(self.size[1] / SLIDE[1])
    }

    fn point(&self, offset: f64, depth: f64) -> Point {
        [0, 1].map(|axis| self.corner[axis] + [offset, depth][self.direction[axis]])
    }

    fn frame(&self, node: &Node) -> Frame {
        let slot = self.layers.slots[node.id.index()];
        let [start, end] = self.bands[slot.layer];
        let middle = self.point(slot.offset, start.midpoint(end));
        Frame { corner: [0, 1].map(|axis| middle[axis] - node.size[axis] / 2.0), size: node.size, radius: node.radius }
    }

    /// The corners of an edge, from the middle of one node to that of the other. It goes sideways only between layers,
    /// where nothing is in its way.
    fn course(&self, route: &Route, frames: [Frame; 2]) -> Vec<Point> {
        let [start, end] = [route.parent, route.child].map(|id| self.layers.slots[id.index()].layer);
        let passes = route.offsets.iter().zip(&self.bands[start + 1..]);
        let passes = passes.flat_map(|(&offset, band)| band.map(|depth| self.point(offset, depth))).collect_vec();
        let [from, to] = frames.map(Frame::middle);
        let exit = self.gate(frames[0], self.bands[start][1] + 6.0, *passes.first().unwrap_or(&to));
        let entry = self.gate(frames[1], self.bands[end][0] - 14.0, *passes.last().unwrap_or(&from));
        [vec![from, exit], passes, vec![entry, to]].concat()
    }

    /// Where an edge from a node towards a point leaves the node's layer: on the straight line if that passes near
    /// the node, and otherwise drawn in, so that it misses the neighbours.
    fn gate(&self, frame: Frame, depth: f64, towards: Point) -> Point {
        let ([along, through], middle) = (self.direction, frame.middle());
        let mut gate = self.point(0.0, depth);
        let slope = (towards[along] - middle[along]) / (towards[through] - middle[through]);
        let straight = slope * (gate[through] - middle[through]);
        let free = frame.size[along] / 2.0 + 4.0;
        let excess = (straight.abs() - free).max(0.0);
        gate[along] =
            middle[along] + (straight.abs().min(free) + excess / (1.0 + excess / SPACING.nodes)).copysign(straight);
        gate
    }
}
