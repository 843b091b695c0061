//! `INHERITS`: giving a table its parents' columns and checks. [`alter`] keeps them in step.

pub(in crate::ddl) mod alter;

use emulator_syntax::ast::{ConstraintKind, CreateTable, QualifiedName, TableElement};
use emulator_types::{Error, Result, bail, error};

use super::constraint;
use crate::catalog::{
    Column, Constraint, Definition, DefinitionKind, Oid, Persistence, Relation, RelationKind,
};
use crate::ddl::expression::{comparable_text, define_text};
use crate::ddl::object::{permission, resolve};
use crate::ddl::{Editor, current, edit};
use crate::outcome::Severity;

fn unsupported(what: &str) -> Error {
    Error::unsupported(format!("{what} with table inheritance"))
}

fn note(session: &mut dyn Editor, message: String) {
    session.notice(Severity::Notice, error!(SUCCESSFUL_COMPLETION, "{message}"));
}

fn is_temporary(table: &Relation) -> bool {
    matches!(table.persistence, Persistence::Temporary(_))
}

/// A table that the current role may make a parent of this one.
fn parent_for(
    session: &mut dyn Editor,
    child: &Relation,
    name: &QualifiedName,
) -> Result<std::sync::Arc<Relation>> {
    crate::ddl::lock_named(
        session,
        name,
        emulator_syntax::ast::LockMode::ShareUpdateExclusive,
    )?;
    let parent = resolve::relation(session, name)?;
    let name = &parent.name;
    if parent.partition_key.is_some() {
        bail!(
            WRONG_OBJECT_TYPE,
            "cannot inherit from partitioned table \"{name}\""
        );
    } else if parent.partition.is_some() {
        bail!(
            WRONG_OBJECT_TYPE,
            "cannot inherit from partition \"{name}\""
        );
    } else if parent.kind == RelationKind::System {
        return Err(unsupported("a system catalog"));
    } else if parent.kind != RelationKind::Table {
        bail!(
            WRONG_OBJECT_TYPE,
            "inherited relation \"{name}\" is not a table or foreign table"
        );
    } else if is_temporary(&parent) && !is_temporary(child) {
        bail!(
            WRONG_OBJECT_TYPE,
            "cannot inherit from temporary relation \"{name}\""
        );
    } else if is_temporary(child) && !is_temporary(&parent) {
        return Err(unsupported("a temporary child of a permanent table"));
    }
    permission::require_relation_owner(session, &parent)?;
    if child.inheritance().parents.contains(&parent.oid) {
        bail!(
            DUPLICATE_TABLE,
            "relation \"{name}\" would be inherited from more than once"
        );
    }
    if parent.columns.iter().any(|it| it.generated.is_some()) {
        return Err(unsupported("a generated column"));
    }
    Ok(parent)
}

/// A parent's column as a child gets it.
fn inherited(column: &Column) -> Column {
    Column {
        not_null: column.not_null,
        default: column.default.clone(),
        collation: column.collation.clone(),
        ..Column::new(&column.name, column.ty, column.typmod)
    }
}

/// Fails unless two columns of one name can be one. `fault` words the error for `type` or `collation`.
fn require_mergeable(a: &Column, b: &Column, fault: impl Fn(&str) -> String) -> Result<()> {
    if (a.ty, a.typmod) != (b.ty, b.typmod) {
        bail!(DATATYPE_MISMATCH, "{}", fault("type"));
    }
    if a.collation != b.collation {
        bail!(COLLATION_MISMATCH, "{}", fault("collation"));
    }
    let is_tuned = |it: &Column| {
        it.tuning
            .as_ref()
            .is_some_and(|it| it.storage.is_some() || it.compression.is_some())
    };
    if [a, b]
        .iter()
        .any(|it| it.generated.is_some() || is_tuned(it))
    {
        return Err(unsupported(
            "merging a generated column, or one with its own storage,",
        ));
    }
    Ok(())
}

