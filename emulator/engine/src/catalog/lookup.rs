//! Finding objects by identifier, by name, and along a search path.

use std::sync::Arc;

use emulator_types::Type;

use super::{
    Catalog, Constraint, EventTrigger, Extension, ForeignKey, Function, Index, Namespace, Oid,
    PG_CATALOG, Privileges, Publication, Relation, Role, Schema, Stored, TypeKind, UserType,
};

/// The `search_path` setting, resolved to the schemas that exist and that a role may use.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SearchPath {
    /// Where names are looked for, in order, with the implied `pg_temp` and `pg_catalog`.
    pub schemas: Vec<Oid>,
    /// The schemas that the setting names. New objects go in the first.
    pub explicit: Vec<Oid>,
    /// The session's schema of temporary tables. Functions are never looked for in it.
    pub temporary: Option<Oid>,
}

impl SearchPath {
    /// The schemas in which an unqualified function is looked for.
    pub fn function_schemas(&self) -> impl Iterator<Item = Oid> + '_ {
        let schemas = self.schemas.iter().copied();
        schemas.filter(|schema| Some(*schema) != self.temporary)
    }
}

/// Splits a list of identifiers as Postgres does for settings: folded unless quoted.
pub fn split_identifiers(list: &str, separator: char) -> impl Iterator<Item = String> {
    let mut rest = Some(list.chars().peekable());
    std::iter::from_fn(move || {
        let characters = rest.as_mut()?;
        let (mut name, mut quoted) = (String::new(), false);
        while let Some(character) = characters.next() {
            match character {
                '"' if quoted && characters.next_if_eq(&'"').is_some() => name.push('"'),
                '"' => quoted = !quoted,
                _ if quoted => name.push(character),
                _ if character == separator => return Some(name),
                _ if character.is_whitespace() => {}
                _ => name.push(character.to_ascii_lowercase()),
            }
        }
        rest = None;
        Some(name)
    })
}

impl Catalog {
    /// Resolves a `search_path` setting for a role. `temporary` names the session's own schema.
    pub fn search_path(&self, setting: &str, role: Oid, temporary: &str) -> SearchPath {
        let temporary = self.schema_named(temporary).map(|schema| schema.oid);
        let usable = |name: &str| {
            let schema = self.schema_named(name)?;
            self.has_schema_privilege(role, schema, Privileges::USAGE)
                .then_some(schema.oid)
        };
        let mut explicit = Vec::new();
        for name in split_identifiers(setting, ',') {
            let schema = match name.as_str() {
                "$user" => usable(self.role_name(role)),
                "pg_temp" => temporary,
                name => usable(name),
            };
            explicit.extend(schema.filter(|schema| !explicit.contains(schema)));
        }
        let implied = temporary.into_iter().chain([PG_CATALOG]);
        let mut schemas: Vec<Oid> = implied.filter(|oid| !explicit.contains(oid)).collect();
        schemas.extend(&explicit);
        SearchPath {
            schemas,
            explicit,
            temporary,
        }
    }

    fn first_named<T: Stored>(&self, namespace: Namespace, name: &str) -> Option<&Arc<T>> {
        self.get(*self.named(namespace, name).first()?)
    }

    /// The schema with this identifier.
    pub fn schema(&self, oid: Oid) -> Option<&Arc<Schema>> {
        self.get(oid)
    }

    /// The schema with this name.
    pub fn schema_named(&self, name: &str) -> Option<&Arc<Schema>> {
        self.first_named(Namespace::Schemas, name)
    }

    /// A schema's name, or nothing if it is gone.
    pub fn schema_name(&self, oid: Oid) -> &str {
        self.schema(oid).map_or("", |schema| &schema.name)
    }

    /// Whether any session has temporary tables.
    pub fn has_temporary_schemas(&self) -> bool {
        let schemas = self.names.get(&Namespace::Schemas);
        schemas.is_some_and(|names| names.keys().any(|name| name.starts_with("pg_temp_")))
    }

    /// The role with this identifier.
    pub fn role(&self, oid: Oid) -> Option<&Arc<Role>> {
        self.get(oid)
    }

    /// The role with this name.
    pub fn role_named(&self, name: &str) -> Option<&Arc<Role>> {
        self.first_named(Namespace::Roles, name)
    }

    /// A role's name, or `public` for the grantee that is no role.
    pub fn role_name(&self, oid: Oid) -> &str {
        self.role(oid).map_or("public", |role| &role.name)
    }

