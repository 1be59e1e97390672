//! Flamegraphs and hot lines.

use tourlab_records::{HotInstruction, Profile, Records, Verdict};
use tourlab_report::terminal;

use crate::made_up::{compared, profile};
use crate::{assert_says, rendered};

#[test]
fn a_differential_flamegraph_scales_the_old_side_to_equal_work() {
    let files = rendered(&compared(1, Verdict::Slower, 1.3));
    let folded = "solve;search;prune 300 250\nsolve;search;reach 200 500\nsolve;tables 250 250\n";
    assert_eq!(files["flamegraphs/hybrid-diff.folded"], folded);
    assert_says(&files["flamegraphs/hybrid-diff.svg"], "reach (500 samples, 50.00%; +30.00%)");
    assert_says(&files["flamegraphs/hybrid-diff.svg"], "red frame");
    assert!(files.contains_key("flamegraphs/hybrid-old.svg"));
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
