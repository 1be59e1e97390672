//! The suites, studies and data sets that travel inside tourlab, so that an installed copy works anywhere.
//!
//! ```
//! assert!(tourlab_suites::names().any(|name| name == "minimal"));
//! assert!(tourlab_suites::file("minimal.toml").unwrap().contains("[[case]]"));
//! ```

const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));
const STUDIES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/studies.rs"));

/// The names of the built-in suites.
pub fn names() -> impl Iterator<Item = &'static str> {
    FILES.iter().filter_map(|(name, _)| name.strip_suffix(".toml"))
}

/// The text of a built-in file, such as `minimal.toml` or `boards.csv`.
pub fn file(name: &str) -> Option<&'static str> {
    FILES.iter().find(|&&(known, _)| known == name).map(|&(_, text)| text)
}

/// The name and text of each built-in study.
pub fn studies() -> impl Iterator<Item = (&'static str, &'static str)> {
    STUDIES.iter().filter_map(|&(name, text)| Some((name.strip_suffix(".toml")?, text)))
}
