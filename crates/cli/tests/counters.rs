//! Counters, cache models, the memory audit and `tourlab doctor`.

mod common;

use common::{Ran, Row, Scratch};

fn with_board(board: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("set.csv", format!("board\n{board}\n"));
    scratch
}

fn bench(flags: &str) -> String {
    format!("bench --boards set.csv --runs 1 --max-nodes 50000 {flags}")
}

/// Runs with no program on the `PATH` but the emulator, if the tests have one.
fn without_tools(scratch: &Scratch, line: &str) -> Ran {
    let runner = std::env::var("TOURLAB_WORKER_RUNNER").unwrap_or_default();
    if let Some(emulator) = runner.split_whitespace().next() {
        let folders = std::env::var_os("PATH").unwrap();
        let mut places = std::env::split_paths(&folders).map(|folder| folder.join(emulator));
        let found = places.find(|place| place.exists()).unwrap();
        std::os::unix::fs::symlink(&found, scratch.path("").join(found.file_name().unwrap()))
            .unwrap();
    }
    scratch.command(line).env("PATH", scratch.path("")).output().unwrap().into()
}

fn simulated(scratch: &Scratch, run: &str) -> Vec<Row> {
    let mut rows = scratch.rows(&format!("{run}/counters.csv"));
    rows.retain(|row| row["source"] == "simulated");
    rows
}

fn per_node(rows: &[Row], model: &str, event: &str) -> f64 {
    let row = rows.iter().find(|row| row["model"].contains(model) && row["event"] == event);
    row.unwrap_or_else(|| panic!("no {event} on {model}: {rows:?}"))["per_node"].parse().unwrap()
}

#[test]
fn without_valgrind_a_run_completes_with_advice_and_no_figure() {
    let scratch = with_board("6");
    let ran = without_tools(&scratch, &bench("--solver warnsdorff --cache-model zen3 --out out"));
    let is_emulated = std::env::var_os("TOURLAB_WORKER_RUNNER").is_some();
    let advice = if is_emulated { "own architecture" } else { "apt-get install valgrind" };
    ran.exits(0).says("Unavailable");
    let mut rows = scratch.rows("out/counters.csv");
    rows.retain(|row| row["model"] == "zen3");
    assert!(!rows.is_empty());
    for row in rows {
        assert_eq!([&row["source"], &row["value"], &row["per_node"]], ["unavailable", "", ""]);
        assert!(row["advice"].contains(advice), "{row:?}");
    }
}

#[test]
#[ignore = "needs valgrind"]
fn a_simulation_repeats_exactly_and_a_quick_solve_is_warm() {
    let scratch = with_board("8");
    for run in ["one", "two"] {
        let line = bench(&format!("--solver warnsdorff --cache-model zen3 --out {run}"));
        let ran = scratch.run(&line).exits(0).says("simulated");
        assert!(!ran.stdout.contains("install valgrind"), "{}", ran.stdout);
    }
    let rows = simulated(&scratch, "one");
    assert_eq!(rows, simulated(&scratch, "two"));
    assert!(per_node(&rows, "zen3", "instructions") > 10.0);
    assert!(per_node(&rows, "zen3", "l1d-misses") < 0.05);
}

#[test]
#[ignore = "needs valgrind"]
fn each_cache_model_has_its_own_misses_by_line() {
    let scratch = with_board("32");
    let models = "--cache-model neoverse-v2 --cache-model l1d=1K/2,l2=64K/8";
    scratch.run(&bench(&format!("--solver hybrid {models} --out out"))).exits(0);
    let rows = simulated(&scratch, "out");
    let [roomy, tiny] = ["neoverse-v2", "l1d=1k"].map(|model| per_node(&rows, model, "l1d-misses"));
    assert!(tiny > 2.0 * roomy, "{tiny} and {roomy}");
    let lines = scratch.rows("out/line_misses.csv");
    assert!(lines.iter().any(|row| row["file"].starts_with("crates/knight/src/solvers/hybrid/")));
}

