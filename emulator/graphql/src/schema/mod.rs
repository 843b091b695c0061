//! The GraphQL schema that a catalog implies for one role and search path.
//!
//! `reflect` reads what the role sees, with the `directives` in its comments and the `names` that
//! follow from them. `build` makes `types` of that, beside those that are `fixed`.

mod build;
mod directives;
mod fixed;
mod names;
mod reflect;
mod types;

use std::collections::VecDeque;
use std::sync::Arc;

use emulator_engine::Session;
use emulator_engine::catalog::Oid;
use parking_lot::Mutex;

pub use self::reflect::{Column, Routine, Table};
pub use self::types::{
    Directive, EnumValue, Field, Input, Kind, NamedType, Schema, Source, Target, TypeId, TypeRef,
};
use crate::failure::Result;

/// The catalog's version, the role, and the schemas of the search path.
type Basis = (u64, Oid, Vec<Oid>);

/// The schemas last used. Sandboxes made from one state have one catalog version, and share them.
static RECENT: Mutex<VecDeque<(Basis, Arc<Schema>)>> = Mutex::new(VecDeque::new());
const MOST_KEPT: usize = 16;

impl Schema {
    /// The schema for the session as it is now, so a migration needs no reload.
    pub fn current(session: &Session) -> Result<Arc<Self>> {
        let (version, role) = (session.catalog().version(), session.current_role());
        let basis = (version, role, session.search_path().explicit.clone());
        if let Some((_, schema)) = RECENT.lock().iter().find(|(own, _)| *own == basis) {
            return Ok(schema.clone());
        }
        let schema = Arc::new(build::schema(&reflect::read(session)?));
        let mut recent = RECENT.lock();
        recent.push_front((basis, schema.clone()));
        recent.truncate(MOST_KEPT);
        Ok(schema)
    }
}
