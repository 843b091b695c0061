//! The system catalogs that describe types.

use emulator_types::{Category, Result, Type, Value};

use super::privileges::acl_array;
use super::{Scan, Source, emit};
use crate::catalog::{Catalog, Column, Oid, PG_CATALOG, SUPERUSER, TypeKind};

pub(super) const PG_TYPE: Oid = 1247;

/// Each with its provider and locale.
const COLLATIONS: [(Oid, &str, &str, Option<&str>); 5] = [
    (100, "default", "d", None),
    (950, "C", "c", Some("C")),
    (951, "POSIX", "c", Some("POSIX")),
    (962, "ucs_basic", "b", Some("C")),
    (963, "unicode", "i", Some("und")),
];

pub(super) const SOURCES: &[Source] = &[
    Source::new(
        PG_TYPE,
        "pg_type",
        "oid oid, typname name, typnamespace oid, typowner oid, typlen int2, typbyval bool,
        typtype char, typcategory char, typispreferred bool, typisdefined bool = t, typdelim char,
        typrelid oid, typelem oid, typarray oid, typnotnull bool, typbasetype oid, typtypmod int4,
        typndims int4 = 0, typcollation oid, typdefaultbin pg_node_tree*, typdefault text*,
        typacl _aclitem",
        types,
    ),
    Source::new(
        3501,
        "pg_enum",
        "oid oid, enumtypid oid, enumsortorder float4, enumlabel name",
        labels,
    ),
    Source::new(
        3541,
        "pg_range",
        "rngtypid oid, rngsubtype oid, rngmultitypid oid",
        ranges,
    ),
    Source::new(
        3456,
        "pg_collation",
        "oid oid, collname name, collnamespace oid, collowner oid, collprovider char,
        collisdeterministic bool = t, collencoding int4 = -1, collcollate text, collctype text,
        colllocale text, collicurules text =",
        collations,
    ),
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

/// `typcategory`.
fn category(catalog: &Catalog, ty: Type) -> Category {
    match catalog.user_type(ty).map(|ty| &ty.kind) {
        None => ty.info().map_or(Category::Unknown, |info| info.category),
        Some(TypeKind::Enum(_)) => Category::Enum,
        Some(TypeKind::Composite { .. }) => Category::Composite,
        Some(TypeKind::Array { .. }) => Category::Array,
        Some(TypeKind::Domain(domain)) => category(catalog, domain.base),
    }
}

/// `attcollation`.
pub(super) fn column_collation(catalog: &Catalog, column: &Column) -> Oid {
    let declared = COLLATIONS
        .iter()
        .find(|it| column.collation.as_deref() == Some(it.1));
    declared.map_or_else(|| collation(catalog, column.ty), |it| it.0)
}

/// `typcollation`.
fn collation(catalog: &Catalog, ty: Type) -> Oid {
    match catalog.element_type(ty).unwrap_or(ty) {
        Type::NAME => 950,
        scalar if category(catalog, scalar) == Category::String => 100,
        _ => 0,
    }
}

fn types(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for ty in Type::ALL
        .iter()
        .copied()
        .chain(catalog.user_types().map(|ty| ty.ty()))
    {
        let Some((schema, name)) = catalog.type_location(ty) else {
            continue;
        };
        let (declared, category, length) = (
            catalog.user_type(ty),
            category(&catalog, ty),
            length(&catalog, ty),
        );
        let domain = declared.and_then(|ty| ty.domain());
        let letter = match category {
            _ if domain.is_some() => "d",
            Category::Enum => "e",
            Category::Composite => "c",
            Category::Pseudo | Category::Unknown => "p",
            Category::Range if ty.range_subtype().is_some() => "r",
            Category::Range => "m",
            _ => "b",
        };
        let array = ty
            .array()
            .or(declared.map(|declared| declared.array))
            .filter(|array| *array != ty);
        let default = scan.deparse(domain.and_then(|domain| domain.default.as_ref()))?;
        emit! { scan,
            ty.0, name, schema, declared.map_or(SUPERUSER, |ty| ty.owner), length,
            (1..=8).contains(&length), letter, char::from(category as u8).to_string(),
            ty.is_preferred(), ",", catalog.type_relation(ty).map_or(0, |relation| relation.oid),
            catalog.element_type(ty).map_or(0, |element| element.0), array.map_or(0, |array| array.0),
            domain.is_some_and(|domain| domain.not_null), domain.map_or(0, |domain| domain.base.0),
            domain.map_or(-1, |domain| domain.typmod), collation(&catalog, ty), default.clone(), default,
            declared.map_or(Value::Null, |ty| acl_array(&catalog, &ty.acl, ty.owner)),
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

fn ranges(scan: &mut Scan) -> Result<()> {
    for ty in Type::ALL {
        if let (Some(subtype), Some(multirange)) = (ty.range_subtype(), ty.multirange()) {
            emit! { scan, ty.0, subtype.0, multirange.0 }
        }
    }
    Ok(())
}

fn collations(scan: &mut Scan) -> Result<()> {
    for (oid, name, provider, locale) in COLLATIONS {
        let of_libc = locale.filter(|_| provider == "c");
        emit! { scan, oid, name, PG_CATALOG, SUPERUSER, provider, of_libc, of_libc, locale.filter(|_| provider != "c") }
    }
    Ok(())
}
