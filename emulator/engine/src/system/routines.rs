//! The system catalogs that describe functions and extensions, and the text of functions.

use emulator_syntax::{is_list_of_names, quote_identifier, quote_literal};
use emulator_types::{Array, Result, Type, Value};

use super::privileges::acl_array;
use super::relations::firing_letter;
use super::{Inspector, Scan, Source, array, builtins, emit, settings};
use crate::bind::type_name;
use crate::catalog::{
    Catalog, EventTrigger, Extension, Function, FunctionKind, Language, Oid, Parameter,
    ParameterMode, Volatility,
};
use crate::ddl::extension;

pub(super) const PG_PROC: Oid = 1255;
pub(super) const PG_EXTENSION: Oid = 3079;
pub(super) const PG_EVENT_TRIGGER: Oid = 3466;

const LANGUAGES: [(Oid, &str); 4] = [(12, "internal"), (13, "c"), (14, "sql"), (13501, "plpgsql")];

pub(super) const SOURCES: &[Source] = &[
    Source::new("pg_available_extension_versions", "name, version, installed, relocatable, schema, requires", extension_versions),
    Source::new("pg_proc", "oid, proname, pronamespace, proowner, prolang, procost, prorows, provariadic, prosupport = 0, prokind,
        prosecdef, proleakproof, proisstrict, proretset, provolatile, proparallel, pronargs,
        pronargdefaults, prorettype, proargtypes, proallargtypes, proargmodes, proargnames,
        proargdefaults*, prosrc, prosqlbody, proconfig, proacl", procedures),
    Source::new("pg_language", "oid, lanname, lanowner = 10, lanispl, lanpltrusted, lanplcallfoid = 0, laninline = 0, lanvalidator = 0", languages),
    Source::new("pg_extension", "oid, extname, extowner, extnamespace, extrelocatable, extversion", extensions),
    Source::new("pg_available_extensions", "name, default_version, installed_version", available_extensions),
    Source::new("pg_event_trigger", "oid, evtname, evtevent, evtowner, evtfoid, evtenabled, evttags", event_triggers),
];

pub(super) fn language_name(language: &Language) -> &str {
    match language {
        Language::Sql => "sql",
        Language::Plpgsql => "plpgsql",
        Language::Native => "c",
        Language::Other(name) => name,
    }
}

fn procedures(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    let declared = catalog
        .functions()
        .map(|function| (function.clone(), false));
    for (function, is_aggregate) in builtins::installed(&catalog).chain(declared) {
        procedure(scan, &catalog, &function, is_aggregate)?;
    }
    Ok(())
}

fn procedure(
    scan: &mut Scan,
    catalog: &Catalog,
    function: &Function,
    is_aggregate: bool,
) -> Result<()> {
    let parameters = &function.parameters;
    let kind = match function.kind {
        _ if is_aggregate => "a",
        FunctionKind::Aggregate => "a",
        FunctionKind::Procedure => "p",
        FunctionKind::Function => "f",
    };
    let mode = |parameter: &Parameter| match parameter.mode {
        ParameterMode::In => "i",
        ParameterMode::Out => "o",
        ParameterMode::InOut => "b",
        ParameterMode::Variadic => "v",
        ParameterMode::Table => "t",
    };
    let volatility = match function.volatility {
        Volatility::Immutable => "i",
        Volatility::Stable => "s",
        Volatility::Volatile => "v",
    };
    let has_modes = parameters
        .iter()
        .any(|parameter| parameter.mode != ParameterMode::In);
    let has_names = parameters.iter().any(|parameter| parameter.name.is_some());
    let variadic = function
        .inputs()
        .find(|input| input.mode == ParameterMode::Variadic);
    let mut defaults = Vec::new();
    for default in parameters
        .iter()
        .filter_map(|parameter| parameter.default.as_ref())
    {
        defaults.push(
            scan.deparse(Some(default))?
                .as_text()
                .unwrap_or_default()
                .to_owned(),
        );
    }
    let language = LANGUAGES
        .iter()
        .find(|(_, name)| *name == language_name(&function.language));
    emit! { scan,
        function.oid, &function.name, function.schema, function.owner, if function.aggregate.is_some() { LANGUAGES[0].0 } else { language.map_or(0, |(oid, _)| *oid) },
        function.cost.unwrap_or(if function.language == Language::Native { 1.0 } else { 100.0 }),
        function.rows.unwrap_or(if function.returns_set { 1000.0 } else { 0.0 }),
        variadic.and_then(|input| catalog.element_type(input.ty)).map_or(0, |element| element.0),
        kind, function.security_definer, function.leakproof, function.strict, function.returns_set,
        volatility, function.parallel.to_string(), function.inputs().count(), defaults.len(),
        function.returns.0, Array::vector(Type::OID, function.inputs().map(|input| input.ty.0.into()).collect()),
        has_modes.then(|| array(Type::OID, parameters.iter().map(|parameter| parameter.ty.0))),
        has_modes.then(|| array(Type::CHAR, parameters.iter().map(mode))),
        has_names.then(|| array(Type::TEXT, parameters.iter().map(|parameter| parameter.name.as_deref().unwrap_or("")))),
        (!defaults.is_empty()).then(|| defaults.join(", ")),
        if function.standard_body { "" } else { &function.body },
        function.standard_body.then_some(&function.body), settings(function.declared_settings()),
        acl_array(catalog, &function.acl, function.owner),
    }
    Ok(())
}

fn languages(scan: &mut Scan) -> Result<()> {
    for (oid, name) in LANGUAGES {
        emit! { scan, oid, name, name == "plpgsql", name.ends_with("sql") }
    }
    Ok(())
}

fn extensions(scan: &mut Scan) -> Result<()> {
    for it in scan.catalog().all::<Extension>() {
        let is_relocatable =
            extension::available().any(|known| known.name == it.name && known.schema.is_none());
        emit! { scan, it.oid, &it.name, it.owner, it.schema, is_relocatable, &it.version }
    }
    Ok(())
}

fn available_extensions(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for known in extension::available() {
        emit! { scan, known.name, known.version, catalog.extension_named(known.name).map(|installed| &installed.version) }
    }
    Ok(())
}

fn extension_versions(scan: &mut Scan) -> Result<()> {
    for known in extension::available() {
        let is_installed = scan.catalog().extension_named(known.name).is_some();
        let requires =
            (!known.requires.is_empty()).then(|| array(Type::NAME, known.requires.iter().copied()));
        emit! { scan, known.name, known.version, is_installed, known.schema.is_none(), known.schema, requires }
    }
    Ok(())
}

/// `pg_available_extensions`, the function.
pub(super) fn available(_: &mut dyn Inspector, _: &[Value]) -> Result<Vec<Vec<Value>>> {
    let row =
        |known: extension::Available| vec![known.name.into(), known.version.into(), Value::Null];
    Ok(extension::available().map(row).collect())
}

fn event_triggers(scan: &mut Scan) -> Result<()> {
    for it in scan.catalog().all::<EventTrigger>() {
        let tags = (!it.tags.is_empty()).then(|| array(Type::TEXT, &it.tags));
        emit! { scan, it.oid, &it.name, &it.event, it.owner, it.function, firing_letter(it.firing), tags }
    }
    Ok(())
}

/// `pg_get_function_arguments`, or without the defaults `pg_get_function_identity_arguments`.
pub(super) fn arguments(
    session: &mut dyn Inspector,
    function: &Function,
    with_defaults: bool,
) -> Result<String> {
    let mut parts = Vec::new();
    for parameter in &function.parameters {
        let mode = match parameter.mode {
            ParameterMode::Table => continue,
            ParameterMode::In if function.kind == FunctionKind::Procedure => "IN ",
            ParameterMode::In => "",
            ParameterMode::Out => "OUT ",
            ParameterMode::InOut => "INOUT ",
            ParameterMode::Variadic => "VARIADIC ",
        };
        let mut text = format!("{mode}{}", name_and_type(session, parameter));
        if let Some(default) = parameter.default.as_ref().filter(|_| with_defaults) {
            text += &format!(" DEFAULT {}", default.deparse(session)?);
        }
        parts.push(text);
    }
    Ok(parts.join(", "))
}

fn name_and_type(session: &dyn Inspector, parameter: &Parameter) -> String {
    let ty = type_name(session, parameter.ty);
    parameter.name.as_ref().map_or(ty.clone(), |name| {
        format!("{} {ty}", quote_identifier(name))
    })
}

/// `pg_get_function_result`.
pub(super) fn result(session: &dyn Inspector, function: &Function) -> Option<String> {
    let columns = function
        .outputs()
        .filter(|output| output.mode == ParameterMode::Table);
    let columns: Vec<_> = columns
        .map(|column| name_and_type(session, column))
        .collect();
    let ty = type_name(session, function.returns);
    (function.kind != FunctionKind::Procedure).then(|| match function.returns_set {
        true if !columns.is_empty() => format!("TABLE({})", columns.join(", ")),
        true => format!("SETOF {ty}"),
        false => ty,
    })
}

/// `pg_get_functiondef`. Migrations edit this text and run it, so its layout is Postgres's.
pub(super) fn definition(session: &mut dyn Inspector, function: &Function) -> Result<Value> {
    if function.kind == FunctionKind::Aggregate {
        emulator_types::bail!(
            WRONG_OBJECT_TYPE,
            "\"{}\" is an aggregate function",
            function.name
        );
    }
    let noun = if function.kind == FunctionKind::Procedure {
        "procedure"
    } else {
        "function"
    };
    let name = session.catalog().qualified(function.schema, &function.name);
    let mut text = format!(
        "CREATE OR REPLACE {} {name}({})\n",
        noun.to_uppercase(),
        arguments(session, function, true)?
    );
    if let Some(result) = result(session, function) {
        text += &format!(" RETURNS {result}\n");
    }
    text += &format!(" LANGUAGE {}\n", language_name(&function.language));
    let flags = [
        (function.volatility == Volatility::Immutable, " IMMUTABLE"),
        (function.volatility == Volatility::Stable, " STABLE"),
        (function.parallel == 's', " PARALLEL SAFE"),
        (function.parallel == 'r', " PARALLEL RESTRICTED"),
        (function.strict, " STRICT"),
        (function.security_definer, " SECURITY DEFINER"),
        (function.leakproof, " LEAKPROOF"),
    ];
    let mut line: String = flags
        .iter()
        .filter(|(on, _)| *on)
        .map(|(_, word)| *word)
        .collect();
    line.extend(
        function
            .cost
            .filter(|cost| *cost != 100.0)
            .map(|cost| format!(" COST {cost}")),
    );
    line.extend(
        function
            .rows
            .filter(|rows| *rows != 1000.0)
            .map(|rows| format!(" ROWS {rows}")),
    );
    if !line.is_empty() {
        text += &format!("{line}\n");
    }
    for (name, value) in function.declared_settings() {
        let values = if is_list_of_names(name) {
            crate::catalog::split_identifiers(value, ',').collect()
        } else {
            vec![value.clone()]
        };
        let values: Vec<_> = values.iter().map(|value| quote_literal(value)).collect();
        text += &format!(
            " SET {} TO {}\n",
            quote_identifier(super::spelled(name)),
            values.join(", ")
        );
    }
    if let Some(body) = crate::bind::body_text(session, function) {
        return Ok(format!("{text}{body}\n").into());
    }
    let mut quote = format!("${noun}");
    while function.body.contains(&quote) {
        quote.push('x');
    }
    Ok(format!("{text}AS {quote}${}{quote}$\n", function.body).into())
}
