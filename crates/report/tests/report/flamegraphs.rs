//! Flamegraphs and hot lines.

use tourlab_records::{FunctionRow, HotInstruction, Profile, Records, Verdict};
use tourlab_report::terminal;

use crate::made_up::{compared, profile};
use crate::{assert_says, rendered};

/// A comparison in which `hybrid` went from 2 µs to 1 µs, with these stacks on its two sides.
fn halved(old: &str, new: &str) -> Records {
    let mut records = compared(1, Verdict::Faster, 0.5);
    let old = Profile { old_side_of: Some("hybrid".into()), ..profile("hybrid-old", old, 7) };
    let new = profile("hybrid", new, 7);
    let comparison = records.comparison.as_mut().unwrap();
    comparison.functions = FunctionRow::between((&old, 2000.0), (&new, 1000.0));
    for row in &mut comparison.rows {
        (row.old_time_ns, row.new_time_ns) = (Some(2000.0), Some(1000.0));
    }
    Records { profiles: vec![old, new], ..records }
}

#[test]
fn a_differential_flamegraph_goes_by_time_with_callees_and_shows_what_was_removed() {
    // `reach` has taken in its callee, so it has more samples of its own, and yet is much faster.
    let old = "solve;reach 100\nsolve;reach;count 1400\nsolve;tables 500\n";
    let files = rendered(&halved(old, "solve;reach 800\nsolve;tables 1000\nsolve;added 200\n"));
    let folded = "solve;added 0 200\nsolve;reach 200 800\nsolve;reach;count 2800 0\nsolve;tables 1000 1000\n";
    assert_eq!(files["flamegraphs/hybrid-diff.folded"], folded);

    let fill = |title: &str| {
        let (_, frame) = files["flamegraphs/hybrid-diff.svg"].split_once(title).expect(title);
        frame.split("rgb(").nth(1).unwrap().split(')').next().unwrap().to_owned()
    };
    assert!(fill("reach (1.50 µs → 400 ns)").ends_with(",255"), "it is blue");
    assert_eq!(fill("count (1.40 µs → 0 ns, removed)"), "100,130,255");
    assert_eq!(fill("tables (500 ns → 500 ns, within the noise)"), "226,226,226");
    assert!(fill("added (0 ns → 100 ns, new)").starts_with("255,"), "it is red");
}

#[test]
fn a_comparison_opens_on_the_functions_flamegraph_and_lines_of_what_changed() {
    let page = &rendered(&halved("solve;reach 1500\nsolve 500\n", "solve;reach 500\nsolve 500\n"))
        ["index.html"];
    let parts = [
        "Faster: hybrid",
        "Where the time of hybrid",
        "new against old",
        "let next",
        "Ratios are new",
    ];
    assert!(parts.map(|part| page.find(part).expect(part)).is_sorted());
}

#[test]
fn a_run_without_times_still_gets_a_differential_flamegraph() {
    let files = rendered(&compared(1, Verdict::Slower, 1.3));
    assert_says(&files["flamegraphs/hybrid-diff.svg"], "reach (20.5% → 50%)");
}

#[test]
fn profiles_alone_make_a_page_that_says_why_one_is_not_drawn() {
    let sparse = Profile { note: "Too few samples.".into(), ..profile("sparse", "", 1) };
    let profiles = vec![profile("p", "solve;depth 3 10\n", 1), sparse];
    let files = rendered(&Records { profiles, ..Default::default() });
    assert_eq!(
        Vec::from_iter(files.keys()),
        ["flamegraphs/p.folded", "flamegraphs/p.svg", "index.html", "summary.md"]
    );
    assert_says(&files["flamegraphs/p.svg"], "depth_3 (10 samples, 100.00%)");
    assert_says(&files["index.html"], "not drawn. Too few samples.");
    assert_says(&files["index.html"], "let next = top.moves &amp; !seen;");
    assert!(!files["index.html"].contains("Results"));
}

#[test]
fn hot_lines_and_instructions_carry_their_shares() {
    let (text, location) = ("tzcnt rax, rbx".into(), "src/hybrid.rs:41".into());
    let hot_instructions = vec![HotInstruction { address: 0x4f0, text, location, samples: 300 }];
    let text = terminal::profile(&Profile { hot_instructions, ..profile("p", "", 1) }, false);
    assert_says(&text, "40 │ while let Some(top) = stack.last() { 42% 41 │ let next");
    assert_says(&text, "30% 4f0 │ tzcnt rax, rbx hybrid.rs:41");
}
