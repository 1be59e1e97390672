//! Checkpoints, shards and `tourlab merge`.

mod common;

use std::process::{Child, Stdio};
use std::time::Duration;
use std::{fs, thread};

use common::{Ran, Scratch};
use rustix::process::{Pid, Signal, kill_process};
use tourlab_records::Tally;

/// Files of format version 1, which every later release must open. Never write them afresh.
const CHECKPOINT: &str = include_str!("fixtures/queens/checkpoint-v1.json");
const SHARDS: [&str; 2] = [
    include_str!("fixtures/queens/shard-1-of-2-v1.json"),
    include_str!("fixtures/queens/shard-2-of-2-v1.json"),
];

fn tally(scratch: &Scratch, name: &str) -> Option<Tally> {
    let path = scratch.path(name);
    Some(Tally::parse(&path, &fs::read_to_string(&path).ok()?).unwrap())
}

/// Changes a file and mends its checksum.
fn rewrite(scratch: &Scratch, name: &str, change: impl FnOnce(&mut Tally)) {
    let mut tally = tally(scratch, name).unwrap();
    change(&mut tally);
    tally.save(&scratch.path(name)).unwrap();
}

/// Starts a count, and waits until its checkpoint `c.json` passes the test.
fn count_until(scratch: &Scratch, flags: &str, test: impl Fn(Tally) -> bool) -> Child {
    let mut command = scratch.command(&format!("queens --count --checkpoint c.json {flags}"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    while !tally(scratch, "c.json").is_some_and(&test) {
        assert_eq!(child.try_wait().unwrap(), None, "the count ended too soon");
        thread::sleep(Duration::from_millis(2));
    }
    child
}

#[test]
fn a_count_that_is_killed_again_and_again_resumes_to_the_same_total() {
    let scratch = Scratch::new();
    let mut nodes = 0;
    for _ in 0..3 {
        let flags = "14 --solver naive --checkpoint-every 1ms";
        let mut child = count_until(&scratch, flags, |tally| tally.nodes > nodes);
        child.kill().and_then(|()| child.wait()).unwrap();
        nodes = tally(&scratch, "c.json").unwrap().nodes;
    }
    let resumed = scratch.run("queens 14 --solver bitmask --checkpoint c.json --format json");
    let resumed = resumed.exits(0).says("resuming c.json").json();
    assert_eq!([&resumed["count"], &resumed["nodes"]], [365_596, 27_358_552]);
}

#[test]
fn a_signal_saves_the_checkpoint_even_inside_an_endless_unit() {
    for signal in [Signal::INT, Signal::TERM] {
        let scratch = Scratch::new();
        let child = count_until(&scratch, "26 --threads 1 --checkpoint-every 1h", |_| true);
        kill_process(Pid::from_child(&child), signal).unwrap();
        let ran = Ran::from(child.wait_with_output().unwrap()).exits(130).says("saved c.json");
        assert_eq!(ran.stdout, "");
        assert!(tally(&scratch, "c.json").unwrap().time_ns > 0);
    }
}

#[test]
fn a_count_that_gave_up_resumes_on_other_threads() {
    for solver in ["simd", "join"] {
        let scratch = Scratch::new();
        let count = |flags: &str| {
            scratch.run(&format!("queens 13 --count --solver {solver} --format json {flags}"))
        };
        let nodes = count("").exits(0).json()["nodes"].as_u64().unwrap();
        count(&format!("--checkpoint c.json --threads 1 --max-nodes {}", nodes / 2)).exits(4);
        assert!(tally(&scratch, "c.json").unwrap().count > 0);
        // This budget is too small for a count from the start.
        let rest = format!("--checkpoint c.json --threads 3 --max-nodes {}", nodes / 10 * 9);
        let resumed = count(&rest).exits(0).json();
        assert_eq!([&resumed["count"], &resumed["nodes"]], [73_712, nodes]);
        assert_eq!(count("--checkpoint c.json --unique").exits(0).json()["count"], 9233);
    }
}

#[test]
fn a_file_that_is_not_this_counts_checkpoint_is_refused_and_kept() {
    let scratch = Scratch::new();
    scratch.run("queens 10 --solver bitmask --checkpoint c.json --max-nodes 9000").exits(4);
    let ours = scratch.read("c.json");
    let newer = ours.replace("\"format_version\": 1", "\"format_version\": 2");
    for (text, flags, cause) in [
        (&*ours, "11 --solver bitmask", "of n = 10, not of n = 11"),
        (&ours, "10 --solver join", "resume it with --solver bitmask"),
        (&ours, "10 --solver bitmask --shard 1/2", "of shard 1/1, not of 1/2"),
        (&ours[..ours.len() / 2], "10", "damaged"),
        (&ours.replace("\"count\": ", "\"count\": 1"), "10", "checksum"),
        (&newer, "10", "format version 2"),
        (SHARDS[0], "10", "the result of a shard, not a checkpoint"),
        ("my notes", "10", "neither a checkpoint"),
        ("", "10", "neither a checkpoint"),
    ] {
        scratch.write("c.json", text);
        scratch.run(&format!("queens {flags} --checkpoint c.json")).refuses(cause);
        assert_eq!(scratch.read("c.json"), text);
    }
    scratch.run("queens --checkpoint .").refuses("not a plain file");
    scratch.run("queens --checkpoint nowhere/c.json").refuses("cannot write");
}

#[test]
fn shards_add_up_in_any_order_even_if_some_are_empty() {
    for (n, solver, total, unique) in [(11, "join", "2680\n", "341\n"), (4, "auto", "2\n", "1\n")] {
        let scratch = Scratch::new();
        let shard = |k| format!("queens {n} --count --solver {solver} --shard {k}/3");
        let files = [2, 3, 1].map(|k| scratch.run(&shard(k)).exits(0).stdout).concat();
        assert!(files.starts_with(&format!("queens-{n}-shard-2-of-3.json\n")), "{files}");
        assert_eq!(scratch.run(&format!("merge {files}")).exits(0).stdout, total);
        assert_eq!(scratch.run(&format!("merge --unique {files}")).exits(0).stdout, unique);
    }
}

#[test]
fn a_shard_replaces_only_its_own_result() {
    let scratch = Scratch::new();
    let shard =
        |flags: &str| scratch.write("notes", "mine").run(&format!("queens --shard {flags}"));
    shard("1/2 --out a").exits(0);
    assert_eq!(shard("1/2 --out a --format json").exits(0).json()["file"], "a");
    shard("2/2 --out a").refuses("another count");
    shard("2/2 --out b --checkpoint ./b").refuses("a file each");
    shard("2/2 --out nowhere/b").refuses("cannot write");
    shard("2/2 --out notes").refuses("neither a checkpoint");
    assert_eq!(scratch.read("notes"), "mine");
}

#[test]
fn a_merge_names_what_is_wrong_with_its_shards() {
    let scratch = Scratch::new();
    for flags in [
        "10 --shard 1/2 --out one",
        "10 --shard 2/2 --out two",
        "9 --shard 2/2 --out nine",
        "10 --shard 2/3 --out third",
        "10 --shard 2/2 --out joined --solver join",
    ] {
        scratch.run(&format!("queens {flags}")).exits(0);
    }
    scratch.run("queens 10 --shard 2/2 --checkpoint begun --max-nodes 100").exits(4);
    assert!(!scratch.path("queens-10-shard-2-of-2.json").exists());
    let two = scratch.read("two");
    scratch.write("edited", two.replace("\"count\": ", "\"count\": 1"));
    scratch.write("cut", &two[..two.len() - 9]);
    scratch.write("newer", two.replace("\"format_version\": 1", "\"format_version\": 2"));
    for (files, cause) in [
        ("third", "missing 2 of 3 shards: 1,3"),
        ("one two one", "repeats shard 1/2"),
        ("one nine", "nine: it is of n = 9, but one is of n = 10"),
        ("one third", "one of 3 shards"),
        ("one joined", "follows the plan join-10-"),
        ("one begun", "shard 2/2 is unfinished"),
        ("one edited", "edited: it is damaged"),
        ("one cut", "cut: it is damaged"),
        ("one newer", "use a newer release"),
        ("one absent", "absent: "),
    ] {
        scratch.run(&format!("merge {files}")).refuses(cause);
    }
    rewrite(&scratch, "two", |tally| tally.count += 1);
    assert_eq!(scratch.run("merge one two").exits(1).says("725, but there are 724").stdout, "");
}

#[test]
fn files_of_version_1_still_open() {
    let scratch = Scratch::new();
    scratch.write("one", SHARDS[0]).write("two", SHARDS[1]).write("c.json", CHECKPOINT);
    assert_eq!(scratch.run("merge one two --format json").exits(0).json()["count"], 14_200);
    let resumed = scratch.run("queens 10 --solver bitmask --checkpoint c.json");
    assert_eq!(resumed.exits(0).says("resuming").stdout, "724\n");
}

#[test]
fn files_of_a_plan_that_is_gone_still_merge_or_say_what_to_do() {
    let scratch = Scratch::new();
    scratch.write("one", SHARDS[0]).write("two", SHARDS[1]).write("c.json", CHECKPOINT);
    for name in ["one", "two", "c.json"] {
        rewrite(&scratch, name, |tally| tally.plan = "gone".to_owned());
    }
    assert_eq!(scratch.run("merge one two").exits(0).stdout, "14200\n");
    let resumed = scratch.run("queens 10 --solver bitmask --checkpoint c.json");
    resumed.refuses("finish it with tourlab 0.1.0, or start again in a new file");
}
