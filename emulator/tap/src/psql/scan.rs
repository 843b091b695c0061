//! Cutting a script into statements and backslash commands, with its variables filled in.

use std::collections::HashMap;

use emulator_syntax::{quote_literal, split_script};

/// What `\set` and `\gset` have set.
pub type Variables = HashMap<String, String>;

/// Why [`Scanner::next`] stopped.
pub enum Piece<'a> {
    /// The buffer holds a whole statement. `COPY ... FROM stdin` comes with its lines.
    Statement { copy_data: Option<&'a str> },
    /// A backslash command's name, and the rest of its line.
    Command(&'a str, &'a str),
}

/// A place in a script.
pub struct Scanner<'a> {
    script: &'a str,
    at: usize,
    /// The SQL since the last statement.
    pub buffer: String,
}

impl<'a> Scanner<'a> {
    pub fn new(script: &'a str) -> Self {
        Self {
            script,
            at: 0,
            buffer: String::new(),
        }
    }

    /// The line that the last piece ended on.
    pub fn line(&self) -> usize {
        self.script[..self.at]
            .trim_end_matches('\n')
            .matches('\n')
            .count()
            + 1
    }

    /// Reads on into the buffer. A last statement needs no semicolon.
    pub fn next(&mut self, variables: &Variables) -> Option<Piece<'a>> {
        while let Some(first) = self.rest().chars().next() {
            let rest = self.rest();
            if let Some((value, length)) = variable(rest, variables) {
                self.buffer += &value;
                self.at += length;
            } else if first == '\\' {
                return Some(self.command());
            } else {
                let token = &rest[..token_length(rest)];
                self.at += token.len();
                self.buffer += token;
                if let Some(statement) = (first == ';').then(|| self.statement()).flatten() {
                    return Some(statement);
                }
            }
        }
        (!self.buffer.trim().is_empty()).then_some(Piece::Statement { copy_data: None })
    }

    fn rest(&self) -> &'a str {
        &self.script[self.at..]
    }

    /// A semicolon within parentheses or `BEGIN ATOMIC` ends nothing.
    fn statement(&mut self) -> Option<Piece<'a>> {
        const PROBE: &str = "probe";
        let followed = format!("{}\n\\.\n{PROBE}", self.buffer);
        let statements = split_script(&followed);
        statements.last().filter(|last| last.text == PROBE)?;
        let copy_data = statements[0].copy_data.map(|_| {
            let mut lines = self.rest().split_inclusive('\n');
            self.at += lines.next().map_or(0, str::len);
            let (start, mut end) = (self.at, self.at);
            for line in lines {
                self.at += line.len();
                if line.trim_end() == "\\." {
                    break;
                }
                end = self.at;
            }
            &self.script[start..end]
        });
        Some(Piece::Statement { copy_data })
    }

    /// Its arguments end with the line, or at another backslash.
    fn command(&mut self) -> Piece<'a> {
        let line = self.rest()[1..].lines().next().unwrap_or_default();
        let mut end = 0;
        while let Some(first) = line[end..].chars().next().filter(|it| *it != '\\') {
            end += match first {
                '\'' | '"' => quoted_length(&line[end..], first == '\''),
                _ => first.len_utf8(),
            };
        }
        self.at += 1
            + end
            + if line[end..].starts_with("\\\\") {
                2
            } else {
                0
            };
        let command = &line[..end];
        let (name, arguments) = command
            .split_once(char::is_whitespace)
            .unwrap_or((command, ""));
        Piece::Command(name, arguments)
    }
}

/// A command's arguments, without their single quotes and with their variables filled in.
pub fn arguments(mut text: &str, variables: &Variables) -> Result<Vec<String>, &'static str> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    while let Some(first) = text.chars().next() {
        let (piece, length) = match (first, variable(text, variables)) {
            (_, Some(found)) => found,
            ('`', _) => return Err("the emulator runs no shell commands in backquotes"),
            ('\'', _) => {
                let length = quoted_length(text, true);
                let inside = text[1..length].strip_suffix('\'');
                (
                    unescape(inside.ok_or("unterminated quoted string")?),
                    length,
                )
            }
            ('"', _) => {
                let length = quoted_length(text, false);
                (text[..length].to_owned(), length)
            }
            _ => (first.to_string(), first.len_utf8()),
        };
        if first.is_whitespace() {
            words.extend(word.take());
        } else {
            word.get_or_insert_default().push_str(&piece);
        }
        text = &text[length..];
    }
    words.extend(word);
    Ok(words)
}

fn unescape(text: &str) -> String {
    let mut characters = text.chars();
    std::iter::from_fn(|| match characters.next()? {
        '\'' => characters.next(),
        '\\' => characters.next().map(|escaped| match escaped {
            'n' => '\n',
            't' => '\t',
            'r' => '\r',
            other => other,
        }),
        other => Some(other),
    })
    .collect()
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || !character.is_ascii()
}

