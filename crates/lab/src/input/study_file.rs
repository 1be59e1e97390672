//! Studies as TOML.
