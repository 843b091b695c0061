//! `point`. The other geometric types only hold their text.

use crate::io::trim_space;
use crate::registry::Registry;
use crate::{Error, Result, Type, Value, float};

pub(crate) fn parse(text: &str) -> Result<Value> {
    let trimmed = trim_space(text);
    let inner = trimmed
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'))
        .unwrap_or(trimmed);
    let coordinate = |text| float::parse(text, Type::FLOAT8).ok()?.as_float();
    let point = inner
        .split_once(',')
        .and_then(|(x, y)| Some(Value::Point(coordinate(x)?, coordinate(y)?)));
    point.ok_or_else(|| Error::invalid_input("point", text))
}

pub(crate) fn print(x: f64, y: f64, out: &mut String) {
    out.push('(');
    float::print_f64(x, out);
    out.push(',');
    float::print_f64(y, out);
    out.push(')');
}

pub(crate) fn register(r: &mut Registry) {
    r.scalar("point(float8, float8) -> point", |_, a| {
        Ok(Value::Point(a[0].float()?, a[1].float()?))
    });
    r.scalar("+(point, point) -> point", |_, a| {
        both(a, |(x, y), (u, v)| Value::Point(x + u, y + v))
    });
    r.scalar("-(point, point) -> point", |_, a| {
        both(a, |(x, y), (u, v)| Value::Point(x - u, y - v))
    });
    r.scalar("*(point, point) -> point", |_, a| {
        both(a, |(x, y), (u, v)| {
            Value::Point(x * u - y * v, x * v + y * u)
        })
    });
    r.scalar("<->(point, point) -> float8", |_, a| {
        both(a, |(x, y), (u, v)| {
            distance((x - u).abs(), (y - v).abs()).into()
        })
    });
    r.scalar("~=(point, point) -> bool", |_, a| {
        both(a, |(x, y), (u, v)| {
            ((x - u).abs().max((y - v).abs()) <= 1e-6).into()
        })
    });
}

type Point = (f64, f64);

fn both(a: &[Value], operation: fn(Point, Point) -> Value) -> Result<Value> {
    Ok(operation(a[0].point()?, a[1].point()?))
}

/// Not `hypot`, whose last digit can differ from Postgres's.
fn distance(dx: f64, dy: f64) -> f64 {
    let (long, short) = if dx < dy { (dy, dx) } else { (dx, dy) };
    if short == 0.0 || long.is_infinite() {
        long
    } else {
        long * (1.0 + (short / long).powi(2)).sqrt()
    }
}
