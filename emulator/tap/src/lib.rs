//! `test db`: pgTAP files, run as `pg_prove` runs them.
//!
//! [`find`] lists the files. [`run`] gives each a copy of the database, in which `psql` runs it.
//! `verdict` reads the TAP that it printed, and [`summary`] and [`junit`] report on all of them.
//! The assertions themselves are an extension in the engine.

mod files;
mod junit;
mod psql;
mod suite;
mod summary;
mod verdict;

pub use files::find;
pub use junit::junit;
pub use suite::{Tested, run};
pub use summary::summary;
