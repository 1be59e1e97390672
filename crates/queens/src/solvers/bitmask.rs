//! The textbook bit-pattern search: three masks hold the squares of the next row that are attacked
//! along columns and along each diagonal, and the diagonals shift by one as the search descends.
//!
//! The other solvers are timed against it, so it stays plain.

use tourlab_search::{Entry, Footprint, Meter, Run, SolverInfo};

use crate::tree::{Prefix, Region, SubtreeSearch, Subtrees};
use crate::{Outcome, Plan, Size, Solver};

pub const ENTRY: Entry<dyn Solver> = Entry {
    info: SolverInfo::new("bitmask", "textbook backtracking on three bit masks")
        .counts()
        .complete()
        .up_to(Size::MAX.get() as usize),
    build: |_| Ok(Box::new(Bitmask)),
};

struct Bitmask;

impl Solver for Bitmask {
    fn count(&self, size: Size, run: &Run) -> Outcome {
        let meter = &mut run.meter();
        let mut search = Search { full: size.full_row(), solutions: 0, meter };
        run.setup_done(self.footprint(size));
        let count = search.visit(0, 0, 0).map(|()| search.solutions);
        Outcome::new(count, meter.nodes())
    }

    fn plan(&self, size: Size) -> Plan {
        Subtrees::plain(size, Self)
    }
}

impl SubtreeSearch for Bitmask {
    const THREADED: bool = false;

    fn footprint(&self, _: Size) -> Footprint {
        Footprint { state_bytes: 3 * size_of::<u32>(), ..Footprint::default() }
    }

    fn searcher(&self, size: Size) -> impl FnMut(&Region, &Prefix, &mut Meter) -> Option<u128> {
        move |_, &Prefix { attacks, .. }, meter| {
            let mut search = Search { full: size.full_row(), solutions: 0, meter };
            search.visit(search.full ^ attacks.open, attacks.left, attacks.right)?;
            Some(search.solutions)
        }
    }
}

struct Search<'a, 'run> {
    full: u32,
    solutions: u128,
    meter: &'a mut Meter<'run>,
}

impl Search<'_, '_> {
    fn visit(&mut self, columns: u32, left: u32, right: u32) -> Option<()> {
        if columns == self.full {
            self.solutions += 1;
        }
        let mut free = self.full & !(columns | left | right);
        while free != 0 {
            let queen = free & free.wrapping_neg();
            free ^= queen;
            self.meter.tick().then_some(())?;
            self.visit(columns | queen, (left | queen) << 1, (right | queen) >> 1)?;
        }
        Some(())
    }
}
