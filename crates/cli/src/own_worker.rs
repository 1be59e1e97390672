//! This program as its own worker, so that an installed tourlab needs nothing beside it.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{fs, io};

use tourlab_builds::profile_flags;
use tourlab_lab::{Build, Result, Worker};
use tourlab_probe::Gap;
use tourlab_records::{BuildInfo, Profile, Records};

use crate::source_state;

/// A packaged crate is built without the workspace's profile, and so without line tables.
const LACKS_LINE_TABLES: bool = option_env!("TOURLAB_LINE_TABLES").is_none();
const WITHOUT_LINE_TABLES: &str =
    "this tourlab has no line tables, so its profiles lack inlined frames and hot source lines";
const TO_GET_LINE_TABLES: &str =
    "run `CARGO_PROFILE_RELEASE_DEBUG=line-tables-only cargo install --locked --force tourlab-cli`";

pub fn own_worker() -> Result<Build> {
    let mut build = BuildInfo {
        commit: option_env!("TOURLAB_COMMIT").map(String::from),
        dirty: option_env!("TOURLAB_DIRTY").map(|dirty| dirty == "true"),
        flags: profile_flags(include_str!(concat!(env!("OUT_DIR"), "/workspace.toml"))),
        ..BuildInfo::default()
    };
    let source_root =
        option_env!("TOURLAB_SOURCE_ROOT").map_or_else(|| PathBuf::from("."), PathBuf::from);
    if let Some(commit) = later_commit(&source_root) {
        (build.commit, build.dirty) = (Some(commit), Some(source_state::is_dirty(&source_root)));
    }
    let mut worker = Worker::greet(&std::env::current_exe()?, &["worker"])?;
    worker.lacks_object(
        "this program cannot link itself again, but --working-tree builds one that can",
    );
    Ok(Build::of_worker(worker, build, Some(source_root)))
}

/// The checkout's commit, if that has moved on while the source stayed as this program was built
/// from it. That is so after committing an edit, for which Cargo rebuilds nothing.
fn later_commit(root: &Path) -> Option<String> {
    let commit = source_state::commit(root)?;
    let has_moved = Some(&*commit) != option_env!("TOURLAB_COMMIT");
    (has_moved && is_untouched(root)?).then_some(commit)
}

/// Whether no source under `root` is newer than this program, if it is known when that was built.
fn is_untouched(root: &Path) -> Option<bool> {
    let built_at =
        UNIX_EPOCH + Duration::from_nanos(option_env!("TOURLAB_BUILT_AT_NS")?.parse().ok()?);
    let parts = source_state::SOURCE.map(|part| root.join(part));
    Some(
        parts.iter().all(|part| !part.exists() || last_change(part).is_ok_and(|at| at <= built_at)),
    )
}

/// Says so if the source has changed since this program was built. That is the source of the
/// `checkout` of tourlab that the user is in, or else what the program was built from.
pub fn staleness(checkout: Option<&Path>) -> Option<String> {
    let built_from = option_env!("TOURLAB_SOURCE_ROOT").map(Path::new);
    let root = checkout.or(built_from)?;
    let is_stale = if Some(root) == built_from {
        is_untouched(root) == Some(false)
    } else {
        // The times of another copy's files say nothing of their contents.
        source_state::commit(root)?.as_str() != option_env!("TOURLAB_COMMIT")?
            || source_state::is_dirty(root)
    };
    is_stale.then(|| {
        format!(
            "This program is older than the checkout in {}, or was built from other source, so its \
             solvers lack the edits there. `cargo run --release --` builds it afresh.",
            root.display()
        )
    })
}

/// The newest time of a file, or of a folder and all within it. Cargo goes by the same.
fn last_change(path: &Path) -> io::Result<SystemTime> {
    let metadata = path.symlink_metadata()?;
    let mut newest = metadata.modified()?;
    if metadata.is_dir() {
        for entry in fs::read_dir(path)? {
            newest = newest.max(last_change(&entry?.path())?);
        }
    }
    Ok(newest)
}

/// What the way this program was built keeps it from doing.
pub fn build_gap() -> Option<Gap> {
    LACKS_LINE_TABLES.then(|| Gap::new(WITHOUT_LINE_TABLES, TO_GET_LINE_TABLES))
}

/// What the reader of a finished run should know of the program that made it.
pub fn caveat(records: &Records) -> Option<String> {
    let lacks_lines =
        |profile: &Profile| !profile.folded.is_empty() && profile.hot_lines.is_empty();
    // A project's programs have line tables of their own, or lack them for reasons of their own.
    let is_own =
        records.info.cases.iter().all(|case| case.problem != tourlab_protocol::input::PROBLEM);
    let gap = build_gap().filter(|_| is_own && records.profiles.iter().any(lacks_lines));
    gap.map(|gap| format!("Note that {gap}."))
}
