//! `lseg`, `line`, `box`, `path`, `polygon` and `circle`: their text and their comparisons.

use std::f64::consts::PI;

use crate::io::{is_space, trim_space};
use crate::point::{TOLERANCE, distance, is_near};
use crate::registry::Registry;
use crate::{BareEnv, Env, Error, Result, SqlState, Type, Value, bail, float};

pub(crate) const TYPES: [Type; 6] = [
    Type::LSEG,
    Type::LINE,
    Type::BOX,
    Type::PATH,
    Type::POLYGON,
    Type::CIRCLE,
];

struct Shape {
    ty: Type,
    /// Each point's `x` and `y`, and then a circle's radius. A line has its three coefficients.
    numbers: Vec<f64>,
    is_open: bool,
}

struct Reader<'a> {
    ty: Type,
    whole: &'a str,
    rest: &'a str,
    numbers: Vec<f64>,
}

impl Reader<'_> {
    fn invalid(&self) -> Error {
        Error::invalid_input(&self.ty.to_string(), self.whole)
    }

    fn eat(&mut self, mark: char) -> bool {
        let after = self.rest.trim_start_matches(is_space).strip_prefix(mark);
        after.inspect(|after| self.rest = after).is_some()
    }

    fn expect(&mut self, marks: &str) -> Result<()> {
        let is_found = marks.chars().any(|mark| self.eat(mark));
        is_found.then_some(()).ok_or_else(|| self.invalid())
    }

    /// Takes a parenthesis that comes before another, or with `or_only` before none.
    fn eat_outer(&mut self, or_only: bool) -> bool {
        let inner = trim_space(self.rest).strip_prefix('(').map(trim_space);
        inner.is_some_and(|it| it.starts_with('(') || or_only && !it.contains('(')) && self.eat('(')
    }

    fn number(&mut self) -> Result<()> {
        let end = self.rest.find([',', ')', ']', '>', '}']);
        let (text, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        let number = match float::parse(trim_space(text), Type::FLOAT8) {
            Err(error) if error.code == SqlState::INVALID_TEXT_REPRESENTATION => {
                Err(self.invalid())
            }
            parsed => parsed?.float(),
        };
        self.rest = rest;
        crate::memory::push(&mut self.numbers, number?)
    }

    fn point(&mut self) -> Result<()> {
        let is_enclosed = self.eat('(');
        self.number()?;
        self.expect(",")?;
        self.number()?;
        if is_enclosed {
            self.expect(")")?;
        }
        self.eat(',');
        Ok(())
    }

    /// Gives whether they were in square brackets.
    fn points(&mut self, count: usize) -> Result<bool> {
        let is_open = !matches!(self.ty, Type::BOX | Type::POLYGON) && self.eat('[');
        let is_enclosed = is_open || self.eat_outer(true);
        (0..count).try_for_each(|_| self.point())?;
        if is_enclosed {
            self.expect(if is_open { "])" } else { ")" })?;
        }
        Ok(is_open)
    }

    fn circle(&mut self) -> Result<()> {
        let is_enclosed = self.eat('<') || self.eat_outer(false);
        self.point()?;
        self.number()?;
        if self.numbers[2] < 0.0 {
            return Err(self.invalid());
        }
        if is_enclosed {
            self.expect(">)")
        } else {
            Ok(())
        }
    }
}

/// The coefficients of a line that was given by them, or by two points.
fn line(numbers: &[f64]) -> Result<Vec<f64>> {
    const INVALID: &str = "invalid line specification";
    Ok(match *numbers {
        [a, b, _] if is_near(a, 0.0) && is_near(b, 0.0) => {
            bail!(
                INVALID_TEXT_REPRESENTATION,
                "{INVALID}: A and B cannot both be zero"
            )
        }
        [x, y, u, v] => match (is_near(x, u), is_near(y, v)) {
            (true, true) => bail!(
                INVALID_TEXT_REPRESENTATION,
                "{INVALID}: must be two distinct points"
            ),
            (true, false) => vec![-1.0, 0.0, x],
            (false, true) => vec![0.0, -1.0, y],
            (false, false) => {
                let slope = (y - v) / (x - u);
                vec![slope, -1.0, y - slope * x + 0.0]
            }
        },
        _ => numbers.to_vec(),
    })
}

