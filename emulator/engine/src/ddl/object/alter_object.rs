//! `RENAME`, `SET SCHEMA` and `OWNER TO`, for every kind of object.

use emulator_syntax::ast::{AlterObject, ObjectChange, ObjectName, QualifiedName, RoleSpec};
use emulator_types::{Error, Result, bail, error};

use super::address::{self, Address};
use super::{naming, part, permission, resolve};
use crate::bind::type_name;
use crate::catalog::{
    AclKind, Auxiliary, Column, DatabaseProperties, EventTrigger, Extension, Function, Object, Oid,
    Policy, Privileges, Publication, Relation, RelationKind, Role, Rule, Schema, Trigger, UserType,
};
use crate::ddl::access::{grant, role};
use crate::ddl::table::{alter_table, column, constraint, index, partition, sequence};
use crate::ddl::types::domain;
use crate::ddl::{Editor, edit, extension, schema, skip_if};

/// Runs the statement.
pub fn alter(session: &mut dyn Editor, statement: &AlterObject) -> Result<()> {
    let found = match &statement.name {
        ObjectName::Relation(name) => alter_table::find(session, statement.kind, name),
        name => address::find(session, statement.kind, name),
    };
    let target = match found {
        Err(error) if resolve::is_missing(&error) => {
            return skip_if(session, statement.if_exists, error);
        }
        found => found?,
    };
    target.require_owner(session)?;
    let Some(object) = target.whole(session.catalog()).cloned() else {
        return Ok(());
    };
    if let Object::Relation(table) = &object {
        for heir in crate::ddl::table::inheritance::alter::renamed_along(
            session,
            table,
            &statement.change,
            statement.only,
        )? {
            let heir = crate::ddl::current(session, heir)?;
            match &statement.change {
                ObjectChange::RenameColumn { from, to } => rename_column(session, &heir, from, to)?,
                ObjectChange::RenameConstraint { from, to } => {
                    constraint::rename(session, &heir, from, to)?
                }
                _ => {}
            }
        }
    }
    match (&statement.change, target, &object) {
        (ObjectChange::Owner(role), ..) => change_owner(session, target, role),
        (ObjectChange::SetSchema(schema), Address::Object(_), _) => {
            set_schema(session, &object, schema)
        }
        (ObjectChange::Rename(name), Address::Object(_), _) => rename(session, &object, name),
        (ObjectChange::Rename(name), Address::Index(oid), Object::Relation(table)) => {
            index::rename(session, table, oid, name)
        }
        (ObjectChange::Rename(name), Address::Trigger(oid), Object::Relation(table)) => {
            part::rename::<Trigger>(session, table, oid, name)?;
            let table = crate::ddl::current(session, table.oid)?;
            part::numbered::<Trigger>(&table, oid).map_or(Ok(()), |it| {
                crate::ddl::routine::trigger::require_free_in_tree(session, &table, it, false)
            })
        }
        (ObjectChange::Rename(name), Address::Rule(oid), Object::Relation(table)) => {
            part::rename::<Rule>(session, table, oid, name)
        }
        (ObjectChange::Rename(name), Address::Policy(oid), Object::Relation(table)) => {
            part::rename::<Policy>(session, table, oid, name)
        }
        (ObjectChange::RenameColumn { from, to }, Address::Object(_), Object::Relation(table)) => {
            rename_column(session, table, from, to)
        }
        (ObjectChange::RenameConstraint { from, to }, _, Object::Relation(table)) => {
            constraint::rename(session, table, from, to)
        }
        (ObjectChange::RenameConstraint { from, to }, _, Object::Type(ty)) => {
            domain::rename_check(session, ty.oid, from, to)
        }
        _ => bail!(
            WRONG_OBJECT_TYPE,
            "cannot alter {} in this way",
            target.describe(session)
        ),
    }
}

fn rename_column(session: &mut dyn Editor, table: &Relation, from: &str, to: &str) -> Result<()> {
    let at = resolve::columns(table, &[from.to_owned()], "")?[0];
    if table.partition.is_some() {
        bail!(
            INVALID_TABLE_DEFINITION,
            "cannot rename inherited column \"{from}\""
        );
    }
    if table.column_position(to).is_some() {
        bail!(
            DUPLICATE_COLUMN,
            "column \"{to}\" of relation \"{}\" already exists",
            table.name
        );
    }
    let renamed = Column {
        name: to.into(),
        ..table.columns[at].clone()
    };
    column::require_storable(session, table, &renamed)?;
    edit(session, table.oid, |table| table.columns[at] = renamed);
    partition::share_columns(session, table.oid)
}

