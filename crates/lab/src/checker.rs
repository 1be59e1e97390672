//! A command that says whether an output is right.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use tempfile::TempDir;
use tourlab_builds::harmless::{is_named_as_log, is_python_cache};
use tourlab_builds::{UsersFiles, contents, digest};
use tourlab_process::trace::{Change, Trace, resolve};
use tourlab_process::{Job, last_words};

use crate::command_line::{ANSWER, CommandLine, Files};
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
    pub built_in: OnceLock<PathBuf>,
    /// What it made of each input and output so far. A gate sees the same ones again and again.
    verdicts: Mutex<HashMap<u64, Verdict>>,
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
        command.current_dir(self.built_in.get().unwrap_or(&self.folder));
        // `git status` would otherwise write the index again, for which the check would be stopped.
        command.env("GIT_OPTIONAL_LOCKS", "0");
        let job = Job { input: &trial.text, patience: TIME_TO_CHECK, ..Job::new(command) };
        let mut trace = Trace::default();
        let mut safe = Safe::new(input, users)?;
        let checked = trace.run(job, &mut |path, change| safe.allows(path, change));
        safe.put_back()?;
        let checked = checked?;
        if let Some(file) = &trace.refused {
            return Err(Error::BadInput(format!(
                "it was stopped before it could change {}, which is part of your repository; have it write elsewhere",
                file.display()
            )));
        }
        let footprint = trace.take_ungrouped();
        let taken = footprint.files.into_iter().filter(|(_, used)| used.is_read || used.is_run);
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
}

/// Keeps a copy of each of the user's files that a check changes, so that it can be put back. A check
/// may well write over a scratch file from its last run, and nothing tells that from a file that matters.
struct Safe<'a> {
    input: Option<PathBuf>,
    users: Option<&'a UsersFiles>,
    folder: TempDir,
    /// Each file, with its copy.
    copies: BTreeMap<PathBuf, PathBuf>,
}

impl<'a> Safe<'a> {
    fn new(input: Option<&Path>, users: Option<&'a UsersFiles>) -> Result<Self> {
        let (input, folder) = (input.map(resolve), tempfile::tempdir()?);
        Ok(Self { input, users, folder, copies: BTreeMap::new() })
    }

    /// Whether the check may make `change` to `path`, which is copied first if it is the user's.
    fn allows(&mut self, path: &Path, change: Change) -> bool {
        if self.users.is_some_and(|users| !users.may_be_changed_by_check(path, change)) {
            return false;
        }
        let is_log = is_named_as_log(path) || is_python_cache(path);
        let is_users = self.input.as_deref() == Some(path)
            || !is_log && self.users.is_some_and(|users| users.is_of_working_tree(path));
        if !is_users || self.copies.contains_key(path) || path.symlink_metadata().is_err() {
            return true;
        }
        let copy = self.folder.path().join(self.copies.len().to_string());
        contents::copy(path, &copy).map(|()| self.copies.insert(path.to_owned(), copy)).is_ok()
    }

    fn put_back(self) -> Result<()> {
        Ok(self.copies.iter().try_for_each(|(file, copy)| contents::put_back(copy, file))?)
    }
}

fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "'\"`;&|<>()".contains(c))
}
