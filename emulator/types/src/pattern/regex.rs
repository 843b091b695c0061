//! Compiles and runs regular expressions, with Postgres's choice among matches.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use fancy_regex::{Regex, RegexBuilder};

use regex_automata::nfa::thompson::{self, pikevm::PikeVM};
use regex_automata::{Anchored, Input, MatchKind};

use super::translate::{invalid, translate};
use crate::{Env, Error, Result, bail};

/// A search that backtracks more often than this fails instead of running away.
const BACKTRACK_LIMIT: usize = 10_000_000;
const COMPILED_SIZE_LIMIT: usize = 64 << 20;
const CACHED_PATTERNS: usize = 64;

/// The letters of a `flags` argument.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Flags {
    pub global: bool,
    pub ignores_case: bool,
    /// `.` and `[^x]` do not match a newline.
    pub stops_at_newline: bool,
    /// `^` and `$` match at each line.
    pub anchors_at_newline: bool,
    pub expanded: bool,
    pub literal: bool,
}

impl Flags {
    /// These flags, changed by `letters`.
    pub fn with(mut self, letters: &str) -> Result<Flags> {
        for letter in letters.chars() {
            match letter {
                'g' => self.global = true,
                'i' | 'c' => self.ignores_case = letter == 'i',
                'x' | 't' => self.expanded = letter == 'x',
                'q' => self.literal = true,
                'n' | 'm' | 'p' | 'w' | 's' => {
                    self.stops_at_newline = matches!(letter, 'n' | 'm' | 'p');
                    self.anchors_at_newline = matches!(letter, 'n' | 'm' | 'w');
                }
                'b' | 'e' => {
                    return Err(Error::unsupported(format!(
                        "regular expression option \"{letter}\""
                    )));
                }
                _ => bail!(
                    INVALID_PARAMETER_VALUE,
                    "invalid regular expression option: \"{letter}\""
                ),
            }
        }
        Ok(self)
    }
}

/// The bytes of a whole match, and then of each group.
pub(crate) type Groups = Vec<Option<Range<usize>>>;

/// A compiled pattern.
pub(crate) struct Pattern {
    key: (String, Flags, bool),
    /// Tries choices in order, which is quick and says whether there is a match.
    plain: Regex,
    preference: Option<Preference>,
}

/// Postgres takes the longest match, or the shortest, and not the first that it comes to.
/// With look-around or back references, which no automaton runs, the first has to do.
struct Preference {
    shortest: bool,
    /// Follows all choices at once, to find where the match ends.
    automaton: PikeVM,
    /// Finds the groups of a match that reaches the end of the text.
    to_end: Regex,
}

thread_local! {
    /// Recent patterns, the latest first.
    static CACHE: RefCell<Vec<Rc<Pattern>>> = const { RefCell::new(Vec::new()) };
}

fn too_complex(_: fancy_regex::Error) -> Error {
    invalid("regular expression is too complex")
}

fn build(source: &str) -> Result<Regex> {
    let mut builder = RegexBuilder::new(source);
    builder
        .backtrack_limit(BACKTRACK_LIMIT)
        .delegate_size_limit(COMPILED_SIZE_LIMIT);
    builder.build().map_err(too_complex)
}

fn groups(regex: &Regex, text: &str, from: usize) -> Result<Option<Groups>> {
    let captures = regex.captures_from_pos(text, from).map_err(too_complex)?;
    Ok(captures.map(|captures| {
        captures
            .iter()
            .map(|group| group.map(|group| group.range()))
            .collect()
    }))
}

impl Pattern {
    /// Compiles `pattern` for use on `text`, or finds it among recent ones.
    pub fn compile(pattern: &str, flags: Flags, text: &str) -> Result<Rc<Pattern>> {
        let ascii = text.is_ascii();
        CACHE.with_borrow_mut(|cache| {
            match cache.iter().position(|cached| {
                (&*cached.key.0, cached.key.1, cached.key.2) == (pattern, flags, ascii)
            }) {
                Some(at) => cache[..=at].rotate_right(1),
                None => cache.insert(0, Rc::new(Pattern::new(pattern, flags, ascii)?)),
            }
            cache.truncate(CACHED_PATTERNS);
            Ok(cache[0].clone())
        })
    }

    fn new(pattern: &str, flags: Flags, ascii: bool) -> Result<Pattern> {
        let translation = translate(pattern, flags, ascii)?;
        let source = &translation.source;
        let mut builder = PikeVM::builder();
        builder.configure(PikeVM::config().match_kind(MatchKind::All));
        builder.thompson(thompson::Config::new().nfa_size_limit(Some(COMPILED_SIZE_LIMIT)));
        let preference = match translation
            .has_choices
            .then(|| builder.build(source).ok())
            .flatten()
        {
            Some(automaton) => Some(Preference {
                shortest: translation.prefers_shortest,
                automaton,
                to_end: build(&format!("{source}\\z"))?,
            }),
            None => None,
        };
        Ok(Pattern {
            key: (pattern.to_owned(), flags, ascii),
            plain: build(source)?,
            preference,
        })
    }

    pub fn is_match(&self, text: &str) -> Result<bool> {
        self.plain.is_match(text).map_err(too_complex)
    }

    /// The first match that starts at byte `from` or later.
    pub fn find(&self, text: &str, from: usize) -> Result<Option<Groups>> {
        let first = groups(&self.plain, text, from)?;
        let Some((
            Preference {
                shortest,
                automaton,
                to_end,
            },
            span,
        )) = self.preference.as_ref().zip(first.as_ref().map(whole))
        else {
            return Ok(first);
        };
        let input = Input::new(text)
            .range(span.start..)
            .anchored(Anchored::Yes)
            .earliest(*shortest);
        let preferred = automaton.find(&mut automaton.create_cache(), input);
        Ok(
            match preferred.filter(|preferred| preferred.end() != span.end) {
                Some(preferred) => groups(to_end, &text[..preferred.end()], span.start)?.or(first),
                None => first,
            },
        )
    }

    /// Up to `limit` matches that do not overlap, from byte `from` on.
    pub fn find_all(
        &self,
        text: &str,
        mut from: usize,
        limit: usize,
        env: &dyn Env,
    ) -> Result<Vec<Groups>> {
        let mut matches = Vec::new();
        while matches.len() < limit && from <= text.len() {
            env.check_interrupt()?;
            let Some(found) = self.find(text, from)? else {
                break;
            };
            let span = whole(&found);
            from = span.end
                + if span.is_empty() {
                    text[span.end..].chars().next().map_or(1, char::len_utf8)
                } else {
                    0
                };
            matches.push(found);
        }
        Ok(matches)
    }
}

/// The bytes of the whole match.
pub(super) fn whole(groups: &Groups) -> Range<usize> {
    groups.first().cloned().flatten().unwrap_or_default()
}
