//! The unaccent extension.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::registry::Registry;

/// Each character that changes, and what it becomes.
static SPELLINGS: LazyLock<HashMap<char, &str>> = LazyLock::new(|| {
    let rules = include_str!("unaccent.txt")
        .lines()
        .filter_map(|line| line.split_once('\t'));
    rules
        .flat_map(|(from, to)| from.chars().map(move |c| (c, to)))
        .collect()
});

pub(crate) fn without_accents(text: &str) -> String {
    let mut out = String::new();
    for c in text.chars() {
        match (!c.is_ascii()).then(|| SPELLINGS.get(&c)).flatten() {
            Some(spelling) => out.push_str(spelling),
            None => out.push(c),
        }
    }
    out
}

pub(super) fn register(r: &mut Registry) {
    r.scalar(
        "unaccent(text) -> text; unaccent(regdictionary, text) -> text",
        |_, a| Ok(without_accents(a[a.len() - 1].text()?).into()),
    )
    .stable();
}
