//! One traced run of a user's program on a case, before any that is timed.
//!
//! It shows which files the program uses, and so whether two sides are kept apart and whether they
//! are the same. It also shows what each run leaves behind, which is then undone after every run.

mod input_copy;
mod leftovers;
mod take;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tempfile::TempDir;
use tourlab_builds::{Tree, UsersFiles};
use tourlab_process::trace::{self, Footprint, resolve};

use self::input_copy::InputCopies;
pub(crate) use self::leftovers::Leftovers;
use self::take::Take;
use crate::command_line::Files;
use crate::shared_files::SharedFiles;
use crate::{Error, Result};

/// The most files beside an input that a program may rewrite.
const MOST_COPIES: usize = 16;

/// Commands to run in order, each with its standard input.
pub(crate) type Commands = Vec<(Command, Vec<u8>)>;

/// A program on a case.
pub(crate) struct Subject<'a> {
    pub name: &'a str,
    pub input: Option<&'a Path>,
    /// The commands of one run on these files.
    pub commands: &'a (dyn Fn(Files) -> Result<Commands> + Sync),
    pub patience: Duration,
    /// The copy in which it runs, if it has one.
    pub tree: Option<&'a Tree>,
    pub users: Option<&'a UsersFiles>,
    pub shared: &'a SharedFiles,
}

/// What a rehearsal showed.
#[derive(Debug, Default)]
pub(crate) struct Rehearsal {
    /// What it touched, but for the lab's own temporary files.
    pub footprint: Footprint,
    /// Why that may not be all, if it may not.
    pub gap: Option<String>,
    /// What it must be given in place of the user's input, since it writes there.
    pub input_copy: Option<PathBuf>,
    pub leftovers: Leftovers,
    /// Those of its leftovers that its next run would consult.
    pub kept_state: Vec<PathBuf>,
    /// Whether it is known to change no file outside its own copy, but for logs and the stores of tools.
    pub keeps_to_itself: bool,
}

impl Rehearsal {
    /// That of a solver which is taken to touch no file.
    pub fn of_no_files() -> Self {
        Self { keeps_to_itself: true, ..Self::default() }
    }
}

/// The rehearsals of one build's programs, and the temporary folder that they need.
#[derive(Debug, Default)]
pub(crate) struct Rehearsals {
    known: Mutex<Known>,
    turn: Mutex<()>,
}

#[derive(Debug, Default)]
struct Known {
    /// By the name of the program and the id of the case.
    rehearsals: HashMap<(String, String), Arc<Rehearsal>>,
    scratch: Option<TempDir>,
}

impl Rehearsals {
    /// Several runs may be made at once. Those of one build that `leave_files` must take turns, or each
    /// would undo the other's work.
    pub fn take_turn_if(&self, leave_files: bool) -> Option<MutexGuard<'_, ()>> {
        leave_files.then(|| self.turn.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// The rehearsal of `subject` on the case of this id. It is made when it is first asked for.
    pub fn of(&self, subject: &Subject, case: &str) -> Result<Arc<Rehearsal>> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (subject.name.to_owned(), case.to_owned());
        if let Some(rehearsal) = known.rehearsals.get(&key) {
            return Ok(Arc::clone(rehearsal));
        }
        let scratch = match &mut known.scratch {
            Some(scratch) => scratch,
            none => none.insert(tempfile::Builder::new().prefix("tourlab-").tempdir()?),
        };
        let rehearsal = Arc::new(rehearse(subject, &resolve(scratch.path()))?);
        known.rehearsals.insert(key, Arc::clone(&rehearsal));
        Ok(rehearsal)
    }
}

/// The program gets the user's own input, unless it proves to write there. It is then stopped just
/// before it does, and starts again with a copy.
fn rehearse(subject: &Subject, scratch: &Path) -> Result<Rehearsal> {
    let copies = InputCopies { top: scratch.join("inputs") };
    let checkout = subject.users.map(|users| &*users.root);
    let input_copy = || subject.input.map(|input| copies.copy(input, checkout)).transpose();
    if let Some(obstacle) = trace::obstacle() {
        return unseen(subject, input_copy()?, obstacle);
    }

    let mut copied = Vec::new();
    loop {
        let input_copy = if copied.is_empty() { None } else { input_copy()? };
        let mut take = Take::new(subject, scratch, input_copy, &copied)?;
        let ended = take.perform();
        let (rehearsal, refused) = take.finish()?;
        ended?;
        let Some(path) = refused else { return Ok(rehearsal) };
        if !subject.is_beside_input(&path) || copied.contains(&path) || copied.len() == MOST_COPIES
        {
            return Err(Error::BadInput(format!(
                "{} was stopped before it could change your file {}; have it work by a path from the \
                 project's folder, or on {{input}}, of which it then gets a copy",
                subject.name,
                path.display()
            )));
        }
        if path.is_file() {
            copies.copy(&path, checkout)?;
        }
        copied.push(path);
    }
}

/// Without a trace, the program is taken to rewrite its input and to leave files anywhere in its copy.
fn unseen(subject: &Subject, input_copy: Option<PathBuf>, obstacle: &str) -> Result<Rehearsal> {
    let mut leftovers = Leftovers::default();
    if let Some(tree) = subject.tree {
        let inner = tourlab_builds::contents::contents(&tree.home)?;
        leftovers.folders.push(tree.home.clone());
        leftovers
            .folders
            .extend(inner.iter().filter(|it| it.1.is_dir()).map(|it| tree.home.join(&it.0)));
    }
    if let Some((copy, input)) = input_copy.as_ref().zip(subject.input) {
        leftovers.folders.extend(copy.parent().map(Path::to_owned));
        leftovers.originals.push((copy.clone(), resolve(input)));
    }
    Ok(Rehearsal { gap: Some(obstacle.to_owned()), input_copy, leftovers, ..Rehearsal::default() })
}

impl Subject<'_> {
    fn is_input(&self, path: &Path) -> bool {
        self.input.is_some_and(|input| path == resolve(input))
    }

    /// Whether `path` is the input, or lies in the same folder.
    fn is_beside_input(&self, path: &Path) -> bool {
        let folder = self.input.and_then(Path::parent).map(resolve);
        self.is_input(path) || folder.is_some() && path.parent() == folder.as_deref()
    }
}
