//! Commands: `run:COMMAND`, which needs neither a file nor git, and what becomes of checks and timeouts.

use crate::common::{Ran, Scratch, assert_gone};
use crate::{QUICK, Repository};

fn compare(scratch: &Scratch, line: &str) -> Ran {
    scratch.run(&format!("compare {line} {QUICK} --out run"))
}

#[test]
fn a_slower_command_exits_3_and_the_run_names_no_commit_of_tourlab() {
    let scratch = Scratch::new();
    compare(&scratch, "'run:echo 1' 'run:sleep 0.05; echo 1'").exits(3).says("is slower");
    let row = scratch.rows("run/results.csv").remove(1);
    assert_eq!((&*row["status"], &*row["nodes"]), ("solved", ""));
    assert!(row["time_ns"].parse::<u64>().unwrap() >= 25_000_000, "{row:?}");
    assert!(scratch.json("run/run.json")["commit"].is_null());
    scratch.run("report run").exits(0).says("The cost of starting one");
}

#[test]
fn without_a_check_a_differing_output_is_wrong_and_keeps_no_time() {
    let scratch = Scratch::new();
    let ran = compare(&scratch, "'run:echo a; echo 1' 'run:echo a; echo 2'");
    ran.exits(1).says(r#"line 2 is "2", and was "1""#);
    let row = scratch.rows("run/results.csv").remove(1);
    assert_eq!((&*row["status"], &*row["time_ns"]), ("wrong", ""));
}

#[test]
fn an_output_that_changes_while_it_is_timed_is_wrong() {
    let scratch = Scratch::new();
    scratch.write(
        "later.sh",
        "echo >>runs; if [ $(wc -l <runs) -gt 12 ]; then echo 2; else echo 1; fi",
    );
    scratch.write("runs", "");
    compare(&scratch, "'run:echo 1' 'run:sh later.sh'").exits(1).says("differs from run to run");
}

#[test]
fn the_sides_of_a_pair_share_a_hash_seed_and_each_pair_has_another() {
    let seeds_seen = |users_seed: Option<&str>| {
        let scratch = Scratch::new();
        scratch.put("old", "").put("new", "").write("log.sh", "echo $PYTHONHASHSEED >>$1");
        let line = format!("compare 'run:sh log.sh old' 'run:sh log.sh new' {QUICK} --out run");
        let mut command = scratch.command(&line);
        command.env_remove("PYTHONHASHSEED").envs(users_seed.map(|it| ("PYTHONHASHSEED", it)));
        command.output().unwrap();
        ["old", "new"].map(|log| {
            let mut seeds = Vec::from_iter(scratch.read(log).split_whitespace().map(String::from));
            seeds.dedup();
            seeds
        })
    };
    let [old, new] = seeds_seen(None);
    assert!(old == new && old.len() >= 6, "{old:?} {new:?}");
    assert_eq!(seeds_seen(Some("7")), [["7"], ["7"]]);
}

#[test]
fn a_check_judges_each_side_by_itself_on_each_input() {
    let scratch = Scratch::new();
    scratch.put("in/a b.txt", "3\n").put("in/$(c).txt", "4\n");
    let flags = "--input 'in/*.txt' --check 'grep -qxFf {input}' --threshold 100%";
    let ran = compare(
        &scratch,
        &format!("'run:sleep 0.02; cat {{input}}' 'run:echo $$; cat {{input}}' {flags}"),
    );
    ran.exits(0);
    let cases: Vec<_> =
        scratch.rows("run/comparison.csv").into_iter().map(|it| it["case"].clone()).collect();
    assert_eq!(cases, ["in/$(c).txt", "in/a b.txt"]);
    let ran = compare(&scratch, &format!("'run:cat {{input}}' 'run:echo 3 # {{input}}' {flags}"));
    ran.exits(1).says("on in/$(c).txt is wrong: its output fails the check");
    let ran = compare(&scratch, "'run:echo 1' 'run:echo 1' --check 'no-such-checker'");
    ran.exits(1).says("the check `no-such-checker`");
}

#[test]
fn a_command_that_fails_on_either_side_exits_1_with_its_last_words() {
    let scratch = Scratch::new();
    compare(&scratch, "run:true 'run:echo no luck >&2; exit 7'")
        .exits(1)
        .says("status: 7: no luck");
    scratch.write("panic.sh", "(echo panicked at a.rs; echo too far; seq 5000) >&2; exit 101");
    compare(&scratch, "run:true 'run:sh panic.sh'").exits(1).says("status: 101: too far");
    compare(&scratch, "run:./missing run:true").exits(1).says("could not start ./missing");
}

#[test]
fn a_command_that_hangs_or_prints_without_end_is_ended() {
    let scratch = Scratch::new();
    let ran =
        scratch.run("bench --solver 'run:echo $$ >pid; exec sleep 600' --timeout 2s --out run");
    ran.exits(0);
    assert_eq!(scratch.rows("run/results.csv")[0]["stopped"], "time");
    assert_gone(&scratch.read("pid"));
    scratch.run("bench --solver run:yes --runs 1 --out run").exits(1).says("more than the limit");
}

#[test]
fn inputs_and_their_placeholder_need_each_other() {
    let scratch = Scratch::new();
    scratch.write("a", "");
    scratch.run("bench --solver 'run:cat {input}'").refuses("it has {input}, and no inputs");
    scratch.run("bench --solver run:true --input a").refuses("no {input} in its command");
    scratch.run("bench --solver 'run:cat {input}' --input 'b*'").refuses("matches no file");
    scratch.run("bench --check true").refuses("are for a run: command");
}

#[test]
fn init_writes_a_file_whose_every_line_can_be_switched_on_and_replaces_none() {
    let scratch = Scratch::new();
    scratch.run("init").exits(0);
    scratch.run("bench --list").exits(0).says("names no program yet");
    scratch.run("bench --against HEAD").exits(2).says("git checkout");
    assert!(!scratch.path("reports/latest").exists());
    let template = scratch.read("tourlab.toml");
    let is_setting = |line: &&str| line.starts_with('#') && !line.starts_with("# ");
    let settings: Vec<_> = template.lines().filter(is_setting).map(|line| &line[1..]).collect();
    scratch.put("inputs/a.txt", "").write("tourlab.toml", settings.join("\n"));
    // The file is read in full before git is asked for anything.
    scratch.run("bench").refuses("not in a git checkout");
    scratch.run("init").refuses("it exists");
}

#[test]
#[ignore = "needs a kernel that adopts orphans, which qemu-user is not"]
fn work_that_is_left_in_the_background_is_timed_and_silence_is_noted() {
    let scratch = Scratch::new();
    let ran = scratch.run("bench --solver 'run:sleep 0.2 &' --runs 1 --no-profile --out out");
    ran.exits(0).says("prints nothing");
    assert!(scratch.rows("out/results.csv")[0]["time_ns"].parse::<u64>().unwrap() >= 100_000_000);
}

#[test]
fn hidden_files_and_names_that_are_not_utf_8_are_no_inputs() {
    use std::os::unix::ffi::OsStrExt;

    let scratch = Scratch::new();
    scratch.write("a.txt", "a").write(".hidden.txt", "b");
    std::fs::write(scratch.path("").join(std::ffi::OsStr::from_bytes(b"caf\xe9.bak")), "").unwrap();
    scratch
        .run("bench --solver 'run:cat {input}' --input '*.txt' --runs 1 --no-profile --out out")
        .exits(0);
    assert_eq!(scratch.rows("out/results.csv").len(), 1);
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_check_may_not_write_over_a_tracked_file() {
    let repo =
        Repository::new("[[command]]\nname = 'it'\nrun = './it'\ncheck = 'cat >notes.txt'\n");
    repo.put("repo/notes.txt", "mine").put_script("repo/it", "echo 1");
    repo.commit("first");
    repo.gate().exits(2).says("it was stopped before it could change");
    assert_eq!(repo.read("repo/notes.txt"), "mine");
}

#[test]
#[ignore = "needs git and ptrace"]
fn a_pass_names_the_input_on_which_nothing_was_compared() {
    let repo = Repository::new(
        "timeout = '300ms'\n[[command]]\nname = 'it'\nrun = './it {input}'\ninputs = ['*.in']\n",
    );
    repo.put("repo/easy.in", "0.02").put("repo/hard.in", "5");
    repo.put_script("repo/it", "read -r time <$1; exec sleep $time");
    repo.commit("first");
    repo.edit("it", "exec", "exec ");
    let gate = format!("bench --against HEAD {QUICK} --threshold 50% --out ../run");
    repo.in_repo(&gate).exits(0).says("Changed and not tested: it on hard.in");
}

#[test]
#[ignore = "needs a C compiler, and a kernel that accounts for memory, which qemu-user is not"]
fn a_peak_of_memory_or_a_delay_that_only_some_runs_have_is_no_pass() {
    // Its first argument is the one run, counting from 1, that takes so many MiB and sleeps so many ms.
    let source = r#"#include <stdio.h>
        #include <stdlib.h>
        #include <unistd.h>
        int main(int count, char **words) {
            FILE *log = fopen(words[4], "a");
            fputc('.', log);
            int is_chosen = ftell(log) == atoi(words[1]), size = is_chosen * atoi(words[2]) << 20;
            volatile char *bytes = malloc(size);
            for (int at = 0; at < size; at += 4096) bytes[at] = 1;
            usleep(1000 * (20 + is_chosen * atoi(words[3])));
        }"#;
    for (arguments, status, words) in [("14 16 0", 3, "memory"), ("4 0 400", 4, "had a long delay")]
    {
        let scratch = Scratch::new();
        scratch.compile_c(source, "-o it");
        let sides = format!("'run:./it 0 0 0 old.log' 'run:./it {arguments} new.log'");
        let flags = "--runs 5 --threshold 50% --max-time 0.1s --no-profile";
        scratch.run(&format!("compare {sides} {flags}")).exits(status).says(words);
    }
}
