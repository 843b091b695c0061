//! A script to its statements, without parsing them.

use crate::lexer::{Lexer, Token, TokenKind};

/// One statement of a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScriptStatement<'a> {
    /// From its first token to its last, without the semicolon.
    pub text: &'a str,
    /// The byte offset of `text` in the script.
    pub offset: usize,
    /// The lines after `COPY ... FROM stdin;`, without the closing `\.`.
    pub copy_data: Option<&'a str>,
    /// Whether a backslash command was skipped to reach it.
    pub follows_psql_command: bool,
}

impl ScriptStatement<'_> {
    /// Where it ends in the script, in bytes.
    pub fn end(&self) -> usize {
        self.offset + self.text.len()
    }
}

/// Splits a script as `psql` would, skipping its backslash commands. It cannot fail: text that does
/// not lex becomes the last statement, and parsing that gives the error.
pub fn split_script(script: &str) -> Vec<ScriptStatement<'_>> {
    let mut lexer = Lexer::new(script);
    if script.starts_with('\u{feff}') {
        lexer.seek('\u{feff}'.len_utf8());
    }
    let mut statements = Vec::new();
    let mut span: Option<(usize, usize)> = None;
    let mut boundary = Boundary::default();
    let mut follows_psql_command = false;
    loop {
        let token = match lexer.next_token() {
            Ok(token) => token,
            Err(_) => {
                let offset = span.map_or(lexer.token_start(), |(start, _)| start);
                statements.push(ScriptStatement {
                    text: &script[offset..],
                    offset,
                    copy_data: None,
                    follows_psql_command,
                });
                return statements;
            }
        };
        let (start, end) = (token.start as usize, token.end as usize);
        if span.is_none() && token.is("\\") {
            lexer.seek(next_line(script, end));
            follows_psql_command = true;
        } else if token.kind == TokenKind::End || boundary.ends_at(&token) {
            if let Some((offset, last)) = span.take() {
                let copy_data = boundary.reads_stdin.then(|| {
                    let (data, resume) = copy_data(script, next_line(script, end));
                    lexer.seek(resume);
                    data
                });
                statements.push(ScriptStatement {
                    text: &script[offset..last],
                    offset,
                    copy_data,
                    follows_psql_command: std::mem::take(&mut follows_psql_command),
                });
            }
            if token.kind == TokenKind::End {
                return statements;
            }
            boundary = Boundary::default();
        } else {
            span = Some((span.map_or(start, |(first, _)| first), end));
        }
    }
}

/// Finds the semicolon that ends a statement: one outside parentheses and `BEGIN ATOMIC ... END`.
#[derive(Default)]
pub(crate) struct Boundary {
    seen: usize,
    parentheses: usize,
    blocks: usize,
    copying: bool,
    after_begin: bool,
    after_from: bool,
    reads_stdin: bool,
}

impl Boundary {
    /// Takes each token of the statement in turn.
    pub fn ends_at(&mut self, token: &Token) -> bool {
        let outermost = self.parentheses == 0;
        match token.syntax() {
            ";" => return outermost && self.blocks == 0,
            "(" => self.parentheses += 1,
            ")" => self.parentheses = self.parentheses.saturating_sub(1),
            "copy" if self.seen == 0 => self.copying = true,
            "stdin" if self.copying && self.after_from && outermost => self.reads_stdin = true,
            "atomic" if self.after_begin && outermost => self.blocks += 1,
            "case" if self.blocks > 0 && outermost => self.blocks += 1,
            "end" if outermost => self.blocks = self.blocks.saturating_sub(1),
            _ => {}
        }
        self.seen += 1;
        self.after_begin = token.is("begin");
        self.after_from = token.is("from");
        false
    }
}

fn next_line(script: &str, from: usize) -> usize {
    script[from..]
        .find('\n')
        .map_or(script.len(), |newline| from + newline + 1)
}

/// The data that starts at `start`, and where the script goes on after it.
fn copy_data(script: &str, start: usize) -> (&str, usize) {
    let mut end = start;
    for line in script[start..].split_inclusive('\n') {
        if line.trim_end_matches(['\r', '\n']) == "\\." {
            return (&script[start..end], end + line.len());
        }
        end += line.len();
    }
    (&script[start..], end)
}
