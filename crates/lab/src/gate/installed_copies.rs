//! Recognising a file outside the two copies as an installed version of one in which they differ.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use tourlab_builds::emulated::architecture_of;
use tourlab_builds::harmless::{
    is_in_store, is_installed_package, is_of_system, is_python_cache, users_cache,
};
use tourlab_builds::{Revision, Tree, contents};
use tourlab_process::trace::resolve;

use super::manifests::{Manifest, PACKAGE_FOLDERS};
use crate::sides::{Side, Sides};

/// Unrelated packages have files of one name in folders of these names.
const COMMON_FOLDERS: [&str; 8] = ["bin", "build", "core", "dist", "lib", "src", "tests", "utils"];
const ENDINGS_OF_HEADERS: [&str; 5] = ["h", "hh", "hpp", "hxx", "inc"];
const ENDINGS_OF_COMPILED_SOURCE: [&str; 9] =
    ["c", "cc", "cpp", "cxx", "f90", "go", "java", "rs", "zig"];
/// These say how all of a project is compiled.
const BUILD_FILES: [&str; 6] =
    ["CMakeLists.txt", "Cargo.toml", "GNUmakefile", "Makefile", "config.mk", "meson.build"];
/// An interpreter or a JVM loads its modules straight from a zip file with one of these endings.
const ENDINGS_OF_ARCHIVES: [&str; 6] = ["egg", "jar", "pex", "pyz", "whl", "zip"];
/// How the last record of a zip file begins. A program can be one too, with a `#!` line before it.
const END_OF_ARCHIVE: &[u8] = b"PK\x05\x06";
const ENDINGS_OF_SCRIPTS: [&str; 4] = ["js", "pl", "py", "sh"];

/// The files of the two trees, by what an installed copy would have in common with them.
#[derive(Default)]
pub(super) struct ChangedFiles {
    roots: Sides<PathBuf>,
    by_name: HashMap<OsString, Vec<PathBuf>>,
    by_size: HashMap<u64, Vec<PathBuf>>,
    sources: Vec<PathBuf>,
    /// The changed headers and build files, which may affect any of the `unchanged_sources`.
    settings: Vec<PathBuf>,
    unchanged_sources: Vec<PathBuf>,
    scripts: Vec<PathBuf>,
    manifests: Vec<Manifest>,
    /// The files that the change has added or deleted, each with the side that has it.
    one_sided: HashMap<PathBuf, Side>,
}

/// A file that a build or a run took from outside its copy.
pub(super) struct Outside<'a> {
    pub file: &'a Path,
    /// Its own path, and those of the links through which it was reached.
    pub names: Vec<&'a Path>,
    pub is_run: bool,
    pub is_for_build: bool,
}

impl ChangedFiles {
    pub fn between(trees: Sides<&Tree>, revisions: Option<Sides<&Revision>>) -> Self {
        let roots = trees.map(|tree| tree.root.clone());
        let mut files = Self { roots, ..Self::default() };
        if files.roots.old == files.roots.new {
            return files;
        }
        for (path, _) in contents::contents(&files.roots.new).unwrap_or_default() {
            let found =
                files.roots.map(|root| root.join(&path).metadata().ok().filter(|it| it.is_file()));
            let Some(found) = found.transpose() else { continue };
            if path.iter().any(|name| name == ".git") || is_python_cache(&path) {
                continue;
            }
            files.add(&path, &[found.old.len(), found.new.len()]);
            if has_ending(&path, &ENDINGS_OF_COMPILED_SOURCE) && files.differs(&path) {
                files.sources.push(path.clone());
            } else if has_ending(&path, &ENDINGS_OF_COMPILED_SOURCE) {
                files.unchanged_sources.push(path.clone());
            } else if is_setting(&path) && files.differs(&path) {
                files.settings.push(path.clone());
            } else if has_ending(&path, &ENDINGS_OF_SCRIPTS) && files.differs(&path) {
                files.scripts.push(path.clone());
            }
            files.manifests.extend(Manifest::changed_at(&path, &files.roots));
        }
        if let Some(revisions) = revisions {
            files.add_one_sided(revisions);
        }
        files
    }

    /// An installed copy can hide that a file has been added or deleted, as well as an edit to it.
    fn add_one_sided(&mut self, revisions: Sides<&Revision>) {
        for side in Side::BOTH {
            for path in revisions[side].paths().filter(|path| !is_python_cache(path)) {
                let found = self.roots.map(|root| root.join(path).metadata().ok());
                if let (Some(file), None) = (&found[side], &found[side.other()]) {
                    self.add(path, &[file.len()]);
                    self.one_sided.insert(path.to_owned(), side);
                }
            }
        }
    }

