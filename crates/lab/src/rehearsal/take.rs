//! One attempt at a rehearsal: running the program under a trace, and then undoing what it did.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Output;

use tempfile::TempDir;
use tourlab_builds::contents;
use tourlab_builds::harmless::{is_in_store, is_named_as_log, is_python_cache};
use tourlab_process::trace::{Change, Footprint, Stamp, Trace, Use};
use tourlab_process::{Job, excerpt, last_words};

use super::leftovers::Leftovers;
use super::outcome::Rehearsal;
use super::subject::Subject;
use crate::command_line::Files;
use crate::originals::Originals;
use crate::{Error, Result};

/// What the loader, Python and the shell write when a program dies.
const SIGNS_OF_DEATH: [&str; 3] = [
    "error while loading shared libraries",
    "Traceback (most recent call last)",
    "Segmentation fault",
];

pub(super) struct Take<'a> {
    subject: &'a Subject<'a>,
    scratch: &'a Path,
    input_copy: Option<PathBuf>,
    /// The files beside the input that earlier takes were stopped for.
    copied: &'a [PathBuf],
    /// The files that the program is told are missing.
    hidden: Vec<PathBuf>,
    output_folder: TempDir,
    /// Those of the side's own files that it has changed.
    originals: Originals<'a>,
    first: Trace,
    /// The trace of a second run, if the first left anything for it to find.
    second: Trace,
}

impl<'a> Take<'a> {
    pub fn new(
        subject: &'a Subject,
        scratch: &'a Path,
        input_copy: Option<PathBuf>,
        copied: &'a [PathBuf],
    ) -> Result<Self> {
        let output_folder = tempfile::tempdir_in(scratch)?;
        let (hidden, first, second) = Default::default();
        Ok(Self {
            subject,
            scratch,
            input_copy,
            copied,
            hidden,
            output_folder,
            originals: Originals::within(scratch),
            first,
            second,
        })
    }

    pub fn perform(&mut self) -> Result<()> {
        let mut trace = Trace::default();
        let ended = self.run(&mut trace);
        self.first = trace;
        let is_whole = ended?;
        if is_whole && !self.left_behind().is_empty() {
            let mut trace = Trace::default();
            let ended = self.run(&mut trace);
            self.second = trace;
            ended?;
        }
        Ok(())
    }

    /// Runs the program as if the `hidden` files were missing, and gives the one that it set out to
    /// make, if any. Whatever else it made in their absence is removed.
    pub fn remade_without(mut self, hidden: &[PathBuf]) -> Result<Option<PathBuf>> {
        self.hidden = hidden.to_vec();
        let mut trace = Trace::hiding(hidden);
        let ended = self.run(&mut trace);
        self.first = trace;
        let elsewhere: Vec<_> =
            self.left_behind().into_iter().filter(|it| !self.is_own(it)).collect();
        let made = || elsewhere.iter().chain(&self.first.refused);
        let replaced = hidden.iter().find(|file| made().any(|new| self.stands_in(new, file)));
        if !self.has_taken_users_file() {
            Leftovers { elsewhere, ..Leftovers::default() }.remove_those_elsewhere();
        }
        let remade = self.first.refused.as_ref().and_then(|path| self.hidden_at(path));
        let remade = remade.or(replaced).cloned();
        self.finish()?;
        ended?;
        Ok(remade)
    }

    /// Whether a `new` file will serve in place of a `hidden` one. A program that finds its result by
    /// listing a folder may give it another name each time.
    fn stands_in(&self, new: &Path, hidden: &Path) -> bool {
        let is_listed = |folder: &Path| {
            let mut uses = self.first.footprints.values().filter_map(|it| it.files.get(folder));
            uses.any(|used| used.listing.is_some())
        };
        new.parent() == hidden.parent()
            && new.parent().is_some_and(is_listed)
            && !is_named_as_log(new)
    }

