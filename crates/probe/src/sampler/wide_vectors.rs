//! The vector instructions that a processor has and Valgrind hides: AVX-512 and SVE.
//!
//! A program that picks its code at run time takes another path under Valgrind, so the simulated
//! instructions are not those that it runs here. Samples show whether it does.

use std::collections::HashMap;
use std::fs::File;

use object::{Object, ObjectSegment, ReadCache};

use super::Profile;

/// The longest instruction with an EVEX prefix has this many bytes.
const BYTES_BEFORE: usize = 12;
const BYTES_AFTER: usize = 4;
const EVEX: u8 = 0x62;

/// Their name, if this processor has them.
#[cfg(target_arch = "x86_64")]
pub fn hidden_vectors() -> Option<&'static str> {
    std::arch::is_x86_feature_detected!("avx512f").then_some("AVX-512")
}

/// Their name, if this processor has them.
#[cfg(target_arch = "aarch64")]
pub fn hidden_vectors() -> Option<&'static str> {
    std::arch::is_aarch64_feature_detected!("sve").then_some("SVE")
}

/// The share of the samples that fell on such an instruction, or just after one, which is where an
/// interrupt tends to land. The profiled programs must still be in place.
pub fn share_in_hidden_vectors(profile: &Profile) -> f64 {
    let (mut files, mut samples) = (HashMap::new(), 0);
    for hot in &profile.hot_instructions {
        let file =
            files.entry(&hot.binary).or_insert_with(|| File::open(&hot.binary).map(ReadCache::new));
        let Some(code) = file.as_ref().ok().and_then(|file| code_around(hot.address, file)) else {
            continue;
        };
        let (before, after) = code.split_at(BYTES_BEFORE);
        let is_hidden = if cfg!(target_arch = "x86_64") {
            after[0] == EVEX || (0..BYTES_BEFORE).any(|start| is_whole_evex(&before[start..]))
        } else {
            is_sve(after) || is_sve(&before[BYTES_BEFORE - 4..])
        };
        samples += if is_hidden { hot.samples } else { 0 };
    }
    samples as f64 / profile.samples.max(1) as f64
}

fn code_around(address: u64, file: &ReadCache<File>) -> Option<&[u8]> {
    let file = object::File::parse(file).ok()?;
    let (start, length) =
        (address.checked_sub(BYTES_BEFORE as u64)?, (BYTES_BEFORE + BYTES_AFTER) as u64);
    file.segments().find_map(|segment| segment.data_range(start, length).ok()?)
}

/// Bits 25 to 28 of an ARM64 instruction choose its group.
fn is_sve(code: &[u8]) -> bool {
    code[3] >> 1 & 0xf == 2
}

/// Whether `code` could be exactly one AVX-512 instruction. That has a prefix of four bytes, an opcode
/// and a ModRM byte, then the bytes of an address that ModRM asks for, and perhaps a constant.
fn is_whole_evex(code: &[u8]) -> bool {
    let [EVEX, map, width, _, _opcode, mod_rm, rest @ ..] = code else { return false };
    let (mode, register) = (mod_rm >> 6, mod_rm & 7);
    let has_index = mode != 3 && register == 4;
    let base = if has_index { rest.first().map_or(0, |index| index & 7) } else { register };
    let displacement = match (mode, base) {
        (1, _) => 1,
        (2, _) | (0, 5) => 4,
        _ => 0,
    };
    let has_fixed_bits = map & 0b1000 == 0 && width & 0b100 != 0;
    let address_bytes = usize::from(has_index) + displacement;
    has_fixed_bits && (address_bytes..=address_bytes + 1).contains(&rest.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_instruction_is_known_by_its_prefix_and_its_length() {
        // These are `vpmulld zmm0, zmm0, zmm0` and `vmovdqu64 zmm0, [rdi + rax + 64]`.
        assert!(is_whole_evex(&[0x62, 0xf2, 0x7d, 0x48, 0x40, 0xc0]));
        let load = [0x62, 0xf1, 0xfe, 0x48, 0x6f, 0x44, 0x07, 0x01];
        assert!(is_whole_evex(&load) && !is_whole_evex(&load[..7]) && !is_whole_evex(&load[1..]));

        // These are `ptrue p0.b` and `nop`.
        assert!(is_sve(&0x2518_e3e0_u32.to_le_bytes()) && !is_sve(&0xd503_201f_u32.to_le_bytes()));
    }
}
