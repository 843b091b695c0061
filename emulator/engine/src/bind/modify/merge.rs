//! MERGE.

use emulator_syntax::ast::{self, MergeAction, MergeMatch};
use emulator_types::{Result, Type, bail, error};

use super::target::Target;
use crate::bind::Binder;
use crate::bind::query::BoundQuery;
use crate::bind::scope::{Clause, Item, Level};
use crate::catalog::{PolicyCommand, Privileges, TriggerEvent};
use crate::plan::{self, Action, Expr, Insert, JoinKind, Op, Plan, Recheck, RecheckStep};

impl Binder<'_> {
    pub fn merge(&mut self, merge: &ast::Merge, counted: bool) -> Result<BoundQuery> {
        self.program.writes.get_or_insert("MERGE");
        let events = merge
            .clauses
            .iter()
            .filter_map(|clause| match clause.action {
                MergeAction::Nothing => None,
                MergeAction::Update(_) => Some(TriggerEvent::Update),
                MergeAction::Delete => Some(TriggerEvent::Delete),
                MergeAction::Insert { .. } => Some(TriggerEvent::Insert),
            });
        let target = self.target_of(&merge.table, &Vec::from_iter(events))?;
        if (target.old.table.rules.iter()).any(|rule| rule.firing.fires(false)) {
            let error = error!(
                FEATURE_NOT_SUPPORTED,
                "cannot execute MERGE on relation \"{}\"", target.old.table.name
            );
            return Err(error.with_detail("MERGE is not supported for relations with rules."));
        }
        let (source, level) =
            self.in_level(Level::default(), |binder| binder.source_item(&merge.source))?;
        let (sources, own) = (level.items, vec![target.old.item.clone()]);
        if let Some(name) = own[0]
            .name
            .as_ref()
            .filter(|_| sources.iter().any(|it| it.name == own[0].name))
        {
            bail!(DUPLICATE_ALIAS, "name \"{name}\" specified more than once");
        }
        let both = [sources.clone(), own.clone()].concat();
        let on = self.over(both.clone(), Clause::Plain("JOIN conditions"), |it| {
            it.condition("JOIN/ON", &merge.on)
        })?;
        let has_source = self.new_slot();
        let is_null = |slot, negated| {
            Expr::predicate(Op::IsNull { negated }, vec![Expr::slot(slot, Type::INT8)])
        };
        let mut clauses = Vec::new();
        for clause in &merge.clauses {
            let earlier = &merge.clauses[..clauses.len()];
            if earlier
                .iter()
                .any(|it| it.when == clause.when && it.condition.is_none())
            {
                bail!(
                    SYNTAX_ERROR,
                    "unreachable WHEN clause specified after unconditional WHEN clause"
                );
            }
            let (items, with_target, with_source) = match clause.when {
                MergeMatch::Matched => (&both, true, true),
                MergeMatch::NotMatchedBySource => (&own, true, false),
                MergeMatch::NotMatchedByTarget => (&sources, false, true),
            };
            let when = vec![
                is_null(target.row_id, with_target),
                is_null(has_source, with_source),
            ];
            clauses.push(self.merge_clause(&target, clause, items.clone(), when)?);
        }
        let action = Some(self.new_slot());
        let returning = self.returning(
            [sources, vec![target.new.item.clone()]].concat(),
            &merge.returning,
            action,
        )?;
        clauses.iter_mut().try_for_each(|clause| {
            self.secure_action(&target, &mut clause.action, !merge.returning.is_empty())
        })?;
        let is_full = merge
            .clauses
            .iter()
            .any(|clause| clause.when == MergeMatch::NotMatchedBySource);
        let source = source.project(vec![(has_source, Expr::constant(1, Type::INT8))]);
        let mut rows = self.target_scan(&target, &[PolicyCommand::Select])?;
        // A newer version that no longer joins leaves its source row unmatched.
        let mut recheck = Recheck::of(&mut rows, &[target.row_id]);
        let joins = Expr::junction(Op::Or, vec![is_null(has_source, false), on.clone()]);
        let slots = [&target.old.slots[..], &[target.row_id]].concat();
        recheck.0.push(RecheckStep::Match(vec![joins], slots));
        let source = source.join(
            if is_full {
                JoinKind::Full
            } else {
                JoinKind::Left
            },
            rows,
            vec![on],
        );
        Ok(target.write((source, recheck), clauses, action, counted, returning))
    }

    fn merge_clause(
        &mut self,
        target: &Target,
        clause: &ast::MergeClause,
        items: Vec<Item>,
        mut when: Vec<Expr>,
    ) -> Result<plan::Clause> {
        self.over(items, Clause::Plain("MERGE WHEN conditions"), |binder| {
            when.extend(
                clause
                    .condition
                    .as_ref()
                    .map(|it| binder.condition("WHEN", it))
                    .transpose()?,
            );
            let action = match &clause.action {
                MergeAction::Nothing => {
                    binder.require_on_target(&target.old, Privileges::SELECT, &[]);
                    Action::Nothing
                }
                MergeAction::Update(assignments) => {
                    Action::Update(binder.assignments(&target.old, assignments)?)
                }
                MergeAction::Delete => {
                    binder.require_on_target(&target.old, Privileges::DELETE, &[]);
                    Action::Delete(Vec::new())
                }
                MergeAction::Insert {
                    columns,
                    overriding,
                    values,
                } => {
                    let cells = binder.cells(values.as_deref().unwrap_or_default())?;
                    let (_, values) = binder.inserted_values(
                        &target.new,
                        columns,
                        *overriding,
                        Plan::Unit,
                        vec![cells],
                    )?;
                    Action::Insert(Insert {
                        values,
                        checks: Vec::new(),
                        conflict: None,
                    })
                }
            };
            Ok(plan::Clause {
                condition: Some(Expr::junction(Op::And, when)),
                action,
            })
        })
    }

    /// A row that a policy keeps from the action is an error here, and is not skipped.
    fn secure_action(&mut self, target: &Target, action: &mut Action, returns: bool) -> Result<()> {
        match action {
            Action::Insert(insert) => {
                let is_read = returns && self.reads_target(target);
                insert.checks = self.written_row_checks(target, PolicyCommand::Insert, is_read)?;
            }
            Action::Update(update) => {
                update.guards = self.old_row_checks(target, &[PolicyCommand::Update])?;
                update.checks = self.new_row_checks(target, PolicyCommand::Update)?;
            }
            Action::Delete(guards) => {
                *guards = self.old_row_checks(target, &[PolicyCommand::Delete])?
            }
            Action::Nothing => {}
        }
        Ok(())
    }
}
