//! `solve` and `verify`, as a user runs them.

mod common;

use common::Scratch;

const STUBBORN: &str = "--board 10 --block c5,c6,d7,f6";

#[test]
fn a_tour_is_printed_as_a_numbered_board() {
    let ran = Scratch::new()
        .run("solve --board 5 --solver naive")
        .exits(0)
        .says("tour: 25 squares from a1");
    let numbers: Vec<_> = ran
        .stdout
        .lines()
        .flat_map(str::split_whitespace)
        .filter_map(|word| word.parse::<u32>().ok())
        .collect();
    assert!((1..=25).all(|step| numbers.contains(&step)), "{}", ran.stdout);
    assert!(!ran.stdout.contains('\x1b'), "a pipe gets no colour");
}

#[test]
fn what_solve_prints_verify_accepts() {
    let scratch = Scratch::new();
    for flags in [
        STUBBORN,
        "--board 6x5 --closed --start 2,2",
        "--board 30 --start aa7 --end b1",
        "--board 5 --start b1",
    ] {
        let solved = scratch.run(&format!("solve {flags} --format json")).exits(0);
        assert!(
            solved.json()["nodes"].is_u64()
                && solved.json()["time_ns"].is_u64()
                && solved.json()["path"].is_array()
        );
        scratch
            .write("answer.json", solved.stdout)
            .run(&format!("verify {flags} answer.json"))
            .exits(0)
            .says("valid");
    }
    // The proof that b1 has no tour says nothing of a1.
    scratch.run("verify --board 5 answer.json").exits(1).says("the proof does not hold");
}

#[test]
fn verify_names_the_first_bad_step() {
    let scratch = Scratch::new();
    for (path, flaw) in [
        ("b1 a3", "step 1: the path begins on b1"),
        ("a1 c2 c3 a1", "step 3: c2 to c3 is not a knight's move"),
        ("a1 c2 a1", "step 3: a1 was already visited"),
        ("a1 b3 d4", "step 3: d4 is blocked"),
        ("a1 c2 e3 g4", "step 4: g4 is off the 5x5 board"),
        ("a1 c2", "the path ends after step 2 of 24"),
    ] {
        scratch.write("path", path).run("verify --board 5 --block d4 path").exits(1).says(flaw);
    }
    let open = scratch.run("solve --board 5 --format json").stdout;
    scratch
        .write("path", open)
        .run("verify --board 5 --closed path")
        .exits(1)
        .says("step 25: the tour is not closed");
    scratch.run("verify --board 5 --end b1 path").exits(1).says("but the end is b1");
}

#[test]
fn giving_up_exits_4_with_the_longest_path() {
    let scratch = Scratch::new();
    let stuck =
        scratch.run(&format!("solve {STUBBORN} --solver warnsdorff --format json")).exits(4).json();
    assert_eq!(
        (stuck["status"].as_str(), stuck["path"].as_array().map(Vec::len)),
        (Some("gave-up"), Some(82))
    );
    let spent =
        scratch.run("solve --solver bitmask --max-nodes 1000 --format json").exits(4).json();
    assert_eq!(spent["nodes"], 1000);
    scratch
        .run("solve --block e4 --solver naive --timeout 20ms")
        .exits(4)
        .says("it ran out of time");
}

#[test]
fn no_tour_is_an_answer_with_a_reason() {
    let scratch = Scratch::new();
    scratch.run("solve --board 4 --solver naive").exits(0).says("no-tour: exhaustive search");
    let proved = scratch.run("solve --board 7 --closed --format json").exits(0).json();
    assert_eq!(
        (proved["status"].as_str(), proved["proof"]["kind"].as_str()),
        (Some("no-tour"), Some("colour-count"))
    );
    scratch.run("solve --board 1").exits(0).says("tour: 1 square from");
    scratch.run("solve --board 1 --closed").exits(0).says("no-tour");
}

#[test]
fn verify_checks_the_answer_of_every_start() {
    let scratch = Scratch::new();
    let mut answer = scratch.run("solve --board 5 --start all --format json").exits(0).json();
    scratch.write("all.json", answer.to_string());
    scratch.run("verify --board 5 --start all all.json").exits(0).says("25 of 25 starts");
    answer["starts"][2]["path"] = serde_json::json!(["c1", "c2"]);
    scratch.write("all.json", answer.to_string());
    scratch.run("verify --board 5 all.json").exits(1).says("invalid: from c1: step 2");
}

