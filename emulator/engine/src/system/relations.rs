//! The system catalogs that describe relations and their parts.

use emulator_types::{Array, Result, Type, Value};

use super::privileges::acl_array;
use super::{ENTRIES, Scan, Source, array, emit, no_rows, numbers, settings};
use crate::catalog::{
    Catalog, Column, Constraint, ConstraintKind, Firing, Index, KeySource, Oid, Persistence,
    ReferentialAction, Relation, RelationKind, ReplicaIdentity, SUPERUSER, Trigger, TriggerEvent,
    TriggerTiming,
};

pub(super) const PG_CLASS: Oid = 1259;
pub(super) const PG_ATTRDEF: Oid = 2604;
pub(super) const PG_CONSTRAINT: Oid = 2606;
pub(super) const PG_REWRITE: Oid = 2618;
pub(super) const PG_TRIGGER: Oid = 2620;

const ACCESS_METHODS: [(Oid, &str); 9] = [
    (2, "heap"),
    (403, "btree"),
    (405, "hash"),
    (783, "gist"),
    (2742, "gin"),
    (3580, "brin"),
    (4000, "spgist"),
    (9100, "ivfflat"),
    (9101, "hnsw"),
];

pub(super) const SOURCES: &[Source] = &[
    Source::new(
        PG_CLASS,
        "pg_class",
        "oid oid, relname name, relnamespace oid, reltype oid, reloftype oid = 0, relowner oid,
        relam oid, relfilenode oid = 0, reltablespace oid = 0, relpages int4 = 0,
        reltuples float4 = -1, relallvisible int4 = 0, reltoastrelid oid = 0, relhasindex bool,
        relisshared bool = f, relpersistence char, relkind char, relnatts int2, relchecks int2,
        relhasrules bool, relhastriggers bool, relhassubclass bool, relrowsecurity bool,
        relforcerowsecurity bool, relispopulated bool, relreplident char, relispartition bool,
        relrewrite oid = 0, relfrozenxid xid = 0, relminmxid xid = 0, relacl _aclitem,
        reloptions _text, relpartbound pg_node_tree",
        classes,
    ),
    Source::new(
        1249,
        "pg_attribute",
        "attrelid oid, attname name, atttypid oid, attlen int2, attnum int2, attcacheoff int4 = -1,
        atttypmod int4, attndims int2, attbyval bool, attalign char = i, attstorage char,
        attcompression char, attnotnull bool, atthasdef bool, atthasmissing bool = f,
        attidentity char, attgenerated char, attisdropped bool, attislocal bool = t,
        attinhcount int2 = 0, attcollation oid, attstattarget int2 =, attacl _aclitem,
        attoptions _text =, attfdwoptions _text =, attmissingval text =",
        attributes,
    ),
    Source::new(
        PG_ATTRDEF,
        "pg_attrdef",
        "oid oid, adrelid oid, adnum int2, adbin pg_node_tree*",
        defaults,
    ),
    Source::new(
        PG_CONSTRAINT,
        "pg_constraint",
        "oid oid, conname name, connamespace oid, contype char, condeferrable bool,
        condeferred bool, convalidated bool, conrelid oid, contypid oid, conindid oid,
        conparentid oid = 0, confrelid oid, confupdtype char, confdeltype char, confmatchtype char,
        conislocal bool = t, coninhcount int2 = 0, connoinherit bool, conkey _int2, confkey _int2,
        conpfeqop _oid =, conppeqop _oid =, conffeqop _oid =, confdelsetcols _int2,
        conexclop _oid =, conbin pg_node_tree*",
        constraints,
    ),
    Source::new(
        2610,
        "pg_index",
        "indexrelid oid, indrelid oid, indnatts int2, indnkeyatts int2, indisunique bool,
        indnullsnotdistinct bool, indisprimary bool, indisexclusion bool, indimmediate bool,
        indisclustered bool = f, indisvalid bool = t, indcheckxmin bool = f, indisready bool = t,
        indislive bool = t, indisreplident bool, indkey int2vector, indcollation oidvector =,
        indclass oidvector =, indoption int2vector, indexprs pg_node_tree*, indpred pg_node_tree*",
        indexes,
    ),
    Source::new(
        PG_TRIGGER,
        "pg_trigger",
        "oid oid, tgrelid oid, tgparentid oid = 0, tgname name, tgfoid oid, tgtype int2,
        tgenabled char, tgisinternal bool = f, tgconstrrelid oid = 0, tgconstrindid oid = 0,
        tgconstraint oid, tgdeferrable bool, tginitdeferred bool, tgnargs int2, tgattr int2vector,
        tgargs bytea, tgqual pg_node_tree*, tgoldtable name, tgnewtable name",
        triggers,
    ),
    Source::new(
        2224,
        "pg_sequence",
        "seqrelid oid, seqtypid oid, seqstart int8, seqincrement int8, seqmax int8, seqmin int8,
        seqcache int8, seqcycle bool",
        sequences,
    ),
    Source::new(
        2611,
        "pg_inherits",
        "inhrelid oid, inhparent oid, inhseqno int4 = 1, inhdetachpending bool = f",
        inheritance,
    ),
    Source::new(
        3350,
        "pg_partitioned_table",
        "partrelid oid, partstrat char, partnatts int2, partdefid oid, partattrs int2vector",
        partitioned_tables,
    ),
    Source::new(
        PG_REWRITE,
        "pg_rewrite",
        "oid oid, rulename name, ev_class oid, ev_type char, ev_enabled char,
        is_instead bool = t, ev_qual pg_node_tree = <>, ev_action pg_node_tree*",
        rules,
    ),
    Source::new(
        2601,
        "pg_am",
        "oid oid, amname name, amtype char",
        access_methods,
    ),
    Source::new(
        3118,
        "pg_foreign_table",
        "ftrelid oid, ftserver oid, ftoptions _text",
        no_rows,
    ),
    Source::new(
        1417,
        "pg_foreign_server",
        "oid oid, srvname name, srvowner oid, srvfdw oid, srvoptions _text",
        no_rows,
    ),
    Source::new(
        2328,
        "pg_foreign_data_wrapper",
        "oid oid, fdwname name, fdwowner oid, fdwhandler oid, fdwvalidator oid, fdwoptions _text",
        no_rows,
    ),
    Source::new(
        3381,
        "pg_statistic_ext",
        "oid oid, stxrelid oid, stxname name, stxnamespace oid, stxowner oid,
        stxkeys int2vector, stxstattarget int2, stxkind _char",
        no_rows,
    ),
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
        || catalog.referencing(table.oid).next().is_some()
}

