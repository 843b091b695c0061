//! `generate_series` over timestamps.

use super::error::invalid_parameter;
use super::{Timestamp, Zone};
use crate::registry::Registry;
use crate::{Call, Result, Rows, Value};

pub(super) fn register(r: &mut Registry) {
    r.set(
        "generate_series(timestamp, timestamp, interval) -> timestamp;
         generate_series(timestamptz, timestamptz, interval, text) -> timestamptz",
        series,
    );
    r.set(
        "generate_series(timestamptz, timestamptz, interval) -> timestamptz",
        series,
    )
    .stable();
}

fn series(call: &Call, args: &[Value]) -> Result<Rows> {
    let (start, mut zone) = Timestamp::zoned(&args[0], call.env)?;
    let (end, step) = (Timestamp::of(&args[1])?, args[2].interval()?);
    if let Some(name) = args.get(3) {
        zone = Zone::for_calendar(name.text()?)?;
    }
    if step.span() == 0 {
        return Err(invalid_parameter("step size cannot equal zero"));
    }
    if !step.is_finite() {
        return Err(invalid_parameter("step size cannot be infinite"));
    }
    let model = args[0].clone();
    let stamps = std::iter::successors(Some(Ok(start)), move |last: &Result<Timestamp>| {
        Some(last.as_ref().ok()?.add_interval(step, &zone))
    });
    let within = move |stamp: &Timestamp| {
        if step.span() > 0 {
            *stamp <= end
        } else {
            *stamp >= end
        }
    };
    Ok(Box::new(
        stamps
            .take_while(move |stamp| stamp.as_ref().map_or(true, within))
            .map(move |stamp| Ok(stamp?.like(&model))),
    ))
}
