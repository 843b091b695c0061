//! Aggregates that count, pick or gather values. Those on JSON, times and ranges are with their types.

mod ordered;
mod statistics;
mod sum;

use std::cmp::Ordering;

use crate::memory;
use crate::registry::Registry;
use crate::size::{check_parts, check_size};
use crate::{Accumulator, Array, Call, Result, Value, bail};

/// The signatures of an aggregate whose result has the type of its argument.
macro_rules! over {
    ($name:literal: $first:literal $($ty:literal)*) => {
        concat!($name, "(", $first, ") -> ", $first $(, ";", $name, "(", $ty, ") -> ", $ty)*)
    };
}

macro_rules! over_ordered_types {
    ($name:literal) => {
        over!($name: "int2" "int4" "int8" "oid" "float4" "float8" "numeric" "money" "date" "time" "timetz"
            "timestamp" "timestamptz" "interval" "text" "bpchar" "inet" "anyarray" "anyenum")
    };
}

pub(crate) fn register(r: &mut Registry) {
    r.aggregate("count() -> int8; count(any) -> int8", || Box::new(Count(0)));
    r.aggregate(over_ordered_types!("min"), least);
    r.aggregate(over_ordered_types!("max"), greatest);
    r.extension("citext", |r| {
        r.aggregate("min(citext) -> citext", least);
        r.aggregate("max(citext) -> citext", greatest);
    });
    r.aggregate("bool_and every(bool) -> bool", least);
    r.aggregate("bool_or(bool) -> bool", greatest);
    r.aggregate("any_value(anyelement) -> anyelement", || {
        fold(|_, first, _| Ok(first.clone()))
    });
    r.aggregate(over!("bit_and": "int2" "int4" "int8"), || {
        fold(|_, a, b| Ok((a.int()? & b.int()?).into()))
    });
    r.aggregate(over!("bit_or": "int2" "int4" "int8"), || {
        fold(|_, a, b| Ok((a.int()? | b.int()?).into()))
    });
    r.aggregate(over!("bit_xor": "int2" "int4" "int8"), || {
        fold(|_, a, b| Ok((a.int()? ^ b.int()?).into()))
    });
    r.aggregate(
        "string_agg(text, text) -> text; string_agg(bytea, bytea) -> bytea",
        || Box::new(Join(None)),
    )
    .lax();
    r.aggregate("array_agg(anynonarray) -> anyarray", || {
        gather(|c, values| Ok(Array::new(c.arg_types[0], values.to_vec()).into()))
    })
    .lax();
    r.aggregate("array_agg(anyarray) -> anyarray", || gather(stack))
        .lax();
    ordered::register(r);
    statistics::register(r);
    sum::register(r);
}

struct Count(i64);

impl Accumulator for Count {
    fn add(&mut self, _: &Call, _: &[Value]) -> Result<()> {
        self.0 += 1;
        Ok(())
    }

    fn remove(&mut self, _: &[Value]) -> Result<bool> {
        self.0 -= 1;
        Ok(true)
    }

    fn finish(&self, _: &Call) -> Result<Value> {
        Ok(self.0.into())
    }
}

type Step = fn(&Call, &Value, &Value) -> Result<Value>;

/// An aggregate that starts with the first value, and combines each later one with it.
pub(crate) fn fold(step: Step) -> Box<dyn Accumulator> {
    Box::new(Fold(Value::Null, step))
}

struct Fold(Value, Step);

impl Accumulator for Fold {
    fn add(&mut self, call: &Call, args: &[Value]) -> Result<()> {
        self.0 = if self.0.is_null() {
            args[0].clone()
        } else {
            self.1(call, &self.0, &args[0])?
        };
        Ok(())
    }

    fn finish(&self, _: &Call) -> Result<Value> {
        Ok(self.0.clone())
    }
}

/// Of equal values, such as 1.0 and 1.00, the later wins. Only `character` keeps the earlier.
fn stays(kept: &Value, new: &Value, wanted: Ordering) -> bool {
    let order = kept.cmp(new);
    order == wanted || (order.is_eq() && matches!(kept, Value::Bpchar(_)))
}

fn least() -> Box<dyn Accumulator> {
    fold(|_, kept, new| {
        Ok(if stays(kept, new, Ordering::Less) {
            kept
        } else {
            new
        }
        .clone())
    })
}

fn greatest() -> Box<dyn Accumulator> {
    fold(|_, kept, new| {
        Ok(if stays(kept, new, Ordering::Greater) {
            kept
        } else {
            new
        }
        .clone())
    })
}

/// An aggregate that keeps every value until the end. With none, it is NULL.
pub(crate) fn gather(finish: crate::ScalarFn) -> Box<dyn Accumulator> {
    Box::new(Gather(Vec::new(), finish))
}

struct Gather(Vec<Value>, crate::ScalarFn);

impl Accumulator for Gather {
    fn add(&mut self, _: &Call, args: &[Value]) -> Result<()> {
        memory::push(&mut self.0, args[0].clone())
    }

    fn finish(&self, call: &Call) -> Result<Value> {
        if self.0.is_empty() {
            Ok(Value::Null)
        } else {
            check_parts(&self.0)?;
            self.1(call, &self.0)
        }
    }
}

fn stack(_: &Call, values: &[Value]) -> Result<Value> {
    for value in values {
        match value.as_array() {
            None => bail!(NULL_VALUE_NOT_ALLOWED, "cannot accumulate null arrays"),
            Some(array) if array.dimensions != values[0].array()?.dimensions => {
                bail!(
                    ARRAY_SUBSCRIPT_ERROR,
                    "cannot accumulate arrays of different dimensionality"
                )
            }
            Some(array) if array.values.is_empty() => {
                bail!(ARRAY_SUBSCRIPT_ERROR, "cannot accumulate empty arrays")
            }
            Some(_) => {}
        }
    }
    Ok(Array::stack(values[0].array()?.element, values)?.into())
}

/// The bytes of `string_agg` so far.
struct Join(Option<Vec<u8>>);

impl Accumulator for Join {
    fn add(&mut self, _: &Call, args: &[Value]) -> Result<()> {
        let bytes = |at: usize| {
            args[at]
                .as_text()
                .map(str::as_bytes)
                .or(args[at].as_bytes())
        };
        match (&mut self.0, bytes(0)) {
            (_, None) => {}
            (None, Some(first)) => self.0 = Some(first.to_vec()),
            (Some(joined), Some(next)) => {
                let separator = bytes(1).unwrap_or(&[]);
                check_size(joined.len() + separator.len() + next.len())?;
                joined.extend_from_slice(separator);
                joined.extend_from_slice(next);
            }
        }
        Ok(())
    }

    fn finish(&self, call: &Call) -> Result<Value> {
        Ok(match &self.0 {
            Some(joined) if call.returns == crate::Type::TEXT => {
                Value::from(&*String::from_utf8_lossy(joined))
            }
            joined => joined.as_deref().into(),
        })
    }
}
