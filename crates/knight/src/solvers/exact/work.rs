//! The budget and the random choices, which every stage shares.

use tourlab_search::{Meter, Run};

use super::super::general::effort::Effort;
pub use super::super::general::effort::Spent;

pub struct Work<'a> {
    run: &'a Run<'a>,
    meter: Meter<'a>,
    random: fastrand::Rng,
}

impl<'a> Work<'a> {
    pub fn new(run: &'a Run<'a>) -> Self {
        Self { run, meter: run.meter(), random: fastrand::Rng::with_seed(run.seed()) }
    }

    /// Counts one square examined.
    #[inline]
    pub fn step(&mut self) -> Result<(), Spent> {
        if self.meter.tick() { Ok(()) } else { Err(Spent) }
    }

    /// For loops that only fill tables, and so count no nodes: now and then looks at the clock.
    #[inline]
    pub fn poll(&self, iteration: usize) -> Result<(), Spent> {
        const INTERVAL: usize = 1 << 13;
        if iteration % INTERVAL == INTERVAL - 1 && self.run.should_stop() {
            return Err(Spent);
        }
        Ok(())
    }

    /// Runs a stage that counts its steps as `general` does, on this same meter.
    pub fn lend<T>(&mut self, stage: impl FnOnce(&mut Effort<'a>) -> T) -> T {
        let mut effort = Effort::new(self.run);
        std::mem::swap(&mut self.meter, &mut effort.meter);
        let result = stage(&mut effort);
        self.meter = effort.meter;
        result
    }

    pub fn nodes(&self) -> u64 {
        self.meter.nodes()
    }

    #[inline]
    pub fn random_below(&mut self, bound: u32) -> u32 {
        self.random.u32(..bound)
    }
}
