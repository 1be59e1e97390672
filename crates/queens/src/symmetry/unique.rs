//! Solutions up to symmetry.

use tourlab_search::{Meter, Run};

use crate::tree::{MOST_ROWS, bits};
use crate::{Outcome, Size};

/// Whether no rotation or reflection of a solution comes before it in lexicographic order.
pub fn is_least_image(columns: &[u8]) -> bool {
    let last = columns.len() as u8 - 1;
    let mut rows = [0; MOST_ROWS];
    for (row, &column) in (0..).zip(columns) {
        rows[usize::from(column)] = row;
    }
    [columns, &rows[..columns.len()]].into_iter().all(|image| {
        let (plain, mirrored) = (image.iter().copied(), image.iter().map(|column| last - column));
        let own = || columns.iter().copied();
        own().le(plain.clone())
            && own().le(plain.rev())
            && own().le(mirrored.clone())
            && own().le(mirrored.rev())
    })
}

/// The number of solutions up to rotation and reflection, given their `total` from any solver,
/// checkpoint or set of shards.
///
/// By Burnside's lemma it is the mean number of solutions that a symmetry leaves unchanged. No
/// reflection leaves any, and those that a rotation leaves take a search of only half the depth.
/// The search uses one thread, and does not call [`Run::setup_done`], so it can follow a count on
/// the same run if that has no node budget.
///
/// ```
/// use tourlab_queens::{Size, count_unique};
/// use tourlab_search::{Run, Settings};
///
/// assert_eq!(count_unique(Size::new(8)?, 92, &Run::new(Settings::default())).count, Some(12));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn count_unique(size: Size, total: u128, run: &Run) -> Outcome {
    let n = size.get() as usize;
    if n == 1 {
        return Outcome::new(Some(total), 0);
    }
    // A queen in the middle row must be its own image.
    let centre = if n % 2 == 1 { lines(n, n / 2, n / 2) } else { Lines::default() };
    let mut search = Turned { size, meter: run.meter() };
    let unchanged =
        search.count(2, centre).and_then(|half| Some(half + 2 * search.count(4, centre)?));
    Outcome::new(unchanged.map(|fixed| total.saturating_add(fixed) / 8), search.meter.nodes())
}

/// Rows, columns, rising diagonals and falling diagonals.
type Lines = [u64; 4];

fn lines(n: usize, row: usize, column: usize) -> Lines {
    [row, column, row + column, n - 1 + row - column].map(|line| 1 << line)
}

/// A search that places each queen together with its images under a rotation.
struct Turned<'a> {
    size: Size,
    meter: Meter<'a>,
}

impl Turned<'_> {
    /// Counts the solutions that a rotation by one `order`th of a turn leaves unchanged.
    fn count(&mut self, order: usize, taken: Lines) -> Option<u128> {
        let (n, full) = (self.size.get() as usize, self.size.full_row());
        let [rows, columns, rising, _] = taken;
        let Some(row) = bits(full & !rows as u32).next() else { return Some(1) };
        let mut count = 0;
        for column in bits(full & !(columns | rising >> row) as u32) {
            let (top, left, bottom, right) = (row, column, n - 1 - row, n - 1 - column);
            let images = [(top, left), (bottom, right), (left, bottom), (right, top)];
            let taken = images[..order].iter().try_fold(taken, |taken, &(row, column)| {
                let queen = lines(n, row, column);
                let is_safe = (0..4).all(|kind| taken[kind] & queen[kind] == 0);
                is_safe.then(|| std::array::from_fn(|kind| taken[kind] | queen[kind]))
            });
            if let Some(taken) = taken {
                self.meter.spend(order as u64).then_some(())?;
                count += self.count(order, taken)?;
            }
        }
        Some(count)
    }
}
