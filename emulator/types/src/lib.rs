//! Postgres's values, casts, operators and built-in functions.
//!
//! A literal such as `'1.50'::numeric` goes through [`parse`] to become a [`Value`]. The binder
//! finds `*` with [`lookup`] and conversions with [`find_cast`]; the executor calls the
//! [`Builtin`]'s body. The result leaves through [`print()`] or [`write_json`], or is stored with
//! [`encode`] and indexed with [`encode_key`]. Nothing here knows tables or sessions: the little
//! that values need of them comes through [`Env`].

mod acl_item;
mod aggregate;
mod array;
mod bits;
mod bytea;
mod cast;
pub mod clock_reads;
mod codec;
mod collation;
mod compare;
mod crypto;
pub mod datetime;
mod enumeration;
mod env;
mod error;
mod float;
mod general;
mod hstore;
mod integer;
mod io;
mod json;
mod jsonpath;
mod lsn;
mod ltree;
mod mac_address;
pub mod memory;
mod money;
mod network;
mod numeric;
mod pattern;
mod point;
mod postgis;
mod random;
mod range;
mod rank;
mod record;
mod registry;
mod search;
mod shapes;
mod size;
mod sqlstate;
mod style;
mod terms;
mod text;
mod ty;
mod type_table;
mod typmod;
mod value;
mod vector;
mod vector_code;
mod xml;

pub use array::{Array, Dimension, SliceBounds};
pub use bits::Bits;
pub use cast::{Cast, CastContext, CastFn, find_cast};
pub use codec::{
    NULL_KEY, decode, decode_key, decode_members, decode_over, encode, encode_key, key_is_ordered,
    key_is_readable, skip,
};
pub use collation::{Collator, language_tag};
pub use compare::{compare, compare_beginning, compare_bytewise, letter_rank};
pub use crypto::{is_verifier, password_matches, password_verifier};
pub use env::{BareEnv, Env, UserType};
pub use error::{Error, Report, Result};
pub use io::{char_text, parse, parse_bool, parse_with_typmod, print, print_to};
pub use json::{JsonKind, Jsonb, as_typed, from_json, write_json, write_json_string};
pub use jsonpath::{PathQuery, from_path_item};
pub use network::Inet;
pub use numeric::Numeric;
pub use pattern::like_prefix;
pub use postgis::spatial_typmod;
pub use random::RandomState;
pub use range::{Bound, Multirange, Range};
pub use rank::ranks;
pub use record::{Record, RecordShape};
pub use registry::{
    Accumulator, Body, Builtin, Call, OrderedSetFn, Rows, ScalarFn, SetFn, Volatility, all, lookup,
};
pub use search::{Dictionary, Mapping, TOKEN_TYPES, TsQuery, TsVector, UNACCENT_DICTIONARY};
pub use size::{check_parts, require_room_to_store};
pub use sqlstate::SqlState;
pub use style::Style;
pub use terms::{Search, TERMS_VERSION, TermKind};
pub use ty::{Category, Type, TypeInfo};
pub use typmod::{apply_typmod, format_type, typmod_from};
pub use uuid::Uuid;
pub use value::{EnumLabel, Interval, Value};
pub use vector_code::{Metric, VectorProbe, encode_vector};

/// Declares every family of built-ins.
fn register(r: &mut registry::Registry) {
    aggregate::register(r);
    array::register(r);
    bits::register(r);
    bytea::register(r);
    crypto::register(r);
    datetime::register(r);
    enumeration::register(r);
    float::register(r);
    general::register(r);
    integer::register(r);
    json::register(r);
    jsonpath::register(r);
    search::register(r);
    shapes::register(r);
    mac_address::register(r);
    lsn::register(r);
    money::register(r);
    network::register(r);
    numeric::register(r);
    pattern::register(r);
    point::register(r);
    random::register(r);
    range::register(r);
    text::register(r);
    r.extension("postgis", postgis::register);
    r.extension("vector", vector::register);
    r.extension("hstore", hstore::register);
    r.extension("ltree", ltree::register);
}
