//! An arrow from the border of one node to the border of another.

use itertools::Itertools;

use super::pen::{Frame, PENCIL, Pen, VERMILION, pair, polyline};
use crate::figure::{Graph, Point};
use crate::model::VariableId;

/// The furthest from a corner that an edge starts to turn.
const TURN: f64 = 36.0;

pub struct Look {
    colour: &'static str,
    width: f64,
    dashes: &'static str,
}

impl Look {
    pub fn of(graph: &Graph, parent: VariableId, child: VariableId) -> Look {
        if graph.is_on_trail(parent, child) {
            Look { colour: VERMILION, width: 3.2, dashes: "" }
        } else if graph.is_cut_off(child) {
            Look { colour: "#aab3bd", width: 1.4, dashes: r#" stroke-dasharray="4 4""# }
        } else {
            Look { colour: PENCIL, width: 1.4, dashes: "" }
        }
    }
}

/// `course` starts and ends inside the frames, and has at least two corners outside them.
pub fn draw(pen: &mut Pen, course: &[Point], [from, to]: [Frame; 2], Look { colour, width, dashes }: Look) {
    let [first, corners @ .., last] = course else { return };
    let (Some(&exit), Some(&entry)) = (corners.first(), corners.last()) else { return };
    let tip = border(to, *last, entry);
    let head = 7.5 + 1.6 * width;
    let base = towards(tip, entry, head);
    let points = [&[border(from, *first, exit)], corners, &[base]].concat();

    let mut commands = format!("M{}", pair(points[0]));
    for (&before, &corner, &after) in points.iter().tuple_windows().filter(|&(a, b, c)| is_bent(*a, *b, *c)) {
        let [start, end] = [before, after].map(|end| towards(corner, end, TURN.min(distance(corner, end) / 2.0)));
        commands += &format!("L{}Q{} {}", pair(start), pair(corner), pair(end));
    }
    let stroke = format!(r#"fill="none" stroke="{colour}" stroke-width="{width}"{dashes}"#);
    pen.path(format_args!("{commands}L{}", pair(base)), stroke);
    let barb = |side: f64| [base[0] + side * (tip[1] - base[1]), base[1] - side * (tip[0] - base[0])];
    pen.path(polyline([tip, barb(0.4), barb(-0.4)]) + "Z", format_args!(r#"fill="{colour}""#));
}

/// Where the line from a point inside a frame to one outside it crosses its outline.
fn border(frame: Frame, mut inside: Point, mut outside: Point) -> Point {
    const HALF_OUTLINE: f64 = 0.8;
    for _ in 0..16 {
        let middle = [0, 1].map(|axis| inside[axis].midpoint(outside[axis]));
        *(if frame.distance(middle) < HALF_OUTLINE { &mut inside } else { &mut outside }) = middle;
    }
    outside
}

fn is_bent(before: Point, corner: Point, after: Point) -> bool {
    distance(before, corner) + distance(corner, after) - distance(before, after) > 1e-3
}

fn towards(from: Point, to: Point, length: f64) -> Point {
    let share = length / distance(from, to).max(f64::EPSILON);
    [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis]))
}

fn distance(from: Point, to: Point) -> f64 {
    (to[0] - from[0]).hypot(to[1] - from[1])
}
