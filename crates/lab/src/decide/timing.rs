//! From timed pairs to a verdict on each case, and on its solver's mean.
//!
//! A ratio is that of the two sides' mean times, so a rare cost counts in full. It is judged only at a few
//! looks that are fixed in advance, and the chance of error is split over the looks (Bonferroni's
//! correction). So looking again adds no false alarms.
//!
//! Any one ratio can raise an alarm, so for `slower` and `faster` that chance is split over the ratios too.
//! A pass needs the bound of every ratio, so it is wrong only if the bound of a slowed one is. Each bound
//! therefore has the whole chance to itself.

use std::time::Duration;

use tourlab_records::Verdict;

use crate::sides::Sides;
use crate::stats::{self, Estimate};

/// The numbers of pairs at which a ratio is judged. There is one more look when the time runs out.
const LOOKS: [usize; 18] =
    [6, 8, 10, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536];
/// The shares of a ratio's chance of error that go to each look. The first four get more, as does a last
/// one among them, since a long program cannot afford any others.
const SHARE_OF_AN_EARLY_LOOK: f64 = 1.0 / 8.0;
const SHARE_OF_A_LATER_LOOK: f64 = 1.0 / 40.0;
/// Pairs that take less than this are quick enough to have more of them before the first look.
const QUICK_PAIR_NS: f64 = 250e6;
const FIRST_LOOK_AT_QUICK_PAIRS: usize = 12;
/// A test that holds for any distribution can show nothing with fewer than about half of these.
const FIRST_LOOK_AT_LUCK: usize = 32;
/// With this many cases, their spread says how noisy a single pair is.
const FEWEST_CASES_TO_POOL: usize = 8;
/// However small the threshold, `unchanged` asks for no narrower an interval than this.
const NARROWEST_BAND: f64 = 0.01;
/// A case passes once it is shown to be less than this much slower, or than twice its threshold.
const BOUND_OF_A_PASS: f64 = 0.1;
/// A ratio gets more time, though no verdict, on evidence with this many times the chance of error.
const LENIENCE: f64 = 50.0;

/// A pair is a lone delay if it lies this many standard deviations from the others.
const SPREADS_OF_A_LONE_DELAY: f64 = 10.0;
/// A cost that comes with one solve in twenty is almost sure to show among this many.
pub(crate) const SOLVES_TO_MEET_RARE_COSTS: u64 = 80;
/// A machine can stall for about this long.
const LONGEST_STALL_NS: f64 = 100e6;

/// What a ratio is held to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Terms {
    pub threshold: f64,
    /// The fraction by which the luck of a fixed layout could move it.
    pub layout_allowance: f64,
    /// Whether the work itself differs from pair to pair, by the luck of seeds or of threads.
    pub has_luck: bool,
}

/// The timed pairs of one matchup.
#[derive(Clone, Default)]
pub(crate) struct Timing {
    pub terms: Terms,
    /// How many pairs it needs for a verdict of its own.
    pub first_look: usize,
    /// Each side's time in each pair. Pair k of every matchup is timed in round k.
    pub pairs: Vec<Sides<f64>>,
    /// How many solves each side has made in them, and how long that took the lab.
    pub solves: u64,
    pub spent: Duration,
    /// Whether it has run out of seeds.
    pub is_exhausted: bool,
    /// Whether a run of the new side before the pairs had a long delay.
    pub was_delayed: bool,
}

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

/// How near to 1 a ratio must be shown to lie to be `unchanged`, under this threshold.
pub(crate) fn band_of(threshold: f64) -> f64 {
    NARROWEST_BAND.max(2.0 * threshold)
}

/// Whether one of these runs of the same work took over twice the usual time, and by more than a stall.
pub(crate) fn has_long_delay(times_ns: &[f64]) -> bool {
    times_ns.len() > 2 && {
        let usual_ns = stats::median(times_ns.iter().copied());
        times_ns.iter().any(|&time_ns| time_ns - usual_ns > usual_ns.max(LONGEST_STALL_NS))
    }
}

impl Terms {
    fn band(self) -> f64 {
        band_of(self.threshold) + self.layout_allowance
    }

    /// The ratio that a pass stays under.
    pub fn bound_of_a_pass(self) -> f64 {
        1.0 + BOUND_OF_A_PASS.max(2.0 * self.threshold)
    }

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

