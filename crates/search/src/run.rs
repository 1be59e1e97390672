//! One solve in progress: its settings, and what is left of its budget.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::observer::StandardClock;
use crate::{Budget, Footprint, Limit, MAX_THREADS, Meter, Observer};

/// How to solve, as opposed to what. The default is seed 0 on one thread with no limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    budget: Budget,
    seed: u64,
    threads: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { budget: Budget::default(), seed: 0, threads: 1 }
    }
}

impl Settings {
    /// Sets the limits.
    pub fn with_budget(self, budget: Budget) -> Self {
        Self { budget, ..self }
    }

    /// Sets the seed, which varies tie-breaks only.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the threads that a threaded solver may use, held to `1..=MAX_THREADS`.
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads: threads.clamp(1, MAX_THREADS), ..self }
    }
}

/// One solve. Its timeout counts from its creation, and all the solver's threads share it.
pub struct Run<'a> {
    settings: Settings,
    observer: &'a dyn Observer,
    deadline_ns: Option<u64>,
    nodes_left: AtomicU64,
    stopped: AtomicBool,
    limit_hit: OnceLock<Limit>,
}

impl<'a> Run<'a> {
    /// Starts a run on the standard library's clock.
    pub fn new(settings: Settings) -> Self {
        Self::observed(settings, &StandardClock)
    }

    /// Starts a run that takes its time from `observer` and reports to it.
    #[inline]
    pub fn observed(settings: Settings, observer: &'a dyn Observer) -> Self {
        let deadline_ns = settings.budget.timeout.map(|timeout| {
            observer.now_ns().saturating_add(timeout.as_nanos().try_into().unwrap_or(u64::MAX))
        });
        Self {
            settings,
            observer,
            deadline_ns,
            nodes_left: AtomicU64::new(settings.budget.max_nodes.unwrap_or(u64::MAX)),
            stopped: AtomicBool::new(false),
            limit_hit: OnceLock::new(),
        }
    }

    /// The seed for tie-breaks. With 0, ties go in ascending order.
    pub fn seed(&self) -> u64 {
        self.settings.seed
    }

    /// How many threads the solver may use.
    pub fn threads(&self) -> usize {
        self.settings.threads
    }

    /// A node counter for one thread. Each thread keeps one for the whole solve.
    pub fn meter(&self) -> Meter<'_> {
        Meter::new(self)
    }

    /// Marks the end of table building, which per-node figures leave out.
    #[inline]
    pub fn setup_done(&self, footprint: Footprint) {
        self.observer.setup_done(footprint);
    }

    /// Says that `done` of `steps` steps are behind the solver, for whoever shows progress.
    pub fn progress(&self, done: u64, steps: u64) {
        self.observer.progress(done, steps);
    }

    /// Makes the other threads' meters run dry, once one thread has the answer.
    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    /// Whether work that places no nodes, such as building a table, should end now.
    /// This reads the clock if there is a timeout, so ask every few microseconds at most.
    pub fn should_stop(&self) -> bool {
        match self.deadline_ns {
            Some(_) => self.should_stop_at(self.observer.now_ns()),
            None => self.stopped.load(Relaxed),
        }
    }

    /// The limit that cut this run short, if one did.
    #[inline]
    pub fn limit_hit(&self) -> Option<Limit> {
        self.limit_hit.get().copied()
    }

    pub(crate) fn observer(&self) -> &dyn Observer {
        self.observer
    }

    /// Whether anything but the node limit can end this run.
    pub(crate) fn needs_polling(&self) -> bool {
        self.deadline_ns.is_some() || self.threads() > 1
    }

    pub(crate) fn should_stop_at(&self, now_ns: u64) -> bool {
        let late = self.deadline_ns.is_some_and(|deadline| now_ns >= deadline);
        if late {
            self.limit_hit.get_or_init(|| Limit::Time);
        }
        late || self.stopped.load(Relaxed)
    }

    /// Takes up to `wanted` nodes from the shared budget.
    pub(crate) fn draw_nodes(&self, wanted: u64) -> u64 {
        if self.settings.budget.max_nodes.is_none() {
            return wanted;
        }
        let take = |left: u64| Some(left.saturating_sub(wanted));
        let (Ok(left) | Err(left)) = self.nodes_left.fetch_update(Relaxed, Relaxed, take);
        if left == 0 {
            self.limit_hit.get_or_init(|| Limit::Nodes);
        }
        left.min(wanted)
    }
}
