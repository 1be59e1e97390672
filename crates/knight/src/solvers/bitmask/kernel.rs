//! The hot loop: depth-first search over at most 64 squares, one node a turn, without a branch
//! that depends on the board.
//!
//! Whether a square is a dead end is close to a coin toss, and a mispredicted branch costs more
//! than a whole node. So each turn works out both the descent and the retreat, and picks one by
//! conditional move. A frame is pushed only if it has moves left, and it holds the whole free set,
//! so a retreat over any number of squares is a single pop. What remains is the latency of one
//! chain: find the lowest move, load its row, mask it, choose.

use std::hint::select_unpredictable as select;

/// The most squares that the kernel takes.
pub const WORD: usize = u64::BITS as usize;

/// For each square, a bit for every square one move away.
#[repr(align(64))]
pub struct WordMoves(pub [u64; WORD]);

/// A place in the search. No untried moves marks the bottom of the stack.
#[derive(Clone, Copy, Default)]
struct Frame {
    free: u64,
    untried: u64,
}

const _: () = assert!(size_of::<Frame>() <= 16);

impl Frame {
    /// Field by field, so that both stay in general registers.
    #[inline(always)]
    fn select(condition: bool, yes: Self, no: Self) -> Self {
        Self {
            free: select(condition, yes.free, no.free),
            untried: select(condition, yes.untried, no.untried),
        }
    }
}

/// Why [`Kernel::run`] returned. Except after `Exhausted`, it can be run again.
pub enum Pause {
    Exhausted,
    OutOfFuel,
    /// The last node left only `free` squares free.
    Alarm {
        free: usize,
    },
}

/// A power of two, so that masking an index stands in for checking it.
const STACK: usize = 2 * WORD;

#[repr(align(64))]
pub struct Kernel {
    below: [Frame; STACK + 1],
    /// The path, indexed by how many squares each step left free.
    trail: [u8; WORD + 1],
    current: Frame,
    /// The top of the stack lives outside it, which keeps a load out of the retreat.
    top: Frame,
    height: usize,
    squares: usize,
}

impl Kernel {
    /// A search over `squares` squares, from 1 to 64, that begins with each of `first_moves`.
    pub fn new(squares: usize, first_moves: u64) -> Self {
        Self {
            below: [Frame::default(); STACK + 1],
            trail: [0; WORD + 1],
            current: Frame { free: u64::MAX >> (WORD - squares), untried: first_moves },
            top: Frame::default(),
            height: 0,
            squares,
        }
    }

    /// The path at an alarm that left `free` squares free.
    pub fn trail(&self, free: usize) -> impl Iterator<Item = u8> {
        self.trail[free..self.squares].iter().rev().copied()
    }

    /// Places up to `fuel` nodes, pausing after one that leaves fewer than `alarm` squares free.
    /// Returns how many it placed.
    #[allow(unsafe_code, reason = "choosing instructions at run time")]
    pub fn run(&mut self, moves: &WordMoves, fuel: u64, alarm: usize) -> (Pause, u64) {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("popcnt") {
            // SAFETY: the processor has just been seen to have both features.
            return unsafe { self.run_with_bit_instructions(moves, fuel, alarm) };
        }
        self.hot_loop(moves, fuel, alarm)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "bmi1,popcnt")]
    fn run_with_bit_instructions(
        &mut self,
        moves: &WordMoves,
        fuel: u64,
        alarm: usize,
    ) -> (Pause, u64) {
        self.hot_loop(moves, fuel, alarm)
    }

    #[inline(always)]
    fn hot_loop(&mut self, moves: &WordMoves, fuel: u64, alarm: usize) -> (Pause, u64) {
        let (mut current, mut top, mut height) = (self.current, self.top, self.height);
        let mut fuel_left = fuel;
        let pause = loop {
            if current.untried == 0 {
                break Pause::Exhausted;
            }
            if fuel_left == 0 {
                break Pause::OutOfFuel;
            }
            fuel_left -= 1;

            let square = current.untried.trailing_zeros() as usize;
            let siblings = Frame { untried: current.untried & (current.untried - 1), ..current };
            let child = Frame {
                free: current.free ^ current.untried ^ siblings.untried,
                untried: moves.0[square] & current.free,
            };

            // The slot above the stack is spare, so this write does no harm if there is no push.
            let under_top = self.below[height % STACK];
            self.below[height % STACK + 1] = top;
            let push = siblings.untried != 0;
            let (first, second) =
                (Frame::select(push, siblings, top), Frame::select(push, top, under_top));

            let pop = child.untried == 0;
            (current, top) = (Frame::select(pop, first, child), Frame::select(pop, second, first));
            height = (height + usize::from(push)).wrapping_sub(usize::from(pop));

            let free = child.free.count_ones() as usize;
            self.trail[free] = square as u8;
            if free < alarm {
                break Pause::Alarm { free };
            }
        };
        (self.current, self.top, self.height) = (current, top, height);
        (pause, fuel - fuel_left)
    }
}
