//! Boards as SVG and as text.

use tourlab_board::{Board, Finish, Problem, Square, parse_squares};
use tourlab_problems::picture::{write_numbered, write_queens_svg, write_svg};

const RING: [u32; 8] = [0, 5, 6, 1, 8, 3, 2, 7];

#[track_caller]
fn assert_says(text: &str, phrase: &str) {
    assert!(text.contains(phrase), "no {phrase:?} in:\n{text}");
}

fn problem(size: &str, blocked: &str, finish: Finish) -> Problem {
    let board = Board::new(size.parse().unwrap(), &parse_squares(blocked).unwrap()).unwrap();
    Problem::new(board, Square::A1, finish).unwrap()
}

fn written(write: impl FnOnce(&mut Vec<u8>) -> std::io::Result<()>) -> String {
    let mut out = Vec::new();
    write(&mut out).unwrap();
    String::from_utf8(out).unwrap()
}

/// The outline of the filled or stroked path of this colour.
fn drawn_in(svg: &str, colour: &str) -> Option<String> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let path = document.descendants().rfind(|node| node.attribute("stroke") == Some(colour))?;
    path.attribute("d").map(String::from)
}

#[test]
fn each_kind_of_square_is_drawn_in_its_place() {
    let ring = problem("3", "b2", Finish::Closed);
    let closed = written(|out| write_svg(out, &ring, &RING, &[]));
    assert_eq!(drawn_in(&closed, "#d62728").unwrap(), "m0 2h0", "the start, at a1");
    assert_eq!(drawn_in(&closed, "#1a9641").unwrap(), "m1 0h0", "the end, at b3");
    assert_eq!(drawn_in(&closed, "#2b2f36").unwrap(), "m1 1h0", "the obstacle, at b2");
    assert_says(&closed, r#"d="M1 0L0 2""#);

    let partial = written(|out| write_svg(out, &ring, &RING[..7], &[Square::new(2, 2)]));
    assert_eq!(drawn_in(&partial, "#f6c85f").unwrap(), "m1 0h0", "b3, unvisited");
    assert_eq!(drawn_in(&partial, "#b13fc4").unwrap(), "m2 0h0", "c3, in the proof");
    assert_says(&partial, "a partial path, 7 of 8 squares");
    assert!(!partial.contains("closing"));
}

#[test]
fn a_huge_board_is_a_small_overview_that_hides_no_unvisited_square() {
    for size in ["2048", "3x400000"] {
        let huge = problem(size, "", Finish::Anywhere);
        let path: Vec<u32> =
            (0..huge.size().area() as u32).filter(|&index| index != 999_999).collect();
        let svg = written(|out| write_svg(out, &huge, &path, &[]));
        assert!(svg.len() < 1 << 20);
        assert_says(&svg, "Overview: a tile is");
        assert!(drawn_in(&svg, "#f6c85f").unwrap().ends_with("h1"));
    }
}

#[test]
fn the_numbered_board_marks_obstacles_gaps_and_its_last_square() {
    let ring = problem("3", "b2", Finish::Anywhere);
    let plain = written(|out| write_numbered(out, &ring, &RING[..3], false));
    assert_eq!(plain, "3 | 3 . .\n2 | . # 2\n1 | 1 . .\n    a b c\n");
    assert_says(&written(|out| write_numbered(out, &ring, &RING[..3], true)), "\x1b[7m\x1b[32m3");
}

#[test]
fn what_does_not_fit_its_board_is_an_error() {
    let ring = problem("3", "b2", Finish::Anywhere);
    for path in [[0, 9], [0, 4], [0, 0]] {
        assert_says(
            &write_svg(&mut Vec::new(), &ring, &path, &[]).unwrap_err().to_string(),
            "step 2",
        );
    }
    assert!(write_queens_svg(&mut Vec::new(), &[vec![0, 2]]).is_err());
}

#[test]
fn queens_stand_in_their_columns() {
    let svg = written(|out| write_queens_svg(out, &[vec![1, 3, 0, 2], vec![2, 0, 3, 1]]));
    let document = roxmltree::Document::parse(&svg).unwrap();
    let queens = document.descendants().filter(|node| node.has_tag_name("use"));
    assert_eq!(String::from_iter(queens.filter_map(|queen| queen.attribute("x"))), "13022031");
    assert_says(&written(|out| write_queens_svg(out, &[])), "No solutions");
}
