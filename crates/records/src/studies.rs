//! What `tourlab study` saves.
