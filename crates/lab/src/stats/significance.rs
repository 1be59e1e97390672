//! The few statistics that the gate rests on. None assumes that times are normal.

use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, StudentsT};
use statrs::function::factorial::ln_binomial;
use statrs::statistics::{Data, Median, Statistics};

use super::sides::Sides;

/// A ratio and its interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Estimate {
    pub ratio: f64,
    pub low: f64,
    pub high: f64,
}

impl Estimate {
    /// The median of `log_ratios` with its sign-test interval, which misses with a chance of at
    /// most `alpha`. Returns `None` if there are too few for any such interval.
    pub fn of_median(log_ratios: &[f64], alpha: f64) -> Option<Self> {
        let mut sorted = log_ratios.to_vec();
        sorted.sort_by(f64::total_cmp);
        let count = sorted.len();
        let trimmed =
            (0..count / 2).take_while(|&k| at_most_heads(k, count) <= alpha / 2.0).last()?;
        let (low, high) = (sorted[trimmed].exp(), sorted[count - 1 - trimmed].exp());
        Some(Self { ratio: median(sorted).exp(), low, high })
    }

    /// The same estimate, less sure by a factor each way.
    pub fn widened(self, factor: f64) -> Self {
        Self { low: self.low / factor, high: self.high * factor, ..self }
    }

    /// If all the intervals hold, so does that of their geometric mean.
    pub fn geometric_mean(estimates: &[Self]) -> Option<Self> {
        let mean = |part: fn(&Self) -> f64| geometric_mean(estimates.iter().map(part));
        Some(Self {
            ratio: mean(|each| each.ratio)?,
            low: mean(|each| each.low)?,
            high: mean(|each| each.high)?,
        })
    }
}

pub(super) fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    Data::new(values.into_iter().collect::<Vec<_>>()).median()
}

pub(super) fn geometric_mean(ratios: impl IntoIterator<Item = f64>) -> Option<f64> {
    Some(ratios.into_iter().geometric_mean()).filter(|mean| mean.is_finite())
}

/// The chance of at most `heads` heads in `tosses` fair tosses.
fn at_most_heads(heads: usize, tosses: usize) -> f64 {
    Binomial::new(0.5, tosses as u64).map_or(1.0, |coin| coin.cdf(heads as u64))
}

/// Whether a coin that fell so often each way is shown not to be fair.
///
/// The evidence is how much likelier the tosses are for a coin of unknown bias, with every bias
/// alike, than for a fair one. By Ville's inequality, a fair coin drives that to `1 / alpha` with a
/// chance of at most `alpha`, however long it is tossed. So one may look after every toss, and go
/// on for as long as one likes, which an ordinary test would not allow.
pub(super) fn is_coin_biased(heads: usize, tails: usize, alpha: f64) -> bool {
    let tosses = (heads + tails) as f64;
    // With an unknown bias, each number of heads from none to all is equally likely.
    let ln_if_unknown = -(tosses + 1.0).ln();
    let ln_if_fair = ln_binomial((heads + tails) as u64, heads as u64) - tosses * 2_f64.ln();
    ln_if_unknown - ln_if_fair >= -alpha.ln()
}

/// By what factor other seeds might move the ratio of the two sides' total `work`, with a chance of
/// `alpha` of more. This is the delta method for a ratio of means.
pub(super) fn luck_of_the_seeds(work: &[Sides<f64>], alpha: f64) -> f64 {
    let means = Sides::from_fn(|side| work.iter().map(|seed| seed[side]).mean());
    let spread = work.iter().map(|seed| seed.new / means.new - seed.old / means.old).std_dev();
    match StudentsT::new(0.0, 1.0, work.len() as f64 - 1.0) {
        // With two or three seeds the quantile is vast, and a thousandfold says as much.
        Ok(t) if spread > 0.0 => {
            (t.inverse_cdf(1.0 - alpha / 2.0) * spread / (work.len() as f64).sqrt()).exp().min(1e3)
        }
        _ => 1.0,
    }
}

/// The chance of a sum at least this far from 0 if each difference were as likely to have the
/// other sign: a paired permutation test, on seeded random flips.
pub(super) fn chance_of_sum(differences: &[f64]) -> f64 {
    const FLIPS: u32 = 9999;
    let mut rng = fastrand::Rng::with_seed(0);
    let observed = differences.iter().sum::<f64>().abs() * (1.0 - 1e-9);
    let mut flipped =
        || differences.iter().map(|&each| if rng.bool() { each } else { -each }).sum::<f64>();
    let as_far = (0..FLIPS).filter(|_| flipped().abs() >= observed).count();
    (as_far + 1) as f64 / f64::from(FLIPS + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sign_test_interval_matches_the_tables() {
        // For 12 values, the 95% interval of the median runs from the 3rd to the 10th.
        let logs: Vec<_> = (1..=12).map(|value| f64::from(value).ln()).collect();
        let estimate = Estimate::of_median(&logs, 0.05).unwrap();
        assert!((estimate.low - 3.0).abs() < 1e-9 && (estimate.high - 10.0).abs() < 1e-9);
        assert_eq!(Estimate::of_median(&logs[..5], 0.05), None);
    }

    #[test]
    fn seeds_add_doubt_only_where_the_sides_differ_between_them() {
        let luck = |work: &[[f64; 2]]| {
            let work: Vec<_> = work.iter().map(|&[old, new]| Sides { old, new }).collect();
            luck_of_the_seeds(&work, 0.01)
        };
        assert_eq!(luck(&[[10.0, 20.0], [30.0, 60.0]]), 1.0);
        assert_eq!(luck(&[[10.0, 20.0]]), 1.0);
        assert!(luck(&[[10.0, 30.0], [30.0, 10.0], [20.0, 25.0]]) > 2.0);
    }

    #[test]
    fn a_fair_coin_is_seldom_called_biased_though_it_is_looked_at_after_every_toss() {
        let mut rng = fastrand::Rng::with_seed(0);
        let mut is_ever_called_biased = |chance_of_heads: f64| {
            let mut heads = 0;
            (1..=300).any(|tosses| {
                heads += usize::from(rng.f64() < chance_of_heads);
                is_coin_biased(heads, tosses - heads, 0.05)
            })
        };
        assert!((0..400).filter(|_| is_ever_called_biased(0.5)).count() <= 20);
        assert!((0..20).all(|_| is_ever_called_biased(0.75)));
    }

    #[test]
    fn a_steady_difference_is_unlikely_and_a_mixed_one_is_not() {
        assert!(chance_of_sum(&[0.1; 12]) < 0.002);
        assert!(chance_of_sum(&[0.3, -0.2, 0.1, -0.1, 0.2]) > 0.3);
        assert_eq!(chance_of_sum(&[0.0; 12]), 1.0);
    }
}
