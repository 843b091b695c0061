//! The functions that a role may call.

use std::sync::Arc;

use emulator_engine::catalog::{Function, Oid, Volatility};
use emulator_syntax::ast::{QualifiedName, TypeName};
use emulator_types::Type;
use foldhash::HashMap;

use super::{Class, Reader, Settings};
use crate::failure::Result;
use crate::schema::directives::Directives;
use crate::schema::names;

/// Supabase's own schemas, whose functions are no root fields.
const PLATFORM_SCHEMAS: [&str; 4] = ["auth", "extensions", "graphql", "graphql_public"];

pub struct Routine {
    pub name: QualifiedName,
    pub field_name: String,
    pub description: Option<String>,
    pub settings: Settings,
    pub returns: Type,
    pub class: Class,
    /// `ROWS 1` makes a set one row.
    pub returns_set: bool,
    pub is_volatile: bool,
    /// The relation whose row is its only parameter.
    pub extends: Option<Oid>,
    /// `None` if it cannot be a root field.
    pub parameters: Option<Vec<Parameter>>,
}

pub struct Parameter {
    pub name: String,
    pub argument_name: String,
    pub class: Class,
    pub cast: TypeName,
    pub is_optional: bool,
    /// Its default as GraphQL text, if that is a plain constant.
    pub default: Option<String>,
}

impl Reader<'_> {
    pub(super) fn routines(&self) -> Result<Vec<Arc<Routine>>> {
        let on_path = || {
            let functions = self.catalog.functions().filter(|it| it.aggregate.is_none());
            functions.filter_map(|it| Some((it, *self.schemas.get(&it.schema)?)))
        };
        let mut overloads: HashMap<&str, usize> = HashMap::default();
        for (function, _) in on_path() {
            *overloads.entry(&function.name).or_default() += 1;
        }
        let mut routines = Vec::new();
        for (function, settings) in on_path() {
            let routine = self.routine(function, settings, overloads[&*function.name] > 1)?;
            if self.catalog.can_execute(self.role, function) && names::is_valid(&routine.field_name)
            {
                routines.push(routine.into());
            }
        }
        Ok(routines)
    }

    fn routine(
        &self,
        function: &Function,
        settings: Settings,
        is_overloaded: bool,
    ) -> Result<Routine> {
        let directives = Directives::of(&function.comment)?;
        let schema = self.catalog.schema_name(function.schema);
        let class = self.classify(function.returns);
        let is_root = !is_overloaded
            && !PLATFORM_SCHEMAS.contains(&schema)
            && ![Type::RECORD, Type::TRIGGER, Type::EVENT_TRIGGER].contains(&function.returns)
            && (is_plain(&class) || matches!(class, Class::Row(_)));
        let bare_name = function.name.strip_prefix('_').unwrap_or(&function.name);
        Ok(Routine {
            name: QualifiedName::new(schema, &function.name),
            field_name: (directives.text("name"))
                .unwrap_or_else(|| names::of_field(bare_name, settings.inflects)),
            description: directives.text("description"),
            settings,
            returns: function.returns,
            class,
            returns_set: function.returns_set && function.rows != Some(1.0),
            is_volatile: function.volatility == Volatility::Volatile,
            extends: match function.input_types()[..] {
                [only] => self.catalog.type_relation(only).map(|it| it.oid),
                _ => None,
            },
            parameters: match is_root {
                true => self.parameters(function, settings)?,
                false => None,
            },
        })
    }

    /// `None` unless each has a name and a plain type.
    fn parameters(
        &self,
        function: &Function,
        settings: Settings,
    ) -> Result<Option<Vec<Parameter>>> {
        let defaults = function.inputs().map(|input| {
            let default = input.default.as_ref();
            default.map(|it| self.session.deparse(it)).transpose()
        });
        let mut defaults = defaults.collect::<Result<Vec<_>, _>>()?;
        // pg_graphql splits the list of defaults at every comma, and gives up if it has too many.
        if defaults.iter().flatten().any(|it| it.contains(',')) {
            defaults.fill(None);
        }
        let mut parameters = Vec::new();
        for (input, default) in function.inputs().zip(defaults) {
            let class = self.classify(input.ty);
            let Some(name) = input.name.clone().filter(|_| is_plain(&class)) else {
                return Ok(None);
            };
            parameters.push(Parameter {
                argument_name: names::of_field(&name, settings.inflects),
                name,
                class,
                cast: self.type_name(input.ty, -1)?,
                is_optional: default.is_some(),
                default: default.and_then(|sql| constant(&sql, input.ty)),
            });
        }
        Ok(Some(parameters))
    }
}

/// Whether it is a scalar or a list of scalars.
fn is_plain(class: &Class) -> bool {
    match class {
        Class::List(element) => matches!(**element, Class::Scalar(_)),
        _ => matches!(class, Class::Scalar(_)),
    }
}

fn constant(sql: &str, ty: Type) -> Option<String> {
    match ty {
        _ if sql.starts_with("NULL::") => None,
        Type::INT2 | Type::INT4 => Some(sql.parse::<i32>().ok()?.to_string()),
        Type::FLOAT4 | Type::FLOAT8 => Some(sql.parse::<f64>().ok()?.to_string()),
        Type::BOOL => Some(sql.parse::<bool>().ok()?.to_string()),
        Type::TEXT => Some(format!(
            "\"{}\"",
            sql.strip_suffix("::text")?.trim_matches('\'')
        )),
        _ => None,
    }
}
