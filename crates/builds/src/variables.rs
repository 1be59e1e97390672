//! The environment in which a side is built and run.

use std::env;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use serde::{Deserialize, Serialize};

use crate::digest::digest;

/// These differ from one shell or commit to the next. No build gets them, so none depends on them.
const PASSING: [&str; 12] = [
    "_",
    "GIT_AUTHOR_DATE",
    "OLDPWD",
    "PWD",
    "SHLVL",
    "SSH_CLIENT",
    "SSH_CONNECTION",
    "SSH_TTY",
    "TERM_SESSION_ID",
    "TMUX",
    "TMUX_PANE",
    "WINDOWID",
];

/// Variables to set for a command, or without a value to remove.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Variables(Vec<(String, Option<OsString>)>);

impl Variables {
    /// Those that keep Cargo and git within a side's `home`. Cargo builds into `target_folder`, or
    /// else where it would with no variable set.
    pub(crate) fn apart_in(home: &Path, target_folder: Option<&Path>) -> Self {
        let mut variables = Self::without_passing();
        variables.set("CARGO_TARGET_DIR", target_folder);
        variables.set("CARGO_BUILD_TARGET_DIR", None);
        variables.set("CARGO_BUILD_BUILD_DIR", Some(Path::new("{workspace-root}/target")));
        variables.set("GIT_CEILING_DIRECTORIES", home.parent());
        variables
    }

    pub(crate) fn without_passing() -> Self {
        Self(PASSING.map(|name| (name.to_owned(), None)).into())
    }

    /// Sets a variable to a path, or removes it.
    pub fn set(&mut self, name: &str, value: Option<&Path>) {
        self.0.push((name.to_owned(), value.map(OsString::from)));
    }

    /// Gives them to `command`.
    pub fn apply(&self, command: &mut Command) {
        for (name, value) in &self.0 {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
    }
}

/// A name for all that may shape a build and is no file. A build may read any variable, and may ask
/// which processor it is on.
pub fn fingerprint() -> String {
    let mut facts = vec![format!("{:?}", tourlab_probe::host::Host::detect().cpu_model)];
    for (name, value) in env::vars_os() {
        if !PASSING.iter().any(|passing| name == *passing) {
            facts.push(format!("{name:?}={value:?}"));
        }
    }
    facts.sort();
    digest(facts.iter().map(String::as_bytes))
}
