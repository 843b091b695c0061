//! Dates, times, timestamps and intervals.

use crate::registry::Registry;
use crate::{Cast, Env, Result, Type, Value};

/// Reads a `date`, `time`, `timetz`, `timestamp`, `timestamptz` or `interval`.
pub(crate) fn parse(text: &str, ty: Type, typmod: i32, env: &dyn Env) -> Result<Value> {
    todo!()
}

/// Appends a value of one of these types in its text form.
pub(crate) fn print(value: &Value, env: &dyn Env, out: &mut String) {
    todo!()
}

/// Appends a value of one of these types as `to_json` shows it, without the quotes.
pub(crate) fn print_json(value: &Value, env: &dyn Env, out: &mut String) {
    todo!()
}

/// Rounds a value to a type modifier that is not -1.
pub(crate) fn apply_typmod(value: &Value, typmod: i32) -> Result<Value> {
    todo!()
}

/// The type modifier for `ty(modifiers)`. An interval's are its field mask, then its precision.
pub(crate) fn typmod(ty: Type, modifiers: &[i32]) -> Result<i32> {
    todo!()
}

/// The name of a type with a modifier that is not -1, such as `timestamp(3) with time zone`.
pub(crate) fn format_type(ty: Type, typmod: i32) -> String {
    todo!()
}

/// The cast between two different types of this family.
pub(crate) fn find_cast(from: Type, to: Type) -> Option<Cast> {
    None
}

pub(crate) fn register(r: &mut Registry) {}
