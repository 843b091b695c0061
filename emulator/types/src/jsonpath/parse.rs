//! Reads the text of a path.

use super::methods::{METHODS, regex_flags};
use super::tree::{COMPARISON, Expression, OPERATORS, Path, SIGN, Step};
use crate::pattern::Pattern;
use crate::{Error, Jsonb, Numeric, Result, bail, error};

/// The most operands and accessors in a path, which bounds the depth of its evaluation.
const MAX_PARTS: usize = 500;

struct Parser<'a> {
    rest: &'a str,
    parts: usize,
    in_filter: bool,
    in_subscript: bool,
}

pub(super) fn parse(text: &str) -> Result<Path> {
    if text.trim().is_empty() {
        return Err(Error::invalid_input("jsonpath", text));
    }
    let mut parser = Parser {
        rest: text,
        parts: 0,
        in_filter: false,
        in_subscript: false,
    };
    let strict = !parser.eat("lax") && parser.eat("strict");
    let expression = parser.expression(0)?;
    if parser.rest.trim().is_empty() {
        Ok(Path { strict, expression })
    } else {
        Err(parser.unexpected())
    }
}

fn is_word_character(c: char) -> bool {
    !c.is_whitespace() && !"?%$.[]{}()|&!=<>@#,*:-+/\\\"".contains(c)
}

/// The error for a text that starts as a number and goes on as none.
fn trailing_junk(text: &str) -> Error {
    let digits = text
        .find(|c: char| !c.is_ascii_digit() && c != '.')
        .unwrap_or(text.len());
    let junk = text[digits..]
        .chars()
        .next()
        .filter(|c| is_word_character(*c));
    let token = &text[..digits + junk.map_or(0, char::len_utf8)];
    error!(
        SYNTAX_ERROR,
        "trailing junk after numeric literal at or near \"{token}\" of jsonpath input"
    )
}

impl<'a> Parser<'a> {
    fn unexpected(&self) -> Error {
        let rest = self.rest.trim_start();
        let length = rest
            .find(|c| !is_word_character(c))
            .unwrap_or(rest.len())
            .max(rest.ceil_char_boundary(1));
        match &rest[..length] {
            "" => error!(SYNTAX_ERROR, "syntax error at end of jsonpath input"),
            token => error!(
                SYNTAX_ERROR,
                "syntax error at or near \"{token}\" of jsonpath input"
            ),
        }
    }

