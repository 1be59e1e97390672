//! Sampling other programs. A child inherits perf events, and the kernel reports what code it maps.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::{Instant, SystemTime};

use perf_event::data::Record;

use super::by_events::{self, Drained};
use super::mappings::{AddressSpace, Files, Mapping};
use super::recording::{Snapshot, Stacks};
use super::symbols::{Frame, Symbols};
use super::{Profile, ProfileError, Runtime, Sampler, Settings, if_enough, perf_map};
use crate::Gap;

/// The samples of some processes, before their functions have names.
pub struct ChildSamples {
    children: Children,
    began: SystemTime,
    lost_samples: u64,
}

/// Calls `work` until it breaks or the duration has passed, and samples all the processes that it
/// starts, however short their lives. The first call is not sampled, so that it can warm them up.
pub fn sample_children(
    settings: &Settings,
    work: &mut dyn FnMut() -> ControlFlow<()>,
) -> Result<ChildSamples, Gap> {
    if settings.sampler == Sampler::Pprof {
        return Err(Gap::new("pprof cannot sample another program", "use the perf sampler"));
    }
    let prepare = || {
        let mut flow = work();
        move || {
            let began = Instant::now();
            while flow.is_continue() && began.elapsed() < settings.duration {
                flow = work();
            }
        }
    };
    let (mut children, began) = (Children::default(), SystemTime::now());
    let coverage = by_events::sample(settings, prepare, |drained| children.take(drained))?;
    Ok(ChildSamples { children, began, lost_samples: coverage.lost_samples })
}

impl ChildSamples {
    /// The IDs of the processes that were seen to load a runtime.
    pub fn runtime_processes(&self) -> &BTreeSet<u32> {
        &self.children.with_runtime
    }

    /// The perf maps that those have written so far.
    pub fn perf_maps(&self) -> Vec<PathBuf> {
        let processes = self.runtime_processes().iter();
        processes.filter_map(|&pid| perf_map::path_of(pid, self.began)).collect()
    }

    /// The runtime in which most time went to functions that no perf map names, and that share of all.
    pub fn unnamed_runtime(&self) -> Option<(Runtime, f64)> {
        let mut unnamed: BTreeMap<Runtime, u64> = BTreeMap::new();
        for (&(pid, runtime), samples) in &self.children.in_runtimes {
            if perf_map::path_of(pid, self.began).is_none() {
                *unnamed.entry(runtime).or_default() += samples;
            }
        }
        let (runtime, samples) = unnamed.into_iter().max_by_key(|&(_, samples)| samples)?;
        Some((runtime, samples as f64 / self.children.samples as f64))
    }

    /// Names the functions. A JVM writes its perf map as it exits, so let the processes end first.
    pub fn into_profile(self, settings: &Settings) -> Result<Profile, ProfileError> {
        let generated = self.generated_frames();
        let mut symbols = Symbols::new(self.children.files.modules);
        // With the program's own functions in view, those of its runtime are plumbing between them.
        if !generated.is_empty() {
            for module in &mut symbols.modules {
                module.is_program &= Runtime::of_file(&module.path).is_none();
            }
        }
        let advice = match generated.is_empty() {
            true => "compile it with -g",
            false => "a perf map names functions, and no lines",
        };
        let named: BTreeSet<u64> =
            generated.into_iter().map(|(number, frame)| symbols.add(number, frame)).collect();
        let mut recording = self.children.stacks.into_recording(self.lost_samples);
        for trace in &mut recording.traces {
            drop_interpreter(&mut trace.addresses, &named, &symbols);
        }
        let mut profile = Profile::new(Sampler::Perf, settings, &recording, &mut symbols);
        if let Some(gap) = &mut profile.missing_lines {
            gap.advice = advice.to_owned();
        }
        if_enough(profile, settings)
    }

