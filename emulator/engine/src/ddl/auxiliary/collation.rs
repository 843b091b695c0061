//! `CREATE COLLATION`.

use emulator_syntax::ast::{Attribute, QualifiedName};
use emulator_types::{Error, Result, bail, error, language_tag};

use super::attributes::Attributes;
use crate::catalog::{AuxiliaryClass, AuxiliaryKind, BodyCache, CollationRules, recorded};
use crate::ddl::object::naming;
use crate::ddl::{Editor, skip_if};
use crate::outcome::Severity;

const ATTRIBUTES: &str = "from locale lc_collate lc_ctype provider deterministic rules version";

pub fn create(
    session: &mut dyn Editor,
    name: &QualifiedName,
    attributes: &[Attribute],
    if_not_exists: bool,
) -> Result<()> {
    let schema = naming::creation_schema(session, name)?;
    let attributes = Attributes(attributes);
    require_consistent(attributes)?;
    let rules = match attributes.name("from")? {
        Some(source) => copy(session, &source)?,
        None => define(session, attributes)?,
    };
    rules.collator()?;
    let name = &name.name;
    if session
        .catalog()
        .find_auxiliary(AuxiliaryClass::Collation, &[schema], name, &[])
        .is_some()
    {
        let encoding = if rules.provider == 'i' {
            ""
        } else {
            " for encoding \"UTF8\""
        };
        return skip_if(
            session,
            if_not_exists,
            error!(
                DUPLICATE_OBJECT,
                "collation \"{name}\"{encoding} already exists"
            ),
        );
    }
    super::add(session, schema, name, AuxiliaryKind::Collation(rules)).map(drop)
}

fn require_consistent(attributes: Attributes) -> Result<()> {
    if let Some(Attribute { name, position, .. }) = attributes.others(ATTRIBUTES).next() {
        return Err(error!(
            SYNTAX_ERROR,
            "collation attribute \"{name}\" not recognized"
        )
        .at(*position));
    }
    let conflict = || error!(SYNTAX_ERROR, "conflicting or redundant options");
    let (all, has) = (attributes.0, |names| attributes.get(names).is_some());
    if let Some(at) = (0..all.len()).find(|at| all[..*at].iter().any(|it| it.name == all[*at].name))
    {
        return Err(conflict().at(all[at].position));
    }
    if has("locale") && has("lc_collate lc_ctype") {
        return Err(conflict()
            .with_detail("LOCALE cannot be specified together with LC_COLLATE or LC_CTYPE."));
    }
    if has("from") && all.len() > 1 {
        return Err(
            conflict().with_detail("FROM cannot be specified together with any other options.")
        );
    }
    Ok(())
}

fn rules(provider: char, locale: String, is_deterministic: bool) -> CollationRules {
    CollationRules {
        provider,
        locale,
        is_deterministic,
        cache: BodyCache::default(),
    }
}

fn copy(session: &dyn Editor, source: &QualifiedName) -> Result<CollationRules> {
    let found = super::lookup(session, AuxiliaryClass::Collation, source, &[])?;
    // Postgres has one for each of ICU's locales, and our list only those of English.
    if let (None, Some(locale)) = (found, source.name.strip_suffix("-x-icu")) {
        return Ok(rules('i', language_tag(locale)?, true));
    }
    let oid = super::require(session, AuxiliaryClass::Collation, source, &[])?;
    if let Some(declared) = session.catalog().collation_rules(oid) {
        return Ok(declared.clone());
    }
    let row = recorded::row_of("pg_collation", oid);
    match row.and_then(|it| {
        Some((
            it.text("collprovider").chars().next()?,
            it.get("colllocale").or(it.get("collcollate"))?,
        ))
    }) {
        Some((provider, locale)) => Ok(rules(provider, locale.into(), true)),
        None => bail!(
            INVALID_OBJECT_DEFINITION,
            "collation \"default\" cannot be copied"
        ),
    }
}

fn define(session: &mut dyn Editor, attributes: Attributes) -> Result<CollationRules> {
    let is_deterministic = attributes.flag("deterministic")?.unwrap_or(true);
    let provider = match attributes.text("provider")? {
        None => 'c',
        Some(name) => match name.to_lowercase().as_str() {
            "libc" => 'c',
            "icu" => 'i',
            "builtin" => 'b',
            _ => bail!(
                INVALID_OBJECT_DEFINITION,
                "unrecognized collation provider: {name}"
            ),
        },
    };
    let required = |name: &str| match attributes.text(&format!("locale {name}"))? {
        Some(value) => Ok(value),
        None => Err(error!(
            INVALID_OBJECT_DEFINITION,
            "parameter \"{name}\" must be specified"
        )),
    };
    let written = required(if provider == 'c' {
        "lc_collate"
    } else {
        "locale"
    })?;
    let of_characters = if provider == 'c' {
        required("lc_ctype")?
    } else {
        written.clone()
    };
    if provider != 'i' && !is_deterministic {
        bail!(
            FEATURE_NOT_SUPPORTED,
            "nondeterministic collations not supported with this provider"
        );
    }
    if provider != 'i' && attributes.get("rules").is_some() {
        bail!(
            INVALID_OBJECT_DEFINITION,
            "ICU rules cannot be specified unless locale provider is ICU"
        );
    }
    if let Some(attribute) = attributes.get("rules version") {
        return Err(Error::unsupported(format!(
            "the collation attribute {}",
            attribute.name
        )));
    }
    let locale = match (provider, written.as_str()) {
        ('i', _) => language_tag(&written)?,
        ('b', "C.UTF-8" | "C.UTF8") => "C.UTF-8".into(),
        ('b', "C") => written.clone(),
        ('b', _) => bail!(
            WRONG_OBJECT_TYPE,
            "invalid locale name \"{written}\" for builtin provider"
        ),
        (_, "C" | "POSIX") if of_characters == written => written.clone(),
        _ => {
            return Err(Error::unsupported(format!("the libc locale \"{written}\""))
                .with_hint("Use provider = icu."));
        }
    };
    if provider == 'i' && locale != written {
        session.notice(
            Severity::Notice,
            error!(
                SUCCESSFUL_COMPLETION,
                "using standard form \"{locale}\" for ICU locale \"{written}\""
            ),
        );
    }
    Ok(rules(provider, locale, is_deterministic))
}
