//! Reading `/proc` and `/sys`, or a made-up copy of them.

use std::fs;
use std::path::PathBuf;
use std::str::FromStr;

pub(crate) struct SystemFiles {
    root: PathBuf,
}

impl SystemFiles {
    pub fn real() -> Self {
        Self { root: "/".into() }
    }

    /// A tree of the given paths and contents, which lasts as long as the returned folder.
    #[cfg(test)]
    pub fn fake(files: &[(&str, &str)]) -> (Self, tempfile::TempDir) {
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = folder.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        (Self { root: folder.path().into() }, folder)
    }

    pub fn text(&self, path: &str) -> Option<String> {
        Some(fs::read_to_string(self.root.join(path)).ok()?.trim().to_owned())
    }

    pub fn number<T: FromStr>(&self, path: &str) -> Option<T> {
        self.text(path)?.split_whitespace().next()?.parse().ok()
    }

    /// The paths of the entries of `folder`, sorted.
    pub fn entries(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.root.join(folder)).into_iter().flatten().flatten();
        let mut paths: Vec<_> =
            entries.map(|entry| format!("{folder}/{}", entry.file_name().display())).collect();
        paths.sort();
        paths
    }
}

/// The value on the first line of the form `key: value`.
pub(crate) fn field<'a>(text: &'a str, key: &str) -> Option<&'a str> {
    let mut pairs = text.lines().filter_map(|line| line.split_once(':'));
    pairs.find(|(name, _)| name.trim() == key).map(|(_, value)| value.trim())
}

/// Bytes from a size such as `512`, `48K` or `2M`.
pub(crate) fn parse_size(text: &str) -> Option<u64> {
    let (digits, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let shift = ["", "K", "M", "G"].iter().position(|known| known.eq_ignore_ascii_case(unit))? * 10;
    digits.parse::<u64>().ok()?.checked_mul(1 << shift)
}

/// The inverse of [`parse_size`].
pub(crate) fn format_size(bytes: u64) -> String {
    match bytes.trailing_zeros() {
        20..64 => format!("{}M", bytes >> 20),
        10..20 => format!("{}K", bytes >> 10),
        _ => bytes.to_string(),
    }
}

/// The program that a shell would run for `name`.
pub(crate) fn find_on_path(name: &std::ffi::OsStr) -> Option<std::path::PathBuf> {
    use std::os::unix::fs::PermissionsExt;

    let folders = std::env::var_os("PATH")?;
    let mut files = std::env::split_paths(&folders).map(|folder| folder.join(name));
    let is_program =
        |file: std::fs::Metadata| file.is_file() && file.permissions().mode() & 0o111 != 0;
    std::path::absolute(files.find(|file| file.metadata().is_ok_and(is_program))?).ok()
}
