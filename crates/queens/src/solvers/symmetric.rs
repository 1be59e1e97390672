//! The bit-pattern search on one image of each solution, under all eight symmetries.
//!
//! Bounding the queens on the edges is the idea of Takaken's backtracker. The bounds are masks for
//! each row, which [`crate::symmetry`] works out.

use tourlab_search::{Entry, Footprint, Meter, SolverInfo};

use crate::tree::{Attacks, Prefix, Region, SubtreeSearch, Subtrees};
use crate::{Plan, Size, Solver};

pub const ENTRY: Entry<dyn Solver> = Entry {
    info: SolverInfo::new("symmetric", "bit-mask backtracking that uses all eight symmetries")
        .counts()
        .complete()
        .threaded()
        .up_to(Size::MAX.get() as usize),
    build: |_| Ok(Box::new(Symmetric)),
};

struct Symmetric;

impl Solver for Symmetric {
    fn plan(&self, size: Size) -> Plan {
        Subtrees::symmetric(size, Self)
    }
}

impl SubtreeSearch for Symmetric {
    const THREADED: bool = true;

    fn footprint(&self, _: Size) -> Footprint {
        Footprint { state_bytes: size_of::<Attacks>(), ..Footprint::default() }
    }

    fn searcher(&self, _: Size) -> impl FnMut(&Region, &Prefix, &mut Meter) -> Option<u128> {
        |region, prefix, meter| {
            let mut search = Search { region, solutions: 0, meter };
            search.visit(prefix.rows, prefix.attacks, region.free(prefix.rows, prefix.attacks))?;
            Some(search.solutions)
        }
    }
}

struct Search<'a, 'run> {
    region: &'a Region,
    solutions: u128,
    meter: &'a mut Meter<'run>,
}

impl Search<'_, '_> {
    fn visit(&mut self, row: usize, attacks: Attacks, mut free: u32) -> Option<()> {
        while free != 0 {
            let queen = free & free.wrapping_neg();
            free ^= queen;
            self.meter.tick().then_some(())?;
            let below = attacks.below(queen);
            if below.open == 0 {
                self.solutions += 1;
            } else if let next @ 1.. = self.region.free(row + 1, below) {
                self.visit(row + 1, below, next)?;
            }
        }
        Some(())
    }
}
