//! The columns of views that cannot be null, by the rule of the Supabase CLI's generated types: a
//! `NOT NULL` column that is shown unchanged, and passes no outer join, set operation or grouping
//! set. A line `@notNull` in a column's comment says so too.

use std::collections::{HashMap, HashSet};

use emulator_engine::catalog::{Oid, Relation};
use emulator_engine::{Database, Session};
use emulator_types::Result;

/// Each such column, as its view and position.
pub fn never_null(database: &Database) -> Result<HashSet<(Oid, usize)>> {
    let session = crate::inspect(database)?;
    let catalog = session.catalog().clone();
    let mut found = HashSet::new();
    for view in catalog.relations().filter(|it| it.query.is_some()) {
        let traced = of_relation(&session, view);
        for (at, column) in view.live_columns() {
            let mut comment = column.comment.iter().flat_map(|it| it.lines());
            if traced[at] || comment.any(|it| it.trim() == "@notNull") {
                found.insert((view.oid, at));
            }
        }
    }
    Ok(found)
}

/// For each position, whether the column is never null.
fn of_relation(session: &Session, relation: &Relation) -> Vec<bool> {
    let (catalog, origins) = (session.catalog(), session.sure_origins(relation));
    let mut shown = HashMap::new();
    let columns = relation.columns.iter().enumerate().map(|(at, column)| {
        if relation.query.is_none() {
            let domain = catalog.user_type(column.ty).and_then(|it| it.domain());
            return column.not_null || domain.is_some_and(|it| it.not_null);
        }
        let origin = origins.get(at).copied().flatten();
        let origin = origin.and_then(|(table, at)| Some((catalog.relation(table)?, at)));
        origin.is_some_and(|(table, at)| {
            (shown.entry(table.oid)).or_insert_with(|| of_relation(session, table))[at]
        })
    });
    columns.collect()
}
