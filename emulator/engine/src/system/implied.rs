//! The constraints and triggers that Postgres makes by itself, and the engine has no need to store:
//! a partition's copies of its parent's, and the triggers that enforce keys.

use std::sync::Arc;

use crate::catalog::{
    Catalog, Constraint, ConstraintKind, ForeignKey, Oid, ReferentialAction, Relation, Trigger,
    TriggerEvent, TriggerTiming,
};
use crate::ddl::object::naming;

const MADE_UP: Oid = 1 << 31;
/// Set in the identifier of a key's trigger.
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
    let mut referenced =
        (table.foreign_keys()).filter_map(|(_, key)| catalog.relation(key.referenced_table));
    if table.partition.is_none() && referenced.all(|it| it.partition_key.is_none()) {
        return table.clone();
    }
    let (mut whole, parent) = (
        Relation::clone(table),
        parent(catalog, table).unwrap_or_default(),
    );
    for own in &table.constraints {
        if constraint_above(&parent, table, own).is_none() {
            add_parts(catalog, &mut whole, own);
        }
    }
    for (place, above) in parent.constraints.iter().enumerate() {
        if above.index().is_none()
            && whole_key(catalog, &parent, above).is_none()
            && !table.constraints.iter().any(|it| it.stands_for(above))
        {
            let is_taken = |name: &str| whole.constraint_named(name).is_some();
            let name = if above.foreign_key().is_some() && is_taken(&above.name) {
                let columns = Vec::from_iter(above.columns.iter().map(|at| table.column_name(*at)));
                naming::choose(&table.name, &columns, "fkey", is_taken)
            } else {
                above.name.clone()
            };
            whole.constraints.push(Arc::new(Constraint {
                oid: made_up_oid(table.oid, place),
                name,
                comment: None,
                ..Constraint::clone(above)
            }));
        }
    }
    for (place, above) in (parent.constraints.len()..).zip(&parent.triggers) {
        if above.for_each_row && table.triggers.iter().all(|it| it.name != above.name) {
            let mut stored = catalog.lineage(table).flat_map(|it| &it.triggers);
            let stored = stored.find(|it| it.for_each_row && it.name == above.name);
            whole.triggers.push(Arc::new(Trigger {
                oid: made_up_oid(table.oid, place),
                firing: stored.unwrap_or(above).firing_on(table.oid),
                comment: None,
                ..Trigger::clone(above)
            }));
        }
    }
    whole.triggers.sort_by(|a, b| a.name.cmp(&b.name));
    Arc::new(whole)
}

/// A foreign key to a partitioned table has a part for each partition, as a constraint of its own.
fn add_parts(catalog: &Catalog, table: &mut Relation, whole: &Constraint) {
    const FIRST_PLACE: usize = 1 << (PLACE_BITS - 1);
    let Some(key) = whole.foreign_key() else {
        return;
    };
    for child in catalog.partitions(key.referenced_table) {
        let mut indexes = child.indexes.iter();
        let Some(index) = indexes.find(|it| it.parent == Some(key.referenced_index)) else {
            continue;
        };
        let columns = Vec::from_iter(whole.columns.iter().map(|at| table.column_name(*at)));
        let is_taken = |name: &str| table.constraint_named(name).is_some();
        let part = Arc::new(Constraint {
            oid: made_up_oid(table.oid, FIRST_PLACE + table.constraints.len()),
            name: naming::choose(&table.name, &columns, "fkey", is_taken),
            kind: ConstraintKind::ForeignKey(ForeignKey {
                referenced_table: child.oid,
                referenced_index: index.oid,
                ..key.clone()
            }),
            comment: None,
            ..whole.clone()
        });
        table.constraints.push(part.clone());
        add_parts(catalog, table, &part);
    }
}

