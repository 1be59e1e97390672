//! Listing solutions in lexicographic order.

use std::ops::ControlFlow;

use tourlab_search::{Footprint, Meter, Run};

use crate::Size;

/// Which solutions to list. The default is all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ListOptions {
    limit: Option<u64>,
}

impl ListOptions {
    /// Lists the first `limit` solutions at most.
    pub fn with_limit(self, limit: Option<u64>) -> Self {
        Self { limit }
    }
}

/// How a listing ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listed {
    /// How many solutions the sink was given.
    pub solutions: u64,
    /// Whether the search ran to its end, and was not cut short by the limit, the sink or the run.
    pub complete: bool,
    /// The queens placed.
    pub nodes: u64,
}

/// Hands each solution to `sink` in lexicographic order, on the calling thread, as the column of
/// each row's queen counted from 0. The sink ends the listing by breaking.
pub fn list(
    size: Size,
    options: ListOptions,
    run: &Run,
    mut sink: impl FnMut(&[u8]) -> ControlFlow<()>,
) -> Listed {
    let mut solutions = 0;
    let mut counting = |columns: &[u8]| {
        solutions += 1;
        sink(columns).is_continue() && Some(solutions) != options.limit
    };
    let mut meter = run.meter();
    run.setup_done(Footprint::default());
    let complete = options.limit != Some(0)
        && visit([size.full_row(), 0, 0], &mut Vec::new(), &mut meter, &mut counting);
    Listed { solutions, complete, nodes: meter.nodes() }
}

fn visit(
    [open, left, right]: [u32; 3],
    columns: &mut Vec<u8>,
    meter: &mut Meter,
    sink: &mut impl FnMut(&[u8]) -> bool,
) -> bool {
    if open == 0 {
        return sink(columns);
    }
    let mut free = open & !(left | right);
    while free != 0 {
        let queen = free & free.wrapping_neg();
        free ^= queen;
        columns.push(queen.trailing_zeros() as u8);
        let below = [open ^ queen, (left | queen) << 1, (right | queen) >> 1];
        if !(meter.tick() && visit(below, columns, meter, sink)) {
            return false;
        }
        columns.pop();
    }
    true
}
