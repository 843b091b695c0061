//! From what a cell says to the text that Postgres reads for its column.

use std::sync::Arc;

use emulator_engine::Session;
use emulator_engine::catalog::{Column, Relation};
use emulator_types::{Type, Value, from_json, parse_with_typmod, print};

use super::{Cell, Sheet, dates, numbers};
use crate::failure::{Failure, Result};

/// A file's rows, ready to insert.
pub(super) struct Batch {
    pub file: String,
    pub table: Arc<Relation>,
    pub rows: Vec<Row>,
}

/// The values of one row by column position. A column that is left out takes its default.
pub(super) struct Row {
    pub number: usize,
    pub values: Vec<(usize, Value)>,
}

/// How a column's type affects reading.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Text,
    Integer,
    Decimal,
    Money,
    Date,
    Json,
    Other,
}

/// A column of the sheet.
struct Target<'a> {
    position: usize,
    column: &'a Column,
    ty: Type,
    typmod: i32,
    kind: Kind,
}

/// The conventions that a file's values prove.
struct Conventions {
    point: Option<char>,
    order: Option<dates::Order>,
    maybe_decimal_comma: bool,
}

pub(super) fn convert(sheet: Sheet, session: &Session) -> Result<Batch> {
    let targets: Vec<Target> = sheet
        .columns
        .iter()
        .map(|&position| Target::new(&sheet.table, position, session))
        .collect();
    let texts = |kinds: &[Kind]| -> Vec<String> {
        let cells = sheet
            .rows
            .iter()
            .flat_map(|(_, cells)| cells.iter().zip(&targets));
        cells
            .filter(|(_, target)| kinds.contains(&target.kind))
            .filter_map(|(cell, _)| cell.text())
            .collect()
    };
    let conventions = Conventions {
        point: numbers::proven_point(
            texts(&[Kind::Integer, Kind::Decimal, Kind::Money])
                .iter()
                .map(|text| text.trim().trim_start_matches('$')),
        ),
        order: dates::proven_order(texts(&[Kind::Date]).iter().map(|text| text.trim())),
        maybe_decimal_comma: sheet.maybe_decimal_comma,
    };
    let mut rows = Vec::with_capacity(sheet.rows.len());
    for (number, cells) in &sheet.rows {
        let mut values = Vec::new();
        for (cell, target) in cells.iter().zip(&targets) {
            let value = target.read(cell, &conventions, session);
            let value = value.map_err(|failure| {
                failure.in_row(&sheet.file, *number, Some(&target.column.name))
            })?;
            values.extend(value.map(|value| (target.position, value)));
        }
        rows.push(Row {
            number: *number,
            values,
        });
    }
    Ok(Batch {
        file: sheet.file.clone(),
        table: sheet.table.clone(),
        rows,
    })
}

impl Cell {
    /// The text of a field or of a JSON string.
    fn text(&self) -> Option<String> {
        match self {
            Self::Field(text) => Some(text.clone()),
            Self::Json(json) => serde_json::from_str(json).ok(),
            Self::Absent | Self::EmptyText => None,
        }
    }
}

impl<'a> Target<'a> {
    fn new(table: &'a Relation, position: usize, session: &Session) -> Self {
        let column = &table.columns[position];
        let (ty, typmod) = session.catalog().base_type(column.ty, column.typmod);
        let kind = match ty {
            Type::TEXT | Type::VARCHAR | Type::BPCHAR | Type::CITEXT => Kind::Text,
            Type::INT2 | Type::INT4 | Type::INT8 => Kind::Integer,
            Type::NUMERIC | Type::FLOAT4 | Type::FLOAT8 => Kind::Decimal,
            Type::MONEY => Kind::Money,
            Type::DATE | Type::TIMESTAMP | Type::TIMESTAMPTZ => Kind::Date,
            Type::JSON | Type::JSONB => Kind::Json,
            _ => Kind::Other,
        };
        Self {
            position,
            column,
            ty,
            typmod,
            kind,
        }
    }

