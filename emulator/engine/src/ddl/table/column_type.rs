//! `ALTER COLUMN ... TYPE`: converting the rows, and binding again what reads the column.

use std::sync::Arc;

use emulator_syntax::ast::{Expr, QualifiedName, SequenceOption, Sourced, TypeName};
use emulator_syntax::quote_identifier;
use emulator_types::{Error, Result, SqlState, Type, Value, bail, error};

use super::{column, foreign_key, index, partition, partition_index, sequence};
use crate::bind::{self, type_name};
use crate::catalog::{
    Column, ConstraintKind, Definition, DefinitionKind, KeySource, Oid, Relation,
};
use crate::ddl::expression::{columns_read, define_text};
use crate::ddl::object::address::Address;
use crate::ddl::object::{dependency, resolve};
use crate::ddl::{Editor, current, edit};
use crate::execute::{all_rows, write};

/// A change of type, with the column's new values in the order of the table's rows.
pub struct Change {
    at: usize,
    new: Column,
    written: TypeName,
    values: Vec<Value>,
}

/// Works out a change. Every `USING` of a statement reads the rows as they were before it.
pub fn prepare(
    session: &mut dyn Editor,
    table: &Relation,
    name: &str,
    written: &TypeName,
    collation: Option<&QualifiedName>,
    using: Option<&Sourced<Expr>>,
) -> Result<Change> {
    let at = resolve::column(table, name)?;
    let (ty, typmod) = bind::resolve_type(session, written)?;
    let new = Column {
        collation: bind::find_collation(session, collation, ty)?,
        ..Column::new(name, ty, typmod)
    };
    column::require_storable(session, table, &new)?;
    partition::require_not_key(session, table, at, "alter")?;
    let mut values = Vec::new();
    if table.has_rows() {
        let conversion = conversion(session, table, &new, using)?;
        for (_, row) in all_rows(session, table.oid)? {
            values.push(conversion.evaluate(session, &[&row])?);
        }
    }
    let written = written.clone();
    Ok(Change {
        at,
        new,
        written,
        values,
    })
}

/// Makes a prepared change.
pub fn apply(session: &mut dyn Editor, table: &Relation, change: Change) -> Result<()> {
    let Change {
        at,
        new,
        written,
        values,
    } = change;
    resolve::column(table, &new.name)?;
    let mut new = Column {
        ty: new.ty,
        typmod: new.typmod,
        collation: new.collation,
        ..table.columns[at].clone()
    };
    if let Some(tuning) = &mut new.tuning {
        (tuning.storage, tuning.compression) = (None, None);
    }
    require_row_type_unstored(session, table)?;
    require_no_reader(session, table, at)?;
    convert_expressions(session, table.oid, &mut new)?;
    if let Some(identity) = new.identity {
        column::require_identity_type(new.ty)?;
        sequence::change(session, identity.sequence, &[SequenceOption::As(written)])?;
    }

    // Postgres leaves the rows alone when their stored form fits the new type as it is.
    let is_text = |ty| matches!(ty, Type::TEXT | Type::VARCHAR);
    let old = &table.columns[at];
    let mut is_unchanged = (old.ty == new.ty || is_text(old.ty) && is_text(new.ty))
        && (new.typmod == -1 || (0..=new.typmod).contains(&old.typmod));
    let mut rows = Vec::new();
    if !values.is_empty() {
        for ((id, mut row), value) in all_rows(session, table.oid)?.into_iter().zip(values) {
            is_unchanged &= row[at] == value;
            row[at] = value;
            rows.push((id, row));
        }
    }
    // The texts must be taken while the column has its old type, and bound once it has the new.
    let mut rebound = table.clone();
    let mut texts = Vec::new();
    for (_, reader) in readers(&mut rebound, at) {
        texts.push(reader.deparse(session)?);
    }
    edit(session, table.oid, |table| table.columns[at] = new.clone());
    for ((kind, reader), text) in readers(&mut rebound, at).into_iter().zip(texts) {
        *reader = define_text(session, text, Some(table.oid), kind, None)?;
    }
    rebound.columns[at] = new;
    retype_keys(session, &mut rebound)?;
    is_unchanged &= index::refold(session, &mut rebound)?;
    session.catalog_mut().put(rebound);
    require_domain_checks_hold(session, table.oid, at)?;
    if table.has_rows() {
        partition::share_columns(session, table.oid)?;
        partition_index::follow_types(session, table.oid, at)?;
        match is_unchanged {
            true => write::rewrite_in_place(session, table.oid, rows, None)?,
            false => write::replace_rows(
                session,
                table.oid,
                rows.into_iter().map(|it| it.1).collect(),
            )?,
        }
        if !is_unchanged {
            super::maintenance::note_rewrite(session, table);
        }
        validate(session, table.oid, at)?;
    }
    Ok(())
}

