//! Enums, composite types and domains.

pub(super) mod domain;
pub(super) mod user_type;
