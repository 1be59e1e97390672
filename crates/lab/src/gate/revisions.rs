//! What two revisions show of themselves: whether they differ at all, and in which inputs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use tourlab_builds::harmless::is_python_cache;
use tourlab_process::trace::{names_in, resolve};
use tourlab_records::Comparison;

use super::wording::{distinct, list, not_seen_whole};
use crate::input_task::file_of;
use crate::rehearsal::Rehearsal;
use crate::sides::Sides;
use crate::{Build, Case, Suite};

pub(super) fn add_remarks(builds: Sides<&Build>, suite: &Suite, comparison: &mut Comparison) {
    let removed = builds.old.own_inputs.difference(&builds.new.own_inputs);
    let removed = distinct(removed.map(|(_, input)| input.clone()));
    if !removed.is_empty() {
        comparison.untested.push(format!(
            "Not compared, since the new side has removed the input: {}.",
            list(&removed)
        ));
        comparison.not_run.extend(removed);
    }
    let gaps = [builds.old, builds.new]
        .into_iter()
        .flat_map(Build::records)
        .filter_map(|it| it.gap.as_ref());
    comparison.untested.extend(distinct(gaps.map(|gap| not_seen_whole("the build", gap))));

    let missed = builds.new.records().flat_map(|record| &record.missed_inside);
    let unmatched = unmatched_by_wildcards(builds.new);
    comparison.untested.extend(remark_on_ignored(
        builds.new,
        "The build",
        missed.chain(&unmatched),
    ));

    let Some(revisions) = builds.map(|build| build.revision.as_ref()).transpose() else { return };
    comparison.no_change =
        revisions.old.has_files_of(revisions.new) && comparison.build_differences.is_empty();
    let is_edited_input =
        |case: &&Case| file_of(case).and_then(|file| edited(builds, file)).is_some();
    let inputs = suite.cases.iter().filter(is_edited_input).map(|case| case.id.clone());
    comparison.untested.extend(not_compared(inputs.collect()));
}

/// Names the edited files beside its input that a run on `case` took from the checkout, if there are any.
pub(super) fn remark_on_data(
    builds: Sides<&Build>,
    case: &Case,
    rehearsal: &Rehearsal,
) -> Option<String> {
    let input = resolve(file_of(case)?);
    let files = rehearsal.footprint.files.iter();
    let data = files.filter(|(path, used)| used.takes_contents() && **path != input);
    let data = data.filter_map(|(path, _)| edited(builds, path));
    not_compared(data.map(|path| path.display().to_string()).collect())
}

/// Names the ignored files of the checkout that a run looked for in its copy, if there are any.
pub(super) fn remark_on_missed(build: &Build, rehearsal: &Rehearsal) -> Option<String> {
    let files = rehearsal.footprint.files.iter();
    let missed = files.filter(|(_, used)| used.is_missed());
    remark_on_ignored(build, "A run", missed.map(|(path, _)| path))
}

/// Where the copy lacks files of the user's checkout that a wildcard of the build might have matched. Those lie in a
/// folder that the build listed, and have the ending of a file that it read there.
fn unmatched_by_wildcards(build: &Build) -> Vec<PathBuf> {
    let Some((tree, users)) = build.tree.as_ref().zip(build.users.as_ref()) else {
        return Vec::new();
    };
    let mut unmatched = Vec::new();
    for record in build.records() {
        let sources = record.read_inside.iter().filter(|file| file.extension().is_some());
        let kinds: HashSet<_> = sources.map(|file| (file.parent(), file.extension())).collect();
        for folder in &record.listed_inside {
            let Some(within) = tree.relative(folder) else { continue };
            let files =
                names_in(&users.root.join(within)).into_iter().map(|name| folder.join(name));
            unmatched
                .extend(files.filter(|file| kinds.contains(&(file.parent(), file.extension()))));
        }
    }
    unmatched
}

/// Names those of the `missed` paths of a copy at which the user's checkout has a file, such as settings that
/// git ignores. The user's own program may then be another than the one that was compared.
fn remark_on_ignored<'p>(
    build: &Build,
    who: &str,
    missed: impl Iterator<Item = &'p PathBuf>,
) -> Option<String> {
    let (tree, users) = (build.tree.as_ref()?, build.users.as_ref()?);
    let mut ignored = Vec::new();
    for file in missed.filter_map(|path| tree.relative(path)) {
        let is_of_tool = file.iter().any(|name| name == ".git") || is_python_cache(&file);
        let is_left_out = !users.working_tree.has(&file) && !tree.root.join(&file).exists();
        if is_left_out && !is_of_tool && users.root.join(&file).is_file() {
            ignored.push(file.display().to_string());
        }
    }
    (!ignored.is_empty()).then(|| {
        format!(
            "{who} looked for {}, which only your checkout has, so both sides were compared without that.",
            list(&ignored)
        )
    })
}

/// Names the changed files that the build did not read, for sides whose programs have proved the same. A program
/// that should have been made from one of them is out of date.
pub(super) fn remark_on_unread(builds: Sides<&Build>) -> Option<String> {
    let revisions = builds.map(|build| build.revision.as_ref()).transpose()?;
    let tree = builds.new.tree.as_ref().filter(|_| builds.new.worker.is_none())?;
    let (top, record) = (resolve(&tree.root), tree.record()?);
    let changed =
        revisions.new.paths().filter(|file| !revisions.old.agrees_with(revisions.new, file));
    let unread = changed.filter(|file| !record.read_inside.contains(&top.join(file)));
    let unread: Vec<_> = unread.map(|file| file.display().to_string()).collect();
    (!unread.is_empty())
        .then(|| format!("No build or run made use of the change to {}.", list(&unread)))
}

/// The path of `file` within the checkout, if the old side has it and the new side has another.
fn edited<'p>(builds: Sides<&Build>, file: &'p Path) -> Option<&'p Path> {
    let revisions = builds.map(|build| build.revision.as_ref()).transpose()?;
    let within = builds.new.users.as_ref()?.within_checkout(file)?;
    (revisions.old.has(within) && !revisions.old.agrees_with(revisions.new, within))
        .then_some(within)
}

fn not_compared(edited: Vec<String>) -> Option<String> {
    let names = list(&edited);
    (!edited.is_empty()).then(|| {
        format!(
            "Both sides get the working tree's inputs, so the edit to {names} was not compared."
        )
    })
}
