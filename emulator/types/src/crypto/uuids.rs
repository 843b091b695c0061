//! `gen_random_uuid` and the uuid-ossp extension.

use uuid::{Builder, Uuid};

use super::digest::{Hash, MD5, SHA1};
use crate::registry::Registry;
use crate::{Call, Result, Value};

pub(super) fn register_core(r: &mut Registry) {
    r.scalar("gen_random_uuid() -> uuid", random).volatile();
}

pub(super) fn register(r: &mut Registry) {
    r.scalar("uuid_generate_v4() -> uuid", random).volatile();
    r.scalar("uuid_generate_v1 uuid_generate_v1mc() -> uuid", time_based)
        .volatile();
    r.scalar(
        "uuid_generate_v3(namespace uuid, name text) -> uuid",
        |_, a| {
            Ok(Builder::from_md5_bytes(hash_name(MD5, a)?)
                .into_uuid()
                .into())
        },
    );
    r.scalar(
        "uuid_generate_v5(namespace uuid, name text) -> uuid",
        |_, a| {
            Ok(Builder::from_sha1_bytes(hash_name(SHA1, a)?)
                .into_uuid()
                .into())
        },
    );
    r.scalar("uuid_nil() -> uuid", |_, _| Ok(Uuid::nil().into()));
    r.scalar("uuid_ns_dns() -> uuid", |_, _| {
        Ok(Uuid::NAMESPACE_DNS.into())
    });
    r.scalar("uuid_ns_url() -> uuid", |_, _| {
        Ok(Uuid::NAMESPACE_URL.into())
    });
    r.scalar("uuid_ns_oid() -> uuid", |_, _| {
        Ok(Uuid::NAMESPACE_OID.into())
    });
    r.scalar("uuid_ns_x500() -> uuid", |_, _| {
        Ok(Uuid::NAMESPACE_X500.into())
    });
}

pub(super) fn random(_: &Call, _: &[Value]) -> Result<Value> {
    Ok(Uuid::new_v4().into())
}

/// Version 1, with a random multicast address in place of the machine's own.
fn time_based(call: &Call, _: &[Value]) -> Result<Value> {
    /// Tenths of a microsecond from 1582-10-15 to 1970-01-01.
    const GREGORIAN_OFFSET: i64 = 122_192_928_000_000_000;
    let ticks = call
        .env
        .clock_time()
        .wrapping_mul(10)
        .wrapping_add(GREGORIAN_OFFSET) as u64;
    let mut node: [u8; 6] = std::array::from_fn(|_| fastrand::u8(..));
    node[0] |= 0x03;
    Ok(
        Builder::from_gregorian_timestamp(ticks, fastrand::u16(..), &node)
            .into_uuid()
            .into(),
    )
}

fn hash_name(hash: Hash, args: &[Value]) -> Result<[u8; 16]> {
    let digest = hash.digest(&[args[0].uuid()?.as_bytes(), args[1].text()?.as_bytes()].concat());
    Ok(std::array::from_fn(|index| digest[index]))
}
