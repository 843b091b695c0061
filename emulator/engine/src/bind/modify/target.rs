//! What INSERT, UPDATE, DELETE and MERGE write to: a table, or the table under a simple view.

use std::sync::Arc;

use emulator_syntax::ast::{self, Distinct, FromItem, LockMode, QueryBody};
use emulator_types::{Result, Type, error};

use crate::bind::policy::Part;
use crate::bind::query::BoundQuery;
use crate::bind::scope::{Clause, Item, ItemColumn, Level};
use crate::bind::{Binder, Context, Purpose};
use crate::catalog::{
    CheckOption, Definition, Oid, PolicyCommand, Privileges, Relation, RelationKind, TriggerEvent,
    TriggerTiming,
};
use crate::plan::{self, Expr, Modify, Plan, Recheck, RowCheck, Rule, Slot};

/// One row of a target, as the statement names it and as it is stored.
pub struct TargetRow {
    /// A table, or a view with INSTEAD OF triggers.
    pub table: Arc<Relation>,
    /// By position in `table`.
    pub slots: Vec<Slot>,
    /// Whose policies apply to `table`.
    pub role: Oid,
    /// The relation that the statement names.
    pub item: Item,
    /// For each column of `item`, its position in `table`, unless a view computes it.
    pub stored: Vec<Option<usize>>,
    /// By position in `table`, the default of the outermost view on the way that has one.
    pub view_defaults: Vec<Option<Definition>>,
    /// A column that a view on the way computes and has a default for, and that view.
    pub unwritable_default: Option<(String, String)>,
    /// Of each relation on the way, starting from `table`, with its `stored`.
    accesses: Vec<(usize, Vec<Option<usize>>)>,
    /// If `table` is an heir of the one that is named: that one, and by its positions the slots.
    parent: Option<(Arc<Relation>, Vec<Slot>)>,
    /// The WHERE of each view on the way, with the view's name, and whether it is checked.
    conditions: Vec<(Expr, String, bool)>,
}

/// A target's row before and after the write.
pub struct Target {
    pub old: TargetRow,
    pub new: TargetRow,
    pub row_id: Slot,
    conflicted: Slot,
    written_id: Slot,
}

impl Target {
    /// Fails if the statement has RETURNING, which a rule that does nothing cannot give.
    pub fn require_no_rule(
        &self,
        event: TriggerEvent,
        returning: &[ast::SelectItem],
    ) -> Result<()> {
        let table = &self.old.table;
        if returning.is_empty()
            || !table
                .rules
                .iter()
                .any(|rule| rule.event == event && rule.firing.fires(false))
        {
            return Ok(());
        }
        let keyword = event.keyword();
        Err(error!(
            FEATURE_NOT_SUPPORTED,
            "cannot perform {keyword} RETURNING on relation \"{}\"", table.name
        )
        .with_hint(format!(
            "You need an unconditional ON {keyword} DO INSTEAD rule with a RETURNING clause."
        )))
    }
}

impl TargetRow {
    pub fn named(&self) -> &Relation {
        self.item
            .relation
            .as_ref()
            .filter(|_| self.parent.is_none())
            .unwrap_or(&self.table)
    }

    /// The table whose policies apply, and its row.
    fn policed(&self) -> (&Arc<Relation>, &[Slot]) {
        match &self.parent {
            Some((table, slots)) => (table, slots),
            None => (&self.table, &self.slots),
        }
    }

    /// The value of the stored column at a position.
    pub fn value(&self, position: usize) -> Expr {
        let column = &self.table.columns[position];
        Expr::slot(self.slots[position], column.ty).with_typmod(column.typmod)
    }
}

fn verb(event: TriggerEvent) -> (&'static str, &'static str) {
    match event {
        TriggerEvent::Insert => ("insert into", "inserting into"),
        TriggerEvent::Update => ("update", "updating"),
        _ => ("delete from", "deleting from"),
    }
}

