//! `tourlab tune`, on tiny sets.

mod common;

use std::collections::HashSet;
use std::fs;
use std::process::{Child, Stdio};
use std::time::Duration;

use common::{Ran, Row, Scratch, workspace};
use rustix::process::{Pid, Signal, kill_process};

const TINY: &str = "tune --board 8 --density 3-10 --count 12";

/// The trials without their times, which are all that may differ between two runs.
fn trials(scratch: &Scratch, run: &str) -> Vec<Row> {
    let mut rows = scratch.rows(&format!("{run}/trials.csv"));
    rows.iter_mut().for_each(|row| drop(row.remove("time_ns")));
    rows
}

fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap()
}

/// Starts a run without end, and returns once it has saved `wanted` trials.
fn begun(scratch: &Scratch, wanted: usize) -> Child {
    let mut command = scratch.command(&format!("{TINY} --trials 10000 --out run"));
    let mut run = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    // The file is missing for a moment whenever it is replaced. Its first line is the header.
    let saved = || fs::read_to_string(scratch.path("run/trials.csv")).unwrap_or_default();
    while saved().lines().count() <= wanted {
        assert_eq!(run.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(5));
    }
    run
}

#[test]
fn a_real_gain_is_found_and_bench_bears_out_its_figures() {
    // The default weights suit a radius of 1 badly.
    let (scratch, solver) = (Scratch::new(), "hybrid:radius=1");
    let flags = "--board 12 --density 10-14 --count 80 --held-out 400 --max-nodes 300 --trials 15";
    let ran = scratch.run(&format!("tune {flags} --solver {solver} --out run")).exits(0);
    let ran = ran.says("Better: the winner beats the default on 400 held-out boards");
    let spec = ran.stdout.lines().last().unwrap().strip_prefix("Use: --solver ").unwrap();
    assert!(spec.starts_with("hybrid:radius=1:weights="), "{spec}");
    assert!(trials(&scratch, "run").iter().any(|trial| number(trial, "boards") < 80.0));
    assert!(scratch.read("run/summary.md").contains(spec));
    assert_eq!(scratch.read("run/index.html").matches("<svg").count(), 2);
    assert!(scratch.read("run/plots/weights.svg").contains("winner"));

    let held_out = scratch.read("run/held_out.csv");
    scratch.write("some.csv", Vec::from_iter(held_out.lines().take(9)).join("\n"));
    let flags = "--boards some.csv --max-nodes 300 --runs 1 --no-profile --out bench";
    scratch.run(&format!("bench {flags} --solver {solver} --solver {spec}")).exits(0);
    let (boards, results) = (scratch.rows("some.csv"), scratch.rows("bench/results.csv"));
    assert_eq!(results.len(), 16);
    for row in results {
        let board = boards.iter().find(|board| board["id"] == row["case"]).unwrap();
        let side = if row["solver"] == solver { "default_cost" } else { "tuned_cost" };
        let cost = if row["status"] == "tour" { number(&row, "nodes") } else { 3000.0 };
        assert_eq!(number(board, side), cost);
    }
}

#[test]
fn when_weights_change_nothing_it_keeps_the_default() {
    let scratch = Scratch::new();
    let solver = "hybrid:static=off:memory=off:radius=1";
    let ran = scratch.run(&format!("{TINY} --trials 4 --solver {solver}")).exits(0);
    ran.says("No better").says(&format!("Keep the default: --solver {solver}:weights=0.3,0.5,0.2"));
}

#[test]
fn the_timed_objectives_penalise_a_missed_deadline() {
    let scratch = Scratch::new();
    for (objective, score) in [("time", 10.0), ("success", 1.0)] {
        let line = format!("{TINY} --trials 2 --objective {objective}");
        let missed = format!("{line} --deadline 1ns --max-nodes 9999 --out missed-{objective}");
        scratch.run(&missed).exits(0).says("0 of 12 (0%)");
        assert_eq!(number(&trials(&scratch, &format!("missed-{objective}"))[0], "score"), score);

        scratch.run(&format!("{line} --deadline 1m --out {objective}")).exits(0).says("12 of 12");
        assert_eq!(trials(&scratch, objective)[0]["failures"], "0");
    }
}

