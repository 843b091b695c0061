//! The catalogs of aggregates, operators, casts, collations and text search, past the recorded rows.

use emulator_types::{Result, Type, UNACCENT_DICTIONARY, Value, error};

use super::{Inspector, Scan, Source, emit};
use crate::catalog::{
    Auxiliary, AuxiliaryClass, AuxiliaryKind, Catalog, Oid, SUPERUSER, Support, recorded,
};
use crate::ddl::auxiliary;

const UNACCENT_TEMPLATE: Oid = 9101;
const PG_TS_TEMPLATE: Oid = 3764;

#[rustfmt::skip]
pub(super) const SOURCES: &[Source] = &[
    Source::new("pg_aggregate", "aggfnoid, aggkind = n, aggnumdirectargs = 0, aggtransfn, aggfinalfn, aggcombinefn,
        aggserialfn = 0, aggdeserialfn = 0, aggmtransfn, aggminvtransfn, aggmfinalfn, aggfinalextra, aggmfinalextra,
        aggfinalmodify, aggmfinalmodify, aggsortop, aggtranstype, aggtransspace, aggmtranstype, aggmtransspace,
        agginitval, aggminitval", aggregates),
    Source::new("pg_operator", "oid, oprname, oprnamespace, oprowner, oprkind, oprcanmerge, oprcanhash, oprleft,
        oprright, oprresult, oprcom, oprnegate, oprcode, oprrest, oprjoin", operators),
    Source::new("pg_cast", "oid, castsource, casttarget, castfunc, castcontext, castmethod", casts),
    Source::new("pg_collation", "oid, collname, collnamespace, collowner, collprovider, collisdeterministic,
        collencoding, collcollate, collctype, colllocale", collations),
    Source::new("pg_ts_config", "oid, cfgname, cfgnamespace, cfgowner, cfgparser = 3722", configurations),
    Source::new("pg_ts_config_map", "mapcfg, maptokentype, mapseqno, mapdict", mappings),
    Source::new("pg_ts_dict", "oid, dictname, dictnamespace, dictowner, dicttemplate, dictinitoption", dictionaries),
    Source::new("pg_ts_template", "oid, tmplname, tmplnamespace, tmplinit = 0, tmpllexize = 0", templates),
];

fn oid_of(function: Option<&Support>) -> Oid {
    function.map_or(0, Support::oid)
}

fn aggregates(scan: &mut Scan) -> Result<()> {
    for function in scan.catalog().functions() {
        let Some(aggregate) = &function.aggregate else {
            continue;
        };
        let (plain, moving) = (&aggregate.plain, aggregate.moving.as_ref());
        emit! { scan,
            function.oid, plain.transition.oid(), oid_of(plain.finish.as_ref()), oid_of(aggregate.combine.as_ref()),
            oid_of(moving.map(|it| &it.transition)), oid_of(moving.and_then(|it| it.inverse.as_ref())),
            oid_of(moving.and_then(|it| it.finish.as_ref())), plain.has_extra, moving.is_some_and(|it| it.has_extra),
            plain.modify.to_string(), moving.map_or('r', |it| it.modify).to_string(), aggregate.sort_operator,
            plain.state.0, plain.space, moving.map_or(0, |it| it.state.0), moving.map_or(0, |it| it.space),
            plain.initial.as_ref(), moving.and_then(|it| it.initial.as_ref()),
        }
    }
    Ok(())
}

fn operators(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    for it in catalog.all::<Auxiliary>() {
        let Some(operator) = it.operator() else {
            continue;
        };
        let operand = |from_right| {
            operator
                .operands
                .iter()
                .nth_back(from_right)
                .map_or(0, |ty| ty.0)
        };
        let function = operator
            .function
            .as_ref()
            .map(|it| it.get(&catalog))
            .transpose()?;
        emit! { scan,
            it.oid, &it.name, it.schema, it.owner, if operand(1) == 0 { "l" } else { "b" }, operator.merges,
            operator.hashes, operand(1), operand(0), function.map_or(0, |it| it.returns.0), operator.commutator,
            operator.negator, function.map_or(0, |it| it.oid), oid_of(operator.restrict.as_ref()),
            oid_of(operator.join.as_ref()),
        }
    }
    Ok(())
}

fn casts(scan: &mut Scan) -> Result<()> {
    for it in scan.catalog().all::<Auxiliary>() {
        if let AuxiliaryKind::Cast(cast) = &it.kind {
            let method = if cast.function.is_some() { "f" } else { "i" };
            emit! { scan, it.oid, cast.source.0, cast.target.0, oid_of(cast.function.as_ref()), cast.context.to_string(), method }
        }
    }
    Ok(())
}

fn collations(scan: &mut Scan) -> Result<()> {
    for it in scan.catalog().all::<Auxiliary>() {
        if let AuxiliaryKind::Collation(rules) = &it.kind {
            let of_libc = (rules.provider == 'c').then_some(&rules.locale);
            emit! { scan,
                it.oid, &it.name, it.schema, it.owner, rules.provider.to_string(), rules.is_deterministic,
                if rules.provider == 'i' { -1 } else { 6 }, of_libc, of_libc, of_libc.is_none().then_some(&rules.locale),
            }
        }
    }
    Ok(())
}

fn configurations(scan: &mut Scan) -> Result<()> {
    for it in scan.catalog().all::<Auxiliary>() {
        if it.class() == AuxiliaryClass::Configuration {
            emit! { scan, it.oid, &it.name, it.schema, it.owner }
        }
    }
    Ok(())
}

fn mappings(scan: &mut Scan) -> Result<()> {
    for it in scan.catalog().all::<Auxiliary>() {
        let AuxiliaryKind::Configuration(mapping) = &it.kind else {
            continue;
        };
        for (token, dictionaries) in mapping {
            for (at, dictionary) in dictionaries.iter().enumerate() {
                emit! { scan, it.oid, i32::from(*token), at + 1, *dictionary }
            }
        }
    }
    Ok(())
}

fn dictionaries(scan: &mut Scan) -> Result<()> {
    let catalog = scan.catalog();
    if let Some(schema) = catalog.builtin_schema(Some("unaccent")) {
        emit! { scan, UNACCENT_DICTIONARY, "unaccent", schema, SUPERUSER, UNACCENT_TEMPLATE, "rules = 'unaccent'" }
    }
    for it in catalog.all::<Auxiliary>() {
        if let AuxiliaryKind::Dictionary(options) = &it.kind {
            let template = recorded::rows_of("pg_ts_template")
                .find(|it| it.text("tmplname") == options.template);
            let list = Some(options.list().join(", ")).filter(|it| !it.is_empty());
            emit! { scan, it.oid, &it.name, it.schema, it.owner, template.map_or(UNACCENT_TEMPLATE, |it| it.oid("oid")), list }
        }
    }
    Ok(())
}

fn templates(scan: &mut Scan) -> Result<()> {
    if let Some(schema) = scan.catalog().builtin_schema(Some("unaccent")) {
        emit! { scan, UNACCENT_TEMPLATE, "unaccent", schema }
    }
    Ok(())
}

/// What the unaccent extension has in these catalogs: each catalog, the member, and the extension.
pub(super) fn extension_members(catalog: &Catalog) -> [(Oid, Oid, Option<Oid>); 2] {
    let extension = catalog.extension_named("unaccent").map(|it| it.oid);
    [
        (
            AuxiliaryClass::Dictionary.listing().1,
            UNACCENT_DICTIONARY,
            extension,
        ),
        (PG_TS_TEMPLATE, UNACCENT_TEMPLATE, extension),
    ]
}

/// How a `reg*` type prints one of them. `None` for one of Postgres's own.
pub(super) fn name(session: &dyn Inspector, ty: Type, oid: Oid) -> Option<String> {
    let (catalog, path) = (session.catalog(), session.search_path());
    if (ty, oid) == (Type::REGDICTIONARY, UNACCENT_DICTIONARY) {
        let schema = catalog
            .builtin_schema(Some("unaccent"))
            .filter(|it| !path.schemas.contains(it))?;
        return Some(catalog.qualified(schema, "unaccent"));
    }
    let it = catalog.get::<Auxiliary>(oid)?;
    match (ty, it.class()) {
        (Type::REGOPERATOR, AuxiliaryClass::Operator) => {
            Some(catalog.auxiliary_signature(&path, it))
        }
        (Type::REGOPER, AuxiliaryClass::Operator)
        | (Type::REGCOLLATION, AuxiliaryClass::Collation)
        | (Type::REGCONFIG, AuxiliaryClass::Configuration)
        | (Type::REGDICTIONARY, AuxiliaryClass::Dictionary) => {
            Some(catalog.auxiliary_name(&path, it))
        }
        _ => None,
    }
}

/// The configuration, dictionary or collation of a name, unless it is one of Postgres's own.
pub(crate) fn search_object(session: &dyn Inspector, ty: Type, text: &str) -> Option<Result<Oid>> {
    let class = match ty {
        Type::REGCONFIG => AuxiliaryClass::Configuration,
        Type::REGDICTIONARY => AuxiliaryClass::Dictionary,
        _ => AuxiliaryClass::Collation,
    };
    if !session.catalog().has_auxiliaries(class) {
        return None;
    }
    let name = super::names::qualified_name(text).ok()?;
    session.catalog().auxiliaries(class, &name.name).next()?;
    Some(
        auxiliary::lookup(session, class, &name, &[]).and_then(|found| {
            found.ok_or_else(|| {
                error!(
                    UNDEFINED_OBJECT,
                    "{} \"{name}\" does not exist",
                    class.noun()
                )
            })
        }),
    )
}

/// `pg_operator_is_visible` and its kin.
pub(super) fn is_visible(session: &mut dyn Inspector, args: &[Value]) -> Result<Value> {
    let (catalog, path) = (session.catalog(), session.search_path());
    let found = catalog.get::<Auxiliary>(args[0].int()? as Oid);
    Ok(found
        .is_none_or(|it| catalog.is_auxiliary_visible(&path, it))
        .into())
}
