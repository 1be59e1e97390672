//! The variables with which git points a hook at the user's repository.
//!
//! Any git command that inherits them acts on that repository, in whatever folder it runs. A build's
//! `git clone` would overwrite the user's index, and its `git commit` would land on their branch.
//! So they are taken out of tourlab's own environment, and no child can inherit them.

use std::env;
use std::path::{self, PathBuf};
use std::sync::OnceLock;

/// Those that `git rev-parse --local-env-vars` lists, and the one that hides the objects of a push.
/// The two that carry settings from git's command line stay, as git leaves them for a submodule.
const LOCAL_VARIABLES: [&str; 14] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

static INHERITED: OnceLock<Inherited> = OnceLock::new();

/// What those variables said.
#[derive(Default)]
pub(crate) struct Inherited {
    pub repository: Option<PathBuf>,
    pub work_tree: Option<PathBuf>,
    /// The index that is being committed. A relative path starts from the top of the working tree.
    pub index: Option<PathBuf>,
}

/// Takes the variables out of the environment.
///
/// # Safety
/// No other thread may be running, since one could be reading the environment.
#[allow(unsafe_code, reason = "changing the environment")]
pub unsafe fn leave_git_hook() {
    let value_of = |name| env::var_os(name).map(PathBuf::from);
    let absolute = |name| path::absolute(value_of(name)?).ok();
    INHERITED.get_or_init(|| Inherited {
        repository: absolute("GIT_DIR"),
        work_tree: absolute("GIT_WORK_TREE"),
        index: value_of("GIT_INDEX_FILE"),
    });
    for name in LOCAL_VARIABLES {
        // SAFETY: the caller has promised that this is the only thread.
        unsafe { env::remove_var(name) };
    }
}

pub(crate) fn inherited() -> &'static Inherited {
    INHERITED.get_or_init(Inherited::default)
}
