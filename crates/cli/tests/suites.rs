//! Which solvers run which cases.

mod common;

use std::collections::BTreeSet;

use common::Scratch;

const BY_CASE: &str = r#"
[[case]]
board = 5
skip = ["naive", "bitmask", "atomic", "exact", "general"]

[[case]]
queens = 6
runs = 2
solvers = [
    "simd:vectors=scalar",
    { spec = "simd:vectors=avx2", needs = "avx2", label = "vector" },
    { spec = "simd:vectors=neon", needs = "neon", label = "vector" },
]
"#;

/// The case and solver of each line of `bench --list`.
fn listed(scratch: &Scratch, flags: &str) -> Vec<String> {
    let lines = scratch.run(&format!("bench --list {flags}")).exits(0).stdout;
    assert!(!scratch.path("reports").exists());
    lines
        .lines()
        .map(|line| line.split_whitespace().take(2).collect::<Vec<_>>().join(" "))
        .collect()
}

#[test]
fn a_case_chooses_its_solvers_and_its_runs() {
    let scratch = Scratch::new();
    scratch.write("by-case.toml", BY_CASE);
    let mut expected = vec!["5x5 warnsdorff", "5x5 hybrid", "queens-6 simd:vectors=scalar"];
    let has_vectors = tourlab_queens::vector_sets().len() > 1;
    expected.extend(has_vectors.then_some("queens-6 vector"));
    assert_eq!(listed(&scratch, "--suite by-case.toml"), expected);
    assert_eq!(listed(&scratch, "--suite by-case.toml --solver simd"), expected[2..]);
    assert_eq!(
        listed(&scratch, "--suite by-case.toml --solver hybrid:radius=1"),
        ["5x5 hybrid:radius=1"]
    );

    scratch.run("bench --suite by-case.toml --no-profile --out run").exits(0);
    let runs: Vec<_> =
        scratch.rows("run/summary.csv").iter().map(|row| row["runs"].clone()).collect();
    assert_eq!(runs[..3], ["3", "3", "2"]);
}

#[test]
fn a_mistake_in_a_cases_solvers_is_refused_with_its_line() {
    let scratch = Scratch::new();
    for (right, wrong, cause) in [
        (
            "\"atomic\"",
            "\"atomik\"",
            "line 4: there is no solver \"atomik\" to skip; did you mean atomic?",
        ),
        ("=scalar", "=scaler", "line 10: simd: bad vectors"),
        ("needs = \"neon\"", "needs = \"neo\"", "line 12: needs is \"neo\"; did you mean neon?"),
    ] {
        scratch.write("by-case.toml", BY_CASE.replace(right, wrong));
        scratch.run("bench --suite by-case.toml --list").refuses(cause);
    }
    scratch.write("by-case.toml", BY_CASE);
    scratch.run("bench --suite by-case.toml --solver naive --list").refuses("none of these cases");
}

#[test]
fn suites_add_up_and_each_keeps_its_own_solvers_and_budgets() {
    let scratch = Scratch::new();
    scratch.write("a.toml", "solvers = ['exact']\n[[case]]\nboard = 5\n[[case]]\nboard = 6\n");
    scratch.write("b.toml", "solvers = ['hybrid']\n[[case]]\nboard = 6\n[[case]]\nboard = 7\n");
    let both = "--suite a.toml --suite b.toml";
    assert_eq!(listed(&scratch, both), ["5x5 exact", "6x6 exact", "b/6x6 hybrid", "7x7 hybrid"]);
    assert_eq!(listed(&scratch, &format!("{both} --skip '*6x6'")), ["5x5 exact", "7x7 hybrid"]);
    assert_eq!(
        listed(&scratch, &format!("{both} --solver naive")),
        ["5x5 naive", "6x6 naive", "7x7 naive"]
    );
    scratch.run(&format!("bench {both} --skip 9x9")).refuses("no case of a+b matches");
    scratch.run(&format!("bench {both} --skip '*'")).refuses("leaves no case");
}

#[test]
fn the_gate_suite_has_the_minimal_cases_and_every_solver_and_vector_path() {
    let scratch = Scratch::new();
    let gate = BTreeSet::from_iter(listed(&scratch, "--suite gate"));
    assert!(gate.is_superset(&BTreeSet::from_iter(listed(&scratch, ""))));
    for entry in tourlab_queens::SOLVERS {
        assert!(gate.contains(&format!("queens-9 {}", entry.info.name)));
    }
    for vectors in tourlab_queens::vector_sets() {
        for solver in ["simd", "join"] {
            assert!(gate.contains(&format!("queens-12 {solver}:vectors={vectors}")));
        }
    }
}

#[test]
fn featured_cases_are_shown_in_full_among_many() {
    let scratch = Scratch::new();
    let cases: String =
        (5..50).map(|side| format!("[[case]]\nboard = {side}\nexpect = 'tour'\n")).collect();
    let top = "solvers = ['warnsdorff']\nruns = 1\nfeatured = ['8x8']";
    scratch.write("many.toml", format!("{top}\n{cases}"));
    let shown = scratch.run("bench --suite many.toml --no-profile --out run").exits(0).stdout;
    assert!(
        shown.contains("8x8") && shown.contains("Mean nodes") && !shown.contains("9x9"),
        "{shown}"
    );
}

#[test]
fn only_a_solver_that_ignores_its_seed_stops_repeating() {
    let scratch = Scratch::new();
    scratch.write(
        "s.toml",
        "solvers = ['naive', 'warnsdorff']\nrepeat_for = '1ns'\n[[case]]\nboard = 5\n",
    );
    for (flags, rows) in [("", 1 + 3), ("--runs 3", 3 + 3)] {
        scratch.run(&format!("bench --suite s.toml {flags} --no-profile --out run")).exits(0);
        assert_eq!(scratch.rows("run/results.csv").len(), rows);
    }
}
