//! Sampling other programs. A child inherits perf events, and the kernel reports what code it maps.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::time::Instant;

use perf_event::data::Record;

use super::by_events::{self, Drained};
use super::mappings::{AddressSpace, Files, Mapping};
use super::recording::{Snapshot, Stacks};
use super::symbols::Symbols;
use super::{Profile, ProfileError, Sampler, Settings, if_enough};
use crate::Gap;

/// Calls `work` until it breaks or the duration has passed, and samples all the processes that it
/// starts, however short their lives. The first call is not sampled, so that it can warm them up.
pub fn profile_child(
    settings: &Settings,
    work: &mut dyn FnMut() -> ControlFlow<()>,
) -> Result<Profile, ProfileError> {
    if settings.sampler == Sampler::Pprof {
        return Err(Gap::new("pprof cannot sample another program", "use the perf sampler").into());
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
    let mut children = Children::default();
    let coverage = by_events::sample(settings, prepare, |drained| children.take(drained))?;

    let recording = children.stacks.into_recording(coverage.lost_samples);
    let mut symbols = Symbols::new(children.files.into_modules());
    let mut profile = Profile::new(Sampler::Perf, settings, &recording, &mut symbols);
    if let Some(gap) = &mut profile.missing_lines {
        gap.advice = "compile it with -g, or for an interpreter use its own profiler".to_owned();
    }
    if_enough(profile, settings)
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
            self.stacks.add(&sample, space.walk(&sample));
        }
        for pid in self.ended[1].drain(..) {
            self.spaces.remove(&pid);
        }
        self.ended.reverse();
    }
}
