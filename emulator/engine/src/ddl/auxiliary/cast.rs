//! `CREATE CAST`.

use emulator_syntax::ast::{CastMethod, FunctionSignature, QualifiedName};
use emulator_types::{Category, Error, Result, Type, bail, error, find_cast};

use super::support;
use crate::bind::{is_binary_coercible, resolve_type, type_name};
use crate::catalog::{AuxiliaryClass, AuxiliaryKind, Cast, FunctionKind, SUPERUSER, Support};
use crate::ddl::Editor;
use crate::ddl::object::permission;
use crate::outcome::Severity;

pub fn create(
    session: &mut dyn Editor,
    types: [Type; 2],
    method: &CastMethod,
    context: char,
) -> Result<()> {
    let [source, target] = types;
    let sides = [("source", source), ("target", target)];
    for (side, ty) in sides {
        if ty == Type::UNKNOWN || ty.info().is_some_and(|it| it.category == Category::Pseudo) {
            bail!(WRONG_OBJECT_TYPE, "{side} data type {ty} is a pseudo-type");
        }
    }
    require_type_owner(session, &types)?;
    types
        .iter()
        .try_for_each(|ty| permission::require_on_type(session, *ty))?;
    if let Some((side, _)) = sides
        .iter()
        .find(|it| session.catalog().base_type(it.1, -1).0 != it.1)
    {
        let warning = error!(
            WRONG_OBJECT_TYPE,
            "cast will be ignored because the {side} data type is a domain"
        );
        session.notice(Severity::Warning, warning);
    }
    let function = match method {
        CastMethod::Function(signature) => Some(function(session, signature, types)?),
        CastMethod::InOut => None,
        CastMethod::Binary if session.catalog().is_superuser(session.current_role()) => {
            return Err(Error::unsupported("a cast WITHOUT FUNCTION"));
        }
        CastMethod::Binary => bail!(
            INSUFFICIENT_PRIVILEGE,
            "must be superuser to create a cast WITHOUT FUNCTION"
        ),
    };
    if source == target {
        match &function {
            Some(it) if it.get(session.catalog())?.inputs().count() > 1 => {
                return Err(Error::unsupported("a cast that applies a type's modifier"));
            }
            _ => bail!(
                INVALID_OBJECT_DEFINITION,
                "source data type and target data type are the same"
            ),
        }
    }
    let known = super::lookup(
        session,
        AuxiliaryClass::Cast,
        &QualifiedName::default(),
        &types,
    )?;
    if known.is_some() || find_cast(source, target).is_some() {
        let [source, target] = types.map(|ty| type_name(session, ty));
        bail!(
            DUPLICATE_OBJECT,
            "cast from type {source} to type {target} already exists"
        );
    }
    super::add(
        session,
        0,
        "",
        AuxiliaryKind::Cast(Cast {
            source,
            target,
            function,
            context,
        }),
    )
    .map(drop)
}

/// A cast belongs to whoever owns one of its types.
pub fn require_type_owner(session: &dyn Editor, types: &[Type]) -> Result<()> {
    let owner = |ty: &Type| {
        session
            .catalog()
            .user_type(*ty)
            .map_or(SUPERUSER, |it| it.owner)
    };
    if !types.iter().any(|ty| permission::owns(session, owner(ty))) {
        let names: Vec<_> = types.iter().map(|ty| type_name(session, *ty)).collect();
        bail!(
            INSUFFICIENT_PRIVILEGE,
            "must be owner of type {}",
            names.join(" or type ")
        );
    }
    Ok(())
}

fn function(
    session: &dyn Editor,
    signature: &FunctionSignature,
    [source, target]: [Type; 2],
) -> Result<Support> {
    let name = &signature.name;
    let function = match &signature.args {
        Some(written) => {
            let types = written.iter().map(|it| Ok(resolve_type(session, it)?.0));
            support::exact(session, name, &types.collect::<Result<Vec<_>>>()?)?
        }
        None => match &support::candidates(session, name)?[..] {
            [only] => only.clone(),
            [] => bail!(
                UNDEFINED_FUNCTION,
                "could not find a function named \"{name}\""
            ),
            _ => bail!(AMBIGUOUS_FUNCTION, "function name \"{name}\" is not unique"),
        },
    };
    let fault = match function.input_types()[..] {
        [] | [_, _, _, _, ..] => "cast function must take one to three arguments",
        [first, ..] if !is_binary_coercible(session, source, first) => {
            "argument of cast function must match or be binary-coercible from source data type"
        }
        [_, second, ..] if second != Type::INT4 => {
            "second argument of cast function must be type integer"
        }
        [_, _, third] if third != Type::BOOL => {
            "third argument of cast function must be type boolean"
        }
        _ if !is_binary_coercible(session, function.returns, target) => {
            "return data type of cast function must match or be binary-coercible to target data type"
        }
        _ if function.kind != FunctionKind::Function => "cast function must be a normal function",
        _ if function.returns_set => "cast function must not return a set",
        _ => return support::callable(session, function),
    };
    bail!(INVALID_OBJECT_DEFINITION, "{fault}")
}
