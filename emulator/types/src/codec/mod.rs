//! The stored form of values and of index keys.

use crate::{Env, Result, Type, Value};

/// Appends one value. The bytes say what kind of value it is and where it ends.
pub fn encode(value: &Value, out: &mut Vec<u8>) {
    todo!()
}

/// Reads one value from the front of `input`. `env` names enum labels and composite fields.
pub fn decode(input: &mut &[u8], env: &dyn Env) -> Result<Value> {
    todo!()
}

/// Steps over one value at the front of `input`.
pub fn skip(input: &mut &[u8]) -> Result<()> {
    todo!()
}

/// Appends a key. Equal values of one type give equal bytes, no key is a prefix of another, and
/// NULL is the single byte [`NULL_KEY`], above the first byte of any other key.
pub fn encode_key(value: &Value, out: &mut Vec<u8>) {
    todo!()
}

/// The key of NULL.
pub const NULL_KEY: u8 = 0xFE;

/// Whether keys of this built-in type sort as its values do.
pub fn key_is_ordered(ty: Type) -> bool {
    todo!()
}
