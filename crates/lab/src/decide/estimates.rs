//! From timed pairs to an interval for the ratio of each case, and for their solver's mean.
//!
//! A ratio is that of the two sides' mean times, so a rare cost counts in full. It is judged only at a few
//! looks that are fixed in advance, and the chance of error is split over the looks (Bonferroni's
//! correction). So looking again adds no false alarms.

use super::timing::{FIRST_LOOK_AT_QUICK_PAIRS, LOOKS, Terms, Timing};
use crate::sides::Sides;
use crate::stats::{self, Estimate};

/// The shares of a ratio's chance of error that go to each look. The first four get more, as does a last
/// one among them, since a long program cannot afford any others.
const SHARE_OF_AN_EARLY_LOOK: f64 = 1.0 / 8.0;
const SHARE_OF_A_LATER_LOOK: f64 = 1.0 / 40.0;
/// With this many cases, their spread says how noisy a single pair is.
const FEWEST_CASES_TO_POOL: usize = 8;
/// A pair is a lone delay if it lies this many standard deviations from the others.
const SPREADS_OF_A_LONE_DELAY: f64 = 10.0;

/// The estimate of each case, and that of their mean, each of which may miss with the chance `alpha`.
pub(super) fn estimates(
    cases: &[&Timing],
    alpha: f64,
    rounds_share_layouts: bool,
) -> (Vec<Estimate>, Estimate) {
    let can_pool = cases.len() >= FEWEST_CASES_TO_POOL && !rounds_share_layouts;
    let pooled = can_pool.then(|| pooled_margin(cases, alpha * SHARE_OF_A_LATER_LOOK)).flatten();
    let mut estimates = Vec::new();
    for case in cases {
        let ratio = case.ratio();
        let estimate = match pooled {
            _ if case.has_had_first_look() => {
                estimate_of(&case.pairs, case.pairs.len(), case.terms, alpha)
            }
            Some(margin) => {
                Estimate::exactly(ratio).widened((margin / (case.pairs.len() as f64).sqrt()).exp())
            }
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
    use super::*;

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
}
