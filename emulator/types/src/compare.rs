//! Order, equality and hashing of values.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

use icu_collator::CollatorBorrowed;
use icu_collator::options::CollatorOptions;

use crate::hstore::Hstore;
use crate::{Numeric, Type, Value, encode_key, ltree};

/// en-US has no tailoring, so it is ICU's root order.
static COLLATOR: CollatorBorrowed = CollatorBorrowed::new_root(CollatorOptions::default());

/// The order of text: ICU's, and that of the bytes where ICU sees no difference.
pub(crate) fn collate(a: &str, b: &str) -> Ordering {
    if a == b {
        Ordering::Equal
    } else {
        COLLATOR.compare(a, b).then_with(|| a.cmp(b))
    }
}

/// Appends bytes that sort as [`collate`] does, wherever they differ.
pub(crate) fn sort_key(text: &str, out: &mut Vec<u8>) {
    let Ok(()) = COLLATOR.write_sort_key_to(text, out);
}

/// Where a printable ASCII character comes in the order of text, whatever its case.
pub fn letter_rank(byte: u8) -> Option<u8> {
    static RANKS: LazyLock<[u8; 128]> = LazyLock::new(|| {
        let text = |byte: u8| char::from(byte.to_ascii_lowercase()).to_string();
        let mut bytes: Vec<u8> = (b' '..=b'~').collect();
        bytes.sort_by(|a, b| collate(&text(*a), &text(*b)));
        let mut ranks = [0; 128];
        for (rank, cases) in (1..).zip(bytes.chunk_by(u8::eq_ignore_ascii_case)) {
            cases
                .iter()
                .for_each(|byte| ranks[usize::from(*byte)] = rank);
        }
        ranks
    });
    RANKS
        .get(usize::from(byte))
        .copied()
        .filter(|rank| *rank > 0)
}

/// How all texts with a beginning compare with a text. `Equal` if they may fall on either side.
pub fn compare_beginning(beginning: &[u8], text: &str) -> Ordering {
    for (at, byte) in beginning.iter().enumerate() {
        let other = text
            .as_bytes()
            .get(at)
            .map_or(Some(0), |it| letter_rank(*it));
        match letter_rank(*byte).zip(other) {
            Some((own, other)) if own == other => {}
            Some((own, other)) => return own.cmp(&other),
            None => break,
        }
    }
    Ordering::Equal
}

/// The order of ORDER BY, with NULL last and text in ICU's en-US order.
#[inline]
pub fn compare(a: &Value, b: &Value) -> Ordering {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) | (Value::TimestampTz(a), Value::TimestampTz(b)) => a.cmp(b),
        _ => order(a, b, collate),
    }
}

/// As [`compare`], with text in byte order: for `COLLATE "C"` and the type `name`.
pub fn compare_bytewise(a: &Value, b: &Value) -> Ordering {
    order(a, b, str::cmp)
}

/// NaN equals itself and is above all else.
fn order_floats(a: f64, b: f64) -> Ordering {
    a.partial_cmp(&b)
        .unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()))
}

fn order_lists<T>(a: &[T], b: &[T], order: impl Fn(&T, &T) -> Ordering) -> Ordering {
    let difference = a
        .iter()
        .zip(b)
        .map(|(a, b)| order(a, b))
        .find(|order| order.is_ne());
    difference.unwrap_or_else(|| a.len().cmp(&b.len()))
}

/// A `timetz` as it sorts: by its time in UTC, and then by its zone, east first.
pub(crate) fn time_tz_key(micros: i64, offset: i32) -> (i64, i32) {
    (micros - i64::from(offset) * 1_000_000, -offset)
}

