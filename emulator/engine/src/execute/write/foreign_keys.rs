//! Foreign keys: the check on a referencing row, and the actions when a referenced key goes.
//!
//! The check locks the referenced row `FOR KEY SHARE`. Removing its key needs a lock that conflicts
//! with that one, so by the time that a key is gone, every row that refers to it is committed.

use emulator_syntax::ast::{LockMode, LockStrength, LockWait};
use emulator_types::{Error, Result, Type, Value, encode, error};

use super::queue::Queue;
use super::reports::{about, key_text, may_show};
use super::{Event, Writer, lookup};
use crate::catalog::{Catalog, Constraint, ForeignKey, Oid, ReferentialAction, Relation};
use crate::execute::rows::{Changed, fetch, for_each_found, lock_row, require_in_snapshot};
use crate::execute::sequences::default_value;
use crate::execute::{self, Runtime, in_function};
use crate::outcome::Row;
use crate::store::{RowId, index_key};
use crate::transaction::{Cursor, KeyRange, Snapshot};

/// A foreign key with both its tables.
pub(super) struct Link<'a> {
    child: &'a Relation,
    parent: &'a Relation,
    constraint: &'a Constraint,
    key: &'a ForeignKey,
}

fn project(row: &[Value], columns: &[usize]) -> Vec<Value> {
    columns
        .iter()
        .map(|column| row.get(*column).cloned().unwrap_or_default())
        .collect()
}

/// Whether two rows hold the very same values in these columns: `1.0` is not `1.00`.
pub(super) fn is_unchanged(old: &[Value], new: &[Value], columns: &[usize]) -> bool {
    let stored = |row: &[Value]| {
        let mut bytes = Vec::new();
        columns
            .iter()
            .filter_map(|column| row.get(*column))
            .for_each(|value| encode(value, &mut bytes));
        bytes
    };
    stored(old) == stored(new)
}

/// Whether equal values of the two types are the same [`Value`].
fn is_same_family(catalog: &Catalog, types: [Type; 2]) -> bool {
    let [a, b] = types.map(|ty| match catalog.base_type(ty, -1).0 {
        Type::INT2 | Type::INT4 => Type::INT8,
        Type::VARCHAR | Type::NAME => Type::TEXT,
        base => base,
    });
    a == b
}

impl<'a> Link<'a> {
    /// `None` if it has been dropped.
    pub fn find(catalog: &'a Catalog, constraint: Oid) -> Option<Self> {
        let (child, constraint) = catalog.constraint(constraint)?;
        let key = constraint.foreign_key()?;
        Some(Self {
            child,
            parent: catalog.relation(key.referenced_table)?,
            constraint,
            key,
        })
    }

    /// The same for the rows of one partition of its table, which errors then name.
    pub fn on(self, child: &'a Relation) -> Self {
        Self { child, ..self }
    }

    /// Must come before [`Self::find`], for [`Self::check_child`].
    pub fn lock_parent_table(session: &mut dyn Runtime, constraint: Oid) -> Result<()> {
        let parent = Link::find(session.catalog(), constraint).map(|link| link.parent.oid);
        parent.map_or(Ok(()), |it| {
            session.transaction_mut().lock_table(it, LockMode::RowShare)
        })
    }

    /// Must come before [`Self::find`], for [`Self::enforce`].
    pub fn lock_child_table(session: &mut dyn Runtime, constraint: Oid) -> Result<()> {
        let child = Link::find(session.catalog(), constraint).map(|link| link.child.oid);
        child.map_or(Ok(()), |it| {
            session.transaction_mut().lock_table(it, LockMode::RowShare)
        })
    }

    /// The type of each column on the referencing and the referenced side.
    fn types(&self) -> impl Iterator<Item = [Type; 2]> {
        let pairs = self
            .constraint
            .columns
            .iter()
            .zip(&self.key.referenced_columns);
        pairs.map(|(child, parent)| {
            [
                self.child.columns[*child].ty,
                self.parent.columns[*parent].ty,
            ]
        })
    }

    /// What a referencing row refers to, in the referenced columns' types.
    fn key_of_child(&self, session: &mut dyn Runtime, row: &[Value]) -> Result<Vec<Value>> {
        let mut key = project(row, &self.constraint.columns);
        for (value, types) in key.iter_mut().zip(self.types()) {
            if !value.is_null() && !is_same_family(session.catalog(), types) {
                let (base, _) = session.catalog().base_type(types[1], -1);
                *value = execute::assign(session, std::mem::take(value), types[0], base, -1)?;
            }
        }
        Ok(key)
    }