    /// What the mean of `cases` is held to. A case with a threshold of its own raises the mean's by its share.
    fn of_mean(cases: &[&Timing]) -> Self {
        let allowed = stats::geometric_mean(cases.iter().map(|case| 1.0 + case.terms.threshold));
        Self {
            threshold: allowed.unwrap_or(1.0) - 1.0,
            layout_allowance: cases
                .iter()
                .map(|case| case.terms.layout_allowance)
                .fold(0.0, f64::max),
            has_luck: cases.iter().any(|case| case.terms.has_luck),
        }
    }
}

impl Timing {
    /// One without pairs so far, each of which will take about `pair_ns`.
    pub fn new(terms: Terms, pair_ns: f64) -> Self {
        let first_look = match (pair_ns < QUICK_PAIR_NS, terms.has_luck) {
            (true, true) => FIRST_LOOK_AT_LUCK,
            (true, false) => FIRST_LOOK_AT_QUICK_PAIRS,
            (false, _) => LOOKS[0],
        };
        Self { terms, first_look, ..Self::default() }
    }

    pub fn has_had_first_look(&self) -> bool {
        self.pairs.len() >= self.first_look || self.is_exhausted
    }

    /// Whether it has had too few solves to show how often a delay that was seen comes again.
    pub fn awaits_delay(&self) -> bool {
        self.was_delayed && self.solves < SOLVES_TO_MEET_RARE_COSTS
    }

    pub fn can_go_on(&self) -> bool {
        !self.is_exhausted && self.pairs.len() < LOOKS[LOOKS.len() - 1]
    }

    /// As it was at its last look. Before the first, that is as it is.
    pub fn at_last_look(&self) -> Self {
        let last =
            LOOKS.into_iter().rfind(|&look| self.first_look <= look && look <= self.pairs.len());
        Self { pairs: self.pairs[..last.unwrap_or(self.pairs.len())].to_vec(), ..*self }
    }

