//! Functions of an extension whose bodies are in a crate above the engine.

use std::sync::OnceLock;

use emulator_types::{Result, Value};

use super::Session;
use crate::catalog::Function;
use crate::extensions;

/// The body of a function that an extension's script declares as `LANGUAGE c AS 'symbol'`.
pub struct Native {
    pub symbol: &'static str,
    /// Its statements run in the caller's transaction, as the caller's role.
    pub body: fn(&mut Session, &[Value]) -> Result<Value>,
}

static SUPPLIED: OnceLock<&[Native]> = OnceLock::new();

/// Supplies bodies to every database of the process. Only the first call counts.
pub fn supply_natives(natives: &'static [Native]) {
    SUPPLIED.get_or_init(|| natives);
}

pub(super) fn call(session: &mut Session, function: &Function, args: &[Value]) -> Result<Value> {
    let supplied = SUPPLIED.get().copied().unwrap_or_default();
    match supplied.iter().find(|it| it.symbol == function.body) {
        Some(native) => (native.body)(session, args),
        None if function.body.starts_with("dblink") => {
            super::dblink::call(session, &function.body, args)
        }
        None => extensions::call_native(session, function, args),
    }
}
