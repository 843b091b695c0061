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
//! # Words
//!
//! Postgres's own terms keep their meaning. These are ours:
//!
//! | Word | Means |
//! |---|---|
//! | Program, run | A bound statement or expression, and one execution of it |
//! | Slot | A place in a run's one array of values. Every column of the statement has one |
//! | Item | A table, subquery, function or join in FROM. Postgres's range table entry |
//! | Shape | The names and types of a record's fields |
//! | Definition | An expression or query that the catalog keeps as text, such as a default or a view |
//! | Guard | A table's policies, applied to one scan or write |
//! | Probe | The value that is looked up in an index or hash table. In coverage, a query for the rows that a guard meets |
//! | Path | A way through a B-tree index: equalities on its leading keys, and perhaps a range |
//! | Share | Selectivity: the fraction of rows that a condition keeps |
//! | Goal, cutoff | What a LIMIT asks of the plan below it, and the sort key of the last row wanted so far |
//! | Term, code | What a GIN or GiST index stores of a value, and what a vector index does |
//! | Root | The table that stores a partition's rows. For any other table, itself |
//! | Overlay | A transaction's uncommitted writes, in memory |
//! | Rival | Another open transaction that has written the same key or row |
//! | Horizon | The commit number as of which a snapshot reads |
//! | Graveyard | The deleted and replaced row versions that older snapshots may still read |
//! | Pin | To keep a horizon's versions in the graveyard. For a definition, to record what a name means |
//! | Image | A frozen database, whose pages its copies share |
//! | Note | A sentence for the request log that says why something was refused |
//! | A project's file | A migration or seed. It "gets past" some of what Supabase refuses: see `session/refusals.rs` |
//! | Race, turn | A test that orders several calls' statements, and a call's leave to run its next one |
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
    Access, Cluster, Database, FileKind, Identity, LazySettings, Native, ScriptError, ScriptReport,
    Session, TransactionStatus, supply_natives,
};
pub use store::{FORMAT_VERSION, Image};
pub use transaction::{
    Backend, Change, ChangeKind, Commit, HttpReply, Notification, OwnThread, Scheduler,
    set_scheduler,
};
