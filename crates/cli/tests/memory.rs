//! Running out of memory is an answer with a reason, and never an abort.

mod common;

use common::{Ran, Scratch, under};

/// Runs `line` with `mebibytes` to allocate. Unlike `ulimit -v`, this limit leaves out the
/// program's own code, whose size depends on the build.
fn run_within(scratch: &Scratch, mebibytes: u32, line: &str) -> Ran {
    let script = format!("ulimit -d {}; exec \"$@\"", mebibytes * 1024);
    under(&["sh", "-c", &script, "sh"], &scratch.command(line)).output().unwrap().into()
}

#[test]
fn frontier_keeps_within_the_limit_of_its_process() {
    let ran = run_within(&Scratch::new(), 40, "solve --closed --count --threads 2 --format json");
    assert_eq!(ran.exits(4).says("frontier would outgrow its").json()["status"], "gave-up");
}

#[test]
fn whatever_else_runs_out_gives_up_in_the_format_that_was_asked_for() {
    let scratch = Scratch::new();
    scratch.write("large.col", "p edge 1000000 0\n").write("tour", "1 2");
    for line in [
        "solve --closed --count --threads 2 --solver frontier:memory=9000",
        "solve --graph large.col",
        "solve --board 4096 --closed",
        "solve --board 2000 --moves zebra",
        "solve --board 1000 --solver hybrid",
        "verify --graph large.col tour",
        "route --graph large.col --from 1 --to 2",
    ] {
        run_within(&scratch, 16, line).exits(4).says("gave-up: it ran out of memory");
    }
    let ran = run_within(&scratch, 16, "solve --graph large.col --format json");
    assert_eq!(ran.exits(4).says("out of memory").json()["status"], "gave-up");
    run_within(&scratch, 16, "bench --graph large.col")
        .exits(1)
        .says("error: it ran out of memory");
}

#[test]
fn naive_says_that_its_stack_does_not_fit() {
    let ran = run_within(&Scratch::new(), 40, "solve --board 300 --solver naive --max-nodes 9");
    ran.exits(4).says("no memory for naive's stack");
}

#[test]
fn queens_are_counted_without_tables_that_would_not_fit() {
    let ran = run_within(&Scratch::new(), 40, "queens 21 --count --threads 1 --max-nodes 1000");
    ran.exits(4).says("so simd counts");
}
