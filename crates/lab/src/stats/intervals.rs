//! Intervals for figures that are taken over boards: shares, means, and ratios of means.

use statrs::distribution::{Beta, ContinuousCDF};

/// The chance that an interval holds the true figure.
pub(crate) const CONFIDENCE: f64 = 0.99;
const TAIL: f64 = (1.0 - CONFIDENCE) / 2.0;
const RESAMPLES: usize = 2000;

/// A figure, and the range in which other samples of the same kind would put it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Interval {
    pub value: f64,
    pub low: f64,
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

#[cfg(test)]
mod tests {
    use super::*;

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
