//! The system catalogs that describe access methods and operator classes.

use emulator_types::Result;

use super::{Scan, Source, emit};
use crate::catalog::{Catalog, Oid, OperatorClass, recorded};

pub(super) const PG_OPCLASS: Oid = 2616;
pub(super) const PG_OPFAMILY: Oid = 2753;

/// Each with its extension.
const METHODS_OF_EXTENSIONS: [(Oid, &str, &str); 5] = [
    (9100, "ivfflat", "vector"),
    (9101, "hnsw", "vector"),
    (9102, "bloom", "bloom"),
    (9103, "rum", "rum"),
    (9104, "pgroonga", "pgroonga"),
];

pub(super) const SOURCES: &[Source] = &[
    Source::new("pg_am", "oid, amname, amhandler = 0, amtype = i", methods),
    Source::new(
        "pg_opclass",
        "oid, opcmethod, opcname, opcnamespace, opcowner = 10, opcfamily, opcintype, opcdefault,
        opckeytype = 0",
        classes,
    ),
    Source::new(
        "pg_opfamily",
        "oid, opfmethod, opfname, opfnamespace, opfowner = 10",
        families,
    ),
];

pub(super) fn method_oid(name: &str) -> Oid {
    let own = recorded::rows_of("pg_am").find(|method| method.text("amname") == name);
    let other = METHODS_OF_EXTENSIONS.iter().find(|it| it.1 == name);
    (own.map(|method| method.oid("oid")).or(other.map(|it| it.0))).unwrap_or(0)
}

fn methods(scan: &mut Scan) -> Result<()> {
    for (oid, name, extension) in METHODS_OF_EXTENSIONS {
        if scan.catalog().extension_named(extension).is_some() {
            emit! { scan, oid, name }
        }
    }
    Ok(())
}

/// Each class of an extension has a family of its own, with the same name and number.
pub(super) fn classes_of_extensions(catalog: &Catalog) -> impl Iterator<Item = OperatorClass> {
    (catalog.operator_classes(None)).filter(|class| class.extension.is_some())
}

fn classes(scan: &mut Scan) -> Result<()> {
    for it in classes_of_extensions(&scan.catalog()) {
        emit! { scan, it.oid, method_oid(it.method), it.name, it.schema, it.oid, it.ty.0, it.is_default }
    }
    Ok(())
}

fn families(scan: &mut Scan) -> Result<()> {
    for it in classes_of_extensions(&scan.catalog()) {
        emit! { scan, it.oid, method_oid(it.method), it.name, it.schema }
    }
    Ok(())
}
