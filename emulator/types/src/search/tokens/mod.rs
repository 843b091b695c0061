//! Cuts text into words, numbers, addresses and paths, as Postgres's default parser does.

mod address;
mod markup;

use icu_properties::props::GeneralCategoryGroup as Group;

use self::address::{After, email, email_after, file_path, host, url_path};
use crate::memory;
use crate::text::{category, is_letter_or_digit};

/// What a token is, as far as dictionaries and headlines care.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) enum Kind {
    /// Letters alone. Only these are stemmed.
    Word,
    /// A word with digits, a host, an email address or a path.
    Name,
    Number,
    /// `http://` or `&amp;`, which are not indexed.
    Markup,
    Tag,
    Blank,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    pub kind: Kind,
    /// A hyphenated word or a URL, whose parts follow as tokens of their own.
    pub is_compound: bool,
    /// One of those parts.
    pub is_part: bool,
}

impl Token<'_> {
    /// Its name among [`super::TOKEN_TYPES`].
    pub fn type_name(&self) -> &'static str {
        let text = self.text;
        let by_place =
            |[alone, whole, part]: [&'static str; 3]| match (self.is_compound, self.is_part) {
                (true, _) => whole,
                (_, true) => part,
                _ => alone,
            };
        match self.kind {
            Kind::Word if text.is_ascii() => {
                by_place(["asciiword", "asciihword", "hword_asciipart"])
            }
            Kind::Word => by_place(["word", "hword", "hword_part"]),
            Kind::Name if self.is_compound && !text.contains('/') => "numhword",
            Kind::Name if text.chars().all(is_word_character) => {
                by_place(["numword", "numhword", "hword_numpart"])
            }
            Kind::Name if text.contains('/') => by_place(["file", "url", "url_path"]),
            Kind::Name if text.contains('@') => "email",
            Kind::Name if self.is_part || host(text) == Some(text.len()) => "host",
            Kind::Name => "file",
            Kind::Number if text.contains(['e', 'E']) => "sfloat",
            Kind::Number => match text.matches('.').count() {
                0 if text.starts_with(['-', '+']) => "int",
                0 => "uint",
                1 => "float",
                _ => "version",
            },
            Kind::Markup if text.starts_with('&') => "entity",
            Kind::Markup => "protocol",
            Kind::Tag => "tag",
            Kind::Blank => "blank",
        }
    }
}

/// Marks and invisible characters go on with a word, but do not start one.
fn is_word_character(c: char) -> bool {
    is_letter_or_digit(c)
        || (!c.is_ascii() && Group::Mark.union(Group::Format).contains(category(c)))
}

/// The length of the run at the start of `text` whose characters pass `test`.
fn run(text: &str, test: impl Fn(char) -> bool) -> usize {
    text.find(|c| !test(c)).unwrap_or(text.len())
}

fn digits(text: &str) -> usize {
    run(text, |c| c.is_ascii_digit())
}

/// The length of an exponent at the start of `text`, or 0.
fn exponent(text: &str) -> usize {
    let Some(signed) = text.strip_prefix(['e', 'E']) else {
        return 0;
    };
    let unsigned = signed.strip_prefix(['-', '+']).unwrap_or(signed);
    match digits(unsigned) {
        0 => 0,
        count => text.len() - unsigned.len() + count,
    }
}

/// An integer, a decimal with perhaps an exponent, or a version such as `1.2.3`.
fn number(text: &str) -> Option<usize> {
    let sign = usize::from(text.starts_with(['-', '+']));
    let mut end = sign + Some(digits(&text[sign..])).filter(|count| *count > 0)?;
    let mut dots = 0;
    while let Some(count @ 1..) = text[end..].strip_prefix('.').map(digits) {
        end += 1 + count;
        dots += 1;
    }
    match dots {
        0 | 1 => Some(end + exponent(&text[end..])),
        _ => (sign == 0).then_some(end),
    }
}

/// The length of a word of `first` bytes with those that hyphens join to it. Each has a letter.
fn hyphenated(text: &str, first: usize) -> usize {
    let word = |text: &str| {
        let length = run(text, is_word_character);
        (text.starts_with(is_letter_or_digit) && digits(text) < length).then_some(length)
    };
    let mut end = first;
    while let Some(length) = text[end..].strip_prefix('-').and_then(word) {
        end += 1 + length;
    }
    end
}

fn word_kind(word: &str) -> Kind {
    if word.contains(|c: char| c.is_ascii_digit()) {
        Kind::Name
    } else {
        Kind::Word
    }
}

struct Tokenizer<'a> {
    rest: &'a str,
    tokens: Vec<Token<'a>>,
    in_script: bool,
}

