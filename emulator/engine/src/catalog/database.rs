//! Objects of the database as a whole: schemas, extensions, publications and event triggers.

use serde::{Deserialize, Serialize};

use super::{
    Acl, AclKind, DATABASE, DefaultPrivileges, Firing, INFORMATION_SCHEMA, Object, Oid, PG_CATALOG,
    POSTGRES, PUBLIC, PUBLIC_SCHEMA, Privileges, Relation, SUPERUSER, Stored, role,
};

/// The place in a project's files where an object was defined.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    pub file: String,
    pub line: u32,
}

/// What belongs to the database itself.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct DatabaseProperties {
    pub oid: Oid,
    pub name: String,
    pub owner: Oid,
    pub acl: Acl,
    /// From `ALTER DATABASE ... SET`.
    pub settings: Vec<(String, String)>,
    pub default_privileges: Vec<DefaultPrivileges>,
    /// The name and plugin of each.
    pub replication_slots: Vec<(String, String)>,
    pub comment: Option<String>,
    /// No object has had this identifier, or a higher one.
    pub oids_reserved: Oid,
}

/// A schema.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Schema {
    pub oid: Oid,
    pub name: String,
    pub owner: Oid,
    pub acl: Acl,
    pub comment: Option<String>,
    /// The extension whose script made it.
    pub extension: Option<Oid>,
}

impl Schema {
    /// Whether it holds one session's temporary tables.
    pub fn is_temporary(&self) -> bool {
        self.name.starts_with("pg_temp_")
    }
}

/// An installed extension. Built-ins tagged with its name are visible in its schema.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Extension {
    pub oid: Oid,
    pub name: String,
    pub schema: Oid,
    pub owner: Oid,
    pub version: String,
    pub comment: Option<String>,
    /// For one that pg_tle has: the extensions that it requires, and the functions that are its files.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<Oid>,
}

/// A set of tables whose changes are published.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Publication {
    pub oid: Oid,
    pub name: String,
    pub owner: Oid,
    pub all_tables: bool,
    pub tables: Vec<PublishedTable>,
    pub schemas: Vec<Oid>,
    pub insert: bool,
    pub update: bool,
    pub delete: bool,
    pub truncate: bool,
    pub via_partition_root: bool,
    pub comment: Option<String>,
}

/// One table of a publication.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PublishedTable {
    pub table: Oid,
    /// The positions of the published columns, if not all are.
    pub columns: Option<Vec<usize>>,
    /// The SQL text of the row filter. Supabase Realtime reads only the list of tables.
    pub filter: Option<String>,
    /// The positions of the columns that the filter reads.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub filter_columns: Vec<usize>,
}

impl Publication {
    /// Whether the table's changes are published.
    pub fn includes(&self, table: &Relation) -> bool {
        table.is_publishable()
            && (self.all_tables
                || self.schemas.contains(&table.schema)
                || self.tables.iter().any(|entry| entry.table == table.oid))
    }
}

impl Publication {
    /// What it says of a table that it lists by name.
    pub fn entry(&self, table: Oid) -> Option<&PublishedTable> {
        self.tables.iter().find(|entry| entry.table == table)
    }

    /// The table in whose name a table's changes go out, if they do: itself or, under
    /// `publish_via_partition_root`, the topmost one above it that is included.
    pub fn published_as<'a>(
        &self,
        catalog: &'a super::Catalog,
        table: &'a Relation,
    ) -> Option<&'a Relation> {
        let mut included = catalog.lineage(table).filter(|it| self.includes(it));
        match self.via_partition_root {
            true => included.last(),
            false => included.next().map(|_| table),
        }
    }
}

/// A function that runs around DDL statements.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct EventTrigger {
    pub oid: Oid,
    pub name: String,
    pub owner: Oid,
    /// Such as `ddl_command_end`.
    pub event: String,
    /// The command tags that it fires for, or none for all.
    pub tags: Vec<String>,
    pub function: Oid,
    pub firing: Firing,
    pub comment: Option<String>,
}

/// The objects of a new database.
pub(super) fn initial_objects() -> Vec<Object> {
    let database = DatabaseProperties {
        oid: DATABASE,
        name: "postgres".into(),
        owner: POSTGRES,
        ..DatabaseProperties::default()
    };
    let plpgsql = Extension {
        oid: 13500,
        name: "plpgsql".into(),
        schema: PG_CATALOG,
        owner: SUPERUSER,
        version: "1.0".into(),
        comment: Some("PL/pgSQL procedural language".into()),
        needs: Vec::new(),
    };
    let schemas = [
        (
            PG_CATALOG,
            "pg_catalog",
            SUPERUSER,
            Some("system catalog schema"),
        ),
        (INFORMATION_SCHEMA, "information_schema", SUPERUSER, None),
        (
            PUBLIC_SCHEMA,
            "public",
            role::DATABASE_OWNER,
            Some("standard public schema"),
        ),
    ];
    let mut objects = vec![database.into_object(), plpgsql.into_object()];
    for (oid, name, owner, comment) in schemas {
        let mut acl = Acl::default();
        acl.grant(AclKind::Schema, owner, PUBLIC, Privileges::USAGE, false);
        let comment = comment.map(String::from);
        let schema = Schema {
            oid,
            name: name.into(),
            owner,
            acl,
            comment,
            extension: None,
        };
        objects.push(schema.into_object());
    }
    objects.extend(role::initial_roles().into_iter().map(Stored::into_object));
    objects
}
