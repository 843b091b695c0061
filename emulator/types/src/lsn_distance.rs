//! The number of bytes between two places in Postgres's log.

use crate::registry::Registry;
use crate::{Call, Result, Type, Value, parse, print};

pub(crate) fn register(r: &mut Registry) {
    r.scalar("-(pg_lsn, pg_lsn) -> numeric", |c, a| {
        let distance = place(c, &a[0])? - place(c, &a[1])?;
        parse(&distance.to_string(), Type::NUMERIC, c.env)
    });
}

fn place(call: &Call, value: &Value) -> Result<i128> {
    let text = print(value, call.env);
    text.split('/')
        .try_fold(0, |high, half| match u32::from_str_radix(half, 16) {
            Ok(low) => Ok((high << 32) | i128::from(low)),
            Err(_) => Err(crate::Error::invalid_input("pg_lsn", &text)),
        })
}
