//! Totals, nodes and budgets.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use tourlab_queens::{count_unique, fastest_counter, vector_sets};
use tourlab_search::{Budget, Footprint, Limit, Observer, Run, Settings};

use crate::{on, published, size, solver, specs, within};

#[test]
fn every_solver_gives_the_published_totals() {
    for spec in specs() {
        for (size, total, _) in published() {
            assert_eq!(solver(&spec).count(size, &on(1)).count, Some(total), "{spec} at {size}");
        }
    }
}

#[test]
fn unique_counts_are_the_published_ones() {
    for (size, total, unique) in published() {
        assert_eq!(count_unique(size, total, &on(1)).count, Some(unique), "at {size}");
    }
    assert_eq!(count_unique(size(32), 0, &within(Budget::nodes(100), 1)).count, None);
}

#[test]
fn the_vector_paths_of_this_architecture_are_among_those_tested() {
    #[cfg(target_arch = "x86_64")]
    assert_eq!(vector_sets().contains(&"avx2"), is_x86_feature_detected!("avx2"));
    assert_eq!(vector_sets().contains(&"neon"), cfg!(target_arch = "aarch64"));
    assert_eq!(vector_sets()[0], "scalar");
}

#[test]
fn a_missing_instruction_set_is_refused() {
    let missing = if cfg!(target_arch = "aarch64") { "avx2" } else { "neon" };
    let error = tourlab_queens::solver(&format!("simd:vectors={missing}")).err().unwrap();
    assert!(error.to_string().contains("on this CPU, expected one of auto, scalar"), "{error}");
}

#[test]
fn nodes_do_not_depend_on_threads_or_vectors() {
    for spec in specs() {
        let plainest = match spec.split(':').next().unwrap() {
            "naive" => "bitmask",
            "simd" => "symmetric",
            name => name,
        };
        for n in [9, 10] {
            let expected = solver(plainest).count(size(n), &on(1));
            assert_eq!(solver(&spec).count(size(n), &on(3)), expected, "{spec} at {n}");
        }
    }
    assert_eq!(solver("bitmask").count(size(8), &on(1)).nodes, 2056);
}

#[test]
fn a_node_budget_ends_a_count_within_one_lump() {
    const BUDGET: u64 = 5000;
    for spec in specs() {
        for (n, threads) in [(14, 1), (15, 3), (32, 1)] {
            let run = within(Budget::nodes(BUDGET), threads);
            let outcome = solver(&spec).count(size(n), &run);
            assert_eq!((outcome.count, run.limit_hit()), (None, Some(Limit::Nodes)), "{spec}");
            assert!((BUDGET..BUDGET + 1000).contains(&outcome.nodes), "{spec}: {outcome:?}");
        }
    }
}

#[test]
fn a_budget_of_just_enough_nodes_is_enough() {
    for spec in specs() {
        let whole = solver(&spec).count(size(9), &on(1));
        let count = |nodes| solver(&spec).count(size(9), &within(Budget::nodes(nodes), 1));
        assert_eq!(count(whole.nodes), whole, "{spec}");
        assert_eq!(count(whole.nodes - 1).count, None, "{spec}");
    }
}

/// A clock that gains a millisecond each time it is read.
#[derive(Default)]
struct Hasty {
    reads: AtomicU64,
    setups: AtomicU64,
}

impl Observer for Hasty {
    fn now_ns(&self) -> u64 {
        self.reads.fetch_add(1, Relaxed) * 1_000_000
    }

    fn setup_done(&self, footprint: Footprint) {
        assert!(footprint.state_bytes > 0);
        self.setups.fetch_add(1, Relaxed);
    }
}

#[test]
fn a_timeout_ends_a_count_at_the_next_look_at_the_clock() {
    let settings = Settings::default().with_budget(Budget::time(Duration::from_millis(20)));
    for spec in specs() {
        for n in [18, 22] {
            let clock = Hasty::default();
            let run = Run::observed(settings, &clock);
            assert_eq!(solver(&spec).count(size(n), &run).count, None, "{spec}");
            assert_eq!(run.limit_hit(), Some(Limit::Time));
            assert!(clock.reads.load(Relaxed) <= 22, "{spec}");
            assert_eq!(clock.setups.load(Relaxed), 1, "{spec}");
        }
    }
}

#[test]
fn join_falls_back_when_it_would_need_too_much_memory() {
    let kind =
        |spec: &str, n| solver(spec).plan(size(n)).id().split('-').next().unwrap().to_owned();
    assert_eq!([kind("join", 23), kind("join", 24)], ["join", "edges"]);
    assert_eq!([kind("join:memory=1", 14), kind("join:memory=1", 16)], ["join", "edges"]);
    assert_eq!(kind("join:memory=4000000000", 26), "edges");
    let unit = |n| solver("join:memory=1").stand_in(size(n)).map(|info| info.node_unit);
    assert_eq!([unit(14), unit(16)], [None, Some("placement")]);
    assert!(tourlab_queens::solver("join:memory=0").is_err());
    assert_eq!([fastest_counter(size(23)), fastest_counter(size(24))], ["join", "simd"]);
}
