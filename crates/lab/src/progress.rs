//! How the lab tells its caller what it is doing.

/// Hears of the lab's work as it goes. `()` hears nothing.
pub trait Progress: Sync {
    /// A stage of `steps` steps begins; 0 means that their number is not known.
    fn stage(&self, _name: &str, _steps: usize) {}

    /// A step of the present stage is done.
    fn step(&self, _what: &str) {}
}

impl Progress for () {}
