//! Operators and functions on arrays.

use std::collections::HashSet;

use super::{Array, Dimension, element_count, require_elements};
use crate::registry::{Registry, rows};
use crate::size::{check_parts, check_size, stored_size};
use crate::{Call, Result, Rows, Type, Value, bail, error, print_to, random};

pub(crate) fn register(r: &mut Registry) {
    r.scalar(
        "|| array_append(anycompatiblearray, anycompatible) -> anycompatiblearray",
        |c, a| push(c, &a[0], &a[1], false),
    )
    .lax();
    r.scalar(
        "|| array_prepend(anycompatible, anycompatiblearray) -> anycompatiblearray",
        |c, a| push(c, &a[1], &a[0], true),
    )
    .lax();
    r.scalar(
        "|| array_cat(anycompatiblearray, anycompatiblearray) -> anycompatiblearray",
        |_, a| concatenate(&a[0], &a[1]),
    )
    .lax();
    r.scalar("@> arraycontains(anyarray, anyarray) -> bool", |_, a| {
        Ok(found(&a[1], &a[0])?.all(|found| found).into())
    });
    r.scalar("<@ arraycontained(anyarray, anyarray) -> bool", |_, a| {
        Ok(found(&a[0], &a[1])?.all(|found| found).into())
    });
    r.scalar("&& arrayoverlap(anyarray, anyarray) -> bool", |_, a| {
        Ok(found(&a[0], &a[1])?.any(|found| found).into())
    });

    r.scalar("cardinality(anyarray) -> int4", |_, a| {
        Ok(a[0].array()?.values.len().into())
    });
    r.scalar("array_length(anyarray, int4) -> int4", |_, a| {
        Ok(dimension(a)?.map(|d| d.length).into())
    });
    r.scalar("array_lower(anyarray, int4) -> int4", |_, a| {
        Ok(dimension(a)?.map(|d| d.lower).into())
    });
    r.scalar("array_upper(anyarray, int4) -> int4", |_, a| {
        Ok(dimension(a)?.map(Dimension::upper).into())
    });
    r.scalar("array_ndims(anyarray) -> int4", |_, a| {
        Ok(Some(a[0].array()?.dimensions.len())
            .filter(|n| *n > 0)
            .into())
    });
    r.scalar("array_dims(anyarray) -> text", |_, a| {
        Ok(Some(a[0].array()?.bounds_text())
            .filter(|text| !text.is_empty())
            .into())
    });

    r.scalar(
        "array_position(anycompatiblearray, anycompatible) -> int4; array_position(anycompatiblearray, anycompatible, int4) -> int4",
        |_, a| {
            let Some(positions) = positions(a)?.filter(|found| !found.is_empty() || (!a[1].is_null() && a[0].as_array().is_some_and(|array| !array.values.is_empty()))) else {
                return Ok(Value::Null);
            };
            let start = a.get(2).map_or(Some(i64::MIN), Value::as_int);
            let start = start.ok_or_else(|| error!(NULL_VALUE_NOT_ALLOWED, "initial position must not be null"))?;
            Ok(positions.into_iter().find(|at| *at >= start).into())
        },
    )
    .lax();
    r.scalar(
        "array_positions(anycompatiblearray, anycompatible) -> int4[]",
        |_, a| {
            Ok(positions(a)?
                .map(|positions| Array::of(Type::INT4, positions))
                .into())
        },
    )
    .lax();
    r.scalar(
        "array_remove(anycompatiblearray, anycompatible) -> anycompatiblearray",
        |_, a| remove(a),
    )
    .lax();
    r.scalar(
        "array_replace(anycompatiblearray, anycompatible, anycompatible) -> anycompatiblearray",
        |_, a| {
            let mut array = a[0].as_array().cloned();
            let values = array.iter_mut().flat_map(|array| &mut array.values);
            values
                .filter(|value| **value == a[1])
                .for_each(|value| *value = a[2].clone());
            array
                .iter()
                .try_for_each(|array| check_parts(&array.values))?;
            Ok(array.into())
        },
    )
    .lax();
    r.scalar("array_fill(anyelement, int4[]) -> anyarray; array_fill(anyelement, int4[], int4[]) -> anyarray", fill).lax();
    r.scalar("trim_array(anyarray, int4) -> anyarray", |_, a| {
        let (array, count) = (a[0].array()?, a[1].int()?);
        let first = first_dimension(array);
        if !(0..=first.length.into()).contains(&count) {
            bail!(
                ARRAY_SUBSCRIPT_ERROR,
                "number of elements to trim must be between 0 and {}",
                first.length
            );
        }
        Ok(array.slice(&[(None, Some(first.upper() - count))]).into())
    });
    r.scalar(
        "array_shuffle(anyarray) -> anyarray; array_sample(anyarray, int4) -> anyarray",
        sample,
    )
    .volatile();
    r.scalar(
        "array_to_string(anyarray, text) -> text; array_to_string(anyarray, text, text) -> text",
        join,
    )
    .lax()
    .stable();
    r.scalar(
        "width_bucket(anycompatible, anycompatiblearray) -> int4",
        |_, a| {
            let thresholds = a[1].array()?;
            if thresholds.dimensions.len() > 1 {
                bail!(
                    ARRAY_SUBSCRIPT_ERROR,
                    "thresholds must be one-dimensional array"
                );
            }
            if thresholds.values.contains(&Value::Null) {
                bail!(
                    NULL_VALUE_NOT_ALLOWED,
                    "thresholds array must not contain NULLs"
                );
            }
            Ok(thresholds
                .values
                .partition_point(|threshold| *threshold <= a[0])
                .into())
        },
    );

    r.set("unnest(anyarray) -> anyelement", |_, a| {
        Ok(rows(a[0].array()?.values.clone()))
    });
    r.set("generate_subscripts(anyarray, int4) -> int4; generate_subscripts(anyarray, int4, bool) -> int4", subscripts);
}

