//! Statistics and sizes. Only live rows and a transaction's own writes are counted:
//! the emulator has no vacuum and no WAL.

use emulator_types::{Result, Value};

use super::{Inspector, Scan, Source, emit, no_rows};
use crate::catalog::{DATABASE, Oid};
use crate::execute::peek_rows;
use crate::transaction::ChangeKind;

const TABLE_COLUMNS: &str =
    "relid oid, schemaname name, relname name, seq_scan int8 = 0, last_seq_scan timestamptz =,
    seq_tup_read int8 = 0, idx_scan int8 = 0, last_idx_scan timestamptz =, idx_tup_fetch int8 = 0,
    n_tup_ins int8 = 0, n_tup_upd int8 = 0, n_tup_del int8 = 0, n_tup_hot_upd int8 = 0,
    n_tup_newpage_upd int8 = 0, n_live_tup int8*, n_dead_tup int8 = 0, n_mod_since_analyze int8 = 0,
    n_ins_since_vacuum int8 = 0, last_vacuum timestamptz =, last_autovacuum timestamptz =,
    last_analyze timestamptz =, last_autoanalyze timestamptz =, vacuum_count int8 = 0,
    autovacuum_count int8 = 0, analyze_count int8 = 0, autoanalyze_count int8 = 0";

const INDEX_COLUMNS: &str =
    "relid oid, indexrelid oid, schemaname name, relname name, indexrelname name, idx_scan int8 = 0,
    last_idx_scan timestamptz =, idx_tup_read int8 = 0, idx_tup_fetch int8 = 0";

const BLOCK_COLUMNS: &str =
    "relid oid, schemaname name, relname name, heap_blks_read int8*, heap_blks_hit int8 = 0,
    idx_blks_read int8 = 0, idx_blks_hit int8 = 0";

pub(super) const SOURCES: &[Source] = &[
    Source::new(12140, "pg_stat_all_tables", TABLE_COLUMNS, tables),
    Source::new(12141, "pg_stat_user_tables", TABLE_COLUMNS, tables),
    Source::new(
        12142,
        "pg_stat_xact_user_tables",
        "relid oid, schemaname name, relname name, seq_scan int8 = 0, seq_tup_read int8 = 0,
        idx_scan int8 = 0, idx_tup_fetch int8 = 0, n_tup_ins int8, n_tup_upd int8, n_tup_del int8,
        n_tup_hot_upd int8 = 0, n_tup_newpage_upd int8 = 0",
        own_writes,
    ),
    Source::new(12143, "pg_stat_all_indexes", INDEX_COLUMNS, indexes),
    Source::new(12144, "pg_stat_user_indexes", INDEX_COLUMNS, indexes),
    Source::new(12145, "pg_statio_user_tables", BLOCK_COLUMNS, no_rows),
    Source::new(
        12147,
        "pg_stat_database",
        "datid oid, datname name, numbackends int4, xact_commit int8 = 0, xact_rollback int8 = 0,
        blks_read int8 = 0, blks_hit int8 = 0, tup_returned int8 = 0, tup_fetched int8 = 0,
        tup_inserted int8 = 0, tup_updated int8 = 0, tup_deleted int8 = 0, conflicts int8 = 0,
        temp_files int8 = 0, temp_bytes int8 = 0, deadlocks int8 = 0, stats_reset timestamptz =",
        database,
    ),
    Source::new(
        12150,
        "pg_stat_replication",
        "pid int4, usesysid oid, usename name, application_name text, client_addr inet, state text,
        sent_lsn pg_lsn, write_lsn pg_lsn, flush_lsn pg_lsn, replay_lsn pg_lsn, write_lag interval,
        flush_lag interval, replay_lag interval, sync_state text",
        no_rows,
    ),
    Source::new(
        12151,
        "pg_stats",
        "schemaname name, tablename name, attname name, inherited bool, null_frac float4,
        avg_width int4, n_distinct float4, correlation float4",
        no_rows,
    ),
];

fn tables(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for table in catalog.relations().filter(|table| table.has_rows()) {
        let live = if scan.wants_text {
            peek_rows(scan.session, table.oid)?.len()
        } else {
            0
        };
        emit! { scan, table.oid, catalog.schema_name(table.schema), &table.name, live }
    }
    Ok(())
}

fn own_writes(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for table in catalog.relations().filter(|table| table.has_rows()) {
        let [inserted, updated, deleted] =
            [ChangeKind::Insert, ChangeKind::Update, ChangeKind::Delete]
                .map(|kind| scan.session.transaction().row_count(table.oid, kind));
        emit! { scan, table.oid, catalog.schema_name(table.schema), &table.name, inserted, updated, deleted }
    }
    Ok(())
}

fn indexes(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for table in catalog.relations() {
        for index in &table.indexes {
            emit! { scan, table.oid, index.oid, catalog.schema_name(table.schema), &table.name, &index.name }
        }
    }
    Ok(())
}

fn database(scan: &mut Scan) -> Result<()> {
    let backends = scan.session.transaction().shared().backends().len();
    emit! { scan, DATABASE, &scan.catalog().database().name, backends }
    Ok(())
}

const PAGE_BYTES: usize = 8192;

/// The bytes of a table's rows as the emulator stores them, in whole pages.
fn stored_bytes(session: &mut dyn Inspector, table: Oid) -> Result<usize> {
    let mut bytes = Vec::new();
    for row in peek_rows(session, table)? {
        row.iter()
            .for_each(|value| emulator_types::encode(value, &mut bytes));
    }
    Ok(bytes.len().next_multiple_of(PAGE_BYTES))
}

/// The sizes of a relation's rows and of its indexes, each of which counts as one page.
fn sizes(session: &mut dyn Inspector, relation: &Value) -> Result<Option<(usize, usize)>> {
    let (catalog, oid) = (session.catalog().clone(), relation.int()? as Oid);
    Ok(match catalog.relation(oid) {
        Some(table) if table.has_rows() => Some((
            stored_bytes(session, oid)?,
            table.indexes.len() * PAGE_BYTES,
        )),
        Some(_) => Some((0, 0)),
        None => catalog.index(oid).map(|_| (PAGE_BYTES, 0)),
    })
}

pub(super) fn relation_size(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    Ok(sizes(session, &args[0])?.map(|(rows, _)| rows).into())
}

pub(super) fn indexes_size(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    Ok(sizes(session, &args[0])?.map(|(_, indexes)| indexes).into())
}

pub(super) fn total_relation_size(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    Ok(sizes(session, &args[0])?
        .map(|(rows, indexes)| rows + indexes)
        .into())
}

pub(super) fn database_size(session: &mut dyn Inspector, _: &[Value]) -> Result<Value> {
    let (catalog, mut total) = (session.catalog().clone(), 0);
    for table in catalog
        .relations()
        .filter(|table| table.partition.is_none())
    {
        total += total_relation_size(session, &[table.oid.into()])?.int()?;
    }
    Ok(total.into())
}

pub(super) fn live_tuples(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let oid = args[0].int()? as Oid;
    let has_rows = session
        .catalog()
        .relation(oid)
        .is_some_and(|table| table.has_rows());
    Ok(if has_rows {
        peek_rows(session, oid)?.len()
    } else {
        0
    }
    .into())
}