    /// The code without a file that the perf maps name, by its number.
    fn generated_frames(&self) -> Vec<(u64, Frame)> {
        let numbers = &self.children.files.without_file;
        let mut by_process: BTreeMap<u32, BTreeMap<u64, Option<Frame>>> = BTreeMap::new();
        for &(pid, address) in numbers.keys() {
            by_process.entry(pid).or_default().insert(address, None);
        }
        let mut named = Vec::new();
        for (pid, mut frames) in by_process {
            let map = perf_map::path_of(pid, self.began).and_then(|path| fs::read(path).ok());
            perf_map::look_up(&String::from_utf8_lossy(&map.unwrap_or_default()), &mut frames);
            for (address, frame) in frames {
                named.extend(frame.map(|frame| (numbers[&(pid, address)], frame)));
            }
        }
        named
    }
}

/// A Python function's own code only calls the interpreter, so what the interpreter then does is that
/// function's work. This cuts it from the tip of a stack, unless it leads to native code of the user's.
fn drop_interpreter(addresses: &mut Vec<u64>, named: &BTreeSet<u64>, symbols: &Symbols) {
    let Some(function) = addresses.iter().position(|address| named.contains(address)) else {
        return;
    };
    let tip = Vec::from_iter(addresses[..function].iter().filter_map(|&at| symbols.module_at(at)));
    let is_python =
        tip.last().is_some_and(|it| Runtime::of_file(&it.path) == Some(Runtime::Python));
    if is_python && tip.iter().all(|module| !module.is_program) {
        addresses.drain(..function);
    }
}

/// The CPU time that one sample stands for.
pub fn sample_period_ns(settings: &Settings) -> f64 {
    1e9 / by_events::frequency_hz(settings) as f64
}

#[derive(Default)]
struct Children {
    files: Files,
    spaces: HashMap<u32, AddressSpace>,
    /// A process may move to another core, whose ring is read first. So samples wait until every
    /// ring has told what was mapped before them.
    waiting: Vec<(u32, Snapshot<'static>)>,
    /// The processes that ended in this round of the rings, and in the one before.
    ended: [Vec<u32>; 2],
    stacks: Stacks,
    samples: u64,
    with_runtime: BTreeSet<u32>,
    /// By process, the samples that fell in a runtime, and not in native code of the user's own.
    in_runtimes: BTreeMap<(u32, Runtime), u64>,
}

impl Children {
    fn take(&mut self, drained: Drained) {
        match drained {
            Drained::Record(Record::Sample(sample)) => {
                if let Some(pid) = sample.pid().filter(|&pid| pid != std::process::id()) {
                    self.waiting.push((pid, Snapshot::of(sample).into_owned()));
                }
            }
            Drained::Record(Record::Mmap(mapped)) => {
                let (start, end) = (mapped.addr, mapped.addr + mapped.len);
                let mapping =
                    Mapping { start, end, offset: mapped.pgoff, path: mapped.filename_os().into() };
                let space = self.spaces.entry(mapped.pid);
                let space = space.or_insert_with(|| AddressSpace::of(mapped.pid, &mut self.files));
                space.add(mapping, &mut self.files);
                self.with_runtime.extend(space.runtime.map(|_| mapped.pid));
            }
            Drained::Record(Record::Exit(task)) if task.pid == task.tid => {
                self.ended[0].push(task.pid)
            }
            Drained::Record(_) => {}
            Drained::AllRings => self.unwind_waiting(),
        }
    }

    fn unwind_waiting(&mut self) {
        for (pid, sample) in self.waiting.drain(..) {
            let space =
                self.spaces.entry(pid).or_insert_with(|| AddressSpace::of(pid, &mut self.files));
            let addresses = space.walk(&sample, &mut self.files);
            if let (Some(runtime), Some([running, ..])) = (space.runtime, addresses.as_deref())
                && !self.files.is_own_code(*running)
            {
                *self.in_runtimes.entry((pid, runtime)).or_default() += 1;
                self.with_runtime.insert(pid);
            }
            self.samples += 1;
            self.stacks.add(&sample, addresses);
        }
        for pid in self.ended[1].drain(..) {
            self.spaces.remove(&pid);
        }
        self.ended.reverse();
    }
}
