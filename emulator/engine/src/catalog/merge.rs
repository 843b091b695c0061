//! Carrying one transaction's changes over to a catalog that others have changed meanwhile.
//!
//! Locks keep most changes to one object apart, but not all: two transactions may each add an index
//! to a table, or a member to a role. Such an object is merged field by field, in its stored form.

use std::hash::BuildHasher;
use std::sync::Arc;

use emulator_types::{Error, Result, error};
use foldhash::fast::FixedState;
use serde_json::Value as Json;

use super::{Catalog, Namespace, Object, Oid};

/// Postgres's error for the second of two changes to one definition.
pub(crate) fn concurrently(changed: &str) -> Error {
    error!(INTERNAL_ERROR, "tuple concurrently {changed}")
}

impl Object {
    /// The schema that it is in.
    pub(crate) fn schema(&self) -> Option<Oid> {
        match self {
            Object::Relation(relation) => Some(relation.schema),
            Object::Function(function) => Some(function.schema),
            Object::Type(ty) => Some(ty.schema),
            Object::Extension(extension) => Some(extension.schema),
            Object::Auxiliary(it) => Some(it.schema).filter(|schema| *schema != 0),
            _ => None,
        }
    }

    /// The names that it takes, each with the index that keeps such names unique in Postgres.
    fn names(&self) -> Vec<(Namespace, &str, &'static str)> {
        const TYPES: &str = "pg_type_typname_nsp_index";
        const CLASSES: &str = "pg_class_relname_nsp_index";
        let (namespace, index) = match self {
            Object::Database(_) => return Vec::new(),
            Object::Schema(_) => (Namespace::Schemas, "pg_namespace_nspname_index"),
            Object::Role(_) => (Namespace::Roles, "pg_authid_rolname_index"),
            Object::Publication(_) => (Namespace::Publications, "pg_publication_pubname_index"),
            Object::Extension(_) => (Namespace::Extensions, "pg_extension_name_index"),
            Object::EventTrigger(_) => (Namespace::EventTriggers, "pg_event_trigger_evtname_index"),
            Object::Type(ty) => (Namespace::Types(ty.schema), TYPES),
            Object::Auxiliary(it) => (Namespace::Auxiliaries(it.class()), it.class().listing().0),
            Object::Function(it) => (
                Namespace::Functions(it.schema),
                "pg_proc_proname_args_nsp_index",
            ),
            Object::Relation(it) => {
                let row_type = (it.row_type_oid != 0).then_some((
                    Namespace::Types(it.schema),
                    &*it.name,
                    TYPES,
                ));
                let classes = it
                    .indexes
                    .iter()
                    .map(|index| &*index.name)
                    .chain([&*it.name]);
                let classes = classes.map(|name| (Namespace::Relations(it.schema), name, CLASSES));
                return row_type.into_iter().chain(classes).collect();
            }
        };
        vec![(namespace, self.name(), index)]
    }

    /// What tells it from another object of its name.
    fn overload(&self) -> (Oid, Vec<emulator_types::Type>) {
        match self {
            Object::Function(function) => (0, function.input_types()),
            Object::Auxiliary(it) => (it.schema, it.types()),
            _ => (0, Vec::new()),
        }
    }

    /// A hash of each name that no other object may take.
    pub(crate) fn unique_names(&self) -> Vec<u64> {
        let overload = self.overload();
        let hash =
            |(namespace, name, _)| FixedState::default().hash_one((namespace, name, &overload));
        self.names().into_iter().map(hash).collect()
    }
}

