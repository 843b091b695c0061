//! What a CSV reader does not tell: which fields were quoted, and which spaces are only layout.

/// Stands for a field that was `""`. No text in Postgres can hold it.
pub(super) const EMPTY_TEXT: &str = "\0empty";

/// A field as it is written, and the mark that ends it.
struct Field<'a> {
    row: usize,
    text: &'a str,
    is_quoted: bool,
    end: &'a str,
}

/// Rewrites a file for the reader, or gives the row whose quote is never closed.
///
/// Spaces around quotes go. So do those before any other field if the header `is_typed` with them,
/// and else they are part of the value. `""` becomes [`EMPTY_TEXT`], unless no
/// field is bare: a program that quotes everything writes a null so too.
pub(super) fn tidy(
    text: &str,
    delimiter: char,
    header_row: usize,
    is_typed: bool,
) -> Result<String, usize> {
    let fields = split(text, delimiter)?;
    let quotes_all = fields.chunk_by(|one, next| one.row == next.row).all(|row| {
        row[0].row < header_row
            || row.iter().all(|it| it.is_quoted)
            || row.iter().all(|it| it.text.is_empty())
    });
    let mut tidied = String::with_capacity(text.len());
    for field in &fields {
        tidied += match field.text {
            "\"\"" if !quotes_all => EMPTY_TEXT,
            text if is_typed => text.trim_start_matches(' '),
            text => text,
        };
        tidied += field.end;
    }
    Ok(tidied)
}

fn split(mut text: &str, delimiter: char) -> Result<Vec<Field<'_>>, usize> {
    let (mut fields, mut row) = (Vec::new(), 1);
    let ends = [delimiter, '\n'];
    while !text.is_empty() {
        let bare = text.trim_start_matches(' ');
        let is_padded = bare.len() < text.len();
        let closed = bare.starts_with('"').then(|| after_quotes(bare));
        let is_whole = |rest: &str| {
            rest.trim_start_matches(' ')
                .chars()
                .next()
                .is_none_or(|it| ends.contains(&it))
        };
        let (field, is_quoted, rest) = match closed {
            Some(Some(at)) if is_whole(&bare[at..]) => {
                (&bare[..at], true, bare[at..].trim_start_matches(' '))
            }
            Some(None) if !is_padded => return Err(row),
            closed => {
                let from = closed.flatten().filter(|_| !is_padded).unwrap_or(0);
                let at = text[from..].find(ends).map_or(text.len(), |at| from + at);
                (&text[..at], false, &text[at..])
            }
        };
        let (end, rest) = rest.split_at(rest.len().min(1));
        fields.push(Field {
            row,
            text: field,
            is_quoted,
            end,
        });
        row += usize::from(end == "\n");
        text = rest;
    }
    Ok(fields)
}

/// Where the quoted text that `text` starts with ends.
fn after_quotes(text: &str) -> Option<usize> {
    let mut at = 0;
    while text[at..].starts_with('"') {
        at += 2 + text[at + 1..].find('"')?;
    }
    Some(at)
}
