//! `ts_headline`: an excerpt of a text with the query's words marked.

use std::cmp::Reverse;
use std::iter::once;
use std::ops::Range;

use super::document::{Occurrence, TsVector};
use super::language::Language;
use super::query::{Node, TsQuery};
use super::tokens::{Kind, Token, tokenize};
use crate::memory;
use crate::{Result, Type, bail, integer, parse_bool};

pub(super) struct Options {
    start: String,
    stop: String,
    delimiter: String,
    max_words: usize,
    min_words: usize,
    short_word: usize,
    max_fragments: usize,
    highlight_all: bool,
}

impl Options {
    /// Reads `MaxWords=10, StartSel="<em>"`.
    pub fn parse(text: &str) -> Result<Options> {
        let mut options = Options {
            start: "<b>".into(),
            stop: "</b>".into(),
            delimiter: " ... ".into(),
            max_words: 35,
            min_words: 15,
            short_word: 3,
            max_fragments: 0,
            highlight_all: false,
        };
        let is_separator = |c: char| c == ',' || c.is_whitespace();
        let mut rest = text.trim_start_matches(is_separator);
        while !rest.is_empty() {
            let setting = rest.split_once('=').and_then(|(name, value)| {
                let value = value.trim_start();
                let parts = match value.chars().next()? {
                    quote @ ('"' | '\'') => value[1..].split_once(quote)?,
                    _ => value.split_once(is_separator).unwrap_or((value, "")),
                };
                Some((name.trim_end(), parts))
            });
            let Some((name, (value, after))) = setting else {
                bail!(SYNTAX_ERROR, "invalid parameter list format: \"{text}\"");
            };
            options.set(name, value)?;
            rest = after.trim_start_matches(is_separator);
        }
        match options {
            _ if options.highlight_all => Ok(options),
            _ if options.min_words >= options.max_words => bail!(
                INVALID_PARAMETER_VALUE,
                "MinWords should be less than MaxWords"
            ),
            Options { min_words: 0, .. } => {
                bail!(INVALID_PARAMETER_VALUE, "MinWords should be positive")
            }
            _ => Ok(options),
        }
    }

    fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let count = || integer::parse(value, Type::INT4).map(|count| count.max(0) as usize);
        match name.to_ascii_lowercase().as_str() {
            "startsel" => self.start = value.into(),
            "stopsel" => self.stop = value.into(),
            "fragmentdelimiter" => self.delimiter = value.into(),
            "maxwords" => self.max_words = count()?,
            "minwords" => self.min_words = count()?,
            "shortword" => self.short_word = count()?,
            "maxfragments" => self.max_fragments = count()?,
            "highlightall" => self.highlight_all = parse_bool(value) == Some(true),
            _ => bail!(
                INVALID_PARAMETER_VALUE,
                "unrecognized headline parameter: \"{name}\""
            ),
        }
        Ok(())
    }
}

/// A token of the text.
struct Piece<'a> {
    token: Token<'a>,
    /// The query has its lexeme.
    is_hit: bool,
    /// Postgres lists a word again for each further term that it matches. Such a repeat is not
    /// shown and is no hit, but it counts as a word.
    is_repeat: bool,
    is_word: bool,
    /// An excerpt should not start or end here.
    is_bad_end: bool,
}

/// A part of a cover, with the counts by which it is chosen.
struct Fragment {
    span: Range<usize>,
    hits: usize,
    words: usize,
}

struct Text<'a> {
    pieces: Vec<Piece<'a>>,
    options: &'a Options,
}

