//! From the intervals of a solver's ratios to a verdict on each case, and on their mean.
//!
//! Any one ratio can raise an alarm, so for `slower` and `faster` the chance of error is split over the ratios.
//! A pass needs the bound of every ratio, so it is wrong only if the bound of a slowed one is. Each bound
//! therefore has the whole chance to itself.

use tourlab_records::Verdict;

use super::estimates::estimates;
use super::timing::{Terms, Timing};
use crate::stats::{self, Estimate};

/// A ratio gets more time, though no verdict, on evidence with this many times the chance of error.
const LENIENCE: f64 = 50.0;

/// What the pairs show of one ratio.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Finding {
    /// Its interval may reach down to 0, and up to infinity.
    pub estimate: Option<Estimate>,
    pub verdict: Verdict,
    /// Whether it is shown neither to be a regression nor to be small enough to pass.
    pub is_open: bool,
    /// Whether more pairs might well prove a regression.
    pub leans_slower: bool,
}

/// The findings on one solver.
pub(crate) struct Findings {
    pub cases: Vec<Finding>,
    /// The geometric mean of its cases' ratios.
    pub mean: Finding,
}

/// The rules by which all the ratios of one comparison are judged.
#[derive(Clone, Copy)]
pub(crate) struct Judge {
    /// The chance that one ratio raises a false alarm, at any of its looks.
    alpha: f64,
    /// The chance that its bounds miss.
    alpha_of_bounds: f64,
    /// Whether all the pairs of a round run the same two layouts, and so share their luck.
    rounds_share_layouts: bool,
}

impl Terms {
    fn verdict(self, Estimate { ratio, low, high }: Estimate) -> Verdict {
        if low > 1.0 && ratio > 1.0 + self.threshold {
            Verdict::Slower
        } else if high < 1.0 && ratio < 1.0 - self.threshold {
            Verdict::Faster
        } else if low >= 1.0 - self.band() && high <= 1.0 + self.band() {
            Verdict::Unchanged
        } else {
            Verdict::Inconclusive
        }
    }

    /// The finding from the estimates for an alarm, for the bounds and for leaning.
    fn finding(self, estimates: [Estimate; 3]) -> Finding {
        let [strict, bounds, lenient] = estimates.map(|it| it.widened(1.0 + self.layout_allowance));
        // An interval leaves out 1 only on evidence that would do for an alarm.
        let estimate = match self.verdict(strict) {
            Verdict::Slower | Verdict::Faster => strict,
            _ => Estimate {
                low: bounds.low.min(strict.low.max(1.0)),
                high: bounds.high.max(strict.high.min(1.0)),
                ..bounds
            },
        };
        let (verdict, bound) = (self.verdict(estimate), self.bound_of_a_pass());
        let is_undecided = verdict == Verdict::Inconclusive;
        // A search that is a matter of luck needs no bound. But with too few seeds for any, it must at
        // least not look slower.
        let is_unbounded = match self.has_luck {
            true => estimate.low == 0.0 && estimate.high.is_infinite() && estimate.ratio >= bound,
            false => estimate.high >= bound,
        };
        let is_large = !self.has_luck && estimate.ratio > 1.0 + self.band();
        let leans_slower = is_undecided && (is_large || self.verdict(lenient) == Verdict::Slower);
        Finding {
            estimate: Some(estimate),
            verdict,
            is_open: is_undecided && is_unbounded,
            leans_slower,
        }
    }
}

impl Judge {
    /// For a comparison that times so many cases of each solver. With this `confidence` it raises
    /// no false alarm at all, and with the same any one of its bounds holds.
    pub fn new(cases_by_solver: &[usize], confidence: f64, rounds_share_layouts: bool) -> Self {
        let ratios: usize =
            cases_by_solver.iter().map(|&cases| cases + usize::from(cases > 1)).sum();
        let alpha = (1.0 - confidence) / ratios.max(1) as f64;
        Self { alpha, alpha_of_bounds: 1.0 - confidence, rounds_share_layouts }
    }

    /// The findings on the timed `cases` of one solver.
    pub fn findings(&self, cases: &[&Timing]) -> Findings {
        let has_ratio = |case: &&Timing| case.ratio().is_normal();
        let mut findings =
            self.findings_on(&Vec::from_iter(cases.iter().copied().filter(has_ratio)));
        for (number, _) in cases.iter().enumerate().filter(|(_, case)| !has_ratio(case)) {
            findings.cases.insert(number, Finding { is_open: true, ..Finding::default() });
        }
        findings
    }

