//! Which plots a suite gets, and what marks them.

use tourlab_records::{Records, Verdict};

use crate::made_up::{compared, over_budget, solved, suite, threaded};
use crate::{assert_says, rendered};

/// The plots beyond the four that every suite has.
fn extra_plots(records: &Records) -> Vec<String> {
    let files = rendered(records);
    let names = files.keys().filter_map(|path| path.strip_prefix("plots/")?.strip_suffix(".svg"));
    let (usual, extra): (Vec<_>, Vec<_>) =
        names.partition(|name| ["time", "nodes", "time-per-node", "success"].contains(name));
    assert_eq!(usual.len(), 4);
    extra.into_iter().map(String::from).collect()
}

#[test]
fn the_shape_of_a_suite_decides_its_plots() {
    assert_eq!(extra_plots(&suite(3)), [""; 0]);
    assert_eq!(extra_plots(&threaded()), ["threads-count"]);
    assert_eq!(
        extra_plots(&compared(1, Verdict::Faster, 0.9)),
        ["comparison-by-solver", "comparison"]
    );
    let large =
        ["cactus", "l1d-misses-zen4", "nodes-by-size", "time-by-size", "time-per-node-by-size"];
    assert_eq!(extra_plots(&suite(30)), large);
}

#[test]
fn no_line_passes_over_a_size_that_hit_its_budget() {
    let mut records = suite(5);
    records.summary = Vec::from_iter((0..5).map(|board| match format!("b{board}") {
        id if board == 2 => over_budget(&id, "hybrid"),
        id => solved(&id, "hybrid", 1e3),
    }));
    let files = rendered(&records);
    let svg = roxmltree::Document::parse(&files["plots/time-by-size.svg"]).unwrap();
    let lines = svg.descendants().filter(|node| node.attribute("stroke") == Some("#009E73"));
    let corners =
        lines.filter_map(|line| Some(line.attribute("points")?.split_whitespace().count()));
    assert_eq!(Vec::from_iter(corners), [2, 2, 5], "two lines and the hollow mark");
}

#[test]
fn a_budget_hit_is_hollow_and_a_solver_keeps_its_colour() {
    let plot =
        |summary| rendered(&Records { summary, ..Default::default() })["plots/time.svg"].clone();
    let hollow = r##"<polyline fill="none" opacity="1" stroke="#009E73""##;
    let bounded = plot(vec![solved("a", "other", 1e3), over_budget("a", "hybrid")]);
    assert_says(&bounded, "hit its budget: a lower bound");
    assert_says(&bounded, "Mean time (log scale)");
    assert_says(&bounded, hollow);
    let finished = plot(vec![solved("a", "hybrid", 1e3), solved("b", "hybrid", 2e3)]);
    assert_says(&finished, r##"fill="#009E73""##);
    assert!(!finished.contains("budget"));
}

#[test]
fn one_dot_makes_no_chart() {
    let mut records = suite(1);
    records.summary.truncate(1);
    assert!(rendered(&records).keys().all(|path| !path.starts_with("plots/")));
}
