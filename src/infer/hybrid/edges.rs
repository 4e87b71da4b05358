//! The places where an integrand jumps, bends or peaks: the zeros of its edges.

use itertools::Itertools;

use super::integrand::{Affine, Integrand, Place};
use super::quadrature::margin;
use super::search::Survey;
use super::system::{Kind, Operation};
use crate::model::{Function, Operator};

/// More smooth edges than this blur into one broad peak, which the quadrature finds for itself.
const FEW_SIGMOIDS: usize = 8;
const FEW_PEAKS: usize = 256;

/// The crossings of more edges than this are too many to list.
const FEW_LINES: usize = 24;

pub struct Edges<'a> {
    integrand: &'a Integrand<'a>,
    lines: Vec<Affine>,
    /// Those with curves in them, each after the edges of those curves.
    pub bends: Vec<Affine>,
    /// Whether each curve changes with the inner variable.
    follows_inner: Vec<bool>,
}

impl<'a> Edges<'a> {
    pub fn new(integrand: &'a Integrand) -> Edges<'a> {
        let mut edges = Edges { integrand, lines: Vec::new(), bends: Vec::new(), follows_inner: Vec::new() };
        for curve in &integrand.curves {
            edges.follows_inner.push(curve.arguments.iter().any(|argument| edges.follows_inner(argument)));
            match curve.operation {
                Operation::Operator(Operator::Divide) => edges.add(&curve.arguments[1]),
                Operation::Operator(Operator::Multiply) | Operation::Function(Function::Exp) => {}
                Operation::Function(Function::Min | Function::Max) => {
                    let pairs = curve.arguments.iter().take(FEW_LINES).array_combinations();
                    pairs.for_each(|[first, second]| edges.add(&first.minus(second)));
                }
                _ => edges.add(&curve.arguments[0]),
            }
        }
        let is_few = |kind, few| integrand.factors.iter().filter(|factor| factor.kind == kind).count() <= few;
        let (few_sigmoids, few_peaks) = (is_few(Kind::Logistic, FEW_SIGMOIDS), is_few(Kind::Normals, FEW_PEAKS));
        for factor in &integrand.factors {
            match factor.kind {
                Kind::Holds(_) | Kind::Zero | Kind::Positive => edges.add(&factor.arguments[0]),
                Kind::Logistic if few_sigmoids => edges.add(&factor.arguments[0]),
                Kind::Normals if few_peaks => {
                    factor.arguments.iter().skip(1).step_by(3).for_each(|edge| edges.add(edge))
                }
                _ => {}
            }
        }
        edges
    }

    pub fn follows_inner(&self, affine: &Affine) -> bool {
        affine.slopes[1] != 0.0 || self.bends_with_inner(affine)
    }

    pub fn bends_with_inner(&self, affine: &Affine) -> bool {
        affine.curves.iter().any(|(curve, _)| self.follows_inner[*curve])
    }

    /// Along the inner variable, for one value of the outer.
    pub fn inner(&self, outer: f64) -> Vec<f64> {
        let straight = self.lines.iter().chain(&self.bends).filter(|edge| !self.bends_with_inner(edge));
        let mut landmarks: Vec<f64> = straight.filter_map(|edge| self.crossing(edge, outer)).collect();
        for edge in self.bends.iter().filter(|edge| self.bends_with_inner(edge)) {
            self.follow(edge, &|inner| [outer, inner], &mut landmarks);
        }
        landmarks
    }

    /// Where an edge that is straight along the inner variable is 0.
    pub fn crossing(&self, edge: &Affine, outer: f64) -> Option<f64> {
        Some(-self.integrand.tangent(edge, [outer, 0.0]).value / edge.slopes[1]).filter(|inner| inner.is_finite())
    }

    /// Every root of one edge along the inner variable.
    pub fn roots(&self, edge: &Affine, outer: f64) -> Vec<f64> {
        let value = |inner| self.integrand.tangent(edge, [outer, inner]).value;
        Survey::new(&value, self.inner(outer).into_iter().flat_map(either_side)).roots().collect()
    }

    /// Along the outer variable: where edges cross, turn back, or come closest to the centre.
    pub fn outer(&self) -> Vec<f64> {
        let upright = self.lines.iter().filter(|line| line.slopes[1] == 0.0);
        let mut landmarks: Vec<f64> = upright.map(|line| -line.constant / line.slopes[0]).collect();
        let sloping = || self.lines.iter().filter(|line| line.slopes[1] != 0.0).take(FEW_LINES);
        landmarks.extend(
            sloping().map(|line| -line.constant * line.slopes[0] / line.slopes[0].hypot(line.slopes[1]).powi(2)),
        );
        landmarks.extend(sloping().array_combinations().map(|[first, second]| {
            let determinant = first.slopes[0] * second.slopes[1] - first.slopes[1] * second.slopes[0];
            (second.constant * first.slopes[1] - first.constant * second.slopes[1]) / determinant
        }));
        landmarks.retain(|landmark| landmark.is_finite());
        for edge in self.bends.iter().take(FEW_LINES) {
            for line in sloping().filter(|_| self.follows_inner(edge)) {
                self.follow(edge, &|outer| [outer, self.crossing(line, outer).unwrap_or(0.0)], &mut landmarks);
            }
            if !self.bends_with_inner(edge) {
                self.follow(edge, &|outer| [outer, 0.0], &mut landmarks);
                continue;
            }
            for end in 0..2 {
                let extreme = |outer| {
                    let value = |inner| self.integrand.tangent(edge, [outer, inner]).value;
                    Survey::new(&value, std::iter::empty()).range()[end]
                };
                let survey = Survey::new(&extreme, std::iter::empty());
                landmarks.extend(survey.roots().chain(survey.turns.iter().copied()));
            }
        }
        landmarks
    }

    /// Adds the roots and turning points of an edge along a path.
    fn follow(&self, edge: &Affine, path: &dyn Fn(f64) -> Place, landmarks: &mut Vec<f64>) {
        let value = |step| self.integrand.tangent(edge, path(step)).value;
        let survey = Survey::new(&value, landmarks.iter().copied().take(FEW_LINES).flat_map(either_side));
        landmarks.extend(survey.roots().chain(survey.turns.iter().copied()));
    }

    /// An edge that is constant between the edges of its curves adds nothing.
    fn add(&mut self, edge: &Affine) {
        let is_step =
            |(curve, _): &(usize, f64)| matches!(self.integrand.curves[*curve].operation, Operation::Holds(_));
        if edge.slopes != [0.0; 2] || !edge.curves.iter().all(is_step) {
            (if edge.curves.is_empty() { &mut self.lines } else { &mut self.bends }).push(edge.clone());
        }
    }
}

fn either_side(landmark: f64) -> [f64; 2] {
    [landmark - margin(landmark), landmark + margin(landmark)]
}
