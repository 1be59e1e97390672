//! What `tourlab tune` saves.
