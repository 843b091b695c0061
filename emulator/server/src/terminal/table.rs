//! Rows laid out in columns.

use super::printable;

/// Cells wider than this push the rest of their row out of line instead of widening the column.
const WIDEST: usize = 120;

/// As `psql` prints rows: with a header and a count.
pub fn table(header: Vec<String>, rows: Vec<Vec<String>>) -> String {
    let count = rows.len();
    let (lines, rule) = aligned(header, rows);
    let mut lines: Vec<_> = lines
        .iter()
        .map(|cells| cells.join("|").trim_end().to_owned())
        .collect();
    lines.insert(1, rule("-", "+"));
    let noun = if count == 1 { "row" } else { "rows" };
    format!("{}\n({count} {noun})\n", lines.join("\n"))
}

/// As the Supabase CLI prints rows: in a box.
pub fn boxed_table(header: Vec<String>, rows: Vec<Vec<String>>) -> String {
    let (lines, rule) = aligned(header, rows);
    let mut lines: Vec<_> = lines
        .iter()
        .map(|cells| format!("│{}│", cells.join("│")))
        .collect();
    lines.insert(1, format!("├{}┤", rule("─", "┼")));
    format!(
        "┌{}┐\n{}\n└{}┘\n",
        rule("─", "┬"),
        lines.join("\n"),
        rule("─", "┴")
    )
}

/// The cells, padded to their columns' widths, and a way to draw a line across them.
fn aligned(
    header: Vec<String>,
    rows: Vec<Vec<String>>,
) -> (Vec<Vec<String>>, impl Fn(&str, &str) -> String) {
    let mut lines: Vec<Vec<String>> = std::iter::once(header)
        .chain(rows)
        .map(|row| row.iter().map(|cell| printable(cell)).collect())
        .collect();
    let mut widths = vec![0; lines[0].len()];
    for line in &lines {
        for (width, cell) in widths.iter_mut().zip(line) {
            *width = cell.chars().count().clamp(*width, WIDEST);
        }
    }
    for line in &mut lines {
        for (cell, width) in line.iter_mut().zip(&widths) {
            *cell = format!(" {cell:<width$} ");
        }
    }
    let rule = move |dash: &str, cross: &str| {
        let dashes = widths.iter().map(|width| dash.repeat(width + 2));
        dashes.collect::<Vec<_>>().join(cross)
    };
    (lines, rule)
}
