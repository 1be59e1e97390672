//! Deciding from as few pairs as will do, without the looking adding false alarms.
//!
//! A cell is judged only at a few looks fixed in advance, each with twice the pairs of the last.
//! The chance of error is split evenly over all cells and all looks (Bonferroni's correction).

use tourlab_records::Verdict;

use super::stats::Estimate;

const LOOKS: u32 = 6;
const FEWEST_PAIRS: usize = 16;

pub(super) struct Design {
    /// The chance that any interval of the whole comparison misses.
    pub alpha: f64,
    cells: usize,
    threshold: f64,
    pub band: f64,
    first_look: usize,
    /// Whether sampling goes on after a verdict, to narrow the interval.
    pub refines: bool,
}

impl Design {
    pub fn new(cells: usize, confidence: f64, threshold: f64, band: f64) -> Self {
        let (alpha, cells) = (1.0 - confidence, cells.max(1));
        let mut design = Self { alpha, cells, threshold, band, first_look: 0, refines: false };
        // With fewer pairs, not even a unanimous result would be enough. Even, to balance the order.
        let unanimous = (2.0 / design.look_alpha()).log2().ceil() as usize;
        design.first_look = unanimous.max(FEWEST_PAIRS).next_multiple_of(2);
        design
    }

    pub fn cell_alpha(&self) -> f64 {
        self.alpha / self.cells as f64
    }

    fn look_alpha(&self) -> f64 {
        self.cell_alpha() / f64::from(LOOKS)
    }

    fn is_look(&self, pairs: usize) -> bool {
        (0..LOOKS).any(|look| pairs == self.first_look << look)
    }

    pub fn verdict(&self, Estimate { ratio, low, high }: Estimate) -> Verdict {
        if low > 1.0 && ratio > 1.0 + self.threshold {
            Verdict::Slower
        } else if high < 1.0 && ratio < 1.0 - self.threshold {
            Verdict::Faster
        } else if low >= 1.0 - self.band && high <= 1.0 + self.band {
            Verdict::Unchanged
        } else {
            Verdict::Inconclusive
        }
    }
}

/// The pairs of one cell so far.
#[derive(Default)]
pub(super) struct Evidence {
    log_ratios: Vec<f64>,
    /// As of the last look.
    pub estimate: Option<Estimate>,
    seed_luck: f64,
    settled: bool,
}

impl Evidence {
    pub fn pairs(&self) -> usize {
        self.log_ratios.len()
    }

    /// Adds a pair. The interval is widened by the factor `seed_luck`.
    pub fn add(&mut self, log_ratio: f64, design: &Design, seed_luck: f64) {
        self.log_ratios.push(log_ratio);
        self.seed_luck = seed_luck;
        if design.is_look(self.pairs()) {
            self.look(design);
        }
    }

    /// Whether to time another pair. If time is up between two looks, the next look is taken now
    /// and is the last: the clock chose that moment, and not the data.
    pub fn wants_more(&mut self, design: &Design, time_is_up: bool) -> bool {
        if !self.settled
            && time_is_up
            && self.pairs() >= design.first_look
            && self.pairs().is_multiple_of(2)
        {
            self.look(design);
            self.settled = true;
        }
        !self.settled
    }

    fn look(&mut self, design: &Design) {
        let Some(timing) = Estimate::of_median(&self.log_ratios, design.look_alpha()) else {
            return;
        };
        let estimate = timing.widened(self.seed_luck);
        // More pairs cannot narrow the doubt that comes from the seeds.
        let seeds_outweigh_timing =
            self.seed_luck > (timing.high / timing.low).max(1.0 + design.band);
        self.settled = !design.refines && design.verdict(estimate) != Verdict::Inconclusive
            || seeds_outweigh_timing
            || self.pairs() == design.first_look << (LOOKS - 1);
        self.estimate = Some(estimate);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The verdict on made-up pairs with a true `ratio`, 1% noise, and one wild pair in ten.
    fn decide(ratio: f64, seed: u64) -> (Verdict, usize) {
        let design = Design::new(15, 0.99, 0.005, 0.01);
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut evidence = Evidence::default();
        while evidence.wants_more(&design, false) {
            let noise = (rng.f64() - rng.f64()) * if rng.u8(..10) == 0 { 1.0 } else { 0.025 };
            evidence.add(ratio.ln() + noise, &design, 1.0);
        }
        (design.verdict(evidence.estimate.unwrap()), evidence.pairs())
    }

    fn tally(ratio: f64, verdict: Verdict) -> usize {
        (0..200).filter(|&seed| decide(ratio, seed).0 == verdict).count()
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
        assert!(decide(3.0, 1).1 < decide(1.008, 1).1);
    }

    #[test]
    fn a_real_change_under_the_threshold_is_no_regression() {
        let estimate = Estimate { ratio: 1.003, low: 1.002, high: 1.004 };
        assert_eq!(Design::new(1, 0.99, 0.005, 0.01).verdict(estimate), Verdict::Unchanged);
    }

    #[test]
    fn running_out_of_time_is_inconclusive_and_never_unchanged() {
        let design = Design::new(1, 0.99, 0.005, 0.01);
        let mut evidence = Evidence::default();
        while evidence.wants_more(&design, true) {
            evidence.add(if evidence.pairs() % 2 == 0 { 0.2 } else { -0.2 }, &design, 1.0);
        }
        assert_eq!(evidence.pairs(), 16);
        assert_eq!(design.verdict(evidence.estimate.unwrap()), Verdict::Inconclusive);
    }

    #[test]
    fn more_cases_need_more_pairs() {
        assert!(
            Design::new(1500, 0.99, 0.005, 0.01).first_look
                > Design::new(1, 0.99, 0.005, 0.01).first_look
        );
    }
}
