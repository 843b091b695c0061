//! `CREATE INDEX`, and the indexes behind constraints.

use std::sync::Arc;

use emulator_syntax::ast::{self, CreateIndex, Expr, ExprKind};
use emulator_types::{Result, bail, error};

use super::{column, constraint, partition, partition_index};
use crate::bind::{self, type_name};
use crate::catalog::{
    Constraint, ConstraintKind, DefinitionKind, Index, IndexKey, KeySource, Oid, Relation, Tuning,
};
use crate::ddl::expression::{define_optional, define_text};
use crate::ddl::object::{naming, resolve};
use crate::ddl::{Editor, current, edit, edit_parts, skip_if, table};
use crate::execute::write;

/// Runs `CREATE INDEX`.
pub fn create(session: &mut dyn Editor, statement: &CreateIndex) -> Result<()> {
    let table = resolve::owned_relation(session, &statement.table)?;
    if !table.has_rows() {
        return Err(error!(
            WRONG_OBJECT_TYPE,
            "cannot create index on relation \"{}\"", table.name
        )
        .with_detail(format!(
            "This operation is not supported for {}s.",
            table.kind.noun()
        )));
    }
    let names = key_names(&statement.keys, &statement.include);
    let mut index = Index {
        name: name_or_choose(session, &table, statement.name.as_deref(), &names, "idx"),
        method: statement.method.clone().unwrap_or_else(|| "btree".into()),
        predicate: define_optional(
            session,
            statement.predicate.as_ref(),
            table.oid,
            DefinitionKind::IndexPredicate,
        )?,
        keys: define_keys(session, &table, &statement.keys)?,
        include: resolve::columns(&table, &statement.include, "")?,
        unique: statement.unique,
        nulls_not_distinct: statement.nulls_not_distinct,
        ..Index::default()
    };
    table::merge_options(&mut index.options, &statement.options);
    if let Some(conflict) = naming::class_conflict(session.catalog(), table.schema, &index.name) {
        return skip_if(session, statement.if_not_exists, conflict);
    }
    let index = attach(session, &table, index)?;
    write::build_index(session, index.oid)?;
    match statement.only {
        true => Ok(()),
        false => partition_index::pass_down(session, index.oid),
    }
}

/// Checks an index and puts it on its table. The caller builds it.
pub fn attach(session: &mut dyn Editor, table: &Relation, mut index: Index) -> Result<Arc<Index>> {
    let method = index.method.as_str();
    let exists = match method {
        "btree" | "hash" | "gin" | "gist" | "spgist" | "brin" => true,
        "hnsw" | "ivfflat" => session.catalog().extension_named("vector").is_some(),
        extension => session.catalog().extension_named(extension).is_some(),
    };
    if !exists {
        bail!(
            UNDEFINED_OBJECT,
            "access method \"{method}\" does not exist"
        );
    }
    if index.unique && method != "btree" {
        bail!(
            FEATURE_NOT_SUPPORTED,
            "access method \"{method}\" does not support unique indexes"
        );
    }
    index
        .keys
        .iter()
        .try_for_each(|key| require_operator_class(session, method, key))?;
    if index.unique {
        partition::require_key_covered(table, &index)?;
    }
    naming::require_free_class(session.catalog(), table.schema, &index.name)?;
    index.oid = session.catalog_mut().allocate_oid();
    let index = Arc::new(index);
    edit(session, table.oid, |table| {
        table.indexes.push(index.clone())
    });
    Ok(index)
}

