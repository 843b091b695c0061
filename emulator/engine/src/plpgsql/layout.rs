//! The types of a program's variables, for one catalog and one kind of call.

use std::sync::Arc;

use emulator_types::{RecordShape, Result, Type, bail};
use parking_lot::RwLock;

use super::Host;
use super::program::{DeclaredType, Program, Slot};
use crate::bind;
use crate::catalog::{Function, FunctionKind, SearchPath};
use crate::plan::Signature;

/// One trigger function may serve many tables.
const MAX_CACHED: usize = 64;

pub struct Layout {
    pub types: Vec<Type>,
    pub typmods: Vec<i32>,
    /// The output parameters.
    pub outputs: Vec<Slot>,
    /// The fields of the result, if it is a row and the function itself says which.
    pub shape: Option<Arc<RecordShape>>,
}

/// The layouts that a program has been run with, newest last.
#[derive(Default)]
pub struct Layouts(RwLock<Vec<(Key, Arc<Layout>)>>);

struct Key {
    version: u64,
    path: Arc<SearchPath>,
    args: Vec<Type>,
    returns: Type,
}

pub fn cached(
    session: &mut dyn Host,
    program: &Program,
    function: Option<&Function>,
    signature: &Signature,
) -> Result<Arc<Layout>> {
    let (version, path) = (session.catalog().version(), session.search_path());
    let fits = |key: &Key| {
        key.version == version
            && key.returns == signature.returns
            && key.args == signature.args
            && key.path == path
    };
    if let Some((_, layout)) = program.layouts.0.read().iter().rfind(|(key, _)| fits(key)) {
        return Ok(layout.clone());
    }
    let layout = Arc::new(resolve(session, program, function, signature)?);
    let mut layouts = program.layouts.0.write();
    if layouts.len() >= MAX_CACHED {
        layouts.remove(0);
    }
    layouts.push((
        Key {
            version,
            path,
            args: signature.args.clone(),
            returns: signature.returns,
        },
        layout.clone(),
    ));
    Ok(layout)
}

pub fn resolve(
    session: &mut dyn Host,
    program: &Program,
    function: Option<&Function>,
    signature: &Signature,
) -> Result<Layout> {
    let mut layout = Layout {
        types: Vec::new(),
        typmods: Vec::new(),
        outputs: Vec::new(),
        shape: bind::shape_of(session, signature.returns),
    };
    if let Some(function) = function {
        layout.add_parameters(function, signature);
    }
    for variable in &program.variables {
        let resolved = match &variable.ty {
            DeclaredType::Parameter => continue,
            DeclaredType::Fixed(ty) => Ok((*ty, -1)),
            DeclaredType::Result => Ok((signature.returns, -1)),
            DeclaredType::Named(name) => {
                bind::resolve_type(session, name).and_then(|(ty, typmod)| {
                    if ty.is_polymorphic() || matches!(ty, Type::VOID | Type::TRIGGER) {
                        bail!(
                            FEATURE_NOT_SUPPORTED,
                            "variable \"{}\" has pseudo-type {ty}",
                            variable.name
                        );
                    }
                    Ok((ty, typmod))
                })
            }
            DeclaredType::SameAs { slot, array } => {
                let ty = layout.types[*slot];
                Ok((
                    match session.catalog() {
                        catalog if *array && !catalog.is_array(ty) => {
                            catalog.array_of(ty).unwrap_or(ty)
                        }
                        _ => ty,
                    },
                    layout.typmods[*slot],
                ))
            }
        };
        let (ty, typmod) = resolved.map_err(|error| {
            let name = function.map_or("inline_code_block", |function| &function.name);
            error.with_context(format!(
                "compilation of PL/pgSQL function \"{name}\" near line {}",
                variable.line
            ))
        })?;
        layout.types.push(ty);
        layout.typmods.push(typmod);
    }
    for (variable, ty) in program.variables.iter().zip(&layout.types) {
        if variable.is_diagnosed && session.catalog().is_row_type(*ty) {
            bail!(
                SYNTAX_ERROR,
                "\"{}\" is not a scalar variable",
                variable.name
            );
        }
    }
    Ok(layout)
}

impl Layout {
    fn add_parameters(&mut self, function: &Function, signature: &Signature) {
        let mut args = signature.args.iter().copied();
        let mut names = Vec::new();
        for (slot, parameter) in function.parameters.iter().enumerate() {
            let actual = match &signature.shape {
                _ if parameter.mode.is_input() => args.next(),
                Some(shape) if function.returns == Type::RECORD => {
                    shape.types.get(names.len()).copied()
                }
                _ => Some(signature.returns),
            };
            self.types.push(
                actual
                    .filter(|_| parameter.ty.is_polymorphic())
                    .unwrap_or(parameter.ty),
            );
            self.typmods.push(-1);
            if parameter.mode.is_output() {
                self.outputs.push(slot);
                names.push(
                    parameter
                        .name
                        .clone()
                        .unwrap_or_else(|| format!("column{}", names.len() + 1)),
                );
            }
        }
        if names.len() > 1
            || function.kind == FunctionKind::Procedure && function.returns == Type::RECORD
        {
            let types = self.outputs.iter().map(|slot| self.types[*slot]).collect();
            self.shape = Some(Arc::new(RecordShape::new(Type::RECORD, names, types)));
        }
    }
}
