//! `ALTER TABLE` on a table with parents or children: what it may not do, and what goes down to them.

use std::sync::Arc;

use emulator_syntax::ast::{
    self, AlterTable, ColumnChange, ObjectKind, QualifiedName, TableAction,
};
use emulator_types::{Result, bail, error};

use super::{
    inherited, is_same_check, name_of, note, parent_for, pass_check, require_mergeable, unsupported,
};
use crate::catalog::{Oid, Relation, RelationKind};
use crate::ddl::object::{permission, resolve};
use crate::ddl::table::{alter_table, column};
use crate::ddl::{Editor, current, edit, locks};

fn is_related(session: &dyn Editor, table: &Relation) -> bool {
    !table.inheritance().parents.is_empty() || !session.catalog().children(table).is_empty()
}

/// Runs any `ALTER TABLE`.
pub fn run(session: &mut dyn Editor, statement: &AlterTable) -> Result<()> {
    for action in &statement.actions {
        if let TableAction::AttachPartition { table, .. } = action
            && let Ok(table) = resolve::relation(session, table)
            && is_related(session, &table)
        {
            let role = if table.inheritance().parents.is_empty() {
                "parent"
            } else {
                "child"
            };
            bail!(
                WRONG_OBJECT_TYPE,
                "cannot attach inheritance {role} as partition"
            );
        }
    }
    let links = statement
        .actions
        .iter()
        .any(|it| matches!(it, TableAction::Inherit(_) | TableAction::NoInherit(_)));
    let found = resolve::relation(session, &statement.name).ok();
    let found =
        found.filter(|it| statement.kind == ObjectKind::Table && it.kind == RelationKind::Table);
    let Some(table) = found.filter(|it| links || is_related(session, it)) else {
        return alter_table::alter(session, statement);
    };
    permission::require_relation_owner(session, &table)?;
    // Postgres runs the actions in passes, by their kind.
    let kind = |action: &TableAction| match action {
        TableAction::AlterColumn { change, .. } => (
            std::mem::discriminant(action),
            Some(std::mem::discriminant(change)),
        ),
        _ => (std::mem::discriminant(action), None),
    };
    let is_retyping = |it: &TableAction| {
        matches!(
            it,
            TableAction::AlterColumn {
                change: ColumnChange::SetType { .. },
                ..
            }
        )
    };
    if statement
        .actions
        .windows(2)
        .any(|it| kind(&it[0]) != kind(&it[1]) || is_retyping(&it[0]))
    {
        return Err(unsupported("this mix of actions in one ALTER TABLE"));
    }
    for action in &statement.actions {
        let table = current(session, table.oid)?;
        require_own(session, &table, action)?;
        match action {
            TableAction::Inherit(parent) => link(session, &table, parent)?,
            TableAction::NoInherit(parent) => unlink(session, &table, parent)?,
            _ => apply(session, &table, action, statement.only)?,
        }
    }
    Ok(())
}

/// Fails for a change to what a table has from a parent.
fn require_own(session: &dyn Editor, table: &Relation, action: &TableAction) -> Result<()> {
    let catalog = session.catalog();
    match action {
        TableAction::DropColumn { name, .. } if catalog.column_sources(table, name) > 0 => bail!(
            INVALID_TABLE_DEFINITION,
            "cannot drop inherited column \"{name}\""
        ),
        TableAction::AlterColumn {
            name,
            change: ColumnChange::SetType { .. },
        } if catalog.column_sources(table, name) > 0 => {
            bail!(
                INVALID_TABLE_DEFINITION,
                "cannot alter inherited column \"{name}\""
            )
        }
        TableAction::DropConstraint { name, .. } if catalog.check_sources(table, name) > 0 => {
            bail!(
                INVALID_TABLE_DEFINITION,
                "cannot drop inherited constraint \"{name}\" of relation \"{}\"",
                table.name
            )
        }
        _ => Ok(()),
    }
}

/// Runs an action on one table alone.
fn apply_alone(session: &mut dyn Editor, table: &Relation, action: &TableAction) -> Result<()> {
    let name = name_of(session, table);
    locks::lock_named(session, &name, locks::mode_of(action))?;
    let statement = AlterTable {
        kind: ObjectKind::Table,
        name,
        if_exists: false,
        only: true,
        actions: vec![action.clone()],
    };
    alter_table::alter(session, &statement)
}

