//! The type of a table's rows: its columns, relationships and computed fields.

use std::sync::Arc;

use super::Builder;
use crate::schema::names;
use crate::schema::reflect::{Class, End, Routine, Table};
use crate::schema::types::{Field, Source};

impl Builder<'_> {
    pub(super) fn define_row(&mut self, table: &Arc<Table>) {
        let mut fields = Vec::new();
        if !table.key.is_empty() {
            let id = Field::new("nodeId", self.fixed["ID"].required());
            fields.push(
                id.about("Globally Unique Record Identifier")
                    .given_by(Source::NodeId),
            );
        }
        let columns = table.readable_columns();
        let columns = columns.filter(|it| names::is_valid(&it.field_name));
        fields.extend(columns.filter_map(|column| {
            let ty = self.type_of(&column.class)?.required_if(column.is_required);
            Some(Field {
                description: column.description.clone(),
                source: Source::Column(column.clone()),
                ..Field::new(&column.field_name, ty)
            })
        }));
        fields.extend(self.relationships(table));
        if table.is_readable {
            let routines = self.reflection.routines.iter();
            let routines = routines.filter(|it| it.extends == Some(table.relation.oid));
            fields.extend(routines.filter_map(|it| {
                Some(
                    self.routine_field(it)?
                        .given_by(Source::Computed(it.clone())),
                )
            }));
        }
        let id = self.types_of(table).row;
        let row = &mut self.schema[id];
        (row.fields, row.description) = (fields, table.description.clone());
        row.row_of = Some(table.clone());
    }

    /// To the rows that it references, and then from those that reference it.
    fn relationships(&self, table: &Arc<Table>) -> Vec<Field> {
        let joins =
            |own: &End, other: &End| Arc::ptr_eq(&own.table, table) && other.table.is_served();
        let keys = self.reflection.foreign_keys.iter();
        let mut fields = Vec::new();
        for key in keys
            .clone()
            .filter(|it| joins(&it.referencing, &it.referenced))
        {
            let mut columns = key
                .referencing
                .columns
                .iter()
                .filter_map(|it| table.column(it));
            let is_required = !key.is_guarded && columns.any(|it| it.is_required);
            let mut field = self.relationship(&key.referencing, &key.referenced, true);
            field.ty = field.ty.required_if(is_required);
            fields.push(field);
        }
        for key in keys.filter(|it| joins(&it.referenced, &it.referencing)) {
            let is_one = key.referencing.is_unique();
            fields.push(self.relationship(&key.referenced, &key.referencing, is_one));
        }
        fields
    }

    fn relationship(&self, from: &End, to: &End, is_one: bool) -> Field {
        let (types, inflects) = (self.types_of(&to.table), to.table.settings.inflects);
        let of_table = names::of_field(&to.table.type_name, false);
        let mut field = if is_one {
            let stem = match &from.columns[..] {
                [only] => only.strip_suffix(if inflects { "_id" } else { "Id" }),
                _ => None,
            };
            let name = stem.map_or(of_table, |stem| names::of_field(stem, inflects));
            Field::new(name, types.row.nullable())
        } else {
            Field::new(of_table + "Collection", types.connection.nullable())
                .taking(self.page_arguments(types))
        };
        field.name = to.field_name.clone().unwrap_or(field.name);
        let link = to.columns.iter().cloned().zip(from.columns.iter().cloned());
        field.given_by(Source::Rows(link.collect()))
    }

    /// A field with a function's name and result, if GraphQL has a type for that.
    pub(super) fn routine_field(&self, routine: &Routine) -> Option<Field> {
        let (ty, args) = match (&routine.class, routine.returns_set) {
            (class, false) => (self.type_of(class)?, Vec::new()),
            (Class::Row(oid), true) => {
                let types = *self.tables.get(oid)?;
                (types.connection.nullable(), self.page_arguments(types))
            }
            (_, true) => return None,
        };
        Some(Field {
            description: routine.description.clone(),
            ..Field::new(&routine.field_name, ty).taking(args)
        })
    }
}
