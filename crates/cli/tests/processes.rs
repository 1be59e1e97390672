//! Simulated counts belong to the program, whatever starts it and whatever it starts.

mod common;

use std::process::Command;

use common::{Ran, Row, Scratch};

/// It walks over 256 KiB, and then does what `THEN` says.
const WALK: &str = r#"
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
static volatile char data[256 << 10];
int main(int count, char **words) {
    for (int lap = 0; lap < 40; lap++) for (long at = 0; at < sizeof data; at += 64) data[at]++;
    THEN;
}"#;
const FORKS: &str = "for (int child = 0; child < 4; child++) { if (!fork()) _exit(0); wait(0); }";
const CACHES: [&str; 3] = ["--D1=32768,8,64", "--I1=32768,8,64", "--LL=1048576,8,64"];

fn compile(scratch: &Scratch, then: &str, flags: &str) {
    scratch.compile_c(&WALK.replace("THEN", then), flags);
}

fn bench(scratch: &Scratch, command: &str) -> Ran {
    let line = format!("bench --solver 'run:{command}' --runs 1 --cache-model zen4 --out out");
    scratch.run(&line).exits(0)
}

fn counter(scratch: &Scratch, event: &str) -> Row {
    let rows = scratch.rows("out/counters.csv");
    let is_it = |row: &Row| row["event"] == event && row["source"] != "hardware";
    rows.into_iter().rfind(is_it).unwrap()
}

fn count(scratch: &Scratch, event: &str) -> f64 {
    let row = counter(scratch, event);
    row["value"].parse().unwrap_or_else(|_| panic!("{row:?}"))
}

/// Cachegrind's instructions and L1D misses for the first process of `program`, on zen4's caches.
fn by_cachegrind(scratch: &Scratch, program: &str) -> [f64; 2] {
    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--tool=cachegrind", "--cache-sim=yes", "--child-silent-after-fork=yes"]);
    valgrind.args(CACHES).arg(program).current_dir(scratch.path(""));
    let summary = Ran::from(valgrind.output().unwrap()).exits(0).stderr.replace(',', "");
    let words = Vec::from_iter(summary.split_whitespace());
    [["I", "refs:"], ["D1", "misses:"]].map(|title| {
        words.windows(3).find(|three| three[..2] == title).unwrap()[2].parse().unwrap()
    })
}

#[track_caller]
fn assert_within_a_percent(scratch: &Scratch, command: &str, expected: [f64; 2]) {
    let counted = ["instructions", "l1d-misses"].map(|event| count(scratch, event));
    println!("{command}: {counted:?}, and by cachegrind {expected:?}");
    for (counted, expected) in counted.into_iter().zip(expected) {
        assert!((counted / expected - 1.0).abs() < 0.01, "{command}: {counted} and {expected}");
    }
}

