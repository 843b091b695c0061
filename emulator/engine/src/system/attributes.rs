//! `pg_attribute`.

use emulator_types::{Result, Type};

use super::entry::ENTRIES;
use super::privileges::acl_array;
use super::types::{column_collation, length};
use super::{Scan, Source, emit, settings};
use crate::catalog::{Catalog, Column, Index, IndexKey, Oid, Relation, RelationKind, recorded};
use crate::ddl::table::index::column_names;

pub(super) const SOURCES: &[Source] = &[Source::new(
    "pg_attribute",
    "attrelid, attname, atttypid, attlen, attnum, attcacheoff = -1, atttypmod, attndims, attbyval,
    attalign, attstorage, attcompression, attnotnull, atthasdef, atthasmissing = f, attidentity,
    attgenerated, attisdropped, attislocal, attinhcount, attcollation, attacl, attstattarget, attoptions",
    attributes,
)];

/// They are numbered from -1 down.
const SYSTEM_COLUMNS: [(&str, Type); 6] = [
    ("ctid", Type::TID),
    ("xmin", Type::XID),
    ("cmin", Type::CID),
    ("xmax", Type::XID),
    ("cmax", Type::CID),
    ("tableoid", Type::OID),
];

/// What is the same for all columns of a type.
type Physical = foldhash::HashMap<Type, (i16, (&'static str, &'static str))>;

struct Attributes<'a, 's> {
    scan: &'a mut Scan<'s>,
    catalog: &'a Catalog,
    physical: Physical,
}

impl Attributes<'_, '_> {
    /// Adds a column of a table, or of the index `oid` on it.
    fn add(&mut self, table: &Relation, oid: Oid, number: i32, column: &Column) {
        let (catalog, ty) = (self.catalog, column.ty);
        let physical = self.physical.entry(ty);
        let (length, (align, storage)) =
            *physical.or_insert_with(|| (length(catalog, ty), catalog.layout(ty)));
        let is_inherited = table.partition.is_some() && oid == table.oid && number > 0;
        let is_own_column = oid == table.oid && number > 0;
        let sources = usize::from(is_inherited)
            + if is_own_column {
                catalog.column_sources(table, &column.name)
            } else {
                0
            };
        let is_foreign = sources > 0
            && (is_inherited
                || table
                    .inheritance()
                    .foreign_columns
                    .contains(&(number as usize - 1)));
        let has_default = column.default.is_some() || column.generated.is_some();
        let tuning = column.tuning.as_deref().cloned().unwrap_or_default();
        emit! { self.scan,
            oid, &column.name, if column.dropped { 0 } else { ty.0 }, length, number, column.typmod,
            i32::from(catalog.element_type(ty).is_some()), matches!(length, 1 | 2 | 4 | 8), align,
            tuning.storage.map_or(storage.into(), String::from), String::from_iter(tuning.compression),
            column.not_null && !column.dropped, has_default && !column.dropped,
            column.identity.map_or("", |identity| if identity.always { "a" } else { "d" }),
            if column.generated.is_some() { "s" } else { "" }, column.dropped, !is_foreign, sources, column_collation(catalog, column),
            acl_array(catalog, &column.acl, table.owner), tuning.statistics.map(i32::from), settings(&tuning.options),
        }
    }

    fn add_relation(&mut self, table: &Relation, is_stored: bool) {
        for (number, (name, ty)) in (1..).zip(SYSTEM_COLUMNS).filter(|_| is_stored) {
            let mut column = Column::new(name, ty, -1);
            column.not_null = true;
            self.add(table, table.oid, -number, &column);
        }
        for (number, column) in (1..).zip(&table.columns) {
            self.add(table, table.oid, number, column);
        }
        let catalog = self.catalog;
        for index in &table.indexes {
            let like = |at: usize| {
                let column = &table.columns[at];
                Column::new("", column.ty, column.typmod)
            };
            let keys = index.keys.iter().map(|key| Column {
                tuning: key.tuning.clone(),
                ..match (stored_type(catalog, index, key), key.source.column()) {
                    (None, Some(at)) => like(at),
                    (ty, _) => Column::new("", ty.unwrap_or(key.ty), -1),
                }
            });
            let columns = keys.chain(index.include.iter().copied().map(like));
            for (number, (name, column)) in
                (1..).zip(column_names(table, index).into_iter().zip(columns))
            {
                let column = Column { name, ..column };
                self.add(table, index.oid, number, &column);
            }
        }
    }
}

/// What Postgres keeps in an index in place of a key's value, if that is of another type.
fn stored_type(catalog: &Catalog, index: &Index, key: &IndexKey) -> Option<Type> {
    match index.method.as_str() {
        "btree" => None,
        "hash" => Some(Type::INT4),
        method => {
            let class = recorded::row_of("pg_opclass", catalog.class_of_key(method, key)?.oid)?;
            match Type(class.oid("opckeytype")) {
                Type(0) => None,
                Type::ANYELEMENT => catalog.element_type(key.ty),
                ty => Some(ty).filter(|ty| ty.info().is_some()),
            }
        }
    }
}

fn attributes(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    let mut attributes = Attributes {
        scan,
        catalog: &catalog,
        physical: Physical::default(),
    };
    for table in catalog.relations() {
        attributes.add_relation(
            table,
            table.has_rows() || table.kind == RelationKind::Sequence,
        );
    }
    for entry in ENTRIES.iter() {
        attributes.add_relation(entry.relation(), entry.kind() == "r");
    }
    Ok(())
}
