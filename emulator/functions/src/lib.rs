//! The functions crate.
