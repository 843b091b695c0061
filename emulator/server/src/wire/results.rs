//! Results as the protocol sends them.

use bytes::{BufMut, BytesMut};
use emulator_engine::{Column, Outcome, Session};
use emulator_platform::{check_result_size, write_result};
use emulator_types::{Result, Type, Value, error, print_to};
use pgwire::messages::data::{DataRow, FieldDescription, RowDescription};

use super::binary;

/// The format codes of a Bind: none for all text, one for all, or one each.
#[derive(Default)]
pub struct Formats(pub Vec<i16>);

impl Formats {
    pub fn is_binary(&self, index: usize) -> bool {
        self.0.get(if self.0.len() == 1 { 0 } else { index }) == Some(&1)
    }
}

/// A client's bytes as text.
pub fn utf8(bytes: &[u8]) -> Result<&str> {
    let text = std::str::from_utf8(bytes).map_err(|cause| bytes[cause.valid_up_to()]);
    let text = text.and_then(|text| {
        if text.contains('\0') {
            Err(0)
        } else {
            Ok(text)
        }
    });
    text.map_err(|byte| {
        error!(
            CHARACTER_NOT_IN_REPERTOIRE,
            "invalid byte sequence for encoding \"UTF8\": 0x{byte:02x}"
        )
    })
}

/// A query may have rows and no columns.
pub fn has_rows(outcome: &Outcome) -> bool {
    !outcome.columns.is_empty() || !outcome.rows.is_empty()
}

/// Clients are told a domain's base type.
fn reported_type(session: &Session, column: &Column) -> (Type, i32) {
    match session.catalog().base_type(column.ty, column.typmod) {
        (Type::UNKNOWN, _) => (Type::TEXT, -1),
        base => base,
    }
}

pub fn description(session: &Session, columns: &[Column], formats: &Formats) -> RowDescription {
    let fields = columns.iter().enumerate().map(|(index, column)| {
        let (ty, typmod) = reported_type(session, column);
        let size = ty.info().map_or(-1, |info| info.length);
        FieldDescription::new(
            column.name.clone(),
            0,
            0,
            ty.0,
            size,
            typmod,
            formats.is_binary(index).into(),
        )
    });
    RowDescription::new(fields.collect())
}

pub fn data_row(
    session: &Session,
    columns: &[Column],
    row: &[Value],
    formats: &Formats,
) -> Result<DataRow> {
    const USUAL_FIELD: usize = 24;
    let mut data = BytesMut::with_capacity(row.len() * USUAL_FIELD);
    let mut text = String::with_capacity(4 * USUAL_FIELD);
    for (index, (column, value)) in columns.iter().zip(row).enumerate() {
        if value.is_null() || formats.is_binary(index) {
            let ty = reported_type(session, column).0;
            write_result(|| binary::write_field(value, ty, session, &mut data))??;
        } else {
            text.clear();
            write_result(|| print_to(value, session, &mut text))?;
            check_result_size(data.len() + text.len())?;
            data.put_i32(text.len() as i32);
            data.put_slice(text.as_bytes());
        }
    }
    Ok(DataRow::new(data, columns.len() as i16))
}