fn order(a: &Value, b: &Value, text: fn(&str, &str) -> Ordering) -> Ordering {
    use Value as V;
    match (a, b) {
        (V::Null, _) | (_, V::Null) => a.is_null().cmp(&b.is_null()),
        (V::Bool(a), V::Bool(b)) => a.cmp(b),
        (V::Int(a), V::Int(b)) | (V::Money(a), V::Money(b)) | (V::Time(a), V::Time(b)) => a.cmp(b),
        (V::Timestamp(a) | V::TimestampTz(a), V::Timestamp(b) | V::TimestampTz(b)) => a.cmp(b),
        (V::Text(a), V::Text(b)) | (V::Json(a), V::Json(b)) => text(a, b),
        (V::Uuid(a), V::Uuid(b)) => a.cmp(b),
        (V::Numeric(a), V::Numeric(b)) => a.cmp(b),
        (V::Bpchar(a), V::Bpchar(b)) => text(a.trim_end_matches(' '), b.trim_end_matches(' ')),
        (V::Citext(a), V::Citext(b)) => text(&a.to_lowercase(), &b.to_lowercase()),
        (V::Bytea(a), V::Bytea(b)) => a.cmp(b),
        (V::Date(a), V::Date(b)) => a.cmp(b),
        (V::TimeTz(a, a_zone), V::TimeTz(b, b_zone)) => {
            time_tz_key(*a, *a_zone).cmp(&time_tz_key(*b, *b_zone))
        }
        (V::Interval(a), V::Interval(b)) => a.span().cmp(&b.span()),
        (V::Jsonb(a), V::Jsonb(b)) => a.compare(b, text),
        (V::Enum(a), V::Enum(b)) => a.order.total_cmp(&b.order),
        (V::Array(a), V::Array(b)) => order_lists(&a.values, &b.values, |a, b| order(a, b, text))
            .then_with(|| a.dimensions.len().cmp(&b.dimensions.len()))
            .then_with(|| order_lists(&a.dimensions, &b.dimensions, |a, b| a.length.cmp(&b.length)))
            .then_with(|| a.dimensions.cmp(&b.dimensions)),
        (V::Record(a), V::Record(b)) => order_lists(&a.values, &b.values, |a, b| order(a, b, text)),
        (V::Range(a), V::Range(b)) => a.cmp(b),
        (V::Multirange(a), V::Multirange(b)) => a.ranges.cmp(&b.ranges),
        (V::Bits(a), V::Bits(b)) => a.cmp(b),
        (V::Inet(a), V::Inet(b)) => a.sort_key().cmp(&b.sort_key()),
        (V::Point(ax, ay), V::Point(bx, by)) => order_floats(*ax, *bx).then(order_floats(*ay, *by)),
        (V::Vector(a), V::Vector(b)) => {
            order_lists(a, b, |a, b| order_floats((*a).into(), (*b).into()))
        }
        (V::TsVector(a), V::TsVector(b)) => a.order(b),
        (V::TsQuery(a), V::TsQuery(b)) => a.sort_key().cmp(&b.sort_key()),
        (V::Typed(ty, a), V::Typed(_, b) | V::Text(b)) | (V::Text(a), V::Typed(ty, b)) => match *ty
        {
            Type::LTREE => ltree::order(a, b),
            Type::HSTORE => {
                let key = |text: &str| Hstore::parse(text).ok().map(|own| own.sort_key());
                key(a).cmp(&key(b))
            }
            Type::PG_LSN => crate::lsn::halves(a).cmp(&crate::lsn::halves(b)),
            _ => a.cmp(b),
        },
        (V::Int(a), V::Numeric(b)) => Numeric::from(*a).cmp(b),
        (V::Numeric(a), V::Int(b)) => a.cmp(&Numeric::from(*b)),
        _ => order_across_kinds(a, b, text),
    }
}

/// Floats of either width, OIDs of any `reg*` type, and kinds that the binder does not mix.
fn order_across_kinds(a: &Value, b: &Value, text: fn(&str, &str) -> Ordering) -> Ordering {
    if let (Some(a), Some(b)) = (a.as_float(), b.as_float()) {
        order_floats(a, b)
    } else if let (Some(a), Some(b)) = (a.as_int(), b.as_int()) {
        a.cmp(&b)
    } else if let (Some(a), Some(b)) = (a.as_text(), b.as_text()) {
        text(a, b)
    } else {
        format!("{a:?}").cmp(&format!("{b:?}"))
    }
}

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Text(a), Value::Text(b)) => a == b,
            (Value::Uuid(a), Value::Uuid(b)) => a == b,
            _ => compare_bytewise(self, other).is_eq(),
        }
    }
}

impl Eq for Value {}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Value) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Value) -> Ordering {
        compare(self, other)
    }
}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Value::Null => state.write_u8(0),
            Value::Bool(value) => value.hash(state),
            Value::Int(value) | Value::Timestamp(value) | Value::TimestampTz(value) => {
                value.hash(state)
            }
            Value::Reg(_, oid) => i64::from(*oid).hash(state),
            Value::Date(days) => days.hash(state),
            Value::Text(text) | Value::Typed(_, text) => text.hash(state),
            Value::TsQuery(query) => query.sort_key().hash(state),
            Value::Uuid(value) => value.hash(state),
            Value::Numeric(value) => value.hash(state),
            Value::Enum(label) => label.oid.hash(state),
            _ => {
                let mut key = Vec::new();
                encode_key(self, &mut key);
                state.write(&key);
            }
        }
    }
}
