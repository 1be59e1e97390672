//! Finding where the time goes, by repeating some work and sampling the stacks of all its threads.

mod by_signal;
mod names;
mod profile;
mod settings;
mod stacks;
mod symbols;

pub use profile::{HotInstruction, HotLine, Profile, Stack};
pub use settings::{Event, Sampler, Settings};

use crate::{Gap, clock};
use symbols::Symbols;

/// Why there is no profile.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ProfileError {
    /// Shares drawn from so few samples would be noise.
    #[error("only {samples} samples were taken and {needed} are needed; profile for longer")]
    TooFewSamples {
        /// How many were taken.
        samples: u64,
        /// [`Settings::min_samples`].
        needed: u64,
    },
    /// The sampler or event cannot be used here.
    #[error(transparent)]
    Unavailable(#[from] Gap),
}

/// Runs `work` again and again, at least once, until the duration has passed, and samples it and
/// the threads that it starts.
pub fn profile(settings: &Settings, work: &mut dyn FnMut()) -> Result<Profile, ProfileError> {
    let mut symbols = Symbols::of_this_process();
    if settings.event != Event::TaskClock || settings.sampler == Sampler::Perf {
        return Err(Gap::new("only pprof's CPU time can be sampled", "choose that").into());
    }
    let traces = by_signal::record(settings, &mut symbols, &mut || repeat(settings, work))?;
    let profile = Profile::new(Sampler::Pprof, settings, &traces, &mut symbols);
    let needed = settings.min_samples.max(1);
    if profile.samples < needed {
        return Err(ProfileError::TooFewSamples { samples: profile.samples, needed });
    }
    Ok(profile)
}

/// The name of [`repeat`]. It and its callers are cut from every stack.
const OWN_FRAME: &str = "tourlab_probe::sampler::repeat";

#[inline(never)]
fn repeat(settings: &Settings, work: &mut dyn FnMut()) {
    // Hidden from the optimiser, so that the work is not inlined into a frame that is cut.
    let work = std::hint::black_box(work);
    let start_ns = clock::now_ns();
    work();
    while u128::from(clock::now_ns() - start_ns) < settings.duration.as_nanos() {
        work();
    }
}

/// A sampled stack, innermost first. Each address lies within the running or calling instruction.
struct Trace {
    addresses: Vec<u64>,
    samples: u64,
}
