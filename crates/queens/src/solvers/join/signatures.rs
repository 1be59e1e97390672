//! A list of signatures that is filled a vector at a time.

use std::ops::Deref;

use crate::vector::{Isa, MOST_WORDS, Sieve};

const VECTORS_PER_GROUP: usize = 4;

/// Like a `Vec`, but with room past its end for the unused part of a vector.
#[derive(Default)]
pub struct Signatures {
    words: Vec<u64>,
    len: usize,
}

impl Signatures {
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Appends the items that pass the sieve.
    #[inline(always)]
    pub fn sift<I: Isa>(&mut self, isa: I, items: &[u64], sieve: Sieve) {
        // Within a group of vectors the compiler can see that there is room, so it checks only once.
        let (room, mut kept) = (self.room(items.len()), 0);
        let groups = items.chunks_exact(VECTORS_PER_GROUP * I::WORDS);
        let rest = groups.remainder();
        for group in groups {
            kept += sift_into(isa, group, sieve, &mut room[kept..][..group.len()]);
        }
        kept += sift_into(isa, rest, sieve, &mut room[kept..]);
        self.len += kept;
    }

    /// Appends the union of each pair that has no bit in common, with the bits of `mark` too.
    #[inline(always)]
    pub fn join<I: Isa>(&mut self, isa: I, some: &[u64], others: &[u64], mark: u64) {
        let (few, many) = if some.len() < others.len() { (some, others) } else { (others, some) };
        let (room, mut kept) = (self.room(few.len() * many.len()), 0);
        for &one in few {
            kept += sift_into(isa, many, Sieve::joining(one | mark), &mut room[kept..]);
        }
        self.len += kept;
    }

    #[inline(always)]
    fn room(&mut self, more: usize) -> &mut [u64] {
        let needed = self.len + more + MOST_WORDS;
        if self.words.len() < needed {
            self.words.resize(needed, 0);
        }
        &mut self.words[self.len..]
    }
}

/// Writes the items that pass the sieve at the start of `room`, and returns how many they are.
#[inline(always)]
fn sift_into<I: Isa>(isa: I, items: &[u64], sieve: Sieve, room: &mut [u64]) -> usize {
    let vectors = items.chunks_exact(I::WORDS);
    let (rest, mut kept) = (vectors.remainder(), 0);
    for vector in vectors {
        kept += isa.sift(vector, sieve, &mut room[kept..]);
    }
    if !rest.is_empty() {
        kept += isa.sift(rest, sieve, &mut room[kept..]);
    }
    kept
}

impl Deref for Signatures {
    type Target = [u64];

    #[inline(always)]
    fn deref(&self) -> &[u64] {
        &self.words[..self.len]
    }
}
