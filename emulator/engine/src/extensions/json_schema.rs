//! pg_jsonschema's functions. They call the `jsonschema` crate at the version that the extension
//! does, so that verdicts and messages are Supabase's.

use emulator_types::{Array, Error, Result, Type, Value};
use jsonschema::JSONSchema;
use percent_encoding::percent_decode_str;
use serde_json::Value as Json;

/// How many schemas may apply to one value, each through the last.
const LONGEST_CHAIN: usize = 32;
/// How many may apply to one value in all.
const MOST_APPLIED: usize = 10_000;

pub(super) fn matches(schema: &Value, instance: &Value) -> Result<Value> {
    let validator =
        compile(schema)?.map_err(|fault| Error::internal(format!("Invalid schema: {fault}")))?;
    Ok(validator.is_valid(&read(instance)?).into())
}

pub(super) fn is_valid(schema: &Value) -> Result<Value> {
    Ok(JSONSchema::compile(&read(schema)?).is_ok().into())
}

pub(super) fn errors(schema: &Value, instance: &Value) -> Result<Value> {
    let instance = read(instance)?;
    let messages: Vec<String> = match compile(schema)? {
        Ok(validator) => {
            let errors = validator.validate(&instance).err().into_iter().flatten();
            errors.map(|error| error.to_string()).collect()
        }
        Err(fault) => vec![fault],
    };
    Ok(Array::of(Type::TEXT, messages).into())
}

/// Keys are sorted, as they are in the extension. The library compares objects in their order.
fn read(value: &Value) -> Result<Json> {
    let parsed = match value {
        Value::Jsonb(json) => serde_json::from_str(&json.to_string()),
        json => serde_json::from_str(json.text()?),
    };
    let mut json: Json = parsed.map_err(Error::internal)?;
    json.sort_all_objects();
    Ok(json)
}

/// The inner error says how the schema is malformed.
fn compile(schema: &Value) -> Result<std::result::Result<JSONSchema, String>> {
    let schema = read(schema)?;
    check_references(&schema)?;
    Ok(JSONSchema::compile(&schema).map_err(|fault| fault.to_string()))
}

/// The library follows `$ref` with no limit, so a loop of them would overflow the stack.
fn check_references(root: &Json) -> Result<()> {
    let is_draft_4 = root["$schema"] == "http://json-schema.org/draft-04/schema#";
    let id = if is_draft_4 { "id" } else { "$id" };
    let (mut unseen, mut references, mut has_inner_id) = (vec![root], Vec::new(), false);
    while let Some(node) = unseen.pop() {
        has_inner_id |= node[id].is_string() && !std::ptr::eq(node, root);
        references.extend(node["$ref"].is_string().then_some(node));
        unseen.extend(node.as_object().into_iter().flat_map(|it| it.values()));
        unseen.extend(node.as_array().into_iter().flatten());
    }
    if has_inner_id && !references.is_empty() {
        return Err(Error::unsupported(format!(
            "a JSON Schema with both a $ref and an inner {id}"
        )));
    }
    for reference in references {
        let (mut pending, mut applied) = (vec![(reference, 0)], 0);
        while let Some((schema, depth)) = pending.pop() {
            applied += 1;
            if depth > LONGEST_CHAIN || applied > MOST_APPLIED {
                let detail = "The JSON Schema's references form a loop, or are nested too deeply.";
                return Err(Error::too_deep().with_detail(detail));
            }
            let next = applied_with(schema, root)?;
            pending.extend(next.into_iter().map(|it| (it, depth + 1)));
        }
    }
    Ok(())
}

/// The schemas that this one applies to the same value, and not to a part of it.
fn applied_with<'a>(schema: &'a Json, root: &'a Json) -> Result<Vec<&'a Json>> {
    if let Some(reference) = schema["$ref"].as_str() {
        let pointer = (reference.strip_prefix('#')).map(|it| percent_decode_str(it).decode_utf8());
        let target = pointer.and_then(|it| root.pointer(&it.ok()?));
        let refusal = || Error::unsupported(format!("the JSON Schema reference {reference}"));
        return Ok(vec![target.ok_or_else(refusal)?]);
    }
    let single = ["not", "if", "then", "else"].map(|key| schema.get(key));
    let lists = ["allOf", "anyOf", "oneOf"].map(|key| schema[key].as_array());
    let dependencies = schema["dependencies"].as_object().map(|it| it.values());
    let all = single.into_iter().flatten();
    let all = all.chain(lists.into_iter().flatten().flatten());
    Ok(all.chain(dependencies.into_iter().flatten()).collect())
}
