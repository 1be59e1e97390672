//! The textbook bit-pattern search: three masks hold the squares of the next row that are attacked
//! along columns and along each diagonal, and the diagonals shift by one as the search descends.
//!
//! The other solvers are timed against it, so it stays plain.

use tourlab_search::{Entry, Footprint, Meter, Run, SolverInfo};

use crate::tree::{Attacks, MOST_ROWS, Prefix, Region, SubtreeSearch, Subtrees};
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
        let count = count_below(Attacks::none(size), &mut meter);
        Outcome::new(count, meter.nodes())
    }

    fn plan(&self, size: Size) -> Plan {
        Subtrees::plain(size, Self)
    }
}

impl SubtreeSearch for Bitmask {
    const THREADED: bool = false;

    fn footprint(&self, _: Size) -> Footprint {
        Footprint { state_bytes: MOST_ROWS * size_of::<[u32; 4]>(), ..Footprint::default() }
    }

    fn searcher(&self, _: Size) -> impl FnMut(&Region, &Prefix, &mut Meter) -> Option<u128> {
        |_, &Prefix { attacks, .. }, meter| count_below(attacks, meter)
    }
}

/// The solutions below a row that is not past the last, or `None` if the meter runs dry.
///
/// This is the usual recursion with a stack of its own. A C compiler unrolls that recursion several
/// rows deep and Rust's does not, so with calls this would be the slower of the two.
fn count_below(first_row: Attacks, meter: &mut Meter) -> Option<u128> {
    let Attacks { mut open, mut left, mut right } = first_row;
    let (mut free, mut solutions) = (open & !(left | right), 0);
    // The four masks of each row above that still has free squares to try.
    let (mut rows, mut height) = ([[0; 4]; MOST_ROWS], 0);
    while free != 0 {
        let allowance = meter.allowance();
        if allowance == 0 {
            return None;
        }
        let mut nodes_left = allowance;
        while nodes_left > 0 {
            nodes_left -= 1;
            let queen = free & free.wrapping_neg();
            free ^= queen;
            rows[height] = [open, left, right, free];
            height += usize::from(free != 0);
            (open, left, right) = (open ^ queen, (left | queen) << 1, (right | queen) >> 1);
            free = open & !(left | right);
            if free == 0 {
                solutions += u128::from(open == 0);
                let Some(above) = height.checked_sub(1) else { break };
                (height, [open, left, right, free]) = (above, rows[above]);
            }
        }
        meter.spend(allowance - nodes_left);
    }
    Some(solutions)
}