impl Shape {
    fn read(text: &str, ty: Type) -> Result<Shape> {
        let mut reader = Reader {
            ty,
            whole: text,
            rest: text,
            numbers: Vec::new(),
        };
        let mut is_open = ty == Type::LSEG;
        match ty {
            Type::CIRCLE => reader.circle()?,
            Type::LINE if reader.eat('{') => {
                for mark in [",", ",", "}"] {
                    reader.number()?;
                    reader.expect(mark)?;
                }
            }
            Type::PATH | Type::POLYGON => match text.matches(',').count() {
                commas if commas % 2 == 0 => return Err(reader.invalid()),
                commas => is_open = reader.points(commas.div_ceil(2))?,
            },
            _ => is_open |= reader.points(2)?,
        }
        if !trim_space(reader.rest).is_empty() {
            return Err(reader.invalid());
        }
        let mut numbers = reader.numbers;
        match ty {
            Type::LINE => numbers = line(&numbers)?,
            // The upper right corner comes first.
            Type::BOX => {
                for axis in 0..2 {
                    if numbers[axis] < numbers[axis + 2] || numbers[axis + 2].is_nan() {
                        numbers.swap(axis, axis + 2);
                    }
                }
            }
            _ => {}
        }
        Ok(Shape {
            ty,
            numbers,
            is_open,
        })
    }

    fn text(&self, env: &dyn Env) -> String {
        let number = |number: &f64| crate::print(&(*number).into(), env);
        let list = |numbers: &[f64]| numbers.iter().map(number).collect::<Vec<_>>().join(",");
        let parts = self.numbers.chunks(2).map(|part| match part {
            [_, _] => format!("({})", list(part)),
            _ => list(part),
        });
        let parts = parts.collect::<Vec<_>>().join(",");
        match self.ty {
            Type::LINE => format!("{{{}}}", list(&self.numbers)),
            Type::BOX => parts,
            Type::CIRCLE => format!("<{parts}>"),
            _ if self.is_open => format!("[{parts}]"),
            _ => format!("({parts})"),
        }
    }

    /// What `<` compares: an area, a length or a number of points.
    fn size(&self) -> f64 {
        match (self.ty, &self.numbers[..]) {
            (Type::BOX, [x, y, u, v]) => (x - u) * (y - v),
            (Type::LSEG, [x, y, u, v]) => distance((x - u).abs(), (y - v).abs()),
            (Type::CIRCLE, [_, _, radius]) => radius * radius * PI,
            (_, numbers) => numbers.len() as f64,
        }
    }

    fn equals(&self, other: &Shape) -> bool {
        let pairs = || {
            self.numbers
                .iter()
                .zip(&other.numbers)
                .map(|(a, b)| (*a, *b))
        };
        match self.ty {
            Type::LSEG | Type::LINE if pairs().any(|(a, b)| a.is_nan() || b.is_nan()) => {
                pairs().all(|(a, b)| a == b || a.is_nan() && b.is_nan())
            }
            Type::LSEG => pairs().all(|(a, b)| is_near(a, b)),
            Type::LINE => {
                let first = pairs().find(|(_, b)| !is_near(*b, 0.0));
                let ratio = first.map_or(1.0, |(a, b)| a / b);
                pairs().all(|(a, b)| is_near(a, ratio * b))
            }
            _ => is_near(self.size(), other.size()),
        }
    }
}

pub(crate) fn parse(text: &str, ty: Type) -> Result<Value> {
    Ok(Value::Typed(
        ty,
        Shape::read(text, ty)?.text(&BareEnv).into(),
    ))
}

/// Appends a shape with as many digits as the session asks for.
pub(crate) fn print(text: &str, ty: Type, env: &dyn Env, out: &mut String) {
    match (env.style().extra_float_digits <= 0).then(|| Shape::read(text, ty)) {
        Some(Ok(shape)) => out.push_str(&shape.text(env)),
        _ => out.push_str(text),
    }
}

pub(crate) fn register(r: &mut Registry) {
    macro_rules! comparisons {
        ($($symbol:literal [$($ty:literal)*] $test:expr,)*) => {$(
            r.scalar(concat!($($symbol, "(", $ty, ", ", $ty, ") -> bool;",)*).trim_end_matches(';'), |c, a| {
                let test: fn(Shape, Shape) -> bool = $test;
                let read = |value: &Value| Shape::read(value.text()?, c.arg_types[0]);
                Ok(test(read(&a[0])?, read(&a[1])?).into())
            });
        )*};
    }
    comparisons! {
        "=" ["lseg" "line" "box" "path" "circle"] |a, b| a.equals(&b),
        "<>" ["lseg"] |a, b| !a.equals(&b),
        "<>" ["circle"] |a, b| (a.size() - b.size()).abs() > TOLERANCE,
        "<" ["lseg" "box" "path" "circle"] |a, b| a.size() + TOLERANCE < b.size(),
        "<=" ["lseg" "box" "path" "circle"] |a, b| a.size() <= b.size() + TOLERANCE,
        ">" ["lseg" "box" "path" "circle"] |a, b| a.size() > b.size() + TOLERANCE,
        ">=" ["lseg" "box" "path" "circle"] |a, b| a.size() + TOLERANCE >= b.size(),
    }
}