pub(super) fn headline(
    language: &Language,
    text: &str,
    query: &TsQuery,
    options: &Options,
) -> String {
    let terms = query
        .0
        .as_ref()
        .map(|node| node.terms())
        .unwrap_or_default();
    // `places` has the pieces at each position.
    let (mut pieces, mut places, mut document) =
        (Vec::new(), Vec::from_iter(once(0..0)), TsVector::default());
    for token in tokenize(text) {
        if !memory::has_room(size_of_val(&pieces[..])) {
            return String::new();
        }
        let lexeme = language.lexeme(&token);
        let word = lexeme.clone().flatten().unwrap_or_default();
        let matches = terms.iter().filter(|term| term.matches(&word)).count();
        let copies = pieces.len()..pieces.len() + matches.max(1);
        places.extend(lexeme.map(|_| copies.clone()));
        let is_word = !token.is_compound && !matches!(token.kind, Kind::Blank | Kind::Tag);
        let is_weak = !is_word
            || matches!(token.kind, Kind::Number | Kind::Markup)
            || token.text.len() <= options.short_word;
        pieces.extend((0..copies.len()).map(|copy| {
            let is_hit = matches > 0 && copy == 0;
            Piece {
                token,
                is_hit,
                is_repeat: copy > 0,
                is_word,
                is_bad_end: is_weak && !is_hit,
            }
        }));
        if matches > 0 {
            document.add(word, [Occurrence::new(places.len() - 1, 0)]);
        }
    }
    // Plain text has no weights, so those that the query asks for are left aside.
    let stretches = query
        .0
        .as_ref()
        .map(|node| covers(&document, &node.unweighted()));
    let covers: Vec<_> = (stretches.into_iter().flatten())
        .map(|(first, last)| places[first].start..places[last].end)
        .collect();
    let text = Text { pieces, options };
    let mut excerpts = match options.max_fragments {
        0 if options.highlight_all => Vec::from_iter(once(0..text.pieces.len())),
        0 => text.best_excerpt(&covers).into_iter().collect(),
        _ => text.fragments(&covers),
    };
    if excerpts.is_empty() {
        excerpts.push(0..text.after_words(0, options.min_words));
    }
    text.write(&excerpts)
}

/// The first and last positions of each short stretch that satisfies the query.
fn covers(document: &TsVector, query: &Node) -> Vec<(usize, usize)> {
    let (lists, hits) = (
        document.requirements(query).unwrap_or_default(),
        document.hits(query),
    );
    let (mut covers, mut from) = (Vec::new(), 0);
    loop {
        let ends = lists
            .iter()
            .map(|list| list.ends.range(from..).next().copied());
        let Some(last) = ends
            .collect::<Option<Vec<_>>>()
            .and_then(|ends| ends.into_iter().max())
        else {
            return covers;
        };
        let starts = lists.iter().filter_map(|list| {
            Some(
                list.ends
                    .range(..=last + list.width)
                    .next_back()?
                    .saturating_sub(list.width),
            )
        });
        let first = starts.min().unwrap_or(0).max(from);
        let (mut stretch, mut positions) = (TsVector::default(), Vec::new());
        for (occurrence, lexeme) in
            &hits[hits.partition_point(|hit| usize::from(hit.0.position) < first)..]
        {
            if usize::from(occurrence.position) > last {
                break;
            }
            stretch.add((*lexeme).to_owned(), [*occurrence]);
            positions.push(usize::from(occurrence.position));
        }
        if stretch.satisfies(query) {
            covers.extend(positions.first().copied().zip(positions.last().copied()));
        }
        from = first + 1;
    }
}