#[test]
fn success_within_the_deadline_is_not_held_to_the_cap_on_nodes() {
    let scratch = Scratch::new();
    let line = format!("{TINY} --trials 1 --max-nodes 5 --deadline 1m --out run");
    scratch.run(&line).exits(0).says("12 of 12 (100%)");
    assert_eq!(scratch.json("run/tuning.json")["held_out"]["default"]["score"], 50.0);
}

#[test]
fn interrupted_killed_and_extended_it_makes_the_trials_of_an_unbroken_run() {
    let scratch = Scratch::new();
    let run = begun(&scratch, 5);
    scratch.run(&format!("{TINY} --out run")).refuses("another tourlab run is writing there");
    kill_process(Pid::from_child(&run), Signal::INT).unwrap();
    Ran::from(run.wait_with_output().unwrap()).exits(130).says("to resume");
    assert!(scratch.read("run/index.html").contains("Incomplete"));

    let mut run = begun(&scratch, trials(&scratch, "run").len() + 10);
    run.kill().unwrap();
    run.wait().unwrap();
    let done = trials(&scratch, "run").len();
    let finish = |out: &str, trials: usize| {
        scratch.run(&format!("{TINY} --trials {trials} --out {out}")).exits(0)
    };
    finish("run", done + 3);
    finish("run", done + 6).says(&format!("trials {} to", done + 3));
    finish("unbroken", done + 6);
    assert_eq!(trials(&scratch, "run"), trials(&scratch, "unbroken"));

    // With nothing left to do, nothing is measured again.
    let before = scratch.read("run/tuning.json");
    assert!(!finish("run", 2).stderr.contains("comparing"));
    assert_eq!(scratch.read("run/tuning.json"), before);
}

fn with_fixture() -> (Scratch, &'static str) {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("run")).unwrap();
    for file in fs::read_dir(workspace().join("crates/cli/tests/fixtures/tuning-v1")).unwrap() {
        let file = file.unwrap();
        fs::copy(file.path(), scratch.path("run").join(file.file_name())).unwrap();
    }
    (scratch, "tune --board 8 --density 3-10 --count 12 --trials 5 --out run")
}

#[test]
fn a_version_1_run_resumes() {
    let (scratch, line) = with_fixture();
    let load = || tourlab_records::tuning::Tuning::load(&scratch.path("run")).unwrap().trials;
    let saved = load();
    scratch.run(line).exits(0).says("trials 3 to 4").says("Resumed by another build");
    let trials = load();
    assert_eq!((&trials[..3], trials.len(), trials[0].nodes), (&saved[..], 5, 895));
    scratch.run("report run --out copy").exits(0).says("held-out boards");
    assert_eq!(scratch.files("copy"), scratch.files("run"));
}

#[test]
fn other_settings_other_boards_and_damage_are_refused_and_nothing_is_lost() {
    let (scratch, line) = with_fixture();
    let saved = scratch.read("run/tuning.json");
    for (flags, cause) in [
        ("--seed 1", "--seed 0, not 1"),
        ("--objective time", "--objective nodes, not time"),
        ("--solver hybrid:radius=1", "--solver hybrid, not hybrid:radius=1"),
        ("--sampler random", "--sampler tpe, not random"),
        ("--deadline 1s", "--deadline 100ms, not 1s"),
        ("--max-nodes 7", "--max-nodes 32000, not 7"),
        ("--tours closed", "other boards (12 to train on and 12 held out, 8x8 scatter, 3% to 10%"),
        ("--held-out 13", "other boards"),
    ] {
        scratch.run(&format!("{line} {flags}")).refuses(cause);
    }
    assert_eq!(scratch.read("run/tuning.json"), saved);
    for (text, cause) in [
        (saved.replace("\"format_version\": 1", "\"format_version\": 2"), "version 2 is newer"),
        (saved.replace("\"trial\": 1", "\"trial\": 7"), "trial 1 is missing or damaged"),
        (saved[..saved.len() / 2].to_owned(), "tuning.json: EOF"),
    ] {
        scratch.write("run/tuning.json", &text).run(line).refuses(cause);
        assert_eq!(scratch.read("run/tuning.json"), text);
    }
}

