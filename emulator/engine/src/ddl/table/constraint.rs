//! Checks, primary keys, unique and exclusion constraints.

use std::sync::Arc;

use emulator_syntax::ast::{self, KeyConstraint};
use emulator_types::{Result, bail, error};

use super::{column, foreign_key, index};
use crate::bind;
use crate::catalog::{
    Constraint, ConstraintKind, Definition, DefinitionKind, Index, Oid, Relation,
};
use crate::ddl::expression::{columns_read, define_optional};
use crate::ddl::object::address::Address;
use crate::ddl::object::{drop, naming, resolve};
use crate::ddl::{Editor, current, edit, edit_parts, skip_if};
use crate::execute::write;

/// Adds a table constraint. One that is a property of a column is left to [`column`].
pub fn add(session: &mut dyn Editor, table: Oid, written: &ast::Constraint) -> Result<()> {
    let relation = current(session, table)?;
    match &written.kind {
        ast::ConstraintKind::Check { expr, no_inherit } => {
            if *no_inherit {
                require_may_stay_local(&relation)?;
            }
            let expression =
                bind::define_expression(session, expr, Some(table), DefinitionKind::Check, None)?;
            super::inheritance::add_own_check(
                session,
                &relation,
                written.name.as_deref(),
                expression,
                [!written.not_valid, *no_inherit],
            )
        }
        ast::ConstraintKind::PrimaryKey(key) => add_key(session, &relation, written, key, true),
        ast::ConstraintKind::Unique(key) => add_key(session, &relation, written, key, false),
        ast::ConstraintKind::ForeignKey(key) => foreign_key::add(session, &relation, written, key),
        ast::ConstraintKind::Exclude(exclusion) => {
            add_exclusion(session, &relation, written, exclusion)
        }
        _ => Ok(()),
    }
}

/// Fails if the table cannot have a `NO INHERIT` check.
pub fn require_may_stay_local(table: &Relation) -> Result<()> {
    if table.partition_key.is_some() {
        bail!(
            INVALID_TABLE_DEFINITION,
            "cannot add NO INHERIT constraint to partitioned table \"{}\"",
            table.name
        );
    }
    Ok(())
}

/// A constraint with the timing that was written. [`attach`] numbers it.
pub fn draft(
    name: String,
    kind: ConstraintKind,
    columns: Vec<usize>,
    written: &ast::Constraint,
) -> Constraint {
    Constraint {
        oid: 0,
        name,
        kind,
        columns,
        deferrable: written.deferrable || written.initially_deferred,
        initially_deferred: written.initially_deferred,
        validated: !written.not_valid,
        no_inherit: false,
        comment: None,
    }
}

/// Puts a constraint on its table, and checks the rows unless it is `NOT VALID`.
pub fn attach(session: &mut dyn Editor, table: Oid, mut constraint: Constraint) -> Result<()> {
    require_free_name(&*current(session, table)?, &constraint.name)?;
    constraint.oid = session.catalog_mut().allocate_oid();
    let constraint = Arc::new(constraint);
    edit(session, table, |table| {
        table.constraints.push(constraint.clone())
    });
    if constraint.validated && constraint.index().is_none() {
        write::validate_constraint(session, table, &constraint.name)?;
    }
    Ok(())
}

/// Fails if the table has a constraint of this name.
pub fn require_free_name(table: &Relation, name: &str) -> Result<()> {
    if table.constraint_named(name).is_some() {
        bail!(
            DUPLICATE_OBJECT,
            "constraint \"{name}\" for relation \"{}\" already exists",
            table.name
        );
    }
    Ok(())
}

/// The name of a check or foreign key that was given none.
pub fn choose_name(
    session: &dyn Editor,
    table: &Relation,
    columns: &[usize],
    label: &str,
) -> String {
    let columns: Vec<_> = columns.iter().map(|at| table.column_name(*at)).collect();
    naming::choose(&table.name, &columns, label, |name| {
        naming::is_constraint_name(session.catalog(), table.schema, name)
    })
}

/// Adds a check whose expression is bound already.
pub fn add_check(
    session: &mut dyn Editor,
    table: Oid,
    name: Option<&str>,
    expression: Definition,
    validated: bool,
) -> Result<()> {
    let columns = columns_read(&expression, table);
    let named_after = if columns.len() == 1 {
        columns.as_slice()
    } else {
        &[]
    };
    let name = match name {
        Some(name) => name.to_owned(),
        None => choose_name(session, &*current(session, table)?, named_after, "check"),
    };
    let kind = ConstraintKind::Check(expression);
    let check = Constraint {
        oid: 0,
        name,
        kind,
        columns,
        deferrable: false,
        initially_deferred: false,
        validated,
        no_inherit: false,
        comment: None,
    };
    attach(session, table, check)
}