    fn find_parent(
        &self,
        session: &dyn Runtime,
        key: &[Value],
        snapshot: Snapshot,
    ) -> Result<Option<RowId>> {
        let index = self.parent.index(self.key.referenced_index);
        let ordered = index
            .and_then(|index| in_index_order(key, &self.key.referenced_columns, &index.columns()?));
        let ordered = ordered.ok_or_else(|| Error::internal("a foreign key has lost its index"))?;
        let entry = index_key(self.key.referenced_index, &ordered);
        let root = session.catalog().partition_root(self.parent).oid;
        session
            .transaction()
            .note_range(root, Some(entry.clone()..entry.end()))?;
        session.transaction().find(root, &entry, snapshot, None)
    }

    /// Whether the newest commit, with this transaction's writes, has the referenced row.
    fn has_parent(&self, session: &mut dyn Runtime, key: &[Value]) -> Result<bool> {
        let latest = session.transaction_mut().latest();
        Ok(self.find_parent(session, key, latest)?.is_some())
    }

    /// Whether a query would find the referenced row. If so, its key is locked.
    fn lock_parent(&self, session: &mut dyn Runtime, key: &[Value]) -> Result<bool> {
        let snapshot = session.transaction_mut().snapshot();
        let Some(id) = self.find_parent(session, key, snapshot)? else {
            return Ok(false);
        };
        Ok(
            match lock_row(
                session,
                self.parent,
                id,
                LockStrength::KeyShare,
                LockWait::Wait,
            )? {
                None => true,
                Some(Changed::Newer(_, row)) => project(&row, &self.key.referenced_columns) == key,
                Some(Changed::Gone | Changed::Taken) => false,
            },
        )
    }

    /// The child as it is once locked, if it still refers to the key.
    fn confirmed(
        &self,
        session: &mut dyn Runtime,
        key: &[Value],
        as_read: (RowId, Row),
        changed: Option<Changed>,
    ) -> Result<Option<(RowId, Row)>> {
        Ok(match changed {
            None => Some(as_read),
            Some(Changed::Newer(id, row)) if self.key_of_child(session, &row)? == key => {
                Some((id, row))
            }
            Some(_) => None,
        })
    }

