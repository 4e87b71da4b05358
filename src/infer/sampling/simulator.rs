//! Whole cases drawn from a network, in blocks that can be made in any order.

use super::generator;
use super::model::Model;
use super::world::Point;
use crate::infer::{Failure, Outcome};
use crate::model::Network;

/// About how many values a block holds.
const BLOCK_VALUES: usize = 1 << 16;

pub struct Simulator<'a> {
    model: Model<'a>,
    seed: u64,
}

impl<'a> Simulator<'a> {
    pub fn new(network: &'a Network, seed: u64) -> Outcome<Simulator<'a>> {
        if !network.has_every_table() {
            return Err(Failure::MissingTables(network.ids().filter(|&id| network.local(id).is_none()).collect()));
        }
        let variables: Vec<_> = network.ids().collect();
        Ok(Simulator { model: Model::new(network, &variables, &[])?, seed })
    }

    /// How many cases a full block has. It depends on the network alone, so a longer run starts with a shorter one.
    pub fn block_length(&self) -> u64 {
        BLOCK_VALUES.div_ceil(self.model.network.len().max(1)) as u64
    }

    /// Draws the first `length` cases of a block, each as the variables' values in declared order.
    pub fn block(&self, block: u64, length: u64, mut take: impl FnMut(&[Point])) -> Outcome<()> {
        let (mut world, mut random) = (self.model.start.clone(), generator(self.seed, block));
        let mut case = vec![Point::Real(0.0); self.model.network.len()];
        for _ in 0..length {
            self.model.forward(&mut world, |step, world| {
                step.draw(world, &mut random).inspect(|&point| case[step.variable.index()] = point)
            })?;
            take(&case);
        }
        Ok(())
    }
}
