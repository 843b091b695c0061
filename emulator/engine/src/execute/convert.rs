//! Carrying out casts.

use std::cell::RefCell;
use std::sync::Arc;

use emulator_types::{
    CastContext, Record, RecordShape, Result, Type, Value, apply_typmod, error, parse_with_typmod,
    print,
};

use super::{Run, Runtime, assign};
use crate::bind::{conversion, type_name};
use crate::plan::Conversion;

impl Run<'_> {
    pub(super) fn convert(&mut self, conversion: &Conversion, value: Value) -> Result<Value> {
        let value = convert(self.session, conversion, value)?;
        emulator_types::memory::require(0).map(|()| value)
    }
}

pub(super) fn convert(
    session: &mut dyn Runtime,
    conversion: &Conversion,
    value: Value,
) -> Result<Value> {
    match conversion {
        Conversion::Same => Ok(value),
        Conversion::Domain(domain) => check_domain(session, *domain, &value).map(|()| value),
        Conversion::Then(steps) => steps
            .iter()
            .try_fold(value, |value, step| convert(session, step, value)),
        Conversion::Function(step, others) => {
            let snapshot = super::runtime::statement_snapshot(session);
            step.call(session, snapshot, [&[value], &others[..]].concat())
        }
        _ if value.is_null() => Ok(value),
        Conversion::Builtin(cast, ty, typmod) => cast(&value, *ty, *typmod, session),
        Conversion::Text(ty, typmod) if ty.info().is_none() => {
            let read = parse_with_typmod(&print(&value, session), *ty, *typmod, session)?;
            check_parts(session, &read).map(|()| read)
        }
        Conversion::Text(ty, typmod) => match &value {
            Value::Text(_) if *ty == Type::TEXT => Ok(value),
            Value::Text(text) if *ty == Type::JSONB => parse_jsonb(text, session),
            Value::Text(text) => parse_with_typmod(text, *ty, *typmod, session),
            _ => parse_with_typmod(&print(&value, session), *ty, *typmod, session),
        },
        Conversion::Elements(element, each) => {
            let converted = value
                .array()?
                .map(*element, |item| convert(session, each, item.clone()))?;
            Ok(emulator_types::Array {
                spaced: false,
                ..converted
            }
            .into())
        }
        Conversion::Fields(shape) => convert_record(session, value.record()?, shape),
        Conversion::Fit {
            ty,
            typmod,
            explicit,
        } => apply_typmod(value, *ty, *typmod, *explicit),
    }
}

fn convert_record(
    session: &mut dyn Runtime,
    record: &Record,
    shape: &Arc<RecordShape>,
) -> Result<Value> {
    if record.values.len() != shape.types.len() {
        let amount = if record.values.len() < shape.types.len() {
            "few"
        } else {
            "many"
        };
        let error = error!(
            CANNOT_COERCE,
            "cannot cast type record to {}",
            type_name(session, shape.ty)
        );
        return Err(error.with_detail(format!("Input has too {amount} columns.")));
    }
    reshape(session, record.values.clone(), &record.shape.types, shape)
}

/// Refuses a function's row unless it has the declared fields, with no need of conversion.
pub(super) fn require_declared(
    session: &dyn Runtime,
    record: &Record,
    shape: &RecordShape,
) -> Result<()> {
    let is_same = |(from, to): (&Type, &Type)| {
        from == to
            || matches!(
                conversion(session, *from, *to, -1, CastContext::Implicit),
                Some(Conversion::Same)
            )
    };
    let types = &record.shape.types;
    if types.len() == shape.types.len() && types.iter().zip(&shape.types).all(is_same) {
        return Ok(());
    }
    Err(error!(
        DATATYPE_MISMATCH,
        "function return row and query-specified return row do not match"
    ))
}

/// A record of `shape`, from as many values of the given types.
pub(super) fn reshape(
    session: &mut dyn Runtime,
    mut values: Vec<Value>,
    types: &[Type],
    shape: &Arc<RecordShape>,
) -> Result<Value> {
    for (at, (value, from)) in values.iter_mut().zip(types).enumerate() {
        *value = assign(
            session,
            std::mem::take(value),
            *from,
            shape.types[at],
            shape.typmods[at],
        )?;
    }
    Ok(Record::new(shape.clone(), values).into())
}

