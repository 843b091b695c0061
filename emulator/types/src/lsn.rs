//! `pg_lsn`, a place in Postgres's log, such as `16/B374D848`.

use crate::registry::Registry;
use crate::{Error, Result, Type, Value};

/// The two halves, by which places sort.
pub(crate) fn halves(text: &str) -> Option<(u32, u32)> {
    let half = |digits: &str| {
        let is_plain = digits.len() <= 8 && !digits.starts_with('+');
        u32::from_str_radix(digits, 16).ok().filter(|_| is_plain)
    };
    let (high, low) = text.split_once('/')?;
    half(high).zip(half(low))
}

pub(crate) fn parse(text: &str) -> Result<Value> {
    let (high, low) = halves(text).ok_or_else(|| Error::invalid_input("pg_lsn", text))?;
    Ok(Value::Typed(
        Type::PG_LSN,
        format!("{high:X}/{low:X}").into(),
    ))
}

pub(crate) fn register(r: &mut Registry) {
    r.scalar("-(pg_lsn, pg_lsn) -> numeric", |c, a| {
        let place = |value: &Value| {
            let (high, low) = halves(&crate::print(value, c.env)).unwrap_or_default();
            (i128::from(high) << 32) | i128::from(low)
        };
        crate::parse(
            &(place(&a[0]) - place(&a[1])).to_string(),
            Type::NUMERIC,
            c.env,
        )
    });
}
