//! Memory limits. The allocator is shared, so this is one test in a program of its own.

use std::ops::ControlFlow;

use peak_alloc::PeakAlloc;
use tourlab_queens::{ListOptions, Size, list_lines, solver};
use tourlab_search::{Budget, Run, Settings};

#[global_allocator]
static ALLOCATOR: PeakAlloc = PeakAlloc;

const MEBIBYTE: usize = 1 << 20;

fn peak_bytes(work: impl FnOnce()) -> usize {
    ALLOCATOR.reset_peak_usage();
    let before = ALLOCATOR.current_usage();
    work();
    ALLOCATOR.peak_usage() - before
}

#[test]
fn memory_stays_within_bounds() {
    for n in [16, 17, 18] {
        join_keeps_to_the_least_limit_that_it_accepts(Size::new(n).unwrap());
    }
    a_stalled_sink_holds_the_listing_back();
}

fn join_keeps_to_the_least_limit_that_it_accepts(size: Size) {
    let plan = |mebibytes| solver(&format!("join:memory={mebibytes}")).unwrap().1.plan(size);
    let least = (1..).find(|&mebibytes| plan(mebibytes).id().starts_with("join")).unwrap();
    let settings = Settings::default().with_threads(64).with_budget(Budget::nodes(1_000_000));
    let peak = peak_bytes(|| assert_eq!(plan(least).count(&Run::new(settings)).count, None));
    assert!((least * MEBIBYTE / 2..least * MEBIBYTE).contains(&peak), "{peak} bytes at {size}");
}

fn a_stalled_sink_holds_the_listing_back() {
    let run = Run::new(Settings::default().with_threads(2));
    let peak = peak_bytes(|| {
        let listed = list_lines(Size::new(15).unwrap(), ListOptions::default(), &run, |_| {
            std::thread::sleep(std::time::Duration::from_millis(300));
            ControlFlow::Break(())
        });
        assert!(listed.nodes < 4_000_000, "{listed:?}");
    });
    assert!(peak < 3 * MEBIBYTE, "{peak} bytes");
}
