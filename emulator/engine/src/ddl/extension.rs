//! `CREATE EXTENSION`.
//!
//! Every extension that Supabase offers can be created, since schema dumps list them. What it
//! brings is the built-ins that are tagged with its name, and whatever its script creates.

use emulator_syntax::ast::QualifiedName;
use emulator_syntax::quote_identifier;
use emulator_types::{Result, bail, error};

use super::object::{naming, permission, resolve};
use super::{Editor, schema, skip_if};
use crate::catalog::{
    Extension, Function, Oid, PG_CATALOG, POSTGRES, Privileges, Relation, SUPERUSER, Schema,
    UserType,
};
use crate::execute::in_function;
use crate::extensions;

/// Those that Supabase has only for Postgres 15.
const RETIRED: [&str; 4] = ["plcoffee", "plls", "plv8", "timescaledb"];
/// Those that only a superuser may create.
const UNSAFE: [&str; 8] = [
    "amcheck",
    "file_fdw",
    "intagg",
    "pageinspect",
    "pg_freespacemap",
    "pg_surgery",
    "pg_visibility",
    "xml2",
];

/// Those that can be created in any schema, but not moved.
const SETTLED: [&str; 4] = ["pg_net", "postgis", "postgis_raster", "xml2"];

/// An extension that can be created.
pub(crate) struct Available {
    pub name: &'static str,
    pub version: &'static str,
    /// The schema that it must be in.
    pub schema: Option<&'static str>,
    pub requires: Vec<&'static str>,
}

/// Every extension that Supabase offers, by name.
pub(crate) fn available() -> impl Iterator<Item = Available> {
    known().filter(|extension| !RETIRED.contains(&extension.name))
}

fn known() -> impl Iterator<Item = Available> {
    let lines = include_str!("available_extensions.txt")
        .lines()
        .filter(|line| !line.starts_with('#'));
    lines.filter_map(|line| {
        let mut words = line.split(' ');
        let (name, version, schema) = (words.next()?, words.next()?, words.next()?);
        Some(Available {
            name,
            version,
            schema: (schema != "-").then_some(schema),
            requires: words.collect(),
        })
    })
}

/// Runs `CREATE EXTENSION`.
pub(super) fn create(
    session: &mut dyn Editor,
    name: &str,
    if_not_exists: bool,
    (schema, version): (Option<&str>, Option<&str>),
    cascade: bool,
) -> Result<()> {
    if session.catalog().extension_named(name).is_some() {
        return skip_if(
            session,
            if_not_exists,
            error!(DUPLICATE_OBJECT, "extension \"{name}\" already exists"),
        );
    }
    if let Some(package) = super::trusted_extension::find(session.catalog(), name) {
        return package.create(session, schema, version, cascade);
    }
    let unavailable = || {
        error!(
            FEATURE_NOT_SUPPORTED,
            "extension \"{name}\" is not available"
        )
        .with_hint(
            "The extension must first be installed on the system where PostgreSQL is running.",
        )
    };
    let extension = known().find(|extension| extension.name == name);
    let extension = extension.ok_or_else(unavailable)?;
    if RETIRED.contains(&name) {
        let fix = "Leave it out: Supabase has it only for Postgres 15.";
        session.refuse(unavailable(), fix)?;
    }
    let denied = || {
        error!(
            INSUFFICIENT_PRIVILEGE,
            "permission denied to create extension \"{name}\""
        )
    };
    if !permission::is_administrator(session) {
        return Err(denied());
    }
    if UNSAFE.contains(&name) && !session.catalog().is_superuser(session.current_role()) {
        let denied = denied().with_hint("Must be superuser to create this extension.");
        session.refuse(denied, "Leave it out: only a superuser may create it.")?;
    }
    for required in &extension.requires {
        require(session, required, schema, cascade)?;
    }
    let schema = target_schema(session, &extension, schema)?;
    let oid = session.catalog_mut().allocate_oid();
    let version = extension.version.into();
    session.catalog_mut().put(Extension {
        oid,
        name: name.into(),
        schema,
        owner: SUPERUSER,
        version,
        comment: None,
        needs: Vec::new(),
    });
    extensions::script(name).map_or(Ok(()), |script| {
        run_script(session, oid, (SUPERUSER, &[schema]), script)
    })
}

