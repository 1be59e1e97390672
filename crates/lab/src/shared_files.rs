//! The files that a project allows its two sides to share, by the key `shared`.

use std::path::Path;

use glob::{MatchOptions, Pattern};
use tourlab_process::trace::resolve;

use crate::{Error, Result};

#[derive(Clone, Debug, Default)]
pub(crate) struct SharedFiles(Vec<Pattern>);

impl SharedFiles {
    /// Each of `globs` starts from `folder`, from the root, or with `~/` from the user's home.
    pub fn new(globs: &[String], folder: &Path) -> Result<Self> {
        let mut patterns = Vec::new();
        for glob in globs {
            let home = glob.strip_prefix("~/").zip(std::env::home_dir());
            let (within, top) = home.unwrap_or((glob, folder.to_owned()));
            // A trace knows files by their real paths, so links before the first wildcard are resolved.
            let mut parts = Path::new(within).iter().peekable();
            let mut plain = top;
            while let Some(part) =
                parts.next_if(|it| !it.to_string_lossy().contains(['*', '?', '[']))
            {
                plain.push(part);
            }
            let mut pattern = Pattern::escape(&resolve(&plain).to_string_lossy());
            for part in parts {
                pattern += &format!("/{}", part.to_string_lossy());
            }
            let refuse = |cause: glob::PatternError| {
                Error::bad_input(format!("shared has {glob:?}: {}", cause.msg))
            };
            patterns.push(Pattern::new(&pattern).map_err(refuse)?);
        }
        Ok(Self(patterns))
    }

    /// Whether `path`, or a folder above it, is one of them.
    pub fn has(&self, path: &Path) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        self.0
            .iter()
            .any(|pattern| path.ancestors().any(|it| pattern.matches_path_with(it, options)))
    }
}
