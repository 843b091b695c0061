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
        end(c, labels(c)?.first())
    })
    .lax()
    .stable();
    r.scalar("enum_last(anyenum) -> anyenum", |c, _| {
        end(c, labels(c)?.last())
    })
    .lax()
    .stable();
    r.scalar("enum_range(anyenum) -> anyarray", |c, _| {
        Ok(Array::new(c.arg_types[0], labels(c)?).into())
    })
    .lax()
    .stable();
    r.scalar("enum_range(anyenum, anyenum) -> anyarray", |c, a| {
        let mut labels = labels(c)?;
        labels.retain(|label| (a[0].is_null() || *label >= a[0]) && *label <= a[1]);
        Ok(Array::new(c.arg_types[0], labels).into())
    })
    .lax()
    .stable();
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
