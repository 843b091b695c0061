//! Rewrites Postgres's regular expressions in the syntax of `fancy-regex`.

use super::Flags;
use crate::io::append;
use crate::{Error, Result, error};

/// The largest count in `{m,n}`.
const MAX_REPEAT: u32 = 255;

pub(super) fn invalid(problem: &str) -> Error {
    error!(
        INVALID_REGULAR_EXPRESSION,
        "invalid regular expression: {problem}"
    )
}

/// A translated pattern, and what decides which of several matches Postgres would take.
#[derive(Default)]
pub(super) struct Translation {
    pub source: String,
    /// The first quantifier is lazy, so the whole match is the shortest.
    pub prefers_shortest: bool,
    /// Trying the choices in order may not find the longest match first.
    pub has_choices: bool,
}

struct Translator<'a> {
    rest: &'a str,
    flags: Flags,
    /// The text will be ASCII, so classes can be. They then compile many times faster.
    ascii: bool,
    /// Where in the source each greedy quantifier ends.
    greedy: Vec<usize>,
    out: Translation,
    groups: u32,
    has_preference: bool,
}

pub(super) fn translate(pattern: &str, mut flags: Flags, ascii: bool) -> Result<Translation> {
    let mut rest = pattern;
    if !flags.literal {
        flags.literal = pattern.starts_with("***=");
        rest = rest
            .strip_prefix("***=")
            .or_else(|| rest.strip_prefix("***:"))
            .unwrap_or(rest);
    }
    let options = rest
        .strip_prefix("(?")
        .filter(|options| !flags.literal && options.starts_with(char::is_alphabetic));
    if let Some(options) = options {
        let (letters, after) = options
            .split_once(')')
            .ok_or_else(|| invalid("invalid embedded option"))?;
        flags = flags
            .with(letters)
            .ok()
            .filter(|_| !letters.contains('g'))
            .ok_or_else(|| invalid("invalid embedded option"))?;
        rest = after;
    }
    let mut translator = Translator {
        rest,
        flags,
        ascii,
        greedy: Vec::new(),
        out: Translation::default(),
        groups: 0,
        has_preference: false,
    };
    for (wanted, option) in [
        (flags.ignores_case, "(?i)"),
        (!flags.stops_at_newline, "(?s)"),
        (flags.anchors_at_newline, "(?m)"),
    ] {
        translator.push(if wanted { option } else { "" });
    }
    translator.push("(?:");
    if flags.literal {
        rest.chars().for_each(|c| translator.literal(c));
    } else {
        translator.expression()?;
    }
    translator.push(")");
    Ok(translator.out)
}

