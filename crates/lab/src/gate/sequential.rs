//! Deciding from as few pairs as will do, without the looking adding false alarms.
//!
//! A ratio is judged only at a few looks fixed in advance, each with twice the pairs of the last.
//! The chance of error is split evenly over all ratios and all looks (Bonferroni's correction).

use std::collections::HashMap;

use tourlab_records::Verdict;

use super::cell::Cell;
use super::settings::band_of;
use crate::stats::{self, Estimate};

const REGULAR_LOOKS: u32 = 6;
const FEWEST_PAIRS: usize = 16;
/// A ratio gets more time, though no verdict, on evidence with this many times the chance of error.
/// Equal code then keeps someone waiting in at most about one run in seven.
const LENIENCE: f64 = 30.0;

pub(super) struct Design {
    /// The chance that the interval of one ratio misses, at any of its looks.
    pub alpha_of_ratio: f64,
    first_look: usize,
    /// Whether sampling goes on after a verdict, to narrow the interval.
    refines: bool,
}

impl Design {
    /// The design for the timed `cells`, and for the mean of each solver that has several.
    pub fn of(cells: &[Cell], confidence: f64, refines: bool) -> Self {
        let mut timed_by_solver: HashMap<&str, usize> = HashMap::new();
        for cell in cells.iter().filter(|cell| cell.plan.is_some()) {
            *timed_by_solver.entry(cell.pairing.label()).or_default() += 1;
        }
        let ratios = timed_by_solver.values().map(|&cells| cells + usize::from(cells > 1)).sum();
        Self { refines, ..Self::new(ratios, confidence) }
    }

    /// `confidence` is the chance that the intervals of all the `ratios` hold together.
    pub fn new(ratios: usize, confidence: f64) -> Self {
        let alpha_of_ratio = (1.0 - confidence) / ratios.max(1) as f64;
        let mut design = Self { alpha_of_ratio, first_look: 0, refines: false };
        // With fewer pairs, not even a unanimous result would be enough. Even, to balance the order.
        let unanimous = (2.0 / design.alpha_of_look()).log2().ceil() as usize;
        design.first_look = unanimous.max(FEWEST_PAIRS).next_multiple_of(2);
        design
    }

    /// There is one more look than the regular ones, for when the time runs out.
    fn alpha_of_look(&self) -> f64 {
        self.alpha_of_ratio / f64::from(REGULAR_LOOKS + 1)
    }

    fn is_look(&self, pairs: usize) -> bool {
        (0..REGULAR_LOOKS).any(|look| pairs == self.first_look << look)
    }
}

/// What a ratio is held to.
#[derive(Clone, Copy)]
pub(super) struct Terms {
    pub threshold: f64,
    /// The factor by which other seeds could move it.
    pub seed_luck: f64,
    /// The fraction by which the luck of a fixed layout could move it.
    pub layout_allowance: f64,
}

impl Terms {
    /// The factor by which an interval is widened for what timing cannot show.
    fn luck(self) -> f64 {
        self.seed_luck * (1.0 + self.layout_allowance)
    }

    fn band(self) -> f64 {
        band_of(self.threshold) + self.layout_allowance
    }

    pub fn verdict(self, Estimate { ratio, low, high }: Estimate) -> Verdict {
        let (threshold, band) = (self.threshold, self.band());
        if low > 1.0 && ratio > 1.0 + threshold {
            Verdict::Slower
        } else if high < 1.0 && ratio < 1.0 - threshold {
            Verdict::Faster
        } else if low >= 1.0 - band && high <= 1.0 + band {
            Verdict::Unchanged
        } else {
            Verdict::Inconclusive
        }
    }
}

/// The pairs of one ratio so far.
#[derive(Default)]
pub(super) struct Evidence {
    pub log_ratios: Vec<f64>,
    /// As of the last look.
    pub estimate: Option<Estimate>,
    /// Whether it has had its last look. Pairs may still be added, for its solver's mean.
    pub is_settled: bool,
}

impl Evidence {
    pub fn pairs(&self) -> usize {
        self.log_ratios.len()
    }

    pub fn add(&mut self, log_ratio: f64, design: &Design, terms: Terms) {
        self.log_ratios.push(log_ratio);
        if !self.is_settled && design.is_look(self.pairs()) {
            self.look(design, terms);
        }
    }

    /// Whether it has the pairs for a look: enough of them, and as many with each side first.
    pub fn can_stop(&self, design: &Design) -> bool {
        self.pairs() >= design.first_look && self.pairs().is_multiple_of(2)
    }

