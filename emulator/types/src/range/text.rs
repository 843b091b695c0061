//! The text form of ranges and multiranges.

use super::{Bound, Multirange, Range, set};
use crate::io::{is_space, trim_space};
use crate::memory;
use crate::record::{read_field, write_field};
use crate::{Env, Error, Result, Type, Value, error, parse};

/// Reads a range from the front of `rest`.
fn read(
    rest: &mut &str,
    ty: Type,
    env: &dyn Env,
    malformed: &dyn Fn(&str) -> Error,
) -> Result<Range> {
    const ENDS: [char; 3] = [',', ')', ']'];
    *rest = rest.trim_start_matches(is_space);
    if rest
        .get(..5)
        .is_some_and(|word| word.eq_ignore_ascii_case("empty"))
    {
        *rest = &rest[5..];
        return Ok(Range { ty, bounds: None });
    }
    let lower_inclusive = rest.starts_with('[');
    *rest = rest
        .strip_prefix(['[', '('])
        .ok_or_else(|| malformed("Missing left parenthesis or bracket."))?;
    let lower = read_field(rest, &ENDS).map_err(malformed)?;
    *rest = rest
        .strip_prefix(',')
        .ok_or_else(|| malformed("Missing comma after lower bound."))?;
    let upper = read_field(rest, &ENDS).map_err(malformed)?;
    let upper_inclusive = rest.starts_with(']');
    *rest = rest
        .strip_prefix([']', ')'])
        .ok_or_else(|| malformed("Too many commas."))?;
    let subtype = ty.range_subtype().unwrap_or(Type::TEXT);
    let value =
        |text: Option<String>| text.map_or(Ok(Value::Null), |text| parse(&text, subtype, env));
    Range::new(
        ty,
        Bound::lower(value(lower)?, lower_inclusive),
        Bound::upper(value(upper)?, upper_inclusive),
    )
}

impl Range {
    pub(crate) fn parse(text: &str, ty: Type, env: &dyn Env) -> Result<Range> {
        let malformed = |detail: &str| {
            error!(
                INVALID_TEXT_REPRESENTATION,
                "malformed range literal: \"{text}\""
            )
            .with_detail(detail)
        };
        let mut rest = text;
        let range = read(&mut rest, ty, env, &malformed)?;
        if trim_space(rest).is_empty() {
            Ok(range)
        } else {
            Err(malformed("Junk after right parenthesis or bracket."))
        }
    }

    pub(crate) fn print(&self, env: &dyn Env, out: &mut String) {
        let Some((lower, upper)) = &self.bounds else {
            return out.push_str("empty");
        };
        out.push(if lower.inclusive { '[' } else { '(' });
        write_field(&lower.value, "()[],", env, out);
        out.push(',');
        write_field(&upper.value, "()[],", env, out);
        out.push(if upper.inclusive { ']' } else { ')' });
    }
}

impl Multirange {
    pub(crate) fn parse(text: &str, ty: Type, env: &dyn Env) -> Result<Multirange> {
        let malformed = |detail: &str| {
            error!(
                INVALID_TEXT_REPRESENTATION,
                "malformed multirange literal: \"{text}\""
            )
            .with_detail(detail)
        };
        let opened = trim_space(text)
            .strip_prefix('{')
            .ok_or_else(|| malformed("Missing left brace."))?;
        let mut rest = trim_space(
            opened
                .strip_suffix('}')
                .ok_or_else(|| malformed("Unexpected end of input."))?,
        );
        let mut ranges = Vec::new();
        while !rest.is_empty() {
            if !ranges.is_empty() {
                rest = trim_space(rest)
                    .strip_prefix(',')
                    .ok_or_else(|| malformed("Expected comma or end of multirange."))?;
            }
            let range = read(
                &mut rest,
                ty.multirange_member().unwrap_or(ty),
                env,
                &malformed,
            )?;
            memory::push(&mut ranges, range)?;
        }
        Ok(Multirange {
            ty,
            ranges: set::union(ranges),
        })
    }

    pub(crate) fn print(&self, env: &dyn Env, out: &mut String) {
        out.push('{');
        for (at, range) in self.ranges.iter().enumerate() {
            out.push_str(if at > 0 { "," } else { "" });
            range.print(env, out);
        }
        out.push('}');
    }
}
