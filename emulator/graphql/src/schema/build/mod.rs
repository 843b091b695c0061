//! Makes the types of what was reflected.

mod aggregates;
mod connections;
mod mutations;
mod roots;
mod rows;

use std::collections::BTreeMap;
use std::sync::Arc;

use emulator_engine::catalog::Oid;
use emulator_types::Type;

use super::fixed;
use super::reflect::{Class, Enum, Reflection, Table};
use super::types::{EnumValue, Kind, Schema, TypeId, TypeRef};

struct Builder<'a> {
    reflection: &'a Reflection,
    schema: Schema,
    /// The fixed types, whose names a table may take over in the schema.
    fixed: BTreeMap<String, TypeId>,
    /// Each enum's type and its filter.
    enums: BTreeMap<Type, (TypeId, TypeId)>,
    tables: BTreeMap<Oid, TableTypes>,
}

/// Those of a table's types that other tables and functions refer to.
#[derive(Clone, Copy)]
struct TableTypes {
    row: TypeId,
    connection: TypeId,
    filter: TypeId,
    order: TypeId,
}

pub fn schema(reflection: &Reflection) -> Schema {
    let schema = fixed::schema();
    let mut builder = Builder {
        reflection,
        fixed: schema.listed.clone(),
        schema,
        enums: BTreeMap::new(),
        tables: BTreeMap::new(),
    };
    for enumeration in &reflection.enums {
        builder.add_enum(enumeration);
    }
    for (oid, table) in &reflection.tables {
        let types = TableTypes {
            row: builder.declare(table, Kind::Object, ""),
            connection: builder.declare(table, Kind::Object, "Connection"),
            filter: builder.declare(table, Kind::InputObject, "Filter"),
            order: builder.declare(table, Kind::InputObject, "OrderBy"),
        };
        builder.tables.insert(*oid, types);
    }
    for table in reflection.tables.values() {
        builder.define_row(table);
        builder.define_connection(table);
    }
    builder.add_query();
    builder.add_mutation();
    builder.schema
}

impl Builder<'_> {
    /// A type whose name is the table's and a suffix.
    fn declare(&mut self, table: &Arc<Table>, kind: Kind, suffix: &str) -> TypeId {
        let id = self
            .schema
            .declare(kind, format!("{}{suffix}", table.type_name));
        self.schema[id].is_hidden = !table.settings.is_introspectable;
        if table.is_served() {
            self.schema.list(id);
        }
        id
    }

    fn types_of(&self, table: &Table) -> TableTypes {
        self.tables[&table.relation.oid]
    }

    fn add_enum(&mut self, enumeration: &Enum) {
        let (schema, name) = (&mut self.schema, &enumeration.type_name);
        let values = enumeration.labels.iter().map(|(label, name)| EnumValue {
            name: name.clone(),
            description: None,
            label: label.clone(),
        });
        let id = schema.declare(Kind::Enum, name);
        schema[id].values = values.collect();
        schema[id].is_hidden = !enumeration.settings.is_introspectable;
        let is = self.fixed["FilterIs"];
        let filter = fixed::add_filter(schema, name, id.nullable(), "eq in is neq", is);
        if enumeration.is_usable {
            schema.list(id);
            schema.list(filter);
        }
        self.enums.insert(enumeration.ty, (id, filter));
    }

    /// The nullable type of a value, if GraphQL has one.
    fn type_of(&self, class: &Class) -> Option<TypeRef> {
        Some(match class {
            Class::Scalar(name) => self.fixed[*name].nullable(),
            Class::Enum(ty) => (self.enums.get(ty))
                .map_or(self.fixed["Opaque"], |(id, _)| *id)
                .nullable(),
            Class::Row(oid) => self.tables.get(oid)?.row.nullable(),
            Class::List(element) => TypeRef::List(self.type_of(element)?.into()),
            Class::Unsupported => return None,
        })
    }
}
