//! Ctrl-C as a request to stop, so that finished rows can be kept and children ended.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};

use crate::{Error, Result};

static REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// The exit status after an interruption.
pub const EXIT_STATUS: u8 = 130;

/// From now on SIGINT and SIGTERM make the lab's work end with [`Error::Interrupted`].
pub fn defer() -> Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&REQUESTED))?;
    }
    Ok(())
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
