//! `CREATE TABLE`, and what the creation of every relation shares.

pub(super) mod alter_table;
pub(crate) mod column;
pub(super) mod column_type;
pub(super) mod constraint;
pub(super) mod foreign_key;
pub(crate) mod index;
pub(super) mod inheritance;
pub(super) mod maintenance;
mod options;
pub(super) mod partition;
mod partition_bound;
pub(crate) mod partition_index;
mod partition_rules;
pub(super) mod sequence;
mod trigger_firing;
pub(super) mod truncate;
pub(super) mod tuning;
pub(super) mod view;

use emulator_syntax::ast::{
    self, ConstraintKind, CreateTable, NamedOption, QualifiedName, TableElement,
};
use emulator_types::{Result, bail, error};

use super::expression::define_text;
use super::object::{naming, permission, resolve};
use super::{Editor, current, edit, edit_parts, skip_if, temporary};
use crate::catalog::{
    Column, DefinitionKind, Oid, OnCommit, PG_CATALOG, Persistence, Privileges, Relation,
    RelationKind,
};

/// Runs `CREATE TABLE`.
pub(super) fn create(session: &mut dyn Editor, statement: &CreateTable) -> Result<()> {
    let mut table = draft(
        session,
        &statement.name,
        RelationKind::Table,
        statement.persistence,
        statement.on_commit,
    )?;
    if let Some(conflict) = naming::class_conflict(session.catalog(), table.schema, &table.name) {
        return skip_if(session, statement.if_not_exists, conflict);
    }

    set_options(&mut table, &statement.options)?;
    if let Some((parent, _)) = &statement.partition_of {
        let parent = resolve::owned_relation(session, parent)?;
        partition_rules::require_creatable(&parent, &table, &statement.elements)?;
        table.columns = partition::inherited_columns(&parent);
    }
    for element in &statement.elements {
        match element {
            TableElement::Column(definition) => {
                table.columns.push(column::declare(session, definition)?)
            }
            TableElement::Like { table: source, .. } => {
                let source = resolve::relation(session, source)?;
                if source.kind == RelationKind::Sequence {
                    bail!(
                        WRONG_OBJECT_TYPE,
                        "relation \"{}\" is invalid in LIKE clause",
                        source.name
                    );
                }
                permission::require_on_relation(
                    session,
                    &source,
                    Privileges::SELECT | Privileges::USAGE,
                )?;
                table
                    .columns
                    .extend(source.live_columns().map(|(_, column)| Column {
                        not_null: column.not_null,
                        collation: column.collation.clone(),
                        ..Column::new(&column.name, column.ty, column.typmod)
                    }));
            }
            TableElement::ColumnOptions { .. } | TableElement::Constraint(_) => {}
        }
    }
    inheritance::merge_columns(session, &mut table, statement)?;
    let oid = add(session, table)?;
    inheritance::adopt(session, oid)?;
    if let Some((parent, bound)) = &statement.partition_of {
        let parent = resolve::relation(session, parent)?.oid;
        partition::attach(session, parent, oid, bound)?;
    }
    if let Some(key) = &statement.partition_by {
        partition::set_key(session, oid, key)?;
        options::check_relation(&*current(session, oid)?, &statement.options)?;
    }
    if let Some(partition) = &current(session, oid)?.partition {
        partition_index::inherit(session, partition.parent, oid)?;
    }
    complete(session, oid, &statement.elements)?;
    partition_rules::require_stored_key(&*current(session, oid)?)
}

/// Adds all that needs the table to exist: defaults, sequences, constraints and indexes.
fn complete(session: &mut dyn Editor, table: Oid, elements: &[TableElement]) -> Result<()> {
    let mut constraints = Vec::new();
    for element in elements {
        match element {
            TableElement::Column(definition) => {
                column::complete(session, table, definition)?;
                constraints.extend(&definition.constraints);
            }
            TableElement::ColumnOptions {
                name,
                constraints: own,
            } => {
                let at = resolve::column(&*current(session, table)?, name)?;
                column::apply_properties(session, table, at, own)?;
                constraints.extend(own);
            }
            TableElement::Constraint(constraint) => constraints.push(constraint),
            TableElement::Like {
                table: source,
                including,
            } => {
                let source = resolve::relation(session, source)?;
                copy_like(session, table, &source, including)?;
            }
        }
    }
    constraints.sort_by_key(|constraint| match constraint.kind {
        ConstraintKind::PrimaryKey(_) => 1,
        ConstraintKind::Unique(_) | ConstraintKind::Exclude(_) => 2,
        ConstraintKind::ForeignKey(_) => 3,
        _ => 0,
    });
    for constraint in without_repeated_keys(constraints) {
        // A new table has no rows to excuse.
        constraint::add(
            session,
            table,
            &ast::Constraint {
                not_valid: false,
                ..constraint
            },
        )?;
    }
    Ok(())
}

