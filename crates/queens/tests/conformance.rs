//! What every registered solver must do.

use std::ops::ControlFlow;

use tourlab_queens::{ListOptions, SOLVERS, Size, is_solution, list, solver};
use tourlab_search::{Budget, Run, Settings};

const TOTALS: [u128; 11] = [1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680];

#[test]
fn every_solver_gives_the_published_totals() {
    for entry in SOLVERS {
        let (_, solver) = solver(entry.info.name).unwrap();
        for (n, total) in (1..).zip(TOTALS) {
            let outcome = solver.count(Size::new(n).unwrap(), &Run::new(Settings::default()));
            assert_eq!(outcome.count, Some(total));
            assert!(n != 8 || outcome.nodes == 2056);
        }
        let run = Run::new(Settings::default().with_budget(Budget::nodes(1000)));
        assert_eq!(solver.count(Size::MAX, &run).count, None);
    }
}

#[test]
fn a_listing_is_sorted_and_whole() {
    let mut found = Vec::new();
    list(
        Size::new(8).unwrap(),
        ListOptions::default(),
        &Run::new(Settings::default()),
        |columns| {
            found.push(columns.to_vec());
            ControlFlow::Continue(())
        },
    );
    assert_eq!(found.len(), 92);
    assert!(found.is_sorted_by(|a, b| a < b) && found.iter().all(|columns| is_solution(columns)));
}
