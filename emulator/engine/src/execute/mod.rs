//! Runs plans.

use emulator_types::{Result, Type, Value};

use crate::Session;
use crate::catalog::Function;

/// What a function gave: one value, or a set. A row result is a `Value::Record`.
#[derive(Debug)]
pub enum Returned {
    Value(Value),
    Set(Vec<Value>),
}

/// The types of one call, with polymorphic ones resolved.
#[derive(Clone, Debug)]
pub struct Signature {
    /// Of the input arguments.
    pub args: Vec<Type>,
    /// Of the result, or of each member of a set.
    pub returns: Type,
    /// The fields of a row result, when the caller knows them.
    pub shape: Option<std::sync::Arc<emulator_types::RecordShape>>,
}

/// Converts as PL/pgSQL assigns: by an assignment cast, or else through text. Checks domains.
pub fn assign(session: &mut Session, value: Value, from: Type, to: Type, typmod: i32) -> Result<Value> {
    todo!()
}

/// Calls a function of any language with all its input arguments. It takes care of STRICT,
/// SECURITY DEFINER, SET clauses, call depth and the snapshot, so a language's own `call` need not.
pub fn call_function(session: &mut Session, function: &Function, args: Vec<Value>, signature: &Signature) -> Result<Returned> {
    todo!()
}

/// One step of an assignment's target, as in `a[1].b := value`.
#[derive(Debug)]
pub enum Step {
    Field(String),
    Index(Value),
}

/// Gives `container`, of type `ty`, with `value`, of type `from`, put at the end of `path`.
pub fn assign_path(session: &mut Session, container: Value, ty: Type, path: &[Step], value: Value, from: Type) -> Result<Value> {
    todo!()
}
