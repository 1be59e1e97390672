//! Other runs, and files that tourlab did not write.

use std::fs;

use rustix::process::Signal;

use crate::common::{Scratch, finish, signal};
use crate::{BENCH, STALL, with_earlier_run};

#[test]
fn runs_at_once_each_get_a_folder() {
    let scratch = Scratch::new();
    let line = BENCH.replace("--out run", "--runs");
    let runs = [1, 2, 3].map(|runs| scratch.start(&format!("{line} {runs}")));
    for (ran, rows) in runs.map(finish).into_iter().zip(1..) {
        let ran = ran.exits(0);
        let page = ran.stderr.lines().find_map(|line| line.strip_prefix("report: ")).unwrap();
        assert_eq!(scratch.rows(&page.replace("index.html", "results.csv")).len(), rows);
    }
    assert_eq!(scratch.list("reports").len(), 4);
    assert!(scratch.path("reports/latest/run.json").exists());
}

#[test]
fn a_second_run_neither_shares_nor_clears_the_folder_of_a_first() {
    let scratch = Scratch::new();
    let mut first = scratch.start(&format!("bench --solver warnsdorff {STALL}"));
    scratch.await_file("pids", &mut first);
    let folder = format!("reports/{}", scratch.list("reports")[0]);
    scratch.run(&format!("bench --out {folder}")).refuses("another tourlab run is writing there");
    scratch.run(&BENCH.replace("--out run", "--runs 2")).exits(0);
    signal(first, Signal::INT).exits(130);
    assert_eq!(scratch.rows(&format!("{folder}/results.csv")).len(), 1);
}

#[test]
fn a_file_in_the_way_is_refused_before_anything_runs() {
    for name in ["results.csv", "index.html", "plots"] {
        let scratch = Scratch::new();
        scratch.write(name, "mine").run("bench --out .").refuses("tourlab did not write this file");
        assert_eq!((scratch.list(""), scratch.read(name)), (vec![name.into()], "mine".into()));
    }
}

#[test]
fn a_link_is_not_followed_out_of_the_folder() {
    for name in ["run/plots", "run/summary.md"] {
        let scratch = Scratch::new();
        ["run", "elsewhere"].iter().for_each(|name| fs::create_dir(scratch.path(name)).unwrap());
        std::os::unix::fs::symlink("../elsewhere", scratch.path(name)).unwrap();
        scratch.run(BENCH).refuses("tourlab did not write this file");
        assert!(scratch.list("elsewhere").is_empty());
    }
}

#[test]
fn a_file_found_in_the_way_at_the_end_costs_neither_it_nor_the_run() {
    let scratch = Scratch::new();
    fs::create_dir_all(scratch.path("run/plots")).unwrap();
    scratch.write("run/plots/time.svg", "mine");
    let ran =
        scratch.run(&format!("{BENCH} --solver exact --runs 1")).exits(2).says("plots/time.svg");
    let refuge = ran.stderr.trim_end().rsplit_once("This run is in ").unwrap().1;
    assert_eq!(scratch.rows(&format!("{refuge}/results.csv")).len(), 2);
    assert_eq!(scratch.read("run/plots/time.svg"), "mine");
}

#[test]
fn files_added_to_a_run_or_edited_in_it_outlive_the_next() {
    let scratch = with_earlier_run();
    scratch.put("run/plots/mine.svg", "drawn").write("run/summary.md", "reworded");
    scratch.run(&format!("{BENCH} --runs 2")).exits(0).says("kept as run/summary.edited-1.md");
    scratch.write("run/summary.md", "reworded again").run("report run").exits(0);
    let kept = ["plots/mine.svg", "summary.edited-1.md", "summary.edited-2.md"];
    assert_eq!(
        kept.map(|name| scratch.read(&format!("run/{name}"))),
        ["drawn", "reworded", "reworded again"]
    );
    assert!(scratch.read("run/summary.md").contains("warnsdorff"));
}

#[test]
fn a_report_of_several_runs_does_not_replace_that_of_a_third() {
    let scratch = with_earlier_run();
    scratch.run("report run --out copy").exits(0);
    let before = scratch.files("run");
    scratch.run("report copy copy --out run").refuses("holds a run");
    assert!(scratch.files("run") == before);
}

#[test]
fn a_run_of_a_newer_format_is_refused() {
    let scratch = with_earlier_run();
    let mut info = scratch.json("run/run.json");
    info["format_version"] = 2.into();
    scratch.write("run/run.json", info.to_string()).run("report run").refuses("upgrade tourlab");
}
