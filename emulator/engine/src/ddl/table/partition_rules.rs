//! What a partition must have in common with its parent, and what passes from one to the other.

use emulator_syntax::ast::{self, ColumnChange, ConstraintKind, TableAction, TableElement};
use emulator_types::{Category, Result, SqlState, bail, error};

use super::{constraint, index};
use crate::catalog::{
    self, Constraint, DefinitionKind, IndexKey, KeySource, Oid, Persistence, Relation, Trigger,
};
use crate::ddl::expression::{columns_read, comparable_text, define_text};
use crate::ddl::object::{part, resolve};
use crate::ddl::{Editor, current, edit};
use crate::execute::write;

/// Fails for keys that cannot divide rows.
pub fn require_valid_keys(session: &dyn Editor, strategy: &str, keys: &[IndexKey]) -> Result<()> {
    for (number, key) in (1..).zip(keys) {
        if let KeySource::Expression(expression) = &key.source {
            if key
                .ty
                .info()
                .is_some_and(|it| it.category == Category::Pseudo)
            {
                bail!(
                    INVALID_TABLE_DEFINITION,
                    "partition key column {number} has pseudo-type {}",
                    key.ty
                );
            }
            if expression
                .positions_read(session)?
                .iter()
                .all(Vec::is_empty)
            {
                bail!(
                    INVALID_OBJECT_DEFINITION,
                    "cannot use constant expression as partition key"
                );
            }
        }
        let method = if strategy == "hash" { "hash" } else { "btree" };
        index::require_operator_class(session, method, key)?;
    }
    Ok(())
}

/// Fails if a partition key reads a generated column.
pub fn require_stored_key(table: &Relation) -> Result<()> {
    let keys = table.partition_key.iter().flat_map(|it| &it.keys);
    let mut read = keys.flat_map(|key| match key {
        KeySource::Column(at) => vec![*at],
        KeySource::Expression(expression) => columns_read(expression, table.oid),
    });
    if read.any(|at| table.columns[at].generated.is_some()) {
        bail!(
            INVALID_OBJECT_DEFINITION,
            "cannot use generated column in partition key"
        );
    }
    Ok(())
}

fn require_as_lasting(parent: &Relation, child: &Relation, verb: &str) -> Result<()> {
    let [own, above] = [child, parent].map(|it| match it.persistence {
        Persistence::Temporary(_) => "temporary",
        _ => "permanent",
    });
    if own != above {
        bail!(
            WRONG_OBJECT_TYPE,
            "cannot {verb} a {own} relation as partition of {above} relation \"{}\"",
            parent.name
        );
    }
    Ok(())
}

/// Checks a `CREATE TABLE ... PARTITION OF`.
pub fn require_creatable(
    parent: &Relation,
    child: &Relation,
    elements: &[TableElement],
) -> Result<()> {
    require_as_lasting(parent, child, "create")?;
    let mut seen = Vec::new();
    for element in elements {
        let TableElement::ColumnOptions { name, constraints } = element else {
            continue;
        };
        if seen.contains(&name) {
            bail!(
                DUPLICATE_COLUMN,
                "column \"{name}\" specified more than once"
            );
        }
        seen.push(name);
        let at = resolve::columns(parent, std::slice::from_ref(name), "")?[0];
        for constraint in constraints {
            match (&constraint.kind, &parent.columns[at].generated) {
                (ConstraintKind::Identity(_), _) => bail!(
                    FEATURE_NOT_SUPPORTED,
                    "identity columns are not supported on partitions"
                ),
                (ConstraintKind::Generated(_), None) => bail!(
                    INVALID_COLUMN_DEFINITION,
                    "child column \"{name}\" specifies generation expression"
                ),
                (ConstraintKind::Default(_), Some(_)) => bail!(
                    INVALID_COLUMN_DEFINITION,
                    "column \"{name}\" inherits from generated column but specifies default"
                ),
                _ => {}
            }
        }
    }
    Ok(())
}

