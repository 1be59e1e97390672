//! `tourlab study`, on claims whose truth is known and needs no clock.

mod common;

use common::{Scratch, workspace};

/// `naive` needs the same nodes as `bitmask`, and far more than `warnsdorff`.
fn study(figure: &str) -> String {
    format!(
        "claim = 'A <b>claim'\n[[suite.case]]\nboard = 5\n[[figure]]\nname = '=figure'\n{figure}"
    )
}

fn measure(figure: &str) -> (Scratch, common::Row) {
    let scratch = Scratch::new();
    scratch.write("mine.toml", study(figure)).run("study mine.toml --out run").exits(0);
    let row = scratch.rows("run/studies.csv").remove(0);
    (scratch, row)
}

#[test]
fn each_of_the_four_verdicts_can_be_reached() {
    let saving = |variant: &str, rest: &str| {
        format!(
            "metric = 'nodes'\nbaseline = 'naive'\nvariant = '{variant}'\nshow = 'saving'\n{rest}"
        )
    };
    for (figure, verdict) in [
        (saving("warnsdorff", "claimed = 'over 50%'"), "holds"),
        (saving("warnsdorff", "claimed = '20%'"), "right direction but another size"),
        (saving("bitmask", "claimed = '20%'"), "does not hold"),
        (
            saving("bitmask", "claimed = '20%'\nneeds = { cores = 9999 }"),
            "cannot be measured on this host",
        ),
    ] {
        let (scratch, row) = measure(&figure);
        assert_eq!(row["verdict"], verdict, "{row:?}");
        assert_eq!(scratch.json("run/studies.json")["studies"][0]["verdict"], verdict);
        assert_eq!(row["value"].is_empty(), figure.contains("needs"), "{row:?}");
    }
}

#[test]
fn a_figure_is_what_solve_reports_and_a_capped_one_is_only_a_bound() {
    let (scratch, row) = measure("metric = 'nodes'\nvariant = 'naive'\nclaimed = 'over 1e12'");
    let solved = scratch.run("solve --board 5 --solver naive --format json").json();
    assert_eq!(row["value"].parse().ok(), solved["nodes"].as_f64());
    assert_eq!(row["verdict"], "does not hold");

    let (scratch, row) =
        measure("metric = 'nodes'\nvariant = 'naive'\nclaimed = 'over 1e12'\nmax_nodes = 10");
    assert_eq!([&row["value"], &row["low"], &row["high"]], ["", "10.0", ""]);
    assert_eq!(row["verdict"], "cannot be measured on this host");
    assert!(scratch.read("run/summary.md").contains("at least 10"));
}

#[test]
fn peak_memory_takes_in_the_call_stack() {
    let (scratch, row) = measure("metric = 'peak-memory'\nvariant = 'naive'\nclaimed = 'over 1 B'");
    scratch.write("five.csv", "board\n5");
    scratch.run("bench --boards five.csv --solver naive --no-profile --out bench").exits(0);
    let heap: f64 = scratch.rows("bench/memory.csv")[0]["peak_heap_bytes"].parse().unwrap();
    // Each of 25 calls leaves at least a return address and a square.
    assert!(row["value"].parse::<f64>().unwrap() > heap + 25.0 * 16.0, "{row:?}");
}

#[test]
fn a_wrong_answer_gives_no_figure_and_exits_1() {
    let scratch = Scratch::new();
    let liar =
        r#"while read -r _; do echo '{"status":"tour","path":["a1"],"nodes":1,"time_ns":1}'; done"#;
    scratch.write("liar.sh", liar);
    scratch.write("mine.toml", study("metric = 'nodes'\nvariant = 'exec:sh liar.sh'\nclaimed = 1"));
    scratch.run("study mine.toml --out run").exits(1).says("is wrong");
    assert_eq!(scratch.rows("run/studies.csv")[0]["value"], "");
}

#[test]
fn the_report_keeps_names_as_text_and_can_be_drawn_again() {
    let (scratch, row) = measure("metric = 'success'\nvariant = 'naive'\nclaimed = 'over 0%'");
    assert_eq!(row["figure"], "'=figure");
    assert!(scratch.read("run/index.html").contains("A &lt;b&gt;claim"));
    scratch.run("report run --out copy").exits(0).says("mine: holds");
    assert_eq!(scratch.files("copy"), scratch.files("run"));
    scratch.run("tune --count 1 --out run").refuses("not a tuning run");
}

#[test]
fn version_1_results_open_and_newer_ones_are_refused() {
    let (scratch, fixture) =
        (Scratch::new(), workspace().join("crates/cli/tests/fixtures/studies-v1"));
    scratch.run(&format!("report {fixture:?} --out copy")).exits(0).says("small-frames: ");
    for name in ["studies.csv", "samples.csv"] {
        let rows = |text: String| text.lines().count();
        let saved = std::fs::read_to_string(fixture.join(name)).unwrap();
        assert_eq!(rows(scratch.read(&format!("copy/{name}"))), rows(saved));
    }
    scratch.write("copy/studies.json", r#"{"format_version":2}"#);
    scratch.run("report copy").refuses("format version 2 is newer");
}

#[test]
fn the_built_in_studies_all_load_and_one_runs_anywhere() {
    let scratch = Scratch::new();
    assert_eq!(scratch.run("study --list").exits(0).stdout.lines().count(), 17);
    scratch.run("study warnsdorff-fails").exits(0).says("warnsdorff-fails: holds");
}

#[test]
fn a_bad_study_is_refused_with_its_line_before_anything_runs() {
    let scratch = Scratch::new();
    for (figure, cause) in [
        (
            "metric = 'nodes'\nvariant = 'naive'\nclaimd = 1",
            "line 8: unknown key \"claimd\"; did you mean claimed?",
        ),
        ("metric = 'speed'\nvariant = 'naive'\nclaimed = 1", "line 6: "),
        (
            "metric = 'time'\nvariant = 'naive'\nclaimed = '4x'",
            "line 8: \"4x\" is not a figure such as 17 ms",
        ),
        ("metric = 'paired-time'\nvariant = 'naive'", "line 4: paired-time needs a baseline"),
        ("metric = 'nodes'\nvariant = 'naive'", "needs a [[figure]] with a claimed value"),
        ("metric = 'nodes'\nvariant = 'niave'\nclaimed = 1", "did you mean naive?"),
    ] {
        scratch
            .write("mine.toml", study(figure))
            .run("study warnsdorff-fails mine.toml")
            .refuses(cause);
    }
    scratch.run("study clok").refuses("did you mean clock?");
    assert!(!scratch.path("reports").exists());
}
