//! Changes of case, as ICU makes them.

use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategoryGroup as Group, WordBreak};

use super::category;
use crate::memory;
use crate::registry::Registry;

pub(super) fn register(r: &mut Registry) {
    r.scalar("lower(text) -> text", |_, a| {
        Ok(a[0].text()?.to_lowercase().into())
    });
    r.scalar("upper(text) -> text", |_, a| {
        Ok(a[0].text()?.to_uppercase().into())
    });
    r.scalar("initcap(text) -> text", |_, a| {
        /// The lists of characters and of words take this much for each byte.
        const WORKING_BYTES: usize = 32;
        memory::require(a[0].text()?.len() * WORKING_BYTES)?;
        Ok(capitalize(a[0].text()?).into())
    });
}

/// Whether Unicode's word rules keep `own` in the word of the character before it.
fn joins([earlier, before, own, after]: [WordBreak; 4]) -> bool {
    use WordBreak as W;
    let is_letter = |kind| matches!(kind, W::ALetter | W::HebrewLetter);
    let is_in_word = |kind| is_letter(kind) || matches!(kind, W::Numeric | W::ExtendNumLet);
    // As in `o'neil` and `3.5kg`.
    let bridges = |left, middle, right| match (left, right) {
        (W::Numeric, W::Numeric) => matches!(middle, W::MidNum | W::MidNumLet | W::SingleQuote),
        _ => {
            is_letter(left)
                && is_letter(right)
                && matches!(middle, W::MidLetter | W::MidNumLet | W::SingleQuote)
        }
    };
    (is_in_word(before) && is_in_word(own))
        || bridges(before, own, after)
        || bridges(earlier, before, own)
}

/// The byte at which each word starts. Anything else is a word of one character, and its marks.
fn word_starts(text: &str) -> Vec<usize> {
    let kinds = text
        .char_indices()
        .map(|(at, c)| (at, CodePointMapData::<WordBreak>::new().get(c)));
    let is_mark = |kind| matches!(kind, WordBreak::Extend | WordBreak::Format | WordBreak::ZWJ);
    let bases: Vec<_> = kinds
        .filter(|(at, kind)| *at == 0 || !is_mark(*kind))
        .collect();
    let kind = |index: usize| bases.get(index).map_or(WordBreak::Other, |base| base.1);
    let starts = (0..bases.len())
        .filter(|at| !joins([at.wrapping_sub(2), at.wrapping_sub(1), *at, at + 1].map(kind)));
    starts.map(|at| bases[at].0).collect()
}

fn write_title_case(c: char, out: &mut String) {
    let mut upper = c.to_uppercase();
    match "ǄǇǊǱ"
        .chars()
        .position(|digraph| upper.clone().eq([digraph]))
    {
        Some(at) => out.extend("ǅǈǋǲ".chars().nth(at)),
        // Georgian has capitals, but starts no word with one.
        None if ('ა'..='ჿ').contains(&c) => out.push(c),
        None => {
            out.extend(upper.next());
            out.extend(upper.flat_map(char::to_lowercase));
        }
    }
}

fn capitalize(text: &str) -> String {
    let may_start = Group::Letter.union(Group::Number).union(Group::Symbol);
    let (starts, mut out) = (word_starts(text), String::with_capacity(text.len()));
    for (index, start) in starts.iter().enumerate() {
        let word = &text[*start..starts.get(index + 1).copied().unwrap_or(text.len())];
        let (before, rest) = word.split_at(
            word.find(|c| may_start.contains(category(c)))
                .unwrap_or(word.len()),
        );
        out.push_str(before);
        if let Some(first) = rest.chars().next() {
            write_title_case(first, &mut out);
            out.extend(rest.to_lowercase().chars().skip(first.to_lowercase().len()));
        }
    }
    out
}
