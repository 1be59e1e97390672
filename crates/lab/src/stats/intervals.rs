//! Intervals: for shares and resampled figures over boards, and for ratios over pairs and seeds.

use statrs::distribution::{Beta, ContinuousCDF, Normal, StudentsT};
use statrs::statistics::Statistics;

use super::{CONFIDENCE, standard_deviation};
use crate::sides::{Side, Sides};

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

/// For sums of numbers with random signs, a tail is at most this many times as likely as the normal
/// distribution's of the same variance, whatever the numbers are. A test checks this.
const HEAVIEST_TAIL_OF_SIGN_FLIPS: f64 = 3.2;

impl Estimate {
    pub fn exactly(ratio: f64) -> Self {
        Self { ratio, low: ratio, high: ratio }
    }

    pub fn unbounded(ratio: f64) -> Self {
        Self { ratio, low: 0.0, high: f64::INFINITY }
    }

    /// The ratio of the two sides' means, with Student's interval for what each pair leaves unexplained
    /// by that ratio. `independent` is how many of the pairs carry full weight.
    ///
    /// It is worked out for the larger mean over the smaller. A few long delays then widen it as much as
    /// they move it, on whichever side they fall, so that they can never make a verdict.
    pub fn of_means(pairs: &[Sides<f64>], independent: usize, alpha: f64) -> Self {
        let ratio = ratio_of_sums(pairs);
        let (larger, smaller) =
            if ratio >= 1.0 { (Side::New, Side::Old) } else { (Side::Old, Side::New) };
        let factor = ratio.max(1.0 / ratio);
        let residuals: Vec<_> =
            pairs.iter().map(|pair| pair[larger] - factor * pair[smaller]).collect();
        let Some((t, spread)) = student(independent, alpha).zip(standard_deviation(&residuals))
        else {
            return Self::unbounded(ratio);
        };
        let total: f64 = pairs.iter().map(|pair| pair[smaller]).sum();
        let margin = t * spread * (pairs.len() as f64).sqrt() / total;
        let (least, most) = ((factor - margin).max(0.0), factor + margin);
        match larger {
            Side::New => Self { ratio, low: least, high: most },
            Side::Old => Self { ratio, low: 1.0 / most, high: 1.0 / least },
        }
    }

    /// The ratio of the two sides' means, with an interval that holds for any distribution.
    ///
    /// If the new side is the old one times r, then each `new - r * old` is as likely to have the other
    /// sign. Their sum then seldom passes z times the root of their squares. The interval holds every r for
    /// which it does not, and its ends are the roots of a quadratic.
    pub fn by_sign_flips(pairs: &[Sides<f64>], alpha: f64) -> Self {
        let z = Normal::standard().inverse_cdf(1.0 - alpha / 2.0 / HEAVIEST_TAIL_OF_SIGN_FLIPS);
        let total = |side: Side| pairs.iter().map(|pair| pair[side]).sum::<f64>();
        let term = |one: Side, other: Side| {
            total(one) * total(other)
                - z * z * pairs.iter().map(|pair| pair[one] * pair[other]).sum::<f64>()
        };
        let (a, b, c) =
            (term(Side::Old, Side::Old), term(Side::Old, Side::New), term(Side::New, Side::New));
        let root = b + (b * b - a * c).max(0.0).sqrt();
        Self {
            ratio: ratio_of_sums(pairs),
            low: if c > 0.0 { c / root } else { 0.0 },
            high: if a > 0.0 { root / a } else { f64::INFINITY },
        }
    }

    /// The same estimate, less sure by a factor each way.
    pub fn widened(self, factor: f64) -> Self {
        Self { low: self.low / factor, high: self.high * factor, ..self }
    }

    /// The same ratio, on each side as sure as `other` is of its own if that is surer.
    pub fn narrowed_by(self, other: Self) -> Self {
        let scale = self.ratio / other.ratio;
        Self {
            low: self.low.max(other.low * scale),
            high: self.high.min(other.high * scale),
            ..self
        }
    }

    /// If all the intervals hold, so does that of their geometric mean.
    pub fn geometric_mean(estimates: &[Self]) -> Self {
        let mean =
            |part: fn(&Self) -> f64| estimates.iter().map(|each| part(each).ln()).mean().exp();
        Self {
            ratio: mean(|each| each.ratio),
            low: mean(|each| each.low),
            high: mean(|each| each.high),
        }
    }

    /// Its lower and upper ends, where it has them.
    pub fn ends(self) -> (Option<f64>, Option<f64>) {
        (Some(self.low).filter(|&low| low > 0.0), Some(self.high).filter(|high| high.is_finite()))
    }
}

/// All the new side's time over all the old side's.
pub(crate) fn ratio_of_sums(pairs: &[Sides<f64>]) -> f64 {
    Sides::from_fn(|side| pairs.iter().map(|pair| pair[side]).sum::<f64>()).ratio()
}

/// By how many standard errors the mean of so many `values` is off, but for a chance of `alpha`.
pub(crate) fn student(values: usize, alpha: f64) -> Option<f64> {
    Some(StudentsT::new(0.0, 1.0, values as f64 - 1.0).ok()?.inverse_cdf(1.0 - alpha / 2.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_of_means_matches_the_tables() {
        // The differences have a mean of 1 and a standard error of 1/3, and t is 2.262 for 10 values at 95%.
        let pairs: Vec<_> =
            (0..10).map(|it| Sides { old: 10.0, new: f64::from(10 + it % 2 * 2) }).collect();
        let Estimate { ratio, low, high } = Estimate::of_means(&pairs, 10, 0.05);
        assert!((ratio - 1.1).abs() < 1e-9 && (high - low - 2.0 * 2.262 / 30.0).abs() < 1e-4);
        assert_eq!(Estimate::of_means(&pairs[..1], 1, 0.05), Estimate::unbounded(1.0));
    }

    #[test]
    fn no_way_of_flipping_signs_misses_more_often_than_is_allowed() {
        let mut rng = fastrand::Rng::with_seed(0);
        for (alpha, tail) in [(0.05, 0.0), (0.05, 3.0), (0.002, 0.0), (0.002, 1.0)] {
            let gaps: Vec<_> = (0..14).map(|_| rng.f64().powf(-tail)).collect();
            let misses = (0..1_u32 << 14).filter(|signs| {
                let pair = |(bit, &gap): (u32, &f64)| match signs >> bit & 1 {
                    0 => Sides { old: 1.0, new: 1.0 + gap },
                    _ => Sides { old: 1.0 + gap, new: 1.0 },
                };
                let estimate =
                    Estimate::by_sign_flips(&Vec::from_iter((0..).zip(&gaps).map(pair)), alpha);
                estimate.low > 1.0 || estimate.high < 1.0
            });
            assert!(misses.count() as f64 <= alpha * f64::from(1 << 14), "{alpha} {tail}");
        }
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
