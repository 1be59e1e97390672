//! `exec:` solvers, honest and otherwise.

mod common;

use common::{Scratch, assert_gone, workspace};

/// The only tour of 3x3 without its centre that begins a1, c2.
const RING: &str = r#"["a1","c2","a3","b1","c3","a2","c1","b3"]"#;
const BOARDS: &str = "id,board,blocked\nring,3x3,b2\n";

fn replying(reply: &str) -> String {
    format!("while read -r request; do echo '{reply}'; done")
}

/// Benches `script` beside a good solver, and returns the script's row.
fn bench(scratch: &Scratch, script: &str, exit: i32) -> common::Row {
    scratch.write("boards.csv", BOARDS).write("solver.sh", script);
    let line = "bench --boards boards.csv --solver 'exec:sh solver.sh' --solver naive --runs 1 --timeout 10ms --no-profile --out run";
    scratch.run(line).exits(exit);
    let [script, good] = scratch.rows("run/results.csv").try_into().unwrap();
    assert_eq!(good["status"], "tour", "the run goes on");
    script
}

#[test]
fn an_honest_program_takes_part_in_every_command() {
    let scratch = Scratch::new();
    let row = bench(
        &scratch,
        &replying(&format!(r#"{{"status":"tour","path":{RING},"nodes":8,"time_ns":7}}"#)),
        0,
    );
    assert_eq!((&*row["status"], &*row["nodes"], &*row["time_ns"]), ("tour", "8", "7"));
    scratch
        .run("solve --board 3 --block b2 --solver 'exec:sh solver.sh'")
        .exits(0)
        .says("tour: 8 squares");
    scratch
        .run("solve --board 5 --solver 'exec:sh solver.sh'")
        .exits(1)
        .says("its path is no tour");
    scratch.write("twice.sh", scratch.read("solver.sh").replace(":7", ":14"));
    scratch
        .run(
            "compare 'exec:sh solver.sh' 'exec:sh twice.sh' --boards boards.csv --runs 1 --out run",
        )
        .exits(3);
    let ratio: f64 = scratch.rows("run/comparison.csv")[0]["ratio"].parse().unwrap();
    assert!((ratio - 2.0).abs() < 1e-9, "{ratio}");
}

#[test]
fn a_problem_that_it_cannot_take_is_no_fault() {
    assert_eq!(
        bench(&Scratch::new(), &replying(r#"{"status":"unsupported"}"#), 0)["status"],
        "unsupported"
    );
}

#[test]
fn a_late_answer_is_no_success() {
    let reply = format!(r#"{{"status":"tour","path":{RING},"time_ns":40000000}}"#);
    let row =
        bench(&Scratch::new(), &replying(&reply).replace("do echo", "do sleep 0.05; echo"), 0);
    assert_eq!((&*row["status"], &*row["stopped"]), ("gave-up", "time"));
}

#[test]
fn solve_does_not_take_no_tour_on_trust() {
    let scratch = Scratch::new();
    scratch.write("no.sh", replying(r#"{"status":"no-tour","time_ns":1}"#));
    scratch.run("solve --solver 'exec:sh no.sh'").exits(1).says("but a tour exists");
    scratch.run("solve --board 4 --solver 'exec:sh no.sh'").exits(0).says("no-tour");
}

#[test]
fn each_misdeed_becomes_a_row_that_names_it() {
    let tour = |rest: &str| replying(&format!(r#"{{"status":"tour","path":{RING}{rest}}}"#));
    for (script, status, cause) in [
        (
            replying(r#"{"status":"tour","path":["a1","b1"],"time_ns":1}"#),
            "wrong",
            "a1 to b1 is not a knight's move",
        ),
        (
            replying(r#"{"status":"gave-up","path":["a1","a1"],"time_ns":1}"#),
            "wrong",
            "longest path is illegal",
        ),
        (replying(r#"{"status":"no-tour","time_ns":1}"#), "wrong", "claims no-tour"),
        (replying(r#"{"status":"count","count":2,"time_ns":1}"#), "wrong", "asked for a tour"),
        (tour(r#","time_ns":999000000000"#), "wrong", "ns passed"),
        (tour(""), "error", "no time_ns"),
        (replying("hello there"), "error", "printed junk"),
        ("echo broken >&2; exit 9".to_owned(), "error", "exit status: 9: broken"),
        ("(echo panicked at a; echo too far; seq 5000) >&2; exit 9".to_owned(), "error", "too far"),
        ("kill -SEGV $$".to_owned(), "error", "SEGV|139|Segmentation"),
        ("cat /dev/zero".to_owned(), "error", "flooded its output"),
        ("cat /dev/zero >&2".to_owned(), "error", "flooded its standard error"),
        (r#"yes '{"status":"unsupported"}'"#.to_owned(), "error", "more than one reply"),
    ] {
        let row = bench(&Scratch::new(), &script, 1);
        assert_eq!((&*row["status"], &*row["time_ns"]), (status, ""), "{script}: {row:?}");
        assert!(cause.split('|').any(|cause| row["detail"].contains(cause)), "{script}: {row:?}");
    }
}

#[test]
fn a_hang_is_cut_short_and_no_child_is_left_behind() {
    let scratch = Scratch::new();
    let row =
        bench(&scratch, "sleep 99 & echo $! > child\nsetsid sleep 99 & echo $! > daemon\nwait", 1);
    assert!(row["status"] == "error" && row["detail"].starts_with("hung"), "{row:?}");
    assert_gone(&scratch.read("child"));
    assert_gone(&scratch.read("daemon"));
}

#[test]
#[ignore = "needs python3 and a C++ compiler"]
fn the_examples_place_the_same_nodes_as_naive() {
    let scratch = Scratch::new();
    std::os::unix::fs::symlink(workspace().join("scripts"), scratch.path("scripts")).unwrap();
    scratch.write(
        "boards.csv",
        "board,blocked,start,closed\n5x5,,c3,\n4x4,,,\n30x3,ab2 c3,ad1,\n3x3,b2,,true\n",
    );
    scratch
        .run("bench --suite languages --boards boards.csv --max-nodes 20000 --runs 1 --no-profile --out run")
        .exits(0);
    let rows = scratch.rows("run/results.csv");
    assert_eq!(rows.len(), 12);
    for languages in rows.chunks(3) {
        let outcomes: Vec<_> = languages
            .iter()
            .map(|row| (&row["status"], &row["nodes"], &row["path_length"]))
            .collect();
        assert_eq!(outcomes, [outcomes[0]; 3]);
    }
}
