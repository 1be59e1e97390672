//! What `verify` reads, and what `solve` says when it has no tour to show.

use crate::common::Scratch;

const GRID: &str =
    "  7 20 25 14  5\n 18 13  6  9 24\n 21  8 19  4 15\n 12 17  2 23 10\n  1 22 11 16  3\n";
const RING: &str = "p edge 4 4\ne 1 2\ne 2 3\ne 3 4\ne 4 1\n";

#[test]
fn verify_reads_the_text_that_solve_prints() {
    let scratch = Scratch::new();
    scratch.write("ring.col", RING);
    for (flags, same_flags) in [
        ("", ""),
        ("--board 30x7 --start c3 --block m4,n4", ""),
        ("--board 6 --closed --start d4", "--closed"),
        ("--board 4x1 --moves wazir", "--moves wazir"),
        ("--graph ring.col --closed", "--graph ring.col --closed"),
    ] {
        scratch.write("text", scratch.run(&format!("solve {flags}")).exits(0).stdout);
        scratch.run(&format!("verify {same_flags} text")).exits(0).says("valid: a tour");
    }
    scratch.write("text", scratch.run("solve --solver naive --max-nodes 30").exits(4).stdout);
    scratch.run("verify text").exits(1).says("never visits");
    scratch.write("text", scratch.run("solve --board 4").stdout);
    scratch.run("verify --board 4 text").refuses("solve --format json");
}

#[test]
fn verify_reads_chess_notation() {
    let scratch = Scratch::new();
    let tour = ["a1", "c2", "a3", "b1", "d2", "b3", "c1", "a2", "c3", "d1", "b2", "d3"];
    let numbered = |moves: Vec<String>, together: usize| {
        let groups = (1..).zip(moves.chunks(together));
        String::from_iter(groups.map(|(number, group)| format!("{number}. {} ", group.join(" "))))
    };
    let short = |piece: &str| Vec::from_iter(tour.map(|to| format!("{piece}{to}")));
    let long = |piece: &str, between: &str| {
        Vec::from_iter(tour.windows(2).map(|ends| piece.to_owned() + &ends.join(between)))
    };
    let verify = |text: &str| scratch.write("tour", text).run("verify --board 4x3 tour");
    for text in [
        numbered(short("N"), 1),
        numbered(short("N"), 1).replace(". ", ".").to_uppercase(),
        numbered(short("S"), 2),
        numbered(short("♞"), 1),
        numbered(short("Nx"), 1).replace("d3", "d3#"),
        format!("[Event \"A tour\"]\n\n{} *", numbered(short("N").split_off(1), 1)),
        format!("a1 {}", numbered(short("N").split_off(1), 1)),
        numbered(short("Kt"), 1),
        numbered(long("N", "-"), 1),
        numbered(long("N", "x"), 2),
        format!("Board4x3\n{}", long("", "").join(" ")),
        format!("N{}", tour.join("–")),
        serde_json::json!({ "path": short("N") }).to_string(),
    ] {
        verify(&text).exits(0).says("valid: a tour of 12 squares");
    }
    verify(&numbered(short("N"), 1).replace("d2", "d1")).exits(1).says("b1 to d1 is not");
    verify(&numbered(short("N").split_off(2), 1)).exits(1).says("taken to begin on a1");
    verify(&numbered(long("N", "-"), 1).replace("Nb1", "Nb2")).exits(1);
    verify(&numbered(short("N"), 2).replace("3.", "4.")).refuses("4 is not the number");
}

#[test]
fn the_files_of_a_wide_board_are_not_taken_for_pieces() {
    let scratch = Scratch::new();
    let answer = scratch.run("solve --board 700x3 --format json").json();
    let names = answer["path"].as_array().unwrap().iter().map(|name| name.as_str().unwrap());
    let capitalised = names.clone().map(|name| name[..1].to_uppercase() + &name[1..] + " ");
    let as_moves = names.map(|name| format!("N{name} "));
    for text in [String::from_iter(capitalised), String::from_iter(as_moves)] {
        scratch.write("tour", text).run("verify --board 700x3 tour").exits(0);
    }
}

#[test]
fn a_grid_gives_its_own_board_and_a_conflict_with_a_flag_is_named() {
    let scratch = Scratch::new();
    scratch.write("grid", GRID).write("holed", GRID.replace("25", " -"));
    scratch.run("verify --board 5 grid").exits(0).says("a tour of 25 squares, from a1 on 5x5");
    scratch
        .run("verify holed")
        .exits(0)
        .says("a tour of 24 squares, from a1 on 5x5 with 1 blocked");
    scratch
        .run("verify --board 8 grid")
        .refuses("the grid is 5x5, but the flags give a board of 8x8");
    scratch.run("verify --block c3 holed").refuses("the grid has c5 blocked");
    scratch.run("verify --block c3 grid").exits(1).says("the grid visits c3");
    scratch.run("verify --start c3 grid").exits(1).says("begins on a1, but the start is c3");
    scratch.run("verify --closed grid").exits(1).says("not closed");
    for (old, new, flaw) in [
        ("25", "24", "move 24 is on both"),
        ("24", "26", "no square has move 24"),
        ("25", "-1", "never visits c5"),
        ("25", " .", "never visits c5"),
    ] {
        scratch.write("bad", GRID.replace(old, new)).run("verify bad").exits(1).says(flaw);
    }
    scratch
        .write("bad", GRID.replace("25", "  "))
        .run("verify bad")
        .refuses("write - for a blocked");
}