/// Records of the shape that a call asks for, from an array of rows that are arrays of texts.
pub(super) fn read_rows(
    session: &mut dyn Runtime,
    rows: &Value,
    signature: &crate::plan::Signature,
) -> Result<Vec<Value>> {
    let unknown = || {
        error!(
            FEATURE_NOT_SUPPORTED,
            "function returning record called in context that cannot accept type record"
        )
    };
    let shape = signature.shape.as_ref().ok_or_else(unknown)?;
    let read = |row: &Value| {
        let texts = row.array()?.values.clone();
        if texts.len() != shape.types.len() {
            return Err(error!(
                DATATYPE_MISMATCH,
                "remote query result rowtype does not match the specified FROM clause rowtype"
            ));
        }
        reshape(
            session,
            texts,
            &vec![Type::UNKNOWN; shape.types.len()],
            shape,
        )
    };
    rows.array()?.values.iter().map(read).collect()
}

/// Checks the domains inside a row or an array that was read from text or JSON.
pub(super) fn check_parts(session: &mut dyn Runtime, value: &Value) -> Result<()> {
    let mut check = |ty: &Type, part| check_whole(session, *ty, part);
    match value {
        Value::Record(record) => record
            .shape
            .types
            .iter()
            .zip(&record.values)
            .try_for_each(|(ty, field)| check(ty, field)),
        Value::Array(array) => array
            .values
            .iter()
            .try_for_each(|item| check(&array.element, item)),
        _ => Ok(()),
    }
}

/// As [`check_parts`], and then the value's own type, if that is a domain.
pub(super) fn check_whole(session: &mut dyn Runtime, ty: Type, value: &Value) -> Result<()> {
    match ty.info() {
        Some(_) => Ok(()),
        None => check_parts(session, value).and_then(|()| check_domain(session, ty, value)),
    }
}

/// Checks the constraints of a domain and of those under it, innermost first.
fn check_domain(session: &mut dyn Runtime, ty: Type, value: &Value) -> Result<()> {
    let catalog = session.catalog().clone();
    let domain_of = |ty| catalog.user_type(ty).and_then(|found| found.domain());
    let chain: Vec<_> =
        std::iter::successors(domain_of(ty), |domain| domain_of(domain.base)).collect();
    let of_domain = |session: &dyn Runtime, error: &dyn Fn(&str) -> emulator_types::Error| {
        let name = type_name(session, ty);
        error(&name).with_data_type(name)
    };
    if value.is_null() && chain.iter().any(|domain| domain.not_null) {
        return Err(of_domain(session, &|name| {
            error!(
                NOT_NULL_VIOLATION,
                "domain {name} does not allow null values"
            )
        }));
    }
    for check in chain.iter().rev().flat_map(|domain| &domain.checks) {
        if check
            .expression
            .evaluate(session, &[std::slice::from_ref(value)])?
            .as_bool()
            == Some(false)
        {
            let violation = |name: &str| {
                error!(
                    CHECK_VIOLATION,
                    "value for domain {name} violates check constraint \"{}\"", check.name
                )
            };
            return Err(of_domain(session, &violation).with_constraint(&check.name));
        }
    }
    Ok(())
}

/// Remembers the last short text, because each call of `auth.uid()` reads the same claims.
fn parse_jsonb(text: &Arc<str>, session: &dyn Runtime) -> Result<Value> {
    const LONGEST_KEPT: usize = 8192;
    thread_local! {
        static LAST: RefCell<Option<(Arc<str>, Value)>> = const { RefCell::new(None) };
    }
    let known = LAST.with_borrow(|last| Some(last.as_ref().filter(|it| it.0 == *text)?.1.clone()));
    if let Some(value) = known {
        return Ok(value);
    }
    let value = parse_with_typmod(text, Type::JSONB, -1, session)?;
    LAST.set((text.len() <= LONGEST_KEPT).then(|| (text.clone(), value.clone())));
    Ok(value)
}