/// Puts the parents' columns before those of a new table.
pub(super) fn merge_columns(
    session: &mut dyn Editor,
    table: &mut Relation,
    statement: &CreateTable,
) -> Result<()> {
    if statement.inherits.is_empty() {
        return Ok(());
    }
    if statement.partition_by.is_some() {
        bail!(
            INVALID_OBJECT_DEFINITION,
            "cannot create partitioned table as inheritance child"
        );
    }
    if statement
        .elements
        .iter()
        .any(|it| matches!(it, TableElement::Like { .. }))
    {
        return Err(unsupported("LIKE"));
    }
    let declares = |name: &str, wanted: fn(&ConstraintKind) -> bool| {
        statement.elements.iter().any(|it| matches!(it, TableElement::Column(own) if own.name == name && own.constraints.iter().any(|it| wanted(&it.kind))))
    };
    let own = std::mem::take(&mut table.columns);
    for name in &statement.inherits {
        let parent = parent_for(session, table, name)?;
        table.inheritance_mut().parents.push(parent.oid);
        for (_, column) in parent.live_columns() {
            let name = &column.name;
            let Some(at) = table.column_position(name) else {
                let at = table.columns.len();
                table.inheritance_mut().foreign_columns.push(at);
                table.columns.push(Column {
                    tuning: storage_of(column),
                    ..inherited(column)
                });
                continue;
            };
            note(
                session,
                format!("merging multiple inherited definitions of column \"{name}\""),
            );
            let merged = &mut table.columns[at];
            require_mergeable(merged, column, |what| {
                format!("inherited column \"{name}\" has a {what} conflict")
            })?;
            merged.not_null |= column.not_null;
            match (&merged.default, &column.default) {
                (Some(a), Some(b))
                    if a.deparse(session)? != b.deparse(session)?
                        && !declares(name, |it| matches!(it, ConstraintKind::Default(_))) =>
                {
                    let error = error!(
                        INVALID_COLUMN_DEFINITION,
                        "column \"{name}\" inherits conflicting default values"
                    );
                    return Err(
                        error.with_hint("To resolve the conflict, specify a default explicitly.")
                    );
                }
                (None, default) => merged.default = default.clone(),
                _ => {}
            }
        }
    }
    for column in own {
        let name = &column.name;
        let Some(at) = table
            .column_position(name)
            .filter(|at| table.inheritance().foreign_columns.contains(at))
        else {
            table.columns.push(column);
            continue;
        };
        note(
            session,
            format!("merging column \"{name}\" with inherited definition"),
        );
        require_mergeable(&table.columns[at], &column, |what| {
            format!("column \"{name}\" has a {what} conflict")
        })?;
        if declares(name, |it| {
            matches!(
                it,
                ConstraintKind::Generated(_) | ConstraintKind::Identity(_)
            )
        }) {
            return Err(unsupported("making an inherited column generated"));
        }
        table
            .inheritance_mut()
            .foreign_columns
            .retain(|it| *it != at);
    }
    Ok(())
}

/// The part of a column's tuning that a child gets.
fn storage_of(column: &Column) -> Option<Box<crate::catalog::Tuning>> {
    let tuning = column.tuning.as_ref()?;
    Some(Box::new(crate::catalog::Tuning {
        storage: tuning.storage,
        compression: tuning.compression,
        ..Default::default()
    }))
}

/// Gives a new table its parents' checks.
pub(super) fn adopt(session: &mut dyn Editor, table: Oid) -> Result<()> {
    for parent in current(session, table)?.inheritance().parents.clone() {
        edit(session, parent, |it| {
            it.inheritance_mut().has_children = true
        });
        let parent = current(session, parent)?;
        for check in parent
            .constraints
            .iter()
            .filter_map(|it| parent.inheritable_check(&it.name))
        {
            // A new table has no rows to excuse.
            if !pass_check(session, table, check, true)? {
                bail!(
                    DUPLICATE_OBJECT,
                    "check constraint name \"{}\" appears multiple times but with different expressions",
                    check.name
                );
            }
        }
    }
    Ok(())
}

