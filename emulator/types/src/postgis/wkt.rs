//! Well-known text, and how PostGIS prints a coordinate.

use super::{Kind, MAX_DEPTH, Position, Shape, invalid, unmodelled};
use crate::io::trim_space;
use crate::memory;
use crate::{Error, Result, bail};

/// How many decimals a coordinate is printed with, unless fewer are asked for.
pub(super) const MOST_DECIMALS: i64 = 15;

/// The kinds that PostGIS has and [`Kind`] has not.
const OTHER_KINDS: [&str; 8] = [
    "CIRCULARSTRING",
    "COMPOUNDCURVE",
    "CURVEPOLYGON",
    "MULTICURVE",
    "MULTISURFACE",
    "POLYHEDRALSURFACE",
    "TRIANGLE",
    "TIN",
];

/// Reads a kind's name, to which a `Z` may be joined. Gives `None` for one that is no kind's.
pub(super) fn read_kind(word: &str) -> Result<Option<(Kind, bool)>> {
    let word = word.to_ascii_uppercase();
    let name = word.trim_end_matches(['Z', 'M']);
    match (Kind::named(name), &word[name.len()..]) {
        (Some(kind), dimensions @ ("" | "Z")) => Ok(Some((kind, dimensions == "Z"))),
        (Some(_), "M" | "ZM") => Err(unmodelled()),
        _ if OTHER_KINDS.contains(&name) => Err(unmodelled()),
        _ => Ok(None),
    }
}

/// Splits off a leading `SRID=4326;`.
pub(super) fn split_srid(text: &str) -> Result<(Option<i32>, &str)> {
    let Some((prefix, rest)) = text.split_once(';') else {
        return Ok((None, text));
    };
    let prefix = trim_space(prefix).to_ascii_uppercase();
    let srid = prefix.strip_prefix("SRID=").and_then(|it| it.parse().ok());
    Ok((Some(i32::max(srid.ok_or_else(invalid)?, 0)), rest))
}

pub(super) fn read(text: &str) -> Result<Shape> {
    let mut reader = Reader(text);
    let shape = reader.tagged(0)?;
    if !trim_space(reader.0).is_empty() {
        return Err(invalid());
    }
    if shape.has_z() && shape.all_positions().iter().any(|at| at.z.is_none()) {
        bail!(INTERNAL_ERROR, "can not mix dimensionality in a geometry");
    }
    shape.validate().map(|()| shape)
}

/// Reads `BOX(1 2,3 4)` as its lower and upper corners.
pub(super) fn read_box(text: &str) -> Result<(Position, Position)> {
    let mut reader = Reader(text);
    match (reader.eat("BOX"), &reader.list(Reader::position)?[..]) {
        (true, [a, b]) => Ok((
            Position::new(a.x.min(b.x), a.y.min(b.y)),
            Position::new(a.x.max(b.x), a.y.max(b.y)),
        )),
        _ => Err(invalid()),
    }
}

pub(super) fn write_box(low: Position, high: Position) -> String {
    let [low, high] = [low, high].map(|at| position(at, " ", MOST_DECIMALS));
    format!("BOX({low},{high})")
}

