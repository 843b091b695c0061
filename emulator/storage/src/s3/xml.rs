//! The XML of requests and answers.

use actix_web::{HttpResponse, HttpResponseBuilder};
use roxmltree::{Document, Node};
use serde_json::Value as Json;

use crate::error::{Error, Result};

const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>"#;
const NAMESPACE: &str = r#" xmlns="http://s3.amazonaws.com/doc/2006-03-01/""#;

/// A 200 with a document. In `content` a member is an element, a list repeats it, and a null
/// leaves it out.
pub(super) fn ok(root: &str, content: &Json) -> HttpResponse {
    respond(HttpResponse::Ok(), root, content)
}

pub(super) fn respond(
    mut response: HttpResponseBuilder,
    root: &str,
    content: &Json,
) -> HttpResponse {
    let mut text = DECLARATION.to_owned();
    write(&mut text, root, NAMESPACE, content);
    response
        .content_type("application/xml; charset=utf-8")
        .body(text)
}

fn write(out: &mut String, name: &str, attributes: &str, content: &Json) {
    match content {
        Json::Null => return,
        Json::Array(items) => return items.iter().for_each(|item| write(out, name, "", item)),
        _ => out.extend(["<", name, attributes, ">"]),
    }
    match content {
        Json::Object(members) => {
            for (name, member) in members {
                write(out, name, "", member);
            }
        }
        Json::String(text) => text.chars().for_each(|c| escape(out, c)),
        _ => out.push_str(&content.to_string()),
    }
    out.extend(["</", name, ">"]);
}

fn escape(out: &mut String, c: char) {
    match c {
        '&' => out.push_str("&amp;"),
        '<' => out.push_str("&lt;"),
        '>' => out.push_str("&gt;"),
        '\r' => out.push_str("&#xD;"),
        '\t' | '\n' => out.push(c),
        '\0'..' ' | '\u{FFFE}' | '\u{FFFF}' => out.push(char::REPLACEMENT_CHARACTER),
        _ => out.push(c),
    }
}

pub(super) fn parse(bytes: &[u8]) -> Result<Document<'_>> {
    let malformed =
        |cause: String| Error::new(400, "MalformedXML", format!("Invalid XML payload: {cause}"));
    let text = str::from_utf8(bytes).map_err(|cause| malformed(cause.to_string()))?;
    Document::parse(text).map_err(|cause| malformed(cause.to_string()))
}

pub(super) fn children<'a>(
    parent: Node<'a, 'a>,
    name: &'a str,
) -> impl Iterator<Item = Node<'a, 'a>> {
    parent
        .children()
        .filter(move |child| child.tag_name().name() == name)
}

/// The text of the first child of that name.
pub(super) fn text<'a>(parent: Node<'a, 'a>, name: &'a str) -> Option<&'a str> {
    Some(children(parent, name).next()?.text().unwrap_or_default())
}
