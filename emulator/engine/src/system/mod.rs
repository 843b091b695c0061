//! `pg_catalog` and `information_schema`: the catalog as relations and functions.
//!
//! Nothing here is stored. Each [`Source`] lists its columns and computes its rows from the
//! session's catalog when it is scanned, so it is always current and transactional.

mod access;
mod activity;
mod definitions;
mod descriptions;
mod functions;
mod information_schema;
mod names;
mod partitions;
mod privileges;
mod relations;
mod replication;
mod routines;
mod statistics;
mod types;
mod views;

use std::sync::{Arc, LazyLock, OnceLock};

use emulator_types::{Array, Error, Result, Type, Value};

use crate::catalog::{
    Acl, AclKind, Catalog, Column, Definition, FIRST_USER_OID, INFORMATION_SCHEMA, Oid, PG_CATALOG,
    PUBLIC, Privileges, Relation, RelationKind, SUPERUSER,
};
use crate::ddl::Editor;
use crate::outcome::Row;

pub(crate) use functions::FUNCTIONS;
pub(crate) use names::{reg_name, reg_oid};

/// What the system relations need of their session.
pub(crate) trait Inspector: Editor {
    /// Every built-in setting with its value, in order of name.
    fn all_settings(&self) -> Vec<(String, String)>;
}

/// A computed relation.
struct Source {
    /// Postgres's own, where that is fixed.
    oid: Oid,
    name: &'static str,
    /// `name type` for each column that `rows` gives, or `name type*` if that is SQL text which is
    /// worth making only when it is read. `name type = text` is a column of one value, and
    /// `name type =` one of NULLs; `rows` leaves those out.
    columns: &'static str,
    rows: fn(&mut Scan) -> Result<()>,
}

impl Source {
    const fn new(
        oid: Oid,
        name: &'static str,
        columns: &'static str,
        rows: fn(&mut Scan) -> Result<()>,
    ) -> Source {
        Source {
            oid,
            name,
            columns,
            rows,
        }
    }

    /// Each column's name, type, whether it is costly, and the text of its constant.
    fn layout(&self) -> impl Iterator<Item = (&'static str, Type, bool, Option<&'static str>)> {
        self.columns.split(',').filter_map(|column| {
            let (declared, constant) = column
                .split_once('=')
                .map_or((column, None), |(declared, text)| {
                    (declared, Some(text.trim()))
                });
            let (name, ty) = declared.trim().split_once(' ')?;
            Some((
                name,
                Type::by_name(ty.trim_end_matches('*'))?,
                ty.ends_with('*'),
                constant,
            ))
        })
    }
}

/// A source with its schema, and its description for the binder once something has asked.
struct Entry {
    schema: Oid,
    source: &'static Source,
    relation: OnceLock<Arc<Relation>>,
}

static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let system = [
        relations::SOURCES,
        types::SOURCES,
        routines::SOURCES,
        access::SOURCES,
        descriptions::SOURCES,
        views::SOURCES,
        statistics::SOURCES,
        activity::SOURCES,
        replication::SOURCES,
    ];
    let system = system
        .into_iter()
        .flatten()
        .map(|source| (PG_CATALOG, source));
    let standard = information_schema::SOURCES
        .into_iter()
        .flatten()
        .map(|source| (INFORMATION_SCHEMA, source));
    system
        .chain(standard)
        .map(|(schema, source)| Entry {
            schema,
            source,
            relation: OnceLock::new(),
        })
        .collect()
});

impl Entry {
    fn relation(&self) -> &Arc<Relation> {
        self.relation.get_or_init(|| {
            let mut acl = Acl::default();
            acl.grant(AclKind::Table, SUPERUSER, PUBLIC, Privileges::SELECT, false);
            Arc::new(Relation {
                oid: self.source.oid,
                schema: self.schema,
                name: self.source.name.into(),
                kind: RelationKind::System,
                owner: SUPERUSER,
                acl,
                columns: self
                    .source
                    .layout()
                    .map(|(name, ty, ..)| Column::new(name, ty, -1))
                    .collect(),
                ..Relation::default()
            })
        })
    }
}

fn entry(oid: Oid) -> Option<&'static Entry> {
    (oid < FIRST_USER_OID).then(|| ENTRIES.iter().find(|entry| entry.source.oid == oid))?
}

/// The system relation with this identifier.
pub(crate) fn relation(oid: Oid) -> Option<&'static Arc<Relation>> {
    entry(oid).map(Entry::relation)
}

