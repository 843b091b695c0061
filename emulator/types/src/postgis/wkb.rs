//! Extended well-known binary.

use super::{Geometry, Kind, MAX_DEPTH, Position, Shape, unmodelled};
use crate::memory;
use crate::{Error, Result, bail, error};

const HAS_Z: u32 = 1 << 31;
const HAS_MEASURE: u32 = 1 << 30;
const HAS_SRID: u32 = 1 << 29;
const LITTLE_ENDIAN: u8 = 1;

pub(super) fn read(bytes: &[u8]) -> Result<Geometry> {
    let mut reader = Reader {
        rest: bytes,
        is_little_endian: true,
    };
    let geometry = reader.geometry(0)?;
    geometry.shape.validate().map(|()| geometry)
}

struct Reader<'a> {
    rest: &'a [u8],
    is_little_endian: bool,
}

impl Reader<'_> {
    /// The bytes of a number, lowest first.
    fn take<const SIZE: usize>(&mut self) -> Result<[u8; SIZE]> {
        let Some((&(mut bytes), rest)) = self.rest.split_first_chunk() else {
            bail!(
                INTERNAL_ERROR,
                "WKB structure does not match expected size!"
            );
        };
        self.rest = rest;
        if !self.is_little_endian {
            bytes.reverse();
        }
        Ok(bytes)
    }

    fn word(&mut self) -> Result<u32> {
        self.take().map(u32::from_le_bytes)
    }

    fn position(&mut self, has_z: bool) -> Result<Position> {
        let mut float = || self.take().map(f64::from_le_bytes);
        Ok(Position {
            x: float()?,
            y: float()?,
            z: has_z.then(float).transpose()?,
        })
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        // The count may be false, so nothing is reserved by it.
        let mut items = Vec::new();
        for _ in 0..self.word()? {
            memory::push(&mut items, item(self)?)?;
        }
        Ok(items)
    }

    fn line(&mut self, has_z: bool) -> Result<Shape> {
        let positions = self.list(|reader| reader.position(has_z))?;
        Ok(Shape::simple(Kind::LineString, positions))
    }

    fn geometry(&mut self, depth: usize) -> Result<Geometry> {
        if depth > MAX_DEPTH {
            return Err(Error::too_deep());
        }
        self.is_little_endian = self.take()? == [LITTLE_ENDIAN];
        let header = self.word()?;
        // ISO WKB gives the dimensions in the thousands.
        let number = header & !(HAS_Z | HAS_MEASURE | HAS_SRID);
        let has_z = header & HAS_Z != 0 || number / 1000 == 1;
        let kind = match Kind::numbered(number % 1000) {
            Some(kind) if header & HAS_MEASURE == 0 && number < 2000 => kind,
            _ if (1..=17).contains(&(number % 1000)) && number < 4000 => return Err(unmodelled()),
            _ => return Err(error!(INTERNAL_ERROR, "Unknown WKB type ({number})!")),
        };
        let srid = (header & HAS_SRID != 0).then(|| self.word()).transpose()?;
        let shape = match kind {
            Kind::Point => {
                let position = Some(self.position(has_z)?);
                let present = position.filter(|at| !at.x.is_nan() || !at.y.is_nan());
                Shape::simple(kind, Vec::from_iter(present))
            }
            Kind::LineString => self.line(has_z)?,
            Kind::Polygon => Shape::of(kind, self.list(|reader| reader.line(has_z))?),
            _ => Shape::of(
                kind,
                self.list(|reader| Ok(reader.geometry(depth + 1)?.shape))?,
            ),
        };
        let is_member = |part: &Shape| kind.member().is_none_or(|member| member == part.kind);
        if !shape.parts.iter().all(is_member) {
            bail!(
                INTERNAL_ERROR,
                "{} cannot contain such an element",
                kind.name()
            );
        }
        Ok(Geometry {
            srid: (srid.unwrap_or(0) as i32).max(0),
            shape,
        })
    }
}

pub(super) fn write(geometry: &Geometry) -> Vec<u8> {
    let mut out = Vec::new();
    write_shape(
        &geometry.shape,
        geometry.srid,
        geometry.shape.has_z(),
        &mut out,
    );
    out
}

fn write_shape(shape: &Shape, srid: i32, has_z: bool, out: &mut Vec<u8>) {
    let flag = |is_set: bool, bit: u32| if is_set { bit } else { 0 };
    out.push(LITTLE_ENDIAN);
    out.extend((shape.kind as u32 | flag(has_z, HAS_Z) | flag(srid != 0, HAS_SRID)).to_le_bytes());
    if srid != 0 {
        out.extend(srid.to_le_bytes());
    }
    write_body(shape, has_z, out);
}

fn write_body(shape: &Shape, has_z: bool, out: &mut Vec<u8>) {
    let size = 2 + usize::from(has_z);
    if shape.kind != Kind::Point {
        out.extend(((shape.positions.len() + shape.parts.len()) as u32).to_le_bytes());
    } else if shape.is_empty() {
        out.extend(f64::NAN.to_le_bytes().repeat(size));
    }
    for position in &shape.positions {
        let coordinates = position.coordinates().chain([0.0]).take(size);
        out.extend(coordinates.flat_map(f64::to_le_bytes));
    }
    for part in &shape.parts {
        match shape.kind {
            Kind::Polygon => write_body(part, has_z, out),
            _ => write_shape(part, 0, has_z, out),
        }
    }
}
