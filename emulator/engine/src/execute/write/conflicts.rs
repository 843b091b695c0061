//! Unique and exclusion constraints.
//!
//! They go by the newest commit, whatever the isolation level, and by the writes of other open
//! transactions, which are called rivals. Whether a key that a rival has added or removed conflicts
//! is undecided until the rival ends.

use emulator_syntax::ast::{Expr, ExprKind};
use emulator_types::{Error, Result, Search, TermKind, Value, bail, encode_key, error};

use super::reports::{about, describe_key, with_key};
use super::{Lineage, lookup};
use crate::catalog::{ConstraintKind, Index, KeySource, Oid, Relation};
use crate::execute::rows::{is_within_bounds, present_row};
use crate::execute::{PreparedExpression, Runtime, terms};
use crate::outcome::Row;
use crate::plan::Parameters;
use crate::store::{AFTER_KEYS, Key, RowId, decode_row, index_key};
use crate::transaction::Rival;

/// What an index does not allow beside a row.
pub(super) enum Conflict {
    Row(RowId),
    Undecided(Rival),
}

pub(super) fn key_value(
    session: &mut dyn Runtime,
    key: &KeySource,
    row: &[Value],
) -> Result<Value> {
    match key {
        KeySource::Column(position) => Ok(row.get(*position).cloned().unwrap_or_default()),
        KeySource::Expression(expression) => expression.evaluate(session, &[row]),
    }
}

/// A row's key, or `None` if a partial index leaves the row out.
pub(super) fn key_of(
    session: &mut dyn Runtime,
    index: &Index,
    row: &[Value],
) -> Result<Option<Vec<Value>>> {
    if let Some(predicate) = &index.predicate
        && !predicate.evaluate(session, &[row])?.is_true()
    {
        return Ok(None);
    }
    index
        .keys
        .iter()
        .map(|key| {
            let value = key_value(session, &key.source, row)?;
            match key
                .folded_by
                .and_then(|oid| session.catalog().collation_rules(oid))
            {
                Some(rules) => rules.collator()?.key(&value),
                None => Ok(value),
            }
        })
        .collect::<Result<_>>()
        .map(Some)
}

pub(super) fn exclusion_operators<'a>(table: &'a Relation, index: &Index) -> Option<&'a [String]> {
    match &table.index_constraint(index.oid)?.kind {
        ConstraintKind::Exclusion { operators, .. } => Some(operators),
        _ => None,
    }
}

pub(super) fn is_deferrable(table: &Relation, index: &Index) -> bool {
    table
        .index_constraint(index.oid)
        .is_some_and(|constraint| constraint.deferrable)
}

/// Whether a null keeps the key from conflicting with any other.
pub(super) fn is_exempt(index: &Index, key: &[Value]) -> bool {
    key.iter().any(Value::is_null) && !index.nulls_not_distinct
}

/// What, other than the row `except`, conflicts with a key. If it `waits`, nothing is undecided.
pub(super) fn conflict(
    session: &mut dyn Runtime,
    table: &Relation,
    index: &Index,
    key: &[Value],
    except: Option<RowId>,
    waits: bool,
) -> Result<Option<Conflict>> {
    if is_exempt(index, key) {
        return Ok(None);
    }
    let root = session.catalog().partition_root(table).oid;
    loop {
        let found = match exclusion_operators(table, index) {
            _ if index.unique => duplicate(session, root, &index_key(index.oid, key), except)?,
            Some(operators) => {
                Exclusion::new(table, index, operators, key).find(session, root, except)?
            }
            None => None,
        };
        match found {
            Some(Conflict::Undecided(rival)) if waits => {
                session.transaction_mut().wait_for(&rival)?
            }
            found => return Ok(found),
        }
    }
}

/// The rivals come first: one that commits meanwhile is then found among the committed.
fn duplicate(
    session: &mut dyn Runtime,
    root: Oid,
    key: &Key,
    except: Option<RowId>,
) -> Result<Option<Conflict>> {
    let transaction = session.transaction_mut();
    if let Some(rival) = transaction.rival_for_key(key) {
        return Ok(Some(Conflict::Undecided(rival)));
    }
    let latest = transaction.latest();
    Ok(transaction
        .find(root, key, latest, except)?
        .map(Conflict::Row))
}

