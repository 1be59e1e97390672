//! Sampling another program. A child inherits perf events, and `/proc` tells where its code is.

use std::collections::HashMap;
use std::fs::{self, File};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Instant;

use object::{Object, ObjectSegment, ReadCache};
use perf_event::data::Sample;

use super::recording::Stacks;
use super::symbols::{Module, Symbols};
use super::{Profile, ProfileError, Sampler, Settings, by_events, if_enough};
use crate::Gap;

/// The busiest process may leave this much of the samples to others without a warning.
const ELSEWHERE_PERCENT: u64 = 5;

struct Child {
    modules: Vec<Module>,
    stacks: Stacks,
    samples: u64,
}

/// Calls `work` until it breaks or the duration has passed, and samples the busiest process that
/// it started, on all its threads. The first call is not sampled: it should start that process and
/// let it load its libraries.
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
    let (own_pid, mut children) = (std::process::id(), HashMap::new());
    let take = |sample: &Sample| {
        let Some(pid) = sample.pid().filter(|&pid| pid != own_pid) else { return };
        let child = children.entry(pid).or_insert_with(|| {
            let modules = modules_of(pid);
            Child { stacks: Stacks::new(&modules), modules, samples: 0 }
        });
        child.stacks.add(sample);
        child.samples += 1;
    };
    let coverage = by_events::sample(settings, prepare, take)?;

    let all_samples: u64 = children.values().map(|child| child.samples).sum();
    let Some(busiest) = children.into_values().max_by_key(|child| child.samples) else {
        return if_enough(Profile::default(), settings);
    };
    let elsewhere = 100 * (all_samples - busiest.samples) / all_samples;
    let recording = busiest.stacks.into_recording(coverage.lost_samples);
    let mut profile =
        Profile::new(Sampler::Perf, settings, &recording, &mut Symbols::new(busiest.modules));
    profile.blind_spot = (elsewhere > ELSEWHERE_PERCENT).then(|| {
        let cause = format!("{elsewhere}% of the samples fell in other processes and are left out");
        Gap::new(cause, "see them all with perf record")
    });
    if let Some(gap) = &mut profile.missing_lines {
        gap.advice = "compile it with -g, or for an interpreter use its own profiler".to_owned();
    }
    if_enough(profile, settings)
}

fn modules_of(pid: u32) -> Vec<Module> {
    let program = fs::read_link(format!("/proc/{pid}/exe")).unwrap_or_default();
    let maps = fs::read_to_string(format!("/proc/{pid}/maps")).unwrap_or_default();
    let module = |mapping: Mapping| {
        let (bias, is_program) = (mapping.bias()?, mapping.path == program);
        Some(Module::new(mapping.path, bias, mapping.start..mapping.end, is_program))
    };
    maps.lines().filter_map(Mapping::of_code).filter_map(module).collect()
}

/// A line of `/proc/PID/maps`.
#[derive(Debug, PartialEq)]
struct Mapping {
    start: u64,
    end: u64,
    offset: u64,
    path: PathBuf,
}

impl Mapping {
    /// `None` unless the line maps a file as code.
    fn of_code(line: &str) -> Option<Self> {
        let hex = |digits| u64::from_str_radix(digits, 16).ok();
        let mut fields = line.split(' ');
        let (start, end) = fields.next()?.split_once('-')?;
        fields.next().filter(|permissions| permissions.contains('x'))?;
        let (offset, path) = (hex(fields.next()?)?, line[line.find('/')?..].into());
        Some(Self { start: hex(start)?, end: hex(end)?, offset, path })
    }

    /// What loading added to the addresses in the file.
    fn bias(&self) -> Option<u64> {
        let data = ReadCache::new(File::open(&self.path).ok()?);
        let file = object::File::parse(&data).ok()?;
        // Neighbouring segments can share a page of the file, so only code will do.
        let code = file.segments().find(|segment| {
            let (offset, bytes) = segment.file_range();
            segment.permissions().executable() && self.offset < offset + bytes
        })?;
        (self.start + code.file_range().0).checked_sub(self.offset + code.address())
    }
}

#[cfg(test)]
mod tests {
    use super::Mapping;

    #[test]
    fn only_files_mapped_as_code_are_modules() {
        let code = Mapping::of_code("5000-7000 r-xp 00001000 fe:01 42     /my solvers/a.out");
        let path = "/my solvers/a.out".into();
        assert_eq!(code, Some(Mapping { start: 0x5000, end: 0x7000, offset: 0x1000, path }));
        assert_eq!(Mapping::of_code("7000-8000 rw-p 00003000 fe:01 42     /a.out"), None);
        assert_eq!(Mapping::of_code("9000-a000 r-xp 00000000 00:00 0      [vdso]"), None);
    }
}