/// Fails where the children must follow, and may not or cannot.
fn require_may_descend(
    session: &dyn Editor,
    table: &Relation,
    action: &TableAction,
    only: bool,
) -> Result<()> {
    use ast::ConstraintKind as K;
    match action {
        TableAction::AddColumn { column, .. } if table.column_position(&column.name).is_some() => {}
        TableAction::AddColumn { .. } if only => bail!(
            INVALID_TABLE_DEFINITION,
            "column must be added to child tables too"
        ),
        TableAction::AddColumn { column, .. }
            if column
                .constraints
                .iter()
                .any(|it| matches!(it.kind, K::Identity(_))) =>
        {
            bail!(
                INVALID_TABLE_DEFINITION,
                "cannot recursively add identity column to table that has child tables"
            )
        }
        TableAction::AddColumn { column, .. }
            if column
                .constraints
                .iter()
                .any(|it| matches!(it.kind, K::Generated(_))) =>
        {
            return Err(unsupported("a generated column"));
        }
        TableAction::AddConstraint(it)
            if only
                && matches!(
                    it.kind,
                    K::Check {
                        no_inherit: false,
                        ..
                    }
                ) =>
        {
            bail!(
                INVALID_TABLE_DEFINITION,
                "constraint must be added to child tables too"
            )
        }
        TableAction::ValidateConstraint(name)
            if only
                && table
                    .inheritable_check(name)
                    .is_some_and(|it| !it.validated) =>
        {
            bail!(
                INVALID_TABLE_DEFINITION,
                "constraint must be validated on child tables too"
            )
        }
        TableAction::AlterColumn {
            name,
            change: ColumnChange::SetType { .. },
        } if table.column_position(name).is_some() => {
            if only {
                bail!(
                    INVALID_TABLE_DEFINITION,
                    "type of inherited column \"{name}\" must be changed in child tables too"
                );
            }
            require_one_source(session, table, name)?;
        }
        _ => {}
    }
    Ok(())
}

fn require_one_source(session: &dyn Editor, table: &Relation, column: &str) -> Result<()> {
    let catalog = session.catalog();
    match catalog
        .heirs(table)
        .iter()
        .any(|it| catalog.column_sources(it, column) > 1)
    {
        true => Err(unsupported("changing a column that has several parents")),
        false => Ok(()),
    }
}

/// Runs an action on a table, and as far as it goes on the heirs.
fn apply(
    session: &mut dyn Editor,
    table: &Arc<Relation>,
    action: &TableAction,
    only: bool,
) -> Result<()> {
    let heirs = session.catalog().heirs(table);
    if !heirs.is_empty() {
        require_may_descend(session, table, action, only)?;
    }
    apply_alone(session, table, action)?;
    let is_repeated = match action {
        TableAction::AddColumn { .. } | TableAction::AddConstraint(_) if !only => {
            return pass_additions(session, table);
        }
        TableAction::DropColumn { .. } | TableAction::DropConstraint { .. } => {
            return pass_removal(session, table, action, only);
        }
        TableAction::AlterColumn {
            change: ColumnChange::Tune(_),
            ..
        } if !only && !heirs.is_empty() => return Err(unsupported("tuning a column without ONLY")),
        TableAction::AlterColumn { change, .. } => matches!(
            change,
            ColumnChange::SetType { .. }
                | ColumnChange::SetDefault(_)
                | ColumnChange::SetNotNull(_)
        ),
        TableAction::ValidateConstraint(name) => table.inheritable_check(name).is_some(),
        _ => false,
    };
    heirs
        .iter()
        .filter(|_| is_repeated && !only)
        .try_for_each(|heir| apply_alone(session, heir, action))
}

