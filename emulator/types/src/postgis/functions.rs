//! The functions and operators. Of two shapes that are measured or related, one must be a point.

use super::measure::{self, Place};
use super::{Geometry, Kind, Position, Shape, WGS84, geojson, wkt};
use crate::registry::Registry;
use crate::{Call, Error, Result, Type, Value, bail, print};

pub(crate) fn register(r: &mut Registry) {
    constructors(r);
    accessors(r);
    measures(r);
    relations(r);
}

fn constructors(r: &mut Registry) {
    r.scalar(
        "st_makepoint(float8, float8) -> geometry; st_makepoint(float8, float8, float8) -> geometry",
        |_, a| {
            let z = a.get(2).and_then(Value::as_float);
            Ok(point(Position { z, ..position(a)? }, 0))
        },
    );
    r.scalar(
        "st_point(float8, float8) -> geometry; st_point(float8, float8, srid int4) -> geometry",
        |_, a| Ok(point(position(a)?, srid(a.get(2)))),
    );
    r.scalar(
        "st_makeenvelope(float8, float8, float8, float8, int4 = 0) -> geometry",
        |_, a| {
            let shape = Shape::rectangle(position(a)?, position(&a[2..])?);
            Ok(Geometry {
                srid: srid(a.get(4)),
                shape,
            }
            .into())
        },
    );
    r.scalar(
        "st_makebox2d(geom1 geometry, geom2 geometry) -> box2d",
        |_, a| {
            let (first, second) = pair(a)?;
            let (Some(one), Some(other)) = (as_point(&first), as_point(&second)) else {
                bail!(INTERNAL_ERROR, "BOX2D_construct: arguments must be points");
            };
            super::parse(&wkt::write_box(one, other), Type::BOX2D)
        },
    );
    r.scalar(
        "st_geomfromtext st_geometryfromtext st_geomfromewkt(text) -> geometry;
        st_geomfromtext st_geometryfromtext(text, int4) -> geometry",
        |_, a| Ok(from_text(a)?.into()),
    );
    r.scalar(
        "st_pointfromtext(text) -> geometry; st_pointfromtext(text, int4) -> geometry",
        |_, a| {
            Ok(Some(from_text(a)?)
                .filter(|it| it.shape.kind == Kind::Point)
                .into())
        },
    );
    r.scalar(
        "st_geogfromtext st_geographyfromtext(text) -> geography",
        |_, a| Ok(from_text(a)?.on_globe()?.into()),
    );
    r.scalar(
        "st_geomfromgeojson(text) -> geometry; st_geomfromgeojson(json) -> geometry;
        st_geomfromgeojson(jsonb) -> geometry",
        |call, a| Ok(geojson::read(&print(&a[0], call.env))?.into()),
    );
    r.scalar(
        "st_setsrid(geom geometry, srid int4) -> geometry;
        st_setsrid(geog geography, srid int4) -> geography",
        |_, a| {
            Ok(Geometry {
                srid: srid(a.get(1)),
                ..Geometry::of(&a[0])?
            }
            .into())
        },
    );
}

fn accessors(r: &mut Registry) {
    r.scalar("st_x(geometry) -> float8", |_, a| {
        coordinate(&a[0], "X", |at| Some(at.x))
    });
    r.scalar("st_y(geometry) -> float8", |_, a| {
        coordinate(&a[0], "Y", |at| Some(at.y))
    });
    r.scalar("st_z(geometry) -> float8", |_, a| {
        coordinate(&a[0], "Z", |at| at.z)
    });
    r.scalar(
        "st_srid(geom geometry) -> int4; st_srid(geog geography) -> int4",
        |_, a| Ok(Geometry::of(&a[0])?.srid.into()),
    );
    r.scalar("st_isempty(geometry) -> bool", |_, a| {
        Ok(Geometry::of(&a[0])?.shape.is_empty().into())
    });
    r.scalar(
        "geometrytype(geometry) -> text; geometrytype(geography) -> text",
        |_, a| Ok(Geometry::of(&a[0])?.shape.kind.name().to_uppercase().into()),
    );
    r.scalar("st_geometrytype(geometry) -> text", |_, a| {
        Ok(format!("ST_{}", Geometry::of(&a[0])?.shape.kind.name()).into())
    });
    r.scalar(
        "st_astext(geometry) -> text; st_astext(geography) -> text; st_astext(text) -> text;
        st_astext(geometry, int4) -> text; st_astext(geography, int4) -> text",
        |_, a| as_text(a, false),
    );
    r.scalar(
        "st_asewkt(geometry) -> text; st_asewkt(geography) -> text; st_asewkt(text) -> text;
        st_asewkt(geometry, int4) -> text; st_asewkt(geography, int4) -> text",
        |_, a| as_text(a, true),
    );
    r.scalar(
        "st_asgeojson(geom geometry, maxdecimaldigits int4 = 9, options int4 = 8) -> text;
        st_asgeojson(geog geography, maxdecimaldigits int4 = 9, options int4 = 0) -> text;
        st_asgeojson(text) -> text",
        as_geojson,
    );
}

