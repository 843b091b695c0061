//! Code points and normal forms.

use std::borrow::Cow;

use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};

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
    r.extension("unaccent", |r| {
        r.scalar(
            "unaccent(text) -> text; unaccent(regdictionary, text) -> text",
            |_, a| Ok(unaccent(a[a.len() - 1].text()?).into()),
        )
        .stable();
    });
}

fn normalize(a: &[Value]) -> Result<Cow<'_, str>> {
    let (text, form) = (a[0].text()?, a[1].text()?);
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

/// Letters and signs that have a plain spelling, but no decomposition that gives it.
const SPELLINGS: &str = "ßss ẞSS ÆAE æae ŒOE œoe ØO øo ÐD ðd ĐD đd ÞTH þth ŁL łl ĿL ŀl ĦH ħh ıi ĸq ŊN ŋn ŦT ŧt \
    ŉ'n ƒf ƀb ƁB ƊD ɓb ɗd ƘK ƙk ƐE ɛe ƗI ɨi ƵZ ƶz ǤG ǥg ЁЕ ёе ¡! ¿? ©(C) ®(R) «<< »>> ±+/- ×* ÷/ \
    ‐- ‑- ‒- –- —- ―- −- \u{AD}- ‘' ’' ‚, ‛' “\" ”\" „,, ‟\" ′' ″\" ‹< ›> ⁄/ …... ₹Rs №No";

/// Drops the accents of Latin and Greek letters, and spells out ligatures and typographic signs.
fn unaccent(text: &str) -> String {
    let is_accent = |c: &char| ('\u{300}'..='\u{362}').contains(c);
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        let spelling = || SPELLINGS.split(' ').find_map(|entry| entry.strip_prefix(c));
        match c {
            _ if c.is_ascii() => out.push(c),
            '¼' | '½' | '¾' => out.push_str([" 1/4", " 1/2", " 3/4"][c as usize - '¼' as usize]),
            _ if let Some(spelling) = spelling() => out.push_str(spelling),
            'À'..='ɏ'
            | '\u{300}'..='\u{362}'
            | 'Ά'..='ώ'
            | 'Ḁ'..='ᾼ'
            | 'Ⅰ'..='ⅿ'
            | 'ﬀ'..='ﬆ'
            | '！'..='～' => {
                let parts =
                    DecomposingNormalizerBorrowed::new_nfkd().normalize_iter([c].into_iter());
                out.extend(parts.filter(|part| !is_accent(part)));
            }
            _ => out.push(c),
        }
    }
    out
}