    fn ratio(&self) -> f64 {
        stats::ratio_of_sums(&self.pairs)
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
        let estimates = alphas.map(|alpha| self.estimates(cases, alpha));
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

    /// The estimate of each case, and that of their mean.
    fn estimates(&self, cases: &[&Timing], alpha: f64) -> (Vec<Estimate>, Estimate) {
        let can_pool = cases.len() >= FEWEST_CASES_TO_POOL && !self.rounds_share_layouts;
        let pooled =
            can_pool.then(|| pooled_margin(cases, alpha * SHARE_OF_A_LATER_LOOK)).flatten();
        let mut estimates = Vec::new();
        for case in cases {
            let ratio = case.ratio();
            let estimate = match pooled {
                _ if case.has_had_first_look() => {
                    estimate_of(&case.pairs, case.pairs.len(), case.terms, alpha)
                }
                Some(margin) => Estimate::exactly(ratio)
                    .widened((margin / (case.pairs.len() as f64).sqrt()).exp()),
                None => Estimate::unbounded(ratio),
            };
            let high = if case.awaits_delay() { f64::INFINITY } else { estimate.high };
            estimates.push(Estimate { high, ..estimate });
        }

        // The cases' own intervals bound their mean, and so does one in which their noise partly cancels.
        let mut mean = Estimate::geometric_mean(&estimates);
        let rounds = cases.iter().map(|case| case.pairs.len()).min().unwrap_or(0);
        let terms = Terms::of_mean(cases);
        if cases.iter().any(|case| case.awaits_delay()) {
            return (estimates, mean);
        }
        if cases.len() > 1 && rounds >= LOOKS[0] {
            mean = mean.narrowed_by(estimate_of(&by_round(cases), rounds, terms, alpha));
        } else if can_pool {
            let by_case: Vec<_> = cases
                .iter()
                .map(|case| case.ratio().sqrt())
                .map(|it| Sides { old: 1.0 / it, new: it })
                .collect();
            mean = mean.narrowed_by(estimate_of(&by_case, cases.len(), terms, alpha));
        }
        (estimates, mean)
    }
}

/// `independent` is how many of the `pairs` carry full weight.
fn estimate_of(pairs: &[Sides<f64>], independent: usize, terms: Terms, alpha: f64) -> Estimate {
    let is_early = independent <= FIRST_LOOK_AT_QUICK_PAIRS;
    let alpha = alpha * if is_early { SHARE_OF_AN_EARLY_LOOK } else { SHARE_OF_A_LATER_LOOK };
    match terms.has_luck {
        true => Estimate::by_sign_flips(pairs, alpha),
        false => {
            let estimate = Estimate::of_means(pairs, independent, alpha);
            // A machine can stall for a tenth of a second, and one such pair would hide a steady slowdown for
            // dozens more. It is left out only to show a slowdown that the whole mean has too, never for a pass.
            let steady =
                without_lone_delay(pairs).filter(|_| estimate.ratio > 1.0 + terms.threshold);
            match steady.map(|rest| Estimate::of_means(&rest, independent - 1, alpha).low) {
                Some(low) if low > 1.0 => {
                    Estimate { low: low.min(estimate.ratio).max(estimate.low), ..estimate }
                }
                _ => estimate,
            }
        }
    }
}

/// All the `pairs` but one, if that lies very far from the others.
fn without_lone_delay(pairs: &[Sides<f64>]) -> Option<Vec<Sides<f64>>> {
    let log_ratios =
        |pairs: &[Sides<f64>]| Vec::from_iter(pairs.iter().map(|pair| pair.ratio().ln()));
    let (all, mut rest) = (log_ratios(pairs), pairs.to_vec());
    let usual = stats::median(all.iter().copied());
    let distance = |number: usize| (all[number] - usual).abs();
    let farthest =
        (0..all.len()).max_by(|&one, &other| distance(one).total_cmp(&distance(other)))?;
    rest.remove(farthest);
    let spread = stats::standard_deviation(&log_ratios(&rest))?;
    (rest.len() >= LOOKS[0] && distance(farthest) > SPREADS_OF_A_LONE_DELAY * spread)
        .then_some(rest)
}

/// How far the logarithm of one pair's ratio may be off, going by the spread of all the pairs of a solver.
/// That spread takes in any real differences between its cases too, and so errs on the wide side.
fn pooled_margin(cases: &[&Timing], alpha: f64) -> Option<f64> {
    if cases.iter().any(|case| case.terms.has_luck) {
        return None;
    }
    let log_ratios: Vec<_> =
        cases.iter().flat_map(|case| &case.pairs).map(|pair| pair.ratio().ln()).collect();
    Some(stats::student(log_ratios.len(), alpha)? * stats::standard_deviation(&log_ratios)?)
}

/// One pair for each round, in which every case has the same weight. The round is the sample, and not
/// the pair, because all the pairs of a round may share its layouts.
fn by_round(cases: &[&Timing]) -> Vec<Sides<f64>> {
    let rounds = cases.iter().map(|case| case.pairs.len()).max().unwrap_or(0);
    let mut sums = vec![Sides::<f64>::default(); rounds];
    for case in cases {
        let totals = Sides::from_fn(|side| case.pairs.iter().map(|pair| pair[side]).sum::<f64>());
        let scale = (totals.old * totals.new).sqrt();
        for (sum, pair) in sums.iter_mut().zip(&case.pairs) {
            *sum = Sides::from_fn(|side| sum[side] + pair[side] / scale);
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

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
    fn one_stall_hides_no_steady_slowdown_and_makes_none() {
        let low = |ratio: f64, stall: Sides<f64>| {
            let jitter = |number: u32| 0.1 * f64::from(number % 3);
            let mut pairs: Vec<_> =
                (0..31).map(|it| Sides { old: 100.0 + jitter(it), new: 100.1 * ratio }).collect();
            pairs.push(stall);
            estimate_of(&pairs, pairs.len(), Terms::default(), 0.01).low
        };
        assert!(low(1.02, Sides { old: 140.0, new: 102.0 }) > 1.0);
        assert!(low(1.02, Sides { old: 100.0, new: 142.0 }) > 1.01);
        assert!(low(1.0, Sides { old: 100.0, new: 140.0 }) < 1.0);
        // This could be a real cost of the old side, which outweighs the slowdown.
        assert!(low(1.02, Sides { old: 200.0, new: 102.0 }) < 1.0);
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
        assert_eq!(finding(80, 90.0), (Verdict::Faster, false));
        assert_eq!(finding(12, 110.0), (Verdict::Slower, false));
    }
}