/// Fails if a domain's check reads the column as a field, and makes no sense with its new type.
fn require_domain_checks_hold(session: &dyn Editor, table: Oid, at: usize) -> Result<()> {
    let domains = session.catalog().user_types().filter_map(|it| it.domain());
    for check in domains.flat_map(|it| &it.checks) {
        if columns_read(&check.expression, table).contains(&at) {
            check.expression.positions_read(session)?;
        }
    }
    Ok(())
}

/// The expression that gives each row's new value.
fn conversion(
    session: &mut dyn Editor,
    table: &Relation,
    new: &Column,
    using: Option<&Sourced<Expr>>,
) -> Result<Definition> {
    let (subject, kind, target) = (
        Some(table.oid),
        DefinitionKind::Transform,
        Some((new.ty, new.typmod)),
    );
    let (name, quoted) = (&new.name, quote_identifier(&new.name));
    let type_name = type_name(session, new.ty);
    let Some(using) = using else {
        let with_typmod = session
            .catalog()
            .type_name(&session.search_path(), new.ty, new.typmod);
        return define_text(session, quoted.to_string(), subject, kind, target).map_err(
            on_mismatch(
                error!(
                    DATATYPE_MISMATCH,
                    "column \"{name}\" cannot be cast automatically to type {type_name}"
                )
                .with_hint(format!(
                    "You might need to specify \"USING {quoted}::{with_typmod}\"."
                )),
            ),
        );
    };
    bind::define_expression(session, using, subject, kind, target).map_err(on_mismatch(
        error!(DATATYPE_MISMATCH, "result of USING clause for column \"{name}\" cannot be cast automatically to type {type_name}")
            .with_hint("You might need to add an explicit cast."),
    ))
}

fn on_mismatch(replacement: Error) -> impl FnOnce(Error) -> Error {
    move |error| {
        if error.code == SqlState::DATATYPE_MISMATCH {
            replacement
        } else {
            error
        }
    }
}

/// Casts the column's default or generation expression to its new type.
fn convert_expressions(session: &mut dyn Editor, table: Oid, column: &mut Column) -> Result<()> {
    let (name, target) = (&column.name, Some((column.ty, column.typmod)));
    let type_name = type_name(session, column.ty);
    let expressions = [
        (
            &mut column.default,
            "default",
            None,
            DefinitionKind::Default,
        ),
        (
            &mut column.generated,
            "generation expression",
            Some(table),
            DefinitionKind::Generated,
        ),
    ];
    for (expression, noun, subject, kind) in expressions {
        let Some(expression) = expression else {
            continue;
        };
        let text = expression.deparse(session)?;
        *expression =
            define_text(session, text, subject, kind, target).map_err(on_mismatch(error!(
                DATATYPE_MISMATCH,
                "{noun} for column \"{name}\" cannot be cast automatically to type {type_name}"
            )))?;
    }
    Ok(())
}

/// Fails if a table stores values of this relation's row type, which could not follow a change.
pub fn require_row_type_unstored(session: &dyn Editor, relation: &Relation) -> Result<()> {
    let catalog = session.catalog();
    for other in catalog.relations().filter(|other| other.has_rows()) {
        let holds_rows = |(_, field): &(usize, &Column)| {
            column::contains_type(catalog, field.ty, relation.row_type())
        };
        let in_index = other.indexes.iter().find_map(|it| {
            let at = (it.keys.iter())
                .position(|key| column::contains_type(catalog, key.ty, relation.row_type()))?;
            Some(format!(
                "{}.{}",
                it.name,
                index::column_names(other, it)[at]
            ))
        });
        let in_table = other.live_columns().find(holds_rows);
        if let Some(column) = in_table
            .map(|(_, it)| format!("{}.{}", other.name, it.name))
            .or(in_index)
        {
            let name = &relation.name;
            match relation.has_rows() {
                true => bail!(
                    FEATURE_NOT_SUPPORTED,
                    "cannot alter table \"{name}\" because column \"{column}\" uses its row type"
                ),
                false => bail!(
                    FEATURE_NOT_SUPPORTED,
                    "cannot alter type \"{name}\" because column \"{column}\" uses it"
                ),
            }
        }
    }
    Ok(())
}