    /// Undoes all that the runs did. Also gives the path for which a run was stopped, if one was.
    pub fn finish(mut self) -> Result<(Rehearsal, Option<PathBuf>)> {
        let left = self.left_behind();
        let kept_state = consulted(&self.second.take_ungrouped(), &left);
        let mut leftovers = Leftovers::default();
        let mut folders = BTreeSet::new();
        for (path, original) in &self.originals.by_path {
            match original {
                Some(original) => leftovers.originals.push((path.clone(), original.clone())),
                None => {
                    contents::remove(path)?;
                    // A folder that the program makes goes as a whole.
                    folders.extend(path.parent().filter(|it| it.exists()).map(Path::to_owned));
                }
            }
        }
        leftovers.folders = folders.into_iter().collect();
        if !self.has_taken_users_file() {
            leftovers.elsewhere =
                kept_state.iter().filter(|it| !self.is_own(it)).cloned().collect();
        }
        let changed = self.first.footprints.values().flat_map(Footprint::changed);
        let written = changed.filter(|(path, used)| {
            used.change > Some(Change::Append) && !is_python_cache(path) && !is_in_store(path)
        });
        let written = written
            .map(|(path, _)| path.to_owned())
            .filter(|it| left.contains(it) || it.is_file())
            .collect();
        leftovers.remove_those_elsewhere();
        leftovers.restore_originals()?;

        let mut footprint = self.first.take_ungrouped();
        footprint.files.retain(|path, _| !path.starts_with(self.scratch));
        footprint.links.retain(|link, _| !link.starts_with(self.scratch));
        let is_harmless = |(path, used): (&Path, &Use)| {
            self.is_own(path)
                || used.change == Some(Change::Append)
                || is_python_cache(path)
                || is_in_store(path)
        };
        let outside = footprint.changed().filter(|&change| !is_harmless(change));
        let (temporary, lasting): (Vec<_>, Vec<_>) =
            outside.partition(|(path, used)| used.found == Stamp::Missing && !left.contains(*path));
        let temporary_files = temporary.into_iter().map(|(path, _)| path.to_owned()).collect();
        let keeps_to_itself =
            self.first.gap.is_none() && leftovers.elsewhere.is_empty() && lasting.is_empty();
        let (gap, input_copy) = (self.first.gap, self.input_copy);
        let refused = self.first.refused.or(self.second.refused);
        Ok((
            Rehearsal {
                footprint,
                gap,
                input_copy,
                leftovers,
                kept_state,
                earlier_result: None,
                written,
                temporary_files,
                keeps_to_itself,
            },
            refused,
        ))
    }

    /// Returns whether the run got to its end. One that fails is reported when it is run for its answer.
    fn run(&mut self, trace: &mut Trace) -> Result<bool> {
        let output = self.output_folder.path().join("output");
        contents::remove(&output)?;
        let input = self.input_copy.as_deref().or(self.subject.input);
        let mut last = None;
        for (command, stdin) in (self.subject.commands)(Files { input, output: Some(&output) })? {
            let patience = self.subject.patience;
            let job = Job { command, input: &stdin, patience, waits_for_background: true };
            let failure = match trace.run(job, &mut |path, change| self.allows(path, change)) {
                Ok(ended) if self.subject.accepts(ended.status) && trace.refused.is_none() => {
                    last = Some(ended);
                    continue;
                }
                Ok(ended) => format!("it ended with {}: {}", ended.status, excerpt(&ended.stderr)),
                Err(Error::Interrupted) => return Err(Error::Interrupted),
                Err(cause) => cause.to_string(),
            };
            trace.gap.get_or_insert(failure);
            return Ok(false);
        }
        let is_plain_run_of_side = self.subject.tree.is_some() && self.hidden.is_empty();
        if let Some(ended) = last.filter(|_| is_plain_run_of_side && !output.exists()) {
            self.refuse_unnoticed_death(&ended)?;
        }
        Ok(true)
    }

    /// Fails if a run gave no answer after one of its programs died. A script takes no notice of that in
    /// a pipeline, so both sides would agree on an empty answer, and neither would have done the work.
    fn refuse_unnoticed_death(&self, ended: &Output) -> Result<()> {
        let complaints = String::from_utf8_lossy(&ended.stderr);
        let has_died = SIGNS_OF_DEATH.iter().any(|sign| complaints.contains(sign));
        if has_died && ended.stdout.trim_ascii().is_empty() {
            return Err(Error::BadInput(format!(
                "{} prints nothing, and goes on after one of its programs has died: {}",
                self.subject.name,
                last_words(&ended.stderr).unwrap_or_default()
            )));
        }
        Ok(())
    }

