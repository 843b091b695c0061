//! What `JSON_EXISTS`, `JSON_VALUE` and `JSON_QUERY` call. The arguments are the document, the
//! path, its variables, words for the other clauses, and the results on empty and on error.

use super::{Item, Request, wrapped};
use crate::registry::Registry;
use crate::{Call, JsonKind, Jsonb, Result, Type, Value, bail, from_json, parse, print};

pub(super) fn register(r: &mut Registry) {
    macro_rules! declare {
        ($($name:literal $convert:expr;)*) => {$(
            r.scalar(concat!($name, "(jsonb, jsonpath, jsonb, text, anyelement, anyelement) -> anyelement"), |c, a| run(c, a, $convert)).lax();
        )*};
    }
    declare! {
        "jsonb_item_exists" |request, _, _| request.exists().map(Some);
        "jsonb_item_value" scalar;
        "jsonb_item_query" document;
    }
}

/// Makes the result, given the words. `None` is the empty case.
type Convert = fn(Request, &Call, &[&str]) -> Result<Option<Value>>;

fn run(call: &Call, a: &[Value], convert: Convert) -> Result<Value> {
    if a[0].is_null() || a[1].is_null() {
        return Ok(Value::Null);
    }
    let options: Vec<_> = a[3].text()?.split(' ').collect();
    let has_fallback = !options.contains(&"raise-error");
    let request = Request {
        has_fallback,
        ..Request::new(call, a, true)
    };
    match convert(request, call, &options) {
        Ok(Some(value)) => Ok(value),
        Ok(None) if options.contains(&"raise-empty") => bail!(
            NO_SQL_JSON_ITEM,
            "no SQL/JSON item found for specified path"
        ),
        Ok(None) => Ok(a[4].clone()),
        Err(error) if error.code.class() == "22" && has_fallback => Ok(a[5].clone()),
        Err(error) => Err(error),
    }
}

fn scalar(request: Request, call: &Call, _: &[&str]) -> Result<Option<Value>> {
    const NOT_SINGLE: &str = "JSON path expression in JSON_VALUE must return single scalar item";
    let found = request.found()?;
    if let [Item::Moment(moment)] = &found[..]
        && !matches!(call.returns, Type::JSON | Type::JSONB)
    {
        return parse(&print(&moment.value, call.env), call.returns, call.env).map(Some);
    }
    let items: Vec<_> = found.into_iter().map(Item::into_json).collect();
    let text = match &items[..] {
        [] => return Ok(None),
        [_, _, ..] => bail!(MORE_THAN_ONE_SQL_JSON_ITEM, "{NOT_SINGLE}"),
        [item] if item.kind() >= JsonKind::Array => bail!(SQL_JSON_SCALAR_REQUIRED, "{NOT_SINGLE}"),
        [Jsonb::Null] => return Ok(Some(Value::Null)),
        [item] if matches!(call.returns, Type::JSON | Type::JSONB) => item.to_string(),
        [Jsonb::Bool(value)] => if *value { "t" } else { "f" }.to_owned(),
        [item] => item
            .as_str()
            .map_or_else(|| item.to_string(), str::to_owned),
    };
    parse(&text, call.returns, call.env).map(Some)
}

fn document(request: Request, call: &Call, options: &[&str]) -> Result<Option<Value>> {
    let mut items = request.items()?;
    let item = match items.len() {
        0 => return Ok(None),
        1 if !options.contains(&"wrap") => items.remove(0),
        _ if options.iter().any(|option| option.starts_with("wrap")) => wrapped(items)?,
        _ => bail!(
            MORE_THAN_ONE_SQL_JSON_ITEM,
            "JSON path expression in JSON_QUERY must return single item when no wrapper is requested"
        ),
    };
    let value = match item.as_str().filter(|_| options.contains(&"unquote")) {
        Some(text) => parse(text, call.returns, call.env),
        None if item.kind() >= JsonKind::Array => {
            from_json(&item.to_string(), call.returns, -1, call.env)
        }
        None => parse(&item.to_string(), call.returns, call.env),
    };
    value.map(Some)
}
