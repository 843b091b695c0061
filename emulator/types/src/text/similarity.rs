//! How alike two strings are: pg_trgm, and the edit distance and Soundex of fuzzystrmatch.

use std::collections::BTreeSet;
use std::num::Wrapping;

use crate::memory;
use crate::pattern::{LikePart, like_parts};
use crate::registry::Registry;
use crate::{Array, Call, Env, Result, Type, Value, bail};

/// Comparing more characters than this with each other takes too long.
const MAX_EDIT_LENGTH: usize = 255;

pub(super) fn register(r: &mut Registry) {
    r.extension("pg_trgm", |r| {
        macro_rules! measures {
            ($($name:literal $above:literal $distance:literal $setting:literal $default:literal $measure:expr;)*) => {$(
                r.scalar(concat!($name, "(text, text) -> float4"), |c, a| Ok($measure(c, &a[0], &a[1])?.into()));
                r.scalar(concat!($distance, "(text, text) -> float4"), |c, a| Ok((1.0 - $measure(c, &a[0], &a[1])?).into()));
                r.scalar(concat!($above, "(text, text) -> bool"), |c, a| {
                    Ok((f64::from($measure(c, &a[0], &a[1])?) >= threshold(c.env, $setting, $default)).into())
                })
                .stable();
            )*};
        }
        measures! {
            "similarity" "%" "<-> similarity_dist" "similarity" 0.3 similarity;
            "word_similarity" "<%" "<<->" "word_similarity" 0.6 |c, a, b| best_extent(c, a, b, false);
            "word_similarity_commutator" "%>" "<->>" "word_similarity" 0.6 |c, a, b| best_extent(c, b, a, false);
            "strict_word_similarity" "<<%" "<<<->" "strict_word_similarity" 0.5 |c, a, b| best_extent(c, a, b, true);
            "strict_word_similarity_commutator" "%>>" "<->>>" "strict_word_similarity" 0.5 |c, a, b| best_extent(c, b, a, true);
        }
        r.scalar("show_limit() -> float4", |c, _| Ok((threshold(c.env, "similarity", 0.3) as f32).into())).stable();
        r.scalar("show_trgm(text) -> text[]", |_, a| show_trigrams(&a[0]));
    });
    r.extension("fuzzystrmatch", |r| {
        r.scalar(
            "levenshtein(text, text) -> int4; levenshtein(text, text, int4, int4, int4) -> int4",
            |_, a| edit_distance(a),
        );
        r.scalar("soundex text_soundex(text) -> text", |_, a| {
            Ok(soundex(a[0].text()?).into())
        });
        r.scalar("difference(text, text) -> int4", |_, a| {
            let (a, b) = (soundex(a[0].text()?), soundex(a[1].text()?));
            Ok((0..4)
                .filter(|at| a.as_bytes().get(*at) == b.as_bytes().get(*at))
                .count()
                .into())
        });
    });
}

fn show_trigrams(text: &Value) -> Result<Value> {
    let trigrams = trigram_set(text.text()?).into_iter().map(Trigram::chars);
    // Postgres shows these as checksums, which say nothing to a reader.
    if !trigrams.clone().flatten().all(|c| c.is_ascii()) {
        return Err(crate::Error::unsupported(
            "show_trgm of letters outside ASCII",
        ));
    }
    Ok(Array::of(Type::TEXT, trigrams.map(String::from_iter)).into())
}

pub(crate) fn threshold(env: &dyn Env, name: &str, default: f64) -> f64 {
    let setting = env.setting_text(&format!("pg_trgm.{name}_threshold"));
    setting
        .and_then(|text| text.parse().ok())
        .unwrap_or(default)
}

/// Three characters, in 21 bits each.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Trigram(u64);

impl Trigram {
    const BITS: u32 = 21;
    /// What comes before a word.
    const BLANK: Self = Self((b' ' as u64) << Self::BITS | b' ' as u64);

    /// The one that starts a character later.
    fn then(self, next: char) -> Self {
        Self((self.0 << Self::BITS | u64::from(next)) & (u64::MAX >> 1))
    }

    fn chars(self) -> [char; 3] {
        let code = |at: u32| (self.0 >> (at * Self::BITS)) as u32 & ((1 << Self::BITS) - 1);
        [2, 1, 0].map(|at| char::from_u32(code(at)).unwrap_or_default())
    }

    pub fn bytes(self) -> [u8; 8] {
        self.0.to_be_bytes()
    }
}

/// Gives the trigrams of each word, which has two spaces before it and one after, and whether each
/// is the word's first and its last.
fn for_each_trigram(text: &str, mut visit: impl FnMut(Trigram, bool, bool)) {
    let mut last = None;
    for c in text.to_lowercase().chars().chain([' ']) {
        if super::is_letter_or_digit(c) {
            let trigram = last.unwrap_or(Trigram::BLANK).then(c);
            visit(trigram, last.replace(trigram).is_none(), false);
        } else if let Some(last) = last.take() {
            visit(last.then(' '), false, true);
        }
    }
}

