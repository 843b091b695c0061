//! The constraints and triggers that Postgres makes by itself, and the engine has no need to store:
//! a partition's copies of its parent's, and the triggers that enforce foreign keys.

use std::sync::Arc;

use crate::catalog::{
    Catalog, Constraint, Index, Oid, ReferentialAction, Relation, Trigger, TriggerEvent,
    TriggerTiming,
};

const MADE_UP: Oid = 1 << 31;
/// Set in the identifier of a foreign key's trigger.
const OF_KEYS: Oid = 1 << 30;
const PLACE_BITS: u32 = 11;

/// An identifier that no object has, for a part of a table that has none of its own.
pub(super) fn made_up_oid(table: Oid, place: usize) -> Oid {
    MADE_UP | (table << PLACE_BITS) | place as Oid
}

/// The table that has this part, with all that it inherits.
pub(super) fn table_of(catalog: &Catalog, part: Oid) -> Option<Arc<Relation>> {
    let is_home = |it: &&Arc<Relation>| made_up_oid(it.oid, 0) >> PLACE_BITS == part >> PLACE_BITS;
    match part & MADE_UP {
        0 => catalog.parent(part).cloned(),
        _ => Some(completed(catalog, catalog.relations().find(is_home)?)),
    }
}

/// The table that this is a partition of, with all that it inherits.
pub(super) fn parent(catalog: &Catalog, table: &Relation) -> Option<Arc<Relation>> {
    Some(completed(
        catalog,
        catalog.relation(table.partition.as_ref()?.parent)?,
    ))
}

/// Every relation, with all that it inherits.
pub(super) fn relations(catalog: &Catalog) -> impl Iterator<Item = Arc<Relation>> {
    catalog.relations().map(|table| completed(catalog, table))
}

/// A table with the checks, foreign keys and row triggers that hold for it as a partition.
pub(super) fn completed(catalog: &Catalog, table: &Arc<Relation>) -> Arc<Relation> {
    let Some(parent) = parent(catalog, table) else {
        return table.clone();
    };
    let mut whole = Relation::clone(table);
    for (place, above) in parent.constraints.iter().enumerate() {
        if above.index().is_none() && !table.constraints.iter().any(|it| it.stands_for(above)) {
            whole.constraints.push(Arc::new(Constraint {
                oid: made_up_oid(table.oid, place),
                comment: None,
                ..Constraint::clone(above)
            }));
        }
    }
    for (place, above) in (parent.constraints.len()..).zip(&parent.triggers) {
        if above.for_each_row && table.triggers.iter().all(|it| it.name != above.name) {
            whole.triggers.push(Arc::new(Trigger {
                oid: made_up_oid(table.oid, place),
                comment: None,
                ..Trigger::clone(above)
            }));
        }
    }
    whole.triggers.sort_by(|a, b| a.name.cmp(&b.name));
    Arc::new(whole)
}

/// The constraint of `parent` that one of its partition's stands for.
pub(super) fn constraint_above(
    parent: &Relation,
    table: &Relation,
    own: &Constraint,
) -> Option<Oid> {
    let above = match own.index() {
        Some(index) => parent.index_constraint(table.index(index)?.parent?),
        None => parent.constraints.iter().find(|it| own.stands_for(it)),
    };
    Some(above?.oid)
}

/// The trigger of `parent` that one of its partition's stands for.
pub(super) fn trigger_above(parent: &Relation, own: &Trigger) -> Option<Oid> {
    let mut all = parent.triggers.iter();
    Some(all.find(|it| it.for_each_row && it.name == own.name)?.oid)
}

/// An index of a partitioned table is valid once each partition has its part.
pub(super) fn is_valid(catalog: &Catalog, table: &Relation, index: &Index) -> bool {
    let has_part = |child: &Arc<Relation>| {
        (child.indexes.iter())
            .any(|it| it.parent == Some(index.oid) && is_valid(catalog, child, it))
    };
    table.partition_key.is_none() || catalog.partitions(table.oid).all(has_part)
}

/// One of the four triggers of a foreign key.
pub(super) struct KeyTrigger {
    pub table: Oid,
    pub trigger: Trigger,
    pub constraint: Oid,
    pub index: Oid,
}

/// Those of all foreign keys.
pub(super) fn key_triggers(catalog: &Catalog) -> Vec<KeyTrigger> {
    // Each is the first of two functions: for a new or deleted row, and for an updated one.
    const CHECK: Oid = 1644;
    let function_of = |action| match action {
        ReferentialAction::Cascade => 1646,
        ReferentialAction::Restrict => 1648,
        ReferentialAction::SetNull => 1650,
        ReferentialAction::SetDefault => 1652,
        ReferentialAction::NoAction => 1654,
    };
    let mut all = Vec::new();
    for table in catalog.relations() {
        for (constraint, key) in table.foreign_keys() {
            let parts = [
                (TriggerEvent::Delete, Some(key.on_delete)),
                (TriggerEvent::Update, Some(key.on_update)),
                (TriggerEvent::Insert, None),
                (TriggerEvent::Update, None),
            ];
            for (place, (event, action)) in (0..).zip(parts) {
                let oid = OF_KEYS | (constraint.oid << 2) | place;
                let (letter, home, other) = match action {
                    Some(_) => ('a', key.referenced_table, table.oid),
                    None => ('c', table.oid, key.referenced_table),
                };
                let may_wait = action.is_none_or(|it| it == ReferentialAction::NoAction);
                let trigger = Trigger {
                    oid,
                    name: format!("RI_ConstraintTrigger_{letter}_{oid}"),
                    timing: TriggerTiming::After,
                    events: vec![event],
                    for_each_row: true,
                    function: action.map_or(CHECK, function_of) + place % 2,
                    is_constraint: true,
                    other_table: Some(other),
                    deferrable: may_wait && constraint.deferrable,
                    initially_deferred: may_wait && constraint.initially_deferred,
                    ..Trigger::default()
                };
                all.push(KeyTrigger {
                    table: home,
                    trigger,
                    constraint: constraint.oid,
                    index: key.referenced_index,
                });
            }
        }
    }
    all
}
