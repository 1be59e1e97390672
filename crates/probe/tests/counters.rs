//! The counters on whatever this machine has.

use std::hint::black_box;
use std::process::Command;

use tourlab_probe::counters::{Counters, Reading, Source, count_exactly};

const UNDER_PERF: &str = "TOURLAB_PROBE_TEST_IS_UNDER_PERF";

fn value(readings: &[Reading], event: &str) -> u64 {
    let reading = readings.iter().find(|reading| reading.event == event).unwrap();
    reading.value.unwrap_or_else(|| panic!("{reading:?}"))
}

fn spin() {
    (0..50_000_000_u64).for_each(|round| _ = black_box(round));
}

#[test]
fn threads_are_counted_and_every_gap_is_explained() {
    const PAGES: usize = 64;
    // Wider than a huge page, so that each write faults by itself.
    const STRIDE: usize = 2 << 20;
    let counters = Counters::open();
    counters.enable();
    let touch_and_sleep = || {
        let mut bytes = vec![0_u8; PAGES * STRIDE];
        (0..PAGES).for_each(|page| bytes[page * STRIDE] = 1);
        black_box(bytes);
        (0..5).for_each(|_| std::thread::sleep(std::time::Duration::from_millis(1)));
    };
    std::thread::spawn(touch_and_sleep).join().unwrap();
    counters.disable();
    let readings = counters.read();
    assert!(value(&readings, "page-faults") >= PAGES as u64 / 2);
    assert!(value(&readings, "context-switches") >= 5 && value(&readings, "task-clock") > 0);
    assert_eq!(readings.len(), 12);
    for reading in &readings {
        assert_eq!(reading.value.is_none(), reading.source == Source::Unavailable);
        assert_eq!(reading.value.is_none(), reading.gap.is_some());
    }

    touch_and_sleep();
    assert_eq!(counters.read(), readings, "nothing counts while the counters are off");
}

/// `perf stat` counts this test run again, whose start-up is far below 2% of the work.
#[test]
#[ignore = "needs a PMU"]
fn real_pmu_instructions_agree_with_perf_stat() {
    if std::env::var_os(UNDER_PERF).is_some() {
        spin();
        std::process::exit(0);
    }
    let readings = count_exactly(&mut |counters| {
        counters.enable();
        spin();
        counters.disable();
        1
    });
    let ours = value(&readings, "instructions");
    let perf = Command::new("perf")
        .args(["stat", "--no-scale", "--field-separator", ",", "--event", "instructions:u"])
        .arg(std::env::current_exe().unwrap())
        .args(["--ignored", "--exact", "real_pmu_instructions_agree_with_perf_stat"])
        .envs([(UNDER_PERF, "1"), ("LC_ALL", "C")])
        .output()
        .expect("perf is missing: run `sudo apt-get install linux-perf`");
    let table = String::from_utf8_lossy(&perf.stderr);
    // A hybrid processor has a row for each type of core.
    let rows = table.lines().filter(|row| row.contains("instructions"));
    let theirs: u64 = rows.filter_map(|row| row.split(',').next()?.parse::<u64>().ok()).sum();
    println!("{ours} instructions, and {theirs} by perf stat");
    assert!(ours.abs_diff(theirs) * 50 <= theirs, "{table}");
}
