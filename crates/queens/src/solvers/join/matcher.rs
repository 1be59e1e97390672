//! Counting the pairs of signatures from two lists that have no bit in common.
//!
//! The longer list is cut into [`Block`]s, and the other is run past each as queries. First, though, the
//! list is split again and again on the diagonal that both lists use most: blocks in which all use a
//! diagonal need not see the queries that use it too.

use tourlab_search::Run;

use super::block::{BLOCK, Block};
use super::signature::{FIRST_BIT, LONGEST_SIDE, crossing_bits};
use super::signatures::Signatures;
use crate::vector::{Isa, Sieve};

/// Marks the signatures, at the end of a list, whose pairs are counted apart.
pub const TIED: u64 = 1 << 62;
/// So many queries take some tens of microseconds, which pays for a look at the clock.
const QUERIES_PER_LOOK: usize = 1 << 15;
/// How many members of each list are looked at to choose a diagonal. Each count must fit a byte.
const SAMPLES: usize = 128;
/// With fewer queries, a split would spare less than it costs.
const FEWEST_QUERIES_TO_SPLIT: usize = 1024;

pub struct Matcher {
    leaves: Leaves,
    /// For each depth of splitting, the table in its new order and the queries that lack the bit.
    splits: Vec<(Signatures, Signatures)>,
}

impl Matcher {
    /// What a matcher holds before its lists grow.
    pub const FIXED_BYTES: usize = size_of::<Block>();

    pub fn new(side: usize) -> Self {
        let bits = crossing_bits(side);
        let leaves = Leaves { block: Block::new(bits), queries_since_look: 0 };
        Self { leaves, splits: (0..bits).map(|_| Default::default()).collect() }
    }

    /// The pairs with no, one and two [`TIED`] members, or `None` if the run ended first.
    pub fn count(
        &mut self,
        isa: impl Isa,
        some: &[u64],
        others: &[u64],
        run: &Run,
    ) -> Option<[u64; 3]> {
        // The longer list makes the better table, since it can be split more often.
        let (table, queries) =
            if some.len() >= others.len() { (some, others) } else { (others, some) };
        let (untied, tied) = split_off_tied(table);
        let mut count = |table| self.leaves.count(isa, table, queries, &mut self.splits, run);
        let ([none, query_tied], [table_tied, both]) = (count(untied)?, count(tied)?);
        Some([none, query_tied + table_tied, both])
    }
}

fn split_off_tied(signatures: &[u64]) -> (&[u64], &[u64]) {
    signatures.split_at(signatures.partition_point(|signature| signature & TIED == 0))
}

struct Leaves {
    block: Box<Block>,
    queries_since_look: usize,
}

impl Leaves {
    /// The pairs with an untied query, and those with a tied one.
    fn count(
        &mut self,
        isa: impl Isa,
        table: &[u64],
        queries: &[u64],
        splits: &mut [(Signatures, Signatures)],
        run: &Run,
    ) -> Option<[u64; 2]> {
        let is_worth_splitting = table.len() > BLOCK && queries.len() >= FEWEST_QUERIES_TO_SPLIT;
        let ([(sorted, lacking), deeper @ ..], true) = (splits, is_worth_splitting) else {
            return self.count_by_blocks(isa, table, queries, run);
        };
        let sift = |to: &mut Signatures, items, sieve| {
            isa.enable(
                #[inline(always)]
                || to.sift(isa, items, sieve),
            )
        };
        let bit = busiest_bit(isa, table, queries);
        sorted.clear();
        sift(sorted, table, Sieve::having(1 << bit));
        let having = without_extra_block(sorted.len(), table.len());
        if having == 0 {
            return self.count_by_blocks(isa, table, queries, run);
        }
        sift(sorted, table, Sieve::lacking(1 << bit));
        lacking.clear();
        sift(lacking, queries, Sieve::lacking(1 << bit));
        let some = self.count(isa, &sorted[..having], lacking, deeper, run)?;
        let rest = self.count(isa, &sorted[having..], queries, deeper, run)?;
        Some([some[0] + rest[0], some[1] + rest[1]])
    }

