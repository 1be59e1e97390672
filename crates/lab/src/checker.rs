//! A command that says whether an output is right.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use tourlab_builds::harmless::is_named_as_log;
use tourlab_builds::{UsersFiles, digest};
use tourlab_process::trace::{Stamp, Trace, resolve};
use tourlab_process::{Job, last_words};

use crate::command_line::{ANSWER, CommandLine, Files};
use crate::originals::Originals;
use crate::{Answer, Error, Result, Trial};

const TIME_TO_CHECK: Duration = Duration::from_secs(60);
/// The statuses with which `sh` says that it could not run a program at all.
const NOT_RUN: [i32; 2] = [126, 127];

/// Says why a check must not read a file, if it must not.
type Objection<'a> = &'a dyn Fn(&Path) -> Option<String>;

#[derive(Debug)]
pub(crate) struct Checker {
    pub line: String,
    folder: PathBuf,
    /// Set if the project's build makes the check's program, which then runs where it was built.
    pub built_in: OnceLock<BuiltIn>,
    /// What it made of each input and output so far. A gate sees the same ones again and again.
    verdicts: Mutex<HashMap<u64, Verdict>>,
}

/// A built copy of the working tree, which may be that of the new side too.
#[derive(Debug)]
pub(crate) struct BuiltIn {
    /// The folder that the copy has to itself.
    pub home: PathBuf,
    /// The project's folder within that.
    pub folder: PathBuf,
}

#[derive(Debug)]
struct Verdict {
    flaw: Option<String>,
    /// The files that the check read or ran. One side may write such a file, while the other does not.
    files: Vec<PathBuf>,
}

impl Checker {
    pub fn new(line: &str, folder: &Path) -> Self {
        let (line, folder) = (line.to_owned(), folder.to_owned());
        Self { line, folder, built_in: OnceLock::new(), verdicts: Mutex::default() }
    }

    /// A digest of each file that its line names, such as its script.
    pub fn files_named(&self) -> Vec<String> {
        self.read_files_named().iter().map(|bytes| digest([&**bytes])).collect()
    }

    /// The words of its line, and those of the scripts that that names. Any may be a path.
    pub fn words(&self) -> BTreeSet<String> {
        let scripts = self.read_files_named().into_iter().flat_map(String::from_utf8);
        let texts: Vec<_> = scripts.chain([self.line.clone()]).collect();
        texts.iter().flat_map(|text| words_of(text)).map(String::from).collect()
    }

    fn read_files_named(&self) -> Vec<Vec<u8>> {
        let files = words_of(&self.line).map(|word| self.folder.join(word));
        files.filter(|file| file.is_file()).flat_map(fs::read).collect()
    }

    /// What is wrong with what `trial` printed and wrote, if anything. A check that cannot give a
    /// verdict is an error, and no fault of the solver.
    pub fn flaw(
        &self,
        input: Option<&Path>,
        trial: &Trial,
        (objection, users): (Objection, Option<&UsersFiles>),
    ) -> Result<Option<String>> {
        let key = Answer::digest_of((input, &trial.text, &trial.written, &trial.named_answer));
        let mut verdicts = self.verdicts.lock().unwrap_or_else(PoisonError::into_inner);
        let of_check = |error: Error| error.within(format!("the check `{}`", self.line));
        let verdict = match verdicts.entry(key) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(self.run(input, trial, users).map_err(of_check)?),
        };
        match verdict.files.iter().find_map(|file| objection(file)) {
            Some(objection) => Err(of_check(Error::BadInput(objection))),
            None => Ok(verdict.flaw.clone()),
        }
    }

    fn run(
        &self,
        input: Option<&Path>,
        trial: &Trial,
        users: Option<&UsersFiles>,
    ) -> Result<Verdict> {
        let output = tempfile::NamedTempFile::new()?;
        fs::write(&output, &trial.written)?;
        let files = Files { input, output: Some(output.path()) };
        let line = self.line.replace(ANSWER, trial.named_answer.as_deref().unwrap_or_default());
        let mut command = CommandLine::new(&line, files).command();
        command.current_dir(self.built_in.get().map_or(&self.folder, |built| &built.folder));
        // `git status` would otherwise write the index again, for which the check would be stopped.
        command.env("GIT_OPTIONAL_LOCKS", "0");
        let job = Job { input: &trial.text, patience: TIME_TO_CHECK, ..Job::new(command) };
        let mut trace = Trace::default();
        let (input, scratch) = (input.map(resolve), tempfile::tempdir()?);
        let mut originals = Originals::within(scratch.path());
        let checked = trace.run(job, &mut |path, change| {
            let is_allowed = users.is_none_or(|users| users.may_be_changed_by_check(path, change));
            let is_undone = input.as_deref() == Some(path) || self.must_put_back(path, users);
            is_allowed && (!is_undone || originals.keep(path, change).is_ok())
        });
        originals.put_back()?;
        let checked = checked?;
        if let Some(file) = &trace.refused {
            return Err(Error::BadInput(format!(
                "it was stopped before it could change {}, which is part of your repository; have it write elsewhere",
                file.display()
            )));
        }
        let footprint = trace.take_ungrouped();
        let taken = footprint.files.into_iter().filter(|(_, used)| {
            let is_own_work = used.found == Stamp::Missing && used.change.is_some();
            (used.is_read || used.is_run) && !is_own_work
        });
        let files = taken.map(|(file, _)| file).collect();
        let words = last_words(&checked.stderr).or_else(|| last_words(&checked.stdout));
        let words = words.unwrap_or_else(|| checked.status.to_string());
        let flaw = match checked.status.code() {
            Some(0) => None,
            Some(code) if NOT_RUN.contains(&code) => return Err(Error::Failure(words)),
            _ => Some(format!("its output fails the check: {words}")),
        };
        Ok(Verdict { flaw, files })
    }

    /// Whether a change to `path` must be undone. What a check left in the built copy could spare the new
    /// side its work. In the checkout, nothing tells a check's scratch file from a file that matters.
    fn must_put_back(&self, path: &Path, users: Option<&UsersFiles>) -> bool {
        self.built_in.get().is_some_and(|built| path.starts_with(&built.home))
            || !is_named_as_log(path) && users.is_some_and(|users| users.is_of_working_tree(path))
    }
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "'\"`;&|<>()".contains(c))
}
