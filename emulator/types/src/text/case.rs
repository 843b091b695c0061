//! Changes of case, as ICU makes them.

use crate::registry::Registry;

pub(super) fn register(r: &mut Registry) {
    r.scalar("lower(text) -> text", |_, a| {
        Ok(a[0].text()?.to_lowercase().into())
    });
    r.scalar("upper(text) -> text", |_, a| {
        Ok(a[0].text()?.to_uppercase().into())
    });
    r.scalar("initcap(text) -> text", |_, a| {
        Ok(capitalize(a[0].text()?).into())
    });
}

/// Whether Unicode's word rules keep `middle` inside a word, as in `o'neil` and `3.5kg`.
fn joins(before: char, middle: char, after: char) -> bool {
    match middle {
        '\'' | '.' | '’' | '·' if before.is_alphabetic() => after.is_alphabetic(),
        '\'' | '.' | '’' | ',' | ';' => before.is_numeric() && after.is_numeric(),
        _ => middle == '_' || ('\u{300}'..='\u{36F}').contains(&middle),
    }
}

fn capitalize(text: &str) -> String {
    let chars: Vec<char> = text.to_lowercase().chars().collect();
    let mut out = String::with_capacity(text.len());
    let mut in_word = false;
    for (at, &c) in chars.iter().enumerate() {
        if in_word || !c.is_alphanumeric() {
            out.push(c);
        } else {
            let mut upper = c.to_uppercase();
            out.extend(upper.next());
            out.extend(upper.flat_map(char::to_lowercase));
        }
        in_word = c.is_alphanumeric()
            || in_word && joins(chars[at - 1], c, chars.get(at + 1).copied().unwrap_or(' '));
    }
    out
}
