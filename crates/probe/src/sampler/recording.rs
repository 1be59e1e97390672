//! Samples as they were taken, before any address has a name.

use std::borrow::Cow;
use std::collections::HashMap;

use perf_event::data::Sample;

use super::symbols::Module;
use super::unwind::Unwinder;
use crate::Gap;

/// The registers and the top of the stack that the kernel copied for one sample.
pub(super) struct Snapshot<'a> {
    registers: Cow<'a, [u64]>,
    stack: Cow<'a, [u8]>,
}

impl<'a> Snapshot<'a> {
    pub fn of(sample: &'a Sample) -> Self {
        let registers = sample.regs_user().map(|at| Cow::from(&*at.regs)).unwrap_or_default();
        Self { registers, stack: sample.stack_user().unwrap_or_default().into() }
    }

    pub fn into_owned(self) -> Snapshot<'static> {
        Snapshot {
            registers: self.registers.into_owned().into(),
            stack: self.stack.into_owned().into(),
        }
    }

    pub fn walk(&self, unwinder: &mut Unwinder) -> Option<Vec<u64>> {
        unwinder.walk(&self.registers, &self.stack)
    }
}

/// One process's perf samples, unwound as they come.
pub(super) struct Stacks {
    unwinder: Unwinder,
    by_addresses: HashMap<Vec<u64>, u64>,
    unreadable: u64,
}

impl Stacks {
    pub fn new(modules: &[Module]) -> Self {
        Self { unwinder: Unwinder::new(modules), by_addresses: HashMap::new(), unreadable: 0 }
    }

    pub fn add(&mut self, sample: &Snapshot) {
        match sample.walk(&mut self.unwinder) {
            Some(addresses) => *self.by_addresses.entry(addresses).or_default() += 1,
            None => self.unreadable += 1,
        }
    }

    pub fn into_recording(self, lost_samples: u64) -> Recording {
        let trace = |(addresses, samples)| Trace { addresses, samples };
        let traces = self.by_addresses.into_iter().map(trace).collect();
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
