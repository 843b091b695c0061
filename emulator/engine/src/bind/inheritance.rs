//! Reading and writing a table together with those that inherit from it.
//!
//! As in Postgres, the privileges and policies of the named table apply to the rows of them all.

use std::sync::Arc;

use emulator_syntax::ast;
use emulator_types::{Error, Result, Type};

use super::query::BoundQuery;
use super::{Binder, Purpose};
use crate::catalog::{PolicyCommand, Relation, TriggerEvent};
use crate::plan::{Expr, Op, Plan, Slot, SortKey};

pub(super) fn unsupported(what: &str) -> Error {
    Error::unsupported(format!("{what} a table that others inherit from"))
        .with_hint("Name one table, with ONLY.")
}

impl Binder<'_> {
    /// The tables that a reference reaches besides its own.
    pub(super) fn heirs_of(&self, table: &Relation, only: bool) -> Vec<Arc<Relation>> {
        match only || self.purpose == Purpose::Define {
            true => Vec::new(),
            false => self.catalog.heirs(table),
        }
    }

    /// By position in an heir, the slot of the table's column of that name, or else a new one.
    pub(super) fn heir_slots(
        &mut self,
        table: &Relation,
        slots: &[Slot],
        heir: &Relation,
    ) -> Vec<Slot> {
        let shared = |name: &str| table.column_position(name).map(|at| slots[at]);
        heir.columns
            .iter()
            .map(|it| shared(&it.name).unwrap_or_else(|| self.new_slot()))
            .collect()
    }

    /// The rows of a table and its heirs. `system` gets each one's identifier and that of its table.
    pub(super) fn family_scan(
        &mut self,
        table: &Arc<Relation>,
        heirs: &[Arc<Relation>],
        slots: &[Slot],
        system: [Slot; 2],
    ) -> Result<Plan> {
        let mut members = Vec::new();
        for member in [table].into_iter().chain(heirs) {
            self.lock_relation(member.oid, ast::LockMode::AccessShare);
            let (own, row_id) = (self.new_slots(slots.len()), self.new_slot());
            let policies =
                self.row_filters(table, &own, self.scope.role, &[PolicyCommand::Select])?;
            let stored = self.heir_slots(table, &own, member);
            let columns = table
                .live_columns()
                .map(|(at, it)| (slots[at], Expr::slot(own[at], it.ty)));
            let system = system.into_iter().zip([
                Expr::slot(row_id, Type::INT8),
                Expr::constant(member.oid, Type::OID),
            ]);
            members.push(
                self.scan(member, &stored, row_id)
                    .filter(policies)
                    .project(columns.chain(system).collect()),
            );
        }
        Ok(Plan::Append(members))
    }

    /// An UPDATE or DELETE that reaches heirs is one for each table, which `bind` gives under `ONLY`.
    pub(super) fn family_write(
        &mut self,
        target: &ast::TableRef,
        event: TriggerEvent,
        bind: impl Fn(&mut Self) -> Result<BoundQuery>,
    ) -> Result<Option<BoundQuery>> {
        let table = self.find_relation(&target.name)?;
        let heirs = self.heirs_of(&table, target.only);
        if heirs.is_empty() {
            return Ok(None);
        }
        // An heir's statement triggers must not fire, and the table's must see the heirs' rows.
        let is_special = |member: &Relation| {
            let mut triggers = member
                .triggers
                .iter()
                .filter(|it| it.events.contains(&event));
            !member.rules.is_empty()
                || triggers.any(|it| {
                    it.old_table.is_some()
                        || it.new_table.is_some()
                        || (!it.for_each_row && member.oid != table.oid)
                })
        };
        if is_special(&table) || heirs.iter().any(|it| is_special(it)) {
            return Err(unsupported("with these triggers or rules, writing to"));
        }
        let mut parts = vec![bind(self)?];
        let checked = self.accesses.len();
        for heir in heirs {
            self.lock_relation(heir.oid, ast::LockMode::RowExclusive);
            self.heir = Some(heir);
            parts.push(bind(self)?);
            self.accesses.truncate(checked);
        }
        let (mut columns, order) = (parts[0].columns.clone(), self.new_slot());
        let slots = self.new_slots(columns.len());
        let plans = parts.into_iter().map(|part| {
            let outputs = slots
                .iter()
                .copied()
                .zip(part.columns.into_iter().map(|it| it.expr));
            part.plan.project(
                outputs
                    .chain([(order, Expr::constant(0, Type::INT4))])
                    .collect(),
            )
        });
        // The sort sees to it that every part runs, however few rows are wanted.
        let plan = Plan::Append(plans.collect()).sort(vec![SortKey {
            slot: order,
            direction: Default::default(),
        }]);
        for (column, slot) in columns.iter_mut().zip(slots) {
            column.expr = column.expr.like(Op::Slot(slot), Vec::new());
        }
        Ok(Some(BoundQuery { plan, columns }))
    }
}
