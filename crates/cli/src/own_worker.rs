//! This program as its own worker, so that an installed tourlab needs nothing beside it.

use std::path::PathBuf;

use tourlab_lab::build::profile_flags;
use tourlab_lab::{Result, Worker};
use tourlab_probe::Gap;
use tourlab_records::{BuildInfo, Profile};

/// A packaged crate is built without the workspace's profile, and so without line tables.
const LACKS_LINE_TABLES: bool = option_env!("TOURLAB_LINE_TABLES").is_none();
const WITHOUT_LINE_TABLES: &str =
    "this tourlab has no line tables, so its profiles lack inlined frames and hot source lines";
const TO_GET_LINE_TABLES: &str =
    "run `CARGO_PROFILE_RELEASE_DEBUG=line-tables-only cargo install --locked --force tourlab-cli`";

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

/// What the way this program was built keeps it from doing.
pub fn build_gap() -> Option<Gap> {
    LACKS_LINE_TABLES.then(|| Gap::new(WITHOUT_LINE_TABLES, TO_GET_LINE_TABLES))
}

/// What the reader of a finished run should know of the program that made it.
pub fn caveats(profiles: &[Profile]) -> impl Iterator<Item = String> {
    let lacks_lines =
        |profile: &Profile| !profile.folded.is_empty() && profile.hot_lines.is_empty();
    let gap = build_gap().filter(|_| profiles.iter().any(lacks_lines));
    // The kernel marks the path of a running program whose file has gone.
    let was_replaced = std::env::current_exe().is_ok_and(|program| !program.exists());
    let replaced =
        "tourlab was rebuilt or removed while it ran, so later rows may be of another build.";
    let gap = gap.map(|gap| format!("Note that {gap}."));
    gap.into_iter().chain(was_replaced.then(|| replaced.to_owned()))
}
