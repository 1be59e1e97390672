//! A side's copy holds its whole change, and nothing in it is stale or missing unnoticed.

use std::fs;

use crate::{ONE_SCRIPT, QUICK, Repository, SLOW, slowed};

#[test]
#[ignore = "needs git and ptrace"]
fn an_untracked_product_that_the_build_does_not_make_again_is_refused() {
    for (build, line) in [
        ("[ -e made ] || cp source made", "./made"),
        ("[ -e made ] || cp source made; cp made p", "./p"),
        ("[ -e made ] || { touch made; cp source p; }", "[ ! -e p ] || ./p"),
    ] {
        let repo = slowed(build, line);
        repo.put_script("repo/made", ":");
        repo.gate().exits(2).says("the build makes made");
        repo.put("repo/.gitignore", "made\n");
        repo.gate().exits(3);
    }
    let repo = slowed("grep -q sleep source || touch unused", "./source");
    repo.put("repo/unused", "");
    repo.gate().exits(3);
    let repo = slowed("cp source made", "./made");
    repo.put_script("repo/made", SLOW);
    repo.gate().exits(3);
}

#[test]
#[ignore = "needs git and ptrace"]
fn an_untracked_product_of_a_rule_that_the_old_side_lacks_is_refused() {
    let repo = Repository::new(&format!("build = 'sh make.sh'\n{ONE_SCRIPT}"));
    repo.put("repo/make.sh", "").put_script("repo/it", ":");
    repo.commit("first");
    repo.put("repo/make.sh", "[ -e part.sh ] || cp part.in part.sh; cat part.sh >>it");
    repo.put("repo/part.in", &format!("\n{SLOW}")).put("repo/part.sh", "");
    repo.gate().exits(2).says("never read the change to part.in");
    repo.put("repo/.gitignore", "part.sh\n");
    repo.gate().exits(3);
}

#[test]
#[ignore = "needs git and ptrace"]
fn ignored_settings_that_a_build_or_a_run_looks_for_are_named() {
    let repo = Repository::new(&format!("build = '[ ! -e local ] || . ./local'\n{ONE_SCRIPT}"));
    repo.put("repo/.gitignore", "local\n.env\n").put_script("repo/it", "[ ! -e .env ] || . ./.env");
    repo.commit("first");
    repo.put("repo/local", "").put("repo/.env", "").put("repo/README", "");
    repo.gate().exits(0).says("The build looked for local,").says("A run looked for .env,");
}

