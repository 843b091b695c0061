//! Finding the functions that an aggregate, an operator or a cast is to call.

use std::sync::Arc;

use emulator_syntax::ast::QualifiedName;
use emulator_types::{Error, Result, Type, error};

use crate::bind::{runnable, type_name};
use crate::catalog::{Function, FunctionKind, Support};
use crate::ddl::Editor;
use crate::ddl::object::{permission, resolve};

/// The functions of a name, built-ins too, the first on the search path first.
pub fn candidates(session: &dyn Editor, name: &QualifiedName) -> Result<Vec<Arc<Function>>> {
    let schemas = resolve::schemas_for(session, name)?;
    let place = |it: &Function| schemas.iter().position(|schema| *schema == it.schema);
    let mut found = session.listed_functions(&name.name);
    found.retain(|it| place(it).is_some());
    found.extend(resolve::overloads(session, name)?);
    found.sort_by_key(|it| place(it));
    Ok(found)
}

/// As in `add(integer, integer)`.
pub fn signature(session: &dyn Editor, name: &QualifiedName, types: &[Type]) -> String {
    let types: Vec<_> = types.iter().map(|ty| type_name(session, *ty)).collect();
    format!("{name}({})", types.join(", "))
}

pub fn missing(session: &dyn Editor, name: &QualifiedName, types: &[Type]) -> Error {
    error!(
        UNDEFINED_FUNCTION,
        "function {} does not exist",
        signature(session, name, types)
    )
}

/// The function with just these arguments.
pub fn exact(session: &dyn Editor, name: &QualifiedName, types: &[Type]) -> Result<Arc<Function>> {
    let mut all = candidates(session, name)?.into_iter();
    all.find(|it| it.kind != FunctionKind::Procedure && it.input_types() == types)
        .ok_or_else(|| missing(session, name, types))
}

/// How the catalog keeps a function that is never called here.
pub fn listed(function: Arc<Function>) -> Support {
    match function.is_built_in() {
        true => Support::BuiltIn(function),
        false => Support::Declared(function.oid),
    }
}

/// How the catalog keeps a function that the current role must be able to call.
pub fn callable(session: &dyn Editor, function: Arc<Function>) -> Result<Support> {
    let name = &function.name;
    if function.kind != FunctionKind::Function {
        return Err(Error::unsupported(format!(
            "the aggregate {name} in this place"
        )));
    }
    if function.is_built_in() {
        return runnable(&function).map(Support::BuiltIn);
    }
    permission::require_execute(session, &function, name)?;
    Ok(Support::Declared(function.oid))
}
