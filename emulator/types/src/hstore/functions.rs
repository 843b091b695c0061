//! Operators and functions on `hstore`.

use std::sync::Arc;

use super::{Hstore, Pair};
use crate::io::parse_field;
use crate::memory;
use crate::registry::{Registry, rows};
use crate::{
    Array, Call, Cast, CastContext, Dimension, Jsonb, Record, RecordShape, Result, Rows, Type,
    UserType, Value, bail, error, print,
};

pub(crate) fn find_cast(from: Type, to: Type) -> Option<Cast> {
    Cast::with(
        CastContext::Explicit,
        match (from, to) {
            (Type::TEXT_ARRAY, Type::HSTORE) => |value, _, _, _| from_list(value),
            (Type::HSTORE, Type::JSON | Type::JSONB) => |value, to, _, _| to_json(value, to, false),
            _ => return None,
        },
    )
}

pub(crate) fn register(r: &mut Registry) {
    register_look_ups(r);
    register_edits(r);
    register_conversions(r);
    macro_rules! orders {
        ($($symbol:literal $test:ident)*) => {$(
            r.scalar(concat!($symbol, "(hstore, hstore) -> bool"), |_, a| Ok(a[0].cmp(&a[1]).$test().into()));
        )*};
    }
    orders!("#<#" is_lt "#<=#" is_le "#>#" is_gt "#>=#" is_ge);
}

fn register_look_ups(r: &mut Registry) {
    r.scalar("-> fetchval(hstore, text) -> text", |_, a| {
        Ok(Hstore::of(&a[0])?.get(&a[1]).into())
    });
    r.scalar("-> slice_array(hstore, text[]) -> text[]", |_, a| {
        let own = Hstore::of(&a[0])?;
        Ok(a[1]
            .array()?
            .map(Type::TEXT, |key| Ok(own.get(key).into()))?
            .into())
    });
    r.scalar("? exist isexists(hstore, text) -> bool", |_, a| {
        Ok(Hstore::of(&a[0])?.pair(&a[1]).is_some().into())
    });
    r.scalar("defined isdefined(hstore, text) -> bool", |_, a| {
        Ok(Hstore::of(&a[0])?.get(&a[1]).is_some().into())
    });
    r.scalar("?| exists_any(hstore, text[]) -> bool", |_, a| {
        Ok(has_each(a)?.any(|has| has).into())
    });
    r.scalar("?& exists_all(hstore, text[]) -> bool", |_, a| {
        Ok(has_each(a)?.all(|has| has).into())
    });
    r.scalar("@> hs_contains(hstore, hstore) -> bool", |_, a| {
        contains(&a[0], &a[1])
    });
    r.scalar("<@ hs_contained(hstore, hstore) -> bool", |_, a| {
        contains(&a[1], &a[0])
    });
}

fn register_edits(r: &mut Registry) {
    r.scalar("|| hs_concat(hstore, hstore) -> hstore", |_, a| {
        Ok(Hstore::new([Hstore::of(&a[1])?.0, Hstore::of(&a[0])?.0].concat()).into())
    });
    r.scalar("- delete(hstore, text) -> hstore", |_, a| {
        keep(&a[0], |pair| !lists(&a[1..], pair))
    });
    r.scalar("- delete(hstore, text[]) -> hstore", |_, a| {
        a[1].array()
            .and_then(|keys| keep(&a[0], |pair| !lists(&keys.values, pair)))
    });
    r.scalar("slice(hstore, text[]) -> hstore", |_, a| {
        a[1].array()
            .and_then(|keys| keep(&a[0], |pair| lists(&keys.values, pair)))
    });
    r.scalar("- delete(hstore, hstore) -> hstore", |_, a| {
        Hstore::of(&a[1]).and_then(|other| keep(&a[0], |pair| !other.0.contains(pair)))
    });
    r.scalar(
        "#= populate_record(anyelement, hstore) -> anyelement",
        populate,
    )
    .lax();
}

fn register_conversions(r: &mut Registry) {
    r.scalar("hstore tconvert(text, text) -> hstore", |_, a| match a[0] {
        Value::Null => Ok(Value::Null),
        _ => from_pairs([(&a[0], &a[1])]),
    })
    .lax();
    r.scalar("hstore(text[]) -> hstore", |_, a| from_list(&a[0]));
    r.scalar("hstore(text[], text[]) -> hstore", |_, a| {
        from_lists(&a[0], &a[1])
    })
    .lax();
    r.scalar("hstore(record) -> hstore", from_record).lax();
    r.scalar(
        "hstore_to_json(hstore) -> json; hstore_to_jsonb(hstore) -> jsonb",
        |c, a| to_json(&a[0], c.returns, false),
    );
    r.scalar(
        "hstore_to_json_loose(hstore) -> json; hstore_to_jsonb_loose(hstore) -> jsonb",
        |c, a| to_json(&a[0], c.returns, true),
    );
    r.scalar("akeys(hstore) -> text[]", |_, a| {
        Ok(Array::new(Type::TEXT, column(&a[0], 0)?).into())
    });
    r.scalar("avals(hstore) -> text[]", |_, a| {
        Ok(Array::new(Type::TEXT, column(&a[0], 1)?).into())
    });
    r.set("skeys(hstore) -> text", |_, a| column(&a[0], 0).map(rows));
    r.set("svals(hstore) -> text", |_, a| column(&a[0], 1).map(rows));
    r.set("each(hs hstore) -> (key text, value text)", each);
    r.scalar("%% hstore_to_array(hstore) -> text[]", |_, a| {
        Ok(Array::new(Type::TEXT, table(&a[0])?.concat()).into())
    });
    r.scalar("%# hstore_to_matrix(hstore) -> text[]", |_, a| {
        let table = table(&a[0])?;
        let dimensions = [table.len() as i32, 2].map(|length| Dimension { length, lower: 1 });
        Ok(Array::shaped(Type::TEXT, dimensions.into(), table.concat())?.into())
    });
}

