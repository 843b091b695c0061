//! The indexes that partitions inherit. Each is a whole index of its partition, with a name of its
//! own, which queries of that partition use. The topmost one alone enforces the constraint.

use std::sync::Arc;

use emulator_syntax::ast::{LockMode, QualifiedName};
use emulator_types::{Result, bail, error};

use super::index;
use crate::catalog::{Index, KeySource, Oid, Relation};
use crate::ddl::expression::{columns_read, comparable_text};
use crate::ddl::object::resolve;
use crate::ddl::{Editor, current, edit, edit_parts};

/// Gives a new partition each index of its parent.
pub fn inherit(session: &mut dyn Editor, parent: Oid, child: Oid) -> Result<()> {
    let parent = current(session, parent)?;
    (parent.indexes.iter()).try_for_each(|index| give(session, &parent, index, child, true))
}

/// Gives every partition under a table one of its indexes.
pub fn pass_down(session: &mut dyn Editor, index: Oid) -> Result<()> {
    let catalog = session.catalog().clone();
    let found = catalog.index(index);
    let Some((table, index)) = found.filter(|(table, _)| table.partition_key.is_some()) else {
        return Ok(());
    };
    (catalog.partitions(table.oid))
        .try_for_each(|child| give(session, table, index, child.oid, false))
}

/// An index that the partition has already serves, if it is alike. A partition that `is_new` must
/// bring a valid one.
fn give(
    session: &mut dyn Editor,
    parent: &Relation,
    index: &Index,
    child: Oid,
    is_new: bool,
) -> Result<()> {
    (session.transaction_mut()).lock_table(child, LockMode::Share)?;
    let child = current(session, child)?;
    if child.indexes.iter().any(|it| it.parent == Some(index.oid)) {
        return Ok(());
    }
    let key = parent.index_constraint(index.oid);
    for own in child.indexes.iter().filter(|it| it.parent.is_none()) {
        if (!is_new || session.catalog().is_valid_index(&child, own))
            && (key.is_none() || child.index_constraint(own.oid).is_some())
            && is_alike(session, (parent, index), (&child, own))?
        {
            adopt(session, child.oid, own.oid, index.oid);
            return Ok(());
        }
    }
    if child.primary_key().is_some()
        && (key.zip(parent.primary_key())).is_some_and(|(key, primary)| key.oid == primary.oid)
    {
        bail!(
            INVALID_TABLE_DEFINITION,
            "multiple primary keys for table \"{}\" are not allowed",
            child.name
        );
    }
    let copy = index::copy(session, parent, index, child.oid)?;
    link(session, child.oid, copy, Some(index.oid));
    pass_down(session, copy)
}

/// A key that the partition had before keeps Postgres's mark that it is not for inheriting.
fn adopt(session: &mut dyn Editor, table: Oid, index: Oid, parent: Oid) {
    link(session, table, index, Some(parent));
    edit(session, table, |table| {
        edit_parts(
            &mut table.constraints,
            |it| it.index() == Some(index),
            |it| it.no_inherit = true,
        )
    });
}

fn link(session: &mut dyn Editor, table: Oid, index: Oid, parent: Option<Oid>) {
    edit(session, table, |table| {
        edit_parts(
            &mut table.indexes,
            |it| it.oid == index,
            |it| it.parent = parent,
        )
    });
}

fn is_alike(
    session: &mut dyn Editor,
    a: (&Relation, &Index),
    b: (&Relation, &Index),
) -> Result<bool> {
    let mut essence = |(table, index): (&Relation, &Index)| -> Result<_> {
        let mut keys = Vec::new();
        for key in &index.keys {
            let source = match &key.source {
                KeySource::Column(at) => table.column_name(*at).to_owned(),
                KeySource::Expression(expression) => comparable_text(session, expression)?,
            };
            let class = session.catalog().class_of_key(&index.method, key);
            keys.push((source, key.collation.clone(), class.map(|it| it.oid)));
        }
        let included = index
            .include
            .iter()
            .map(|at| table.column_name(*at).to_owned());
        let predicate = (index.predicate.as_ref()).map(|it| comparable_text(session, it));
        let is_exclusion = !index.unique && table.index_constraint(index.oid).is_some();
        let flags = (index.unique, index.nulls_not_distinct, is_exclusion);
        Ok((
            index.method.clone(),
            flags,
            keys,
            Vec::from_iter(included),
            predicate.transpose()?,
        ))
    };
    Ok(essence(a)? == essence(b)?)
}