impl Text<'_> {
    fn words(&self, span: &Range<usize>) -> usize {
        self.pieces[span.clone()]
            .iter()
            .filter(|piece| piece.is_word)
            .count()
    }

    fn hits(&self, span: &Range<usize>) -> usize {
        self.pieces[span.clone()]
            .iter()
            .filter(|piece| piece.is_hit)
            .count()
    }

    /// The end of `count` words from `start`, or of the text.
    fn after_words(&self, start: usize, count: usize) -> usize {
        let mut words = (start..self.pieces.len()).filter(|at| self.pieces[*at].is_word);
        count.checked_sub(1).map_or(start, |n| {
            words.nth(n).map_or(self.pieces.len(), |at| at + 1)
        })
    }

    /// Stretches or cuts a cover to between the least and most words, ending on a good word.
    fn excerpt(&self, cover: &Range<usize>) -> Range<usize> {
        let Options {
            min_words,
            max_words,
            ..
        } = *self.options;
        let mut span = cover.start..self.after_words(cover.start, max_words).min(cover.end);
        if self.words(&span) >= max_words {
            // Postgres starts to cut at the piece after the span, and counts that one off too.
            let (mut words, mut at) = (max_words, span.end.min(cover.end - 1));
            while words > min_words && self.pieces[at].is_bad_end && at > span.start {
                words -= usize::from(self.pieces[at].is_word);
                span.end = at;
                at -= 1;
            }
            return span;
        }
        let done = |span: &Range<usize>, edge: usize| {
            let words = self.words(span);
            words >= max_words || (words >= min_words && !self.pieces[edge].is_bad_end)
        };
        while span.end < self.pieces.len() && !done(&span, span.end - 1) {
            span.end += 1;
        }
        if self.words(&span) < min_words {
            while span.start > 0 && !done(&span, span.start) {
                span.start -= 1;
            }
        }
        span
    }

    fn best_excerpt(&self, covers: &[Range<usize>]) -> Option<Range<usize>> {
        let excerpts = covers
            .iter()
            .rev()
            .map(|cover| (self.excerpt(cover), cover));
        let best = excerpts.max_by_key(|(span, cover)| {
            (
                span.end >= cover.end,
                self.hits(span),
                !self.pieces[span.end - 1].is_bad_end,
            )
        });
        best.map(|(span, _)| span)
    }

    /// Cuts a cover into parts of no more than the most words, which start and end at hits.
    fn cut(&self, cover: &Range<usize>, out: &mut Vec<Fragment>) {
        let is_hit = |at: &usize| self.pieces[*at].is_hit;
        let mut from = cover.start;
        while from < cover.end {
            let start = (from..cover.end).find(is_hit).unwrap_or(cover.end - 1);
            let limit = self
                .after_words(start, self.options.max_words)
                .min(cover.end);
            let mut words = self.words(&(start..limit));
            from = cover.end;
            // Here too Postgres starts at the piece after the limit.
            if limit + 1 < cover.end {
                from = (start..=limit).rfind(is_hit).unwrap_or(start) + 1;
                words = words.saturating_sub(self.words(&(from..limit + 1)));
            }
            out.push(Fragment {
                span: start..from,
                hits: self.hits(&(start..limit)),
                words,
            });
        }
    }

    /// The parts of covers that have most hits, each with the words around it.
    fn fragments(&self, covers: &[Range<usize>]) -> Vec<Range<usize>> {
        let mut candidates = Vec::new();
        covers
            .iter()
            .for_each(|cover| self.cut(cover, &mut candidates));
        candidates.sort_by_key(|it| (Reverse(it.hits), it.words));
        let mut chosen: Vec<Range<usize>> = Vec::new();
        for candidate in candidates {
            let is_apart = |other: &Range<usize>| {
                other.end <= candidate.span.start || candidate.span.end <= other.start
            };
            if chosen.len() < self.options.max_fragments && chosen.iter().all(is_apart) {
                chosen.push(self.stretched(candidate, &chosen));
            }
        }
        chosen
    }

    fn is_shown(&self, at: usize, excerpts: &[Range<usize>]) -> bool {
        !self.pieces[at].is_repeat && excerpts.iter().any(|span| span.contains(&at))
    }

    fn stretched(&self, fragment: Fragment, taken: &[Range<usize>]) -> Range<usize> {
        let is_free = |at: usize| at < self.pieces.len() && !self.is_shown(at, taken);
        let is_good = |at: &usize| !self.pieces[*at].is_bad_end;
        let (core, room) = (
            fragment.span,
            self.options.max_words.saturating_sub(fragment.words),
        );
        let Range { mut start, mut end } = core;
        while start > 0 && is_free(start - 1) && self.words(&(start..core.start)) < room / 2 {
            start -= 1;
        }
        start = (start..core.start).find(is_good).unwrap_or(core.start);
        let room = room - self.words(&(start..core.start));
        while is_free(end) && self.words(&(core.end..end)) < room {
            end += 1;
        }
        start..(core.end..end).rfind(is_good).map_or(core.end, |at| at + 1)
    }

    fn write(&self, excerpts: &[Range<usize>]) -> String {
        let (mut out, mut last_shown) = (String::new(), None);
        let pieces = self
            .pieces
            .iter()
            .enumerate()
            .filter(|(_, piece)| !piece.is_repeat);
        for (number, (at, Piece { token, is_hit, .. })) in pieces.enumerate() {
            if !self.is_shown(at, excerpts) {
                continue;
            }
            let Options {
                start,
                stop,
                delimiter,
                ..
            } = self.options;
            if !memory::reserve(
                &mut out,
                delimiter.len() + start.len() + token.text.len() + stop.len(),
            ) {
                break;
            }
            if last_shown
                .replace(number)
                .is_some_and(|last| last + 1 < number)
            {
                out.push_str(delimiter);
            }
            match token.kind {
                _ if token.is_compound => {}
                Kind::Tag if !self.options.highlight_all => out.push(' '),
                _ if *is_hit => out.extend([start, token.text, stop]),
                _ => out.push_str(token.text),
            }
        }
        out
    }
}