fn require_same_columns(parent: &Relation, child: &Relation) -> Result<()> {
    let table = &child.name;
    for (_, own) in child.live_columns() {
        let name = &own.name;
        if own.identity.is_some() {
            bail!(
                OBJECT_NOT_IN_PREREQUISITE_STATE,
                "table \"{table}\" being attached contains an identity column \"{name}\""
            );
        }
        if parent.column_position(name).is_none() {
            bail!(
                DATATYPE_MISMATCH,
                "table \"{table}\" contains column \"{name}\" not found in parent \"{}\"",
                parent.name
            );
        }
    }
    for (_, above) in parent.live_columns() {
        let name = &above.name;
        let Some(own) = child.column_position(name).map(|at| &child.columns[at]) else {
            bail!(
                DATATYPE_MISMATCH,
                "child table is missing column \"{name}\""
            );
        };
        if (own.ty, own.typmod) != (above.ty, above.typmod) {
            bail!(
                DATATYPE_MISMATCH,
                "child table \"{table}\" has different type for column \"{name}\""
            );
        }
        if own.collation != above.collation {
            bail!(
                COLLATION_MISMATCH,
                "child table \"{table}\" has different collation for column \"{name}\""
            );
        }
        let demand = match (&above.generated, &own.generated) {
            _ if above.not_null && !own.not_null => "be marked NOT NULL",
            (Some(_), None) => "be a generated column",
            (None, Some(_)) => "not be a generated column",
            _ => continue,
        };
        bail!(
            DATATYPE_MISMATCH,
            "column \"{name}\" in child table must {demand}"
        );
    }
    Ok(())
}

/// Checks an `ATTACH PARTITION`, but for its bound.
pub fn require_attachable(
    session: &mut dyn Editor,
    parent: &Relation,
    child: &Relation,
) -> Result<()> {
    if parent.partition_key.is_none() || child.partition.is_some() || !child.has_rows() {
        return Ok(());
    }
    require_as_lasting(parent, child, "attach")?;
    require_same_columns(parent, child)?;
    let (catalog, table) = (session.catalog().clone(), &child.name);
    if let Some(it) = (child.triggers.iter())
        .find(|it| it.for_each_row && it.old_table.as_ref().or(it.new_table.as_ref()).is_some())
    {
        bail!(
            FEATURE_NOT_SUPPORTED,
            "trigger \"{}\" prevents table \"{table}\" from becoming a partition",
            it.name
        );
    }
    for above in catalog.lineage(parent) {
        for constraint in &above.constraints {
            let name = &constraint.name;
            let referenced = constraint
                .foreign_key()
                .and_then(|it| catalog.relation(it.referenced_table));
            if referenced.is_some_and(|it| catalog.partition_root(it).oid == child.oid) {
                bail!(
                    FEATURE_NOT_SUPPORTED,
                    "cannot attach table \"{table}\" as a partition because it is referenced by foreign key \"{name}\""
                );
            }
            let Some(check) = constraint.check() else {
                continue;
            };
            let Some(own) = child.constraint_named(name).and_then(|it| it.check()) else {
                bail!(
                    DATATYPE_MISMATCH,
                    "child table is missing constraint \"{name}\""
                );
            };
            if comparable_text(session, own)? != comparable_text(session, check)? {
                bail!(
                    DATATYPE_MISMATCH,
                    "child table \"{table}\" has different definition for check constraint \"{name}\""
                );
            }
        }
        for trigger in above.triggers.iter().filter(|it| it.for_each_row) {
            part::require_free_name::<Trigger>(child, &trigger.name)?;
            (catalog.partitions_under(child).into_iter())
                .try_for_each(|it| part::require_free_name::<Trigger>(it, &trigger.name))?;
        }
    }
    Ok(())
}

/// Checks the rows of a table that was just attached against the foreign keys above it.
pub fn validate_attached(session: &mut dyn Editor, child: Oid) -> Result<()> {
    let (catalog, child) = (session.catalog().clone(), current(session, child)?);
    for (key, _) in catalog
        .lineage(&child)
        .skip(1)
        .flat_map(Relation::foreign_keys)
    {
        write::validate_against(session, child.oid, key)?;
    }
    Ok(())
}

