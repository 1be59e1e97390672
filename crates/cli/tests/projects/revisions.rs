//! Nothing about a repository may cause a false "identical", or a build that fails without a reason.

use std::fs;

use crate::common::git;
use crate::{ONE_SCRIPT, QUICK, Repository, SLOW};

#[test]
#[ignore = "needs git"]
fn any_file_that_the_program_opens_counts_and_no_other() {
    let repo = Repository::of_script(". ./README.md; . docs/a; . reports/a");
    for file in ["README.md", "docs/a", "reports/a", "unread.c"] {
        repo.put(&format!("repo/{file}"), ":");
    }
    // git archive would leave these out of the old side.
    repo.put("repo/.gitattributes", "docs export-ignore\n");
    let commit = repo.commit("files");
    repo.put("repo/unread.c", "edited");
    repo.gate().exits(0).says("Identical");
    assert_eq!(repo.json("run/run.json")["commit"], commit);
    for file in ["repo/README.md", "repo/docs/a", "repo/reports/a"] {
        repo.put(file, SLOW);
        repo.gate().exits(3);
        repo.put(file, ":");
    }
}

#[test]
#[ignore = "needs git"]
fn a_file_that_is_only_tested_for_counts() {
    let repo = Repository::of_script(&format!("if [ -x flag ]; then {SLOW}; fi"));
    repo.put("repo/flag", "#!/bin/sh\n:\n");
    repo.commit("flag");
    repo.put_script("repo/flag", ":");
    repo.gate().exits(3);
}

