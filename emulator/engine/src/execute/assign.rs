//! Conversions whose types are known only at run time, as in PL/pgSQL's assignments.

use emulator_types::{CastContext, Result, Type, Value, bail};

use super::convert::convert;
use super::{Runtime, subscript};
use crate::bind::{conversion, shape_of, type_name};
use crate::plan::Subscript;

/// Converts as PL/pgSQL assigns: by an assignment cast, or else through text. Checks domains.
pub fn assign(
    session: &mut dyn Runtime,
    value: Value,
    from: Type,
    to: Type,
    typmod: i32,
) -> Result<Value> {
    if from == to && typmod < 0 {
        return Ok(value);
    }
    let find = |from| conversion(session, from, to, typmod, CastContext::Assignment);
    match find(from).or_else(|| find(Type::UNKNOWN)) {
        Some(conversion) => convert(session, &conversion, value),
        None => bail!(
            CANNOT_COERCE,
            "cannot cast type {} to {}",
            type_name(session, from),
            type_name(session, to)
        ),
    }
}

/// One step of an assignment's target, as in `a[1].b := value`.
#[derive(Debug)]
pub enum Step {
    Field(String),
    Index(Value),
}

/// Gives `container`, of type `ty`, with `value`, of type `from`, put at the end of `path`.
pub fn assign_path(
    session: &mut dyn Runtime,
    container: Value,
    ty: Type,
    path: &[Step],
    value: Value,
    from: Type,
) -> Result<Value> {
    assign_at(session, container, (ty, -1), path, (value, from))
}

fn assign_at(
    session: &mut dyn Runtime,
    container: Value,
    (ty, typmod): (Type, i32),
    path: &[Step],
    source: (Value, Type),
) -> Result<Value> {
    let base = session.catalog().base_of(ty);
    let changed = match path.first() {
        None => return assign(session, source.0, source.1, ty, typmod),
        Some(Step::Field(name)) => {
            let shape = container
                .as_record()
                .map(|it| it.shape.clone())
                .or_else(|| shape_of(session, ty));
            let Some((at, shape)) = shape.and_then(|shape| Some((shape.position(name)?, shape)))
            else {
                bail!(
                    UNDEFINED_COLUMN,
                    "column \"{name}\" not found in data type {}",
                    type_name(session, ty)
                );
            };
            let field = container
                .as_record()
                .map(|it| it.values[at].clone())
                .unwrap_or_default();
            let field = assign_at(
                session,
                field,
                (shape.types[at], shape.typmods[at]),
                &path[1..],
                source,
            )?;
            subscript::set_field(&container, &shape, at, field)
        }
        Some(Step::Index(_)) => {
            let indexes = path.iter().map_while(|step| match step {
                Step::Index(index) => Some(index.clone()),
                Step::Field(_) => None,
            });
            let indexes: Vec<Value> = indexes.collect();
            let element = session.catalog().element_of(base);
            if element.is_none() && base != Type::JSONB {
                let name = type_name(session, ty);
                bail!(
                    DATATYPE_MISMATCH,
                    "cannot subscript type {name} because it does not support subscripting"
                );
            }
            let kinds = vec![Subscript::Index; indexes.len()];
            let part = subscript::get(&container, &kinds, &indexes);
            let part = assign_at(
                session,
                part,
                (element.unwrap_or(base), typmod),
                &path[indexes.len()..],
                source,
            )?;
            subscript::set(&container, element, &kinds, &indexes, &part)?
        }
    };
    assign(session, changed, base, ty, -1)
}
