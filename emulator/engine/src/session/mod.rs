//! A connection: its transaction, its settings and the statements that it runs.
#![allow(unused)]

use std::sync::Arc;
use std::time::Duration;

use emulator_syntax::ast;
use emulator_types::{Env, Error, Result, SqlState, Value};

use crate::bind::SessionFunction;
use crate::catalog::{Catalog, Oid, Origin, SearchPath};
use crate::store::{Cursor, RowId, Snapshot};
use crate::{Database, Outcome, Parameters, Prepared, Row};

pub(crate) static FUNCTIONS: &[SessionFunction] = &[];

/// The level of a [`Notice`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity { Debug, Log, Info, Notice, Warning }

/// A message that does not stop the statement.
#[derive(Clone, Debug)]
pub struct Notice { pub severity: Severity, pub report: Error }

/// A failed statement of a script.
#[derive(Clone, Debug)]
pub struct ScriptError {
    pub error: Error,
    /// From 1: of the error's position if it has one, else of the statement.
    pub line: u32,
    pub statement: String,
}

/// As in the wire protocol's `ReadyForQuery`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TransactionStatus { Idle, Open, Failed }

/// One connection to a database. It implements [`Env`]. Dropping it rolls back.
pub struct Session {
    /// Refuses UPDATE and DELETE with no WHERE, as Supabase's API roles do.
    pub safeupdate: bool,
    /// Why row security or a grant refused, for the request log.
    pub notes: Vec<String>,
    /// Of the statement that is running, when it comes from a file.
    pub origin: Option<Origin>,
    /// The snapshot of the calling statement, while a stable function runs.
    pub(crate) pinned_snapshot: Option<Snapshot>,
}

impl Session {
    // Statements. They may be called from inside another statement (SPI) too.

    /// Runs one statement, parsed once for each text. Meant for fixed SQL with parameters.
    pub fn query(&mut self, sql: &str, values: &[Value]) -> Result<Outcome> { todo!() }
    /// Runs a statement of any kind. After an error, an open transaction is failed.
    pub fn run(&mut self, statement: &Prepared, values: &[Value]) -> Result<Outcome> { todo!() }
    /// As [`Self::run`], with declared types or a function's variables.
    pub fn run_with(&mut self, statement: &Prepared, parameters: Parameters) -> Result<Outcome> { todo!() }
    /// Runs a user's statements as one simple-query message does: in one transaction unless
    /// they say otherwise. Nothing is cached.
    pub fn run_batch(&mut self, sql: &str) -> Result<Vec<Outcome>> { todo!() }
    /// Runs a file as `psql` would, `COPY ... FROM stdin` included, up to the first failure.
    /// Inside an open transaction, the script's own BEGIN, COMMIT and ROLLBACK nest in it.
    pub fn run_script(&mut self, file: &str, sql: &str) -> std::result::Result<(), ScriptError> { todo!() }
    /// As [`Self::run_script`], but undoes each statement that fails and goes on.
    pub fn run_script_skipping(&mut self, file: &str, sql: &str) -> Vec<ScriptError> { todo!() }

    // Transactions.

    pub fn begin(&mut self) -> Result<()> { todo!() }
    pub fn commit(&mut self) -> Result<()> { todo!() }
    pub fn rollback(&mut self) { todo!() }
    pub fn status(&self) -> TransactionStatus { todo!() }
    /// Runs `work`, and if it fails undoes it and leaves the transaction usable.
    pub fn savepoint<T, E: From<Error>>(&mut self, work: impl FnOnce(&mut Self) -> std::result::Result<T, E>) -> std::result::Result<T, E> { todo!() }
    /// Runs `work` and undoes it, whatever it gives: for trying a write against policies.
    pub fn dry_run<T, E: From<Error>>(&mut self, work: impl FnOnce(&mut Self) -> std::result::Result<T, E>) -> std::result::Result<T, E> { todo!() }
    /// COMMIT or ROLLBACK inside a procedure or DO block. Fails with 2D000 where Postgres does.
    pub(crate) fn end_and_chain(&mut self, commit: bool) -> Result<()> { todo!() }
    /// Takes the write lock to the end of the transaction, as `FOR UPDATE` and any DML need.
    /// In a read-only transaction, fails with "cannot execute {command} in a read-only ...".
    pub(crate) fn require_write(&mut self, command: &str) -> Result<()> { todo!() }
    pub fn database(&self) -> &Database { todo!() }
    /// A value that the server keeps beside the data, under the same transactions.
    pub fn meta(&mut self, key: &str) -> Result<Option<String>> { todo!() }
    pub fn set_meta(&mut self, key: &str, value: &str) -> Result<()> { todo!() }

