//! Putting claims to the test.
