//! `tourlab study`, on claims whose truth is known and needs no clock.

mod common;

use common::{Scratch, workspace};

/// `naive` needs the same nodes as `bitmask`, and far more than `warnsdorff`.
fn study(figure: &str) -> String {
    format!(
        "claim = 'A <b>claim'\n[suite]\nruns = 1\ncase = [{{ board = 5 }}]\n[[figure]]\nname = '=figure'\n{figure}"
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
fn luck_buys_no_verdict() {
    for (figure, note) in [
        (
            "metric = 'time'\nvariant = 'naive'\nclaimed = 'over 1 ns'\nruns = 9",
            "needs ten samples",
        ),
        (
            "metric = 'nodes'\nvariant = 'study-plain:order=shuffled'\nclaimed = 'over 1'\nruns = 3",
            "needs ten samples",
        ),
        (
            "metric = 'nodes'\nbest_of = ['naive', 'hybrid']\nclaimed = 'over 1'",
            "best_of needs samples",
        ),
    ] {
        let (_, row) = measure(figure);
        assert!(row["verdict"].starts_with("cannot") && row["note"].contains(note), "{row:?}");
    }
}

#[test]
fn getting_stuck_early_saves_nothing() {
    let scratch = Scratch::new();
    let figure =
        "metric = 'nodes'\nbaseline = 'naive'\nvariant = 'warnsdorff'\nclaimed = 'under 1x'";
    scratch.write("mine.toml", study(figure).replace("board = 5", "board = 4"));
    scratch
        .run("study mine.toml")
        .exits(0)
        .says("mine: cannot be measured")
        .says("gave up in 1 of 1");
}

#[test]
fn results_that_cannot_be_printed_are_still_saved() {
    let scratch = Scratch::new();
    let full = std::fs::File::create("/dev/full").unwrap();
    let ran = scratch.command("study small-frames --out run").stdout(full).output().unwrap();
    common::Ran::from(ran).exits(1).says("cannot write the results");
    assert_eq!(scratch.rows("run/studies.csv").len(), 2);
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
}

#[test]
fn no_run_replaces_one_of_another_kind_and_no_report_replaces_another_run() {
    let scratch = Scratch::new();
    let bench = "bench --case 8x8 --solver exact --runs 1 --no-profile";
    let kinds =
        [(bench, "a"), ("study small-frames", "b"), ("tune --board 8 --count 1 --trials 1", "c")];
    for (line, out) in kinds {
        scratch.run(&format!("{line} --out {out}")).exits(0);
    }
    scratch.run(&format!("{bench} --out d")).exits(0);
    let before = scratch.files(".");
    for ((line, own), (_, out)) in kinds.iter().flat_map(|one| kinds.map(|other| (*one, other))) {
        if own != out {
            scratch.run(&format!("{line} --out {out}")).refuses("choose another --out");
        }
        scratch.run(&format!("report d --out {out}")).refuses("choose another --out");
    }
    assert_eq!(scratch.files("."), before);
    for _ in 0..2 {
        scratch.run("report d --out copy").exits(0);
    }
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
            "line 9: unknown key \"claimd\"; did you mean claimed?",
        ),
        ("metric = 'speed'\nvariant = 'naive'\nclaimed = 1", "line 7: "),
        (
            "metric = 'time'\nvariant = 'naive'\nclaimed = '4x'",
            "line 9: \"4x\" is not a figure such as 17 ms",
        ),
        ("metric = 'paired-time'\nvariant = 'naive'", "line 5: paired-time needs a baseline"),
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
