//! What a study can measure of a run, and the ways to set two solvers' figures against each other.

use serde::Deserialize;
use tourlab_records::studies::Unit;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Metric {
    /// The gate's ratio of times, for a few cases.
    PairedTime,
    Time,
    Nodes,
    Success,
    Failure,
    /// The share of the board that the longest path covers.
    Coverage,
    /// The heap, and the call stack of the thread that calls the solver.
    PeakMemory,
    L1dMissRate,
    /// The share of a profile's samples that lie within one function.
    TimeInFunction,
    /// Between the solver's reading and its success.
    Correlation,
}

impl Metric {
    pub fn name(self) -> &'static str {
        match self {
            Self::PairedTime => "paired-time",
            Self::Time => "time",
            Self::Nodes => "nodes",
            Self::Success => "success",
            Self::Failure => "failure",
            Self::Coverage => "coverage",
            Self::PeakMemory => "peak-memory",
            Self::L1dMissRate => "l1d-miss-rate",
            Self::TimeInFunction => "time-in-function",
            Self::Correlation => "correlation",
        }
    }

    pub fn unit(self) -> Unit {
        match self {
            Self::PairedTime | Self::Time => Unit::Nanoseconds,
            Self::Nodes | Self::Correlation => Unit::Number,
            Self::PeakMemory => Unit::Bytes,
            _ => Unit::Share,
        }
    }

    /// Whether each run gives 0 or 1.
    pub fn is_yes_or_no(self) -> bool {
        matches!(self, Self::Success | Self::Failure)
    }

    /// Whether the same run gives another value each time.
    pub fn is_noisy(self) -> bool {
        matches!(self, Self::PairedTime | Self::Time | Self::L1dMissRate | Self::TimeInFunction)
    }

    pub fn more_is_better(self) -> bool {
        matches!(self, Self::Success | Self::Coverage)
    }
}

/// How a variant's figure is set against its baseline's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Contrast {
    Ratio,
    SpeedUp,
    Saving,
    Overhead,
    Gain,
}

impl Contrast {
    pub fn of(self, baseline: f64, variant: f64) -> f64 {
        // Two figures of 0 are equal, as two of any other size would be.
        let ratio = if baseline == variant { 1.0 } else { variant / baseline };
        match self {
            Self::Ratio => ratio,
            Self::SpeedUp => ratio.recip(),
            Self::Saving => 1.0 - ratio,
            Self::Overhead => ratio - 1.0,
            Self::Gain => variant - baseline,
        }
    }

    /// Whether the figure grows with the variant's.
    pub fn rises(self) -> bool {
        !matches!(self, Self::SpeedUp | Self::Saving)
    }

    pub fn unit(self, metric: Metric) -> Unit {
        match self {
            Self::Ratio | Self::SpeedUp => Unit::Ratio,
            Self::Saving | Self::Overhead => Unit::Share,
            Self::Gain => metric.unit(),
        }
    }
}

/// How the samples of one solver become one figure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Average {
    #[default]
    Mean,
    Median,
}

impl Average {
    pub fn of(self, values: impl Iterator<Item = f64>) -> f64 {
        let mut values: Vec<_> = values.collect();
        let count = values.len();
        match self {
            Self::Median if count > 0 => {
                values.sort_by(f64::total_cmp);
                values[(count - 1) / 2].midpoint(values[count / 2])
            }
            _ => values.iter().sum::<f64>() / count as f64,
        }
    }
}
