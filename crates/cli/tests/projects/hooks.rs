//! The gate works from git's hooks, and leaves the user's files and repository as they were.

use std::fs;
use std::process::Command;

use crate::common::{Ran, git};
use crate::{ONE_SCRIPT, QUICK, Repository, SLOW};

/// A build that makes a repository of its own, as one that fetches a dependency does.
const BUILD_WITH_GIT: &str = "build = 'git init -q dep && cd dep && touch x && git add x && \
                              git -c user.name=t -c user.email=t@example.invalid commit -qnm x'\n";

/// Installs a `hook` that runs the gate in `folder`, and notes its exit status in the file `status`.
fn install(repo: &Repository, hook: &str, folder: &str, against: &str) {
    let (cache, status) = (repo.path("cache"), repo.path("status"));
    let gate = format!("'{}' bench --against {against} {QUICK}", env!("CARGO_BIN_EXE_tourlab"));
    let lines = format!("cd {folder} && TOURLAB_CACHE={cache:?} {gate}; echo $? >{status:?}");
    repo.put_script(&format!("repo/.git/hooks/{hook}"), &lines);
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_hook_gates_a_subfolder_of_a_linked_worktree_and_its_build_cannot_reach_the_repository() {
    let repo = Repository::new("");
    repo.put("repo/sub/tourlab.toml", &format!("{BUILD_WITH_GIT}{ONE_SCRIPT}"));
    repo.put("repo/.gitignore", "reports\n").put_script("repo/sub/it", ":");
    repo.commit("first");
    repo.git("worktree add --quiet -b topic ../linked");
    repo.git("init --quiet --bare ../remote");
    install(&repo, "pre-commit", "sub", "HEAD");
    install(&repo, "pre-push", "sub", "main");

    let linked = repo.path("linked");
    repo.put_script("linked/sub/it", SLOW);
    for line in ["commit --quiet --all --message=slow", "push --quiet ../remote topic"] {
        git(&linked, line);
        assert_eq!(repo.read("status"), "3\n", "{line}");
        fs::remove_file(repo.path("status")).unwrap();
    }
    assert_eq!(git(&linked, "log --format=%s"), "slow\nfirst\n");
    assert_eq!(git(&linked, "ls-tree -r --name-only HEAD"), repo.git("ls-files"));
    assert_eq!(repo.git("config core.bare"), "false\n");
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_file_that_is_staged_in_part_is_gated_as_it_will_be_committed() {
    let repo = Repository::of_script(":");
    install(&repo, "pre-commit", ".", "HEAD");
    repo.put_script("repo/it", SLOW);
    repo.git("add it");
    repo.put_script("repo/it", ":");
    repo.git("commit --quiet --message=slow");
    assert_eq!(repo.read("status"), "3\n");
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_check_may_not_run_unstaged_code_of_the_program() {
    let repo = Repository::new(&format!("{ONE_SCRIPT}check = './it | grep -qx 42'\n"));
    repo.put_script("repo/it", "echo 42");
    repo.commit("first");
    install(&repo, "pre-commit", ".", "HEAD");
    repo.put_script("repo/it", "echo 43");
    repo.git("add it");
    repo.put_script("repo/it", "echo 42");
    repo.git("commit --quiet --message=wrong");
    assert_eq!(repo.read("status"), "2\n");
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_repository_that_only_variables_name_is_found() {
    let repo = Repository::of_script(":");
    fs::rename(repo.path("repo/.git"), repo.path("kept.git")).unwrap();
    repo.put_script("repo/it", SLOW);
    let mut gate = repo.tourlab(&format!("bench --against HEAD {QUICK}"));
    gate.env("GIT_DIR", repo.path("kept.git")).env("GIT_WORK_TREE", repo.path("repo"));
    Ran::from(gate.output().unwrap()).exits(3);
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_build_or_a_program_is_stopped_before_it_writes_in_the_checkout() {
    for (build, script) in [
        ("touch CHECKOUT/made", ":"),
        (":", "echo x >CHECKOUT/data/file"),
        (":", "mv CHECKOUT/data CHECKOUT/moved"),
    ] {
        let repo = Repository::new("");
        let fill = |line: &str| line.replace("CHECKOUT", repo.path("repo").to_str().unwrap());
        repo.put("repo/tourlab.toml", &format!("build = '{}'\n{ONE_SCRIPT}", fill(build)));
        repo.put("repo/data/file", "mine").put_script("repo/it", &fill(script));
        repo.commit("first");
        repo.gate().exits(2).says("was stopped before it could");
        assert_eq!(repo.git("status --porcelain"), "");
    }
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_program_that_rewrites_its_input_gets_a_fresh_copy_for_each_run() {
    let file = "[[command]]\nname = 'it'\nrun = './it {input}'\ninputs = 'in/a'\ncheck = 'grep -qx \"b a {input}\"'\n";
    let repo = Repository::new(file);
    let script =
        r#"echo $(cat "$1") "$1"; sort -o "$1" "$1"; echo x >"$1.beside"; echo x >"$1.new""#;
    repo.put("repo/in/a", "b\na\n").put("repo/in/a.beside", "mine").put_script("repo/it", script);
    repo.commit("first");
    repo.put_script("repo/it", &format!("{script}; {SLOW}"));
    repo.gate().exits(3);
    assert_eq!(repo.git("status --porcelain"), " M it\n");
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_build_may_ask_git_about_its_own_revision() {
    let build = "build = 'echo $(git describe --tags --dirty) $(git branch --show-current) $(git ls-files) >>../../../../said'\n";
    let repo = Repository::new(&format!("{build}{ONE_SCRIPT}"));
    repo.put_script("repo/it", ":");
    repo.commit("first");
    repo.git("tag --annotate --message=one v1");
    repo.put("repo/new", "").git("add new");
    repo.gate().exits(0);
    assert_eq!(repo.read("said"), "v1 main it tourlab.toml\nv1-dirty main it new tourlab.toml\n");
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_branch_that_was_checked_out_in_the_origin_is_not_its_own_base() {
    let repo = Repository::of_script(":");
    repo.git("checkout --quiet -b topic");
    repo.put_script("repo/it", SLOW);
    repo.commit("slow");
    fs::rename(repo.path("repo"), repo.path("origin")).unwrap();
    for (how, status) in [("--single-branch", 2), ("--no-single-branch", 3)] {
        git(&repo.path(""), &format!("clone --quiet {how} origin repo"));
        repo.in_repo(&format!("bench --against-base {QUICK}")).exits(status);
        fs::remove_dir_all(repo.path("repo")).unwrap();
    }
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_clone_without_a_base_is_refused_with_a_command_that_brings_it() {
    let repo = Repository::of_script(":");
    repo.git("checkout --quiet -b topic");
    repo.put_script("repo/it", SLOW);
    repo.commit("slow");
    repo.git("checkout --quiet main");
    fs::rename(repo.path("repo"), repo.path("origin")).unwrap();
    for (how, flag) in [
        ("--depth=1", "--against-base"),
        ("--depth=1", "--against main"),
        ("--single-branch", "--against-base"),
    ] {
        let origin = repo.path("origin");
        git(
            &repo.path(""),
            &format!("clone --quiet {how} --branch topic file://{} repo", origin.display()),
        );
        let refused = repo.in_repo(&format!("bench {flag} {QUICK}")).exits(2).stderr;
        let cure = refused.split("; run ").nth(1).unwrap().split([',', '\n']).next().unwrap();
        let fetched = Command::new("sh").args(["-c", cure]).current_dir(repo.path("repo")).output();
        Ran::from(fetched.unwrap()).exits(0);
        repo.in_repo(&format!("bench {flag} {QUICK}")).exits(3);
        fs::remove_dir_all(repo.path("repo")).unwrap();
    }
}

#[test]
#[ignore = "needs git and ptrace"]
fn an_edit_that_is_not_being_committed_cannot_hide_a_slowdown() {
    let repo = Repository::new(ONE_SCRIPT);
    repo.put("repo/wait", "0.05").put_script("repo/it", "sleep 0");
    repo.commit("first");
    install(&repo, "pre-commit", ".", "HEAD");
    repo.put("repo/wait", "0").put_script("repo/it", "sleep $(cat wait)");
    repo.git("add it");
    repo.git("commit --quiet --message=slow");
    assert_eq!(repo.read("status"), "3\n");
}

#[test]
#[ignore = "needs git and ptrace"]
fn another_worktree_is_neither_written_nor_built_from() {
    for (build, words) in
        [("echo 2 >TOP/it", "was stopped"), ("cat TOP/it >it", "from your checkout")]
    {
        let repo = Repository::of_script(":");
        let build = build.replace("TOP", repo.path("repo").to_str().unwrap());
        repo.put("repo/tourlab.toml", &format!("build = '{build}'\n{ONE_SCRIPT}"));
        repo.commit("second");
        repo.git("worktree add --quiet -b topic ../linked");
        repo.put_script("linked/it", SLOW);
        let mut gate = repo.tourlab(&format!("bench --against HEAD {QUICK} --out ../run"));
        Ran::from(gate.current_dir(repo.path("linked")).output().unwrap()).exits(2).says(words);
        assert_eq!(repo.git("status --porcelain"), "");
    }
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_program_cannot_write_over_an_untracked_or_ignored_file() {
    let repo = Repository::new(ONE_SCRIPT);
    repo.put_script("repo/it", &format!("echo x >{:?}", repo.path("repo/results")));
    repo.commit("first");
    repo.put("repo/results", "precious");
    for ignored in ["", "results"] {
        repo.put("repo/.gitignore", ignored);
        repo.gate().exits(2).says("was stopped");
        assert_eq!(repo.read("repo/results"), "precious");
    }
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_check_loses_none_of_the_users_files() {
    let file = "[[command]]\nname = 'it'\nrun = './it {input}'\ninputs = 'in/a'\n";
    for (check, status) in [
        ("cat >notes/mine", 0),
        ("git status && git clean -fdq", 0),
        ("echo more >>{input}", 0),
        ("touch new && mv new kept && rm kept/new", 0),
        ("mv kept elsewhere", 2),
        ("git tag checked", 2),
        ("git rm --cached it", 2),
        ("echo more >>kept/file", 0),
        ("echo more >../linked/it", 2),
    ] {
        let repo = Repository::new(&format!("{file}check = '{check}'\n"));
        repo.put("repo/kept/file", "").put_script("repo/it", ":");
        repo.commit("first");
        repo.git("worktree add --quiet -b topic ../linked");
        repo.put("repo/notes/mine", "precious").put("repo/in/a", "1");
        repo.in_repo(&format!("bench --against HEAD {QUICK} --threshold 100% --out ../run"))
            .exits(status);
        assert_eq!([repo.read("repo/notes/mine"), repo.read("repo/in/a")], ["precious", "1"]);
        assert_eq!(
            repo.git("status --porcelain") + &repo.git("tag"),
            "?? in/\n?? notes/\n",
            "{check}"
        );
    }
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_commit_that_lacks_a_new_file_fails() {
    let repo = Repository::of_script(":");
    repo.git("rm --quiet --cached tourlab.toml");
    repo.git("commit --quiet --message=untracked");
    install(&repo, "pre-commit", ".", "HEAD");
    repo.put("repo/library", ":").put_script("repo/it", ". ./library");
    repo.git("commit --quiet --all --message=forgetful");
    assert_eq!(repo.read("status"), "1\n");
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_commit_is_not_gated_by_a_project_file_that_it_lacks() {
    let repo = Repository::of_script(":");
    install(&repo, "pre-commit", ".", "HEAD");
    repo.edit("tourlab.toml", "./it", &format!("./it; {SLOW}"));
    repo.git("add tourlab.toml");
    repo.put("repo/tourlab.toml", ONE_SCRIPT);
    repo.git("commit --quiet --message=slow");
    assert_eq!(repo.read("status"), "2\n");
}