#[test]
fn files_of_others_are_never_replaced() {
    for name in ["trials.csv", "held_out.csv", "index.html", "plots/weights.svg", "tuning.json"] {
        let scratch = Scratch::new();
        fs::create_dir(scratch.path("plots")).unwrap();
        scratch.write(name, "mine").run(&format!("{TINY} --out .")).refuses(name);
        assert_eq!(scratch.read(name), "mine");
    }
    let scratch = Scratch::new();
    scratch.run("bench --solver warnsdorff --runs 1 --no-profile --out run").exits(0);
    scratch.run(&format!("{TINY} --out run")).refuses("it holds the run of a suite");
}

#[test]
fn a_board_set_loses_its_twins_and_splits_alike_in_any_order() {
    let scratch = Scratch::new();
    // The 36 starts are six problems, turned and mirrored, and 4x4 has no tour.
    let starts = (0..36).map(|start| format!("6,\"{},{}\"\n", start % 6, start / 6));
    scratch.write("set.csv", format!("board,start\n4,a1\n{}", String::from_iter(starts)));
    let ran = scratch.run("tune --boards set.csv --trials 2 --out run").exits(0);
    ran.says("4 training boards").says("no tour: 1 of").says("twins of others: 30 of");
    assert_eq!(scratch.rows("run/held_out.csv").len(), 2);

    let held_out = |name: &str, sizes: &str, seed: u32| -> HashSet<_> {
        scratch.write("set.csv", format!("board\n{}", sizes.replace(' ', "\n")));
        scratch
            .run(&format!("tune --boards set.csv --trials 1 --seed {seed} --out {name}"))
            .exits(0);
        let rows = scratch.rows(&format!("{name}/held_out.csv"));
        rows.iter().map(|row| row["board"].clone()).collect()
    };
    let first = held_out("first", "5 6 7 8 9 10 11", 0);
    assert_eq!(held_out("first", "11 10 9 8 7 6 5", 0), first);
    assert_ne!(held_out("other", "5 6 7 8 9 10 11", 1), first);
}

#[test]
fn a_wrong_answer_ends_the_run() {
    let scratch = Scratch::new();
    scratch.write("liar.sh", r#""$@" | sed -u 's/"path":\["[a-z0-9]*",/"path":[/'"#);
    let runner = std::env::var("TOURLAB_WORKER_RUNNER").unwrap_or_default();
    let mut command = scratch.command(&format!("{TINY} --out run"));
    command.env("TOURLAB_WORKER_RUNNER", format!("sh liar.sh {runner}"));
    let ran = Ran::from(command.output().unwrap()).exits(1).says("on board-1 is wrong");
    assert!(!ran.stdout.contains("--solver") && trials(&scratch, "run").is_empty());
}

#[test]
fn bad_input_is_refused_before_any_folder_is_made() {
    let scratch = Scratch::new();
    scratch.write("one.csv", "board\n8\n8\n").write("king.csv", "board,moves\n8,\n8,king\n");
    for (flags, cause) in [
        ("--solver naive", "not a solver with weights to tune; choose from hybrid, atomic"),
        ("--solver hybrid:weights=1,1,1", "leave them out"),
        ("--solver hybrid:raech=off --count 1", "did you mean reach?"),
        ("--objective speed", "nodes, time, success"),
        ("--trials 0", "--trials"),
        ("--deadline 0s", "--deadline must be above 0"),
        ("--boards one.csv", "one.csv: its different boards with a tour number 1"),
        ("--boards king.csv", "king.csv: board-2 is not a knight's tour"),
        ("--boards one.csv --board 8", "cannot be used with"),
        ("--board 6 --density 0", "not 2000 different solvable boards"),
    ] {
        scratch.run(&format!("tune {flags}")).refuses(cause);
    }
    assert!(!scratch.path("reports").exists());
}
