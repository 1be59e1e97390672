//! The few statistics that the gate rests on. None assumes that times are normal.

use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, StudentsT};
use statrs::statistics::{Data, Median, Statistics};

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
        Some(Self { ratio: Data::new(sorted).median().exp(), low, high })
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

pub(super) fn geometric_mean(ratios: impl IntoIterator<Item = f64>) -> Option<f64> {
    Some(ratios.into_iter().geometric_mean()).filter(|mean| mean.is_finite())
}

/// The chance of at most `heads` heads in `tosses` fair tosses.
pub(super) fn at_most_heads(heads: usize, tosses: usize) -> f64 {
    Binomial::new(0.5, tosses as u64).map_or(1.0, |coin| coin.cdf(heads as u64))
}

/// By what factor other seeds might move the ratio of two sums of `[old, new]` work, with a chance
/// of `alpha` of more. This is the delta method for a ratio of means.
pub(super) fn luck_of_the_seeds(work: &[[f64; 2]], alpha: f64) -> f64 {
    let [old_mean, new_mean] = [0, 1].map(|side| work.iter().map(|pair| pair[side]).mean());
    let spread = work.iter().map(|[old, new]| new / new_mean - old / old_mean).std_dev();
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
        assert_eq!(luck_of_the_seeds(&[[10.0, 20.0], [30.0, 60.0]], 0.01), 1.0);
        assert_eq!(luck_of_the_seeds(&[[10.0, 20.0]], 0.01), 1.0);
        assert!(luck_of_the_seeds(&[[10.0, 30.0], [30.0, 10.0], [20.0, 25.0]], 0.01) > 2.0);
    }

    #[test]
    fn a_steady_difference_is_unlikely_and_a_mixed_one_is_not() {
        assert!(chance_of_sum(&[0.1; 12]) < 0.002);
        assert!(chance_of_sum(&[0.3, -0.2, 0.1, -0.1, 0.2]) > 0.3);
        assert_eq!(chance_of_sum(&[0.0; 12]), 1.0);
    }
}