#[test]
fn counts_cover_one_start_or_all() {
    let scratch = Scratch::new();
    assert_eq!(scratch.run("solve --board 5 --count").exits(0).stdout, "304\n");
    let all = scratch
        .run("solve --board 5 --count --start all --solver atomic --threads 3 --format json")
        .exits(0)
        .json();
    assert_eq!(
        (all["count"].as_u64(), all["starts"][12]["count"].as_u64()),
        (Some(1728), Some(64))
    );
    scratch
        .run("solve --board 5 --start all --solver hybrid")
        .exits(0)
        .says("25 starts: 13 tour, 12 no-tour, 0 gave-up");
}

#[test]
fn weights_alone_imply_hybrid() {
    assert_eq!(
        Scratch::new().run("solve --weights 0.3,0.7,0.2 --format json").exits(0).json()["solver"],
        "hybrid"
    );
}

#[test]
fn a_picture_is_written_and_an_animation_needs_a_terminal() {
    let scratch = Scratch::new();
    scratch
        .run("solve --svg tour.svg --animate")
        .exits(0)
        .says("needs a terminal")
        .says("tour: 64 squares");
    assert!(scratch.read("tour.svg").trim_end().ends_with("</svg>"));
    scratch
        .run("solve --svg missing/tour.svg")
        .exits(2)
        .says("cannot write missing/tour.svg")
        .says("tour: 64 squares");
}

#[test]
fn bad_input_gets_one_line_and_exit_2() {
    let scratch = Scratch::new();
    for (line, cause) in [
        ("solve --start i9", "the start i9 is off the 8x8 board"),
        ("solve --start e4 --block e4", "the start e4 is a blocked square"),
        ("solve --start 4e", "\"4e\" is not a square"),
        ("solve --block z9", "the blocked square z9 is off"),
        ("solve --board 0", "each side must be at least 1"),
        ("solve --board -3", "is not a board size"),
        ("solve --board 100000x100000", "the limit is 16777216"),
        ("solve --board 2000 --solver naive", "naive takes boards of up to"),
        ("solve --weights 0.3,0.5", "expected three weights"),
        ("solve --weights NaN,1,1", "\"NaN\" is not a number"),
        ("solve --weights -1,1,1", "\"-1\" is not a number from 0"),
        ("solve --solver naive --weights 1,1,1", "naive has no option \"weights\""),
        ("solve --solver hybird", "did you mean hybrid?"),
        ("solve --solver exec:", "exec: needs a command"),
        ("solve --solver warnsdorff --count", "warnsdorff cannot count"),
        ("solve --threads 0", "1..=1024"),
        ("solve --timeout soon", "is not a time"),
        ("solve --end a1", "both the start and the end"),
        ("solve --board-file nowhere.txt", "nowhere.txt: No such file"),
        ("solve --borad 8", "'--board'"),
        ("bench --suite minimla", "did you mean minimal?"),
        ("bench --solver nothing", "unknown solver"),
        ("bench --case 7x7", "no case of minimal matches"),
        ("bench --runs 0", "1..=10000"),
        ("bench --threshold NaN", "expected a percentage"),
        ("bench --baseline never", "no baseline \"never\""),
        ("compare naive", "<NEW_SPEC>"),
        ("report .", "not a tourlab run"),
    ] {
        scratch.run(line).refuses(cause);
    }
}

#[test]
fn generated_boards_repeat_and_are_solvable_on_request() {
    let scratch = Scratch::new();
    let line = "generate scatter --board 10 --density 5-15 --count 12 --seed 3 --solvable";
    scratch.run(&format!("{line} --out set.csv")).exits(0);
    assert_eq!(scratch.run(line).stdout, scratch.read("set.csv"));
    scratch.run("bench --boards set.csv --solver exact --runs 1 --no-profile --out run").exits(0);
    let statuses: Vec<_> =
        scratch.rows("run/results.csv").iter().map(|row| row["status"].clone()).collect();
    assert_eq!(statuses, ["tour"; 12]);
    scratch.run("generate --board 4 --density 0 --solvable").refuses("had no tour");
}
