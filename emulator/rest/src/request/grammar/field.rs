//! Names, quoted values and JSON paths.

use super::Scanner;
use crate::request::tree::{Field, JsonStep};

impl<'a> Scanner<'a> {
    /// Letters, digits, `_`, `$` and inner spaces.
    pub fn identifier(&mut self) -> Option<&'a str> {
        let word =
            self.take_while(|c| c.is_alphabetic() || c.is_ascii_digit() || "_ $".contains(c));
        self.expect::<()>("letter");
        self.expect::<()>("digit");
        (!word.is_empty()).then(|| word.trim())
    }

    /// `"a, b"`, in which a backslash escapes the next character.
    pub fn quoted(&mut self) -> Option<String> {
        self.token("\"")?;
        let mut text = String::new();
        loop {
            text.push_str(self.take_while(|c| c != '"' && c != '\\'));
            if self.token("\\").is_none() {
                return self.token("\"").map(|()| text);
            }
            let escaped = self
                .rest()
                .chars()
                .next()
                .or_else(|| self.expect("any character"))?;
            text.push_str(self.advance(escaped.len_utf8()));
        }
    }

    /// A quoted text, or words joined by dashes that start no arrow.
    fn dashed(&mut self, word: fn(&mut Self) -> Option<&'a str>) -> Option<String> {
        if self.rest().starts_with('"') {
            return self.quoted();
        }
        let dash = |scanner: &mut Self| {
            if scanner.rest().starts_with("->") {
                None
            } else {
                scanner.token("-")
            }
        };
        Some(self.separated(word, dash)?.join("-"))
    }

    pub fn name(&mut self) -> Option<String> {
        self.described("field name (* or [a..z0..9_$])", |scanner| {
            scanner.dashed(Self::identifier)
        })
    }

    pub fn field(&mut self) -> Option<Field> {
        self.skip_spaces();
        let field = Field {
            name: self.name()?,
            steps: self.json_steps()?,
        };
        self.skip_spaces();
        Some(field)
    }

    pub fn json_steps(&mut self) -> Option<Vec<JsonStep>> {
        const LONGEST: usize = 64;
        let mut steps = Vec::new();
        while let Some(operator) = self.choice(&[("->>", "->>"), ("->", "->")]) {
            if steps.len() == LONGEST {
                return self.expect("at most 64 steps in a JSON path");
            }
            let index = self.attempt(Self::json_index);
            let is_index = index.is_some();
            steps.push(JsonStep {
                operator,
                key: index.or_else(|| self.json_key())?,
                is_index,
            });
        }
        Some(steps)
    }

    fn json_index(&mut self) -> Option<String> {
        let sign = self.token("-").map_or("", |()| "-");
        let digits = self.take_while(|c| c.is_ascii_digit());
        if digits.is_empty() {
            return self.expect("digit");
        }
        self.ends_before(&["->", "::", ".", ","])?;
        Some(format!("{sign}{digits}"))
    }

    fn json_key(&mut self) -> Option<String> {
        self.described(
            "any non reserved character different from: .,>()",
            |scanner| {
                scanner.dashed(
                    |scanner| match scanner.take_while(|c| !"(-:.,>)".contains(c)) {
                        "" => scanner.expect("a key"),
                        word => Some(word.trim()),
                    },
                )
            },
        )
    }
}
