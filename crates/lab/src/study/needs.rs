//! What a figure asks of the host.

use std::env;
use std::path::{Path, PathBuf};

use serde::Deserialize;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Needs {
    cores: usize,
    architecture: Option<String>,
    programs: Vec<String>,
    files: Vec<PathBuf>,
}

impl Needs {
    /// The first need that this host does not meet, as a phrase.
    pub fn unmet(&self) -> Option<String> {
        let (cores, own) = (tourlab_probe::cpu::allowed().len(), env::consts::ARCH);
        let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        let is_installed = |name: &String| folders.iter().any(|folder| folder.join(name).is_file());
        if cores < self.cores {
            Some(format!("it needs {} cores, and this host has {cores}", self.cores))
        } else if let Some(wanted) = self.architecture.as_ref().filter(|&wanted| wanted != own) {
            Some(format!("it needs {wanted}, and this host is {own}"))
        } else if let Some(program) = self.programs.iter().find(|name| !is_installed(name)) {
            Some(format!("it needs {program} to be installed"))
        } else {
            let file = self.files.iter().find(|file| !Path::exists(file))?;
            Some(format!("it needs {}, which is not in the current folder", file.display()))
        }
    }
}
