//! What objects of every kind share: names, owners, comments, dependencies and dropping.

pub(crate) mod address;
pub(super) mod alter_object;
pub(super) mod comment;
pub(crate) mod dependency;
pub(super) mod drop;
pub(crate) mod naming;
pub(super) mod part;
pub(super) mod permission;
pub(crate) mod resolve;
