//! Aggregates, operators, casts, collations and text search objects: finding and naming them.

mod aggregate;
mod attributes;
mod cast;
mod collation;
mod operator;
mod support;
mod text_search;

use emulator_syntax::ast::{
    AuxiliaryAction, AuxiliaryName, AuxiliaryStatement, ObjectKind, QualifiedName,
};
use emulator_types::{Result, Type, UNACCENT_DICTIONARY, bail, error};

use super::Editor;
use super::object::address::Address;
use super::object::resolve;
use crate::bind::{resolve_type, type_name};
use crate::catalog::{
    Auxiliary, AuxiliaryClass, AuxiliaryKind, Catalog, Oid, PG_CATALOG, SearchPath, recorded,
};
use crate::outcome::Severity;

pub(super) use aggregate::find as find_aggregate;
pub(super) use cast::require_type_owner;
pub(super) use operator::forget;

/// The first word of the statement.
pub(super) fn verb(statement: &AuxiliaryStatement) -> &'static str {
    match statement.action {
        AuxiliaryAction::Set(_) | AuxiliaryAction::RefreshVersion | AuxiliaryAction::Map { .. } => {
            "ALTER"
        }
        _ => "CREATE",
    }
}

pub(super) fn run(session: &mut dyn Editor, statement: &AuxiliaryStatement) -> Result<()> {
    use AuxiliaryAction as A;
    let (kind, name) = (statement.kind, &statement.name.name);
    match (&statement.action, kind) {
        (
            A::CreateAggregate {
                or_replace,
                parameters,
                attributes,
            },
            _,
        ) => aggregate::create(
            session,
            name,
            parameters.as_deref(),
            attributes,
            *or_replace,
        ),
        (A::CreateCast { method, context }, _) => {
            let types = types_of(session, &statement.name)?;
            cast::create(session, [types[0], types[1]], method, *context)
        }
        (
            A::CreateCollation {
                if_not_exists,
                attributes,
            },
            _,
        ) => collation::create(session, name, attributes, *if_not_exists),
        (A::Create(attributes), ObjectKind::Operator) => {
            operator::create(session, name, attributes)
        }
        (A::Create(attributes), ObjectKind::SearchDictionary) => {
            text_search::create_dictionary(session, name, attributes)
        }
        (A::Create(attributes), _) => text_search::create_configuration(session, name, attributes),
        (change, _) => {
            let oid = find(session, kind, &statement.name)?;
            Address::Object(oid).require_owner(session)?;
            let Some(mut it) = session
                .catalog()
                .get::<Auxiliary>(oid)
                .map(|it| Auxiliary::clone(it))
            else {
                return Ok(());
            };
            match (change, &mut it.kind) {
                (A::Set(attributes), AuxiliaryKind::Dictionary(options)) => {
                    text_search::set_options(options, attributes)?
                }
                (A::Set(attributes), _) => return operator::alter(session, it, attributes),
                (A::Map { tokens, change }, AuxiliaryKind::Configuration(mapping)) => {
                    text_search::map(session, mapping, tokens, change)?
                }
                _ => session.notice(
                    Severity::Notice,
                    error!(SUCCESSFUL_COMPLETION, "version has not changed"),
                ),
            }
            session.catalog_mut().put(it);
            Ok(())
        }
    }
}

fn types_of(session: &dyn Editor, name: &AuxiliaryName) -> Result<Vec<Type>> {
    let written = name.types.iter().flatten();
    written.map(|it| Ok(resolve_type(session, it)?.0)).collect()
}

/// The identifier of the one with this name and these types, built in or not.
pub(crate) fn lookup(
    session: &dyn Editor,
    class: AuxiliaryClass,
    name: &QualifiedName,
    types: &[Type],
) -> Result<Option<Oid>> {
    let catalog = session.catalog();
    let (relation, _, column) = class.listing();
    let is_wanted = |row: &recorded::Record| {
        let listed =
            ["oprleft", "oprright", "castsource", "casttarget"].map(|it| Type(row.oid(it)));
        row.text(column) == name.name && listed.iter().filter(|ty| ty.0 != 0).eq(types)
    };
    let schemas = match class {
        AuxiliaryClass::Cast => vec![PG_CATALOG, 0],
        _ => resolve::schemas_for(session, name)?,
    };
    let is_unaccent = class == AuxiliaryClass::Dictionary && name.name == "unaccent";
    Ok(schemas.into_iter().find_map(|schema| {
        if schema == PG_CATALOG
            && let Some(row) = recorded::rows_of(relation).find(is_wanted)
        {
            return Some(row.oid("oid"));
        }
        if is_unaccent && catalog.builtin_schema(Some("unaccent")) == Some(schema) {
            return Some(UNACCENT_DICTIONARY);
        }
        Some(
            catalog
                .find_auxiliary(class, &[schema], &name.name, types)?
                .oid,
        )
    }))
}

