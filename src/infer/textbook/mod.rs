//! Enumeration and variable elimination, as a textbook does them.
//!
//! Both are a list of steps, each a sum of products. A [`Question`] lays the steps out without touching a number, so
//! their cost is known beforehand, and a graph without tables is enough. The [`Working`] keeps every result, for
//! explanations to show.

mod elimination;
mod factor;
mod question;
#[cfg(test)]
mod tests;
mod working;

pub use factor::{Factor, Source};
pub use question::Question;
pub use working::{Purpose, Step, Working};

use super::Outcome;
use crate::model::{Network, Number, Query, VariableId};
use crate::monitor::Monitor;

pub fn enumeration(network: &Network, query: &Query, monitor: &dyn Monitor) -> Outcome<Vec<Number>> {
    Question::new(network, query.clone()).enumeration()?.run(monitor)
}

pub fn elimination(
    network: &Network,
    query: &Query,
    order: Option<&[VariableId]>,
    monitor: &dyn Monitor,
) -> Outcome<Vec<Number>> {
    let question = Question::new(network, query.clone());
    if order.is_some() { question.unpruned() } else { question }.elimination(order)?.run(monitor)
}
