//! Warning of the keys in a settings file that nothing has read.

use std::collections::BTreeSet;

use toml::{Table, Value};

use crate::FileProblem;

/// The CLI's keys that the emulator has no use for.
pub(super) const OF_THE_CLI: &str = include_str!("unread.txt");

/// How many letters a key may differ by from the one that it is taken for.
const LARGEST_TYPO: usize = 3;

/// A key that is known, and what it may hold without a warning.
struct Known<'a> {
    path: Vec<&'a str>,
    quiet_values: &'a str,
}

struct Search<'a> {
    file: &'a str,
    known: Vec<Known<'a>>,
    without_effect: Vec<String>,
    warnings: Vec<FileProblem>,
}

/// `read` has the paths that were asked for, and `listed` is in the form of [`OF_THE_CLI`].
pub(super) fn warnings(
    file: &str,
    root: &Table,
    read: &BTreeSet<Vec<String>>,
    listed: &str,
) -> Vec<FileProblem> {
    if root.is_empty() {
        return Vec::new();
    }
    let read = read.iter().map(|path| Known {
        path: path.iter().map(String::as_str).collect(),
        quiet_values: "any",
    });
    let lines = listed.lines().filter(|line| !line.starts_with('#'));
    let mut search = Search {
        file,
        known: read.chain(lines.filter_map(Known::parse)).collect(),
        without_effect: Vec::new(),
        warnings: Vec::new(),
    };
    search.visit(root, &mut Vec::new(), false);
    if let keys @ [_, rest @ ..] = &search.without_effect[..] {
        let verb = if rest.is_empty() { "has" } else { "have" };
        let message = format!("{} {verb} no effect in the emulator.", keys.join(", "));
        search.warnings.push(FileProblem::new(file, message));
    }
    search.warnings
}

impl<'a> Known<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (table, rest) = line.split_once(' ')?;
        let (key, quiet_values) = rest.split_once(' ').unwrap_or((rest, ""));
        let tables = table.split('.').filter(|name| !name.is_empty());
        Some(Self {
            path: tables.chain([key]).collect(),
            quiet_values,
        })
    }

    fn starts_with(&self, path: &[&str]) -> bool {
        let mut pairs = self.path.iter().zip(path);
        self.path.len() >= path.len() && pairs.all(|(own, name)| own == name || *own == "*")
    }

    fn is_quiet_at(&self, value: &Value) -> bool {
        let text = match value {
            Value::String(text) if !text.is_empty() => format!("{text:?}"),
            Value::Integer(number) => number.to_string(),
            Value::Boolean(true) => "true".into(),
            Value::String(_) | Value::Boolean(false) => return true,
            Value::Table(table) if table.is_empty() => return true,
            _ => "any".into(),
        };
        (self.quiet_values.split(' ')).any(|quiet| quiet == "any" || quiet == text)
    }
}

impl<'a> Search<'a> {
    /// What a table that is turned off says has no effect on Supabase either.
    fn visit(&mut self, table: &'a Table, path: &mut Vec<&'a str>, is_off: bool) {
        let is_off = is_off || table.get("enabled") == Some(&Value::Boolean(false));
        for (name, value) in table {
            path.push(name);
            let matches = || self.known.iter().filter(|key| key.starts_with(path));
            let exact = matches().find(|key| key.path.len() == path.len());
            match (exact, matches().next(), value) {
                (Some(key), ..) if is_off || key.is_quiet_at(value) => {}
                (Some(_), ..) => self.without_effect.push(path.join(".")),
                (None, Some(_), Value::Table(inner)) => self.visit(inner, path, is_off),
                (None, Some(_), _) => self.warn(path, "is passed over: it must be a table."),
                (None, None, _) => {
                    let nearest = self.nearest(path);
                    let hint = nearest.map_or(String::new(), |it| format!(" Did you mean {it}?"));
                    self.warn(path, &format!("is not a known key.{hint}"));
                }
            }
            path.pop();
        }
    }

    fn warn(&mut self, path: &[&str], complaint: &str) {
        let message = format!("{} {complaint}", path.join("."));
        self.warnings.push(FileProblem::new(self.file, message));
    }

    /// The key of the same table that is spelt most alike, or else one of this name elsewhere.
    fn nearest(&self, path: &[&str]) -> Option<String> {
        let (name, table) = path.split_last()?;
        let beside = self.known.iter().filter(|key| key.starts_with(table));
        let (distance, alike) = beside
            .filter_map(|key| key.path.get(table.len()))
            .map(|other| (strsim::osa_distance(&name.to_lowercase(), other), other))
            .min()?;
        if distance <= LARGEST_TYPO.min(name.len() / 2) {
            return Some([table, &[alike]].concat().join("."));
        }
        let shared = |key: &&Known| key.path.iter().zip(table).filter(|(a, b)| a == b).count();
        let elsewhere = self.known.iter().rev();
        let elsewhere = elsewhere.filter(|key| key.path.last() == Some(name));
        Some(elsewhere.max_by_key(shared)?.path.join("."))
    }
}