/// As [`lookup`], with Postgres's error for none.
fn require(
    session: &dyn Editor,
    class: AuxiliaryClass,
    name: &QualifiedName,
    types: &[Type],
) -> Result<Oid> {
    if let Some(oid) = lookup(session, class, name, types)? {
        return Ok(oid);
    }
    let mut types: Vec<_> = types.iter().map(|ty| type_name(session, *ty)).collect();
    match class {
        AuxiliaryClass::Operator => {
            types.insert(types.len().saturating_sub(1), name.to_string());
            bail!(
                UNDEFINED_FUNCTION,
                "operator does not exist: {}",
                types.join(" ")
            )
        }
        AuxiliaryClass::Cast => bail!(
            UNDEFINED_OBJECT,
            "cast from type {} does not exist",
            types.join(" to type ")
        ),
        AuxiliaryClass::Collation => bail!(
            UNDEFINED_OBJECT,
            "collation \"{name}\" for encoding \"UTF8\" does not exist"
        ),
        _ => bail!(
            UNDEFINED_OBJECT,
            "{} \"{name}\" does not exist",
            class.noun()
        ),
    }
}

/// The one that `DROP`, `ALTER` or `COMMENT` names.
pub(super) fn find(session: &dyn Editor, kind: ObjectKind, name: &AuxiliaryName) -> Result<Oid> {
    let class = match kind {
        ObjectKind::Operator if name.types[1].is_none() => {
            bail!(SYNTAX_ERROR, "postfix operators are not supported")
        }
        ObjectKind::Operator => AuxiliaryClass::Operator,
        ObjectKind::Cast => AuxiliaryClass::Cast,
        ObjectKind::Collation => AuxiliaryClass::Collation,
        ObjectKind::SearchConfiguration => AuxiliaryClass::Configuration,
        _ => AuxiliaryClass::Dictionary,
    };
    let oid = require(session, class, &name.name, &types_of(session, name)?)?;
    if session.catalog().object(oid).is_none() {
        if session.catalog().is_superuser(session.current_role()) {
            return Err(emulator_types::Error::unsupported(format!(
                "changing a built-in {}",
                class.noun()
            )));
        }
        bail!(
            INSUFFICIENT_PRIVILEGE,
            "must be owner of {} {}",
            class.noun(),
            name.name.name
        );
    }
    Ok(oid)
}

/// As messages name it after its noun.
pub(super) fn describe(catalog: &Catalog, path: &SearchPath, it: &Auxiliary) -> String {
    match &it.kind {
        AuxiliaryKind::Cast(cast) => {
            let [source, target] =
                [cast.source, cast.target].map(|ty| catalog.type_name(path, ty, -1));
            format!("from {source} to {target}")
        }
        _ => catalog.auxiliary_signature(path, it),
    }
}

/// Fails unless it could have this name in this schema.
pub(super) fn require_room(
    catalog: &Catalog,
    it: &Auxiliary,
    schema: Oid,
    name: &str,
) -> Result<()> {
    match (
        it.class(),
        catalog.find_auxiliary(it.class(), &[schema], name, &it.types()),
    ) {
        (_, None) => Ok(()),
        (AuxiliaryClass::Operator, _) => {
            bail!(DUPLICATE_FUNCTION, "operator {name} already exists")
        }
        (class, _) => bail!(
            DUPLICATE_OBJECT,
            "{} \"{name}\" already exists",
            class.noun()
        ),
    }
}

/// Adds one that the current role owns, and gives its identifier.
fn add(session: &mut dyn Editor, schema: Oid, name: &str, kind: AuxiliaryKind) -> Result<Oid> {
    let it = Auxiliary {
        oid: session.catalog_mut().allocate_oid(),
        schema,
        name: name.into(),
        owner: if schema == 0 {
            0
        } else {
            session.current_role()
        },
        kind,
        comment: None,
        extension: None,
    };
    require_room(session.catalog(), &it, schema, name)?;
    let oid = it.oid;
    session.catalog_mut().put(it);
    Ok(oid)
}
