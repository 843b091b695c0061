//! PostgreSQL's semantics over SQLite's storage.
//!
//! # Layers
//!
//! A module uses only those on the lines below its own. `npm run layers` checks that.
//!
//! ```text
//! check dump saved   tools over a whole database
//! session            a connection: settings, prepared statements, cursors, dispatch
//! system             shows the catalog as pg_catalog
//! ddl                changes the catalog
//! plpgsql            runs functions
//! execute            runs a plan; its `write` is the one path by which rows change
//! optimize           chooses joins and indexes
//! bind               from a syntax tree to a typed plan
//! plan extensions    the plan's types; what extensions bring
//! watch              what tests attach: coverage, and the turns of a race
//! transaction        snapshots, pending writes, locks, savepoints, commits
//! store              SQLite, which holds committed rows alone
//! catalog            the definitions
//! outcome            what a statement gives
//! ```
//!
//! No module below `session` sees a [`Session`]. Each declares the view that it needs as a trait,
//! which adds to that of the layer below: `bind::Context`, `execute::Runtime`, `plpgsql::Host`,
//! `ddl::Editor` and `system::Inspector`.
//!
//! # Two transactions and one row
//!
//! A and B both run `update accounts set balance = balance - 10 where id = 1 and balance >= 10`,
//! at READ COMMITTED. The balance is 15.
//!
//! 1. A's session binds the statement, and takes `ROW EXCLUSIVE` on the table and a snapshot. Its
//!    scan finds the row in the store. It locks the row, and notes in its overlay, in memory, that
//!    this version is gone and that a new one has 5. The store has not changed.
//! 2. B takes the same table lock, which does not conflict with itself. It cannot see A's overlay,
//!    so its scan finds the version with 15. It asks for the row's lock, joins the queue and waits.
//!    A reader would get 15 at once. If A came to wait for B, the one whose `deadlock_timeout`
//!    passed first would find the cycle and fail.
//! 3. A commits. The old version goes to the graveyard, with a link to the new one, for the
//!    snapshots that still need it. SQLite stores the overlay. Then, in one step, the commit becomes
//!    visible and the row's lock passes to B.
//! 4. B wakes, follows the link, and tests its condition again on the version with 5. That fails, so
//!    B updates no row. Had A rolled back, B would have gone on with the version that it read. At
//!    REPEATABLE READ and SERIALIZABLE, B would not follow the link but fail with 40001.

mod bind;
pub mod catalog;
pub mod check;
mod ddl;
pub mod dump;
mod execute;
mod extensions;
mod optimize;
mod outcome;
mod plan;
mod plpgsql;
pub mod saved;
mod session;
mod store;
mod system;
mod transaction;
pub mod watch;

pub use bind::ViewColumn;
pub use execute::{Prepared, RowVisibility};
pub use outcome::{Column, Notice, Outcome, Row, Severity, syntax_error};
pub use plan::{Description, Parameters};
pub use session::{
    Access, Cluster, Database, FileKind, Identity, Native, ScriptError, ScriptReport, Session,
    TransactionStatus, supply_natives,
};
pub use store::{FORMAT_VERSION, Image};
pub use transaction::{
    Backend, Change, ChangeKind, Commit, HttpReply, Notification, OwnThread, Scheduler,
    set_scheduler,
};
