//! PostgreSQL's semantics over SQLite's storage.
//!
//! A statement arrives at a [`Session`], which owns the transaction and the settings. A query or
//! DML statement is bound against the [`catalog`], planned and executed; it reads rows through the
//! cursors of [`store`] and changes them through [`write`](mod@write), which runs triggers and
//! checks constraints. DDL changes the catalog. At commit the [`Database`] publishes the new
//! catalog and tells its listener what changed.

pub mod bind;
pub mod catalog;
pub mod check;
mod database;
pub mod ddl;
pub mod dump;
pub mod execute;
pub mod extensions;
mod outcome;
mod plan;
pub mod plpgsql;
pub mod prepared;
pub mod saved;
pub mod session;
pub mod store;
pub mod system;
pub mod write;

pub use database::{Access, Attempt, Change, ChangeKind, Commit, Database, Identity, Notification};
pub use outcome::{Column, Outcome};
pub use prepared::{Parameters, Prepared};
pub use session::{Notice, ScriptError, Session, Severity, TransactionStatus};
pub use store::{Image, Row};
