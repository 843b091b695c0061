//! Code points and normal forms.

use std::borrow::Cow;

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};
use icu_properties::CodePointMapData;
use icu_properties::props::GeneralCategory;

use crate::memory;
use crate::registry::Registry;
use crate::{Result, Value, bail, error};

pub(super) fn register(r: &mut Registry) {
    r.scalar("ascii(text) -> int4", |_, a| {
        Ok(a[0].text()?.chars().next().map_or(0, u32::from).into())
    });
    r.scalar("chr(int4) -> text", |_, a| match a[0].int()? {
        ..0 => bail!(INVALID_PARAMETER_VALUE, "character number must be positive"),
        0 => bail!(PROGRAM_LIMIT_EXCEEDED, "null character not permitted"),
        code @ 0x11_0000.. => bail!(
            PROGRAM_LIMIT_EXCEEDED,
            "requested character too large for encoding: {code}"
        ),
        code => match char::from_u32(code as u32) {
            Some(c) => Ok(c.to_string().into()),
            None => bail!(
                PROGRAM_LIMIT_EXCEEDED,
                "requested character not valid for encoding: {code}"
            ),
        },
    });
    r.scalar("normalize(text, text = 'NFC') -> text", |_, a| {
        Ok(Value::from(&*normalize(a)?))
    });
    r.scalar("is_normalized(text, text = 'NFC') -> bool", |_, a| {
        Ok((normalize(a)? == a[0].text()?).into())
    });
    r.scalar("unistr(text) -> text", |_, a| {
        Ok(unescape(a[0].text()?)?.into())
    });
    r.scalar("unicode_assigned(text) -> bool", |_, a| {
        Ok(a[0]
            .text()?
            .chars()
            .all(|c| category(c) != GeneralCategory::Unassigned)
            .into())
    });
}

fn normalize(a: &[Value]) -> Result<Cow<'_, str>> {
    /// How many times longer Unicode lets a text become.
    const MOST_GROWTH: usize = 11;
    let (text, form) = (a[0].text()?, a[1].text()?);
    if !text.is_ascii() {
        memory::require(text.len() * MOST_GROWTH)?;
    }
    Ok(match form.to_ascii_uppercase().as_str() {
        "NFC" => ComposingNormalizerBorrowed::new_nfc().normalize(text),
        "NFKC" => ComposingNormalizerBorrowed::new_nfkc().normalize(text),
        "NFD" => DecomposingNormalizerBorrowed::new_nfd().normalize(text),
        "NFKD" => DecomposingNormalizerBorrowed::new_nfkd().normalize(text),
        _ => bail!(
            INVALID_PARAMETER_VALUE,
            "invalid normalization form: {form}"
        ),
    })
}

fn unescape(mut rest: &str) -> Result<String> {
    let mut units = Vec::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        units.extend(plain.encode_utf16());
        let (start, end) = match escape.bytes().next() {
            Some(b'\\') => {
                units.push(u16::from(b'\\'));
                rest = &escape[1..];
                continue;
            }
            Some(b'u') => (1, 5),
            Some(b'+') => (1, 7),
            Some(b'U') => (1, 9),
            _ => (0, 4),
        };
        let Some(code) = escape
            .get(start..end)
            .and_then(|digits| u32::from_str_radix(digits, 16).ok())
        else {
            let hint = r"Unicode escapes must be \XXXX, \+XXXXXX, \uXXXX, or \UXXXXXXXX.";
            return Err(error!(SYNTAX_ERROR, "invalid Unicode escape").with_hint(hint));
        };
        match (u16::try_from(code), char::from_u32(code)) {
            (Ok(unit @ 1..), _) => units.push(unit),
            (Err(_), Some(c)) => units.extend_from_slice(c.encode_utf16(&mut [0; 2])),
            _ => bail!(
                INVALID_PARAMETER_VALUE,
                "invalid Unicode code point: {code:04X}"
            ),
        }
        rest = &escape[end..];
    }
    units.extend(rest.encode_utf16());
    String::from_utf16(&units).map_err(|_| error!(SYNTAX_ERROR, "invalid Unicode surrogate pair"))
}

/// As the C library's `iswalnum`, by which Postgres's extensions tell where a word ends.
pub(crate) fn is_letter_or_digit(c: char) -> bool {
    c.is_ascii_alphanumeric()
        || (!c.is_ascii() && (c.is_alphabetic() || category(c) == GeneralCategory::DecimalNumber))
}

pub(crate) fn category(c: char) -> GeneralCategory {
    CodePointMapData::<GeneralCategory>::new().get(c)
}
