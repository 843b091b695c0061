//! What the binder knows of the session that it binds for.

use std::sync::Arc;

use emulator_types::{Env, Error, Result, Value};

use crate::catalog::{Catalog, Function, Oid, SearchPath};
use crate::plan::SessionFunction;

/// The catalog, and what names mean in it to one role.
pub(crate) trait Context: Env + 'static {
    /// The catalog, with the transaction's changes.
    fn catalog(&self) -> &Arc<Catalog>;

    /// `current_user`.
    fn current_role(&self) -> Oid;

    /// Reports a statement that Supabase refuses but that we tolerate in migrations and seeds (see
    /// `session/refusals.rs`). There it is recorded with its `fix`, and the statement goes on.
    /// Anywhere else it is the error.
    fn refuse(&self, error: Error, fix: &'static str) -> Result<()>;

    /// Where unqualified names are looked for.
    fn search_path(&self) -> Arc<SearchPath>;

    /// The setting `row_security`. When it is off, a query that policies would filter fails.
    fn allows_row_security(&self) -> bool;

    /// The overloads of a built-in function that needs the session.
    fn session_functions(&self, name: &str) -> &'static [&'static SessionFunction];

    /// The built-in functions of a name, as `pg_proc` lists them, whether or not they run here.
    fn listed_functions(&self, name: &str) -> Vec<Arc<Function>>;

    /// If the running trigger has a transition table of this name, the table whose rows it has.
    fn transition_relation(&self, name: &str) -> Option<Oid>;

    /// The keys of the row on which a cursor stands.
    fn current_row_keys(&self, cursor: &str) -> Result<Value>;
}
