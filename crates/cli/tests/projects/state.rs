//! Every run does the same work, whatever the one before it left on disk.

use crate::{ONE_SCRIPT, QUICK, Repository};

/// A script that takes `seconds` unless it finds the `result` that it then leaves.
fn caching(result: &str, seconds: f64) -> String {
    format!(
        "[ -s {result} ] || {{ sleep {seconds}; mkdir -p $(dirname {result}); echo x >{result}; }}"
    )
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_slowdown_behind_a_kept_result_fails_wherever_that_is_kept() {
    for place in ["result", "made/result", "committed", "OUTSIDE/result"] {
        let repo = Repository::new(ONE_SCRIPT);
        let result = place.replace("OUTSIDE", repo.path("outside").to_str().unwrap());
        repo.put("repo/committed", "").put_script("repo/it", &caching(&result, 0.001));
        repo.commit("first");
        repo.put_script("repo/it", &caching(&result, 0.04));
        // The second run finds both sides in the cache.
        for _ in 0..2 {
            repo.gate().exits(3);
        }
        assert!(!repo.path("outside/result").exists());
    }
}

#[test]
#[ignore = "needs git and ptrace"]
fn an_exec_solver_that_keeps_a_result_starts_afresh_for_each_request() {
    let repo = Repository::new("[[solver]]\nname = 'it'\nexec = './it'\ninputs = []\n");
    let source = |ns: u32| {
        let reply = r#"{\"status\":\"solved\",\"output\":\"42\",\"time_ns\":$ns}"#;
        format!(
            r#"while read -r _; do ns=100; [ -e result ] || ns={ns}; touch result; echo "{reply}"; done"#
        )
    };
    repo.put_script("repo/it", &source(1000));
    repo.commit("first");
    repo.put_script("repo/it", &source(2000));
    repo.gate().exits(3).says("slower by 100.0%");
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_solver_that_remembers_its_answer_is_judged_by_its_first_solve() {
    let repo = Repository::new("[[solver]]\nname = 'it'\nexec = './it'\ninputs = []\n");
    let source = |ns: u32| {
        let reply = r#"{\"status\":\"solved\",\"output\":\"42\",\"time_ns\":$ns}"#;
        let seconds = f64::from(ns) / 1e9;
        format!(
            r#"ns={ns}; while read -r _; do [ $ns = 9000 ] || sleep {seconds}; echo "{reply}"; ns=9000; done"#
        )
    };
    repo.put_script("repo/it", &source(4_000_000));
    repo.commit("first");
    repo.put_script("repo/it", &source(20_000_000));
    repo.gate().exits(3).says("is slower by").says("as if it");
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_result_that_the_user_left_is_never_removed_and_is_refused_until_prepare_deals_with_it() {
    let repo = Repository::new(ONE_SCRIPT);
    let table = repo.put("table", "mine").path("table").display().to_string();
    repo.put_script("repo/it", &format!("held=$(cat {table}); echo mine >{table}"));
    repo.commit("first");
    repo.gate().exits(2).says("have `prepare` remove it or put it back");
    assert_eq!(repo.read("table"), "mine\n");
    repo.put("repo/tourlab.toml", &format!("{ONE_SCRIPT}prepare = 'echo fresh >{table}'\n"));
    repo.gate().exits(0);

    let repo = Repository::of_script(&caching("result", 0.01));
    repo.put("repo/result", "x");
    repo.gate().exits(2).says("the working tree has one from an earlier run");
}

#[test]
#[ignore = "needs git, python3 and ptrace"]
fn logs_temporary_files_and_compiled_modules_are_ordinary() {
    let repo = Repository::new(ONE_SCRIPT);
    let logs = repo.put("logs/old", "kept\n").path("logs").display().to_string();
    let lines = format!(
        "date >>own.log; echo x >>{logs}/old; echo y >{logs}/new; rm $(mktemp); python3 -Sc 'import m'"
    );
    repo.put("repo/m.py", "").put_script("repo/it", &lines);
    repo.commit("first");
    repo.put("repo/m.py", "# A comment.\n");
    repo.in_repo(&format!("bench --against HEAD {QUICK} --threshold 100%")).exits(0);
    assert!(repo.read("logs/old").starts_with("kept\nx\nx\n"));
    assert_eq!(repo.read("logs/new"), "y\n");
}

#[test]
#[ignore = "needs git and ptrace"]
fn prepare_runs_before_each_run_and_is_not_timed() {
    let repo = Repository::new(&format!("{ONE_SCRIPT}prepare = 'sleep 0.3; mkdir work'\n"));
    repo.put_script("repo/it", "rmdir work");
    repo.in_repo("bench --no-profile --runs 2 --out ../run").exits(0);
    for row in repo.rows("run/results.csv") {
        assert!(row["time_ns"].parse::<u64>().unwrap() < 300_000_000, "{row:?}");
    }
    repo.put("repo/tourlab.toml", &format!("{ONE_SCRIPT}prepare = 'echo no room >&2; false'\n"));
    repo.in_repo("bench --no-profile")
        .exits(1)
        .says("its `prepare` ended with exit status: 1: no room");
}

#[test]
#[ignore = "needs git and ptrace"]
fn an_answer_that_is_written_to_a_file_is_compared_or_checked() {
    let file = "[[command]]\nname = 'it'\nrun = './it {output}'\n";
    let repo = Repository::new(file);
    let writing = |answer: &str| format!(r#"echo "wrote $1"; echo {answer} >>"$1""#);
    repo.put_script("repo/it", &writing("42"));
    repo.commit("first");
    repo.gate().exits(0);
    repo.put_script("repo/it", &writing("43"));
    repo.gate().exits(1).says(r#"its {output} differs from the old side's: line 1 is "43""#);
    repo.put("repo/tourlab.toml", &format!("{file}check = 'grep -x 42 {{output}}'\n"));
    repo.gate().exits(1).says("fails the check");
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_result_of_a_run_by_hand_is_told_from_data_wherever_it_lies() {
    for place in ["home/.solver/result", "repo/in/a.result.json", "node_modules/.cache/result"] {
        let repo = Repository::new(
            "[[command]]\nname = 'it'\nrun = './it {input}'\ninputs = ['in/*.txt']\n",
        );
        repo.put("repo/in/a.txt", "1").put("repo/.gitignore", "*.json\n").put(place, "mine");
        let file = repo.path(place).display().to_string();
        repo.put_script("repo/it", &format!("cat {file}"));
        repo.commit("reads");
        repo.gate().exits(0);

        repo.put_script("repo/it", &format!("{}; cat {file}", caching(&file, 0.01)));
        repo.commit("keeps");
        repo.gate().exits(2).says("an earlier run may have left its result");
        assert_eq!(repo.read(place), "mine");
    }
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_result_that_is_found_by_its_folder_or_in_a_log_is_refused() {
    for lines in [
        "ls TOP | grep -q done || echo x >TOP/done; cat TOP/done",
        "grep -q x TOP/run.log || echo x >>TOP/run.log",
        "[ -d TOP ] || { mkdir TOP && echo x >TOP/done; }; cat TOP/done",
        "[ -d TOP ] || { mkdir TOP && echo x >TOP/done; }",
        "cat TOP/don* || echo x >TOP/done-$$",
    ] {
        let repo = Repository::new(ONE_SCRIPT);
        let top = repo.put("kept/done", "x").put("kept/run.log", "x").path("kept");
        repo.put_script("repo/it", &lines.replace("TOP", top.to_str().unwrap()));
        repo.commit("first");
        repo.gate().exits(2).says("an earlier run may have left its result");
    }
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_file_that_the_program_moves_is_never_removed() {
    let repo = Repository::new(ONE_SCRIPT);
    let top = repo.put("jobs/waiting", "precious").path("jobs").display().to_string();
    repo.put_script("repo/it", &format!("cd {top}; [ ! -e waiting ] || mv waiting done; cat done"));
    repo.commit("first");
    repo.gate().exits(2);
    assert_eq!(repo.read("jobs/done"), "precious");
}

#[test]
#[ignore = "needs git and ptrace"]
fn an_answer_that_the_check_would_not_see_is_refused() {
    for (script, arguments, check, words) in [
        ("echo 42 >out", "", "check = 'grep -qx 42 out'", "would not find there"),
        ("echo 42 >$1", "", "check = 'grep -qx 42 {input}'", "would not find there"),
        ("echo 42 >$1.out", "", "check = 'grep -qx 42 {input}.out'", "would not find there"),
        ("echo 42 >$2.txt", "{output}", "", "wrote {output}.txt and not {output}"),
    ] {
        let run = format!("run = './it {{input}} {arguments}'");
        let repo = Repository::new(&format!(
            "[[command]]\nname = 'it'\n{run}\ninputs = ['in/*']\n{check}\n"
        ));
        repo.put("repo/.gitignore", "out\n").put("repo/out", "42\n").put("repo/in/a", "42\n");
        repo.put_script("repo/it", script);
        repo.commit("first");
        // A new side that writes nothing would be checked by the stale file too.
        for edited in [&script.replace("42", "wrong"), ":"] {
            repo.put_script("repo/it", edited);
            repo.gate().exits(2).says(words);
        }
    }
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_folder_that_stands_for_finished_work_is_removed_after_each_run() {
    let repo = Repository::new(ONE_SCRIPT);
    let top = repo.path("done").display().to_string();
    let script = |work| format!("[ -d {top} ] || {{ {work}; mkdir {top}; echo x >{top}/result; }}");
    repo.put_script("repo/it", &script(":"));
    repo.commit("first");
    repo.put_script("repo/it", &script(crate::SLOW));
    repo.gate().exits(3);
    assert!(!repo.path("done").exists());
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_tracked_file_that_a_run_by_hand_has_filled_is_refused() {
    let repo = Repository::new(ONE_SCRIPT);
    repo.put("repo/result", "").put_script("repo/it", &caching("result", 0.001));
    repo.commit("first");
    repo.put("repo/result", "x").put_script("repo/it", &caching("result", 0.04));
    repo.gate().exits(2).says("undo that run's change to it");
    repo.put("repo/result", "");
    repo.gate().exits(3);
}

#[test]
#[ignore = "needs git and ptrace"]
fn an_untracked_result_that_only_the_new_side_would_use_is_refused() {
    for lines in [
        "[ -e __pycache__/new ] || echo x >__pycache__/new",
        "[ -e kept/new ] || echo x >kept/new",
        "[ -d kept ] || { mkdir kept; echo x >kept/new; }",
    ] {
        let repo = Repository::of_script(":");
        repo.put("repo/kept/new", "x")
            .put("repo/__pycache__/new", "x")
            .put_script("repo/it", lines);
        repo.gate().exits(2).says("the working tree has one from an earlier run");
    }
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_check_that_runs_the_program_leaves_no_result_for_it() {
    for place in ["result", "made/result", "../result", "OUTSIDE/result"] {
        let command = "[[command]]\nname = 'it'\nrun = './built'\ncheck = './built'\n";
        let repo = Repository::new(&format!("build = 'cp it built'\n{command}"));
        let result = place.replace("OUTSIDE", repo.path("outside").to_str().unwrap());
        repo.put_script("repo/it", &caching(&result, 0.001));
        repo.commit("first");
        repo.put_script("repo/it", &caching(&result, 0.04));
        repo.gate().exits(3);
        assert!(!repo.path("outside/result").exists());
    }
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_result_that_is_known_from_a_listing_alone_is_refused() {
    for (folder, new_name) in [("outside", "a.res"), ("repo/in", "a.res"), ("repo/in", "$$.res")] {
        let repo = Repository::new(
            "[[command]]\nname = 'it'\nrun = './it {input}'\ninputs = ['in/*.txt']\n",
        );
        repo.put("repo/in/a.txt", "1").put("repo/.gitignore", "*.res\n");
        let folder = repo.put(&format!("{folder}/a.res"), "").path(folder).display().to_string();
        let listing = format!("echo {folder}/* | grep -q a.res");
        repo.put_script("repo/it", &format!("{listing}; :"));
        repo.commit("lists");
        repo.gate().exits(0);
        repo.put_script("repo/it", &format!("{listing} || echo x >{folder}/{new_name}"));
        repo.commit("keeps");
        repo.gate().exits(2).says("an earlier run may have left its result");
    }
}
