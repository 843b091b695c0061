//! Schemas, tables, columns, views, sequences and domains.

use emulator_types::{Result, Type};

use super::{describe_type, visible_tables, yes_or_no};
use crate::bind::writable_columns;
use crate::catalog::{
    AclKind, Catalog, CheckOption, Column, Persistence, Relation, RelationKind, Schema,
    TriggerEvent, TriggerTiming, Use,
};
use crate::system::{Scan, Source, emit};

pub(super) const SOURCES: &[Source] = &[
    Source::new(
        "schemata",
        "catalog_name = $database, schema_name, schema_owner",
        schemas,
    ),
    Source::new(
        "tables",
        "table_catalog = $database, table_schema, table_name, table_type, is_insertable_into*,
        is_typed = NO",
        tables,
    ),
    Source::new(
        "columns",
        "table_catalog = $database, table_schema, table_name, column_name, ordinal_position,
        column_default*, is_nullable, data_type, character_maximum_length, character_octet_length,
        numeric_precision, numeric_precision_radix, numeric_scale, datetime_precision,
        collation_catalog, collation_schema, collation_name, domain_catalog,
        domain_schema, domain_name, udt_catalog = $database,
        udt_schema, udt_name, dtd_identifier, is_self_referencing = NO, is_identity,
        identity_generation, identity_start, identity_increment, identity_maximum,
        identity_minimum, identity_cycle, is_generated, generation_expression*, is_updatable*",
        columns,
    ),
    Source::new(
        "views",
        "table_catalog = $database, table_schema, table_name, view_definition*, check_option,
        is_updatable*, is_insertable_into*, is_trigger_updatable, is_trigger_deletable,
        is_trigger_insertable_into",
        views,
    ),
    Source::new(
        "view_table_usage",
        "view_catalog = $database, view_schema, view_name, table_catalog = $database,
        table_schema, table_name",
        view_sources,
    ),
    Source::new(
        "sequences",
        "sequence_catalog = $database, sequence_schema, sequence_name, data_type,
        numeric_precision, numeric_precision_radix = 2, numeric_scale = 0, start_value,
        minimum_value, maximum_value, increment, cycle_option",
        sequences,
    ),
    Source::new(
        "domains",
        "domain_catalog = $database, domain_schema, domain_name, data_type, domain_default*,
        udt_catalog = $database, udt_schema, udt_name, character_maximum_length,
        character_octet_length, numeric_precision, numeric_precision_radix, numeric_scale,
        datetime_precision, dtd_identifier = 1",
        domains,
    ),
];

fn schemas(scan: &mut Scan) -> Result<()> {
    let (catalog, role) = (scan.catalog(), scan.session.current_role());
    for schema in catalog
        .all::<Schema>()
        .filter(|schema| catalog.has_schema_privilege(role, schema, AclKind::Schema.all()))
    {
        emit! { scan, &schema.name, catalog.role_name(schema.owner) }
    }
    Ok(())
}

/// Finding out for a view means binding it, so that is done only when the answer is read.
fn writable(scan: &mut Scan, table: &Relation) -> Result<Vec<bool>> {
    if scan.wants_text {
        Ok(writable_columns(scan.session, table.oid))
    } else {
        Ok(Vec::new())
    }
}

fn tables(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for table in visible_tables(scan) {
        let kind = match (table.kind, table.persistence) {
            (_, Persistence::Temporary(_)) => "LOCAL TEMPORARY",
            (RelationKind::View, _) => "VIEW",
            _ => "BASE TABLE",
        };
        emit! { scan, catalog.schema_name(table.schema), &table.name, kind, yes_or_no(writable(scan, &table)?.contains(&true)) }
    }
    Ok(())
}

/// Precision, radix and scale.
fn numeric_limits(ty: Type, typmod: i32) -> (Option<i32>, Option<i32>, Option<i32>) {
    let packed = (typmod >= 0).then_some(typmod - 4);
    match ty {
        Type::INT2 => (Some(16), Some(2), Some(0)),
        Type::INT4 => (Some(32), Some(2), Some(0)),
        Type::INT8 => (Some(64), Some(2), Some(0)),
        Type::FLOAT4 => (Some(24), Some(2), None),
        Type::FLOAT8 => (Some(53), Some(2), None),
        Type::NUMERIC => (
            packed.map(|packed| packed >> 16),
            Some(10),
            packed.map(|packed| packed & 0xffff),
        ),
        _ => (None, None, None),
    }
}

/// Length in characters and in bytes.
fn text_limits(ty: Type, typmod: i32) -> (Option<i32>, Option<i32>) {
    match ty {
        Type::VARCHAR | Type::BPCHAR if typmod >= 0 => (Some(typmod - 4), Some((typmod - 4) * 4)),
        Type::VARCHAR | Type::BPCHAR | Type::TEXT => (None, Some(1 << 30)),
        Type::BIT | Type::VARBIT if typmod >= 0 => (Some(typmod), None),
        _ => (None, None),
    }
}

fn datetime_precision(ty: Type, typmod: i32) -> Option<i32> {
    match ty {
        Type::DATE => Some(0),
        Type::TIME | Type::TIMETZ | Type::TIMESTAMP | Type::TIMESTAMPTZ | Type::INTERVAL => {
            Some((typmod & 0xffff).min(6))
        }
        _ => None,
    }
}

