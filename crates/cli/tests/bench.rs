//! `bench` and its records, as a user runs it.

mod common;

use std::fs;

use common::{Ran, Scratch};

const SUITE: &str = r#"
runs = 2
max_nodes = 5000
[[case]]
id = "small"
board = "5x5"
[[case]]
id = "large"
board = 8
[[case]]
id = "none"
board = "3x3"
[[case]]
queens = 6
"#;

#[test]
fn a_worker_is_replaced_after_a_thousand_solves_so_that_its_luck_is_not_in_every_run() {
    let run = |runs: u32| {
        let scratch = Scratch::new();
        let emulator = std::env::var("TOURLAB_WORKER_RUNNER").unwrap_or_default();
        let log = scratch.path("starts");
        scratch.put_script("logger", &format!("echo >>{log:?}; exec {emulator} \"$@\""));
        scratch.write("suite.toml", format!("runs = {runs}\n[[case]]\nqueens = 4\n"));
        let mut command =
            scratch.command("bench --suite suite.toml --solver bitmask --no-profile --out run");
        command.env("TOURLAB_WORKER_RUNNER", scratch.path("logger"));
        Ran::from(command.output().unwrap()).exits(0);
        (scratch.read("starts").lines().count(), scratch.rows("run/results.csv"))
    };
    let ((starts_of_one_run, _), (starts, rows)) = (run(1), run(100));
    let (mut replacements, mut solves) = (0, 0);
    for row in rows {
        if solves >= 1000 {
            (replacements, solves) = (replacements + 1, 0);
        }
        solves += row["batch"].parse::<u64>().unwrap();
    }
    assert!(replacements > 0);
    assert_eq!(starts - starts_of_one_run, replacements);
}

#[test]
fn a_run_writes_every_promised_file_and_column() {
    let scratch = Scratch::new();
    scratch
        .write("suite.toml", SUITE)
        .run("bench --suite suite.toml --no-profile")
        .exits(0)
        .says("hit budget");
    for (file, columns) in [
        ("results.csv", "problem,case,solver,run,status,nodes,time_ns,"),
        ("summary.csv", "problem,case,solver,runs,success_rate,mean_time_ns,mean_nodes,"),
        ("counters.csv", "case,solver,event,value,source,"),
    ] {
        assert!(scratch.read(&format!("reports/latest/{file}")).starts_with(columns), "{file}");
    }
    let info = scratch.json("reports/latest/run.json");
    assert_eq!((&info["format_version"], &info["seeds"]), (&1.into(), &vec![0, 1].into()));
    for key in ["commit", "dirty", "compiler", "flags", "cpu", "caches", "kernel", "suite"] {
        assert!(info.get(key).is_some(), "{key}");
    }
    assert!(
        scratch.read("reports/latest/index.html").contains("warnsdorff")
            && scratch.read("reports/latest/summary.md").contains("naive")
    );
    assert!(fs::read_dir(scratch.path("reports/latest/plots")).unwrap().count() > 0);

    let summary = scratch.rows("reports/latest/summary.csv");
    let figures = |case: &str, solver: &str, columns: [&str; 3]| {
        let row =
            summary.iter().find(|row| row["case"] == case && row["solver"] == solver).unwrap();
        columns.map(|column| row[column].clone())
    };
    assert_eq!(
        figures("large", "naive", ["success_rate", "mean_time_ns", "bound_nodes"]),
        ["0.0", "", "5000.0"]
    );
    assert_eq!(
        figures("large", "warnsdorff", ["success_rate", "mean_nodes", "solve_rate"]),
        ["1.0", "64.0", "1.0"]
    );
    // The oracle has found that this board has no tour, so there is nothing to solve.
    assert_eq!(figures("none", "naive", ["success_rate", "solve_rate", "stuck"]), ["1.0", "", "0"]);
    assert_eq!(
        figures("none", "warnsdorff", ["success_rate", "mean_nodes", "stuck"]),
        ["0.0", "", "2"]
    );
    assert_eq!(
        figures("queens-6", "bitmask", ["problem", "success_rate", "mean_nodes"]),
        ["queens", "1.0", "152.0"]
    );
}

#[test]
fn every_built_in_suite_loads_and_a_thread_sweep_names_its_cases() {
    let scratch = Scratch::new();
    let listing = scratch.run("solvers").exits(0).stdout;
    for suite in ["minimal", "sizes", "obstacles", "queens", "threads", "heuristics", "languages"] {
        assert!(listing.contains(suite), "{listing}");
    }
    scratch.run("bench --suite threads --case '6x6-count-t1' --max-nodes 100 --runs 1 --no-profile --out run").exits(0);
    assert_eq!(scratch.json("run/run.json")["cases"][0]["family"], "6x6-count");
}

#[test]
fn a_wrong_count_exits_1_and_keeps_no_time() {
    let scratch = Scratch::new();
    scratch.write("suite.toml", "[[case]]\nqueens = 6\nexpect = 5");
    scratch
        .run("bench --suite suite.toml --solver naive --runs 1 --no-profile --out run")
        .exits(1)
        .says("it counts 4, but there are 5");
    let row = &scratch.rows("run/results.csv")[0];
    assert_eq!((&*row["status"], &*row["time_ns"]), ("wrong", ""));
}

#[test]
fn a_report_is_rebuilt_from_the_records_alone() {
    let scratch = Scratch::new();
    scratch
        .write("suite.toml", SUITE)
        .run("bench --suite suite.toml --case small --no-profile --out run")
        .exits(0);
    scratch.run("profile --out run").refuses("it holds a benchmark run");
    let page = scratch.read("run/index.html");
    fs::remove_file(scratch.path("run/index.html")).unwrap();
    scratch.run("report run").exits(0);
    assert!(scratch.read("run/index.html") == page);
}

#[test]
fn the_committed_version_1_run_opens() {
    let example = common::workspace().join("crates/cli/tests/fixtures/run-v1");
    let scratch = Scratch::new();
    scratch.run(&format!("report '{}' --out again", example.display())).exits(0).says("bitmask");
    let records = tourlab_records::Records::load(&example).unwrap();
    assert_eq!(
        (
            records.info.format_version.0,
            records.results.len(),
            records.comparison.unwrap().rows.len()
        ),
        (1, 10, 1)
    );
}

#[test]
fn a_misspelt_solver_of_a_suite_gets_its_file_and_line() {
    let scratch = Scratch::new();
    scratch.write("s.toml", "runs = 1\nsolvers = ['exakt']\n[[case]]\nboard = 5");
    scratch.run("bench --suite s.toml").says("did you mean exact?").refuses("s.toml: line 2: ");
}