fn measures(r: &mut Registry) {
    r.scalar(
        "st_distance(geom1 geometry, geom2 geometry) -> float8; st_distance(text, text) -> float8;
        <->(geometry, geometry) -> float8",
        |_, a| Ok(on_plane(a)?.into()),
    );
    r.scalar(
        "st_distance(geog1 geography, geog2 geography, use_spheroid bool = true) -> float8",
        |_, a| Ok(on_globe(a, a[2].is_true())?.map(to_ten_nanometres).into()),
    );
    r.scalar(
        "st_distancesphere(geom1 geometry, geom2 geometry) -> float8",
        |_, a| Ok(on_globe(a, false)?.map(to_ten_nanometres).into()),
    );
    r.scalar("<->(geography, geography) -> float8", |_, a| {
        Ok(on_globe(a, false)?.into())
    });
    r.scalar(
        "st_dwithin(geom1 geometry, geom2 geometry, float8) -> bool;
        st_dwithin(text, text, float8) -> bool",
        |_, a| {
            if a[2].float()? < 0.0 {
                bail!(INTERNAL_ERROR, "Tolerance cannot be less than zero");
            }
            is_within(on_plane(a)?, &a[2])
        },
    );
    r.scalar(
        "st_dwithin(geog1 geography, geog2 geography, tolerance float8, use_spheroid bool = true) -> bool",
        |_, a| is_within(on_globe(a, a[3].is_true())?, &a[2]),
    );
}

fn relations(r: &mut Registry) {
    r.scalar("&&(geometry, geometry) -> bool", |_, a| {
        let (first, second) = (Geometry::of(&a[0])?, Geometry::of(&a[1])?);
        Ok(measure::boxes_overlap(&first.shape, &second.shape).into())
    });
    r.scalar(
        "st_intersects(geom1 geometry, geom2 geometry) -> bool; st_intersects(text, text) -> bool;
        st_intersects(geog1 geography, geog2 geography) -> bool",
        |call, a| {
            let first_is_point = Geometry::of(&a[0])?.shape.kind == Kind::Point;
            lies(call, a, usize::from(!first_is_point), Place::Boundary)
        },
    );
    r.scalar(
        "st_within(geom1 geometry, geom2 geometry) -> bool",
        |call, a| lies(call, a, 0, Place::Inside),
    );
    r.scalar(
        "st_contains(geom1 geometry, geom2 geometry) -> bool",
        |call, a| lies(call, a, 1, Place::Inside),
    );
    r.scalar(
        "st_coveredby(geom1 geometry, geom2 geometry) -> bool; st_coveredby(text, text) -> bool;
        st_coveredby(geog1 geography, geog2 geography) -> bool",
        |call, a| lies(call, a, 0, Place::Boundary),
    );
    r.scalar(
        "st_covers(geom1 geometry, geom2 geometry) -> bool; st_covers(text, text) -> bool;
        st_covers(geog1 geography, geog2 geography) -> bool",
        |call, a| lies(call, a, 1, Place::Boundary),
    );
}

fn position(a: &[Value]) -> Result<Position> {
    Ok(Position::new(a[0].float()?, a[1].float()?))
}

fn srid(argument: Option<&Value>) -> i32 {
    argument.and_then(Value::as_int).unwrap_or(0).max(0) as i32
}

fn point(at: Position, srid: i32) -> Value {
    let shape = Shape::simple(Kind::Point, vec![at]);
    Geometry { srid, shape }.into()
}

fn as_point(geometry: &Geometry) -> Option<Position> {
    let first = geometry.shape.positions.first().copied();
    first.filter(|_| geometry.shape.kind == Kind::Point)
}

fn from_text(a: &[Value]) -> Result<Geometry> {
    let (written, text) = wkt::split_srid(a[0].text()?)?;
    Ok(Geometry {
        srid: a
            .get(1)
            .map_or(written.unwrap_or(0), |given| srid(Some(given))),
        shape: wkt::read(text)?,
    })
}

