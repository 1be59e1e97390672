//! The widest board, where a row fills its word and no whole count can serve as a test.

use tourlab_search::{Run, Settings};

use super::*;
use crate::vector::{Vectors, with_isa};
use crate::{is_solution, symmetry};

/// The first solution, which has a queen in a corner, and a staircase of knight's moves.
fn solutions() -> [Vec<u8>; 2] {
    let stairs = (1..32).step_by(2).chain([2, 0]).chain((6..32).step_by(2)).chain([4]);
    let cornered = [
        0, 2, 4, 1, 3, 8, 10, 12, 14, 5, 17, 23, 25, 29, 24, 30, 27, 31, 26, 28, 15, 18, 9, 7, 16,
        11, 20, 6, 13, 22, 19, 21,
    ];
    [cornered.to_vec(), stairs.collect()]
}

/// The attacks below these queens, if the search of `region` reaches them.
fn descend(region: &Region, columns: &[u8]) -> Option<Attacks> {
    columns.iter().enumerate().try_fold(Attacks::none(Size::MAX), |attacks, (row, column)| {
        (region.free(row, attacks) >> column & 1 == 1).then(|| attacks.below(1 << column))
    })
}

#[test]
fn the_images_of_a_solution_weigh_eight_in_all() {
    let cases = symmetry::cases(Size::MAX);
    for mut image in solutions() {
        let mut weight = 0;
        for turn in 0..8 {
            assert!(is_solution(&image));
            let holding = cases.iter().filter(|case| descend(&case.region, &image).is_some());
            weight += holding.map(|case| case.weight).sum::<u32>();
            let row_of = |column| image.iter().position(|&it| it == column).unwrap() as u8;
            image = match turn % 2 {
                0 => image.iter().rev().copied().collect(),
                _ => (0..32).map(row_of).collect(),
            };
        }
        assert_eq!(weight, 8);
    }
}

#[test]
fn every_instruction_set_finds_what_a_plain_search_finds() {
    fn plain(region: &Region, columns: &mut Vec<u8>, attacks: Attacks, found: &mut Vec<Vec<u8>>) {
        if columns.len() == 32 {
            return found.push(columns.clone());
        }
        for column in bits(region.free(columns.len(), attacks)) {
            columns.push(column as u8);
            plain(region, columns, attacks.below(1 << column), found);
            columns.pop();
        }
    }

    let (region, run) = (Region::whole(Size::MAX), Run::new(Settings::default()));
    for solution in solutions() {
        let start = &solution[..32 - MOST_TRACED_ROWS];
        let attacks = descend(&region, start).unwrap();
        let prefix = Prefix { columns: [0; MOST_ROWS], rows: start.len(), attacks, nodes: 0 };
        let mut expected = Vec::new();
        plain(&region, &mut start.to_vec(), attacks, &mut expected);
        assert!(expected.contains(&solution));

        for (name, vectors) in Vectors::available() {
            let (mut found, meter) = (Vec::new(), &mut run.meter());
            let keep = |ending: [u8; MOST_TRACED_ROWS]| found.push([start, &ending].concat());
            let count = with_isa!(vectors, isa => {
                TracingSearch::new(Size::MAX).trace(isa, &region, &prefix, meter, keep);
                CountingSearch::new(Size::MAX).count(isa, &region, &prefix, meter)
            });
            found.sort();
            assert_eq!((count, &found), (Some(expected.len() as u128), &expected), "{name}");
        }
    }
}