fn first_dimension(array: &Array) -> Dimension {
    array.dimensions.first().copied().unwrap_or(Dimension {
        length: 0,
        lower: 1,
    })
}

/// The dimension of the first argument that the second names.
fn dimension(a: &[Value]) -> Result<Option<Dimension>> {
    let (array, index) = (a[0].array()?, usize::try_from(a[1].int()? - 1).ok());
    Ok(index.and_then(|index| array.dimensions.get(index)).copied())
}

/// An array like `model`, with other values along its first dimension.
fn resized(model: &Array, values: Vec<Value>) -> Result<Value> {
    check_parts(&values)?;
    let inner = model.dimensions.get(1..).unwrap_or(&[]);
    let lower = i64::from(first_dimension(model).lower);
    let first = Dimension::between(
        lower,
        lower + (values.len() / element_count(inner)?) as i64 - 1,
    )?;
    Ok(Array::shaped(model.element, [&[first], inner].concat(), values)?.into())
}

fn push(call: &Call, array: &Value, item: &Value, front: bool) -> Result<Value> {
    let item = std::slice::from_ref(item);
    let Some(array) = array.as_array() else {
        let element = call.env.element_type(call.returns).unwrap_or(Type::TEXT);
        return Ok(Array::new(element, item.to_vec()).into());
    };
    if array.dimensions.len() > 1 {
        bail!(
            DATA_EXCEPTION,
            "argument must be empty or one-dimensional array"
        );
    }
    resized(
        array,
        if front {
            [item, &array.values]
        } else {
            [&array.values, item]
        }
        .concat(),
    )
}

fn concatenate(left: &Value, right: &Value) -> Result<Value> {
    let (a, b) = match (left.as_array(), right.as_array()) {
        (Some(a), Some(b)) if !a.values.is_empty() && !b.values.is_empty() => (a, b),
        (Some(a), b) if !a.values.is_empty() || b.is_none() => return Ok(left.clone()),
        _ => return Ok(right.clone()),
    };
    let (outer, other) = if a.dimensions.len() >= b.dimensions.len() {
        (a, b)
    } else {
        (b, a)
    };
    let detail = match outer.dimensions.len() - other.dimensions.len() {
        0 if outer.dimensions[1..] != other.dimensions[1..] => {
            "Arrays with differing element dimensions".to_owned()
        }
        1 if outer.dimensions[1..] != other.dimensions[..] => {
            "Arrays with differing dimensions".to_owned()
        }
        0 | 1 => {
            require_elements(a.values.len() + b.values.len())?;
            return resized(outer, [&a.values[..], &b.values].concat());
        }
        _ => format!(
            "Arrays of {} and {} dimensions",
            a.dimensions.len(),
            b.dimensions.len()
        ),
    };
    let error = error!(
        ARRAY_SUBSCRIPT_ERROR,
        "cannot concatenate incompatible arrays"
    );
    Err(error.with_detail(format!("{detail} are not compatible for concatenation.")))
}

/// For each element of `needles`, whether `haystack` has it. NULL is never found.
fn found<'a>(needles: &'a Value, haystack: &'a Value) -> Result<impl Iterator<Item = bool> + 'a> {
    /// Up to this many needles, searching costs less than hashing.
    const FEW: usize = 16;
    let (needles, haystack) = (&needles.array()?.values, &haystack.array()?.values);
    let set = (needles.len() > FEW).then(|| haystack.iter().collect::<HashSet<_>>());
    let has = move |needle| {
        set.as_ref()
            .map_or_else(|| haystack.contains(needle), |set| set.contains(needle))
    };
    Ok(needles
        .iter()
        .map(move |needle| !needle.is_null() && has(needle)))
}

