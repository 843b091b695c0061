//! `Content-Type` and `Accept`.

use std::fmt;

use actix_web::HttpRequest;
use actix_web::http::header::ACCEPT;

use super::header;
use crate::error::{RestError, Result};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MediaType {
    Any,
    Json,
    /// One row as an object, perhaps without its null members.
    Object {
        strip_nulls: bool,
    },
    /// An array of rows without their null members.
    StrippedArray,
    Csv,
    Text,
    Xml,
    Form,
    Bytes,
    OpenApi,
    Other(String),
}

impl MediaType {
    pub fn parse(text: &str) -> Self {
        let mut parts = text.split(';').map(str::trim);
        let essence = parts.next().unwrap_or("").to_ascii_lowercase();
        let strip_nulls = parts.any(|part| part.eq_ignore_ascii_case("nulls=stripped"));
        match essence.as_str() {
            "*/*" => Self::Any,
            "application/vnd.pgrst.array+json" | "application/vnd.pgrst.array" if strip_nulls => {
                Self::StrippedArray
            }
            "application/json"
            | "application/vnd.pgrst.array+json"
            | "application/vnd.pgrst.array" => Self::Json,
            "application/vnd.pgrst.object+json" | "application/vnd.pgrst.object" => {
                Self::Object { strip_nulls }
            }
            "text/csv" => Self::Csv,
            "text/plain" => Self::Text,
            "text/xml" => Self::Xml,
            "application/x-www-form-urlencoded" => Self::Form,
            "application/octet-stream" => Self::Bytes,
            "application/openapi+json" => Self::OpenApi,
            _ => Self::Other(essence),
        }
    }
}

impl fmt::Display for MediaType {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Any => "*/*",
            Self::Json => "application/json",
            Self::Object { strip_nulls: false } => "application/vnd.pgrst.object+json",
            Self::Object { strip_nulls: true } => {
                "application/vnd.pgrst.object+json;nulls=stripped"
            }
            Self::StrippedArray => "application/vnd.pgrst.array+json;nulls=stripped",
            Self::Csv => "text/csv",
            Self::Text => "text/plain",
            Self::Xml => "text/xml",
            Self::Form => "application/x-www-form-urlencoded",
            Self::Bytes => "application/octet-stream",
            Self::OpenApi => "application/openapi+json",
            Self::Other(text) => text,
        })
    }
}

/// The types that the client takes, best first.
pub struct Accept(Vec<MediaType>);

impl Accept {
    pub fn read(http: &HttpRequest) -> Self {
        let mut ranked: Vec<_> = (header(http, ACCEPT).unwrap_or("*/*").split(','))
            .map(|entry| {
                let (media, quality) = entry.split_once(";q=").unwrap_or((entry, "1"));
                (
                    quality.trim().parse().unwrap_or(1.0_f32),
                    MediaType::parse(media),
                )
            })
            .collect();
        let is_any = |media: &MediaType| *media == MediaType::Any;
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(is_any(&a.1).cmp(&is_any(&b.1))));
        Self(ranked.into_iter().map(|(_, media)| media).collect())
    }

    /// The best type that the result can be written in. `own` is the one that a function makes.
    pub fn format<'a>(&'a self, own: Option<&MediaType>) -> Result<Format<'a>> {
        use MediaType::{Any, Bytes, Csv, Json, Object, StrippedArray};
        let is_own = |media: &MediaType| own.is_some_and(|own| own == media || *own == Any);
        let found = self.first(|media| {
            is_own(media) || matches!(media, Any | Json | Object { .. } | StrippedArray | Csv)
        })?;
        let verbatim = is_own(found) && !matches!(found, Object { .. } | StrippedArray);
        let media = match found {
            _ if verbatim && own == Some(&Any) => &Bytes,
            Any => &Json,
            other => other,
        };
        Ok(Format { media, verbatim })
    }

    pub fn first(&self, offered: impl Fn(&MediaType) -> bool) -> Result<&MediaType> {
        self.0.iter().find(|media| offered(media)).ok_or_else(|| {
            let asked: Vec<_> = self.0.iter().map(MediaType::to_string).collect();
            RestError::MediaType(asked.join(", "))
        })
    }
}

/// How a response's body is written.
pub struct Format<'a> {
    pub media: &'a MediaType,
    /// The function's result is the body, as it is.
    pub verbatim: bool,
}

impl Format<'_> {
    pub fn content_type(&self) -> String {
        match self.media {
            MediaType::Bytes | MediaType::Other(_) => self.media.to_string(),
            text => format!("{text}; charset=utf-8"),
        }
    }
}