    /// Takes the last look now, because the time is up.
    pub fn stop(&mut self, design: &Design, terms: Terms) {
        if !self.is_settled {
            self.look(design, terms);
            self.is_settled = true;
        }
    }

    /// Whether the pairs so far point to a slowdown that more of them might prove: a large
    /// one, or a small one that would already be proved if less confidence were asked for.
    pub fn leans_slower(&self, design: &Design, terms: Terms) -> bool {
        let hint = Estimate::of_median(&self.log_ratios, LENIENCE * design.alpha_of_ratio);
        let hint = hint.map(|timing| terms.verdict(timing.widened(terms.luck())));
        hint == Some(Verdict::Slower)
            || stats::median(self.log_ratios.iter().copied()).exp() > 1.0 + terms.band()
    }

    fn look(&mut self, design: &Design, terms: Terms) {
        let Some(timing) = Estimate::of_median(&self.log_ratios, design.alpha_of_look()) else {
            return;
        };
        let estimate = timing.widened(terms.luck());
        let has_verdict = terms.verdict(estimate) != Verdict::Inconclusive;
        // More pairs cannot narrow the doubt that comes from the seeds.
        let seeds_outweigh_timing =
            terms.seed_luck > (timing.high / timing.low).max(1.0 + terms.band());
        let is_last = self.pairs() == design.first_look << (REGULAR_LOOKS - 1);
        self.is_settled = has_verdict && !design.refines || seeds_outweigh_timing || is_last;
        self.estimate = Some(estimate);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const USUAL: Terms = Terms { threshold: 0.005, seed_luck: 1.0, layout_allowance: 0.0 };

    /// The verdict on made-up pairs with a true `ratio`, 1% noise, and one wild pair in ten.
    fn decide(terms: Terms, ratio: f64, seed: u64) -> (Verdict, usize) {
        let design = &Design::new(15, 0.99);
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut evidence = Evidence::default();
        while !evidence.is_settled {
            let noise = (rng.f64() - rng.f64()) * if rng.u8(..10) == 0 { 1.0 } else { 0.025 };
            evidence.add(ratio.ln() + noise, design, terms);
        }
        (terms.verdict(evidence.estimate.unwrap()), evidence.pairs())
    }

    fn tally(ratio: f64, verdict: Verdict) -> usize {
        (0..200).filter(|&seed| decide(USUAL, ratio, seed).0 == verdict).count()
    }

    #[test]
    fn equal_work_is_unchanged_in_spite_of_outliers() {
        assert_eq!(tally(1.0, Verdict::Unchanged), 200);
    }

    #[test]
    fn a_change_as_large_as_the_band_is_found() {
        assert_eq!(tally(1.0101, Verdict::Slower), 200);
        assert_eq!(tally(0.98, Verdict::Faster), 200);
    }

    #[test]
    fn pairs_go_where_the_verdict_is_open() {
        assert!(decide(USUAL, 3.0, 1).1 < decide(USUAL, 1.008, 1).1);
    }

    #[test]
    fn with_fixed_layouts_a_steady_difference_within_their_luck_is_no_regression() {
        let terms = Terms { layout_allowance: 0.02, ..USUAL };
        assert!((0..20).all(|seed| decide(terms, 1.015, seed).0 != Verdict::Slower));
        assert_eq!(decide(terms, 1.04, 1).0, Verdict::Slower);
    }

    #[test]
    fn a_real_change_under_the_threshold_is_no_regression() {
        let estimate = Estimate { ratio: 1.003, low: 1.002, high: 1.004 };
        assert_eq!(USUAL.verdict(estimate), Verdict::Unchanged);
    }

    #[test]
    fn running_out_of_time_is_inconclusive_and_never_unchanged() {
        let design = Design::new(1, 0.99);
        let mut evidence = Evidence::default();
        while !evidence.can_stop(&design) {
            evidence.add(if evidence.pairs() % 2 == 0 { 0.2 } else { -0.2 }, &design, USUAL);
        }
        evidence.stop(&design, USUAL);
        assert_eq!(evidence.pairs(), 16);
        assert_eq!(USUAL.verdict(evidence.estimate.unwrap()), Verdict::Inconclusive);
    }

    #[test]
    fn more_cases_need_more_pairs() {
        assert!(Design::new(1500, 0.99).first_look > Design::new(1, 0.99).first_look);
    }
}
