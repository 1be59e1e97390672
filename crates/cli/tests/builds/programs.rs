//! The gate times the right program, or fails.

use std::fs;

use crate::common::{Ran, workspace};
use crate::{Project, SOURCE};

#[test]
#[ignore = "needs git"]
fn layouts_are_of_their_own_build_whatever_was_linked_last() {
    let project = Project::new();
    let flags = "--old-build debug-assertions=true --new-build debug-assertions=false";
    for no_source in ["", "line-length = 100"] {
        project.put("repo/ruff.toml", no_source);
        project.bench(flags).exits(0).says("only the old side has debug-assertions=true");
        project.assert_ratio("steady", 0.25);
        let comparison = project.comparison();
        assert_eq!(comparison["layouts"], "shuffled");
        assert_ne!(comparison["old"]["build"]["build_id"], comparison["new"]["build"]["build_id"]);
    }
}

#[test]
#[ignore = "needs git"]
fn equal_sides_are_built_from_the_checkout_and_not_taken_for_this_program() {
    let project = Project::new();
    project.bench("--against-base").exits(0).says("Identical");
    assert_eq!(project.row("results.csv", "steady")["time_ns"], "500");
    assert_eq!(project.json("run/run.json")["commit"], project.git("rev-parse HEAD").trim());

    project.put(SOURCE, "no Rust");
    project.commit();
    project.bench("--against-base").exits(1).says("the worker of working tree does not build");
}

