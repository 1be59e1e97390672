//! What the tables say of results and counters.

use tourlab_records::{CounterRow, Records, ResultRow, Source, Status, SummaryRow};
use tourlab_report::terminal;

use crate::made_up::{compared, counter, over_budget, solved, suite};
use crate::{assert_says, rendered};

fn summary_of(summary: Vec<SummaryRow>) -> String {
    terminal::summary(&Records { summary, ..Default::default() }, false)
}

#[test]
fn a_run_that_hit_its_budget_is_a_bound_and_stays_out_of_the_mean() {
    let mixed = SummaryRow {
        success_rate: 0.7,
        budget_hits: 3,
        bound_time_ns: Some(2.5e8),
        ..solved("b", "naive", 1e3)
    };
    let text = summary_of(vec![over_budget("a", "naive"), mixed]);
    assert_says(&text, "a naive 0% ≥ 250 ms – – ≥ 20,000,000");
    assert_says(&text, "b naive 70% 1.00 µs");
    assert_says(&text, "3 hit budget (≥ 250 ms)");
}

#[test]
fn a_roll_up_does_not_flatter_a_solver_that_finishes_only_easy_cases() {
    let rows = (0..30).flat_map(|board| {
        let id = format!("b{board}");
        match board {
            0..10 => [solved(&id, "weak", 2e3), solved(&id, "strong", 1e3)],
            _ => [over_budget(&id, "weak"), solved(&id, "strong", 1e6)],
        }
    });
    let text = summary_of(rows.collect());
    assert_says(&text, "weak 33.3% 10/30 2.00 µs 250 2.00 µs 250 2.00× on 10");
    assert_says(&text, "strong 100% 30/30 1.00 µs 125 667 µs");
    assert_says(&text, "Shared means cover the 10 cases solved by every solver");
}

#[test]
fn counters_give_their_source_and_flags_and_never_a_zero_for_nothing() {
    let hardware = |event, value| CounterRow {
        source: Source::Hardware,
        model: String::new(),
        ..counter("a", "naive", event, value)
    };
    let counters = vec![
        CounterRow { scaled: true, ..hardware("cycles", 2e3) },
        hardware("instructions", 5e3),
        CounterRow { meaning: "L2 misses".into(), ..hardware("cache-misses", 7.0) },
        CounterRow {
            source: Source::Unavailable,
            advice: "Ask nicely.".into(),
            ..hardware("branch-misses", 0.0)
        },
        counter("a", "naive", "l1d-accesses", 1000.0),
        counter("a", "naive", "l1d-misses", 60.0),
    ];
    let text = terminal::summary(&Records { counters, ..Default::default() }, false);
    assert_says(&text, "a naive hardware ~2.00 5.00 0.00700 – ~2.50 –");
    assert_says(&text, "naive simulated (zen4) – – – 0.0600 – 94% low");
    assert_says(&text, "cache-misses (hardware): L2 misses");
    assert_says(&text, "this host's code on a modelled cache");
    assert_says(&text, "Unavailable (branch-misses): Ask nicely.");
}

#[test]
fn faults_name_their_cause_once_in_every_output() {
    let mut records = suite(3);
    let (case, solver, detail) = ("b1".into(), "hybrid".into(), "step 3 repeats a1".into());
    records.results =
        vec![ResultRow { case, solver, status: Status::Wrong, detail, ..Default::default() }; 4];
    let files = rendered(&records);
    for text in [&terminal::summary(&records, false), &files["index.html"], &files["summary.md"]] {
        assert_eq!(text.matches("hybrid on b1 (4 runs), wrong: step 3 repeats a1").count(), 1);
        assert_eq!(text.matches("Use a machine with a PMU.").count(), 1);
    }
}

#[test]
fn incomplete_and_emulated_runs_say_so_before_any_figure() {
    let mut records = suite(3);
    records.info.incomplete = true;
    records.info.host.emulator = Some("qemu-aarch64".into());
    let files = rendered(&records);
    for text in [&terminal::summary(&records, false), &files["index.html"], &files["summary.md"]] {
        let top = text.split("Success").next().unwrap();
        assert_says(top, "Incomplete:");
        assert_says(top, "Emulated: this ran under qemu-aarch64");
    }
}

#[test]
fn many_boards_stay_short_and_narrow_and_the_files_grow_in_proportion() {
    let sizes = [25, 250].map(|boards| {
        let records = compared(boards, tourlab_records::Verdict::Slower, 1.05);
        for text in [terminal::summary(&records, false), terminal::comparison(&records, false)] {
            assert!(text.lines().count() < 60, "{text}");
            assert!(text.lines().all(|line| line.chars().count() <= 110), "{text}");
        }
        let files = rendered(&records);
        assert!(files["summary.md"].len() < 20_000);
        files.values().map(String::len).sum::<usize>()
    });
    assert!(sizes[1] < 10 * sizes[0], "{sizes:?}");
}

#[test]
fn colour_is_there_only_when_asked_for() {
    assert!(terminal::summary(&suite(3), true).contains('\x1b'));
    assert!(!terminal::summary(&suite(3), false).contains('\x1b'));
}

#[test]
fn long_names_wrap_and_figures_stay_whole() {
    let name = "hybrid:weights=0.3,0.7,0.2:reach=manhattan:deepening=on";
    let text = summary_of(vec![solved("a", name, 1e3), over_budget("rooms-14x14-closed-17", name)]);
    assert!(text.lines().all(|line| line.chars().count() <= 110), "{text}");
    assert_says(&text, "≥ 250 ms – – ≥ 20,000,000");
}

#[test]
fn a_hardware_ratio_is_a_hit_rate_only_on_arm() {
    let shown = |architecture: &str| {
        let counters =
            [("l1d-accesses", 1000.0), ("l1d-misses", 250.0)].map(|(event, value)| CounterRow {
                source: Source::Hardware,
                architecture: architecture.into(),
                ..counter("a", "naive", event, value)
            });
        terminal::summary(&Records { counters: counters.into(), ..Default::default() }, false)
    };
    assert_says(&shown("aarch64"), "75% low");
    assert!(!shown("x86_64").contains("hit rate"));
}
