//! The timed pairs of one matchup, the looks at which they are judged, and what their ratio is held to.

use std::time::Duration;

use crate::sides::Sides;
use crate::stats;

/// The numbers of pairs at which a ratio is judged. There is one more look when the time runs out.
pub(super) const LOOKS: [usize; 18] =
    [6, 8, 10, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536];
/// Pairs that take less than this are quick enough to have more of them before the first look.
const QUICK_PAIR_NS: f64 = 250e6;
pub(super) const FIRST_LOOK_AT_QUICK_PAIRS: usize = 12;
/// A test that holds for any distribution can show nothing with fewer than about half of these.
const FIRST_LOOK_AT_LUCK: usize = 32;
/// However small the threshold, `unchanged` asks for no narrower an interval than this.
const NARROWEST_BAND: f64 = 0.01;
/// A case passes once it is shown to be less than this much slower, or than twice its threshold.
const BOUND_OF_A_PASS: f64 = 0.1;
/// A cost that comes with one solve in twenty stays hidden among this many with a chance of 0.6%, which is
/// within the gate's 1% of error.
pub(crate) const SOLVES_TO_MEET_RARE_COSTS: u64 = 100;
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
    pub(super) fn band(self) -> f64 {
        band_of(self.threshold) + self.layout_allowance
    }

    /// The ratio that a pass stays under.
    pub fn bound_of_a_pass(self) -> f64 {
        1.0 + BOUND_OF_A_PASS.max(2.0 * self.threshold)
    }

    /// What the mean of `cases` is held to. A case with a threshold of its own raises the mean's by its share.
    pub(super) fn of_mean(cases: &[&Timing]) -> Self {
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

    pub(super) fn ratio(&self) -> f64 {
        stats::ratio_of_sums(&self.pairs)
    }
}
