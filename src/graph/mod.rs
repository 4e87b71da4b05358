//! What the graph alone can answer. Every set is a list in declared order, and no walk recurses.

use crate::model::{Network, Number, Separation, VariableId};
use crate::monitor::Monitor;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kin {
    Parents,
    Children,
    Ancestors,
    Descendants,
    Nondescendants,
    Blanket,
}

/// Never holds a variable of `of`.
pub fn kin(_network: &Network, _kin: Kin, _of: &[VariableId]) -> Vec<VariableId> {
    todo!()
}

pub fn is_separated(_network: &Network, _sides: &Separation) -> bool {
    todo!()
}

/// Every variable outside `given` that is d-separated from `from`.
pub fn separated(_network: &Network, _from: &[VariableId], _given: &[VariableId]) -> Vec<VariableId> {
    todo!()
}

/// A shortest active trail, or nothing.
pub fn trail(_network: &Network, _sides: &Separation) -> Vec<VariableId> {
    todo!()
}

/// The variables whose tables can affect the distribution of `targets` given `observed` and the `events`, each of
/// which is the set of variables that some observed event is about.
pub fn requisite(
    _network: &Network,
    _targets: &[VariableId],
    _observed: &[VariableId],
    _events: &[Vec<VariableId>],
) -> Vec<VariableId> {
    todo!()
}

/// All minimal separating sets, unless there are too many to list or the monitor says to stop.
pub fn separators(_network: &Network, _sides: &Separation, _monitor: &dyn Monitor) -> Option<Vec<Vec<VariableId>>> {
    todo!()
}

/// The local Markov statements that say something, one variable at a time.
pub fn independencies(_network: &Network) -> impl Iterator<Item = Separation> {
    std::iter::empty()
}

/// Whether two graphs over the same variables imply the same independences.
pub fn equivalent(_network: &Network, _other: &Network) -> bool {
    todo!()
}

/// The free parameters of one table, unless it involves a real variable and has not been given.
pub fn parameters(_network: &Network, _variable: VariableId) -> Option<Number> {
    todo!()
}

/// The free parameters of the full joint table, unless a variable is real.
pub fn joint_parameters(_network: &Network) -> Option<Number> {
    todo!()
}
