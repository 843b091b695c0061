//! The syntax tree of PostgreSQL 17's SQL and PL/pgSQL.
//!
//! Identifiers are already folded to lower case (unless quoted) and cut to 63 bytes. Every
//! `position` is a byte offset into the text that was parsed.

mod access;
mod alter;
mod auxiliary;
mod dml;
mod expression;
mod function;
mod json;
mod name;
mod object;
pub mod plpgsql;
mod query;
mod statement;
mod table;

pub use access::*;
pub use alter::*;
pub use auxiliary::*;
pub use dml::*;
pub use expression::*;
pub use function::*;
pub use json::*;
pub use name::*;
pub use object::*;
pub use query::*;
pub use statement::*;
pub use table::*;