/// What a backslash and the characters after it stand for.
enum Escape {
    Character(char),
    /// The inside of a bracket expression, and whether it is negated.
    Class(&'static str, bool),
    Constraint(&'static str),
    BackReference(u32),
}

impl Translator<'_> {
    fn push(&mut self, text: &str) {
        self.out.source.push_str(text);
    }

    fn next(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest
            .strip_prefix(prefix)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn skip_past(&mut self, end: char) {
        self.rest = self.rest.split_once(end).map_or("", |(_, rest)| rest);
    }

    fn digits(&mut self, radix: u32, most: usize) -> Option<u32> {
        let count = self
            .rest
            .chars()
            .take(most)
            .take_while(|c| c.is_digit(radix))
            .count();
        let (digits, rest) = self.rest.split_at(count);
        self.rest = rest;
        u32::from_str_radix(digits, radix).ok()
    }

    fn literal(&mut self, c: char) {
        if c.is_alphanumeric() {
            self.out.source.push(c);
        } else {
            append(
                &mut self.out.source,
                format_args!("\\x{{{:x}}}", u32::from(c)),
            );
        }
    }

    fn expression(&mut self) -> Result<()> {
        // For each open group, whether it may take a quantifier, and where it starts.
        let mut open: Vec<(bool, usize)> = Vec::new();
        // Where the group starts that has just ended.
        let mut closed = None;
        let (mut repeatable, mut top_level_choice) = (false, false);
        while let Some(c) = self.next() {
            let group = closed.take();
            repeatable = match c {
                _ if self.flags.expanded && c.is_whitespace() => continue,
                '#' if self.flags.expanded => {
                    self.skip_past('\n');
                    continue;
                }
                '(' if self.eat("?#") => {
                    self.skip_past(')');
                    continue;
                }
                '(' => {
                    open.push((
                        self.open_group(open.iter().any(|group| !group.0)),
                        self.out.source.len(),
                    ));
                    false
                }
                ')' => {
                    self.push(")");
                    let (repeatable, start) = open
                        .pop()
                        .ok_or_else(|| invalid("parentheses () not balanced"))?;
                    closed = Some(start);
                    repeatable
                }
                '*' | '+' | '?' | '{'
                    if c != '{' || self.rest.starts_with(|c: char| c.is_ascii_digit()) =>
                {
                    if !repeatable {
                        return Err(invalid("quantifier operand invalid"));
                    }
                    self.quantifier(c, group)?;
                    false
                }
                '|' => {
                    top_level_choice |= open.is_empty();
                    (self.out.has_choices, self.has_preference) = (true, true);
                    self.push("|");
                    false
                }
                _ => self.atom(c)?,
            };
        }
        self.out.prefers_shortest &= !top_level_choice;
        if open.is_empty() {
            Ok(())
        } else {
            Err(invalid("parentheses () not balanced"))
        }
    }

    /// Gives whether the group may take a quantifier, which a look-around may not.
    fn open_group(&mut self, in_look_around: bool) -> bool {
        let kind = ["?:", "?=", "?!", "?<=", "?<!"]
            .into_iter()
            .find(|kind| self.eat(kind));
        let kind = kind.unwrap_or(if in_look_around { "?:" } else { "" });
        self.groups += u32::from(kind.is_empty());
        self.push("(");
        self.push(kind);
        matches!(kind, "" | "?:")
    }

    /// Reads a quantifier. If it follows a group, `group` is where that starts.
    fn quantifier(&mut self, first: char, group: Option<usize>) -> Result<()> {
        let (written, exact) = if first == '{' {
            self.bounds()?
        } else {
            (first.to_string(), false)
        };
        let lazy = self.eat("?");
        self.out.has_choices |= lazy || group.is_some();
        if !exact && !std::mem::replace(&mut self.has_preference, true) {
            self.out.prefers_shortest = lazy;
        }
        if written != "{1,1}" {
            self.push(&written);
            if lazy {
                self.push("?")
            } else {
                self.greedy.push(self.out.source.len())
            }
        } else if let Some(start) = group.filter(|_| lazy) {
            // `(...){1,1}?` repeats nothing, and asks for the group's shortest match.
            while let Some(end) = self.greedy.pop_if(|end| *end > start) {
                self.out.source.insert(end, '?');
            }
        }
        Ok(())
    }

    /// Reads the rest of `{m,n}`, and gives it with whether it was written `{m}`.
    fn bounds(&mut self) -> Result<(String, bool)> {
        let least = self.digits(10, 9).unwrap_or(0);
        let exact = !self.eat(",");
        let most = if exact {
            Some(least)
        } else {
            self.digits(10, 9)
        };
        if self.rest.is_empty() {
            return Err(invalid("braces {} not balanced"));
        }
        if !self.eat("}") || !(least..=MAX_REPEAT).contains(&most.unwrap_or(least)) {
            return Err(invalid("invalid repetition count(s)"));
        }
        Ok((
            format!(
                "{{{least},{}}}",
                most.map_or(String::new(), |most| most.to_string())
            ),
            exact,
        ))
    }

    /// Gives whether the atom may take a quantifier.
    fn atom(&mut self, first: char) -> Result<bool> {
        let escape = match first {
            '^' => Escape::Constraint("^"),
            '$' => Escape::Constraint("$"),
            '[' if self.eat("[:<:]]") => Escape::Constraint(r"\<"),
            '[' if self.eat("[:>:]]") => Escape::Constraint(r"\>"),
            '[' => return self.brackets().map(|()| true),
            '.' => {
                self.push(".");
                return Ok(true);
            }
            '\\' => self.escape()?,
            _ => Escape::Character(first),
        };
        match escape {
            Escape::Constraint(constraint) => self.push(constraint),
            Escape::BackReference(group) => self.push(&format!("(?:\\{group})")),
            _ => self.member(&escape)?,
        }
        Ok(!matches!(escape, Escape::Constraint(_)))
    }

    /// Appends a character or a class, which reads the same inside brackets and outside.
    fn member(&mut self, member: &Escape) -> Result<()> {
        match *member {
            Escape::Character(c) => self.literal(c),
            Escape::Class(class, negated) => {
                self.push(&format!("[{}{class}]", if negated { "^" } else { "" }))
            }
            _ => return Err(invalid("invalid escape \\ sequence")),
        }
        Ok(())
    }

    fn class(&self, name: &str) -> Result<&'static str> {
        let (ascii, unicode) = match name {
            "alpha" => ("a-zA-Z", r"\p{L}"),
            "digit" => ("0-9", r"\p{Nd}"),
            "alnum" => ("a-zA-Z0-9", r"\p{L}\p{Nd}"),
            "word" => ("a-zA-Z0-9_", r"\p{L}\p{Nd}_"),
            "upper" | "lower" if self.flags.ignores_case => return self.class("alpha"),
            "upper" => ("A-Z", r"\p{Lu}"),
            "lower" => ("a-z", r"\p{Ll}"),
            "space" => (r"\t-\r\x1c-\x20", r"\s\x1c-\x1f"),
            "blank" => (r"\t\x20", r"\t\x20"),
            "punct" => (r"\p{P}", r"\p{P}"),
            "cntrl" => (r"\p{Cc}", r"\p{Cc}"),
            "graph" => ("!-~", r"\p{L}\p{M}\p{N}\p{P}\p{S}"),
            "print" => (r"\x20-~", r"\P{C}"),
            "xdigit" => ("0-9a-fA-F", "0-9a-fA-F"),
            "ascii" => (r"\x00-\x7f", r"\x00-\x7f"),
            _ => return Err(invalid("invalid character class")),
        };
        Ok(if self.ascii { ascii } else { unicode })
    }

    fn escape(&mut self) -> Result<Escape> {
        let bad = || invalid("invalid escape \\ sequence");
        let start = self.rest;
        let letter = self.next().ok_or_else(bad)?;
        let code = match letter {
            'd' | 'D' => return Ok(Escape::Class(self.class("digit")?, letter == 'D')),
            's' | 'S' => return Ok(Escape::Class(self.class("space")?, letter == 'S')),
            'w' | 'W' => return Ok(Escape::Class(self.class("word")?, letter == 'W')),
            'A' => return Ok(Escape::Constraint(r"\A")),
            'Z' => return Ok(Escape::Constraint(r"\z")),
            'm' => return Ok(Escape::Constraint(r"\<")),
            'M' => return Ok(Escape::Constraint(r"\>")),
            'y' => return Ok(Escape::Constraint(r"\b")),
            'Y' => return Ok(Escape::Constraint(r"\B")),
            'a' => Some(0x07),
            'b' => Some(0x08),
            'B' => Some('\\'.into()),
            'e' => Some(0x1B),
            'f' => Some(0x0C),
            'n' => Some(0x0A),
            'r' => Some(0x0D),
            't' => Some(0x09),
            'v' => Some(0x0B),
            'c' => self.next().map(|c| u32::from(c) & 0x1F),
            'u' => self
                .digits(16, 4)
                .filter(|_| start.len() - self.rest.len() == 5),
            'U' => self
                .digits(16, 8)
                .filter(|_| start.len() - self.rest.len() == 9),
            'x' => self.digits(16, usize::MAX),
            '0'..='9' => {
                self.rest = start;
                match self.digits(10, 3).filter(|_| letter != '0') {
                    Some(group) if group <= self.groups => return Ok(Escape::BackReference(group)),
                    Some(..10) => return Err(invalid("invalid backreference number")),
                    _ => self.rest = start,
                }
                self.digits(8, 3)
            }
            _ => (!letter.is_ascii_alphabetic()).then_some(letter.into()),
        };
        code.and_then(char::from_u32)
            .map(Escape::Character)
            .ok_or_else(bad)
    }

    fn bracket_member(&mut self) -> Result<Escape> {
        let unbalanced = || invalid("brackets [] not balanced");
        let named = [("[:", ":]"), ("[.", ".]"), ("[=", "=]")]
            .into_iter()
            .find(|(open, _)| self.eat(open));
        if let Some((_, close)) = named {
            let (name, rest) = self.rest.split_once(close).ok_or_else(unbalanced)?;
            self.rest = rest;
            return match close {
                ":]" => Ok(Escape::Class(self.class(name)?, false)),
                _ => name
                    .parse()
                    .map(Escape::Character)
                    .map_err(|_| invalid("invalid collating element")),
            };
        }
        match self.next().ok_or_else(unbalanced)? {
            '\\' => self.escape(),
            c => Ok(Escape::Character(c)),
        }
    }

    fn brackets(&mut self) -> Result<()> {
        let negated = self.eat("^");
        self.push(match (negated, self.flags.stops_at_newline) {
            (true, true) => r"[^\n",
            (true, false) => "[^",
            (false, _) => "[",
        });
        loop {
            let from = self.bracket_member()?;
            self.member(&from)?;
            if !self.rest.starts_with("-]") && self.eat("-") {
                match (from, self.bracket_member()?) {
                    (Escape::Character(from), Escape::Character(to))
                        if from <= to
                            && (!self.rest.starts_with('-') || self.rest.starts_with("-]")) =>
                    {
                        self.push("-");
                        self.literal(to);
                    }
                    _ => return Err(invalid("invalid character range")),
                }
            }
            if self.eat("]") {
                self.push("]");
                return Ok(());
            }
        }
    }
}
