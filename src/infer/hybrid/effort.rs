//! The work that one block may take before it is left to sampling. It is counted in steps, so that runs repeat.

use std::cell::Cell;

use super::{Attempt, Setback};
use crate::infer::Failure;
use crate::monitor::Monitor;

/// A step is about one linear form worked out in doubles. This many take some ten seconds.
const MOST_STEPS: usize = 400_000_000;

pub struct Effort<'a> {
    monitor: &'a dyn Monitor,
    steps: Cell<usize>,
}

impl<'a> Effort<'a> {
    /// The steps that one term of an equation counts for. This also bounds the memory that elimination fills.
    pub const TERM: usize = 16;

    pub fn new(monitor: &'a dyn Monitor) -> Effort<'a> {
        Effort { monitor, steps: Cell::new(0) }
    }

    #[inline]
    pub fn spend(&self, steps: usize) {
        self.steps.update(|spent| spent + steps);
    }

    pub fn check(&self) -> Attempt<()> {
        if self.monitor.should_stop() {
            Err(Failure::Stopped.into())
        } else if self.steps.get() > MOST_STEPS {
            Err(Setback::TooHard)
        } else {
            Ok(())
        }
    }
}
