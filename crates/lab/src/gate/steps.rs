//! From the step times of two interleaved sides to one time for each, without the interrupts.

use statrs::statistics::{Data, Median};

/// The times of one run's steps, `[old, new]`.
pub(super) type Steps = [Vec<f64>; 2];

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    Data::new(values.into_iter().collect::<Vec<_>>()).median()
}

fn ratios([old, new]: &Steps) -> impl Iterator<Item = f64> {
    old.iter().zip(new).map(|(old, new)| new / old.max(f64::MIN_POSITIVE))
}

/// The time of one step on each side, where every step is the same work.
pub(super) fn typical_step(steps: &Steps) -> [f64; 2] {
    let old = median(steps[0].iter().copied());
    [old, old * median(ratios(steps))]
}

/// Each side's total, where steps are different parts of one search.
///
/// A median would hide a cost that lies in a few steps, such as a slower set-up, and a sum would
/// take in every interrupt. So a step departs from the usual ratio only as far as it does in both
/// rounds. With one round there is no telling, and all counts.
pub(super) fn total(rounds: &[Steps]) -> [f64; 2] {
    let sums = |steps: &Steps| steps.each_ref().map(|side| side.iter().sum::<f64>());
    let [first, second] = rounds else { return rounds.first().map_or([f64::NAN; 2], sums) };
    let least = [0, 1].map(|side| {
        first[side].iter().zip(&second[side]).map(|(a, b)| a.min(*b)).collect::<Vec<_>>()
    });
    let usual = median(ratios(first).chain(ratios(second)));
    let repeated = ratios(first).zip(ratios(second)).map(|(a, b)| usual.clamp(a.min(b), a.max(b)));
    let paired: Vec<_> = repeated.zip(&least[0]).map(|(ratio, old)| ratio * old).collect();
    let unpaired = least[1].iter().skip(paired.len());
    [sums(&least)[0], paired.iter().chain(unpaired).sum()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interrupt_is_dropped_and_a_cost_in_one_step_is_kept() {
        let first = [vec![10.0, 90.0, 10.0, 10.0], vec![25.0, 10.0, 10.0, 10.0]];
        let second = [vec![10.0, 10.0, 10.0, 10.0], vec![25.0, 10.0, 70.0, 10.0]];
        assert_eq!(total(&[first, second]), [40.0, 55.0]);
    }

    #[test]
    fn the_steps_that_only_one_side_takes_count_too() {
        let round = [vec![10.0], vec![10.0, 5.0]];
        assert_eq!(total(&[round.clone(), round.clone()]), [10.0, 15.0]);
        assert_eq!(total(&[round]), [10.0, 15.0]);
    }

    #[test]
    fn equal_steps_are_paired_so_that_a_slow_spell_cancels() {
        assert_eq!(typical_step(&[vec![10.0, 20.0, 10.0], vec![15.0, 30.0, 99.0]]), [10.0, 15.0]);
    }
}