    fn add(&mut self, path: &Path, sizes: &[u64]) {
        let name = path.file_name().unwrap_or_default();
        self.by_name.entry(name.into()).or_default().push(path.to_owned());
        for &size in sizes {
            self.by_size.entry(size).or_default().push(path.to_owned());
        }
    }

    /// The side that has `own`, if the other lacks it.
    pub fn only_side_with(&self, own: &Path) -> Option<Side> {
        self.one_sided.get(own).copied()
    }

    /// The files that differ between the sides, and of which `outside` seems to be a version: it has
    /// the contents of either side's, or the name of the same program, library or module.
    pub fn originals_of(&self, outside: &Outside) -> Vec<&Path> {
        let mut originals = Vec::new();
        for name in &outside.names {
            let named_alike = self.by_name.get(name.file_name().unwrap_or_default());
            let alike = named_alike.into_iter().flatten();
            let is_version = |own: &Path| {
                outside.stands_for(name, own)
                    || !outside.is_for_build && self.are_of_one_package(own, name)
            };
            originals.extend(alike.filter(|own| is_version(own) && self.differs(own)));
        }
        let size = outside.file.metadata().map_or(0, |found| found.len());
        if let Some(sized_alike) = self.by_size.get(&size).filter(|_| size > 0) {
            let bytes = fs::read(outside.file).ok();
            for own in sized_alike {
                let versions = self.versions_of(own);
                if versions.old != versions.new && versions.either(|version| *version == bytes) {
                    originals.push(own);
                }
            }
        }
        // A project may well exchange its own copy of a library for the system's, or the other way round.
        originals.retain(|own| !(is_of_system(outside.file) && self.one_sided.contains_key(*own)));
        originals.into_iter().map(PathBuf::as_path).collect()
    }

    /// A changed file that `is_unused`, and from which `outside` seems to have been compiled.
    /// A compiler leaves the name of each source file in its output.
    pub fn source_of(&self, outside: &Outside, is_unused: impl Fn(&Path) -> bool) -> Option<&Path> {
        let file = outside.file;
        let is_compiled = match outside.is_for_build {
            true => is_library(file) || has_ending(file, &["o"]) || outside.is_copied_program(),
            false => outside.is_run || is_library(file),
        };
        if !is_compiled || is_of_system(file) || is_in_store(file) || is_installed_package(file) {
            return None;
        }
        // A script is often installed without its ending.
        let is_script_of = |it: &&PathBuf| it.file_stem() == file.file_name() && is_unused(it);
        if let Some(script) = self.scripts.iter().find(is_script_of) {
            return Some(script);
        }
        let setting = self.settings.iter().find(|setting| is_unused(setting));
        let affected = self.unchanged_sources.iter().filter(|_| setting.is_some());
        let unused: Vec<_> =
            self.sources.iter().chain(affected).filter(|it| is_unused(it)).collect();
        let bytes = unused.first().and_then(|_| fs::read(file).ok())?;
        let is_named = |source: &&PathBuf| {
            let name = source.file_name().unwrap_or_default().as_encoded_bytes();
            source.file_stem() == file.file_name()
                || bytes.contains_str([b"\0", name, b"\0"].concat())
                || source.parent() != Some(Path::new(""))
                    && bytes.contains_str(source.as_os_str().as_encoded_bytes())
        };
        let source = unused.into_iter().find(is_named)?;
        Some(if self.sources.contains(source) { source } else { setting? })
    }

    /// A changed module that `is_unused`, and whose name is in the list of files of the archive `outside`.
    pub fn packed_in(&self, outside: &Outside, is_unused: impl Fn(&Path) -> bool) -> Option<&Path> {
        let file = outside.file;
        let may_be_archive = outside.is_run || is_archive(file);
        if outside.is_for_build || !may_be_archive || is_of_system(file) || is_in_store(file) {
            return None;
        }
        let modules = self.scripts.iter().chain(&self.sources).filter(|it| is_unused(it));
        let modules: Vec<_> =
            modules.filter_map(|it| Some((it.as_path(), name_in_archive(it)?))).collect();
        let bytes = modules.first().and_then(|_| fs::read(file).ok())?;
        let is_zip =
            (!outside.is_run || bytes.starts_with(b"#!")) && bytes.contains_str(END_OF_ARCHIVE);
        let packed = modules.iter().find(|(_, name)| is_zip && bytes.contains_str(name));
        packed.map(|(module, _)| *module)
    }

