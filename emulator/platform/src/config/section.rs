//! Reading typed values from a TOML table as the Supabase CLI does.
//!
//! A value may be `env(NAME)` or encrypted, a `SUPABASE_`-prefixed variable overrides it, and text
//! stands for a number or a boolean where one is wanted.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use toml::{Table, Value};

use super::{Variables, secret, unread};
use crate::FileProblem;

pub(super) type Read<T> = Result<T, FileProblem>;

/// A settings file, and what reading it has found.
pub(super) struct Document<'a> {
    file: &'a str,
    table: Table,
    variables: &'a Variables,
    /// The path of every key that was asked for, whether or not the file has it.
    read: RefCell<BTreeSet<Vec<String>>>,
    warnings: RefCell<Vec<FileProblem>>,
}

impl<'a> Document<'a> {
    pub fn new(file: &'a str, table: Table, variables: &'a Variables) -> Self {
        Self {
            file,
            table,
            variables,
            read: RefCell::default(),
            warnings: RefCell::default(),
        }
    }

    pub fn root(&self) -> Section<'_> {
        Section {
            document: self,
            path: Vec::new(),
            table: Some(&self.table),
        }
    }

    /// The warnings from reading values, then those for keys that nothing read. Keys in `listed`
    /// count as known although they were not read.
    pub fn warnings(self, listed: &str) -> Vec<FileProblem> {
        let left = unread::warnings(self.file, &self.table, &self.read.borrow(), listed);
        [self.warnings.take(), left].concat()
    }
}

/// One table of a settings file, which may be absent.
#[derive(Clone)]
pub(super) struct Section<'a> {
    document: &'a Document<'a>,
    path: Vec<String>,
    table: Option<&'a Table>,
}

impl<'a> Section<'a> {
    pub fn section(&self, name: &str) -> Self {
        Self {
            document: self.document,
            path: self.path_to(name),
            table: self.table.and_then(|table| table.get(name)?.as_table()),
        }
    }

    /// Whether the file has this table.
    pub fn is_present(&self) -> bool {
        self.table.is_some()
    }

    fn path_to(&self, key: &str) -> Vec<String> {
        [&self.path[..], &[key.to_owned()]].concat()
    }

    /// Makes this table known, though the file has nothing in it.
    fn mark_open(&self) {
        let any_entry = self.section("*").path_to("*");
        if self.table.is_none_or(Table::is_empty) {
            self.document.read.borrow_mut().insert(any_entry);
        }
    }

    /// Reads each table within this one.
    pub fn each<T>(&self, read: impl Fn(&Self) -> Read<T>) -> Read<BTreeMap<String, T>> {
        self.mark_open();
        let entries = self
            .table
            .into_iter()
            .flatten()
            .filter(|(_, value)| value.is_table());
        entries
            .map(|(name, _)| Ok((name.clone(), read(&self.section(name))?)))
            .collect()
    }

    /// Every key of this table that is set, as text.
    pub fn texts(&self) -> Read<BTreeMap<String, String>> {
        self.mark_open();
        let keys = self.table.into_iter().flat_map(Table::keys);
        keys.filter_map(|key| {
            self.optional_text(key)
                .map(|text| Some((key.clone(), text?)))
                .transpose()
        })
        .collect()
    }

    pub fn problem(&self, key: &str, complaint: &str) -> FileProblem {
        let key = self.path_to(key).join(".");
        FileProblem::new(self.document.file, format!("{key} {complaint}."))
    }

    /// Warns of a fault that stops the Supabase CLI, and that the emulator can work with.
    pub fn refused(&self, key: &str, complaint: &str) {
        self.warn(key, &format!("{complaint}. The Supabase CLI refuses this"));
    }

    pub fn warn(&self, key: &str, complaint: &str) {
        let warning = self.problem(key, complaint);
        self.document.warnings.borrow_mut().push(warning);
    }

    /// A key's text. An empty text and an unset variable count as absent.
    pub fn optional_text(&self, key: &str) -> Read<Option<String>> {
        let text = match (self.overriding(key), self.written(key)) {
            (Some(text), _) => self.decrypted(key, text.to_owned()),
            (None, None) => None,
            (None, Some(value)) => self.scalar(key, value)?,
        };
        Ok(text.filter(|text| !text.is_empty()))
    }

    pub fn text(&self, key: &str, default: &str) -> Read<String> {
        Ok(self
            .optional_text(key)?
            .unwrap_or_else(|| default.to_owned()))
    }

    pub fn flag(&self, key: &str, default: bool) -> Read<bool> {
        let parse = |text: &str| match text.to_ascii_lowercase().as_str() {
            "true" | "t" | "1" => Some(true),
            "false" | "f" | "0" => Some(false),
            _ => None,
        };
        Ok(self.parsed(key, "true or false", parse)?.unwrap_or(default))
    }

    /// A flag that has an older name. The newer wins, unless a variable overrides the older.
    pub fn renamed_flag(&self, key: &str, older: &str, default: bool) -> Read<bool> {
        let by_older = self.flag(older, default)?;
        let by_newer = self.flag(key, by_older)?;
        Ok(match (self.overriding(key), self.overriding(older)) {
            (None, Some(_)) => by_older,
            _ => by_newer,
        })
    }

