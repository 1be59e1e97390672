//! The bit-pattern search on one image of each solution, under all eight symmetries.
//!
//! Bounding the queens on the edges is the idea of Takaken's backtracker. The bounds are masks for
//! each row, which [`crate::symmetry`] works out.

use tourlab_search::{Entry, Footprint, Meter, SolverInfo};

use crate::tree::{Attacks, MOST_ROWS, Prefix, Region, SubtreeSearch, Subtrees};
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
        Footprint {
            state_bytes: MOST_ROWS * size_of::<Frame>(),
            table_bytes: 0,
            frame_bytes: Some(size_of::<Frame>()),
        }
    }

    fn searcher(&self, _: Size) -> impl FnMut(&Region, &Prefix, &mut Meter) -> Option<u128> {
        count_below
    }
}

/// The attacks on a row, its number, and its squares that are still to be tried.
type Frame = (Attacks, usize, u32);

/// Only rows with squares left to try are stacked, so going back up never takes more than a step.
fn count_below(region: &Region, prefix: &Prefix, meter: &mut Meter) -> Option<u128> {
    let mut stack: [Frame; MOST_ROWS] = [(prefix.attacks, 0, 0); MOST_ROWS];
    let (mut stacked, mut solutions) = (0, 0);
    let (mut attacks, mut row) = (prefix.attacks, prefix.rows);
    let mut free = region.free(row, attacks);
    loop {
        while free != 0 {
            meter.tick().then_some(())?;
            let queen = free & free.wrapping_neg();
            stack[stacked] = (attacks, row, free ^ queen);
            stacked += usize::from(free != queen);
            (attacks, row) = (attacks.below(queen), row + 1);
            free = region.free(row % MOST_ROWS, attacks);
        }
        solutions += u128::from(attacks.open == 0);
        if stacked == 0 {
            return Some(solutions);
        }
        stacked -= 1;
        (attacks, row, free) = stack[stacked];
    }
}
