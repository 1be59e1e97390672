//! `tourlab profile`.

mod common;

use std::process::Command;

use common::{Ran, Scratch};

/// Profiles into `out`. A busy machine yields few samples, so time is added until there are enough.
fn profile(scratch: &Scratch, flags: &str) -> Ran {
    let mut seconds = 0.5;
    loop {
        let ran = scratch.run(&format!("profile {flags} --duration {seconds}s --out out"));
        if !ran.stderr.contains("profile for longer") || seconds > 10.0 {
            return ran.exits(0);
        }
        seconds *= 2.0;
    }
}

#[test]
fn pprof_draws_the_solver_without_the_harness() {
    let scratch = Scratch::new();
    profile(&scratch, "--solver naive --board 9 --sampler pprof")
        .says("pprof does not record source lines")
        .says("shows its beginning");
    let folded = scratch.read("out/flamegraphs/naive-on-9x9.folded");
    assert!(folded.contains("Search::visit"), "{folded}");
    assert!(!folded.contains("visit;Search::visit") && !folded.contains("serve"), "{folded}");
    assert!(scratch.read("out/flamegraphs/naive-on-9x9.svg").contains("Search::visit"));
}

#[test]
fn a_solver_of_queens_alone_needs_no_size_and_takes_no_board() {
    let scratch = Scratch::new();
    profile(&scratch, "--solver symmetric");
    assert!(scratch.read("out/flamegraphs/symmetric-on-queens-15.folded").contains("symmetric"));
    scratch.run("profile --solver simd --board 8").refuses("give --queens N");
}

#[test]
fn too_few_samples_are_said_and_not_drawn() {
    let scratch = Scratch::new();
    scratch.run("profile --solver warnsdorff --duration 1ms").exits(1).says("profile for longer");
    assert_eq!(scratch.path("reports").read_dir().unwrap().count(), 0);
}

#[test]
fn what_cannot_be_profiled_is_refused() {
    let scratch = Scratch::new();
    scratch.run("profile --sampler pprof --event branch-misses").refuses("use --sampler perf");
    scratch.run("profile --event luck").refuses("choose task-clock");
    scratch.run("profile --solver warnsdorff --count").refuses("cannot count");
    scratch.run("profile --solver hybird").refuses("hybrid");
}

#[test]
fn misses_are_sampled_or_else_there_is_advice() {
    let scratch = Scratch::new();
    let ran = scratch.run("profile --solver naive --board 9 --event branch-misses --out out");
    if ran.code == Some(0) {
        assert_eq!(scratch.json("out/profiles.json")[0]["event"], "branch-misses");
    } else {
        ran.exits(1).says("no flamegraph: ").says("; ");
        assert!(!scratch.path("out/flamegraphs").exists());
    }
}

#[test]
#[ignore = "needs perf events"]
fn the_three_tiers_of_hybrid_stand_apart_with_their_source() {
    let scratch = Scratch::new();
    // It backtracks here, and ends soon enough to keep the pruning, done once a solve, in sight.
    let ran = scratch.run("profile --solver hybrid --board 3x8 --closed --duration 4s --out out");
    ran.exits(0).says("crates/knight/src/solvers/hybrid/");
    let profile = &scratch.json("out/profiles.json")[0];
    let folded = profile["folded"].as_str().unwrap();
    for tier in ["pruning::prune", "reach::reachability", "memory::record_failure"] {
        assert!(folded.contains(tier), "no {tier} in\n{folded}");
    }
    assert!(!profile["hot_lines"][0]["excerpt"].as_array().unwrap().is_empty());
}

#[test]
#[ignore = "needs perf events and objdump"]
fn hot_instructions_are_shown_on_request() {
    let scratch = Scratch::new();
    let ran = profile(&scratch, "--solver bitmask --queens 12 --asm");
    let profile = &scratch.json("out/profiles.json")[0];
    let instructions = profile["hot_instructions"].as_array().unwrap();
    let hottest = instructions.iter().max_by_key(|row| row["samples"].as_u64()).unwrap();
    ran.says(hottest["text"].as_str().unwrap().split_whitespace().next().unwrap());
}

const PROGRAM: &str = r#"
#include <stdio.h>
static volatile unsigned sink;
static inline void ponder(void) { for (unsigned i = 0; i < 3000000; i++) sink += i; }
int main(int count, char **words) {
    char request[256];
    while (count > 1 && fgets(request, sizeof request, stdin)) {
        ponder();
        printf("{\"status\":\"count\",\"count\":%s,\"time_ns\":1}\n", words[1]);
        fflush(stdout);
    }
}"#;

#[test]
#[ignore = "needs perf events and a C compiler"]
fn another_program_is_sampled_unless_its_answer_is_wrong() {
    let scratch = Scratch::new();
    scratch.compile_c(PROGRAM, "-O2 -o mine");

    profile(&scratch, "--queens 8 --solver 'exec:./mine 92'").says("sink += i");
    let profile = &scratch.json("out/profiles.json")[0];
    let hottest = profile["folded"].as_str().unwrap().lines().next().unwrap();
    assert!(hottest.contains("main;") && hottest.contains("ponder"), "{hottest}");

    scratch.run("profile --queens 8 --solver 'exec:./mine 91' --out no").exits(1).says("is wrong");
    assert!(!scratch.path("no/flamegraphs").exists());
}

#[test]
#[ignore = "needs perf events, a C compiler and objcopy"]
fn symbols_and_lines_are_found_through_a_debug_link_unless_it_is_stale() {
    let scratch = Scratch::new();
    let objcopy = |words: &str| {
        let mut objcopy = Command::new("objcopy");
        Ran::from(objcopy.args(words.split(' ')).current_dir(scratch.path("")).output().unwrap())
            .exits(0)
    };
    scratch.compile_c(PROGRAM, "-o mine");
    objcopy("--only-keep-debug mine mine.debug");
    objcopy("--strip-all --add-gnu-debuglink=mine.debug mine");
    profile(&scratch, "--queens 8 --solver 'exec:./mine 92'").says("sink += i").says("ponder");

    scratch.compile_c(&format!("\n\n{PROGRAM}"), "-o other");
    objcopy("--only-keep-debug other mine.debug");
    profile(&scratch, "--queens 8 --solver 'exec:./mine 92'").says("no line tables");
}

#[test]
fn a_profile_gives_the_time_of_each_function_and_of_the_setup() {
    let scratch = Scratch::new();
    let ran = profile(&scratch, "--solver warnsdorff").says("of set-up, and").says("Per solve");
    let profile = &scratch.json("out/profiles.json")[0];
    assert!(profile["setup_ns"].as_f64().unwrap() < profile["time_ns"].as_f64().unwrap());
    assert!(
        ran.stdout.contains("Warnsdorff") && scratch.read("out/summary.md").contains("Per solve")
    );
}

#[test]
#[ignore = "needs git"]
fn a_program_that_was_built_from_other_source_than_the_checkout_says_so() {
    let scratch = Scratch::new();
    scratch.put("crates/worker/Cargo.toml", "# tourlab-worker");
    for line in ["init --quiet", "add --all", "commit --quiet --message=other"] {
        common::git(&scratch.path(""), line);
    }
    profile(&scratch, "--solver warnsdorff").says("older than the checkout");
    assert!(scratch.read("out/summary.md").contains("older than the checkout"));
}
