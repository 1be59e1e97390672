//! Comparisons whose verdict could mislead.

mod common;

use common::Scratch;

const QUIET: &str = "--no-profile --out run";

fn counting(count: u32) -> String {
    format!(
        r#"while read -r _; do echo '{{"status":"count","count":{count},"time_ns":1000}}'; done"#
    )
}

/// A board without a closed tour, and a program that takes `$1` seconds to say so and claims 1 µs.
fn with_underreporter() -> Scratch {
    let scratch = Scratch::new();
    let script =
        r#"while read -r _; do sleep "$1"; echo '{"status":"no-tour","time_ns":1000}'; done"#;
    scratch.write("odd.csv", "board,closed\n5x5,true\n").write("slow.sh", script);
    scratch
}

#[test]
fn losses_that_three_seeds_could_explain_get_more_seeds() {
    let scratch = Scratch::new();
    let boards = "id,board,blocked,start,closed,expect\n\
                  first,10x10,a5 d5 c6 c7 i7 g8,e1,true,tour\n\
                  second,10x10,e1 a2 d2 b4 j4 e8 f9 e10,d1,true,tour\n";
    scratch.write("lost.csv", boards);
    for time in ["", "--max-time 0s"] {
        let line = format!("compare exact warnsdorff --boards lost.csv {time} {QUIET}");
        scratch.run(&line).exits(3).says("warnsdorff succeeds less often");
    }
}

#[test]
fn a_figure_that_was_not_measured_or_is_of_another_kind_is_not_level() {
    let scratch = Scratch::new();
    scratch.write("nine.csv", "board\n9x9\n");
    scratch
        .run(&format!("compare hybrid naive --boards nine.csv --max-nodes 1000 {QUIET}"))
        .exits(3);
    let rule = &scratch.json("run/comparison.json")["solvers"][0]["acceptance"];
    assert_eq!([&rule["success_rate"], &rule["nodes"]], ["worse", "not measured"]);
    assert_ne!(rule["time"], "level");

    scratch.run(&format!("compare hybrid exact --case 8x8 --runs 1 --max-time 0s {QUIET}"));
    let rule = &scratch.json("run/comparison.json")["solvers"][0]["acceptance"];
    assert_eq!(rule["nodes"], "not comparable");
}

#[test]
fn an_outside_program_is_held_to_its_timeout_by_the_labs_clock() {
    let scratch = with_underreporter();
    let late = "--timeout 100ms --solver 'exec:sh slow.sh 0.3'";
    scratch.run(&format!("bench --boards odd.csv --runs 2 {late} {QUIET}")).exits(0);
    for row in scratch.rows("run/results.csv") {
        assert_eq!([&row["status"], &row["stopped"]], ["gave-up", "time"]);
        assert!(row["time_ns"].parse::<f64>().unwrap() >= 3e8, "{row:?}");
    }
    scratch.run(&format!("solve --board 5 --closed {late}")).exits(4);
}

#[test]
fn an_outside_programs_start_is_not_held_against_it() {
    let scratch = with_underreporter();
    scratch.write("start.sh", format!("sleep 1.5\n{}", scratch.read("slow.sh")));
    scratch
        .run(&format!("bench --boards odd.csv --runs 1 --solver 'exec:sh start.sh 0' {QUIET}"))
        .exits(0);
    assert_eq!(scratch.rows("run/results.csv")[0]["status"], "no-tour");
}

#[test]
fn a_claim_far_below_the_time_that_passed_is_shown_beside_it_and_is_no_pass() {
    let scratch = with_underreporter();
    let line =
        format!("compare exact 'exec:sh slow.sh 0.006' --boards odd.csv --max-time 0s {QUIET}");
    scratch
        .run(&line)
        .exits(4)
        .says("claims 1.0µs for a reply that took")
        .says("time all of its work");
    let row = &scratch.rows("run/comparison.csv")[0];
    assert_eq!([&row["verdict"], &row["ratio"], &row["pairs"]], ["inconclusive", "", "0"]);
}

#[test]
fn a_program_that_reports_no_time_at_all_is_no_pass() {
    let scratch = with_underreporter();
    scratch
        .write("zero.sh", r#"while read -r _; do echo '{"status":"no-tour","time_ns":0}'; done"#);
    let line = format!("compare exact 'exec:sh zero.sh' --boards odd.csv --max-time 0s {QUIET}");
    scratch.run(&line).exits(4).says("neither a pass nor a regression");
}

#[test]
fn a_built_in_count_outranks_an_outsiders_and_otherwise_they_disagree() {
    let scratch = Scratch::new();
    scratch.write("count.toml", "runs = 1\n[[case]]\nboard = 5\ncount = true\n");
    scratch.write("three.sh", counting(3)).write("four.sh", counting(4));
    let statuses = || -> Vec<_> {
        scratch.rows("run/results.csv").iter().map(|row| row["status"].clone()).collect()
    };
    let run = |solvers: &str| scratch.run(&format!("{solvers} --suite count.toml {QUIET}"));

    run("compare 'exec:sh three.sh' naive").exits(1).says("it counts 3, but naive counts 304");
    assert_eq!(statuses(), ["wrong", "count"]);
    run("compare 'exec:sh three.sh' 'exec:sh four.sh'").exits(1).says("they disagree");
    assert_eq!(statuses(), ["disputed", "disputed"]);

    run("bench --solver 'exec:sh three.sh'").exits(0).says("The count of 5x5 is unchecked");
    scratch.run("solve --board 5 --count --solver 'exec:sh three.sh'").exits(0).says("unchecked");
}

#[test]
fn advice_fits_the_cause() {
    let scratch = Scratch::new();
    let advice = |line: &str, exit| {
        scratch.run(&format!("compare {line} --case 8x8 --runs 1 {QUIET}")).exits(exit);
        scratch.json("run/comparison.json")["advice"].to_string()
    };
    assert_eq!(advice("warnsdorff 'exec:exit 9'", 1), "[]");
    assert!(
        advice("naive warnsdorff --max-nodes 10", 0).contains("raise --timeout or --max-nodes")
    );
}

#[test]
fn two_solvers_with_no_case_in_common_are_no_pass() {
    let scratch = Scratch::new();
    scratch.write("both.toml", "runs = 1\n[[case]]\nboard = 5\n[[case]]\nqueens = 5\n");
    let line = format!("compare exact simd --suite both.toml {QUIET}");
    scratch.run(&line).exits(2).says("nothing was compared");
}

#[test]
fn refusing_a_case_is_a_regression_even_where_the_old_side_cannot_finish_it() {
    let scratch = Scratch::new();
    scratch.write("count.toml", "max_nodes = 100\n[[case]]\nboard = 6\ncount = true\n");
    let line = format!("compare bitmask warnsdorff --suite count.toml {QUIET}");
    scratch.run(&line).exits(3).says("warnsdorff on 6x6 refuses a case that the old side takes");
}