fn classes(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for table in catalog.relations() {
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
        let is_parent =
            table.partition_key.is_some() && catalog.partitions(table.oid).next().is_some();
        let checks = table
            .constraints
            .iter()
            .filter_map(|constraint| constraint.check())
            .count();
        emit! { scan,
            table.oid, &table.name, table.schema, table.row_type_oid, table.owner,
            if table.has_rows() && table.partition_key.is_none() { 2 } else { 0 }, !table.indexes.is_empty(), persistence,
            relation_kind(table), table.columns.len(), checks, table.query.is_some() || !table.rules.is_empty(),
            has_triggers(&catalog, table), is_parent, table.row_security, table.force_row_security,
            !table.unpopulated, identity, table.partition.is_some(),
            acl_array(&catalog, &table.acl, table.owner), settings(&table.options),
            table.partition.as_ref().map(|partition| &partition.bound),
        }
        for index in &table.indexes {
            let method = ACCESS_METHODS
                .iter()
                .find(|(_, name)| *name == index.method)
                .map_or(0, |(oid, _)| *oid);
            emit! { scan,
                index.oid, &index.name, table.schema, 0, table.owner, method, false, persistence,
                if table.partition_key.is_some() { "I" } else { "i" },
                index.keys.len() + index.include.len(), 0, false, false, false, false, false, true,
                "n", false, Value::Null, settings(&index.options), Value::Null,
            }
        }
    }
    for entry in ENTRIES.iter() {
        let source = entry.source;
        emit! { scan,
            source.oid, source.name, entry.schema, 0, SUPERUSER, 0, false, "p",
            if source.oid < 12000 { "r" } else { "v" }, source.columns.split(',').count(), 0, false,
            false, false, false, false, true, "n", false, Value::Null, Value::Null, Value::Null,
        }
    }
    Ok(())
}

fn attributes(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    let mut add = |relation: Oid, owner: Oid, at: usize, column: &Column| {
        let length = super::types::length(&catalog, column.ty);
        emit! { scan,
            relation, &column.name, if column.dropped { 0 } else { column.ty.0 }, length, at + 1,
            column.typmod, i32::from(catalog.element_type(column.ty).is_some()),
            (1..=8).contains(&length), if length < 0 { "x" } else { "p" }, "", column.not_null,
            column.default.is_some() || column.generated.is_some(),
            column.identity.map_or("", |identity| if identity.always { "a" } else { "d" }),
            if column.generated.is_some() { "s" } else { "" }, column.dropped,
            super::types::column_collation(&catalog, column), acl_array(&catalog, &column.acl, owner),
        }
    };
    for table in catalog.relations() {
        table
            .columns
            .iter()
            .enumerate()
            .for_each(|(at, column)| add(table.oid, table.owner, at, column));
        for index in &table.indexes {
            for (at, key) in index.keys.iter().enumerate() {
                let name = key
                    .source
                    .column()
                    .map_or("expr", |at| table.column_name(at));
                add(index.oid, table.owner, at, &Column::new(name, key.ty, -1));
            }
        }
    }
    Ok(())
}

/// A default has no identifier of its own, so this makes one up that no object has.
pub(super) fn default_oid(table: Oid, at: usize) -> Oid {
    (1 << 31) | (table << 11) | at as Oid
}

