//! CSV as the Supabase dashboard exports it and as spreadsheets save it.

use std::sync::Arc;

use emulator_engine::catalog::Relation;
use emulator_platform::FileProblem;

use super::quoting::{self, EMPTY_TEXT};
use super::{Cell, Sheet, find_column, unknown_column};
use crate::failure::{Failure, Result};

const DELIMITERS: [u8; 4] = *b",;\t|";
/// How far down the header may be, below titles.
const HEADER_WITHIN: usize = 10;

/// A row's number, counting empty ones as a spreadsheet does, and its fields.
type Record = (usize, Vec<String>);

pub(super) fn read(file: String, table: Arc<Relation>, text: &str) -> Result<Sheet> {
    let mut sheet = Sheet {
        file,
        table,
        columns: Vec::new(),
        rows: Vec::new(),
        maybe_decimal_comma: false,
    };
    if text.trim().is_empty() {
        return Ok(sheet);
    }
    let (delimiter, header_index) = find_header(&sheet.table, text).ok_or_else(|| {
        FileProblem::new(
            &sheet.file,
            format!("no header row was found: {}", unknown_column(&sheet.table)),
        )
    })?;
    sheet.maybe_decimal_comma = delimiter != b',';
    let fail =
        |row, column, message: String| Failure::new(message).in_row(&sheet.file, row, column);
    let (first_row, headings) = (records(text, delimiter).nth(header_index)).unwrap_or_default();
    let is_typed = {
        let mut later = headings
            .iter()
            .skip(1)
            .filter(|it| !it.is_empty())
            .peekable();
        later.peek().is_some() && later.all(|it| it.starts_with(' '))
    };
    let text = &quoting::tidy(text, delimiter.into(), first_row, is_typed)
        .map_err(|row| fail(row, None, "a quote is opened and never closed.".into()))?;

    let mut records = records(text, delimiter).skip_while(|(row, _)| *row < first_row);
    let (header_row, header) = records.next().unwrap_or_default();
    let is_named = |index: usize| header.get(index).is_some_and(|heading| !is_blank(heading));
    let named: Vec<usize> = (0..header.len()).filter(|&index| is_named(index)).collect();
    for &index in &named {
        let heading = Some(header[index].trim());
        let position = find_column(&sheet.table, &header[index])
            .ok_or_else(|| fail(header_row, heading, unknown_column(&sheet.table)))?;
        if sheet.columns.contains(&position) {
            return Err(fail(
                header_row,
                heading,
                "the header names this column twice.".into(),
            ));
        }
        sheet.columns.push(position);
    }
    for (row, mut fields) in records {
        // Only in a file of one column can a row of empty texts be told from an empty row.
        if named.len() > 1 && fields.iter().all(|field| is_blank(field)) {
            continue;
        }
        let stray = (0..fields.len()).any(|index| !is_named(index) && !is_blank(&fields[index]));
        if stray || named.last().is_some_and(|&last| last >= fields.len()) {
            let message = format!(
                "the header names {} fields and this row has {}. Quote any value that holds {:?}.",
                named.len(),
                fields.len(),
                delimiter as char
            );
            return Err(fail(row, None, message));
        }
        sheet.rows.push((
            row,
            named
                .iter()
                .map(|&index| match std::mem::take(&mut fields[index]) {
                    field if field == EMPTY_TEXT => Cell::EmptyText,
                    field => Cell::Field(field),
                })
                .collect(),
        ));
    }
    Ok(sheet)
}

/// The delimiter and the record that name the most columns; the earliest, among equals.
fn find_header(table: &Relation, text: &str) -> Option<(u8, usize)> {
    let mut best = (0, None);
    for delimiter in DELIMITERS {
        for (index, (_, fields)) in records(text, delimiter).take(HEADER_WITHIN).enumerate() {
            let named = fields
                .iter()
                .filter(|field| find_column(table, field).is_some())
                .count();
            if named > best.0 {
                best = (named, Some((delimiter, index)));
            }
        }
    }
    best.1
}

/// The rows that hold anything.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Record> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut row = 0;
    // Reading valid UTF-8 from memory with a flexible width cannot fail.
    let numbered = reader.into_records().flatten().map(move |record| {
        let start = record
            .position()
            .map_or(0, |position| position.byte() as usize);
        let empty_lines = text.as_bytes()[start..]
            .iter()
            .take_while(|&&byte| byte == b'\n')
            .count();
        row += empty_lines + 1;
        (row, record.iter().map(str::to_owned).collect::<Vec<_>>())
    });
    numbered.filter(|(_, fields)| fields.iter().any(|field| !field.trim().is_empty()))
}

fn is_blank(field: &str) -> bool {
    field.trim().is_empty() || field == EMPTY_TEXT
}
