//! Operators on dates and times, `OVERLAPS`, and the interval aggregates.

use std::cmp::Ordering;

use super::calendar::SECOND;
use super::{Date, Time, TimeTz, Timestamp};
use crate::registry::Registry;
use crate::{Accumulator, Call, Interval, Result, Value, compare};

pub(super) fn register(r: &mut Registry) {
    r.scalar(
        "+(date, int4) -> date; +(date, interval) -> timestamp; +(date, time) -> timestamp;
         + timestamptz(date, timetz) -> timestamptz; +(time, interval) -> time; +(timetz, interval) -> timetz;
         +(timestamp, interval) -> timestamp; +(interval, interval) -> interval",
        |call, a| add(call, &a[0], &a[1]),
    );
    r.scalar(
        "+(int4, date) -> date; +(interval, date) -> timestamp; +(time, date) -> timestamp;
         +(timetz, date) -> timestamptz; +(interval, time) -> time; +(interval, timetz) -> timetz;
         +(interval, timestamp) -> timestamp",
        |call, a| add(call, &a[1], &a[0]),
    );
    r.scalar(
        "+ date_add(timestamptz, interval) -> timestamptz",
        |call, a| add(call, &a[0], &a[1]),
    )
    .stable();
    r.scalar("+(interval, timestamptz) -> timestamptz", |call, a| {
        add(call, &a[1], &a[0])
    })
    .stable();
    r.scalar(
        "-(date, int4) -> date; -(date, date) -> int4; -(date, interval) -> timestamp;
         -(time, time) -> interval; -(time, interval) -> time; -(timetz, interval) -> timetz;
         -(timestamp, timestamp) -> interval; -(timestamp, interval) -> timestamp;
         -(timestamptz, timestamptz) -> interval; -(interval, interval) -> interval",
        subtract,
    );
    r.scalar(
        "- date_subtract(timestamptz, interval) -> timestamptz",
        subtract,
    )
    .stable();
    r.scalar("-(interval) -> interval", |_, a| {
        Ok(a[0].interval()?.negate()?.into())
    });
    r.scalar("*(interval, float8) -> interval", |_, a| {
        Ok(a[0].interval()?.times(a[1].float()?)?.into())
    });
    r.scalar("*(float8, interval) -> interval", |_, a| {
        Ok(a[1].interval()?.times(a[0].float()?)?.into())
    });
    r.scalar("/(interval, float8) -> interval", |_, a| {
        Ok(a[0].interval()?.divided_by(a[1].float()?)?.into())
    });
    r.scalar(
        "overlaps(timestamp, timestamp, timestamp, timestamp) -> bool;
         overlaps(timestamp, interval, timestamp, interval) -> bool;
         overlaps(timestamp, interval, timestamp, timestamp) -> bool;
         overlaps(timestamp, timestamp, timestamp, interval) -> bool;
         overlaps(timestamptz, timestamptz, timestamptz, timestamptz) -> bool;
         overlaps(time, time, time, time) -> bool; overlaps(time, interval, time, interval) -> bool;
         overlaps(time, interval, time, time) -> bool; overlaps(time, time, time, interval) -> bool;
         overlaps(timetz, timetz, timetz, timetz) -> bool",
        overlaps,
    )
    .lax();
    r.scalar(
        "overlaps(timestamptz, interval, timestamptz, interval) -> bool;
         overlaps(timestamptz, interval, timestamptz, timestamptz) -> bool;
         overlaps(timestamptz, timestamptz, timestamptz, interval) -> bool",
        overlaps,
    )
    .lax()
    .stable();
    r.aggregate("sum(interval) -> interval", || {
        Box::new(Total::<false>::default())
    });
    r.aggregate("avg(interval) -> interval", || {
        Box::new(Total::<true>::default())
    });
}

