//! Adaptive integration over the whole line, of a function that falls off like a normal density.
//!
//! The rule is Clenshaw and Curtis's. Its nodes take in both ends of a piece, so a thin layer at a landmark always
//! shows; and values are kept as logarithms, so a narrow peak shows from far away.

use std::f64::consts::PI;
use std::sync::LazyLock;

use super::Attempt;
use super::mass::Mass;

/// Gaps between the nodes of a piece. Every other node makes the coarser rule that the error is judged by.
const GAPS: usize = 32;

/// How often pieces may be halved in one integral.
const MOST_SPLITS: usize = 600;

/// The share of a piece's width by which its end nodes are moved in, since a landmark is itself rounded.
const INSET: f64 = 1e-13;

/// An integral whose values are this doubtful gains nothing from more of them.
const HOPELESS: f64 = 1e-4;

/// A standard normal variable is this close to 0 but for a chance of 1e-18.
const REACH: f64 = 9.0;

/// Nothing past this has a weight that can be held.
const FARTHEST: f64 = 1e9;

struct Rule {
    /// From 0 to 1.
    nodes: [f64; GAPS + 1],
    fine: [f64; GAPS + 1],
    coarse: [f64; GAPS + 1],
}

static RULE: LazyLock<Rule> = LazyLock::new(|| Rule {
    nodes: std::array::from_fn(|node| (node as f64 * PI / (2 * GAPS) as f64).sin().powi(2)),
    fine: std::array::from_fn(|node| weight(node, GAPS)),
    coarse: std::array::from_fn(|node| if node % 2 == 0 { weight(node / 2, GAPS / 2) } else { 0.0 }),
});

/// The function may jump, bend or peak at the landmarks. What error is left above `tolerance` shows as doubt.
pub fn integrate(function: &dyn Fn(f64) -> Attempt<Mass>, mut landmarks: Vec<f64>, tolerance: f64) -> Attempt<Mass> {
    landmarks.retain(|landmark| landmark.abs() < FARTHEST);
    let (low, high) =
        landmarks.iter().fold((-REACH, REACH), |(low, high), mark| (low.min(mark - 1.0), high.max(mark + 1.0)));
    landmarks.extend([low, -REACH, -3.0, 3.0, REACH, high]);
    landmarks.sort_by(f64::total_cmp);
    landmarks.dedup_by(|next, kept| !is_divisible(*kept, *next));
    let mut pieces =
        landmarks.windows(2).map(|ends| Piece::new(function, ends[0], ends[1])).collect::<Attempt<Vec<_>>>()?;
    let mut splits = 0;
    loop {
        let total = pieces.iter().fold(Mass::ZERO, |total, piece| total + piece.mass);
        if total.share(Mass::DOUBT) > HOPELESS {
            return Ok(total);
        }
        // Far out, the logarithms themselves are not known any better than this.
        let tolerance = tolerance.max(16.0 * f64::EPSILON * total.scale.abs());
        let count = pieces.len();
        let (first, last) = (&pieces[0], &pieces[count - 1]);
        let goes_on = |end: f64, value: &Mass| end.abs() < FARTHEST && value.relative_to(&total) > tolerance * 1e-3;
        let before = goes_on(first.low, &first.ends[0]).then(|| Piece::new(function, 2.0 * first.low, first.low));
        let after = goes_on(last.high, &last.ends[1]).then(|| Piece::new(function, last.high, 2.0 * last.high));
        let (mut finer, mut doubt) = (Vec::from_iter(before.transpose()?), 0.0);
        for piece in pieces {
            let (error, middle) = (piece.error.relative_to(&total), piece.low.midpoint(piece.high));
            if error > tolerance && splits < MOST_SPLITS && is_divisible(piece.low, middle) {
                splits += 1;
                finer.extend([Piece::new(function, piece.low, middle)?, Piece::new(function, middle, piece.high)?]);
            } else {
                doubt += if error > tolerance { error.min(1.0) } else { 0.0 };
                finer.push(piece);
            }
        }
        finer.extend(after.transpose()?);
        if finer.len() == count {
            return Ok(total + Mass::only(Mass::DOUBT, total.ln()).times(doubt));
        }
        pieces = finer;
    }
}

