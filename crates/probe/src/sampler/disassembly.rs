//! The machine code around the hottest instructions, from binutils' `objdump`.

use std::ops::RangeInclusive;
use std::process::Command;

use serde::{Deserialize, Serialize};

use super::{HotInstruction, Profile};
use crate::Gap;

/// Sampled instructions at most this far apart are shown in one stretch.
const NEAR_BYTES: u64 = 48;
/// How far a stretch may reach from the hot instruction that it is built around.
const REACH_BYTES: u64 = 96;
const LONGEST_INSTRUCTION_BYTES: u64 = 15;

/// An unbroken stretch of one function's code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Listing {
    /// The function's short name.
    pub function: String,
    /// The samples on all its rows.
    pub samples: u64,
    /// The instructions, in order of address.
    pub rows: Vec<AsmRow>,
}

/// One instruction of a [`Listing`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AsmRow {
    /// Its address in the binary.
    pub address: u64,
    /// The mnemonic and operands.
    pub text: String,
    /// The samples on it. An interrupt tends to land just after a slow instruction.
    pub samples: u64,
    /// Its file and line, if it was sampled.
    pub source: Option<(String, u32)>,
}

/// The code around the `hottest` instructions of `profile`, hottest stretch first. The profiled
/// binary must still be in place, unchanged. `program` is the objdump for its architecture.
pub fn disassemble(profile: &Profile, hottest: usize, program: &str) -> Result<Vec<Listing>, Gap> {
    if profile.sampler != super::Sampler::Perf {
        let advice = profile.fallback.as_ref().map_or("use the perf sampler", |gap| &gap.advice);
        return Err(Gap::new("pprof does not record instructions", advice));
    }
    let mut unlisted: Vec<_> = profile.hot_instructions.iter().collect();
    let mut listings = Vec::new();
    for hot in profile.hot_instructions.iter().take(hottest) {
        if !unlisted.contains(&hot) || !hot.binary.is_absolute() {
            continue; // Already shown, or in the vDSO, which has no file.
        }
        let stretch = stretch_around(hot, &profile.hot_instructions, &unlisted);
        let is_inside =
            |it: &mut &HotInstruction| it.binary == hot.binary && stretch.contains(&it.address);
        let sampled: Vec<_> = unlisted.extract_if(.., is_inside).collect();
        let text = objdump(
            program,
            &[
                "--disassemble".as_ref(),
                "--demangle".as_ref(),
                "--no-show-raw-insn".as_ref(),
                format!("--start-address={}", stretch.start()).as_ref(),
                format!("--stop-address={}", stretch.end() + LONGEST_INSTRUCTION_BYTES).as_ref(),
                hot.binary.as_os_str(),
            ],
        )?;
        let rows = text.lines().filter_map(|line| row(line, &sampled));
        listings.push(Listing {
            function: hot.function.clone(),
            samples: sampled.iter().map(|instruction| instruction.samples).sum(),
            rows: rows.filter(|row| stretch.contains(&row.address)).collect(),
        });
    }
    listings.sort_by_key(|listing| std::cmp::Reverse(listing.samples));
    Ok(listings)
}

/// A stretch runs between sampled addresses, which are known to be where instructions begin. It
/// stops short of those that are already listed.
fn stretch_around(
    hot: &HotInstruction,
    all: &[HotInstruction],
    unlisted: &[&HotInstruction],
) -> RangeInclusive<u64> {
    let mut near: Vec<_> = (all.iter())
        .filter(|it| it.binary == hot.binary && it.address.abs_diff(hot.address) <= REACH_BYTES)
        .collect();
    near.sort_by_key(|it| it.address);
    let joins = |it: &HotInstruction| it.function == hot.function && unlisted.contains(&it);
    near.chunk_by(|a, b| joins(a) && joins(b) && b.address - a.address <= NEAR_BYTES)
        .find(|run| run.contains(&hot))
        .map_or(hot.address..=hot.address, |run| run[0].address..=run[run.len() - 1].address)
}

fn row(line: &str, sampled: &[&HotInstruction]) -> Option<AsmRow> {
    let (address, text) = line.split_once(":\t")?;
    let address = u64::from_str_radix(address.trim(), 16).ok()?;
    // objdump follows a jump's target with the whole path of the function it is already in.
    let is_call = text.starts_with("call") || text.starts_with("bl\t");
    let text = text.split_once(" <").filter(|_| !is_call).map_or(text, |(plain, _)| plain);
    let sampled = sampled.iter().find(|instruction| instruction.address == address);
    Some(AsmRow {
        address,
        text: text.split_whitespace().collect::<Vec<_>>().join(" "),
        samples: sampled.map_or(0, |instruction| instruction.samples),
        source: sampled.and_then(|instruction| instruction.source.clone()),
    })
}

pub(crate) fn objdump(program: &str, arguments: &[&std::ffi::OsStr]) -> Result<String, Gap> {
    let output = Command::new(program).args(arguments).output().map_err(|_| {
        Gap::new(format!("{program} is not installed"), "run `sudo apt-get install binutils`")
    })?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    Err(Gap::new(
        format!("objdump failed: {}", complaint.lines().next().unwrap_or("no reason given")),
        "disassemble on the host that took the profile, before rebuilding",
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stretch_ends_at_a_wide_gap_or_at_listed_code() {
        let all = [100, 160, 170, 200, 210].map(|address| HotInstruction {
            binary: "/bin/x".into(),
            address,
            function: "f".into(),
            source: None,
            samples: 1,
        });
        let unlisted: Vec<_> = all.iter().collect();
        assert_eq!(stretch_around(&all[2], &all, &unlisted), 160..=210);
        assert_eq!(stretch_around(&all[2], &all, &unlisted[..3]), 160..=170);
    }

    #[test]
    fn rows_lose_only_the_names_of_jump_targets() {
        let text = |line| row(line, &[]).map(|row| row.text);
        assert_eq!(text("  1f0:\tjne    1e0 <a::b+0x10>").unwrap(), "jne 1e0");
        assert_eq!(text("  1f2:\tbl\t300 <a::c>").unwrap(), "bl 300 <a::c>");
        assert_eq!(text("Disassembly of section .text:"), None);
    }
}