fn coordinate(value: &Value, axis: &str, read: fn(Position) -> Option<f64>) -> Result<Value> {
    let geometry = Geometry::of(value)?;
    if geometry.shape.kind != Kind::Point {
        bail!(
            INTERNAL_ERROR,
            "Argument to ST_{axis}() must have type POINT"
        );
    }
    Ok(as_point(&geometry).and_then(read).into())
}

fn as_text(a: &[Value], extended: bool) -> Result<Value> {
    let Geometry { srid, shape } = Geometry::of(&a[0])?;
    let decimals = a.get(1).map_or(Ok(wkt::MOST_DECIMALS), Value::int)?;
    let text = wkt::write(&shape, wkt::Style { extended, decimals });
    Ok(match extended && srid != 0 {
        true => format!("SRID={srid};{text}").into(),
        false => text.into(),
    })
}

fn as_geojson(_: &Call, a: &[Value]) -> Result<Value> {
    let geometry = Geometry::of(&a[0])?;
    let names_system = match a.get(2).map_or(Ok(8), Value::int)? {
        0 => false,
        2 => geometry.srid != 0,
        8 => ![0, WGS84].contains(&geometry.srid),
        other => {
            return Err(Error::unsupported(format!(
                "option {other} of st_asgeojson"
            )));
        }
    };
    let decimals = a.get(1).map_or(Ok(9), Value::int)?;
    Ok(geojson::write(&geometry, decimals, names_system).into())
}

/// The first two arguments, which must be in one reference system.
fn pair(a: &[Value]) -> Result<(Geometry, Geometry)> {
    same_system(Geometry::of(&a[0])?, Geometry::of(&a[1])?)
}

fn same_system(first: Geometry, second: Geometry) -> Result<(Geometry, Geometry)> {
    if first.srid != second.srid {
        let [first, second] = [first, second].map(|it| (it.shape.kind, it.srid));
        bail!(
            INTERNAL_ERROR,
            "Operation on mixed SRID geometries {first:?} != {second:?}"
        );
    }
    Ok((first, second))
}

fn beyond_points(first: &Geometry, second: &Geometry) -> Error {
    let [first, second] = [first, second].map(|it| it.shape.kind.name());
    Error::unsupported(format!("relating a {first} to a {second} in this way"))
}

/// The distance in the shapes' own units. An empty shape has none.
fn on_plane(a: &[Value]) -> Result<Option<f64>> {
    let (first, second) = pair(a)?;
    match (as_point(&first), as_point(&second)) {
        _ if first.shape.is_empty() || second.shape.is_empty() => Ok(None),
        (Some(point), _) => Ok(Some(measure::on_plane(point, &second.shape))),
        (_, Some(point)) => Ok(Some(measure::on_plane(point, &first.shape))),
        _ => Err(beyond_points(&first, &second)),
    }
}

/// The distance in metres between two points.
fn on_globe(a: &[Value], on_spheroid: bool) -> Result<Option<f64>> {
    let read = |value| Geometry::of(value)?.on_globe();
    let (first, second) = same_system(read(&a[0])?, read(&a[1])?)?;
    match (as_point(&first), as_point(&second)) {
        _ if first.shape.is_empty() || second.shape.is_empty() => Ok(None),
        _ if first.srid != WGS84 => Err(Error::unsupported(format!(
            "measuring in SRID {}",
            first.srid
        ))),
        (Some(from), Some(to)) if on_spheroid => Ok(Some(measure::on_spheroid(from, to))),
        (Some(from), Some(to)) => Ok(Some(measure::on_sphere(from, to))),
        _ => Err(beyond_points(&first, &second)),
    }
}

fn to_ten_nanometres(metres: f64) -> f64 {
    (metres * 1e8).round() / 1e8
}

fn is_within(distance: Option<f64>, limit: &Value) -> Result<Value> {
    let limit = limit.float()?;
    Ok(distance.is_some_and(|distance| distance <= limit).into())
}

/// Whether the argument at `inner`, a point, is at least so far into the other.
fn lies(call: &Call, a: &[Value], inner: usize, least: Place) -> Result<Value> {
    let both: [Geometry; 2] = pair(a)?.into();
    let outer = &both[1 - inner].shape;
    let place = match as_point(&both[inner]) {
        _ if both.iter().any(|it| it.shape.is_empty()) => Place::Outside,
        Some(point) if call.arg_types[0] == Type::GEOGRAPHY => {
            measure::locate_on_globe(point, outer)?
        }
        Some(point) => measure::locate(point, outer)?,
        None => return Err(beyond_points(&both[0], &both[1])),
    };
    Ok((place >= least).into())
}
