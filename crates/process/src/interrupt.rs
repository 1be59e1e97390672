//! Ctrl-C as a request to stop, so that finished rows can be kept and children ended.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};

use crate::{Error, Result};

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// The exit status after an interruption.
pub const EXIT_STATUS: u8 = 130;

/// From now on SIGINT, SIGTERM and SIGHUP make the lab's work end with [`Error::Interrupted`].
pub fn defer() -> Result<()> {
    // Whoever starts a run under nohup wants it to go on when the terminal closes.
    let hang_up = (!is_ignored(SIGHUP)).then_some(SIGHUP);
    for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up) {
        signal_hook::flag::register(signal, Arc::clone(&REQUESTED))?;
    }
    Ok(())
}

/// The kernel shows the ignored signals as a mask in hexadecimal, with signal 1 as its lowest bit.
fn is_ignored(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let mask = mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (signal - 1) & 1 == 1)
}

/// From now on SIGINT ends the program at once, for work that has nothing to keep.
pub fn exit_at_once() -> Result<()> {
    signal_hook::flag::register_conditional_shutdown(
        SIGINT,
        EXIT_STATUS.into(),
        Arc::new(true.into()),
    )?;
    Ok(())
}

/// From now on a write past the limit on file size fails, as on a full disk, and kills nothing.
pub fn survive_file_size_limit() -> Result<()> {
    signal_hook::flag::register(SIGXFSZ, Arc::default())?;
    Ok(())
}

/// Fails once a deferred signal has come.
pub fn check() -> Result<()> {
    if REQUESTED.load(Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
}
