//! What GIN and GiST indexes hold of a value, and what an operator asks of them.
//!
//! A value has terms: its elements, lexemes, trigrams and so on. If `indexed OP value` is true,
//! the terms of `indexed` satisfy [`TermKind::search`]. Terms are stored, so a change to them
//! needs a new [`TERMS_VERSION`], which makes each index build itself again.

use crate::text::similarity::{Trigram, pattern_trigrams, threshold, trigram_set};
use crate::{Env, Jsonb, Range, Value, encode_key};

pub const TERMS_VERSION: i64 = 1;

/// A longer term is cut, and so stands for others too.
const LONGEST_TERM: usize = 120;
/// A range is filed by its start, among those of about its length. Each class is 16 times the last.
const LENGTH_CLASSES: u8 = 17;

/// The first byte of a `jsonb` term, and of each step in its path.
mod mark {
    pub const KEY: u8 = 0;
    pub const MEMBER: u8 = 1;
    pub const ELEMENT: u8 = 2;
    pub const SCALAR: u8 = 3;
}

/// How one key of an index is taken apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TermKind {
    Elements,
    Json,
    Lexemes,
    Trigrams,
    Range,
    /// The value is its one term.
    Whole,
}

/// A test of a value's terms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Search {
    /// The terms say nothing.
    Everything,
    /// It has a term from the first to the second, both included.
    Between(Vec<u8>, Vec<u8>),
    /// So many of the tests hold, which is at least one.
    AtLeast(usize, Vec<Search>),
}

impl Search {
    pub(crate) fn term(term: &[u8]) -> Self {
        Self::Between(cut(term).to_vec(), cut(term).to_vec())
    }

    pub(crate) fn prefix(text: &str) -> Self {
        let start = cut(text.as_bytes());
        // No text has this byte.
        Self::Between(start.to_vec(), [start, &[0xFF]].concat())
    }

    pub fn all(tests: impl IntoIterator<Item = Self>) -> Self {
        let tests = tests.into_iter().filter(|it| *it != Self::Everything);
        match Vec::from_iter(tests) {
            tests if tests.is_empty() => Self::Everything,
            tests => Self::AtLeast(tests.len(), tests),
        }
    }

    pub(crate) fn any(tests: impl IntoIterator<Item = Self>) -> Self {
        match Vec::from_iter(tests) {
            tests if tests.contains(&Self::Everything) => Self::Everything,
            tests => Self::AtLeast(1, tests),
        }
    }

    fn has_cut_term(&self) -> bool {
        match self {
            Self::Everything => false,
            Self::Between(low, _) => low.len() >= LONGEST_TERM,
            Self::AtLeast(_, tests) => tests.iter().any(Self::has_cut_term),
        }
    }
}

fn cut(term: &[u8]) -> &[u8] {
    &term[..term.len().min(LONGEST_TERM)]
}

fn key_of(value: &Value) -> Vec<u8> {
    let mut key = Vec::new();
    encode_key(value, &mut key);
    key
}

impl TermKind {
    /// Gives each term of a value, some perhaps twice.
    pub fn terms(self, value: &Value, add: &mut dyn FnMut(&[u8])) {
        let add = &mut |term: &[u8]| add(cut(term));
        match (self, value) {
            (_, Value::Null) => {}
            (Self::Elements, Value::Array(array)) => {
                let elements = array.values.iter().filter(|it| !it.is_null());
                elements.for_each(|element| add(&key_of(element)));
            }
            (Self::Json, Value::Jsonb(document)) => {
                top_keys(document).for_each(|key| add(&key_term(key)));
                scalar_terms(document, &mut Vec::new(), add);
            }
            (Self::Lexemes, Value::TsVector(document)) => {
                document.words().for_each(|word| add(word.as_bytes()))
            }
            (Self::Trigrams, _) => trigram_set(value.as_text().unwrap_or_default())
                .into_iter()
                .for_each(|trigram| add(&trigram.bytes())),
            (Self::Range, Value::Range(range)) => {
                if let Some((low, high)) = extent(range) {
                    let bits = u64::BITS - high.abs_diff(low).leading_zeros();
                    add(&range_term(bits.div_ceil(4) as u8, low));
                }
            }
            _ => add(&key_of(value)),
        }
    }