#[test]
#[ignore = "needs git"]
fn a_large_file_is_part_of_its_revision() {
    let repo = Repository::of_script(r#"eval "$(head -n 1 table)""#);
    let table = |first_line: &str| format!("{first_line}\n{}", " ".repeat(17 << 20));
    repo.put("repo/table", &table(":"));
    repo.commit("table");
    repo.put("repo/table", &table(SLOW));
    repo.gate().exits(3);
}

#[test]
#[ignore = "needs git"]
fn a_submodule_is_taken_at_the_commit_of_each_side() {
    let repo = Repository::of_script(". library/work");
    repo.put("library/work", ":");
    for line in ["init --quiet", "add --all", "commit --quiet --message=quick"] {
        git(&repo.path("library"), line);
    }
    repo.git("-c protocol.file.allow=always submodule --quiet add ../library");
    repo.commit("library");
    repo.put("repo/library/work", SLOW);
    repo.gate().exits(3);
    git(&repo.path("repo/library"), "commit --quiet --all --message=slow");
    repo.commit("update");
    repo.in_repo(&format!("bench --against HEAD~1 {QUICK}")).exits(3);

    repo.git("submodule --quiet deinit library");
    repo.put("repo/tourlab.toml", &format!("build = 'cat library/work'\n{ONE_SCRIPT}"));
    repo.in_repo("bench").exits(1).says("No such file").says("run git submodule update --init");
}

#[test]
#[ignore = "needs git and make"]
fn a_program_that_an_earlier_build_left_behind_is_built_again() {
    let repo = Repository::new(&format!("build = 'make'\n{ONE_SCRIPT}"));
    repo.put("repo/Makefile", "it: source\n\tcp source it\n").put_script("repo/source", ":");
    repo.commit("first");
    repo.put_script("repo/source", SLOW);
    repo.put_script("repo/it", ":");
    repo.gate().exits(3);
}

#[test]
#[ignore = "needs git"]
fn each_side_is_built_by_its_own_file_and_one_without_by_the_working_trees() {
    let repo = Repository::new("");
    fs::remove_file(repo.path("repo/tourlab.toml")).unwrap();
    repo.put_script("repo/quick", ":");
    repo.put_script("repo/slow", SLOW);
    repo.commit("before");
    repo.put("repo/tourlab.toml", &format!("build = 'cp quick it'\n{ONE_SCRIPT}"));
    repo.in_repo(&format!("bench --against HEAD {QUICK} --threshold 100% --out ../run")).exits(0);
    assert_eq!(repo.compared()["basis"], "solve");
    repo.commit("file");
    repo.put("repo/tourlab.toml", &format!("build = 'cp slow it'\n{ONE_SCRIPT}"));
    repo.gate().exits(3).says("only the new side has build=cp slow it");
}

#[test]
#[ignore = "needs git"]
fn both_sides_get_the_inputs_and_the_check_of_the_working_tree() {
    let file = "build = 'cp source check'\n[[command]]\nname = 'it'\nrun = './it {input}'\n\
                inputs = 'in/*'\ncheck = './check {input}'\n";
    let repo = Repository::new(file);
    repo.put("repo/in/a", "old\n").put_script("repo/it", r#"sleep 0.05; cat "$1""#);
    repo.put_script("repo/source", "exit 1");
    repo.commit("first");
    repo.put("repo/in/a", "new\n").put_script("repo/source", r#"cmp - "$1""#);
    repo.put_script("repo/it", "echo new");
    repo.gate().exits(0).says("Faster: it");
    repo.put_script("repo/it", "echo old");
    repo.gate().exits(1).says("fails the check");
}

#[test]
#[ignore = "needs git"]
fn a_comparison_of_nothing_fails() {
    let repo = Repository::of_script("exit 1");
    repo.put_script("repo/it", ":");
    repo.gate().exits(1).says("the old side fails");

    repo.put_script("installed", ":");
    for (program, cause) in
        [("installed", "opens no file of its revision"), ("repo/it", "from your checkout")]
    {
        let file = format!("[[command]]\nname = 'it'\nrun = '{}'\n", repo.path(program).display());
        repo.put("repo/tourlab.toml", &file);
        repo.put_script("repo/it", ":");
        repo.commit("installed");
        repo.put_script("repo/it", SLOW);
        repo.gate().exits(2).says(cause);
    }
}

#[test]
#[ignore = "needs git"]
fn a_larger_resident_set_is_a_regression() {
    let repo = Repository::of_script("sleep 0.1; dd if=/dev/zero of=/dev/null bs=1k count=1");
    repo.put_script("repo/it", "dd if=/dev/zero of=/dev/null bs=6M count=1");
    repo.gate().exits(3).says("needs more resident memory");
}

#[test]
#[ignore = "needs git"]
fn a_baseline_outlives_the_cache_and_runs_leave_the_working_tree_clean() {
    let repo = Repository::of_script(":");
    repo.in_repo(&format!("bench --save-baseline before {QUICK}")).exits(0);
    repo.in_repo(&format!("bench {QUICK} --out ../run")).exits(0);
    assert_eq!(repo.json("run/run.json")["dirty"], false);
    fs::remove_dir_all(repo.path("cache")).unwrap();
    repo.put_script("repo/it", SLOW);
    repo.in_repo(&format!("bench --baseline before {QUICK}")).exits(3);
}

#[test]
#[ignore = "needs git"]
fn an_exec_solver_is_built_at_each_revision_and_takes_the_cases_of_a_suite() {
    let file =
        "build = 'cp source kt'\nsuite = 'one.toml'\n[[solver]]\nname = 'kt'\nexec = './kt'\n";
    let repo = Repository::new(file);
    let source = |count, ns| {
        format!(
            r#"while read -r _; do echo '{{"status":"count","count":{count},"time_ns":{ns}}}'; done"#
        )
    };
    repo.put("repo/one.toml", "[[case]]\nqueens = 8\n").put_script("repo/source", &source(92, 100));
    repo.commit("first");
    repo.put_script("repo/source", &source(92, 150));
    repo.gate().exits(3);
    assert!((repo.compared()["ratio"].parse::<f64>().unwrap() - 1.5).abs() < 1e-9);
    repo.in_repo(&format!("compare naive kt {QUICK}")).exits(0).says("Faster: kt");
    repo.put_script("repo/source", &source(91, 100));
    repo.gate().exits(1).says("it counts 91");
}

#[test]
#[ignore = "needs git"]
fn a_program_that_reads_an_edited_file_from_the_checkout_is_refused() {
    let repo = Repository::new(crate::ONE_SCRIPT);
    repo.put_script("repo/it", &format!("cat {}", repo.path("repo/data").display()));
    repo.put("repo/data", "one");
    repo.commit("first");
    repo.put("repo/data", "two");
    repo.gate().exits(2).says("reads data from your checkout");
}

#[test]
#[ignore = "needs git"]
fn a_build_that_reads_an_edited_file_from_the_checkout_is_refused() {
    for build in ["cp CHECKOUT/source it", "cp link/source it"] {
        let repo = Repository::new("");
        let checkout = repo.path("repo");
        let build = build.replace("CHECKOUT", checkout.to_str().unwrap());
        repo.put("repo/tourlab.toml", &format!("build = '{build}'\n{ONE_SCRIPT}"));
        std::os::unix::fs::symlink(&checkout, checkout.join("link")).unwrap();
        repo.put_script("repo/source", ":");
        repo.commit("first");
        repo.put_script("repo/source", SLOW);
        // The second run must not find the false build in the cache.
        for _ in 0..2 {
            repo.gate().exits(2).says("the build of HEAD reads source from your checkout");
        }
    }
}

#[test]
#[ignore = "needs git and make"]
fn a_committed_product_is_made_again_after_an_edit_to_its_source() {
    let repo = Repository::new(&format!("build = 'make'\n{}", crate::ONE_SCRIPT));
    repo.put_script("repo/it", "cat made");
    repo.put("repo/Makefile", "made: source\n\tcp source made\n");
    repo.put("repo/source", "one").put("repo/made", "one");
    repo.commit("first");
    repo.put("repo/source", "two");
    repo.gate().exits(1).says("differs");
}

#[test]
#[ignore = "needs git"]
fn a_renamed_command_is_named_in_the_verdict() {
    let repo = Repository::of_script("echo same");
    repo.put("repo/tourlab.toml", &crate::ONE_SCRIPT.replace("'it'", "'renamed'"));
    repo.gate().says("Changed and not tested: it.");
}
