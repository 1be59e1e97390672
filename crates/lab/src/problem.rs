//! How a problem's cases come out of a suite's file.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use crate::input::{Keys, read_text};
use crate::{Case, Result};

/// A kind of problem that suites may pose. What it gives has no budget yet, and its usual id.
pub trait Problem {
    /// The keys of a `[[case]]` that it reads.
    fn keys(&self) -> &'static [&'static str];

    /// Those of them that make a case one of its own. Such a case has at least one.
    fn marks(&self) -> &'static [&'static str];

    /// The case that its keys of a `[[case]]` describe.
    fn case(&self, keys: &Keys, files: Files) -> Result<Case>;

    /// The cases of a CSV file, if this is the problem that reads those.
    fn table_of_cases(&self, _text: &str) -> Option<Result<Table>> {
        None
    }

    /// The cases of a study's `[generate]`, if this is the problem that makes those.
    fn generate(&self, _keys: &Keys) -> Option<Result<Vec<Case>>> {
        None
    }

    /// How it read the files that cases have named since it was last asked, a line for each.
    fn take_readings(&self) -> Vec<String> {
        Vec::new()
    }

    /// The processor features that its solvers can use on this host, for a suite's `needs`.
    fn features(&self) -> Vec<&'static str> {
        Vec::new()
    }
}

/// What a CSV file of cases holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// Its cases.
    pub cases: Vec<Case>,
    /// What else is in it, and was not used.
    pub notes: Vec<String>,
}

/// Where the files lie that a suite names.
#[derive(Clone, Copy)]
pub enum Files<'a> {
    /// Inside tourlab, as for a built-in suite.
    BuiltIn,
    /// In this folder.
    Under(&'a Path),
}

impl Files<'_> {
    /// What to call the file in a message.
    pub fn path(&self, name: &Path) -> PathBuf {
        match self {
            Self::BuiltIn => name.into(),
            Self::Under(folder) => folder.join(name),
        }
    }

    /// The text of the file.
    pub fn read(&self, name: &Path) -> Result<Cow<'static, str>> {
        match (self, name.to_str().and_then(tourlab_suites::file)) {
            (Self::BuiltIn, Some(text)) => Ok(text.into()),
            _ => read_text(&self.path(name)).map(Cow::from),
        }
    }
}
