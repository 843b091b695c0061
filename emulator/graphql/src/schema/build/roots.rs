//! The types `Query` and `Mutation`.

use std::sync::Arc;

use emulator_types::Type;

use super::Builder;
use crate::schema::names;
use crate::schema::reflect::{Class, Routine, Table};
use crate::schema::types::{Field, Input, Kind, Link, Source, Target, TypeId};

/// The types of key for which there is a `...ByPk`. pg_graphql misses `varchar` and `char(n)`.
const KEY_TYPES: [Type; 6] = [
    Type::INT2,
    Type::INT4,
    Type::INT8,
    Type::TEXT,
    Type::CITEXT,
    Type::UUID,
];

impl<'a> Builder<'a> {
    pub(super) fn add_query(&mut self) {
        let id = Input::new("nodeId", self.fixed["ID"].required()).about("The record's `ID`");
        let mut fields = vec![
            Field::new("node", self.schema.node.nullable())
                .about("Retrieve a record by its `ID`")
                .taking(vec![id])
                .given_by(Source::ByNodeId),
        ];
        for table in self.served_tables() {
            fields.push(self.collection(table));
            fields.extend(self.by_key(table));
        }
        self.add_calls(&mut fields, false);
        if self.reflection.is_introspectable {
            let name = Input::new("name", self.fixed["String"].nullable());
            let meta = [
                Field::new("__type", self.fixed["__Type"].nullable()).taking(vec![name]),
                Field::new("__schema", self.fixed["__Schema"].required()),
            ];
            fields.extend(meta.map(|it| it.given_by(Source::Introspection)));
        }
        self.schema.query = self.root("Query", "The root type for querying data", fields);
    }

    pub(super) fn add_mutation(&mut self) {
        let tables = self.served_tables();
        let mut fields = tables.flat_map(|it| self.write_fields(it)).collect();
        self.add_calls(&mut fields, true);
        let about = "The root type for creating and mutating data";
        self.schema.mutation = self.root("Mutation", about, fields);
    }

    fn served_tables(&self) -> impl Iterator<Item = &'a Arc<Table>> + use<'a> {
        self.reflection.tables.values().filter(|it| it.is_served())
    }

    fn root(&mut self, name: &str, description: &str, mut fields: Vec<Field>) -> TypeId {
        let id = self.schema.declare(Kind::Object, name);
        if !fields.is_empty() {
            self.schema.list(id);
        }
        fields.sort_by(|a, b| a.name.cmp(&b.name));
        self.schema[id].fields = fields;
        self.schema[id].description = Some(description.into());
        id
    }

    fn collection(&self, table: &Table) -> Field {
        let (name, types) = (&table.type_name, self.types_of(table));
        Field::new(
            names::of_field(name, false) + "Collection",
            types.connection.required(),
        )
        .about(format!("A pagable collection of type `{name}`"))
        .taking(self.page_arguments(types))
        .given_by(Source::Rows(Link::new()))
    }

    fn by_key(&self, table: &Arc<Table>) -> Option<Field> {
        let args = table.key.iter().map(|column| {
            let ty = self
                .type_of(&column.class)
                .filter(|_| KEY_TYPES.contains(&column.ty))?;
            let input = Input::for_column(column, ty.required());
            Some(input.about(format!("The record's `{}` value", column.name)))
        });
        let (name, row) = (&table.type_name, self.types_of(table).row);
        let field = Field::new(names::of_field(name, false) + "ByPk", row.nullable())
            .about(format!(
                "Retrieve a record of type `{name}` by its primary key"
            ))
            .taking(args.collect::<Option<_>>()?);
        Some(field.given_by(Source::ByKey(table.clone())))
    }

    /// A table's field wins over a function's of the same name.
    fn add_calls(&self, fields: &mut Vec<Field>, volatile: bool) {
        let is_free = |name: &str| fields.iter().all(|it| it.name != name);
        let calls: Vec<_> = (self.reflection.routines.iter())
            .filter(|it| it.is_volatile == volatile && is_free(&it.field_name))
            .filter_map(|it| self.call(it))
            .collect();
        fields.extend(calls);
    }

    fn call(&self, routine: &Arc<Routine>) -> Option<Field> {
        if let Class::Row(oid) = routine.class
            && !self.reflection.tables.get(&oid)?.is_served()
        {
            return None;
        }
        let mut field = self.routine_field(routine)?;
        let mut args = Vec::new();
        for parameter in routine.parameters.as_ref()? {
            if field
                .args
                .iter()
                .any(|it| it.name == parameter.argument_name)
            {
                return None;
            }
            let ty = self
                .type_of(&parameter.class)?
                .required_if(!parameter.is_optional);
            args.push(Input {
                default: parameter.default.clone(),
                target: Target::Parameter(parameter.name.clone(), parameter.cast.clone()),
                ..Input::new(&parameter.argument_name, ty)
            });
        }
        field.args.splice(..0, args);
        Some(field.given_by(Source::Call(routine.clone())))
    }
}