    /// The table, view, sequence, composite type or system relation with this identifier.
    pub fn relation(&self, oid: Oid) -> Option<&Arc<Relation>> {
        self.get(oid)
            .or_else(|| (SYSTEM_RELATIONS.get()?.by_oid)(oid))
    }

    /// Every stored relation, oldest first. System relations are not among them.
    pub fn relations(&self) -> impl Iterator<Item = &Arc<Relation>> {
        self.all()
    }

    /// The relation or index with this name in a schema.
    pub fn class_in(&self, schema: Oid, name: &str) -> Option<Oid> {
        let stored = self
            .named(Namespace::Relations(schema), name)
            .first()
            .copied();
        stored.or_else(|| Some((SYSTEM_RELATIONS.get()?.by_name)(schema, name)?.oid))
    }

    /// The relation with this name in a schema.
    pub fn relation_in(&self, schema: Oid, name: &str) -> Option<&Arc<Relation>> {
        self.relation(self.class_in(schema, name)?)
    }

    /// The relation `schema.name`.
    pub fn relation_named(&self, schema: &str, name: &str) -> Option<&Arc<Relation>> {
        self.relation_in(self.schema_named(schema)?.oid, name)
    }

    /// The first relation or index with this name along a search path.
    pub fn find_class(&self, path: &SearchPath, name: &str) -> Option<Oid> {
        path.schemas
            .iter()
            .find_map(|schema| self.class_in(*schema, name))
    }

    /// The first relation with this name along a search path.
    pub fn find_relation(&self, path: &SearchPath, name: &str) -> Option<&Arc<Relation>> {
        self.relation(self.find_class(path, name)?)
    }

    /// The relation that an index, constraint, trigger or policy belongs to.
    pub fn parent(&self, part: Oid) -> Option<&Arc<Relation>> {
        self.get(*self.parents.get(&part)?)
    }

    /// An index and its table.
    pub fn index(&self, oid: Oid) -> Option<(&Arc<Relation>, &Arc<Index>)> {
        let table = self.parent(oid)?;
        Some((table, table.index(oid)?))
    }

    /// A constraint and its table.
    pub fn constraint(&self, oid: Oid) -> Option<(&Arc<Relation>, &Arc<Constraint>)> {
        let table = self.parent(oid)?;
        Some((
            table,
            table.constraints.iter().find(|found| found.oid == oid)?,
        ))
    }

    /// The foreign keys that point at a table, oldest first, each with the table that has it.
    pub fn referencing(
        &self,
        table: Oid,
    ) -> impl Iterator<Item = (&Arc<Relation>, &Arc<Constraint>, &ForeignKey)> {
        let entries = self.references.range((table, 0)..=(table, Oid::MAX));
        entries.filter_map(|((_, constraint), _)| {
            let (table, constraint) = self.constraint(*constraint)?;
            Some((table, constraint, constraint.foreign_key()?))
        })
    }

    /// The direct partitions of a table.
    pub fn partitions(&self, table: Oid) -> impl Iterator<Item = &Arc<Relation>> {
        let is_child = move |partition: &super::Partition| partition.parent == table;
        self.relations()
            .filter(move |child| child.partition.as_ref().is_some_and(is_child))
    }

    /// A table, and then each one that it is a partition of.
    pub fn lineage<'a>(&'a self, table: &'a Relation) -> impl Iterator<Item = &'a Relation> {
        std::iter::successors(Some(table), |it| {
            Some(&**self.relation(it.partition.as_ref()?.parent)?)
        })
    }

    /// The partitions under a table at any depth, each before its own.
    pub fn partitions_under(&self, table: &Relation) -> Vec<&Arc<Relation>> {
        let mut found = Vec::new();
        if table.partition_key.is_some() {
            for child in self.partitions(table.oid) {
                found.push(child);
                found.extend(self.partitions_under(child));
            }
        }
        found
    }

    /// An index, and each one of the tables above that it is a part of.
    pub fn index_lineage(&self, index: Oid) -> impl Iterator<Item = Oid> {
        std::iter::successors(Some(index), |oid| self.index(*oid)?.1.parent)
    }

    /// An index of a partitioned table is valid once each partition has its part.
    pub fn is_valid_index(&self, table: &Relation, index: &Index) -> bool {
        let has_part = |child: &Arc<Relation>| {
            (child.indexes.iter())
                .any(|it| it.parent == Some(index.oid) && self.is_valid_index(child, it))
        };
        table.partition_key.is_none() || self.partitions(table.oid).all(has_part)
    }

