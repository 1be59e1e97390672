//! Tuning the hybrid's weights.
