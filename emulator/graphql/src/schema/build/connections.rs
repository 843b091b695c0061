//! The types of a page of rows, and of the arguments that choose it.

use std::sync::Arc;

use super::{Builder, TableTypes};
use crate::schema::names;
use crate::schema::reflect::{Class, Table};
use crate::schema::types::{Field, Input, Kind, TypeId};

impl Builder<'_> {
    pub(super) fn define_connection(&mut self, table: &Arc<Table>) {
        let types = self.types_of(table);
        let edge = self.declare(table, Kind::Object, "Edge");
        self.schema[edge].fields = vec![
            Field::new("cursor", self.fixed["String"].required()),
            Field::new("node", types.row.required()),
        ];
        let mut fields = vec![
            Field::new("edges", edge.list().required()),
            Field::new("pageInfo", self.fixed["PageInfo"].required()),
        ];
        if table.has_total_count {
            let count = Field::new("totalCount", self.fixed["Int"].required());
            fields.push(count.about("The total number of records matching the `filter` criteria"));
        }
        if table.has_aggregate {
            fields.push(self.aggregate_field(table));
        }
        self.schema[types.connection].fields = fields;
        self.schema[types.connection].connection_of = Some(table.clone());
        self.schema[types.filter].inputs = self.filter_inputs(table, types.filter);
        self.schema[types.order].inputs = self.order_inputs(table);
    }

    pub(super) fn page_arguments(&self, types: TableTypes) -> Vec<Input> {
        let fixed = |name, ty: &str| Input::new(name, self.fixed[ty].nullable());
        vec![
            fixed("first", "Int").about("Query the first `n` records in the collection"),
            fixed("last", "Int").about("Query the last `n` records in the collection"),
            fixed("before", "Cursor")
                .about("Query values in the collection before the provided cursor"),
            fixed("after", "Cursor")
                .about("Query values in the collection after the provided cursor"),
            fixed("offset", "Int").about(
                "Skip n values from the after cursor. Alternative to cursor pagination. \
                 Backward pagination not supported.",
            ),
            Input::new("filter", types.filter.nullable())
                .about("Filters to apply to the results set when querying from the collection"),
            Input::new("orderBy", types.order.list())
                .about("Sort order to apply to the collection"),
        ]
    }

    fn filter_inputs(&self, table: &Table, own: TypeId) -> Vec<Input> {
        let columns = table.readable_columns();
        let mut inputs: Vec<_> = (columns.filter(|it| names::is_valid(&it.field_name)))
            .filter_map(|it| Some(Input::for_column(it, self.filter_of(&it.class)?.nullable())))
            .collect();
        if !table.key.is_empty() {
            inputs.push(Input::new("nodeId", self.fixed["IDFilter"].nullable()));
        }
        let connectives = [
            Input::new("and", own.list()).about(
                "Returns true only if all its inner filters are true, otherwise returns false",
            ),
            Input::new("or", own.list()).about(
                "Returns true if at least one of its inner filters is true, otherwise returns false",
            ),
            Input::new("not", own.nullable()).about("Negates a filter"),
        ];
        for connective in connectives {
            // A column keeps its name.
            if inputs.iter().all(|it| it.name != connective.name) {
                inputs.push(connective);
            }
        }
        inputs
    }

    fn filter_of(&self, class: &Class) -> Option<TypeId> {
        let name = match class {
            Class::Scalar(name) => format!("{name}Filter"),
            Class::List(element) => match **element {
                Class::Scalar(name) => format!("{name}ListFilter"),
                _ => return None,
            },
            Class::Enum(ty) => match self.enums.get(ty) {
                Some((_, filter)) => return Some(*filter),
                None => "OpaqueFilter".into(),
            },
            Class::Row(_) | Class::Unsupported => return None,
        };
        self.fixed.get(&name).copied()
    }

    fn order_inputs(&self, table: &Table) -> Vec<Input> {
        let direction = self.fixed["OrderByDirection"];
        let columns = table.readable_columns().filter(|column| {
            let is_unordered = matches!(
                column.class,
                Class::Scalar("JSON") | Class::List(_) | Class::Unsupported
            );
            !is_unordered && names::is_valid(&column.field_name)
        });
        columns
            .map(|it| Input::for_column(it, direction.nullable()))
            .collect()
    }
}
