//! Names and types.

mod definition;
pub mod session_function;

pub use definition::{Definition, DefinitionKind, Use, ViewColumn, define_expression, define_view};
pub use session_function::{SessionBody, SessionFunction};

use emulator_syntax::ast;
use emulator_types::{Result, Type};

use crate::Session;

/// The type and typmod that a name stands for, `table.column%TYPE` included.
pub fn resolve_type(session: &mut Session, name: &ast::TypeName) -> Result<(Type, i32)> {
    todo!()
}

/// Whether a value of one type may be assigned to a column of the other with no explicit cast.
pub fn can_assign(session: &mut Session, from: Type, to: Type) -> bool {
    todo!()
}

/// The procedure that `CALL` names, and the values of its input arguments.
pub fn resolve_call(session: &mut Session, call: &ast::Expr, parameters: crate::prepared::Parameters) -> Result<(std::sync::Arc<crate::catalog::Function>, Vec<emulator_types::Value>)> {
    todo!()
}