/// Fails unless the object could have this name in this schema.
fn require_room(session: &dyn Editor, object: &Object, schema: Oid, name: &str) -> Result<()> {
    let catalog = session.catalog();
    match object {
        Object::Relation(relation) if relation.kind == RelationKind::Composite => {
            naming::require_free_type(catalog, schema, name)
                .and(naming::require_free_class(catalog, schema, name))
        }
        Object::Relation(_) => naming::require_free_class(catalog, schema, name)
            .and(naming::require_free_type(catalog, schema, name)),
        Object::Type(_) => naming::require_free_type(catalog, schema, name),
        Object::Auxiliary(it) => crate::ddl::auxiliary::require_room(catalog, it, schema, name),
        Object::Function(function) => {
            let inputs = function.input_types();
            if catalog
                .functions_in(schema, name)
                .any(|other| other.input_types() == inputs)
            {
                let types: Vec<_> = inputs.iter().map(|ty| type_name(session, *ty)).collect();
                bail!(
                    DUPLICATE_FUNCTION,
                    "function {name}({}) already exists",
                    types.join(", ")
                );
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

fn rename(session: &mut dyn Editor, object: &Object, name: &str) -> Result<()> {
    let catalog = session.catalog();
    match object {
        Object::Database(_) => return Err(Error::unsupported("renaming the database")),
        Object::Role(old) => {
            if [session.session_role(), session.current_role()].contains(&old.oid) {
                let which = if old.oid == session.session_role() {
                    "session"
                } else {
                    "current"
                };
                bail!(FEATURE_NOT_SUPPORTED, "{which} user cannot be renamed");
            }
            role::require_free_name(session, name)?;
            // The name is the salt of an MD5 password.
            session.catalog_mut().update(old.oid, |it: &mut Role| {
                it.password.take_if(|it| it.starts_with("md5"))
            });
        }
        Object::Schema(_) if catalog.schema_named(name).is_some() => {
            bail!(DUPLICATE_SCHEMA, "schema \"{name}\" already exists")
        }
        Object::Schema(_) => schema::require_unreserved(name)?,
        Object::Publication(_) if catalog.publication_named(name).is_some() => {
            bail!(DUPLICATE_OBJECT, "publication \"{name}\" already exists")
        }
        Object::EventTrigger(_) if catalog.event_trigger_named(name).is_some() => {
            bail!(DUPLICATE_OBJECT, "event trigger \"{name}\" already exists")
        }
        _ => require_room(
            session,
            object,
            address::placement(object).0.unwrap_or_default(),
            name,
        )?,
    }
    macro_rules! set_name {
        ($($kind:ty),*) => { $(session.catalog_mut().update(object.oid(), |found: &mut $kind| found.name = name.into());)* };
    }
    set_name!(
        Schema,
        Role,
        Relation,
        Function,
        UserType,
        Publication,
        EventTrigger,
        Auxiliary
    );
    Ok(())
}

fn set_schema(session: &mut dyn Editor, object: &Object, name: &str) -> Result<()> {
    let schema = naming::creation_schema(session, &QualifiedName::new(name, object.name()))?;
    let old_schema = address::placement(object).0;
    if old_schema == Some(schema) {
        return Ok(());
    }
    let catalog = session.catalog().clone();
    if [old_schema, Some(schema)].iter().flatten().any(|oid| {
        catalog
            .schema(*oid)
            .is_some_and(|schema| schema.is_temporary())
    }) {
        bail!(
            FEATURE_NOT_SUPPORTED,
            "cannot move objects into or out of temporary schemas"
        );
    }
    let mut moving = vec![object.clone()];
    match object {
        Object::Extension(installed) => {
            extension::require_relocatable(&installed.name)?;
            let members = catalog
                .objects()
                .filter(|member| address::placement(member) == (old_schema, Some(installed.oid)));
            moving.extend(members.cloned());
        }
        Object::Relation(relation)
            if relation
                .sequence
                .as_ref()
                .is_some_and(|sequence| sequence.owned_by.is_some()) =>
        {
            bail!(
                FEATURE_NOT_SUPPORTED,
                "cannot move an owned sequence into another schema"
            )
        }
        Object::Relation(relation) => {
            relation
                .indexes
                .iter()
                .try_for_each(|index| naming::require_free_class(&catalog, schema, &index.name))?;
            moving.extend(
                sequence::owned_by(session, relation.oid)
                    .into_iter()
                    .map(Object::Relation),
            );
        }
        _ => {}
    }
    for object in moving {
        require_room(session, &object, schema, object.name()).map_err(|mut error| {
            error.message += &format!(" in schema \"{name}\"");
            error
        })?;
        macro_rules! set_schema {
            ($($kind:ty),*) => { $(session.catalog_mut().update(object.oid(), |found: &mut $kind| found.schema = schema);)* };
        }
        set_schema!(Relation, Function, UserType, Extension, Auxiliary);
    }
    Ok(())
}

/// Runs `OWNER TO` on an object that the current role owns. An index has its table's owner.
pub fn change_owner(session: &mut dyn Editor, target: Address, role: &RoleSpec) -> Result<()> {
    let new_owner = resolve::role(session, role)?;
    let (Address::Object(oid), Some(object)) = (target, target.whole(session.catalog())) else {
        return Ok(());
    };
    if address::owner(object) == new_owner {
        return Ok(());
    }
    let catalog = session.catalog();
    let schema = (address::placement(object).0).and_then(|oid| catalog.schema(oid));
    permission::require_can_become(session, new_owner)?;
    require_may_own(session, object, new_owner)?;
    if let Some(schema) = schema.filter(|_| !catalog.is_superuser(session.current_role()))
        && !catalog.has_schema_privilege(new_owner, schema, Privileges::CREATE)
    {
        let name = &schema.name;
        session.refuse(
            error!(
                INSUFFICIENT_PRIVILEGE,
                "permission denied for schema {name}"
            ),
            "Grant CREATE on the schema to the new owner first.",
        )?;
    }
    for owned in sequence::owned_by(session, oid) {
        set_owner(session, owned.oid, new_owner);
    }
    set_owner(session, oid, new_owner);
    Ok(())
}

/// Some kinds of object ask more of an owner.
fn require_may_own(session: &dyn Editor, object: &Object, owner: Oid) -> Result<()> {
    let catalog = session.catalog();
    let (database, is_superuser) = (
        catalog.database(),
        catalog.is_superuser(session.current_role()),
    );
    let needs_superuser = match object {
        Object::Publication(it) if !is_superuser => {
            let held = catalog.privileges(owner, AclKind::Database, database.owner, &database.acl);
            if !held.contains(Privileges::CREATE) {
                bail!(
                    INSUFFICIENT_PRIVILEGE,
                    "permission denied for database {}",
                    database.name
                );
            }
            it.all_tables || !it.schemas.is_empty()
        }
        Object::Relation(it) if it.sequence.as_ref().is_some_and(|it| it.owned_by.is_some()) => {
            bail!(
                FEATURE_NOT_SUPPORTED,
                "cannot change owner of sequence \"{}\"",
                it.name
            )
        }
        other => matches!(other, Object::EventTrigger(_)),
    };
    if needs_superuser && !catalog.is_privileged(owner) {
        bail!(
            INSUFFICIENT_PRIVILEGE,
            "permission denied to change owner of {} \"{}\"",
            address::noun(object),
            object.name()
        );
    }
    Ok(())
}

/// Gives an object, and its owner's privileges on it, to another role.
pub fn set_owner(session: &mut dyn Editor, oid: Oid, new: Oid) {
    let Some(object) = session.catalog().object(oid).cloned() else {
        return;
    };
    let old = address::owner(&object);
    if matches!(object, Object::Database(_)) {
        session.catalog_mut().change_database_owner(new);
    }
    if let Some((kind, _)) = grant::acl_of(&object) {
        grant::edit_acl(session.catalog_mut(), oid, |acl| {
            acl.change_owner(kind, old, new)
        });
    }
    edit(session, oid, |relation| {
        relation
            .columns
            .iter_mut()
            .for_each(|column| column.acl.change_owner(AclKind::Column, old, new));
    });
    macro_rules! set_owner {
        ($($kind:ty),*) => { $(session.catalog_mut().update(oid, |found: &mut $kind| found.owner = new);)* };
    }
    set_owner!(
        DatabaseProperties,
        Schema,
        Relation,
        Function,
        UserType,
        Publication,
        Extension,
        EventTrigger,
        Auxiliary
    );
}
