//! The system catalogs that describe types.

use std::sync::LazyLock;

use emulator_types::{Category, Result, Type, Value};

use super::privileges::acl_array;
use super::{Scan, Source, emit};
use crate::catalog::{Catalog, Collation, Column, IndexKey, Oid, Relation, SUPERUSER, recorded};

pub(super) const PG_TYPE: Oid = 1247;

pub(super) const SOURCES: &[Source] = &[
    Source::new("pg_type", "oid, typname, typnamespace, typowner, typlen, typbyval, typtype, typcategory,
        typispreferred, typisdefined = t, typdelim, typrelid, typelem, typarray, typnotnull,
        typbasetype, typtypmod, typndims = 0, typcollation, typdefaultbin*, typdefault*, typacl, typalign, typstorage, typsubscript,
        typinput, typoutput, typreceive, typsend, typmodin = 0, typmodout = 0, typanalyze", types),
    Source::new("pg_enum", "oid, enumtypid, enumsortorder, enumlabel", labels),
        ];

/// `typlen`.
pub(super) fn length(catalog: &Catalog, ty: Type) -> i16 {
    let base = catalog.base_type(ty, -1).0;
    let is_enum = catalog
        .user_type(base)
        .is_some_and(|ty| ty.labels().is_some());
    base.info()
        .map_or(if is_enum { 4 } else { -1 }, |info| info.length)
}

/// `typsubscript`, `typinput`, `typoutput`, `typreceive`, `typsend` and `typanalyze`. Tools tell an
/// array from another type by these.
fn support_functions(catalog: &Catalog, ty: Type) -> [Oid; 6] {
    const OF_ENUMS: [Oid; 6] = [0, 3506, 3507, 3532, 3533, 0];
    const DOMAIN_INPUT: Oid = 2597;
    const DOMAIN_RECEIVE: Oid = 2598;
    let base = catalog.base_type(ty, -1).0;
    if base != ty {
        let [_, _, output, _, send, analyze] = support_functions(catalog, base);
        return [0, DOMAIN_INPUT, output, DOMAIN_RECEIVE, send, analyze];
    }
    static OF_ARRAYS: LazyLock<[Oid; 6]> = LazyLock::new(|| recorded_functions(Type::TEXT_ARRAY));
    static OF_ROWS: LazyLock<[Oid; 6]> = LazyLock::new(|| recorded_functions(Type::RECORD));
    match catalog.category_of(ty) {
        Category::Enum => OF_ENUMS,
        Category::Array => *OF_ARRAYS,
        Category::Composite => *OF_ROWS,
        _ => recorded_functions(ty),
    }
}

fn recorded_functions(ty: Type) -> [Oid; 6] {
    let record = recorded::row_of("pg_type", ty.0);
    [
        "typsubscript",
        "typinput",
        "typoutput",
        "typreceive",
        "typsend",
        "typanalyze",
    ]
    .map(|column| record.map_or(0, |record| record.oid(column)))
}

pub(super) fn collation_named(name: &str) -> Option<Oid> {
    let mut all = recorded::rows_of("pg_collation");
    Some(all.find(|it| it.text("collname") == name)?.oid("oid"))
}

fn collation_oid(collation: &Collation) -> Option<Oid> {
    match collation {
        Collation::BuiltIn(name) => collation_named(name),
        Collation::Declared(oid) => Some(*oid),
    }
}

/// `attcollation`.
pub(super) fn column_collation(catalog: &Catalog, column: &Column) -> Oid {
    let declared = column.collation.as_ref().and_then(collation_oid);
    declared.unwrap_or_else(|| type_collation(catalog, column.ty))
}

/// One of `indcollation`.
pub(super) fn key_collation(catalog: &Catalog, table: &Relation, key: &IndexKey) -> Oid {
    let of_column = (key.source.column()).map(|at| column_collation(catalog, &table.columns[at]));
    let declared = key.collation.as_ref().and_then(collation_oid);
    (declared.or(of_column).or(key.folded_by)).unwrap_or_else(|| type_collation(catalog, key.ty))
}

/// `typcollation`.
pub(super) fn type_collation(catalog: &Catalog, ty: Type) -> Oid {
    if let Some(oid) = catalog.type_collation(ty).and_then(collation_oid) {
        return oid;
    }
    let base = catalog.base_type(ty, -1).0;
    match catalog.element_type(base).unwrap_or(base) {
        Type::NAME => 950,
        scalar if catalog.category_of(scalar) == Category::String => 100,
        _ => 0,
    }
}

fn types(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    let of_extensions = Type::ALL.iter().filter(|ty| ty.extension().is_some());
    for ty in (of_extensions.copied()).chain(catalog.user_types().map(|ty| ty.ty())) {
        let Some((schema, name)) = catalog.type_location(ty) else {
            continue;
        };
        let (declared, category, length) = (
            catalog.user_type(ty),
            catalog.category_of(ty),
            length(&catalog, ty),
        );
        let domain = declared.and_then(|ty| ty.domain());
        let letter = match category {
            _ if domain.is_some() => "d",
            Category::Enum => "e",
            Category::Composite => "c",
            _ => "b",
        };
        let array = ty
            .array()
            .or(declared.map(|declared| declared.array))
            .filter(|array| *array != ty);
        let default = scan.deparse(domain.and_then(|domain| domain.default.as_ref()))?;
        let (align, storage) = catalog.layout(ty);
        let acl =
            (catalog.type_acl(ty)).filter(|_| category != Category::Array || domain.is_some());
        let [subscript, input, output, receive, send, analyze] = support_functions(&catalog, ty);
        emit! { scan,
            ty.0, name, schema, declared.map_or(SUPERUSER, |ty| ty.owner), length,
            (1..=8).contains(&length), letter, char::from(category as u8).to_string(),
            ty.is_preferred(), ",", catalog.type_relation(ty).map_or(0, |relation| relation.oid),
            catalog.element_type(ty).map_or(0, |element| element.0), array.map_or(0, |array| array.0),
            domain.is_some_and(|domain| domain.not_null), domain.map_or(0, |domain| domain.base.0),
            domain.map_or(-1, |domain| domain.typmod), type_collation(&catalog, ty), default.clone(), default,
            acl.map_or(Value::Null, |(owner, acl)| acl_array(&catalog, acl, owner)),
            align, storage, subscript, input, output, receive, send, analyze,
        }
    }
    Ok(())
}

fn labels(scan: &mut Scan) -> Result<()> {
    for ty in scan.catalog().user_types() {
        let mut labels = ty.labels().unwrap_or_default().to_vec();
        labels.sort_by_key(|value| value.oid);
        for value in labels {
            emit! { scan, value.oid, ty.oid, value.order as f32, value.label }
        }
    }
    Ok(())
}
