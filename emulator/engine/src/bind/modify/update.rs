//! UPDATE and DELETE.

use emulator_syntax::ast;
use emulator_types::Result;

use super::target::Target;
use crate::bind::Binder;
use crate::bind::query::BoundQuery;
use crate::bind::scope::Level;
use crate::catalog::{PolicyCommand, Privileges, TriggerEvent};
use crate::plan::{Action, Clause, Expr, JoinKind, Plan, Recheck};

/// The clauses that choose the rows.
struct Selection {
    others: Option<Plan>,
    filter: Vec<Expr>,
    returning: BoundQuery,
}

fn require_no_cursor(filter: Option<&ast::Expr>) -> Result<()> {
    match filter.map(|it| &it.kind) {
        Some(ast::ExprKind::CurrentOf(_)) => {
            Err(crate::bind::inheritance::unsupported("WHERE CURRENT OF on"))
        }
        _ => Ok(()),
    }
}

impl Binder<'_> {
    pub fn update(&mut self, update: &ast::Update, counted: bool) -> Result<BoundQuery> {
        let alone = |binder: &mut Self| {
            require_no_cursor(update.filter.as_ref())?;
            let mut update = update.clone();
            update.table.only = true;
            binder.update(&update, counted)
        };
        if let Some(bound) = self.family_write(&update.table, TriggerEvent::Update, alone)? {
            return Ok(bound);
        }
        let target = self.target(&update.table, TriggerEvent::Update)?;
        target.require_no_rule(TriggerEvent::Update, &update.returning)?;
        let assign = |binder: &mut Self| binder.assignments(&target.old, &update.assignments);
        let (selection, mut set) = self.selection(
            &target,
            &update.from,
            update.filter.as_ref(),
            &update.returning,
            assign,
        )?;
        set.checks = self.new_row_checks(&target, PolicyCommand::Update)?;
        self.write_selected(
            target,
            PolicyCommand::Update,
            selection,
            Action::Update(set),
            counted,
        )
    }

    pub fn delete(&mut self, delete: &ast::Delete, counted: bool) -> Result<BoundQuery> {
        let alone = |binder: &mut Self| {
            require_no_cursor(delete.filter.as_ref())?;
            let mut delete = delete.clone();
            delete.table.only = true;
            binder.delete(&delete, counted)
        };
        if let Some(bound) = self.family_write(&delete.table, TriggerEvent::Delete, alone)? {
            return Ok(bound);
        }
        let target = self.target(&delete.table, TriggerEvent::Delete)?;
        target.require_no_rule(TriggerEvent::Delete, &delete.returning)?;
        self.require_on_target(&target.old, Privileges::DELETE, &[]);
        let (selection, ()) = self.selection(
            &target,
            &delete.using,
            delete.filter.as_ref(),
            &delete.returning,
            |_| Ok(()),
        )?;
        self.write_selected(
            target,
            PolicyCommand::Delete,
            selection,
            Action::Delete(Vec::new()),
            counted,
        )
    }

    fn selection<T>(
        &mut self,
        target: &Target,
        from: &[ast::FromItem],
        filter: Option<&ast::Expr>,
        returning: &[ast::SelectItem],
        rest: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(Selection, T)> {
        // The other items may not read the target, so it joins them afterwards.
        let level = Level {
            hidden: vec![target.old.item.clone()],
            ..Level::default()
        };
        let ((others, filter, rest), mut level) = self.in_level(level, |binder| {
            let others = (!from.is_empty())
                .then(|| binder.join_items(Plan::Unit, from))
                .transpose()?;
            binder.add_item(target.old.item.clone())?;
            let filter = match filter.map(|it| &it.kind) {
                Some(ast::ExprKind::CurrentOf(cursor)) => binder.current_of(target, cursor)?,
                _ => binder.where_clause(filter)?,
            };
            Ok((others, filter, rest(binder)?))
        })?;
        level.items.pop();
        level.items.insert(0, target.new.item.clone());
        let returning = self.returning(level.items, returning, None)?;
        Ok((
            Selection {
                others,
                filter,
                returning,
            },
            rest,
        ))
    }

    fn write_selected(
        &mut self,
        target: Target,
        command: PolicyCommand,
        selection: Selection,
        action: Action,
        counted: bool,
    ) -> Result<BoundQuery> {
        if selection.filter.is_empty() {
            self.program.unrestricted = Some(command.keyword());
        }
        let mut source = self.target_scan(&target, &self.commands(&target, command))?;
        if let Some(others) = selection.others {
            source = source.join(JoinKind::Inner, others, Vec::new());
        }
        let clauses = vec![Clause {
            condition: None,
            action,
        }];
        let mut source = source.filter(selection.filter);
        let recheck = Recheck::of(&mut source, &[target.row_id]);
        Ok(target.write(
            (source, recheck),
            clauses,
            None,
            counted,
            selection.returning,
        ))
    }
}