/// Gives the children the columns, checks and `NOT NULL`s that a table has gained since it was `before`.
fn pass_additions(session: &mut dyn Editor, before: &Relation) -> Result<()> {
    let table = current(session, before.oid)?;
    for child in session.catalog().children(&table) {
        let name = name_of(session, &child);
        locks::lock_named(session, &name, ast::LockMode::AccessExclusive)?;
        let child = current(session, child.oid)?;
        permission::require_relation_owner(session, &child)?;
        for (at, new) in table.live_columns() {
            let (name, own) = (&new.name, child.column_position(&new.name));
            match (before.columns.get(at), own) {
                (Some(old), Some(own)) if new.not_null && !old.not_null => {
                    column::set_not_null(session, child.oid, own)?
                }
                (Some(_), _) => {}
                (None, Some(own)) => {
                    require_mergeable(&child.columns[own], new, |what| {
                        format!(
                            "child table \"{}\" has different {what} for column \"{name}\"",
                            child.name
                        )
                    })?;
                    note(
                        session,
                        format!(
                            "merging definition of column \"{name}\" for child \"{}\"",
                            child.name
                        ),
                    );
                }
                (None, None) => {
                    let at = current(session, child.oid)?.columns.len();
                    column::require_storable(session, &child, new)?;
                    edit(session, child.oid, |it| {
                        it.columns.push(inherited(new));
                        it.inheritance_mut().foreign_columns.push(at);
                    });
                    column::fill(session, child.oid, at)?;
                }
            }
        }
        let added = table
            .constraints
            .iter()
            .filter(|it| before.constraint_named(&it.name).is_none());
        for check in added.filter_map(|it| table.inheritable_check(&it.name)) {
            if !pass_check(session, child.oid, check, check.validated)? {
                bail!(
                    DUPLICATE_OBJECT,
                    "constraint \"{}\" for relation \"{}\" already exists",
                    check.name,
                    child.name
                );
            }
        }
        pass_additions(session, &child)?;
    }
    Ok(())
}

/// Drops a column or a check from the children that had it from this table alone. With `only`, it
/// becomes theirs.
fn pass_removal(
    session: &mut dyn Editor,
    before: &Relation,
    action: &TableAction,
    only: bool,
) -> Result<()> {
    for child in session.catalog().children(before) {
        let child = current(session, child.oid)?;
        let (catalog, own) = (session.catalog(), child.inheritance());
        let (column, check, sources) = match action {
            TableAction::DropColumn { name, .. } => (
                before
                    .column_position(name)
                    .and(child.column_position(name)),
                None,
                catalog.column_sources(&child, name),
            ),
            TableAction::DropConstraint { name, .. } => (
                None,
                before
                    .inheritable_check(name)
                    .and(child.constraint_named(name))
                    .map(|it| it.oid),
                catalog.check_sources(&child, name),
            ),
            _ => return Ok(()),
        };
        let is_foreign = column.is_some_and(|it| own.foreign_columns.contains(&it))
            || check.is_some_and(|it| own.foreign_checks.contains(&it));
        if is_foreign && only {
            edit(session, child.oid, |it| {
                it.inheritance_mut()
                    .foreign_columns
                    .retain(|it| Some(*it) != column);
                it.inheritance_mut()
                    .foreign_checks
                    .retain(|it| Some(*it) != check);
            });
        } else if is_foreign && sources == 0 {
            apply(session, &child, action, false)?;
        }
    }
    Ok(())
}

