//! Keeping the counts that a process writes out before it ends.
//!
//! Callgrind names them `PID.out.1`, `PID.out.2` and so on. After an `exec` the process has the same
//! PID and a new Callgrind, which starts from 1 again and would overwrite them. No option gives it
//! other names, so each part is renamed as it appears. That does not disturb a writer that has it open.

use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{fs, thread};

/// Callgrind takes over 100 ms to start again after an `exec`, so a part is renamed well in time.
const BETWEEN_LOOKS: Duration = Duration::from_millis(5);

/// Runs `simulate`, and meanwhile keeps the parts in `folder` from being overwritten.
pub fn keeping_parts<T>(folder: &Path, simulate: impl FnOnce() -> T) -> T {
    thread::scope(|scope| {
        // Nothing is sent. The renaming ends when the sender is dropped, after `simulate`.
        let (_running, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let mut look = 0;
            while ended.recv_timeout(BETWEEN_LOOKS) == Err(RecvTimeoutError::Timeout) {
                look += 1;
                rename_new_parts(folder, look);
            }
        });
        simulate()
    })
}

fn rename_new_parts(folder: &Path, look: u64) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if matches!(name.split('.').collect::<Vec<_>>()[..], [_pid, "out", _part]) {
            // A part that cannot be renamed is still read under its old name.
            _ = fs::rename(entry.path(), folder.join(format!("{name}.{look}")));
        }
    }
}
