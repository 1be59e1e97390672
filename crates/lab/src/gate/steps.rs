//! From the step times of two interleaved sides to one time for each, without the interrupts.
//!
//! Step k of the old side and step k of the new run within a moment of each other. A slow spell of
//! the machine lengthens both alike, and so cancels in their ratio. An interrupt lengthens only one.

use crate::sides::Sides;
use crate::stats::median;

/// The times of one run's steps.
pub(super) type Steps = Sides<Vec<f64>>;

/// New over old, for each step that both sides take.
fn ratios(steps: &Steps) -> Vec<f64> {
    steps.old.iter().zip(&steps.new).map(|(old, new)| new / old.max(f64::MIN_POSITIVE)).collect()
}

/// The time of one step on each side, where every step is the same work. Few steps are hit by an
/// interrupt, so the median ratio is that of undisturbed ones.
pub(super) fn typical_step(steps: &Steps) -> Sides<f64> {
    let old = median(steps.old.iter().copied());
    Sides { old, new: old * median(ratios(steps)) }
}

pub(super) fn sum(steps: &Steps) -> Sides<f64> {
    steps.map(|times| times.iter().sum())
}

/// Each side's total, from two runs in which the steps are different parts of one search.
///
/// A median would hide a cost that lies in a few steps, such as a slower set-up, and a plain sum
/// would take in every interrupt. What tells them apart is that a real cost falls on the same step
/// in both runs, and an interrupt does not. So a step's ratio may depart from the usual one only as
/// far as it does both times.
pub(super) fn sum_without_interrupts(first: &Steps, second: &Steps) -> Sides<f64> {
    // An interrupt only ever adds time, so the lesser of a step's two times is the truer.
    let least = Sides::from_fn(|side| -> Vec<f64> {
        first[side].iter().zip(&second[side]).map(|(one, other)| one.min(*other)).collect()
    });
    let (first_ratios, second_ratios) = (ratios(first), ratios(second));
    let usual_ratio = median(first_ratios.iter().chain(&second_ratios).copied());

    let mut new_total = 0.0;
    for (step, &own_time) in least.new.iter().enumerate() {
        new_total += match (first_ratios.get(step), second_ratios.get(step)) {
            (Some(&one), Some(&other)) => {
                let nearest_to_usual = usual_ratio.clamp(one.min(other), one.max(other));
                least.old[step] * nearest_to_usual
            }
            // The old side had already finished, so there is nothing to set this step against.
            _ => own_time,
        };
    }
    Sides { old: least.old.iter().sum(), new: new_total }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps(old: &[f64], new: &[f64]) -> Steps {
        Sides { old: old.to_vec(), new: new.to_vec() }
    }

    #[test]
    fn an_interrupt_is_dropped_and_a_cost_in_one_step_is_kept() {
        let first = steps(&[10.0, 90.0, 10.0, 10.0], &[25.0, 10.0, 10.0, 10.0]);
        let second = steps(&[10.0, 10.0, 10.0, 10.0], &[25.0, 10.0, 70.0, 10.0]);
        assert_eq!(sum_without_interrupts(&first, &second), Sides { old: 40.0, new: 55.0 });
    }

    #[test]
    fn the_steps_that_only_one_side_takes_count_too() {
        let run = steps(&[10.0], &[10.0, 5.0]);
        assert_eq!(sum_without_interrupts(&run, &run), Sides { old: 10.0, new: 15.0 });
        assert_eq!(sum(&run), Sides { old: 10.0, new: 15.0 });
    }

    #[test]
    fn equal_steps_are_paired_so_that_a_slow_spell_cancels() {
        let run = steps(&[10.0, 20.0, 10.0], &[15.0, 30.0, 99.0]);
        assert_eq!(typical_step(&run), Sides { old: 10.0, new: 15.0 });
    }
}
