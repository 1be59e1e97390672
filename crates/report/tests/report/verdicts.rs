//! What a comparison leads with.

use tourlab_records::{Acceptance, Comparison, Presence, Records, Trend, Verdict};
use tourlab_report::terminal;

use crate::made_up::compared;
use crate::{assert_says, rendered};

fn changed(verdict: Verdict, change: impl FnOnce(&mut Comparison)) -> Records {
    let mut records = compared(3, verdict, 1.05);
    change(records.comparison.as_mut().unwrap());
    records
}

#[test]
fn the_worst_news_comes_first_in_every_output() {
    let mut cut_short = compared(3, Verdict::Unchanged, 1.0);
    cut_short.info.incomplete = true;
    let cases = [
        (changed(Verdict::Faster, |it| it.faults.push("bad path".into())), "Failed:"),
        (changed(Verdict::Faster, |it| it.regressions.push("solves less".into())), "Regression:"),
        (changed(Verdict::Slower, |_| ()), "Regression: slower in hybrid."),
        (changed(Verdict::Faster, |_| ()), "Faster: hybrid. No regression."),
        (changed(Verdict::Inconclusive, |_| ()), "Inconclusive: no regression found, but 3 of 15"),
        (changed(Verdict::Unchanged, |_| ()), "Unchanged: every time is within ±2%."),
        (changed(Verdict::Unchanged, |it| it.identical = true), "Identical:"),
        (changed(Verdict::Unchanged, |it| it.rows.clear()), "No verdict:"),
        (cut_short, "No verdict: the comparison was cut short."),
    ];
    for (records, headline) in cases {
        let files = rendered(&records);
        for text in
            [&terminal::comparison(&records, false), &files["index.html"], &files["summary.md"]]
        {
            assert_says(text.split("working tree (new)").next().unwrap(), headline);
        }
    }
}

#[test]
fn the_figures_rules_and_builds_behind_a_verdict_are_given() {
    let records = changed(Verdict::Slower, |comparison| {
        let rule =
            Acceptance { time: Trend::Improved, success_rate: Trend::AtBest, nodes: Trend::Level };
        comparison.solvers[3].acceptance = Some(rule);
        comparison.solvers[4].presence = Presence::New;
        comparison.build_differences.push("lto is on".into());
    });
    let text = terminal::comparison(&records, false);
    assert_says(&text, "hybrid slower 1.050 1.044–1.056 +5.0%");
    assert_says(&text, "atomic new solver");
    assert_says(&text, "not accepted. Mean time improved, success rate already at its best");
    assert_says(&text, "built differently: lto is on");
    assert_says(&text, "a change over 0.5%; unchanged is shown to lie within ±2%");
    assert_says(&text, "Instructions and misses: simulated");
}

#[test]
fn one_slower_case_among_hundreds_is_shown() {
    let mut records = compared(250, Verdict::Faster, 0.5);
    let row = records.comparison.as_mut().unwrap().rows.last_mut().unwrap();
    (row.verdict, row.ratio) = (Verdict::Slower, Some(1.03));
    assert_says(&terminal::comparison(&records, false), "b249 atomic slower 1.030");
}
