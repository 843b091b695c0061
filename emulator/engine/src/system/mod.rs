//! `pg_catalog` and `information_schema`: the catalog as relations and functions.
//!
//! Nothing here is stored. The relations, their columns and the rows that every database starts with
//! are recorded from PostgreSQL 17. A [`Source`] computes the other rows from the session's catalog
//! when they are scanned, so they are always current and transactional.

mod access;
mod activity;
mod attributes;
mod auxiliaries;
mod builtins;
mod cache;
mod definitions;
mod derived;
mod descriptions;
mod entry;
mod functions;
mod implied;
mod indexing;
mod information_schema;
mod names;
mod operators;
mod partitions;
mod privileges;
mod query_tree;
mod relations;
mod replication;
mod routines;
mod settings;
mod shown_dependencies;
mod statistics;
mod types;
mod views;

use std::sync::Arc;

use emulator_types::{Array, Error, Result, Type, Value};

use crate::catalog::{Catalog, DatabaseProperties, Definition, Oid, Relation, recorded};
use crate::ddl::Editor;
use crate::outcome::Row;
use derived::Derived;
use entry::Entry;

pub(crate) use auxiliaries::search_object;
pub(crate) use builtins::named as built_in_functions;
pub(crate) use cache::RowCache;
pub(crate) use entry::{relation, relation_named};
pub(crate) use functions::FUNCTIONS;
pub(crate) use names::{reg_name, reg_oid};

/// What the system relations need of their session.
pub(crate) trait Inspector: Editor {
    /// Every built-in setting with its value, in order of name.
    fn all_settings(&self) -> Vec<(String, String)>;
    /// The server's databases, as far as the session can know of others than its own.
    fn databases(&self) -> Vec<Arc<DatabaseProperties>>;
}

/// Computes the rows of one relation.
struct Source {
    name: &'static str,
    /// The columns that `rows` gives, in its order. `name*` is SQL text that is worth making only
    /// when it is read. `name = text` has one value, which `rows` leaves out. The rest are NULL.
    columns: &'static str,
    rows: fn(&mut Scan) -> Result<()>,
}

/// A column that a [`Source`] lists.
struct Given {
    name: &'static str,
    is_costly: bool,
    constant: Option<&'static str>,
}

impl Source {
    const fn new(
        name: &'static str,
        columns: &'static str,
        rows: fn(&mut Scan) -> Result<()>,
    ) -> Source {
        Source {
            name,
            columns,
            rows,
        }
    }

    fn layout(&self) -> impl Iterator<Item = Given> {
        self.columns.split(',').map(|column| {
            let mut parts = column.split('=').map(str::trim);
            let name = parts.next().unwrap_or_default();
            Given {
                name: name.trim_end_matches('*'),
                is_costly: name.ends_with('*'),
                constant: parts.next(),
            }
        })
    }
}

fn sources() -> impl Iterator<Item = &'static Source> {
    let of_postgres = [
        relations::SOURCES,
        attributes::SOURCES,
        auxiliaries::SOURCES,
        indexing::SOURCES,
        types::SOURCES,
        routines::SOURCES,
        access::SOURCES,
        descriptions::SOURCES,
        views::SOURCES,
        settings::SOURCES,
        statistics::SOURCES,
        activity::SOURCES,
        replication::SOURCES,
    ];
    (of_postgres.into_iter().chain(information_schema::SOURCES)).flatten()
}

/// The rows of a system relation. Columns that `wanted` marks false may be NULL.
pub(crate) fn rows(session: &mut dyn Inspector, oid: Oid, wanted: &[bool]) -> Result<Vec<Row>> {
    let entry = Entry::with_oid(oid).ok_or_else(|| Error::internal("no such system relation"))?;
    let (relation, is_wanted) = (entry.relation(), |at| wanted.get(at) != Some(&false));
    let mut rows = Vec::new();
    for record in recorded::rows_of(entry.name) {
        let mut row = vec![Value::Null; relation.columns.len()];
        for (at, text) in record.values().enumerate() {
            if let Some(text) = text.filter(|_| is_wanted(at)) {
                row[at] = emulator_types::parse(text, relation.columns[at].ty, session)?;
            }
        }
        rows.push(row);
    }
    let Some(source) = entry.source() else {
        return match Derived::named(entry.name) {
            Some(query) => query.rows(session, relation),
            None if !rows.is_empty() || entry.is_always_empty() => Ok(rows),
            None => Err(Error::unsupported(format!("reading {}", entry.name))),
        };
    };
    let mut scan = Scan {
        constants: vec![Value::Null; relation.columns.len()],
        session,
        relation,
        places: Vec::new(),
        wants_text: false,
        rows,
    };
    for column in source.layout() {
        let at = (relation.column_position(column.name))
            .ok_or_else(|| Error::internal(format!("no column {}", column.name)))?;
        scan.wants_text |= column.is_costly && is_wanted(at);
        match column.constant {
            None => scan.places.push(at),
            Some("$database") => scan.constants[at] = (&scan.catalog().database().name).into(),
            Some(text) => {
                scan.constants[at] =
                    emulator_types::parse(text, relation.columns[at].ty, scan.session)?;
            }
        }
    }
    (source.rows)(&mut scan)?;
    Ok(scan.rows)
}

/// One reading of a source.
struct Scan<'a> {
    session: &'a mut dyn Inspector,
    relation: &'a Relation,
    /// A row with only the columns that are the same in all.
    constants: Row,
    /// The position of each other column that the source gives.
    places: Vec<usize>,
    wants_text: bool,
    rows: Vec<Row>,
}

impl Scan<'_> {
    fn catalog(&self) -> Arc<Catalog> {
        self.session.catalog().clone()
    }

    /// Adds a row, from the values of the columns that are not constant.
    fn push(&mut self, values: Vec<Value>) {
        debug_assert_eq!(values.len(), self.places.len(), "{}", self.relation.name);
        let mut row = self.constants.clone();
        for (at, value) in self.places.iter().zip(values) {
            row[*at] = match (self.relation.columns[*at].ty, value) {
                (Type::REGPROC, Value::Int(oid)) => Value::Reg(Type::REGPROC, oid as Oid),
                (_, value) => value,
            };
        }
        self.rows.push(row);
    }

    /// The value of a column that is costly to compute, or NULL if the query does not read it.
    fn text(&mut self, make: impl FnOnce(&mut dyn Inspector) -> Result<String>) -> Result<Value> {
        Ok(self
            .wants_text
            .then(|| make(self.session))
            .transpose()?
            .into())
    }

    /// The query of a view, for a costly column.
    fn view_text(&self, view: &Relation) -> Value {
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

fn array<T: Into<Value>>(element: Type, items: impl IntoIterator<Item = T>) -> Value {
    Array::of(element, items).into()
}

/// Column positions as Postgres numbers them, from 1.
fn numbers(positions: &[usize]) -> impl Iterator<Item = Value> {
    positions.iter().map(|at| Value::from(at + 1))
}

/// A setting's name as Postgres spells it.
fn spelled(name: &str) -> &str {
    let mut mixed = ["DateStyle", "IntervalStyle", "TimeZone"].into_iter();
    mixed
        .find(|it| it.eq_ignore_ascii_case(name))
        .unwrap_or(name)
}

/// Options or settings as `name=value` texts, or NULL for none.
fn settings(pairs: &[(String, String)]) -> Value {
    if pairs.is_empty() {
        return Value::Null;
    }
    array(
        Type::TEXT,
        pairs
            .iter()
            .map(|(name, value)| format!("{}={value}", spelled(name))),
    )
}
