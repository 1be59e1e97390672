//! Counting by joining partial boards, with no backtracking over the whole board.
//!
//! The idea is Evgeny Kluev's. Tabulate a quadrant's placements by the rows and columns they use,
//! and keep only their diagonals. Choose the rows that the left half of the board uses. Two
//! quadrants with complementary columns make a half-board if they share no diagonal, and a left
//! and a right half make a solution if they share none. The last step tests many pairs at once,
//! from a bit-transposed table.
//!
//! - [`signature`] is the layout of the diagonals in a word.
//! - [`quadrants`] holds the tables, and [`memory`] foretells their size.
//! - [`units`] chooses the rows, and uses the eight symmetries in doing so.
//! - [`halves`] joins quadrants, and [`matcher`] and [`block`] join halves.

mod block;
mod counter;
mod halves;
mod matcher;
mod memory;
mod patterns;
mod quadrants;
mod signature;
mod signatures;
mod units;

use std::num::NonZeroU32;

use tourlab_search::{Entry, OptionInfo, SolverInfo};

use super::simd::{self, Simd};
use crate::vector::{VECTORS, Vectors, with_isa};
use crate::{Plan, Size, Solver};
use counter::Joining;

const MEMORY: OptionInfo = OptionInfo {
    key: "memory",
    default: "4096",
    help: "the most MiB to use; a count that needs more is left to simd",
};

pub const ENTRY: Entry<dyn Solver> = Entry {
    info: SolverInfo::new("join", "joins quadrants into half-boards and matches those in bulk")
        .counts()
        .complete()
        .threaded()
        .up_to(Size::MAX.get() as usize)
        .node_unit("half-board")
        .options(&[VECTORS, MEMORY]),
    build: |options| {
        let mebibytes = options.get::<NonZeroU32>(&MEMORY)?.get();
        Ok(Box::new(Join { vectors: Vectors::chosen(options)?, mebibytes }))
    },
};

struct Join {
    vectors: Vectors,
    mebibytes: u32,
}

impl Join {
    /// How many threads fit the memory. With 0, the count is left to `simd`.
    fn most_threads(&self, size: Size) -> usize {
        let has_quadrants = (1..=signature::LONGEST_SIDE).contains(&(size.get() as usize / 2));
        if has_quadrants { memory::threads_within(size, self.mebibytes) } else { 0 }
    }
}

impl Solver for Join {
    fn plan(&self, size: Size) -> Plan {
        match self.most_threads(size) {
            0 => Simd(self.vectors).plan(size),
            threads => {
                with_isa!(self.vectors, isa => Plan::new(size, Joining::new(isa, size, threads)))
            }
        }
    }

    fn stand_in(&self, size: Size) -> Option<&'static SolverInfo> {
        (self.most_threads(size) == 0).then_some(&simd::ENTRY.info)
    }
}
