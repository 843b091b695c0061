//! The system catalogs that describe relations and their parts.

use emulator_types::{Array, Result, Type, Value};

use super::entry::ENTRIES;
use super::implied::{self, made_up_oid};
use super::indexing::{self, method_oid};
use super::privileges::acl_array;
use super::types::{key_collation, type_collation};
use super::{Scan, Source, array, emit, numbers, settings};
use crate::catalog::{
    Catalog, Constraint, ConstraintKind, Firing, Index, KeySource, Oid, Persistence,
    ReferentialAction, Relation, RelationKind, ReplicaIdentity, SUPERUSER, Trigger, TriggerEvent,
    TriggerTiming,
};

pub(super) const PG_CLASS: Oid = 1259;
pub(super) const PG_ATTRDEF: Oid = 2604;
pub(super) const PG_CONSTRAINT: Oid = 2606;
pub(super) const PG_REWRITE: Oid = 2618;
pub(super) const PG_TRIGGER: Oid = 2620;

const PG_TOAST: Oid = 99;

pub(super) const SOURCES: &[Source] = &[
    Source::new("pg_class", "oid, relname, relnamespace, reltype, reloftype = 0, relowner, relam,
        reltablespace = 0, relpages = 0, reltuples = -1, relallvisible = 0, reltoastrelid,
        relhasindex, relisshared = f, relpersistence, relkind, relnatts, relchecks, relhasrules,
        relhastriggers, relhassubclass, relrowsecurity, relforcerowsecurity, relispopulated,
        relreplident, relispartition, relrewrite = 0, relfrozenxid = 0, relminmxid = 0, relacl,
        reloptions, relpartbound, relfilenode", classes),
        Source::new("pg_attrdef", "oid, adrelid, adnum, adbin*", defaults),
    Source::new("pg_constraint", "oid, conname, connamespace, contype, condeferrable, condeferred, convalidated, conrelid,
        contypid, conindid, conparentid, confrelid, confupdtype, confdeltype, confmatchtype,
        conislocal, coninhcount, connoinherit, conkey, confkey, confdelsetcols, conbin*,
        conpfeqop*, conppeqop*, conffeqop*, conexclop*", constraints),
    Source::new("pg_index", "indexrelid, indrelid, indnatts, indnkeyatts, indisunique, indnullsnotdistinct,
        indisprimary, indisexclusion, indimmediate, indisclustered, indisvalid,
        indcheckxmin = f, indisready = t, indislive = t, indisreplident, indkey, indcollation, indclass, indoption,
        indexprs*, indpred*", indexes),
    Source::new("pg_trigger", "oid, tgrelid, tgparentid, tgname, tgfoid, tgtype, tgenabled, tgisinternal,
        tgconstrrelid, tgconstrindid, tgconstraint, tgdeferrable, tginitdeferred, tgnargs,
        tgattr, tgargs, tgqual*, tgoldtable, tgnewtable", triggers),
    Source::new("pg_sequence", "seqrelid, seqtypid, seqstart, seqincrement, seqmax, seqmin, seqcache, seqcycle", sequences),
    Source::new("pg_inherits", "inhrelid, inhparent, inhseqno, inhdetachpending = f", inheritance),
    Source::new("pg_partitioned_table", "partrelid, partstrat, partnatts, partdefid, partattrs, partclass, partcollation, partexprs*", partitioned_tables),
    Source::new("pg_rewrite", "oid, rulename, ev_class, ev_type, ev_enabled, is_instead = t, ev_qual = <>, ev_action*", rules),
];

fn relation_kind(relation: &Relation) -> &'static str {
    match relation.kind {
        RelationKind::Table if relation.partition_key.is_some() => "p",
        RelationKind::Table | RelationKind::System => "r",
        RelationKind::View => "v",
        RelationKind::MaterializedView => "m",
        RelationKind::Sequence => "S",
        RelationKind::Composite => "c",
    }
}

/// Postgres counts the triggers that enforce foreign keys.
pub(super) fn has_triggers(catalog: &Catalog, table: &Relation) -> bool {
    !table.triggers.is_empty()
        || table.foreign_keys().next().is_some()
        || table.constraints.iter().any(|it| it.deferrable)
        || (catalog.lineage(table)).any(|it| catalog.referencing(it.oid).next().is_some())
}

fn classes(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for table in implied::relations(&catalog) {
        let table = &*table;
        let persistence = match table.persistence {
            Persistence::Permanent => "p",
            Persistence::Unlogged => "u",
            Persistence::Temporary(_) => "t",
        };
        let identity = match table.replica_identity {
            ReplicaIdentity::Default if table.has_rows() => "d",
            ReplicaIdentity::Default | ReplicaIdentity::Nothing => "n",
            ReplicaIdentity::Full => "f",
            ReplicaIdentity::Index(_) => "i",
        };
        let is_parent = table.inheritance().has_children
            || (table.partition_key.is_some() && catalog.partitions(table.oid).next().is_some());
        let has_file =
            (table.has_rows() && table.partition_key.is_none()) || table.sequence.is_some();
        let file_number = |oid, later: Option<Oid>| if has_file { later.unwrap_or(oid) } else { 0 };
        let checks = table
            .constraints
            .iter()
            .filter_map(|constraint| constraint.check())
            .count();
        // Only a table with options for it has a TOAST table here, which is where dumps read them.
        let (mut options, mut of_toast) = (table.options.clone(), Vec::new());
        options.retain(|(name, value)| {
            let short = name.strip_prefix("toast.");
            of_toast.extend(short.map(|name| (name.to_owned(), value.clone())));
            short.is_none()
        });
        let toast = (!of_toast.is_empty()).then(|| made_up_oid(table.oid, 0));
        if toast.is_some() {
            emit! { scan,
                toast, format!("pg_toast_{}", table.oid), PG_TOAST, 0, table.owner, 2, 0, false, persistence, "t", 0, 0,
                false, false, false, false, false, true, "n", false, Value::Null, settings(&of_toast), Value::Null, toast,
            }
        }
        emit! { scan,
            table.oid, &table.name, table.schema, table.row_type_oid, table.owner,
            if table.has_rows() && table.partition_key.is_none() { 2 } else { 0 }, toast.unwrap_or(0), !table.indexes.is_empty(), persistence,
            relation_kind(table), table.columns.len(), checks, table.query.is_some() || !table.rules.is_empty(),
            has_triggers(&catalog, table), is_parent, table.row_security, table.force_row_security,
            !table.unpopulated, identity, table.partition.is_some(),
            acl_array(&catalog, &table.acl, table.owner), settings(&options),
            table.partition.as_ref().map(|partition| &partition.bound), file_number(table.oid, table.file_number),
        }
        for index in &table.indexes {
            let has_parts = is_parent
                && (catalog.partitions(table.oid))
                    .flat_map(|it| &it.indexes)
                    .any(|it| it.parent == Some(index.oid));
            emit! { scan,
                index.oid, &index.name, table.schema, 0, table.owner, method_oid(&index.method), 0, false, persistence,
                if table.partition_key.is_some() { "I" } else { "i" },
                index.keys.len() + index.include.len(), 0, false, false, has_parts, false, false, true,
                "n", index.parent.is_some(), Value::Null, settings(&index.options), Value::Null,
                file_number(index.oid, index.file_number),
            }
        }
    }
    for entry in ENTRIES.iter() {
        let relation = entry.relation();
        emit! { scan,
            entry.oid, entry.name, entry.schema, 0, SUPERUSER, 0, 0, false, "p", entry.kind(),
            relation.columns.len(), 0, false, false, false, false, false, true, "n", false,
            acl_array(&catalog, &relation.acl, SUPERUSER), Value::Null, Value::Null, 0,
        }
    }
    Ok(())
}

fn defaults(scan: &mut Scan) -> Result<()> {
    for table in scan.catalog().relations() {
        for (at, column) in table.live_columns() {
            if let Some(expression) = column.default.as_ref().or(column.generated.as_ref()) {
                emit! { scan, made_up_oid(table.oid, at), table.oid, at + 1, scan.deparse(Some(expression))? }
            }
        }
    }
    Ok(())
}

fn action_letter(action: ReferentialAction) -> &'static str {
    match action {
        ReferentialAction::NoAction => "a",
        ReferentialAction::Restrict => "r",
        ReferentialAction::Cascade => "c",
        ReferentialAction::SetNull => "n",
        ReferentialAction::SetDefault => "d",
    }
}

fn constraints(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for table in implied::relations(&catalog) {
        let parent = implied::parent(&catalog, &table);
        for it in &table.constraints {
            let above =
                (parent.as_ref()).and_then(|parent| implied::constraint_above(parent, &table, it));
            let above = above.or_else(|| implied::whole_key(&catalog, &table, it));
            table_constraint(scan, &table, it, above)?;
        }
        for it in table.triggers.iter().filter(|it| it.is_constraint) {
            emit! { scan,
                it.oid, &it.name, table.schema, "t", it.deferrable, it.initially_deferred, true, table.oid,
                0, 0, 0, 0, " ", " ", " ", true, 0, true, Value::Null, Value::Null, Value::Null, Value::Null,
                Value::Null, Value::Null, Value::Null, Value::Null,
            }
        }
    }
    for ty in catalog.user_types() {
        // It has no identifier of its own, and no other constraint has that of the array type.
        if let Some(name) = ty.not_null_name() {
            emit! { scan,
                ty.array.0, name, ty.schema, "n", false, false, true, 0, ty.oid, 0, 0, 0,
                " ", " ", " ", true, 0, false, Value::Null, Value::Null, Value::Null,
                Value::Null, Value::Null, Value::Null, Value::Null, Value::Null,
            }
        }
        for check in ty.domain().into_iter().flat_map(|domain| &domain.checks) {
            emit! { scan,
                check.oid, &check.name, ty.schema, "c", false, false, check.validated, 0, ty.oid, 0, 0, 0,
                " ", " ", " ", true, 0, false, Value::Null, Value::Null, Value::Null,
                scan.deparse(Some(&check.expression))?, Value::Null, Value::Null, Value::Null, Value::Null,
            }
        }
    }
    Ok(())
}

/// `above` is the constraint that it is a part of.
fn table_constraint(
    scan: &mut Scan,
    table: &Relation,
    constraint: &Constraint,
    above: Option<Oid>,
) -> Result<()> {
    let letter = match constraint.kind {
        ConstraintKind::Check(_) => "c",
        ConstraintKind::PrimaryKey { .. } => "p",
        ConstraintKind::Unique { .. } => "u",
        ConstraintKind::Exclusion { .. } => "x",
        ConstraintKind::ForeignKey(_) => "f",
    };
    let key = constraint.foreign_key();
    let listed = |positions: &[usize]| {
        (!positions.is_empty()).then(|| array(Type::INT2, numbers(positions)))
    };
    let [referring, referenced, own, excluding] = match scan.wants_text {
        true => indexing::operators_of(&scan.catalog(), table, constraint),
        false => Default::default(),
    };
    let is_local = above.is_none() && !table.inheritance().foreign_checks.contains(&constraint.oid);
    let sources =
        usize::from(above.is_some()) + scan.catalog().check_sources(table, &constraint.name);
    let is_inheritable = (constraint.check().is_some()
        && !table.inheritance().private_checks.contains(&constraint.oid))
        || (above.is_some() && !constraint.no_inherit)
        || (key.is_some() && table.partition_key.is_some());
    emit! { scan,
        constraint.oid, &constraint.name, table.schema, letter, constraint.deferrable,
        constraint.initially_deferred, constraint.validated, table.oid, 0,
        constraint.index().or(key.map(|key| key.referenced_index)).unwrap_or(0),
        above.filter(|_| constraint.check().is_none()).unwrap_or(0), key.map_or(0, |key| key.referenced_table),
        key.map_or(" ", |key| action_letter(key.on_update)),
        key.map_or(" ", |key| action_letter(key.on_delete)),
        key.map_or(" ", |key| if key.match_full { "f" } else { "s" }),
        is_local, sources, !is_inheritable, listed(&constraint.columns),
        key.and_then(|key| listed(&key.referenced_columns)),
        key.and_then(|key| listed(&key.delete_set_columns)), scan.deparse(constraint.check())?,
        referring, referenced, own, excluding,
    }
    Ok(())
}

fn int2vector(items: impl IntoIterator<Item = Value>) -> Value {
    Array::vector(Type::INT2, items.into_iter().collect()).into()
}

fn oidvector(items: impl Iterator<Item = Oid>) -> Value {
    Array::vector(Type::OID, items.map(Value::from).collect()).into()
}

fn key_number(key: &KeySource) -> Value {
    key.column().map_or(0, |at| at + 1).into()
}

/// The keys that are not columns, as one list.
fn key_expressions<'a>(
    scan: &mut Scan,
    keys: impl Iterator<Item = &'a KeySource>,
) -> Result<Value> {
    let mut texts = Vec::new();
    for key in keys {
        if let KeySource::Expression(expression) = key {
            texts.extend(scan.deparse(Some(expression))?.as_text().map(String::from));
        }
    }
    Ok((!texts.is_empty()).then(|| texts.join(", ")).into())
}

fn indexes(scan: &mut Scan) -> Result<()> {
    for table in scan.catalog().relations() {
        table
            .indexes
            .iter()
            .try_for_each(|found| index(scan, table, found))?;
    }
    Ok(())
}

fn index(scan: &mut Scan, table: &Relation, index: &Index) -> Result<()> {
    let (catalog, constraint) = (scan.catalog(), table.index_constraint(index.oid));
    let kind = constraint.map(|constraint| &constraint.kind);
    emit! { scan,
        index.oid, table.oid, index.keys.len() + index.include.len(), index.keys.len(), index.unique,
        index.nulls_not_distinct, matches!(kind, Some(ConstraintKind::PrimaryKey { .. })),
        matches!(kind, Some(ConstraintKind::Exclusion { .. })),
        constraint.is_none_or(|constraint| !constraint.deferrable), index.is_clustered,
        catalog.is_valid_index(table, index),
        table.replica_identity == ReplicaIdentity::Index(index.oid),
        int2vector(index.keys.iter().map(|key| key_number(&key.source)).chain(numbers(&index.include))),
        oidvector(index.keys.iter().map(|key| key_collation(&catalog, table, key))),
        oidvector(index.keys.iter().map(|key| catalog.class_of_key(&index.method, key).map_or(0, |class| class.oid))),
        int2vector(index.keys.iter().map(|key| (i32::from(key.descending) + 2 * i32::from(key.nulls_first)).into())),
        key_expressions(scan, index.keys.iter().map(|key| &key.source))?,
        scan.deparse(index.predicate.as_ref())?,
    }
    Ok(())
}

/// As `tgenabled` and `evtenabled`.
pub(super) fn firing_letter(firing: Firing) -> &'static str {
    match firing {
        Firing::Origin => "O",
        Firing::Replica => "R",
        Firing::Always => "A",
        Firing::Disabled => "D",
    }
}