#[test]
#[ignore = "needs valgrind and a C compiler"]
fn a_wrapper_script_is_shown_and_left_out() {
    let scratch = Scratch::new();
    compile(&scratch, "", "-o walk");
    scratch.put_script("wrapper", r#"cd "$(dirname "$0")" && ./walk && echo done"#);
    let ran = bench(&scratch, "./wrapper");
    ran.says("Simulated counts by program")
        .says("that the dynamic loader or other processes touch");
    assert_within_a_percent(&scratch, "./wrapper", by_cachegrind(&scratch, "./walk"));

    let processes = scratch.rows("out/processes.csv");
    assert!(processes.iter().any(|row| row["program"] == "dirname"), "{processes:?}");
    assert!(processes.iter().all(|row| (row["counted"] == "true") == (row["program"] == "walk")));

    // All of it fits L2, so each line that is touched misses there once.
    let set = &scratch.rows("out/working_sets.csv")[0];
    let [own, other] = ["touched_bytes", "other_bytes"].map(|it| set[it].parse::<f64>().unwrap());
    assert!((own / 262_144.0 - 1.0).abs() < 0.05, "{set:?}");
    assert!(((own + other) / 64.0 / count(&scratch, "llc-misses") - 1.0).abs() < 0.01, "{set:?}");
}

#[test]
#[cfg(target_arch = "x86_64")]
#[ignore = "needs valgrind, a C compiler and a static C library"]
fn forks_count_nothing_twice_with_or_without_symbols() {
    let scratch = Scratch::new();
    for flags in ["-static -o walk", "-static -s -o walk"] {
        compile(&scratch, FORKS, flags);
        bench(&scratch, "./walk");
        assert_within_a_percent(&scratch, flags, by_cachegrind(&scratch, "./walk"));
        assert_eq!(scratch.rows("out/processes.csv").len(), 5);
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
#[ignore = "needs valgrind, a C compiler and a static C library"]
fn a_stripped_program_keeps_its_counts_across_a_chain_of_execs() {
    let scratch = Scratch::new();
    compile(
        &scratch,
        "if (count > 1) { words[1] = words[0]; execv(words[0], words + 1); }",
        "-static -s -o walk",
    );
    let thrice = by_cachegrind(&scratch, "./walk").map(|once| 3.0 * once);
    bench(&scratch, "./walk again again");
    assert_within_a_percent(&scratch, "three execs", thrice);
}

#[test]
#[ignore = "needs valgrind and a C compiler"]
fn a_process_that_cannot_be_counted_apart_gives_no_figure() {
    let scratch = Scratch::new();
    for (then, cause) in [
        ("if (!syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0)) _exit(0); wait(0)", "cannot count apart"),
        (
            "int child = fork(); if (!child) pause(); usleep(50000); kill(child, SIGKILL); wait(0)",
            "was killed",
        ),
    ] {
        compile(&scratch, then, "-o walk");
        bench(&scratch, "./walk").says(cause);
        let row = counter(&scratch, "instructions");
        assert_eq!([&row["source"], &row["value"]], ["unavailable", ""]);
    }
}

#[cfg(target_arch = "x86_64")]
const CHOOSES_VECTORS: &str = r#"
__attribute__((noipa, target("avx512f"))) void wide(void) {
    for (long lap = 0; lap < 3000000; lap++) __asm__ volatile("vpmulld %%zmm0, %%zmm0, %%zmm0" ::: "xmm0");
}
int main(int count, char **words) {
    if (count > 1 && __builtin_cpu_supports("avx512f")) wide();
    else for (volatile long lap = 0; lap < 1000000; lap++) {}
}"#;

#[test]
#[cfg(target_arch = "x86_64")]
#[ignore = "needs valgrind, perf events and a C compiler"]
fn a_program_that_picks_avx_512_gets_no_estimate_of_its_ipc() {
    let scratch = Scratch::new();
    scratch.compile_c(CHOOSES_VECTORS, "-static -o mine");
    let is_wide = std::arch::is_x86_feature_detected!("avx512f");
    for (command, has_figure) in [("./mine", true), ("./mine wide", !is_wide)] {
        bench(&scratch, command);
        let rows = scratch.rows("out/counters.csv");
        let ipc = rows.iter().find(|row| row["event"] == "estimated-instructions-per-cycle");
        if rows.iter().any(|row| row["event"] == "cycles" && row["source"] == "hardware") {
            return assert_eq!(ipc, None, "with a PMU nothing is estimated");
        }
        let ipc = ipc.unwrap();
        assert_eq!(!ipc["value"].is_empty(), has_figure, "{ipc:?}");
        assert_eq!(!ipc["advice"].contains("it uses AVX-512"), has_figure, "{ipc:?}");
    }
}

/// Under Callgrind it would run for days. It notes its ID, and after its first laps it never misses.
const ENDLESS_IF_SIMULATED: &str = r#"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static volatile char data[256 << 10];
int main(void) {
    for (int lap = 0; lap < 40; lap++) for (long at = 0; at < sizeof data; at += 64) data[at]++;
    const char *preloaded = getenv("LD_PRELOAD");
    if (!preloaded || !strstr(preloaded, "vgpreload")) return 0;
    FILE *pid = fopen("pid", "w"); fprintf(pid, "%d", getpid()); fclose(pid);
    for (;;) data[0]++;
}"#;

#[test]
#[ignore = "needs valgrind and a C compiler"]
fn the_first_part_of_a_long_program_is_simulated_and_marked() {
    let scratch = Scratch::new();
    scratch.compile_c(ENDLESS_IF_SIMULATED, "-o long");
    let flags = "--runs 1 --cache-model zen4 --simulate-first 10 --out out";
    let ran = scratch.run(&format!("bench --solver 'run:./long; true' {flags}")).exits(0);
    let ran = ran.says("of 10 million instructions").says("only the first part of a solve");
    ran.says("KiB in its first 10,").says("L1D misses: source.c:8");
    common::assert_gone(&scratch.read("pid"));

    let instructions = count(&scratch, "instructions");
    assert!((10e6..11e6).contains(&instructions), "{instructions}");
    assert_eq!(counter(&scratch, "l1d-misses")["first_instructions"], instructions.to_string());
    assert!((count(&scratch, "l1d-misses") / (40.0 * 4096.0) - 1.0).abs() < 0.02);
    let rows = scratch.rows("out/counters.csv");
    assert!(rows.iter().all(|row| !row["event"].ends_with("per-cycle") || row["value"].is_empty()));
}
