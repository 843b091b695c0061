//! Who may do what: roles, grants and policies.

pub(super) mod grant;
pub(super) mod membership;
pub(super) mod policy;
pub(super) mod role;
pub(super) mod setting;