/// In order, each once.
pub(crate) fn trigram_set(text: &str) -> Vec<Trigram> {
    let mut trigrams = Vec::with_capacity(text.len().min(1024) + 1);
    for_each_trigram(text, |trigram, _, _| {
        // A long text repeats itself, so the list need seldom grow.
        if trigrams.len() == trigrams.capacity() && trigrams.len() > 1 << 16 {
            trigrams.sort_unstable();
            trigrams.dedup();
            trigrams.reserve(trigrams.len());
        }
        trigrams.push(trigram)
    });
    trigrams.sort_unstable();
    trigrams.dedup();
    trigrams
}

/// Trigrams that every text has which matches a LIKE or ILIKE pattern.
pub(crate) fn pattern_trigrams(pattern: &str) -> Vec<Trigram> {
    // A wildcard may be any letter, and how a sigma is lowered depends on its neighbours. Each
    // becomes a letter whose trigrams are then left out.
    const UNKNOWN: char = 'σ';
    let letters = like_parts(pattern).map(|part| match part {
        LikePart::Wildcard | LikePart::Literal('Σ' | 'ς') => UNKNOWN,
        LikePart::Literal(c) => c,
    });
    let mut trigrams = trigram_set(&String::from_iter(letters));
    trigrams.retain(|trigram| !trigram.chars().contains(&UNKNOWN));
    trigrams
}

fn share(common: usize, a: usize, b: usize) -> f32 {
    if common == 0 {
        0.0
    } else {
        common as f32 / (a + b - common) as f32
    }
}

fn similarity(_: &Call, a: &Value, b: &Value) -> Result<f32> {
    let (a, b) = (trigram_set(a.text()?), trigram_set(b.text()?));
    let common = a.iter().filter(|it| b.binary_search(it).is_ok()).count();
    Ok(share(common, a.len(), b.len()))
}

/// The best similarity between `needle` and a run of the trigrams of `text`: of whole words, if
/// `strict`. Like pg_trgm's, the search is greedy, and never moves the start of the run back.
fn best_extent(call: &Call, needle: &Value, text: &Value, strict: bool) -> Result<f32> {
    let wanted = BTreeSet::from_iter(trigram_set(needle.text()?));
    memory::require(text.text()?.len() * 2 * size_of::<(Trigram, bool, bool)>())?;
    // Each trigram, and whether a run may start and end at it.
    let mut trigrams = Vec::new();
    for_each_trigram(text.text()?, |trigram, is_first, is_last| {
        trigrams.push(match strict {
            true => (trigram, is_first, is_last),
            false => (trigram, true, wanted.contains(&trigram)),
        })
    });
    let (mut best, mut start) = (0.0_f32, 0);
    for end in (0..trigrams.len()).filter(|end| trigrams[*end].2) {
        call.env.check_interrupt()?;
        let (mut run, mut common, mut best_here) = (BTreeSet::new(), 0, 0.0);
        for (at, (trigram, may_start, _)) in
            trigrams.iter().enumerate().take(end + 1).skip(start).rev()
        {
            common += usize::from(run.insert(trigram) && wanted.contains(trigram));
            let score = share(common, wanted.len(), run.len());
            if *may_start && score >= best_here {
                (best_here, start) = (score, at);
            }
        }
        best = best.max(best_here);
    }
    Ok(best)
}

fn edit_distance(a: &[Value]) -> Result<Value> {
    let cost = |at: usize| {
        a.get(at)
            .map_or(Ok(1), Value::int)
            .map(|cost| Wrapping(cost as i32))
    };
    let (insertion, deletion, substitution) = (cost(2)?, cost(3)?, cost(4)?);
    let start = |text: &str| Vec::from_iter(text.chars().take(MAX_EDIT_LENGTH + 1));
    let (from, to) = (start(a[0].text()?), start(a[1].text()?));
    if from.len().max(to.len()) > MAX_EDIT_LENGTH {
        bail!(
            INVALID_PARAMETER_VALUE,
            "levenshtein argument exceeds maximum length of {MAX_EDIT_LENGTH} characters"
        );
    }
    let mut row: Vec<_> = (0..=from.len() as i32)
        .map(|count| Wrapping(count) * deletion)
        .collect();
    for wanted in to {
        let mut diagonal = row[0];
        row[0] += insertion;
        for (at, own) in from.iter().enumerate() {
            let replaced = diagonal
                + if *own == wanted {
                    Wrapping(0)
                } else {
                    substitution
                };
            diagonal = row[at + 1];
            row[at + 1] = replaced.min(diagonal + insertion).min(row[at] + deletion);
        }
    }
    Ok(row[from.len()].0.into())
}

fn soundex(text: &str) -> String {
    const CODES: &[u8; 26] = b"01230120022455012623010202";
    let code = |c: char| {
        if c.is_ascii_uppercase() {
            char::from(CODES[c as usize - 'A' as usize])
        } else {
            c
        }
    };
    let upper = text
        .chars()
        .skip_while(|c| !c.is_ascii_alphabetic())
        .map(|c| c.to_ascii_uppercase());
    let Some(first) = upper.clone().next() else {
        return String::new();
    };
    let changes = upper
        .clone()
        .zip(upper.skip(1))
        .filter(|(before, c)| c.is_ascii_alphabetic() && code(*c) != code(*before));
    let digits = changes.map(|(_, c)| code(c)).filter(|digit| *digit != '0');
    [first]
        .into_iter()
        .chain(digits)
        .chain(['0'; 3])
        .take(4)
        .collect()
}