/// The system relation with this name.
pub(crate) fn relation_named(schema: Oid, name: &str) -> Option<&'static Arc<Relation>> {
    if schema != INFORMATION_SCHEMA && !(schema == PG_CATALOG && name.starts_with("pg_")) {
        return None;
    }
    ENTRIES
        .iter()
        .find(|entry| entry.schema == schema && entry.source.name == name)
        .map(Entry::relation)
}

/// The rows of a system relation. Columns that `wanted` marks false may be NULL.
pub(crate) fn rows(session: &mut dyn Inspector, oid: Oid, wanted: &[bool]) -> Result<Vec<Row>> {
    let source = entry(oid)
        .ok_or_else(|| Error::internal("no such system relation"))?
        .source;
    let (mut constants, mut wants_text) = (Vec::new(), false);
    for (at, (_, ty, is_costly, constant)) in source.layout().enumerate() {
        wants_text |= is_costly && wanted.get(at) != Some(&false);
        constants.push(match constant {
            Some("") => Some(Value::Null),
            Some(text) => Some(emulator_types::parse(text, ty, session)?),
            None => None,
        });
    }
    let mut scan = Scan {
        session,
        constants,
        wants_text,
        rows: Vec::new(),
    };
    (source.rows)(&mut scan)?;
    Ok(scan.rows)
}

/// One reading of a source.
struct Scan<'a> {
    session: &'a mut dyn Inspector,
    constants: Vec<Option<Value>>,
    wants_text: bool,
    rows: Vec<Row>,
}

impl Scan<'_> {
    fn catalog(&self) -> Arc<Catalog> {
        self.session.catalog().clone()
    }

    /// Adds a row, from the values of the columns that are not constant.
    fn push(&mut self, values: Vec<Value>) {
        debug_assert_eq!(
            values.len(),
            self.constants
                .iter()
                .filter(|constant| constant.is_none())
                .count()
        );
        let mut values = values.into_iter();
        let row = self.constants.iter().map(|constant| {
            constant
                .clone()
                .or_else(|| values.next())
                .unwrap_or_default()
        });
        self.rows.push(row.collect());
    }

    /// The value of a costly column.
    fn text(&mut self, make: impl FnOnce(&mut dyn Inspector) -> Result<String>) -> Result<Value> {
        Ok(self
            .wants_text
            .then(|| make(self.session))
            .transpose()?
            .into())
    }

    /// The query of a view, for a costly column.
    fn view_text(&self, view: &crate::catalog::Relation) -> Value {
        let text = self
            .wants_text
            .then(|| crate::bind::view_text(self.session, view, false));
        text.flatten().into()
    }

    /// The text of an expression, for a costly column.
    fn deparse(&mut self, definition: Option<&Definition>) -> Result<Value> {
        definition.map_or(Ok(Value::Null), |definition| {
            self.text(|session| definition.deparse(session))
        })
    }
}

/// Adds a row to a [`Scan`], converting each value.
macro_rules! emit {
    ($scan:expr, $($value:expr),+ $(,)?) => {{
        let values = vec![$(emulator_types::Value::from($value)),+];
        $scan.push(values);
    }};
}
use emit;

/// The rows of a relation for something that the emulator never has.
fn no_rows(_: &mut Scan) -> Result<()> {
    Ok(())
}

fn array<T: Into<Value>>(element: Type, items: impl IntoIterator<Item = T>) -> Value {
    Array::of(element, items).into()
}

/// Column positions as Postgres numbers them, from 1.
fn numbers(positions: &[usize]) -> impl Iterator<Item = Value> {
    positions.iter().map(|at| Value::from(at + 1))
}

/// Options or settings as `name=value` texts, or NULL for none.
fn settings(pairs: &[(String, String)]) -> Value {
    if pairs.is_empty() {
        return Value::Null;
    }
    array(
        Type::TEXT,
        pairs.iter().map(|(name, value)| format!("{name}={value}")),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_source_is_well_declared() {
        for (at, entry) in ENTRIES.iter().enumerate() {
            let source = entry.source;
            assert_eq!(
                source.layout().count(),
                source.columns.split(',').count(),
                "{}",
                source.name
            );
            assert!(
                ENTRIES[..at]
                    .iter()
                    .all(|other| other.source.oid != source.oid),
                "{}",
                source.name
            );
        }
    }
}