#[test]
fn a_table_gains_and_loses_no_rank_or_file() {
    let scratch = Scratch::new();
    let rows = |between: &str, end: &str| {
        String::from_iter(
            GRID.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(between) + end),
        )
    };
    let markdown = format!("| a | b | c | d | e |\n|---|---|---|---|---|\n{}", rows(" | ", " |\n"));
    for table in [markdown, rows(",", ",\n"), rows(",", "\n") + ",,,,\n"] {
        scratch.write("table", table).run("verify table").exits(0).says("from a1 on 5x5");
    }
    scratch.write("table", ",,2\n,,\n1,,\n").run("verify table").exits(1).says("a1 to c3 is not");
}

#[test]
fn a_closed_tour_may_begin_anywhere_and_repeat_its_first_vertex() {
    let scratch = Scratch::new();
    scratch.write("ring.col", RING);
    let published = "TYPE : TOUR\nDIMENSION : 4\nTOUR_SECTION\n3\n4\n1\n2\n-1\nEOF\n";
    for tour in [published, "3 4 1 2 3", "1 4 3 2 1", "1. 2\n2. 3\n3. 4\n4. 1\n"] {
        scratch.write("tour", tour).run("verify --graph ring.col --closed tour").exits(0);
    }
    scratch.write("tour", published).run("verify --graph ring.col tour").exits(0).says("closed");
    for not_one in ["3 4 1 3", "3 4 2 1", "3 4 1 2 4", "3 4 1 2 3 3"] {
        scratch.write("tour", not_one).run("verify --graph ring.col --closed tour").exits(1);
    }
}

#[test]
fn an_answer_for_every_start_must_have_them_all() {
    let scratch = Scratch::new();
    let mut answer = scratch.run("solve --board 5 --start all --format json").json();
    answer["starts"] = serde_json::json!([answer["starts"][0], answer["starts"][0]]);
    scratch.write("one.json", answer.to_string());
    scratch.run("verify --board 5 --start all one.json").exits(1).says("24 starts are missing");
}

#[test]
fn no_tour_and_gave_up_say_what_was_asked() {
    let scratch = Scratch::new();
    scratch.write("p3.col", "p edge 3 2\ne 1 2\ne 1 3\n");
    scratch.run("solve --graph p3.col").exits(0).says("no tour from 1; --start all tries");
    scratch.run("solve --board 5 --closed").exits(0).says("there is no closed tour (");
    let ran = scratch.run("solve --solver naive --end h7 --max-nodes 99").exits(4);
    ran.says("whether there is a tour from a1 to h7 is not known");
    let ran = scratch.run("solve --board 7 --count --solver atomic --max-nodes 9999").exits(4);
    assert!(!ran.says("the count was not finished").stdout.contains("longest"));
}

#[test]
fn a_longest_path_that_is_a_tour_is_called_one() {
    let scratch = Scratch::new();
    for nodes in [100, 130, 160] {
        let answer = scratch.run(&format!("solve --max-nodes {nodes} --format json")).json();
        assert_eq!(answer["status"] == "tour", answer["path"].as_array().unwrap().len() == 64);
    }
    scratch.run("solve --max-nodes 130").exits(0);
}

#[test]
fn a_count_is_exact_to_128_bits_and_refused_beyond() {
    let scratch = Scratch::new();
    let ran =
        scratch.run("solve --board 3x60 --closed --count").exits(0).says("counted by frontier");
    assert!(ran.stdout.trim().parse::<u128>().unwrap() > u64::MAX.into());
    scratch.run("solve --board 3x200 --closed --count").exits(4).says("2^128 tours or more");
    scratch.run("solve --closed --count --solver frontier:memory=2").exits(4).says("its 2 MiB");
    scratch.run("solve --board 5 --start all --count --max-nodes 500").exits(4).says(" counted, ");
    scratch.run("solve --board 30 --count --max-nodes 99").exits(4).says("atomic");
}

#[test]
fn an_answer_that_fails_on_the_default_board_says_which_that_is() {
    let scratch = Scratch::new();
    scratch.write("tour.json", scratch.run("solve --board 5 --format json").stdout);
    scratch.run("verify tour.json").exits(1).says("8x8 was taken");
    assert_eq!(scratch.run("verify --board 6 tour.json").exits(1).stderr, "");
}