    /// Likewise for cases that each have a ratio.
    fn findings_on(&self, cases: &[&Timing]) -> Findings {
        if cases.is_empty() {
            return Findings { cases: Vec::new(), mean: Finding::default() };
        }
        let alphas = [self.alpha, self.alpha_of_bounds, LENIENCE * self.alpha];
        let estimates = alphas.map(|alpha| estimates(cases, alpha, self.rounds_share_layouts));
        let mean = Terms::of_mean(cases).finding(estimates.each_ref().map(|(_, mean)| *mean));
        let mut findings = Vec::new();
        for (number, case) in cases.iter().enumerate() {
            let mut finding =
                case.terms.finding(estimates.each_ref().map(|(cases, _)| cases[number]));
            // One disturbed pair can pull the mean of a few down, while all the others point to a slowdown.
            let usual_ratio = stats::median(case.pairs.iter().map(|pair| pair.ratio()));
            let is_usually_slower = !case.terms.has_luck && usual_ratio > 1.0 + case.terms.band();
            finding.leans_slower |= finding.verdict == Verdict::Inconclusive && is_usually_slower;
            // A pair or two that stand out from their solver's others may just have been disturbed.
            if finding.verdict == Verdict::Slower
                && !case.has_had_first_look()
                && mean.verdict != Verdict::Slower
            {
                finding = Finding { verdict: Verdict::Inconclusive, is_open: true, ..finding };
            }
            findings.push(finding);
        }
        Findings { cases: findings, mean }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::decide::timing::has_long_delay;
    use crate::sides::Sides;

    const USUAL: Terms = Terms { threshold: 0.005, layout_allowance: 0.0, has_luck: false };

    fn timing(terms: Terms, pairs: usize, mut pair: impl FnMut(usize) -> [f64; 2]) -> Timing {
        let pairs = (0..pairs).map(&mut pair).map(|[old, new]| Sides { old, new }).collect();
        Timing { pairs, ..Timing::new(terms, 1e9) }
    }

    fn findings(cases: &[Timing], rounds_share_layouts: bool) -> Findings {
        Judge::new(&[cases.len()], 0.99, rounds_share_layouts).findings(&Vec::from_iter(cases))
    }

    fn finding(case: Timing) -> Finding {
        findings(&[case], false).cases[0]
    }

    /// A factor that is off by up to `spread` each way.
    fn noise(rng: &mut Rng, spread: f64) -> f64 {
        1.0 + (rng.f64() - rng.f64()) * spread
    }

    #[test]
    fn six_exact_pairs_settle_two_percent_however_the_machine_drifts() {
        let mut rng = Rng::with_seed(0);
        let mut verdict = |ratio: f64| {
            finding(timing(USUAL, 6, |_| {
                let speed = noise(&mut rng, 0.4);
                [speed, speed * ratio * noise(&mut rng, 0.002)]
            }))
            .verdict
        };
        assert_eq!(
            [1.02, 1.0, 0.98].map(&mut verdict),
            [Verdict::Slower, Verdict::Unchanged, Verdict::Faster]
        );
        assert_eq!(verdict(1.003), Verdict::Unchanged);
    }

    #[test]
    fn a_rare_cost_leaves_the_case_open_until_it_is_proved() {
        let rare = |pairs| {
            finding(timing(USUAL, pairs, |pair| [1.0, if pair % 20 == 0 { 21.0 } else { 1.0 }]))
        };
        assert!(rare(40).is_open);
        let proved = rare(400);
        assert_eq!((proved.verdict, proved.estimate.unwrap().ratio), (Verdict::Slower, 2.0));
    }

    #[test]
    fn a_few_delays_on_either_side_are_no_verdict() {
        for delayed in [[100.0, 1.0], [1.0, 100.0]] {
            let case = timing(USUAL, 12, |pair| if pair < 3 { delayed } else { [1.0, 1.0] });
            assert_eq!(finding(case).verdict, Verdict::Inconclusive);
        }
    }

    #[test]
    fn with_fixed_layouts_a_steady_difference_within_their_luck_is_no_regression() {
        let verdict = |ratio| {
            finding(timing(Terms { layout_allowance: 0.02, ..USUAL }, 6, |_| [1.0, ratio])).verdict
        };
        assert_ne!(verdict(1.015), Verdict::Slower);
        assert_eq!(verdict(1.04), Verdict::Slower);
    }

    #[test]
    fn equal_searches_with_heavy_tails_get_no_verdict_and_a_worse_one_does() {
        let mut rng = Rng::with_seed(0);
        let mut verdicts = |factor: f64, seeds| {
            let mut nodes = || if rng.u8(..20) == 0 { 100.0 } else { noise(&mut rng, 0.1) };
            let terms = Terms { has_luck: true, ..USUAL };
            let all = (0..300)
                .map(|_| finding(timing(terms, seeds, |_| [nodes(), factor * nodes()])).verdict);
            all.filter(|&verdict| verdict != Verdict::Inconclusive).count()
        };
        assert_eq!([verdicts(1.0, 32), verdicts(1.0, 128)], [0, 0]);
        assert!(verdicts(5.0, 1536) >= 295);
    }

    #[test]
    fn one_lucky_seed_proves_nothing_and_a_search_that_looks_slower_stays_open() {
        let lucky = finding(timing(Terms { has_luck: true, ..USUAL }, 6, |_| [4.0, 15.0]));
        assert_eq!((lucky.verdict, lucky.is_open), (Verdict::Inconclusive, true));
    }

    #[test]
    fn many_cases_with_one_pair_each_settle_their_solver() {
        let mut rng = Rng::with_seed(0);
        let mut cases = |ratio: f64| {
            Vec::from_iter(
                (0..40).map(|_| timing(USUAL, 1, |_| [1.0, ratio * noise(&mut rng, 0.01)])),
            )
        };
        assert_eq!(findings(&cases(1.02), false).mean.verdict, Verdict::Slower);
        let mut equal = cases(1.0);
        let found = findings(&equal, false);
        assert!(
            found.mean.verdict == Verdict::Unchanged
                && found.cases.iter().all(|case| !case.is_open)
        );
        equal[7].pairs[0].new = 1.5;
        let stands_out = findings(&equal, false).cases[7];
        assert!(stands_out.is_open && stands_out.verdict == Verdict::Inconclusive);
        assert!(findings(&equal, true).cases.iter().all(|case| case.is_open));
    }

    #[test]
    fn luck_that_all_the_cases_of_a_round_share_is_not_counted_for_each() {
        let verdict = |ratio: f64, layout_spread: f64, seed| {
            let mut rng = Rng::with_seed(seed);
            let layouts: Vec<_> = (0..12).map(|_| noise(&mut rng, layout_spread)).collect();
            let cases = (0..60).map(|_| {
                timing(USUAL, 12, |round| [1.0, ratio * layouts[round] * noise(&mut rng, 0.25)])
            });
            findings(&Vec::from_iter(cases), true).mean.verdict
        };
        assert_eq!(verdict(1.06, 0.0, 1), Verdict::Slower);
        assert!((0..50).all(|seed| verdict(1.0, 0.1, seed) != Verdict::Slower));
    }

    #[test]
    fn among_many_cases_one_that_is_a_tenth_slower_seldom_passes_and_equal_ones_raise_no_alarm() {
        let (mut rng, judge) = (Rng::with_seed(0), Judge::new(&[100], 0.99, true));
        let mut found = |ratio: f64| {
            let case = timing(USUAL, 12, |_| [1.0, ratio * noise(&mut rng, 0.2)]);
            judge.findings(&[&case]).cases[0]
        };
        let passes =
            (0..1000).map(|_| found(1.1)).filter(|it| !it.is_open && it.verdict != Verdict::Slower);
        assert!(passes.count() <= 5);
        assert!((0..1000).all(|_| found(1.0).verdict != Verdict::Slower));
    }

    #[test]
    fn a_trade_on_one_case_does_not_fail_the_mean() {
        let traded = timing(Terms { threshold: 0.44, ..USUAL }, 6, |_| [1.0, 1.4]);
        let found = findings(&[traded, timing(USUAL, 6, |_| [1.0, 1.0])], false);
        assert_ne!(found.mean.verdict, Verdict::Slower);
    }

    #[test]
    fn a_long_delay_before_the_pairs_leaves_no_bound_until_it_has_had_time_to_come_again() {
        assert!(has_long_delay(&[45e6, 45e6, 345e6]));
        assert!(!has_long_delay(&[45e6, 45e6, 120e6]) && !has_long_delay(&[1e9, 1e9, 1.5e9]));
        let finding = |solves, new: f64| {
            let pairs = timing(Terms::default(), 12, |pair| [100.0, new + (pair % 2) as f64]);
            let timing = Timing { was_delayed: true, solves, ..pairs };
            let finding = Judge::new(&[1], 0.99, false).findings(&[&timing]).cases[0];
            (finding.verdict, finding.is_open)
        };
        assert_eq!(finding(12, 90.0), (Verdict::Inconclusive, true));
        assert_eq!(finding(100, 90.0), (Verdict::Faster, false));
        assert_eq!(finding(12, 110.0), (Verdict::Slower, false));
    }
}
