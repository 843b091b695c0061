//! The locks that keep requests apart. Each lasts to the end of its transaction.
//!
//! A request takes them in one order: names, then rows, then contents.

use emulator_engine::Session;
use emulator_platform::FileId;
use emulator_types::{SqlState, Value};

use crate::error::{Error, Result};
use crate::name::ObjectName;

/// Locks names, whether or not an object has them, under upstream's advisory keys. `patience` is a
/// value for `lock_timeout`.
pub(crate) fn names(session: &mut Session, names: &[&ObjectName], patience: &str) -> Result<()> {
    let mut keys: Vec<u32> = names.iter().map(|name| key_of(&name.to_string())).collect();
    keys.sort_unstable();
    let before = session.setting("lock_timeout");
    session.set_config("lock_timeout", patience, true)?;
    for key in keys {
        let sql = "select pg_catalog.pg_advisory_xact_lock($1::bigint)";
        session
            .query(sql, &[i64::from(key).into()])
            .map_err(|cause| match cause.code {
                SqlState::LOCK_NOT_AVAILABLE => Error::lock_timeout(),
                _ => cause.into(),
            })?;
    }
    Ok(session.set_config("lock_timeout", before.as_deref().unwrap_or("0"), true)?)
}

/// Takes a shared lock on a file, so that it is not freed before the row that names it commits.
pub(crate) fn keep_content(session: &mut Session, id: FileId) -> Result<()> {
    let sql = "select pg_catalog.pg_advisory_xact_lock_shared($1::int, $2::int)";
    Ok(session.query(sql, &content_key(id)).map(drop)?)
}

/// Takes the exclusive lock on a file, which conflicts with [`keep_content`].
pub(crate) fn seize_content(session: &mut Session, id: FileId) -> Result<()> {
    let sql = "select pg_catalog.pg_advisory_xact_lock($1::int, $2::int)";
    Ok(session.query(sql, &content_key(id)).map(drop)?)
}

/// The first of the pair keeps these advisory locks apart from a project's.
fn content_key(id: FileId) -> [Value; 2] {
    let key = key_of(&id.to_string()) as i32;
    [i32::from_be_bytes(*b"file").into(), key.into()]
}

/// Bernstein's hash, in its form with exclusive or. Names are ASCII.
fn key_of(text: &str) -> u32 {
    text.bytes()
        .fold(5381, |hash, byte| hash.wrapping_mul(33) ^ u32::from(byte))
}
