//! The system catalogs that describe access methods and operator classes.

use emulator_types::{Result, Type, Value};

use super::{Scan, Source, array, emit};
use crate::catalog::{Catalog, Constraint, ConstraintKind, Oid, OperatorClass, Relation, recorded};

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

/// `conpfeqop`, `conppeqop`, `conffeqop` and `conexclop`. An extension's operator stands as 0.
pub(super) fn operators_of(
    catalog: &Catalog,
    table: &Relation,
    constraint: &Constraint,
) -> [Value; 4] {
    let find = |name: &str, left: Type, right: Type| {
        let is_wanted = |it: &recorded::Record| {
            it.text("oprname") == name
                && (it.oid("oprleft"), it.oid("oprright")) == (left.0, right.0)
        };
        Some(recorded::rows_of("pg_operator").find(is_wanted)?.oid("oid"))
    };
    let mut lists: [Vec<Oid>; 4] = Default::default();
    match &constraint.kind {
        ConstraintKind::ForeignKey(key) => {
            let compared = |table: Option<&Relation>, at: usize| {
                let class = table.and_then(|it| catalog.default_class("btree", it.columns[at].ty));
                class.map_or(Type(0), |class| class.ty)
            };
            let other = catalog.relation(key.referenced_table).map(|it| &**it);
            for (own, at) in constraint.columns.iter().zip(&key.referenced_columns) {
                let (primary, foreign) = (compared(other, *at), compared(Some(table), *own));
                let foreign = find("=", primary, foreign).map_or(primary, |_| foreign);
                let pairs = [(primary, foreign), (primary, primary), (foreign, foreign)];
                for (list, (left, right)) in lists.iter_mut().zip(pairs) {
                    list.push(find("=", left, right).unwrap_or(0));
                }
            }
        }
        ConstraintKind::Exclusion { index, operators } => {
            let keys = table.index(*index).into_iter().flat_map(|index| {
                (index.keys.iter()).map(|key| catalog.class_of_key(&index.method, key))
            });
            lists[3].extend(
                keys.zip(operators).map(|(class, name)| {
                    class.and_then(|it| find(name, it.ty, it.ty)).unwrap_or(0)
                }),
            );
        }
        _ => {}
    }
    lists.map(|list| (!list.is_empty()).then(|| array(Type::OID, list)).into())
}

/// `pg_describe_object` of an operator class, or of an extension's family.
pub(super) fn describe(catalog: &Catalog, kind: Oid, oid: Oid) -> Option<String> {
    let (noun, class) = match kind {
        PG_OPCLASS => (
            "class",
            catalog.operator_classes(None).find(|it| it.oid == oid)?,
        ),
        _ => (
            "family",
            classes_of_extensions(catalog).find(|it| it.oid == oid)?,
        ),
    };
    Some(format!(
        "operator {noun} {} for access method {}",
        class.name, class.method
    ))
}
