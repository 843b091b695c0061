//! `CREATE RULE`. Only `DO INSTEAD NOTHING` is run, which is how projects make a table append-only.

use std::sync::Arc;

use emulator_syntax::ast::{Command, CreateRule};
use emulator_types::{Error, Result, bail};

use super::expression::define_optional;
use super::{edit, edit_parts, resolve};
use crate::Session;
use crate::bind::DefinitionKind;
use crate::catalog::{Firing, Oid, Relation, RelationKind, Rule, TriggerEvent};

/// Runs `CREATE [OR REPLACE] RULE`.
pub(super) fn create(session: &mut Session, statement: &CreateRule) -> Result<()> {
    let table = resolve::owned_relation(session, &statement.table)?;
    let event = match statement.event {
        Command::Insert => TriggerEvent::Insert,
        Command::Update => TriggerEvent::Update,
        Command::Delete => TriggerEvent::Delete,
        Command::Select | Command::All => return Err(Error::unsupported("a rule ON SELECT")),
    };
    if !statement.instead || !statement.actions.is_empty() {
        return Err(
            Error::unsupported("a rule other than DO INSTEAD NOTHING").with_hint("Use a trigger.")
        );
    }
    if table.kind != RelationKind::Table {
        return Err(Error::unsupported(format!(
            "a rule on a {}",
            table.kind.noun()
        )));
    }
    let oid = match table.rules.iter().find(|old| old.name == statement.name) {
        Some(old) if statement.or_replace => old.oid,
        Some(_) => return require_free_name(&table, &statement.name),
        None => session.catalog_mut().allocate_oid(),
    };
    let condition = define_optional(
        session,
        statement.condition.as_ref(),
        table.oid,
        DefinitionKind::TriggerWhen,
    )?;
    let rule = Rule {
        oid,
        name: statement.name.clone(),
        event,
        condition,
        firing: Firing::Origin,
        comment: None,
    };
    edit(session, table.oid, |table| {
        table.rules.retain(|old| old.oid != oid);
        table.rules.push(Arc::new(rule));
    });
    Ok(())
}

fn require_free_name(table: &Relation, name: &str) -> Result<()> {
    if table.rules.iter().any(|rule| rule.name == name) {
        bail!(
            DUPLICATE_OBJECT,
            "rule \"{name}\" for relation \"{}\" already exists",
            table.name
        );
    }
    Ok(())
}

/// Runs `ALTER RULE ... RENAME`.
pub(super) fn rename(session: &mut Session, table: &Relation, oid: Oid, name: &str) -> Result<()> {
    require_free_name(table, name)?;
    edit(session, table.oid, |table| {
        edit_parts(
            &mut table.rules,
            |rule| rule.oid == oid,
            |rule| rule.name = name.into(),
        )
    });
    Ok(())
}

/// Runs `ENABLE RULE` or `DISABLE RULE`.
pub(super) fn set_firing(
    session: &mut Session,
    table: &Relation,
    name: &str,
    firing: Firing,
) -> Result<()> {
    if table.rules.iter().all(|rule| rule.name != name) {
        bail!(
            UNDEFINED_OBJECT,
            "rule \"{name}\" for relation \"{}\" does not exist",
            table.name
        );
    }
    edit(session, table.oid, |table| {
        edit_parts(
            &mut table.rules,
            |rule| rule.name == name,
            |rule| rule.firing = firing,
        )
    });
    Ok(())
}
