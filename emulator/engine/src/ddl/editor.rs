//! What DDL needs of its session.

use std::sync::Arc;

use emulator_types::Result;

use super::routine::event_trigger::DdlEvent;
use crate::catalog::Catalog;
use crate::plpgsql::Host;

/// A [`Host`], since DDL runs functions, that can also change the catalog.
pub(crate) trait Editor: Host {
    /// The transaction's own catalog. Others see the changes once it commits.
    fn catalog_mut(&mut self) -> &mut Catalog;
    /// The name of the session's schema for temporary objects. DDL creates it on first use.
    fn temp_schema_name(&self) -> String;
    /// Runs an extension's script as part of the running statement.
    fn run_extension_script(&mut self, script: &str) -> Result<()>;
    /// Fails unless the current role may store a setting with a role, a function or the database.
    fn check_may_store(&self, setting: &str, value: Option<&str>) -> Result<()>;
    /// Fails in a transaction block or a function.
    fn require_own_transaction(&self, command: &str) -> Result<()>;
    /// The statement that the running event trigger is about.
    fn ddl_event(&mut self) -> &mut Option<Arc<DdlEvent>>;
}