/// One key under an exclusion constraint.
struct Exclusion<'a> {
    table: &'a Relation,
    index: &'a Index,
    operators: &'a [String],
    key: &'a [Value],
    /// Takes another key and then this one.
    test: PreparedExpression,
}

impl<'a> Exclusion<'a> {
    fn new(
        table: &'a Relation,
        index: &'a Index,
        operators: &'a [String],
        key: &'a [Value],
    ) -> Self {
        let parameter = |number: usize| Box::new(Expr::from(ExprKind::Parameter(number as u32)));
        let tests = operators.iter().enumerate().map(|(position, operator)| {
            let (left, right) = (parameter(position + 1), parameter(position + 1 + key.len()));
            Expr::from(ExprKind::Binary {
                operator: operator.clone(),
                left,
                right,
            })
        });
        let test = PreparedExpression::new(ExprKind::And(tests.collect()).into());
        Self {
            table,
            index,
            operators,
            key,
            test,
        }
    }

    /// A committed conflict counts before a rival's, since that rival may be waiting for this row.
    fn find(
        &self,
        session: &mut dyn Runtime,
        root: Oid,
        except: Option<RowId>,
    ) -> Result<Option<Conflict>> {
        let before = session.transaction_mut().latest();
        if let Some(found) = self.among_present(session, except)? {
            return Ok(Some(found));
        }
        for (rival, rows) in session.transaction().rival_rows(root) {
            for data in rows {
                let row = decode_row(&data, self.table.columns.len(), &[], session)?;
                if is_within_bounds(session, self.table, &row)? && self.excludes(session, &row)? {
                    return Ok(Some(Conflict::Undecided(rival)));
                }
            }
        }
        match session.transaction_mut().latest() == before {
            true => Ok(None),
            false => self.among_present(session, except),
        }
    }

    /// The position of a key that is a range and must not overlap.
    fn range_position(&self) -> Option<usize> {
        (0..self.key.len()).find(|at| {
            self.operators[*at] == "&&" && self.index.term_kind(*at) == Some(TermKind::Range)
        })
    }

    /// The keys that must be equal, as bytes.
    fn equal_part(&self, key: &[Value]) -> Vec<u8> {
        let mut bytes = Vec::new();
        let pairs = key
            .iter()
            .zip(self.operators)
            .filter(|(_, operator)| *operator == "=");
        pairs.for_each(|(value, _)| encode_key(value, &mut bytes));
        bytes
    }

    /// The present rows that are equal on the `=` keys, and near in a range.
    fn candidates(&self, session: &mut dyn Runtime) -> Result<Vec<(RowId, Row)>> {
        let (range, group) = (self.range_position(), self.equal_part(self.key));
        let search = |at: usize| {
            let kind = self.index.term_kind(at)?;
            let is_served =
                range == Some(at) || (kind == TermKind::Whole && self.operators[at] == "=");
            is_served.then(|| {
                (
                    at,
                    kind.search(&self.operators[at], &self.key[at], session).0,
                )
            })
        };
        let tests: Vec<_> = (0..self.key.len()).filter_map(search).collect();
        let mut ranges = Vec::new();
        match tests.iter().find(|(at, _)| range == Some(*at)) {
            Some((_, Search::AtLeast(_, parts))) => {
                ranges.extend(parts.iter().filter_map(|part| match part {
                    Search::Between(low, high) => {
                        Some([low, high].map(|it| [&group[..], it].concat()))
                    }
                    _ => None,
                }))
            }
            _ => ranges.push([group.clone(), [&group[..], &[AFTER_KEYS]].concat()]),
        }
        let place_of = |session: &mut dyn Runtime, row: &[Value]| {
            Ok(key_of(session, self.index, row)?.map(|key| {
                let mut place = self.equal_part(&key);
                (range.iter())
                    .for_each(|at| TermKind::Range.terms(&key[*at], &mut |it| place.extend(it)));
                place
            }))
        };
        let latest = session.transaction_mut().latest();
        let indexed = match self.table.partition {
            None => terms::find_covered(session, self.table, self.index, &tests, latest)?,
            Some(_) => None,
        };
        let indexed = indexed
            .map(|(found, end)| (found.rows, end))
            .unwrap_or_default();
        lookup::rows_between(
            session,
            self.table,
            self.index.oid,
            &place_of,
            ranges,
            indexed,
        )
    }

