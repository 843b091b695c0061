//! Chooses the function that a call means, by the names of its arguments.

use std::sync::Arc;

use emulator_engine::catalog::{Function, FunctionKind, Parameter, Relation};
use emulator_types::Type;

use super::{SchemaCache, suggestion};
use crate::error::{Miss, RestError, Result};
use crate::request::media::MediaType;
use crate::request::{Action, Shape};

/// Empty for a parameter without a name.
pub fn name_of(parameter: &Parameter) -> &str {
    parameter.name.as_deref().unwrap_or("")
}

/// Whether a request could name the function's arguments, or be its one unnamed argument.
fn is_callable(function: &Function) -> bool {
    let takes_body = |first: &Parameter| {
        [Type::BYTEA, Type::JSON, Type::JSONB, Type::TEXT, Type::XML].contains(&first.ty)
    };
    function.kind == FunctionKind::Function
        && function.returns != Type::TRIGGER
        && match function
            .inputs()
            .filter(|input| input.name.is_none())
            .count()
        {
            0 => true,
            1 => function.inputs().next().is_some_and(takes_body),
            _ => false,
        }
}

/// For a call that posts text or bytes, the type of the parameter that would take them.
fn raw_body_type(shape: &Shape) -> Option<Type> {
    match shape.content_type {
        MediaType::Text => Some(Type::TEXT),
        MediaType::Xml => Some(Type::XML),
        MediaType::Bytes => Some(Type::BYTEA),
        _ => None,
    }
}

fn posts_json(shape: &Shape) -> bool {
    shape.target.action == Action::CallByPost && shape.content_type == MediaType::Json
}

fn takes_keys(function: &Function, shape: &Shape) -> bool {
    let given = |input: &Parameter| shape.keys.iter().any(|key| name_of(input) == key);
    function.inputs().filter(|input| given(input)).count() == shape.keys.len()
        && function
            .inputs()
            .all(|input| given(input) || input.default.is_some())
        && (function.inputs().next().is_some() || raw_body_type(shape).is_none())
}

fn takes_whole_body(function: &Function, shape: &Shape) -> bool {
    match function.inputs().collect::<Vec<_>>()[..] {
        [
            Parameter {
                name: None,
                ty: Type::JSON | Type::JSONB,
                ..
            },
        ] => posts_json(shape),
        [Parameter { name: None, ty, .. }] => raw_body_type(shape) == Some(*ty),
        _ => false,
    }
}

impl SchemaCache {
    /// The functions of a schema that can be called.
    pub fn routines<'a>(
        &'a self,
        schema: &str,
    ) -> impl Iterator<Item = &'a Arc<Function>> + use<'a> {
        let schema = self.catalog.schema_named(schema).map(|schema| schema.oid);
        self.catalog
            .functions()
            .filter(move |function| Some(function.schema) == schema && is_callable(function))
    }

    pub fn routine(&self, shape: &Shape) -> Result<&Arc<Function>> {
        let overloads: Vec<_> = self
            .routines(&shape.schema)
            .filter(|f| f.name == shape.target.name)
            .collect();
        let fitting = |fits: fn(&Function, &Shape) -> bool| -> Vec<_> {
            overloads
                .iter()
                .copied()
                .filter(|function| fits(function, shape))
                .collect()
        };
        let mut found = Some(fitting(takes_keys))
            .filter(|found| !found.is_empty())
            .unwrap_or_else(|| fitting(takes_whole_body));
        match found[..] {
            [only] => Ok(only),
            [] => Err(RestError::NoFunction(Box::new(
                self.explain_miss(shape, &overloads),
            ))),
            _ => {
                found.sort_by_cached_key(|function| {
                    (function.inputs().count(), self.signature(function))
                });
                let signatures: Vec<_> = found
                    .iter()
                    .map(|function| self.signature(function))
                    .collect();
                Err(RestError::AmbiguousFunction(signatures.join(", ")))
            }
        }
    }

    /// The function that serves as a column of this table: it takes the row, and nothing else.
    pub fn computed_field(&self, table: &Relation, name: &str) -> Option<&Arc<Function>> {
        let takes_row = |function: &Function| {
            let mut inputs = function.inputs();
            inputs.next().is_some_and(|row| row.ty == table.row_type())
                && inputs.all(|other| other.default.is_some())
        };
        self.catalog
            .functions()
            .find(|function| function.name == name && takes_row(function))
    }

    fn signature(&self, function: &Function) -> String {
        let parameter = |input| format!("{} => {}", name_of(input), self.type_name(input.ty));
        let parameters: Vec<_> = function.inputs().map(parameter).collect();
        format!(
            "{}({})",
            self.qualified(function.schema, &function.name),
            parameters.join(", ")
        )
    }

    fn explain_miss(&self, shape: &Shape, overloads: &[&Arc<Function>]) -> Miss {
        let keys = shape.keys.join(", ");
        let (listed, mut searched) = match (raw_body_type(shape), shape.keys.len()) {
            (Some(ty), _) => (
                String::new(),
                format!(" with a single unnamed {ty} parameter"),
            ),
            (None, 0) => (" without parameters".into(), " without parameters".into()),
            (None, 1) => (format!("({keys})"), format!(" with parameter {keys}")),
            (None, _) => (format!("({keys})"), format!(" with parameters {keys}")),
        };
        if posts_json(shape) {
            searched.push_str(" or with a single unnamed json/jsonb parameter");
        }
        let (schema, name) = (&shape.schema, &shape.target.name);
        let near = if raw_body_type(shape).is_some() {
            None
        } else if overloads.is_empty() {
            let names = self.routines(schema).map(|function| function.name.as_str());
            suggestion::closest(name, names, suggestion::CLOSE).map(String::from)
        } else {
            let lists: Vec<_> = overloads
                .iter()
                .map(|function| sorted_parameters(function))
                .collect();
            let lists = lists.iter().map(String::as_str);
            suggestion::closest(&format!("({keys})"), lists, suggestion::LOOSE)
                .map(|list| format!("{name}{list}"))
        };
        Miss {
            message: format!(
                "Could not find the function {schema}.{name}{listed} in the schema cache"
            ),
            details: format!(
                "Searched for the function {schema}.{name}{searched}, but no matches were found \
                 in the schema cache."
            )
            .into(),
            hint: near
                .map(|near| format!("Perhaps you meant to call the function {schema}.{near}")),
        }
    }
}

fn sorted_parameters(function: &Function) -> String {
    let mut names: Vec<_> = function.inputs().map(name_of).collect();
    names.sort_unstable();
    format!("({})", names.join(", "))
}
