//! The files that would mislead a check, since they do not come from the run that it is to judge.

use std::path::{Path, PathBuf};

use tourlab_builds::digest_of_file;
use tourlab_builds::harmless::{is_installed_package, is_python_cache};
use tourlab_process::trace::{Use, resolve};

use crate::input_task::file_of;
use crate::rehearsal::Rehearsal;
use crate::{Build, Case, Contender, Trial};

pub(super) struct StaleFiles<'a> {
    build: &'a Build,
    rehearsal: &'a Rehearsal,
    /// Where a check might look for the files that the run writes, other than at `{output}`.
    answers: Vec<PathBuf>,
}

impl<'a> StaleFiles<'a> {
    pub fn of(solver: &'a Contender, case: &Case, trial: &Trial, rehearsal: &'a Rehearsal) -> Self {
        let build = solver.build;
        // The run writes in copies of the checkout and of the input's folder, and a check reads the originals.
        let checkout = build.tree.as_ref().zip(build.users.as_ref());
        let checkout = checkout.map(|(tree, users)| (&*tree.root, users.root.clone()));
        let input_copy = rehearsal.input_copy.as_deref();
        let inputs = input_copy
            .and_then(Path::parent)
            .zip(file_of(case).and_then(Path::parent).map(resolve));
        // A check may want the input as it was. But if the run gave nothing else, it wants the new one.
        let is_silent = trial.text.is_empty() && trial.written.is_empty();

        let mut answers = Vec::new();
        for file in rehearsal.written.iter().filter(|file| is_silent || input_copy != Some(file)) {
            answers.push(file.clone());
            for (copy, original) in checkout.iter().chain(&inputs) {
                answers.extend(file.strip_prefix(copy).map(|within| original.join(within)));
            }
        }
        Self { build, rehearsal, answers }
    }

    /// Why a check must not read `file`, and what to do, if it must not.
    pub fn objection_to(&self, file: &Path) -> Option<String> {
        if self.answers.iter().any(|answer| answer == file) {
            return Some(format!(
                "it reads {}, and would not find there what this run wrote; have the program write its \
                 answer to {{output}}, and name that in the check",
                file.display()
            ));
        }
        let (tree, users) = self.build.tree.as_ref().zip(self.build.users.as_ref())?;
        let within = users.within_checkout(file)?;
        // During a commit, the new side is what is staged.
        let is_unstaged = |staged: &str| digest_of_file(file).is_ok_and(|digest| digest != staged);
        let used = self.rehearsal.footprint.files.get(&tree.root.join(within));
        if used.is_some_and(Use::takes_contents)
            && users.working_tree.digest_of(within).is_some_and(is_unstaged)
        {
            return Some(format!(
                "it uses {} with edits that the program under test lacks; stage or stash them, and run the gate again",
                within.display()
            ));
        }
        let is_built = tree.root.join(within).is_file()
            && !users.working_tree.has(within)
            && !self.build.revision.as_ref()?.has(within);
        let is_harmless = within.starts_with(".git")
            || is_python_cache(file)
            || is_installed_package(file)
            || self.build.shared.has(file);
        (is_built && !is_harmless && file.is_file()).then(|| {
            format!(
                "it uses {0} as an earlier build left it in your checkout; give that file's path from the \
                 project's folder in the check, as in `test -e ./{0} && ...`, and it will run in a fresh build",
                within.display()
            )
        })
    }
}
