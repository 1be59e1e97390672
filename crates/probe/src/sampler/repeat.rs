//! Repeating the work so that samples fall evenly over it.

use std::hint::black_box;
use std::time::Duration;

use crate::clock::now_ns;

/// The name of [`drift`], whose samples are thrown away.
pub(super) const DRIFT_FRAME: &str = "tourlab_probe::sampler::repeat::drift";
/// Quick work is batched, or reading the clock would show in its profile.
const BATCH_NS: u64 = 100_000;
const DRIFT_INTERVAL_NS: u64 = 2_000_000;
/// The default time between samples.
const LONGEST_DRIFT_NS: u64 = 500_000;

#[inline(never)]
pub(super) fn repeat(duration: Duration, work: &mut dyn FnMut()) {
    // Hidden from the optimiser, so that the work is not inlined into a frame that is cut.
    let work = black_box(work);
    let start_ns = now_ns();
    let (mut batch, mut began_ns, mut drifted_ns) = (1_u64, start_ns, start_ns);
    loop {
        for _ in 0..batch {
            work();
        }
        let ended_ns = now_ns();
        if u128::from(ended_ns - start_ns) >= duration.as_nanos() {
            return;
        }
        batch = if ended_ns - began_ns < BATCH_NS { batch * 2 } else { batch.div_ceil(2) };
        if ended_ns - drifted_ns >= DRIFT_INTERVAL_NS {
            drifted_ns = drift(ended_ns);
        }
        began_ns = ended_ns.max(drifted_ns);
    }
}

/// Spends a random time and gives the time at its end. Work that repeats in step with the sampling
/// timer would otherwise be caught at the same few points again and again.
#[inline(never)]
fn drift(start_ns: u64) -> u64 {
    let random = start_ns.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
    loop {
        // Spinning and not sleeping, since the timer runs on CPU time.
        (0..2000).for_each(|round| _ = black_box(round));
        let end_ns = now_ns();
        if end_ns - start_ns >= random % LONGEST_DRIFT_NS {
            return end_ns;
        }
    }
}
