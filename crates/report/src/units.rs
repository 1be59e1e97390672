//! Figures as people read them. Anything that is not a finite number prints as a dash.
//!
//! ```
//! use tourlab_report::units;
//!
//! assert_eq!(units::duration(4_100.0), "4.10 µs");
//! assert_eq!(units::count(17_739_768.0), "17,739,768");
//! assert_eq!(units::bytes(1536), "1.50 KiB");
//! ```

/// Stands where there is no figure.
pub(crate) const DASH: &str = "–";

/// A time in nanoseconds, to three digits.
pub fn duration(ns: f64) -> String {
    if !ns.is_finite() {
        return DASH.into();
    }
    let units = [(1.0, "ns"), (1e3, "µs"), (1e6, "ms")];
    let fits = |&(scale, _): &(f64, &str)| ns.abs() / scale < 999.5;
    let (scale, unit) = units.into_iter().find(fits).unwrap_or((1e9, "s"));
    format!("{} {unit}", three_digits(ns / scale))
}

/// A count or a mean of counts. Whole numbers are exact up to 10^15.
pub fn count(value: f64) -> String {
    if value.fract() == 0.0 && value.abs() < 1e15 { grouped(value) } else { three_digits(value) }
}

/// A size in bytes, in binary units.
pub fn bytes(bytes: u64) -> String {
    match bytes.checked_ilog(1024).unwrap_or(0) {
        0 => format!("{bytes} B"),
        power => {
            let unit = ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"][power as usize - 1];
            format!("{} {unit}", three_digits(bytes as f64 / 1024_f64.powi(power as i32)))
        }
    }
}

/// At least three significant digits, so a small figure never rounds to 0.
pub(crate) fn three_digits(value: f64) -> String {
    match value.abs() {
        size if !size.is_finite() => DASH.into(),
        0.0 => "0".into(),
        size if !(1e-12..1e15).contains(&size) => format!("{value:.2e}"),
        size if size >= 99.95 => grouped(value),
        size => {
            let decimals = 2.0 - (size / 0.9995).log10().floor();
            format!("{value:.*}", decimals as usize)
        }
    }
}

/// So many events for each node or each thousand instructions. Only none prints as 0.
pub(crate) fn rate(value: f64) -> String {
    if value > 0.0 && value < 0.001 { "<0.001".into() } else { three_digits(value) }
}

fn grouped(value: f64) -> String {
    let digits = format!("{:.0}", value.abs());
    let mut text = String::from(if value < 0.0 { "-" } else { "" });
    for (place, digit) in digits.chars().enumerate() {
        if place > 0 && (digits.len() - place) % 3 == 0 {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// A share of 1. Only all prints as 100%, and only none as 0%.
pub(crate) fn percent(share: f64) -> String {
    match share * 100.0 {
        percent if !percent.is_finite() => DASH.into(),
        percent if percent > 99.99 && percent < 100.0 => ">99.99%".into(),
        percent if percent > 0.0 && percent < 0.01 => "<0.01%".into(),
        percent if percent.abs() >= 200.0 => format!("{}%", count(percent.round())),
        percent if percent.abs() < 1.0 || percent > 99.0 => {
            format!("{}%", trimmed(&format!("{percent:.2}")))
        }
        percent => format!("{}%", trimmed(&format!("{percent:.1}"))),
    }
}

/// A ratio, with enough digits to show half a percent.
pub(crate) fn ratio(ratio: f64) -> String {
    if (0.1..10.0).contains(&ratio) { format!("{ratio:.3}") } else { three_digits(ratio) }
}

/// A number without the zeros that end its fraction.
pub(crate) fn trimmed(number: &str) -> &str {
    let has_fraction = number.contains('.') && !number.contains('e');
    if has_fraction { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}

/// `1 case`, `2 cases`.
pub fn plural(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(number as f64), if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_carries_into_the_next_unit() {
        assert_eq!(duration(999.4), "999 ns");
        assert_eq!(duration(999.6), "1.00 µs");
        assert_eq!(duration(9_996.0), "10.0 µs");
        assert_eq!(duration(7.2e12), "7,200 s");
        assert_eq!(bytes(1023), "1023 B");
        assert_eq!(bytes(u64::MAX), "16.0 EiB");
    }

    #[test]
    fn rounding_never_makes_some_into_none_or_all() {
        assert_eq!(count(0.000_012_3), "0.0000123");
        assert_eq!([rate(2e-6), rate(0.0), rate(0.25)], ["<0.001", "0", "0.250"]);
        assert_eq!(count(0.0123), "0.0123");
        assert_eq!(percent(0.999_999), ">99.99%");
        assert_eq!(percent(0.999_6), "99.96%");
        assert_eq!(percent(1e-7), "<0.01%");
        assert_eq!([percent(0.0), percent(0.5), percent(1.0)], ["0%", "50%", "100%"]);
    }

    #[test]
    fn what_is_no_number_is_a_dash() {
        for odd in [f64::NAN, f64::INFINITY] {
            assert_eq!([duration(odd), count(odd), percent(odd), ratio(odd)], [DASH; 4]);
        }
    }
}
