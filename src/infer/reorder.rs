//! The smallest network with another order and the same joint distribution.

use std::sync::Arc;

use super::{Outcome, Solver};
use crate::model::{Network, VariableId};

/// `order` holds every variable once. The variables keep their ids.
pub fn reorder(_solver: &mut Solver, _network: &Arc<Network>, _order: &[VariableId]) -> Outcome<Network> {
    todo!()
}