#[test]
#[ignore = "needs git and ptrace"]
fn an_ignored_file_that_a_wildcard_of_the_build_would_match_is_named() {
    let repo = Repository::new(&format!("build = 'cat *.sh >it; chmod +x it'\n{ONE_SCRIPT}"));
    repo.put("repo/.gitignore", "local.*\n").put_script("repo/first.sh", ":");
    repo.commit("first");
    repo.put("repo/local.sh", SLOW).put("repo/local.txt", "").put("repo/README", "");
    repo.gate().exits(0).says("The build looked for local.sh, which");
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_submodule_that_was_not_updated_hides_no_change() {
    let repo = Repository::of_script(". library/work");
    repo.put("repo/library/work", ":").git("init --quiet library");
    let commit_library = || {
        repo.git("-C library add work");
        repo.git("-C library commit --quiet --message=library");
        repo.commit("library");
    };
    commit_library();
    repo.put("repo/library/work", SLOW);
    commit_library();
    repo.git("-C library checkout --quiet HEAD~");
    let gate = || repo.in_repo(&format!("bench --against HEAD~ {QUICK}"));
    gate().exits(2).says("git submodule update");
    repo.git("-C library checkout --quiet -");
    gate().exits(3);
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_change_of_a_submodule_that_was_never_fetched_is_refused() {
    let repo = Repository::of_script("[ ! -e library/work ] || . library/work");
    fs::create_dir(repo.path("repo/library")).unwrap();
    let point_at = |digit: &str| {
        repo.git(&format!("update-index --add --cacheinfo 160000,{},library", digit.repeat(40)))
    };
    point_at("1");
    repo.commit("library");
    repo.gate().exits(0);
    point_at("2");
    repo.gate().exits(2).says("git submodule update --init");
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_git_command_that_undoes_the_change_is_refused() {
    for (build, line) in
        [("git checkout -q -- .", "./source"), (":", "git reset -q --hard; ./source")]
    {
        slowed(build, line).gate().exits(2).says("removes the uncommitted source");
    }
    let repo = slowed("git clean -fdq", "./source");
    repo.gate().exits(3);
    repo.put("repo/new", "");
    repo.gate().exits(2).says("removes the uncommitted new");
}

#[test]
#[ignore = "needs git, ptrace and a C compiler"]
fn an_old_program_does_not_stand_in_for_one_that_fails_to_compile() {
    for (is_committed, cause) in [(true, "as it was committed"), (false, "may be out of date")] {
        let repo = Repository::new(&format!("build = 'cc it.c -o it; chmod +x it'\n{ONE_SCRIPT}"));
        repo.compile_by_hand("it");
        repo.git(if is_committed { "add it it.c tourlab.toml" } else { "add it.c tourlab.toml" });
        repo.git("commit --quiet --message=first");
        repo.edit("it.c", "0;", "unknown;");
        repo.gate().exits(2).says(cause);
    }
}

#[test]
#[ignore = "needs git, ptrace and a C compiler"]
fn a_committed_program_whose_source_has_changed_is_refused() {
    let repo = Repository::new(ONE_SCRIPT);
    repo.compile_by_hand("it");
    repo.put("repo/limits.h", "").put("repo/notes", "").commit("first");
    repo.put("repo/notes", "edited");
    repo.gate().exits(0).says("No build or run made use of the change to notes.");
    repo.put("repo/limits.h", "#define MOST 2");
    repo.gate().exits(2).says("the sides differ in its source limits.h");
    repo.edit("it.c", "0", "1");
    repo.gate().exits(2).says("the sides differ in its source it.c");
    repo.put("repo/tourlab.toml", &format!("shared = ['it']\n{ONE_SCRIPT}"));
    repo.gate().exits(0);
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_build_from_an_export_is_refused_until_the_change_is_committed() {
    for (build, line) in [
        ("git clone -q . copy", "copy/source"),
        ("git archive --prefix=copy/ HEAD | tar x -C ..", "../copy/source"),
    ] {
        let repo = slowed(build, line);
        repo.gate().exits(2).says("the build takes source from git");
        repo.commit("slow");
        repo.in_repo(&format!("bench --against HEAD~ {QUICK}")).exits(3);
    }
    slowed("git describe --always --dirty; mkdir copy; cp source copy", "copy/source")
        .gate()
        .exits(3);
}

#[test]
#[ignore = "needs git, ptrace and Python"]
fn a_committed_archive_whose_module_has_changed_is_refused() {
    let repo = slowed(":", "PYTHONPATH=mine.zip python3 -c 'import mine'");
    repo.put("repo/src/mine.py", "pass");
    repo.by_hand("python3", &["-m", "zipfile", "-c", "mine.zip", "src/mine.py"]);
    repo.commit("archive");
    repo.put("repo/src/mine.py", "raise SystemExit(1)");
    repo.gate().exits(2).says("the sides differ in its source src/mine.py");
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_script_that_goes_on_without_its_program_is_refused() {
    let repo = slowed(":", "./ignored | sort");
    repo.put_script("repo/ignored", SLOW);
    repo.gate().exits(2).says("tries to run ignored, which its copy lacks");
    let repo = slowed("cp source program", "./build/program; echo done");
    repo.gate().exits(2).says("though there is program");
    let repo = slowed("! grep -q : source || cp source program", "./program; echo done");
    repo.gate().exits(2).says("tries to run program, which its copy lacks");
    slowed(":", "./optional; PATH=.:$PATH env sh source").gate().exits(3);
}

#[test]
#[ignore = "needs git, ptrace and Python"]
fn a_script_that_goes_on_after_its_program_has_died_is_refused() {
    let repo = slowed(":", "python3 -c 'import missing' | sort");
    repo.gate().exits(2).says("one of its programs has died: ModuleNotFoundError");
}

#[test]
#[ignore = "needs git, ptrace and Python"]
fn an_untracked_compiled_module_does_not_stand_in_for_its_source() {
    let repo = slowed(":", "python3 -c 'import mine'");
    repo.put("repo/mine.py", "print(42)");
    repo.commit("module");
    repo.by_hand("python3", &["-m", "compileall", "--invalidation-mode=unchecked-hash", "mine.py"]);
    repo.put("repo/mine.py", "print(43)");
    repo.gate().exits(1);
}