/// What `:name`, `:'name'`, `:"name"` or `:{?name}` stands for, and its length. One that is not set
/// stays as it is.
fn variable(text: &str, variables: &Variables) -> Option<(String, usize)> {
    let text = text.strip_prefix(':')?;
    let marks = [("'", "'"), ("\"", "\""), ("{?", "}"), ("", "")];
    let (open, close) = marks.into_iter().find(|(open, _)| text.starts_with(open))?;
    let text = &text[open.len()..];
    let (name, after) = text.split_at(text.find(|it| !is_in_name(it)).unwrap_or(text.len()));
    after.strip_prefix(close)?;
    let value = match (open, variables.get(name)) {
        ("{?", Some(_)) => "TRUE".to_owned(),
        ("{?", None) => "FALSE".to_owned(),
        ("'", value) => quote_literal(value?),
        ("\"", value) => format!("\"{}\"", value?.replace('"', "\"\"")),
        (_, value) => value?.clone(),
    };
    Some((value, 1 + open.len() + name.len() + close.len()))
}

/// The length of the word, quotation, comment or mark that a text starts with.
fn token_length(text: &str) -> usize {
    let word = |text: &str| text.find(|it| !is_in_name(it)).unwrap_or(text.len());
    match text.as_bytes() {
        [b'\'' | b'"', ..] => quoted_length(text, false),
        [b'e' | b'E', b'\'', ..] => 1 + quoted_length(&text[1..], true),
        [b'-', b'-', ..] => text.find('\n').unwrap_or(text.len()),
        [b'/', b'*', ..] => comment_length(text),
        [b':', b':', ..] => 2,
        [b'$', next, ..] if !next.is_ascii_digit() => {
            let tag = text
                .get(..word(&text[1..]) + 2)
                .filter(|tag| tag.ends_with('$'));
            tag.map_or(1, |tag| {
                let end = text[tag.len()..].find(tag);
                end.map_or(text.len(), |end| end + 2 * tag.len())
            })
        }
        _ if word(text) > 0 => (text.find(|it| !is_in_name(it) && it != '$')).unwrap_or(text.len()),
        _ => 1,
    }
}

fn quoted_length(text: &str, has_escapes: bool) -> usize {
    let bytes = text.as_bytes();
    let mut at = 1;
    while let Some(&byte) = bytes.get(at) {
        let is_quote = byte == bytes[0];
        if is_quote && bytes.get(at + 1) != Some(&byte) {
            return at + 1;
        }
        at += if is_quote || has_escapes && byte == b'\\' {
            2
        } else {
            1
        };
    }
    text.len()
}

/// Comments nest.
fn comment_length(text: &str) -> usize {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 && at < text.len() {
        (at, depth) = match text.as_bytes()[at..] {
            [b'/', b'*', ..] => (at + 2, depth + 1),
            [b'*', b'/', ..] => (at + 2, depth - 1),
            _ => (at + 1, depth),
        };
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces(script: &str) -> Vec<String> {
        let variables = Variables::from([("a".into(), "it's".into())]);
        let mut scanner = Scanner::new(script);
        std::iter::from_fn(|| {
            Some(match scanner.next(&variables)? {
                Piece::Command(name, rest) => format!("{name}{:?}", arguments(rest, &variables)),
                Piece::Statement { copy_data } => {
                    std::mem::take(&mut scanner.buffer).trim().to_owned() + copy_data.unwrap_or("")
                }
            })
        })
        .collect()
    }

    #[test]
    fn fills_in_variables_only_outside_quotes() {
        assert_eq!(
            pieces(
                r#"select :'a', :"a", :b, x::a, ':a;', $t$ :a; $t$, e'\':a' /* /* */ :a; */; :{?a}"#
            ),
            [
                r#"select 'it''s', "it's", :b, x::a, ':a;', $t$ :a; $t$, e'\':a' /* /* */ :a; */;"#,
                "TRUE"
            ]
        );
    }

    #[test]
    fn finds_commands_and_copy_data() {
        assert_eq!(
            pieces("\\set x 'a b''\\n':a c \\\\ copy t from stdin;\n1\t\\N\n\\.\nf (a; b);"),
            [
                r#"setOk(["x", "a b'\nit's", "c"])"#,
                "copy t from stdin;1\t\\N\n",
                "f (a; b);"
            ]
        );
    }

    #[test]
    fn loses_nothing_of_any_text() {
        let parts = [
            "'", "\"", "$", "$é$", "e", ":", "/*", "*/", "--", "\n", ";", "(", "é", "{?", "\\",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let bare = |text: &str| text.replace('\n', "");
        for _ in 0..5000 {
            let script: String = (0..8).map(|_| parts[random.usize(..parts.len())]).collect();
            let found = pieces(&script).concat();
            if !script.contains('\\') {
                assert_eq!(bare(&found), bare(&script));
            }
        }
    }
}
