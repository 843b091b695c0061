//! `CREATE INDEX`, and the indexes behind constraints.

use std::sync::Arc;

use emulator_syntax::ast::{self, CreateIndex, Expr, ExprKind};
use emulator_types::{Result, Type, bail, error};

use super::{constraint, partition, partition_index};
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
    if statement.concurrently && table.partition_key.is_some() && table.is_publishable() {
        bail!(
            FEATURE_NOT_SUPPORTED,
            "cannot create index on partitioned table \"{}\" concurrently",
            table.name
        );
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
    let build = |session: &mut dyn Editor| {
        write::build_index(session, index.oid)?;
        match statement.only {
            true => Ok(()),
            false => partition_index::pass_down(session, index.oid),
        }
    };
    match index.columns().is_some() && index.predicate.is_none() {
        true => build(session),
        false => super::maintenance::restricted(session, table.owner, build),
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
    require_suited(table, &index)?;
    index
        .keys
        .iter()
        .try_for_each(|key| require_operator_class(session, method, key))?;
    require_dimensions(table, &index)?;
    super::options::check_index(method, &index.options)?;
    if index.unique {
        partition::require_key_covered(table, &index)?;
    }
    naming::require_free_class(session.catalog(), table.schema, &index.name)?;
    fold_keys(session, table, &mut index)?;
    index.oid = session.catalog_mut().allocate_oid();
    let index = Arc::new(index);
    edit(session, table.oid, |table| {
        table.indexes.push(index.clone())
    });
    Ok(index)
}

/// Notes which keys have a nondeterministic collation.
fn fold_keys(session: &dyn Editor, table: &Relation, index: &mut Index) -> Result<()> {
    let catalog = session.catalog();
    if !catalog.has_auxiliaries(crate::catalog::AuxiliaryClass::Collation) {
        return Ok(());
    }
    let is_searched_by_terms = index.lags();
    for key in &mut index.keys {
        let collation = match (&key.collation, &key.source) {
            (Some(written), _) => written.declared(),
            (None, KeySource::Column(at)) => catalog
                .column_collation(&table.columns[*at])
                .and_then(|it| it.declared()),
            (None, KeySource::Expression(expression)) => expression.collation(session)?,
        };
        key.folded_by = collation.filter(|it| catalog.is_nondeterministic(*it));
        let class = key.operator_class.as_deref().unwrap_or_default();
        if key.folded_by.is_some() && class.ends_with("_pattern_ops") {
            bail!(
                FEATURE_NOT_SUPPORTED,
                "nondeterministic collations are not supported for operator class \"{class}\""
            );
        }
        if key.folded_by.is_some() && is_searched_by_terms {
            return Err(emulator_types::Error::unsupported(
                "a GIN or GiST index under a nondeterministic collation",
            ));
        }
    }
    Ok(())
}

/// As [`fold_keys`], after a column's collation has changed. Gives whether the entries can stay.
pub fn refold(session: &dyn Editor, table: &mut Relation) -> Result<bool> {
    let (old, mut is_same) = (table.clone(), true);
    for (index, was) in table.indexes.iter_mut().zip(&old.indexes) {
        fold_keys(session, &old, Arc::make_mut(index))?;
        is_same &= index
            .keys
            .iter()
            .zip(&was.keys)
            .all(|(is, was)| is.folded_by == was.folded_by);
    }
    Ok(is_same)
}

/// Fails for what an index's method cannot do.
fn require_suited(table: &Relation, index: &Index) -> Result<()> {
    const MOST_COLUMNS: usize = 32;
    let (method, keys) = (index.method.as_str(), &index.keys);
    if keys.len() + index.include.len() > MOST_COLUMNS {
        bail!(
            TOO_MANY_COLUMNS,
            "cannot use more than {MOST_COLUMNS} columns in an index"
        );
    }
    if let Some(at) = keys.iter().position(|it| it.ty == Type::RECORD) {
        bail!(
            INVALID_TABLE_DEFINITION,
            "column \"{}\" has pseudo-type record",
            column_names(table, index)[at]
        );
    }
    let lacking = match method {
        "hash" | "gin" | "brin" | "hnsw" | "ivfflat" if !index.include.is_empty() => {
            "included columns"
        }
        "hash" | "spgist" | "hnsw" | "ivfflat" if keys.len() > 1 => "multicolumn indexes",
        "btree" => return Ok(()),
        _ if keys.iter().any(|it| it.descending) => "ASC/DESC options",
        _ if keys.iter().any(|it| it.nulls_first) => "NULLS FIRST/LAST options",
        _ => return Ok(()),
    };
    bail!(
        FEATURE_NOT_SUPPORTED,
        "access method \"{method}\" does not support {lacking}"
    )
}

/// pgvector indexes only a column of a known and modest number of dimensions.
fn require_dimensions(table: &Relation, index: &Index) -> Result<()> {
    let (method, key) = (&index.method, &index.keys[0]);
    let Some(at) = key.source.column().filter(|_| index.has_codes()) else {
        return Ok(());
    };
    let most = if key.ty == Type::HALFVEC { 4000 } else { 2000 };
    match table.columns[at].typmod {
        ..0 => bail!(INVALID_PARAMETER_VALUE, "column does not have dimensions"),
        count if count > most => bail!(
            PROGRAM_LIMIT_EXCEEDED,
            "column cannot have more than {most} dimensions for {method} index"
        ),
        _ => Ok(()),
    }
}

/// A key whose expression ends in `COLLATE`, with that as the key's own collation.
fn with_outer_collation(key: &ast::IndexKey) -> Option<ast::IndexKey> {
    let ExprKind::Collate { collation, .. } = &key.expr.node.kind else {
        return None;
    };
    let text = key.expr.text[..key.expr.text.to_ascii_lowercase().rfind("collate")?].to_owned();
    let node = emulator_syntax::parse_expression(&text).ok()?;
    let collation = key.collation.clone().or(Some((**collation).clone()));
    Some(ast::IndexKey {
        expr: ast::Sourced { node, text },
        collation,
        ..key.clone()
    })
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
        folded_by: None,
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
        let plain = with_outer_collation(key);
        let key = plain.as_ref().unwrap_or(key);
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
            collation: bind::find_collation(session, key.collation.as_ref(), ty)?,
            folded_by: None,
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
        ExprKind::Row(_) => Some("row"),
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
        file_number: None,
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
            no_inherit: false,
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
