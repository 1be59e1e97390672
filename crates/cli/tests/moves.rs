//! `--moves`, `--graph` and `tourlab route`, as a user meets them.

mod common;

use common::{Scratch, workspace};

const ROADS: &str = "from,to\nOslo,Rome\nRome,New York\nNew York,<b>=Lima\n<b>=Lima,Oslo\nRome,Pisa\nPisa,New York\n";

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    for name in ["petersen.col", "dodecahedron.hcp"] {
        scratch.write(name, std::fs::read(workspace().join("datasets").join(name)).unwrap());
    }
    scratch.write("roads.csv", ROADS);
    scratch
}

#[test]
fn what_solve_prints_verify_accepts_under_the_same_rules_alone() {
    let scratch = scratch();
    for (flags, other_flags) in [
        ("--board 6 --moves knight/king --closed", "--board 6"),
        ("--board 10 --moves 2,3", "--board 10 --moves camel"),
        ("--graph petersen.col", "--graph petersen.col --closed"),
        ("--graph dodecahedron.hcp --closed", "--graph dodecahedron.hcp --block 7"),
        ("--graph roads.csv --start 'New York' --end Pisa", "--graph roads.csv"),
    ] {
        let solved = scratch.run(&format!("solve {flags} --format json")).exits(0);
        assert_eq!(solved.json()["status"], "tour", "{flags}");
        scratch.write("answer.json", solved.stdout);
        scratch.run(&format!("verify {flags} answer.json")).exits(0).says("valid: a tour of");
        scratch.run(&format!("verify {other_flags} answer.json")).exits(1).says("invalid: ");
    }
}

#[test]
fn a_flaw_names_the_move_that_was_due() {
    let scratch = scratch();
    scratch.write("path.txt", "a1 c2 e3").write("trip.txt", "Oslo, Rome, New York, Oslo");
    let ran = scratch.run("verify --moves knight/king path.txt").exits(1);
    ran.says("step 3: c2 to e3 is not a king's move");
    scratch.run("verify --graph roads.csv trip.txt").exits(1).says("step 4: ");
}

#[test]
fn no_tour_is_an_answer_with_a_reason() {
    let scratch = scratch();
    for flags in
        ["--graph petersen.col --closed", "--moves camel", "--board 5 --moves wazir --closed"]
    {
        let answer = scratch.run(&format!("solve {flags} --format json")).exits(0).json();
        assert_eq!(answer["status"], "no-tour", "{flags}");
        assert!(answer["reason"].as_str().unwrap().len() > 10, "{answer}");
    }
}

#[test]
fn a_solver_that_cannot_take_the_rules_says_so() {
    let scratch = scratch();
    scratch.run("solve --moves camel --solver bitmask").refuses("bitmask");
    scratch.run("solve --graph petersen.col --solver exact").refuses("exact");
    scratch.run("bench --suite moves --case 'petersen*' --solver naive --solver general --no-profile --out run").exits(0);
    for row in scratch.rows("run/results.csv") {
        assert_eq!(row["status"] == "unsupported", row["solver"] == "naive", "{row:?}");
    }
}

#[test]
fn the_moves_suite_gets_its_expected_answers() {
    let scratch = Scratch::new();
    scratch.run("bench --suite moves --runs 1 --no-profile --out run").exits(0);
    let rows = scratch.rows("run/results.csv");
    assert!(rows.len() > 8);
    assert!(
        rows.iter().all(|row| ["tour", "no-tour", "count"].contains(&&*row["status"])),
        "{rows:?}"
    );
    scratch.run("report run --out again").exits(0);
    assert_eq!(scratch.read("again/index.html"), scratch.read("run/index.html"));
}

#[test]
fn a_suite_finds_its_graph_beside_it_and_the_names_stay_text() {
    let scratch = scratch();
    std::fs::create_dir(scratch.path("mine")).unwrap();
    scratch
        .write("mine/map.csv", ROADS)
        .write("mine/s.toml", "[[case]]\ngraph = 'map.csv'\nclosed = true");
    scratch.run("bench --suite mine/s.toml --runs 1 --no-profile --out run").exits(0);
    scratch.run("solve --graph roads.csv --svg tour.svg").exits(0);
    for drawn in ["run/index.html", "tour.svg"].map(|name| scratch.read(name)) {
        assert!(drawn.contains("&lt;b&gt;=Lima") && !drawn.contains("<b>=Lima"));
    }
}

#[test]
fn a_route_is_the_shortest_under_the_rules_and_obstacles() {
    let scratch = scratch();
    let route = |flags: &str| scratch.run(&format!("route {flags} --format json")).exits(0).json();
    assert_eq!(route("--from a1 --to h8")["moves"], 6);
    assert_eq!(route("--from a1 --to h8 --moves king")["moves"], 7);
    assert_eq!(route("--from a1 --to d3 --moves knight/king")["moves"], 2);
    assert_eq!(route("--from a1 --to a1")["moves"], 0);
    assert_eq!(route("--from a1 --to h8 --block c2,b3")["status"], "no-route");
    assert_eq!(route("--from a1 --to a2 --moves camel")["status"], "no-route");
    let detour = route("--graph roads.csv --from Oslo --to Pisa --block Rome");
    assert_eq!(detour["path"], serde_json::json!(["Oslo", "<b>=Lima", "New York", "Pisa"]));

    scratch.run("route --from a1 --to h8 --svg route.svg").exits(0).says("6 moves from a1 to h8");
    assert!(scratch.read("route.svg").contains("</svg>"));
}

#[test]
fn names_that_differ_by_a_slip_get_a_warning() {
    let scratch = scratch();
    assert!(!scratch.run("solve --graph roads.csv").exits(0).stderr.contains("warning"));
    for slip in ["PISA", "Pisa.", "Ｐisa"] {
        scratch.write("slip.csv", ROADS.replacen("Pisa", slip, 1));
        let ran = scratch.run("solve --graph slip.csv").exits(0);
        assert_eq!(ran.stderr.matches("and \"Pisa\" look alike").count(), 1, "{}", ran.stderr);
    }
}

#[test]
fn bad_rules_and_places_are_refused_with_their_cause() {
    let scratch = scratch();
    scratch.write("bad.col", "p edge 3 1\ne 1 4\n");
    for (line, cause) in [
        ("solve --moves rook", "\"rook\" is neither a leap"),
        ("solve --graph bad.col", "bad.col: line 2: \"4\" is not a vertex from 1 to 3"),
        ("solve --graph missing.col", "missing.col"),
        ("solve --graph roads.csv --start Bern", "the graph has no vertex \"Bern\""),
        ("solve --graph roads.csv --moves king", "--moves"),
        ("route --from a1 --to i9", "the end i9 is off the 8x8 board"),
        ("route --from a1 --to h8 --block a1", "the start a1 is a blocked square"),
    ] {
        scratch.run(line).refuses(cause);
    }
}
