//! The states between two steps, each with the number of ways to reach it.
//!
//! One hash table of millions of states would miss the cache at every look. So a layer is kept in
//! buckets, by the next step's [signature](Step::signature). The successors of one bucket meet no
//! others, so whichever thread claims the bucket can sum them in small tables
//! of its own. Main memory is then only read and written in runs.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::step::Step;
use crate::mates::Mates;

/// A bucket is a list of blocks of this many states. A block is freed as soon as it has been read,
/// and the allocator hands it to the next layer, so two layers take little more room than one.
const BLOCK_STATES: usize = 256;
const STATES_PER_BUCKET: usize = 4096;

/// A number of ways, which stays at its greatest value once it has overflowed.
pub trait Count: Copy + Default + Eq + Send + Sync + From<u8> + Into<u128> {
    const OVERFLOWED: Self;

    fn plus(self, other: Self) -> Self;
}

impl Count for u64 {
    const OVERFLOWED: Self = Self::MAX;

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self.saturating_add(other)
    }
}

impl Count for u128 {
    const OVERFLOWED: Self = Self::MAX;

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self.saturating_add(other)
    }
}

/// A state and the number of ways to reach it. Packing saves a quarter when only one of the two has
/// 128 bits.
#[derive(Clone, Copy, Default)]
#[repr(C, packed(8))]
pub struct Entry<S, C> {
    pub state: S,
    pub count: C,
}

pub type Block<S, C> = Vec<Entry<S, C>>;
pub type Bucket<S, C> = Vec<Block<S, C>>;

/// The bytes that the threads hold between them.
#[derive(Default)]
pub struct Held(AtomicUsize);

impl Held {
    pub fn add(&self, bytes: usize) {
        self.0.fetch_add(bytes, Relaxed);
    }

    pub fn release(&self, bytes: usize) {
        self.0.fetch_sub(bytes, Relaxed);
    }

    pub fn bytes(&self) -> usize {
        self.0.load(Relaxed)
    }
}

/// A block, with its place in a list and the allocator's note on it.
pub const fn block_bytes<S, C>() -> usize {
    BLOCK_STATES * size_of::<Entry<S, C>>() + 2 * size_of::<Block<S, C>>() + 2 * size_of::<usize>()
}

/// How many buckets suit a layer of about this many states.
pub fn buckets_for(states: usize) -> usize {
    states.div_ceil(STATES_PER_BUCKET).max(1)
}

/// One thread's share of a layer in the making.
pub struct Writer<'a, S, C> {
    /// The step that will read the layer.
    reader: &'a Step<S>,
    /// For each bucket, the block that is being filled.
    filling: Vec<Block<S, C>>,
    filled: Vec<Bucket<S, C>>,
    held: &'a Held,
}

impl<'a, S: Mates, C: Count> Writer<'a, S, C> {
    pub fn new(reader: &'a Step<S>, buckets: usize, held: &'a Held) -> Self {
        Self { reader, filling: vec![Vec::new(); buckets], filled: vec![Vec::new(); buckets], held }
    }

    /// Adds states that all have the same degrees, and keeps them together.
    #[inline]
    pub fn push_run(&mut self, mut run: &[(S, C)]) {
        let Some(&(first, _)) = run.first() else { return };
        let hash = self.reader.signature(first).scrambled() >> u32::BITS;
        let bucket = ((hash * self.filling.len() as u64) >> u32::BITS) as usize;
        loop {
            let block = &mut self.filling[bucket];
            let (fitting, rest) = run.split_at(run.len().min(block.capacity() - block.len()));
            block.extend(fitting.iter().map(|&(state, count)| Entry { state, count }));
            if rest.is_empty() {
                return;
            }
            self.begin_block(bucket);
            run = rest;
        }
    }

    #[cold]
    fn begin_block(&mut self, bucket: usize) {
        self.held.add(block_bytes::<S, C>());
        let full = std::mem::replace(&mut self.filling[bucket], Vec::with_capacity(BLOCK_STATES));
        if !full.is_empty() {
            self.filled[bucket].push(full);
        }
    }

    /// Adds what it has written to `layer`.
    pub fn finish(self, layer: &mut [Bucket<S, C>]) {
        for ((bucket, filled), filling) in layer.iter_mut().zip(self.filled).zip(self.filling) {
            bucket.extend(filled);
            if !filling.is_empty() {
                bucket.push(filling);
            }
        }
    }
}
