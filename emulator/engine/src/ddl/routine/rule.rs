//! `CREATE RULE`. Only `DO INSTEAD NOTHING` is run, which is how projects make a table append-only.

use emulator_syntax::ast::{Command, CreateRule};
use emulator_types::{Error, Result, bail};

use crate::catalog::{DefinitionKind, Firing, Relation, RelationKind, Rule, TriggerEvent};
use crate::ddl::Editor;
use crate::ddl::expression::define_optional;
use crate::ddl::object::{part, resolve};

/// Runs `CREATE [OR REPLACE] RULE`.
pub fn create(session: &mut dyn Editor, statement: &CreateRule) -> Result<()> {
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
    let oid = match part::named::<Rule>(&table, &statement.name) {
        Some(old) if statement.or_replace => old.oid,
        Some(_) => return part::require_free_name::<Rule>(&table, &statement.name),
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
    part::put(session, table.oid, rule);
    Ok(())
}

/// Runs `ENABLE RULE` or `DISABLE RULE`.
pub fn set_firing(
    session: &mut dyn Editor,
    table: &Relation,
    name: &str,
    firing: Firing,
) -> Result<()> {
    let Some(rule) = part::named::<Rule>(table, name) else {
        bail!(
            UNDEFINED_OBJECT,
            "rule \"{name}\" for relation \"{}\" does not exist",
            table.name
        );
    };
    part::put(
        session,
        table.oid,
        Rule {
            firing,
            ..Rule::clone(rule)
        },
    );
    Ok(())
}
