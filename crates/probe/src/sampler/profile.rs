//! Samples summed by stack, source line and instruction. Old workers send these, so fields are
//! only ever added.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::symbols::{Frame, Symbols};
use super::{Event, Sampler, Settings, Trace, names, stacks};
use crate::Gap;

/// Where the samples fell. Every list has its hottest entry first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Profile {
    /// The sampler that was used, never [`Sampler::Auto`].
    pub sampler: Sampler,
    /// Why [`Sampler::Auto`] had to settle for pprof.
    pub fallback: Option<Gap>,
    /// What triggered the samples.
    pub event: Event,
    /// How many samples the stacks hold.
    pub samples: u64,
    /// Samples that the kernel dropped because they were not collected in time.
    pub lost_samples: u64,
    /// The distinct stacks.
    pub stacks: Vec<Stack>,
    /// Samples by their innermost line outside the standard library. Empty with pprof.
    pub hot_lines: Vec<HotLine>,
    /// Samples by their innermost line of all. Empty with pprof.
    pub innermost_lines: Vec<HotLine>,
    /// Samples by instruction. Empty with pprof.
    pub hot_instructions: Vec<HotInstruction>,
}

/// The samples with one stack.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stack {
    /// Short function names, outermost first.
    pub frames: Vec<String>,
    /// How many there are.
    pub samples: u64,
}

/// The samples on one source line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HotLine {
    /// The path that the compiler recorded.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// The short name of the function that the line is in.
    pub function: String,
    /// How many there are.
    pub samples: u64,
}

/// The samples on one instruction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HotInstruction {
    /// The program or shared library.
    pub binary: PathBuf,
    /// The address in that file, as a disassembler shows it.
    pub address: u64,
    /// The short name of the real function that holds it.
    pub function: String,
    /// Its innermost file and line outside the standard library.
    pub source: Option<(String, u32)>,
    /// How many there are.
    pub samples: u64,
}

impl Profile {
    /// The stacks in the folded format that flamegraph tools read: `outer;inner 12`, one a line.
    pub fn folded(&self) -> String {
        let line = |stack: &Stack| format!("{} {}\n", stack.frames.join(";"), stack.samples);
        self.stacks.iter().map(line).collect()
    }

    pub(super) fn new(
        sampler: Sampler,
        settings: &Settings,
        traces: &[Trace],
        symbols: &mut Symbols,
    ) -> Self {
        let is_exact = sampler == Sampler::Perf;
        let mut by_stack = BTreeMap::new();
        let mut by_address = BTreeMap::new();
        let (mut own_lines, mut innermost_lines) = (Lines::default(), Lines::default());
        for Trace { addresses, samples } in traces {
            let frames: Vec<Frame> = (addresses.iter())
                .flat_map(|&address| symbols.frames(address).to_vec())
                .filter(|frame| is_exact || !frame.is_inlined)
                .collect();
            let frames = stacks::cut(&frames, &settings.cut_at);
            *by_stack.entry(stacks::fold(frames)).or_default() += samples;
            if is_exact && !frames.is_empty() {
                own_lines.add(frames.iter().find(|frame| !frame.is_library), *samples);
                innermost_lines.add(frames.first(), *samples);
                *by_address.entry(addresses[0]).or_default() += samples;
            }
        }
        let stacks = by_stack.into_iter().map(|(frames, samples)| Stack { frames, samples });
        let instructions =
            by_address.into_iter().filter_map(|(at, samples)| instruction(at, samples, symbols));
        Self {
            sampler,
            event: settings.event,
            samples: traces.iter().map(|trace| trace.samples).sum(),
            stacks: hottest_first(stacks, |stack| stack.samples),
            hot_lines: hottest_first(own_lines.0.into_values(), |line| line.samples),
            innermost_lines: hottest_first(innermost_lines.0.into_values(), |line| line.samples),
            hot_instructions: hottest_first(instructions, |instruction| instruction.samples),
            ..Self::default()
        }
    }
}

#[derive(Default)]
struct Lines(BTreeMap<(String, u32), HotLine>);

impl Lines {
    fn add(&mut self, frame: Option<&Frame>, samples: u64) {
        let Some(Frame { name, place: Some((file, line)), .. }) = frame else { return };
        let unsampled = || HotLine {
            file: file.clone(),
            line: *line,
            function: names::shorten(name),
            samples: 0,
        };
        self.0.entry((file.clone(), *line)).or_insert_with(unsampled).samples += samples;
    }
}

fn instruction(address: u64, samples: u64, symbols: &mut Symbols) -> Option<HotInstruction> {
    let frames = symbols.frames(address);
    let module = symbols.module_at(address)?;
    Some(HotInstruction {
        binary: module.path.clone(),
        address: address - module.bias,
        function: names::shorten(&frames.last()?.name),
        source: frames.iter().find(|frame| !frame.is_library).and_then(|own| own.place.clone()),
        samples,
    })
}

fn hottest_first<T>(entries: impl Iterator<Item = T>, samples: impl Fn(&T) -> u64) -> Vec<T> {
    let mut entries: Vec<_> = entries.collect();
    entries.sort_by_key(|entry| Reverse(samples(entry)));
    entries
}
