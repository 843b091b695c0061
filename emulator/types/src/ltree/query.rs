//! `lquery`: a pattern for paths, such as `Top.*{0,2}.sport*@.!football|tennis`.

use std::fmt;

use super::{MAX_LEVELS, check_label, is_label_character};
use crate::memory;
use crate::{Error, Result, bail, error};

pub(crate) struct Query(Vec<Level>);

struct Level {
    negated: bool,
    /// `*` has none, and matches any label.
    choices: Vec<Choice>,
    /// How many labels it matches, if that is not just one.
    count: Option<(usize, usize)>,
}

struct Choice {
    name: String,
    /// `%`: each of its words, which underscores divide, is some word of the label.
    by_words: bool,
    /// `@`.
    ignores_case: bool,
    /// `*`.
    is_prefix: bool,
}

fn invalid() -> Error {
    error!(SYNTAX_ERROR, "lquery syntax error")
}

impl Choice {
    fn parse(text: &str) -> Result<Choice> {
        let name = text.trim_end_matches(['%', '@', '*']);
        if name.is_empty() || !name.chars().all(is_label_character) {
            return Err(invalid());
        }
        check_label(name)?;
        Ok(Choice {
            name: name.to_owned(),
            by_words: text.contains('%'),
            ignores_case: text.contains('@'),
            is_prefix: text.contains('*'),
        })
    }

    fn matches(&self, label: &str) -> bool {
        let fold = |text: &str| {
            if self.ignores_case {
                text.to_lowercase()
            } else {
                text.to_owned()
            }
        };
        let (name, label) = (fold(&self.name), fold(label));
        let fits =
            |wanted: &str, own: &str| own == wanted || (self.is_prefix && own.starts_with(wanted));
        let mut words = name.split('_').filter(|word| !word.is_empty());
        match self.by_words {
            true => words.all(|wanted| label.split('_').any(|own| fits(wanted, own))),
            false => fits(&name, &label),
        }
    }
}

/// Reads what follows `{`.
fn count(text: &str) -> Result<(usize, usize)> {
    let inner = text
        .strip_suffix('}')
        .filter(|inner| !inner.is_empty())
        .ok_or_else(invalid)?;
    let number = |digits: &str, default| match digits.parse() {
        _ if digits.is_empty() => Ok(default),
        _ if !digits.bytes().all(|byte| byte.is_ascii_digit()) => Err(invalid()),
        Ok(number @ 0..=MAX_LEVELS) => Ok(number),
        _ => bail!(PROGRAM_LIMIT_EXCEEDED, "lquery syntax error"),
    };
    let (least, most) = inner.split_once(',').unwrap_or((inner, inner));
    let (least, most) = (number(least, 0)?, number(most, MAX_LEVELS)?);
    if least <= most {
        Ok((least, most))
    } else {
        Err(invalid())
    }
}

impl Level {
    fn parse(text: &str) -> Result<Level> {
        let (body, count) = match text.split_once('{') {
            Some((body, bounds)) => (body, Some(count(bounds)?)),
            None => (text, (text == "*").then_some((0, MAX_LEVELS))),
        };
        let choices = body.strip_prefix('!').unwrap_or(body).split('|');
        Ok(Level {
            negated: body.starts_with('!'),
            choices: memory::collect(choices.filter(|_| body != "*").map(Choice::parse))?,
            count,
        })
    }

    fn matches(&self, label: &str) -> bool {
        self.choices.is_empty() || self.choices.iter().any(|it| it.matches(label)) != self.negated
    }
}

impl Query {
    pub fn parse(text: &str) -> Result<Query> {
        memory::collect(text.split('.').map(Level::parse)).map(Query)
    }

    pub(super) fn matches(&self, labels: &[&str]) -> bool {
        // Whether the levels so far can take up each number of labels.
        let mut reached = vec![false; labels.len() + 1];
        reached[0] = true;
        for level in &self.0 {
            let (least, most) = level.count.unwrap_or((1, 1));
            let mut next = vec![false; reached.len()];
            for start in (0..reached.len()).filter(|start| reached[*start]) {
                let run = labels[start..]
                    .iter()
                    .take(most)
                    .take_while(|label| level.matches(label));
                (least..=run.count()).for_each(|taken| next[start + taken] = true);
            }
            reached = next;
        }
        reached[labels.len()]
    }
}

impl fmt::Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = |is_set: bool, mark: &'static str| if is_set { mark } else { "" };
        for (at, level) in self.0.iter().enumerate() {
            let is_any = level.choices.is_empty();
            write!(
                f,
                "{}{}{}",
                mark(at > 0, "."),
                mark(level.negated, "!"),
                mark(is_any, "*")
            )?;
            for (at, it) in level.choices.iter().enumerate() {
                let marks = [
                    mark(it.by_words, "%"),
                    mark(it.ignores_case, "@"),
                    mark(it.is_prefix, "*"),
                ];
                write!(f, "{}{}{}", mark(at > 0, "|"), it.name, marks.concat())?;
            }
            match level.count {
                None => Ok(()),
                Some((least, most)) if least == most => write!(f, "{{{least}}}"),
                Some((0, MAX_LEVELS)) => f.write_str(mark(!is_any, "{,}")),
                Some((0, most)) => write!(f, "{{,{most}}}"),
                Some((least, MAX_LEVELS)) => write!(f, "{{{least},}}"),
                Some((least, most)) => write!(f, "{{{least},{most}}}"),
            }?;
        }
        Ok(())
    }
}
