//! Modifiers such as `geography(Point, 4326)`, packed into a number as PostGIS does.

use super::{Geometry, Kind, Shape, geographic_srid, wkt};
use crate::{Error, Result, Type, Value, bail};

struct Modifier {
    /// `None` allows any.
    kind: Option<Kind>,
    has_z: bool,
    srid: i32,
}

impl Modifier {
    fn unpack(typmod: i32) -> Modifier {
        Modifier {
            kind: Kind::numbered((typmod as u32 & 0xFF) >> 2),
            has_z: typmod & 2 != 0,
            srid: typmod >> 8,
        }
    }
}

/// The modifier of `geometry(...)` or `geography(...)`. A kind that is not modelled has none.
pub fn spatial_typmod(ty: Type, words: &[String]) -> Result<i32> {
    const MAX_SRID: i32 = 999_999;
    let Some(name) = words.first() else {
        return Ok(-1);
    };
    let (number, has_z) = match (name.to_ascii_uppercase().as_str(), wkt::read_kind(name)) {
        ("GEOMETRY", _) => (0, false),
        ("GEOMETRYZ", _) => (0, true),
        ("GEOMETRYM" | "GEOMETRYZM", _) | (_, Err(_)) => return Ok(-1),
        (_, Ok(Some((kind, has_z)))) => (kind as i32, has_z),
        (_, Ok(None)) => bail!(
            INVALID_PARAMETER_VALUE,
            "Invalid geometry type modifier: {name}"
        ),
    };
    let read = |text: &String| {
        text.parse()
            .map_err(|_| Error::invalid_input("integer", text))
    };
    let mut srid = words.get(1).map_or(Ok(0), read)?.clamp(0, MAX_SRID);
    if ty == Type::GEOGRAPHY {
        srid = geographic_srid(srid)?;
    }
    Ok(srid << 8 | number << 2 | i32::from(has_z) << 1)
}

pub(crate) fn format_type(ty: Type, typmod: i32) -> String {
    let Modifier { kind, has_z, srid } = Modifier::unpack(typmod);
    let name = kind.map_or("Geometry".into(), Kind::name) + if has_z { "Z" } else { "" };
    match srid {
        _ if typmod == 0 => ty.to_string(),
        0 => format!("{ty}({name})"),
        _ => format!("{ty}({name},{srid})"),
    }
}

/// Fits a value to its column. It gains a missing SRID, and a single shape may become a multiple.
pub(crate) fn apply_typmod(value: &Value, typmod: i32) -> Result<Value> {
    let wanted = Modifier::unpack(typmod);
    let Geometry {
        mut srid,
        mut shape,
    } = Geometry::of(value)?;
    if srid == 0 {
        srid = wanted.srid;
    } else if ![0, srid].contains(&wanted.srid) {
        bail!(
            INVALID_PARAMETER_VALUE,
            "Geometry SRID ({srid}) does not match column SRID ({})",
            wanted.srid
        );
    }
    match wanted.kind.filter(|kind| *kind != shape.kind) {
        None => {}
        Some(Kind::GeometryCollection) if shape.kind as u32 > Kind::Polygon as u32 => {}
        Some(kind) if kind != Kind::Polygon && kind.member() == Some(shape.kind) => {
            shape = Shape::of(kind, Vec::from_iter((!shape.is_empty()).then_some(shape)));
        }
        Some(kind) => bail!(
            INVALID_PARAMETER_VALUE,
            "Geometry type ({}) does not match column type ({})",
            shape.kind.name(),
            kind.name()
        ),
    }
    match (shape.has_z(), wanted.has_z) {
        (true, false) => bail!(
            INVALID_PARAMETER_VALUE,
            "Geometry has Z dimension but column does not"
        ),
        (false, true) if !shape.is_empty() => {
            bail!(
                INVALID_PARAMETER_VALUE,
                "Column has Z dimension but geometry does not"
            )
        }
        _ => Ok(Geometry { srid, shape }.into()),
    }
}
