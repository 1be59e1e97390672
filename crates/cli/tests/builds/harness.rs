//! `just bench` rebuilds the command only when the harness has changed.

use std::fs;
use std::process::Command;

use crate::Project;
use crate::common::{Ran, workspace};

#[test]
#[ignore = "needs git"]
fn neither_a_commit_nor_an_edit_to_a_solver_rebuilds_it() {
    let project = Project::new();
    fs::create_dir(project.path("repo/scripts")).unwrap();
    fs::copy(workspace().join("scripts/harness"), project.path("repo/scripts/harness")).unwrap();
    project.put_script("bin/built", r#"echo "ran $*""#);
    let cargo = r#"echo "$1" >>"$0.log"; echo "{\"executable\":\"${0%/*}/built\"}""#;
    project.put_script("bin/cargo", cargo);
    let calls_of_cargo = || {
        let path = format!("{}:{}", project.path("bin").display(), std::env::var("PATH").unwrap());
        let mut harness = Command::new(project.path("repo/scripts/harness"));
        harness.arg("--against-base").env("PATH", path).env_remove("CARGO_TARGET_DIR");
        Ran::from(harness.output().unwrap()).exits(0);
        project.read("bin/cargo.log").split_whitespace().collect::<Vec<_>>().join(" ")
    };

    assert_eq!(calls_of_cargo(), "build");
    project.put("repo/crates/knight/src/solvers/mine.rs", "edited");
    assert_eq!(calls_of_cargo(), "build");
    project.commit();
    assert_eq!(calls_of_cargo(), "build");
    project.put("repo/crates/board/src/check.rs", "edited");
    assert_eq!(calls_of_cargo(), "build build");
    // Without a checkout the command measures its own solvers, so they must be up to date.
    fs::remove_dir_all(project.path("repo/.git")).unwrap();
    assert_eq!(calls_of_cargo(), "build build run");
}
