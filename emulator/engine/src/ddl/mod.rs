//! Statements that change the catalog.

use emulator_syntax::ast;
use emulator_types::Result;

use crate::{Outcome, Session};

/// Runs a statement.
pub(crate) fn execute(session: &mut Session, statement: &ast::Statement) -> Result<Outcome> { todo!() }
/// Applies `ON COMMIT` to the session's temporary tables.
pub(crate) fn before_commit(session: &mut Session) -> Result<()> { todo!() }
/// Drops the session's temporary schema.
pub(crate) fn drop_temporary(session: &mut Session) -> Result<()> { todo!() }
