//! Tests of whether a difference could be chance.

use statrs::function::factorial::ln_binomial;

/// Whether a coin that fell so often each way is shown not to be fair.
///
/// The evidence is how much likelier the tosses are for a coin of unknown bias, with every bias
/// alike, than for a fair one. By Ville's inequality, a fair coin drives that to `1 / alpha` with a
/// chance of at most `alpha`, however long it is tossed. So one may look after every toss, and go
/// on for as long as one likes, which an ordinary test would not allow.
pub(crate) fn is_coin_biased(heads: usize, tails: usize, alpha: f64) -> bool {
    let tosses = (heads + tails) as f64;
    // With an unknown bias, each number of heads from none to all is equally likely.
    let ln_if_unknown = -(tosses + 1.0).ln();
    let ln_if_fair = ln_binomial((heads + tails) as u64, heads as u64) - tosses * 2_f64.ln();
    ln_if_unknown - ln_if_fair >= -alpha.ln()
}

/// The chance of a sum at least this far from 0 if each difference were as likely to have the
/// other sign: a paired permutation test, on seeded random flips.
pub fn chance_of_sum(differences: &[f64]) -> f64 {
    const TRIES: u32 = 20_000;
    let mut rng = fastrand::Rng::with_seed(0);
    // Rounding must not keep a sum that is as far as the observed one from counting as such.
    let observed = differences.iter().sum::<f64>().abs() * (1.0 - 1e-9);
    let mut as_far = 0;
    for _ in 0..TRIES {
        let mut sum = 0.0;
        for &difference in differences.iter().filter(|&&difference| difference != 0.0) {
            sum += if rng.bool() { -difference } else { difference };
        }
        as_far += u32::from(f64::abs(sum) >= observed);
    }
    // The observed signs count as one more try, so the chance is never given as 0.
    f64::from(as_far + 1) / f64::from(TRIES + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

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
