//! Statements that change the catalog.
//!
//! [`execute`] takes a statement's [`locks`], and hands it to the module of its kind of object. That
//! module finds what the statement names ([`resolve`]), checks that the role may act on it, changes
//! the transaction's catalog, and then has [`crate::execute::write`] bring the rows into line. A
//! failure needs no clean-up, as the rollback restores the catalog.

mod access;
pub(crate) mod auxiliary;
mod editor;
mod expression;
pub(crate) mod extension;
mod locks;
pub(crate) mod object;
mod publication;
pub(crate) mod routine;
mod schema;
pub(crate) mod supautils;
pub(crate) mod table;
mod temporary;
mod trusted_extension;
mod types;

use std::borrow::Cow;
use std::sync::Arc;

use emulator_syntax::ast::{self, Statement};
use emulator_types::{Error, Result};

use crate::catalog::{Oid, Relation, SUPERUSER};
use crate::execute::in_function;
use crate::outcome::{Outcome, Severity};
use crate::plan::Parameters;
use access::{grant, membership, policy, role, setting};
use object::{alter_object, comment, drop, resolve};
use routine::{event_trigger, function, rule, trigger};
use table::{index, inheritance, maintenance, sequence, truncate, view};
use types::{domain, user_type};

pub(crate) use editor::Editor;
pub(crate) use locks::lock_named;
pub(crate) use temporary::{before_commit, creates_temporary, drop_temporary};

/// Runs a statement, and the event triggers around it. Only `CREATE TABLE AS` reads `parameters`.
pub(crate) fn execute(
    session: &mut dyn Editor,
    statement: &Statement,
    parameters: Parameters,
) -> Result<Outcome> {
    let tag = command_tag(statement);
    let count = event_trigger::around(session, &tag, |session| {
        let maker = session.current_role();
        let work = |session: &mut (dyn Editor + 'static)| {
            locks::take(session, statement)?;
            maintenance::require_idle(session, statement)?;
            run(session, statement, parameters, maker)
        };
        let count = if supautils::admit(session, statement)? {
            in_function(session, Some(SUPERUSER), &[], work)?
        } else {
            work(session)?
        };
        session
            .transaction_mut()
            .claim_definitions()
            .map(|()| count)
    })?;
    Ok(match count {
        Some(count) => Outcome::command("SELECT").with_count(count),
        None => Outcome::command(tag),
    })
}

