//! Workers kept under a name, to compare with later.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use tourlab_records::{BuildInfo, FORMAT_VERSION, Version, file_stem, write_whole};
use tourlab_search::suggestion;

use super::linkable::COMPANIONS;
use super::snapshot::digest;
use crate::{Error, Result, Worker};

/// A folder of saved workers. Each name has a JSON file, which points to its program.
pub struct Baselines {
    folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    format_version: Version,
    /// The program's file in the same folder.
    program: String,
    arguments: Vec<String>,
    build: BuildInfo,
}

impl Baselines {
    /// The baselines in `folder`, which need not exist yet.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// Keeps a copy of `worker`, in place of any earlier one of that name.
    pub fn save(&self, name: &str, worker: &Worker) -> Result<()> {
        let earlier = self.read(name).ok();
        let program = format!("{}.{}", file_stem(name), digest([&*fs::read(&worker.program)?]));
        let saved = Saved {
            format_version: Version::default(),
            program,
            arguments: worker.arguments.clone(),
            build: worker.build.clone(),
        };
        // The JSON changes last, so the name always stands for one whole worker or the other.
        fs::create_dir_all(&self.folder)
            .and_then(|()| copy_worker(&worker.program, &self.folder.join(&saved.program)))
            .and_then(|()| {
                write_whole(&self.file(name), |out| Ok(serde_json::to_writer_pretty(out, &saved)?))
            })
            .map_err(|cause| {
                Error::failure(format!(
                    "cannot save the baseline in {}: {cause}",
                    self.folder.display()
                ))
            })?;
        if let Some(earlier) = earlier
            .filter(|earlier| earlier.program != saved.program && !earlier.program.contains('/'))
        {
            remove_worker(&self.folder.join(earlier.program));
        }
        Ok(())
    }

    /// The worker that was saved under `name`.
    pub fn load(&self, name: &str) -> Result<Worker> {
        let saved = self.read(name)?;
        let arguments: Vec<_> = saved.arguments.iter().map(String::as_str).collect();
        Worker::greet(&self.folder.join(saved.program), &arguments, saved.build, None)
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.join(format!("{}.json", file_stem(name)))
    }

    fn read(&self, name: &str) -> Result<Saved> {
        let file = self.file(name);
        let Ok(bytes) = fs::read(&file) else {
            let files = fs::read_dir(&self.folder).into_iter().flatten().flatten();
            let names: Vec<_> = files
                .filter_map(|file| {
                    Some(file.file_name().to_str()?.strip_suffix(".json")?.to_owned())
                })
                .collect();
            let hint = suggestion(name, names.iter().map(String::as_str));
            return Err(Error::bad_input(format!(
                "no baseline {name:?} has been saved with --save-baseline; {hint}"
            )));
        };
        let saved: Saved = serde_json::from_slice(&bytes)
            .map_err(|cause| Error::bad_input(cause).within(file.display()))?;
        if saved.format_version.0 > FORMAT_VERSION {
            return Err(Error::bad_input("a newer tourlab saved it; upgrade tourlab")
                .within(file.display()));
        }
        Ok(saved)
    }
}

/// Copies a program and the files beside it, each so that it is there whole or not at all.
fn copy_worker(from: &Path, to: &Path) -> io::Result<()> {
    for ending in COMPANIONS.into_iter().chain([""]) {
        let (from, to) = (from.with_added_extension(ending), to.with_added_extension(ending));
        if from.exists() {
            let partial = to.with_added_extension(format!("partial-{}", std::process::id()));
            fs::copy(from, &partial)
                .and_then(|_| fs::rename(&partial, to))
                .inspect_err(|_| drop(fs::remove_file(&partial)))?;
        }
    }
    Ok(())
}

/// What cannot be removed only takes up room, since no baseline points to it any more.
fn remove_worker(program: &Path) {
    for ending in COMPANIONS.into_iter().chain([""]) {
        let _ = fs::remove_file(program.with_added_extension(ending));
    }
    // A baseline may come with layouts that were linked beforehand. Nothing shows which build
    // those are of, so they are never run.
    let _ = fs::remove_dir_all(program.with_added_extension("layouts"));
}