fn positions(a: &[Value]) -> Result<Option<Vec<i64>>> {
    let Some(array) = a[0].as_array() else {
        return Ok(None);
    };
    if array.dimensions.len() > 1 {
        bail!(
            FEATURE_NOT_SUPPORTED,
            "searching for elements in multidimensional arrays is not supported"
        );
    }
    let numbered = (i64::from(first_dimension(array).lower)..).zip(&array.values);
    Ok(Some(
        numbered
            .filter(|(_, value)| **value == a[1])
            .map(|(at, _)| at)
            .collect(),
    ))
}

fn remove(a: &[Value]) -> Result<Value> {
    let Some(array) = a[0].as_array() else {
        return Ok(Value::Null);
    };
    if array.dimensions.len() > 1 {
        bail!(
            FEATURE_NOT_SUPPORTED,
            "removing elements from multidimensional arrays is not supported"
        );
    }
    resized(
        array,
        array
            .values
            .iter()
            .filter(|value| **value != a[1])
            .cloned()
            .collect(),
    )
}

fn fill(call: &Call, a: &[Value]) -> Result<Value> {
    let integers = |list: &Value| {
        let Some(list) = list.as_array() else {
            bail!(
                NULL_VALUE_NOT_ALLOWED,
                "dimension array or low bound array cannot be null"
            );
        };
        if list.dimensions.len() > 1 {
            bail!(ARRAY_SUBSCRIPT_ERROR, "wrong number of array subscripts");
        }
        let integers: Option<Vec<i64>> = list.values.iter().map(Value::as_int).collect();
        integers.ok_or_else(|| error!(NULL_VALUE_NOT_ALLOWED, "dimension values cannot be null"))
    };
    let lengths = integers(&a[1])?;
    let lowers = a
        .get(2)
        .map_or_else(|| Ok(vec![1; lengths.len()]), integers)?;
    if lowers.len() != lengths.len() {
        let error = error!(ARRAY_SUBSCRIPT_ERROR, "wrong number of array subscripts");
        return Err(error.with_detail("Low bound array has different size than dimensions array."));
    }
    if lengths.iter().any(|length| *length < 0) {
        return Err(super::too_large());
    }
    let dimensions = lowers
        .iter()
        .zip(lengths)
        .map(|(lower, length)| Dimension::between(*lower, lower + length - 1));
    let dimensions = dimensions.collect::<Result<Vec<_>>>()?;
    let count = if dimensions.is_empty() {
        0
    } else {
        element_count(&dimensions)?
    };
    check_size(stored_size(&a[..1]).saturating_mul(count))?;
    require_elements(count)?;
    Ok(Array::shaped(call.arg_types[0], dimensions, vec![a[0].clone(); count])?.into())
}

fn sample(call: &Call, a: &[Value]) -> Result<Value> {
    let mut model = a[0].array()?.clone();
    let length = i64::from(first_dimension(&model).length);
    let count = a.get(1).map_or(Ok(length), Value::int)?;
    if !(0..=length).contains(&count) {
        bail!(
            INVALID_PARAMETER_VALUE,
            "sample size must be between 0 and {length}"
        );
    }
    let Some(first) = model.dimensions.first_mut() else {
        return Ok(a[0].clone());
    };
    if a.len() > 1 {
        first.lower = 1;
    }
    let mut items: Vec<_> = model
        .values
        .chunks(model.values.len() / length as usize)
        .collect();
    random::shuffle(call.env, &mut items);
    resized(&model, items[..count as usize].concat())
}

fn join(call: &Call, a: &[Value]) -> Result<Value> {
    let (Some(array), Some(separator)) = (a[0].as_array(), a[1].as_text()) else {
        return Ok(Value::Null);
    };
    let stand_in = a.get(2).unwrap_or(&Value::Null);
    let shown = array
        .values
        .iter()
        .map(|value| if value.is_null() { stand_in } else { value });
    let mut out = String::new();
    for (at, value) in shown.filter(|value| !value.is_null()).enumerate() {
        if at > 0 {
            out.push_str(separator);
        }
        print_to(value, call.env, &mut out);
        check_size(out.len())?;
    }
    Ok(out.into())
}

fn subscripts(_: &Call, a: &[Value]) -> Result<Rows> {
    let all = dimension(a)?
        .into_iter()
        .flat_map(|dimension| i64::from(dimension.lower)..=dimension.upper());
    Ok(if a.get(2).is_some_and(Value::is_true) {
        rows(all.rev())
    } else {
        rows(all)
    })
}
