//! `CREATE OPERATOR` and `ALTER OPERATOR`.

use emulator_syntax::ast::{Attribute, QualifiedName};
use emulator_types::{Result, Type, bail, error};

use super::attributes::Attributes;
use super::support;
use crate::catalog::{
    Auxiliary, AuxiliaryClass, AuxiliaryKind, Catalog, Oid, Operator, Support, recorded,
};
use crate::ddl::Editor;
use crate::ddl::object::address::Address;
use crate::ddl::object::{naming, permission};

const FIXED: &str = "leftarg rightarg function procedure";
const CHANGEABLE: &str = "commutator negator restrict join hashes merges";
/// Before Postgres 8.3, these named the operators of a merge join.
const OLD_MERGES: &str = "sort1 sort2 ltcmp gtcmp";

/// Two operators point at each other in one of these ways.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    Commutator,
    Negator,
}

impl Link {
    const BOTH: [Self; 2] = [Self::Commutator, Self::Negator];

    /// Its attribute, and its column in `pg_operator`.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Commutator => ("commutator", "oprcom"),
            Self::Negator => ("negator", "oprnegate"),
        }
    }

    fn of(self, operator: &Operator) -> Oid {
        match self {
            Self::Commutator => operator.commutator,
            Self::Negator => operator.negator,
        }
    }

    fn set(self, catalog: &mut Catalog, oid: Oid, other: Oid) {
        edit(catalog, oid, |operator| match self {
            Self::Commutator => operator.commutator = other,
            Self::Negator => operator.negator = other,
        });
    }
}

fn edit(catalog: &mut Catalog, oid: Oid, change: impl FnOnce(&mut Operator)) {
    catalog.update(oid, |it: &mut Auxiliary| {
        if let AuxiliaryKind::Operator(operator) = &mut it.kind {
            change(operator);
        }
    });
}

fn shell(operands: Vec<Type>) -> Operator {
    Operator {
        operands,
        function: None,
        commutator: 0,
        negator: 0,
        restrict: None,
        join: None,
        hashes: false,
        merges: false,
    }
}

pub fn create(
    session: &mut dyn Editor,
    name: &QualifiedName,
    attributes: &[Attribute],
) -> Result<()> {
    let schema = naming::creation_schema(session, name)?;
    let (attributes, known) = (
        Attributes(attributes),
        [FIXED, CHANGEABLE, OLD_MERGES].join(" "),
    );
    attributes.warn_of_others(session, "operator", &known);
    let Some(function) = attributes.name("function procedure")? else {
        bail!(
            INVALID_FUNCTION_DEFINITION,
            "operator function must be specified"
        );
    };
    let operands: Vec<Type> = match (
        attributes.ty(session, "leftarg")?,
        attributes.ty(session, "rightarg")?,
    ) {
        (left, Some(right)) => left.into_iter().chain([right]).collect(),
        (None, None) => bail!(
            INVALID_FUNCTION_DEFINITION,
            "operator argument types must be specified"
        ),
        (Some(_), None) => {
            let error = error!(
                INVALID_FUNCTION_DEFINITION,
                "operator right argument type must be specified"
            );
            return Err(error.with_detail("Postfix operators are not supported."));
        }
    };
    let function = support::exact(session, &function, &operands)?;
    for ty in operands.iter().chain([&function.returns]) {
        permission::require_on_type(session, *ty)?;
    }
    let function = support::callable(session, function)?;
    let found = session.catalog().find_auxiliary(
        AuxiliaryClass::Operator,
        &[schema],
        &name.name,
        &operands,
    );
    let oid = match found
        .filter(|it| it.operator().is_some_and(|it| it.function.is_none()))
        .map(|it| it.oid)
    {
        Some(shell) => Address::Object(shell)
            .require_owner(session)
            .map(|()| shell)?,
        None => super::add(
            session,
            schema,
            &name.name,
            AuxiliaryKind::Operator(shell(operands.clone())),
        )?,
    };
    let operator = Operator {
        function: Some(function),
        merges: attributes.get(OLD_MERGES).is_some(),
        ..shell(operands)
    };
    configure(session, oid, operator, attributes)
}

pub fn alter(session: &mut dyn Editor, it: Auxiliary, attributes: &[Attribute]) -> Result<()> {
    let attributes = Attributes(attributes);
    if let Some(Attribute { name, .. }) = attributes.others(CHANGEABLE).next() {
        let fault = if FIXED.split(' ').any(|it| it == name) {
            "cannot be changed"
        } else {
            "not recognized"
        };
        bail!(SYNTAX_ERROR, "operator attribute \"{name}\" {fault}");
    }
    let AuxiliaryKind::Operator(operator) = it.kind else {
        return Ok(());
    };
    for (name, is_set) in [("merges", operator.merges), ("hashes", operator.hashes)] {
        if is_set && attributes.flag(name)? == Some(false) {
            return Err(already_set(name));
        }
    }
    for link in Link::BOTH {
        let Some(name) = attributes.name(link.names().0)? else {
            continue;
        };
        let other = super::require(
            session,
            AuxiliaryClass::Operator,
            &name,
            &operands_of(link, &operator),
        )?;
        let declared = session
            .catalog()
            .get::<Auxiliary>(other)
            .and_then(|it| it.operator());
        if declared.is_some_and(|it| it.function.is_none()) {
            bail!(UNDEFINED_FUNCTION, "operator is only a shell: {name}");
        }
        if ![0, other].contains(&link.of(&operator)) {
            return Err(already_set(link.names().0));
        }
    }
    configure(session, it.oid, operator, attributes)
}

