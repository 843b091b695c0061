//! `CREATE SCHEMA`.

use emulator_syntax::ast::{Persistence, RoleSpec, Statement};
use emulator_syntax::quote_identifier;
use emulator_types::{Result, bail, error};

use super::object::{permission, resolve};
use super::{Editor, skip_if};
use crate::catalog::{AclKind, Oid, Privileges, Schema};
use crate::execute::in_function;

/// Runs `CREATE SCHEMA`, and the statements inside it.
pub(super) fn create(
    session: &mut dyn Editor,
    name: Option<&str>,
    if_not_exists: bool,
    owner: Option<&RoleSpec>,
    elements: &[Statement],
) -> Result<()> {
    let owner = resolve::role(session, owner.unwrap_or(&RoleSpec::CurrentUser))?;
    let name = name
        .unwrap_or(session.catalog().role_name(owner))
        .to_owned();
    permission::require_on_database(session, Privileges::CREATE)?;
    permission::require_can_become(session, owner)?;
    require_unreserved(&name)?;
    if session.catalog().schema_named(&name).is_some() {
        return skip_if(
            session,
            if_not_exists,
            error!(DUPLICATE_SCHEMA, "schema \"{name}\" already exists"),
        );
    }
    elements
        .iter()
        .try_for_each(|it| require_inside(it, &name))?;
    add(session, &name, owner);
    let path = session.setting_text("search_path").unwrap_or_default();
    let settings = [(
        "search_path".to_owned(),
        format!("{}, {path}", quote_identifier(&name)),
    )];
    in_function(session, Some(owner), &settings, |session| {
        elements.iter().try_for_each(|element| {
            super::run(session, element, Default::default(), owner).map(|_| ())
        })
    })
}

/// Fails for a statement inside `CREATE SCHEMA` that would put something elsewhere.
fn require_inside(element: &Statement, schema: &str) -> Result<()> {
    let (name, is_temporary) = match element {
        Statement::CreateSequence(it) => (&it.name, it.persistence == Persistence::Temporary),
        Statement::CreateTable(it) => (&it.name, it.persistence == Persistence::Temporary),
        Statement::CreateView(it) => (&it.name, it.temporary),
        Statement::CreateIndex(it) => (&it.table, false),
        Statement::CreateTrigger(it) => (&it.table, false),
        _ => return Ok(()),
    };
    if let Some(other) = name.schema.as_ref().filter(|it| *it != schema) {
        bail!(
            INVALID_SCHEMA_DEFINITION,
            "CREATE specifies a schema ({other}) different from the one being created ({schema})"
        );
    }
    if is_temporary {
        bail!(
            INVALID_TABLE_DEFINITION,
            "cannot create temporary relation in non-temporary schema"
        );
    }
    Ok(())
}

/// Fails for a name that only the system's schemas may have.
pub(super) fn require_unreserved(name: &str) -> Result<()> {
    if name.starts_with("pg_") {
        return Err(error!(RESERVED_NAME, "unacceptable schema name \"{name}\"")
            .with_detail("The prefix \"pg_\" is reserved for system schemas."));
    }
    Ok(())
}

/// Adds a schema, with no checks.
pub(super) fn add(session: &mut dyn Editor, name: &str, owner: Oid) -> Oid {
    let catalog = session.catalog_mut();
    let oid = catalog.allocate_oid();
    let acl = catalog.default_acl(AclKind::Schema, owner, None);
    catalog.put(Schema {
        oid,
        name: name.into(),
        owner,
        acl,
        ..Schema::default()
    });
    oid
}
