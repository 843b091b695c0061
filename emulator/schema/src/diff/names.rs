//! What statements call objects.

use emulator_engine::catalog::{
    Auxiliary, Catalog, Collation, Function, FunctionKind, Oid, PG_CATALOG, PUBLIC, Relation,
    RelationKind, SearchPath,
};
use emulator_syntax::quote_identifier;
use emulator_types::Type;

/// The relations that outlast a session.
pub fn relations(catalog: &Catalog) -> impl Iterator<Item = &Relation> {
    let lasts = |it: &&Relation| {
        catalog
            .schema(it.schema)
            .is_some_and(|it| !it.is_temporary())
    };
    catalog.relations().map(|it| &**it).filter(lasts)
}

pub fn name_of(catalog: &Catalog, relation: &Relation) -> String {
    catalog.qualified(relation.schema, &relation.name)
}

/// What `ALTER`, `DROP` and `COMMENT` call a relation.
pub fn keyword_of(relation: &Relation) -> &'static str {
    match relation.kind {
        RelationKind::Table | RelationKind::System => "table",
        RelationKind::View => "view",
        RelationKind::MaterializedView => "materialized view",
        RelationKind::Sequence => "sequence",
        RelationKind::Composite => "type",
    }
}

/// A role as a grantee or in a policy.
pub fn role_of(catalog: &Catalog, role: Oid) -> String {
    match role {
        PUBLIC => "public".to_owned(),
        _ => quote_identifier(catalog.role_name(role)).into_owned(),
    }
}

/// Such as `function public.add(integer, integer)`.
pub fn routine_of(catalog: &Catalog, function: &Function) -> String {
    let types = function.inputs().map(|it| type_of(catalog, it.ty, -1));
    let keyword = match function.kind {
        FunctionKind::Function => "function",
        FunctionKind::Procedure => "procedure",
        FunctionKind::Aggregate if function.parameters.is_empty() => {
            return format!(
                "aggregate {}(*)",
                catalog.qualified(function.schema, &function.name)
            );
        }
        FunctionKind::Aggregate => "aggregate",
    };
    let name = catalog.qualified(function.schema, &function.name);
    format!("{keyword} {name}({})", types.collect::<Vec<_>>().join(", "))
}

/// Such as `operator public.===(text,text)`.
pub fn auxiliary_of(catalog: &Catalog, it: &Auxiliary) -> String {
    let path = SearchPath {
        schemas: vec![PG_CATALOG],
        ..Default::default()
    };
    format!(
        "{} {}",
        it.class().noun(),
        catalog.auxiliary_signature(&path, it)
    )
}

/// ` collate name`, or nothing.
pub fn collate_clause(catalog: &Catalog, collation: Option<&Collation>) -> String {
    let name = collation.map(|it| catalog.collation_name(&SearchPath::default(), it));
    name.map(|it| format!(" collate {it}")).unwrap_or_default()
}

/// With its schema, unless it is Postgres's own.
pub fn type_of(catalog: &Catalog, ty: Type, typmod: i32) -> String {
    let path = SearchPath {
        schemas: vec![PG_CATALOG],
        ..Default::default()
    };
    catalog.type_name(&path, ty, typmod)
}

/// The relation of the same name in another catalog.
pub fn twin<'a>(table: &Relation, ours: &Catalog, theirs: &'a Catalog) -> Option<&'a Relation> {
    theirs
        .relation_named(ours.schema_name(table.schema), &table.name)
        .map(|it| &**it)
}
