//! Sorts the query string's parameters by what they are for, and parses each.

use std::borrow::Cow;

use emulator_types::Value;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::range::Range;
use super::tree::{Condition, Item, Path, Selection, Slot, Window};
use super::{Action, grammar};
use crate::error::{RestError, Result};

/// Everything but the characters that a URL never needs to escape.
pub const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');

#[derive(Default)]
pub struct Params {
    pub selection: Selection,
    pub values: Vec<Value>,
    pub columns: Option<Vec<String>>,
    /// Of a function called by GET: the parameters that are not filters.
    pub arguments: Vec<(String, String)>,
    pub canonical: String,
    /// Offsets and limits, as given.
    ranges: Vec<(Path, Option<i64>, Option<i64>)>,
}

/// The decoded names and values of a query string or a form. A name without `=` has no value.
pub fn pairs(query: &str) -> impl Iterator<Item = (Cow<'_, str>, Option<Cow<'_, str>>)> {
    fn decode(text: &str) -> Cow<'_, str> {
        if !text.bytes().any(|byte| matches!(byte, b'+' | b'%')) {
            text.into()
        } else if text.contains('+') {
            percent_decode_str(&text.replace('+', " "))
                .decode_utf8_lossy()
                .into_owned()
                .into()
        } else {
            percent_decode_str(text).decode_utf8_lossy()
        }
    }
    query
        .split('&')
        .filter(|pair| !pair.is_empty())
        .map(|pair| match pair.split_once('=') {
            Some((name, value)) => (decode(name), Some(decode(value))),
            None => (decode(pair), None),
        })
}

impl Params {
    pub fn read(query: &str, action: Action) -> Result<Self> {
        let mut params = Self::default();
        let mut pairs: Vec<_> = pairs(query).collect();
        let first = |wanted: &str| pairs.iter().find(|(name, _)| name == wanted)?.1.as_deref();
        let selection = &mut params.selection;
        selection.items = first("select").map_or(Ok(vec![Item::Star]), grammar::select)?;
        selection.on_conflict = first("on_conflict")
            .map(|list| grammar::names("on_conflict", list))
            .transpose()?;
        params.columns = first("columns")
            .map(|list| grammar::names("columns", list))
            .transpose()?;
        for (name, value) in &pairs {
            if let Some(value) = value {
                params.add(name, value, action)?;
            }
        }
        if action == Action::Read {
            params.canonical.reserve(2 * query.len());
            pairs.sort_by(|a, b| a.0.cmp(&b.0));
            for (name, value) in &pairs {
                let canonical = &mut params.canonical;
                canonical.push(if canonical.is_empty() { '?' } else { '&' });
                canonical.extend(utf8_percent_encode(name, ESCAPED));
                canonical.push('=');
                canonical.extend(utf8_percent_encode(value.as_deref().unwrap_or(""), ESCAPED));
            }
        }
        Ok(params)
    }

    fn add(&mut self, name: &str, value: &str, action: Action) -> Result<()> {
        if matches!(name, "select" | "on_conflict" | "columns") {
            return Ok(());
        }
        match name.rsplit('.').next().unwrap_or(name) {
            "order" => self
                .selection
                .orders
                .push((grammar::path(name)?.0, grammar::order(value)?)),
            "and" | "or" => {
                self.selection
                    .conditions
                    .push(grammar::logic(name, value, &mut self.values)?)
            }
            bound @ ("limit" | "offset") => {
                let path = grammar::path(name)?.0;
                let known = self.ranges.iter().position(|(known, ..)| *known == path);
                let index = known.unwrap_or_else(|| {
                    self.ranges.push((path, None, None));
                    self.ranges.len() - 1
                });
                let (_, offset, limit) = &mut self.ranges[index];
                *(if bound == "limit" { limit } else { offset }) = value.trim().parse().ok();
            }
            _ => {
                let (path, field) = grammar::path(name)?;
                match grammar::filter(value, &mut self.values, action == Action::CallByGet)? {
                    Some((negated, test)) => {
                        self.selection.conditions.push((
                            path,
                            Condition::Filter {
                                field,
                                negated,
                                test,
                            },
                        ));
                    }
                    None => self.arguments.push((field.name, value.into())),
                }
            }
        }
        Ok(())
    }

    /// Joins the `Range` header to the top level's range, which it returns, and gives every range
    /// its parameters. Writes take no range.
    pub fn settle_ranges(
        &mut self,
        header: Range,
        action: Action,
        max_rows: Option<i64>,
    ) -> Result<Range> {
        let mut ranges: Vec<_> = (self.ranges.drain(..))
            .map(|(path, offset, limit)| (path, Range::new(offset, limit)))
            .collect();
        let given = ranges.iter().position(|(path, _)| path.is_empty());
        let asked = given
            .map(|index| ranges.remove(index).1)
            .unwrap_or_default();
        let nothing = Range::new(None, Some(0));
        let top = if asked.last == nothing.last {
            nothing
        } else {
            asked.intersect(header)
        };
        if top.is_empty() && asked.last != nothing.last {
            return Err(RestError::Range(if header.is_empty() {
                "The lower boundary must be lower than or equal to the upper boundary in the \
                 Range header."
                    .into()
            } else {
                "Limit should be greater than or equal to zero.".into()
            }));
        }
        if top != Range::default() {
            if action == Action::Put {
                return Err(RestError::PutRange);
            }
            ranges.push((Path::new(), top));
        }
        for (path, range) in ranges.into_iter().filter(|_| !action.is_write()) {
            let mut slot = |number: i64| {
                self.values.push(number.into());
                Slot(self.values.len() - 1)
            };
            let limit = range
                .limit()
                .into_iter()
                .chain(max_rows)
                .min()
                .map(&mut slot);
            let offset = (range.first != 0).then(|| slot(range.first));
            self.selection
                .windows
                .push((path, Window { limit, offset }));
        }
        Ok(top)
    }
}