    /// Whether the terms can narrow `indexed OPERATOR value`, or with `is_swapped` its mirror.
    pub fn serves(self, operator: &str, is_swapped: bool) -> bool {
        match (self, is_swapped) {
            (Self::Elements | Self::Range, false) => matches!(operator, "@>" | "&&"),
            (Self::Elements | Self::Range, true) => matches!(operator, "<@" | "&&"),
            (Self::Json, false) => matches!(operator, "@>" | "?" | "?|" | "?&"),
            (Self::Json, true) => operator == "<@",
            (Self::Lexemes, _) => operator == "@@",
            (Self::Trigrams, false) => matches!(operator, "~~" | "~~*" | "%" | "%>" | "%>>"),
            (Self::Trigrams, true) => matches!(operator, "%" | "<%" | "<<%"),
            (Self::Whole, _) => false,
        }
    }

    /// Whether [`Self::search`] is ever exact.
    pub fn may_be_exact(self) -> bool {
        matches!(self, Self::Elements | Self::Json | Self::Lexemes)
    }

    /// The test for an operator that it [serves](Self::serves), or for `=` on a whole value. With
    /// it, whether the operator is true of every value that passes.
    pub fn search(self, operator: &str, value: &Value, env: &dyn Env) -> (Search, bool) {
        let (search, is_exact) = match (self, value) {
            (_, Value::Null) => (Search::any([]), true),
            (Self::Elements, Value::Array(array)) => {
                let terms = array.values.iter().map(|it| Search::term(&key_of(it)));
                match operator {
                    "&&" => (Search::any(terms), true),
                    _ => (Search::all(terms), true),
                }
            }
            (Self::Json, Value::Jsonb(part)) => containing(part),
            (Self::Json, Value::Array(keys)) => {
                let keys = keys.values.iter().filter_map(Value::as_text);
                let terms = keys.map(|key| Search::term(&key_term(key)));
                match operator {
                    "?|" => (Search::any(terms), true),
                    _ => (Search::all(terms), true),
                }
            }
            (Self::Json, Value::Text(key)) => (Search::term(&key_term(key)), true),
            (Self::Lexemes, Value::TsQuery(query)) => query.search(),
            (Self::Trigrams, Value::Text(text) | Value::Citext(text)) => {
                (alike(operator, text, env), false)
            }
            (Self::Range, _) => (meeting(operator, value), false),
            (Self::Whole, _) => (Search::term(&key_of(value)), false),
            _ => (Search::Everything, false),
        };
        let is_exact = is_exact && search != Search::Everything && !search.has_cut_term();
        (search, is_exact)
    }
}

/// What `?` finds.
fn top_keys(document: &Jsonb) -> impl Iterator<Item = &str> {
    let (members, items): (&[_], &[_]) = match document {
        Jsonb::Object(members) => (members, &[]),
        Jsonb::Array(items) => (&[], items),
        scalar => (&[], std::slice::from_ref(scalar)),
    };
    let keys = members.iter().map(|(key, _)| &**key);
    keys.chain(items.iter().filter_map(Jsonb::as_str))
}

fn key_term(key: &str) -> Vec<u8> {
    [&[mark::KEY], cut(key.as_bytes())].concat()
}

