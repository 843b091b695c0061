//! The dictionaries of a configuration that SQL made, and the types of token that go to each.

use super::language::{Language, UNACCENT_DICTIONARY};
use crate::{Error, Result, bail, parse_bool};

/// The default parser's types of token, with what each is. They are numbered from 1.
pub const TOKEN_TYPES: [(&str, &str); 23] = [
    ("asciiword", "Word, all ASCII"),
    ("word", "Word, all letters"),
    ("numword", "Word, letters and digits"),
    ("email", "Email address"),
    ("url", "URL"),
    ("host", "Host"),
    ("sfloat", "Scientific notation"),
    ("version", "Version number"),
    ("hword_numpart", "Hyphenated word part, letters and digits"),
    ("hword_part", "Hyphenated word part, all letters"),
    ("hword_asciipart", "Hyphenated word part, all ASCII"),
    ("blank", "Space symbols"),
    ("tag", "XML tag"),
    ("protocol", "Protocol head"),
    ("numhword", "Hyphenated word, letters and digits"),
    ("asciihword", "Hyphenated word, all ASCII"),
    ("hword", "Hyphenated word, all letters"),
    ("url_path", "URL path"),
    ("file", "File or path name"),
    ("float", "Decimal notation"),
    ("int", "Signed integer"),
    ("uint", "Unsigned integer"),
    ("entity", "XML entity"),
];

/// The dictionaries that each type of token is offered to, in order, by the type's name.
pub type Mapping = Vec<(&'static str, Vec<Dictionary>)>;

/// A dictionary, ready for use.
pub struct Dictionary(Template);

enum Template {
    /// Passes a word on without its accents.
    Unaccent,
    /// Postgres's templates `simple` and `snowball`.
    Words {
        stemmer: Option<Language>,
        stop_words: Option<Language>,
        /// Whether it takes a word that is no stop word, or leaves it to the next dictionary.
        accepts: bool,
    },
}

/// What a dictionary makes of a word.
pub(super) enum Verdict {
    Unknown,
    Stop,
    Lexeme(String),
    /// The next dictionary gets this in the word's place.
    Filtered(String),
}

impl Dictionary {
    /// One of Postgres's own, or that of the unaccent extension.
    pub fn built_in(oid: u32) -> Result<Self> {
        if oid == UNACCENT_DICTIONARY {
            return Ok(Self(Template::Unaccent));
        }
        let language = || Language::with_oid(oid).map(Some);
        Ok(Self(Template::Words {
            stemmer: language()?,
            stop_words: language()?,
            accepts: true,
        }))
    }

    /// One made from a template, whose options it checks.
    pub fn new<'a>(
        template: &str,
        options: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self> {
        let title = match template {
            "simple" => "simple dictionary",
            "snowball" => "Snowball",
            "unaccent" => "Unaccent",
            // The others need files on the server.
            other => {
                return Err(Error::unsupported(format!(
                    "the text search template {other}"
                )));
            }
        };
        let (mut stemmer, mut stop_words, mut accepts, mut seen) = (None, None, true, Vec::new());
        for (name, value) in options {
            let spelled = match (template, name) {
                ("simple" | "snowball", "stopwords") => {
                    stop_words = Some(Language::with_stop_words(value)?);
                    "StopWords"
                }
                ("simple", "accept") => {
                    let Some(value) = parse_bool(value) else {
                        bail!(SYNTAX_ERROR, "accept requires a Boolean value")
                    };
                    accepts = value;
                    "Accept"
                }
                ("snowball", "language") => {
                    stemmer = Some(Language::with_stemmer(value)?);
                    "Language"
                }
                ("unaccent", "rules") if value == "unaccent" => "Rules",
                ("unaccent", "rules") => bail!(
                    CONFIG_FILE_ERROR,
                    "could not open unaccent file \"{value}.rules\": No such file or directory"
                ),
                _ => bail!(
                    INVALID_PARAMETER_VALUE,
                    "unrecognized {title} parameter: \"{name}\""
                ),
            };
            if seen.contains(&spelled) {
                bail!(INVALID_PARAMETER_VALUE, "multiple {spelled} parameters");
            }
            seen.push(spelled);
        }
        match template {
            "unaccent" if seen.is_empty() => {
                bail!(INVALID_PARAMETER_VALUE, "missing Rules parameter")
            }
            "unaccent" => Ok(Self(Template::Unaccent)),
            "snowball" if stemmer.is_none() => {
                bail!(INVALID_PARAMETER_VALUE, "missing Language parameter")
            }
            _ => Ok(Self(Template::Words {
                stemmer,
                stop_words,
                accepts,
            })),
        }
    }

    pub(super) fn lexize(&self, word: &str) -> Verdict {
        let Template::Words {
            stemmer,
            stop_words,
            accepts,
        } = &self.0
        else {
            let plain = Some(crate::text::without_accents(word)).filter(|it| it != word);
            return plain.map_or(Verdict::Unknown, Verdict::Filtered);
        };
        let lower = super::language::lower_case(word);
        if lower.is_empty()
            || stop_words
                .as_ref()
                .is_some_and(|it| it.is_stop_word(&lower))
        {
            return Verdict::Stop;
        }
        match stemmer {
            Some(language) => Verdict::Lexeme(language.stem(lower)),
            None if *accepts => Verdict::Lexeme(lower),
            None => Verdict::Unknown,
        }
    }
}

/// As [`Language::lexeme`], by the first of the dictionaries that knows the word.
pub(super) fn lexeme(dictionaries: &[Dictionary], word: &str) -> Option<Option<String>> {
    let mut filtered = None;
    for dictionary in dictionaries {
        match dictionary.lexize(filtered.as_deref().unwrap_or(word)) {
            Verdict::Unknown => {}
            Verdict::Filtered(word) => filtered = Some(word),
            Verdict::Stop => return Some(None),
            Verdict::Lexeme(lexeme) => return Some(Some(lexeme)),
        }
    }
    None
}
