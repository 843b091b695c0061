//! Type modifiers: lengths, precisions and scales.

use crate::{Result, Type, Value};

/// The modifier for `ty(modifiers)`, where `ty` is a scalar type.
pub fn typmod_from(ty: Type, modifiers: &[i32]) -> Result<i32> {
    todo!()
}

/// Fits a value, or each element of an array, to a modifier. An explicit cast may cut text short.
pub fn apply_typmod(value: Value, ty: Type, typmod: i32, explicit: bool) -> Result<Value> {
    todo!()
}

/// The name of a built-in type with its modifier, as `format_type` gives it.
pub fn format_type(ty: Type, typmod: i32) -> String {
    todo!()
}
