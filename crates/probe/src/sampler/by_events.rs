//! Sampling with perf events: the kernel copies the registers and the top of the stack into a
//! ring, and a thread of ours unwinds the copies as they come.

use std::io;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use perf_event::data::Record;
use perf_event::events::Software;
use perf_event::{Builder, SampleFlag};

use super::recording::{Snapshot, Stacks};
use super::symbols::Symbols;
use super::unwind::{REGISTERS, Unwinder};
use super::{Event, Recording, Settings};
use crate::counters::pmu::KernelPmu;
use crate::system_files::SystemFiles;
use crate::{Gap, clock, counters, cpu};

const STACK_BYTES: u32 = 32 << 10;
/// Rings are locked in memory, and an ordinary user may be allowed only 512K a core.
const RING_BYTES: [usize; 4] = [4 << 20, 1 << 20, 512 << 10, 128 << 10];
const DRAIN_INTERVAL: Duration = Duration::from_millis(2);

/// A ring for each core: an event that new threads inherit can be mapped no other way.
pub(crate) struct Rings(Vec<perf_event::Sampler>);

impl Rings {
    pub fn open(settings: &Settings) -> Result<Self, Gap> {
        for ring_bytes in RING_BYTES {
            let mut rings = Vec::new();
            for core in cpu::allowed() {
                rings.push(open_on_core(settings, core)?.sampled(ring_bytes));
            }
            if let Ok(rings) = rings.into_iter().collect() {
                return Ok(Self(rings));
            }
        }
        Err(Gap::new(
            "too little memory may be locked for perf's sample buffers",
            "run `sudo sysctl kernel.perf_event_mlock_kb=2048`",
        ))
    }

    /// Passes on records until `finished` closes, and gives the number that the kernel dropped.
    fn drain(mut self, mut take: impl FnMut(Drained), finished: &Receiver<Self>) -> u64 {
        let mut lost_samples = 0;
        let mut is_running = true;
        while is_running {
            is_running =
                matches!(finished.recv_timeout(DRAIN_INTERVAL), Err(RecvTimeoutError::Timeout));
            for ring in &mut self.0 {
                while let Some(record) = ring.next_record() {
                    match record.parse_record() {
                        Ok(Record::Lost(dropped)) => lost_samples += dropped.lost,
                        Ok(record) => take(Drained::Record(&record)),
                        Err(_) => {}
                    }
                }
            }
            take(Drained::AllRings);
        }
        lost_samples
    }
}

/// What the collector hears of.
pub(super) enum Drained<'a> {
    Record(&'a Record<'a>),
    /// Each ring has been emptied once more. Between rings, records are not in the order of time.
    AllRings,
}

/// What is known of a spell of sampling besides its samples.
pub(super) struct Coverage {
    pub lost_samples: u64,
    /// What this process used, less the collecting.
    own_cpu_ns: Option<u64>,
}

/// Samples this process. Fails only before it has called `run`.
pub(super) fn record(
    settings: &Settings,
    symbols: &Symbols,
    run: &mut dyn FnMut(),
) -> Result<Recording, Gap> {
    let (mut stacks, mut unwinder) = (Stacks::default(), Unwinder::new(&symbols.modules));
    let take = |drained: Drained| {
        if let Drained::Record(Record::Sample(sample)) = drained {
            let sample = Snapshot::of(sample);
            stacks.add(&sample, sample.walk(&mut unwinder, &|_| false));
        }
    };
    let coverage = sample(settings, || run, take)?;
    let cpu_ns = coverage.own_cpu_ns.filter(|_| settings.event == Event::TaskClock);
    let samples_due = cpu_ns.map_or(0, |ns| ns / (1_000_000_000 / frequency_hz(settings)));
    Ok(Recording { samples_due, ..stacks.into_recording(coverage.lost_samples) })
}

/// Samples the work that `prepare` returns, and every thread and process that either has started.
pub(super) fn sample<Work: FnOnce()>(
    settings: &Settings,
    prepare: impl FnOnce() -> Work,
    take: impl FnMut(Drained) + Send,
) -> Result<Coverage, Gap> {
    std::thread::scope(|scope| {
        // The collector starts before the events exist, so that it does not inherit them. It gets
        // the rings through the channel, and stops when that closes, even if the work panics.
        let (sender, receiver) = mpsc::channel::<Rings>();
        let collect = move || {
            let lost_samples = receiver.recv().map_or(0, |rings| rings.drain(take, &receiver));
            (lost_samples, clock::thread_cpu_ns())
        };
        let collector =
            std::thread::Builder::new().spawn_scoped(scope, collect).map_err(|error| {
                Gap::new(format!("no thread could be started: {error}"), "raise `ulimit -u`")
            })?;
        let mut rings = Rings::open(settings)?;
        // The kernel swaps the events of threads whose sets are alike, and a short-lived thread
        // would then end with this one's progress towards a sample. This makes them differ.
        let _uninherited = Builder::new(Software::DUMMY).build();
        let run = prepare();
        let enabled: io::Result<()> = rings.0.iter_mut().try_for_each(|ring| ring.enable());
        enabled.map_err(|error| Gap::of_perf_error(&error))?;
        let start_cpu_ns = clock::process_cpu_ns();
        if sender.send(rings).is_ok() {
            run();
        }
        drop(sender);
        let (lost_samples, collector_cpu_ns) =
            collector.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        let own_cpu_ns = || clock::process_cpu_ns()?.checked_sub(start_cpu_ns? + collector_cpu_ns?);
        Ok(Coverage { lost_samples, own_cpu_ns: own_cpu_ns() })
    })
}

pub(super) fn frequency_hz(settings: &Settings) -> u64 {
    let allowed_hz = SystemFiles::real().number("proc/sys/kernel/perf_event_max_sample_rate");
    settings.bounded_frequency_hz().min(allowed_hz.unwrap_or(u64::MAX)).max(1)
}

fn open_on_core(settings: &Settings, core: usize) -> Result<perf_event::Counter, Gap> {
    let open = |mut builder: Builder| {
        builder
            .one_cpu(core)
            .inherit(true)
            .mmap(true)
            .exclude_kernel(true)
            .sample_frequency(frequency_hz(settings))
            .sample(SampleFlag::TID | SampleFlag::PERIOD)
            .sample(SampleFlag::REGS_USER | SampleFlag::STACK_USER)
            .sample_regs_user(REGISTERS)
            .sample_stack_user(STACK_BYTES)
            .build()
    };
    let Some(event) = settings.event.on_pmu() else {
        return open(Builder::new(Software::TASK_CLOCK))
            .map_err(|error| Gap::of_perf_error(&error));
    };
    if let Some(gap) = counters::distrust_of(event) {
        return Err(gap);
    }
    // On a hybrid processor, only the PMU of this core's type accepts it.
    let mut outcome = Err(io::Error::from_raw_os_error(libc::ENOENT));
    for pmu in KernelPmu::all(&SystemFiles::real()) {
        outcome = outcome.or_else(|_| open(pmu.builder(event)?));
    }
    outcome.map_err(|error| match error.raw_os_error() {
        Some(libc::ENOENT | libc::EINVAL | libc::EOPNOTSUPP | libc::ENODEV | libc::ENXIO) => {
            Gap::new(
                format!("this machine has no PMU that can sample {}", settings.event),
                "sample task-clock, or simulate misses by source line with a cache model",
            )
        }
        _ => Gap::of_perf_error(&error),
    })
}