    fn count_by_blocks(
        &mut self,
        isa: impl Isa,
        table: &[u64],
        queries: &[u64],
        run: &Run,
    ) -> Option<[u64; 2]> {
        let (untied, tied) = split_off_tied(queries);
        let mut pairs = [0; 2];
        for signatures in table.chunks(BLOCK) {
            self.block.load(isa, signatures);
            for (pairs, queries) in pairs.iter_mut().zip([untied, tied]) {
                for queries in queries.chunks(QUERIES_PER_LOOK) {
                    *pairs += self.block.count_disjoint(isa, queries);
                    self.queries_since_look += queries.len();
                    if self.queries_since_look >= QUERIES_PER_LOOK {
                        self.queries_since_look = 0;
                        (!run.should_stop()).then_some(())?;
                    }
                }
            }
        }
        Some(pairs)
    }
}

/// The bit on which a split spares the most work, going by samples.
fn busiest_bit(isa: impl Isa, table: &[u64], queries: &[u64]) -> usize {
    let (in_table, in_queries) = (sampled_uses(isa, table), sampled_uses(isa, queries));
    let spared = |&bit: &usize| {
        let having = usize::from(in_table[bit]) * table.len() / SAMPLES;
        without_extra_block(having, table.len()) * usize::from(in_queries[bit])
    };
    (FIRST_BIT..4 * LONGEST_SIDE).max_by_key(spared).unwrap_or(FIRST_BIT)
}

/// For each bit, how many of [`SAMPLES`] evenly spaced `words` have it.
fn sampled_uses(isa: impl Isa, words: &[u64]) -> [u8; 64] {
    const LOW_BITS: u64 = u64::from_le_bytes([1; 8]);
    let Some(last) = words.len().checked_sub(1) else { return [0; 64] };
    isa.enable(
        #[inline(always)]
        || {
            let samples: [u64; SAMPLES] =
                std::array::from_fn(|number| words[number * last / SAMPLES]);
            // Byte `b` of sum `s` counts bit `s` of byte `b`.
            let sums: [u64; 8] = std::array::from_fn(|shift| {
                samples.iter().map(|word| word >> shift & LOW_BITS).sum()
            });
            std::array::from_fn(|bit| sums[bit % 8].to_le_bytes()[bit / 8])
        },
    )
}

/// The most of the first `part` signatures that can be split off without needing another block.
fn without_extra_block(part: usize, whole: usize) -> usize {
    let fits = part.div_ceil(BLOCK) + (whole - part).div_ceil(BLOCK) == whole.div_ceil(BLOCK);
    if fits { part } else { part - part % BLOCK }
}

#[cfg(test)]
mod tests {
    use tourlab_search::Settings;

    use super::*;
    use crate::vector::{Vectors, with_isa};

    /// Signatures with about a quarter of their bits set, the last few tied.
    fn signatures(len: usize, side: usize, state: &mut u64) -> Vec<u64> {
        let mut random = || {
            *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            *state >> (64 - crossing_bits(side)) << FIRST_BIT
        };
        (0..len).map(|at| random() & random() | if at > len * 4 / 5 { TIED } else { 0 }).collect()
    }

    /// Boards small enough for a test never fill a block, so they reach little of this file.
    #[test]
    fn the_count_is_that_of_testing_every_pair() {
        let mut state = 1;
        for side in 1..=LONGEST_SIDE {
            for len in [0, 1, BLOCK, 641, 3000] {
                let table = signatures(len, side, &mut state);
                let queries = signatures(if len > BLOCK { 1500 } else { 100 }, side, &mut state);
                let mut expected = [0; 3];
                for (a, b) in table.iter().flat_map(|a| queries.iter().map(move |b| (a, b))) {
                    expected[(a / TIED + b / TIED) as usize] += u64::from(a & b & !TIED == 0);
                }
                for (name, vectors) in Vectors::available() {
                    let (mut matcher, run) = (Matcher::new(side), Run::new(Settings::default()));
                    let found =
                        with_isa!(vectors, isa => matcher.count(isa, &table, &queries, &run));
                    assert_eq!(found, Some(expected), "{name}, side {side}, {len} signatures");
                }
            }
        }
    }

    #[test]
    fn a_long_match_heeds_its_run() {
        let (many, run) = (vec![0; QUERIES_PER_LOOK], Run::new(Settings::default()));
        run.stop();
        let found =
            with_isa!(Vectors::widest(), isa => Matcher::new(8).count(isa, &many, &many, &run));
        assert_eq!(found, None);
    }
}
