//! Sampled stacks, and the folded text in which they are stored.

use std::collections::BTreeMap;

use crate::text::printable;

/// More than any profile has, and few enough that no sum of them overflows.
const MOST_SAMPLES: u64 = 1 << 40;

/// The samples of each stack.
pub(crate) type Stacks = BTreeMap<String, u64>;

pub(crate) fn parse(folded: &str) -> Stacks {
    let mut stacks = Stacks::new();
    for (stack, samples) in folded.lines().filter_map(|line| line.trim().rsplit_once(' ')) {
        let Ok(samples @ 1..MOST_SAMPLES) = samples.parse::<u64>() else { continue };
        let mut stack = printable(stack).trim().to_owned();
        // inferno would read a name's last word as a second count, and `# ` as a comment.
        let is_number = |word: &str| word.chars().all(|c| c.is_ascii_digit() || c == '.');
        if let Some(space) = stack.rfind(' ').filter(|&space| is_number(&stack[space + 1..])) {
            stack.replace_range(space..=space, "_");
        }
        if stack.starts_with('#') {
            stack.insert(0, '_');
        }
        if !stack.is_empty() {
            *stacks.entry(stack).or_default() += samples;
        }
    }
    stacks
}

pub(crate) fn folded(stacks: &Stacks) -> String {
    stacks.iter().map(|(stack, samples)| format!("{stack} {samples}\n")).collect()
}