fn already_set(name: &str) -> emulator_types::Error {
    error!(
        INVALID_FUNCTION_DEFINITION,
        "operator attribute \"{name}\" cannot be changed if it has already been set"
    )
}

/// Those of the operator at the other end of a link.
fn operands_of(link: Link, operator: &Operator) -> Vec<Type> {
    let mut operands = operator.operands.clone();
    if link == Link::Commutator {
        operands.reverse();
    }
    operands
}

/// Stores an operator with the attributes that can change.
fn configure(
    session: &mut dyn Editor,
    oid: Oid,
    mut operator: Operator,
    attributes: Attributes,
) -> Result<()> {
    const RESTRICT: [Type; 4] = [Type::INTERNAL, Type::OID, Type::INTERNAL, Type::INT4];
    const JOIN: [Type; 5] = [
        Type::INTERNAL,
        Type::OID,
        Type::INTERNAL,
        Type::INT2,
        Type::INTERNAL,
    ];
    let estimator = |name, types: &[Type], old: Option<Support>| -> Result<_> {
        match attributes.get(name).map(|it| it.value.is_some()) {
            None => Ok(old),
            Some(false) => Ok(None),
            Some(true) => {
                let name = attributes.name(name)?.unwrap_or_default();
                Ok(Some(support::listed(support::exact(
                    session, &name, types,
                )?)))
            }
        }
    };
    operator.restrict = estimator("restrict", &RESTRICT, operator.restrict.take())?;
    operator.join = estimator("join", &JOIN, operator.join.take())?;
    operator.hashes |= attributes.flag("hashes")?.unwrap_or(false);
    operator.merges |= attributes.flag("merges")?.unwrap_or(false);
    require_fitting(session.catalog(), &operator, attributes)?;
    edit(session.catalog_mut(), oid, |old| *old = operator.clone());
    for link in Link::BOTH {
        if let Some(name) = attributes.name(link.names().0)? {
            connect(session, oid, link, &name, operands_of(link, &operator))?;
        }
    }
    Ok(())
}

/// Fails for an attribute that only a binary operator, or a boolean one, can have.
fn require_fitting(catalog: &Catalog, operator: &Operator, attributes: Attributes) -> Result<()> {
    let function = operator
        .function
        .as_ref()
        .map(|it| it.get(catalog))
        .transpose()?;
    let is_binary = operator.operands.len() == 2;
    let is_boolean = function.is_some_and(|it| it.returns == Type::BOOL);
    let of_joins = [
        (operator.join.is_some(), "have join selectivity"),
        (operator.merges, "merge join"),
        (operator.hashes, "hash"),
    ];
    let binary = [(attributes.get("commutator").is_some(), "have commutators")];
    let boolean = [
        (attributes.get("negator").is_some(), "have negators"),
        (operator.restrict.is_some(), "have restriction selectivity"),
    ];
    for (is_so, kind, own) in [
        (is_binary, "binary", &binary[..]),
        (is_boolean, "boolean", &boolean[..]),
    ] {
        if let Some((_, what)) = own.iter().chain(&of_joins).find(|it| it.0 && !is_so) {
            bail!(
                INVALID_FUNCTION_DEFINITION,
                "only {kind} operators can {what}"
            );
        }
    }
    Ok(())
}

/// Links an operator and the one of this name, which becomes a shell if there is none.
fn connect(
    session: &mut dyn Editor,
    oid: Oid,
    link: Link,
    name: &QualifiedName,
    operands: Vec<Type>,
) -> Result<()> {
    let other = match super::lookup(session, AuxiliaryClass::Operator, name, &operands)? {
        Some(other) => other,
        None => {
            let schema = naming::creation_schema(session, name)?;
            let own = session.catalog().find_auxiliary(
                AuxiliaryClass::Operator,
                &[schema],
                &name.name,
                &operands,
            );
            match own {
                Some(own) => own.oid,
                None => super::add(
                    session,
                    schema,
                    &name.name,
                    AuxiliaryKind::Operator(shell(operands)),
                )?,
            }
        }
    };
    if link == Link::Negator && other == oid {
        bail!(
            INVALID_FUNCTION_DEFINITION,
            "operator cannot be its own negator"
        );
    }
    let (catalog, (noun, column)) = (session.catalog(), link.names());
    let third = match catalog.get::<Auxiliary>(other).and_then(|it| it.operator()) {
        Some(declared) => Address::Object(other)
            .require_owner(session)
            .map(|()| link.of(declared))?,
        None if catalog.is_superuser(session.current_role()) => {
            recorded::row_of("pg_operator", other).map_or(0, |it| it.oid(column))
        }
        None => bail!(INSUFFICIENT_PRIVILEGE, "must be owner of operator {name}"),
    };
    if ![0, oid].contains(&third) {
        let recorded = recorded::row_of("pg_operator", third).map(|it| it.text("oprname"));
        let third = catalog
            .object(third)
            .map(|it| it.name())
            .or(recorded)
            .unwrap_or_default();
        bail!(
            INVALID_FUNCTION_DEFINITION,
            "{noun} operator {} is already the {noun} of operator {third}",
            name.name
        );
    }
    link.set(session.catalog_mut(), oid, other);
    link.set(session.catalog_mut(), other, oid);
    Ok(())
}

/// Removes the links to an operator that was dropped.
pub fn forget(catalog: &mut Catalog, dropped: &Auxiliary) {
    if let Some(operator) = dropped.operator() {
        for link in Link::BOTH {
            link.set(catalog, link.of(operator), 0);
        }
    }
}
