//! What every driver is given, and what it must do.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use tourlab_builds::Variables;
use tourlab_process::{Fault, Process};
use tourlab_protocol::{Measure, Request};

use crate::fresh_copy::FreshCopy;
use crate::outsider::ALLOWED_FOR_START;
use crate::rehearsal::Rehearsal;
use crate::{Case, Contender, Trial};

/// How long past its timeout a solver may take to reply: time to read, check and print.
const GRACE: Duration = Duration::from_secs(2);
/// Callgrind is slow, and its runs have no timeout of their own.
pub(super) const PATIENCE_WITH_WRAPPER: Duration = Duration::from_secs(300);
/// Python reads the seed of its string hashes from this variable, and draws one if it is not set.
const HASH_SEED: &str = "PYTHONHASHSEED";

/// The way to run one kind of program.
pub(super) trait Driver: Send {
    fn abilities(&self, rehearsal: &Rehearsal) -> Abilities;

    /// Whether the program repeats a quick solve by itself. Any other is asked again and again.
    fn makes_batches(&self) -> bool {
        false
    }

    /// Starts its process, unless that is running.
    fn start(&mut self, setting: &Setting) -> Result<&mut Process, Fault>;

    /// Whether its program starts as it should.
    fn can_start(&mut self, setting: &Setting) -> bool {
        self.start(setting).is_ok()
    }

    /// Begins `request`, or lets it go on from its last pause.
    fn take_turn(
        &mut self,
        setting: &Setting,
        case: &Case,
        request: &Request,
        rehearsal: &Rehearsal,
    ) -> Result<Turn, Fault>;

    /// Gives up its process, so that the next request starts another.
    fn take_process(&mut self) -> Option<Process>;
}

/// What a solver can do, which decides how it can be timed against another.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Abilities {
    /// Whether it can stop in the middle of a search that counts its nodes, and let another run.
    pub can_pause: bool,
    /// Whether it can run while another program does, without their files getting in each other's way.
    pub can_overlap: bool,
    /// Whether one process makes many solves, so that the first warms it up for the others.
    pub stays_running: bool,
    /// Whether it decides by itself how many solves to make, and makes them all in one turn. The size of a
    /// batch then says how many times as long as usual it is to go on.
    pub sizes_own_batch: bool,
    /// Whether it leaves no file, so that it can also run while its own side runs another case.
    pub leaves_nothing: bool,
}

impl Abilities {
    /// Those that a rehearsal shows, and no others.
    pub(super) fn by_files_of(rehearsal: &Rehearsal) -> Self {
        Self {
            can_overlap: rehearsal.keeps_to_itself,
            leaves_nothing: rehearsal.keeps_to_itself
                && rehearsal.leftovers.is_empty()
                && rehearsal.temporary_files.is_empty(),
            ..Self::default()
        }
    }
}

/// What a solver did with its turn.
pub(crate) enum Turn {
    Paused,
    Done(Box<Trial>),
}

/// Who is run, and where.
pub(super) struct Setting<'a> {
    pub contender: &'a Contender<'a>,
    pub cores: &'a [usize],
    pub wrapper: Vec<OsString>,
    pub copy: Option<&'a FreshCopy>,
    pub hash_seed: Option<u32>,
}

impl Setting<'_> {
    /// The variables with which the solver runs. A hash seed that the user has set is kept.
    pub fn variables(&self) -> Variables {
        let mut variables = self.contender.variables();
        if let Some(seed) = self.hash_seed.filter(|_| std::env::var_os(HASH_SEED).is_none()) {
            variables.set(HASH_SEED, Some(Path::new(&seed.to_string())));
        }
        variables
    }

    /// How long to wait before calling the solver hung. A solve without a timeout may take any time.
    pub fn patience(&self, request: &Request, is_starting: bool) -> Option<Duration> {
        if !self.wrapper.is_empty() {
            return Some(PATIENCE_WITH_WRAPPER);
        }
        let sampling = match &request.measure {
            // Reading debug information comes on top of the sampling.
            Some(Measure::Profile { settings }) => {
                settings.duration.saturating_mul(2) + Duration::from_secs(60)
            }
            _ => Duration::ZERO,
        };
        let grace = if is_starting { ALLOWED_FOR_START } else { GRACE };
        // An audit solves once more than it times.
        request.budget().timeout?.checked_mul(2)?.checked_add(grace + sampling)
    }

    /// The one core on which `request` is timed, if it is. Time that the solver then spends waiting for
    /// that core is another program's, and is not charged to it.
    pub fn only_core(&self, request: &Request) -> Option<usize> {
        let &[core] = self.cores else { return None };
        (request.threads() == 1 && !is_counting(request) && self.wrapper.is_empty()).then_some(core)
    }
}

/// Whether `request` is for counts or a profile, and not for a time.
pub(super) fn is_counting(request: &Request) -> bool {
    !matches!(
        request.measure,
        None | Some(Measure::Audited { .. } | Measure::Batch { .. } | Measure::PeakMemory)
    )
}

pub(super) fn cannot_start(cause: std::io::Error) -> Fault {
    Fault::Broke(format!("could not start: {cause}"))
}
