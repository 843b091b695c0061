//! A long `INSERT ... VALUES` as several short ones, so that its whole tree is never in memory.

use crate::lexer::{Lexer, TokenKind};

/// An `INSERT` of some of the rows.
pub struct Piece {
    pub sql: String,
    /// The length of the text before its rows.
    head: usize,
    /// Where its rows start in the whole statement.
    start: usize,
}

impl Piece {
    /// Where a byte of the piece is in the whole statement.
    pub fn position_in_whole(&self, at: u32) -> u32 {
        match (at as usize).checked_sub(self.head) {
            Some(within_rows) => (self.start + within_rows) as u32,
            None => at,
        }
    }
}

/// Cuts a statement after the first row that passes each `size` bytes. It gives nothing for one
/// that is short, or is anything but rows with no query or call in them, and `ON CONFLICT DO NOTHING`.
pub fn split_insert(text: &str, size: usize) -> Option<impl Iterator<Item = Piece>> {
    let mut lexer = Lexer::new(text);
    if text.len() <= 2 * size || !lexer.next_token().ok()?.is("insert") {
        return None;
    }
    // Where the rows start, each comma at which to cut them, and where they end.
    let (mut cuts, mut end) = (Vec::new(), 0);
    let (mut depth, mut tail, mut follows_name) = (0usize, Vec::new(), false);
    loop {
        let token = lexer.next_token().ok()?;
        let after = token.end as usize;
        match (token.syntax(), cuts.last()) {
            _ if token.kind == TokenKind::End => break,
            ("select" | "table", _) => return None,
            ("(", Some(_)) if depth > 0 && follows_name => return None,
            ("(", _) => depth += 1,
            (")", _) => {
                depth = depth.checked_sub(1)?;
                end = if tail.is_empty() { after } else { end };
            }
            _ if depth > 0 => {}
            ("values", None) => cuts.push(after),
            (",", Some(last)) if tail.is_empty() => {
                cuts.extend((after - last > size).then_some(after));
            }
            (_, Some(_)) => tail.push(token.syntax().to_owned()),
            (_, None) => {}
        }
        follows_name =
            text[..after].ends_with(|it: char| it.is_alphanumeric() || "_\"$".contains(it));
    }
    let head = *cuts.first()?;
    if end <= *cuts.last()? || !(tail.is_empty() || tail == ["on", "conflict", "do", "nothing"]) {
        return None;
    }
    Some((0..cuts.len()).map(move |index| {
        let (start, stop) = (
            cuts[index],
            cuts.get(index + 1).map_or(end, |next| next - 1),
        );
        let sql = [&text[..head], &text[start..stop], &text[end..]].concat();
        Piece { sql, head, start }
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces(text: &str, size: usize) -> Option<Vec<String>> {
        Some(split_insert(text, size)?.map(|it| it.sql).collect())
    }

    #[test]
    fn the_pieces_hold_each_row_once_and_in_order() {
        let mut random = fastrand::Rng::with_seed(3);
        let cells = ["1", "'a), (b'", "(1 + (2))", "array[1, 2]", "/* ), */ null"];
        for _ in 0..500 {
            let rows: Vec<String> = (0..random.usize(1..30))
                .map(|_| format!(" ({}, 0)", cells[random.usize(..cells.len())]))
                .collect();
            let head = "insert into s.t (a, b) values";
            let tail = ["", " on conflict (a) do nothing"][random.usize(..2)];
            let whole = format!("{head}{}{tail}", rows.join(","));
            let cut = pieces(&whole, random.usize(1..18)).unwrap();
            let bare = |it: &String| it[head.len()..it.len() - tail.len()].to_owned();
            assert!(cut.iter().all(|it| crate::parse_statements(it).is_ok()));
            assert!(cut.len() > 1 || rows.len() < 4);
            assert_eq!(
                cut.iter().map(bare).collect::<Vec<_>>().join(","),
                rows.join(",")
            );
        }
    }

    #[test]
    fn what_pieces_could_change_stays_whole() {
        for text in [
            "insert into t values (1), ((select max(a) from t))",
            "insert into t values (1), (2) on conflict (a) do update set a = 1",
            "insert into t values (1), (count_rows())",
            "insert into t values (1), (2) returning a",
            "insert into t values (1), (2) limit 1",
            "insert into t values (1), (2),",
            "insert into t select 1 union values (1), (2)",
            "update t set a = 1, b = 2",
        ] {
            assert_eq!(pieces(text, 1), None, "{text}");
        }
    }
}
