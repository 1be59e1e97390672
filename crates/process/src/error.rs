//! The three ways in which the lab can fail, which map to exit statuses.

use std::fmt::Display;

use tourlab_records::RecordError;

/// Why the lab could not do what was asked. A solver's own faults are rows, not errors.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The user's flags or files cannot be used.
    #[error("{0}")]
    BadInput(String),
    /// Something else went wrong.
    #[error("{0}")]
    Failure(String),
    /// The user asked to stop.
    #[error("interrupted")]
    Interrupted,
}

/// The lab's result type.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Bad input, for this reason.
    pub fn bad_input(cause: impl Display) -> Self {
        Self::BadInput(cause.to_string())
    }

    /// A failure, for this reason.
    pub fn failure(cause: impl Display) -> Self {
        Self::Failure(cause.to_string())
    }

    /// The same error, with the file or flag that it concerns in front.
    pub fn within(self, place: impl Display) -> Self {
        match self {
            Self::BadInput(cause) => Self::BadInput(format!("{place}: {cause}")),
            Self::Failure(cause) => Self::Failure(format!("{place}: {cause}")),
            Self::Interrupted => Self::Interrupted,
        }
    }
}

impl From<RecordError> for Error {
    fn from(error: RecordError) -> Self {
        match error {
            RecordError::BadInput(cause) => Self::BadInput(cause),
            other => Self::failure(other),
        }
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::failure(error)
    }
}
