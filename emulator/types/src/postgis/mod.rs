//! The part of PostGIS that apps use to store places and to find those nearby.
//!
//! A `geometry` or `geography` value is the text that PostGIS prints: extended WKB in hex. The
//! forms that are not modelled (curves, surfaces and measures) keep the text that they were given
//! as, and every function refuses them.

mod functions;
mod geojson;
mod measure;
mod modifier;
mod wkb;
mod wkt;

pub(crate) use functions::register;
pub use modifier::spatial_typmod;
pub(crate) use modifier::{apply_typmod, format_type};

use crate::CastContext::{Explicit, Implicit};
use crate::io::trim_space;
use crate::memory;
use crate::{Cast, Error, Jsonb, Result, Type, Value, bail, error};

/// Longitude and latitude on the WGS 84 ellipsoid.
const WGS84: i32 = 4326;
/// How deep collections may nest.
const MAX_DEPTH: usize = 32;

/// Numbered as in WKB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Point = 1,
    LineString,
    Polygon,
    MultiPoint,
    MultiLineString,
    MultiPolygon,
    GeometryCollection,
}

impl Kind {
    const ALL: [Kind; 7] = [
        Kind::Point,
        Kind::LineString,
        Kind::Polygon,
        Kind::MultiPoint,
        Kind::MultiLineString,
        Kind::MultiPolygon,
        Kind::GeometryCollection,
    ];

    fn numbered(number: u32) -> Option<Kind> {
        Kind::ALL.into_iter().find(|kind| *kind as u32 == number)
    }

    fn named(name: &str) -> Option<Kind> {
        let is_named = |kind: &Kind| kind.name().eq_ignore_ascii_case(name);
        Kind::ALL.into_iter().find(is_named)
    }

    fn name(self) -> String {
        format!("{self:?}")
    }

    /// Whether it is made of positions, and not of other shapes.
    fn is_simple(self) -> bool {
        matches!(self, Kind::Point | Kind::LineString)
    }