    /// The table that holds a relation's rows: itself, or the root of its partition tree.
    pub fn partition_root<'a>(&'a self, mut table: &'a Relation) -> &'a Relation {
        while let Some(parent) = table.partition.as_ref().and_then(|of| self.get(of.parent)) {
            table = parent;
        }
        table
    }

    /// The function or procedure with this identifier.
    pub fn function(&self, oid: Oid) -> Option<&Arc<Function>> {
        self.get(oid)
    }

    /// Every function and procedure, oldest first.
    pub fn functions(&self) -> impl Iterator<Item = &Arc<Function>> {
        self.all()
    }

    /// The overloads of a name in a schema.
    pub fn functions_in<'a>(
        &'a self,
        schema: Oid,
        name: &str,
    ) -> impl Iterator<Item = &'a Arc<Function>> + use<'a> {
        let oids = self.named(Namespace::Functions(schema), name);
        oids.iter().filter_map(|oid| self.get(*oid))
    }

    /// The enum, domain, composite, row or array type with this identifier. Not for built-ins.
    pub fn user_type(&self, ty: Type) -> Option<&Arc<UserType>> {
        self.types.get(&ty.0)
    }

    /// Every type that is not built in, row and array types included.
    pub fn user_types(&self) -> impl Iterator<Item = &Arc<UserType>> {
        self.types.values()
    }

    /// The type with this name in a schema. Not for built-ins.
    pub fn user_type_in(&self, schema: Oid, name: &str) -> Option<&Arc<UserType>> {
        let oids = self.named(Namespace::Types(schema), name);
        // A declared `_x` hides the array type of `x`.
        let types = oids.iter().filter_map(|oid| self.types.get(oid));
        types.min_by_key(|ty| matches!(ty.kind, TypeKind::Array { .. }))
    }

    /// The relation that gives the fields of a composite or row type.
    pub fn type_relation(&self, ty: Type) -> Option<&Arc<Relation>> {
        match self.user_type(ty)?.kind {
            TypeKind::Composite { relation } => self.relation(relation),
            _ => None,
        }
    }

    /// The type and modifier under any number of domains.
    pub fn base_type(&self, mut ty: Type, mut typmod: i32) -> (Type, i32) {
        while let Some(domain) = self.user_type(ty).and_then(|found| found.domain()) {
            (ty, typmod) = (domain.base, domain.typmod);
        }
        (ty, typmod)
    }

    /// The publication with this name.
    pub fn publication_named(&self, name: &str) -> Option<&Arc<Publication>> {
        self.first_named(Namespace::Publications, name)
    }

    /// Every publication, in no order.
    pub fn publications(&self) -> impl Iterator<Item = &Arc<Publication>> {
        self.all_named(Namespace::Publications)
    }

    /// Every event trigger, in no order.
    pub fn event_triggers(&self) -> impl Iterator<Item = &Arc<EventTrigger>> {
        self.all_named(Namespace::EventTriggers)
    }

    fn all_named<T: Stored + 'static>(
        &self,
        namespace: Namespace,
    ) -> impl Iterator<Item = &Arc<T>> {
        let names = self.names.get(&namespace).into_iter();
        names
            .flat_map(|names| names.values())
            .filter_map(|oids| self.get(*oids.first()?))
    }

    /// Whether any publication includes a table.
    pub fn is_published(&self, table: &Relation) -> bool {
        self.publications()
            .any(|publication| publication.includes(table))
    }

    /// The installed extension with this name.
    pub fn extension_named(&self, name: &str) -> Option<&Arc<Extension>> {
        self.first_named(Namespace::Extensions, name)
    }

    /// The schema in which a built-in is visible: `pg_catalog`, or that of the extension it is
    /// tagged with. `None` if that extension is not installed.
    pub fn builtin_schema(&self, extension: Option<&str>) -> Option<Oid> {
        match extension {
            None => Some(PG_CATALOG),
            Some(name) => self.extension_named(name).map(|extension| extension.schema),
        }
    }

    /// The event trigger with this name.
    pub fn event_trigger_named(&self, name: &str) -> Option<&Arc<EventTrigger>> {
        self.first_named(Namespace::EventTriggers, name)
    }
}

/// Finds the relations of `pg_catalog` and `information_schema`, which no catalog stores.
pub(crate) struct SystemRelations {
    pub by_oid: fn(Oid) -> Option<&'static Arc<Relation>>,
    pub by_name: fn(Oid, &str) -> Option<&'static Arc<Relation>>,
}

/// They are declared beside the code that computes their rows, and set here when a database opens.
pub(crate) static SYSTEM_RELATIONS: std::sync::OnceLock<SystemRelations> =
    std::sync::OnceLock::new();