/// Fails if rows refer to those that were just taken from under `parent`.
pub fn require_unreferenced(
    session: &mut dyn Editor,
    parent: &Relation,
    child: &Relation,
) -> Result<()> {
    let catalog = session.catalog().clone();
    let inbound = catalog
        .lineage(parent)
        .flat_map(|it| catalog.referencing(it.oid));
    for (table, key, _) in inbound.filter(|it| it.1.validated) {
        write::validate_against(session, table.oid, key).map_err(|error| match error.code {
            SqlState::FOREIGN_KEY_VIOLATION => error!(
                FOREIGN_KEY_VIOLATION,
                "removing partition \"{}\" violates foreign key constraint \"{}\"",
                child.name,
                key.name
            ),
            _ => error,
        })?;
    }
    Ok(())
}

/// Gives a detached table, as its own, the checks and foreign keys that held for it.
pub fn keep_constraints(session: &mut dyn Editor, parent: &Relation, child: Oid) -> Result<()> {
    let catalog = session.catalog().clone();
    for above in catalog.lineage(parent).flat_map(|it| &it.constraints) {
        let table = current(session, child)?;
        if above.index().is_some() || table.constraints.iter().any(|it| it.stands_for(above)) {
            continue;
        }
        let mut own = Constraint {
            comment: None,
            ..Constraint::clone(above)
        };
        if let catalog::ConstraintKind::Check(check) = &mut own.kind {
            let text = check.deparse(session)?;
            *check = define_text(session, text, Some(child), DefinitionKind::Check, None)?;
        } else if table.constraint_named(&own.name).is_some() {
            own.name = constraint::choose_name(session, &table, &own.columns, "fkey");
        }
        constraint::attach(session, child, own)?;
    }
    Ok(())
}

/// Fails for an action that would leave a table and its partitions unlike.
pub fn require_allowed(
    session: &dyn Editor,
    table: &Relation,
    action: &TableAction,
    only: bool,
) -> Result<()> {
    let fault = match table.partition {
        Some(_) => fault_on_partition(session, table, action),
        None => None,
    };
    let is_only = only && table.partition_key.is_some();
    if let Some(fault) =
        fault.or_else(|| is_only.then(|| fault_without_partitions(session, table, action))?)
    {
        bail!(INVALID_TABLE_DEFINITION, "{fault}");
    }
    let name = &table.name;
    match action {
        _ if table.partition_key.is_none() => {}
        TableAction::AddConstraint(ast::Constraint {
            kind: ConstraintKind::ForeignKey(key),
            not_valid,
            ..
        }) if only || *not_valid => {
            let what = if only {
                "use ONLY for"
            } else {
                "add NOT VALID"
            };
            bail!(
                WRONG_OBJECT_TYPE,
                "cannot {what} foreign key on partitioned table \"{name}\" referencing relation \"{}\"",
                key.table.name
            );
        }
        TableAction::DetachPartition(_, true)
            if super::partition::default_partition(session.catalog(), table.oid).is_some() =>
        {
            bail!(
                OBJECT_NOT_IN_PREREQUISITE_STATE,
                "cannot detach partitions concurrently when a default partition exists"
            );
        }
        _ => {}
    }
    Ok(())
}

/// What is wrong with an action on a partition.
fn fault_on_partition(
    session: &dyn Editor,
    table: &Relation,
    action: &TableAction,
) -> Option<String> {
    let mut above = session.catalog().lineage(table).skip(1);
    Some(match action {
        TableAction::DropConstraint { name, .. } => {
            let own = table.constraint_named(name);
            let is_meant = |it: &Constraint| {
                own.map_or(it.name == *name && it.index().is_none(), |own| {
                    own.stands_for(it)
                })
            };
            above
                .flat_map(|it| &it.constraints)
                .find(|it| is_meant(it))?;
            format!(
                "cannot drop inherited constraint \"{name}\" of relation \"{}\"",
                table.name
            )
        }
        TableAction::AlterColumn { name, change } => match change {
            ColumnChange::SetNotNull(false)
                if above.next()?.columns[table.column_position(name)?].not_null =>
            {
                format!("column \"{name}\" is marked NOT NULL in parent table")
            }
            ColumnChange::AddIdentity(_) => "cannot add identity to a column of a partition".into(),
            ColumnChange::AlterIdentity { .. } => {
                "cannot change identity column of a partition".into()
            }
            ColumnChange::DropIdentity { .. } => {
                "cannot drop identity from a column of a partition".into()
            }
            ColumnChange::DropExpression { .. } => {
                "cannot drop generation expression from inherited column".into()
            }
            _ => return None,
        },
        _ => return None,
    })
}