fn is_same_check(
    session: &mut dyn Editor,
    known: &Constraint,
    expression: &Definition,
) -> Result<bool> {
    let Some(known) = known.check() else {
        return Ok(false);
    };
    Ok(comparable_text(session, known)? == comparable_text(session, expression)?)
}

/// Gives a child a check unless it has it. False if it has another constraint of that name.
fn pass_check(
    session: &mut dyn Editor,
    child: Oid,
    check: &Constraint,
    validated: bool,
) -> Result<bool> {
    let (table, Some(expression)) = (current(session, child)?, check.check()) else {
        return Ok(true);
    };
    if let Some(known) = table.constraint_named(&check.name) {
        let is_same = is_same_check(session, known, expression)?;
        if is_same
            && (table.inheritable_check(&check.name).is_none() || (validated && !known.validated))
        {
            let kind = if known.validated {
                "non-inherited"
            } else {
                "NOT VALID"
            };
            bail!(
                INVALID_OBJECT_DEFINITION,
                "constraint \"{}\" conflicts with {kind} constraint on relation \"{}\"",
                check.name,
                table.name
            );
        }
        return Ok(is_same);
    }
    let text = expression.deparse(session)?;
    let expression = define_text(session, text, Some(child), DefinitionKind::Check, None)?;
    constraint::add_check(session, child, Some(&check.name), expression, validated)?;
    edit(session, child, |it| {
        let added = it.constraints.last().map(|it| it.oid);
        it.inheritance_mut().foreign_checks.extend(added);
    });
    Ok(true)
}

/// Adds a check that was written for this table. One that it has from a parent becomes its own too.
pub(super) fn add_own_check(
    session: &mut dyn Editor,
    table: &Relation,
    name: Option<&str>,
    expression: Definition,
    [validated, is_private]: [bool; 2],
) -> Result<()> {
    let known = name.and_then(|it| table.constraint_named(it));
    if let Some(known) = known.filter(|it| table.inheritance().foreign_checks.contains(&it.oid))
        && is_same_check(session, known, &expression)?
    {
        let name = &known.name;
        if is_private || (validated && !known.validated) {
            let kind = if is_private { "inherited" } else { "NOT VALID" };
            bail!(
                INVALID_OBJECT_DEFINITION,
                "constraint \"{name}\" conflicts with {kind} constraint on relation \"{}\"",
                table.name
            );
        }
        note(
            session,
            format!("merging constraint \"{name}\" with inherited definition"),
        );
        edit(session, table.oid, |it| {
            it.inheritance_mut()
                .foreign_checks
                .retain(|it| *it != known.oid)
        });
        return Ok(());
    }
    constraint::add_check(session, table.oid, name, expression, validated)?;
    if is_private {
        edit(session, table.oid, |it| {
            let added = it.constraints.last().map(|it| it.oid);
            it.inheritance_mut().private_checks.extend(added);
        });
    }
    Ok(())
}

/// The name that finds a table whatever the search path.
fn name_of(session: &dyn Editor, table: &Relation) -> QualifiedName {
    QualifiedName::new(session.catalog().schema_name(table.schema), &table.name)
}

/// The tables that a statement lists, each with whether `ONLY` is before it, and then their heirs.
pub(in crate::ddl) fn with_heirs(
    session: &dyn Editor,
    listed: impl Iterator<Item = (QualifiedName, bool)>,
) -> Vec<(QualifiedName, bool)> {
    let mut all = Vec::new();
    for (name, only) in listed {
        let table = resolve::relation(session, &name).ok().filter(|_| !only);
        all.push((name, only));
        all.extend(
            table
                .iter()
                .flat_map(|it| session.catalog().heirs(it))
                .map(|it| (name_of(session, &it), true)),
        );
    }
    all
}
