//! This program as its own worker, so that an installed tourlab needs nothing beside it.

use std::path::PathBuf;

use tourlab_lab::build::profile_flags;
use tourlab_lab::{Result, Worker};
use tourlab_records::BuildInfo;

pub fn own_worker() -> Result<Worker> {
    let build = BuildInfo {
        commit: option_env!("TOURLAB_COMMIT").map(String::from),
        dirty: option_env!("TOURLAB_DIRTY").map(|dirty| dirty == "true"),
        flags: profile_flags(include_str!(concat!(env!("OUT_DIR"), "/workspace.toml"))),
        ..BuildInfo::default()
    };
    let source_root =
        option_env!("TOURLAB_SOURCE_ROOT").map_or_else(|| PathBuf::from("."), PathBuf::from);
    Worker::greet(&std::env::current_exe()?, &["worker"], build, Some(source_root))
}
