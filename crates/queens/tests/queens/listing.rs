//! Order, limits and text.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use tourlab_queens::{ListOptions, Listed, Size, is_solution, list, list_lines};
use tourlab_search::{Budget, Run};

use crate::{on, published, size, solver, within};

fn collect(size: Size, options: ListOptions, run: &Run) -> (Vec<Vec<u8>>, Listed) {
    let mut found = Vec::new();
    let listed = list(size, options, run, |columns| {
        found.push(columns.to_vec());
        ControlFlow::Continue(())
    });
    assert_eq!(listed.solutions, found.len() as u64);
    assert!(found.is_sorted_by(|a, b| a < b) && found.iter().all(|columns| is_solution(columns)));
    (found, listed)
}

fn first(limit: u64) -> ListOptions {
    ListOptions::default().with_limit(Some(limit))
}

#[test]
fn a_listing_is_whole_on_any_number_of_threads() {
    for (size, total, _) in published() {
        let nodes = solver("bitmask").count(size, &on(1)).nodes;
        for threads in [1, 2, 7] {
            let (found, listed) = collect(size, ListOptions::default(), &on(threads));
            assert_eq!((found.len() as u128, listed.complete, listed.nodes), (total, true, nodes));
        }
    }
}

fn least_image(columns: &[u8]) -> Vec<u8> {
    let n = columns.len() as u8;
    let mirror = |image: &[u8]| image.iter().map(|column| n - 1 - column).collect::<Vec<_>>();
    let row_of = |image: &[u8], column| image.iter().position(|&it| it == column).unwrap() as u8;
    let mut images = vec![columns.to_vec()];
    for _ in 0..4 {
        let mirrored = mirror(images.last().unwrap());
        let turned = (0..n).map(|column| row_of(&mirrored, column)).collect();
        images.extend([mirrored, turned]);
    }
    images.into_iter().min().unwrap()
}

#[test]
fn a_unique_listing_has_the_least_image_of_each_solution() {
    for (size, _, unique) in published() {
        let (all, _) = collect(size, ListOptions::default(), &on(1));
        let expected: BTreeSet<_> = all.iter().map(|columns| least_image(columns)).collect();
        let (found, _) = collect(size, ListOptions::default().with_unique(true), &on(3));
        assert_eq!(found.len() as u128, unique);
        assert!(found.iter().eq(&expected), "at {size}");
    }
}

#[test]
fn a_listing_cut_short_is_the_start_of_the_whole() {
    let (start, _) = collect(size(13), first(20_000), &on(1));
    for threads in [1, 3] {
        for limit in [0, 1, 7000] {
            let (found, listed) = collect(size(13), first(limit), &on(threads));
            assert_eq!((&found[..], listed.complete), (&start[..limit as usize], false));
        }
        let run = within(Budget::nodes(1_000_000), threads);
        let (found, listed) = collect(size(13), ListOptions::default(), &run);
        assert!(!listed.complete && start.starts_with(&found));

        let listed = list(size(13), first(9), &on(threads), |_| ControlFlow::Break(()));
        assert_eq!((listed.solutions, listed.complete), (1, false));
    }
}

#[test]
fn lines_count_columns_from_one() {
    let line = |columns: &Vec<u8>| {
        columns.iter().map(|column| (column + 1).to_string()).collect::<Vec<_>>().join(" ") + "\n"
    };
    for n in [1, 9, 10, 14] {
        let mut text = String::new();
        let listed = list_lines(size(n), first(1500), &on(2), |lines| {
            assert_eq!(lines.last(), Some(&b'\n'));
            text += str::from_utf8(lines).unwrap();
            ControlFlow::Continue(())
        });
        let (expected, _) = collect(size(n), first(1500), &on(1));
        assert_eq!(text, expected.iter().map(line).collect::<String>());
        assert_eq!(listed.solutions, expected.len() as u64);
    }
}

#[test]
fn the_widest_board_has_a_first_solution() {
    let (found, _) = collect(Size::MAX, first(1), &on(2));
    assert_eq!(found.iter().map(Vec::len).collect::<Vec<_>>(), [32]);
}