    pub fn number<T: TryFrom<u64>>(&self, key: &str, default: T) -> Read<T> {
        let parse = |text: &str| u64::from(text.parse::<u32>().ok()?).try_into().ok();
        Ok(self
            .parsed(key, "a whole number in range", parse)?
            .unwrap_or(default))
    }

    pub fn duration(&self, key: &str) -> Read<Option<Duration>> {
        self.parsed(key, "a duration such as \"30s\" or \"24h\"", parse_duration)
    }

    pub fn size(&self, key: &str) -> Read<Option<u64>> {
        self.parsed(key, "a size such as \"50MiB\"", parse_size)
    }

    /// An array of texts, or one text with commas.
    pub fn list(&self, key: &str, default: &[&str]) -> Read<Vec<String>> {
        if let (None, Some(Value::Array(items))) = (self.overriding(key), self.written(key)) {
            return items
                .iter()
                .filter_map(|item| self.scalar(key, item).transpose())
                .collect();
        }
        Ok(match self.optional_text(key)? {
            Some(text) => text.split(',').map(|item| item.trim().to_owned()).collect(),
            None => default.iter().map(|&item| item.to_owned()).collect(),
        })
    }

    fn parsed<T>(
        &self,
        key: &str,
        wanted: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Read<Option<T>> {
        let refuse = |text: &str| self.problem(key, &format!("must be {wanted}, not {text:?}"));
        self.optional_text(key)?
            .map(|text| parse(text.trim()).ok_or_else(|| refuse(&text)))
            .transpose()
    }

    fn written(&self, key: &str) -> Option<&'a Value> {
        self.document.read.borrow_mut().insert(self.path_to(key));
        self.table?.get(key)
    }

    fn overriding(&self, key: &str) -> Option<&'a str> {
        let name = format!("SUPABASE_{}", self.path_to(key).join("_")).to_ascii_uppercase();
        (self.document.variables)
            .get(&name)
            .map(String::as_str)
            .filter(|text| !text.is_empty())
    }

    fn variable(&self, key: &str, name: &str) -> Option<String> {
        let value = self.document.variables.get(name).cloned();
        if value.is_none() {
            let complaint = format!("takes its default, because the variable {name} is not set");
            self.warn(key, &complaint);
        }
        value
    }

    fn decrypted(&self, key: &str, text: String) -> Option<String> {
        let Some(sealed) = text.strip_prefix(secret::PREFIX) else {
            return Some(text);
        };
        secret::decrypt(sealed, self.document.variables)
            .inspect_err(|why| self.refused(key, &format!("takes its default, because {why}")))
            .ok()
    }

    fn scalar(&self, key: &str, value: &Value) -> Read<Option<String>> {
        Ok(match value {
            Value::String(text) => match text
                .strip_prefix("env(")
                .and_then(|rest| rest.strip_suffix(')'))
            {
                Some(name) => self.variable(key, name),
                None => Some(text.clone()),
            }
            .and_then(|text| self.decrypted(key, text)),
            Value::Integer(number) => Some(number.to_string()),
            Value::Float(number) => Some(number.to_string()),
            Value::Boolean(flag) => Some(flag.to_string()),
            _ => return Err(self.problem(key, "must be a single value")),
        })
    }
}

/// Splits `1.5h30m` into 1.5 and `h30m`.
fn leading_number(text: &str) -> Option<(f64, &str)> {
    let end = text.find(|character: char| !character.is_ascii_digit() && character != '.');
    let (number, rest) = text.split_at(end.unwrap_or(text.len()));
    Some((number.parse().ok()?, rest))
}

/// Go's notation and range: `1h30m`, `500ms`, `0`, up to 292 years.
pub fn parse_duration(mut text: &str) -> Option<Duration> {
    const UNITS: [(&str, f64); 6] = [
        ("ns", 1e-9),
        ("us", 1e-6),
        ("ms", 1e-3),
        ("s", 1.0),
        ("m", 60.0),
        ("h", 3600.0),
    ];
    let mut seconds = 0.0;
    while !text.is_empty() && text != "0" {
        let (number, rest) = leading_number(text)?;
        let (unit, length) = UNITS.iter().find(|(unit, _)| rest.starts_with(unit))?;
        seconds += number * length;
        text = &rest[unit.len()..];
    }
    Duration::try_from_secs_f64(seconds)
        .ok()
        .filter(|duration| i64::try_from(duration.as_nanos()).is_ok())
}

/// Docker's notation, in which `5MB` and `5MiB` are both powers of 1024.
fn parse_size(text: &str) -> Option<u64> {
    let (number, unit) = leading_number(text)?;
    let unit = unit.trim().to_ascii_lowercase();
    let unit = unit
        .strip_suffix("ib")
        .or(unit.strip_suffix('b'))
        .unwrap_or(&unit);
    let power = ["", "k", "m", "g", "t"]
        .iter()
        .position(|known| *known == unit)?;
    Some((number * (1u64 << (10 * power)) as f64) as u64)
}
