//! Backtracking on many boards at once, with no branch that depends on a board.
//!
//! Each row has a stack of partial boards, stored field by field. A step takes a batch from one
//! stack and puts a queen on the lowest free square of every board, a vector at a time. Boards
//! with more squares to try are packed back, and new boards with a free square are packed onto the
//! next row's stack. The deepest full batch goes first, which keeps lanes busy and stacks short.

use tourlab_search::{Footprint, Meter};

use super::{Prefix, Region};
use crate::Size;
use crate::vector::{Isa, MOST_LANES};

const BATCH: usize = 128;
/// A stack is only added to while it holds less than a batch.
const CAPACITY: usize = 2 * BATCH + MOST_LANES;

const OPEN: usize = 0;
const LEFT: usize = 1;
const RIGHT: usize = 2;
const FREE: usize = 3;
/// A listing needs the queens too. Field `TRACE + i` has the columns of those whose row, counted
/// from the prefix, has bit `i` set.
const TRACE: usize = 4;
const TRACED_FIELDS: usize = TRACE + 4;
pub const MOST_TRACED_ROWS: usize = 1 << (TRACED_FIELDS - TRACE);

#[derive(Clone)]
#[repr(align(64))]
struct Stack<const FIELDS: usize> {
    fields: [[u32; CAPACITY]; FIELDS],
    len: usize,
}

/// One thread's stacks.
pub struct BatchSearch<const FIELDS: usize> {
    stacks: Vec<Stack<FIELDS>>,
}

pub type CountingSearch = BatchSearch<TRACE>;
pub type TracingSearch = BatchSearch<TRACED_FIELDS>;

impl CountingSearch {
    /// The number of solutions below `prefix`, or `None` if the meter runs dry.
    pub fn count(
        &mut self,
        isa: impl Isa,
        region: &Region,
        prefix: &Prefix,
        meter: &mut Meter,
    ) -> Option<u128> {
        let mut count = 0;
        self.search(isa, region, prefix, meter, |solved| count += solved.len as u128)?;
        Some(count)
    }
}

impl TracingSearch {
    /// Hands over the rest of each solution below `prefix`, in no useful order.
    /// The prefix must leave at most [`MOST_TRACED_ROWS`] rows.
    pub fn trace(
        &mut self,
        isa: impl Isa,
        region: &Region,
        prefix: &Prefix,
        meter: &mut Meter,
        mut found: impl FnMut([u8; MOST_TRACED_ROWS]),
    ) -> Option<()> {
        self.search(isa, region, prefix, meter, |solved| {
            for board in 0..solved.len {
                let mut columns = [0; MOST_TRACED_ROWS];
                let placed = prefix.attacks.open ^ solved.fields[FREE][board];
                for (row, column) in columns.iter_mut().enumerate() {
                    let queen = (TRACE..TRACED_FIELDS).fold(placed, |queens, field| {
                        queens & (solved.fields[field][board] ^ !trace_mask(field, row))
                    });
                    *column = queen.trailing_zeros() as u8;
                }
                let last = solved.fields[FREE][board].trailing_zeros();
                columns[region.rows() - 1 - prefix.rows] = last as u8;
                found(columns);
            }
        })
    }
}

/// All ones if the queen of this row, counted from the prefix, belongs in this field.
#[inline(always)]
fn trace_mask(field: usize, row: usize) -> u32 {
    if row >> (field - TRACE) & 1 == 1 { u32::MAX } else { 0 }
}

impl<const FIELDS: usize> BatchSearch<FIELDS> {
    pub fn new(size: Size) -> Self {
        let empty = Stack { fields: [[0; CAPACITY]; FIELDS], len: 0 };
        Self { stacks: vec![empty; size.get() as usize] }
    }

    pub fn footprint(size: Size) -> Footprint {
        Footprint {
            state_bytes: size.get() as usize * size_of::<Stack<FIELDS>>(),
            table_bytes: 0,
            frame_bytes: Some(FIELDS * size_of::<u32>()),
        }
    }

