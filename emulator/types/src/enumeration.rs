//! Enum types.

use std::sync::Arc;

use crate::registry::Registry;
use crate::{Array, Call, EnumLabel, Env, Result, Type, UserType, Value, bail, error};

/// Finds `text` among the labels of `ty`.
pub(crate) fn parse(
    text: &str,
    ty: Type,
    labels: &[Arc<EnumLabel>],
    env: &dyn Env,
) -> Result<Value> {
    match labels.iter().find(|label| label.label == text) {
        Some(label) => Ok(label.clone().into()),
        None => bail!(
            INVALID_TEXT_REPRESENTATION,
            "invalid input value for enum {}: \"{text}\"",
            env.type_name(ty)
        ),
    }
}

pub(crate) fn register(r: &mut Registry) {
    r.scalar("enum_first(anyenum) -> anyenum", |c, _| {
        committed(c, end(c, labels(c)?.first())?)
    })
    .lax()
    .stable();
    r.scalar("enum_last(anyenum) -> anyenum", |c, _| {
        committed(c, end(c, labels(c)?.last())?)
    })
    .lax()
    .stable();
    r.scalar("enum_range(anyenum) -> anyarray", |c, _| {
        range(c, labels(c)?)
    })
    .lax()
    .stable();
    r.scalar("enum_range(anyenum, anyenum) -> anyarray", |c, a| {
        let mut labels = labels(c)?;
        labels.retain(|label| (a[0].is_null() || *label >= a[0]) && *label <= a[1]);
        range(c, labels)
    })
    .lax()
    .stable();
}

fn committed(call: &Call, value: Value) -> Result<Value> {
    if let Value::Enum(label) = &value {
        call.env.require_committed(label)?;
    }
    Ok(value)
}

fn range(call: &Call, labels: Vec<Value>) -> Result<Value> {
    let labels = labels.into_iter().map(|it| committed(call, it));
    Ok(Array::new(call.arg_types[0], labels.collect::<Result<_>>()?).into())
}

fn labels(call: &Call) -> Result<Vec<Value>> {
    match call.env.user_type(call.env.base_type(call.arg_types[0])) {
        Some(UserType::Enum(labels)) => Ok(labels.iter().cloned().map(Value::Enum).collect()),
        _ => bail!(
            FEATURE_NOT_SUPPORTED,
            "could not determine actual enum type"
        ),
    }
}

fn end(call: &Call, label: Option<&Value>) -> Result<Value> {
    label.cloned().ok_or_else(|| {
        error!(
            OBJECT_NOT_IN_PREREQUISITE_STATE,
            "enum {} contains no values",
            call.env.type_name(call.arg_types[0])
        )
    })
}
