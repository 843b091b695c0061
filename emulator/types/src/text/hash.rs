//! Postgres's own hash functions, from which apps make keys for advisory locks. They are Bob
//! Jenkins's lookup3, as it runs on a little-endian machine.

use std::num::Wrapping;

use crate::registry::Registry;
use crate::{Call, Result, Value, bail, print};

pub(super) fn register(r: &mut Registry) {
    r.scalar("hashtext(text) -> int4; hashname(name) -> int4; uuid_hash(uuid) -> int4; hashint4(int4) -> int4; hashint8(int8) -> int4", |_, a| {
        Ok((hash_value(&a[0], 0)? as i32).into())
    });
    r.scalar(
        "hashtextextended(text, int8) -> int8; uuid_hash_extended(uuid, int8) -> int8;
        hashint4extended(int4, int8) -> int8; hashint8extended(int8, int8) -> int8",
        |_, a| Ok((hash_value(&a[0], a[1].int()? as u64)? as i64).into()),
    );
    r.scalar(
        "satisfies_hash_partition(oid, int4, int4, variadic any) -> bool",
        satisfies_partition,
    )
    .lax();
}

/// Keys of other types than integers, text and `uuid` are hashed as they print, unlike in Postgres.
fn satisfies_partition(call: &Call, a: &[Value]) -> Result<Value> {
    const SEED: u64 = 0x7A5B_2236_7996_DCFD;
    const STEP: u64 = 0x49A0_F4DD_15E5_A8E3;
    let (Some(modulus), Some(remainder)) = (a[1].as_int(), a[2].as_int()) else {
        return Ok(false.into());
    };
    if !(0..modulus).contains(&remainder) {
        bail!(
            INVALID_PARAMETER_VALUE,
            "remainder for hash partition must be less than modulus"
        );
    }
    let mut row: u64 = 0;
    for key in a[3..].iter().filter(|key| !key.is_null()) {
        let own = match key {
            Value::Int(_) | Value::Text(_) | Value::Uuid(_) => hash_value(key, SEED)?,
            _ => hash(print(key, call.env).as_bytes(), SEED),
        };
        row ^= [STEP, row << 54, row >> 7]
            .into_iter()
            .fold(own, u64::wrapping_add);
    }
    Ok((row % modulus as u64 == remainder as u64).into())
}

fn hash_value(value: &Value, seed: u64) -> Result<u64> {
    Ok(match value {
        Value::Uuid(uuid) => hash(uuid.as_bytes(), seed),
        // The halves are folded so that a small bigint hashes as an integer does.
        Value::Int(n) => hash(
            &((n ^ if *n < 0 { !n >> 32 } else { n >> 32 }) as u32).to_le_bytes(),
            seed,
        ),
        _ => hash(value.text()?.as_bytes(), seed),
    })
}

type State = [Wrapping<u32>; 3];

fn mix(state: &mut State) {
    for (round, rotation) in [4, 6, 8, 16, 19, 4].into_iter().enumerate() {
        let (own, next, previous) = (round % 3, (round + 1) % 3, (round + 2) % 3);
        state[own] =
            (state[own] - state[previous]) ^ Wrapping(state[previous].0.rotate_left(rotation));
        state[previous] += state[next];
    }
}

fn absorb(state: &mut State, block: &[u8; 12]) {
    for (word, bytes) in state.iter_mut().zip(block.as_chunks().0) {
        *word += u32::from_le_bytes(*bytes);
    }
}

fn hash(bytes: &[u8], seed: u64) -> u64 {
    let mut state = [Wrapping(0x9E37_79B9) + Wrapping(bytes.len() as u32) + Wrapping(3_923_095); 3];
    if seed != 0 {
        state[0] += (seed >> 32) as u32;
        state[1] += seed as u32;
        mix(&mut state);
    }
    let (blocks, tail) = bytes.as_chunks();
    for block in blocks {
        absorb(&mut state, block);
        mix(&mut state);
    }
    // The lowest byte of the last word stays empty.
    let mut last = [0; 12];
    for (at, byte) in tail.iter().enumerate() {
        last[at + usize::from(at >= 8)] = *byte;
    }
    absorb(&mut state, &last);
    for (round, rotation) in [14, 11, 25, 16, 4, 14, 24].into_iter().enumerate() {
        let (own, previous) = ((round + 2) % 3, (round + 1) % 3);
        state[own] =
            (state[own] ^ state[previous]) - Wrapping(state[previous].0.rotate_left(rotation));
    }
    u64::from(state[1].0) << 32 | u64::from(state[2].0)
}
