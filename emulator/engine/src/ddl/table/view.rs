//! Relations made from a query: views, materialized views and `CREATE TABLE AS`.

use emulator_syntax::ast::{self, CreateTableAs, CreateView, QualifiedName, Query, Sourced};
use emulator_types::{Result, bail, error};

use super::column;
use crate::bind;
use crate::catalog::{
    Catalog, Column, Definition, Oid, Persistence, Privileges, Relation, RelationKind, Use,
};
use crate::ddl::object::{naming, permission, resolve};
use crate::ddl::{Editor, current, edit, skip_if, table};
use crate::execute::{Prepared, write};
use crate::plan::Parameters;

/// Binds a query for storing, and gives its columns.
fn define(
    session: &mut dyn Editor,
    query: &Sourced<Query>,
    names: &[String],
) -> Result<(Definition, Vec<Column>)> {
    let (definition, columns) =
        crate::ddl::locks::define(session, |it| bind::define_view(it, query))?;
    let columns = columns.iter().map(|it| {
        Ok(Column {
            collation: it.collation.clone()?,
            ..Column::new(&it.name, it.ty, it.typmod)
        })
    });
    Ok((definition, renamed(columns.collect::<Result<_>>()?, names)?))
}

/// Gives the first columns the names that were written for them.
fn renamed(mut columns: Vec<Column>, names: &[String]) -> Result<Vec<Column>> {
    if names.len() > columns.len() {
        bail!(SYNTAX_ERROR, "too many column names were specified");
    }
    columns
        .iter_mut()
        .zip(names)
        .for_each(|(column, name)| column.name = name.clone());
    Ok(columns)
}

/// The relations that a query reads directly.
fn sources<'a>(
    catalog: &'a Catalog,
    query: &'a Definition,
) -> impl Iterator<Item = &'a std::sync::Arc<Relation>> {
    query.uses().iter().filter_map(|used| match used {
        Use::Relation(oid) => catalog.relation(*oid),
        _ => None,
    })
}

/// Runs `CREATE [OR REPLACE] VIEW`.
pub fn create(session: &mut dyn Editor, statement: &CreateView) -> Result<()> {
    let (query, columns) = define(session, &statement.query, &statement.columns)?;
    let reads_temporary = sources(session.catalog(), &query)
        .any(|source| matches!(source.persistence, Persistence::Temporary(_)));
    let persistence = match statement.temporary || reads_temporary {
        true => ast::Persistence::Temporary,
        false => ast::Persistence::Permanent,
    };
    let mut view = table::draft(
        session,
        &statement.name,
        RelationKind::View,
        persistence,
        ast::OnCommit::PreserveRows,
    )?;
    table::set_options(&mut view, &statement.options)?;
    (view.query, view.columns) = (Some(query), columns);
    let oid = match session
        .catalog()
        .relation_in(view.schema, &view.name)
        .cloned()
    {
        Some(old) if statement.or_replace => replace(session, &old, view).map(|()| old.oid)?,
        _ => table::add(session, view)?,
    };
    require_checkable(session, oid)
}

/// Fails for a view with `WITH CHECK OPTION` that cannot be written through.
pub fn require_checkable(session: &dyn Editor, view: Oid) -> Result<()> {
    let view = current(session, view)?;
    match view.check_option() {
        Some(_) => bind::require_checkable(session, &view),
        None => Ok(()),
    }
}

fn replace(session: &mut dyn Editor, old: &Relation, new: Relation) -> Result<()> {
    permission::require_relation_owner(session, old)?;
    resolve::require_kind(old, RelationKind::View)?;
    if new.columns.len() < old.columns.len() {
        bail!(INVALID_TABLE_DEFINITION, "cannot drop columns from view");
    }
    for (was, is) in old.columns.iter().zip(&new.columns) {
        let name = &was.name;
        if *name != is.name {
            return Err(error!(
                INVALID_TABLE_DEFINITION,
                "cannot change name of view column \"{name}\" to \"{}\"", is.name
            )
            .with_hint(
                "Use ALTER VIEW ... RENAME COLUMN ... to change name of view column instead.",
            ));
        }
        if let (Some(from), Some(to)) = (&was.collation, &is.collation)
            && from != to
        {
            let [from, to] = [from, to].map(|it| session.catalog().collation_location(it).1);
            bail!(
                INVALID_TABLE_DEFINITION,
                "cannot change collation of view column \"{name}\" from \"{from}\" to \"{to}\""
            );
        }
        if (was.ty, was.typmod) != (is.ty, is.typmod) {
            let [from, to] = [was, is].map(|column| {
                session
                    .catalog()
                    .type_name(&session.search_path(), column.ty, column.typmod)
            });
            bail!(
                INVALID_TABLE_DEFINITION,
                "cannot change data type of view column \"{name}\" from {from} to {to}"
            );
        }
    }
    let mut view = Relation {
        query: new.query,
        options: new.options,
        origin: new.origin,
        ..old.clone()
    };
    for added in new.columns.into_iter().skip(old.columns.len()) {
        if view.column_position(&added.name).is_some() {
            bail!(
                DUPLICATE_COLUMN,
                "column \"{}\" of relation \"{}\" already exists",
                added.name,
                view.name
            );
        }
        column::require_storable(session, &view, &added)?;
        view.columns.push(added);
    }
    session.catalog_mut().put(view);
    Ok(())
}