fn trigger_bits(trigger: &Trigger) -> i32 {
    let timing = match trigger.timing {
        TriggerTiming::After => 0,
        TriggerTiming::Before => 2,
        TriggerTiming::InsteadOf => 64,
    };
    let event = |event: &TriggerEvent| match event {
        TriggerEvent::Insert => 4,
        TriggerEvent::Delete => 8,
        TriggerEvent::Update => 16,
        TriggerEvent::Truncate => 32,
    };
    i32::from(trigger.for_each_row) + timing + trigger.events.iter().map(event).sum::<i32>()
}

fn triggers(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for table in implied::relations(&catalog) {
        let parent = implied::parent(&catalog, &table);
        for it in &table.triggers {
            let above = parent
                .as_ref()
                .and_then(|parent| implied::trigger_above(parent, it));
            trigger(scan, table.oid, it, above, None)?;
        }
    }
    for it in implied::key_triggers(&catalog) {
        trigger(scan, it.table, &it.trigger, it.above, Some(&it))?;
    }
    Ok(())
}

fn trigger(
    scan: &mut Scan,
    table: Oid,
    trigger: &Trigger,
    above: Option<Oid>,
    key: Option<&implied::KeyTrigger>,
) -> Result<()> {
    let arguments = trigger.arguments.iter();
    let arguments = Vec::from_iter(arguments.flat_map(|argument| argument.bytes().chain([0])));
    emit! { scan,
        trigger.oid, table, above.unwrap_or(0), &trigger.name, trigger.function, trigger_bits(trigger),
        firing_letter(trigger.firing), key.is_some(), trigger.other_table.unwrap_or(0), key.map_or(0, |it| it.index),
        key.map_or(if trigger.is_constraint { trigger.oid } else { 0 }, |it| it.constraint),
        trigger.deferrable, trigger.initially_deferred, trigger.arguments.len(),
        int2vector(numbers(&trigger.update_columns)), arguments,
        scan.deparse(trigger.condition.as_ref())?, trigger.old_table.as_ref(),
        trigger.new_table.as_ref(),
    }
    Ok(())
}

