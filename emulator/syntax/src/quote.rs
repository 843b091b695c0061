//! Names and strings back to SQL text.

use std::borrow::Cow;

use crate::keywords::{WordClass, classify};

/// Whether a setting is a list whose items are each quoted as a name.
pub fn is_list_of_names(setting: &str) -> bool {
    matches!(
        setting,
        "search_path"
            | "temp_tablespaces"
            | "local_preload_libraries"
            | "session_preload_libraries"
    )
}

/// Quotes a name if it needs it, as `quote_ident` does.
pub fn quote_identifier(name: &str) -> Cow<'_, str> {
    let plain = name.starts_with(|c: char| c.is_ascii_lowercase() || c == '_')
        && name
            .bytes()
            .all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b == b'_')
        && classify(name) == WordClass::Unreserved;
    if plain {
        Cow::Borrowed(name)
    } else {
        Cow::Owned(format!("\"{}\"", name.replace('"', "\"\"")))
    }
}

/// Quotes a string, as `quote_literal` does.
pub fn quote_literal(text: &str) -> String {
    let doubled = text.replace('\'', "''");
    if text.contains('\\') {
        format!("E'{}'", doubled.replace('\\', "\\\\"))
    } else {
        format!("'{doubled}'")
    }
}
