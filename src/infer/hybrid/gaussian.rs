//! Sparse Gaussian elimination on noisy linear equations.
//!
//! Two equations for one unknown are replaced by their weighted mean and their difference. That is a Givens rotation
//! without its square root: it is stable, it stays in fractions, and an equation with no noise is no special case.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use itertools::{EitherOrBoth, Itertools};

use super::effort::Effort;
use super::form::{Form, shorten, total};
use super::weight::Weight;
use super::{Attempt, Setback, order};
use crate::model::Number;

/// The form is normal noise with mean 0 and this variance, which may be 0.
#[derive(Clone, Debug)]
pub struct Equation {
    pub form: Form,
    pub variance: Number,
}

/// The joint distribution of the unknowns. They are renumbered by their place in the order of elimination.
pub struct Gaussian {
    places: Vec<usize>,
    /// For each unknown, how it depends on later ones: the unknown plus the form is the noise. The noises are
    /// independent.
    pub rules: Vec<Equation>,
    means: Vec<Number>,
}

impl Gaussian {
    /// Equations that are left with no unknown are the likelihood of the evidence, and go into `weight`.
    pub fn solve(count: usize, equations: &[Equation], weight: &mut Weight, effort: &Effort) -> Attempt<Gaussian> {
        let places = order::places(count, equations.iter().map(|equation| equation.form.unknowns().collect()));
        let mut waiting = vec![Vec::new(); count];
        for Equation { form, variance } in equations {
            let equation = Equation { form: form.renumbered(&places), variance: variance.clone() };
            if let Some((unknown, rule)) = isolate(equation, weight) {
                waiting[unknown].push(rule);
            }
        }
        let mut rules = Vec::with_capacity(count);
        for unknown in 0..count {
            effort.check()?;
            let mut front = triangulate(unknown, std::mem::take(&mut waiting[unknown]), weight);
            effort.spend(Effort::TERM * front.values().map(|rule| rule.form.terms.len()).sum::<usize>());
            rules.push(front.remove(&unknown).ok_or(Setback::TooHard)?);
            front.into_iter().for_each(|(later, rule)| waiting[later].push(rule));
        }
        let means = substitute(&rules, |unknown| -&rules[unknown].form.constant);
        Ok(Gaussian { places, rules, means })
    }

    /// A form of the original unknowns, over their places.
    pub fn placed(&self, form: &Form) -> Form {
        form.renumbered(&self.places)
    }

    pub fn mean(&self, placed: &Form) -> Number {
        shorten(&placed.constant + &placed.dot(&self.means))
    }

    /// How a form differs from its mean, as a form of the independent noises.
    pub fn expand(&self, placed: &Form) -> Form {
        let (mut pending, mut terms) = (BTreeMap::from_iter(placed.terms.iter().cloned()), Vec::new());
        while let Some((unknown, factor)) = pending.pop_first() {
            let rule = &self.rules[unknown];
            for (later, coefficient) in rule.form.terms.iter().filter(|_| !factor.is_zero()) {
                let sum = pending.entry(*later).or_insert(Number::ZERO);
                *sum = shorten(&*sum - &(&factor * coefficient));
            }
            terms.extend((!rule.variance.is_zero()).then_some((unknown, factor)));
        }
        Form::new(Number::ZERO, terms)
    }

    /// Of two forms of the noises.
    pub fn covariance(&self, first: &Form, second: &Form) -> Number {
        let pairs = first.terms.iter().merge_join_by(&second.terms, |left, right| left.0.cmp(&right.0));
        let shared = pairs.filter_map(EitherOrBoth::both);
        total(shared.map(|((noise, left), (_, right))| left * right * &self.rules[*noise].variance))
    }

    /// Every unknown's covariance with one form of the noises.
    pub fn covariances_with(&self, noises: &Form) -> Vec<Number> {
        substitute(&self.rules, |noise| match noises.terms.binary_search_by_key(&noise, |(other, _)| *other) {
            Ok(term) => &noises.terms[term].1 * &self.rules[noise].variance,
            Err(_) => Number::ZERO,
        })
    }
}

/// Works back from the last unknown, giving each its `own` part and what it takes from later ones.
fn substitute(rules: &[Equation], own: impl Fn(usize) -> Number) -> Vec<Number> {
    let mut values = vec![Number::ZERO; rules.len()];
    for (unknown, rule) in rules.iter().enumerate().rev() {
        values[unknown] = shorten(own(unknown) - rule.form.dot(&values));
    }
    values
}

/// Turns several rules for one unknown into at most one for it and for each later unknown in them.
fn triangulate(unknown: usize, rules: Vec<Equation>, weight: &mut Weight) -> BTreeMap<usize, Equation> {
    let mut front = BTreeMap::new();
    for rule in rules.into_iter().sorted_by_key(|rule| rule.form.terms.len()) {
        let mut next = Some((unknown, rule));
        while let Some((unknown, rule)) = next.take() {
            match front.entry(unknown) {
                Entry::Vacant(place) => drop(place.insert(rule)),
                Entry::Occupied(mut kept) => next = isolate(merge(kept.get_mut(), &rule), weight),
            }
        }
    }
    front
}

/// Takes a second rule for the same unknown into the first, and gives what the two say of later unknowns.
fn merge(kept: &mut Equation, other: &Equation) -> Equation {
    let difference =
        Equation { form: other.form.minus(&kept.form), variance: shorten(&kept.variance + &other.variance) };
    if !kept.variance.is_zero() {
        let [own, others] = [&other.variance, &kept.variance].map(|variance| variance / &difference.variance);
        let variance = shorten(&kept.variance * &own);
        *kept = Equation { form: Form::sum([(&own, &kept.form), (&others, &other.form)]), variance };
    }
    difference
}

/// The equation as a rule for its first unknown, if it has any.
fn isolate(mut equation: Equation, weight: &mut Weight) -> Option<(usize, Equation)> {
    if equation.form.terms.is_empty() {
        weight.observe(&equation.form.constant, &equation.variance);
        return None;
    }
    let (unknown, coefficient) = equation.form.terms.remove(0);
    if coefficient == Number::ONE {
        return Some((unknown, equation));
    }
    let inverse = Number::ONE / coefficient;
    weight.multiply(&inverse.abs());
    let variance = shorten(equation.variance * &inverse * &inverse);
    Some((unknown, Equation { form: Form::sum([(&inverse, &equation.form)]), variance }))
}
