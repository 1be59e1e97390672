//! Proving that an event really counts.
//!
//! A hypervisor may filter events, as those of small cloud instances do. A filtered event opens,
//! has a counter all the time and reads 0, which nothing tells from work that caused none. So each
//! event is first counted over a little work that is sure to cause it.
#![allow(unsafe_code)]

use std::hint::black_box;

use super::event::Event;
use super::{Counters, Reading};

/// How many loads from memory, and how many branches that cannot be predicted, the work makes.
const OCCURRENCES: usize = 2048;
/// A prefetcher or a predictor is lucky now and then, but not nineteen times in twenty.
const FEWEST_COUNTED: u64 = OCCURRENCES as u64 / 20;
const LINES: usize = 128;
/// Prefetchers seldom cross from one page into the next.
const BYTES_APART: usize = 4096 + 64;

/// The events among `readings`, taken over [`cause_every_event`], that have a value and too low a one.
pub(super) fn failed(readings: &[Reading]) -> Vec<Event> {
    let has_failed = |event: &Event| {
        let reading = readings.iter().find(|reading| reading.event == event.name());
        reading.and_then(|reading| reading.value).is_some_and(|count| count < FEWEST_COUNTED)
    };
    Event::GROUPS.concat().into_iter().filter(has_failed).collect()
}

/// Loads lines that have just been thrown out of every cache, and branches at random.
pub(super) fn cause_every_event(counters: &Counters) {
    let bytes = vec![1_u8; LINES * BYTES_APART];
    let mut random = 0x9e37_79b9_7f4a_7c15_u64;
    counters.enable();
    for _ in 0..OCCURRENCES {
        random = random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let byte = &bytes[(random >> 40) as usize % LINES * BYTES_APART];
        evict(byte);
        black_box(*black_box(byte));
        if random >> 63 == 1 {
            // A side effect, or the compiler would do without a branch.
            black_box(random);
        }
    }
    counters.disable();
}

fn evict(byte: &u8) {
    // SAFETY: the address is readable, and writing its line back changes no value. Linux allows
    // both instructions in user space.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        std::arch::asm!("clflush [{}]", "mfence", "lfence", in(reg) byte, options(nostack));
        #[cfg(target_arch = "aarch64")]
        std::arch::asm!("dc civac, {}", "dsb sy", "isb", in(reg) byte, options(nostack));
    }
}