/// The one SELECT and the one table of a view that can be written through.
fn simple_view(query: &ast::Query) -> Result<(&ast::Select, &ast::TableRef), &'static str> {
    const NOT_ONE_TABLE: &str = "that do not select from a single table or view";
    match &query.body {
        QueryBody::SetOperation { .. } => Err("containing UNION, INTERSECT, or EXCEPT"),
        QueryBody::Values(_) => Err(NOT_ONE_TABLE),
        QueryBody::Select(select) => match &select.from[..] {
            _ if select.distinct != Distinct::No => Err("containing DISTINCT"),
            _ if !select.group_by.is_empty() => Err("containing GROUP BY"),
            _ if select.having.is_some() => Err("containing HAVING"),
            _ if query.with.is_some() => Err("containing WITH"),
            _ if query.limit.is_some() || query.offset.is_some() => {
                Err("containing LIMIT or OFFSET")
            }
            [FromItem::Table(table)] => Ok((select, table)),
            _ => Err(NOT_ONE_TABLE),
        },
    }
}

/// By position, which of a relation's columns can be written with no INSTEAD OF trigger.
pub fn writable_columns(session: &dyn Context, oid: Oid) -> Vec<bool> {
    let Some(relation) = session.catalog().relation(oid) else {
        return Vec::new();
    };
    if relation.kind != RelationKind::View {
        return vec![relation.kind == RelationKind::Table; relation.columns.len()];
    }
    let writable = |row: TargetRow| {
        row.stored
            .iter()
            .map(|it| it.is_some() && row.table.has_rows())
            .collect()
    };
    under_view(session, relation).map_or_else(|_| vec![false; relation.columns.len()], writable)
}

fn under_view(session: &dyn Context, view: &Arc<Relation>) -> Result<TargetRow> {
    let mut binder = Binder::new(session, Purpose::Define, Default::default());
    let access = binder.new_access(view);
    binder.view_row(view, &[TriggerEvent::Update], None, access)
}

/// Whether rows can be deleted from a relation with no INSTEAD OF trigger.
pub fn is_deletable(session: &dyn Context, relation: &Arc<Relation>) -> bool {
    match relation.kind {
        RelationKind::View => under_view(session, relation).is_ok_and(|row| row.table.has_rows()),
        kind => kind == RelationKind::Table,
    }
}

/// Fails for a view whose own query cannot be written through, and so checked.
pub fn require_checkable(session: &dyn Context, view: &Arc<Relation>) -> Result<()> {
    match under_view(session, view) {
        Err(error) if error.message == format!("cannot update view \"{}\"", view.name) => {
            let message = "WITH CHECK OPTION is supported only on automatically updatable views";
            Err(error!(FEATURE_NOT_SUPPORTED, "{message}"))
        }
        _ => Ok(()),
    }
}

fn has_instead_trigger(view: &Relation, event: TriggerEvent) -> bool {
    (view.triggers.iter())
        .any(|it| it.timing == TriggerTiming::InsteadOf && it.events.contains(&event))
}

