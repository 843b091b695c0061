//! Cuts text into words, numbers, addresses and paths, as Postgres's default parser does.

use icu_normalizer::properties::CanonicalCombiningClassMapBorrowed;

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
}

fn is_letter(c: char) -> bool {
    c.is_alphabetic() || CanonicalCombiningClassMapBorrowed::new().get_u8(c) != 0
}

fn is_word_character(c: char) -> bool {
    c.is_ascii_digit() || is_letter(c)
}

/// The length of the run at the start of `text` whose characters pass `test`.
fn run(text: &str, test: impl Fn(char) -> bool) -> usize {
    text.find(|c| !test(c)).unwrap_or(text.len())
}

fn digits(text: &str) -> usize {
    run(text, |c| c.is_ascii_digit())
}

/// The length of runs of ASCII letters and digits with single separators between them.
fn labels(text: &str, separators: &[char]) -> usize {
    let label = |text| run(text, |c| c.is_ascii_alphanumeric());
    let mut end = label(text);
    while let Some(length @ 1..) = text[end..]
        .strip_prefix(separators)
        .filter(|_| end > 0)
        .map(label)
    {
        end += 1 + length;
    }
    end
}

/// A host ends with a dot and two or more letters, and perhaps a port.
fn host(text: &str) -> Option<usize> {
    let name = &text[..labels(text, &['.', '-', '_'])];
    let mut ends = name.rmatch_indices('.').filter_map(|(dot, _)| {
        let domain = &name[dot + 1..][..labels(&name[dot + 1..], &[])];
        (domain.len() >= 2 && digits_in(domain) == 0).then_some(dot + 1 + domain.len())
    });
    let end = ends.next()?;
    Some(
        end + text[end..]
            .strip_prefix(':')
            .map(digits)
            .filter(|port| *port > 0)
            .map_or(0, |port| port + 1),
    )
}

fn digits_in(text: &str) -> usize {
    text.bytes().filter(u8::is_ascii_digit).count()
}

fn email(text: &str) -> Option<usize> {
    let user = labels(text, &['.', '-', '_']);
    Some(user + 1 + host(text[user..].strip_prefix('@').filter(|_| user > 0)?)?)
}

