//! One SQL value of any type.

use std::sync::Arc;

use uuid::Uuid;

use crate::bits::Bits;
use crate::network::Inet;
use crate::range::{Multirange, Range};
use crate::search::{TsQuery, TsVector};
use crate::{Array, Error, Jsonb, Numeric, Record, Result, Type};

/// A value that is cheap to clone, and that compares, hashes and prints without its type.
///
/// `==`, `Hash` and `Ord` are those of GROUP BY and ORDER BY: NULL equals NULL and sorts last.
#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    /// `int2`, `int4`, `int8`, `oid`, `xid`.
    Int(i64),
    Float4(f32),
    Float8(f64),
    Numeric(Numeric),
    /// `text`, `varchar`, `name`, `"char"`, `unknown`, `void`, and types that only hold text.
    Text(Arc<str>),
    /// `character(n)`, with its padding.
    Bpchar(Arc<str>),
    Citext(Arc<str>),
    /// The normal text of a type that does not sort as text, such as `hstore`. Older data has `Text`.
    Typed(Type, Arc<str>),
    Bytea(Arc<[u8]>),
    Uuid(Uuid),
    /// Days since 1970-01-01. `i32::MIN` and `i32::MAX` are the infinities.
    Date(i32),
    /// Microseconds since midnight.
    Time(i64),
    /// Microseconds since local midnight, and the zone's seconds east of UTC.
    TimeTz(i64, i32),
    /// Microseconds since 1970-01-01. `i64::MIN` and `i64::MAX` are the infinities.
    Timestamp(i64),
    /// As `Timestamp`, in UTC.
    TimestampTz(i64),
    Interval(Interval),
    /// Valid JSON text, as it was written.
    Json(Arc<str>),
    Jsonb(Jsonb),
    Enum(Arc<EnumLabel>),
    Array(Arc<Array>),
    Record(Arc<Record>),
    Range(Arc<Range>),
    Multirange(Arc<Multirange>),
    /// A `reg*` type and the OID. Equal to the `Int` of that OID.
    Reg(Type, u32),
    /// Cents.
    Money(i64),
    Bits(Bits),
    /// `inet` and `cidr`.
    Inet(Inet),
    Point(f64, f64),
    Vector(Arc<[f32]>),
    TsVector(Arc<TsVector>),
    TsQuery(Arc<TsQuery>),
}

/// A span of time. With every field at its minimum or maximum, it is infinite.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Interval {
    pub months: i32,
    pub days: i32,
    pub micros: i64,
}

impl Interval {
    /// The length by which intervals compare: microseconds, with 30 days to a month.
    pub fn span(self) -> i128 {
        let days = i128::from(self.months) * 30 + i128::from(self.days);
        days * 86_400_000_000 + i128::from(self.micros)
    }
}

/// A label of an enum type. Stored rows hold its OID, so that it can be renamed.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct EnumLabel {
    /// The enum type.
    pub ty: Type,
    pub oid: u32,
    /// `pg_enum.enumsortorder`.
    pub order: f32,
    pub label: String,
}

/// Declares, for each kind of value, an accessor that gives an `Option`, and one that gives an
/// internal error, for code that the binder has promised a type.
macro_rules! accessors {
    ($($optional:ident $required:ident $output:ty { $($pattern:pat => $result:expr),+ })*) => {
        impl Value {$(
            #[doc = concat!("The `", stringify!($output), "` inside, if that is what this holds.")]
            #[inline]
            pub fn $optional(&self) -> Option<$output> {
                match self {
                    $($pattern => Some($result),)+
                    _ => None,
                }
            }

            #[doc = concat!("As [`Value::", stringify!($optional), "`], or an internal error.")]
            #[inline]
            pub fn $required(&self) -> Result<$output> {
                self.$optional().ok_or_else(|| self.mismatch(stringify!($required)))
            }
        )*}
    };
}

accessors! {
    as_bool bool bool { Value::Bool(value) => *value }
    as_int int i64 { Value::Int(value) => *value, Value::Reg(_, oid) => i64::from(*oid) }
    as_float float f64 { Value::Float8(value) => *value, Value::Float4(value) => f64::from(*value) }
    as_numeric numeric &Numeric { Value::Numeric(value) => value }
    as_text text &str {
        Value::Text(text) | Value::Bpchar(text) | Value::Citext(text) | Value::Json(text) => text,
        Value::Typed(_, text) => text,
        Value::Enum(label) => &label.label
    }
    as_bytes bytes &[u8] { Value::Bytea(bytes) => bytes }
    as_uuid uuid Uuid { Value::Uuid(value) => *value }
    as_date date i32 { Value::Date(days) => *days }
    as_time time i64 { Value::Time(micros) => *micros }
    as_timestamp timestamp i64 { Value::Timestamp(micros) | Value::TimestampTz(micros) => *micros }
    as_interval interval Interval { Value::Interval(value) => *value }
    as_jsonb jsonb &Jsonb { Value::Jsonb(value) => value }
    as_array array &Array { Value::Array(value) => value }
    as_record record &Record { Value::Record(value) => value }
    as_range range &Range { Value::Range(value) => value }
    as_multirange multirange &Multirange { Value::Multirange(value) => value }
    as_money money i64 { Value::Money(cents) => *cents }
    as_bits bits &Bits { Value::Bits(value) => value }
    as_inet inet Inet { Value::Inet(value) => *value }
    as_point point (f64, f64) { Value::Point(x, y) => (*x, *y) }
    as_vector vector &[f32] { Value::Vector(value) => value }
    as_tsvector tsvector &TsVector { Value::TsVector(value) => value }
    as_tsquery tsquery &TsQuery { Value::TsQuery(value) => value }
}

impl Value {
    /// What a function that returns `void` gives.
    pub fn void() -> Value {
        Value::from("")
    }

    /// Whether this is SQL's NULL.
    #[inline]
    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    /// Whether this is TRUE, as WHERE asks.
    #[inline]
    pub fn is_true(&self) -> bool {
        matches!(self, Value::Bool(true))
    }

    /// The internal error for a value of another kind than `expected`.
    #[cold]
    pub fn mismatch(&self, expected: &str) -> Error {
        Error::internal(format!(
            "expected a value of kind {expected}, found {self:?}"
        ))
    }
}

macro_rules! conversions {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            #[inline]
            fn from(value: $source) -> Value {
                Value::$variant(value.into())
            }
        }
    )*};
}

conversions! {
    bool => Bool, i16 => Int, i32 => Int, u32 => Int, i64 => Int, f32 => Float4, f64 => Float8,
    Numeric => Numeric, &str => Text, String => Text, Arc<str> => Text, Vec<u8> => Bytea,
    &[u8] => Bytea, Uuid => Uuid, Interval => Interval, Jsonb => Jsonb, Array => Array,
    Record => Record, Range => Range, Multirange => Multirange, Arc<EnumLabel> => Enum,
    Bits => Bits, Inet => Inet, TsVector => TsVector, TsQuery => TsQuery
}

impl From<&String> for Value {
    fn from(text: &String) -> Value {
        Value::from(text.as_str())
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Value {
        Value::Int(count as i64)
    }
}

/// Makes a `jsonb` value.
impl From<&serde_json::Value> for Value {
    fn from(json: &serde_json::Value) -> Value {
        Value::Jsonb(json.into())
    }
}

/// Makes a `jsonb` value.
impl From<serde_json::Value> for Value {
    fn from(json: serde_json::Value) -> Value {
        Value::from(&json)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Value {
        value.map_or(Value::Null, Into::into)
    }
}