    /// Whether any row refers to the key. It waits for one that another transaction is removing.
    fn has_child(&self, session: &mut dyn Runtime, key: &[Value]) -> Result<bool> {
        while let Some(child) = self.children(session, key, false)?.into_iter().next() {
            let changed = lock_row(
                session,
                self.child,
                child.0,
                LockStrength::KeyShare,
                LockWait::Wait,
            )?;
            if self.confirmed(session, key, child, changed)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The rows that refer to a key, as of the newest commit: `all`, or at least the first.
    fn children(
        &self,
        session: &mut dyn Runtime,
        key: &[Value],
        all: bool,
    ) -> Result<Vec<(RowId, Row)>> {
        let comparable = self
            .types()
            .all(|types| is_same_family(session.catalog(), types));
        let mut indexes = self
            .child
            .indexes
            .iter()
            .filter(|index| comparable && index.has_entries() && index.predicate.is_none());
        let usable = indexes.find_map(|index| {
            let leading = index
                .keys
                .get(..key.len())?
                .iter()
                .map(|key| key.source.column());
            let prefix = in_index_order(
                key,
                &self.constraint.columns,
                &leading.collect::<Option<Vec<_>>>()?,
            )?;
            Some(Cursor::index(
                self.child.oid,
                KeyRange::equal(index.oid, &prefix),
                false,
            ))
        });
        let Some(mut cursor) = usable else {
            let key_of = |session: &mut dyn Runtime, row: &[Value]| {
                self.key_of_child(session, row).map(Some)
            };
            return lookup::rows_with_key(session, self.child, self.constraint.oid, &key_of, key);
        };
        let (mut rows, latest) = (Vec::new(), session.transaction_mut().latest());
        match all {
            true => for_each_found(session, cursor, latest, |_, id, row| {
                rows.push((id, row));
                Ok(())
            })?,
            false => fetch(session, &mut cursor, latest, &[], 1, &mut rows)?,
        }
        Ok(rows)
    }

    /// Checks that a referencing row has its referenced row, and locks that if it `is_new`.
    pub fn check_child(
        &self,
        session: &mut dyn Runtime,
        row: &[Value],
        is_new: bool,
    ) -> Result<()> {
        let key = self.key_of_child(session, row)?;
        let nulls = key.iter().filter(|value| value.is_null()).count();
        let find = if is_new {
            Self::lock_parent
        } else {
            Self::has_parent
        };
        let detail = if nulls == 0 && !find(self, session, &key)? {
            let key = describe(session, self.child, &self.constraint.columns, row);
            format!("{key} is not present in table \"{}\".", self.parent.name)
        } else if self.key.match_full && nulls > 0 && nulls < key.len() {
            "MATCH FULL does not allow mixing of null and nonnull key values.".to_owned()
        } else {
            return Ok(());
        };
        let (table, name) = (&self.child.name, &self.constraint.name);
        let error = error!(
            FOREIGN_KEY_VIOLATION,
            "insert or update on table \"{table}\" violates foreign key constraint \"{name}\""
        );
        Err(about(
            error.with_detail(detail).with_constraint(name),
            session,
            self.child,
        ))
    }

    /// Deals with the rows that refer to `old`, which was deleted or became `new`.
    pub fn enforce(
        &self,
        session: &mut dyn Runtime,
        queue: &mut Queue,
        old: &[Value],
        new: Option<&[Value]>,
    ) -> Result<()> {
        let key = project(old, &self.key.referenced_columns);
        let action = if new.is_some() {
            self.key.on_update
        } else {
            self.key.on_delete
        };
        if !matches!(
            action,
            ReferentialAction::NoAction | ReferentialAction::Restrict
        ) {
            // As in Postgres, the action runs as the table's owner, and no policy applies to it.
            in_function(session, Some(self.child.owner), &[], |session| {
                self.act(session, queue, action, &key, new)
            })?;
        }
        let may_remain = match action {
            ReferentialAction::Cascade | ReferentialAction::SetNull => true,
            ReferentialAction::NoAction | ReferentialAction::SetDefault => {
                self.has_parent(session, &key)?
            }
            ReferentialAction::Restrict => false,
        };
        if may_remain || !self.has_child(session, &key)? {
            return Ok(());
        }
        let (parent, child, name) = (&self.parent.name, &self.child.name, &self.constraint.name);
        let key = describe(session, self.parent, &self.key.referenced_columns, old);
        let error = error!(
            FOREIGN_KEY_VIOLATION,
            "update or delete on table \"{parent}\" violates foreign key constraint \"{name}\" on table \"{child}\""
        );
        let error = error.with_detail(format!("{key} is still referenced from table \"{child}\"."));
        Err(about(error.with_constraint(name), session, self.child))
    }

    fn act(
        &self,
        session: &mut dyn Runtime,
        queue: &mut Queue,
        action: ReferentialAction,
        key: &[Value],
        new_parent: Option<&[Value]>,
    ) -> Result<()> {
        let deletes = action == ReferentialAction::Cascade && new_parent.is_none();
        let columns = match new_parent {
            None if !self.key.delete_set_columns.is_empty() => &self.key.delete_set_columns,
            _ => &self.constraint.columns,
        };
        let event = if deletes {
            Event::Delete
        } else {
            Event::Update
        };
        if super::rules::cancels_statement(session, self.child, event) {
            let (name, table) = (&self.constraint.name, &self.child.name);
            let message = format!(
                "referential integrity query from constraint \"{name}\" on \"{table}\" gave unexpected result"
            );
            return Err(emulator_types::Error::internal(message)
                .with_hint("This is most likely due to a rule having rewritten the query."));
        }
        let mut writer = Writer::begin_in(
            std::mem::take(queue),
            session,
            self.child.oid,
            &[event],
            columns,
        )?;
        for child in self.children(session, key, true)? {
            let changed = writer.lock(session, child.0, event)?;
            let Some((id, old)) = self.confirmed(session, key, child, changed)? else {
                continue;
            };
            require_in_snapshot(session, id)?;
            if deletes {
                writer.delete(session, id, &old)?;
                continue;
            }
            let mut new = old.clone();
            for (position, parent_position) in columns.iter().zip(&self.key.referenced_columns) {
                let column = &self.child.columns[*position];
                new[*position] = match (action, new_parent) {
                    (ReferentialAction::Cascade, Some(parent)) => {
                        let from = self.parent.columns[*parent_position].ty;
                        execute::assign(
                            session,
                            parent[*parent_position].clone(),
                            from,
                            column.ty,
                            column.typmod,
                        )?
                    }
                    (ReferentialAction::SetDefault, _) => default_value(session, column)?,
                    _ => Value::Null,
                };
            }
            if let Some(new) = writer.before_update(session, id, &old, new)? {
                writer.check(session, &new)?;
                writer.update(session, id, &old, &new)?;
            }
        }
        *queue = writer.into_queue();
        Ok(())
    }
}

/// Puts the values of `columns` in the order of `wanted`, if that has the same columns.
fn in_index_order(key: &[Value], columns: &[usize], wanted: &[usize]) -> Option<Vec<Value>> {
    let covers = columns.iter().all(|column| wanted.contains(column));
    let value = |column| {
        columns
            .iter()
            .position(|found| found == column)
            .map(|position| key[position].clone())
    };
    covers.then(|| wanted.iter().map(value).collect())?
}

/// `Key (a)=(1)`, or only `Key` for a role that may not read it.
fn describe(session: &dyn Runtime, table: &Relation, columns: &[usize], row: &[Value]) -> String {
    if !columns
        .iter()
        .all(|column| may_show(session, table, Some(*column)))
    {
        return "Key".to_owned();
    }
    let names: Vec<_> = columns
        .iter()
        .map(|column| table.column_name(*column).to_owned())
        .collect();
    format!(
        "Key {}",
        key_text(session, &names, project(row, columns).iter())
    )
}
