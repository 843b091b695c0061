//! The types that do not depend on the database: those of `fixed.graphql`, and the scalars' filters.

use graphql_parser::schema::{self as sdl, Definition, TypeDefinition};

use super::types::{Directive, EnumValue, Field, Input, Kind, Schema, TypeId, TypeRef};

const ORDERED: &str = "eq gt gte in is lt lte neq";

/// Each scalar that has a filter, with its operators and whether lists of it have one too.
const FILTERED: [(&str, &str, bool); 12] = [
    ("BigFloat", ORDERED, true),
    ("BigInt", ORDERED, true),
    ("Boolean", "eq is", true),
    ("Date", ORDERED, true),
    ("Datetime", ORDERED, true),
    ("Float", ORDERED, true),
    ("ID", "eq", false),
    ("Int", ORDERED, true),
    ("Opaque", "eq is", false),
    (
        "String",
        "eq gt gte ilike in iregex is like lt lte neq regex startsWith",
        true,
    ),
    ("Time", ORDERED, true),
    ("UUID", "eq in is neq", true),
];

pub fn schema() -> Schema {
    let document = graphql_parser::parse_schema::<&str>(include_str!("fixed.graphql"));
    let definitions = document.expect("fixed.graphql parses").definitions;
    let mut schema = Schema::default();
    // A type may be used above its definition, so all are declared first.
    for definition in &definitions {
        if let Definition::TypeDefinition(ty) = definition {
            declare(&mut schema, ty);
        }
    }
    for definition in &definitions {
        define(&mut schema, definition);
    }
    for (name, operators, has_lists) in FILTERED {
        let (scalar, is) = (schema.listed[name], schema.listed["FilterIs"]);
        let filter = add_filter(&mut schema, name, scalar.nullable(), operators, is);
        schema.list(filter);
        if has_lists {
            let operators = "containedBy contains eq is overlaps";
            let name = format!("{name}List");
            let filter = add_filter(&mut schema, &name, scalar.list(), operators, is);
            schema.list(filter);
        }
    }
    schema.node = schema.listed["Node"];
    schema
}

/// Adds the input type that compares a column with values of type `operand`. `is` is `FilterIs`.
pub fn add_filter(
    schema: &mut Schema,
    name: &str,
    operand: TypeRef,
    operators: &str,
    is: TypeId,
) -> TypeId {
    let input = |operator| {
        let ty = match operator {
            "is" => is.nullable(),
            "in" => TypeRef::List(operand.clone().required().into()),
            _ => operand.clone(),
        };
        Input::new(operator, ty)
    };
    let id = schema.declare(Kind::InputObject, format!("{name}Filter"));
    schema[id].inputs = operators.split(' ').map(input).collect();
    schema[id].description = Some(format!(
        "Boolean expression comparing fields on type \"{name}\""
    ));
    id
}

fn declare<'a>(schema: &mut Schema, ty: &TypeDefinition<'a, &'a str>) {
    let (kind, name, description) = match ty {
        TypeDefinition::Scalar(it) => (Kind::Scalar, it.name, &it.description),
        TypeDefinition::Object(it) => (Kind::Object, it.name, &it.description),
        TypeDefinition::Interface(it) => (Kind::Interface, it.name, &it.description),
        TypeDefinition::Enum(it) => (Kind::Enum, it.name, &it.description),
        TypeDefinition::Union(_) | TypeDefinition::InputObject(_) => return,
    };
    let id = schema.declare(kind, name);
    schema[id].description = description.clone();
    schema.list(id);
}

fn define<'a>(schema: &mut Schema, definition: &Definition<'a, &'a str>) {
    match definition {
        Definition::TypeDefinition(
            TypeDefinition::Object(sdl::ObjectType { name, fields, .. })
            | TypeDefinition::Interface(sdl::InterfaceType { name, fields, .. }),
        ) => {
            let fields = fields.iter().map(|it| Field {
                description: it.description.clone(),
                args: inputs(schema, &it.arguments),
                ..Field::new(it.name, reference(schema, &it.field_type))
            });
            let id = schema.listed[*name];
            schema[id].fields = fields.collect();
        }
        Definition::TypeDefinition(TypeDefinition::Enum(ty)) => {
            let values = ty.values.iter().map(|it| EnumValue {
                name: it.name.into(),
                description: it.description.clone(),
                label: it.name.into(),
            });
            let id = schema.listed[ty.name];
            schema[id].values = values.collect();
        }
        Definition::DirectiveDefinition(it) => schema.directives.push(Directive {
            name: it.name.into(),
            description: it.description.clone(),
            args: inputs(schema, &it.arguments),
            locations: it.locations.iter().map(|it| it.as_str()).collect(),
        }),
        _ => {}
    }
}

fn inputs<'a>(schema: &Schema, written: &[sdl::InputValue<'a, &'a str>]) -> Vec<Input> {
    let inputs = written.iter().map(|it| Input {
        description: it.description.clone(),
        default: it.default_value.as_ref().map(ToString::to_string),
        ..Input::new(it.name, reference(schema, &it.value_type))
    });
    inputs.collect()
}

fn reference<'a>(schema: &Schema, written: &sdl::Type<'a, &'a str>) -> TypeRef {
    match written {
        sdl::Type::NamedType(name) => schema.listed[*name].nullable(),
        sdl::Type::ListType(inner) => TypeRef::List(reference(schema, inner).into()),
        sdl::Type::NonNullType(inner) => reference(schema, inner).required(),
    }
}
