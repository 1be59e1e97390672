//! Foretelling the memory that a count needs, before any is taken.
//!
//! The estimates treat each pair of queens as sharing a diagonal by chance, independently of the
//! others. That errs on the high side, the more so the larger the board. They use only the four
//! basic operations, so every machine makes the same choice of solver.

use crate::Size;

const SIGNATURE_BYTES: f64 = size_of::<u64>() as f64;
/// The plans, indexes and thread stacks of a count with hardly any signatures.
const FIXED_BYTES: f64 = (1 << 18) as f64;
/// A thread's lists, and the copies made in splitting them, in multiples of [`longest_list`].
const LISTS_PER_THREAD: f64 = 8.0;

/// How many threads can count within the limit. With 0, the count does not fit at all.
pub fn threads_within(size: Size, mebibytes: u32) -> usize {
    let spare = f64::from(mebibytes) * f64::from(1 << 20) - table_bytes(size);
    (spare / thread_bytes(size)) as usize
}

/// What a count on so many threads needs.
pub fn bytes(size: Size, threads: usize) -> u64 {
    (table_bytes(size) + threads as f64 * thread_bytes(size)) as u64
}

fn table_bytes(size: Size) -> f64 {
    let side = size.get() / 2;
    let cells = |queens| choose(side, queens) * choose(side, queens);
    let plain: f64 = (0..=side).map(|queens| cells(queens) * cell(side, queens)).sum();
    let starts: f64 = (0..=side).map(cells).sum();
    // The three tables of an odd board together come to under three plain ones.
    let tables = if size.get() % 2 == 1 { 3.0 } else { 1.0 };
    FIXED_BYTES + tables * (plain * SIGNATURE_BYTES + starts * 2.0 * size_of::<u32>() as f64)
}

fn thread_bytes(size: Size) -> f64 {
    FIXED_BYTES + LISTS_PER_THREAD * longest_list(size) * SIGNATURE_BYTES
}

/// The pairs of quadrants that a typical half-board is chosen from, at the worst number of rows.
fn longest_list(size: Size) -> f64 {
    let side = size.get() / 2;
    let pairs = |upper| choose(side, upper) * cell(side, upper) * cell(side, side - upper);
    f64::from(1 + 2 * (size.get() % 2)) * (0..=side).map(pairs).fold(0.0, f64::max)
}

/// The placements of so many queens on given rows and columns of a quadrant, on average.
fn cell(side: u32, queens: u32) -> f64 {
    let side = f64::from(side);
    let apart = 1.0 - 2.0 * (2.0 * side - 1.0) / (3.0 * side * (side - 1.0));
    let ways = |earlier: u32| f64::from(earlier + 1) * (0..earlier).map(|_| apart).product::<f64>();
    (0..queens).map(ways).product()
}

fn choose(from: u32, taken: u32) -> f64 {
    (0..taken).map(|index| f64::from(from - index) / f64::from(index + 1)).product()
}
