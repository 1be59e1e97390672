//! Recognising a shared package of which the two sides ask for different versions.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use tourlab_process::trace::names_in;

use crate::sides::Sides;

/// Python installs its packages into a folder of one of these names.
pub(super) const PACKAGE_FOLDERS: [&str; 2] = ["site-packages", "dist-packages"];
/// A file that lists dependencies, or its folder, has one of these words in its name.
const WORDS_OF_MANIFESTS: [&str; 14] = [
    "constraints",
    "dependencies",
    "deps",
    "env",
    "environment",
    "lock",
    "package",
    "pipfile",
    "pixi",
    "pylock",
    "pyproject",
    "requirements",
    "setup",
    "shrinkwrap",
];
const ENDINGS_OF_MANIFESTS: [&str; 9] =
    ["cfg", "in", "json", "lock", "pip", "toml", "txt", "yaml", "yml"];
/// The files in which an installer lists what belongs to a Python distribution.
const LISTS_OF_FILES: [&str; 2] = ["RECORD", "top_level.txt"];

/// A file that lists a project's dependencies, and in which the sides differ.
pub(super) struct Manifest {
    pub file: PathBuf,
    /// The words of the lines that only one side has, and of the headings that those stand under.
    changed_words: HashSet<String>,
}

impl Manifest {
    /// The manifest at `file` under both `roots`, if it is one and has changed.
    pub fn changed_at(file: &Path, roots: &Sides<PathBuf>) -> Option<Self> {
        if !is_manifest(file) {
            return None;
        }
        let texts = roots.map(|root| fs::read_to_string(root.join(file)).unwrap_or_default());
        let changed_words = changed_words(&texts.old, &texts.new);
        (!changed_words.is_empty()).then(|| Self { file: file.to_owned(), changed_words })
    }

    /// Whether its change concerns the installed package that `file` is part of.
    pub fn concerns(&self, file: &Path) -> bool {
        let Some(folder) = file.ancestors().find(|it| it.file_name().is_some_and(holds_packages))
        else {
            return false;
        };
        let mut names = file.iter().skip(folder.iter().count()).map(OsStr::to_string_lossy);
        let Some(package) = names.find(|name| !name.starts_with('@')) else { return false };
        self.names(&package) || self.names_distribution_of(&package, folder)
    }

    fn names(&self, package: &str) -> bool {
        words_of(package).first().is_some_and(|name| self.changed_words.contains(name))
    }

    /// A distribution need not be named as its package is: `PyYAML` installs `yaml`.
    fn names_distribution_of(&self, package: &str, folder: &Path) -> bool {
        let module = package.split('.').next();
        for entry in names_in(folder) {
            let name = entry.to_string_lossy();
            if !name.ends_with("-info") || !self.names(name.split('-').next().unwrap_or_default()) {
                continue;
            }
            let lists =
                LISTS_OF_FILES.map(|list| fs::read_to_string(folder.join(&entry).join(list)));
            let mut lines = lists.iter().flatten().flat_map(|list| list.lines());
            if lines.any(|line| line.split(['/', '.']).next() == module) {
                return true;
            }
        }
        false
    }
}

fn holds_packages(folder: &OsStr) -> bool {
    folder == "node_modules" || PACKAGE_FOLDERS.iter().any(|it| folder == *it)
}

fn is_manifest(file: &Path) -> bool {
    let is_text =
        file.extension().is_none_or(|it| ENDINGS_OF_MANIFESTS.iter().any(|end| it == *end));
    let names = file.iter().rev().take(2).map(|name| name.to_string_lossy().to_lowercase());
    let names: Vec<_> = names.collect();
    let mut words = names.iter().flat_map(|name| name.split(['.', '-', '_']));
    let is_named_so = is_text && words.any(|word| WORDS_OF_MANIFESTS.contains(&word));
    (is_named_so || file.ends_with("setup.py")) && !file.iter().any(holds_packages)
}

fn changed_words(old: &str, new: &str) -> HashSet<String> {
    let (old, new) = (entries_of(old), entries_of(new));
    old.symmetric_difference(&new).flatten().flat_map(|line| words_of(line)).collect()
}

/// Each line that is no comment, after the two that may say which package it is about: the last line
/// that is indented less, and the `name` of its TOML table.
fn entries_of(text: &str) -> HashSet<[&str; 3]> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let (mut entries, mut outer_lines, mut name) = (HashSet::new(), Vec::new(), "");
    for line in text.lines() {
        let content = line.split(" #").next().unwrap_or_default().trim();
        if content.is_empty() || content.starts_with('#') {
            continue;
        }
        if line.starts_with('[') {
            name = "";
        } else if line.starts_with("name =") {
            name = line;
        }
        outer_lines.retain(|&(outer_indent, _)| outer_indent < indent(line));
        entries.insert([name, outer_lines.last().map_or("", |&(_, outer)| outer), content]);
        outer_lines.push((indent(line), content));
    }
    entries
}

/// The names in `text`, spelt as Python spells a package's folder.
fn words_of(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace('-', "_");
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| !word.is_empty()).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_version_is_put_down_to_its_own_package_in_each_format() {
        for entry in [
            "NAME==VERSION\n",
            "NAME==1 \\\n    --hash=sha256:VERSION\n",
            "  - NAME=VERSION\n",
            "[[package]]\nname = \"NAME\"\nversion = \"VERSION\"\n\n",
            "    \"NAME\": {\n      \"version\": \"==VERSION\"\n    },\n",
            "    \"node_modules/NAME\": {\n      \"version\": \"VERSION\"\n    },\n",
            "NAME@^1:\n  version \"VERSION\"\n\n",
        ] {
            let fill = |name, version| entry.replace("NAME", name).replace("VERSION", version);
            let others = fill("older", "1") + &fill("newer", "2");
            let words = changed_words(
                &(fill("Some-Part", "1") + &others),
                &(fill("Some-Part", "2") + "# about older\n" + &others),
            );
            let named = ["some_part", "older", "newer"].map(|name| words.contains(name));
            assert_eq!(named, [true, false, false], "{entry}");
        }
    }

    #[test]
    fn manifests_are_known_by_their_usual_names() {
        let manifests = "requirements/base.txt dev-requirements.in constraints.txt environment.yml \
                         Pipfile uv.lock setup.py setup.cfg web/package.json pnpm-lock.yaml";
        assert!(manifests.split_whitespace().all(|file| is_manifest(Path::new(file))));
        let others = ["README.txt", "src/lock.py", "node_modules/part/package.json"];
        assert!(!others.iter().any(|file| is_manifest(Path::new(file))));
    }

    #[test]
    fn a_package_is_known_by_the_name_of_its_distribution_too() {
        let top = tempfile::tempdir().unwrap();
        let packages = top.path().join("site-packages");
        fs::create_dir_all(packages.join("PyYAML-6.0.dist-info")).unwrap();
        fs::write(packages.join("PyYAML-6.0.dist-info/RECORD"), "yaml/loader.py,,\n").unwrap();
        let changed_words = changed_words("pyyaml==5", "pyyaml==6");
        let manifest = Manifest { file: PathBuf::new(), changed_words };
        assert!(manifest.concerns(&packages.join("yaml/loader.py")));
        assert!(!manifest.concerns(&packages.join("other/loader.py")));
    }
}
