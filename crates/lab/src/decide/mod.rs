//! The gate's decisions: measurements in, findings out, and which measurement is wanted next.
//!
//! Nothing here knows of processes, files, clocks or sentences, so it is all tested on plain numbers.

pub(crate) mod acceptance;
pub(crate) mod checked;
mod estimates;
pub(crate) mod findings;
pub(crate) mod first_solves;
pub(crate) mod interrupts;
pub(crate) mod memory;
pub(crate) mod plan;
pub(crate) mod sampling;
pub(crate) mod set;
pub(crate) mod success;
pub(crate) mod timing;