/// The length of the steps of a path that start at a slash or a dot.
fn path_steps(text: &str) -> usize {
    let starts_step = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mut end = 0;
    loop {
        let separator = ["/../", "/./", "/.", "/~", "/", "."]
            .into_iter()
            .find(|separator| {
                text[end..]
                    .strip_prefix(separator)
                    .is_some_and(|rest| rest.starts_with(starts_step))
            });
        let Some(separator) = separator else {
            return end;
        };
        end += separator.len();
        end += run(&text[end..], |c| starts_step(c) || c == '-');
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
    if let Some(exponent) = text[end..].strip_prefix(['e', 'E']).filter(|_| dots < 2) {
        let sign = usize::from(exponent.starts_with(['-', '+']));
        end += Some(digits(&exponent[sign..]))
            .filter(|count| *count > 0)
            .map_or(0, |count| 1 + sign + count);
    }
    (sign == 0 || dots < 2).then_some(end)
}

/// The length of words joined by hyphens. Each has a letter.
fn hyphenated(text: &str) -> usize {
    let word = |text: &str| {
        Some(run(text, is_word_character)).filter(|length| digits_in(&text[..*length]) < *length)
    };
    let mut end = word(text).unwrap_or(0);
    while let Some(length) = text[end..].strip_prefix('-').and_then(word) {
        end += 1 + length;
    }
    end
}

fn markup(text: &str) -> Option<(usize, Kind)> {
    if let Some(inner) = text.strip_prefix('<') {
        let name = inner.strip_prefix(['/', '!', '?']).unwrap_or(inner);
        let end = inner
            .find(['<', '>'])
            .filter(|end| inner[*end..].starts_with('>'))?;
        let ends = |element: &str| {
            inner
                .starts_with(element)
                .then(|| text.find(&format!("</{element}>")))
                .flatten()
        };
        let length = ends("script").or_else(|| ends("style")).unwrap_or(end + 2);
        return (name.starts_with(|c: char| c.is_ascii_alphabetic()) || inner.starts_with("!--"))
            .then_some((length, Kind::Tag));
    }
    let entity = text.strip_prefix("&#").or_else(|| text.strip_prefix('&'))?;
    let name = labels(entity, &[]);
    (name > 0 && entity[name..].starts_with(';'))
        .then_some((text.len() - entity.len() + name + 1, Kind::Markup))
}

fn word_kind(word: &str) -> Kind {
    if digits_in(word) == 0 {
        Kind::Word
    } else {
        Kind::Name
    }
}

/// The length and kind of the plain token at the start of `text`, which is no host and no compound.
fn plain(text: &str) -> Option<(usize, Kind)> {
    let word = run(text, is_word_character);
    let (only_digits, rest) = (word > 0 && word == digits(text), &text[word..]);
    let number = number(text).filter(|length| {
        *length >= word && !(only_digits && *length == word && rest.starts_with('/'))
    });
    let may_be_path = if word == 0 || only_digits {
        rest.starts_with('/')
    } else {
        text[..word].is_ascii()
    };
    match (number, if may_be_path { path_steps(rest) } else { 0 }) {
        (Some(length), _) => Some((length, Kind::Number)),
        (_, steps @ 1..) => Some((word + steps, Kind::Name)),
        _ if word == 0 => markup(text),
        _ if only_digits => Some((word, Kind::Number)),
        _ if rest.starts_with("://") => Some((word + 3, Kind::Markup)),
        _ => Some((word, word_kind(&text[..word]))),
    }
}

/// Every token, in order. Apart from compounds, they add up to the whole text.
pub(super) fn tokenize(mut rest: &str) -> Vec<Token<'_>> {
    /// Names are looked for no further than this, so that the time stays linear.
    const LONGEST_NAME: usize = 4096;
    let mut tokens: Vec<Token> = Vec::new();
    while let Some(first) = rest.chars().next() {
        let mut push = |text, kind, is_compound| {
            tokens.push(Token {
                text,
                kind,
                is_compound,
            })
        };
        let near = &rest[..rest.floor_char_boundary(LONGEST_NAME)];
        let compound = &rest[..hyphenated(near)];
        let length = if let Some(length) = email(near) {
            push(&rest[..length], Kind::Name, false);
            length
        } else if let Some(host) = host(near) {
            let in_url = |c: char| c.is_ascii_graphic() && !"\"<>\\^`{|}".contains(c);
            let path = Some(run(&rest[host..], in_url))
                .filter(|path| *path > 1 && rest[host..].starts_with('/'));
            let length = host + path.unwrap_or(0);
            push(&rest[..length], Kind::Name, path.is_some());
            for part in [&rest[..host], &rest[host..length]]
                .into_iter()
                .filter(|_| path.is_some())
            {
                push(part, Kind::Name, false);
            }
            length
        } else if compound.contains('-')
            && !compound.starts_with('-')
            && number(near).is_none_or(|length| length == digits(near))
        {
            push(compound, word_kind(compound), true);
            for part in compound.split_inclusive('-') {
                let (word, hyphen) = part.split_at(part.trim_end_matches('-').len());
                push(word, word_kind(word), false);
                push(hyphen, Kind::Blank, false);
            }
            tokens.pop();
            compound.len()
        } else {
            let (length, kind) = plain(rest).unwrap_or_else(|| {
                let more = run(&rest[first.len_utf8()..], |c| {
                    !is_word_character(c) && !"<-+&/".contains(c)
                });
                (first.len_utf8() + more, Kind::Blank)
            });
            push(&rest[..length], kind, false);
            length
        };
        rest = &rest[length..];
    }
    tokens
}