/// `INHERIT`
fn link(session: &mut dyn Editor, child: &Relation, parent: &QualifiedName) -> Result<()> {
    if child.partition.is_some() || child.partition_key.is_some() {
        let what = if child.partition.is_some() {
            "a partition"
        } else {
            "partitioned table"
        };
        bail!(WRONG_OBJECT_TYPE, "cannot change inheritance of {what}");
    }
    let (parent, table) = (parent_for(session, child, parent)?, &child.name);
    if parent.oid == child.oid
        || session
            .catalog()
            .heirs(child)
            .iter()
            .any(|it| it.oid == parent.oid)
    {
        let detail = format!("\"{}\" is already a child of \"{table}\".", parent.name);
        return Err(error!(DUPLICATE_TABLE, "circular inheritance not allowed").with_detail(detail));
    }
    if child
        .triggers
        .iter()
        .any(|it| it.for_each_row && (it.old_table.is_some() || it.new_table.is_some()))
    {
        return Err(unsupported("a row trigger's transition table"));
    }
    for (_, column) in parent.live_columns() {
        let name = &column.name;
        let Some(own) = child.column_position(name).map(|at| &child.columns[at]) else {
            bail!(
                DATATYPE_MISMATCH,
                "child table is missing column \"{name}\""
            );
        };
        require_mergeable(own, column, |what| {
            format!("child table \"{table}\" has different {what} for column \"{name}\"")
        })?;
        if column.not_null && !own.not_null {
            bail!(
                DATATYPE_MISMATCH,
                "column \"{name}\" in child table must be marked NOT NULL"
            );
        }
    }
    for check in parent
        .constraints
        .iter()
        .filter_map(|it| parent.inheritable_check(&it.name))
    {
        let name = &check.name;
        let Some(own) = child.constraint_named(name).and_then(|it| it.check()) else {
            bail!(
                DATATYPE_MISMATCH,
                "child table is missing constraint \"{name}\""
            );
        };
        if !is_same_check(session, check, own)? {
            bail!(
                DATATYPE_MISMATCH,
                "child table \"{table}\" has different definition for check constraint \"{name}\""
            );
        }
        pass_check(session, child.oid, check, check.validated)?;
    }
    edit(session, child.oid, |it| {
        it.inheritance_mut().parents.push(parent.oid)
    });
    edit(session, parent.oid, |it| {
        it.inheritance_mut().has_children = true
    });
    Ok(())
}

/// `NO INHERIT`. What the table had from that parent alone becomes its own.
fn unlink(session: &mut dyn Editor, child: &Relation, parent: &QualifiedName) -> Result<()> {
    if child.partition.is_some() {
        bail!(
            WRONG_OBJECT_TYPE,
            "cannot change inheritance of a partition"
        );
    }
    let (parent, mut child) = (resolve::relation(session, parent)?, child.clone());
    if !child.inheritance().parents.contains(&parent.oid) {
        bail!(
            UNDEFINED_TABLE,
            "relation \"{}\" is not a parent of relation \"{}\"",
            parent.name,
            child.name
        );
    }
    child
        .inheritance_mut()
        .parents
        .retain(|it| *it != parent.oid);
    let (catalog, mut own) = (session.catalog(), child.inheritance().clone());
    own.foreign_columns
        .retain(|at| catalog.column_sources(&child, child.column_name(*at)) > 0);
    own.foreign_checks.retain(|oid| {
        catalog
            .constraint(*oid)
            .is_some_and(|it| catalog.check_sources(&child, &it.1.name) > 0)
    });
    *child.inheritance_mut() = own;
    session.catalog_mut().put(child);
    Ok(())
}

/// The tables in which a `RENAME` of this one's column or constraint applies too.
pub fn renamed_along(
    session: &dyn Editor,
    table: &Relation,
    change: &ast::ObjectChange,
    only: bool,
) -> Result<Vec<Oid>> {
    let catalog = session.catalog();
    let heirs = catalog.heirs(table);
    let (noun, name, sources) = match change {
        ast::ObjectChange::RenameColumn { from, .. } if table.column_position(from).is_some() => {
            require_one_source(session, table, from)?;
            ("column", from, catalog.column_sources(table, from))
        }
        ast::ObjectChange::RenameConstraint { from, .. }
            if table.inheritable_check(from).is_some() =>
        {
            if heirs.iter().any(|it| catalog.check_sources(it, from) > 1) {
                return Err(unsupported("renaming a check that has several parents"));
            }
            ("constraint", from, catalog.check_sources(table, from))
        }
        _ => return Ok(Vec::new()),
    };
    if only && !heirs.is_empty() {
        bail!(
            INVALID_TABLE_DEFINITION,
            "inherited {noun} \"{name}\" must be renamed in child tables too"
        );
    }
    if sources > 0 {
        bail!(
            INVALID_TABLE_DEFINITION,
            "cannot rename inherited {noun} \"{name}\""
        );
    }
    heirs
        .iter()
        .map(|it| permission::require_relation_owner(session, it).map(|()| it.oid))
        .collect()
}
