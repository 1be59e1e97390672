//! How the lab tells its caller what it is doing.

/// Hears of the lab's work as it goes. `()` hears nothing.
pub trait Progress: Sync {
    /// A stage of `steps` steps begins; 0 means that their number is not known.
    fn stage(&self, _name: &str, _steps: usize) {}

    /// A step of the present stage is done.
    fn step(&self, _what: &str) {}
}

impl Progress for () {}

/// Keeps the present stage on show while some part of it goes through stages of its own.
pub struct StepsOnly<'a>(pub &'a dyn Progress);

impl Progress for StepsOnly<'_> {
    fn step(&self, what: &str) {
        self.0.step(what);
    }
}