    fn among_present(
        &self,
        session: &mut dyn Runtime,
        except: Option<RowId>,
    ) -> Result<Option<Conflict>> {
        for (id, row) in self.candidates(session)? {
            if Some(id) != except && self.excludes(session, &row)? {
                if let Some(rival) = session.transaction().rival_for_row(id) {
                    return Ok(Some(Conflict::Undecided(rival)));
                }
                // A rival may have replaced it, and committed, since it was read.
                return match present_row(session, self.table, id)? {
                    Some(_) => Ok(Some(Conflict::Row(id))),
                    None => self.among_present(session, except),
                };
            }
        }
        Ok(None)
    }

    fn excludes(&self, session: &mut dyn Runtime, row: &[Value]) -> Result<bool> {
        let Some(mut values) = key_of(session, self.index, row)? else {
            return Ok(false);
        };
        values.extend_from_slice(self.key);
        let keys = &self.index.keys;
        let types: Vec<_> = keys.iter().chain(keys).map(|key| key.ty).collect();
        let parameters = Parameters {
            values: &values,
            types: &types,
            variables: None,
        };
        Ok(self.test.evaluate(session, parameters)?.0.is_true())
    }
}

/// The error for a row that conflicts with the row `other`.
pub(super) fn violation(
    session: &mut dyn Runtime,
    table: &Relation,
    index: &Index,
    row: &[Value],
    other: RowId,
) -> Result<Error> {
    if table.partition_key.is_some() {
        // It is the partition's own index that Postgres names.
        let parent = crate::execute::rows::table(session, table.oid)?.clone();
        for child in super::checks::route(session, &parent, row)?.tables() {
            if let Some(own) = child.indexes.iter().find(|it| it.parent == Some(index.oid)) {
                return violation(session, child, own, row, other);
            }
        }
    }
    let (name, keys) = (&index.name, || index.keys.iter().map(|key| &key.source));
    if index.unique {
        let error = error!(
            UNIQUE_VIOLATION,
            "duplicate key value violates unique constraint \"{name}\""
        );
        return Ok(with_key(
            error.with_constraint(name),
            session,
            table,
            keys(),
            row,
            |key| format!("Key {key} already exists."),
        ));
    }
    let other = present_row(session, table, other)?.unwrap_or_default();
    let detail = match describe_key(session, table, keys(), row)?.zip(describe_key(
        session,
        table,
        keys(),
        &other,
    )?) {
        Some((new, old)) => format!("Key {new} conflicts with existing key {old}."),
        None => "Key conflicts with existing key.".to_owned(),
    };
    let error = error!(
        EXCLUSION_VIOLATION,
        "conflicting key value violates exclusion constraint \"{name}\""
    );
    Ok(about(
        error.with_detail(detail).with_constraint(name),
        session,
        table,
    ))
}

/// Checks a deferrable constraint for a row that may have conflicted when it was written.
pub(super) fn recheck(
    session: &mut dyn Runtime,
    index: Oid,
    id: RowId,
    row: &[Value],
) -> Result<()> {
    let catalog = session.catalog().clone();
    if let Some((table, index)) = catalog.index(index)
        && session.transaction().is_live(id)
        && let Some(key) = key_of(session, index, row)?
        && let Some(Conflict::Row(other)) = conflict(session, table, index, &key, Some(id), true)?
    {
        return Err(violation(session, table, index, row, other)?);
    }
    Ok(())
}

/// For `ON CONFLICT`: the row that conflicts on one of the indexes, or on any if there are none.
pub(super) fn find_conflict(
    session: &mut dyn Runtime,
    lineage: &Lineage,
    row: &[Value],
    arbiters: &[Oid],
) -> Result<Option<(RowId, Row)>> {
    for table in lineage.tables() {
        for index in table
            .indexes
            .iter()
            .filter(|index| arbiters.is_empty() || arbiters.contains(&index.oid))
        {
            if is_deferrable(table, index) {
                bail!(
                    OBJECT_NOT_IN_PREREQUISITE_STATE,
                    "ON CONFLICT does not support deferrable unique constraints/exclusion constraints as arbiters"
                );
            }
            if let Some(key) = key_of(session, index, row)?
                && let Some(Conflict::Row(id)) = conflict(session, table, index, &key, None, true)?
            {
                return Ok(present_row(session, table, id)?.map(|found| (id, found)));
            }
        }
    }
    Ok(None)
}