/// Runs `ALTER INDEX parent ATTACH PARTITION name`.
pub fn attach(session: &mut dyn Editor, parent: Oid, name: &QualifiedName) -> Result<()> {
    let catalog = session.catalog().clone();
    let Some((child, own)) = catalog.index(resolve::class(session, name)?) else {
        bail!(
            INVALID_OBJECT_DEFINITION,
            "\"{}\" is not an index",
            name.name
        );
    };
    let Some((table, index)) = catalog.index(parent) else {
        return Ok(());
    };
    if table.partition_key.is_none() {
        bail!(
            WRONG_OBJECT_TYPE,
            "ALTER action ATTACH PARTITION cannot be performed on relation \"{}\"",
            index.name
        );
    }
    let (whole, part) = (&index.name, &own.name);
    let message = format!("cannot attach index \"{part}\" as a partition of index \"{whole}\"");
    let misplaced = |detail: String| {
        Err(error!(OBJECT_NOT_IN_PREREQUISITE_STATE, "{message}").with_detail(detail))
    };
    let unlike =
        |detail: String| Err(error!(INVALID_OBJECT_DEFINITION, "{message}").with_detail(detail));
    if own.parent == Some(parent) {
        Ok(())
    } else if child.indexes.iter().any(|it| it.parent == Some(parent)) {
        misplaced(format!(
            "Another index is already attached for partition \"{}\".",
            child.name
        ))
    } else if own.parent.is_some() {
        misplaced(format!(
            "Index \"{part}\" is already attached to another index."
        ))
    } else if (child.partition.as_ref()).is_none_or(|it| it.parent != table.oid) {
        misplaced(format!(
            "Index \"{part}\" is not an index on any partition of table \"{}\".",
            table.name
        ))
    } else if !is_alike(session, (table, index), (child, own))? {
        unlike("The index definitions do not match.".into())
    } else if table.index_constraint(parent).is_some() && child.index_constraint(own.oid).is_none()
    {
        unlike(format!(
            "The index \"{whole}\" belongs to a constraint in table \"{}\" but no constraint exists for index \"{part}\".",
            table.name
        ))
    } else {
        adopt(session, child.oid, own.oid, parent);
        Ok(())
    }
}

/// Leaves a detached partition its indexes as its own.
pub fn release(session: &mut dyn Editor, table: Oid) {
    edit(session, table, |table| {
        edit_parts(
            &mut table.indexes,
            |it| it.parent.is_some(),
            |it| it.parent = None,
        )
    });
}

/// Binds the keys of the inherited indexes under a table again, once a column has another type.
/// Postgres makes those that read the column anew, so they lose their comments.
pub fn follow_types(session: &mut dyn Editor, table: Oid, column: usize) -> Result<()> {
    let (catalog, parent) = (session.catalog().clone(), current(session, table)?);
    for child in catalog.partitions(table) {
        for (at, own) in child.indexes.iter().enumerate() {
            if let Some(above) = own.parent.and_then(|oid| parent.index(oid)) {
                let Index {
                    keys, predicate, ..
                } = index::moved(session, &parent, above, child)?;
                let is_rebuilt = reads(above, table, column);
                edit(session, child.oid, |child| {
                    let own = Arc::make_mut(&mut child.indexes[at]);
                    (own.keys, own.predicate) = (keys, predicate);
                    if is_rebuilt {
                        own.comment = None;
                        edit_parts(
                            &mut child.constraints,
                            |it| it.index() == Some(own.oid),
                            |it| it.comment = None,
                        );
                    }
                });
            }
        }
        follow_types(session, child.oid, column)?;
    }
    Ok(())
}

fn reads(index: &Index, table: Oid, column: usize) -> bool {
    index.include.contains(&column)
        || (index.predicate.iter()).any(|it| columns_read(it, table).contains(&column))
        || index.keys.iter().any(|key| match &key.source {
            KeySource::Column(at) => *at == column,
            KeySource::Expression(it) => columns_read(it, table).contains(&column),
        })
}
