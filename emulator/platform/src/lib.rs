//! What the services share.
//!
//! The gateway finds a request's [`Sandbox`] (a database with its files, clock, outbox, faults and
//! log) and passes it to a service in a [`Call`], with the project's [`Config`] and [`Keys`]. The
//! service runs SQL through [`Call::read`] and [`Call::write`], against the tables that
//! [`schema::install`] made.

mod call;
mod clock;
pub mod config;
mod coroutine;
mod faults;
mod files;
mod folder;
mod keys;
mod log;
pub mod loopback;
pub mod outbound;
mod outbox;
mod pace;
mod problem;
mod sandbox;
pub mod schema;
pub mod text;
pub mod traffic;
mod workers;

pub use call::{BodyError, Call, CallParts, Trace, check_result_size, db_url, write_result};
pub use clock::Clock;
pub use config::Config;
pub use faults::{Fault, Faults, JoinFault};
pub use files::{FileId, FileSet, FileStore, FileWriter, StoredFile};
pub use folder::Folder;
pub use keys::{Claims, Keys, TokenError};
pub use log::{LateNotes, LogEntry, LogSink, RequestLog};
pub use outbox::{Channel, Delivered, Message, Outbox};
pub use pace::Pace;
pub use problem::{FileProblem, line_at};
pub use sandbox::{Sandbox, Snapshot};
pub use workers::{STACK_SIZE, blocking};