/// What is left to read.
struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    fn take(&mut self, belongs: fn(char) -> bool) -> &'a str {
        let text = trim_space(self.0);
        let taken;
        (taken, self.0) = text.split_at(text.find(|c| !belongs(c)).unwrap_or(text.len()));
        taken
    }

    fn eat(&mut self, token: &str) -> bool {
        let parts = trim_space(self.0).split_at_checked(token.len());
        let found = parts.filter(|(start, _)| start.eq_ignore_ascii_case(token));
        found.map(|(_, rest)| self.0 = rest).is_some()
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while self.eat(if items.is_empty() { "(" } else { "," }) {
            memory::push(&mut items, item(self)?)?;
        }
        match !items.is_empty() && self.eat(")") {
            true => Ok(items),
            false => Err(invalid()),
        }
    }

    fn position(&mut self) -> Result<Position> {
        let mut numbers = Vec::new();
        while let text = self.take(|c| "0123456789+-.eE".contains(c))
            && !text.is_empty()
        {
            memory::push(&mut numbers, text.parse().map_err(|_| invalid())?)?;
        }
        match numbers[..] {
            [x, y] => Ok(Position::new(x, y)),
            [x, y, z] => Ok(Position { x, y, z: Some(z) }),
            [_, _, _, _] => Err(unmodelled()),
            _ => Err(invalid()),
        }
    }

    fn tagged(&mut self, depth: usize) -> Result<Shape> {
        if depth > MAX_DEPTH {
            return Err(Error::too_deep());
        }
        let word = self.take(|c| c.is_ascii_alphabetic());
        let (kind, has_z) = read_kind(word)?.ok_or_else(invalid)?;
        let has_z = has_z || self.eat("Z");
        if self.eat("M") {
            return Err(unmodelled());
        }
        let shape = self.body(kind, depth)?;
        if has_z && !shape.has_z() && !shape.is_empty() {
            bail!(INTERNAL_ERROR, "can not mix dimensionality in a geometry");
        }
        Ok(shape)
    }

    fn body(&mut self, kind: Kind, depth: usize) -> Result<Shape> {
        if self.eat("EMPTY") {
            return Ok(Shape::of(kind, Vec::new()));
        }
        if kind.is_simple() {
            let positions = self.list(Self::position)?;
            return match kind == Kind::Point && positions.len() > 1 {
                true => Err(invalid()),
                false => Ok(Shape::simple(kind, positions)),
            };
        }
        let parts = self.list(|reader| match kind.member() {
            Some(Kind::Point) if !trim_space(reader.0).starts_with(['(', 'E', 'e']) => {
                Ok(Shape::simple(Kind::Point, vec![reader.position()?]))
            }
            Some(member) => reader.body(member, depth),
            None => reader.tagged(depth + 1),
        })?;
        Ok(Shape::of(kind, parts))
    }
}

/// How a shape is written.
#[derive(Clone, Copy)]
pub(super) struct Style {
    /// PostGIS's own form, and not the standard's.
    pub extended: bool,
    pub decimals: i64,
}

pub(super) fn write(shape: &Shape, style: Style) -> String {
    let gap = match shape.has_z() && !style.extended {
        true => " Z ",
        false if shape.positions.is_empty() && shape.parts.is_empty() => " ",
        false => "",
    };
    shape.kind.name().to_uppercase() + gap + &body(shape, style)
}

fn body(shape: &Shape, style: Style) -> String {
    let written = |at: &Position| position(*at, " ", style.decimals);
    let parts = shape
        .parts
        .iter()
        .map(|part| match (shape.kind, &part.positions[..]) {
            (Kind::GeometryCollection, _) => write(part, style),
            (Kind::MultiPoint, [only]) if style.extended => written(only),
            _ => body(part, style),
        });
    let items: Vec<_> = shape.positions.iter().map(written).chain(parts).collect();
    match items.is_empty() {
        true => "EMPTY".into(),
        false => format!("({})", items.join(",")),
    }
}

pub(super) fn position(at: Position, separator: &str, decimals: i64) -> String {
    let coordinates: Vec<_> = at
        .coordinates()
        .map(|it| coordinate(it, decimals))
        .collect();
    coordinates.join(separator)
}

/// The shortest digits that read back as the number, rounded half to even.
fn coordinate(number: f64, decimals: i64) -> String {
    let shortest = format!("{:e}", number.abs());
    let Some((mantissa, exponent)) = shortest.split_once('e') else {
        return number.to_string().replace("inf", "Infinity");
    };
    let (digits, exponent) = (mantissa.replace('.', ""), exponent.parse().unwrap_or(0));
    let is_plain = number == 0.0 || (number.abs() > 1e-8 && number.abs() < 1e15);
    let mut scale = digits.len() as i64 - 1 - if is_plain { exponent } else { 0 };
    let mut whole: u128 = digits.parse().unwrap_or(0);
    let kept = decimals.max(0);
    if scale > kept {
        let unit = 10_u128.pow((scale - kept) as u32);
        let (quotient, rest) = (whole / unit, whole % unit);
        (whole, scale) = (quotient + u128::from(2 * rest + quotient % 2 > unit), kept);
    } else if scale < 0 {
        (whole, scale) = (whole * 10_u128.pow(-scale as u32), 0);
    }
    let sign = if number < 0.0 && whole > 0 { "-" } else { "" };
    let (unit, width) = (10_u128.pow(scale as u32), scale as usize);
    let text = format!("{sign}{}.{:0width$}", whole / unit, whole % unit);
    let text = text.trim_end_matches('0').trim_end_matches('.');
    match is_plain {
        true => text.to_owned(),
        false => format!("{text}e{exponent:+}"),
    }
}
