//! Casts between built-in scalar types.

use crate::{Env, Result, Type, Value};

/// Where a cast applies without being written. Each context includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum CastContext {
    Implicit,
    Assignment,
    Explicit,
}

/// Converts a value that is not NULL, given the target's type and modifier.
pub type CastFn = fn(&Value, Type, i32, &dyn Env) -> Result<Value>;

/// A row of `pg_cast`.
#[derive(Clone, Copy, Debug)]
pub struct Cast {
    pub context: CastContext,
    /// `None` when the value stays as it is. The caller applies the type modifier afterwards.
    pub function: Option<CastFn>,
}

/// The cast between two different built-in scalar types. Casts through text are not listed.
pub fn find_cast(from: Type, to: Type) -> Option<Cast> {
    todo!()
}