    /// Whether the program may make `change` to `path`. A file of its own side is copied first.
    fn allows(&mut self, path: &Path, change: Change) -> bool {
        if path.starts_with(self.output_folder.path()) {
            return true;
        }
        if self.hidden_at(path).is_some() {
            return false;
        }
        if self.is_own(path) {
            return self.originals.keep(path, change).is_ok();
        }
        let subject = self.subject;
        // Once it has a copy of a file, it has reached this one by a path of its own, as for a log.
        let needs_copy =
            self.input_copy.is_none() || path.is_file() && !self.copied.iter().any(|it| it == path);
        if subject.is_input(path) || subject.is_beside_input(path) && needs_copy {
            return false;
        }
        subject.users.is_none_or(|users| {
            let is_ignored = users
                .within_checkout(path)
                .is_some_and(|it| !users.working_tree.has(it) && !it.starts_with(".git"));
            users.may_be_changed_by_program(path, change) || is_ignored && subject.shared.has(path)
        })
    }

    /// The hidden file that is at `path`, or the hidden folder that holds it. A folder that was hidden only
    /// for the sake of a file in it does not count.
    fn hidden_at(&self, path: &Path) -> Option<&PathBuf> {
        let holds_another =
            |one: &Path| self.hidden.iter().any(|other| other != one && other.starts_with(one));
        self.hidden.iter().find(|it| path.starts_with(it) && !holds_another(it))
    }

    /// Whether `path` is the side's to change, and the lab's to restore.
    fn is_own(&self, path: &Path) -> bool {
        path.starts_with(self.scratch) || self.subject.holds(path)
    }

    /// Whether a run has read a file of the user's and then moved or removed it. What the run made may
    /// then be all that is left of that file, and must stay.
    fn has_taken_users_file(&self) -> bool {
        let footprints = self.first.footprints.values().chain(self.second.footprints.values());
        footprints.flat_map(Footprint::changed).any(|(path, used)| {
            let was_there =
                self.first.footprints.values().any(|first| {
                    first.files.get(path).is_some_and(|it| it.found != Stamp::Missing)
                });
            was_there
                && used.is_read
                && used.change == Some(Change::Replace)
                && !self.is_own(path)
                && !is_in_store(path)
                && !is_python_cache(path)
        })
    }

    /// What the first run made and left, or changed among the side's own files.
    fn left_behind(&self) -> BTreeSet<PathBuf> {
        let mut left = BTreeSet::new();
        for (path, used) in self.first.footprints.values().flat_map(Footprint::changed) {
            let is_new = used.found == Stamp::Missing;
            let is_harmless =
                is_python_cache(path) || is_in_store(path) || self.subject.shared.has(path);
            let is_output = path.starts_with(self.output_folder.path());
            if (is_new || self.is_own(path)) && !is_harmless && !is_output && path.exists() {
                left.insert(path.to_owned());
            }
        }
        left
    }
}

/// Those of the paths that were `left` by one run, and that the `next` took notice of. Adding to a
/// log is no notice, even if its size is looked at first.
fn consulted(next: &Footprint, left: &BTreeSet<PathBuf>) -> Vec<PathBuf> {
    let is_added_to = |used: &Use| used.change == Some(Change::Append);
    let mut state = BTreeSet::new();
    for (path, used) in next.files.iter().filter(|(_, used)| used.found != Stamp::Missing) {
        let is_noticed = used.is_read || used.is_run || used.is_looked_at && !is_added_to(used);
        if is_noticed && path.ancestors().any(|it| left.contains(it)) {
            state.insert(path.clone());
            // A run that saw a folder and did not fill it again has skipped its work.
            let inside = left.iter().filter(|it| it.starts_with(path));
            let is_skipped = |file: &PathBuf| {
                file.is_file()
                    && !is_named_as_log(file)
                    && next.files.get(file).is_none_or(|it| it.change.is_none())
            };
            if inside.clone().any(is_skipped) {
                state.extend(inside.cloned());
            }
        }
        for listed in used.listing.iter().flatten().map(|name| path.join(name)) {
            if left.contains(&listed) && !next.files.get(&listed).is_some_and(is_added_to) {
                state.insert(listed);
            }
        }
    }
    state.into_iter().collect()
}