/// An extension that another requires, which `CASCADE` creates if need be.
pub(super) fn require(
    session: &mut dyn Editor,
    name: &str,
    schema: Option<&str>,
    cascade: bool,
) -> Result<Oid> {
    if cascade && session.catalog().extension_named(name).is_none() {
        create(session, name, false, (schema, None), true)?;
    }
    session
        .catalog()
        .extension_named(name)
        .map(|it| it.oid)
        .ok_or_else(|| {
            error!(
                UNDEFINED_OBJECT,
                "required extension \"{name}\" is not installed"
            )
            .with_hint("Use CREATE EXTENSION ... CASCADE to install required extensions too.")
        })
}

/// Supabase puts an extension that demands a schema there, whatever the statement says.
fn target_schema(
    session: &mut dyn Editor,
    extension: &Available,
    written: Option<&str>,
) -> Result<Oid> {
    match (extension.schema, written) {
        (Some(name), _) => Ok(match session.catalog().schema_named(name) {
            Some(schema) => schema.oid,
            None => {
                let oid = schema::add(session, name, SUPERUSER);
                session.catalog_mut().update(oid, |schema: &mut Schema| {
                    schema.acl.grant(
                        crate::catalog::AclKind::Schema,
                        SUPERUSER,
                        POSTGRES,
                        Privileges::USAGE,
                        true,
                    );
                });
                oid
            }
        }),
        (None, Some(name)) => Ok(resolve::schema(session, name)?.oid),
        (None, None) => naming::creation_schema(session, &QualifiedName::bare(extension.name)),
    }
}

/// Runs a script as a role with a search path, and makes what it creates members of the extension.
pub(super) fn run_script(
    session: &mut dyn Editor,
    extension: Oid,
    (role, schemas): (Oid, &[Oid]),
    script: &str,
) -> Result<()> {
    let names = schemas
        .iter()
        .map(|it| quote_identifier(session.catalog().schema_name(*it)));
    let path = names.collect::<Vec<_>>().join(", ");
    let settings = [
        ("search_path".into(), path),
        ("check_function_bodies".into(), "off".into()),
    ];
    let before = session.catalog().clone();
    let ran = in_function(session, Some(role), &settings, |session| {
        session.run_extension_script(script)
    });

    ran.map_err(|mut error| {
        error.position = None;
        error
    })?;
    // Other transactions may have committed objects meanwhile.
    let known = [&before, session.transaction().committed_catalog()];
    let created = session.catalog().objects().map(|object| object.oid());
    let created = created.filter(|oid| known.iter().all(|it| it.object(*oid).is_none()));
    for oid in created.collect::<Vec<_>>() {
        macro_rules! adopt {
            ($($kind:ty),*) => { $(session.catalog_mut().update(oid, |member: &mut $kind| { member.extension.get_or_insert(extension); });)* };
        }
        adopt!(
            Schema,
            Relation,
            Function,
            UserType,
            crate::catalog::Auxiliary
        );
    }
    Ok(())
}

/// Runs `ALTER EXTENSION ... UPDATE`. There is one version of each of Supabase's.
pub(super) fn update(session: &mut dyn Editor, name: &str, version: Option<&str>) -> Result<()> {
    let Some(installed) = session.catalog().extension_named(name).cloned() else {
        bail!(UNDEFINED_OBJECT, "extension \"{name}\" does not exist");
    };
    let package = super::trusted_extension::find(session.catalog(), name);
    package.map_or(Ok(()), |it| it.update(session, &installed, version))
}

/// Fails for an extension that must stay in its schema.
pub(super) fn require_relocatable(name: &str) -> Result<()> {
    if SETTLED.contains(&name) || !known().any(|it| it.name == name && it.schema.is_none()) {
        bail!(
            FEATURE_NOT_SUPPORTED,
            "extension \"{name}\" does not support SET SCHEMA"
        );
    }
    Ok(())
}

/// Whether real Postgres may have a function of this name although the catalog has none: it is
/// built in, or an extension is installed in its schema. Dumps grant on every such function.
pub(super) fn may_provide(session: &dyn Editor, name: &QualifiedName) -> bool {
    let Ok(schemas) = resolve::schemas_for(session, name) else {
        return false;
    };
    let catalog = session.catalog();
    let is_there = |schema: Option<Oid>| schema.is_some_and(|schema| schemas.contains(&schema));
    emulator_types::lookup(&name.name)
        .iter()
        .any(|builtin| is_there(catalog.builtin_schema(builtin.extension)))
        || (name.schema.is_some()
            && (schemas == [PG_CATALOG]
                || catalog
                    .all::<Extension>()
                    .any(|found| is_there(Some(found.schema)))))
}
