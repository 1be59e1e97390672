//! The checker. It compares coordinates and shares nothing with the solvers.

/// Whether `columns`, the column of each row's queen counted from 0, fills a square board with
/// queens that do not attack each other. An empty slice is no board.
///
/// ```
/// assert!(tourlab_queens::is_solution(&[1, 3, 0, 2]));
/// assert!(!tourlab_queens::is_solution(&[0, 3, 1, 2]));
/// ```
pub fn is_solution(columns: &[u8]) -> bool {
    let is_safe = |(row, &column): (usize, &u8)| {
        let attacks = |(earlier, &other): (usize, &u8)| {
            other == column || usize::from(other.abs_diff(column)) == row - earlier
        };
        usize::from(column) < columns.len() && !columns[..row].iter().enumerate().any(attacks)
    };
    !columns.is_empty() && columns.iter().enumerate().all(is_safe)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_fault_is_caught_alone() {
        assert!(is_solution(&[0]) && is_solution(&[0, 2, 4, 1, 3]));
        for (fault, columns) in [
            ("no board", &[][..]),
            ("a shared column", &[0, 2, 4, 1, 1]),
            ("a rising diagonal", &[0, 1]),
            ("a falling diagonal", &[1, 0]),
            ("a queen off the board", &[0, 2]),
        ] {
            assert!(!is_solution(columns), "{fault}");
        }
    }
}
