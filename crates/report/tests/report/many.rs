//! Several runs in one report.

use tourlab_records::Verdict;
use tourlab_report::{render_many, terminal};

use crate::made_up::{compared, on_host};
use crate::{assert_says, checked, rendered};

#[test]
fn each_host_is_held_against_its_own_baseline_and_an_emulator_against_nothing() {
    let mut runs = [on_host("quick", 1, 1.0), on_host("slow", 1, 9.0), on_host("arm", 1, 50.0)];
    runs[2].1.info.host.emulator = Some("qemu".into());
    let text = terminal::many(&runs, false);
    assert_says(&text, "quick-1 naive 1.00× 4.00× 10,000×");
    assert_says(&text, "slow-1 naive 1.00× 4.00× 10,000×");
    assert_says(&text, "arm-1 naive emulated");
    assert!(checked(render_many(&runs).unwrap()).contains_key("plots/hosts-1.svg"));
}

#[test]
fn runs_of_one_host_are_a_history_over_the_cases_that_stayed_the_same() {
    let mut runs = [on_host("one", 9, 0.5), on_host("one", 2, 1.0)];
    runs[0].1.info.cases[1].size += 1;
    runs[0].1.summary.retain(|row| row.case != "b2");
    let text = terminal::many(&runs, false);
    assert_says(
        &text,
        "one-2 10.0 ms 2.50 ms 1.00 µs 4.00 µs 5.00 µs one-9 5.00 ms 1.25 ms 500 ns",
    );
    assert_says(&text, "1 case for naive, bitmask, warnsdorff, hybrid, atomic (b0)");
    assert!(checked(render_many(&runs).unwrap()).contains_key("plots/history-1.svg"));
}

#[test]
fn one_run_gets_its_own_report_and_unlike_runs_are_not_compared() {
    let mut runs = vec![on_host("one", 1, 1.0)];
    assert_eq!(checked(render_many(&runs).unwrap()), rendered(&runs[0].1));
    runs.push(on_host("two", 1, 1.0));
    runs[1].1.info.suite = "another".into();
    assert_says(&terminal::many(&runs, false), "none are set side by side");
}

#[test]
fn runs_with_a_common_base_are_set_side_by_side_by_their_paired_ratios() {
    // The second commit is 28% slower, but the machine was so much faster that day that it looks quicker.
    let mut runs = [on_host("one", 1, 1.0), on_host("one", 2, 0.81)];
    for ((_, records), ratio) in runs.iter_mut().zip([1.0, 1.28]) {
        let mut comparison = compared(3, Verdict::Slower, ratio).comparison.unwrap();
        (comparison.old.build.commit, comparison.old.build.dirty) =
            (Some("abc".into()), Some(false));
        records.comparison = Some(comparison);
    }
    let text = terminal::many(&runs, false);
    assert_says(&text, "History of one against main at abc");
    assert_says(&text, "one-2 1.001 1.001 1.001 1.280 1.001");
    assert!(!text.contains("Mean times"), "{text}");
    assert_says(
        &checked(render_many(&runs).unwrap())["plots/history-1.svg"],
        "Time over the common base",
    );
}