/// Gives the number of rows, for a statement that reports one. `maker` is the role that sent it.
fn run(
    session: &mut dyn Editor,
    statement: &Statement,
    parameters: Parameters,
    maker: Oid,
) -> Result<Option<u64>> {
    use Statement as S;
    match statement {
        S::CreateTableAs(create) => return view::create_from_query(session, create, parameters),
        S::CreateSchema {
            name,
            if_not_exists,
            owner,
            elements,
        } => schema::create(
            session,
            name.as_deref(),
            *if_not_exists,
            owner.as_ref(),
            elements,
        ),
        S::CreateTable(create) => table::create(session, create),
        S::CreateIndex(create) => index::create(session, create),
        S::CreateView(create) => view::create(session, create),
        S::CreateSequence(create) => sequence::create(session, create),
        S::CreateType(create) => user_type::create(session, create),
        S::CreateDomain(create) => domain::create(session, create),
        S::CreateFunction(create) => function::create(session, create),
        S::CreateTrigger(create) => trigger::create(session, create),
        S::CreateEventTrigger(create) => event_trigger::create(session, create),
        S::CreateRule(create) => rule::create(session, create),
        S::Auxiliary(statement) => auxiliary::run(session, statement),
        S::CreatePolicy(create) => policy::create(session, create),
        S::CreatePublication(create) => publication::create(session, create, maker),
        S::CreateExtension {
            name,
            if_not_exists,
            schema,
            version,
            cascade,
        } => extension::create(
            session,
            name,
            *if_not_exists,
            (schema.as_deref(), version.as_deref()),
            *cascade,
        ),
        S::CreateRole { name, options } => role::create(session, name, options),
        S::AlterObject(alter) => alter_object::alter(session, alter),
        S::AlterTable(alter) => inheritance::alter::run(session, alter),
        S::AlterSequence {
            name,
            if_exists,
            options,
        } => sequence::alter(session, name, *if_exists, options),
        S::AlterEnum { name, change } => user_type::alter_enum(session, name, change),
        S::AlterDomain { name, change } => domain::alter(session, name, change),
        S::AlterFunction {
            kind,
            function,
            options,
        } => function::alter(session, *kind, function, options),
        S::AlterPolicy(alter) => policy::alter(session, alter),
        S::AlterPublication { name, change } => publication::alter(session, name, change),
        S::AlterEventTrigger { name, mode } => event_trigger::alter(session, name, *mode),
        S::UpdateExtension(name, version) => extension::update(session, name, version.as_deref()),
        S::AlterRole { role, options } => role::alter(session, role, options),
        S::AlterSettings {
            role,
            database,
            setting,
        } => setting::alter(
            session,
            role.as_ref(),
            database.as_deref(),
            setting.as_ref(),
        ),
        S::Drop(objects) => drop::named(session, objects),
        S::DropOwned { roles, cascade } => role::drop_owned(session, roles, *cascade),
        S::ReassignOwned { roles, to } => role::reassign_owned(session, roles, to),
        S::Grant(grant) => grant::apply(session, grant),
        S::GrantRole(grant) => membership::grant(session, grant),
        S::Comment { kind, name, text } => comment::set(session, *kind, name, text.as_deref()),
        S::Truncate {
            tables,
            only,
            restart_identity,
            cascade,
        } => truncate::truncate(session, tables, only, *restart_identity, *cascade),
        S::RefreshMaterializedView {
            name,
            concurrently,
            with_data,
        } => view::refresh(session, name, *concurrently, *with_data),
        S::Lock {
            tables,
            mode,
            nowait,
        } => {
            let all = inheritance::with_heirs(session, tables.iter().cloned());
            locks::lock_tables(session, &all, *mode, *nowait)
        }
        S::Maintenance {
            relations,
            index: Some(index),
            ..
        } => relations.iter().try_for_each(|name| {
            maintenance::check(session, "CLUSTER", relations, &[])?;
            let found = resolve::relation(session, name)?;
            match found.partition_key {
                Some(_) => Ok(()),
                None => table::tuning::cluster(session, &found, Some(index)),
            }
        }),
        S::Maintenance {
            tag,
            relations,
            columns,
            ..
        } => maintenance::check(session, tag, relations, columns),
        S::Reindex(reindex) => maintenance::reindex(session, reindex),
        S::Unsupported(feature) => Err(Error::unsupported(feature)),
        _ => Err(Error::internal(
            "this statement does not change the catalog",
        )),
    }?;
    Ok(None)
}

