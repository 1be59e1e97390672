//! Listing solutions in lexicographic order, with flat memory on any number of threads.
//!
//! The first rows are walked in order. The subtree below each prefix is searched with vectors,
//! which finds its solutions out of order, so they are sorted before their turn comes.

mod encoding;
mod ordered;
mod subtree;

use std::ops::ControlFlow;

use tourlab_search::{Footprint, Run};

use crate::Size;
use crate::tree::TracingSearch;
use encoding::Encoding;
use subtree::{Lister, tasks};

/// Which solutions to list. The default is all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ListOptions {
    limit: Option<u64>,
    unique: bool,
}

impl ListOptions {
    /// Lists the first `limit` solutions at most.
    pub fn with_limit(self, limit: Option<u64>) -> Self {
        Self { limit, ..self }
    }

    /// Lists only the first of each set of solutions that are rotations or reflections of each
    /// other.
    pub fn with_unique(self, unique: bool) -> Self {
        Self { unique, ..self }
    }
}

/// How a listing ended. However it ends, the sink has had the start of the whole list, with no gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listed {
    /// How many solutions the sink was given.
    pub solutions: u64,
    /// Whether the search ran to its end, and was not cut short by the limit, the sink or the run.
    pub complete: bool,
    /// The queens placed. The search runs ahead of the sink, so this is the same on any number of
    /// threads only if the listing is complete.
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
    let listed = list_chunks(size, options, Encoding::Columns, run, &mut |chunk| {
        chunk.chunks_exact(size.get() as usize).try_for_each(|columns| {
            solutions += 1;
            sink(columns)
        })
    });
    Listed { solutions, ..listed }
}

/// Like [`list`], but hands over text, many whole lines at a time. A line has the columns counted
/// from 1. The searching threads do the formatting, so this is the fast way to print.
///
/// ```
/// use std::ops::ControlFlow;
/// use tourlab_queens::{ListOptions, Size, list_lines};
/// use tourlab_search::{Run, Settings};
///
/// let mut text = Vec::new();
/// list_lines(Size::new(4)?, ListOptions::default(), &Run::new(Settings::default()), |lines| {
///     text.extend_from_slice(lines);
///     ControlFlow::Continue(())
/// });
/// assert_eq!(text, b"2 4 1 3\n3 1 4 2\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn list_lines(
    size: Size,
    options: ListOptions,
    run: &Run,
    mut sink: impl FnMut(&[u8]) -> ControlFlow<()>,
) -> Listed {
    list_chunks(size, options, Encoding::Line, run, &mut sink)
}

fn list_chunks(
    size: Size,
    options: ListOptions,
    encoding: Encoding,
    run: &Run,
    sink: &mut dyn FnMut(&[u8]) -> ControlFlow<()>,
) -> Listed {
    let each = TracingSearch::footprint(size);
    run.setup_done(Footprint { state_bytes: run.threads() * each.state_bytes, ..each });
    let (width, limit) = (encoding.width(size), options.limit.unwrap_or(u64::MAX));
    if limit == 0 {
        return Listed { solutions: 0, complete: false, nodes: 0 };
    }
    let mut solutions = 0;
    let deliver = |chunk: &[u8]| {
        let wanted = (limit - solutions).min((chunk.len() / width) as u64);
        solutions += wanted;
        if wanted > 0 {
            sink(&chunk[..wanted as usize * width])?;
        }
        if solutions < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let lister = || Lister::new(size, options.unique, encoding, run);
    let (complete, nodes) =
        ordered::in_order(run.threads(), tasks(size, options.unique), lister, deliver);
    Listed { solutions, complete, nodes }
}
