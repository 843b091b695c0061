//! Text files as editors and spreadsheets save them.

use crate::FileProblem;

/// Decodes UTF-8, or UTF-16 that has a byte-order mark, and ends every line with `\n`.
pub fn decode(file: &str, bytes: &[u8]) -> Result<String, FileProblem> {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    let bad = |it| it == '\0' || is_damaged && it == char::REPLACEMENT_CHARACTER;
    if let Some(offset) = text.find(bad) {
        let message = "this line is not text in UTF-8. Save the file as UTF-8.";
        return Err(FileProblem::new(file, message).on_line(crate::line_at(&text, offset)));
    }
    Ok(match (text.contains('\r'), text.contains('\n')) {
        (false, _) => text.into_owned(),
        (true, true) => text.replace("\r\n", "\n"),
        (true, false) => text.replace('\r', "\n"),
    })
}
