//! The tree of `symmetric`, searched a vector of boards at a time by [`CountingSearch`].
//!
//! A backtracker spends most of its time on mispredicted branches. This one places the same
//! queens and has no branch that depends on a board.

use tourlab_search::{Entry, Footprint, Meter, SolverInfo};

use crate::tree::{CountingSearch, Prefix, Region, SubtreeSearch, Subtrees};
use crate::vector::{VECTORS, Vectors, with_isa};
use crate::{Plan, Size, Solver};

pub const ENTRY: Entry<dyn Solver> = Entry {
    info: SolverInfo::new("simd", "symmetric backtracking on a vector of boards at once")
        .counts()
        .complete()
        .threaded()
        .up_to(Size::MAX.get() as usize)
        .options(&[VECTORS]),
    build: |options| Ok(Box::new(Simd(Vectors::chosen(options)?))),
};

#[derive(Clone, Copy)]
pub struct Simd(pub Vectors);

impl Solver for Simd {
    fn plan(&self, size: Size) -> Plan {
        Subtrees::symmetric(size, *self)
    }
}

impl SubtreeSearch for Simd {
    const THREADED: bool = true;

    fn footprint(&self, size: Size) -> Footprint {
        CountingSearch::footprint(size)
    }

    fn searcher(&self, size: Size) -> impl FnMut(&Region, &Prefix, &mut Meter) -> Option<u128> {
        let mut search = CountingSearch::new(size);
        move |region, root, meter| with_isa!(self.0, isa => search.count(isa, region, root, meter))
    }
}
