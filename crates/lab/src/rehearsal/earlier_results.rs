//! Which files a program must be tried without, to see whether an earlier run of it left them.
//!
//! A result from a run by hand looks like any other data file, and would spare both sides their work.
//! The difference shows once the file is missing: a program then makes a result again.

use std::path::{Path, PathBuf};

use tourlab_builds::harmless::{
    is_in_store, is_installed_package, is_named_as_log, is_of_system, is_python_cache,
};
use tourlab_process::trace::{Change, Footprint, Stamp, Use, resolve};

use super::subject::Subject;

/// A program that lacks one file may stop before it comes to the next, so each has a run of its own.
/// Beyond this many, the files of one folder share a run.
const MOST_FILES_TRIED_ALONE: usize = 6;

/// The files and folders that a run consulted and that may be results, in groups to be hidden together.
pub(super) fn suspects(subject: &Subject, footprint: &Footprint) -> Vec<Vec<PathBuf>> {
    // An interpreter in PREFIX/bin keeps its library in PREFIX/lib.
    let programs = footprint.files.iter().filter(|(_, used)| used.is_run && used.found.is_file());
    let prefixes = programs.filter_map(|(path, _)| path.parent().filter(|it| it.ends_with("bin")));
    let libraries: Vec<_> = prefixes.map(|bin| bin.with_file_name("lib")).collect();

    let is_cleared = |path: &Path| {
        let is_tracked = subject.users.is_some_and(|users| {
            users.within_checkout(path).is_some_and(|it| users.working_tree.tracks(it))
        });
        let is_of_tool = is_of_system(path)
            || subject.tools.is_some_and(|tools| path.starts_with(resolve(tools)))
            || path.ends_with(".gitconfig")
            || is_in_store(path)
            || is_python_cache(path)
            || is_installed_package(path) && !is_in_cache_of_packages(path)
            || libraries.iter().any(|library| path.starts_with(library));
        is_tracked
            || is_of_tool
            || is_of_revision(path, subject)
            || subject.is_input(path)
            || subject.shared.has(path)
    };
    let is_suspect = |path: &Path, used: &Use| {
        // If it replaces the file in any case, it has either not read it, or is refused for that.
        let is_consulted = (used.found.is_file()
            || is_never_entered(path, used, subject, footprint))
            && (used.is_read || used.is_looked_at && used.change.is_none())
            && used.change != Some(Change::Replace)
            && !used.is_run;
        // A run that found its result would have had nothing to add.
        let is_added_to = used.change == Some(Change::Append) && Stamp::of(path) != used.found;
        let is_log = is_named_as_log(path) && !used.is_opened_only_to_read;
        is_consulted && !is_added_to && !is_log && !is_cleared(path)
    };
    let files = footprint.files.iter().filter(|(path, used)| is_suspect(path, used));
    let mut files: Vec<_> = files.map(|(path, _)| path.clone()).collect();
    files.sort_by(|one, other| one.parent().cmp(&other.parent()));
    let are_many = files.len() > MOST_FILES_TRIED_ALONE;
    let mut groups = Vec::new();
    for group in files.chunk_by(|one, next| are_many && one.parent() == next.parent()) {
        groups.push(group.to_vec());
        // A program may take it from the folder alone that the result is there.
        let folders = folders_looked_at(&group[0], subject, footprint);
        if !folders.is_empty() {
            groups.push([group, &folders].concat());
        }
    }
    // Its name in a listing may be all that a program needs of a result.
    for (folder, used) in footprint.files.iter().filter(|(path, _)| !subject.holds(path)) {
        let Some(names) = &used.listing else { continue };
        // A run that adds to the folder in any case would seem to be making a result again.
        if footprint.changed().any(|(path, _)| path.parent() == Some(folder)) {
            continue;
        }
        let mut listed = Vec::from_iter(names.iter().map(|name| folder.join(name)));
        listed.retain(|file| {
            !footprint.files.contains_key(file) && file.is_file() && !is_cleared(file)
        });
        groups.extend((!listed.is_empty()).then_some(listed));
    }
    groups
}

/// By custom, Node's programs keep results of their own in this folder.
fn is_in_cache_of_packages(path: &Path) -> bool {
    path.ancestors().any(|folder| folder.ends_with("node_modules/.cache"))
}

/// Whether `path` is in the side's copy, and is not among the untracked files of the working tree.
fn is_of_revision(path: &Path, subject: &Subject) -> bool {
    let within = subject.tree.and_then(|tree| tree.relative(path));
    let is_untracked = within.zip(subject.users).is_some_and(|(within, users)| {
        users.working_tree.has(&within) && !users.working_tree.tracks(&within)
    });
    subject.holds(path) && !is_untracked
}

/// Whether `path` is a folder that a run asked about and made no use of, as if its being there said enough.
fn is_never_entered(path: &Path, used: &Use, subject: &Subject, footprint: &Footprint) -> bool {
    let next = footprint.files.range(path.to_owned()..).nth(1);
    used.found == Stamp::Folder
        && used.listing.is_none()
        && !next.is_some_and(|(inner, _)| inner.starts_with(path))
        && !is_needed(path, subject)
}

/// The folders around `file` that a run asked about.
fn folders_looked_at(file: &Path, subject: &Subject, footprint: &Footprint) -> Vec<PathBuf> {
    let is_looked_at =
        |folder: &Path| footprint.files.get(folder).is_some_and(|it| it.is_looked_at);
    let folders = file.ancestors().skip(1).filter(|it| is_looked_at(it) && !is_needed(it, subject));
    folders.map(Path::to_owned).collect()
}

/// Whether a run could not even begin without `folder`.
fn is_needed(folder: &Path, subject: &Subject) -> bool {
    let needed = [
        std::env::home_dir(),
        Some(std::env::temp_dir()),
        subject.tree.map(|tree| tree.root.clone()),
        subject.input.map(Path::to_owned),
    ];
    needed.iter().flatten().any(|path| resolve(path).starts_with(folder))
}
