//! How much a search may spend before it gives up.

use std::time::Duration;

/// Limits on one solve. The default has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Budget {
    /// The most nodes that all threads together may place.
    pub max_nodes: Option<u64>,
    /// The longest the solve may take, set-up included.
    pub timeout: Option<Duration>,
}

impl Budget {
    /// A limit on nodes alone.
    pub const fn nodes(max_nodes: u64) -> Self {
        Self { max_nodes: Some(max_nodes), timeout: None }
    }

    /// A limit on time alone.
    pub const fn time(timeout: Duration) -> Self {
        Self { max_nodes: None, timeout: Some(timeout) }
    }
}

/// The part of a [`Budget`] that ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// [`Budget::max_nodes`].
    Nodes,
    /// [`Budget::timeout`].
    Time,
}
