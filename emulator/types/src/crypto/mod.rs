//! Digests, pgcrypto and UUID generation.

use crate::registry::Registry;

pub(crate) fn register(r: &mut Registry) {}
