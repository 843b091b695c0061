//! The list of system relations, as PostgreSQL 17 has it, and where the rows of each come from.

use std::sync::{Arc, LazyLock, OnceLock};

use emulator_types::Type;

use super::{Source, sources};
use crate::catalog::recorded::{self, Record, Recorded};
use crate::catalog::{
    Acl, AclKind, Column, FIRST_USER_OID, INFORMATION_SCHEMA, Oid, PG_CATALOG, PUBLIC, Privileges,
    Relation, RelationKind, SUPERUSER,
};

/// Postgres numbers its views anew in each build. Stored definitions hold these numbers for them.
static VIEW_OIDS: Recorded = Recorded::new(include_str!("view_oids.tsv"));
const FIRST_VIEW: Oid = 12_000;
/// Added to the recorded number of any other view, to keep it clear of those.
const OTHER_VIEWS: Oid = 2_000;

/// The relations that list something which the emulator never has.
const EMPTY: &str = "
    pg_foreign_data_wrapper pg_foreign_server pg_foreign_table pg_user_mapping pg_user_mappings
    pg_largeobject pg_largeobject_metadata pg_transform pg_seclabel pg_seclabels pg_shseclabel
    pg_parameter_acl pg_prepared_xacts pg_statistic pg_statistic_ext pg_statistic_ext_data pg_stats
    pg_stats_ext pg_stats_ext_exprs pg_replication_origin pg_replication_origin_status
    pg_subscription pg_subscription_rel pg_stat_subscription pg_stat_subscription_stats
    pg_stat_replication pg_stat_replication_slots pg_stat_wal_receiver pg_stat_user_functions
    pg_stat_xact_user_functions pg_stat_progress_analyze pg_stat_progress_basebackup
    pg_stat_progress_cluster pg_stat_progress_copy pg_stat_progress_create_index
    pg_stat_progress_vacuum pg_stat_io pg_stat_slru pg_stat_sys_tables pg_stat_sys_indexes
    pg_stat_xact_sys_tables pg_statio_sys_tables pg_statio_sys_indexes pg_statio_sys_sequences
    pg_ident_file_mappings transforms column_options foreign_data_wrapper_options
    foreign_data_wrappers foreign_server_options foreign_servers foreign_table_options
    foreign_tables user_mapping_options user_mappings";

/// One system relation.
pub(super) struct Entry {
    pub oid: Oid,
    pub schema: Oid,
    pub name: &'static str,
    record: Record,
    /// Its description for the binder, once something has asked.
    relation: OnceLock<Arc<Relation>>,
}

pub(super) static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let kept: Vec<_> = (VIEW_OIDS.records())
        .map(|view| (view.text("name"), view.oid("oid")))
        .collect();
    let entry = |record: Record| {
        let (name, oid) = (record.text("name"), record.oid("oid"));
        Entry {
            oid: match kept.iter().find(|(view, _)| *view == name) {
                Some((_, kept)) => *kept,
                None if oid < FIRST_VIEW => oid,
                None => oid + OTHER_VIEWS,
            },
            schema: match record.text("schema") {
                "pg_catalog" => PG_CATALOG,
                _ => INFORMATION_SCHEMA,
            },
            name,
            record,
            relation: OnceLock::new(),
        }
    };
    recorded::RELATIONS.records().map(entry).collect()
});

impl Entry {
    pub fn with_oid(oid: Oid) -> Option<&'static Self> {
        (oid < FIRST_USER_OID).then(|| ENTRIES.iter().find(|entry| entry.oid == oid))?
    }

    /// `relkind`.
    pub fn kind(&self) -> &'static str {
        self.record.text("kind")
    }

    pub fn source(&self) -> Option<&'static Source> {
        sources().find(|source| source.name == self.name)
    }

    pub fn is_always_empty(&self) -> bool {
        EMPTY.split_ascii_whitespace().any(|name| name == self.name)
    }

    pub fn relation(&self) -> &Arc<Relation> {
        self.relation.get_or_init(|| {
            let mut acl = Acl::default();
            if self.record.is("is_public") {
                acl.grant(AclKind::Table, SUPERUSER, PUBLIC, Privileges::SELECT, false);
            }
            if matches!(
                self.name,
                "pg_backend_memory_contexts" | "pg_shmem_allocations"
            ) {
                const READ_ALL_STATS: Oid = 3375;
                acl.grant(
                    AclKind::Table,
                    SUPERUSER,
                    READ_ALL_STATS,
                    Privileges::SELECT,
                    false,
                );
            }
            let columns = self.record.text("columns").split(',');
            Arc::new(Relation {
                oid: self.oid,
                schema: self.schema,
                name: self.name.into(),
                kind: RelationKind::System,
                owner: SUPERUSER,
                acl,
                columns: columns.filter_map(column).collect(),
                ..Relation::default()
            })
        })
    }
}

/// Reads `name type`, with `!` after it for NOT NULL. The types of statistics stand as `bytea`.
fn column(text: &str) -> Option<Column> {
    let (name, ty) = text.split_once(' ')?;
    let known = Type::by_name(ty.trim_end_matches('!'));
    Some(Column {
        not_null: ty.ends_with('!'),
        ..Column::new(name, known.unwrap_or(Type::BYTEA), -1)
    })
}

/// The system relation with this identifier.
pub(crate) fn relation(oid: Oid) -> Option<&'static Arc<Relation>> {
    Entry::with_oid(oid).map(Entry::relation)
}

/// The system relation with this name.
pub(crate) fn relation_named(schema: Oid, name: &str) -> Option<&'static Arc<Relation>> {
    if schema != INFORMATION_SCHEMA && !(schema == PG_CATALOG && name.starts_with("pg_")) {
        return None;
    }
    let mut entries = ENTRIES.iter();
    (entries.find(|entry| entry.schema == schema && entry.name == name)).map(Entry::relation)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_relations_share_an_identifier() {
        let mut oids: Vec<_> = ENTRIES.iter().map(|entry| entry.oid).collect();
        oids.sort_unstable();
        assert!(oids.is_sorted_by(|a, b| a < b));
        assert!(oids.iter().all(|oid| *oid < FIRST_USER_OID));
    }

    #[test]
    fn each_source_gives_known_columns_and_all_that_cannot_be_null() {
        for source in sources() {
            let entry = ENTRIES.iter().find(|entry| entry.name == source.name);
            let relation = entry.expect(source.name).relation();
            let given: Vec<_> = source.layout().map(|column| column.name).collect();
            for name in &given {
                assert!(relation.column_position(name).is_some(), "{name}");
            }
            for column in relation.columns.iter().filter(|column| column.not_null) {
                assert!(given.contains(&&*column.name), "{}", column.name);
            }
        }
    }
}
