//! Text search configurations and dictionaries.

use std::collections::BTreeMap;

use emulator_syntax::ast::{Attribute, MappingChange, QualifiedName};
use emulator_types::{Result, TOKEN_TYPES, Type, bail, error, parse};

use super::attributes::{Attributes, text_of};
use crate::catalog::{
    Auxiliary, AuxiliaryClass, AuxiliaryKind, DictionaryOptions, Oid, PG_CATALOG, recorded,
};
use crate::ddl::object::{naming, resolve};
use crate::ddl::{Editor, skip_if};

type Mapping = BTreeMap<u8, Vec<Oid>>;

/// Postgres leaves it to the catalog's index to refuse a second one of a name.
fn add(
    session: &mut dyn Editor,
    schema: Oid,
    name: &str,
    kind: AuxiliaryKind,
    index: &str,
) -> Result<()> {
    let duplicate = |_| {
        error!(
            UNIQUE_VIOLATION,
            "duplicate key value violates unique constraint \"{index}\""
        )
        .with_constraint(index)
    };
    super::add(session, schema, name, kind)
        .map(drop)
        .map_err(duplicate)
}

/// As [`super::require`], but one of a language that we lack is not said to be missing.
fn require(session: &dyn Editor, class: AuxiliaryClass, name: &QualifiedName) -> Result<Oid> {
    super::require(session, class, name, &[]).map_err(|missing| {
        let language = parse(
            name.name.trim_end_matches("_stem"),
            Type::REGCONFIG,
            session,
        );
        language
            .err()
            .filter(|it| it.is_unsupported())
            .unwrap_or(missing)
    })
}

pub fn create_configuration(
    session: &mut dyn Editor,
    name: &QualifiedName,
    attributes: &[Attribute],
) -> Result<()> {
    let (schema, attributes) = (
        naming::creation_schema(session, name)?,
        Attributes(attributes),
    );
    if let Some(Attribute { name, .. }) = attributes.others("parser copy").next() {
        bail!(
            SYNTAX_ERROR,
            "text search configuration parameter \"{name}\" not recognized"
        );
    }
    let mapping = match (attributes.name("parser")?, attributes.name("copy")?) {
        (Some(_), Some(_)) => bail!(SYNTAX_ERROR, "cannot specify both PARSER and COPY options"),
        (None, None) => bail!(INVALID_OBJECT_DEFINITION, "text search parser is required"),
        (None, Some(source)) => mapping_of(
            session,
            require(session, AuxiliaryClass::Configuration, &source)?,
        ),
        (Some(parser), None)
            if parser.name == "default"
                && resolve::schemas_for(session, &parser)?.contains(&PG_CATALOG) =>
        {
            Mapping::new()
        }
        (Some(parser), None) => bail!(
            UNDEFINED_OBJECT,
            "text search parser \"{parser}\" does not exist"
        ),
    };
    add(
        session,
        schema,
        &name.name,
        AuxiliaryKind::Configuration(mapping),
        "pg_ts_config_cfgname_index",
    )
}

fn mapping_of(session: &dyn Editor, oid: Oid) -> Mapping {
    if let Some(AuxiliaryKind::Configuration(mapping)) =
        session.catalog().get::<Auxiliary>(oid).map(|it| &it.kind)
    {
        return mapping.clone();
    }
    let rows = recorded::rows_of("pg_ts_config_map").filter(|it| it.oid("mapcfg") == oid);
    rows.map(|it| (it.oid("maptokentype") as u8, vec![it.oid("mapdict")]))
        .collect()
}

/// Runs `ADD MAPPING`, `ALTER MAPPING` or `DROP MAPPING`.
pub fn map(
    session: &mut dyn Editor,
    mapping: &mut Mapping,
    names: &[String],
    change: &MappingChange,
) -> Result<()> {
    let mut tokens = BTreeMap::new();
    for name in names {
        let Some((number, _)) = (1..).zip(TOKEN_TYPES).find(|(_, it)| it.0 == name) else {
            bail!(
                INVALID_PARAMETER_VALUE,
                "token type \"{name}\" does not exist"
            );
        };
        tokens.insert(number, name);
    }
    let dictionary = |name| require(session, AuxiliaryClass::Dictionary, name);
    match change {
        MappingChange::Add(names) | MappingChange::Set(names) => {
            let dictionaries: Vec<_> = names.iter().map(dictionary).collect::<Result<_>>()?;
            for token in tokens.into_keys() {
                if mapping.insert(token, dictionaries.clone()).is_some()
                    && matches!(change, MappingChange::Add(_))
                {
                    bail!(
                        UNIQUE_VIOLATION,
                        "duplicate key value violates unique constraint \"pg_ts_config_map_index\""
                    );
                }
            }
        }
        MappingChange::Replace(old, new) => {
            let (old, new) = (dictionary(old)?, dictionary(new)?);
            let chosen = mapping
                .iter_mut()
                .filter(|it| tokens.is_empty() || tokens.contains_key(it.0));
            chosen
                .flat_map(|it| it.1)
                .filter(|it| **it == old)
                .for_each(|it| *it = new);
        }
        MappingChange::Drop { if_exists } => {
            for (token, name) in tokens {
                if mapping.remove(&token).is_none() {
                    skip_if(
                        session,
                        *if_exists,
                        error!(
                            UNDEFINED_OBJECT,
                            "mapping for token type \"{name}\" does not exist"
                        ),
                    )?;
                }
            }
        }
    }
    Ok(())
}

pub fn create_dictionary(
    session: &mut dyn Editor,
    name: &QualifiedName,
    attributes: &[Attribute],
) -> Result<()> {
    let (schema, attributes) = (
        naming::creation_schema(session, name)?,
        Attributes(attributes),
    );
    let Some(template) = attributes.name("template")? else {
        bail!(
            INVALID_OBJECT_DEFINITION,
            "text search template is required"
        );
    };
    let home =
        match recorded::rows_of("pg_ts_template").any(|it| it.text("tmplname") == template.name) {
            true => Some(PG_CATALOG),
            false => (session.catalog()).builtin_schema(Some(match template.name.as_str() {
                "intdict_template" => "dict_int",
                "xsyn_template" => "dict_xsyn",
                "unaccent" => "unaccent",
                _ => "",
            })),
        };
    let schemas = resolve::schemas_for(session, &template)?;
    if !home.is_some_and(|it| schemas.contains(&it)) {
        bail!(
            UNDEFINED_OBJECT,
            "text search template \"{template}\" does not exist"
        );
    }
    let options = attributes
        .others("template")
        .map(|it| Ok((it.name.clone(), text_of(it)?)));
    let options = DictionaryOptions {
        template: template.name,
        options: options.collect::<Result<_>>()?,
    };
    options.dictionary()?;
    add(
        session,
        schema,
        &name.name,
        AuxiliaryKind::Dictionary(options),
        "pg_ts_dict_dictname_index",
    )
}

/// An option with no value is removed.
pub fn set_options(dictionary: &mut DictionaryOptions, attributes: &[Attribute]) -> Result<()> {
    for attribute in attributes {
        dictionary.options.retain(|it| it.0 != attribute.name);
        if attribute.value.is_some() {
            dictionary
                .options
                .push((attribute.name.clone(), text_of(attribute)?));
        }
    }
    dictionary.dictionary().map(drop)
}