/// Postgres makes one index of keys that are declared twice, and keeps a name if either has one.
fn without_repeated_keys(constraints: Vec<&ast::Constraint>) -> Vec<ast::Constraint> {
    let mut kept: Vec<ast::Constraint> = Vec::new();
    for constraint in constraints {
        let repeats = |earlier: &&mut ast::Constraint| match (&earlier.kind, &constraint.kind) {
            (
                ConstraintKind::PrimaryKey(a) | ConstraintKind::Unique(a),
                ConstraintKind::Unique(b),
            ) => a == b && earlier.deferrable == constraint.deferrable,
            _ => false,
        };
        match kept.iter_mut().find(repeats) {
            Some(earlier) => earlier.name = earlier.name.take().or(constraint.name.clone()),
            None => kept.push(constraint.clone()),
        }
    }
    kept
}

/// Copies what `LIKE source INCLUDING ...` asks for beyond the columns.
fn copy_like(
    session: &mut dyn Editor,
    table: Oid,
    source: &Relation,
    including: &[String],
) -> Result<()> {
    let includes = |what: &str| including.iter().any(|included| included == what);
    for (_, from) in source.live_columns() {
        let at = resolve::column(&*current(session, table)?, &from.name)?;
        let mut generated = None;
        if let Some(expression) = from.generated.as_ref().filter(|_| includes("generated")) {
            let (text, target) = (expression.deparse(session)?, Some((from.ty, from.typmod)));
            generated = Some(define_text(
                session,
                text,
                Some(table),
                DefinitionKind::Generated,
                target,
            )?);
        }
        edit(session, table, |table| {
            let column = &mut table.columns[at];
            column.generated = generated;
            let (storage, compression) = (includes("storage"), includes("compression"));
            column.tuning = tuning::passed_on(from.tuning.as_deref(), storage, compression);
            column.default = from.default.clone().filter(|_| includes("defaults"));
            column.comment = from.comment.clone().filter(|_| includes("comments"));
        });
        if let Some(identity) = from.identity.filter(|_| includes("identity")) {
            let options = sequence::options_of(&*current(session, identity.sequence)?);
            column::add_identity(
                session,
                table,
                at,
                &ast::Identity {
                    always: identity.always,
                    options,
                },
            )?;
            // Postgres gives the copy's sequence the limits of the original, but not its type.
            if let Some(own) = current(session, table)?.columns[at].identity {
                edit(session, own.sequence, |it| {
                    (it.sequence.iter_mut()).for_each(|it| it.ty = emulator_types::Type::INT8)
                });
            }
        }
    }
    for check in source
        .constraints
        .iter()
        .filter(|_| includes("constraints"))
    {
        if let Some(expression) = check.check() {
            let text = expression.deparse(session)?;
            let expression = define_text(session, text, Some(table), DefinitionKind::Check, None)?;
            let is_private = source.inheritable_check(&check.name).is_none();
            let copy = current(session, table)?;
            if is_private {
                constraint::require_may_stay_local(&copy)?;
            }
            let name = Some(check.name.as_str());
            inheritance::add_own_check(session, &copy, name, expression, [true, is_private])?;
            copy_comment(
                session,
                table,
                &check.name,
                check.comment.as_ref().filter(|_| includes("comments")),
            );
        }
    }
    for original in source.indexes.iter().filter(|_| includes("indexes")) {
        let copy = index::copy(session, source, original, table)?;
        if includes("comments") {
            edit(session, table, |table| {
                edit_parts(
                    &mut table.indexes,
                    |it| it.oid == copy,
                    |it| it.comment.clone_from(&original.comment),
                )
            });
        }
    }
    Ok(())
}

