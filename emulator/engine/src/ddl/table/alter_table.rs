//! `ALTER TABLE`, and its kin for views, indexes and composite types.

use std::collections::VecDeque;

use emulator_syntax::ast::{
    self, AlterTable, ColumnChange, ConstraintKind, ObjectKind, ObjectName, TableAction,
};
use emulator_types::{Error, Result, bail};

use super::{
    column, column_type, constraint, index, options, partition, partition_index, partition_rules,
    sequence, trigger_firing, tuning, view,
};
use crate::catalog::{Index, Oid, Relation, RelationKind, ReplicaIdentity};
use crate::ddl::object::address::{self, Address};
use crate::ddl::object::{alter_object, resolve};
use crate::ddl::routine::{rule, trigger};
use crate::ddl::{Editor, current, edit, edit_parts, skip_if, table};

/// Runs each action, in the order that Postgres would.
pub fn alter(session: &mut dyn Editor, statement: &AlterTable) -> Result<()> {
    let target = match find(session, statement.kind, &statement.name) {
        Err(error) if resolve::is_missing(&error) => {
            return skip_if(session, statement.if_exists, error);
        }
        target => target?,
    };
    target.require_owner(session)?;
    let oid = match target {
        Address::Object(oid) => oid,
        Address::Index(oid) => return alter_index(session, oid, &statement.actions),
        _ => return Err(Error::internal("ALTER TABLE found no relation")),
    };
    let (before, mut retyped) = (current(session, oid)?, VecDeque::new());
    for action in &statement.actions {
        require_applicable(&before, action)?;
        partition_rules::require_allowed(session, &before, action, statement.only)?;
        if let TableAction::AlterColumn {
            name,
            change:
                ColumnChange::SetType {
                    ty,
                    collation,
                    using,
                },
        } = action
        {
            retyped.push_back(column_type::prepare(
                session,
                &before,
                name,
                ty,
                collation.as_ref(),
                using.as_ref(),
            )?);
        }
    }
    let mut pending: Vec<TableAction> = statement.actions.clone();
    while let Some(next) = (0..pending.len()).min_by_key(|at| pass(&pending[*at])) {
        let action = pending.remove(next);
        let relation = current(session, oid)?;
        if pass(&action) == RETYPING
            && let Some(change) = retyped.pop_front()
        {
            column_type::apply(session, &relation, change)?;
            continue;
        }
        if let TableAction::AlterColumn {
            name,
            change: ColumnChange::Tune(change),
        } = &action
        {
            tuning::alter_column(session, oid, name, change, statement.only)?;
            continue;
        }
        if let TableAction::AlterColumn {
            name,
            change: ColumnChange::SetExpression(source),
        } = &action
            && statement.only
            && relation.partition_key.is_some()
        {
            column::set_expression(session, &relation, name, source)?;
            continue;
        }
        pending.extend(
            apply(session, &relation, &action, statement.only)?
                .into_iter()
                .map(TableAction::AddConstraint),
        );
        if !statement.only {
            partition_rules::pass_down(session, &relation, &action)?;
        }
    }
    partition::share_columns(session, oid)?;
    for index in &current(session, oid)?.indexes {
        if !statement.only && before.index(index.oid).is_none() {
            partition_index::pass_down(session, index.oid)?;
        }
    }
    Ok(())
}

/// The relation or index of an `ALTER`. For historical reasons `ALTER TABLE` takes any.
pub fn find(
    session: &mut dyn Editor,
    kind: ObjectKind,
    name: &ast::QualifiedName,
) -> Result<Address> {
    match kind {
        ObjectKind::Table => Ok(Address::of_class(
            session.catalog(),
            resolve::class(session, name)?,
        )),
        kind => address::find(session, kind, &ObjectName::Relation(name.clone())),
    }
}

const RETYPING: u8 = 1;

/// Drops come first, then changes of type, new columns, and the constraints on them.
fn pass(action: &TableAction) -> u8 {
    match action {
        TableAction::DropColumn { .. } | TableAction::DropConstraint { .. } => 0,
        TableAction::AlterColumn { change, .. } => match change {
            ColumnChange::SetDefault(None) | ColumnChange::SetNotNull(false) => 0,
            ColumnChange::DropIdentity { .. } | ColumnChange::DropExpression { .. } => 0,
            ColumnChange::SetType { .. } => RETYPING,
            ColumnChange::SetNotNull(true) => 3,
            _ => 5,
        },
        TableAction::AddColumn { .. } => 2,
        TableAction::AddConstraint(constraint) => match constraint.kind {
            ConstraintKind::PrimaryKey(_) | ConstraintKind::Unique(_) => 4,
            _ => 5,
        },
        _ => 6,
    }
}

