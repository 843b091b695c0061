//! `Content-Type` and `Accept`.

use std::borrow::Cow;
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
    Plan(Box<Explain>),
    Other(String),
}

/// A request for the plan of the statement, in place of its result.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Explain {
    /// `text` or `json`.
    pub format: &'static str,
    /// What the result would have been written in.
    of: MediaType,
    pub options: Vec<&'static str>,
}

impl Explain {
    fn parse(format: &'static str, text: &str) -> MediaType {
        let parameter = |name| {
            let value = text.split(';').find_map(|it| it.trim().strip_prefix(name));
            value.map(|it| it.trim_matches('"'))
        };
        let asked = parameter("options=").unwrap_or_default().split('|');
        let known = ["analyze", "verbose", "settings", "buffers", "wal"].into_iter();
        MediaType::Plan(Box::new(Self {
            format,
            of: parameter("for=").map_or(MediaType::Json, MediaType::parse),
            options: known
                .filter(|it| asked.clone().any(|name| name == *it))
                .collect(),
        }))
    }
}

impl fmt::Display for Explain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            format,
            of,
            options,
        } = self;
        write!(
            formatter,
            "application/vnd.pgrst.plan+{format}; for=\"{of}\""
        )?;
        match options.is_empty() {
            true => Ok(()),
            false => write!(formatter, "; options={}", options.join("|")),
        }
    }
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
            "application/vnd.pgrst.plan" | "application/vnd.pgrst.plan+text" => {
                Explain::parse("text", text)
            }
            "application/vnd.pgrst.plan+json" => Explain::parse("json", text),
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
            Self::Plan(explain) => return explain.fmt(formatter),
            Self::Other(text) => text,
        })
    }
}

/// The types that the client takes, best first.
pub struct Accept {
    ranked: Vec<MediaType>,
    allows_plans: bool,
}

impl Accept {
    pub fn read(http: &HttpRequest, allows_plans: bool) -> Self {
        let asked = header(http, ACCEPT).unwrap_or("*/*");
        let ranked = match asked {
            "*/*" => vec![MediaType::Any],
            _ => Self::rank(asked),
        };
        Self {
            ranked,
            allows_plans,
        }
    }

    fn rank(asked: &str) -> Vec<MediaType> {
        let mut ranked: Vec<_> = (asked.split(','))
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
        ranked.into_iter().map(|(_, media)| media).collect()
    }

    /// The best type that the result can be written in. `own` is the one that a function makes.
    pub fn format<'a>(&'a self, own: Option<&MediaType>) -> Result<Format<'a>> {
        use MediaType::{Any, Bytes, Csv, Json, Object, Plan, StrippedArray};
        let is_own = |media: &MediaType| own.is_some_and(|own| own == media || *own == Any);
        let is_offered = |media: &MediaType| {
            is_own(media) || matches!(media, Any | Json | Object { .. } | StrippedArray | Csv)
        };
        let found = self.first(|media| match media {
            Plan(explain) => self.allows_plans && is_offered(&explain.of),
            _ => is_offered(media),
        })?;
        let verbatim = is_own(found) && !matches!(found, Object { .. } | StrippedArray | Plan(_));
        let media = match found {
            _ if verbatim && own == Some(&Any) => &Bytes,
            Any => &Json,
            other => other,
        };
        Ok(Format { media, verbatim })
    }

    pub fn first(&self, offered: impl Fn(&MediaType) -> bool) -> Result<&MediaType> {
        self.ranked
            .iter()
            .find(|media| offered(media))
            .ok_or_else(|| {
                let asked: Vec<_> = self.ranked.iter().map(MediaType::to_string).collect();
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
    pub fn content_type(&self) -> Cow<'static, str> {
        match self.media {
            MediaType::Json => "application/json; charset=utf-8".into(),
            MediaType::Bytes | MediaType::Other(_) => self.media.to_string().into(),
            text => format!("{text}; charset=utf-8").into(),
        }
    }
}
