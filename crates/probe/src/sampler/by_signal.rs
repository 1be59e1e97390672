//! Sampling with pprof, which unwinds inside a timer signal and so needs no permission.
//!
//! pprof merges samples that lie in the same functions and keeps the addresses of the first. Those
//! addresses name real frames correctly, and say nothing about lines or inlined frames.

use std::sync::{Mutex, PoisonError};

use super::symbols::Symbols;
use super::{Settings, Trace};
use crate::Gap;

/// A process has one profiling timer.
static TIMER: Mutex<()> = Mutex::new(());

pub(super) fn record(
    settings: &Settings,
    symbols: &mut Symbols,
    run: &mut dyn FnMut(),
) -> Result<Vec<Trace>, Gap> {
    let failed = |error| {
        Gap::new(format!("pprof failed: {error}"), "see that TMPDIR names a writable folder")
    };
    let _timer = TIMER.lock().unwrap_or_else(PoisonError::into_inner);
    let guard = pprof::ProfilerGuardBuilder::default()
        .frequency(settings.bounded_frequency_hz() as i32)
        // Unwinding from inside the unwinder can deadlock.
        .blocklist(&["libgcc"])
        .build()
        .map_err(failed)?;
    run();
    let report = guard.report().build_unresolved().map_err(failed)?;
    drop(guard);

    let traces = report.data.iter().map(|(stack, &samples)| {
        let addresses: Vec<_> = stack.frames.iter().map(|frame| frame.ip() as u64).collect();
        let handler = addresses
            .iter()
            .position(|&address| symbols.real_frame(address).name.full == "perf_signal_handler")
            .ok_or_else(Symbols::stripped)?;
        // Under the handler lie the kernel's trampoline, the running instruction and its callers.
        let interrupted = addresses.iter().skip(handler + 2).filter(|&&address| address != 0);
        let addresses = interrupted.enumerate().map(|(depth, at)| at - u64::from(depth > 0));
        Ok(Trace { addresses: addresses.collect(), samples: samples as u64 })
    });
    traces.collect()
}
