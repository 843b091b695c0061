//! SQL/JSON paths, such as `$.items[*] ? (@.price > 10)`. A `jsonpath` value is held as its
//! normal text, which `parse` reads into a `tree` and `evaluate` runs.

mod evaluate;
mod item;
mod methods;
mod parse;
mod tree;

use evaluate::Scope;

use crate::registry::{Registry, rows};
use crate::{Call, Jsonb, Result, Value, bail, error};

/// The text of a path as Postgres prints it.
pub(crate) fn normalize(text: &str) -> Result<String> {
    Ok(parse::parse(text)?.to_string())
}

pub(crate) fn register(r: &mut Registry) {
    item::register(r);
    macro_rules! signature {
        ($name:literal $returns:literal) => {
            concat!(
                $name,
                " ",
                $name,
                "_tz(target jsonb, path jsonpath, vars jsonb = '{}', silent bool = false) -> ",
                $returns
            )
        };
    }
    r.set(signature!("jsonb_path_query" "jsonb"), |c, a| {
        Ok(rows(query(c, a)?.0))
    });
    r.scalar(signature!("jsonb_path_query_array" "jsonb"), |c, a| {
        Ok(Jsonb::Array(query(c, a)?.0.into()).into())
    });
    r.scalar(signature!("jsonb_path_query_first" "jsonb"), |c, a| {
        Ok(query(c, a)?.0.into_iter().next().into())
    });
    r.scalar(signature!("jsonb_path_exists" "bool"), exists);
    r.scalar(signature!("jsonb_path_match" "bool"), matches);
    r.scalar("@?(jsonb, jsonpath) -> bool", exists);
    r.scalar("@@(jsonb, jsonpath) -> bool", matches);
}

/// The operators, which have no `silent` argument, are silent.
fn is_silent(a: &[Value]) -> bool {
    a.get(3).is_none_or(Value::is_true)
}

/// The items that a path finds, and whether an error that was kept silent cut them short.
fn query(call: &Call, a: &[Value]) -> Result<(Vec<Jsonb>, bool)> {
    search(call, a, &parse::parse(a[1].text()?)?)
}

fn search(call: &Call, a: &[Value], path: &tree::Path) -> Result<(Vec<Jsonb>, bool)> {
    let root = a[0].jsonb()?;
    let variables = a.get(2).and_then(Value::as_jsonb);
    if variables.is_some_and(|variables| !matches!(variables, Jsonb::Object(_))) {
        let detail = "Jsonpath parameters should be encoded as key-value pairs of \"vars\" object.";
        return Err(error!(
            INVALID_PARAMETER_VALUE,
            "\"vars\" argument is not an object"
        )
        .with_detail(detail));
    }
    let scope = Scope {
        env: call.env,
        root,
        current: root,
        variables,
        last: 0,
        lax: !path.strict,
        forgiving: !path.strict,
    };
    let mut found = Vec::new();
    match scope.evaluate(&path.expression, &mut found) {
        Ok(()) => Ok((found, false)),
        Err(error) if is_silent(a) && evaluate::is_about_data(&error) => Ok((found, true)),
        Err(error) => Err(error),
    }
}

fn exists(call: &Call, a: &[Value]) -> Result<Value> {
    let mut path = parse::parse(a[1].text()?)?;
    // Asked only whether a signed value exists, a lax path passes over what is no number.
    let is_signed;
    (path.expression, is_signed) = match path.expression {
        tree::Expression::Signed(_, operand) if !path.strict => (*operand, true),
        other => (other, false),
    };
    let (mut found, failed) = search(call, a, &path)?;
    if is_signed {
        let is_number = |item: &Jsonb| matches!(item, Jsonb::Number(_));
        found.retain(|item| {
            is_number(item) || matches!(item, Jsonb::Array(items) if items.iter().any(is_number))
        });
    }
    let settled = !failed || (!found.is_empty() && !path.strict);
    Ok(settled.then_some(!found.is_empty()).into())
}

fn matches(call: &Call, a: &[Value]) -> Result<Value> {
    match query(call, a)?.0[..] {
        [Jsonb::Bool(result)] => Ok(result.into()),
        [Jsonb::Null] => Ok(Value::Null),
        _ if is_silent(a) => Ok(Value::Null),
        _ => bail!(
            SINGLETON_SQL_JSON_ITEM_REQUIRED,
            "single boolean result is expected"
        ),
    }
}
