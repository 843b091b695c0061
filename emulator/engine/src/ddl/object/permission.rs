//! Who may create and change objects.

use emulator_types::{Result, bail};

use crate::catalog::{AclKind, Oid, POSTGRES, Privileges, Relation, RelationKind, Schema};
use crate::ddl::Editor;

/// Fails unless the current role acts as `owner`. `noun` and `name` say of what.
pub fn require_owner(session: &dyn Editor, owner: Oid, noun: &str, name: &str) -> Result<()> {
    if !session
        .catalog()
        .has_privileges_of(session.current_role(), owner)
    {
        bail!(INSUFFICIENT_PRIVILEGE, "must be owner of {noun} {name}");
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
    if !session
        .catalog()
        .has_table_privilege(session.current_role(), relation, wanted)
    {
        bail!(
            INSUFFICIENT_PRIVILEGE,
            "permission denied for {} {}",
            relation.kind.noun(),
            relation.name
        );
    }
    Ok(())
}

/// Fails unless the current role holds a privilege on a schema.
pub fn require_on_schema(session: &dyn Editor, schema: &Schema, wanted: Privileges) -> Result<()> {
    if !session
        .catalog()
        .has_schema_privilege(session.current_role(), schema, wanted)
    {
        bail!(
            INSUFFICIENT_PRIVILEGE,
            "permission denied for schema {}",
            schema.name
        );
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
    let catalog = session.catalog();
    if !catalog.can_set_role(session.current_role(), role) {
        bail!(
            INSUFFICIENT_PRIVILEGE,
            "must be able to SET ROLE \"{}\"",
            catalog.role_name(role)
        );
    }
    Ok(())
}

/// Whether the current role may do what Supabase lets `postgres` do in a superuser's place:
/// create extensions, event triggers and publications of all tables.
pub fn is_administrator(session: &dyn Editor) -> bool {
    session
        .catalog()
        .has_privileges_of(session.current_role(), POSTGRES)
}