/// Fails where Postgres would have no way to index a key with this method.
pub fn require_operator_class(session: &dyn Editor, method: &str, key: &IndexKey) -> Result<()> {
    let catalog = session.catalog();
    // The classes of a method such as `pgroonga` are not known.
    let is_known = || catalog.operator_classes(Some(method)).next().is_some();
    if let Some(name) = &key.operator_class {
        return match catalog.class_of_key(method, key) {
            None if is_known() => bail!(
                UNDEFINED_OBJECT,
                "operator class \"{name}\" does not exist for access method \"{method}\""
            ),
            Some(class) if !catalog.class_accepts(&class, key.ty) => bail!(
                DATATYPE_MISMATCH,
                "operator class \"{name}\" does not accept data type {}",
                type_name(session, key.ty)
            ),
            _ => Ok(()),
        };
    }
    let has_default = match method {
        "btree" => catalog.base_type(key.ty, -1).0.has_equality(),
        _ => catalog.default_class(method, key.ty).is_some() || !is_known(),
    };
    if !has_default {
        let ty = type_name(session, key.ty);
        return Err(error!(UNDEFINED_OBJECT, "data type {ty} has no default operator class for access method \"{method}\"")
            .with_hint("You must specify an operator class for the index or define a default operator class for the data type."));
    }
    Ok(())
}

/// An ascending key on a column.
pub fn column_key(table: &Relation, at: usize) -> IndexKey {
    let (source, ty) = (KeySource::Column(at), table.columns[at].ty);
    IndexKey {
        source,
        ty,
        descending: false,
        nulls_first: false,
        operator_class: None,
        collation: None,
        tuning: None,
    }
}

/// Binds the keys of an index or partitioned table.
pub fn define_keys(
    session: &mut dyn Editor,
    table: &Relation,
    keys: &[ast::IndexKey],
) -> Result<Vec<IndexKey>> {
    let define = |key: &ast::IndexKey| {
        let (source, ty) = match key.column() {
            Some(name) => {
                let at = resolve::columns(table, &[name.to_owned()], "")?[0];
                (KeySource::Column(at), table.columns[at].ty)
            }
            None => {
                let expression = bind::define_expression(
                    session,
                    &key.expr,
                    Some(table.oid),
                    DefinitionKind::IndexKey,
                    None,
                )?;
                let ty = expression.result_type();
                (KeySource::Expression(expression), ty)
            }
        };
        let mut tuning = Tuning::default();
        table::merge_options(&mut tuning.options, &key.class_options);
        Ok(IndexKey {
            tuning: (!tuning.options.is_empty()).then(|| Box::new(tuning)),
            source,
            ty,
            descending: key.descending,
            nulls_first: key.nulls_first.unwrap_or(key.descending),
            operator_class: key.operator_class.as_ref().map(|class| class.name.clone()),
            collation: column::collation(key.collation.as_ref()),
        })
    };
    keys.iter().map(define).collect()
}

/// What each key and included column is called in a made-up index name.
pub fn key_names(keys: &[ast::IndexKey], include: &[String]) -> Vec<String> {
    let written = keys
        .iter()
        .map(|key| expression_name(&key.expr.node).unwrap_or("expr"));
    numbered(written.chain(include.iter().map(String::as_str)))
}

/// What an index's columns are called.
pub(crate) fn column_names(table: &Relation, index: &Index) -> Vec<String> {
    let keys = index.keys.iter().map(|key| match &key.source {
        KeySource::Column(at) => table.column_name(*at),
        KeySource::Expression(it) => (it.expr().ok().and_then(expression_name)).unwrap_or("expr"),
    });
    numbered(keys.chain(index.include.iter().map(|at| table.column_name(*at))))
}

/// A name that comes again gets a number.
fn numbered<'a>(written: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut names: Vec<String> = Vec::new();
    for name in written {
        let mut candidates =
            std::iter::once(name.to_owned()).chain((1..).map(|number| format!("{name}{number}")));
        names.extend(candidates.find(|candidate| !names.contains(candidate)));
    }
    names
}

fn expression_name(expression: &Expr) -> Option<&str> {
    match &expression.kind {
        ExprKind::Column(parts) => parts.last().map(String::as_str),
        ExprKind::Call(call) => Some(&call.name.name),
        ExprKind::Field { name, .. } => Some(name),
        ExprKind::Cast { operand, ty } => expression_name(operand).or(Some(&ty.name.name)),
        ExprKind::Collate { operand, .. } | ExprKind::Subscript { base: operand, .. } => {
            expression_name(operand)
        }
        ExprKind::Coalesce(_) => Some("coalesce"),
        ExprKind::NullIf(..) => Some("nullif"),
        ExprKind::Greatest(_) => Some("greatest"),
        ExprKind::Least(_) => Some("least"),
        ExprKind::Case { .. } => Some("case"),
        _ => None,
    }
}