    // Catalog.

    pub fn catalog(&self) -> &Arc<Catalog> { todo!() }
    /// The session takes the write lock before any DDL statement, so this cannot fail.
    pub(crate) fn catalog_mut(&mut self) -> &mut Catalog { todo!() }
    /// The catalog as the transaction found it: an enum label that it lacks is not yet usable.
    pub(crate) fn committed_catalog(&self) -> &Arc<Catalog> { todo!() }
    /// The name of this session's schema for temporary objects, `pg_temp_N`. DDL creates it on
    /// first use; the session drops it at its end.
    pub(crate) fn temp_schema_name(&self) -> String { todo!() }
    /// `pg_backend_pid()`.
    pub fn id(&self) -> i32 { todo!() }

    // Settings and roles.

    pub fn setting(&self, name: &str) -> Option<Arc<str>> { todo!() }
    pub fn set_config(&mut self, name: &str, value: &str, local: bool) -> Result<()> { todo!() }
    /// Every setting with its value, for `pg_settings`.
    pub fn all_settings(&self) -> Vec<(String, String)> { todo!() }
    /// `SET [LOCAL] ROLE`.
    pub fn set_role(&mut self, role: &str, local: bool) -> Result<()> { todo!() }
    pub fn current_role(&self) -> Oid { todo!() }
    pub fn session_role(&self) -> Oid { todo!() }
    pub fn search_path(&self) -> Arc<SearchPath> { todo!() }
    /// Runs a function's body: as `owner` if it is SECURITY DEFINER, under its SET clauses, and
    /// one level deeper (54001 past the limit).
    pub(crate) fn with_function_context<T>(&mut self, owner: Option<Oid>, settings: &[(String, String)], work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> { todo!() }

    // Sequences. They check no privilege; the SQL functions of the same names do.

    pub fn nextval(&mut self, sequence: Oid) -> Result<i64> { todo!() }
    pub fn currval(&self, sequence: Oid) -> Result<i64> { todo!() }
    pub fn setval(&mut self, sequence: Oid, value: i64, is_called: bool) -> Result<()> { todo!() }
    /// `last_value` and `is_called`.
    pub fn sequence_state(&mut self, sequence: Oid) -> Result<(i64, bool)> { todo!() }
    /// For CREATE SEQUENCE and RESTART: the next value will be `value`. A rollback undoes it.
    pub(crate) fn restart_sequence(&mut self, sequence: Oid, value: i64) -> Result<()> { todo!() }

    // Rows.

    /// The present point of the transaction. It ignores `pinned_snapshot`.
    pub(crate) fn snapshot(&self) -> Snapshot { todo!() }
    /// Appends up to `limit` rows to `out`, and at least one unless the cursor is done. Rows have
    /// the table's full width; columns that `wanted` marks false are null. Positions past the
    /// end of `wanted` count as wanted, so `&[]` reads all.
    pub(crate) fn fetch(&mut self, cursor: &mut Cursor, snapshot: Snapshot, wanted: &[bool], limit: usize, out: &mut Vec<(RowId, Row)>) -> Result<()> { todo!() }
    /// Every row as it is now.
    pub(crate) fn all_rows(&mut self, table: Oid) -> Result<Vec<(RowId, Row)>> { todo!() }

    // Messages and limits.

    pub fn notice(&mut self, severity: Severity, report: Error) { todo!() }
    pub fn take_notices(&mut self) -> Vec<Notice> { todo!() }
    /// Fails with 57014 after the statement timeout or a cancel request. Cheap.
    pub fn check_interrupt(&self) -> Result<()> { todo!() }
    /// Counts a row that the statement holds in memory (a result, a sort, a hash table), and
    /// fails with 53200 once the process has grown past the limit. Cheap.
    pub(crate) fn check_memory(&self, row: &[Value]) -> Result<()> { todo!() }
}

impl Env for Session {
    fn time_zone(&self) -> &str { todo!() }
    fn transaction_time(&self) -> i64 { todo!() }
    fn statement_time(&self) -> i64 { todo!() }
    fn clock_time(&self) -> i64 { todo!() }
    fn user_type(&self, ty: emulator_types::Type) -> Option<emulator_types::UserType> { todo!() }
    fn reg_name(&self, ty: emulator_types::Type, oid: u32) -> Option<String> { todo!() }
    fn reg_oid(&self, ty: emulator_types::Type, name: &str) -> Result<u32> { todo!() }
    fn check_interrupt(&self) -> Result<()> { todo!() }
}

/// The engine's error for a text that does not parse.
pub fn syntax_error(error: emulator_syntax::SyntaxError) -> Error { todo!() }
