//! `xml`, which is checked and then held as text.

use roxmltree::{Document, Error, ParsingOptions};

use crate::{Result, Value, bail};

/// The value of `name="..."` in a declaration.
fn attribute<'a>(declaration: &'a str, name: &str) -> Option<&'a str> {
    declaration.split_once(name)?.1.split(['"', '\'']).nth(1)
}

fn is_well_formed(document: &str) -> bool {
    let options = ParsingOptions {
        allow_dtd: true,
        ..ParsingOptions::default()
    };
    // Postgres lets a prefix go undeclared.
    matches!(
        Document::parse_with_options(document, options),
        Ok(_) | Err(Error::UnknownNamespace(..))
    )
}

/// Reads a document, or any text and elements. A declaration that says nothing is dropped.
pub(crate) fn parse(text: &str) -> Result<Value> {
    let declared = text
        .strip_prefix("<?xml ")
        .and_then(|it| it.split_once("?>"));
    let (declaration, content) = declared.unwrap_or(("version='1.0'", text));
    let standalone = attribute(declaration, "standalone");
    let (Some(version), None | Some("yes" | "no")) =
        (attribute(declaration, "version"), standalone)
    else {
        bail!(
            INVALID_XML_CONTENT,
            "invalid XML content: invalid XML declaration"
        );
    };
    if !is_well_formed(&format!("<content>{content}</content>")) && !is_well_formed(content) {
        bail!(INVALID_XML_CONTENT, "invalid XML content");
    }
    Ok(match standalone {
        Some(word) => {
            format!("<?xml version=\"{version}\" standalone=\"{word}\"?>{content}").into()
        }
        None if version != "1.0" => format!("<?xml version=\"{version}\"?>{content}").into(),
        None => content.strip_prefix('\n').unwrap_or(content).into(),
    })
}