fn add_key(
    session: &mut dyn Editor,
    table: &Relation,
    written: &ast::Constraint,
    key: &KeyConstraint,
    primary: bool,
) -> Result<()> {
    if primary && table.primary_key().is_some() {
        bail!(
            INVALID_TABLE_DEFINITION,
            "multiple primary keys for table \"{}\" are not allowed",
            table.name
        );
    }
    let index = match &key.using_index {
        Some(name) => adopt_index(session, table, name, written.name.as_deref())?,
        None => new_key_index(session, table, written.name.as_deref(), key, primary)?,
    };
    if primary && index.nulls_not_distinct {
        bail!(
            INVALID_TABLE_DEFINITION,
            "primary keys cannot use NULLS NOT DISTINCT indexes"
        );
    }
    let columns = index.columns().unwrap_or_default();
    let kind = match primary {
        true => ConstraintKind::PrimaryKey { index: index.oid },
        false => ConstraintKind::Unique { index: index.oid },
    };
    attach(
        session,
        table.oid,
        draft(index.name.clone(), kind, columns.clone(), written),
    )?;
    if key.using_index.is_none() {
        write::build_index(session, index.oid)?;
    }
    columns
        .into_iter()
        .filter(|_| primary)
        .try_for_each(|at| column::set_not_null(session, table.oid, at))
}

fn new_key_index(
    session: &mut dyn Editor,
    table: &Relation,
    name: Option<&str>,
    key: &KeyConstraint,
    primary: bool,
) -> Result<Arc<Index>> {
    let columns = resolve::columns(table, &key.columns, "named in key ")?;
    if let Some((_, name)) = key
        .columns
        .iter()
        .enumerate()
        .find(|(at, name)| key.columns[..*at].contains(name))
    {
        let noun = if primary { "primary key" } else { "unique" };
        bail!(
            DUPLICATE_COLUMN,
            "column \"{name}\" appears twice in {noun} constraint"
        );
    }
    let names: Vec<String> = key
        .columns
        .iter()
        .chain(&key.include)
        .filter(|_| !primary)
        .cloned()
        .collect();
    let mut index = Index {
        name: index::name_or_choose(
            session,
            table,
            name,
            &names,
            if primary { "pkey" } else { "key" },
        ),
        method: "btree".into(),
        keys: columns
            .iter()
            .map(|at| index::column_key(table, *at))
            .collect(),
        include: resolve::columns(table, &key.include, "named in key ")?,
        unique: true,
        nulls_not_distinct: key.nulls_not_distinct,
        ..Index::default()
    };
    super::merge_options(&mut index.options, &key.options);
    index::attach(session, table, index)
}

/// `USING INDEX`: the index takes the constraint's name.
fn adopt_index(
    session: &mut dyn Editor,
    table: &Relation,
    name: &str,
    new_name: Option<&str>,
) -> Result<Arc<Index>> {
    if table.partition_key.is_some() {
        bail!(
            FEATURE_NOT_SUPPORTED,
            "ALTER TABLE / ADD CONSTRAINT USING INDEX is not supported on partitioned tables"
        );
    }
    let Some(index) = table.indexes.iter().find(|index| index.name == name) else {
        bail!(UNDEFINED_OBJECT, "index \"{name}\" does not exist");
    };
    if table.index_constraint(index.oid).is_some() {
        bail!(
            OBJECT_NOT_IN_PREREQUISITE_STATE,
            "index \"{name}\" is already associated with a constraint"
        );
    }
    let catalog = session.catalog();
    let is_unusual = |key: &crate::catalog::IndexKey| {
        let own = key.source.column().map(|at| &table.columns[at].collation);
        let classes = [
            catalog.class_of_key(&index.method, key),
            catalog.default_class(&index.method, key.ty),
        ];
        let [class, usual] = classes.map(|it| it.map(|it| it.oid));
        key.descending
            || key.nulls_first
            || class != usual
            || (key.collation.is_some() && Some(&key.collation) != own)
    };
    let fault = match () {
        () if !index.unique => Some(format!("\"{name}\" is not a unique index")),
        () if index.columns().is_none() => Some(format!("index \"{name}\" contains expressions")),
        () if index.predicate.is_some() => Some(format!("\"{name}\" is a partial index")),
        () => (index.keys.iter().position(is_unusual)).map(|at| {
            format!(
                "index \"{name}\" column number {} does not have default sorting behavior",
                at + 1
            )
        }),
    };
    if let Some(fault) = fault {
        return Err(error!(WRONG_OBJECT_TYPE, "{fault}")
            .with_detail("Cannot create a primary key or unique constraint using such an index."));
    }
    let Some(new_name) = new_name.filter(|new_name| *new_name != name) else {
        return Ok(index.clone());
    };
    index::rename(session, table, index.oid, new_name)?;
    Ok(Arc::new(Index {
        name: new_name.into(),
        ..Index::clone(index)
    }))
}

