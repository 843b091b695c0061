//! Names as Postgres prints them: quoted where needed, and qualified unless the path finds them.

use emulator_syntax::quote_identifier;
use emulator_types::{Type, format_type};

use super::{Catalog, Function, Oid, SearchPath, TypeKind};

impl Catalog {
    /// `schema.name`, whatever the search path.
    pub fn qualified(&self, schema: Oid, name: &str) -> String {
        let schema = match self.schema(schema) {
            Some(schema) if schema.is_temporary() => "pg_temp",
            _ => self.schema_name(schema),
        };
        format!("{}.{}", quote_identifier(schema), quote_identifier(name))
    }

    fn qualified_unless(&self, visible: bool, schema: Oid, name: &str) -> String {
        match visible {
            true => quote_identifier(name).into_owned(),
            false => self.qualified(schema, name),
        }
    }

    /// The schema and bare name of a relation or index.
    pub fn class_location(&self, oid: Oid) -> Option<(Oid, &str)> {
        match self.relation(oid) {
            Some(relation) => Some((relation.schema, &relation.name)),
            None => self
                .index(oid)
                .map(|(table, index)| (table.schema, index.name.as_str())),
        }
    }

    /// A relation or index, as `regclass` prints it.
    pub fn class_name(&self, path: &SearchPath, oid: Oid) -> Option<String> {
        let (schema, name) = self.class_location(oid)?;
        Some(self.qualified_unless(self.find_class(path, name) == Some(oid), schema, name))
    }

    /// The type with this name in a schema, built in or not.
    pub fn type_in(&self, schema: Oid, name: &str) -> Option<Type> {
        let built_in =
            Type::by_name(name).filter(|ty| self.builtin_schema(ty.extension()) == Some(schema));
        built_in.or_else(|| self.user_type_in(schema, name).map(|found| found.ty()))
    }

    /// The first type with this name along a search path.
    pub fn find_type(&self, path: &SearchPath, name: &str) -> Option<Type> {
        path.schemas
            .iter()
            .find_map(|schema| self.type_in(*schema, name))
    }

    /// The schema and bare name of any type.
    pub fn type_location(&self, ty: Type) -> Option<(Oid, &str)> {
        match ty.info() {
            Some(info) => Some((self.builtin_schema(ty.extension())?, info.name)),
            None => self
                .user_type(ty)
                .map(|found| (found.schema, found.name.as_str())),
        }
    }

    /// The element type of an array type, built in or not. A domain over one has none, as in `pg_type`.
    pub fn element_type(&self, ty: Type) -> Option<Type> {
        ty.element().or_else(|| match self.user_type(ty)?.kind {
            TypeKind::Array { element } => Some(element),
            _ => None,
        })
    }

    /// Any type, as `format_type` prints it.
    pub fn type_name(&self, path: &SearchPath, ty: Type, typmod: i32) -> String {
        let Some((schema, name)) = self.type_location(ty) else {
            return "???".into();
        };
        let visible = self.find_type(path, name) == Some(ty);
        if ty.info().is_some() {
            let name = if typmod < 0 {
                ty.to_string()
            } else {
                format_type(ty, typmod)
            };
            return match ty.extension() {
                Some(_) if !visible => {
                    format!("{}.{name}", quote_identifier(self.schema_name(schema)))
                }
                _ => name,
            };
        }
        match self.element_type(ty) {
            Some(element) => self.type_name(path, element, typmod) + "[]",
            None => self.qualified_unless(visible, schema, name),
        }
    }

    /// Whether a function is the one that its bare name and argument types find.
    pub fn is_function_visible(&self, path: &SearchPath, function: &Function) -> bool {
        let inputs = function.input_types();
        let mut overloads = path
            .function_schemas()
            .flat_map(|schema| self.functions_in(schema, &function.name));
        overloads
            .find(|other| other.input_types() == inputs)
            .is_some_and(|first| first.oid == function.oid)
    }

    /// A function without its arguments.
    pub fn function_name(&self, path: &SearchPath, function: &Function) -> String {
        self.qualified_unless(
            self.is_function_visible(path, function),
            function.schema,
            &function.name,
        )
    }

    /// A function as `regprocedure` prints it: `add(integer,integer)`.
    pub fn function_signature(&self, path: &SearchPath, function: &Function) -> String {
        let types: Vec<_> = function
            .inputs()
            .map(|input| self.type_name(path, input.ty, -1))
            .collect();
        format!(
            "{}({})",
            self.function_name(path, function),
            types.join(",")
        )
    }
}
