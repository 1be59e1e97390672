//! Choosing the plan of a count, and fitting it to the machine's memory.

use tourlab_lab::{Error, Result};
use tourlab_protocol::AUTO;
use tourlab_queens::{Plan, Size, fastest_counter, solver};
use tourlab_records::{Shard, Tally};
use tourlab_report::units;
use tourlab_search::SolverInfo;

use crate::memory;

/// The fastest solver that needs next to no memory.
const FRUGAL: &str = "simd";

/// How a count will be made.
pub struct Planned {
    /// Its units.
    pub plan: Plan,
    /// The threads that it may use.
    pub threads: usize,
    /// Each way in which that is not what was asked for.
    pub notes: Vec<String>,
    size: Size,
    /// The solver that does the work, which need not be the one that was asked for.
    info: &'static SolverInfo,
}

impl Planned {
    /// The plan that `spec` has on every machine.
    pub fn new(size: Size, spec: &str, threads: usize) -> Result<Self> {
        let spec = if spec == AUTO { fastest_counter(size) } else { spec };
        let (asked, solver) = solver(spec).map_err(Error::bad_input)?;
        let info = solver.stand_in(size).unwrap_or(asked);
        let mut notes = Vec::new();
        // A board of one square has nothing to join, which is no news.
        if info.name != asked.name && size.get() > 1 {
            notes.push(format!(
                "{spec} cannot count n = {size} within its memory limit, so {} counts",
                info.name
            ));
        }
        Ok(Self { plan: solver.plan(size), threads, notes, size, info })
    }

    /// The same count within the memory that this process can spare.
    pub fn on_this_machine(self, is_shard: bool) -> Result<Self> {
        self.within(memory::allowance(), is_shard)
    }

    /// Sheds threads to fit `allowance`. If one is too many, only a whole count may change its
    /// plan, since the other shards would not know.
    fn within(mut self, allowance: u64, is_shard: bool) -> Result<Self> {
        let (name, room) = (self.info.name, units::bytes(allowance));
        let fits = |&threads: &usize| self.plan.foretold_bytes(threads) <= allowance;
        if let Some(threads) = (1..=self.threads).rev().find(fits) {
            if threads < self.threads {
                self.notes
                    .push(format!("{name} runs on {threads} thread(s) to stay within {room}"));
            }
            return Ok(Self { threads, ..self });
        }
        let lack = format!(
            "{name} may need {} for n = {}, and this machine can spare {room}",
            units::bytes(self.plan.foretold_bytes(1)),
            self.size
        );
        if is_shard {
            return Err(Error::failure(format!(
                "{lack}; give the job more memory, or count every shard with --solver {FRUGAL}"
            )));
        }
        self.notes.push(format!("{lack}, so {FRUGAL} counts"));
        Ok(Self { notes: self.notes, ..Self::new(self.size, FRUGAL, self.threads)? })
    }

    /// A tally of `shard` in which no unit is counted yet.
    pub fn empty_tally(&self, shard: Shard) -> Tally {
        let mut tally = Tally::new(self.size.get(), self.plan.id(), self.plan.units(), shard);
        (tally.solver, tally.node_unit) = (self.info.name.into(), self.info.node_unit.into());
        tally
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_machine_sheds_threads_and_then_the_plan_but_never_that_of_a_shard() {
        let planned = || Planned::new(Size::new(18).unwrap(), AUTO, 8).unwrap();
        let need = |threads| planned().plan.foretold_bytes(threads);
        let fitted = |allowance, is_shard| {
            planned().within(allowance, is_shard).map(|it| (it.info.name, it.threads))
        };
        assert_eq!(fitted(need(8), true).unwrap(), ("join", 8));
        assert_eq!(fitted(need(3), true).unwrap(), ("join", 3));
        assert_eq!(fitted(need(1) - 1, false).unwrap(), ("simd", 8));
        let refusal = fitted(need(1) - 1, true).unwrap_err().to_string();
        assert!(refusal.ends_with("count every shard with --solver simd"), "{refusal}");
    }
}
