//! Functions, and the triggers and rules that run by themselves.

pub(crate) mod event_trigger;
pub(super) mod function;
pub(super) mod rule;
pub(super) mod trigger;
