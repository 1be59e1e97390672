//! Listing the solutions below one prefix.

use tourlab_search::{Meter, Run};

use super::encoding::Encoding;
use crate::Size;
use crate::symmetry::{is_least_image, led_by};
use crate::tree::{MOST_TRACED_ROWS, Prefix, Prefixes, Region, TracingSearch};
use crate::vector::{Vectors, with_isa};

pub type Task = (Region, Prefix);

/// The subtrees in order. The rows left to each make it a millisecond's work at most, with some
/// thousands of solutions; on a larger board more of each row is attacked, so it takes more rows.
pub fn tasks(size: Size, unique: bool) -> impl Iterator<Item = Task> + Send {
    let n = size.get() as usize;
    let depth = n.saturating_sub(MOST_TRACED_ROWS.min(9 + n / 4));
    let regions = if unique {
        (0..n.div_ceil(2)).map(|first| led_by(size, first)).collect()
    } else {
        vec![Region::whole(size)]
    };
    let below = move |region| Prefixes::new(region, depth).map(move |prefix| (region, prefix));
    regions.into_iter().flat_map(below)
}

/// One thread's share of a listing.
pub struct Lister<'a> {
    unique: bool,
    encoding: Encoding,
    vectors: Vectors,
    search: TracingSearch,
    /// The columns below the prefix, as big-endian numbers so that they sort quickly.
    endings: Vec<u128>,
    run: &'a Run<'a>,
    meter: Meter<'a>,
}

impl<'a> Lister<'a> {
    pub fn new(size: Size, unique: bool, encoding: Encoding, run: &'a Run) -> Self {
        let (vectors, search) = (Vectors::widest(), TracingSearch::new(size));
        Self { unique, encoding, vectors, search, endings: Vec::new(), run, meter: run.meter() }
    }

    pub fn nodes(&self) -> u64 {
        self.meter.nodes()
    }

    /// The task's solutions in order, or `None` if the run ended first.
    pub fn chunk(&mut self, (region, prefix): &Task) -> Option<Vec<u8>> {
        (!self.run.should_stop() && self.meter.spend(prefix.nodes)).then_some(())?;
        self.endings.clear();
        let found = |ending| self.endings.push(u128::from_be_bytes(ending));
        let (search, meter) = (&mut self.search, &mut self.meter);
        with_isa!(self.vectors, isa => search.trace(isa, region, prefix, meter, found))?;
        self.endings.sort_unstable();

        let (mut columns, mut chunk) = (prefix.columns, Vec::new());
        for ending in &self.endings {
            columns[prefix.rows..][..MOST_TRACED_ROWS].copy_from_slice(&ending.to_be_bytes());
            let columns = &columns[..region.rows()];
            if !self.unique || is_least_image(columns) {
                self.encoding.write(columns, &mut chunk);
            }
        }
        Some(chunk)
    }
}
