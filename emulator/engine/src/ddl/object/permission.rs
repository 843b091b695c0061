//! Who may create and change objects.

use std::fmt::Display;

use emulator_types::{Result, Type, bail, error};

use crate::bind::{missing_grant_fix, type_name};
use crate::catalog::{AclKind, Function, Oid, Privileges, Relation, RelationKind, Role, Schema};
use crate::ddl::Editor;

/// Whether the current role acts as `owner`.
pub fn owns(session: &dyn Editor, owner: Oid) -> bool {
    (session.catalog()).has_privileges_of(session.current_role(), owner)
}

/// Whether [`require_owner`] could pass, counting what is tolerated only in migrations and seeds.
pub fn may_own(session: &dyn Editor, owner: Oid) -> bool {
    owns(session, owner) || (session.catalog()).once_acted_as(session.current_role(), owner)
}

/// Fails unless the current role acts as `owner`. `noun` and `name` say of what.
pub fn require_owner(session: &dyn Editor, owner: Oid, noun: &str, name: &str) -> Result<()> {
    if owns(session, owner) {
        return Ok(());
    }
    let error = error!(INSUFFICIENT_PRIVILEGE, "must be owner of {noun} {name}");
    if !may_own(session, owner) {
        return Err(error);
    }
    session.refuse(
        error,
        "Leave it out, or use an object of your own. The services' tables have row security already, and take only policies, triggers and foreign keys.",
    )
}

/// Fails unless the current role may run the function that a statement calls `name`.
pub fn require_execute(
    session: &dyn Editor,
    function: &Function,
    name: impl Display,
) -> Result<()> {
    if !(session.catalog()).can_execute(session.current_role(), function) {
        bail!(
            INSUFFICIENT_PRIVILEGE,
            "permission denied for function {name}"
        );
    }
    Ok(())
}

/// Fails unless the current role may change a relation.
pub fn require_relation_owner(session: &dyn Editor, relation: &Relation) -> Result<()> {
    require_owner(
        session,
        relation.owner,
        relation.kind.noun(),
        &relation.name,
    )?;
    if relation.kind == RelationKind::System {
        bail!(
            INSUFFICIENT_PRIVILEGE,
            "permission denied: \"{}\" is a system catalog",
            relation.name
        );
    }
    Ok(())
}

/// Fails unless the current role holds a privilege on a relation.
pub fn require_on_relation(
    session: &dyn Editor,
    relation: &Relation,
    wanted: Privileges,
) -> Result<()> {
    require_of_role(session, session.current_role(), relation, wanted)
}

/// As [`require_on_relation`], for any role.
pub fn require_of_role(
    session: &dyn Editor,
    role: Oid,
    relation: &Relation,
    wanted: Privileges,
) -> Result<()> {
    let catalog = session.catalog();
    if catalog.has_table_privilege(role, relation, wanted) {
        return Ok(());
    }
    let (noun, name) = (relation.kind.noun(), &relation.name);
    let error = error!(
        INSUFFICIENT_PRIVILEGE,
        "permission denied for {noun} {name}"
    );
    match missing_grant_fix(catalog, role, relation) {
        Some(fix) => session.refuse(error, fix),
        None => Err(error),
    }
}

/// Fails unless the current role holds a privilege on a schema.
pub fn require_on_schema(session: &dyn Editor, schema: &Schema, wanted: Privileges) -> Result<()> {
    let (catalog, role) = (session.catalog(), session.current_role());
    if catalog.has_schema_privilege(role, schema, wanted) {
        return Ok(());
    }
    let name = &schema.name;
    let error = error!(
        INSUFFICIENT_PRIVILEGE,
        "permission denied for schema {name}"
    );
    let mut services = catalog.all::<Role>().map(|it| it.oid);
    if services.any(|it| {
        catalog.once_acted_as(role, it) && catalog.has_schema_privilege(it, schema, wanted)
    }) {
        session.refuse(error, "Put it in a schema of your own.")
    } else {
        Err(error)
    }
}

/// Fails unless the current role may use a type in a definition.
pub fn require_on_type(session: &dyn Editor, ty: Type) -> Result<()> {
    let (catalog, role) = (session.catalog(), session.current_role());
    if let Some((owner, acl)) = catalog.type_acl(ty)
        && catalog
            .privileges(role, AclKind::Type, owner, acl)
            .is_empty()
    {
        let name = type_name(session, catalog.element_type(ty).unwrap_or(ty));
        bail!(INSUFFICIENT_PRIVILEGE, "permission denied for type {name}");
    }
    Ok(())
}

/// Fails unless the current role holds a privilege on the database.
pub fn require_on_database(session: &dyn Editor, wanted: Privileges) -> Result<()> {
    let (catalog, role) = (session.catalog(), session.current_role());
    let database = catalog.database();
    if !catalog
        .privileges(role, AclKind::Database, database.owner, &database.acl)
        .contains(wanted)
    {
        bail!(
            INSUFFICIENT_PRIVILEGE,
            "permission denied for database {}",
            database.name
        );
    }
    Ok(())
}

/// Fails unless the current role may give an object to `role`.
pub fn require_can_become(session: &dyn Editor, role: Oid) -> Result<()> {
    let (catalog, actor) = (session.catalog(), session.current_role());
    if catalog.can_set_role(actor, role) {
        return Ok(());
    }
    let name = catalog.role_name(role);
    let error = error!(
        INSUFFICIENT_PRIVILEGE,
        "must be able to SET ROLE \"{name}\""
    );
    match catalog.set_role_fix(actor, role) {
        Some(fix) => session.refuse(error, fix),
        None => Err(error),
    }
}

/// Fails unless the current role acts as `role`. `what` is what it would otherwise be denied.
pub fn require_privileges_of(session: &dyn Editor, role: Oid, what: &str) -> Result<()> {
    if owns(session, role) {
        return Ok(());
    }
    let error = error!(INSUFFICIENT_PRIVILEGE, "permission denied to {what}");
    match (session.catalog()).set_role_fix(session.current_role(), role) {
        Some(fix) => session.refuse(error, fix),
        None => Err(error),
    }
}

/// Whether the current role may do what Supabase lets `postgres` do in a superuser's place:
/// create extensions, event triggers and publications of all tables.
pub fn is_administrator(session: &dyn Editor) -> bool {
    session.catalog().is_privileged(session.current_role())
}