/// The name that was written, or else one made from the columns and a label such as `key`.
pub fn name_or_choose(
    session: &dyn Editor,
    table: &Relation,
    name: Option<&str>,
    columns: &[String],
    label: &str,
) -> String {
    let (catalog, schema) = (session.catalog(), table.schema);
    let is_taken = |name: &str| {
        catalog.class_in(schema, name).is_some()
            || (label != "idx" && naming::is_constraint_name(catalog, schema, name))
    };
    let columns: Vec<_> = columns.iter().map(String::as_str).collect();
    name.map_or_else(
        || naming::choose(&table.name, &columns, label, is_taken),
        String::from,
    )
}

/// Renames an index, and the constraint that it enforces.
pub fn rename(session: &mut dyn Editor, table: &Relation, oid: Oid, name: &str) -> Result<()> {
    naming::require_free_class(session.catalog(), table.schema, name)?;
    if table.index_constraint(oid).is_some() {
        constraint::require_free_name(table, name)?;
    }
    edit(session, table.oid, |table| {
        edit_parts(
            &mut table.indexes,
            |index| index.oid == oid,
            |index| index.name = name.into(),
        );
        edit_parts(
            &mut table.constraints,
            |key| key.index() == Some(oid),
            |key| key.name = name.into(),
        );
    });
    Ok(())
}

/// An index of `source` as it would be on a table that has the same column names.
pub fn moved(
    session: &mut dyn Editor,
    source: &Relation,
    original: &Index,
    target: &Relation,
) -> Result<Index> {
    let table = target.oid;
    let moved = |at: &usize| resolve::column(target, source.column_name(*at));
    let mut index = Index {
        comment: None,
        parent: None,
        is_clustered: false,
        ..original.clone()
    };
    for key in &mut index.keys {
        key.source = match &key.source {
            KeySource::Column(at) => KeySource::Column(moved(at)?),
            KeySource::Expression(expression) => {
                let text = expression.deparse(session)?;
                KeySource::Expression(define_text(
                    session,
                    text,
                    Some(table),
                    DefinitionKind::IndexKey,
                    None,
                )?)
            }
        };
    }
    if let Some(predicate) = &mut index.predicate {
        let text = predicate.deparse(session)?;
        *predicate = define_text(
            session,
            text,
            Some(table),
            DefinitionKind::IndexPredicate,
            None,
        )?;
    }
    index.include = original.include.iter().map(moved).collect::<Result<_>>()?;
    Ok(index)
}

/// Gives a table an index like one of `source`, whose column names it has, with its constraint.
pub fn copy(
    session: &mut dyn Editor,
    source: &Relation,
    original: &Index,
    table: Oid,
) -> Result<Oid> {
    let target = current(session, table)?;
    let mut index = moved(session, source, original, &target)?;
    let moved = |at: &usize| resolve::column(&target, source.column_name(*at));
    let (key, names) = (
        source.index_constraint(original.oid),
        column_names(source, original),
    );
    let (names, label) = match key.map(|key| &key.kind) {
        Some(ConstraintKind::PrimaryKey { .. }) => (Vec::new(), "pkey"),
        Some(ConstraintKind::Unique { .. }) => (names, "key"),
        Some(_) => (names, "excl"),
        None => (names, "idx"),
    };
    index.name = name_or_choose(session, &target, None, &names, label);
    let index = attach(session, &target, index)?;
    if let Some(key) = key {
        let mut key = Constraint {
            name: index.name.clone(),
            comment: None,
            ..Constraint::clone(key)
        };
        key.columns = key.columns.iter().map(moved).collect::<Result<_>>()?;
        if let ConstraintKind::PrimaryKey { index: own }
        | ConstraintKind::Unique { index: own }
        | ConstraintKind::Exclusion { index: own, .. } = &mut key.kind
        {
            *own = index.oid;
        }
        constraint::attach(session, table, key)?;
    }
    write::build_index(session, index.oid).map(|()| index.oid)
}
