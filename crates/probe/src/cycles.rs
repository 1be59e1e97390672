//! Estimating cycles without a PMU: the work's time, multiplied by the clock rate of the moment.
//!
//! The rate that the system reports is often far from the true one, and the true one moves with
//! heat and load. So it is measured before and after each stretch of work, by timing a chain of
//! additions. Each needs the result of the one before, and takes one cycle on every processor.
#![allow(unsafe_code)]

use crate::clock::now_ns;
use crate::counters::{Reading, Source};

/// The name of the estimate among the events.
pub const EVENT: &str = "estimated-cycles";

const ADDITIONS_PER_LAP: u64 = 100;
/// Some 30 µs, beside which reading the clock counts for a thousandth.
const LAPS: u64 = 1000;
/// An interruption can only lengthen a chain, so the quickest of a few shows the true rate.
const CHAINS: usize = 3;
/// Quick work is repeated for about this long between two looks at the rate.
const STRETCH_NS: u64 = 500_000;
const MOST_RUNS: usize = 20_000;

/// The cycles of one run of `work`, which returns the nanoseconds for which it ran. It is repeated
/// for `at_least_ns`, and the median leaves out the runs that were preempted.
pub fn estimate(at_least_ns: u64, work: &mut dyn FnMut() -> u64) -> Reading {
    let (began_ns, mut rate_before) = (now_ns(), cycles_per_ns());
    let mut runs = Vec::with_capacity(MOST_RUNS);
    while runs.is_empty() || now_ns() - began_ns < at_least_ns && runs.len() < MOST_RUNS {
        let (first, stretch_began_ns) = (runs.len(), now_ns());
        while runs.len() == first || now_ns() - stretch_began_ns < STRETCH_NS {
            runs.push(work() as f64);
        }
        let rate_after = cycles_per_ns();
        runs[first..].iter_mut().for_each(|run| *run *= (rate_before + rate_after) / 2.0);
        rate_before = rate_after;
    }
    runs.sort_by(f64::total_cmp);
    let median = runs[(runs.len() - 1) / 2].round() as u64;
    let meaning = "an estimate: time on the processor, times its clock rate at that moment";
    Reading {
        meaning: Some(meaning.to_owned()),
        ..Reading::counted(EVENT, median, Source::Software)
    }
}

fn cycles_per_ns() -> f64 {
    let mut quickest_ns = u64::MAX;
    for _ in 0..CHAINS {
        let began_ns = now_ns();
        add_in_a_chain();
        quickest_ns = quickest_ns.min(now_ns() - began_ns);
    }
    (LAPS * ADDITIONS_PER_LAP) as f64 / quickest_ns.max(1) as f64
}

/// The sum is added to itself, since some cores fold the addition of a constant away. The count of
/// laps is kept on other execution units meanwhile.
fn add_in_a_chain() {
    // SAFETY: the loop changes only the two registers that it is given, and the flags.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!(
            "2:", ".rept {additions}", "add {sum}, {sum}", ".endr", "dec {laps}", "jnz 2b",
            additions = const ADDITIONS_PER_LAP, sum = inout(reg) 1_u64 => _, laps = inout(reg) LAPS => _,
            options(nostack),
        );
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!(
            "2:", ".rept {additions}", "add {sum}, {sum}, {sum}", ".endr", "subs {laps}, {laps}, #1", "b.ne 2b",
            additions = const ADDITIONS_PER_LAP, sum = inout(reg) 1_u64 => _, laps = inout(reg) LAPS => _,
            options(nostack),
        );
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_preempted_run_does_not_enter_the_estimate() {
        let mut runs = 0;
        let cycles = super::estimate(0, &mut || {
            runs += 1;
            std::thread::sleep(std::time::Duration::from_micros(if runs > 2 { 600 } else { 0 }));
            if runs == 2 { 1_000_000_000_000 } else { 1_000_000 }
        });
        // A millisecond, on a clock of anything from 10 MHz under an emulator to 100 GHz.
        assert!((10_000..100_000_000).contains(&cycles.value.unwrap()), "{cycles:?}");
    }
}
