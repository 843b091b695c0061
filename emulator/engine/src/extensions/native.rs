//! The bodies of functions that a script declares as `LANGUAGE c` or `LANGUAGE internal`.

use emulator_types::{Body, Call, Env, Error, Result, Value, lookup, memory};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use super::{json_schema, schedule};
use crate::catalog::Function;

/// Everything but the unreserved characters of a URL.
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// Runs the symbol that is the function's body: one of ours, or the name of a built-in.
pub(crate) fn call_native(session: &dyn Env, function: &Function, args: &[Value]) -> Result<Value> {
    match (function.body.as_str(), args) {
        ("url_encode", [value]) => Ok(url_encode(value)?.into()),
        ("form_encode", [value]) => Ok(url_encode(value)?.replace("%20", "+").into()),
        ("cron_next_run", [Value::Text(schedule), Value::TimestampTz(after)]) => {
            Ok(schedule::next_run(schedule, *after)?.map_or(Value::Null, Value::TimestampTz))
        }
        ("jsonschema_matches", [schema, instance]) => json_schema::matches(schema, instance),
        ("jsonschema_is_valid", [schema]) => json_schema::is_valid(schema),
        ("jsonschema_errors", [schema, instance]) => json_schema::errors(schema, instance),
        (symbol, _) => {
            let arg_types = function.input_types();
            let same = |it: &&emulator_types::Builtin| {
                it.args == arg_types && it.returns == function.returns
            };
            let Some(Body::Scalar(body)) = lookup(symbol).iter().find(same).map(|it| it.body)
            else {
                return Err(Error::unsupported(format!("the native function {symbol}")));
            };
            body(
                &Call {
                    env: session,
                    arg_types: &arg_types,
                    returns: function.returns,
                    shape: None,
                },
                args,
            )
        }
    }
}

fn url_encode(value: &Value) -> Result<String> {
    let bytes = value.as_bytes().or(value.as_text().map(str::as_bytes));
    let bytes = bytes.unwrap_or_default();
    memory::require(bytes.len() * "%00".len())?;
    Ok(percent_encode(bytes, RESERVED).to_string())
}
