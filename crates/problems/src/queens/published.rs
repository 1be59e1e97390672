//! The published counts, which check an answer and never supply one.

use tourlab_lab::{Error, Result};
use tourlab_queens::Size;

/// The published number of all solutions, or of the `unique` ones, if the lab has it.
pub fn count(size: Size, unique: bool) -> Option<u128> {
    let prefix = format!("{size},");
    let mut rows = tourlab_suites::file("queens.csv")?.lines();
    let row = rows.find_map(|row| row.strip_prefix(&prefix))?;
    row.split(',').nth(unique.into())?.parse().ok()
}

/// Fails if `count` differs from a published count of all solutions, or of the unique ones.
pub fn check(size: Size, unique: bool, count: u128) -> Result<()> {
    match self::count(size, unique) {
        Some(known) if known != count => Err(Error::failure(format!(
            "the count is wrong: it came to {count}, but there are {known}"
        ))),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_count_is_checked_against_its_own_column() {
        let passes = |unique, count| check(Size::new(8).unwrap(), unique, count).is_ok();
        assert!(passes(false, 92) && passes(true, 12));
        assert!(!passes(false, 12) && !passes(true, 92));
    }
}
