//! Statistics and sizes. Only live rows and a transaction's own writes are counted:
//! the emulator has no vacuum and no WAL.

use emulator_types::{Result, Value};

use super::{Inspector, Scan, Source, emit};
use crate::catalog::{DATABASE, Oid};
use crate::execute::peek_rows;
use crate::transaction::ChangeKind;

const TABLE_COLUMNS: &str =
    "relid, schemaname, relname, seq_scan = 0, seq_tup_read = 0, idx_scan = 0, idx_tup_fetch = 0,
    n_tup_ins = 0, n_tup_upd = 0, n_tup_del = 0, n_tup_hot_upd = 0, n_tup_newpage_upd = 0,
    n_live_tup*, n_dead_tup = 0, n_mod_since_analyze = 0, n_ins_since_vacuum = 0,
    vacuum_count = 0, autovacuum_count = 0, analyze_count = 0, autoanalyze_count = 0";

const INDEX_COLUMNS: &str =
    "relid, indexrelid, schemaname, relname, indexrelname, idx_scan = 0, idx_tup_read = 0,
    idx_tup_fetch = 0";

pub(super) const SOURCES: &[Source] = &[
    Source::new("pg_stat_all_tables", TABLE_COLUMNS, tables),
    Source::new("pg_stat_user_tables", TABLE_COLUMNS, tables),
    Source::new(
        "pg_stat_xact_user_tables",
        "relid, schemaname, relname, seq_scan = 0, seq_tup_read = 0, idx_scan = 0,
        idx_tup_fetch = 0, n_tup_ins, n_tup_upd, n_tup_del, n_tup_hot_upd = 0,
        n_tup_newpage_upd = 0",
        own_writes,
    ),
    Source::new("pg_stat_all_indexes", INDEX_COLUMNS, indexes),
    Source::new("pg_stat_user_indexes", INDEX_COLUMNS, indexes),
    Source::new(
        "pg_stat_database",
        "datid, datname, numbackends, xact_commit = 0, xact_rollback = 0, blks_read = 0,
        blks_hit = 0, tup_returned = 0, tup_fetched = 0, tup_inserted = 0, tup_updated = 0,
        tup_deleted = 0, conflicts = 0, temp_files = 0, temp_bytes = 0, deadlocks = 0,
        blk_read_time = 0, blk_write_time = 0, session_time = 0, active_time = 0,
        idle_in_transaction_time = 0, sessions = 0, sessions_abandoned = 0, sessions_fatal = 0,
        sessions_killed = 0",
        database,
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
