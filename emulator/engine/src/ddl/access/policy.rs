//! `CREATE POLICY` and `ALTER POLICY`.

use emulator_syntax::ast::{AlterPolicy, Command, CreatePolicy, RoleSpec};
use emulator_types::{Result, bail};

use crate::catalog::{DefinitionKind, Oid, PUBLIC, Policy, PolicyCommand, RelationKind};
use crate::ddl::Editor;
use crate::ddl::expression::define_optional;
use crate::ddl::object::{part, resolve};

/// Runs `CREATE POLICY`.
pub fn create(session: &mut dyn Editor, statement: &CreatePolicy) -> Result<()> {
    let command = match statement.command {
        Command::All => PolicyCommand::All,
        Command::Select => PolicyCommand::Select,
        Command::Insert => PolicyCommand::Insert,
        Command::Update => PolicyCommand::Update,
        Command::Delete => PolicyCommand::Delete,
    };
    require_clauses_fit(
        command,
        statement.using.is_some(),
        statement.with_check.is_some(),
    )?;
    let roles = roles(session, &statement.roles)?;
    let table = resolve::owned_relation(session, &statement.table)?;
    resolve::require_kind(&table, RelationKind::Table)?;
    let policy = Policy {
        using: define_optional(
            session,
            statement.using.as_ref(),
            table.oid,
            DefinitionKind::Policy,
        )?,
        with_check: define_optional(
            session,
            statement.with_check.as_ref(),
            table.oid,
            DefinitionKind::Policy,
        )?,
        oid: session.catalog_mut().allocate_oid(),
        name: statement.name.clone(),
        command,
        restrictive: statement.restrictive,
        roles,
        comment: None,
        origin: session.origin().cloned(),
    };
    part::require_free_name::<Policy>(&table, &policy.name)?;
    part::put(session, table.oid, policy);
    Ok(())
}

/// Runs `ALTER POLICY`.
pub fn alter(session: &mut dyn Editor, statement: &AlterPolicy) -> Result<()> {
    let table = resolve::owned_relation(session, &statement.table)?;
    let Some(old) = part::named::<Policy>(&table, &statement.name) else {
        bail!(
            UNDEFINED_OBJECT,
            "policy \"{}\" for table \"{}\" does not exist",
            statement.name,
            table.name
        );
    };
    require_clauses_fit(
        old.command,
        statement.using.is_some(),
        statement.with_check.is_some(),
    )?;
    let mut policy = Policy {
        origin: session.origin().cloned(),
        ..Policy::clone(old)
    };
    if let Some(written) = &statement.roles {
        policy.roles = roles(session, written)?;
    }
    for (clause, source) in [
        (&mut policy.using, &statement.using),
        (&mut policy.with_check, &statement.with_check),
    ] {
        *clause = define_optional(session, source.as_ref(), table.oid, DefinitionKind::Policy)?
            .or(clause.take());
    }
    part::put(session, table.oid, policy);
    Ok(())
}

fn roles(session: &dyn Editor, written: &[RoleSpec]) -> Result<Vec<Oid>> {
    let roles = resolve::grantees(session, written)?;
    Ok(if roles.is_empty() || roles.contains(&PUBLIC) {
        vec![PUBLIC]
    } else {
        roles
    })
}

fn require_clauses_fit(command: PolicyCommand, has_using: bool, has_check: bool) -> Result<()> {
    match command {
        PolicyCommand::Select | PolicyCommand::Delete if has_check => {
            bail!(
                SYNTAX_ERROR,
                "WITH CHECK cannot be applied to SELECT or DELETE"
            )
        }
        PolicyCommand::Insert if has_using => bail!(
            SYNTAX_ERROR,
            "only WITH CHECK expression allowed for INSERT"
        ),
        _ => Ok(()),
    }
}
