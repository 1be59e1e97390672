//! The files that two sides may share, or leave behind, without harm.
//!
//! Only what is known to be harmless is listed. Whatever else the sides share is refused.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use tourlab_process::trace::resolve;

/// Python keeps a module's compiled form in this folder beside it, and checks it against the source.
const PYTHON_CACHE: &str = "__pycache__";

/// A store holds downloads under their versions, or results under a digest of all that went into
/// them. So whoever fills it, a reader gets what it would have made itself.
const STORES_IN_HOME: [&str; 14] = [
    ".bun/install/cache",
    ".cabal/packages",
    ".ccache",
    ".conan2",
    ".gradle",
    ".ivy2/cache",
    ".local/share/pnpm/store",
    ".local/share/uv/python",
    ".m2",
    ".npm",
    ".nuget",
    ".rustup",
    ".yarn/berry",
    "go/pkg",
];
const STORES_IN_USERS_CACHE: [&str; 19] = [
    "ccache",
    "clang",
    "composer",
    "deno",
    "fontconfig",
    "go-build",
    "huggingface/hub",
    "matplotlib",
    "node",
    "node-gyp",
    "pip",
    "pnpm",
    "pypoetry/artifacts",
    "pypoetry/cache",
    "sccache",
    "uv",
    "vcpkg",
    "yarn",
    "zig",
];
/// How the folders begin that runtimes keep for themselves among the temporary files.
const FOLDERS_OF_RUNTIMES: [&str; 3] = ["hsperfdata_", "node-compile-cache", "v8-compile-cache"];
const VARIABLES_OF_STORES: [&str; 11] = [
    "CCACHE_DIR",
    "CPM_SOURCE_CACHE",
    "GOCACHE",
    "GOMODCACHE",
    "GRADLE_USER_HOME",
    "NPM_CONFIG_CACHE",
    "PIP_CACHE_DIR",
    "RUSTUP_HOME",
    "SCCACHE_DIR",
    "UV_CACHE_DIR",
    "npm_config_cache",
];

static STORES: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    let mut stores: Vec<_> = VARIABLES_OF_STORES.into_iter().filter_map(folder_in).collect();
    for (top, names) in
        [(env::home_dir(), &STORES_IN_HOME[..]), (users_cache(), &STORES_IN_USERS_CACHE)]
    {
        stores.extend(top.iter().flat_map(|top| names.iter().map(|name| top.join(name))));
    }
    stores.iter().map(|store| resolve(store)).collect()
});
static CARGO_HOME: LazyLock<Option<PathBuf>> =
    LazyLock::new(|| cargo_home().map(|it| resolve(&it)));

/// Whether `path` belongs to the store of a package manager or of a compiler's cache.
pub fn is_in_store(path: &Path) -> bool {
    // `cargo install` puts programs into `bin`, and all else there is Cargo's own.
    let in_cargo_home = CARGO_HOME.as_ref().and_then(|home| path.strip_prefix(home).ok());
    in_cargo_home.is_some_and(|within| !within.starts_with("bin"))
        || STORES.iter().any(|store| path.starts_with(store))
        || path.iter().any(|name| {
            FOLDERS_OF_RUNTIMES.iter().any(|it| name.as_encoded_bytes().starts_with(it.as_bytes()))
        })
}

/// Whether `path` is a folder of compiled Python modules, or is such a module. Numba keeps its compiled
/// functions there too. Each is written under a longer name, and then renamed.
pub fn is_python_cache(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_compiled = || [".pyc", ".nbc", ".nbi"].iter().any(|ending| name.contains(ending));
    name == PYTHON_CACHE || path.iter().any(|name| name == PYTHON_CACHE) && is_compiled()
}

/// The module that `path` is the compiled form of, or else `path` itself. Python may read the
/// compiled form alone.
pub fn source_of(path: &Path) -> PathBuf {
    match (path.parent(), path.file_prefix()) {
        (Some(folder), Some(module)) if folder.ends_with(PYTHON_CACHE) => {
            folder.with_file_name(module).with_extension("py")
        }
        _ => path.to_owned(),
    }
}

/// Whether `path` belongs to other people's packages, as Python and Node install them.
pub fn is_installed_package(path: &Path) -> bool {
    path.ancestors().any(|folder| {
        folder.ends_with("node_modules")
            || folder.join("pyvenv.cfg").exists()
            || folder.join("conda-meta").exists()
    })
}

/// Whether `path` lies where the system's package manager puts files.
pub fn is_of_system(path: &Path) -> bool {
    let tops =
        ["/bin", "/etc", "/lib", "/lib64", "/nix/store", "/sbin", "/snap", "/usr", "/var/lib"];
    tops.iter().any(|top| path.starts_with(top)) && !path.starts_with("/usr/local")
}

/// Whether `path` is named as a log is, such as `run.log`, `run.log.1` or `log.txt`.
pub fn is_named_as_log(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.split(['.', '-', '_']).any(|part| part == "log")
}

/// The folder in which programs keep their caches, by the XDG specification.
pub fn users_cache() -> Option<PathBuf> {
    folder_in("XDG_CACHE_HOME").or_else(|| Some(folder_in("HOME")?.join(".cache")))
}

pub(crate) fn cargo_home() -> Option<PathBuf> {
    folder_in("CARGO_HOME").or_else(|| Some(env::home_dir()?.join(".cargo")))
}

pub(crate) fn folder_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}
