//! Counting in units.

use std::ops::ControlFlow;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tourlab_queens::{Finished, Plan, UnitError};
use tourlab_search::{Budget, Run};

use crate::{on, size, solver, specs, within};

/// The sum, if all units finished, and those that did in order.
fn count(plan: &Plan, units: &[usize], run: &Run) -> (Option<u128>, Vec<Finished>) {
    let mut finished = Vec::new();
    let outcome = plan.count_units(units, run, |unit| {
        finished.push(unit);
        ControlFlow::Continue(())
    });
    finished.sort_by_key(|unit| unit.unit);
    (outcome.unwrap().count, finished)
}

fn all(plan: &Plan) -> Vec<usize> {
    (0..plan.units()).collect()
}

#[test]
fn units_add_up_to_the_whole_count() {
    for spec in specs() {
        for n in 1..=10 {
            let (plan, whole) = (solver(&spec).plan(size(n)), solver(&spec).count(size(n), &on(1)));
            let (sum, finished) = count(&plan, &all(&plan), &on(3));
            assert!(plan.units() > 0 && finished.iter().map(|it| it.unit).eq(all(&plan)));
            assert_eq!(sum, whole.count, "{spec} at {n}");
            assert_eq!(Some(finished.iter().map(|it| it.count).sum()), whole.count);
            assert_eq!(finished.iter().map(|it| it.nodes).sum::<u64>(), whole.nodes);
        }
    }
}

/// Saved checkpoints rely on this. If a digest has to change, its id must change with it.
#[test]
fn an_id_always_means_the_same_counts() {
    for spec in specs() {
        let expected = match spec.split(':').next().unwrap() {
            "naive" | "bitmask" => {
                ["rows-10-3875c73a20098584 1168298", "rows-11-e2db6bcd2dbe342a 6528468"]
            }
            "symmetric" | "simd" => {
                ["edges-10-f957b2a4715fb843 204288", "edges-11-efd93489e597ba13 1295912"]
            }
            _ => ["join-10-47f52d475ec05260 399756", "join-11-2cfeaca24bdbc4fc 20987592"],
        };
        let found = [10, 11].map(|n| {
            let plan = solver(&spec).plan(size(n));
            let (_, finished) = count(&plan, &all(&plan), &on(2));
            let digest: u128 = finished.iter().map(|it| it.count * (it.unit as u128).pow(2)).sum();
            format!("{} {digest}", plan.id())
        });
        assert_eq!(found, expected, "{spec}");
    }
}

#[test]
fn bad_lists_of_units_are_refused() {
    let plan = solver("join").plan(size(8));
    let refusal = |units: &[usize]| plan.count_units(units, &on(1), |_| unreachable!()).err();
    assert_eq!(refusal(&[0, plan.units()]), Some(UnitError::Unknown(plan.units())));
    assert_eq!(refusal(&[1, 0, 1]), Some(UnitError::Repeated(1)));
    assert_eq!(count(&plan, &[], &on(2)), (Some(0), Vec::new()));
}

#[test]
fn the_callback_can_stop_a_count() {
    let plan = solver("simd").plan(size(10));
    let mut calls = 0;
    let outcome = plan.count_units(&all(&plan), &on(1), |_| {
        calls += 1;
        ControlFlow::Break(())
    });
    assert_eq!((outcome.unwrap().count, calls), (None, 1));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(8),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_count_cut_short_anywhere_resumes_to_the_same_total(
        spec in proptest::sample::select(specs()),
        (n, total) in proptest::sample::select(vec![(9, 352), (10, 724)]),
        share in 0..100_u64,
        threads in 1..4_usize,
    ) {
        let plan = solver(&spec).plan(size(n));
        let budget = Budget::nodes(plan.count(&on(1)).nodes * share / 100);
        let (sum, before) = count(&plan, &all(&plan), &within(budget, threads));
        prop_assert_eq!(sum, None);

        let mut rest = all(&plan);
        rest.retain(|&unit| before.iter().all(|it| it.unit != unit));
        rest.reverse();
        let (after, _) = count(&solver(&spec).plan(size(n)), &rest, &on(4 - threads));
        prop_assert_eq!(before.iter().map(|it| it.count).sum::<u128>() + after.unwrap(), total);
    }
}
