//! Regular expressions, with Postgres's choice among matches.
//!
//! Libraries take the first match that they come to. Postgres takes the longest or the shortest,
//! and applies that rule again to each group, so the matcher is our own: `syntax` reads a pattern,
//! an `automaton` finds the match, and `groups` shares it out.

mod automaton;
mod groups;
mod set;
mod syntax;

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use self::automaton::{Automaton, Subject};
use self::groups::{Part, Sharing};
use self::syntax::Preference;
use crate::memory;
use crate::{Env, Error, Result, bail, error};

const CACHED_PATTERNS: usize = 64;
const MAX_STATES_IN_ALL: usize = 5_000_000;

fn invalid(problem: &str) -> Error {
    error!(
        INVALID_REGULAR_EXPRESSION,
        "invalid regular expression: {problem}"
    )
}

fn too_complex() -> Error {
    invalid("regular expression is too complex")
}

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
    key: (String, Flags),
    root: Part,
    groups: usize,
    ignores_case: bool,
}

thread_local! {
    /// Recent patterns, the latest first.
    static CACHE: RefCell<Vec<Rc<Pattern>>> = const { RefCell::new(Vec::new()) };
}

impl Pattern {
    /// Compiles `pattern`, or finds it among recent ones.
    pub fn compile(pattern: &str, flags: Flags) -> Result<Rc<Pattern>> {
        let is_same = |cached: &Rc<Pattern>| (&*cached.key.0, cached.key.1) == (pattern, flags);
        CACHE.with_borrow_mut(|cache| {
            match cache.iter().position(is_same) {
                Some(at) => cache[..=at].rotate_right(1),
                None => cache.insert(0, Rc::new(Pattern::new(pattern, flags)?)),
            }
            cache.truncate(CACHED_PATTERNS);
            Ok(cache[0].clone())
        })
    }

    fn new(pattern: &str, flags: Flags) -> Result<Pattern> {
        /// About what the tree takes for each byte, before its size is checked.
        const WORKING_BYTES: usize = 256;
        memory::require(pattern.len() * WORKING_BYTES)?;
        let tree = syntax::parse(pattern, flags)?;
        // Each part of a pattern with groups may get an automaton for all that follows it.
        if tree.groups > 0
            && Automaton::new(&tree.root, false)?.size().max(pattern.len()) * tree.joints
                > MAX_STATES_IN_ALL
        {
            return Err(too_complex());
        }
        Ok(Pattern {
            key: (pattern.to_owned(), flags),
            root: Part::new(&tree.root),
            groups: tree.groups,
            ignores_case: tree.ignores_case,
        })
    }

    pub fn is_match(&self, text: &str, env: &dyn Env) -> Result<bool> {
        if self.root.traits.has_back_references {
            return Ok(self.find(text, 0, env)?.is_some());
        }
        let found = self
            .root
            .automaton()?
            .search(Subject { text, env }, 0, None)?;
        Ok(found.is_some())
    }

    /// The first match that starts at byte `from` or later.
    pub fn find(&self, text: &str, mut from: usize, env: &dyn Env) -> Result<Option<Groups>> {
        let (subject, traits) = (Subject { text, env }, self.root.traits);
        let preference = traits.preference.or(Some(Preference::Longest));
        while from <= text.len()
            && let Some(found) = self.root.automaton()?.search(subject, from, preference)?
        {
            // The automaton does not check back references, so any of its matches may be the one.
            let ends = match traits.has_back_references {
                true => self.root.ends(subject, found.start..text.len())?,
                false => vec![found.end],
            };
            for &end in ends.iter().rev() {
                let mut sharing = Sharing {
                    subject,
                    ignores_case: self.ignores_case,
                    groups: vec![None; 1 + self.groups],
                };
                if sharing.share(&self.root, found.start..end)? {
                    sharing.groups[0] = Some(found.start..end);
                    return Ok(Some(sharing.groups));
                }
            }
            from = found.start + text[found.start..].chars().next().map_or(1, char::len_utf8);
            // After a failed empty candidate at the last character, Postgres does not try the end.
            if from == text.len() && ends.contains(&found.start) {
                break;
            }
        }
        Ok(None)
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
            let Some(found) = self.find(text, from, env)? else {
                break;
            };
            let span = whole(&found);
            from = span.end
                + if span.is_empty() {
                    text[span.end..].chars().next().map_or(1, char::len_utf8)
                } else {
                    0
                };
            memory::push(&mut matches, found)?;
        }
        Ok(matches)
    }
}

/// The bytes of the whole match.
pub(super) fn whole(groups: &Groups) -> Range<usize> {
    groups.first().cloned().flatten().unwrap_or_default()
}
