//! A hash that is the same on every machine and with every compiler: FNV-1a, a word at a time.

/// Sums up a division of work. It guards against mix-ups, not against forgery.
pub fn fingerprint(words: impl IntoIterator<Item = u32>) -> u64 {
    const OFFSET: u64 = 0xcbf2_9ce4_8422_2325;
    const PRIME: u64 = 0x100_0000_01b3;
    words.into_iter().fold(OFFSET, |hash, word| (hash ^ u64::from(word)).wrapping_mul(PRIME))
}