fn sequences(scan: &mut Scan) -> Result<()> {
    for relation in scan.catalog().relations() {
        if let Some(it) = &relation.sequence {
            emit! { scan, relation.oid, it.ty.0, it.start, it.increment, it.max, it.min, it.cache, it.cycle }
        }
    }
    Ok(())
}

fn inheritance(scan: &mut Scan) -> Result<()> {
    for table in scan.catalog().relations() {
        if let Some(partition) = &table.partition {
            emit! { scan, table.oid, partition.parent, 1 }
        }
        for (at, parent) in table.inheritance().parents.iter().enumerate() {
            emit! { scan, table.oid, *parent, at + 1 }
        }
        for index in table.indexes.iter().filter(|it| it.parent.is_some()) {
            emit! { scan, index.oid, index.parent, 1 }
        }
    }
    Ok(())
}

fn partitioned_tables(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for table in catalog.relations() {
        let Some(key) = &table.partition_key else {
            continue;
        };
        let is_default = |child: &&std::sync::Arc<Relation>| {
            child
                .partition
                .as_ref()
                .is_some_and(|of| of.bound == "DEFAULT")
        };
        let default = catalog
            .partitions(table.oid)
            .find(is_default)
            .map_or(0, |child| child.oid);
        let types = key.keys.iter().map(|source| match source {
            KeySource::Column(at) => table.columns[*at].ty,
            KeySource::Expression(expression) => expression.result_type(),
        });
        let method = if key.strategy == "hash" {
            "hash"
        } else {
            "btree"
        };
        emit! { scan,
            table.oid, key.strategy.get(..1), key.keys.len(), default, int2vector(key.keys.iter().map(key_number)),
            oidvector(types.clone().map(|ty| catalog.default_class(method, ty).map_or(0, |class| class.oid))),
            oidvector(types.map(|ty| type_collation(&catalog, ty))), key_expressions(scan, key.keys.iter())?,
        }
    }
    Ok(())
}

/// A view's rule is given the view's own identifier.
fn rules(scan: &mut Scan) -> Result<()> {
    for table in scan.catalog().relations() {
        for rule in &table.rules {
            let event = match rule.event {
                TriggerEvent::Update => "2",
                TriggerEvent::Insert => "3",
                TriggerEvent::Delete | TriggerEvent::Truncate => "4",
            };
            emit! { scan, rule.oid, &rule.name, table.oid, event, firing_letter(rule.firing), "" }
        }
    }
    for view in scan
        .catalog()
        .relations()
        .filter(|relation| relation.query.is_some())
    {
        emit! { scan, view.oid, "_RETURN", view.oid, "1", "O", scan.text(|session| super::query_tree::of_view(session, view))? }
    }
    Ok(())
}
