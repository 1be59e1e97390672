//! Checking a listing from its text, so that a fault in formatting is caught like any other.

use tourlab_lab::{Error, Result};
use tourlab_queens::{Size, is_solution};

/// Checks the lines of a listing as they come.
pub struct ListingChecker {
    size: Size,
    /// Every line has the same numbers, and so the same length.
    pub line_bytes: usize,
    /// The last solution admitted, with its columns counted from 0.
    pub latest: Vec<u8>,
}

impl ListingChecker {
    /// No line has been admitted yet.
    pub fn new(size: Size) -> Self {
        let line_bytes = (1..=size.get()).map(|column| column.to_string().len() + 1).sum();
        Self { size, line_bytes, latest: Vec::new() }
    }

    /// Passes a solution that comes after the last one, so that none is listed twice.
    pub fn admit(&mut self, line: &[u8]) -> Result<()> {
        const ROOM: usize = 2 * Size::MAX.get() as usize;
        let (mut columns, mut rows, mut number) = ([0; ROOM], 0, 0_u8);
        for &byte in line {
            // Written without a branch, since the lengths of the numbers cannot be predicted.
            let is_digit = byte.is_ascii_digit();
            columns[rows % ROOM] = number.wrapping_sub(1);
            rows += usize::from(!is_digit);
            number = number.wrapping_mul(10).wrapping_add(byte & 0xf) * u8::from(is_digit);
        }
        let columns = &columns[..rows.min(ROOM)];
        let flaw = if rows != self.size.get() as usize || !is_solution(columns) {
            "is no solution"
        } else if *columns <= *self.latest {
            "is out of order"
        } else {
            columns.clone_into(&mut self.latest);
            return Ok(());
        };
        let line = String::from_utf8_lossy(line);
        Err(Error::failure(format!("the listing is wrong: {} {flaw}", line.trim_end())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_later_solution_of_the_right_size_is_admitted() {
        let mut checker = ListingChecker::new(Size::new(5).unwrap());
        checker.admit(b"2 4 1 3 5\n").unwrap();
        for (line, flaw) in [
            ("2 4 1 3 5\n", "out of order"),
            ("1 3 5 2 4\n", "out of order"),
            ("3 1 4 5 2\n", "no solution"),
            ("3 1 4 2 0\n", "no solution"),
            ("3 1 4 2\n", "no solution"),
        ] {
            assert!(checker.admit(line.as_bytes()).unwrap_err().to_string().ends_with(flaw));
        }
        checker.admit(b"3 1 4 2 5\n").unwrap();
        assert_eq!(checker.latest, [2, 0, 3, 1, 4]);
    }
}