impl Catalog {
    /// `newest`, with the changes that made this catalog out of `base`.
    pub(crate) fn rebased(&self, base: &Catalog, newest: &Catalog) -> Result<Catalog> {
        let mut merged = newest.clone();
        merged.oid_source = self.oid_source.clone();
        merged.journal = self.journal.clone();
        let changes = self.changes_since(base);
        for (oid, own) in &changes {
            match (own, base.object(*oid), newest.object(*oid)) {
                (None, ..) => merged.remove(*oid),
                (Some(_), Some(_), None) => return Err(concurrently("deleted")),
                (Some(own), Some(old), Some(theirs)) if !old.is_same(theirs) => {
                    merged.put_object(merge_objects(old, own, theirs)?)
                }
                (Some(own), ..) => merged.put_object(own.clone()),
            }
        }
        for object in changes.iter().filter_map(|(oid, _)| merged.object(*oid)) {
            merged.require_unique_names(object)?;
        }
        Ok(merged)
    }

    fn require_unique_names(&self, object: &Object) -> Result<()> {
        let is_twin = |oid: &&Oid| {
            self.object(**oid)
                .is_none_or(|it| it.overload() == object.overload())
        };
        for (namespace, name, index) in object.names() {
            if self.named(namespace, name).iter().filter(is_twin).count() > 1 {
                return Err(error!(
                    UNIQUE_VIOLATION,
                    "duplicate key value violates unique constraint \"{index}\""
                )
                .with_detail(format!(
                    "Another transaction has just made an object named {name}."
                ))
                .with_constraint(index));
            }
        }
        Ok(())
    }
}

fn merge_objects(old: &Object, own: &Object, theirs: &Object) -> Result<Object> {
    let json = |object| serde_json::to_value(object).map_err(Error::internal);
    let merged = merge(&json(old)?, &json(own)?, &json(theirs)?, "");
    let merged = merged.ok_or_else(|| concurrently("updated"))?;
    let mut object = serde_json::from_value(merged).map_err(Error::internal)?;
    if let Object::Relation(relation) = &mut object {
        let relation = Arc::make_mut(relation);
        relation.triggers.sort_by(|a, b| a.name.cmp(&b.name));
        relation.policies.sort_by(|a, b| a.name.cmp(&b.name));
    }
    Ok(object)
}

/// Both sets of changes to the value of `field`, or `None` where they clash.
fn merge(old: &Json, own: &Json, theirs: &Json, field: &str) -> Option<Json> {
    match (old, own, theirs) {
        _ if own == old || own == theirs => Some(theirs.clone()),
        _ if theirs == old => Some(own.clone()),
        (Json::Object(_), Json::Object(own_fields), Json::Object(their_fields)) => {
            let names = their_fields.keys().chain(own_fields.keys());
            let fields = names.map(|name| {
                Some((
                    name.clone(),
                    merge(&old[name], &own[name], &theirs[name], name)?,
                ))
            });
            fields.collect::<Option<_>>().map(Json::Object)
        }
        (Json::Array(old), Json::Array(own), Json::Array(theirs)) if field == "columns" => {
            // A column is known by its position.
            let at = |list: &[Json], position| list.get(position).cloned().unwrap_or_default();
            let positions = 0..own.len().max(theirs.len());
            positions
                .map(|it| merge(&at(old, it), &at(own, it), &at(theirs, it), ""))
                .collect()
        }
        (Json::Array(old), Json::Array(own), Json::Array(theirs)) => merge_sets(old, own, theirs),
        _ => None,
    }
}

/// Merges lists whose members are known by their `oid`, or else by their whole value.
fn merge_sets(old: &[Json], own: &[Json], theirs: &[Json]) -> Option<Json> {
    fn identity(member: &Json) -> &Json {
        member.get("oid").unwrap_or(member)
    }
    let find = |list: &[Json], member| {
        let found = list.iter().find(|it| identity(it) == identity(member));
        found.cloned().unwrap_or_default()
    };
    let added = own.iter().filter(|it| find(theirs, it).is_null());
    let mut members = Vec::new();
    for member in theirs.iter().chain(added) {
        let merged = merge(
            &find(old, member),
            &find(own, member),
            &find(theirs, member),
            "",
        )?;
        members.extend(Some(merged).filter(|it| !it.is_null()));
    }
    Some(Json::Array(members))
}
