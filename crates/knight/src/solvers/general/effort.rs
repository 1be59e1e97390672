//! What the stages share: the budget, the dice and the longest path so far.

use fastrand::Rng;
use tourlab_search::{Meter, Run};

/// The budget has run out.
pub struct Spent;

pub struct Effort<'a> {
    pub run: &'a Run<'a>,
    pub meter: Meter<'a>,
    pub dice: Rng,
    /// The longest legal path from the start, in vertices.
    pub longest: Vec<u32>,
}

impl<'a> Effort<'a> {
    pub fn new(run: &'a Run<'a>) -> Self {
        Self { run, meter: run.meter(), dice: Rng::with_seed(run.seed()), longest: Vec::new() }
    }

    /// Counts a step: one vertex examined, or one edge decided.
    #[inline]
    pub fn step(&mut self) -> Result<(), Spent> {
        self.meter.tick().then_some(()).ok_or(Spent)
    }

    /// Counts several steps, but never more than the budget has.
    #[inline]
    pub fn steps(&mut self, mut steps: u64) -> Result<(), Spent> {
        while steps > 0 {
            let allowed = self.meter.allowance().min(steps);
            if allowed == 0 {
                return Err(Spent);
            }
            self.meter.spend(allowed);
            steps -= allowed;
        }
        Ok(())
    }

    /// Counts a look at one vertex with this many neighbours.
    #[inline]
    pub fn examine(&mut self, neighbours: usize) -> Result<(), Spent> {
        const NEIGHBOURS_A_STEP: u64 = 16;
        self.step()?;
        self.steps(neighbours as u64 / NEIGHBOURS_A_STEP)
    }

    /// All of `items`, from a random one round to the one before it.
    #[inline]
    pub fn round<'i, T>(&mut self, items: &'i [T]) -> impl Iterator<Item = &'i T> + use<'i, T> {
        let (last, first) = items.split_at(self.dice.u32(..=items.len() as u32) as usize);
        first.iter().chain(last)
    }
}