#[test]
#[ignore = "needs valgrind"]
fn the_warm_up_is_not_counted_for_a_solver_on_its_own_thread() {
    // Above 1,024 squares naive moves to a thread with a larger stack.
    let [on_main, on_own] = ["32", "33"].map(|board| {
        let scratch = with_board(board);
        let line = "bench --boards set.csv --runs 1 --max-nodes 20000 --solver naive";
        scratch.run(&format!("{line} --cache-model zen3 --out out")).exits(0);
        per_node(&simulated(&scratch, "out"), "zen3", "instructions")
    });
    assert!((on_own / on_main - 1.0).abs() < 0.3, "{on_own} and {on_main}");
}

#[test]
#[ignore = "needs valgrind, and no emulator"]
fn cycles_are_counted_or_else_estimated_and_labelled() {
    let scratch = Scratch::new();
    let ran = scratch.run("bench --board 8 --solver warnsdorff --runs 1 --out out").exits(0);
    let rows = scratch.rows("out/counters.csv");
    let row = |event: &str| rows.iter().find(|row| row["event"] == event);
    assert!(rows.iter().all(|row| row["architecture"] == std::env::consts::ARCH));
    if row("cycles").unwrap()["source"] == "hardware" {
        return assert_eq!(row("estimated-cycles"), None);
    }
    let value = |event| row(event).unwrap()["value"].parse::<f64>().unwrap();
    assert_eq!(row("estimated-cycles").unwrap()["source"], "software");
    let ipc = value("instructions") / value("estimated-cycles");
    assert!((ipc / value("estimated-instructions-per-cycle") - 1.0).abs() < 1e-9);
    ran.says("Est. marks an estimate");
}

#[test]
fn a_bench_takes_the_flags_of_a_board_in_place_of_a_suite() {
    let scratch = Scratch::new();
    for (flags, solver, case, status) in [
        ("--board 6 --closed", "exact", "6x6", "tour"),
        ("--board 3x4 --count", "bitmask", "3x4", "count"),
        ("--queens 6", "symmetric", "queens-6", "count"),
    ] {
        scratch.run(&format!("bench {flags} --solver {solver} --no-profile --out out")).exits(0);
        let row = &scratch.rows("out/results.csv")[0];
        assert_eq!([&row["case"], &row["status"]], [case, status]);
    }
    scratch.run("bench --board 6 --suite minimal").exits(2).says("cannot be used with");
    scratch.run("bench --cache-model zen3 --no-profile").exits(2).says("cannot be used with");
}

#[test]
fn an_impossible_cache_is_refused() {
    let scratch = with_board("6");
    scratch.run(&bench("--cache-model zen9")).refuses("zen4");
    scratch.run(&bench("--cache-model l1d=33K/8")).refuses("power of two");
}

#[test]
fn the_memory_audit_finds_no_allocation_inside_bitmask() {
    let scratch = with_board("6");
    scratch.run(&bench("--solver bitmask --solver hybrid --no-profile --out out")).exits(0);
    let rows = scratch.rows("out/memory.csv");
    assert_eq!([&rows[0]["solver"], &rows[0]["search_allocations"]], ["bitmask", "0"]);
    let bytes = |column: &str| rows[1][column].parse::<u64>().unwrap();
    assert!(bytes("state_bytes") > 0 && bytes("table_bytes") > 0 && bytes("frame_bytes") > 0);
    assert!(bytes("peak_heap_bytes") >= bytes("table_bytes"));
    assert!(bytes("peak_rss_bytes") > bytes("peak_heap_bytes"));
}

#[test]
fn the_doctor_gives_a_fix_for_each_gap() {
    let ran = without_tools(&Scratch::new(), "doctor").exits(0).says("install valgrind");
    let ran = ran.says("hardware counters").says("sampler").says("load");
    let lines: Vec<_> = ran.stdout.lines().collect();
    let gaps: Vec<_> = (0..lines.len()).filter(|&at| lines[at].contains("  missing  ")).collect();
    assert!(gaps.len() >= 2, "{}", ran.stdout);
    assert!(gaps.iter().all(|at| lines[at + 1].trim_start().starts_with("fix:")), "{}", ran.stdout);
}