/// The foreign key of the same table that this one is such a part of.
pub(super) fn whole_key(catalog: &Catalog, table: &Relation, part: &Constraint) -> Option<Oid> {
    let key = part.foreign_key().filter(|_| part.oid & MADE_UP != 0)?;
    let index = catalog.index(key.referenced_index)?.1.parent?;
    let mut keys = table.foreign_keys();
    let found = keys.find(|(it, key)| it.columns == part.columns && key.referenced_index == index);
    Some(found?.0.oid)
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

/// One of the four triggers of a foreign key, or the one of a deferrable key.
pub(super) struct KeyTrigger {
    pub table: Oid,
    pub trigger: Trigger,
    /// The trigger of a partitioned table that it stands for.
    pub above: Option<Oid>,
    pub constraint: Oid,
    pub index: Oid,
}

fn key_trigger_oid(constraint: Oid, place: Oid) -> Oid {
    OF_KEYS | ((constraint << 2) % OF_KEYS) | place
}

/// Those of all keys.
pub(super) fn key_triggers(catalog: &Catalog) -> Vec<KeyTrigger> {
    let mut all = Vec::new();
    for table in relations(catalog) {
        let parent = parent(catalog, &table);
        for constraint in &table.constraints {
            let above = (parent.as_ref()).and_then(|it| constraint_above(it, &table, constraint));
            all.extend(foreign_key_triggers(catalog, &table, constraint, above));
            all.extend(recheck_trigger(table.oid, constraint));
        }
    }
    all
}

fn recheck_trigger(table: Oid, constraint: &Constraint) -> Option<KeyTrigger> {
    const UNIQUE_KEY_RECHECK: Oid = 1250;
    let index = constraint.index().filter(|_| constraint.deferrable)?;
    let oid = key_trigger_oid(constraint.oid, 0);
    let kind = match constraint.kind {
        ConstraintKind::PrimaryKey { .. } => "PK",
        _ => "Unique",
    };
    let trigger = Trigger {
        oid,
        name: format!("{kind}_ConstraintTrigger_{oid}"),
        timing: TriggerTiming::After,
        events: vec![TriggerEvent::Insert, TriggerEvent::Update],
        for_each_row: true,
        function: UNIQUE_KEY_RECHECK,
        is_constraint: true,
        deferrable: true,
        initially_deferred: constraint.initially_deferred,
        ..Trigger::default()
    };
    Some(KeyTrigger {
        table,
        trigger,
        above: None,
        constraint: constraint.oid,
        index,
    })
}

/// A key that is `inherited` has only the checks, and the part for a referenced partition only the
/// actions.
fn foreign_key_triggers(
    catalog: &Catalog,
    table: &Relation,
    constraint: &Constraint,
    inherited: Option<Oid>,
) -> Vec<KeyTrigger> {
    // Each is the first of two functions: for a new or deleted row, and for an updated one.
    const CHECK: Oid = 1644;
    let function_of = |action| match action {
        ReferentialAction::Cascade => 1646,
        ReferentialAction::Restrict => 1648,
        ReferentialAction::SetNull => 1650,
        ReferentialAction::SetDefault => 1652,
        ReferentialAction::NoAction => 1654,
    };
    let Some(key) = constraint.foreign_key() else {
        return Vec::new();
    };
    let whole = whole_key(catalog, table, constraint);
    let parts = [
        (TriggerEvent::Delete, Some(key.on_delete)),
        (TriggerEvent::Update, Some(key.on_update)),
        (TriggerEvent::Insert, None),
        (TriggerEvent::Update, None),
    ];
    let mut all = Vec::new();
    for (place, (event, action)) in (0..).zip(parts) {
        let (letter, home, other) = match action {
            Some(_) if inherited.is_none() => ('a', key.referenced_table, table.oid),
            None if whole.is_none() => ('c', table.oid, key.referenced_table),
            _ => continue,
        };
        let oid = key_trigger_oid(constraint.oid, place);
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
            above: inherited.or(whole).map(|it| key_trigger_oid(it, place)),
            constraint: constraint.oid,
            index: key.referenced_index,
        });
    }
    all
}
