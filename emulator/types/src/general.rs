//! Built-ins that belong to no one type: series, sizes and counts of NULLs.

use std::iter::successors;

use crate::registry::{Registry, rows};
use crate::{Call, Numeric, Result, Rows, Type, Value, bail, encode};

pub(crate) fn register(r: &mut Registry) {
    r.scalar("num_nulls(variadic any) -> int4", |_, a| {
        Ok(a.iter().filter(|value| value.is_null()).count().into())
    })
    .lax();
    r.scalar("num_nonnulls(variadic any) -> int4", |_, a| {
        Ok(a.iter().filter(|value| !value.is_null()).count().into())
    })
    .lax();
    r.scalar("pg_typeof(any) -> regtype", |c, _| {
        Ok(Value::Reg(Type::REGTYPE, c.arg_types[0].0))
    })
    .lax()
    .stable();
    r.scalar("pg_column_size(any) -> int4", |c, a| {
        crate::require_room_to_store(a)?;
        Ok(column_size(&a[0], c.arg_types[0]).into())
    })
    .stable();
    r.scalar("uuid_extract_version(uuid) -> int2", |_, a| {
        Ok(standard_uuid(&a[0])
            .map(|uuid| uuid.get_version_num())
            .into())
    });
    r.scalar("uuid_extract_timestamp(uuid) -> timestamptz", |_, a| {
        /// Microseconds from the start of the Gregorian calendar to 1970.
        const EPOCH: i64 = 12_219_292_800_000_000;
        let time = standard_uuid(&a[0])
            .filter(|uuid| uuid.get_version_num() == 1)
            .and_then(|uuid| uuid.get_timestamp());
        Ok(time.map_or(Value::Null, |time| {
            Value::TimestampTz((time.to_gregorian().0 / 10) as i64 - EPOCH)
        }))
    });
    r.set(
        "generate_series(int4, int4) -> int4; generate_series(int4, int4, int4) -> int4;
        generate_series(int8, int8) -> int8; generate_series(int8, int8, int8) -> int8",
        integer_series,
    );
    r.set("generate_series(numeric, numeric) -> numeric; generate_series(numeric, numeric, numeric) -> numeric", decimal_series);
}

/// What Postgres reports for a type of fixed size. For others it is near: our own stored size.
fn column_size(value: &Value, ty: Type) -> usize {
    /// The length word of a value that has not been stored.
    const HEADER: usize = 4;
    let fixed = ty.info().and_then(|info| usize::try_from(info.length).ok());
    let plain = value
        .as_text()
        .map(str::len)
        .or(value.as_bytes().map(<[u8]>::len));
    fixed
        .or(plain.map(|length| length + HEADER))
        .unwrap_or_else(|| {
            let mut stored = Vec::new();
            encode(value, &mut stored);
            stored.len() + HEADER
        })
}

fn integer_series(_: &Call, a: &[Value]) -> Result<Rows> {
    let (start, stop, step) = (
        a[0].int()?,
        a[1].int()?,
        a.get(2).map_or(Ok(1), Value::int)?,
    );
    if step == 0 {
        bail!(INVALID_PARAMETER_VALUE, "step size cannot equal zero");
    }
    let all = successors(Some(start), move |n| n.checked_add(step));
    Ok(rows(all.take_while(move |n| {
        if step > 0 { *n <= stop } else { *n >= stop }
    })))
}

fn decimal_series(_: &Call, a: &[Value]) -> Result<Rows> {
    for (value, name) in a.iter().zip(["start value", "stop value", "step size"]) {
        match value.numeric()? {
            number if number.is_nan() => bail!(INVALID_PARAMETER_VALUE, "{name} cannot be NaN"),
            number if !number.is_finite() => {
                bail!(INVALID_PARAMETER_VALUE, "{name} cannot be infinity")
            }
            _ => {}
        }
    }
    let (stop, step) = (
        a[1].numeric()?.clone(),
        a.get(2).map_or(Ok(&Numeric::ONE), Value::numeric)?.clone(),
    );
    let ascending = match step.signum() {
        0 => bail!(INVALID_PARAMETER_VALUE, "step size cannot equal zero"),
        sign => sign > 0,
    };
    let all = successors(Some(a[0].numeric()?.clone()), move |n| n.add(&step).ok());
    Ok(rows(all.take_while(move |n| {
        if ascending { *n <= stop } else { *n >= stop }
    })))
}

fn standard_uuid(value: &Value) -> Option<uuid::Uuid> {
    value
        .as_uuid()
        .filter(|uuid| uuid.get_variant() == uuid::Variant::RFC4122)
}
