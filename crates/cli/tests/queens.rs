//! `tourlab queens`: listing and counting.

mod common;

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use common::{Ran, Scratch};
use serde_json::json;
use tourlab_queens::{SOLVERS, is_solution};

fn run(line: &str) -> Ran {
    Scratch::new().run(line)
}

fn columns(line: &str) -> Vec<u8> {
    line.split(' ').map(|column| column.parse::<u8>().unwrap() - 1).collect()
}

#[test]
fn a_listing_is_whole_and_in_order_on_any_threads() {
    let listing = run("queens 11 --threads 1").exits(0).says("2680 solutions in").stdout;
    let solutions: Vec<_> = listing.lines().map(columns).collect();
    assert_eq!(solutions.len(), 2680);
    assert!(solutions.is_sorted_by(|one, next| one < next));
    assert!(solutions.iter().all(|columns| is_solution(columns)));
    assert_eq!(run("queens 11 --threads 5").exits(0).stdout, listing);
    assert!(run("queens").exits(0).stdout.starts_with("1 5 8 6 3 7 2 4\n"));
    assert_eq!(run("queens 3").exits(0).says("0 solutions").stdout, "");
}

#[test]
fn a_listing_can_be_limited_or_unique() {
    let first = run("queens 32 --limit 1").exits(0).says("the first 1 solution in").stdout;
    let first = columns(first.trim_end());
    assert!(first.len() == 32 && is_solution(&first));
    assert_eq!(run("queens 8 --unique").exits(0).stdout.lines().count(), 12);
    assert_eq!(run("queens 6 --limit 100").exits(0).stdout.lines().count(), 4);
}

#[test]
fn a_listing_in_json_is_one_object_however_it_ends() {
    let whole = run("queens 4 --format json").exits(0).json();
    assert_eq!(whole["solutions"], json!([[2, 4, 1, 3], [3, 1, 4, 2]]));
    assert_eq!((&whole["status"], &whole["count"]), (&json!("count"), &json!(2)));
    assert_eq!(run("queens 2 --format json").exits(0).json()["solutions"], json!([]));
    for (flag, code, status) in [("--limit 3", 0, "limit"), ("--max-nodes 50000", 4, "gave-up")] {
        let cut = run(&format!("queens 14 --format json {flag}")).exits(code).json();
        assert_eq!((&cut["status"], cut.get("count")), (&json!(status), None));
        assert_eq!(cut["listed"], cut["solutions"].as_array().unwrap().len());
    }
}

#[test]
fn boards_are_drawn_as_text_or_as_a_capped_picture() {
    let drawn = run("queens 4 --draw --limit 1").exits(0).stdout;
    assert_eq!(drawn, "2 4 1 3\n. Q . .\n. . . Q\nQ . . .\n. . Q .\n\n");
    let scratch = Scratch::new();
    scratch.run("queens 6 --svg six.svg").exits(0);
    assert_eq!(scratch.read("six.svg").matches("<use").count(), 4 * 6);
    let ran = scratch.run("queens 9 --svg nine.svg").exits(0).says("only the first 100");
    assert_eq!(ran.stdout.lines().count(), 352);
    assert_eq!(scratch.read("nine.svg").matches("<use").count(), 100 * 9);
    scratch.run("queens 4 --svg nowhere/four.svg").exits(2).says("cannot write nowhere/four.svg");
}

#[test]
fn a_listing_ends_quietly_when_its_pipe_closes() {
    let scratch = Scratch::new();
    for flags in ["--threads 1", "--threads 3", "--format json"] {
        let mut command = scratch.command(&format!("queens 20 {flags}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        assert_eq!(Ran::from(child.wait_with_output().unwrap()).exits(0).stderr, "");
    }
}

#[test]
fn a_solver_that_a_listing_does_not_use_is_pointed_out() {
    let ran = run("queens 4 --solver naive").exits(0).says("--solver applies only to --count");
    assert_eq!(ran.stdout, "2 4 1 3\n3 1 4 2\n");
}

#[test]
fn every_solver_prints_the_total_alone() {
    for name in SOLVERS.iter().map(|entry| entry.info.name).chain(["auto"]) {
        for (flags, total) in [("1", "1\n"), ("3", "0\n"), ("10", "724\n"), ("9 --unique", "46\n")]
        {
            let ran = run(&format!("queens {flags} --count --solver {name}")).exits(0);
            assert_eq!(ran.stdout, total, "{name}");
        }
    }
    let count = run("queens 8 --count --solver bitmask --format json").exits(0).json();
    assert_eq!(
        json!([count["status"], count["count"], count["nodes"]]),
        json!(["count", 92, 2056])
    );
    assert!(count["time_ns"].as_u64() >= count["setup_ns"].as_u64().or(Some(u64::MAX)));
}

#[test]
fn a_count_obeys_its_budget() {
    let ran = run("queens 24 --count --timeout 20ms").exits(4).says("ran out of time");
    assert_eq!(ran.stdout, "");
    let cut = run("queens 12 --count --solver bitmask --max-nodes 999 --format json").exits(4);
    let cut = cut.json();
    assert_eq!((&cut["status"], cut.get("count")), (&json!("gave-up"), None));
    assert_eq!(cut["nodes"], 999);
}

#[test]
fn a_long_count_logs_its_progress() {
    let scratch = Scratch::new();
    let mut command = scratch.command("queens 24 --count --threads 1 --timeout 1m");
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut line = String::new();
    BufReader::new(child.stderr.take().unwrap()).read_line(&mut line).unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(line.contains("units) after") && line.contains("left"), "{line}");
}

#[test]
fn an_outside_solver_counts_and_is_checked() {
    let scratch = Scratch::new();
    let reply = r#"{\"status\":\"count\",\"count\":$1,\"nodes\":1,\"time_ns\":1}"#;
    scratch.write("says.sh", format!("while read -r _; do echo \"{reply}\"; done"));
    let count = |flags| scratch.run(&format!("queens 8 --count {flags}"));
    assert_eq!(count("--solver 'exec:sh says.sh 92'").exits(0).stdout, "92\n");
    assert_eq!(count("--solver 'exec:sh says.sh 92' --unique").exits(0).stdout, "12\n");
    assert_eq!(count("--solver 'exec:sh says.sh 91'").exits(1).says("there are 92").stdout, "");
}

#[test]
fn a_fall_back_is_announced_and_labelled() {
    let ran = run("queens 18 --count --solver join:memory=1 --max-nodes 1000 --format json");
    let reply = ran.exits(4).says("within its memory limit, so simd counts").json();
    assert_eq!(json!([reply["solver"], reply["node_unit"]]), json!(["simd", "placement"]));
}

#[test]
fn bad_input_is_refused_in_one_line() {
    for (flags, cause) in [
        ("0", "from 1 to 32"),
        ("33", "from 1 to 32"),
        ("x", "from 1 to 32"),
        ("-1", "from 1 to 32"),
        ("--solver jion", "did you mean join"),
        ("--count --solver jion", "did you mean join"),
        ("--count --limit 1", "cannot be used with"),
        ("--draw --format json", "--draw"),
        ("--shard 0/4", "K from 1 to N"),
        ("--shard 5/4", "K from 1 to N"),
        ("--shard 1/4 --unique", "give --unique to tourlab merge"),
        ("--shard 1/4 --solver exec:true", "exec: solver cannot"),
        ("--count --out file", "--shard"),
    ] {
        run(&format!("queens {flags}")).refuses(cause);
    }
}
