//! The text form of arrays: `{{1,2},{3,NULL}}`, with `[0:1]=` before it for other bounds.

use super::{Array, Dimension, MAX_DIMENSIONS};
use crate::io::{is_space, parse_field, write_quoted};
use crate::memory;
use crate::{Env, Error, Result, Type, Value, bail, error, print};

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
    /// The length of the lists at each depth, once one has ended.
    lengths: [Option<i32>; MAX_DIMENSIONS],
    /// The depth at which elements stand, once one is seen.
    element_depth: Option<usize>,
    items: Vec<Option<String>>,
}

impl Reader<'_> {
    fn malformed(&self, detail: impl Into<String>) -> Error {
        error!(
            INVALID_TEXT_REPRESENTATION,
            "malformed array literal: \"{}\"", self.text
        )
        .with_detail(detail)
    }

    fn ended(&self) -> Error {
        self.malformed("Unexpected end of input.")
    }

    fn uneven(&self) -> Error {
        self.malformed("Multidimensional arrays must have sub-arrays with matching dimensions.")
    }

    fn peek(&mut self) -> Option<char> {
        self.rest = self.rest.trim_start_matches(is_space);
        self.rest.chars().next()
    }

    fn eat(&mut self, expected: char) -> bool {
        let found = self.peek() == Some(expected);
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    fn next_char(&mut self) -> Result<char> {
        let next = self.rest.chars().next().ok_or_else(|| self.ended())?;
        self.rest = &self.rest[next.len_utf8()..];
        Ok(next)
    }

    /// Reads `[1:2][0:3]=`, if it is there.
    fn declared_dimensions(&mut self) -> Result<Vec<Dimension>> {
        let mut dimensions = Vec::new();
        while self.eat('[') {
            let Some((bounds, rest)) = self.rest.split_once(']') else {
                return Err(self.malformed("Missing \"]\" after array dimensions."));
            };
            let (lower, upper) = bounds.split_once(':').unwrap_or(("1", bounds));
            let (Ok(lower), Ok(upper)) = (lower.parse::<i32>(), upper.parse::<i32>()) else {
                return Err(
                    self.malformed("\"[\" must introduce explicitly-specified array dimensions.")
                );
            };
            if upper < lower {
                bail!(
                    ARRAY_SUBSCRIPT_ERROR,
                    "upper bound cannot be less than lower bound"
                );
            }
            memory::push(
                &mut dimensions,
                Dimension::between(lower.into(), upper.into())?,
            )?;
            self.rest = rest;
        }
        if !dimensions.is_empty() && !self.eat('=') {
            return Err(self.malformed("Missing \"=\" after array dimensions."));
        }
        Ok(dimensions)
    }

    /// Reads a list whose opening brace has been read.
    fn list(&mut self, depth: usize) -> Result<()> {
        if depth == MAX_DIMENSIONS {
            bail!(
                PROGRAM_LIMIT_EXCEEDED,
                "number of array dimensions exceeds the maximum allowed ({MAX_DIMENSIONS})"
            );
        }
        let mut length = 0;
        while !self.eat('}') {
            if length > 0 && !self.eat(',') {
                return Err(match self.peek() {
                    None => self.ended(),
                    Some('{') => self.malformed("Unexpected \"{\" character."),
                    Some(_) => self.malformed("Unexpected array element."),
                });
            }
            if self.eat('{') {
                self.list(depth + 1)?;
            } else {
                let item = self.item()?;
                if *self.element_depth.get_or_insert(depth) != depth
                    || self.lengths.get(depth + 1).is_some_and(Option::is_some)
                {
                    return Err(self.uneven());
                }
                memory::push(&mut self.items, item)?;
            }
            length += 1;
        }
        if *self.lengths[depth].get_or_insert(length) != length
            || self.element_depth.is_some_and(|own| own < depth)
        {
            return Err(self.uneven());
        }
        Ok(())
    }

    /// Reads an element. `None` is NULL.
    fn item(&mut self) -> Result<Option<String>> {
        let mut item = String::new();
        if self.eat('"') {
            loop {
                match self.next_char()? {
                    '\\' => item.push(self.next_char()?),
                    '"' => break,
                    other => item.push(other),
                }
            }
            return match self.peek() {
                Some(',' | '}' | '{') | None => Ok(Some(item)),
                Some(_) => Err(self.malformed("Incorrectly quoted array element.")),
            };
        }
        let (mut kept, mut escaped) = (0, false);
        while !self.rest.starts_with([',', '}']) {
            let next = self.next_char()?;
            match next {
                '{' => return Err(self.malformed("Unexpected \"{\" character.")),
                '"' => return Err(self.malformed("Incorrectly quoted array element.")),
                '\\' => {
                    escaped = true;
                    item.push(self.next_char()?);
                }
                _ => item.push(next),
            }
            if !is_space(next) {
                kept = item.len();
            }
        }
        if item.is_empty() {
            return Err(self.malformed(format!("Unexpected \"{}\" character.", &self.rest[..1])));
        }
        item.truncate(kept);
        Ok((escaped || !item.eq_ignore_ascii_case("null")).then_some(item))
    }
}