/// Each scalar with the path to it.
fn scalar_terms(node: &Jsonb, path: &mut Vec<u8>, add: &mut dyn FnMut(&[u8])) {
    let length = path.len();
    match node {
        Jsonb::Object(members) => {
            for (key, member) in members.iter() {
                // No key has a zero byte.
                path.push(mark::MEMBER);
                path.extend(cut(key.as_bytes()).iter().chain(&[0]));
                scalar_terms(member, path, add);
                path.truncate(length);
            }
        }
        Jsonb::Array(items) => {
            path.push(mark::ELEMENT);
            items.iter().for_each(|item| scalar_terms(item, path, add));
        }
        scalar => {
            path.push(mark::SCALAR);
            encode_key(&Value::Jsonb(scalar.clone()), path);
            add(path);
        }
    }
    path.truncate(length);
}

fn containing(part: &Jsonb) -> (Search, bool) {
    /// Whether its scalars' paths say all of it: they cannot say that two are in one element.
    fn is_flat(node: &Jsonb) -> bool {
        let is_scalar = |item: &Jsonb| !matches!(item, Jsonb::Array(_) | Jsonb::Object(_));
        match node {
            Jsonb::Object(members) => {
                !members.is_empty() && members.iter().all(|it| is_flat(&it.1))
            }
            Jsonb::Array(items) => !items.is_empty() && items.iter().all(is_scalar),
            _ => true,
        }
    }
    let (mut tests, mut path) = (Vec::new(), Vec::new());
    let add = &mut |term: &[u8]| tests.push(Search::term(term));
    scalar_terms(part, &mut path, add);
    if matches!(part, Jsonb::Array(_) | Jsonb::Object(_)) {
        return (Search::all(tests), is_flat(part));
    }
    // At the top, an array contains each of its scalars.
    scalar_terms(part, &mut vec![mark::ELEMENT], add);
    (Search::any(tests), true)
}

fn alike(operator: &str, text: &str, env: &dyn Env) -> Search {
    let test = |trigram: Trigram| Search::term(&trigram.bytes());
    let share = match operator {
        "~~" | "~~*" => return Search::all(pattern_trigrams(text).into_iter().map(test)),
        "%" => threshold(env, "similarity", 0.3),
        "%>" | "<%" => threshold(env, "word_similarity", 0.6),
        _ => threshold(env, "strict_word_similarity", 0.5),
    };
    // No measure is more than the share of the text's trigrams that the other has too.
    const ROUNDING: f64 = 1e-3;
    let trigrams = trigram_set(text);
    match (share * trigrams.len() as f64 - ROUNDING).ceil() as usize {
        0 => Search::Everything,
        needed => Search::AtLeast(needed, trigrams.into_iter().map(test).collect()),
    }
}

/// A number that never falls as the value grows.
fn position(value: &Value) -> Option<i64> {
    match value {
        Value::Int(at) | Value::Timestamp(at) | Value::TimestampTz(at) => Some(*at),
        Value::Date(days) => Some((*days).into()),
        Value::Numeric(number) if number.is_nan() => Some(i64::MAX),
        Value::Numeric(number) => Some(number.to_f64() as i64),
        _ => None,
    }
}

/// `None` for the empty range.
fn extent(range: &Range) -> Option<(i64, i64)> {
    let (lower, upper) = range.bounds.as_ref()?;
    Some((
        position(&lower.value).unwrap_or(i64::MIN),
        position(&upper.value).unwrap_or(i64::MAX),
    ))
}

fn range_term(class: u8, start: i64) -> Vec<u8> {
    [&[class][..], &(start ^ i64::MIN).to_be_bytes()].concat()
}

/// The ranges that may share a point with a range or an element.
fn meeting(operator: &str, value: &Value) -> Search {
    let (low, high) = match (value.as_range().map(extent), position(value)) {
        (Some(Some(extent)), _) => extent,
        (Some(None), _) if operator == "&&" => return Search::any([]),
        (None, Some(at)) => (at, at),
        _ => return Search::Everything,
    };
    Search::any((0..LENGTH_CLASSES).map(|class| {
        let longest = u64::try_from(1_u128 << (4 * class)).unwrap_or(u64::MAX);
        let earliest = low.saturating_sub_unsigned(longest);
        Search::Between(range_term(class, earliest), range_term(class, high))
    }))
}