fn require_applicable(relation: &Relation, action: &TableAction) -> Result<()> {
    use {RelationKind as K, TableAction as A};
    let (name, also): (&str, &[RelationKind]) = match action {
        A::Owner(_) | A::Physical => return Ok(()),
        A::SetLogged(true) => ("SET LOGGED", &[K::Sequence]),
        A::SetLogged(false) => ("SET UNLOGGED", &[K::Sequence]),
        A::AlterColumn {
            change: ColumnChange::Tune(_),
            ..
        }
        | A::TuneKey(..) => ("ALTER COLUMN ... SET", &[K::MaterializedView]),
        A::Cluster(_) => ("CLUSTER ON", &[K::MaterializedView]),
        A::AddColumn { .. } => ("ADD COLUMN", &[K::Composite]),
        A::DropColumn { .. } => ("DROP COLUMN", &[K::Composite]),
        A::AlterColumn {
            change: ColumnChange::SetType { .. },
            ..
        } => ("ALTER COLUMN ... SET DATA TYPE", &[K::Composite]),
        A::AlterColumn {
            change: ColumnChange::SetDefault(_),
            ..
        } => ("ALTER COLUMN ... SET DEFAULT", &[K::View]),
        A::AlterColumn { .. } => ("ALTER COLUMN", &[]),
        A::SetOptions(_) | A::ResetOptions(_) => ("SET", &[K::View, K::MaterializedView]),
        A::ReplicaIdentity(_) => ("REPLICA IDENTITY", &[K::MaterializedView]),
        A::AddConstraint(_) => ("ADD CONSTRAINT", &[]),
        A::DropConstraint { .. } => ("DROP CONSTRAINT", &[]),
        A::AlterConstraint { .. } | A::ValidateConstraint(_) => ("ALTER CONSTRAINT", &[]),
        A::RowSecurity(true) => ("ENABLE ROW SECURITY", &[]),
        A::RowSecurity(false) => ("DISABLE ROW SECURITY", &[]),
        A::ForceRowSecurity(_) => ("FORCE ROW SECURITY", &[]),
        A::SetTriggers { .. } | A::SetRule { .. } => ("ENABLE TRIGGER", &[]),
        A::AttachPartition { .. }
        | A::AttachIndex(_)
        | A::DetachPartition(..)
        | A::Unsupported(_) => ("ATTACH PARTITION", &[]),
        A::Inherit(_) => ("INHERIT", &[]),
        A::NoInherit(_) => ("NO INHERIT", &[]),
    };
    if relation.kind != K::Table && !also.contains(&relation.kind) {
        let message = format!(
            "ALTER action {name} cannot be performed on relation \"{}\"",
            relation.name
        );
        return Err(
            Error::new(emulator_types::SqlState::WRONG_OBJECT_TYPE, message).with_detail(format!(
                "This operation is not supported for {}s.",
                relation.kind.noun()
            )),
        );
    }
    match action {
        _ if relation.partition.is_none() => Ok(()),
        A::AddColumn { .. } => bail!(WRONG_OBJECT_TYPE, "cannot add column to a partition"),
        A::DropColumn { name, .. } => bail!(
            INVALID_TABLE_DEFINITION,
            "cannot drop inherited column \"{name}\""
        ),
        A::AlterColumn {
            name,
            change: ColumnChange::SetType { .. },
        } => {
            bail!(
                INVALID_TABLE_DEFINITION,
                "cannot alter inherited column \"{name}\""
            )
        }
        _ => Ok(()),
    }
}

/// Runs one action, and gives the constraints that a new column brings for a later pass.
fn apply(
    session: &mut dyn Editor,
    relation: &Relation,
    action: &TableAction,
    only: bool,
) -> Result<Vec<ast::Constraint>> {
    let oid = relation.oid;
    match action {
        TableAction::AddColumn {
            column,
            if_not_exists,
        } => {
            if column::add(session, relation, column, *if_not_exists)? {
                return Ok(column.constraints.clone());
            }
        }
        TableAction::DropColumn {
            name,
            if_exists,
            cascade,
        } => column::remove(session, relation, name, *if_exists, *cascade)?,
        TableAction::AlterColumn { name, change } => {
            column::alter(session, relation, name, change)?
        }
        TableAction::AddConstraint(constraint) => constraint::add(session, oid, constraint)?,
        TableAction::AlterConstraint {
            name,
            deferrable,
            initially_deferred,
        } => {
            constraint::set_deferral(session, relation, name, *deferrable, *initially_deferred)?;
        }
        TableAction::ValidateConstraint(name) => constraint::validate(session, relation, name)?,
        TableAction::DropConstraint {
            name,
            if_exists,
            cascade,
        } => {
            constraint::remove(session, relation, name, *if_exists, *cascade)?;
        }
        TableAction::RowSecurity(on) => edit(session, oid, |table| table.row_security = *on),
        TableAction::ForceRowSecurity(on) => {
            edit(session, oid, |table| table.force_row_security = *on)
        }
        TableAction::SetTriggers { which, mode } => {
            trigger_firing::set(session, relation, which, trigger::firing(*mode), only)?
        }
        TableAction::SetRule { name, mode } => {
            rule::set_firing(session, relation, name, trigger::firing(*mode))?
        }
        TableAction::ReplicaIdentity(identity) => {
            let identity = replica_identity(relation, identity)?;
            edit(session, oid, |table| table.replica_identity = identity);
        }
        TableAction::Owner(role) => {
            alter_object::change_owner(session, Address::Object(oid), role)?
        }
        TableAction::SetOptions(options) => {
            let mut changed = relation.clone();
            table::set_options(&mut changed, options)?;
            session.catalog_mut().put(changed);
            view::require_checkable(session, oid)?;
        }
        TableAction::ResetOptions(names) => edit(session, oid, |table| {
            table.options.retain(|(name, _)| !names.contains(name))
        }),
        TableAction::SetLogged(logged) => {
            let persistence = options::logging(relation, *logged)?;
            options::require_may_log(session.catalog(), relation, *logged)?;
            for oid in sequence::owned_by(session, oid)
                .iter()
                .map(|it| it.oid)
                .chain([oid])
            {
                edit(session, oid, |it| it.persistence = persistence);
            }
        }
        TableAction::AttachPartition { table, bound } => {
            let attached = resolve::owned_relation(session, table)?;
            partition_rules::require_attachable(session, relation, &attached)?;
            let child = attached.oid;
            partition::attach(session, oid, child, bound)?;
            partition_index::inherit(session, oid, child)?;
            partition_rules::validate_attached(session, child)?;
        }
        TableAction::DetachPartition(table, _) => {
            let child = resolve::relation(session, table)?;
            partition::detach(session, relation, &child)?
        }
        TableAction::Cluster(index) => tuning::cluster(session, relation, index.as_deref())?,
        TableAction::Physical | TableAction::AttachIndex(_) | TableAction::TuneKey(..) => {}
        TableAction::Inherit(_) | TableAction::NoInherit(_) => {
            bail!(WRONG_OBJECT_TYPE, "\"{}\" is not a table", relation.name)
        }
        TableAction::Unsupported(feature) => return Err(Error::unsupported(feature)),
    }
    Ok(Vec::new())
}

