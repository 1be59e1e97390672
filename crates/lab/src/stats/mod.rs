//! All the statistics that the gate, the studies and tuning rest on. They take plain numbers.

mod intervals;
mod significance;

use statrs::statistics::{Data, Median, Statistics};

pub use intervals::Interval;
pub(crate) use intervals::{Estimate, ratio_of_sums, student};
pub use significance::chance_of_sum;
pub(crate) use significance::is_coin_biased;

/// The chance that an interval holds the true figure.
pub const CONFIDENCE: f64 = 0.99;

/// There is none of no values.
pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (mut sum, mut count) = (0.0, 0.0);
    for value in values {
        sum += value;
        count += 1.0;
    }
    (count > 0.0).then(|| sum / count)
}

/// That of no values is not a number.
pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    Data::new(values.into_iter().collect::<Vec<_>>()).median()
}

/// The sample standard deviation, which needs two values.
pub(crate) fn standard_deviation(values: &[f64]) -> Option<f64> {
    (values.len() > 1).then(|| values.std_dev())
}

pub(crate) fn geometric_mean(ratios: impl IntoIterator<Item = f64>) -> Option<f64> {
    Some(ratios.into_iter().geometric_mean()).filter(|mean| mean.is_finite())
}

/// Pearson's correlation. It is not a number if either of the two never varies.
pub(crate) fn correlation(pairs: &[[f64; 2]]) -> f64 {
    let (xs, ys): (Vec<f64>, Vec<f64>) = pairs.iter().map(|&[x, y]| (x, y)).unzip();
    let spreads = xs.iter().std_dev() * ys.iter().std_dev();
    xs.covariance(ys) / spreads
}
