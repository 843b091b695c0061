//! Collations that `CREATE COLLATION` makes: an ICU locale with its options, or byte order.

use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, MaxVariable, Strength};
use icu_collator::{CollatorBorrowed, CollatorPreferences};
use icu_locale_core::Locale;

use crate::{Error, Result, Type, Value, memory};

/// ICU's old names for options, as in `en@colNumeric=yes`, and for their values.
const OLD_WORDS: [(&str, &str); 19] = [
    ("colalternate", "ka"),
    ("colbackwards", "kb"),
    ("colcasefirst", "kf"),
    ("colcaselevel", "kc"),
    ("collation", "co"),
    ("colnormalization", "kk"),
    ("colnumeric", "kn"),
    ("colreorder", "kr"),
    ("colstrength", "ks"),
    ("primary", "level1"),
    ("secondary", "level2"),
    ("tertiary", "level3"),
    ("quaternary", "level4"),
    ("identical", "identic"),
    ("yes", "true"),
    ("no", "false"),
    ("non-ignorable", "noignore"),
    ("phonebook", "phonebk"),
    ("traditional", "trad"),
];

/// Orders text.
#[derive(Debug)]
pub struct Collator {
    /// `None` for byte order.
    icu: Option<CollatorBorrowed<'static>>,
    /// Only texts with the same bytes are equal.
    pub is_deterministic: bool,
}

fn parse_locale(written: &str) -> Result<Locale> {
    let (language, options) = written.split_once('@').unwrap_or((written, ""));
    let mut tag = match language.split('.').next().unwrap_or_default() {
        "" | "root" => "und".to_owned(),
        language => language.replace('_', "-"),
    };
    if !options.is_empty() {
        tag += "-u";
        for word in options.to_lowercase().split([';', '=']) {
            tag.push('-');
            tag += OLD_WORDS
                .iter()
                .find(|it| it.0 == word)
                .map_or(word, |it| it.1);
        }
    }
    Locale::try_from_str(&tag)
        .map_err(|_| Error::unsupported(format!("the ICU locale \"{written}\"")))
}

/// An ICU locale in the standard form, which is the one that Postgres keeps.
pub fn language_tag(written: &str) -> Result<String> {
    Ok(parse_locale(written)?.to_string())
}

impl Collator {
    /// With no locale, it orders by bytes.
    pub fn new(locale: Option<&str>, is_deterministic: bool) -> Result<Self> {
        let Some(locale) = locale.map(parse_locale).transpose()? else {
            return Ok(Self {
                icu: None,
                is_deterministic,
            });
        };
        let mut options = CollatorOptions::default();
        for (key, value) in locale.extensions.unicode.keywords.iter() {
            // `true` is written as nothing.
            match (key.as_str(), value.to_string().as_str()) {
                ("ks", "level1") => options.strength = Some(Strength::Primary),
                ("ks", "level2") => options.strength = Some(Strength::Secondary),
                ("ks", "level3") => options.strength = Some(Strength::Tertiary),
                ("ks", "level4") => options.strength = Some(Strength::Quaternary),
                ("ks", "identic") => options.strength = Some(Strength::Identical),
                ("ka", "noignore") => {
                    options.alternate_handling = Some(AlternateHandling::NonIgnorable)
                }
                ("ka", "shifted") => options.alternate_handling = Some(AlternateHandling::Shifted),
                ("kv", "space") => options.max_variable = Some(MaxVariable::Space),
                ("kv", "punct") => options.max_variable = Some(MaxVariable::Punctuation),
                ("kv", "symbol") => options.max_variable = Some(MaxVariable::Symbol),
                ("kv", "currency") => options.max_variable = Some(MaxVariable::Currency),
                ("kc", "") => options.case_level = Some(CaseLevel::On),
                ("kc", "false") => options.case_level = Some(CaseLevel::Off),
                // The preferences carry these, and text is always normalized.
                ("kn", "" | "false")
                | ("kf", "upper" | "lower" | "false")
                | ("co", "standard" | "phonebk" | "trad" | "pinyin")
                | ("kk", "") => {}
                (key, _) => {
                    return Err(Error::unsupported(format!(
                        "the option {key} of ICU locale \"{locale}\""
                    )));
                }
            }
        }
        let icu = CollatorBorrowed::try_new(CollatorPreferences::from(&locale), options);
        Ok(Self {
            icu: Some(icu.map_err(Error::internal)?),
            is_deterministic,
        })
    }

    /// A value that compares and hashes as this one does under the collation.
    ///
    /// Unique indexes store these. A new version of ICU's data may change them, and must then have
    /// such indexes built again.
    pub fn key(&self, value: &Value) -> Result<Value> {
        let lowered;
        let text = match value {
            Value::Text(text) => &**text,
            Value::Bpchar(text) => text.trim_end_matches(' '),
            Value::Citext(text) => {
                lowered = text.to_lowercase();
                &lowered
            }
            Value::Array(array) => return Ok(array.map(Type::BYTEA, |it| self.key(it))?.into()),
            other => return Ok(other.clone()),
        };
        memory::require(text.len().saturating_mul(8))?;
        let mut key = Vec::new();
        if let Some(icu) = &self.icu {
            let Ok(()) = icu.write_sort_key_to(text, &mut key);
        }
        if self.is_deterministic {
            key.push(0);
            key.extend(text.as_bytes());
        }
        Ok(key.into())
    }
}
