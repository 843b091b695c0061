//! Text files as editors and spreadsheets save them.

use crate::FileProblem;

/// Decodes UTF-8 or UTF-16, with or without a byte-order mark, and ends every line with `\n`.
pub fn decode(file: &str, bytes: &[u8]) -> Result<String, FileProblem> {
    let decoded = match bytes {
        [0xEF, 0xBB, 0xBF, rest @ ..] => utf8(rest),
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..=0x7F, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=0x7F, ..] => utf16(bytes, u16::from_be_bytes),
        _ => utf8(bytes),
    };
    let text = decoded.map_err(|line| {
        FileProblem::new(
            file,
            "this line is neither UTF-8 nor UTF-16. Save the file as UTF-8.",
        )
        .on_line(line)
    })?;
    Ok(match (text.contains('\r'), text.contains('\n')) {
        (false, _) => text,
        (true, true) => text.replace("\r\n", "\n"),
        (true, false) => text.replace('\r', "\n"),
    })
}

/// The text, or the line of the first bad byte.
fn utf8(bytes: &[u8]) -> Result<String, usize> {
    match str::from_utf8(bytes) {
        Ok(text) => Ok(text.to_owned()),
        Err(error) => Err(bytes[..error.valid_up_to()]
            .split(|&byte| byte == b'\n')
            .count()),
    }
}

/// The text, or the line of the first bad unit.
fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, usize> {
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    let mut text = String::with_capacity(pairs.len());
    for character in char::decode_utf16(pairs.iter().map(|&pair| unit(pair))) {
        text.push(character.map_err(|_| crate::line_at(&text, text.len()))?);
    }
    if odd_byte.is_empty() {
        Ok(text)
    } else {
        Err(crate::line_at(&text, text.len()))
    }
}