fn add_exclusion(
    session: &mut dyn Editor,
    table: &Relation,
    written: &ast::Constraint,
    exclusion: &ast::Exclusion,
) -> Result<()> {
    let (keys, operators): (Vec<_>, Vec<_>) = exclusion.elements.iter().cloned().unzip();
    let names = index::key_names(&keys, &exclusion.include);
    let mut index = Index {
        name: index::name_or_choose(session, table, written.name.as_deref(), &names, "excl"),
        method: exclusion.method.clone().unwrap_or_else(|| "btree".into()),
        keys: index::define_keys(session, table, &keys)?,
        include: resolve::columns(table, &exclusion.include, "named in key ")?,
        predicate: define_optional(
            session,
            exclusion.predicate.as_ref(),
            table.oid,
            DefinitionKind::IndexPredicate,
        )?,
        ..Index::default()
    };
    super::merge_options(&mut index.options, &exclusion.options);
    super::partition::require_key_equal(table, &index, &operators)?;
    if matches!(index.method.as_str(), "gin" | "brin") {
        bail!(
            FEATURE_NOT_SUPPORTED,
            "access method \"{}\" does not support exclusion constraints",
            index.method
        );
    }
    let index = index::attach(session, table, index)?;
    let columns = index
        .keys
        .iter()
        .filter_map(|key| key.source.column())
        .collect();
    let kind = ConstraintKind::Exclusion {
        index: index.oid,
        operators,
    };
    attach(
        session,
        table.oid,
        draft(index.name.clone(), kind, columns, written),
    )?;
    write::build_index(session, index.oid)
}

fn find<'a>(table: &'a Relation, name: &str) -> Result<&'a Arc<Constraint>> {
    table.constraint_named(name).ok_or_else(|| {
        error!(
            UNDEFINED_OBJECT,
            "constraint \"{name}\" of relation \"{}\" does not exist", table.name
        )
    })
}

fn change(
    session: &mut dyn Editor,
    table: &Relation,
    name: &str,
    change: impl FnMut(&mut Constraint),
) {
    edit(session, table.oid, |table| {
        edit_parts(&mut table.constraints, |found| found.name == name, change)
    });
}

/// Runs `DROP CONSTRAINT`.
pub fn remove(
    session: &mut dyn Editor,
    table: &Relation,
    name: &str,
    if_exists: bool,
    cascade: bool,
) -> Result<()> {
    let is_inherited = |key: &Constraint| {
        (key.index().and_then(|oid| table.index(oid))).is_some_and(|it| it.parent.is_some())
    };
    match find(table, name) {
        Ok(key) if is_inherited(key) => bail!(
            INVALID_TABLE_DEFINITION,
            "cannot drop inherited constraint \"{name}\" of relation \"{}\"",
            table.name
        ),
        Ok(constraint) => drop::objects(session, &[Address::Constraint(constraint.oid)], cascade),
        Err(error) => skip_if(session, if_exists, error),
    }
}

/// Runs `VALIDATE CONSTRAINT`.
pub fn validate(session: &mut dyn Editor, table: &Relation, name: &str) -> Result<()> {
    let constraint = find(table, name)?;
    if constraint.index().is_some() {
        bail!(
            WRONG_OBJECT_TYPE,
            "constraint \"{name}\" of relation \"{}\" is not a foreign key or check constraint",
            table.name
        );
    }
    if constraint.validated {
        return Ok(());
    }
    change(session, table, name, |constraint| {
        constraint.validated = true
    });
    write::validate_constraint(session, table.oid, name)
}

/// Runs `ALTER CONSTRAINT`.
pub fn set_deferral(
    session: &mut dyn Editor,
    table: &Relation,
    name: &str,
    deferrable: bool,
    deferred: bool,
) -> Result<()> {
    if find(table, name)?.foreign_key().is_none() {
        bail!(
            WRONG_OBJECT_TYPE,
            "constraint \"{name}\" of relation \"{}\" is not a foreign key constraint",
            table.name
        );
    }
    change(session, table, name, |constraint| {
        constraint.deferrable = deferrable || deferred;
        constraint.initially_deferred = deferred;
    });
    Ok(())
}

/// Runs `RENAME CONSTRAINT`. A key's index is renamed with it.
pub fn rename(session: &mut dyn Editor, table: &Relation, from: &str, to: &str) -> Result<()> {
    let Some(constraint) = table.constraint_named(from) else {
        bail!(
            UNDEFINED_OBJECT,
            "constraint \"{from}\" for table \"{}\" does not exist",
            table.name
        );
    };
    if let Some(index) = constraint.index() {
        return index::rename(session, table, index, to);
    }
    require_free_name(table, to)?;
    change(session, table, from, |constraint| {
        constraint.name = to.into()
    });
    Ok(())
}