/// Fails if something reads the column that Postgres does not rebuild.
fn require_no_reader(session: &dyn Editor, table: &Relation, at: usize) -> Result<()> {
    let name = table.column_name(at);
    for edge in dependency::all(session.catalog()) {
        if edge.on != Address::Column(table.oid, at) || edge.automatic {
            continue;
        }
        let reader = edge.dependent.describe(session);
        let (usage, detail) = match edge.dependent {
            Address::Object(oid) if session.catalog().function(oid).is_some() => (
                "by a function or procedure",
                format!("{reader} depends on column \"{name}\""),
            ),
            Address::Object(_) => (
                "by a view or rule",
                format!("rule _RETURN on {reader} depends on column \"{name}\""),
            ),
            Address::Rule(_) => (
                "by a view or rule",
                format!("{reader} depends on column \"{name}\""),
            ),
            Address::Policy(_) => (
                "in a policy definition",
                format!("{reader} depends on column \"{name}\""),
            ),
            Address::Trigger(_) => (
                "in a trigger definition",
                format!("{reader} depends on column \"{name}\""),
            ),
            Address::Column(_, other) => {
                let other = table.column_name(other);
                (
                    "by a generated column",
                    format!("Column \"{name}\" is used by generated column \"{other}\"."),
                )
            }
            _ => continue,
        };
        return Err(error!(
            FEATURE_NOT_SUPPORTED,
            "cannot alter type of a column used {usage}"
        )
        .with_detail(detail));
    }
    Ok(())
}

/// The checks and index expressions that read a column.
fn readers(table: &mut Relation, at: usize) -> Vec<(DefinitionKind, &mut Definition)> {
    let mut found = Vec::new();
    for constraint in &mut table.constraints {
        if let ConstraintKind::Check(expression) = &mut Arc::make_mut(constraint).kind {
            found.push((DefinitionKind::Check, expression));
        }
    }
    for index in table.indexes.iter_mut().map(Arc::make_mut) {
        found.extend(
            index
                .predicate
                .as_mut()
                .map(|predicate| (DefinitionKind::IndexPredicate, predicate)),
        );
        for key in &mut index.keys {
            if let KeySource::Expression(expression) = &mut key.source {
                found.push((DefinitionKind::IndexKey, expression));
            }
        }
    }
    found.retain(|(_, definition)| columns_read(definition, table.oid).contains(&at));
    found
}

fn retype_keys(session: &dyn Editor, table: &mut Relation) -> Result<()> {
    let types: Vec<Type> = table.columns.iter().map(|column| column.ty).collect();
    for index in table.indexes.iter_mut().map(Arc::make_mut) {
        for key in &mut index.keys {
            let ty = match &key.source {
                KeySource::Column(at) => types[*at],
                KeySource::Expression(expression) => expression.result_type(),
            };
            let old = std::mem::replace(&mut key.ty, ty);
            if old != ty {
                // A class that was only the default one is chosen again.
                let default = session.catalog().default_class(&index.method, old);
                (key.operator_class).take_if(|name| default.is_some_and(|it| it.name == name));
                index::require_operator_class(session, &index.method, key)?;
            }
        }
    }
    Ok(())
}

/// Checks the converted rows against every constraint that involves the column.
pub fn validate(session: &mut dyn Editor, table: Oid, at: usize) -> Result<()> {
    let (catalog, relation) = (session.catalog().clone(), current(session, table)?);
    if relation.columns[at].not_null {
        write::validate_not_null(session, table, at)?;
    }
    let own = relation
        .constraints
        .iter()
        .filter(|own| own.index().is_none() && own.columns.contains(&at));
    let inbound = catalog
        .referencing(table)
        .filter(|(_, _, key)| key.referenced_columns.contains(&at));
    for (holder, constraint) in own
        .map(|own| (&relation, own))
        .chain(inbound.map(|(holder, key, _)| (holder, key)))
    {
        foreign_key::require_comparable(session, holder, constraint)?;
        if constraint.validated {
            write::validate_constraint(session, holder.oid, &constraint.name)?;
        }
    }
    Ok(())
}