    /// A board that reaches the last row has one free square there, so it counts as solved.
    fn search(
        &mut self,
        isa: impl Isa,
        region: &Region,
        prefix: &Prefix,
        meter: &mut Meter,
        mut harvest: impl FnMut(&Stack<FIELDS>),
    ) -> Option<()> {
        self.plant(region, prefix);
        let last = region.rows() - 1;
        // The stacks above `top` are empty for good, so it has no fuller batch to wait for.
        let (mut top, mut row) = (prefix.rows, prefix.rows);
        isa.enable(
            #[inline(always)]
            || {
                while top <= last {
                    let waiting = self.stacks[row].len;
                    if row == top && waiting == 0 {
                        (top, row) = (top + 1, row + 1);
                    } else if row > top && waiting < BATCH {
                        row -= 1;
                    } else if row == last {
                        meter.spend(waiting as u64).then_some(())?;
                        harvest(&self.stacks[row]);
                        self.stacks[row].len = 0;
                    } else {
                        meter.spend(waiting.min(BATCH) as u64).then_some(())?;
                        self.step(isa, region, row, row - prefix.rows);
                        row += usize::from(self.stacks[row + 1].len >= BATCH);
                    }
                }
                Some(())
            },
        )
    }

    fn plant(&mut self, region: &Region, prefix: &Prefix) {
        self.stacks.iter_mut().for_each(|stack| stack.len = 0);
        let (attacks, stack) = (prefix.attacks, &mut self.stacks[prefix.rows]);
        let root = [attacks.open, attacks.left, attacks.right, region.free(prefix.rows, attacks)];
        for (field, values) in stack.fields.iter_mut().enumerate() {
            values[0] = root.get(field).copied().unwrap_or_default();
        }
        stack.len = usize::from(root[FREE] != 0);
    }

    /// Places one queen on each board of the top batch of `row`.
    #[inline(always)]
    fn step<I: Isa>(&mut self, isa: I, region: &Region, row: usize, traced_row: usize) {
        let [parents, children, ..] = &mut self.stacks[row..] else { return };
        let (start, end) = (parents.len.saturating_sub(BATCH), parents.len);
        let allowed = isa.splat(region.allowed[row + 1]);
        let overdue = isa.splat(region.overdue[row + 1]);
        // Lanes past the end get no square to try and no column to go on with.
        parents.fields[FREE][end..end + I::LANES].fill(0);
        parents.fields[OPEN][end..end + I::LANES].fill(0);

        let (mut next, mut kept, mut born) = (start, start, children.len);
        while next < end {
            let mut parent = [isa.splat(0); FIELDS];
            for (vector, values) in parent.iter_mut().zip(&parents.fields) {
                *vector = isa.load(&values[next..next + I::LANES]);
            }
            next += I::LANES;
            let queen = isa.and(parent[FREE], isa.negate(parent[FREE]));
            parent[FREE] = isa.without(parent[FREE], queen);

            let mut child = parent;
            child[OPEN] = isa.without(parent[OPEN], queen);
            child[LEFT] = isa.shift_left(isa.or(parent[LEFT], queen), 1);
            child[RIGHT] = isa.shift_right(isa.or(parent[RIGHT], queen), 1);
            let attacked = isa.or(child[LEFT], child[RIGHT]);
            let free = isa.without(isa.and(child[OPEN], allowed), attacked);
            child[FREE] = isa.unless(free, isa.and(child[OPEN], overdue));
            for (field, trace) in child.iter_mut().enumerate().skip(TRACE) {
                *trace = isa.or(*trace, isa.and(queen, isa.splat(trace_mask(field, traced_row))));
            }

            kept += parents.pack(isa, parent, kept);
            born += children.pack(isa, child, born);
        }
        (parents.len, children.len) = (kept, born);
    }
}

impl<const FIELDS: usize> Stack<FIELDS> {
    /// Writes the boards that have a free square from `at` on, and returns their number.
    #[inline(always)]
    fn pack<I: Isa>(&mut self, isa: I, boards: [I::Vector; FIELDS], at: usize) -> usize {
        let (alive, count) = isa.nonzero(boards[FREE]);
        // `at` is always less; saying so spares the bounds checks.
        let at = at % (2 * BATCH);
        for (vector, values) in boards.into_iter().zip(&mut self.fields) {
            isa.store(isa.pack(vector, alive), &mut values[at..at + I::LANES]);
        }
        count
    }
}