/// Runs `CREATE TABLE AS` or `CREATE MATERIALIZED VIEW`, and gives the number of rows.
pub fn create_from_query(
    session: &mut dyn Editor,
    statement: &CreateTableAs,
    parameters: Parameters,
) -> Result<Option<u64>> {
    let kind = if statement.materialized_view {
        RelationKind::MaterializedView
    } else {
        RelationKind::Table
    };
    let mut relation = table::draft(
        session,
        &statement.name,
        kind,
        statement.persistence,
        statement.on_commit,
    )?;
    if let Some(conflict) =
        naming::class_conflict(session.catalog(), relation.schema, &relation.name)
    {
        return skip_if(session, statement.if_not_exists, conflict).map(|()| None);
    }
    table::set_options(&mut relation, &statement.options)?;
    if statement.materialized_view {
        let (query, columns) = define(session, &statement.query, &statement.columns)?;
        if sources(session.catalog(), &query)
            .any(|it| matches!(it.persistence, Persistence::Temporary(_)))
        {
            bail!(
                FEATURE_NOT_SUPPORTED,
                "materialized views must not use temporary tables or views"
            );
        }
        (relation.query, relation.columns) = (Some(query.clone()), columns);
        relation.unpopulated = !statement.with_data;
        let oid = table::add(session, relation)?;
        return statement
            .with_data
            .then(|| fill(session, oid, &query))
            .transpose();
    }
    let query = Prepared::new(ast::Statement::Query(Box::new(
        statement.query.node.clone(),
    )));
    let (columns, rows) = match statement.with_data {
        true => query
            .execute(session, parameters)
            .map(|outcome| (outcome.columns, outcome.rows))?,
        false => (query.describe(session, parameters)?.columns, Vec::new()),
    };
    let columns = columns
        .iter()
        .map(|it| Column::new(&it.name, it.ty, it.typmod));
    relation.columns = renamed(columns.collect(), &statement.columns)?;
    let collations = bind::result_collations(session, &statement.query.node, parameters)?;
    for (column, collation) in relation.columns.iter_mut().zip(collations) {
        column.collation = collation;
    }
    let (oid, count) = (table::add(session, relation)?, rows.len() as u64);
    write::replace_rows(session, oid, rows)?;
    Ok(statement.with_data.then_some(count))
}

fn fill(session: &mut dyn Editor, table: Oid, query: &Definition) -> Result<u64> {
    let owner = current(session, table)?.owner;
    let rows = super::maintenance::restricted(session, owner, |it| query.view_rows(it))?;
    let count = rows.len() as u64;
    write::refill(session, table, rows)?;
    Ok(count)
}

/// Runs `REFRESH MATERIALIZED VIEW`.
pub fn refresh(
    session: &mut dyn Editor,
    name: &QualifiedName,
    concurrently: bool,
    with_data: bool,
) -> Result<()> {
    let view = resolve::relation(session, name)?;
    if !permission::owns(session, view.owner) {
        permission::require_on_relation(session, &view, Privileges::MAINTAIN)?;
    }
    let Some(query) = view
        .query
        .as_ref()
        .filter(|_| view.kind == RelationKind::MaterializedView)
    else {
        bail!(
            FEATURE_NOT_SUPPORTED,
            "\"{}\" is not a materialized view",
            view.name
        );
    };
    if concurrently && !with_data {
        bail!(
            SYNTAX_ERROR,
            "REFRESH options CONCURRENTLY and WITH NO DATA cannot be used together"
        );
    }
    if concurrently && view.unpopulated {
        bail!(
            FEATURE_NOT_SUPPORTED,
            "CONCURRENTLY cannot be used when the materialized view is not populated"
        );
    }
    let has_key = |view: &Relation| {
        (view.indexes.iter())
            .any(|it| it.unique && it.predicate.is_none() && it.columns().is_some())
    };
    if concurrently && !has_key(&view) {
        let name = session.catalog().qualified(view.schema, &view.name);
        return Err(error!(OBJECT_NOT_IN_PREREQUISITE_STATE, "cannot refresh materialized view \"{name}\" concurrently")
            .with_hint("Create a unique index with no WHERE clause on one or more columns of the materialized view."));
    }
    if view.unpopulated == with_data {
        edit(session, view.oid, |view| view.unpopulated = !with_data);
    }
    match with_data {
        true => fill(session, view.oid, query).map(drop)?,
        false => write::replace_rows(session, view.oid, Vec::new())?,
    }
    // The query may have dropped the index.
    if concurrently && !has_key(&*current(session, view.oid)?) {
        bail!(
            INTERNAL_ERROR,
            "could not find suitable unique index on materialized view"
        );
    }
    Ok(())
}
