//! Estimating in how many ways a draft can be completed, by belief propagation.
//!
//! Each gadget must choose one passage, with one arc in and one arc out. Along each arc, the gadget at either
//! end tells the other what odds it would give that arc if it heard only from its other arcs. After a few
//! sweeps the odds give Bethe's estimate of the number of solutions (Yedidia, Freeman and Weiss, 2005). That
//! counts covers by several cycles too, but it ranks drafts well enough.

use super::choices::{WORD_BITS, crossed_bit, entry_bit, exit_bit, words};
use super::lanes::{LANES, Lanes, Product};
use super::passages::Passages;

/// More sweeps rank the drafts no better, since the odds then drift towards covers by many short cycles.
pub const SWEEPS: usize = 2;
/// An arc is never held to be surer than all but this share, so that its odds stay finite.
const LEAST_DOUBT: f32 = 0.01;

/// The odds of one arc.
#[derive(Clone, Copy, Default)]
struct Odds {
    by_source: Lanes,
    by_target: Lanes,
}

/// A passage that is open to some draft of the batch.
#[derive(Clone, Copy, Default)]
struct Open {
    number: usize,
    /// The sums of the odds that it has heard on its arcs in and on its arcs out.
    ways_in: Lanes,
    ways_out: Lanes,
}

/// Judges a batch of drafts at once, each in a lane of its own.
pub struct Belief {
    /// The choices of the batch, word by word.
    choices: Vec<[u32; LANES]>,
    odds: Vec<Odds>,
    /// The first `open_count` are those of the gadget in hand.
    open: Vec<Open>,
    open_count: usize,
    /// For each word of the choices, the bits that any draft of the batch has.
    in_any: Vec<u32>,
    /// In how many ways each draft can be completed.
    estimate: Product,
    /// 0 for a draft that certainly cannot be.
    is_alive: Lanes,
    /// The number of the gadget whose way out is least in doubt.
    surest_gadget: Lanes,
}

impl Belief {
    pub fn new(passages: &Passages) -> Self {
        let most_passages = passages.gadgets.iter().map(|it| it.len()).max().unwrap_or(0);
        Self {
            choices: vec![[0; LANES]; words(passages)],
            odds: vec![Odds::default(); passages.targets.len()],
            open: vec![Open::default(); most_passages],
            open_count: 0,
            in_any: vec![0; words(passages)],
            estimate: Product::ONE,
            is_alive: Lanes::ZERO,
            surest_gadget: Lanes::ZERO,
        }
    }

    /// Judges each of up to [`LANES`] drafts by its choices, which lie end to end in `batch`, and takes the
    /// passages that prove to be of no use out of those.
    pub fn judge(&mut self, passages: &Passages, batch: &mut [u32]) {
        let words = self.choices.len();
        self.in_any.fill(0);
        for (lane, choices) in batch.chunks(words).cycle().take(LANES).enumerate() {
            for (number, &word) in choices.iter().enumerate() {
                self.choices[number][lane] = word;
                self.in_any[number] |= word;
            }
        }
        self.propagate_with_widest_vectors(passages);
        for (lane, choices) in batch.chunks_mut(words).enumerate() {
            for (word, lanes) in choices.iter_mut().zip(&self.choices) {
                *word = lanes[lane];
            }
        }
    }

    /// The gadget from which the draft in `lane` should go on, unless it cannot be completed.
    pub fn surest_gadget(&self, lane: usize) -> Option<usize> {
        (self.is_alive.0[lane] > 0.0).then_some(self.surest_gadget.0[lane] as usize)
    }

    /// A number that rises with the completions that take this `arc`, unless there can be none.
    pub fn rank_with(&self, arc: usize, lane: usize) -> Option<i64> {
        let odds = self.odds[arc].by_source.0[lane] * self.odds[arc].by_target.0[lane];
        (odds > 0.0).then(|| self.estimate.rank_of_share(lane, odds / (1.0 + odds)))
    }

    /// Each kind of vector gives the very same numbers.
    #[allow(unsafe_code, reason = "choosing instructions at run time")]
    fn propagate_with_widest_vectors(&mut self, passages: &Passages) {
        #[cfg(target_arch = "x86_64")]
        {
            #[target_feature(enable = "avx512f")]
            fn with_avx512(belief: &mut Belief, passages: &Passages) {
                belief.propagate(passages)
            }
            #[target_feature(enable = "avx2")]
            fn with_avx2(belief: &mut Belief, passages: &Passages) {
                belief.propagate(passages)
            }
            if is_x86_feature_detected!("avx512f") {
                // SAFETY: the processor has just been seen to have these instructions.
                return unsafe { with_avx512(self, passages) };
            } else if is_x86_feature_detected!("avx2") {
                // SAFETY: likewise.
                return unsafe { with_avx2(self, passages) };
            }
        }
        self.propagate(passages)
    }

    #[inline(always)]
    fn propagate(&mut self, passages: &Passages) {
        self.start_afresh(passages);
        let (mut estimate, mut is_alive) = (Product::ONE, Lanes::ONE);
        let mut most_certainty = Lanes::ZERO;
        for sweep in 0..=SWEEPS {
            for gadget in 0..passages.gadgets.len() {
                let weight = self.listen(passages, gadget);
                is_alive = weight.choose(is_alive, Lanes::ZERO);
                if sweep < SWEEPS {
                    self.tell(passages, weight);
                } else {
                    estimate.multiply(weight / self.weight_of_arcs_out(passages));
                    self.close_useless_passages();
                    let certainty = self.certainty_of_way_out(passages, weight);
                    let gain = certainty - most_certainty;
                    self.surest_gadget = gain.choose(Lanes::all(gadget as f32), self.surest_gadget);
                    most_certainty = most_certainty.at_least(certainty);
                }
            }
        }
        (self.estimate, self.is_alive) = (estimate, is_alive);
    }