    /// What all its parts are. The rings of a polygon count as lines.
    fn member(self) -> Option<Kind> {
        match self {
            Kind::MultiPoint => Some(Kind::Point),
            Kind::Polygon | Kind::MultiLineString => Some(Kind::LineString),
            Kind::MultiPolygon => Some(Kind::Polygon),
            Kind::Point | Kind::LineString | Kind::GeometryCollection => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Position {
    x: f64,
    y: f64,
    z: Option<f64>,
}

impl Position {
    fn new(x: f64, y: f64) -> Position {
        Position { x, y, z: None }
    }

    fn coordinates(self) -> impl Iterator<Item = f64> {
        [self.x, self.y].into_iter().chain(self.z)
    }
}

/// A point or line has `positions`, and any other shape `parts`.
#[derive(Clone, Debug)]
struct Shape {
    kind: Kind,
    positions: Vec<Position>,
    parts: Vec<Shape>,
}

impl Shape {
    fn simple(kind: Kind, positions: Vec<Position>) -> Shape {
        Shape {
            positions,
            ..Shape::of(kind, Vec::new())
        }
    }

    fn of(kind: Kind, parts: Vec<Shape>) -> Shape {
        Shape {
            kind,
            positions: Vec::new(),
            parts,
        }
    }

    /// The polygon with these opposite corners.
    fn rectangle(low: Position, high: Position) -> Shape {
        let (above, beside) = (Position::new(low.x, high.y), Position::new(high.x, low.y));
        let ring = Shape::simple(Kind::LineString, vec![low, above, high, beside, low]);
        Shape::of(Kind::Polygon, vec![ring])
    }

    fn all_positions(&self) -> Vec<Position> {
        let inner = self.parts.iter().flat_map(Shape::all_positions);
        self.positions.iter().copied().chain(inner).collect()
    }

    fn is_empty(&self) -> bool {
        self.positions.is_empty() && self.parts.iter().all(Shape::is_empty)
    }

    fn has_z(&self) -> bool {
        self.positions.iter().any(|position| position.z.is_some())
            || self.parts.iter().any(Shape::has_z)
    }

    fn change_positions(&mut self, change: &impl Fn(&mut Position)) {
        self.positions.iter_mut().for_each(change);
        for part in &mut self.parts {
            part.change_positions(change);
        }
    }

    /// Refuses a line or ring that is too short, and a ring that is open.
    fn validate(&self) -> Result<()> {
        let is_short = |ring: &Shape| ring.positions.len() < 4;
        let is_open = |ring: &Shape| {
            let ends = ring.positions.first().zip(ring.positions.last());
            ends.is_some_and(|(first, last)| (first.x, first.y) != (last.x, last.y))
        };
        match self.kind {
            Kind::LineString if self.positions.len() == 1 => {
                bail!(INTERNAL_ERROR, "geometry requires more points")
            }
            Kind::Polygon if self.parts.iter().any(is_short) => {
                bail!(INTERNAL_ERROR, "geometry requires more points")
            }
            Kind::Polygon if self.parts.iter().any(is_open) => {
                bail!(INTERNAL_ERROR, "geometry contains non-closed rings")
            }
            _ => self.parts.iter().try_for_each(Shape::validate),
        }
    }
}

/// A shape in a reference system. Zero stands for an unknown one.
#[derive(Clone, Debug)]
struct Geometry {
    srid: i32,
    shape: Shape,
}

fn invalid() -> Error {
    error!(INTERNAL_ERROR, "parse error - invalid geometry")
}

fn unmodelled() -> Error {
    Error::unsupported("a geometry with curves, surfaces or measures")
}

impl Geometry {
    /// Reads hex WKB, WKT or GeoJSON, as the input of `geometry` does.
    fn parse(text: &str) -> Result<Geometry> {
        let text = trim_space(text);
        if text.starts_with('{') {
            return geojson::read(text);
        }
        let (srid, rest) = wkt::split_srid(text)?;
        let mut geometry = match rest.starts_with('0') {
            true => wkb::read(&hex::decode(rest).map_err(|_| invalid())?)?,
            false => Geometry {
                srid: 0,
                shape: wkt::read(rest)?,
            },
        };
        geometry.srid = srid.unwrap_or(geometry.srid);
        Ok(geometry)
    }

    fn of(value: &Value) -> Result<Geometry> {
        Geometry::parse(value.text()?)
    }

    /// Makes it a `geography`, whose positions are longitudes and latitudes in their usual range.
    fn on_globe(mut self) -> Result<Geometry> {
        self.srid = geographic_srid(self.srid)?;
        let is_outside = |at: &Position| at.x.abs() > 180.0 || at.y.abs() > 90.0;
        if self.shape.all_positions().iter().any(is_outside) {
            let wrap = |degrees: f64| match degrees.rem_euclid(360.0) {
                _ if degrees > -180.0 && degrees <= 180.0 => degrees,
                turned if turned > 180.0 => turned - 360.0,
                turned => turned,
            };
            self.shape.change_positions(&|at| {
                (at.x, at.y) = (wrap(at.x), wrap(at.y));
                if at.y.abs() > 90.0 {
                    at.y = 180_f64.copysign(at.y) - at.y;
                }
            });
        }
        Ok(self)
    }
}

impl From<Geometry> for Value {
    fn from(geometry: Geometry) -> Value {
        hex::encode_upper(wkb::write(&geometry)).into()
    }
}

/// The reference system of a `geography`.
fn geographic_srid(srid: i32) -> Result<i32> {
    const WEB_MERCATOR: i32 = 3857;
    match srid {
        0 => Ok(WGS84),
        4000..5000 => Ok(srid),
        WEB_MERCATOR => bail!(
            INVALID_PARAMETER_VALUE,
            "Only lon/lat coordinate systems are supported in geography."
        ),
        _ => Err(Error::unsupported(format!("a geography with SRID {srid}"))),
    }
}

/// Reads a `geometry`, a `geography` or a `box2d`.
pub(crate) fn parse(text: &str, ty: Type) -> Result<Value> {
    if ty == Type::BOX2D {
        let (low, high) = wkt::read_box(text)?;
        return Ok(wkt::write_box(low, high).into());
    }
    match Geometry::parse(text) {
        Err(error) if error.is_unsupported() => Ok(text.into()),
        geometry if ty == Type::GEOMETRY => Ok(geometry?.into()),
        _ if trim_space(text).starts_with('{') => Err(invalid()),
        geometry => Ok(geometry?.on_globe()?.into()),
    }
}

/// A `geometry` as `to_json` gives it: GeoJSON. One that is not modelled stays a string.
pub(crate) fn to_json(value: &Value) -> Value {
    // Reading takes less than this, and must not fail for want of it.
    const WORKING_BYTES: usize = 16;
    if !memory::has_room(value.as_text().map_or(0, str::len) * WORKING_BYTES) {
        return Value::Null;
    }
    Geometry::of(value).map_or(value.clone(), |geometry| {
        Value::Json(geojson::write(&geometry, wkt::MOST_DECIMALS, geometry.srid != 0).into())
    })
}

fn box_to_geometry(value: &Value) -> Result<Value> {
    let (low, high) = wkt::read_box(value.text()?)?;
    let shape = match (low.x == high.x, low.y == high.y) {
        (true, true) => Shape::simple(Kind::Point, vec![low]),
        (false, false) => Shape::rectangle(low, high),
        _ => Shape::simple(Kind::LineString, vec![low, high]),
    };
    Ok(Geometry { srid: 0, shape }.into())
}

pub(crate) fn find_cast(from: Type, to: Type) -> Option<Cast> {
    use Type as T;
    match (from, to) {
        (T::GEOMETRY, T::TEXT) => Cast::unchanged(Implicit),
        (T::GEOGRAPHY, T::GEOMETRY) => Cast::unchanged(Explicit),
        (T::TEXT, T::GEOMETRY) | (T::GEOMETRY, T::GEOGRAPHY) => {
            Cast::with(Implicit, |value, to, _, _| parse(value.text()?, to))
        }
        (T::BOX2D, T::GEOMETRY) => Cast::with(Implicit, |value, _, _, _| box_to_geometry(value)),
        (T::GEOMETRY, T::JSON | T::JSONB) => Cast::with(Explicit, |value, to, _, _| {
            let json = to_json(&Geometry::of(value)?.into());
            Ok(match to {
                T::JSONB => Jsonb::parse(json.text()?)?.into(),
                _ => json,
            })
        }),
        (T::POINT, T::GEOMETRY) => Cast::with(Explicit, |value, _, _, _| {
            let (x, y) = value.point()?;
            let shape = Shape::simple(Kind::Point, vec![Position::new(x, y)]);
            Ok(Geometry { srid: 0, shape }.into())
        }),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damaged_input_is_refused_or_reads_back_the_same() {
        let mut random = fastrand::Rng::with_seed(7);
        let samples = [
            "SRID=4326;MULTIPOLYGON(((0 0,0 1.5,1 1,0 0)),EMPTY)",
            "GEOMETRYCOLLECTION(POINT Z (1 2 3),LINESTRING(1 2 3,4e2 -5 6))",
            "0104000020E6100000010000000101000000000000000000F03F0000000000000040",
            r#"{"type":"MultiPoint","coordinates":[[1,2],[3,4]]}"#,
        ];
        let mut accepted = 0;
        for _ in 0..20_000 {
            let mut text: Vec<char> = samples[random.usize(..samples.len())].chars().collect();
            let (at, from) = (random.usize(..text.len()), random.usize(..text.len()));
            text[at] = if random.u8(..20) == 0 {
                'é'
            } else {
                text[from]
            };
            if let Ok(geometry) = Geometry::parse(&String::from_iter(text)) {
                let stored = Value::from(geometry);
                assert_eq!(Value::from(Geometry::of(&stored).unwrap()), stored);
                accepted += 1;
            }
        }
        assert!(accepted > 1000, "{accepted}");
    }
}
