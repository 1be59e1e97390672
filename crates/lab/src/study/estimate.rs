//! From samples to a figure and its interval.
//!
//! A run that hit a limit is known only to lie in a range. So every figure is worked out twice,
//! with all such runs at the end that lowers it and at the end that raises it. If the two agree,
//! the limits did not matter. If not, they are reported as bounds.

use super::claim::Measured;
use super::metric::{Average, Contrast};
use crate::stats::{self, Interval};

/// With fewer samples a bootstrap is too sure of itself, and their whole range is given instead.
pub(super) const FEWEST_TO_RESAMPLE: usize = 10;

/// The least and the most that a sample could be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Span {
    pub least: f64,
    pub most: f64,
}

impl Span {
    pub fn exactly(value: f64) -> Self {
        Self { least: value, most: value }
    }

    pub fn at_least(value: f64) -> Self {
        Self { least: value, most: f64::INFINITY }
    }

    pub fn known(self) -> Option<f64> {
        (self.least == self.most).then_some(self.least)
    }

    pub fn average(average: Average, spans: impl Iterator<Item = Self> + Clone) -> Self {
        Self {
            least: average.of(spans.clone().map(|span| span.least)),
            most: average.of(spans.map(|span| span.most)),
        }
    }
}

/// The average of one solver's samples.
pub(super) fn of_one(samples: &[Span], average: Average) -> Option<Measured> {
    bounded(samples, |samples| Span::average(average, samples.iter().copied()))
}

/// The contrast between the averages of `[baseline, variant]` samples.
pub(super) fn of_two(
    pairs: &[[Span; 2]],
    average: Average,
    contrast: Contrast,
) -> Option<Measured> {
    let sides = |pairs: &[[Span; 2]]| {
        [0, 1].map(|side| Span::average(average, pairs.iter().map(|pair| pair[side])))
    };
    let measured = bounded(pairs, |pairs| {
        let [baseline, variant] = sides(pairs);
        let ends =
            [contrast.of(baseline.most, variant.least), contrast.of(baseline.least, variant.most)];
        let [least, most] = if contrast.rises() { ends } else { [ends[1], ends[0]] };
        Span { least, most }
    })?;
    Some(Measured { sides: sides(pairs).map(Span::known), ..measured })
}

/// The share of samples that say yes. A bootstrap would give a share of all or none no width.
pub(super) fn share(answers: &[bool]) -> Option<Measured> {
    share_of(answers, |&yes| yes).map(Measured::from)
}

/// The variant's share less the baseline's, from the pairs on which they differ.
pub(super) fn gain_in_share(pairs: &[[bool; 2]]) -> Option<Measured> {
    let gained = share_of(pairs, |&pair| pair == [false, true])?;
    let lost = share_of(pairs, |&pair| pair == [true, false])?;
    Some(Measured {
        value: Some(gained.value - lost.value),
        low: gained.low - lost.high,
        high: gained.high - lost.low,
        sides: [0, 1].map(|side| share_of(pairs, |pair| pair[side]).map(|share| share.value)),
    })
}

/// Pearson's correlation. There is none if either side never varies.
pub(super) fn correlation(pairs: &[[f64; 2]]) -> Option<Measured> {
    let interval =
        (pairs.len() >= FEWEST_TO_RESAMPLE).then(|| Interval::resampled(pairs, stats::correlation));
    interval.flatten().map(Measured::from)
}

fn share_of<T>(samples: &[T], is_hit: impl Fn(&T) -> bool) -> Option<Interval> {
    let hits = samples.iter().filter(|sample| is_hit(sample)).count();
    Interval::of_share(hits as u64, samples.len() as u64)
}

fn bounded<T: Copy>(samples: &[T], figure: impl Fn(&[T]) -> Span) -> Option<Measured> {
    let (low, high) = if samples.len() < FEWEST_TO_RESAMPLE {
        let each = || samples.chunks(1).map(&figure);
        (
            each().map(|span| span.least).reduce(f64::min)?,
            each().map(|span| span.most).reduce(f64::max)?,
        )
    } else {
        (
            Interval::resampled(samples, |samples| figure(samples).least)?.low,
            Interval::resampled(samples, |samples| figure(samples).most)?.high,
        )
    };
    Some(Measured { value: figure(samples).known(), low, high, sides: [None; 2] })
}

impl From<Interval> for Measured {
    fn from(Interval { value, low, high }: Interval) -> Self {
        Self { value: Some(value), low, high, sides: [None; 2] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_capped_run_bounds_a_mean_and_may_leave_a_median_alone() {
        let mut samples: Vec<_> = (1..=40).map(|value| Span::exactly(value.into())).collect();
        samples.push(Span::at_least(100.0));
        let mean = of_one(&samples, Average::Mean).unwrap();
        assert!(mean.value.is_none() && mean.low > 10.0 && mean.high == f64::INFINITY, "{mean:?}");
        let median = of_one(&samples, Average::Median).unwrap();
        assert!(median.value == Some(21.0) && median.high < 40.0, "{median:?}");
    }

    #[test]
    fn a_capped_side_bounds_a_contrast_from_the_right_end() {
        let (capped, finished) = (Span::at_least(100.0), Span::exactly(10.0));
        let ends = |pair, contrast| {
            let measured = of_two(&[pair], Average::Mean, contrast).unwrap();
            (measured.value, measured.low, measured.high)
        };
        assert_eq!(ends([capped, finished], Contrast::SpeedUp), (None, 10.0, f64::INFINITY));
        assert_eq!(ends([capped, finished], Contrast::Saving), (None, 0.9, 1.0));
        assert_eq!(ends([finished, capped], Contrast::Ratio), (None, 10.0, f64::INFINITY));
        assert_eq!(ends([capped, capped], Contrast::Ratio), (None, 0.0, f64::INFINITY));
    }

    #[test]
    fn sides_that_always_agree_leave_room_for_a_small_gain() {
        let gain = gain_in_share(&[[true, true]; 100]).unwrap();
        assert!(gain.value == Some(0.0) && gain.low < -0.03 && gain.high > 0.03, "{gain:?}");
        assert!(gain_in_share(&[[false, true]; 100]).unwrap().low > 0.8);
    }

    #[test]
    fn a_correlation_needs_both_sides_to_vary() {
        let falling: Vec<_> = (0..20).map(|x| [f64::from(x), f64::from(7 - 2 * x)]).collect();
        assert!((correlation(&falling).unwrap().value.unwrap() + 1.0).abs() < 1e-9);
        let flat: Vec<_> = falling.iter().map(|&[x, _]| [x, 1.0]).collect();
        assert_eq!(correlation(&flat), None);
    }
}
