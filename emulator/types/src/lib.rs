//! The types crate.
