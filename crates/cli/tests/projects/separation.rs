//! Each side runs its own program, or the comparison is refused.

use std::fs;

use crate::common::{Ran, under};
use crate::{ONE_SCRIPT, QUICK, Repository, SLOW, slowed};

#[test]
#[ignore = "needs git and ptrace"]
fn an_install_that_both_sides_share_is_refused_however_it_is_made() {
    for (build, line) in [
        ("cp source OUTSIDE/p", "OUTSIDE/p"),
        ("ln -sf $PWD/source OUTSIDE/p", "OUTSIDE/p"),
        ("echo $PWD/source >OUTSIDE/path", "$(cat OUTSIDE/path)"),
        (
            "mkdir new && cp source new/p && rm -rf OUTSIDE/bin && mv new OUTSIDE/bin",
            "OUTSIDE/bin/p",
        ),
        ("[ -e OUTSIDE/p ] || cp source OUTSIDE/p; cp OUTSIDE/p p", "./p"),
    ] {
        let repo = slowed(build, line);
        // The second run must not be misled by the builds that the first has left in the cache.
        for _ in 0..2 {
            repo.gate().exits(2).says("so the sides are not kept apart");
        }
    }
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_build_beside_the_copy_or_into_a_folder_of_its_own_is_kept_apart() {
    let own_folder = "own=$(mktemp -d OUTSIDE/XXXXXX); cp source $own/p; echo $own >where";
    for (build, line) in
        [("mkdir ../build && cp source ../build/p", "../build/p"), (own_folder, "$(cat where)/p")]
    {
        slowed(build, line).gate().exits(3);
    }
    let repo = slowed("mkdir ../build && cp source ../build/p", "../build/p");
    repo.in_repo(&format!("bench --save-baseline slow {QUICK}")).exits(0);
    repo.put_script("repo/source", ":");
    repo.in_repo(&format!("bench --baseline slow {QUICK}")).exits(0).says("Faster");
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_program_that_was_built_or_installed_by_hand_is_refused() {
    let repo = slowed(":", "CHECKOUT/ignored");
    repo.put_script("repo/ignored", SLOW);
    repo.gate().exits(2).says("reads ignored from your checkout");

    let repo = slowed(":", "OUTSIDE/renamed");
    repo.put_script("outside/renamed", SLOW);
    repo.gate().exits(2).says("and not its own source");
}

#[test]
#[ignore = "needs git and ptrace"]
fn code_beside_the_inputs_is_refused_and_data_there_is_not() {
    let file = "[[command]]\nname = 'it'\nrun = './it {input}'\ninputs = 'in/case'\n";
    let repo = Repository::new(file);
    repo.put("repo/in/case", "cat table.csv; . ./library").put("repo/in/table.csv", "1");
    repo.put("repo/in/library", ":").put_script("repo/it", r#"cd "${1%/*}"; . "$1""#);
    repo.commit("first");
    repo.put("repo/in/table.csv", "2");
    repo.gate().exits(0);
    repo.put("repo/in/library", SLOW);
    repo.gate()
        .exits(2)
        .says("reads in/library from your checkout")
        .says("move code out of their folder");
    repo.put("repo/tourlab.toml", &format!("shared = 'in/lib*'\n{file}"));
    repo.gate().exits(0);
}

#[test]
#[ignore = "needs git and ptrace"]
fn cargo_builds_each_side_in_its_own_folders() {
    let file = "build = 'cargo build -q --release'\n[[command]]\nname = 'it'\nrun = 'cargo run -q --release'\n";
    let repo = Repository::new(file);
    repo.put("repo/Cargo.toml", "[package]\nname = 'it'\nedition = '2024'\n");
    repo.put("repo/src/main.rs", "fn main() { print!(\"old\") }").commit("first");
    repo.put("repo/src/main.rs", "fn main() { print!(\"new\") }");
    let mut gate = repo.tourlab(&format!("bench --against HEAD {QUICK}"));
    gate.env("CARGO_TARGET_DIR", repo.path("shared"))
        .env("CARGO_BUILD_BUILD_DIR", repo.path("shared"));
    Ran::from(gate.output().unwrap()).exits(1).says(r#"is "new", and was "old""#);
    assert!(!repo.path("shared").exists());
}

#[test]
#[ignore = "needs git and strace"]
fn where_tracing_is_refused_no_shortcut_is_taken_and_the_verdict_says_so() {
    let repo = Repository::new(&format!("build = 'echo >>../../../../builds'\n{ONE_SCRIPT}"));
    repo.put_script("repo/it", "[ -e done ] || sleep 0.02; touch done");
    repo.commit("first");
    // A process has one tracer at most, so under strace the gate cannot have its own.
    let gate = repo.tourlab(&format!("bench --against HEAD {QUICK} --threshold 100% --out ../run"));
    let gate = || {
        Ran::from(
            under(&["strace", "-f", "-o", "/dev/null", "-e", "trace=none"], &gate)
                .output()
                .unwrap(),
        )
    };
    repo.put("repo/notes", "harmless");
    gate().exits(0).says("does not let tourlab trace programs");
    assert_eq!(repo.compared()["basis"], "solve");
    repo.put_script("repo/it", "[ -e done ] || sleep 0.6; touch done");
    gate().exits(3);
    assert_eq!(repo.read("builds").len(), 4);
}

#[test]
#[ignore = "needs git, a C compiler and ptrace"]
fn compiled_code_that_was_installed_by_hand_cannot_stand_in_for_a_changed_file() {
    let shared = "cc -shared -fPIC part.c -Wl,-soname,libpart.so.1 -o";
    let installed_so =
        format!("{shared} OUT/libpart.so.1.0 && ln -s libpart.so.1.0 OUT/libpart.so.1");
    let built_so = format!("{shared} libpart.so.1 && cc main.c libpart.so.1 -Wl,-rpath,OUT -o it");
    let archive = "cc -c part.c -o OUT/part.o && ar rc OUT/libpart.a OUT/part.o";
    for (by_hand, build, edited) in [
        ("cp wait.h OUT", "cc -IOUT -I. main.c part.c -o it", "wait.h"),
        (
            archive,
            "cc -c part.c && ar rc libpart.a part.o && cc -I. main.c -LOUT -L. -lpart -o it",
            "part.c",
        ),
        (archive, "cc -I. main.c OUT/libpart.a -o it", "part.c"),
        (&installed_so, &built_so.replace("cc main.c", "cc -I. main.c"), "part.c"),
        ("cc -I. main.c part.c -o OUT/tool", "echo OUT/tool >it && chmod +x it", "part.c"),
    ] {
        let repo = Repository::new("");
        let out = repo.put("out/other", "").path("out").display().to_string();
        let [by_hand, build] = [by_hand, build].map(|line| line.replace("OUT", &out));
        repo.put("repo/tourlab.toml", &format!("build = '{build}'\n{ONE_SCRIPT}"));
        repo.put("repo/wait.h", "#define WAIT 0\n");
        repo.put("repo/part.c", "int part(void) { return 0; }\n");
        let main = "#include <wait.h>\n#include <unistd.h>\nint part(void);\nint main(void) { usleep(WAIT + part()); }\n";
        repo.put("repo/main.c", main);
        repo.commit("first");
        let mut shell = std::process::Command::new("sh");
        Ran::from(shell.args(["-c", &by_hand]).current_dir(repo.path("repo")).output().unwrap())
            .exits(0);

        let edited = format!("repo/{edited}");
        repo.put(&edited, &repo.read(&edited).replace('0', "50000"));
        repo.gate().exits(2).says("and not its own");
    }
}

#[test]
#[ignore = "needs git and ptrace"]
fn an_edited_file_of_the_checkout_is_not_excused_by_its_ending_or_by_shared() {
    let command = "[[command]]\nname = 'it'\nrun = './it {input}'\ninputs = ['in/*.txt']\n";
    let repo = Repository::new(command);
    repo.put("repo/in/a.txt", "").put("repo/in/wait.json", "0").put("repo/wait", "0");
    repo.put_script(
        "repo/it",
        &format!("sleep $(cat ${{1%/*}}/wait.json {:?})", repo.path("repo/wait")),
    );
    repo.commit("first");
    repo.put("repo/in/wait.json", "00");
    repo.gate().exits(2).says("If it is a setting");

    repo.put("repo/tourlab.toml", &format!("shared = ['in', 'wait']\n{command}"));
    repo.gate().exits(0);
    repo.put("repo/wait", "1");
    repo.gate().exits(2).says("the two sides differ in that file");
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_shared_package_is_refused_once_the_sides_ask_for_different_versions_of_it() {
    let repo = Repository::new(ONE_SCRIPT);
    let module = "env/site-packages/some_part/code";
    repo.put(module, ":").put("repo/requirements.txt", "Some-Part==1\nother==1\n");
    repo.put_script("repo/it", &format!(". {:?}", repo.path(module)));
    repo.commit("first");
    repo.put("repo/requirements.txt", "Some-Part==1\nother==2\n");
    repo.gate().exits(0);
    repo.put("repo/requirements.txt", "Some-Part==2\nother==1\n");
    repo.gate().exits(2).says("requirements.txt asks for another version");
}

#[test]
#[ignore = "needs git and ptrace"]
fn the_script_of_a_check_never_runs_a_stale_program_of_the_checkout() {
    let repo = Repository::new(&format!(
        "build = 'cp judge.sh judge'\n{ONE_SCRIPT}check = 'sh check.sh'\n"
    ));
    repo.put("repo/.gitignore", "judge\n").put("repo/check.sh", "./judge");
    for script in ["repo/it", "repo/judge", "repo/judge.sh"] {
        repo.put_script(script, ":");
    }
    repo.commit("first");
    repo.put_script("repo/judge.sh", "exit 1");
    repo.gate().exits(1).says("fails the check");

    repo.put("repo/check.sh", "sh judge");
    repo.gate().exits(2).says("as an earlier build left it").says("test -e ./judge");
    let advised = repo.read("repo/tourlab.toml").replace("sh check", "test -e ./judge && sh check");
    repo.put("repo/tourlab.toml", &advised);
    repo.gate().exits(1).says("fails the check");
}

#[test]
#[ignore = "needs git and ptrace"]
fn an_edited_file_beside_an_input_is_named_if_the_input_names_it_and_is_otherwise_refused() {
    for (input, status, words) in [
        ("use plan.json", 0, "the edit to in/plan.json was not compared"),
        ("use old-plan.json", 2, "they differ in it"),
    ] {
        let repo =
            Repository::new("[[command]]\nname = 'it'\nrun = './it {input}'\ninputs = 'in/a'\n");
        repo.put("repo/in/a", input).put("repo/in/plan.json", "1");
        repo.put_script("repo/it", "cat $(dirname $1)/plan.json");
        repo.commit("first");
        repo.put("repo/in/plan.json", "2");
        repo.gate().exits(status).says(words);
    }
}

#[test]
#[ignore = "needs git and ptrace"]
fn an_older_install_of_an_npm_package_is_known_by_the_package_name() {
    let repo = slowed("mkdir dist; cp source dist/index.js", "sh OUTSIDE/dist/index.js");
    repo.put("repo/package.json", r#"{"name": "mine"}"#).git("add package.json");
    repo.git("commit --quiet --message=named");
    repo.put("outside/dist/index.js", ": an older version");
    for (name, status) in [("mine", 2), ("other", 0)] {
        repo.put("outside/package.json", &format!(r#"{{"name": "{name}"}}"#));
        repo.gate().exits(status);
    }
}

#[test]
#[ignore = "needs git, ptrace and Python"]
fn an_installed_archive_is_known_by_the_modules_in_it() {
    let repo = slowed(":", "PYTHONPATH=OUTSIDE/mine.egg python3 -c 'import mine'");
    repo.put("repo/src/mine.py", "pass").commit("module");
    repo.by_hand("python3", &["-m", "zipfile", "-c", "../outside/mine.egg", "src/mine.py"]);
    repo.put("repo/src/mine.py", "raise SystemExit(1)");
    repo.gate().exits(2).says("and not its own src/mine.py");
}

#[test]
#[ignore = "needs git, ptrace and a C compiler"]
fn a_build_that_copies_an_installed_program_is_refused() {
    let repo = Repository::new("");
    let installed = repo.path("installed");
    repo.compile_by_hand(installed.to_str().unwrap());
    repo.put("repo/tourlab.toml", &format!("build = 'cp {installed:?} it'\n{ONE_SCRIPT}"));
    repo.commit("first");
    repo.edit("it.c", "0", "1");
    repo.gate().exits(2).says("and not its own it.c");
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_program_that_only_one_side_installs_as_it_runs_is_refused() {
    let repo = slowed(":", "grep -q sleep source || echo : >OUTSIDE/p; sh OUTSIDE/p");
    repo.put("outside/p", "sleep 0.05");
    repo.gate().exits(2).says("which the old side wrote as it ran");
}

#[test]
#[ignore = "needs git and ptrace"]
fn an_installed_copy_cannot_hide_that_a_file_was_added_or_deleted() {
    let repo = slowed(":", "PATH=tools:OUTSIDE:$PATH; helper");
    repo.put_script("repo/source", ":");
    repo.put_script("outside/helper", "echo 1");
    repo.put_script("repo/tools/helper", "echo 1");
    repo.gate().exits(2).says("in place of tools/helper, which only the new side has");
    repo.commit("helper");
    fs::remove_file(repo.path("repo/tools/helper")).unwrap();
    repo.gate().exits(2).says("in place of tools/helper, which only the old side has");
    fs::remove_file(repo.path("outside/helper")).unwrap();
    repo.gate().exits(1).says("not found");
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_script_that_was_installed_without_its_ending_is_refused() {
    let repo = slowed(":", "OUTSIDE/tool");
    repo.put_script("outside/tool", "echo older");
    repo.put("repo/tool.sh", "echo old").commit("tool");
    repo.put("repo/tool.sh", "echo new");
    repo.gate().exits(2).says("and not its own tool.sh");
}
