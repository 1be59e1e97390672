//! The generator keeps its promises for every family, size and kind of tour.

use tourlab_board::generate::{Family, Recipe, Tours};
use tourlab_board::proof::Proof;
use tourlab_board::{Finish, Problem, Size};

fn recipe(family: Family, size: &str) -> Recipe {
    Recipe::new(family, size.parse().unwrap())
}

#[test]
fn every_accepted_recipe_gives_boards_as_asked() {
    let mut made = 0;
    for (width, height) in (1..=15).flat_map(|width| (1..=15).map(move |height| (width, height))) {
        for (&family, &tours) in
            Family::ALL.iter().flat_map(|family| Tours::ALL.iter().map(move |to| (family, to)))
        {
            let recipe = Recipe::new(family, Size::new(width, height).unwrap())
                .with_tours(tours)
                .with_density(0.0..=0.99);
            let Ok(boards) = recipe.boards(1) else { continue };
            for problem in boards.take(4) {
                assert_eq!(Proof::by_colour(&problem), None, "{problem:?}");
                match problem.finish() {
                    Finish::Anywhere => assert!(matches!(tours, Tours::Open | Tours::Mixed)),
                    Finish::Closed => assert!(matches!(tours, Tours::Closed | Tours::Mixed)),
                    Finish::At(_) => assert_eq!(tours, Tours::FixedEnd),
                }
                made += 1;
            }
            let unbalanced = recipe.with_balance(false).boards(1).unwrap();
            assert!(unbalanced.take(4).all(|problem| problem.board().free_count() >= 2));
        }
    }
    assert!(made > 10_000);
}

#[test]
fn the_density_is_met() {
    let recipe = recipe(Family::Scatter, "20").with_density(0.1..=0.2).with_balance(false);
    let counts: Vec<_> =
        recipe.boards(3).unwrap().take(500).map(|made| made.board().blocked().len()).collect();
    assert_eq!((counts.iter().min(), counts.iter().max()), (Some(&40), Some(&80)));
}

#[test]
fn skipping_and_seeds_work() {
    let boards = |seed| recipe(Family::Mazes, "24").boards(seed).unwrap();
    let first: Vec<_> = boards(5).take(4).collect();
    assert_eq!(boards(5).nth(3).as_ref(), first.last());
    assert_ne!(boards(6).next().as_ref(), first.first());
}

/// Published board sets are named by recipe and seed, so these digests must never change.
#[test]
fn the_boards_of_a_seed_are_stable() {
    let digest = |sum: u32, problem: Problem| {
        let numbers = [problem.start_index(), u32::from(problem.finish() == Finish::Closed)];
        let all = problem.board().blocked().iter().chain(&numbers);
        all.fold(sum, |sum, &number| sum.wrapping_mul(31).wrapping_add(number))
    };
    let digests: Vec<_> = Family::ALL
        .iter()
        .map(|&family| recipe(family, "22x18").boards(1).unwrap().take(20).fold(0, digest))
        .collect();
    assert_eq!(digests, [3702718303, 2710331503, 445637571, 3477926101, 2832116091]);
}

#[test]
fn an_impossible_recipe_names_the_cause() {
    let scatter = || recipe(Family::Scatter, "8");
    for (recipe, cause) in [
        (recipe(Family::Rooms, "8"), "8x8 is too small for rooms; the least is 10x4"),
        (recipe(Family::Scatter, "1"), "1x1 is too small for scatter"),
        (recipe(Family::Strips, "16000000x1"), "the limit is"),
        (scatter().with_density(0.3..=0.1), "30% to 10% does not"),
        (scatter().with_density(0.0..=1.0), "under 1"),
        (scatter().with_density(f64::NAN..=0.5), "NaN"),
    ] {
        let message = recipe.boards(0).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert!("maze".parse::<Family>().unwrap_err().to_string().contains("choose from scatter"));
    assert_eq!("fixed-end".parse(), Ok(Tours::FixedEnd));
}
