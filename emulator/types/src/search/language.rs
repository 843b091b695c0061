//! Text search configurations: which words a language drops, and how it stems the rest.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use rust_stemmers::{Algorithm, Stemmer};

use super::dictionary::{self, Mapping};
use super::tokens::{Kind, Token, tokenize};
use crate::memory;
use crate::{Env, Error, Result, Value, bail, error};

/// The Snowball project's lists of stop words (BSD licence), a language to a line.
const STOP_WORDS: &str = include_str!("stop_words.txt");
/// Longer words are not indexed.
const MAX_WORD_BYTES: usize = 2046;

const SIMPLE: u32 = 3748;
const ENGLISH: u32 = 13_275;
/// It stems words in Latin letters as English.
const RUSSIAN: u32 = 13_305;

/// Each configuration's OID, which rows may store, its name and its stemmer.
const CONFIGURATIONS: [(u32, &str, Option<Algorithm>); 18] = [
    (SIMPLE, "simple", None),
    (13_263, "arabic", Some(Algorithm::Arabic)),
    (13_271, "danish", Some(Algorithm::Danish)),
    (13_273, "dutch", Some(Algorithm::Dutch)),
    (ENGLISH, "english", Some(Algorithm::English)),
    (13_277, "finnish", Some(Algorithm::Finnish)),
    (13_279, "french", Some(Algorithm::French)),
    (13_281, "german", Some(Algorithm::German)),
    (13_283, "greek", Some(Algorithm::Greek)),
    (13_287, "hungarian", Some(Algorithm::Hungarian)),
    (13_293, "italian", Some(Algorithm::Italian)),
    (13_299, "norwegian", Some(Algorithm::Norwegian)),
    (13_301, "portuguese", Some(Algorithm::Portuguese)),
    (RUSSIAN, "russian", Some(Algorithm::Russian)),
    (13_309, "spanish", Some(Algorithm::Spanish)),
    (13_311, "swedish", Some(Algorithm::Swedish)),
    (13_313, "tamil", Some(Algorithm::Tamil)),
    (13_315, "turkish", Some(Algorithm::Turkish)),
];

/// Configurations that Postgres has and we have no stemmer for.
const MISSING: &str =
    "armenian basque catalan hindi indonesian irish lithuanian nepali romanian serbian yiddish";

/// One part of a name: quoted, or a word that is folded to lower case.
fn identifier(part: &str) -> Result<String> {
    let part = part.trim();
    let quoted = part.strip_prefix('"').map(|rest| rest.strip_suffix('"'));
    match quoted {
        Some(Some(inner)) if !inner.replace("\"\"", "").contains('"') => Ok(inner.to_owned()),
        None if !part.is_empty() && !part.contains(char::is_whitespace) => {
            Ok(part.to_ascii_lowercase())
        }
        _ => Err(error!(INVALID_NAME, "invalid name syntax")),
    }
}

pub(crate) fn configuration_oid(name: &str) -> Result<u32> {
    let parts = name.split('.').map(identifier);
    let folded = crate::memory::collect(parts)?.join(".");
    let bare = folded.strip_prefix("pg_catalog.").unwrap_or(&folded);
    match CONFIGURATIONS.iter().find(|row| row.1 == bare) {
        Some(row) => Ok(row.0),
        None if MISSING.split(' ').any(|missing| missing == bare) => Err(Error::unsupported(
            format!("text search configuration \"{bare}\""),
        )),
        None => Err(error!(
            UNDEFINED_OBJECT,
            "text search configuration \"{folded}\" does not exist"
        )),
    }
}

pub(crate) fn configuration_name(oid: u32) -> Option<&'static str> {
    CONFIGURATIONS
        .iter()
        .find(|row| row.0 == oid)
        .map(|row| row.1)
}

/// The dictionary of the unaccent extension. Each other one has the OID of its configuration.
pub const UNACCENT_DICTIONARY: u32 = 9100;

pub(crate) fn dictionary_oid(name: &str) -> Result<u32> {
    let bare = name.rsplit('.').next().unwrap_or(name);
    match bare.strip_suffix("_stem") {
        Some(language) => configuration_oid(language),
        None if bare == "simple" => Ok(SIMPLE),
        None if bare == "unaccent" => Ok(UNACCENT_DICTIONARY),
        None => Err(error!(
            UNDEFINED_OBJECT,
            "text search dictionary \"{name}\" does not exist"
        )),
    }
}

pub(crate) fn dictionary_name(oid: u32) -> Option<String> {
    match oid {
        SIMPLE => Some("simple".into()),
        UNACCENT_DICTIONARY => Some("unaccent".into()),
        _ => configuration_name(oid).map(|language| format!("{language}_stem")),
    }
}