/// What is wrong with an action on `ONLY` a partitioned table.
fn fault_without_partitions(
    session: &dyn Editor,
    table: &Relation,
    action: &TableAction,
) -> Option<String> {
    const ADD_TO_ALL: &str = "constraint must be added to child tables too";
    const REMOVE_FROM_ALL: &str =
        "cannot remove constraint from only the partitioned table when partitions exist";
    let partitions = session.catalog().partitions_under(table);
    let takes_null = |name: &String| {
        (table.column_position(name))
            .is_some_and(|at| partitions.iter().any(|it| !it.columns[at].not_null))
    };
    Some(match action {
        TableAction::AlterColumn { name, change } => match change {
            ColumnChange::AddIdentity(_) => {
                "cannot add identity to a column of only the partitioned table".into()
            }
            ColumnChange::AlterIdentity { .. } => {
                "cannot change identity column of only the partitioned table".into()
            }
            ColumnChange::DropIdentity { .. } => {
                "cannot drop identity from a column of only the partitioned table".into()
            }
            _ if partitions.is_empty() => return None,
            ColumnChange::SetNotNull(true) if takes_null(name) => ADD_TO_ALL.into(),
            ColumnChange::SetNotNull(false) => REMOVE_FROM_ALL.into(),
            ColumnChange::SetType { .. } => {
                format!("type of inherited column \"{name}\" must be changed in child tables too")
            }
            _ => return None,
        },
        _ if partitions.is_empty() => return None,
        TableAction::AddColumn { .. } => "column must be added to child tables too".into(),
        TableAction::DropColumn { .. } => {
            "cannot drop column from only the partitioned table when partitions exist".into()
        }
        TableAction::DropConstraint { name, .. }
            if table.constraint_named(name)?.check().is_some() =>
        {
            REMOVE_FROM_ALL.into()
        }
        TableAction::AddConstraint(constraint) => match &constraint.kind {
            ConstraintKind::Check {
                no_inherit: false, ..
            } => ADD_TO_ALL.into(),
            ConstraintKind::PrimaryKey(key) if key.columns.iter().any(takes_null) => {
                ADD_TO_ALL.into()
            }
            _ => return None,
        },
        _ => return None,
    })
}

/// Repeats on the partitions an action that `table`, as it was before, has taken. The rest of a
/// column is shared anyway.
pub fn pass_down(session: &mut dyn Editor, table: &Relation, action: &TableAction) -> Result<()> {
    let catalog = session.catalog().clone();
    for child in catalog.partitions_under(table) {
        match action {
            TableAction::AlterColumn { name, change } => {
                let at = resolve::column(table, name)?;
                let above = current(session, table.oid)?.columns[at].clone();
                edit(session, child.oid, |child| {
                    let own = &mut child.columns[at];
                    match change {
                        ColumnChange::SetDefault(_) => own.default = above.default,
                        ColumnChange::SetNotNull(_) => own.not_null = above.not_null,
                        ColumnChange::SetExpression(_) | ColumnChange::DropExpression { .. } => {
                            own.generated = above.generated
                        }
                        _ => {}
                    }
                });
            }
            TableAction::DropConstraint { name, .. } => {
                if let Some(gone) = table.constraint_named(name) {
                    edit(session, child.oid, |child| {
                        child.constraints.retain(|it| !it.stands_for(gone))
                    });
                }
            }
            _ => {}
        }
    }
    Ok(())
}
