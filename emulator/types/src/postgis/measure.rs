//! How a point lies to another shape, on the plane and on the globe.

use geographiclib_rs::{Geodesic, InverseGeodesic};

use super::{Kind, Position, Shape};
use crate::{Error, Result};

/// The mean radius of the WGS 84 ellipsoid, in metres.
const EARTH_RADIUS: f64 = 6_371_008.771_415_059;

/// Where a point is, relative to a shape.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    Outside,
    Boundary,
    Inside,
}

fn segments(line: &Shape) -> impl Iterator<Item = (Position, Position)> {
    line.positions.windows(2).map(|ends| (ends[0], ends[1]))
}

/// Positive if the point is to the left of the line from `a` through `b`, and zero if it is on it.
fn side(point: Position, (a, b): (Position, Position)) -> f64 {
    (b.x - a.x) * (point.y - a.y) - (point.x - a.x) * (b.y - a.y)
}

fn locate_in_ring(point: Position, ring: &Shape) -> Place {
    let is_between = |value: f64, a: f64, b: f64| (a.min(b)..=a.max(b)).contains(&value);
    let mut is_inside = false;
    for (a, b) in segments(ring) {
        let side = side(point, (a, b));
        if side == 0.0 && is_between(point.x, a.x, b.x) && is_between(point.y, a.y, b.y) {
            return Place::Boundary;
        }
        // Each edge that passes to the right of the point takes it in or out.
        is_inside ^= (a.y <= point.y) != (b.y <= point.y) && (side > 0.0) == (a.y < b.y);
    }
    if is_inside {
        Place::Inside
    } else {
        Place::Outside
    }
}

/// Where a point is on the plane, relative to points or polygons.
pub(super) fn locate(point: Position, shape: &Shape) -> Result<Place> {
    match shape.kind {
        Kind::Point => Ok(match shape.positions[..] {
            [other] if (other.x, other.y) == (point.x, point.y) => Place::Inside,
            _ => Place::Outside,
        }),
        Kind::Polygon => {
            let mut places = shape.parts.iter().map(|ring| locate_in_ring(point, ring));
            let in_shell = places.next().unwrap_or(Place::Outside);
            let by_holes = places.map(|in_hole| match in_hole {
                Place::Inside => Place::Outside,
                Place::Boundary => Place::Boundary,
                Place::Outside => Place::Inside,
            });
            Ok(by_holes.fold(in_shell, Place::min))
        }
        Kind::MultiPoint | Kind::MultiPolygon => {
            shape.parts.iter().try_fold(Place::Outside, |best, part| {
                Ok(best.max(locate(point, part)?))
            })
        }
        kind => Err(Error::unsupported(format!(
            "locating a point on a {}",
            kind.name()
        ))),
    }
}

/// As [`locate`], where edges are arcs of great circles.
pub(super) fn locate_on_globe(point: Position, shape: &Shape) -> Result<Place> {
    if shape.kind == Kind::MultiPolygon {
        let best = |best: Place, part| Ok(best.max(locate_on_globe(point, part)?));
        return shape.parts.iter().try_fold(Place::Outside, best);
    }
    let positions = shape.all_positions();
    let Some(&centre) = positions.first().filter(|_| shape.kind == Kind::Polygon) else {
        return locate(point, shape);
    };
    // Seen from the globe's middle, the arcs of one hemisphere are straight lines on a plane.
    let project = |at: Position| {
        let [east, north, up] = direction(centre, at);
        (up > 0.0).then(|| Position::new(east / up, north / up))
    };
    if positions.iter().any(|at| project(*at).is_none()) {
        return Err(Error::unsupported(
            "a geography that spans a quarter of the globe",
        ));
    }
    let mut flat = shape.clone();
    flat.change_positions(&|at| *at = project(*at).unwrap_or(*at));
    project(point).map_or(Ok(Place::Outside), |point| locate(point, &flat))
}

/// The unit vector to a place, along the east, north and up of another.
fn direction(from: Position, to: Position) -> [f64; 3] {
    let radians = |degrees: f64| std::f64::consts::PI * degrees / 180.0;
    let (sin_from, cos_from) = radians(from.y).sin_cos();
    let (sin_to, cos_to) = radians(to.y).sin_cos();
    let (sin_turn, cos_turn) = (radians(to.x) - radians(from.x)).sin_cos();
    [
        cos_to * sin_turn,
        cos_from * sin_to - sin_from * cos_to * cos_turn,
        sin_from * sin_to + cos_from * cos_to * cos_turn,
    ]
}

/// Metres along a sphere.
pub(super) fn on_sphere(from: Position, to: Position) -> f64 {
    let [east, north, up] = direction(from, to);
    EARTH_RADIUS * (east * east + north * north).sqrt().atan2(up)
}

/// Metres along the WGS 84 ellipsoid.
pub(super) fn on_spheroid(from: Position, to: Position) -> f64 {
    Geodesic::wgs84().inverse(from.y, from.x, to.y, to.x)
}

fn between(a: Position, b: Position) -> f64 {
    let (dx, dy) = (b.x - a.x, b.y - a.y);
    (dx * dx + dy * dy).sqrt()
}

fn to_segment(point: Position, (a, b): (Position, Position)) -> f64 {
    let (dx, dy) = (b.x - a.x, b.y - a.y);
    let squared = dx * dx + dy * dy;
    match ((point.x - a.x) * dx + (point.y - a.y) * dy) / squared {
        1.0.. => between(point, b),
        0.0.. => (side(point, (a, b)) / squared).abs() * squared.sqrt(),
        _ => between(point, a),
    }
}

/// The distance on the plane from a point to the nearest part of a shape.
pub(super) fn on_plane(point: Position, shape: &Shape) -> f64 {
    if shape.kind == Kind::Polygon && locate(point, shape).is_ok_and(|at| at != Place::Outside) {
        return 0.0;
    }
    let to_first = shape.positions.first().map(|first| between(point, *first));
    let to_segments = segments(shape).map(|segment| to_segment(point, segment));
    let to_parts = shape.parts.iter().map(|part| on_plane(point, part));
    (to_segments.chain(to_parts).chain(to_first)).fold(f64::INFINITY, f64::min)
}

/// Whether two shapes' boxes meet. PostGIS keeps a box in `float4`, rounded outwards.
pub(super) fn boxes_overlap(a: &Shape, b: &Shape) -> bool {
    let extent = |shape: &Shape, axis: fn(&Position) -> f64| {
        let values: Vec<_> = shape.all_positions().iter().map(axis).collect();
        let low = values.iter().copied().reduce(f64::min)?;
        let high = values.iter().copied().reduce(f64::max)?;
        let (below, above) = (low as f32, high as f32);
        Some((
            if f64::from(below) > low {
                below.next_down()
            } else {
                below
            },
            if f64::from(above) < high {
                above.next_up()
            } else {
                above
            },
        ))
    };
    let overlap = |axis| {
        let extents = extent(a, axis).zip(extent(b, axis));
        extents.is_some_and(|(a, b)| a.0 <= b.1 && b.0 <= a.1)
    };
    overlap(|at| at.x) && overlap(|at| at.y)
}
