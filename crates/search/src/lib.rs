//! What every tourlab solver shares, whatever its problem: a budget, a way to count nodes against
//! it, and a registry entry that turns a spec such as `hybrid:reach=hops` into a solver.
//!
//! ```
//! use tourlab_search::{Budget, Limit, Run, Settings};
//!
//! let run = Run::new(Settings::default().with_budget(Budget::nodes(1000)));
//! let mut meter = run.meter();
//! while meter.tick() {}
//! assert_eq!(meter.nodes(), 1000);
//! assert_eq!(run.limit_hit(), Some(Limit::Nodes));
//! ```

mod budget;
mod meter;
mod observer;
mod registry;
mod run;
mod spec;
mod threads;

pub use budget::{Budget, Limit};
pub use meter::Meter;
pub use observer::{Footprint, Observer};
pub use registry::{Entry, SolverInfo};
pub use run::{Run, Settings};
pub use spec::{OptionInfo, Options, SpecError, suggestion};
pub use threads::{MAX_THREADS, Tickets, map_on_threads, on_threads};