    /// Reads a symbol, or a keyword, which is in any case unless it is a literal.
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        let Some((start, rest)) = self.rest.split_at_checked(token.len()) else {
            return false;
        };
        let is_literal = matches!(token, "true" | "false" | "null");
        let found = (start == token || !is_literal && start.eq_ignore_ascii_case(token))
            && !(token.ends_with(is_word_character) && rest.starts_with(is_word_character));
        self.rest = if found { rest } else { self.rest };
        found
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) {
            Ok(())
        } else {
            Err(self.unexpected())
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn word(&mut self) -> &'a str {
        self.take(
            self.rest
                .find(|c| !is_word_character(c))
                .unwrap_or(self.rest.len()),
        )
    }

    fn string(&mut self) -> Result<String> {
        self.expect("\"")?;
        let text = self.unescaped(|c| c != '"')?;
        if self.rest.is_empty() {
            bail!(
                SYNTAX_ERROR,
                "unterminated quoted string at end of jsonpath input"
            );
        }
        self.take(1);
        Ok(text)
    }

    /// Reads characters that pass `test`, and escapes.
    fn unescaped(&mut self, test: fn(char) -> bool) -> Result<String> {
        let mut units = Vec::new();
        while let Some(next) = self.rest.chars().next().filter(|c| *c == '\\' || test(*c)) {
            self.take(next.len_utf8());
            let code = if next == '\\' {
                self.escape()?
            } else {
                next.into()
            };
            match char::from_u32(code) {
                Some('\0') => bail!(
                    UNTRANSLATABLE_CHARACTER,
                    "unsupported Unicode escape sequence"
                ),
                Some(c) => units.extend_from_slice(c.encode_utf16(&mut [0; 2])),
                None => units.push(
                    u16::try_from(code)
                        .map_err(|_| error!(SYNTAX_ERROR, "invalid Unicode code point"))?,
                ),
            }
        }
        String::from_utf16(&units).map_err(|_| {
            error!(
                INVALID_TEXT_REPRESENTATION,
                "invalid input syntax for type jsonpath"
            )
        })
    }

    /// Reads what follows a backslash.
    fn escape(&mut self) -> Result<u32> {
        let letter = self.rest.chars().next().ok_or_else(|| self.unexpected())?;
        self.take(letter.len_utf8());
        let (digits, length) = match letter {
            'u' if self.rest.starts_with('{') => {
                let end = self.rest.find('}').filter(|end| *end <= 7).unwrap_or(1);
                (self.rest.get(1..end), end + 1)
            }
            'u' => (self.rest.get(..4), 4),
            'x' => (self.rest.get(..2), 2),
            _ => {
                return Ok("btnvfr"
                    .find(letter)
                    .map_or(letter.into(), |at| 8 + at as u32));
            }
        };
        let code = digits
            .filter(|digits| !digits.starts_with('+'))
            .and_then(|digits| u32::from_str_radix(digits, 16).ok());
        let code =
            code.ok_or_else(|| error!(SYNTAX_ERROR, "invalid escape sequence in jsonpath input"))?;
        self.take(length);
        Ok(code)
    }

    /// A key or the name of a variable, in quotes or not.
    fn name(&mut self) -> Result<String> {
        if self.rest.starts_with('"') {
            self.string()
        } else {
            self.unescaped(is_word_character)
        }
    }

    fn number(&mut self) -> Result<Numeric> {
        let start = self.rest.trim_start();
        self.rest = start;
        if matches!(
            start.as_bytes(),
            [b'0', b'0'..=b'9' | b'_', ..] | [b'0', _, b'_', ..]
        ) {
            return Err(trailing_junk(start));
        }
        let is_decimal = !self.word().contains(char::is_alphabetic);
        if is_decimal && self.rest.starts_with('.') {
            self.take(1);
            self.word();
        }
        if start[..start.len() - self.rest.len()].ends_with(['e', 'E'])
            && self.rest.starts_with(['-', '+'])
        {
            self.take(1);
            self.word();
        }
        let parsed = Numeric::parse(&start[..start.len() - self.rest.len()])
            .ok()
            .filter(Numeric::is_finite);
        parsed.ok_or_else(|| match start.starts_with(|c: char| c.is_ascii_digit()) {
            true => trailing_junk(start),
            false => Parser {
                rest: start,
                ..*self
            }
            .unexpected(),
        })
    }

    fn count_part(&mut self) -> Result<()> {
        self.parts += 1;
        if self.parts > MAX_PARTS {
            Err(Error::too_deep())
        } else {
            Ok(())
        }
    }

    fn typed(&self, expression: Expression, predicate: bool) -> Result<Box<Expression>> {
        if expression.is_predicate() == predicate {
            Ok(expression.into())
        } else {
            Err(self.unexpected())
        }
    }

    fn expression(&mut self, least: u8) -> Result<Expression> {
        let mut left = self.operand()?;
        loop {
            if least <= COMPARISON && self.eat("like_regex") {
                let (pattern, flags) = (
                    self.string()?,
                    if self.eat("flag") {
                        self.string()?
                    } else {
                        String::new()
                    },
                );
                Pattern::compile(&pattern, regex_flags(&flags)?)?;
                left = Expression::LikeRegex(
                    self.typed(left, false)?,
                    pattern,
                    "ismxq".replace(|c| !flags.contains(c), ""),
                );
                continue;
            }
            let Some((operator, priority)) = OPERATORS
                .into_iter()
                .find(|(operator, priority)| *priority >= least && self.eat(operator))
            else {
                return Ok(left);
            };
            let (logical, right) = (priority < COMPARISON, self.expression(priority + 1)?);
            left = Expression::Binary(
                self.typed(left, logical)?,
                if operator == "<>" { "!=" } else { operator },
                self.typed(right, logical)?,
            );
        }
    }

    /// Reads an expression and the parenthesis that closes it.
    fn enclosed(&mut self) -> Result<Expression> {
        let inner = self.expression(0)?;
        self.expect(")").map(|()| inner)
    }

    fn operand(&mut self) -> Result<Expression> {
        self.count_part()?;
        if self.eat("!") {
            let inner = self.operand()?;
            return Ok(Expression::Not(self.typed(inner, true)?));
        }
        if let Some(sign) = ['+', '-']
            .into_iter()
            .find(|sign| self.eat(&sign.to_string()))
        {
            return Ok(match self.expression(SIGN)? {
                Expression::Literal(Jsonb::Number(number)) => {
                    Expression::Literal(Jsonb::Number(if sign == '-' {
                        number.neg()
                    } else {
                        number
                    }))
                }
                operand => Expression::Signed(sign, self.typed(operand, false)?),
            });
        }
        let (start, mut steps) = (self.primary()?, Vec::new());
        while let Some(step) = self.step()? {
            self.count_part()?;
            steps.push(step);
        }
        Ok(if steps.is_empty() {
            start
        } else {
            Expression::Chain(start.into(), steps)
        })
    }

    fn primary(&mut self) -> Result<Expression> {
        let starts = ["(", "exists", "$", "@", "last", "true", "false", "null"];
        Ok(match starts.into_iter().find(|start| self.eat(start)) {
            Some("(") => match self.enclosed()? {
                inner if self.eat("is") => self
                    .expect("unknown")
                    .and(self.typed(inner, true))
                    .map(Expression::IsUnknown)?,
                inner => inner,
            },
            Some("exists") => {
                let inner = self.expect("(").and_then(|()| self.enclosed())?;
                Expression::Exists(self.typed(inner, false)?)
            }
            Some("$") => Some(self.name()?)
                .filter(|name| !name.is_empty())
                .map_or(Expression::Root, Expression::Variable),
            Some("@") if self.in_filter => Expression::Current,
            Some("@") => bail!(SYNTAX_ERROR, "@ is not allowed in root expressions"),
            Some("last") if self.in_subscript => Expression::Last,
            Some("last") => bail!(SYNTAX_ERROR, "LAST is allowed only in array subscripts"),
            Some(keyword) => Expression::Literal(Jsonb::parse(keyword)?),
            None => Expression::Literal(self.literal()?),
        })
    }

    fn literal(&mut self) -> Result<Jsonb> {
        Ok(if self.rest.trim_start().starts_with('"') {
            Jsonb::String(self.string()?.into())
        } else {
            Jsonb::Number(self.number()?)
        })
    }

    fn step(&mut self) -> Result<Option<Step>> {
        Ok(Some(
            match [".**", ".*", ".", "[", "?"]
                .into_iter()
                .find(|start| self.eat(start))
            {
                None => return Ok(None),
                Some(".**") if self.eat("{") => {
                    let from = self.depth()?;
                    let to = if self.eat("to") { self.depth()? } else { from };
                    self.expect("}").map(|()| Step::Descendants(from, to))?
                }
                Some(".**") => Step::Descendants(0, u32::MAX),
                Some(".*") => Step::AnyKey,
                Some(".") => self.member()?,
                Some("[") if self.eat("*") => self.expect("]").map(|()| Step::AnyElement)?,
                Some("[") => self.subscripts()?,
                Some(_) => {
                    let outer = std::mem::replace(&mut self.in_filter, true);
                    let predicate = self.expect("(").and_then(|()| self.enclosed())?;
                    self.in_filter = outer;
                    Step::Filter(*self.typed(predicate, true)?)
                }
            },
        ))
    }

    fn depth(&mut self) -> Result<u32> {
        if self.eat("last") {
            Ok(u32::MAX)
        } else {
            self.word().parse().map_err(|_| self.unexpected())
        }
    }

    fn member(&mut self) -> Result<Step> {
        self.rest = self.rest.trim_start();
        if !self.rest.starts_with(|c: char| {
            c == '"' || c == '\\' || is_word_character(c) && !c.is_ascii_digit()
        }) {
            return Err(self.unexpected());
        }
        let name = self.name()?;
        if !METHODS
            .split(' ')
            .any(|method| method.eq_ignore_ascii_case(&name))
            || !self.eat("(")
        {
            return Ok(Step::Key(name));
        }
        let name = name.to_ascii_lowercase();
        let most = match name.as_str() {
            "decimal" => 2,
            "datetime" | "time" | "time_tz" | "timestamp" | "timestamp_tz" => 1,
            _ => 0,
        };
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if arguments.len() == most || !(arguments.is_empty() || self.eat(",")) {
                return Err(self.unexpected());
            }
            arguments.push(self.argument(&name)?);
        }
        Ok(Step::Method(name, arguments))
    }

    fn argument(&mut self, method: &str) -> Result<Jsonb> {
        if method == "datetime" {
            return Ok(Jsonb::String(self.string()?.into()));
        }
        let negative = method == "decimal" && !self.eat("+") && self.eat("-");
        match self.number()? {
            number if number.scale() > 0 => Err(self.unexpected()),
            number => Ok(Jsonb::Number(if negative { number.neg() } else { number })),
        }
    }

    fn subscripts(&mut self) -> Result<Step> {
        let outer = std::mem::replace(&mut self.in_subscript, true);
        let mut spans = Vec::new();
        while spans.is_empty() || self.eat(",") {
            let from = self.expression(COMPARISON + 1)?;
            spans.push((
                from,
                self.eat("to")
                    .then(|| self.expression(COMPARISON + 1))
                    .transpose()?,
            ));
        }
        self.in_subscript = outer;
        self.expect("]").map(|()| Step::Elements(spans))
    }
}