impl Binder<'_> {
    pub fn target(&mut self, table: &ast::TableRef, event: TriggerEvent) -> Result<Target> {
        self.program.writes.get_or_insert(event.keyword());
        self.target_of(table, &[event])
    }

    /// As [`Self::target`], for the several kinds of write of a MERGE.
    pub fn target_of(&mut self, table: &ast::TableRef, events: &[TriggerEvent]) -> Result<Target> {
        let heir = self.heir.take();
        let (row_id, conflicted) = (self.new_slot(), self.new_slot());
        let mut old = self.target_row(table, events, Some(row_id))?;
        let mut new = self.target_row(table, events, None)?;
        if let Some(heir) = heir {
            for row in [&mut old, &mut new] {
                let slots = self.heir_slots(&row.table, &row.slots, &heir);
                let (table, named) = (
                    std::mem::replace(&mut row.table, heir.clone()),
                    std::mem::replace(&mut row.slots, slots),
                );
                row.stored = table
                    .live_columns()
                    .map(|(_, it)| heir.column_position(&it.name))
                    .collect();
                let default =
                    |name: &str| table.columns[table.column_position(name)?].default.clone();
                row.view_defaults = heir.columns.iter().map(|it| default(&it.name)).collect();
                row.parent = Some((table, named));
            }
        }
        old.item.system = self.system_columns(old.named(), &old.slots, Some(row_id), None)?;
        new.item.system = self.system_columns(new.named(), &new.slots, None, Some(conflicted))?;
        let written_id = self.new_slot();
        if new.named().has_rows() {
            new.item.system.push(crate::bind::scope::ItemColumn::new(
                crate::bind::XMIN,
                Expr::slot(written_id, Type::INT8),
            ));
        }
        Ok(Target {
            old,
            new,
            row_id,
            conflicted,
            written_id,
        })
    }

    /// `row_id` is what a view on the way shows as `ctid`.
    pub fn target_row(
        &mut self,
        table: &ast::TableRef,
        events: &[TriggerEvent],
        row_id: Option<Slot>,
    ) -> Result<TargetRow> {
        let relation = self.find_relation(&table.name)?;
        self.lock_relation(relation.oid, LockMode::RowExclusive);
        if events != [TriggerEvent::Insert] && !self.heirs_of(&relation, table.only).is_empty() {
            return Err(crate::bind::inheritance::unsupported(
                "through a view, writing to",
            ));
        }
        let access = self.new_access(&relation);

        let (noun, name) = (relation.kind.noun(), &relation.name);
        let mut row = match relation.kind {
            RelationKind::View if !events.iter().all(|it| has_instead_trigger(&relation, *it)) => {
                let row = self.view_row(&relation, events, row_id, access)?;
                if events.iter().any(|it| has_instead_trigger(&relation, *it)) {
                    return Err(error!(FEATURE_NOT_SUPPORTED, "cannot merge into view \"{name}\"")
   .with_detail("MERGE is not supported for views with INSTEAD OF triggers for some actions but not all."));
                }
                row
            }
            RelationKind::Table | RelationKind::View => {
                let slots = self.new_slots(relation.columns.len());
                TargetRow {
                    item: self.relation_item(&relation, &slots, Some(access)),
                    stored: relation
                        .live_columns()
                        .map(|(position, _)| Some(position))
                        .collect(),
                    view_defaults: vec![None; slots.len()],
                    table: relation,
                    slots,
                    role: self.scope.role,
                    accesses: Vec::new(),
                    parent: None,
                    unwritable_default: None,
                    conditions: Vec::new(),
                }
            }
            RelationKind::System => {
                return Err(error!(
                    INSUFFICIENT_PRIVILEGE,
                    "permission denied for table {name}"
                ));
            }
            _ => return Err(error!(WRONG_OBJECT_TYPE, "cannot change {noun} \"{name}\"")),
        };
        row.accesses.push((access, row.stored.clone()));
        row.item.name = Some(table.name.name.clone());
        row.item = row.item.aliased(table.alias.as_ref())?;
        Ok(row)
    }

    fn view_row(
        &mut self,
        view: &Arc<Relation>,
        events: &[TriggerEvent],
        row_id: Option<Slot>,
        access: usize,
    ) -> Result<TargetRow> {
        let refusal = |reason: &str| {
            let lacking = events.iter().find(|it| !has_instead_trigger(view, **it));
            let event = lacking.copied().unwrap_or(TriggerEvent::Update);
            let ((verb, doing), keyword) = (verb(event), event.keyword());
            error!(OBJECT_NOT_IN_PREREQUISITE_STATE, "cannot {verb} view \"{}\"", view.name)
                .with_detail(format!("Views {reason} are not automatically updatable."))
                .with_hint(format!(
                    "To enable {doing} the view, provide an INSTEAD OF {keyword} trigger or an unconditional ON {keyword} DO INSTEAD rule."
                ))
        };
        let (mut row, outputs, filter) = self.in_view(view, |binder, query| {
            let (select, table) = simple_view(query).map_err(refusal)?;
            let mut row = binder.target_row(table, events, row_id)?;
            row.item.system = binder.system_columns(row.named(), &row.slots, row_id, None)?;
            if row_id.is_none() && row.named().has_rows() {
                row.item
                    .system
                    .push(ItemColumn::new("ctid", Expr::null(Type::INT8)));
            }
            let level = Level {
                items: vec![row.item.clone()],
                ..Level::default()
            };
            let bind = |it: &mut Self| {
                Ok((
                    it.outputs(&select.items)?,
                    it.where_clause(select.filter.as_ref())?,
                ))
            };
            let ((outputs, filter), level) = binder.in_level(level, bind)?;
            let gathered = [
                (
                    level.aggregates.is_empty(),
                    "that return aggregate functions",
                ),
                (level.windows.is_empty(), "that return window functions"),
                (
                    level.set_calls.is_empty(),
                    "that return set-returning functions",
                ),
            ];
            match gathered.iter().find(|(is_empty, _)| !is_empty) {
                Some((_, reason)) => Err(refusal(reason)),
                None => Ok((row, outputs, filter)),
            }
        })?;
        let option = view.check_option();
        row.conditions
            .iter_mut()
            .for_each(|it| it.2 |= option == Some(CheckOption::Cascaded));
        row.conditions.extend(
            filter
                .into_iter()
                .map(|it| (it, view.name.clone(), option.is_some())),
        );
        row.item = self.relation_item(view, &vec![0; outputs.len()], Some(access));
        row.stored.clear();
        let columns = row.item.columns.iter_mut().zip(&view.columns);
        for ((column, declared), output) in columns.zip(outputs) {
            column.expr = self.typed(output.expr)?;
            let position = row
                .slots
                .iter()
                .position(|slot| column.expr.as_slot() == Some(*slot));
            if let Some((position, default)) = position.zip(declared.default.as_ref()) {
                row.view_defaults[position] = Some(default.clone());
            }
            if position.is_none() && declared.default.is_some() {
                row.unwritable_default = Some((declared.name.clone(), view.name.clone()));
            }
            row.stored.push(position);
        }
        Ok(row)
    }

    /// Notes a privilege on the named relation's columns, given by their place in its item.
    pub fn require_on_target(&mut self, row: &TargetRow, privilege: Privileges, columns: &[usize]) {
        let named = columns
            .iter()
            .filter_map(|at| row.item.columns[*at].origin)
            .map(|it| it.position);
        let stored = columns.iter().filter_map(|at| row.stored[*at]);
        for (depth, (access, own)) in row.accesses.iter().enumerate() {
            let access = &mut self.accesses[*access];
            if depth + 1 == row.accesses.len() {
                access.require(privilege, named.clone());
            } else if depth == 0 {
                access.require(privilege, stored.clone());
            } else {
                access.require(
                    privilege,
                    stored
                        .clone()
                        .filter_map(|at| own.iter().position(|it| *it == Some(at))),
                );
            }
        }
    }

    /// Whether the statement reads the target's columns, so that SELECT policies apply too.
    pub fn reads_target(&self, target: &Target) -> bool {
        [&target.old, &target.new]
            .iter()
            .any(|row| self.accesses[row.accesses[0].0].reads())
    }

    /// The rows that the commands may see. Bind every clause that reads the target first.
    pub fn target_scan(&mut self, target: &Target, commands: &[PolicyCommand]) -> Result<Plan> {
        let TargetRow {
            table,
            slots,
            role,
            conditions,
            ..
        } = &target.old;
        let plan = if table.kind == RelationKind::View && self.purpose != Purpose::Define {
            let BoundQuery { plan, columns } = self.view_query(table, None)?;
            let outputs = slots
                .iter()
                .copied()
                .zip(columns.into_iter().map(|column| column.expr));
            plan.project(
                outputs
                    .chain([(target.row_id, Expr::constant(0, Type::INT8))])
                    .collect(),
            )
        } else {
            self.scan(table, slots, target.row_id)
                .filter(self.row_filters(
                    target.old.policed().0,
                    target.old.policed().1,
                    *role,
                    commands,
                )?)
        };
        Ok(plan.filter(conditions.iter().map(|it| it.0.clone()).collect()))
    }

    /// `command`, and SELECT too if the statement reads the target.
    pub fn commands(&self, target: &Target, command: PolicyCommand) -> Vec<PolicyCommand> {
        [command]
            .into_iter()
            .chain(self.reads_target(target).then_some(PolicyCommand::Select))
            .collect()
    }

    /// What the row as it is must satisfy, where it cannot just be filtered out.
    pub fn old_row_checks(
        &mut self,
        target: &Target,
        commands: &[PolicyCommand],
    ) -> Result<Vec<RowCheck>> {
        let TargetRow {
            table, slots, role, ..
        } = &target.old;
        let each = commands
            .iter()
            .map(|command| self.row_checks(table, slots, *role, *command, Part::Using));
        Ok(each.collect::<Result<Vec<_>>>()?.concat())
    }

    /// What the written row must satisfy.
    pub fn new_row_checks(
        &mut self,
        target: &Target,
        command: PolicyCommand,
    ) -> Result<Vec<RowCheck>> {
        self.written_row_checks(target, command, self.reads_target(target))
    }

    /// As [`Self::new_row_checks`]. If it `is_read`, the SELECT policies apply to it too.
    pub fn written_row_checks(
        &mut self,
        target: &Target,
        command: PolicyCommand,
        is_read: bool,
    ) -> Result<Vec<RowCheck>> {
        let TargetRow {
            role, conditions, ..
        } = &target.new;
        let (table, slots) = target.new.policed();
        let mut checks = self.row_checks(table, slots, *role, command, Part::WithCheck)?;
        if is_read {
            checks.extend(self.row_checks(
                table,
                slots,
                *role,
                PolicyCommand::Select,
                Part::Using,
            )?);
        }
        let checked = conditions.iter().filter(|(_, _, is_checked)| *is_checked);
        checks.extend(checked.map(|(it, view, _)| RowCheck {
            condition: it.clone(),
            rule: Rule::View(view.clone()),
        }));
        Ok(checks)
    }

    /// RETURNING, over the written row and the statement's other items.
    pub fn returning(
        &mut self,
        items: Vec<Item>,
        written: &[ast::SelectItem],
        merge_action: Option<Slot>,
    ) -> Result<BoundQuery> {
        let level = Level {
            items,
            clause: Clause::Plain("RETURNING"),
            merge_action,
            ..Level::default()
        };
        let mut columns = self.in_level(level, |binder| binder.outputs(written))?.0;
        let mut outputs = Vec::new();
        for column in &mut columns {
            let expr = self.typed(column.expr.clone())?;
            column.expr = self.in_slot(expr, 0, &mut outputs).1;
        }
        Ok(BoundQuery {
            plan: Plan::Unit.project(outputs),
            columns,
        })
    }
}

impl Target {
    /// Puts the write under the RETURNING that [`Binder::returning`] made.
    pub fn write(
        self,
        (source, recheck): (Plan, Recheck),
        clauses: Vec<plan::Clause>,
        merge_action: Option<Slot>,
        counted: bool,
        mut returning: BoundQuery,
    ) -> BoundQuery {
        let modify = Plan::Modify(Box::new(Modify {
            relation: self.old.table,
            source,
            recheck,
            row_id: self.row_id,
            conflicted: self.conflicted,
            written_id: self.written_id,
            old: self.old.slots,
            new: self.new.slots,
            clauses,
            merge_action,
            counted,
        }));
        match &mut returning.plan {
            Plan::Project { input, .. } => **input = modify,
            plan => *plan = modify,
        }
        returning
    }
}