/// How far inside a piece its ends are looked at, to be on the right side of a jump.
pub fn margin(place: f64) -> f64 {
    8.0 * f64::EPSILON * place.abs().max(1e-30)
}

fn is_divisible(low: f64, high: f64) -> bool {
    high - low > 4.0 * (margin(low) + margin(high))
}

struct Piece {
    low: f64,
    high: f64,
    mass: Mass,
    error: Mass,
    /// The function at each end.
    ends: [Mass; 2],
}

impl Piece {
    fn new(function: &dyn Fn(f64) -> Attempt<Mass>, low: f64, high: f64) -> Attempt<Piece> {
        let (width, mut values) = (high - low, [Mass::ZERO; GAPS + 1]);
        let (start, end) = (low + margin(low).max(width * INSET), high - margin(high).max(width * INSET));
        for (value, node) in values.iter_mut().zip(RULE.nodes) {
            *value = function((low + width * node).max(start).min(end))?;
        }
        let scale = values.iter().map(|value| value.scale).fold(f64::NEG_INFINITY, f64::max);
        let (mut mass, mut error) = (Mass { scale, ..Mass::ZERO }, Mass { scale, ..Mass::ZERO });
        for (node, value) in values.iter().map(|value| value.rescaled(scale)).enumerate() {
            mass = mass + value.times(width * RULE.fine[node]);
            error = error + value.times(width * (RULE.fine[node] - RULE.coarse[node]));
        }
        if let Some(height) = hidden_peak(&values.map(|value| value.ln())) {
            error = Mass { slots: error.slots.map(f64::abs), ..error } + Mass::only(Mass::WHOLE, height).times(width);
        }
        Ok(Piece { low, high, mass, error, ends: [values[0], values[GAPS]] })
    }
}

/// If the logarithms bend as they would beside a peak that lies between nodes, a generous guess at its height.
fn hidden_peak(heights: &[f64; GAPS + 1]) -> Option<f64> {
    let is_summit = |&node: &usize| {
        heights[node.saturating_sub(1)..=GAPS.min(node + 1)].iter().all(|&other| other <= heights[node])
    };
    let peaks = (0..=GAPS).filter(is_summit).filter_map(|summit| {
        let first = summit.saturating_sub(1).min(GAPS - 2);
        let ([a, b, c], [at_a, at_b, at_c]) =
            [&RULE.nodes, heights].map(|all| [0, 1, 2].map(|step| all[first + step])).into();
        let slope = (at_b - at_a) / (b - a);
        let bend = ((at_c - at_b) / (c - b) - slope) / (c - a);
        let vertex = a.midpoint(b) - slope / (2.0 * bend);
        let rise = at_a + (vertex - a) * (slope + bend * (vertex - b)) - heights[summit];
        (a < vertex && vertex < c && rise > 1.0 && rise.is_finite()).then_some(heights[summit] + 2.0 * rise)
    });
    peaks.reduce(f64::max)
}

/// The weight of a node in the rule with so many gaps, on a piece of width 1.
fn weight(node: usize, gaps: usize) -> f64 {
    let angle = node as f64 * PI / gaps as f64;
    let wave = |order: usize| {
        let factor = if 2 * order == gaps { 1.0 } else { 2.0 };
        factor * (2.0 * order as f64 * angle).cos() / (4 * order * order - 1) as f64
    };
    let at_end = if node == 0 || node == gaps { 0.5 } else { 1.0 };
    at_end * (1.0 - (1..=gaps / 2).map(wave).sum::<f64>()) / gaps as f64
}
