//! GeoJSON geometries.

use serde_json::Value as Json;

use super::{Geometry, Kind, Position, Shape, WGS84, wkt};
use crate::memory;
use crate::{Error, Result, bail, error};

pub(super) fn read(text: &str) -> Result<Geometry> {
    /// The most that the tree takes for each byte of text.
    const WORKING_BYTES: usize = 64;
    memory::require(text.len() * WORKING_BYTES)?;
    let json: Json = serde_json::from_str(text).map_err(|_| malformed())?;
    let system = json.pointer("/crs/properties/name").and_then(Json::as_str);
    let srid = match system.map(|name| (name, name.rsplit(':').next().map(str::parse))) {
        None => WGS84,
        Some((name, Some(Ok(code @ 1..)))) if name.contains("EPSG") => code,
        Some((name, _)) => return Err(Error::unsupported(format!("the reference system {name}"))),
    };
    let shape = tagged(&json)?;
    Ok(Geometry { srid, shape })
}

fn malformed() -> Error {
    error!(INTERNAL_ERROR, "invalid GeoJson representation")
}

fn tagged(json: &Json) -> Result<Shape> {
    let kind = json["type"].as_str().and_then(Kind::named);
    let kind = kind.ok_or_else(malformed)?;
    let key = member_key(kind);
    match json.get(key) {
        Some(members) => body(kind, members),
        None => bail!(INTERNAL_ERROR, "Unable to find '{key}' in GeoJSON string"),
    }
}

fn member_key(kind: Kind) -> &'static str {
    match kind {
        Kind::GeometryCollection => "geometries",
        _ => "coordinates",
    }
}

fn body(kind: Kind, json: &Json) -> Result<Shape> {
    let items = json.as_array().ok_or_else(malformed)?;
    let part = |item| {
        kind.member()
            .map_or_else(|| tagged(item), |it| body(it, item))
    };
    Ok(match kind {
        Kind::Point if !items.is_empty() => Shape::simple(kind, vec![position(json)?]),
        Kind::LineString => Shape::simple(kind, items.iter().map(position).collect::<Result<_>>()?),
        _ => Shape::of(kind, items.iter().map(part).collect::<Result<_>>()?),
    })
}

fn position(json: &Json) -> Result<Position> {
    let [x, y, z] = [0, 1, 2].map(|at| json[at].as_f64());
    let (x, y) = x.zip(y).ok_or_else(malformed)?;
    Ok(Position { x, y, z })
}

pub(super) fn write(geometry: &Geometry, decimals: i64, names_system: bool) -> String {
    let system = names_system.then(|| {
        let srid = geometry.srid;
        format!(r#""crs":{{"type":"name","properties":{{"name":"EPSG:{srid}"}}}},"#)
    });
    write_tagged(&geometry.shape, &system.unwrap_or_default(), decimals)
}

fn write_tagged(shape: &Shape, system: &str, decimals: i64) -> String {
    let (name, key) = (shape.kind.name(), member_key(shape.kind));
    let members = write_body(shape, decimals);
    format!(r#"{{"type":"{name}",{system}"{key}":{members}}}"#)
}

fn write_body(shape: &Shape, decimals: i64) -> String {
    let positions = shape.positions.iter().map(|at| match shape.kind {
        Kind::Point => wkt::position(*at, ",", decimals),
        _ => format!("[{}]", wkt::position(*at, ",", decimals)),
    });
    let parts = shape.parts.iter().map(|part| match shape.kind {
        Kind::GeometryCollection => write_tagged(part, "", decimals),
        _ => write_body(part, decimals),
    });
    format!("[{}]", positions.chain(parts).collect::<Vec<_>>().join(","))
}