#[test]
#[ignore = "needs git"]
fn a_document_that_the_program_includes_is_source() {
    let project = Project::new();
    project.set_cost(r#"(include_str!("cost.md").len() as u64, 0)"#);
    project.put("repo/crates/worker/src/cost.md", "12345");
    project.commit();
    project.put("repo/crates/worker/src/cost.md", "1234567890");
    project.bench("--against-base").exits(3);
    project.assert_ratio("edited", 2.0);
}

#[test]
#[ignore = "needs git"]
fn only_a_default_comparison_without_a_base_may_compare_nothing() {
    let project = Project::new();
    project.put(
        "count.sh",
        r#"while read -r _; do echo '{"status":"count","count":92,"time_ns":1}'; done"#,
    );
    project.bench("--save-baseline before").exits(0);
    for old_side in ["--against HEAD", "--against-base", "--baseline before"] {
        let ran = project.bench(&format!("{old_side} --solver 'exec:sh ../count.sh'"));
        ran.exits(2).says("nothing was compared").says("an exec: solver is not built");
        // git's own switch for testing its check of the owner.
        let as_stranger =
            [("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1"), ("GIT_CONFIG_GLOBAL", "/dev/null")];
        project.bench_with(old_side, &as_stranger).exits(2).says("safe.directory");
    }

    project.put(SOURCE, "no Rust");
    project.commit();
    project.set_cost("(1, 1)");
    project.bench("--against-base").exits(1).says("nothing was compared");

    project.git("branch --move other");
    project.bench("--against-base").exits(0).says("there is no branch main or master");
    assert_eq!(project.row("results.csv", "edited")["time_ns"], "1");
}

#[test]
#[ignore = "needs git"]
fn the_workflow_compares_a_merge_with_the_base_that_it_was_made_on() {
    let workflow = fs::read_to_string(workspace().join(".github/workflows/gate.yml")).unwrap();
    let word_after = |mark| workflow.split(mark).nth(1).unwrap().split_whitespace().next().unwrap();

    // The base gets slower after the pull request has left it, which is not the request's doing.
    let project = Project::new();
    project.git("checkout --quiet -b request");
    project.put("repo/notes.md", "harmless");
    project.commit();
    project.git("checkout --quiet main");
    project.set_cost("(200, 64_000)");
    project.commit();
    project.git("merge --quiet --no-edit request");
    fs::rename(project.path("repo"), project.path("origin")).unwrap();
    let (depth, origin) = (word_after("fetch-depth:"), project.path("origin"));
    let clone = format!("clone --quiet --depth={depth} file://{} repo", origin.display());
    crate::common::git(&project.path(""), &clone);

    project.bench(&format!("--against {}", word_after("--against"))).exits(0).says("Identical");
    project.bench("--against HEAD~2").exits(2).says("git fetch --unshallow");
    assert_eq!(project.rows("run/results.csv").len(), 2);
}

#[test]
#[ignore = "needs git"]
fn a_baseline_keeps_its_layouts_and_one_that_cannot_vouch_for_them_says_so() {
    let project = Project::new();
    project.bench("--save-baseline before").exits(0);
    fs::remove_dir_all(project.path("store")).unwrap();
    project.set_cost("(200, 64_000)");
    project.bench("--baseline before").exits(3);
    assert_eq!(project.comparison()["layouts"], "shuffled");
    assert_eq!(project.row("comparison.csv", "steady")["basis"], "identical");

    // A link command of another build gives programs that show another ID.
    project.bench("--save-baseline after").exits(0);
    let file = |name: &str, ending: &str| {
        let saved = project.json(&format!("repo/reports/baselines/{name}.json"));
        project
            .path(&format!("repo/reports/baselines/{}{ending}", saved["program"].as_str().unwrap()))
    };
    fs::copy(file("after", ".link.json"), file("before", ".link.json")).unwrap();
    project.bench("--baseline before").exits(3).says("Layouts were not shuffled");
    project.assert_ratio("edited", 2.0);

    // Format 1 also allows no object file, and layouts that may be of any build.
    for ending in [".o", ".link.json"] {
        fs::remove_file(file("before", ending)).unwrap();
    }
    fs::create_dir(file("before", ".layouts")).unwrap();
    fs::copy(file("after", ""), file("before", ".layouts/0")).unwrap();
    project.bench("--baseline before").exits(3).says("every solver was run");
    project.assert_ratio("edited", 2.0);
    assert_eq!(project.comparison()["layouts"], "fixed");
    let low: f64 = project.row("comparison.csv", "edited")["low"].parse().unwrap();
    assert!((low - 2.0 / 1.02).abs() < 1e-9, "{low}");

    // Its loops may not be aligned either, and then the new side's must not be.
    let saved = "repo/reports/baselines/before.json";
    project.put(saved, &project.read(saved).replace("\"-Cllvm-args=-align-loops=64\",", ""));
    project.bench("--baseline before").exits(3);
    assert_eq!(project.comparison()["build_differences"], serde_json::json!([]));
    assert!(!project.read("run/run.json").contains("align-loops"));
}

#[test]
#[ignore = "needs git"]
fn a_program_that_is_replaced_during_the_run_ends_it() {
    let project = Project::new();
    project.bench("--save-baseline before").exits(0);
    project.set_cost("(200, 64_000)");
    project.bench("--save-baseline after").exits(0);
    // This solver runs after the baseline has greeted, and before the gate starts it again.
    let swap = "cd reports/baselines; for it in before.*[0-9a-f]; do mv after.*[0-9a-f] $it; done";
    let answer = r#"while read -r _; do echo '{"status":"count","count":92,"time_ns":1}'; done"#;
    project.put("swap.sh", &format!("{swap}\n{answer}"));
    let ran = project.bench("--baseline before --solver edited --solver 'exec:sh ../swap.sh'");
    ran.exits(1).says("proved to be another build");
}

#[test]
#[ignore = "needs git"]
fn compare_and_calibrate_get_layouts_from_the_working_tree() {
    let project = Project::new();
    let run = |line: &str| Ran::from(project.tourlab(line).output().unwrap());
    run("compare steady edited --working-tree --no-profile --heap-threshold 10000%").exits(0);
    assert_eq!(project.comparison()["layouts"], "shuffled");

    fs::remove_dir_all(project.path("run")).unwrap();
    project.set_cost("(100, 63_000)");
    run("calibrate --against HEAD --inflate 0 --trials 1").exits(0).says("0 of 1");
    assert_eq!(project.rows("run/calibration.csv")[0]["layouts"], "shuffled");
    project.set_cost("(100, 62_000)");
    run("calibrate --against HEAD --inflate 0 --trials 1").exits(0).says("do not count");
    assert_eq!(project.rows("run/calibration.csv").len(), 2);
}
