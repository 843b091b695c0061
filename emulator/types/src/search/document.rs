//! `tsvector`: the lexemes of a document, and where each occurs.

use std::collections::BTreeMap;
use std::fmt;

use crate::memory;
use crate::{Result, bail, error};

/// Later positions all count as this one.
pub(super) const MAX_POSITION: usize = 16_383;
const MAX_OCCURRENCES: usize = 255;

/// The weight of an occurrence: 0 for D, the default, to 3 for A.
pub(super) type Weight = u8;

pub(super) fn weight_of(letter: char) -> Option<Weight> {
    "DCBA"
        .find(letter.to_ascii_uppercase())
        .map(|at| at as Weight)
}

pub(super) fn weight_letter(weight: Weight) -> char {
    char::from(b'D' - weight)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Occurrence {
    pub position: u16,
    pub weight: Weight,
}

impl Occurrence {
    pub fn new(position: usize, weight: Weight) -> Occurrence {
        Occurrence {
            position: position.min(MAX_POSITION) as u16,
            weight,
        }
    }
}

/// A document as full-text search sees it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TsVector {
    /// Occurrences are in order. A stripped lexeme has none.
    pub(super) lexemes: BTreeMap<String, Vec<Occurrence>>,
}

impl TsVector {
    /// Adds a lexeme. Of two occurrences at one position, the heavier stays.
    pub(super) fn add(
        &mut self,
        lexeme: String,
        occurrences: impl IntoIterator<Item = Occurrence>,
    ) {
        let own = self.lexemes.entry(lexeme).or_default();
        for new in occurrences {
            match own.binary_search_by_key(&new.position, |own| own.position) {
                Ok(at) => own[at] = own[at].max(new),
                Err(at) if own.len() < MAX_OCCURRENCES => own.insert(at, new),
                Err(_) => {}
            }
        }
    }

    /// Adds the lexemes of a text, whose first word is at `start`.
    pub(super) fn add_text(&mut self, lexemes: Vec<Option<String>>, start: usize) {
        for (position, lexeme) in (start..).zip(lexemes).take_while(|_| memory::has_room(0)) {
            lexeme
                .into_iter()
                .for_each(|lexeme| self.add(lexeme, [Occurrence::new(position, 0)]));
        }
    }

    /// Its lexemes.
    pub(crate) fn words(&self) -> impl Iterator<Item = &str> {
        self.lexemes.keys().map(String::as_str)
    }

    /// About the bytes of its text.
    pub(crate) fn size(&self) -> usize {
        let size =
            |(lexeme, occurrences): (&String, &Vec<_>)| lexeme.len() + 3 + 4 * occurrences.len();
        self.lexemes.iter().map(size).sum()
    }

    pub(super) fn last_position(&self) -> usize {
        self.lexemes
            .values()
            .flatten()
            .map(|occurrence| occurrence.position.into())
            .max()
            .unwrap_or(0)
    }

    /// Reads `'fat':2A,4 cat`.
    pub(crate) fn parse(text: &str) -> Result<TsVector> {
        let invalid = || error!(SYNTAX_ERROR, "syntax error in tsvector: \"{text}\"");
        let (mut document, mut rest) = (TsVector::default(), text.trim_start());
        let mut occurrences = Vec::new();
        while !rest.is_empty() {
            let lexeme = read_lexeme(&mut rest, ":").ok_or_else(invalid)?;
            memory::require(0)?;
            if let Some(list) = rest.strip_prefix(':') {
                let end = list.find(char::is_whitespace).unwrap_or(list.len());
                rest = &list[end..];
                for item in list[..end].split([',']) {
                    if let Ok(position @ 1..) = item.parse()
                        && !item.starts_with('+')
                    {
                        occurrences.push(Occurrence::new(position, 0));
                        continue;
                    }
                    let (digits, letter) = item.split_at(
                        item.find(|c: char| !c.is_ascii_digit())
                            .unwrap_or(item.len()),
                    );
                    // Digits after a weight, and a weight after D, pass unnoticed.
                    let marks = letter.chars().filter(|c| !c.is_ascii_digit());
                    let marks: String = marks.map(|c| if c == '*' { 'A' } else { c }).collect();
                    let weight = match marks.trim_start_matches(['d', 'D']) {
                        "" => Some(0),
                        mark => mark.parse().ok().and_then(weight_of),
                    };
                    match digits.parse().ok().zip(weight).ok_or_else(invalid)? {
                        (0, _) => {
                            bail!(SYNTAX_ERROR, "wrong position info in tsvector: \"{text}\"")
                        }
                        (position, weight) => occurrences.push(Occurrence::new(position, weight)),
                    }
                }
            }
            document.add(lexeme, occurrences.drain(..));
            rest = rest.trim_start();
        }
        Ok(document)
    }
}

/// Reads a lexeme in quotes, or one that runs to a space or one of `ends`.
pub(super) fn read_lexeme(rest: &mut &str, ends: &str) -> Option<String> {
    let quoted = rest.starts_with('\'');
    let inside = &rest[usize::from(quoted)..];
    let plain = inside
        .bytes()
        .position(|it| !quoted || it == b'\'' || it == b'\\');
    let (lexeme, unread) = inside.split_at(plain.unwrap_or(0));
    let (mut lexeme, mut chars) = (lexeme.to_owned(), unread.chars());
    let ends_here = |rest: &str| {
        rest.chars()
            .next()
            .is_none_or(|c| c.is_whitespace() || ends.contains(c))
    };
    while quoted || lexeme.is_empty() || !ends_here(chars.as_str()) {
        match chars.next()? {
            '\\' => lexeme.push(chars.next()?),
            '\'' if quoted && chars.as_str().starts_with('\'') => lexeme.extend(chars.next()),
            '\'' if quoted => break,
            other => lexeme.push(other),
        }
    }
    *rest = chars.as_str();
    (!lexeme.is_empty()).then_some(lexeme)
}

pub(super) fn write_lexeme(lexeme: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    if !lexeme.contains(['\\', '\'']) {
        return ["'", lexeme, "'"]
            .into_iter()
            .try_for_each(|it| f.write_str(it));
    }
    write!(f, "'{}'", lexeme.replace('\\', "\\\\").replace('\'', "''"))
}

impl fmt::Display for TsVector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, (lexeme, occurrences)) in self.lexemes.iter().enumerate() {
            f.write_str(if at > 0 { " " } else { "" })?;
            write_lexeme(lexeme, f)?;
            for (at, occurrence) in occurrences.iter().enumerate() {
                write!(
                    f,
                    "{}{}",
                    if at > 0 { ',' } else { ':' },
                    occurrence.position
                )?;
                if occurrence.weight > 0 {
                    write!(f, "{}", weight_letter(occurrence.weight))?;
                }
            }
        }
        Ok(())
    }
}