fn copy_comment(session: &mut dyn Editor, table: Oid, constraint: &str, comment: Option<&String>) {
    edit(session, table, |table| {
        edit_parts(
            &mut table.constraints,
            |it| it.name == constraint,
            |it| it.comment = comment.cloned(),
        )
    });
}

/// A relation that is not yet in the catalog, with its schema, owner and privileges decided.
pub(super) fn draft(
    session: &mut dyn Editor,
    name: &QualifiedName,
    kind: RelationKind,
    persistence: ast::Persistence,
    on_commit: ast::OnCommit,
) -> Result<Relation> {
    let schema = match (persistence, name.schema.as_deref()) {
        (ast::Persistence::Temporary, None | Some("pg_temp")) => temporary::schema(session)?,
        (ast::Persistence::Temporary, _) => {
            bail!(
                INVALID_TABLE_DEFINITION,
                "cannot create temporary relation in non-temporary schema"
            )
        }
        _ => naming::creation_schema(session, name)?,
    };
    if schema == PG_CATALOG {
        return Err(error!(
            INSUFFICIENT_PRIVILEGE,
            "permission denied to create \"{name}\""
        )
        .with_detail("System catalog modifications are currently disallowed."));
    }
    let is_temporary = session
        .catalog()
        .schema(schema)
        .is_some_and(|schema| schema.is_temporary());
    if is_temporary && persistence == ast::Persistence::Unlogged {
        bail!(
            INVALID_TABLE_DEFINITION,
            "only temporary relations may be created in temporary schemas"
        );
    }
    let persistence = match on_commit {
        ast::OnCommit::PreserveRows if is_temporary => {
            Persistence::Temporary(OnCommit::PreserveRows)
        }
        ast::OnCommit::DeleteRows if is_temporary => Persistence::Temporary(OnCommit::DeleteRows),
        ast::OnCommit::Drop if is_temporary => Persistence::Temporary(OnCommit::Drop),
        ast::OnCommit::PreserveRows if persistence == ast::Persistence::Unlogged => {
            Persistence::Unlogged
        }
        ast::OnCommit::PreserveRows => Persistence::Permanent,
        _ => bail!(
            INVALID_TABLE_DEFINITION,
            "ON COMMIT can only be used on temporary tables"
        ),
    };
    let (owner, origin) = (session.current_role(), session.origin().cloned());
    Ok(Relation {
        schema,
        name: name.name.clone(),
        kind,
        owner,
        persistence,
        origin,
        ..Relation::default()
    })
}

/// Puts a draft in the catalog.
pub(super) fn add(session: &mut dyn Editor, mut relation: Relation) -> Result<Oid> {
    naming::require_free_class(session.catalog(), relation.schema, &relation.name)?;
    naming::require_free_type(session.catalog(), relation.schema, &relation.name)?;
    for (at, column) in relation.live_columns() {
        if relation.column_position(&column.name) != Some(at) {
            bail!(
                DUPLICATE_COLUMN,
                "column \"{}\" specified more than once",
                column.name
            );
        }
        column::require_storable(session, &relation, column)?;
    }
    let catalog = session.catalog_mut();
    let oid = catalog.allocate_oid();
    relation.oid = oid;
    relation.acl = catalog.default_acl(relation.acl_kind(), relation.owner, Some(relation.schema));
    if relation.kind != RelationKind::Sequence {
        relation.array_type_oid = catalog.allocate_oid();
        relation.row_type_oid = catalog.allocate_oid();
    }
    catalog.put(relation);
    Ok(oid)
}

/// Adds or replaces entries of a `WITH (...)` list.
pub(super) fn merge_options(list: &mut Vec<(String, String)>, options: &[NamedOption]) {
    for option in options {
        list.retain(|(name, _)| *name != option.name);
        list.push((
            option.name.clone(),
            option.value.clone().unwrap_or_else(|| "true".into()),
        ));
    }
}

/// Checks a relation's options, and sets them.
pub(super) fn set_options(relation: &mut Relation, options: &[NamedOption]) -> Result<()> {
    options::check_relation(relation, options)?;
    merge_options(&mut relation.options, options);
    Ok(())
}