    /// The value to insert, as text or null, or none for the column's default.
    fn read(
        &self,
        cell: &Cell,
        conventions: &Conventions,
        session: &Session,
    ) -> Result<Option<Value>> {
        if self.column.generated.is_some() {
            return Ok(None);
        }
        let value = match (cell, cell.text()) {
            (Cell::Absent, _) => return Ok(None),
            (Cell::EmptyText, _) if self.kind == Kind::Text => return Ok(Some("".into())),
            (Cell::EmptyText, _) => return Ok(self.for_empty_field()),
            (Cell::Field(text), _) if self.is_empty(text) => return Ok(self.for_empty_field()),
            (Cell::Json(json), None) if self.kind == Kind::Integer => {
                from_json(without_zero_fraction(json), self.ty, self.typmod, session)?
            }
            (Cell::Json(json), text) if text.is_none() || self.kind == Kind::Json => {
                from_json(json, self.ty, self.typmod, session)?
            }
            (_, text) => {
                let text = self
                    .respell(&text.unwrap_or_default(), conventions)
                    .map_err(Failure::new)?;
                let parsed = parse_with_typmod(&text, self.ty, self.typmod, session);
                // The dashboard exports arrays and composites as JSON.
                let as_json = |error| match text.starts_with(['[', '{']) {
                    true => from_json(&text, self.ty, self.typmod, session).map_err(|_| error),
                    false => Err(error),
                };
                parsed.or_else(as_json)?
            }
        };
        Ok(Some(if value.is_null() {
            Value::Null
        } else {
            print(&value, session).into()
        }))
    }

    fn is_empty(&self, field: &str) -> bool {
        match self.kind {
            Kind::Text => field.is_empty(),
            _ => field.trim().is_empty() || field.trim().eq_ignore_ascii_case("null"),
        }
    }

    /// Null where the column allows it, else the default, else empty text.
    fn for_empty_field(&self) -> Option<Value> {
        let has_default = self.column.default.is_some() || self.column.identity.is_some();
        match (self.column.not_null, has_default, self.kind) {
            (true, true, _) => None,
            (true, false, Kind::Text) => Some("".into()),
            _ => Some(Value::Null),
        }
    }

    fn respell(
        &self,
        text: &str,
        conventions: &Conventions,
    ) -> std::result::Result<String, String> {
        let trimmed = text.trim();
        // Where commas part the fields, a lone point is a decimal point.
        let usual = (!conventions.maybe_decimal_comma && !trimmed.contains(',')).then_some('.');
        match self.kind {
            Kind::Text | Kind::Json => Ok(text.to_owned()),
            Kind::Other => Ok(trimmed.to_owned()),
            Kind::Date => dates::plain(trimmed, conventions.order),
            Kind::Decimal => numbers::plain(trimmed, conventions.point.or(usual)),
            Kind::Money => numbers::amount(trimmed, conventions.point.or(usual)),
            Kind::Integer => {
                // `1,234` cannot be a fraction here, though `1,000` could.
                let mut readings = ['.', ',']
                    .into_iter()
                    .filter_map(|point| numbers::read_with(trimmed, point));
                let grouped = readings
                    .find(|number| !number.contains('.'))
                    .filter(|_| !trimmed.ends_with(".000"));
                let number = match (conventions.point.or(usual), grouped) {
                    (None, Some(number)) => number,
                    (point, _) => numbers::plain(trimmed, point)?,
                };
                Ok(without_zero_fraction(&number).to_owned())
            }
        }
    }
}

/// `12.0` as `12`, which is how some programs write every number.
fn without_zero_fraction(number: &str) -> &str {
    match number.split_once('.') {
        Some((whole, zeros)) if zeros.bytes().all(|digit| digit == b'0') => whole,
        _ => number,
    }
}
