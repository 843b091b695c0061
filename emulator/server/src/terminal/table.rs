//! Rows laid out as `psql` does.

use super::printable;

/// Cells wider than this push the rest of their row out of line instead of widening the column.
const WIDEST: usize = 120;

/// An aligned table with a header and a count of rows.
pub fn table(header: Vec<String>, rows: Vec<Vec<String>>) -> String {
    let count = rows.len();
    let lines: Vec<Vec<String>> = std::iter::once(header)
        .chain(rows)
        .map(|row| row.iter().map(|cell| printable(cell)).collect())
        .collect();
    let mut widths = vec![0; lines[0].len()];
    for line in &lines {
        for (width, cell) in widths.iter_mut().zip(line) {
            *width = cell.chars().count().clamp(*width, WIDEST);
        }
    }
    let mut text = String::new();
    for (index, line) in lines.iter().enumerate() {
        let cells: Vec<String> = line
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!(" {cell:<width$} "))
            .collect();
        text += cells.join("|").trim_end();
        text.push('\n');
        if index == 0 {
            text += &widths
                .iter()
                .map(|width| "-".repeat(width + 2))
                .collect::<Vec<_>>()
                .join("+");
            text.push('\n');
        }
    }
    text + &format!("({count} {})\n", if count == 1 { "row" } else { "rows" })
}
