//! A profile in which every instruction that Callgrind saw run is a sample.

use std::path::Path;

use super::recording::{Recording, Trace};
use super::symbols::{Module, Symbols};
use super::{Profile, Sampler, Settings};
use crate::callgrind::Simulation;

/// The room that each file gets in a made-up address space.
const ROOM: u64 = 1 << 40;

/// Callgrind gives no stack with a count. So each stack begins at the function that holds the
/// instruction, and goes on through those that were inlined into it. `program` is what was simulated.
pub fn profile_of_counts(simulation: &Simulation, program: &Path, cut_at: &str) -> Profile {
    let (mut modules, mut traces) = (Vec::<Module>::new(), Vec::new());
    for (file, address, samples) in simulation.executions() {
        if modules.last().is_none_or(|module| module.path != file) {
            let start = (modules.len() as u64 + 1) * ROOM;
            modules.push(Module::new(file.into(), start, start..start + ROOM, file == program));
        }
        traces
            .push(Trace { addresses: vec![modules.len() as u64 * ROOM + address % ROOM], samples });
    }
    let settings = Settings { cut_at: vec![cut_at.to_owned()], ..Settings::default() };
    let recording = Recording { traces, ..Recording::default() };
    // Like those of perf events, these addresses are exact, and so name lines and inlined functions.
    Profile::new(Sampler::Perf, &settings, &recording, &mut Symbols::new(modules))
}
