//! Working sets, and what the lab says when it cannot simulate.

mod common;

use common::{Ran, Scratch};

const WALK: &str = r#"
#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words) {
    long bytes = 0;
    if (fscanf(fopen(words[1], "r"), "%ld", &bytes) != 1) return 1;
    volatile char *data = malloc(bytes);
    for (long lap = 0; lap < (32 << 20) / bytes; lap++)
        for (long at = 0; at < bytes; at += 64) data[at] = 1;
}"#;

#[test]
#[ignore = "needs valgrind and a C compiler"]
fn a_walk_is_placed_in_the_level_that_holds_it() {
    let scratch = Scratch::new();
    scratch.compile_c(WALK, "-o walk");
    let walks =
        [("a.txt", 16 << 10, "L1"), ("b.txt", 256 << 10, "L2"), ("c.txt", 8 << 20, "beyond-L2")];
    for (input, bytes, _) in walks {
        scratch.write(input, bytes.to_string());
    }
    let models = "--cache-model graviton3 --cache-model zen3";
    let line = format!(
        "bench --solver 'run:./walk {{input}}' --input '*.txt' --runs 1 {models} --out out"
    );
    let ran = scratch.run(&line).exits(0).says("which fits L1").says("so it needs L3 or memory");
    ran.says("L1D 64K 4-way, L1I 64K 4-way, L2 1M 8-way").says("L1D misses: source.c:9");
    assert!(scratch.read("out/summary.md").contains("L2 512K 8-way"));

    let (rows, curves) =
        (scratch.rows("out/working_sets.csv"), scratch.rows("out/miss_curves.csv"));
    assert_eq!(rows.len(), 6);
    for (input, bytes, level) in walks {
        for row in rows.iter().filter(|row| row["case"] == input) {
            let touched: i64 = row["touched_bytes"].parse().unwrap();
            assert!(row["level"] == level && (touched - bytes).abs() < 12 << 10, "{row:?}");
        }
    }
    let mpki = |size: &str| -> f64 {
        let is_it = |row: &&common::Row| row["case"] == "b.txt" && row["cache_bytes"] == size;
        curves.iter().find(is_it).unwrap()["mpki"].parse().unwrap()
    };
    assert!(mpki("131072") > 20.0 * mpki("524288"));
    assert!(scratch.list("out/plots").iter().any(|name| name.starts_with("misses-by-cache-size")));
}

const WORK_THEN: &str = r#"
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
int main(int count, char **words) {
    for (volatile long lap = 0; lap < 2000000; lap++) {}
    if (*words[1] == 'f' && fork()) wait(0);
    if (*words[1] == 's') return system(":");
    if (*words[1] == 'e') execl("/bin/true", "true", (char *)0);
    if (*words[1] == 'c') execlp("env", "env", "true", (char *)0);
}"#;

#[test]
#[ignore = "needs valgrind and a C compiler"]
fn work_is_counted_once_whatever_processes_follow_it() {
    let scratch = Scratch::new();
    scratch.compile_c(WORK_THEN, "-o work");
    let solvers =
        ["none", "fork", "system", "exec", "chain"].map(|it| format!("--solver 'run:./work {it}'"));
    scratch
        .run(&format!("bench {} --runs 1 --cache-model zen3 --out out", solvers.join(" ")))
        .exits(0);
    let mut rows = scratch.rows("out/counters.csv");
    rows.retain(|row| row["event"] == "instructions" && row["source"] == "simulated");
    let counts: Vec<f64> = rows.iter().map(|row| row["value"].parse().unwrap()).collect();
    assert_eq!(counts.len(), 5);
    assert!(counts.iter().all(|count| (count / counts[0] - 1.0).abs() < 0.1), "{counts:?}");
}

#[test]
#[ignore = "needs valgrind"]
fn a_profile_says_whether_a_search_fits() {
    let scratch = Scratch::new();
    let line =
        "profile --solver warnsdorff --board 40 --cache-model l1d=4K/4 --duration 1s --out out";
    scratch.run(line).exits(0).says("× L1, and fits L2");
}

#[test]
#[cfg(target_arch = "x86_64")]
#[ignore = "needs valgrind and a C compiler"]
fn an_instruction_that_valgrind_lacks_is_not_laid_at_the_door_of_the_solver() {
    let scratch = Scratch::new();
    let program = r#"int main(void) { char table[1] = {0}; int at = 0;
        __asm__ volatile("xlatb" : "+a"(at) : "b"(table) : "memory"); }"#;
    scratch.compile_c(program, "-o rare");
    let ran =
        scratch.run("bench --solver run:./rare --runs 1 --cache-model zen3 --out out").exits(0);
    let ran = ran.says("valgrind cannot run one of the program's instructions");
    assert!(!ran.stdout.contains("failed"), "{}", ran.stdout);
}

#[test]
#[ignore = "needs valgrind"]
fn without_a_temporary_folder_only_the_simulation_is_lost() {
    let scratch = Scratch::new();
    let mut bench =
        scratch.command("bench --board 6 --solver warnsdorff --cache-model zen3 --out out");
    Ran::from(bench.env("TMPDIR", scratch.path("absent")).output().unwrap())
        .exits(0)
        .says("set TMPDIR");
    assert_eq!(scratch.rows("out/results.csv").len(), 3);
    let doctor = scratch.command("doctor").env("TMPDIR", scratch.path("absent")).output();
    Ran::from(doctor.unwrap()).says("set TMPDIR");
}
