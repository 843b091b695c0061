//! Escaping by position in the HTML, as Go's `html/template` does for text and links.

/// Escapes text for an element's content or a quoted attribute.
fn html(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&#34;"),
            '\'' => escaped.push_str("&#39;"),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// Escapes `value` for writing directly after `written`.
pub(super) fn after(written: &str, value: &str) -> String {
    match open_link(written) {
        None => html(value),
        Some("") if has_unsafe_scheme(value) => "#ZgotmplZ".to_owned(),
        Some(link) if link.contains(['?', '#']) => percent_encode(value, ""),
        Some(_) => html(&percent_encode(value, "!#$&*+,/:;=?@[]%")),
    }
}

/// What has been written of a link attribute's value, if one is still open.
fn open_link(written: &str) -> Option<&str> {
    let tag = &written[written.rfind('<')?..];
    let (before, link) = tag.rsplit_once(['"', '\''])?;
    let attribute = before.trim_end().strip_suffix('=')?.trim_end();
    let name = attribute.rsplit(char::is_whitespace).next()?;
    let is_link = ["href", "src", "action"]
        .iter()
        .any(|n| name.eq_ignore_ascii_case(n));
    is_link.then_some(link)
}

fn has_unsafe_scheme(url: &str) -> bool {
    url.split_once(':').is_some_and(|(scheme, _)| {
        let scheme = scheme.to_ascii_lowercase();
        !scheme.contains('/') && !matches!(scheme.as_str(), "http" | "https" | "mailto")
    })
}

fn percent_encode(text: &str, kept: &str) -> String {
    let encode = |byte: u8| match char::from(byte) {
        c if c.is_ascii_alphanumeric() || "-._~".contains(c) || kept.contains(c) => c.to_string(),
        _ => format!("%{byte:02x}"),
    };
    text.bytes().map(encode).collect()
}