    /// A changed script that `is_unused`, if `outside` is source that a build keeps in the user's cache.
    /// An earlier build has most likely generated it.
    pub fn generator_of(
        &self,
        outside: &Outside,
        is_unused: impl Fn(&Path) -> bool,
    ) -> Option<&Path> {
        let file = outside.file;
        let is_source =
            has_ending(file, &ENDINGS_OF_COMPILED_SOURCE) || has_ending(file, &ENDINGS_OF_HEADERS);
        if !outside.is_for_build
            || !is_source
            || is_installed_package(file)
            || !file.starts_with(resolve(&users_cache()?))
        {
            return None;
        }
        self.scripts.iter().map(PathBuf::as_path).find(|script| is_unused(script))
    }

    /// The manifest in which the sides ask for different versions of the package that `file` is part of.
    pub fn manifest_of(&self, file: &Path) -> Option<&Path> {
        self.manifests.iter().find(|it| it.concerns(file)).map(|it| it.file.as_path())
    }

    /// Whether `outside` has the same place in an npm package as `own` has in one of the same name.
    fn are_of_one_package(&self, own: &Path, outside: &Path) -> bool {
        let own = place_in_package(&self.roots.new.join(own));
        own.is_some() && own == place_in_package(outside)
    }

    fn versions_of(&self, own: &Path) -> Sides<Option<Vec<u8>>> {
        self.roots.map(|root| fs::read(root.join(own)).ok())
    }

    fn differs(&self, own: &Path) -> bool {
        let versions = self.versions_of(own);
        versions.old != versions.new
    }
}

impl Outside<'_> {
    /// A build that reads a compiled program and never runs it is most likely copying it.
    fn is_copied_program(&self) -> bool {
        !self.is_run && !is_of_system(self.file) && architecture_of(self.file).is_some()
    }

    /// Whether, under a `name` that ends as that of `own` does, it takes the place of that file.
    fn stands_for(&self, name: &Path, own: &Path) -> bool {
        if !self.is_for_build {
            return self.is_run || is_library(name) || is_same_module(own, name);
        }
        // A build's tools may be, or may load, another version of the project. The system's headers
        // have names that any project may use too.
        has_ending(name, &["a", "so"])
            || !is_of_system(name)
                && (has_ending(name, &ENDINGS_OF_HEADERS) || is_same_module(own, name))
    }
}

/// Whether `file` is named as a static or a shared library is.
pub(super) fn is_library(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.contains(".so.") || has_ending(file, &["a", "so"])
}

/// Whether `file` is named as an archive of modules is.
pub(super) fn is_archive(file: &Path) -> bool {
    has_ending(file, &ENDINGS_OF_ARCHIVES)
}

fn is_setting(file: &Path) -> bool {
    has_ending(file, &ENDINGS_OF_HEADERS) || BUILD_FILES.iter().any(|name| file.ends_with(name))
}

/// How the name of a Python or Java `module` ends in an archive.
fn name_in_archive(module: &Path) -> Option<String> {
    let (stem, ending) = module.file_name()?.to_str()?.rsplit_once('.')?;
    match ending {
        "java" => Some(format!("{stem}.class")),
        // Every package has a file of this name.
        "py" if stem == "__init__" => {
            Some(format!("{}/{stem}.py", module.parent()?.file_name()?.to_str()?))
        }
        "py" => Some(format!("{stem}.py")),
        _ => None,
    }
}

/// The name of the npm package that holds `file`, and its path within that.
fn place_in_package(file: &Path) -> Option<(String, PathBuf)> {
    file.ancestors().find_map(|folder| {
        let manifest: serde_json::Value =
            serde_json::from_slice(&fs::read(folder.join("package.json")).ok()?).ok()?;
        Some((manifest["name"].as_str()?.to_owned(), file.strip_prefix(folder).ok()?.to_owned()))
    })
}

fn has_ending(file: &Path, endings: &[&str]) -> bool {
    file.extension().is_some_and(|ending| endings.iter().any(|it| ending == *it))
}

/// Whether two files of one name lie in a package of one name too.
fn is_same_module(own: &Path, outside: &Path) -> bool {
    let folder_of = |file: &Path| file.parent()?.file_name()?.to_str().map(String::from);
    folder_of(outside).is_some_and(|folder| {
        PACKAGE_FOLDERS.contains(&&*folder) && !own.ends_with("__init__.py")
            || !COMMON_FOLDERS.contains(&&*folder) && Some(folder) == folder_of(own)
    })
}
