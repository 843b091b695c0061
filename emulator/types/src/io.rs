//! The text form of values.

use crate::{Env, Result, Type, Value};

/// Reads the text form of a value of any type. A domain's constraints are the caller's to check.
pub fn parse(text: &str, ty: Type, env: &dyn Env) -> Result<Value> {
    todo!()
}

/// As [`parse`], for a literal with a modifier. Only an interval's fields change how text reads,
/// so the caller still applies the modifier.
pub fn parse_with_typmod(text: &str, ty: Type, typmod: i32, env: &dyn Env) -> Result<Value> {
    todo!()
}

/// The text form of a value. NULL gives an empty string.
pub fn print(value: &Value, env: &dyn Env) -> String {
    todo!()
}

/// Appends the text form of a value.
pub fn print_to(value: &Value, env: &dyn Env, out: &mut String) {
    todo!()
}