fn lists(keys: &[Value], (key, _): &Pair) -> bool {
    keys.iter().any(|listed| listed.as_text() == Some(key))
}

fn keep(value: &Value, test: impl Fn(&Pair) -> bool) -> Result<Value> {
    let mut own = Hstore::of(value)?;
    own.0.retain(test);
    Ok(own.into())
}

fn has_each(a: &[Value]) -> Result<impl Iterator<Item = bool>> {
    let own = Hstore::of(&a[0])?;
    let keys = a[1].array()?.values.iter().filter(|key| !key.is_null());
    Ok(keys.map(move |key| own.pair(key).is_some()))
}

fn contains(whole: &Value, part: &Value) -> Result<Value> {
    let whole = Hstore::of(whole)?;
    Ok(Hstore::of(part)?
        .0
        .iter()
        .all(|pair| whole.0.contains(pair))
        .into())
}

fn table(value: &Value) -> Result<Vec<[Value; 2]>> {
    let pairs = Hstore::of(value)?.0.into_iter();
    Ok(pairs
        .map(|(key, value)| [key.into(), value.into()])
        .collect())
}

fn column(value: &Value, at: usize) -> Result<Vec<Value>> {
    Ok(table(value)?.iter().map(|row| row[at].clone()).collect())
}

fn each(_: &Call, a: &[Value]) -> Result<Rows> {
    let names = vec!["key".into(), "value".into()];
    let shape = Arc::new(RecordShape::new(Type::RECORD, names, vec![Type::TEXT; 2]));
    Ok(rows(
        table(&a[0])?
            .into_iter()
            .map(move |row| Record::new(shape.clone(), row.into())),
    ))
}

fn to_json(value: &Value, ty: Type, loose: bool) -> Result<Value> {
    let text = Hstore::of(value)?.to_json(loose);
    Ok(match ty {
        Type::JSONB => Jsonb::parse(&text)?.into(),
        _ => Value::Json(text.into()),
    })
}

fn from_pairs<'a>(pairs: impl IntoIterator<Item = (&'a Value, &'a Value)>) -> Result<Value> {
    let pairs = pairs.into_iter().map(|(key, value)| match key.as_text() {
        Some(key) => Ok((key.to_owned(), value.as_text().map(str::to_owned))),
        None => Err(error!(
            NULL_VALUE_NOT_ALLOWED,
            "null value not allowed for hstore key"
        )),
    });
    Ok(Hstore::new(memory::collect(pairs)?).into())
}

fn from_list(list: &Value) -> Result<Value> {
    from_pairs(list.array()?.pairs()?)
}

fn from_lists(keys: &Value, values: &Value) -> Result<Value> {
    let (Some(keys), values) = (keys.as_array(), values.as_array()) else {
        return Ok(Value::Null);
    };
    if keys.dimensions.len() > 1 || values.is_some_and(|values| values.dimensions.len() > 1) {
        bail!(ARRAY_SUBSCRIPT_ERROR, "wrong number of array subscripts");
    }
    match values {
        None => from_pairs(keys.values.iter().map(|key| (key, &Value::Null))),
        Some(values) if values.dimensions == keys.dimensions => {
            from_pairs(keys.values.iter().zip(&values.values))
        }
        Some(_) => bail!(ARRAY_SUBSCRIPT_ERROR, "arrays must have same bounds"),
    }
}

/// The first argument, or if that is NULL a row of NULLs.
fn row(call: &Call, a: &[Value]) -> Result<Record> {
    match (
        a[0].as_record(),
        call.env.user_type(call.env.base_type(call.arg_types[0])),
    ) {
        (Some(record), _) => Ok(record.clone()),
        (_, Some(UserType::Composite(shape))) => {
            let nulls = vec![Value::Null; shape.names.len()];
            Ok(Record::new(shape, nulls))
        }
        _ => bail!(DATATYPE_MISMATCH, "first argument must be a rowtype"),
    }
}

fn from_record(call: &Call, a: &[Value]) -> Result<Value> {
    let row = row(call, a)?;
    crate::check_parts(&row.values)?;
    let texts = row
        .values
        .iter()
        .map(|value| (!value.is_null()).then(|| print(value, call.env)));
    Ok(Hstore::new(row.shape.names.iter().cloned().zip(texts).collect()).into())
}

fn populate(call: &Call, a: &[Value]) -> Result<Value> {
    let Record {
        shape, mut values, ..
    } = row(call, a)?;
    if a[1].is_null() {
        return Ok(a[0].clone());
    }
    for (key, text) in Hstore::of(&a[1])?.0 {
        if let Some(at) = shape.position(&key) {
            let field =
                text.map(|text| parse_field(&text, shape.types[at], shape.typmods[at], call.env));
            values[at] = field.transpose()?.into();
        }
    }
    Ok(Record::new(shape, values).into())
}
