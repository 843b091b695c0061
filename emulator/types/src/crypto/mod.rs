//! Digests, pgcrypto and UUID generation.

mod cipher;
mod digest;
mod password;
mod pgp;
mod uuids;
mod verifier;

pub use verifier::{is_verifier, password_matches, password_verifier};

use crate::registry::Registry;
use crate::{Error, Result, Value, bail};

pub(crate) fn register(r: &mut Registry) {
    digest::register_core(r);
    uuids::register_core(r);
    r.extension("uuid-ossp", uuids::register);
    r.extension("pgcrypto", |r| {
        digest::register(r);
        password::register(r);
        cipher::register(r);
        pgp::register(r);
        r.scalar("gen_random_uuid() -> uuid", uuids::random)
            .volatile();
        r.scalar("gen_random_bytes(int4) -> bytea", |_, a| {
            match a[0].int()? {
                length @ 1..=1024 => Ok(random_bytes(length as usize)?.into()),
                _ => bail!(EXTERNAL_ROUTINE_INVOCATION_EXCEPTION, "Length not in range"),
            }
        })
        .volatile();
    });
}

/// The bytes of a `text` or `bytea` argument.
fn bytes_of(value: &Value) -> Result<&[u8]> {
    value
        .as_text()
        .map_or_else(|| value.bytes(), |text| Ok(text.as_bytes()))
}

fn random_bytes(length: usize) -> Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    getrandom::fill(&mut bytes).map_err(Error::internal)?;
    Ok(bytes)
}
