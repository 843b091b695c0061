//! Converts the body's cells to the types of the columns or arguments that they fill.

use emulator_engine::Session;
use emulator_types::{Array, Env, Type, Value, error, from_json, parse, parse_with_typmod};

use crate::error::{RestError, Result};
use crate::plan::{Fallback, Input, Plan};
use crate::request::payload::Cell;
use crate::request::preferences::Missing;
use crate::request::{Action, Request};

/// The statement's parameters and their types: the URL's values, then each row's.
pub fn parameters(
    session: &mut Session,
    plan: &Plan,
    request: &Request,
) -> Result<(Vec<Value>, Vec<Type>)> {
    let payload = &request.payload;
    let mut values = request.values.clone();
    values
        .iter()
        .filter_map(Value::as_text)
        .try_for_each(|text| checked(text.as_bytes()).map(drop))?;
    let mut types = vec![Type::UNKNOWN; values.len()];
    let action = request.shape.target.action;
    let use_defaults =
        request.preferences.missing == Some(Missing::Default) && action != Action::Put;
    let mut convert_row = |cells: &[Cell]| -> Result<Vec<Value>> {
        let convert = |input: &Input| {
            let Some(key) = input.key else {
                return whole_body(session, request, input.ty);
            };
            // PostgREST works a default out even for a row that has a value, and sequences show it.
            let default = match input.fallback.as_ref().filter(|_| use_defaults) {
                Some(Fallback::Expression(default)) => session.evaluate(default)?,
                Some(Fallback::Sequence(sequence)) => session.nextval(*sequence)?.into(),
                None => Value::Null,
            };
            cell(
                session,
                input,
                cells.get(key).unwrap_or(&Cell::Absent),
                default,
            )
        };
        plan.inputs.iter().map(convert).collect()
    };
    let mut rows = match action {
        Action::Insert | Action::Put => payload
            .rows
            .iter()
            .map(|row| convert_row(row))
            .collect::<Result<_>>()?,
        _ => vec![convert_row(
            payload.rows.first().map_or(&[], Vec::as_slice),
        )?],
    };
    for (input, slot) in &plan.put_key {
        let index = input.ok_or(RestError::PutMismatch)?;
        let wanted = parse(values[slot.0].text()?, plan.inputs[index].ty, session)?;
        rows.retain(|row| row[index] == wanted);
        if rows.is_empty() {
            return Err(RestError::PutMismatch);
        }
    }
    for row in rows {
        values.extend(row);
        types.extend(plan.inputs.iter().map(|input| input.ty));
    }
    Ok((values, types))
}

fn whole_body(env: &dyn Env, request: &Request, ty: Type) -> Result<Value> {
    let raw = &request.payload.raw;
    Ok(match ty {
        _ if request.shape.target.action == Action::CallByGet => parse("{}", ty, env)?,
        Type::BYTEA => raw[..].into(),
        _ => parse(checked(raw)?, ty, env)?,
    })
}

fn cell(env: &dyn Env, input: &Input, cell: &Cell, default: Value) -> Result<Value> {
    let read = |text: &String, ty| {
        Ok(parse_with_typmod(
            checked(text.as_bytes())?,
            ty,
            input.typmod,
            env,
        )?)
    };
    match cell {
        Cell::Absent => Ok(default),
        Cell::Json(json) => Ok(from_json(json, input.ty, input.typmod, env)?),
        Cell::Texts(texts) if input.variadic => {
            let element = input.ty.element().unwrap_or(Type::TEXT);
            let elements = texts
                .iter()
                .map(|text| read(text, element))
                .collect::<Result<_>>()?;
            Ok(Array::new(element, elements).into())
        }
        Cell::Texts(texts) => texts
            .last()
            .map_or(Ok(Value::Null), |text| read(text, input.ty)),
    }
}

/// Postgres's text is UTF-8 without NUL.
fn checked(bytes: &[u8]) -> Result<&str> {
    let bad_byte = match str::from_utf8(bytes) {
        Ok(text) if !text.contains('\0') => return Ok(text),
        Ok(_) => 0,
        Err(invalid) => bytes[invalid.valid_up_to()],
    };
    Err(error!(
        CHARACTER_NOT_IN_REPERTOIRE,
        "invalid byte sequence for encoding \"UTF8\": {bad_byte:#04x}"
    )
    .into())
}
