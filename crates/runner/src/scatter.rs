//! Giving each timed batch another place in memory.
//!
//! The system moves a process's heap by whole pages, so where its arrays fall within cache lines
//! and sets is the same in every run of one program, and may differ in another for no better reason
//! than a longer path. Left alone, that luck would pass for a steady difference between two sides.

use std::hash::{BuildHasher, RandomState};
use std::hint::black_box;

const BLOCKS: u64 = 512;
const LARGEST_BLOCK: u64 = 1024;

/// Blocks of random sizes. While they are held, they fill the allocator's holes and push later
/// allocations to a random offset.
pub(crate) fn scatter_heap() -> Vec<Vec<u8>> {
    let random = RandomState::new();
    let block = |number| Vec::with_capacity(1 + (random.hash_one(number) % LARGEST_BLOCK) as usize);
    black_box((0..BLOCKS).map(block).collect())
}