/// A configuration, ready for use.
pub(super) struct Language {
    pub oid: u32,
    stemmer: Option<Stemmer>,
    stop_words: &'static HashSet<&'static str>,
    /// That of a configuration that SQL made, in the place of the two above.
    mapping: Option<Arc<Mapping>>,
}

pub(super) fn lower_case(word: &str) -> String {
    word.chars()
        .filter_map(|c| c.to_lowercase().next())
        .collect()
}

impl Language {
    /// The language that a call's first argument names, or English, and the other arguments.
    pub fn of<'a>(env: &dyn Env, args: &'a [Value]) -> Result<(Language, &'a [Value])> {
        let (oid, rest) = match args {
            [Value::Reg(_, oid), rest @ ..] => (*oid, rest),
            _ => (ENGLISH, args),
        };
        let language = match env.search_mapping(oid)? {
            None => Language::with_oid(oid)?,
            mapping => Language {
                oid,
                mapping,
                ..Language::with_oid(SIMPLE)?
            },
        };
        Ok((language, rest))
    }

    /// The language whose stemmer has this name.
    pub fn with_stemmer(name: &str) -> Result<Language> {
        let name = name.to_lowercase();
        match CONFIGURATIONS
            .iter()
            .find(|row| row.1 == name && row.2.is_some())
        {
            Some(row) => Language::with_oid(row.0),
            None if name == "porter" || MISSING.split(' ').any(|it| it == name) => {
                Err(Error::unsupported(format!("the stemmer for {name}")))
            }
            None => bail!(
                UNDEFINED_OBJECT,
                "no Snowball stemmer available for language \"{name}\" and encoding \"UTF8\""
            ),
        }
    }

    /// The language whose file of stop words has this name.
    pub fn with_stop_words(name: &str) -> Result<Language> {
        let has_list = STOP_WORDS
            .lines()
            .any(|line| line.split(':').next() == Some(name));
        if !has_list && name != "nepali" {
            bail!(
                CONFIG_FILE_ERROR,
                "could not open stop-word file \"{name}.stop\": No such file or directory"
            );
        }
        Language::with_stemmer(name)
    }

    pub fn is_stop_word(&self, word: &str) -> bool {
        self.stop_words.contains(word)
    }

    /// A word that is all ending stays as it is.
    pub fn stem(&self, word: String) -> String {
        let stem = self.stemmer.as_ref().map(|it| it.stem(&word).into_owned());
        stem.filter(|stem| !stem.is_empty()).unwrap_or(word)
    }

    pub fn with_oid(oid: u32) -> Result<Language> {
        static LISTS: [OnceLock<HashSet<&str>>; CONFIGURATIONS.len()] =
            [const { OnceLock::new() }; _];
        let Some(at) = CONFIGURATIONS.iter().position(|row| row.0 == oid) else {
            return Err(Error::internal(format!(
                "cache lookup failed for text search configuration {oid}"
            )));
        };
        let (_, name, algorithm) = CONFIGURATIONS[at];
        let line = || {
            STOP_WORDS
                .lines()
                .find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
        };
        let stop_words = LISTS[at].get_or_init(|| line().unwrap_or("").split(' ').collect());
        Ok(Language {
            oid,
            stemmer: algorithm.map(Stemmer::create),
            stop_words,
            mapping: None,
        })
    }

    /// `None` for a token that takes no position, and `Some(None)` for a stop word, which does.
    pub fn lexeme(&self, token: &Token) -> Option<Option<String>> {
        if let Some(mapping) = self
            .mapping
            .as_ref()
            .filter(|_| token.text.len() <= MAX_WORD_BYTES)
        {
            let ty = token.type_name();
            return dictionary::lexeme(&mapping.iter().find(|it| it.0 == ty)?.1, token.text);
        }
        if !matches!(token.kind, Kind::Word | Kind::Name | Kind::Number)
            || token.text.len() > MAX_WORD_BYTES
        {
            return None;
        }
        let lower = lower_case(token.text);
        if self.oid == RUSSIAN && token.text.is_ascii() {
            return Language::with_oid(ENGLISH).ok()?.lexeme(token);
        }
        Some(match token.kind {
            Kind::Word if self.stemmer.is_some() => {
                (!self.is_stop_word(&lower)).then(|| self.stem(lower))
            }
            _ => Some(lower),
        })
    }

    /// The lexeme at each position of `text`. A stop word is `None`.
    pub fn lexemes(&self, text: &str) -> Vec<Option<String>> {
        tokenize(text)
            .iter()
            .take_while(|_| memory::has_room(0))
            .filter_map(|token| self.lexeme(token))
            .collect()
    }
}
