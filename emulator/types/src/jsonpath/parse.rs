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

    /// Reads a symbol, or a keyword in any case.
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        let Some((start, rest)) = self.rest.split_at_checked(token.len()) else {
            return false;
        };
        let found = start.eq_ignore_ascii_case(token)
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
        let (mut json, mut chars) = (String::from('"'), self.rest.chars());
        loop {
            match chars.next().ok_or_else(|| {
                error!(
                    SYNTAX_ERROR,
                    "unterminated quoted string at end of jsonpath input"
                )
            })? {
                '"' => break,
                '\\' => match chars.next() {
                    Some('v') => json.push_str("\\u000b"),
                    Some('x') => json.push_str("\\u00"),
                    Some(escape) if "\"\\bfnrtu".contains(escape) => json.extend(['\\', escape]),
                    other => json.extend(other),
                },
                control @ ..' ' => json.push_str(&format!("\\u{:04x}", u32::from(control))),
                other => json.push(other),
            }
        }
        self.rest = chars.as_str();
        Ok(Jsonb::parse(&(json + "\""))?
            .as_str()
            .unwrap_or("")
            .to_owned())
    }

    /// A key or the name of a variable, in quotes or not.
    fn name(&mut self) -> Result<String> {
        if self.rest.starts_with('"') {
            self.string()
        } else {
            Ok(self.word().to_owned())
        }
    }

    fn number(&mut self) -> Result<Numeric> {
        let start = self.rest.trim_start();
        self.rest = start;
        if matches!(start.as_bytes(), [b'0', b'0'..=b'9', ..]) {
            return Err(self.unexpected());
        }
        self.word();
        if self.rest.starts_with('.')
            && !self.rest[1..].starts_with(|c: char| c.is_alphabetic() && c != 'e')
        {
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
        parsed.ok_or_else(|| {
            Parser {
                rest: start,
                ..*self
            }
            .unexpected()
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
                Pattern::compile(&pattern, regex_flags(&flags)?, "")?;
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
        if !self
            .rest
            .starts_with(|c: char| c == '"' || is_word_character(c) && !c.is_ascii_digit())
        {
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
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if !arguments.is_empty() {
                self.expect(",")?;
            }
            arguments.push(self.literal()?);
        }
        Ok(Step::Method(name.to_ascii_lowercase(), arguments))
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