impl Tokenizer<'_> {
    fn take(&mut self, length: usize, kind: Kind) {
        let (text, rest) = self.rest.split_at(length);
        self.tokens.push(Token {
            text,
            kind,
            is_compound: false,
            is_part: false,
        });
        self.rest = rest;
    }

    fn take_part(&mut self, length: usize, kind: Kind) {
        self.take(length, kind);
        if let Some(token) = self.tokens.last_mut() {
            token.is_part = true;
        }
    }

    /// Adds a compound, whose parts are taken next.
    fn announce(&mut self, length: usize, kind: Kind) {
        self.tokens.push(Token {
            text: &self.rest[..length],
            kind,
            is_compound: true,
            is_part: false,
        });
    }

    /// Takes a token that starts with neither a letter nor a digit, or any in a script.
    fn sign(&mut self, first: char) {
        let rest = self.rest;
        let found = match first {
            '<' => markup::tag(rest, &mut self.in_script).map(|length| (length, Kind::Tag)),
            _ if self.in_script => None,
            '&' => markup::entity(rest).map(|length| (length, Kind::Markup)),
            '-' | '+' => number(rest).map(|length| (length, Kind::Number)),
            _ => file_path(rest, After::Nothing).map(|length| (length, Kind::Name)),
        };
        let is_blank = |c: char| {
            c != '<' && (self.in_script || !(is_letter_or_digit(c) || "-+&/".contains(c)))
        };
        let blank = || {
            (
                first.len_utf8() + run(&rest[first.len_utf8()..], is_blank),
                Kind::Blank,
            )
        };
        let (length, kind) = found.unwrap_or_else(blank);
        self.take(length, kind);
    }

    fn word(&mut self) {
        let rest = self.rest;
        let (word, after) = rest.split_at(run(rest, is_word_character));
        let (leading_digits, kind) = (digits(rest), word_kind(word));
        let number = number(rest).filter(|length| *length > leading_digits);
        if let Some(length) = number.filter(|_| exponent(&rest[leading_digits..]) > 0) {
            return self.take(length, Kind::Number);
        }
        if let Some(length) =
            email(rest).or_else(|| email_after(rest, word.len()).filter(|_| kind == Kind::Name))
        {
            return self.take(length, Kind::Name);
        }
        if let Some(length) = host(rest) {
            return self.host(length);
        }
        if let Some(length) = number {
            return self.take(length, Kind::Number);
        }
        let (is_integer, is_foreign) = (
            leading_digits == word.len(),
            kind == Kind::Word && !word.is_ascii(),
        );
        let may_be_path = !is_foreign && (!is_integer || after.starts_with('/'));
        match file_path(after, After::Name).filter(|_| may_be_path) {
            Some(length) => self.take(word.len() + length, Kind::Name),
            None if is_integer => self.take(word.len(), Kind::Number),
            None if kind == Kind::Word && !is_foreign && after.starts_with("://") => {
                self.take(word.len() + 3, Kind::Markup)
            }
            None => match hyphenated(rest, word.len()) {
                length if length > word.len() => self.compound(length),
                _ => self.take(word.len(), kind),
            },
        }
    }

    fn host(&mut self, length: usize) {
        let Some(path) = url_path(&self.rest[length..]) else {
            return self.take(length, Kind::Name);
        };
        self.announce(length + path, Kind::Name);
        self.take_part(length, Kind::Name);
        self.take_part(path, Kind::Name);
    }

    fn compound(&mut self, length: usize) {
        let whole = &self.rest[..length];
        self.announce(length, word_kind(whole));
        for part in whole.split('-').take_while(|_| memory::has_room(0)) {
            self.take_part(part.len(), word_kind(part));
            // The hyphen in `a-b-1` is no minus sign.
            if self
                .rest
                .strip_prefix('-')
                .is_some_and(|rest| rest.starts_with(is_word_character))
            {
                self.take(1, Kind::Blank);
            }
        }
    }
}

/// Every token, in order. Apart from compounds, they add up to the whole text.
pub(super) fn tokenize(text: &str) -> Vec<Token<'_>> {
    let mut tokenizer = Tokenizer {
        rest: text,
        tokens: Vec::new(),
        in_script: false,
    };
    while let Some(first) = tokenizer.rest.chars().next() {
        // Each step adds tokens several at a time, so the list may be about to double.
        if !memory::has_room(size_of_val(&tokenizer.tokens[..])) {
            break;
        }
        if is_letter_or_digit(first) && !tokenizer.in_script {
            tokenizer.word()
        } else {
            tokenizer.sign(first)
        }
    }
    tokenizer.tokens
}