fn replica_identity(table: &Relation, identity: &ast::ReplicaIdentity) -> Result<ReplicaIdentity> {
    let name = match identity {
        ast::ReplicaIdentity::Default => return Ok(ReplicaIdentity::Default),
        ast::ReplicaIdentity::Full => return Ok(ReplicaIdentity::Full),
        ast::ReplicaIdentity::Nothing => return Ok(ReplicaIdentity::Nothing),
        ast::ReplicaIdentity::Index(name) => name,
    };
    let Some(index) = table.indexes.iter().find(|index| index.name == *name) else {
        bail!(
            UNDEFINED_OBJECT,
            "index \"{name}\" for table \"{}\" does not exist",
            table.name
        );
    };
    if !index.unique {
        bail!(
            WRONG_OBJECT_TYPE,
            "cannot use non-unique index \"{name}\" as replica identity"
        );
    }
    if table
        .index_constraint(index.oid)
        .is_some_and(|it| it.deferrable)
    {
        bail!(
            FEATURE_NOT_SUPPORTED,
            "cannot use non-immediate index \"{name}\" as replica identity"
        );
    }
    let Some(columns) = index.columns().filter(|_| index.predicate.is_none()) else {
        let kind = if index.predicate.is_some() {
            "partial"
        } else {
            "expression"
        };
        bail!(
            FEATURE_NOT_SUPPORTED,
            "cannot use {kind} index \"{name}\" as replica identity"
        );
    };
    if let Some(nullable) = columns
        .iter()
        .map(|at| &table.columns[*at])
        .find(|column| !column.not_null)
    {
        let column = &nullable.name;
        bail!(
            WRONG_OBJECT_TYPE,
            "index \"{name}\" cannot be used as replica identity because column \"{column}\" is nullable"
        );
    }
    Ok(ReplicaIdentity::Index(index.oid))
}

fn alter_index(session: &mut dyn Editor, oid: Oid, actions: &[TableAction]) -> Result<()> {
    let Some((table, index)) = session.catalog().index(oid) else {
        return Ok(());
    };
    let (names, table, mut index) = (
        index::column_names(table, index),
        table.oid,
        Index::clone(index),
    );
    for action in actions {
        match action {
            TableAction::SetOptions(new) => {
                table::merge_options(&mut index.options, new);
                options::check_index(&index.method, &index.options)?
            }
            TableAction::ResetOptions(names) => {
                index.options.retain(|(name, _)| !names.contains(name))
            }
            TableAction::AttachIndex(name) => partition_index::attach(session, oid, name)?,
            TableAction::TuneKey(number, change) => {
                tuning::alter_key(session, &mut index, *number as usize, change)?
            }
            TableAction::AlterColumn {
                name,
                change: ColumnChange::Tune(change @ ast::Tuning::Statistics(_)),
            } => {
                let number = names
                    .iter()
                    .position(|it| it == name)
                    .map_or(0, |at| at + 1);
                tuning::alter_key(session, &mut index, number, change)?
            }
            TableAction::Physical | TableAction::Owner(_) => {}
            _ => bail!(WRONG_OBJECT_TYPE, "\"{}\" is an index", index.name),
        }
    }
    edit(session, table, |table| {
        edit_parts(
            &mut table.indexes,
            |it| it.oid == oid,
            |it| *it = index.clone(),
        );
    });
    Ok(())
}