impl Array {
    pub(crate) fn parse(text: &str, element: Type, typmod: i32, env: &dyn Env) -> Result<Array> {
        let mut reader = Reader {
            text,
            rest: text,
            lengths: Default::default(),
            element_depth: None,
            items: Vec::new(),
        };
        let declared = reader.declared_dimensions()?;
        if !reader.eat('{') {
            return Err(reader.malformed(match declared[..] {
                [] => "Array value must start with \"{\" or dimension information.",
                _ => "Array contents must start with \"{\".",
            }));
        }
        reader.list(0)?;
        if reader.peek().is_some() {
            return Err(reader.malformed("Junk after closing right brace."));
        }
        let lengths = reader.lengths.into_iter().flatten();
        let dimensions = if declared.is_empty() {
            lengths
                .map(|length| Dimension { length, lower: 1 })
                .collect()
        } else if lengths.eq(declared.iter().map(|dimension| dimension.length)) {
            declared
        } else {
            return Err(reader.malformed("Specified array dimensions do not match array contents."));
        };
        // Only intervals need the modifier while reading. The caller applies any other.
        let typmod = if element == Type::INTERVAL {
            typmod
        } else {
            -1
        };
        let values = reader.items.iter().map(|item| match item {
            Some(item) => parse_field(item, element, typmod, env),
            None => Ok(Value::Null),
        });
        Array::shaped(element, dimensions, memory::collect(values)?)
    }

    /// The bounds, as `[1:2][0:3]`.
    pub(super) fn bounds_text(&self) -> String {
        let bounds = self
            .dimensions
            .iter()
            .map(|dimension| format!("[{}:{}]", dimension.lower, dimension.upper()));
        bounds.collect()
    }

    pub(crate) fn print(&self, env: &dyn Env, out: &mut String) {
        if self.spaced {
            let items: Vec<_> = self.values.iter().map(|value| print(value, env)).collect();
            return out.push_str(&items.join(" "));
        }
        if self.dimensions.iter().any(|dimension| dimension.lower != 1) {
            out.push_str(&self.bounds_text());
            out.push('=');
        }
        self.write_nested(['{', '}'], out, &mut |value, out| {
            let text = print(value, env);
            let special = |c| matches!(c, '{' | '}' | ',' | '"' | '\\') || is_space(c);
            if value.is_null() {
                out.push_str("NULL");
            } else if text.is_empty() || text.eq_ignore_ascii_case("null") || text.contains(special)
            {
                write_quoted(&text, '\\', out);
            } else if memory::reserve(out, text.len()) {
                out.push_str(&text);
            }
        });
    }
}
