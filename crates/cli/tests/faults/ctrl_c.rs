//! Ctrl-C in each phase of a run.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use rustix::process::Signal;

use crate::common::{Ran, Scratch, signal};
use crate::{BENCH, STALL, assert_all_gone, with_earlier_run};

/// Interrupts a command once it has announced `stage`.
fn interrupt_in(stage: &str, scratch: &Scratch, line: &str) {
    let mut command = scratch.start(line);
    let mut stages = BufReader::new(command.stderr.take().unwrap()).lines();
    assert!(stages.any(|line| line.unwrap().starts_with(stage)), "it never got to {stage}");
    signal(command, Signal::INT).exits(130);
}

#[test]
fn while_timing_it_keeps_the_finished_rows_and_ends_the_children() {
    for stop in [Signal::INT, Signal::TERM] {
        let scratch = Scratch::new();
        let mut bench = scratch.start(&format!("{BENCH} {STALL}"));
        let pids = scratch.await_file("pids", &mut bench);
        signal(bench, stop).exits(130);
        assert_eq!(scratch.json("run/run.json")["incomplete"], true);
        assert_eq!(scratch.rows("run/results.csv").len(), 1);
        assert!(scratch.read("run/index.html").contains("Incomplete"));
        assert_all_gone(&pids);
    }
}

#[test]
fn before_the_first_row_it_leaves_an_earlier_run_alone() {
    let scratch = with_earlier_run();
    let before = scratch.files("run");
    let mut bench = scratch.start(&format!("bench {STALL} --out run"));
    scratch.await_file("pids", &mut bench);
    signal(bench, Signal::INT).exits(130).says("run is as it was");
    assert!(scratch.files("run") == before);
}

#[test]
fn while_boards_are_labelled_it_leaves_nothing() {
    let scratch = Scratch::new();
    scratch.write(
        "boards.csv",
        (200..400).fold("board\n".to_owned(), |rows, side| format!("{rows}{side}\n")),
    );
    interrupt_in("finding which boards", &scratch, "bench --boards boards.csv");
    assert!(scratch.list("reports").is_empty());
}

#[test]
fn in_each_later_stage_it_keeps_every_timed_row() {
    let bench =
        "bench --solver warnsdorff --solver hybrid --case 8x8 --case 9x9 --runs 1 --out run";
    let compare = "compare warnsdorff hybrid --case 8x8 --case 9x9 --runs 1 --out run";
    for (stage, line) in [
        ("counting events", bench),
        ("profiling", bench),
        ("checking both sides", compare),
        ("timing pairs", compare),
    ] {
        let scratch = Scratch::new();
        interrupt_in(stage, &scratch, line);
        assert_eq!(scratch.json("run/run.json")["incomplete"], true, "{stage}");
        assert_eq!(scratch.rows("run/results.csv").len(), 4, "{stage}");
        assert!(!scratch.path("run/comparison.csv").exists(), "{stage}");
        assert!(stage != "profiling" || !scratch.rows("run/counters.csv").is_empty());
    }
}

#[test]
fn while_profiling_another_program_it_ends_that() {
    let scratch = Scratch::new();
    let mut profile = scratch.start(&format!("profile {STALL}"));
    // Without perf events, another program cannot be sampled and is never started.
    while !scratch.path("pids").exists() && profile.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    if scratch.path("pids").exists() {
        signal(profile, Signal::INT).exits(130);
        assert_all_gone(&scratch.read("pids"));
    } else {
        crate::common::finish(profile).exits(1).says("no flamegraph");
    }
    assert!(scratch.list("reports").is_empty());
}

#[test]
#[ignore = "needs git"]
fn a_build_ends_with_the_run_and_frees_the_cache_for_the_next() {
    let scratch = Scratch::new();
    fs::create_dir_all(scratch.path("crates/worker")).unwrap();
    scratch
        .write("crates/worker/Cargo.toml", "# tourlab-worker")
        .write(".gitignore", "/*\n!/crates\n");
    let mut git = Command::new("git");
    Ran::from(git.arg("init").current_dir(scratch.path("")).output().unwrap()).exits(0);
    let stalling_cargo =
        "#!/bin/sh\nsleep 600 &\necho $$ $! > \"$0.tmp\"\nmv \"$0.tmp\" \"$0.pids\"\nwait\n";
    // A build may not write in the checkout.
    let tools = Scratch::new();
    tools.write("cargo", stalling_cargo);
    fs::set_permissions(tools.path("cargo"), fs::Permissions::from_mode(0o755)).unwrap();

    for (stop, code) in [(Signal::KILL, None), (Signal::INT, Some(130))] {
        let mut bench = scratch.command("bench --save-baseline before");
        bench.env("CARGO", tools.path("cargo")).env("TOURLAB_CACHE", scratch.path("cache"));
        let mut bench = bench.stderr(Stdio::piped()).spawn().unwrap();
        let pids = tools.await_file("cargo.pids", &mut bench);
        assert_eq!(signal(bench, stop).code, code);
        assert_all_gone(&pids);
        fs::remove_file(tools.path("cargo.pids")).unwrap();
    }
    assert!(scratch.list("reports").is_empty());
}
