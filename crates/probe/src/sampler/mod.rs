//! Finding where the time goes, by repeating some work and sampling the stacks of all its threads.
//!
//! ```
//! use std::hint::black_box;
//! use tourlab_probe::sampler::{self, Settings};
//!
//! let mut settings = Settings::default();
//! settings.duration = std::time::Duration::from_millis(100);
//! match sampler::profile(&settings, &mut || drop(black_box(black_box(7_u64).to_string()))) {
//!     Ok(profile) => print!("{}", profile.folded()),
//!     Err(why) => eprintln!("no profile: {why}"),
//! }
//! ```

pub(crate) mod by_events;
mod by_signal;
mod child;
mod counted;
pub(crate) mod disassembly;
mod mappings;
mod perf_map;
mod profile;
mod py_spy;
mod recording;
mod repeat;
mod runtime;
mod settings;
mod signing;
mod stacks;
mod symbols;
mod unwind;
mod wide_vectors;

pub use child::{ChildSamples, sample_children, sample_period_ns};
pub use counted::profile_of_counts;
pub use disassembly::{AsmRow, Listing, disassemble};
pub use profile::{HotInstruction, HotLine, Profile, Stack};
pub use py_spy::profile_of_py_spy;
pub use runtime::Runtime;
pub use settings::{Event, Sampler, Settings};
pub use wide_vectors::{hidden_vectors, share_in_hidden_vectors};

use crate::Gap;
use recording::{Recording, Trace};
use symbols::Symbols;

/// If perf events see less of the CPU time than this, pprof tells more.
const USEFUL_PERCENT: u64 = 50;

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
/// the threads that it starts. [`Sampler::Auto`] does that twice if perf events saw too little.
pub fn profile(settings: &Settings, work: &mut dyn FnMut()) -> Result<Profile, ProfileError> {
    let mut symbols = Symbols::of_this_process();
    let run = &mut || repeat::repeat(settings.duration, work);
    let may_use_pprof = settings.sampler != Sampler::Perf && settings.event == Event::TaskClock;
    let profile = match settings.sampler {
        Sampler::Pprof if may_use_pprof => with_pprof(settings, &mut symbols, run)?,
        Sampler::Pprof => {
            let cause = format!("pprof cannot sample {}", settings.event);
            return Err(Gap::new(cause, "use the perf sampler").into());
        }
        Sampler::Auto | Sampler::Perf => match by_events::record(settings, &symbols, run) {
            Ok(recording) => match recording.blind_spot(USEFUL_PERCENT).filter(|_| may_use_pprof) {
                None => Profile::new(Sampler::Perf, settings, &recording, &mut symbols),
                fallback => Profile { fallback, ..with_pprof(settings, &mut symbols, run)? },
            },
            Err(gap) if may_use_pprof => {
                Profile { fallback: Some(gap), ..with_pprof(settings, &mut symbols, run)? }
            }
            Err(gap) => return Err(gap.into()),
        },
    };
    if_enough(profile, settings)
}

fn if_enough(profile: Profile, settings: &Settings) -> Result<Profile, ProfileError> {
    let needed = settings.min_samples.max(1);
    if profile.samples < needed {
        return Err(ProfileError::TooFewSamples { samples: profile.samples, needed });
    }
    Ok(profile)
}

fn with_pprof(
    settings: &Settings,
    symbols: &mut Symbols,
    run: &mut dyn FnMut(),
) -> Result<Profile, Gap> {
    let traces = by_signal::record(settings, symbols, run)?;
    Ok(Profile::new(
        Sampler::Pprof,
        settings,
        &Recording { traces, ..Recording::default() },
        symbols,
    ))
}
