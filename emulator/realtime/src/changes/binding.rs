//! A client's `postgres_changes` bindings, checked against the catalog.

use std::hash::{DefaultHasher, Hash, Hasher};

use emulator_engine::catalog::{Privileges, Relation};
use emulator_engine::{ChangeKind, Session};
use emulator_types::{Result, error};
use serde_json::Value;

use super::filter::{self, Filter, Written};

pub const PUBLICATION: &str = "supabase_realtime";

const UNABLE: &str = "Unable to subscribe to changes with given parameters.";

/// A binding on one table. One with a wildcard becomes several, with the same id.
///
/// It holds names, not OIDs and positions, as a reset may rebuild the tables under a live socket.
pub struct Binding {
    pub id: u32,
    pub schema: String,
    pub table: String,
    /// `None` is every kind.
    pub kind: Option<ChangeKind>,
    pub filters: Vec<Filter>,
    /// The columns that `select` names, sorted.
    pub selected: Option<Vec<String>>,
}

/// Why none of a channel's bindings will work.
pub struct Refusal {
    /// For the client, in upstream's words.
    pub message: String,
    /// For the log, where there is something plainer to say.
    pub advice: Option<String>,
}

impl From<String> for Refusal {
    fn from(message: String) -> Self {
        Self {
            message,
            advice: None,
        }
    }
}

pub type Resolved = Result<Vec<Binding>, Refusal>;

/// Equal bindings share an id, as upstream's do.
pub fn binding_id(binding: &Value) -> u32 {
    let mut hasher = DefaultHasher::new();
    binding.to_string().hash(&mut hasher);
    (hasher.finish() >> 33) as u32
}

struct Request<'a> {
    event: String,
    schema: &'a str,
    table: &'a str,
    filters: Vec<Written>,
    select: Vec<&'a str>,
}

pub fn resolve(session: &Session, bindings: &[Value], role: &str) -> Resolved {
    let catalog = session.catalog();
    let publication = catalog.publication_named(PUBLICATION);
    let mut resolved = Vec::new();
    for binding in bindings {
        let request = Request::read(binding)?;
        let named = |wanted: &str, name: &str| wanted == "*" || wanted == name;
        let tables = catalog.relations().filter(|table| {
            named(request.table, &table.name)
                && named(request.schema, catalog.schema_name(table.schema))
        });
        let before = resolved.len();
        for table in tables
            .filter(|table| publication.is_some_and(|publication| publication.includes(table)))
        {
            let bound = request.bind(session, table, role, binding_id(binding));
            resolved.push(bound.map_err(|error| {
                format!("{UNABLE} An exception happened so please check your connect parameters: [{}]. Exception: {}", request.describe(), error.message)
            })?);
        }
        if resolved.len() == before {
            let table = format!("{}.{}", request.schema, request.table);
            return Err(Refusal {
                message: format!(
                    "{UNABLE} Please check Realtime is enabled for the given connect parameters: [{}]",
                    request.describe()
                ),
                advice: Some(format!(
                    "{table} is not in the publication {PUBLICATION}. Add it in a migration: alter publication {PUBLICATION} add table {table};"
                )),
            });
        }
    }
    Ok(resolved)
}

impl<'a> Request<'a> {
    fn read(binding: &'a Value) -> Result<Self, String> {
        let (schema, table, filter) = match ["schema", "table", "filter"]
            .map(|field| binding[field].as_str())
        {
            [Some(schema), Some(table), filter] => (schema, table, filter),
            [Some(schema), None, None] => (schema, "*", None),
            [None, Some(table), None] => ("public", table, None),
            _ => {
                return Err(format!(
                    "No subscription params provided. Please provide at least a `schema` or `table` to subscribe to: {binding}"
                ));
            }
        };
        if binding["select"].is_string() {
            return Err(r#"Error parsing `select` params: expected a list of column name strings, e.g. select: ["col1", "col2"]"#.into());
        }
        let select: Vec<_> = binding["select"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .collect();
        if !select.is_empty() && (schema == "*" || table == "*") {
            return Err("Column selection is not supported for wildcard subscriptions. Provide an explicit schema and table name.".into());
        }
        let filters = filter::parse(filter.unwrap_or_default())
            .map_err(|problem| format!("Error parsing `filter` params: {problem}"))?;
        Ok(Self {
            event: binding["event"]
                .as_str()
                .unwrap_or("*")
                .to_ascii_uppercase(),
            schema,
            table,
            filters,
            select,
        })
    }

    fn describe(&self) -> String {
        let filters: Vec<_> = self
            .filters
            .iter()
            .map(|it| {
                format!(
                    "{{{:?}, {:?}, {:?}, {}}}",
                    it.column, it.operator, it.value, it.negated
                )
            })
            .collect();
        let select = if self.select.is_empty() {
            "nil".into()
        } else {
            format!("{:?}", self.select)
        };
        format!(
            "event: {}, schema: {}, table: {}, filters: [{}], select: {select}",
            self.event,
            self.schema,
            self.table,
            filters.join(", ")
        )
    }

    fn bind(&self, session: &Session, table: &Relation, role: &str, id: u32) -> Result<Binding> {
        let catalog = session.catalog();
        let role = catalog
            .role_named(role)
            .ok_or_else(|| error!(UNDEFINED_OBJECT, "role \"{role}\" does not exist"))?
            .oid;
        let readable = |name: &str, purpose: &str| {
            let position = table.column_position(name).filter(|position| {
                catalog.has_column_privilege(role, table, *position, Privileges::SELECT)
            });
            position.ok_or_else(|| error!(RAISE_EXCEPTION, "invalid column for {purpose} {name}"))
        };
        let filters = self.filters.iter().map(|written| {
            let position = readable(&written.column, "filter")?;
            Filter::new(session, written, table.columns[position].ty)
        });
        let mut selected = self
            .select
            .iter()
            .map(|name| readable(name, "select").map(|_| name.to_string()))
            .collect::<Result<Vec<_>>>()?;
        selected.sort_unstable();
        let kind = match self.event.as_str() {
            "INSERT" => Some(ChangeKind::Insert),
            "UPDATE" => Some(ChangeKind::Update),
            "DELETE" => Some(ChangeKind::Delete),
            _ => None,
        };
        Ok(Binding {
            id,
            schema: catalog.schema_name(table.schema).into(),
            table: table.name.clone(),
            kind,
            filters: filters.collect::<Result<_>>()?,
            selected: (!selected.is_empty()).then_some(selected),
        })
    }
}
