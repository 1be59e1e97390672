//! A verb keeps to its budget, and costs no finished work.

use rustix::process::Signal;

use crate::common::{Scratch, signal, under};

const QUICK: &str = "bench --case 8x8 --runs 1 --no-profile --out run --solver exact";
const STALL: &str = "--solver 'exec:echo > began; sleep 600'";

#[test]
fn a_hang_up_keeps_the_finished_rows_unless_it_is_ignored() {
    // If these tests run under nohup, their children would ignore the signal too. A handler is not
    // inherited, so with one they start with the default.
    signal_hook::flag::register(Signal::HUP.as_raw(), Default::default()).unwrap();
    let scratch = Scratch::new();
    let mut bench = scratch.start(&format!("{QUICK} {STALL}"));
    scratch.await_file("began", &mut bench);
    signal(bench, Signal::HUP).exits(130);
    assert_eq!(scratch.rows("run/results.csv").len(), 1);

    let hangs_up = "--solver 'exec:kill -HUP $PPID; while read -r _; do cat reply; done'";
    scratch.write("reply", "{\"status\":\"unsupported\"}\n");
    let mut command = under(&["nohup"], &scratch.command(&format!("{QUICK} {hangs_up}")));
    assert_eq!(command.output().unwrap().status.code(), Some(0));
}

#[test]
fn an_unfinished_run_does_not_replace_a_finished_one() {
    let scratch = Scratch::new();
    scratch.run(&format!("{QUICK} --solver warnsdorff")).exits(0);
    let before = scratch.read("run/results.csv");
    let mut bench = scratch.start(&format!("{QUICK} {STALL}"));
    scratch.await_file("began", &mut bench);
    signal(bench, Signal::INT).exits(130).says("the finished run in run is as it was");
    assert_eq!(scratch.read("run/results.csv"), before);
    let kept = scratch.list("run").into_iter().find(|name| name.ends_with("-incomplete")).unwrap();
    assert_eq!(scratch.rows(&format!("run/{kept}/results.csv")).len(), 1);
}

#[test]
fn a_picture_does_not_replace_its_board() {
    let scratch = Scratch::new();
    scratch.write("d", "....\n....\nS...\n");
    std::os::unix::fs::symlink("d", scratch.path("link")).unwrap();
    scratch.run("solve --board-file d --svg ./d").refuses("it is the input");
    scratch.run("route --board-file d --to b3 --svg link").refuses("it is the input");
    assert_eq!(scratch.read("d"), "....\n....\nS...\n");
}

#[test]
fn a_table_that_is_cut_at_the_end_of_a_row_is_named() {
    for file in ["run/summary.csv", "run/results.csv"] {
        let scratch = Scratch::new();
        scratch.run(&format!("{QUICK} --solver warnsdorff")).exits(0);
        scratch.write(file, String::from_iter(scratch.read(file).split_inclusive('\n').take(2)));
        scratch.run("report run").refuses(&format!("{file}: it has lost rows"));
    }
}

#[test]
fn a_search_for_solvable_boards_ends_where_there_are_none() {
    let ran = Scratch::new().run("generate scatter --board 300 --density 30 --count 1 --solvable");
    ran.exits(2).says("such boards running had no tour");
}

#[test]
fn solving_from_every_start_shows_how_far_it_is() {
    let ran =
        Scratch::new().run("solve --board 8 --start all --solver naive --count --timeout 40ms");
    ran.exits(4).says(" of 64 starts after ");
}

#[test]
#[ignore = "needs valgrind"]
fn neither_the_oracle_nor_a_simulation_goes_far_beyond_the_timeout() {
    let scratch = Scratch::new();
    scratch.write("set.csv", "board,closed,moves\n30,true,knight/knight/king\n");
    let flags = "--solver general --timeout 1ms --runs 1 --cache-model zen3 --out run";
    scratch.run(&format!("bench --boards set.csv {flags}")).exits(0);
    assert!(scratch.json("run/run.json")["cases"][0]["expect"].is_null());
    let counters = scratch.rows("run/counters.csv");
    let simulated = counters.iter().find(|row| row["source"] == "simulated").unwrap();
    assert!(simulated["nodes"].parse::<u64>().unwrap() < 1_000_000, "{simulated:?}");
}
