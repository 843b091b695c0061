//! Plans an insert, upsert, update or delete.

use emulator_engine::catalog::Relation;
use emulator_engine::{Access, Prepared};

use super::{Fallback, Input, Plan};
use crate::error::{RestError, Result};
use crate::query;
use crate::query::resource::Node;
use crate::query::write::Write;
use crate::request::preferences::{Resolution, Return};
use crate::request::tree::{Condition, Slot, Test};
use crate::request::{Action, Shape};
use crate::schema::SchemaCache;

pub fn plan(cache: &SchemaCache, shape: &Shape) -> Result<Plan> {
    let action = shape.target.action;
    let table = cache.table(&shape.schema, &shape.target.name)?;
    let root = Node::root(cache, shape, &table.name, Some(table))?;
    let primary_key = cache.primary_key(table);
    let conditions = shape
        .selection
        .conditions
        .iter()
        .filter(|(path, _)| path.is_empty());
    let conditions: Vec<_> = conditions.map(|(_, condition)| condition).collect();
    let put_key = match action {
        Action::Put => put_key(shape, &conditions, &primary_key).ok_or(RestError::PutFilters)?,
        _ => Vec::new(),
    };
    let inputs = inputs(cache, table, shape)?;
    let target = root.written(conditions);
    let filters_rows = action == Action::Delete || (action == Action::Update && !inputs.is_empty());
    let probe = filters_rows.then(|| Prepared::new(query::statement(query::source::any(&target))));
    let write = Write {
        target: &target,
        table,
        shape,
        conflict: match action {
            Action::Put => Some((Resolution::Merge, &primary_key[..])),
            _ => shape.resolution.zip(Some(
                shape
                    .selection
                    .on_conflict
                    .as_deref()
                    .unwrap_or(&primary_key),
            )),
        },
        returning: match shape.returning {
            Return::Minimal => Some(Vec::new()),
            _ => root.needed_columns(&primary_key),
        },
    };
    let statement = match shape.returning {
        Return::Representation => query::statement(query::with_source(
            write.statement()?,
            query::read::rows(&root)?,
        )),
        _ => write.statement()?,
    };
    Ok(Plan {
        probe,
        inputs,
        put_key,
        primary_key,
        ..Plan::of(Access::Write, statement)
    })
}

fn inputs(cache: &SchemaCache, table: &Relation, shape: &Shape) -> Result<Vec<Input>> {
    let input = |(key, name): (usize, &String)| {
        let missing = || RestError::NoColumn {
            table: table.name.clone(),
            column: name.clone(),
        };
        let column = &table.columns[table.column_position(name).ok_or_else(missing)?];
        // The write itself checks a domain's constraints.
        let (ty, typmod) = cache.catalog.base_type(column.ty, column.typmod);
        let domain = cache
            .catalog
            .user_type(column.ty)
            .and_then(|ty| ty.domain());
        let default = column
            .default
            .as_ref()
            .or(domain.and_then(|domain| domain.default.as_ref()));
        let fallback = (column
            .identity
            .as_ref()
            .map(|identity| Fallback::Sequence(identity.sequence)))
        .or(default.cloned().map(Fallback::Expression));
        Ok(Input {
            key: Some(key),
            ty,
            typmod,
            variadic: false,
            fallback,
        })
    };
    shape.keys.iter().enumerate().map(input).collect()
}

/// `None` unless the filters are `eq` on the whole primary key and nothing else.
fn put_key(
    shape: &Shape,
    conditions: &[&Condition],
    primary_key: &[String],
) -> Option<Vec<(Option<usize>, Slot)>> {
    let mut filtered = Vec::new();
    for condition in conditions {
        let Condition::Filter {
            field,
            negated: false,
            test:
                Test::Compare {
                    operator: "=",
                    quantifier: None,
                    value,
                },
        } = condition
        else {
            return None;
        };
        filtered.push((field.steps.is_empty().then_some(&field.name)?, *value));
    }
    let exact = !filtered.is_empty()
        && filtered.iter().all(|(name, _)| primary_key.contains(name))
        && primary_key
            .iter()
            .all(|column| filtered.iter().any(|(name, _)| *name == column));
    let input = |name: &String| shape.keys.iter().position(|key| key == name);
    exact.then(|| {
        filtered
            .into_iter()
            .map(|(name, value)| (input(name), value))
            .collect()
    })
}
