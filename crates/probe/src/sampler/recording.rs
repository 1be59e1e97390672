//! Samples as they were taken, before any address has a name.

use std::borrow::Cow;
use std::collections::BTreeMap;

use perf_event::data::Sample;

use super::unwind::Unwinder;
use crate::Gap;

/// The registers and the top of the stack that the kernel copied for one sample.
pub(super) struct Snapshot<'a> {
    registers: Cow<'a, [u64]>,
    stack: Cow<'a, [u8]>,
    /// How many events passed since the sample before.
    period: u64,
}

impl<'a> Snapshot<'a> {
    pub fn of(sample: &'a Sample) -> Self {
        let registers = sample.regs_user().map(|at| Cow::from(&*at.regs)).unwrap_or_default();
        let stack = sample.stack_user().unwrap_or_default().into();
        Self { registers, stack, period: sample.period().unwrap_or(1) }
    }

    pub fn into_owned(self) -> Snapshot<'static> {
        Snapshot {
            registers: self.registers.into_owned().into(),
            stack: self.stack.into_owned().into(),
            period: self.period,
        }
    }

    pub fn walk(
        &self,
        unwinder: &mut Unwinder,
        is_trampoline: &dyn Fn(u64) -> bool,
    ) -> Option<Vec<u64>> {
        unwinder.walk(&self.registers, &self.stack, is_trampoline)
    }
}

/// Unwound samples, each weighed by the events that it stands for.
///
/// The kernel keeps the rate of samples steady by varying the number of events between them. Were
/// all samples to weigh the same, a profile of cache misses would drift towards one of time.
#[derive(Default)]
pub(super) struct Stacks {
    /// By addresses, outermost first, so that the stacks of one function lie together.
    events: BTreeMap<Vec<u64>, u64>,
    samples: u64,
    unreadable: u64,
}

impl Stacks {
    /// Adds a sample whose stack has these `addresses`, if it could be unwound.
    pub fn add(&mut self, sample: &Snapshot, addresses: Option<Vec<u64>>) {
        let Some(mut addresses) = addresses else {
            self.unreadable += 1;
            return;
        };
        addresses.reverse();
        *self.events.entry(addresses).or_default() += sample.period;
        self.samples += 1;
    }

    /// Shares the samples out among the stacks by their events. It is the running total that is
    /// rounded, so the errors of neighbours cancel and the sum stays.
    pub fn into_recording(self, lost_samples: u64) -> Recording {
        let samples_per_event = self.samples as f64 / self.events.values().sum::<u64>() as f64;
        let (mut traces, mut events_so_far, mut samples_so_far) = (Vec::new(), 0, 0);
        for (mut addresses, events) in self.events {
            events_so_far += events;
            let samples =
                (events_so_far as f64 * samples_per_event).round() as u64 - samples_so_far;
            samples_so_far += samples;
            addresses.reverse();
            traces.extend((samples > 0).then_some(Trace { addresses, samples }));
        }
        Recording { traces, lost_samples: lost_samples + self.unreadable, samples_due: 0 }
    }
}

/// A sampled stack, innermost first. Each address lies within the running or calling instruction.
pub(super) struct Trace {
    pub addresses: Vec<u64>,
    pub samples: u64,
}

#[derive(Default)]
pub(super) struct Recording {
    pub traces: Vec<Trace>,
    pub lost_samples: u64,
    /// How many samples the work's CPU time should have given, or 0 if that is not known.
    pub samples_due: u64,
}

impl Recording {
    pub fn samples(&self) -> u64 {
        self.traces.iter().map(|trace| trace.samples).sum()
    }

    /// Says so if the samples cover less than `wanted_percent` of the CPU time. Perf events miss
    /// the kernel, and any thread that ends before its first sample is due.
    pub fn blind_spot(&self, wanted_percent: u64) -> Option<Gap> {
        const TOO_FEW_TO_TELL: u64 = 50;
        let percent = 100 * (self.samples() + self.lost_samples) / self.samples_due.max(1);
        (self.samples_due > TOO_FEW_TO_TELL && percent < wanted_percent).then(|| {
            Gap::new(
                format!(
                    "perf events saw {percent}% of the CPU time, since they miss the kernel and \
                     short-lived threads"
                ),
                "profile a larger problem or a single thread",
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn samples_weigh_by_the_events_that_they_stand_for() {
        // Two functions take the same time, and so get as many samples. One misses nine times as often.
        let mut stacks = Stacks::default();
        for (function, period) in [(1000, 900), (2000, 100)] {
            let sample = Snapshot { registers: Cow::default(), stack: Cow::default(), period };
            (0..100).for_each(|offset| stacks.add(&sample, Some(vec![function + offset, 7])));
        }
        let recording = stacks.into_recording(0);
        let of_first = recording.traces.iter().filter(|trace| trace.addresses[0] < 2000);
        assert_eq!(
            (of_first.map(|trace| trace.samples).sum::<u64>(), recording.samples()),
            (180, 200)
        );
    }
}
