//! Row security. Every read and write of a table gets its conditions here, and nowhere else.

use std::sync::Arc;

use emulator_types::{Result, bail};

use super::{Binder, Purpose};
use crate::catalog::{Catalog, Definition, Oid, Policy, PolicyCommand, Relation};
use crate::plan::{Expr, Guard, Op, RowCheck, Rule, Slot};

/// Which of a policy's two expressions is meant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Part {
    Using,
    WithCheck,
}

impl Part {
    pub fn of(self, policy: &Policy) -> Option<&Definition> {
        match self {
            Part::Using => policy.using.as_ref(),
            Part::WithCheck => policy.with_check.as_ref().or(policy.using.as_ref()),
        }
    }
}

pub(crate) fn applicable<'a>(
    catalog: &'a Catalog,
    table: &'a Relation,
    guard: Guard,
) -> impl Iterator<Item = &'a Arc<Policy>> {
    table
        .policies
        .iter()
        .filter(move |policy| policy.applies(catalog, guard.role, guard.command))
}

impl Binder<'_> {
    /// The conditions that a row in `slots` must meet to be seen by each of the commands.
    pub(super) fn row_filters(
        &mut self,
        table: &Arc<Relation>,
        slots: &[Slot],
        role: Oid,
        commands: &[PolicyCommand],
    ) -> Result<Vec<Expr>> {
        let mut filters = Vec::new();
        for command in commands {
            let checks = self.row_checks(table, slots, role, *command, Part::Using)?;
            let guard = Guard {
                table: table.oid,
                role,
                command: *command,
            };
            if !checks.is_empty() {
                self.guarded.push((slots.to_vec(), guard));
                if !self.program.guards.contains(&guard) {
                    self.program.guards.push(guard);
                }
            }
            filters.extend(checks.into_iter().rev().map(|check| check.condition));
        }
        Ok(filters)
    }

    /// One check for the permissive policies together, which fails when there are none, and then
    /// one for each restrictive policy. None at all when row security does not apply.
    pub(super) fn row_checks(
        &mut self,
        table: &Arc<Relation>,
        slots: &[Slot],
        role: Oid,
        command: PolicyCommand,
        part: Part,
    ) -> Result<Vec<RowCheck>> {
        if !table.row_security
            || self.purpose == Purpose::Define
            || self.catalog.bypasses_row_security(role, table)
        {
            return Ok(Vec::new());
        }
        if self.purpose == Purpose::Run && !self.session.allows_row_security() {
            bail!(
                INSUFFICIENT_PRIVILEGE,
                "query would be affected by row-level security policy for table \"{}\"",
                table.name
            );
        }
        let guard = Guard {
            table: table.oid,
            role,
            command,
        };
        let policies: Vec<_> = applicable(self.catalog, table, guard).collect();
        let mut definitions = policies
            .iter()
            .flat_map(|it| [&it.using, &it.with_check])
            .flatten();
        if self.expanding.contains(&table.oid) && definitions.any(Definition::has_subquery) {
            bail!(
                INVALID_OBJECT_DEFINITION,
                "infinite recursion detected in policy for relation \"{}\"",
                table.name
            );
        }
        self.expanding.push(table.oid);
        let (mut permissive, mut checks) = (Vec::new(), Vec::new());
        for policy in policies {
            let Some(definition) = part.of(policy) else {
                continue;
            };
            let condition = self.stored_expr(definition, role, &[slots])?;
            if policy.restrictive {
                checks.push(RowCheck {
                    condition,
                    rule: Rule::Policy {
                        guard,
                        name: Some(policy.name.clone()),
                    },
                });
            } else {
                permissive.push(condition);
            }
        }
        self.expanding.pop();
        let condition = Expr::junction(Op::Or, permissive);
        checks.insert(
            0,
            RowCheck {
                condition,
                rule: Rule::Policy { guard, name: None },
            },
        );
        Ok(checks)
    }
}

/// Which policies were tried, and where they were written, for the request log.
pub(crate) fn explain_guard(catalog: &Catalog, guard: Guard) -> String {
    let Some(table) = catalog.relation(guard.table) else {
        return String::new();
    };
    let tried: Vec<String> = applicable(catalog, table, guard)
        .map(|policy| match &policy.origin {
            Some(origin) => format!("\"{}\" ({}:{})", policy.name, origin.file, origin.line),
            None => format!("\"{}\"", policy.name),
        })
        .collect();
    let (schema, role, command) = (
        catalog.schema_name(table.schema),
        catalog.role_name(guard.role),
        guard.command.keyword(),
    );
    let subject = format!("{command} on {schema}.{} as {role}", table.name);
    match tried.len() {
        0 => format!("{subject}: no policy applies"),
        _ => format!("{subject}: policies tried: {}", tried.join(", ")),
    }
}
