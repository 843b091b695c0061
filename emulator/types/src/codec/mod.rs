//! The stored form of values and of index keys. Databases on disk depend on every byte of it.
//!
//! A value is a tag, and then nothing, one variable-length integer, or a length and that many
//! bytes. The tag's range says which, so any value can be stepped over without being understood.

mod decode;
mod encode;
mod function_numbers;
mod key;

pub use decode::{decode, decode_members, decode_over, skip};
pub use encode::encode;
pub use key::{NULL_KEY, decode_key, encode_key, key_is_ordered, key_is_readable};

mod tag {
    pub const NULL: u8 = 0;
    pub const FALSE: u8 = 1;
    pub const TRUE: u8 = 2;

    /// From here, an integer follows the tag.
    pub const FIRST_INTEGER: u8 = 16;
    pub const INT: u8 = 16;
    pub const DATE: u8 = 17;
    pub const TIME: u8 = 18;
    pub const TIMESTAMP: u8 = 19;
    pub const TIMESTAMPTZ: u8 = 20;
    pub const MONEY: u8 = 21;
    pub const FLOAT4: u8 = 22;
    pub const FLOAT8: u8 = 23;

    /// From here, a length and bytes follow the tag.
    pub const FIRST_SIZED: u8 = 64;
    pub const TEXT: u8 = 64;
    pub const BPCHAR: u8 = 65;
    pub const CITEXT: u8 = 66;
    pub const JSON: u8 = 67;
    pub const BYTEA: u8 = 68;
    pub const UUID: u8 = 69;
    /// A scale and a coefficient that fits 64 bits.
    pub const DECIMAL: u8 = 70;
    pub const TIMETZ: u8 = 71;
    pub const INTERVAL: u8 = 72;
    pub const ENUM: u8 = 73;
    pub const REG: u8 = 74;
    pub const ARRAY: u8 = 75;
    pub const RECORD: u8 = 76;
    pub const RANGE: u8 = 77;
    pub const MULTIRANGE: u8 = 78;
    pub const VECTOR: u8 = 79;
    /// A type and the value's text form.
    pub const PRINTED: u8 = 80;
    /// One node: a null, boolean, number or text as above, or one of the two below.
    pub const JSONB: u8 = 81;
    pub const JSONB_ARRAY: u8 = 82;
    pub const JSONB_OBJECT: u8 = 83;
}
