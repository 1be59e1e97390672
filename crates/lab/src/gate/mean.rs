//! A solver's mean ratio over its cases.
//!
//! Each round times every case once, so the mean of a round's log ratios is one sample of the
//! solver's mean. The cases' noise partly cancels in it, which is how many cases that are each too
//! noisy for a verdict can give their solver one. The round is the sample, and not the pair,
//! because all the pairs of a round share its layouts.

use super::sequential::{Design, Evidence, Terms};
use crate::stats::{self, Estimate};

/// A timed case: its pairs, and what it is held to.
pub(super) type Timed<'a> = (&'a Evidence, Terms);

#[derive(Default)]
pub(super) struct Mean {
    /// It has a value for each round that all the cases have had.
    pub evidence: Evidence,
}

impl Mean {
    /// Takes in the rounds that are now complete. A single case is its own mean, and needs none.
    pub fn catch_up(&mut self, cases: &[Timed], design: &Design) {
        if cases.len() < 2 {
            self.evidence.is_settled = true;
        }
        let rounds = cases.iter().map(|(evidence, _)| evidence.pairs()).min().unwrap_or(0);
        while !self.evidence.is_settled && self.evidence.pairs() < rounds {
            let round = self.evidence.pairs();
            let mean = stats::mean(cases.iter().map(|(evidence, _)| evidence.log_ratios[round]));
            self.evidence.add(mean.unwrap_or_default(), design, terms_of(cases));
        }
    }

    /// The geometric mean of the cases' ratios. Their own intervals bound it, and so does that of
    /// the rounds. All of those hold together, so the narrower end on each side does too.
    pub fn estimate(&self, cases: &[Timed]) -> Option<Estimate> {
        let estimates: Vec<_> =
            cases.iter().filter_map(|(evidence, _)| evidence.estimate).collect();
        let Estimate { ratio, low, high } = Estimate::geometric_mean(&estimates)?;
        let Some(rounds) = self.evidence.estimate else {
            return Some(Estimate { ratio, low, high });
        };
        Some(Estimate {
            ratio,
            low: low.max(rounds.low).min(ratio),
            high: high.min(rounds.high).max(ratio),
        })
    }
}

/// What the mean of `cases` is held to. A case with a threshold of its own raises the mean's by its
/// share. The luck of the seeds is independent between cases, so it adds up in squares.
pub(super) fn terms_of(cases: &[Timed]) -> Terms {
    let allowed = stats::geometric_mean(cases.iter().map(|(_, terms)| 1.0 + terms.threshold));
    let threshold = allowed.unwrap_or(1.0) - 1.0;
    let squares: f64 = cases.iter().map(|(_, terms)| terms.seed_luck.ln().powi(2)).sum();
    let layout_allowance =
        cases.iter().map(|(_, terms)| terms.layout_allowance).fold(0.0, f64::max);
    Terms { threshold, seed_luck: (squares.sqrt() / cases.len() as f64).exp(), layout_allowance }
}

#[cfg(test)]
mod tests {
    use tourlab_records::Verdict;

    use super::*;

    const TERMS: Terms = Terms { threshold: 0.005, seed_luck: 1.0, layout_allowance: 0.0 };

    /// How many of 60 cases are `slower` after one look at pairs with 10% noise, and whether their
    /// solver is. Each round's layouts move all the cases alike, by up to `layout_spread`.
    fn verdicts(ratio: f64, layout_spread: f64, seed: u64) -> (usize, Verdict) {
        let design = Design::new(61, 0.99);
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut cases: Vec<Evidence> = (0..60).map(|_| Evidence::default()).collect();
        while !cases[0].can_stop(&design) {
            let layout = (rng.f64() - rng.f64()) * layout_spread;
            for case in &mut cases {
                case.add(ratio.ln() + layout + (rng.f64() - rng.f64()) * 0.25, &design, TERMS);
            }
        }
        let timed: Vec<_> = cases.iter().map(|evidence| (evidence, TERMS)).collect();
        let mut mean = Mean::default();
        mean.catch_up(&timed, &design);
        let verdict = |estimate: Option<Estimate>| TERMS.verdict(estimate.unwrap());
        let slower = cases.iter().filter(|case| verdict(case.estimate) == Verdict::Slower).count();
        (slower, verdict(mean.estimate(&timed)))
    }

    #[test]
    fn cases_that_are_each_too_noisy_give_their_solver_a_verdict() {
        assert_eq!(verdicts(1.05, 0.0, 1), (0, Verdict::Slower));
    }

    #[test]
    fn luck_that_all_the_cases_of_a_round_share_is_not_counted_sixty_times() {
        assert!((0..50).all(|seed| verdicts(1.0, 0.1, seed).1 != Verdict::Slower));
    }

    #[test]
    fn a_trade_on_one_case_does_not_fail_the_mean() {
        let evidence = Evidence::default();
        let traded = Terms { threshold: 0.44, ..TERMS };
        let terms =
            terms_of(&[(&evidence, traded), (&evidence, Terms { threshold: 0.0, ..TERMS })]);
        assert!((terms.threshold - 0.2).abs() < 1e-9);
    }
}
