//! The views of `pg_catalog`, which give names where the catalogs give identifiers.

use emulator_types::datetime::{Timestamp, Zone};
use emulator_types::{Interval, Result, Type, Value};

use super::relations::has_triggers;
use super::{Scan, Source, array, definitions, emit};
use crate::catalog::{Publication, RelationKind};
use crate::execute::sequences::sequence_state;

pub(super) const SOURCES: &[Source] = &[
    Source::new(
        "pg_tables",
        "schemaname, tablename, tableowner, hasindexes, hasrules, hastriggers, rowsecurity",
        tables,
    ),
    Source::new(
        "pg_views",
        "schemaname, viewname, viewowner, definition*",
        views,
    ),
    Source::new(
        "pg_matviews",
        "schemaname, matviewname, matviewowner, hasindexes, ispopulated, definition*",
        materialized_views,
    ),
    Source::new(
        "pg_indexes",
        "schemaname, tablename, indexname, indexdef*",
        indexes,
    ),
    Source::new(
        "pg_sequences",
        "schemaname, sequencename, sequenceowner, data_type, start_value, min_value, max_value,
        increment_by, cycle, cache_size, last_value",
        sequences,
    ),
    Source::new(
        "pg_policies",
        "schemaname, tablename, policyname, permissive, roles, cmd, qual*, with_check*",
        policies,
    ),
    Source::new(
        "pg_publication_tables",
        "pubname, schemaname, tablename, attnames, rowfilter",
        published_tables,
    ),
    Source::new(
        "pg_rules",
        "schemaname, tablename, rulename, definition",
        rules,
    ),
    Source::new(
        "pg_timezone_names",
        "name, abbrev, utc_offset, is_dst",
        time_zones,
    ),
];

fn tables(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for table in catalog
        .relations()
        .filter(|table| table.kind == RelationKind::Table)
    {
        emit! { scan,
            catalog.schema_name(table.schema), &table.name, catalog.role_name(table.owner),
            !table.indexes.is_empty(), !table.rules.is_empty(), has_triggers(&catalog, table), table.row_security,
        }
    }
    Ok(())
}

fn views(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for view in catalog
        .relations()
        .filter(|view| view.kind == RelationKind::View)
    {
        emit! { scan, catalog.schema_name(view.schema), &view.name, catalog.role_name(view.owner), scan.view_text(view) }
    }
    Ok(())
}

fn materialized_views(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for view in catalog
        .relations()
        .filter(|view| view.kind == RelationKind::MaterializedView)
    {
        emit! { scan,
            catalog.schema_name(view.schema), &view.name, catalog.role_name(view.owner),
            !view.indexes.is_empty(), !view.unpopulated, scan.view_text(view),
        }
    }
    Ok(())
}

fn indexes(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for table in catalog.relations() {
        for index in &table.indexes {
            let definition =
                scan.text(|session| definitions::index(session, table, index, false))?;
            emit! { scan, catalog.schema_name(table.schema), &table.name, &index.name, definition }
        }
    }
    Ok(())
}

fn sequences(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for relation in catalog.relations() {
        let Some(it) = &relation.sequence else {
            continue;
        };
        let (last, is_called) = sequence_state(scan.session, relation.oid)?;
        emit! { scan,
            catalog.schema_name(relation.schema), &relation.name, catalog.role_name(relation.owner),
            Value::Reg(Type::REGTYPE, it.ty.0), it.start, it.min, it.max, it.increment, it.cycle,
            it.cache, is_called.then_some(last),
        }
    }
    Ok(())
}

fn policies(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for table in catalog.relations() {
        for policy in &table.policies {
            let mut roles: Vec<_> = policy
                .roles
                .iter()
                .map(|role| catalog.role_name(*role))
                .collect();
            roles.sort_unstable();
            emit! { scan,
                catalog.schema_name(table.schema), &table.name, &policy.name,
                if policy.restrictive { "RESTRICTIVE" } else { "PERMISSIVE" }, array(Type::NAME, roles),
                policy.command.keyword(), scan.deparse(policy.using.as_ref())?,
                scan.deparse(policy.with_check.as_ref())?,
            }
        }
    }
    Ok(())
}

fn rules(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for table in catalog.relations() {
        for rule in &table.rules {
            let definition = definitions::rule(scan.session, table, rule, false)?;
            emit! { scan, catalog.schema_name(table.schema), &table.name, &rule.name, definition }
        }
    }
    Ok(())
}

fn published_tables(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for publication in catalog.all::<Publication>() {
        let is_named = |table: &&std::sync::Arc<crate::catalog::Relation>| {
            (publication.via_partition_root || table.partition_key.is_none())
                && (publication.published_as(&catalog, table)).is_some_and(|it| it.oid == table.oid)
        };
        for table in catalog.relations().filter(is_named) {
            // A whole schema is published with no filter.
            let entry = publication
                .entry(table.oid)
                .filter(|_| !publication.schemas.contains(&table.schema));
            let listed = entry.and_then(|entry| entry.columns.as_ref());
            let columns = table
                .live_columns()
                .filter(|(at, _)| listed.is_none_or(|listed| listed.contains(at)));
            emit! { scan,
                &publication.name, catalog.schema_name(table.schema), &table.name,
                array(Type::NAME, columns.map(|(_, column)| &column.name)),
                entry.and_then(|entry| entry.filter.as_ref()),
            }
        }
    }
    Ok(())
}

fn time_zones(scan: &mut Scan) -> Result<()> {
    let now = Timestamp(scan.session.transaction_time());
    for name in Zone::names() {
        let Ok(zone) = Zone::from_setting(&name) else {
            continue;
        };
        let offset = Interval {
            micros: i64::from(zone.offset_at(now)) * 1_000_000,
            ..Interval::default()
        };
        emit! { scan, name, zone.abbreviation_at(now), offset, zone.is_daylight_saving_at(now) }
    }
    Ok(())
}