/// The name of a command, as clients and event triggers are told it.
pub(crate) fn command_tag(statement: &Statement) -> Cow<'static, str> {
    use Statement as S;
    let on_kind = |verb, kind: ast::ObjectKind| Cow::Owned(format!("{verb} {}", kind.keyword()));
    Cow::Borrowed(match statement {
        S::AlterObject(alter) => return on_kind("ALTER", alter.kind),
        S::AlterTable(alter) => return on_kind("ALTER", alter.kind),
        S::AlterFunction { kind, .. } => return on_kind("ALTER", *kind),
        S::Drop(objects) => return on_kind("DROP", objects.kind),
        S::Auxiliary(it) => return on_kind(auxiliary::verb(it), it.kind),
        S::CreateSchema { .. } => "CREATE SCHEMA",
        S::CreateTable(_) => "CREATE TABLE",
        S::CreateTableAs(create) if create.materialized_view => "CREATE MATERIALIZED VIEW",
        S::CreateTableAs(_) => "CREATE TABLE AS",
        S::CreateIndex(_) => "CREATE INDEX",
        S::CreateView(_) => "CREATE VIEW",
        S::CreateSequence(_) => "CREATE SEQUENCE",
        S::CreateType(_) => "CREATE TYPE",
        S::CreateDomain(_) => "CREATE DOMAIN",
        S::CreateFunction(create) if create.procedure => "CREATE PROCEDURE",
        S::CreateFunction(_) => "CREATE FUNCTION",
        S::CreateTrigger(_) => "CREATE TRIGGER",
        S::CreateEventTrigger(_) => "CREATE EVENT TRIGGER",
        S::CreateRule(_) => "CREATE RULE",
        S::CreatePolicy(_) => "CREATE POLICY",
        S::CreatePublication(_) => "CREATE PUBLICATION",
        S::CreateExtension { .. } => "CREATE EXTENSION",
        S::CreateRole { .. } => "CREATE ROLE",
        S::AlterSequence { .. } => "ALTER SEQUENCE",
        S::AlterEnum { .. } => "ALTER TYPE",
        S::AlterDomain { .. } => "ALTER DOMAIN",
        S::AlterPolicy(_) => "ALTER POLICY",
        S::AlterPublication { .. } => "ALTER PUBLICATION",
        S::AlterEventTrigger { .. } => "ALTER EVENT TRIGGER",
        S::UpdateExtension(..) => "ALTER EXTENSION",
        S::AlterSettings {
            role: None,
            database: Some(_),
            ..
        } => "ALTER DATABASE",
        S::AlterRole { .. } | S::AlterSettings { .. } => "ALTER ROLE",
        S::DropOwned { .. } => "DROP OWNED",
        S::ReassignOwned { .. } => "REASSIGN OWNED",
        S::Grant(grant) if matches!(grant.target, ast::GrantTarget::Future { .. }) => {
            "ALTER DEFAULT PRIVILEGES"
        }
        S::Grant(grant) if grant.revoke => "REVOKE",
        S::Grant(_) => "GRANT",
        S::GrantRole(grant) if grant.alters_group => "ALTER ROLE",
        S::GrantRole(grant) if grant.revoke => "REVOKE ROLE",
        S::GrantRole(_) => "GRANT ROLE",
        S::Comment { .. } => "COMMENT",
        S::Truncate { .. } => "TRUNCATE TABLE",
        S::RefreshMaterializedView { .. } => "REFRESH MATERIALIZED VIEW",
        S::Lock { .. } => "LOCK TABLE",
        S::Maintenance { tag, .. } => tag,
        S::Reindex(_) => "REINDEX",
        _ => "",
    })
}

/// A relation as it is now, after the statement's changes so far.
fn current(session: &dyn Editor, relation: Oid) -> Result<Arc<Relation>> {
    let found = session.catalog().relation(relation).cloned();
    found.ok_or_else(|| Error::internal(format!("relation {relation} is not in the catalog")))
}

/// Changes a relation.
fn edit(session: &mut dyn Editor, relation: Oid, change: impl FnOnce(&mut Relation)) {
    session.catalog_mut().update(relation, change);
}

/// Changes those of a relation's indexes, constraints, triggers or policies that `wanted` picks.
fn edit_parts<T: Clone>(
    parts: &mut [Arc<T>],
    wanted: impl Fn(&T) -> bool,
    mut change: impl FnMut(&mut T),
) {
    for part in parts.iter_mut().filter(|part| wanted(part)) {
        change(Arc::make_mut(part));
    }
}

/// Under `IF [NOT] EXISTS`, turns an error into Postgres's notice. Otherwise raises it.
fn skip_if(session: &mut dyn Editor, skip: bool, mut error: Error) -> Result<()> {
    if !skip {
        return Err(error);
    }
    error.message.push_str(", skipping");
    error.position = None;
    session.notice(Severity::Notice, error);
    Ok(())
}
