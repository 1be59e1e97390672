//! What a draft leaves open, as a row of bits.
//!
//! Each passage has two bits, for whether an arc may still enter it, and whether one may still leave it. The
//! first passage of a path can only be entered, and its last only left. Then each gadget has a bit for whether it
//! lies inside a path, and so needs no passage any more.

use super::passages::Passages;

pub const WORD_BITS: usize = u32::BITS as usize;

pub fn entry_bit(passage: usize) -> usize {
    2 * passage
}

pub fn exit_bit(passage: usize) -> usize {
    2 * passage + 1
}

pub fn crossed_bit(passages: &Passages, gadget: usize) -> usize {
    2 * passages.all.len() + gadget
}

pub fn words(passages: &Passages) -> usize {
    crossed_bit(passages, passages.gadgets.len()).div_ceil(WORD_BITS)
}

pub fn has(choices: &[u32], bit: usize) -> bool {
    choices[bit / WORD_BITS] >> (bit % WORD_BITS) & 1 == 1
}

/// Those of the draft that has no arc.
pub fn all(passages: &Passages) -> Vec<u32> {
    let mut choices = vec![0; words(passages)];
    (0..crossed_bit(passages, 0)).for_each(|bit| set(&mut choices, bit));
    choices
}

/// Adds the arc between two passages.
pub fn join(passages: &Passages, choices: &mut [u32], from: usize, to: usize) {
    clear(choices, exit_bit(from));
    clear(choices, entry_bit(to));
    for passage in [from, to] {
        rule_out_rivals(passages, choices, passage);
        if !has(choices, entry_bit(passage)) && !has(choices, exit_bit(passage)) {
            set(choices, crossed_bit(passages, passages.all[passage].gadget));
        }
    }
}

fn rule_out_rivals(passages: &Passages, choices: &mut [u32], chosen: usize) {
    for rival in passages.gadgets[passages.all[chosen].gadget].clone().filter(|&it| it != chosen) {
        clear(choices, entry_bit(rival));
        clear(choices, exit_bit(rival));
    }
}

fn set(choices: &mut [u32], bit: usize) {
    choices[bit / WORD_BITS] |= 1 << (bit % WORD_BITS);
}

fn clear(choices: &mut [u32], bit: usize) {
    choices[bit / WORD_BITS] &= !(1 << (bit % WORD_BITS));
}
