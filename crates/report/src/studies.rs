//! The report of a set of studies.
