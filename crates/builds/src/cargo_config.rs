//! Cargo's configuration, as it would be for the user's own `cargo build`.
//!
//! Workers are built away from the checkout, so Cargo would not find the files in and above it that
//! git does not hold. This module carries those over.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use toml::{Table, Value};
use tourlab_process::{Error, Result};

use crate::checkout::Revision;
use crate::digest::digest;
use crate::harmless::cargo_home;
use crate::protection::UsersFiles;

/// Cargo reads the first of these that exists, in its current folder and in each one above that.
const CONFIG_FILES: [&str; 2] = [".cargo/config", ".cargo/config.toml"];

/// The configuration for a build in one folder of one revision.
pub(crate) struct CargoConfig {
    /// The files that apply, the strongest first.
    configs: Vec<Config>,
    /// Those that belong to no revision, and that Cargo would not find from the cache.
    pub carried_over: Vec<PathBuf>,
}

struct Config {
    /// The folder that its relative paths start from. In a revision, that is itself relative.
    root: PathBuf,
    table: Table,
}

impl CargoConfig {
    /// For a build of `revision` in its subfolder `within`.
    pub fn of(revision: &Revision, within: &Path, users: &UsersFiles) -> Self {
        let mut configs = Vec::new();
        for folder in within.ancestors() {
            let text = CONFIG_FILES.iter().find_map(|file| revision.files.text(folder.join(file)));
            configs.extend(text.map(|text| Config::new(folder, text)));
        }
        let above = |folder: &Path| config_in(folder, CONFIG_FILES);
        let home = cargo_home().and_then(|home| config_in(&home, ["config", "config.toml"]));
        let found_from_cache: Vec<_> =
            users.cache.ancestors().filter_map(above).chain(home).collect();
        let mut carried_over: Vec<_> =
            users.root.join(within).ancestors().filter_map(above).collect();
        carried_over
            .retain(|file| !found_from_cache.contains(file) && !is_in_revision(file, users));
        // Cargo itself complains of a file that cannot be read.
        for file in carried_over.iter().chain(&found_from_cache) {
            let root = file.ancestors().nth(2).unwrap_or(file);
            configs.push(Config::new(root, &fs::read_to_string(file).unwrap_or_default()));
        }
        Self { configs, carried_over }
    }

    /// Fails if Cargo would find the working tree's own configuration from the cache.
    pub fn check_cache(users: &UsersFiles) -> Result<()> {
        let mut found =
            users.cache.ancestors().filter_map(|folder| config_in(folder, CONFIG_FILES));
        if found.any(|file| is_in_revision(&file, users)) {
            return Err(Error::bad_input(
                "the cache lies inside the checkout, so Cargo would apply the working tree's \
                 .cargo/config.toml to both sides; set TOURLAB_CACHE to a folder outside it",
            ));
        }
        Ok(())
    }

    /// Whether it names a target folder outside the revision, which both sides would share.
    pub fn shares_target_folder(&self) -> bool {
        self.setting("target-dir").is_some_and(|(root, folder)| root.join(folder).is_absolute())
    }

    /// Has Cargo read the carried-over files for any build under `folder`. An included file ranks
    /// below the revision's own configuration, and keeps the base of its relative paths.
    pub fn write_config(&self, folder: &Path) -> Result<()> {
        let mut included = Vec::new();
        for file in self.carried_over.iter().rev() {
            if file.extension().is_none() {
                let cause = "Cargo cannot include a file of this old name; rename it config.toml";
                return Err(Error::bad_input(cause).within(file.display()));
            }
            included.push(Value::from(&*file.to_string_lossy()));
        }
        let text = match included.is_empty() {
            true => String::new(),
            false => format!("include = {}\n", Value::Array(included)),
        };
        fs::create_dir_all(folder.join(".cargo"))?;
        Ok(fs::write(folder.join(".cargo/config.toml"), text)?)
    }

    /// Has `cargo` add `flags` for the workspace's own crates, through a script in `folder`.
    /// Unlike `RUSTFLAGS`, that leaves the flags of the user and of the revision in force, and the
    /// dependencies built.
    ///
    /// The user's own wrappers must run inside the script. From outside, a cache such as sccache
    /// would take the script for an unknown compiler, and would never see the flags. So the script
    /// stands in both of Cargo's places for a wrapper, and meets itself for the workspace's crates.
    pub fn wrap_rustc(
        &self,
        cargo: &mut Command,
        flags: &[String],
        source: &Path,
        folder: &Path,
    ) -> Result<()> {
        let users = |key: &str| quoted(self.wrapper(key, source));
        let script = format!(
            "#!/bin/sh\nif [ \"$1\" = \"$0\" ]; then shift; set -- {} \"$@\" {}; fi\nexec {} \"$@\"\n",
            users("rustc-workspace-wrapper")?,
            quoted(flags.iter().cloned())?,
            users("rustc-wrapper")?,
        );
        // Cargo notices a change in the wrapper's name, and not in its text.
        let path = folder.join(format!("wrapper-{}", digest([script.as_bytes()])));
        if !path.exists() {
            let partial = path.with_added_extension("partial");
            fs::write(&partial, script)?;
            fs::set_permissions(&partial, fs::Permissions::from_mode(0o755))?;
            fs::rename(partial, &path)?;
        }
        cargo.env("RUSTC_WRAPPER", &path).env("RUSTC_WORKSPACE_WRAPPER", &path);
        Ok(())
    }

    /// The program that Cargo would use for `build.KEY`, in a copy at `source`. An empty setting
    /// turns the wrapper off.
    fn wrapper(&self, key: &str, source: &Path) -> Option<String> {
        let variable = key.to_uppercase().replace('-', "_");
        let from_variable =
            env::var(&variable).or_else(|_| env::var(format!("CARGO_BUILD_{variable}")));
        let (root, program) = match from_variable {
            Ok(program) => (env::current_dir().ok()?, program),
            Err(_) => {
                self.setting(key).map(|(root, program)| (source.join(root), program.to_owned()))?
            }
        };
        if program.contains('/') {
            Some(root.join(program).to_string_lossy().into_owned())
        } else {
            Some(program).filter(|program| !program.is_empty())
        }
    }

    /// The value of `build.KEY`, and the folder that it starts from if it is a path.
    fn setting(&self, key: &str) -> Option<(&Path, &str)> {
        self.configs
            .iter()
            .find_map(|it| Some((&*it.root, it.table.get("build")?.get(key)?.as_str()?)))
    }
}

impl Config {
    fn new(root: &Path, text: &str) -> Self {
        Self { root: root.to_owned(), table: text.parse().unwrap_or_default() }
    }
}

fn is_in_revision(file: &Path, users: &UsersFiles) -> bool {
    file.strip_prefix(&users.root).is_ok_and(|within| users.working_tree.has(within))
}

fn config_in(folder: &Path, names: [&str; 2]) -> Option<PathBuf> {
    names.map(|name| folder.join(name)).into_iter().find(|file| file.is_file())
}

fn quoted(words: impl IntoIterator<Item = String>) -> Result<String> {
    let words: Vec<_> = words.into_iter().collect();
    shlex::try_join(words.iter().map(String::as_str)).map_err(Error::bad_input)
}
