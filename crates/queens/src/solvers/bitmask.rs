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
        let mut meter = run.meter();
        run.setup_done(self.footprint(size));
        let count = count_below(size.full_row(), 0, 0, &mut meter);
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

    fn searcher(&self, _: Size) -> impl FnMut(&Region, &Prefix, &mut Meter) -> Option<u128> {
        |_, &Prefix { attacks, .. }, meter| {
            count_below(attacks.open, attacks.left, attacks.right, meter)
        }
    }
}

/// The solutions below a row that is not past the last, or `None` if the meter runs dry.
fn count_below(open: u32, left: u32, right: u32, meter: &mut Meter) -> Option<u128> {
    let (mut free, mut solutions) = (open & !(left | right), 0);
    while free != 0 {
        let queen = free & free.wrapping_neg();
        free ^= queen;
        meter.tick().then_some(())?;
        let (open, left, right) = (open ^ queen, (left | queen) << 1, (right | queen) >> 1);
        if open & !(left | right) != 0 {
            solutions += count_below(open, left, right, meter)?;
        } else {
            solutions += u128::from(open == 0);
        }
    }
    Some(solutions)
}
