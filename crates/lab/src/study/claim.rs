//! Claimed figures, and the rule that judges a measurement against one.

use tourlab_records::studies::{Finding, Unit};

use super::metric::Contrast;

/// A difference that is shown to be within this much of none is no difference, as in the gate.
const NEGLIGIBLE: f64 = 0.01;

/// A figure as far as it is known. Where a run hit a limit there is no value, and an end of the
/// interval may be infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Measured {
    pub value: Option<f64>,
    pub low: f64,
    pub high: f64,
    /// The baseline's and the variant's own figures.
    pub sides: [Option<f64>; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Claimed {
    About(f64),
    Over(f64),
    Under(f64),
    /// The baseline has the first figure, and the variant the second.
    Change(f64, f64),
}

impl Claimed {
    /// Reads `4.3x`, `over 40%`, `under 2 ms` or `100 KB to 1.2 KB`. A change is in the unit of
    /// the metric, and the others in that of the figure.
    pub fn parse(text: &str, unit: Unit, metric_unit: Unit) -> Result<Self, String> {
        let text = text.trim().to_lowercase();
        if let Some((from, to)) = text.split_once(" to ") {
            Ok(Self::Change(quantity(from, metric_unit)?, quantity(to, metric_unit)?))
        } else if let Some(least) = text.strip_prefix("over ") {
            quantity(least, unit).map(Self::Over)
        } else if let Some(most) = text.strip_prefix("under ") {
            quantity(most, unit).map(Self::Under)
        } else {
            quantity(&text, unit).map(Self::About)
        }
    }

    /// `none` is what the figure would be if there were no effect at all, where that has a meaning.
    /// A size is met within `tolerance` of the claimed effect, as a fraction.
    pub fn judge(
        self,
        measured: &Measured,
        contrast: Option<Contrast>,
        none: Option<f64>,
        tolerance: f64,
    ) -> Finding {
        match self {
            Self::Over(least) => judge_over(least, measured.low, measured.high, none),
            Self::Under(most) => {
                judge_over(-most, -measured.high, -measured.low, none.map(|none| -none))
            }
            Self::About(claimed) => judge_about(claimed, measured, none, tolerance),
            Self::Change(from, to) => {
                let claimed = contrast.map_or(to, |contrast| contrast.of(from, to));
                let is_met = |(side, claimed): (Option<f64>, f64)| {
                    side.is_some_and(|side| (side - claimed).abs() <= tolerance * claimed.abs())
                };
                let ends_are_met = measured.sides.into_iter().zip([from, to]).all(is_met);
                match judge_about(claimed, measured, none, tolerance) {
                    Finding::Holds if !ends_are_met => Finding::OtherSize,
                    finding => finding,
                }
            }
        }
    }
}

fn judge_over(least: f64, low: f64, high: f64, none: Option<f64>) -> Finding {
    let is_negligible = none.is_some_and(|none| none <= least && high <= none + NEGLIGIBLE);
    if low > least {
        Finding::Holds
    } else if high > least && !is_negligible {
        Finding::Unmeasurable
    } else if none.is_some_and(|none| low > none) {
        Finding::OtherSize
    } else {
        Finding::Refuted
    }
}

fn judge_about(claimed: f64, measured: &Measured, none: Option<f64>, tolerance: f64) -> Finding {
    let &Measured { value, low, high, .. } = measured;
    let effect = claimed - none.unwrap_or(0.0);
    let slack = if effect == 0.0 { NEGLIGIBLE } else { tolerance * effect.abs() };
    let is_ruled_out = high < claimed - slack || low > claimed + slack;
    let is_met = value.is_some_and(|value| (value - claimed).abs() <= slack);
    let Some(none) = none.filter(|_| effect != 0.0) else {
        // Without a direction to show, only a narrow interval keeps luck from meeting the claim.
        return match is_ruled_out {
            true => Finding::Refuted,
            false if is_met && high - low <= 4.0 * slack => Finding::Holds,
            false => Finding::Unmeasurable,
        };
    };
    let has_direction = if effect > 0.0 { low > none } else { high < none };
    match (has_direction, is_ruled_out) {
        (true, _) if is_met => Finding::Holds,
        (true, true) => Finding::OtherSize,
        (false, true) => Finding::Refuted,
        (_, false) => Finding::Unmeasurable,
    }
}

/// A number with a suffix of `unit`, in that unit. Commas may group its digits.
fn quantity(text: &str, unit: Unit) -> Result<f64, String> {
    let (suffixes, example): (&[_], _) = match unit {
        Unit::Number => (&[("", 1.0)], "180,000, 0.82 or 1e12"),
        Unit::Ratio => (&[("x", 1.0), ("×", 1.0)], "4.3x"),
        Unit::Share => (&[("%", 0.01)], "35%"),
        Unit::Nanoseconds => {
            (&[("ns", 1.0), ("us", 1e3), ("µs", 1e3), ("ms", 1e6), ("s", 1e9)], "17 ms")
        }
        Unit::Bytes => (
            &[("b", 1.0), ("kb", 1e3), ("mb", 1e6), ("kib", 1024.0), ("mib", 1_048_576.0)],
            "1.2 KB",
        ),
    };
    let read = |&(suffix, scale): &(&str, f64)| {
        let digits = text.trim().strip_suffix(suffix)?.trim();
        // 4,3 may be meant as 4.3, so it is not read as 43.
        let is_grouped =
            digits.split(',').skip(1).all(|group| group.find('.').unwrap_or(group.len()) == 3);
        let number: f64 = digits.replace(',', "").parse().ok().filter(|_| is_grouped)?;
        Some(number * scale).filter(|number| number.is_finite())
    };
    let wrong = || format!("{:?} is not a figure such as {example}", text.trim());
    suffixes.iter().find_map(read).ok_or_else(wrong)
}

#[cfg(test)]
mod tests {
    use Finding::{Holds, OtherSize, Refuted, Unmeasurable};

    use super::*;

    const ENDLESS: f64 = f64::INFINITY;

    fn judged(
        claimed: &str,
        unit: Unit,
        none: Option<f64>,
        [low, value, high]: [f64; 3],
    ) -> Finding {
        let value = Some(value).filter(|value| !value.is_nan());
        let measured = Measured { value, low, high, sides: [None; 2] };
        Claimed::parse(claimed, unit, unit).unwrap().judge(&measured, None, none, 0.1)
    }

    #[test]
    fn a_speed_up_is_judged_by_direction_and_then_by_size() {
        for (claimed, interval, finding) in [
            ("4.3x", [4.1, 4.2, 4.4], Holds),
            ("4.3x", [2.0, 2.1, 2.2], OtherSize),
            ("4.3x", [8.0, 9.0, 10.0], OtherSize),
            ("4.3x", [0.9, 1.0, 1.1], Refuted),
            ("4.3x", [0.4, 0.5, 0.6], Refuted),
            // Noise buys no verdict either way.
            ("4.3x", [0.5, 4.3, 9.0], Unmeasurable),
            ("4.3x", [2.0, 3.0, 5.0], Unmeasurable),
            ("4.3x", [2.0, f64::NAN, ENDLESS], Unmeasurable),
            ("4.3x", [6.0, f64::NAN, ENDLESS], OtherSize),
            ("0.5x", [0.7, 0.8, 0.9], OtherSize),
            ("1x", [0.995, 1.0, 1.005], Holds),
            ("1x", [0.5, 1.0, 2.0], Unmeasurable),
            ("over 1x", [1.01, 1.02, 1.03], Holds),
            ("over 1x", [0.995, 1.0, 1.005], Refuted),
            ("over 1x", [0.9, 1.0, 1.1], Unmeasurable),
            ("over 2x", [1.4, 1.5, 1.6], OtherSize),
            ("under 1x", [0.4, 0.5, 0.6], Holds),
            ("under 1x", [1.4, 1.5, 1.6], Refuted),
        ] {
            assert_eq!(
                judged(claimed, Unit::Ratio, Some(1.0), interval),
                finding,
                "{claimed} {interval:?}"
            );
        }
    }

    #[test]
    fn a_bound_decides_only_what_it_reaches() {
        let nodes = |interval| judged("over 1e12", Unit::Number, None, interval);
        assert_eq!(nodes([1.8e7; 3]), Refuted);
        assert_eq!(nodes([1e8, f64::NAN, ENDLESS]), Unmeasurable);
        assert_eq!(nodes([2e12, f64::NAN, ENDLESS]), Holds);
        assert_eq!(judged("17 ms", Unit::Nanoseconds, None, [5e9, f64::NAN, ENDLESS]), Refuted);
        assert_eq!(judged("17 ms", Unit::Nanoseconds, None, [16e6, 17e6, 18e6]), Holds);
    }

    #[test]
    fn a_change_holds_only_if_both_ends_do() {
        let claimed = Claimed::parse("100 KB to 10 KB", Unit::Ratio, Unit::Bytes).unwrap();
        let finding = |from: f64, to: f64| {
            let ratio = to / from;
            let measured = Measured {
                value: Some(ratio),
                low: ratio,
                high: ratio,
                sides: [Some(from), Some(to)],
            };
            claimed.judge(&measured, Some(Contrast::Ratio), Some(1.0), 0.1)
        };
        assert_eq!(
            [finding(1e5, 1e4), finding(1e3, 1e2), finding(1e3, 2e3)],
            [Holds, OtherSize, Refuted]
        );
    }

    #[test]
    fn a_figure_in_the_wrong_unit_or_with_a_decimal_comma_is_refused() {
        assert_eq!(quantity("180,000", Unit::Number), Ok(180_000.0));
        assert_eq!(
            quantity("35%", Unit::Ratio),
            Err("\"35%\" is not a figure such as 4.3x".to_owned())
        );
        assert!(quantity("4,3x", Unit::Ratio).is_err() && quantity("inf", Unit::Number).is_err());
    }
}
