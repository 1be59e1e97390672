//! The hot loop, which runs two [lanes](Lane) of one search side by side.
//!
//! Each step of a lane waits for the one before: find the lowest move, load its row, mask it,
//! choose. The processor has room for a second such chain in the same time. So a fence is put a few
//! frames down the stack, and while the main lane searches up to it, a scout searches on from it.
//! When the main lane reaches the fence, the scout's nodes are counted, and the main lane jumps to
//! where the scout has got. A caller sees the nodes and paths of one search in its usual order.
//!
//! A scout waits once it has a long lead or a path of note, and another sets out from a nearer fence.

use super::lane::{Fence, Lane, WORD, WordMoves};

/// How far down the stack a fence goes. A nearer one is reached too soon to repay copying the stack.
const FRAMES_ABOVE_FENCE: usize = 5;
/// The most nodes that a scout places. This bounds the work that a budget or a tour makes useless.
const LONGEST_LEAD: u64 = 16384;
const MOST_SCOUTS: usize = 3;
/// How long the main lane runs alone to get deep into the tree, where subtrees are small.
const NODES_ALONE: u64 = 48;

/// Why [`Kernel::run`] returned. Except after `Exhausted`, it can be run again.
pub enum Pause {
    Exhausted,
    OutOfFuel,
    /// The last node left only `free` squares free.
    Alarm {
        free: usize,
    },
}

#[derive(Default)]
struct Scout {
    lane: Lane,
    /// Where it set out from.
    fence: Fence,
    /// The nodes that it has placed, and that are not counted yet.
    lead: u64,
}

#[derive(Default)]
pub struct Kernel {
    main: Lane,
    /// Those that are out come first, each with a nearer fence than the one before.
    scouts: [Scout; MOST_SCOUTS],
    scouts_out: usize,
    /// Whether the main lane has gone far enough from a shallow frame to put up a fence.
    is_deep: bool,
    squares: usize,
}

impl Kernel {
    /// Drops any earlier search, and begins one over `squares` squares, from 1 to 64, with each of
    /// `first_moves`.
    pub fn begin(&mut self, squares: usize, first_moves: u64) {
        self.main.begin(u64::MAX >> (WORD - squares), first_moves);
        (self.scouts_out, self.is_deep, self.squares) = (0, false, squares);
    }

    /// The path at an alarm that left `free` squares free.
    pub fn trail(&self, free: usize) -> impl Iterator<Item = u8> {
        self.main.trail[free..self.squares].iter().rev().copied()
    }

    /// Counts up to `fuel` nodes, pausing after one that leaves fewer than `alarm` squares free.
    /// Returns how many it counted. `alarm` must not rise from one call to the next, since the
    /// scout has already held its nodes to the earlier one.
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
        let mut counted = 0;
        loop {
            if let Some(free) = self.main.alarm.take() {
                return (Pause::Alarm { free: free.into() }, counted);
            }
            if self.main.has_stopped() && self.scouts_out == 0 {
                return (Pause::Exhausted, counted);
            }
            let fuel_left = fuel - counted;
            if fuel_left == 0 {
                return (Pause::OutOfFuel, counted);
            }
            match self.scouts[..self.scouts_out].last_mut() {
                Some(scout) if self.main.has_stopped() => {
                    let nodes = scout.lead.min(fuel_left);
                    (counted, scout.lead) = (counted + nodes, scout.lead - nodes);
                    if scout.lead == 0 {
                        self.main.clone_from(&scout.lane);
                        self.scouts_out -= 1;
                    }
                }
                Some(scout) if scout.can_go_on() => {
                    counted += scout.run_beside(&mut self.main, moves, fuel_left, alarm);
                }
                _ => {
                    if !self.send_scout() {
                        counted += self.main.run(moves, fuel_left.min(NODES_ALONE), alarm);
                        self.is_deep = true;
                    }
                }
            }
        }
    }

    /// Returns `false` if no scout is free, or too few frames lie above the last fence.
    fn send_scout(&mut self) -> bool {
        // If all are out and waiting, the last one's work is dropped, for the main lane to do again.
        if self.scouts_out == MOST_SCOUTS && self.scouts[MOST_SCOUTS - 1].lead == LONGEST_LEAD {
            self.scouts_out -= 1;
            self.main.remove(self.scouts[self.scouts_out].fence);
        }
        let last_fence = self.scouts[..self.scouts_out].last().map_or(0, |scout| scout.fence.frame);
        let height = self.main.cursor.height;
        let frames = FRAMES_ABOVE_FENCE.min((height - last_fence) / 2);
        let Some(scout) =
            self.scouts.get_mut(self.scouts_out).filter(|_| frames > 0 && self.is_deep)
        else {
            return false;
        };
        scout.fence = self.main.split_at(height - frames, &mut scout.lane);
        scout.lead = 0;
        self.scouts_out += 1;
        true
    }
}

impl Scout {
    fn can_go_on(&self) -> bool {
        self.lead < LONGEST_LEAD && !self.lane.has_stopped() && self.lane.alarm.is_none()
    }

    /// Steps both lanes until either cannot go on. Returns how many nodes `main` placed.
    #[inline(always)]
    fn run_beside(
        &mut self,
        main: &mut Lane,
        moves: &WordMoves,
        most_nodes: u64,
        alarm: usize,
    ) -> u64 {
        let most_nodes = most_nodes.min(LONGEST_LEAD - self.lead);
        let (mut main_at, mut scout_at, mut nodes_left) =
            (main.cursor, self.lane.cursor, most_nodes);
        while nodes_left > 0 {
            if !self.lane.step(&mut scout_at, moves, alarm) {
                self.lead += 1;
                break;
            }
            nodes_left -= 1;
            if !main.step(&mut main_at, moves, alarm) {
                break;
            }
        }
        (main.cursor, self.lane.cursor) = (main_at, scout_at);
        self.lead += most_nodes - nodes_left;
        most_nodes - nodes_left
    }
}
