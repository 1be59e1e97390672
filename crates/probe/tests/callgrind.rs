//! The simulation on a walk whose misses are known. Each test runs itself again under Callgrind.

use std::hint::black_box;
use std::process::Command;

use tourlab_probe::callgrind::{self, CacheModel, Scope, Simulation, Simulator};

const SIMULATED: &str = "TOURLAB_PROBE_TEST_IS_SIMULATED";
const LINE_BYTES: usize = 64;
/// Too much for a 32K cache, which evicts each line before its next turn, and little for a 64K one.
const LINES: usize = 48 * 1024 / LINE_BYTES;
const LAPS: usize = 100;
const LOAD_LINE: u32 = line!() + 7;

fn walk(bytes: &[u8]) {
    for _ in 0..LAPS {
        let mut at = 0;
        while at < bytes.len() {
            // The load itself is the standard library's, inlined here.
            black_box(u8::clone(&bytes[at]));
            at += LINE_BYTES;
        }
    }
}

/// In the simulated process this runs `work` and exits.
fn simulate<const N: usize>(models: [&str; N], work: fn(&[u8])) -> [Simulation; N] {
    if std::env::var_os(SIMULATED).is_some() {
        // The test harness's own thread would be counted too, so it must be asleep throughout.
        std::thread::sleep(std::time::Duration::from_millis(100));
        work(&vec![1; LINES * LINE_BYTES]);
        std::process::exit(0);
    }
    let simulator = Simulator::native().unwrap();
    models.map(|model| {
        let model: CacheModel = model.parse().unwrap();
        let folder = tempfile::Builder::new().prefix("100% of it").tempdir().unwrap();
        let words = simulator.command(&model, &Scope::Bracketed, folder.path()).unwrap();
        let run = Command::new(&words[0])
            .args(&words[1..])
            .arg(std::env::current_exe().unwrap())
            .args(["--ignored", "--exact", std::thread::current().name().unwrap()])
            .env(SIMULATED, "1")
            .output()
            .unwrap();
        assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
        Simulation::read(folder.path(), &model, None, None).unwrap()
    })
}

fn total(simulation: &Simulation, event: &str) -> u64 {
    simulation.readings().iter().find(|reading| reading.event == event).unwrap().value.unwrap()
}

#[track_caller]
fn assert_within_two_percent(misses: u64, walks: usize) {
    let expected = (walks * LAPS * LINES) as u64;
    println!("{misses} misses where {expected} are expected");
    assert!(misses.abs_diff(expected) * 50 <= expected);
}

#[test]
#[ignore = "needs valgrind"]
fn a_strided_walk_misses_as_theory_says_and_the_same_each_time() {
    let [first, second, roomy] = simulate(["zen3", "zen3", "neoverse-n1"], |bytes| {
        walk(bytes);
        callgrind::start_collecting();
        walk(bytes);
        callgrind::stop_collecting();
        walk(bytes);
    });
    assert_within_two_percent(total(&first, "l1d-misses"), 1);
    assert_eq!(first.readings(), second.readings());
    assert!(total(&roomy, "l1d-misses") < 2 * LINES as u64, "only the first lap should miss");

    let worst = &first.lines()[0];
    assert!(worst.file.ends_with("tests/callgrind.rs") && worst.line == LOAD_LINE, "{worst:?}");
    let by_line: u64 = first.lines().iter().map(|line| line.l1d_misses).sum();
    assert_eq!(by_line, total(&first, "l1d-misses"));
}

#[test]
#[ignore = "needs valgrind"]
fn windows_add_up_and_include_the_threads_started_in_them() {
    let [simulation] = simulate(["zen3"], |bytes| {
        for _ in 0..2 {
            callgrind::start_collecting();
            std::thread::scope(|scope| scope.spawn(|| walk(bytes)).join().unwrap());
            walk(bytes);
            callgrind::stop_collecting();
            walk(bytes);
        }
    });
    assert_within_two_percent(total(&simulation, "l1d-misses"), 4);
}

#[test]
#[ignore = "needs valgrind"]
fn a_discarded_walk_warms_the_cache_and_is_not_counted_on_any_thread() {
    let [tight, roomy] = simulate(["zen3", "neoverse-n1"], |bytes| {
        callgrind::start_collecting();
        std::thread::scope(|scope| scope.spawn(|| walk(bytes)).join().unwrap());
        walk(bytes);
        callgrind::discard_collected();
        walk(bytes);
        callgrind::stop_collecting();
    });
    assert_within_two_percent(total(&tight, "l1d-misses"), 1);
    let misses = total(&roomy, "l1d-misses");
    println!("{misses} misses in a cache that holds the walk");
    assert!(misses < LINES as u64, "a cold cache would miss each line once");
}
