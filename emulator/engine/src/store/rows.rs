//! Rows and index keys as bytes.

use std::ops::Deref;
use std::sync::Arc;

use emulator_types::{
    Env, Result, Value, decode, decode_members, decode_over, encode, encode_key, skip,
};

use smallvec::SmallVec;

use crate::catalog::Oid;
use crate::outcome::Row;

/// Above the first byte of any value's key, so a key followed by it ends all keys that start so.
pub(crate) const AFTER_KEYS: u8 = 0xFF;

/// An index's identifier and then some values, in a form that sorts by bytes. One of an integer or
/// a UUID needs no allocation.
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key(SmallVec<[u8; 23]>);

impl Key {
    pub fn from_slice(bytes: &[u8]) -> Self {
        Self(SmallVec::from_slice(bytes))
    }

    /// The least key above all that start with this one.
    pub fn end(&self) -> Self {
        let mut end = self.clone();
        end.0.push(AFTER_KEYS);
        end
    }
}

impl Clone for Key {
    /// `SmallVec` would copy it a byte at a time.
    fn clone(&self) -> Self {
        Self::from_slice(self)
    }
}

impl Deref for Key {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

pub(crate) fn index_key(index: Oid, values: &[Value]) -> Key {
    let mut key = Vec::with_capacity(48);
    key.extend(index.to_be_bytes());
    values.iter().for_each(|value| encode_key(value, &mut key));
    Key::from_slice(&key)
}

/// The index that a key belongs to.
pub(crate) fn index_of(key: &[u8]) -> Oid {
    key.first_chunk().map_or(0, |oid| Oid::from_be_bytes(*oid))
}

/// The stored form of a row, which leaves out the nulls at its end.
pub(crate) fn encode_row(row: &[Value]) -> Arc<[u8]> {
    let length = row
        .iter()
        .rposition(|value| !value.is_null())
        .map_or(0, |last| last + 1);
    let mut data = Vec::with_capacity(256);
    row[..length]
        .iter()
        .for_each(|value| encode(value, &mut data));
    data.into()
}

/// A stored row with a value in a column that was added after the row was written.
pub(crate) fn with_value(data: &[u8], position: usize, value: &Value) -> Arc<[u8]> {
    let (mut longer, mut unread) = (data.to_vec(), data);
    for _ in 0..position {
        if unread.is_empty() || skip(&mut unread).is_err() {
            encode(&Value::Null, &mut longer);
        }
    }
    if unread.is_empty() {
        encode(value, &mut longer);
    }
    longer.into()
}

/// Reads a stored row as `width` values. Those that `wanted` marks false are left null.
pub(crate) fn decode_row(
    mut data: &[u8],
    width: usize,
    wanted: &[bool],
    env: &dyn Env,
) -> Result<Row> {
    let mut row = Vec::with_capacity(width);
    let needed = match wanted.len() < width {
        true => width,
        false => wanted[..width]
            .iter()
            .rposition(|wanted| *wanted)
            .map_or(0, |last| last + 1),
    };
    while row.len() < needed && !data.is_empty() {
        if wanted.get(row.len()) == Some(&false) {
            skip(&mut data)?;
            row.push(Value::Null);
        } else {
            row.push(decode(&mut data, env)?);
        }
    }
    row.resize(width, Value::Null);
    Ok(row)
}

type Members = (usize, Vec<Arc<str>>);

/// Reads some columns of a stored row, each into its place. Their positions must be in order.
/// Of a `jsonb` object at a position that `members` names, it reads only those keys.
#[inline(always)]
pub(crate) fn decode_into(
    mut data: &[u8],
    (columns, members): (&[(usize, usize)], &[Members]),
    places: &mut [Value],
    env: &dyn Env,
) -> Result<()> {
    let mut next = 0;
    for (position, place) in columns {
        while next < *position && !data.is_empty() {
            skip(&mut data)?;
            next += 1;
        }
        next += 1;
        match data.is_empty() {
            true => places[*place] = Value::Null,
            false if let Some((_, keys)) = members.iter().find(|it| it.0 == *position) => {
                places[*place] = decode_members(&mut data, keys, env)?
            }
            false => decode_over(&mut data, env, &mut places[*place])?,
        }
    }
    Ok(())
}
