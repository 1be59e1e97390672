//! What the gate makes of an edit to one solver.

use crate::Project;

#[test]
#[ignore = "needs git"]
fn only_the_edited_solver_is_timed_and_the_verdict_comes_last() {
    let project = Project::new();
    project.set_cost("(110, 64_000)");
    let listed = project.bench("--against-base --list").exits(0).stdout;
    assert_eq!(listed, "queens-8  steady  identical\nqueens-8  edited  compared\n");

    let ran = project.bench("--against-base").exits(3).says("100 ns 110 ns");
    assert_eq!(ran.stdout.lines().last(), Some("Regression: slower in edited."));
    let (steady, edited) =
        (project.row("comparison.csv", "steady"), project.row("comparison.csv", "edited"));
    assert_eq!(
        [&steady["verdict"], &steady["basis"], &steady["pairs"]],
        ["unchanged", "identical", "0"]
    );
    let nanoseconds = |column: &str| edited[column].parse::<f64>().unwrap().round();
    assert_eq!([nanoseconds("old_time_ns"), nanoseconds("new_time_ns")], [100.0, 110.0]);

    project.bench("--against-base --no-shortcut").exits(3);
    assert_eq!(project.row("comparison.csv", "steady")["basis"], "solve");
}

#[test]
#[ignore = "needs git"]
fn a_changed_solver_that_no_case_ran_is_named() {
    let project = Project::new();
    project.set_cost("(110, 64_000)");
    project
        .bench("--against-base --solver steady")
        .exits(0)
        .says("Changed and not tested: edited.");
    assert!(project.read("run/summary.md").contains("No case ran edited, whose code changed."));
    assert_eq!(project.comparison()["identical"], false);
}

#[test]
#[ignore = "needs git"]
fn a_larger_heap_fails_and_a_trade_can_be_recorded() {
    let project = Project::new();
    project.set_cost("(100, 96_000)");
    project.bench("--against-base").exits(3).says("edited on queens-8 needs more heap");
    assert_eq!(project.row("comparison.csv", "edited")["heap_ratio"], "1.5");

    project.set_cost("(108, 96_000)");
    let trade = |solver: &str, limits: &str| {
        let rule =
            format!("[[threshold]]\nsolver = '{solver}'\ncase = 'queens-*'\nreason = 'a table'");
        project.put("repo/tourlab.toml", &format!("{rule}\n{limits}"));
        project.bench("--against-base")
    };
    trade("edited", "heap = '60%'").exits(3).says("is slower by 8.0%");
    trade("editd", "heap = '60%'").exits(3).says("editd, which names no solver");
    trade("steady", "heap = '60%'\ntime = '10%'").exits(3);
    trade("edited", "heap = '60%'\ntime = '10%'").exits(0).says("60% for heap (a table)");
}

#[test]
#[ignore = "needs git"]
fn a_solver_may_be_removed_while_a_case_still_names_it() {
    let project = Project::new();
    project.put("suite.toml", "[[case]]\nqueens = 8\nsolvers = ['steady', 'edited']\n");
    project.put(crate::SOURCE, &crate::STAND_IN.replace("\"edited\"", "\"renamed\""));
    project.bench("--against-base").exits(0).says("since the new side lacks it: edited");
}
