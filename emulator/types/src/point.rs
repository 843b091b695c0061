//! `point`. The other geometric types are in `shapes`.

use crate::io::trim_space;
use crate::registry::Registry;
use crate::{Env, Error, Result, SqlState, Type, Value, float};

pub(crate) fn parse(text: &str) -> Result<Value> {
    let trimmed = trim_space(text);
    let inner = trimmed
        .strip_prefix('(')
        .and_then(|rest| rest.strip_suffix(')'))
        .unwrap_or(trimmed);
    let invalid = || Error::invalid_input("point", text);
    let coordinate = |text| match float::parse(text, Type::FLOAT8) {
        Err(error) if error.code == SqlState::INVALID_TEXT_REPRESENTATION => Err(invalid()),
        parsed => parsed?.float(),
    };
    let (x, y) = inner.split_once(',').ok_or_else(invalid)?;
    Ok(Value::Point(coordinate(x)?, coordinate(y)?))
}

pub(crate) fn print(x: f64, y: f64, env: &dyn Env, out: &mut String) {
    out.push('(');
    float::print_double(x, env, out);
    out.push(',');
    float::print_double(y, env, out);
    out.push(')');
}

pub(crate) fn register(r: &mut Registry) {
    r.scalar("point(float8, float8) -> point", |_, a| {
        Ok(Value::Point(a[0].float()?, a[1].float()?))
    });
    r.scalar("+(point, point) -> point", |_, a| {
        let ((x, y), (u, v)) = (a[0].point()?, a[1].point()?);
        Ok(Value::Point(sum(x, u)?, sum(y, v)?))
    });
    r.scalar("-(point, point) -> point", |_, a| {
        let ((x, y), (u, v)) = (a[0].point()?, a[1].point()?);
        Ok(Value::Point(sum(x, -u)?, sum(y, -v)?))
    });
    r.scalar("*(point, point) -> point", |_, a| {
        let ((x, y), (u, v)) = (a[0].point()?, a[1].point()?);
        Ok(Value::Point(dot((x, -y), (u, v))?, dot((x, y), (v, u))?))
    });
    r.scalar("<->(point, point) -> float8", |_, a| {
        let ((x, y), (u, v)) = (a[0].point()?, a[1].point()?);
        Ok(distance((x - u).abs(), (y - v).abs()).into())
    });
    r.scalar("/(point, point) -> point", |_, a| {
        let ((x, y), (u, v)) = (a[0].point()?, a[1].point()?);
        match dot((u, v), (u, v))? {
            0.0 => Err(Error::division_by_zero()),
            norm => Ok(Value::Point(
                dot((x, y), (u, v))? / norm,
                dot((y, -x), (u, v))? / norm,
            )),
        }
    });
    macro_rules! tests {
($($names:literal $test:expr,)*) => {$(
r.scalar(concat!($names, "(point, point) -> bool"), |_, a| {
let test: fn(Point, Point) -> bool = $test;
Ok(test(a[0].point()?, a[1].point()?).into())
});
)*};
}
    tests! {
    "~=" |a, b| is_near(a.0, b.0) && is_near(a.1, b.1),
    "<>" |a, b| !is_near(a.0, b.0) || !is_near(a.1, b.1),
        "?| isvertical" |a, b| is_near(a.0, b.0),
    "?- ishorizontal" |a, b| is_near(a.1, b.1),
    "<<" |a, b| a.0 + TOLERANCE < b.0,
    ">>" |a, b| a.0 > b.0 + TOLERANCE,
    "<<| <^" |a, b| a.1 + TOLERANCE < b.1,
    "|>> >^" |a, b| a.1 > b.1 + TOLERANCE,
    }
}

/// Coordinates that differ by no more than this count as the same.
pub(crate) const TOLERANCE: f64 = 1e-6;

pub(crate) fn is_near(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= TOLERANCE
}

type Point = (f64, f64);

fn sum(a: f64, b: f64) -> Result<f64> {
    float::add(a, b, Type::FLOAT8)?.float()
}

/// `x * u + y * v`, unless a step leaves the range of floats.
fn dot((x, y): Point, (u, v): Point) -> Result<f64> {
    let product = |a: f64, b: f64| {
        let (is_infinite, is_zero) = (a.is_infinite() || b.is_infinite(), a == 0.0 || b == 0.0);
        float::checked(a * b, Type::FLOAT8, is_infinite, is_zero)?.float()
    };
    sum(product(x, u)?, product(y, v)?)
}

/// Not `hypot`, whose last digit can differ from Postgres's.
pub(crate) fn distance(dx: f64, dy: f64) -> f64 {
    let (long, short) = if dx < dy { (dy, dx) } else { (dx, dy) };
    if short == 0.0 || long.is_infinite() {
        long
    } else {
        long * (1.0 + (short / long).powi(2)).sqrt()
    }
}
