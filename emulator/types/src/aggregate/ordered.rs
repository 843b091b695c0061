//! WITHIN GROUP aggregates: percentiles and the mode.

use crate::registry::Registry;
use crate::{Body, Call, Result, Type, Value, bail, lookup};

pub(super) fn register(r: &mut Registry) {
    r.ordered_set("percentile_disc(float8, anyelement) -> anyelement; percentile_disc(float8[], anyelement) -> anyarray", |c, direct, sorted| {
        percentiles(c, &direct[0], sorted, |share| {
            let row = (share * sorted.len() as f64).ceil() as usize;
            Ok(sorted[row.max(1) - 1].clone())
        })
    });
    r.ordered_set(
        "percentile_cont(float8, float8) -> float8; percentile_cont(float8[], float8) -> float8[];
        percentile_cont(float8, interval) -> interval; percentile_cont(float8[], interval) -> interval[]",
        |c, direct, sorted| {
            percentiles(c, &direct[0], sorted, |share| {
                let place = share * (sorted.len() - 1) as f64;
                interpolate(c, &sorted[place.floor() as usize], &sorted[place.ceil() as usize], place.fract())
            })
        },
    );
    r.ordered_set("mode(anyelement) -> anyelement", |_, _, sorted| {
        // Of equally long runs, `max_by_key` takes the last, so going backwards finds the first.
        let longest = sorted
            .chunk_by(|a, b| a == b)
            .rev()
            .max_by_key(|run| run.len());
        Ok(longest.map(|run| run[0].clone()).unwrap_or_default())
    });
}

/// Applies `pick` to one share, or to each in an array.
fn percentiles(
    call: &Call,
    shares: &Value,
    sorted: &[Value],
    pick: impl Fn(f64) -> Result<Value>,
) -> Result<Value> {
    let one = |share: &Value| match share.float()? {
        share if !(0.0..=1.0).contains(&share) => bail!(
            NUMERIC_VALUE_OUT_OF_RANGE,
            "percentile value {share} is not between 0 and 1"
        ),
        _ if sorted.is_empty() => Ok(Value::Null),
        share => pick(share),
    };
    match shares {
        Value::Array(shares) if !sorted.is_empty() => Ok(shares
            .map(
                call.env.element_type(call.returns).unwrap_or(Type::FLOAT8),
                one,
            )?
            .into()),
        Value::Null | Value::Array(_) => Ok(Value::Null),
        share => one(share),
    }
}

/// `low + (high - low) * share`, by the operators of their type.
fn interpolate(call: &Call, low: &Value, high: &Value, share: f64) -> Result<Value> {
    if share == 0.0 {
        return Ok(low.clone());
    }
    let ty = if matches!(low, Value::Interval(_)) {
        Type::INTERVAL
    } else {
        Type::FLOAT8
    };
    let apply = |symbol: &str, right: Type, args: [Value; 2]| {
        let arg_types = &[ty, right];
        match lookup(symbol)
            .iter()
            .find(|operator| operator.args == arg_types)
            .map(|operator| operator.body)
        {
            Some(Body::Scalar(body)) => body(
                &Call {
                    arg_types,
                    returns: ty,
                    ..*call
                },
                &args,
            ),
            _ => Err(low.mismatch("float or interval")),
        }
    };
    let distance = apply("-", ty, [high.clone(), low.clone()])?;
    apply(
        "+",
        ty,
        [
            low.clone(),
            apply("*", Type::FLOAT8, [distance, share.into()])?,
        ],
    )
}
