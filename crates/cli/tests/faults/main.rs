//! What goes wrong around a run: signals, a full disk, other runs and other people's files.

#[path = "../common/mod.rs"]
mod common;
mod company;
mod ctrl_c;
mod full_disk;
mod kills;

use common::Scratch;

/// A quick run into `run`, to be followed by `--runs N`, which tells one such run from another.
const BENCH: &str = "bench --case 8x8 --solver warnsdorff --no-profile --out run";
/// A solver that never answers. It has a child and a daemon, and writes all their ids to `pids`.
const STALL: &str = "--solver 'exec:sleep 600 & child=$!; setsid sleep 600 & \
                     echo $$ $child $! > pids.tmp; mv pids.tmp pids; wait'";

/// A folder in which `run` holds a run of one row.
fn with_earlier_run() -> Scratch {
    let scratch = Scratch::new();
    scratch.run(&format!("{BENCH} --runs 1")).exits(0);
    scratch
}

#[track_caller]
fn assert_all_gone(pids: &str) {
    assert!(!pids.trim().is_empty());
    pids.split_whitespace().for_each(common::assert_gone);
}
