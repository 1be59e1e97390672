//! `tourlab history`, on a solver that reports made-up times.

use crate::{QUICK, Repository};

const FILE: &str = r#"
build = 'echo >>"$BUILDS"; sh -n it'
[[solver]]
name = 'it'
exec = './it'
inputs = []
"#;

fn set_time(repo: &Repository, ns: u32) {
    let reply = format!(r#"{{"status":"solved","output":"42","time_ns":{ns}}}"#);
    repo.put_script("repo/it", &format!("while read -r _; do echo '{reply}'; done"));
}

#[test]
#[ignore = "needs git"]
fn a_slower_and_a_faster_commit_that_cancel_are_named_and_no_others() {
    let repo = Repository::new(FILE);
    let mut commits = Vec::new();
    for number in 0..=64 {
        set_time(&repo, if (21..46).contains(&number) { 200 } else { 100 });
        if number == 32 {
            repo.put_script("repo/it", "(");
        }
        repo.put("repo/notes.md", &format!("{number}\n"));
        commits.push(repo.commit(&format!("change-{number}")));
    }
    let history = || {
        let mut command = repo.tourlab(&format!("history HEAD~64.. {QUICK} --out ../run"));
        crate::Ran::from(command.env("BUILDS", repo.path("builds")).output().unwrap()).exits(3)
    };

    history().says("change-21: - it on no-input is slower by 100.0%").says("do not build");
    let rows = repo.rows("run/history.csv");
    let changed = rows.iter().filter(|row| row["verdict"] != "unchanged");
    let changed: Vec<_> =
        changed.map(|row| (&row["base"], &row["commit"], &*row["verdict"])).collect();
    assert_eq!(
        changed,
        [(&commits[20], &commits[21], "slower"), (&commits[45], &commits[46], "faster")]
    );
    assert!(repo.rows("run/spans.csv").iter().all(|row| row["basis"] == "identical"));
    assert!(repo.read("run/plots/history.svg").contains("change-46"));
    let builds = repo.read("builds").len();
    assert!(builds <= 16, "{builds}");

    // Only the commit that did not build is tried again.
    history().says("going on from");
    assert_eq!((repo.read("builds").len(), repo.rows("run/history.csv")), (builds + 1, rows));
    repo.in_repo("report ../run").exits(0).says("2 changes found, 1 for the worse");
    repo.in_repo("history HEAD~2.. --out ../run").refuses("a history of other commits");
}

#[test]
#[ignore = "needs git"]
fn a_range_that_holds_nothing_to_compare_is_refused() {
    let repo = Repository::of_script(":");
    repo.commit("second");
    repo.in_repo("history HEAD").refuses("is no range");
    repo.in_repo("history HEAD..HEAD").refuses("there is no commit");
    repo.in_repo("history HEAD..HEAD~1").refuses("is no ancestor");
    repo.in_repo("history HEAD~1..HEAD --solver ti").exits(2).says("nothing was compared");
}

#[test]
#[ignore = "needs git"]
fn the_commit_that_changed_an_output_is_named() {
    let repo = Repository::of_script("echo 1");
    repo.commit("harmless");
    repo.put_script("repo/it", "echo 2");
    repo.commit("culprit");
    let ran = repo.in_repo(&format!("history HEAD~2..HEAD {QUICK}"));
    ran.exits(1).says("culprit: - it on no-input is wrong").says("a change of speed is not seen");
}

#[test]
#[ignore = "needs git"]
fn a_slow_fix_is_compared_with_the_last_commit_that_was_right() {
    for check in ["", "check = 'grep -q right'\n"] {
        let repo = Repository::new(&format!("{}{check}", crate::ONE_SCRIPT));
        let mut commits = Vec::new();
        for script in ["echo right", "echo wrong", "echo wrong; :", "sleep 0.05; echo right"] {
            repo.put_script("repo/it", script);
            commits.push(repo.commit(&format!("change-{}", commits.len())));
        }
        let ran = repo.in_repo(&format!("history HEAD~3..HEAD {QUICK} --out ../run"));
        ran.exits(3).says("before the failure: - it on no-input is slower");
        let row = repo.rows("run/history.csv").pop().unwrap();
        assert_eq!(
            [&row["base"], &row["commit"], &row["verdict"]],
            [&commits[0], &commits[3], "slower"]
        );
    }
}

#[test]
#[ignore = "needs git"]
fn a_history_is_not_resumed_under_another_check() {
    let repo = Repository::new(&format!("{}check = 'sh check.sh'\n", crate::ONE_SCRIPT));
    repo.put("repo/check.sh", "true");
    for word in ["good", "bad"] {
        repo.put_script("repo/it", &format!("echo {word}"));
        repo.commit(word);
    }
    let history = || -> crate::Ran {
        repo.tourlab(&format!("history HEAD~..HEAD --threshold 90 {}", crate::QUICK))
            .output()
            .unwrap()
            .into()
    };
    history().exits(0);
    repo.put("repo/check.sh", "grep -q good");
    history().exits(1).says("fails the check");
}

#[test]
#[ignore = "needs git"]
fn an_end_that_does_not_build_is_no_pass() {
    let repo = Repository::new(&format!("build = 'sh -n it'\n{}", crate::ONE_SCRIPT));
    for (number, script) in ["(", ":", ":", "("].into_iter().enumerate() {
        repo.put_script("repo/it", script);
        repo.commit(&format!("change-{number}"));
    }
    let history = |line| repo.in_repo(&format!("history {line} {QUICK}"));
    history("HEAD~2..HEAD").exits(1).says("2 built, and 1 not covered").says("last commit");
    history("HEAD~3..HEAD~1").exits(0).says("2 built, and 1 not covered");
    history("HEAD~3..HEAD~1 --strict").exits(3);
    history("HEAD~2..HEAD~1 --strict").exits(0);
}
