//! A build is reused, and a program is called identical, only on evidence.

use std::fs;

use crate::common::{finish, git, signal};
use crate::{ONE_SCRIPT, QUICK, Repository, SLOW};

const COUNT_BUILDS: &str = "echo >>../../../../builds";

#[test]
#[ignore = "needs git and ptrace"]
fn a_build_is_reused_until_anything_that_it_found_outside_has_changed() {
    let repo = Repository::new("");
    let outside = repo.path("outside").display().to_string();
    let build = format!(
        "{COUNT_BUILDS}; cat {outside}/read {outside}/link; ls {outside}/listed; test ! -e {outside}/none || :"
    );
    repo.put("repo/tourlab.toml", &format!("build = '{build}'\n{ONE_SCRIPT}"))
        .put_script("repo/it", ":");
    repo.put("outside/read", "1").put("outside/listed/a", "").put("outside/other", "");
    std::os::unix::fs::symlink("read", repo.path("outside/link")).unwrap();
    repo.commit("first");
    let builds = || {
        repo.gate().exits(0).says("no change since the base");
        repo.read("builds").len()
    };
    assert_eq!([builds(), builds()], [1, 1]);
    for (file, so_far) in [("read", 2), ("listed/b", 3), ("none", 4), ("other", 4)] {
        repo.put(&format!("outside/{file}"), "2");
        assert_eq!(builds(), so_far, "{file}");
    }
    fs::remove_file(repo.path("outside/link")).unwrap();
    std::os::unix::fs::symlink("other", repo.path("outside/link")).unwrap();
    assert_eq!(builds(), 5);
}

#[test]
#[ignore = "needs git, make and ptrace"]
fn a_committed_product_is_made_again_whichever_way_its_source_changed() {
    let repo = Repository::new(&format!("build = 'make'\n{ONE_SCRIPT}"));
    repo.put("library/part", "");
    for line in ["init --quiet", "add --all", "commit --quiet --message=first"] {
        git(&repo.path("library"), line);
    }
    repo.git("-c protocol.file.allow=always submodule --quiet add ../library");
    repo.put(
        "repo/Makefile",
        "made: source link library/part $(wildcard *.more)\n\tcat $^ >made\n",
    );
    repo.put("repo/source", "").put("repo/made", "").put("repo/empty", "").put("repo/full", "x");
    std::os::unix::fs::symlink("empty", repo.path("repo/link")).unwrap();
    repo.put_script("repo/it", "cat made");
    repo.commit("first");
    repo.git("tag first");

    let retarget = || {
        fs::remove_file(repo.path("repo/link")).unwrap();
        std::os::unix::fs::symlink("full", repo.path("repo/link")).unwrap();
    };
    let write = |file| repo.put(file, "x");
    let changes: [&dyn Fn(); 4] = [
        &|| drop(write("repo/source").commit("source")),
        &|| _ = write("repo/library/part"),
        &|| _ = write("repo/new.more"),
        &retarget,
    ];
    for change in changes {
        change();
        repo.in_repo(&format!("bench --against first {QUICK} --out ../run"))
            .exits(1)
            .says("differs");
        repo.git("reset --quiet --hard --recurse-submodules first");
        repo.git("clean --quiet --force");
    }
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_sparse_checkout_is_the_same_as_its_commit() {
    let repo = Repository::of_script("cat */part");
    repo.put("repo/near/part", "1").put("repo/far/part", "2").commit("parts");
    repo.git("sparse-checkout set near");
    repo.gate().exits(0).says("no change since the base");
}

#[test]
#[ignore = "needs git, binutils and ptrace"]
fn identical_is_said_only_of_programs_that_differ_in_debug_information_alone() {
    let build = "build = 'cc -g -o it it.c && objcopy --add-section payload=payload it'\n";
    let repo = Repository::new(&format!("{build}{ONE_SCRIPT}"));
    repo.put("repo/it.c", "int main(void) { return 0; }\n")
        .put("repo/payload", "1")
        .commit("first");
    let basis = || {
        repo.in_repo(&format!("bench --against HEAD {QUICK} --threshold 100% --out ../run"))
            .exits(0);
        let row = repo.compared();
        assert_ne!(row["pairs"], "0");
        row["basis"].clone()
    };
    repo.put("repo/it.c", "/* A comment. */\nint main(void) { return 0; }\n");
    assert_eq!(basis(), "identical");
    repo.put("repo/payload", "2");
    assert_eq!(basis(), "solve");
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_file_that_is_looked_at_and_never_opened_counts() {
    let repo = Repository::of_script(&format!("if [ $(stat -c %s data) -gt 1 ]; then {SLOW}; fi"));
    repo.put("repo/data", "1").commit("data");
    repo.put("repo/data", "12");
    repo.gate().exits(3);
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_measurement_that_disagrees_overrules_the_proof() {
    // No file differs that this opens. It goes by the date of its own, which no proof compares.
    let repo = Repository::of_script(&format!("if [ it -ot unread ]; then {SLOW}; fi; cat unread"));
    repo.put("repo/unread", "")
        .put("repo/it", &format!("{}\n", repo.read("repo/it")))
        .commit("both");
    repo.put("repo/unread", "x").commit("there");
    repo.put("repo/unread", "").commit("back");
    repo.in_repo(&format!("bench --against HEAD~2 {QUICK}")).exits(3);
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_removed_input_is_named_and_a_repository_without_a_program_is_refused_at_once() {
    let repo = Repository::new("[[command]]\nname = 'it'\nrun = './it {input}'\ninputs = 'in/*'\n");
    repo.put("repo/in/easy", "").put("repo/in/hard", "").put_script("repo/it", ":");
    repo.commit("first");
    fs::remove_file(repo.path("repo/in/hard")).unwrap();
    repo.gate().exits(0).says("Changed and not tested: in/hard.");
    fs::remove_file(repo.path("repo/tourlab.toml")).unwrap();
    for flag in ["--against HEAD", "--against-base"] {
        repo.in_repo(&format!("bench {flag}")).refuses("tourlab init writes one");
    }
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_long_build_holds_up_no_other_project_and_ends_at_a_signal() {
    let stalled =
        Repository::new(&format!("build = 'touch ../../../../began; sleep 600'\n{ONE_SCRIPT}"));
    stalled.commit("first");
    let mut command = stalled.tourlab("bench");
    let mut running = command.stderr(std::process::Stdio::piped()).spawn().unwrap();
    stalled.await_file("began", &mut running);

    let other = Repository::of_script(":");
    let mut bench = other.tourlab(&format!("bench {QUICK}"));
    bench.env("TOURLAB_CACHE", stalled.path("cache")).stdout(std::process::Stdio::piped());
    finish(bench.stderr(std::process::Stdio::piped()).spawn().unwrap()).exits(0);
    signal(running, rustix::process::Signal::TERM).exits(130);
}
