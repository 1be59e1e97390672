//! Intervals: for shares and resampled figures over boards, and for ratios over pairs and seeds.

use statrs::distribution::{Beta, ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

use super::significance::at_most_heads;
use super::{CONFIDENCE, geometric_mean, median};
use crate::sides::Sides;

const TAIL: f64 = (1.0 - CONFIDENCE) / 2.0;
const RESAMPLES: usize = 2000;

/// A figure, and the range in which other samples of the same kind would put it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The figure.
    pub value: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Interval {
    /// The share of `hits` among independent `tries`, by Clopper and Pearson's exact method.
    pub fn of_share(hits: u64, tries: u64) -> Option<Self> {
        let (hits, misses) = (hits as f64, tries.checked_sub(hits)? as f64);
        let quantile = |a, b, p| Beta::new(a, b).ok().map(|beta| beta.inverse_cdf(p));
        (tries > 0).then(|| Self {
            value: hits / (hits + misses),
            low: quantile(hits, misses + 1.0, TAIL).unwrap_or(0.0),
            high: quantile(hits + 1.0, misses, 1.0 - TAIL).unwrap_or(1.0),
        })
    }

    /// `statistic` of the independent `units`, by a seeded percentile bootstrap. For a paired
    /// comparison, a unit holds both sides. Returns `None` if the statistic is not a number.
    pub fn resampled<T: Copy>(units: &[T], statistic: impl Fn(&[T]) -> f64) -> Option<Self> {
        let value = Some(statistic(units)).filter(|value| !units.is_empty() && !value.is_nan())?;
        let mut rng = fastrand::Rng::with_seed(0);
        let mut drawn = units.to_vec();
        let mut values: Vec<_> = (0..RESAMPLES)
            .map(|_| {
                drawn.fill_with(|| units[rng.usize(..units.len())]);
                statistic(&drawn)
            })
            .filter(|value| !value.is_nan())
            .collect();
        values.sort_by(f64::total_cmp);
        let trimmed = (values.len() as f64 * TAIL) as usize;
        let (low, high) = (*values.get(trimmed)?, values[values.len() - 1 - trimmed]);
        Some(Self { value, low: low.min(value), high: high.max(value) })
    }
}

/// A ratio and its interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Estimate {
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

/// By what factor other seeds might move the ratio of the two sides' total `work`, with a chance of
/// `alpha` of more. This is the delta method for a ratio of means.
pub(crate) fn luck_of_the_seeds(work: &[Sides<f64>], alpha: f64) -> f64 {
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
    fn a_share_of_all_or_none_still_has_width() {
        // With no hits in n tries, the upper end solves (1 - p)^n = 0.005.
        let edge = 1.0 - TAIL.powf(0.01);
        let (none, all) =
            (Interval::of_share(0, 100).unwrap(), Interval::of_share(100, 100).unwrap());
        assert!(none.low == 0.0 && (none.high - edge).abs() < 1e-4);
        assert!(all.high == 1.0 && (1.0 - all.low - edge).abs() < 1e-4);
        assert_eq!(Interval::of_share(0, 0), None);
    }

    #[test]
    fn the_bootstrap_of_a_mean_matches_the_normal_interval() {
        let units: Vec<_> = (0..400).map(|unit| f64::from(unit % 2)).collect();
        let mean = Interval::resampled(&units, |units| units.iter().sum::<f64>() / 400.0).unwrap();
        let half_width = 2.576 * 0.5 / 20.0;
        assert_eq!(mean.value, 0.5);
        assert!((mean.high - mean.low - 2.0 * half_width).abs() < 0.015, "{mean:?}");
    }
}
