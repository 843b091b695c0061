//! `ts_headline`: an excerpt of a text with the query's words marked.

use std::cmp::Reverse;
use std::ops::Range;

use super::document::{Occurrence, TsVector};
use super::language::Language;
use super::query::TsQuery;
use super::tokens::{Kind, Token, tokenize};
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
    is_word: bool,
    /// An excerpt should not start or end here.
    is_bad_end: bool,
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
    // `places` has the index of the piece at each position.
    let (mut pieces, mut places, mut document) = (Vec::new(), vec![0], TsVector::default());
    for token in tokenize(text) {
        let lexeme = language
            .lexeme(&token)
            .inspect(|_| places.push(pieces.len()))
            .flatten();
        let hit = lexeme.filter(|lexeme| terms.iter().any(|term| term.matches(lexeme)));
        let is_word = !token.is_compound && !matches!(token.kind, Kind::Blank | Kind::Tag);
        let is_weak = !is_word
            || matches!(token.kind, Kind::Number | Kind::Markup)
            || token.text.len() <= options.short_word;
        pieces.push(Piece {
            token,
            is_hit: hit.is_some(),
            is_word,
            is_bad_end: is_weak && hit.is_none(),
        });
        hit.into_iter()
            .for_each(|lexeme| document.add(lexeme, [Occurrence::new(places.len() - 1, 0)]));
    }
    let mut covers = Vec::new();
    // Plain text has no weights, so those that the query asks for are left aside.
    if let Some(node) = &query.0.as_ref().map(|node| node.unweighted()) {
        let place = |hit: &Occurrence| places[usize::from(hit.position)];
        let hits = document.hits(node);
        covers.extend(
            document
                .covers(node, &hits)
                .iter()
                .map(|cover| place(&cover[0])..place(&cover[cover.len() - 1]) + 1),
        );
    }
    let text = Text { pieces, options };
    let mut excerpts = match options.max_fragments {
        0 if options.highlight_all => return text.write(0..text.pieces.len()),
        0 => text.best_excerpt(&covers).into_iter().collect(),
        _ => text.fragments(&covers),
    };
    if excerpts.is_empty() {
        excerpts.push(0..text.after_words(0, options.min_words));
    }
    excerpts
        .into_iter()
        .map(|excerpt| text.write(excerpt))
        .collect::<Vec<_>>()
        .join(&options.delimiter)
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
            while self.words(&span) > min_words
                && self.pieces[span.end.min(cover.end - 1)].is_bad_end
            {
                span.end -= 1;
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

    /// The parts of covers that have most hits, each with the words around it.
    fn fragments(&self, covers: &[Range<usize>]) -> Vec<Range<usize>> {
        let mut candidates = Vec::new();
        for cover in covers {
            let mut from = cover.start;
            while let Some(start) = (from..cover.end).find(|at| self.pieces[*at].is_hit) {
                let limit = self
                    .after_words(start, self.options.max_words)
                    .min(cover.end);
                from = (start..limit)
                    .rfind(|at| self.pieces[*at].is_hit)
                    .unwrap_or(start)
                    + 1;
                candidates.push(start..from);
            }
        }
        candidates.sort_by_key(|span| (Reverse(self.hits(span)), self.words(span)));
        let mut chosen: Vec<Range<usize>> = Vec::new();
        for span in candidates {
            if chosen.len() < self.options.max_fragments
                && chosen
                    .iter()
                    .all(|other| other.end <= span.start || span.end <= other.start)
            {
                chosen.push(self.stretched(span, &chosen));
            }
        }
        chosen.sort_by_key(|span| span.start);
        chosen.dedup_by(|next, kept| {
            (next.start == kept.end)
                .then(|| kept.end = next.end)
                .is_some()
        });
        chosen
    }

    fn stretched(&self, core: Range<usize>, taken: &[Range<usize>]) -> Range<usize> {
        let is_free =
            |at: usize| at < self.pieces.len() && !taken.iter().any(|span| span.contains(&at));
        let (most, own) = (self.options.max_words, self.words(&core));
        let mut span = core.clone();
        while span.start > 0
            && is_free(span.start - 1)
            && self.words(&span) - own < most.saturating_sub(own) / 2
        {
            span.start -= 1;
        }
        span.start = (span.start..core.start)
            .find(|at| !self.pieces[*at].is_bad_end)
            .unwrap_or(core.start);
        while is_free(span.end) && self.words(&span) < most {
            span.end += 1;
        }
        span.start
            ..(core.end..span.end)
                .rfind(|at| !self.pieces[*at].is_bad_end)
                .map_or(core.end, |at| at + 1)
    }

    fn write(&self, span: Range<usize>) -> String {
        let mut out = String::new();
        for Piece { token, is_hit, .. } in self.pieces[span]
            .iter()
            .filter(|piece| !piece.token.is_compound)
        {
            match token.kind {
                Kind::Tag if !self.options.highlight_all => out.push(' '),
                _ if *is_hit => out.extend([&self.options.start, token.text, &self.options.stop]),
                _ => out.push_str(token.text),
            }
        }
        out
    }
}
