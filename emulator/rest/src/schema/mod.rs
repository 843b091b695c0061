//! What the API knows of one version of the catalog: its settings, how its relations join, and
//! the plans made against it.

mod embedding;
mod relationship;
mod routine;
mod settings;
mod suggestion;
mod views;

use std::collections::VecDeque;
use std::sync::Arc;

use emulator_engine::catalog::{
    Catalog, Oid, Relation, RelationKind, SUPERUSER, TriggerEvent, TypeKind,
};
use emulator_engine::{Access, Database, Identity};
use emulator_platform::config::Api;
use emulator_platform::{Call, Config, blocking};
use emulator_syntax::ast::QualifiedName;
use emulator_types::{Type, TypeInfo};
use foldhash::HashMap;
use parking_lot::{Mutex, RwLock};

pub use self::relationship::{Cardinality, KeyJoin, Link, Relationship};
pub use self::routine::name_of;
pub use self::settings::{LOGIN_ROLE, OpenApiMode, Settings};
use self::views::Views;
use crate::error::{RestError, Result};
use crate::plan::Plan;
use crate::request::Shape;

/// The caches last used. Sandboxes made from one state have one catalog version, so they find the
/// same cache here and start with its plans. Nothing in a cache depends on any sandbox's rows.
static RECENT: Mutex<VecDeque<(Arc<Config>, Arc<SchemaCache>)>> = Mutex::new(VecDeque::new());
const MOST_CACHES: usize = 16;
const MOST_PLANS: usize = 1024;

pub struct SchemaCache {
    pub catalog: Arc<Catalog>,
    pub settings: Settings,
    views: Views,
    relationships: std::collections::HashMap<Oid, Vec<Relationship>>,
    plans: RwLock<HashMap<Shape, Arc<Plan>>>,
}

impl SchemaCache {
    /// The cache for the sandbox's catalog as it is now, so a migration needs no reload.
    pub async fn current(call: &Call) -> Result<Arc<Self>> {
        let version = call.sandbox.database.catalog().version();
        let found = RECENT.lock().iter().find_map(|(config, cache)| {
            let fits = cache.catalog.version() == version && Arc::ptr_eq(config, &call.config);
            fits.then(|| cache.clone())
        });
        if let Some(cache) = found {
            return Ok(cache);
        }
        let (database, config) = (call.sandbox.database.clone(), call.config.clone());
        let cache = Arc::new(blocking(move || Self::load(&database, &config.api)).await?);
        let mut recent = RECENT.lock();
        recent.push_front((call.config.clone(), cache.clone()));
        recent.truncate(MOST_CACHES);
        Ok(cache)
    }

    pub fn load(database: &Database, api: &Api) -> emulator_types::Result<Self> {
        let superuser = Identity::new(database.catalog().role_name(SUPERUSER));
        database.transaction(Access::Read, &superuser, |session| {
            let catalog = session.catalog().clone();
            let views = Views::trace(session);
            Ok(Self {
                settings: Settings::read(&catalog, api),
                relationships: relationship::find_all(&catalog, &views),
                views,
                catalog,
                plans: RwLock::default(),
            })
        })
    }

    /// The plan for a shape, made on first use. Bulk writes are too varied and large to keep.
    pub fn plan(&self, shape: &Shape) -> Result<Arc<Plan>> {
        if let Some(plan) = self.plans.read().get(shape) {
            return Ok(plan.clone());
        }
        let plan = Arc::new(Plan::new(self, shape)?);
        if shape.rows <= 1 {
            let mut plans = self.plans.write();
            if plans.len() == MOST_PLANS {
                plans.clear();
            }
            plans.insert(shape.clone(), plan.clone());
        }
        Ok(plan)
    }

    /// The tables and views of a schema.
    pub fn tables<'a>(&'a self, schema: &'a str) -> impl Iterator<Item = &'a Arc<Relation>> {
        let in_schema =
            move |table: &&Arc<Relation>| self.catalog.schema_name(table.schema) == schema;
        self.catalog
            .relations()
            .filter(|table| is_served(table))
            .filter(in_schema)
    }

    pub fn table(&self, schema: &str, name: &str) -> Result<&Arc<Relation>> {
        let found = self
            .catalog
            .relation_named(schema, name)
            .filter(|table| is_served(table));
        found.ok_or_else(|| {
            let names = self.tables(schema).map(|table| table.name.as_str());
            let near = suggestion::closest(name, names, suggestion::CLOSE);
            RestError::NoTable {
                name: format!("{schema}.{name}"),
                hint: near.map(|near| format!("Perhaps you meant the table '{schema}.{near}'")),
            }
        })
    }

    /// The columns of a table's primary key, or of those that a view shows.
    pub fn primary_key(&self, table: &Relation) -> Vec<String> {
        self.views.primary_key(&self.catalog, table)
    }

    pub fn relationships(&self, table: &Relation) -> &[Relationship] {
        self.relationships
            .get(&table.oid)
            .map_or(&[], Vec::as_slice)
    }

    /// Whether rows can be inserted, updated or deleted, as `event` says.
    pub fn accepts(&self, table: &Relation, event: TriggerEvent) -> bool {
        self.views.accepts(table, event)
    }

    /// Whether a column holds what is written to it, rather than something that a view computes.
    pub fn is_stored(&self, table: &Relation, column: usize) -> bool {
        self.views.is_stored(table, column)
    }

    pub fn qualified(&self, schema: Oid, name: &str) -> QualifiedName {
        QualifiedName::new(self.catalog.schema_name(schema), name)
    }

    /// A type as `format_type` writes it with an empty search path.
    pub fn type_name(&self, ty: Type) -> String {
        match (ty.info(), self.catalog.user_type(ty)) {
            (Some(TypeInfo { sql_name, .. }), _) => (*sql_name).into(),
            (None, Some(user)) => match user.kind {
                TypeKind::Array { element } => self.type_name(element) + "[]",
                _ => format!(
                    "{}.{}",
                    emulator_syntax::quote_identifier(self.catalog.schema_name(user.schema)),
                    emulator_syntax::quote_identifier(&user.name)
                ),
            },
            (None, None) => ty.to_string(),
        }
    }
}

/// Partitions are reached through their parent.
fn is_served(relation: &Relation) -> bool {
    use RelationKind::{MaterializedView, Table, View};
    matches!(relation.kind, Table | View | MaterializedView) && relation.partition.is_none()
}