fn columns(scan: &mut Scan) -> Result<()> {
    let (catalog, role) = (scan.catalog(), scan.session.current_role());
    for table in visible_tables(scan) {
        let sees_all = catalog.has_privileges_of(role, table.owner);
        let writable = writable(scan, &table)?;
        for (at, found) in table.live_columns() {
            if sees_all || catalog.has_column_privilege(role, &table, at, AclKind::Column.all()) {
                column(
                    scan,
                    &catalog,
                    &table,
                    (at, found),
                    writable.get(at) == Some(&true),
                )?;
            }
        }
    }
    Ok(())
}

fn column(
    scan: &mut Scan,
    catalog: &Catalog,
    table: &Relation,
    (at, column): (usize, &Column),
    is_writable: bool,
) -> Result<()> {
    let (ty, typmod) = catalog.base_type(column.ty, column.typmod);
    let domain = catalog
        .user_type(column.ty)
        .filter(|ty| ty.domain().is_some());
    let not_null = column.not_null
        || domain
            .and_then(|ty| ty.domain())
            .is_some_and(|domain| domain.not_null);
    let (data_type, udt_schema, udt_name) = describe_type(catalog, ty);
    let database = &catalog.database().name;
    let (characters, octets) = text_limits(ty, typmod);
    let (precision, radix, scale) = numeric_limits(ty, typmod);
    let sequence = column
        .identity
        .and_then(|identity| catalog.relation(identity.sequence)?.sequence.as_ref());
    emit! { scan,
        catalog.schema_name(table.schema), &table.name, &column.name, at + 1,
        scan.deparse(column.default.as_ref())?, yes_or_no(!not_null), data_type, characters, octets,
        precision, radix, scale, datetime_precision(ty, typmod),
        column.collation.as_ref().map(|_| database), column.collation.as_ref().map(|it| catalog.schema_name(catalog.collation_location(it).0)),
        column.collation.as_ref().map(|it| catalog.collation_location(it).1), domain.map(|_| database), domain.map(|ty| catalog.schema_name(ty.schema)),
        domain.map(|ty| &ty.name), udt_schema, udt_name, (at + 1).to_string(),
        yes_or_no(sequence.is_some()),
        column.identity.map(|identity| if identity.always { "ALWAYS" } else { "BY DEFAULT" }),
        sequence.map(|it| it.start.to_string()), sequence.map(|it| it.increment.to_string()),
        sequence.map(|it| it.max.to_string()), sequence.map(|it| it.min.to_string()),
        yes_or_no(sequence.is_some_and(|it| it.cycle)),
        if column.generated.is_some() { "ALWAYS" } else { "NEVER" },
        scan.deparse(column.generated.as_ref())?, yes_or_no(is_writable),
    }
    Ok(())
}

fn views(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for view in visible_tables(scan)
        .iter()
        .filter(|view| view.kind == RelationKind::View)
    {
        let check = view.check_option().map_or("NONE", |option| {
            if option == CheckOption::Local {
                "LOCAL"
            } else {
                "CASCADED"
            }
        });
        let writable = yes_or_no(writable(scan, view)?.contains(&true));
        let [updates, deletes, inserts] = [
            TriggerEvent::Update,
            TriggerEvent::Delete,
            TriggerEvent::Insert,
        ]
        .map(|event| {
            let mut instead = view
                .triggers
                .iter()
                .filter(|it| it.timing == TriggerTiming::InsteadOf);
            yes_or_no(instead.any(|it| it.events.contains(&event)))
        });
        emit! { scan,
            catalog.schema_name(view.schema), &view.name, scan.view_text(view), check, writable, writable,
            updates, deletes, inserts,
        }
    }
    Ok(())
}

fn view_sources(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for view in visible_tables(scan) {
        for used in view.query.iter().flat_map(|query| query.uses()) {
            if let Use::Relation(oid) = used
                && let Some(table) = catalog.relation(*oid)
            {
                emit! { scan, catalog.schema_name(view.schema), &view.name, catalog.schema_name(table.schema), &table.name }
            }
        }
    }
    Ok(())
}

fn sequences(scan: &mut Scan) -> Result<()> {
    let (catalog, role) = (scan.catalog(), scan.session.current_role());
    for relation in catalog.relations() {
        let Some(it) = &relation.sequence else {
            continue;
        };
        let is_identity = it
            .owned_by
            .and_then(|(table, at)| catalog.relation(table)?.columns[at].identity)
            .is_some();
        if !is_identity && catalog.has_table_privilege(role, relation, AclKind::Sequence.all()) {
            emit! { scan,
                catalog.schema_name(relation.schema), &relation.name, it.ty.to_string(),
                numeric_limits(it.ty, -1).0, it.start.to_string(), it.min.to_string(),
                it.max.to_string(), it.increment.to_string(), yes_or_no(it.cycle),
            }
        }
    }
    Ok(())
}

fn domains(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for ty in catalog.user_types() {
        let Some(domain) = ty.domain() else { continue };
        let (data_type, udt_schema, udt_name) = describe_type(&catalog, domain.base);
        let (characters, octets) = text_limits(domain.base, domain.typmod);
        let (precision, radix, scale) = numeric_limits(domain.base, domain.typmod);
        emit! { scan,
            catalog.schema_name(ty.schema), &ty.name, data_type, scan.deparse(domain.default.as_ref())?,
            udt_schema, udt_name, characters, octets, precision, radix, scale,
            datetime_precision(domain.base, domain.typmod),
        }
    }
    Ok(())
}