    /// Gives each open arc the odds at which they would settle if all gadgets were alike, and had lost
    /// a third of their arcs to the draft.
    #[inline(always)]
    fn start_afresh(&mut self, passages: &Passages) {
        let arcs_of_a_gadget = passages.targets.len() as f32 / passages.gadgets.len() as f32;
        let even = Lanes::all((arcs_of_a_gadget * 2.0 / 3.0 - 1.0).max(1.0).sqrt().recip());
        for (number, passage) in passages.all.iter().enumerate() {
            let (in_odds, out_odds) =
                (even * self.bit(entry_bit(number)), even * self.bit(exit_bit(number)));
            for &arc in &passage.arcs_in {
                self.odds[arc].by_target = in_odds;
            }
            for odds in &mut self.odds[passage.arcs_out.clone()] {
                odds.by_source = out_odds;
            }
        }
    }

    /// Gathers what the open passages of `gadget` have heard. Returns the weight of all its choices.
    #[inline(always)]
    fn listen(&mut self, passages: &Passages, gadget: usize) -> Lanes {
        let mut weight = self.bit(crossed_bit(passages, gadget));
        self.open_count = 0;
        for number in passages.gadgets[gadget].clone() {
            let bit = entry_bit(number);
            if self.in_any[bit / WORD_BITS] >> (bit % WORD_BITS) & 0b11 == 0 {
                continue;
            }
            let (mut ways_in, mut ways_out) = (Lanes::ZERO, Lanes::ZERO);
            for &arc in &passages.all[number].arcs_in {
                ways_in = ways_in + self.odds[arc].by_source;
            }
            for odds in &self.odds[passages.all[number].arcs_out.clone()] {
                ways_out = ways_out + odds.by_target;
            }
            // At an end of a path, one of its two arcs is settled.
            let (may_enter, may_leave) = (self.bit(bit), self.bit(exit_bit(number)));
            let (ways_in, ways_out) =
                (may_enter.choose(ways_in, may_leave), may_leave.choose(ways_out, may_enter));
            weight = weight + ways_in * ways_out;
            self.open[self.open_count] =
                Open { number, ways_in: ways_in * may_leave, ways_out: ways_out * may_enter };
            self.open_count += 1;
        }
        weight
    }

    /// Gives each arc of the gadget in hand its odds: the weight of the choices with it, over those without.
    #[inline(always)]
    fn tell(&mut self, passages: &Passages, weight: Lanes) {
        let least = weight * Lanes::all(LEAST_DOUBT) + Lanes::all(f32::MIN_POSITIVE);
        for &Open { number, ways_in, ways_out } in &self.open[..self.open_count] {
            for odds in &mut self.odds[passages.all[number].arcs_out.clone()] {
                let without = (weight - ways_in * odds.by_target).at_least(least);
                odds.by_source = ways_in * without.rough_reciprocal();
            }
            for &arc in &passages.all[number].arcs_in {
                let odds = &mut self.odds[arc];
                let without = (weight - ways_out * odds.by_source).at_least(least);
                odds.by_target = ways_out * without.rough_reciprocal();
            }
        }
    }

    /// The gadgets at both ends of an arc have counted it, so Bethe's estimate divides by this once.
    #[inline(always)]
    fn weight_of_arcs_out(&self, passages: &Passages) -> Lanes {
        let mut weight = Lanes::ONE;
        for open in &self.open[..self.open_count] {
            for odds in &self.odds[passages.all[open.number].arcs_out.clone()] {
                weight = weight * (Lanes::ONE + odds.by_source * odds.by_target);
            }
        }
        weight
    }

    /// The chance that two completions leave the gadget in hand by the same arc, or 0 if it has been left.
    #[inline(always)]
    fn certainty_of_way_out(&self, passages: &Passages, weight: Lanes) -> Lanes {
        let (scale, mut certainty) =
            (Lanes::ONE / weight.at_least(Lanes::all(f32::MIN_POSITIVE)), Lanes::ZERO);
        for open in &self.open[..self.open_count] {
            let ways_in = open.ways_in * scale;
            for odds in &self.odds[passages.all[open.number].arcs_out.clone()] {
                let chance = ways_in * odds.by_target;
                certainty = certainty + chance * chance;
            }
        }
        certainty
    }

    /// A passage that can be entered is of no use without a way out, and the other way round.
    #[inline(always)]
    fn close_useless_passages(&mut self) {
        for &Open { number, ways_in, ways_out } in &self.open[..self.open_count] {
            let bit = entry_bit(number);
            let (words, both) = (&mut self.choices[bit / WORD_BITS], 0b11 << (bit % WORD_BITS));
            for (lane, word) in words.iter_mut().enumerate() {
                let is_useless =
                    (*word & both == both) & (ways_in.0[lane] * ways_out.0[lane] == 0.0);
                *word &= if is_useless { !both } else { u32::MAX };
            }
        }
    }

    #[inline(always)]
    fn bit(&self, bit: usize) -> Lanes {
        Lanes::of_bit(&self.choices[bit / WORD_BITS], bit % WORD_BITS)
    }
}