fn defaults(scan: &mut Scan) -> Result<()> {
    for table in scan.catalog().relations() {
        for (at, column) in table.live_columns() {
            if let Some(expression) = column.default.as_ref().or(column.generated.as_ref()) {
                emit! { scan, default_oid(table.oid, at), table.oid, at + 1, scan.deparse(Some(expression))? }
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
    for table in catalog.relations() {
        table
            .constraints
            .iter()
            .try_for_each(|constraint| table_constraint(scan, table, constraint))?;
        for it in table.triggers.iter().filter(|it| it.is_constraint) {
            emit! { scan,
                it.oid, &it.name, table.schema, "t", it.deferrable, it.initially_deferred, true, table.oid,
                0, 0, 0, " ", " ", " ", true, Value::Null, Value::Null, Value::Null, Value::Null,
            }
        }
    }
    for ty in catalog.user_types() {
        for check in ty.domain().into_iter().flat_map(|domain| &domain.checks) {
            emit! { scan,
                check.oid, &check.name, ty.schema, "c", false, false, check.validated, 0, ty.oid, 0, 0,
                " ", " ", " ", false, Value::Null, Value::Null, Value::Null,
                scan.deparse(Some(&check.expression))?,
            }
        }
    }
    Ok(())
}

fn table_constraint(scan: &mut Scan, table: &Relation, constraint: &Constraint) -> Result<()> {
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
    emit! { scan,
        constraint.oid, &constraint.name, table.schema, letter, constraint.deferrable,
        constraint.initially_deferred, constraint.validated, table.oid, 0,
        constraint.index().or(key.map(|key| key.referenced_index)).unwrap_or(0),
        key.map_or(0, |key| key.referenced_table),
        key.map_or(" ", |key| action_letter(key.on_update)),
        key.map_or(" ", |key| action_letter(key.on_delete)),
        key.map_or(" ", |key| if key.match_full { "f" } else { "s" }),
        constraint.check().is_none(), listed(&constraint.columns),
        key.and_then(|key| listed(&key.referenced_columns)),
        key.and_then(|key| listed(&key.delete_set_columns)), scan.deparse(constraint.check())?,
    }
    Ok(())
}

fn int2vector(items: impl IntoIterator<Item = Value>) -> Value {
    Array::vector(Type::INT2, items.into_iter().collect()).into()
}

fn key_number(key: &KeySource) -> Value {
    key.column().map_or(0, |at| at + 1).into()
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
    let constraint = table.index_constraint(index.oid);
    let kind = constraint.map(|constraint| &constraint.kind);
    let mut expressions = Vec::new();
    for key in &index.keys {
        if let KeySource::Expression(expression) = &key.source {
            expressions.extend(scan.deparse(Some(expression))?.as_text().map(String::from));
        }
    }
    emit! { scan,
        index.oid, table.oid, index.keys.len() + index.include.len(), index.keys.len(), index.unique,
        index.nulls_not_distinct, matches!(kind, Some(ConstraintKind::PrimaryKey { .. })),
        matches!(kind, Some(ConstraintKind::Exclusion { .. })),
        constraint.is_none_or(|constraint| !constraint.deferrable),
        table.replica_identity == ReplicaIdentity::Index(index.oid),
        int2vector(index.keys.iter().map(|key| key_number(&key.source)).chain(numbers(&index.include))),
        int2vector(index.keys.iter().map(|key| (i32::from(key.descending) + 2 * i32::from(key.nulls_first)).into())),
        (!expressions.is_empty()).then(|| expressions.join(", ")),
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
    for table in scan.catalog().relations() {
        for trigger in &table.triggers {
            let arguments: Vec<u8> = trigger
                .arguments
                .iter()
                .flat_map(|argument| argument.bytes().chain([0]))
                .collect();
            emit! { scan,
                trigger.oid, table.oid, &trigger.name, trigger.function, trigger_bits(trigger),
                firing_letter(trigger.firing), if trigger.is_constraint { trigger.oid } else { 0 },
                trigger.deferrable, trigger.initially_deferred, trigger.arguments.len(),
                int2vector(numbers(&trigger.update_columns)), arguments,
                scan.deparse(trigger.condition.as_ref())?, trigger.old_table.as_ref(),
                trigger.new_table.as_ref(),
            }
        }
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
            emit! { scan, table.oid, partition.parent }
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
        emit! { scan, table.oid, key.strategy.get(..1), key.keys.len(), default, int2vector(key.keys.iter().map(key_number)) }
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
        emit! { scan, view.oid, "_RETURN", view.oid, "1", "O", scan.view_text(view) }
    }
    Ok(())
}

fn access_methods(scan: &mut Scan) -> Result<()> {
    let has_vector = scan.catalog().extension_named("vector").is_some();
    for (oid, name) in ACCESS_METHODS
        .into_iter()
        .filter(|(oid, _)| *oid < 9000 || has_vector)
    {
        emit! { scan, oid, name, if name == "heap" { "t" } else { "i" } }
    }
    Ok(())
}
