//! INSERT, UPDATE, DELETE and MERGE.

pub(super) mod assignment;
pub(super) mod conflict;
pub(super) mod insert;
pub(super) mod merge;
pub(super) mod target;
pub(super) mod update;
