//! The restart schedule of Luby, Sinclair and Zuckerman (1993): 1, 1, 2, 1, 1, 2, 4, ...

/// The term at `position`, counted from 1.
pub fn luby(mut position: u64) -> u64 {
    while !(position + 1).is_power_of_two() {
        position -= (1 << position.ilog2()) - 1;
    }
    position.div_ceil(2)
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_begins_as_published() {
        let terms: Vec<_> = (1..=15).map(super::luby).collect();
        assert_eq!(terms, [1, 1, 2, 1, 1, 2, 4, 1, 1, 2, 1, 1, 2, 4, 8]);
    }
}
