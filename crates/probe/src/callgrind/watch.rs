//! Following a simulation as it runs, and ending one that has gone far enough.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process};

use super::parts::{self, Part};

const BETWEEN_LOOKS: Duration = Duration::from_millis(100);

/// Runs `simulate`, and meanwhile tells `has_enough` how many instructions have been written to
/// `folder`. Once that says so, the simulated processes are killed, and the count is given back.
pub fn watch<T>(
    folder: &Path,
    mut has_enough: impl FnMut(u64) -> bool + Send,
    simulate: impl FnOnce() -> T,
) -> (T, Option<u64>) {
    thread::scope(|scope| {
        // Nothing is sent. The watching ends when the sender is dropped, after `simulate`.
        let (running, ended) = mpsc::channel::<()>();
        let follow = move || {
            let (mut seen, mut instructions, mut is_stopping) = (HashSet::new(), 0, false);
            while ended.recv_timeout(BETWEEN_LOOKS) == Err(RecvTimeoutError::Timeout) {
                if !is_stopping {
                    instructions += new_instructions(folder, &mut seen);
                    is_stopping = has_enough(instructions);
                }
                // A process that was just starting is found by a later look.
                if is_stopping {
                    kill_processes(folder);
                }
            }
            is_stopping.then_some(instructions)
        };
        // Without a thread to watch it, the simulation runs to its end.
        let watcher = thread::Builder::new().spawn_scoped(scope, follow);
        let outcome = simulate();
        drop(running);
        (outcome, watcher.ok().and_then(|watcher| watcher.join().ok()?))
    })
}

/// The instructions in the finished parts that have not been `seen` yet.
fn new_instructions(folder: &Path, seen: &mut HashSet<PathBuf>) -> u64 {
    let mut instructions = 0;
    for (name, path) in parts::files_in(folder) {
        if name.part.is_some()
            && !seen.contains(&path)
            && let Some(more) = Part(parts::text_of(&path)).instructions()
        {
            instructions += more;
            seen.insert(path);
        }
    }
    instructions
}

fn kill_processes(folder: &Path) {
    let own_name = folder.file_name().unwrap_or_default().to_string_lossy();
    for (name, _) in parts::files_in(folder).into_iter().filter(|(name, _)| name.part.is_none()) {
        // The ID of one that has ended may be a stranger's by now. Ours have the folder in their options.
        let options = fs::read(format!("/proc/{}/cmdline", name.pid)).unwrap_or_default();
        let is_ours = String::from_utf8_lossy(&options).contains(&format!("{own_name}/"));
        if let Some(pid) = Pid::from_raw(name.pid as i32).filter(|_| is_ours) {
            // It may have ended by itself in the meantime.
            _ = kill_process(pid, Signal::KILL);
        }
    }
}
