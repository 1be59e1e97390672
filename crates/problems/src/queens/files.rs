//! Checkpoints and the results of shards: which files may be resumed, and which replaced.

use std::path::{self, Path, PathBuf};

use tourlab_lab::input::read_text;
use tourlab_lab::{Error, Result};
use tourlab_queens::{Size, solver};
use tourlab_records::{Tally, TallyKind};

/// Reads a checkpoint, or the result of a shard.
pub fn read_tally(path: &Path) -> Result<Tally> {
    Ok(Tally::parse(path, &read_text(path)?)?)
}

/// The checkpoint at `path` if it is of the same count as `fresh`, or `None` if there is no file.
pub fn resumable(path: &Path, fresh: &Tally) -> Result<Option<Tally>> {
    let Some(found) = existing(path)? else { return Ok(None) };
    let cause = if found.kind != TallyKind::Checkpoint {
        "it is the result of a shard, not a checkpoint".to_owned()
    } else if found.n != fresh.n {
        format!("it is a checkpoint of n = {}, not of n = {}", found.n, fresh.n)
    } else if found.shard() != fresh.shard() {
        format!("it is a checkpoint of shard {}, not of {}", found.shard(), fresh.shard())
    } else if !found.has_plan_of(fresh) {
        format!("it follows the plan {}, not {}; {}", found.plan, fresh.plan, way_on(&found))
    } else {
        return Ok(Some(found));
    };
    Err(Error::BadInput(cause).within(path.display()))
}

/// How to go on with a checkpoint of another plan.
fn way_on(found: &Tally) -> String {
    let todays_plan = |spec: &str| Some(solver(spec).ok()?.1.plan(Size::new(found.n).ok()?).id());
    let specs = [found.solver.clone(), format!("{}:memory={}", found.solver, u32::MAX)];
    match specs.iter().find(|spec| todays_plan(spec).as_ref() == Some(&found.plan)) {
        Some(spec) => format!("resume it with --solver {spec}"),
        None => format!("finish it with tourlab {}, or start again in a new file", found.release),
    }
}

/// Where the shard's result will go. A count must not learn at its end that it cannot write there.
pub fn result_path(
    out: Option<&Path>,
    checkpoint: Option<&Path>,
    fresh: &Tally,
) -> Result<PathBuf> {
    let (n, shard) = (fresh.n, fresh.shard());
    let usual = format!("queens-{n}-shard-{}-of-{}.json", shard.number(), shard.of());
    let path = out.map_or(usual.into(), Path::to_owned);
    let refusal = |cause: &str| Err(Error::bad_input(cause).within(path.display()));
    if checkpoint.is_some_and(|other| path::absolute(other).ok() == path::absolute(&path).ok()) {
        return refusal("the result and the checkpoint need a file each");
    }
    let is_rerun = |old: Tally| (old.kind, old.n, old.shard()) == (TallyKind::Shard, n, shard);
    if !existing(&path)?.is_none_or(is_rerun) {
        return refusal("it holds another count; name a new file with --out");
    }
    Ok(path)
}

/// What is at `path`, which is about to be written.
fn existing(path: &Path) -> Result<Option<Tally>> {
    let folder = path.parent().filter(|folder| *folder != "").unwrap_or(".".as_ref());
    tempfile::tempfile_in(folder).map_err(|cause| {
        Error::bad_input(format!("cannot write {}: {}", path.display(), cause.kind()))
    })?;
    match path.metadata() {
        _ if path == "-" => Err(Error::bad_input("a count is kept in a file, and - is none")),
        Err(_) => Ok(None),
        Ok(found) if found.is_file() => read_tally(path)
            .map(Some)
            .map_err(|cause| Error::bad_input(format!("{cause}; move it, or name a new file"))),
        Ok(_) => Err(Error::bad_input("it is not a plain file").within(path.display())),
    }
}