fn add(call: &Call, left: &Value, right: &Value) -> Result<Value> {
    Ok(match (left, right) {
        (Value::Date(days), Value::Int(count)) => Date(*days).add_days(*count)?.into(),
        (Value::Date(days), Value::Time(micros)) => {
            Date(*days).midnight()?.add_micros(*micros)?.wall()
        }
        (Value::Date(days), Value::TimeTz(micros, offset)) => Date(*days)
            .midnight()?
            .add_micros(micros - i64::from(*offset) * SECOND)?
            .instant(),
        _ => shift(call, left, right.interval()?, 1)?,
    })
}

fn subtract(call: &Call, args: &[Value]) -> Result<Value> {
    Ok(match (&args[0], &args[1]) {
        (Value::Date(days), Value::Int(count)) => Date(*days).add_days(-*count)?.into(),
        (Value::Date(days), Value::Date(earlier)) => Date(*days).days_since(Date(*earlier))?.into(),
        (Value::Time(micros), Value::Time(earlier)) => {
            Interval::from_micros(micros - earlier).into()
        }
        (left, Value::Interval(span)) => shift(call, left, *span, -1)?,
        (left, right) => Timestamp::of(left)?.since(Timestamp::of(right)?)?.into(),
    })
}

/// Moves a value by an interval; `sign` is 1 or -1.
fn shift(call: &Call, value: &Value, span: Interval, sign: i64) -> Result<Value> {
    let signed = || if sign < 0 { span.negate() } else { Ok(span) };
    Ok(match *value {
        Value::Interval(start) => start.plus(signed()?)?.into(),
        Value::Time(micros) => Time(micros).shift(span, sign)?.into(),
        Value::TimeTz(micros, offset) => TimeTz {
            time: Time(micros).shift(span, sign)?,
            offset,
        }
        .into(),
        Value::Date(days) => shift(call, &Date(days).midnight()?.wall(), span, sign)?,
        _ => {
            let (stamp, zone) = Timestamp::zoned(value, call.env)?;
            stamp.add_interval(signed()?, &zone)?.like(value)
        }
    })
}

fn overlaps(call: &Call, args: &[Value]) -> Result<Value> {
    // NULL sorts last, so an end that is known comes first.
    let period = |start: &Value, end: &Value| -> Result<(Value, Value)> {
        let end = match end {
            Value::Interval(_) if start.is_null() => Value::Null,
            Value::Interval(span) => shift(call, start, *span, 1)?,
            _ => end.clone(),
        };
        Ok(if compare(start, &end).is_gt() {
            (end, start.clone())
        } else {
            (start.clone(), end)
        })
    };
    let (first, second) = (period(&args[0], &args[1])?, period(&args[2], &args[3])?);
    if first.0.is_null() || second.0.is_null() {
        return Ok(Value::Null);
    }
    let (earlier, later) = match compare(&first.0, &second.0) {
        Ordering::Equal if first.1.is_null() || second.1.is_null() => return Ok(Value::Null),
        Ordering::Equal => return Ok(true.into()),
        Ordering::Less => (first, second),
        Ordering::Greater => (second, first),
    };
    Ok(if earlier.1.is_null() {
        Value::Null
    } else if compare(&later.0, &earlier.1).is_lt() {
        true.into()
    } else {
        (!later.1.is_null()).then_some(false).into()
    })
}

#[derive(Default)]
struct Total<const AVERAGE: bool> {
    sum: Interval,
    count: u64,
}

impl<const AVERAGE: bool> Accumulator for Total<AVERAGE> {
    fn add(&mut self, _: &Call, args: &[Value]) -> Result<()> {
        self.sum = self.sum.plus(args[0].interval()?)?;
        self.count += 1;
        Ok(())
    }

    fn finish(&self, _: &Call) -> Result<Value> {
        Ok(match self.count {
            0 => Value::Null,
            count if AVERAGE => self.sum.divided_by(count as f64)?.into(),
            _ => self.sum.into(),
        })
    }
}
