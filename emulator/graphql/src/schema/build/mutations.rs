//! The fields that insert, update and delete a table's rows.

use std::sync::Arc;

use super::Builder;
use crate::schema::reflect::{Column, Table};
use crate::schema::types::{Field, Input, Kind, Source, TypeId};

impl Builder<'_> {
    /// Those that the role has a privilege for.
    pub(super) fn write_fields(&mut self, table: &Arc<Table>) -> Vec<Field> {
        let (name, mut fields) = (&table.type_name, Vec::new());
        if let Some(row) = self.input(table, "InsertInput", |it| it.is_insertable) {
            let response = self.response(table, "InsertResponse").nullable();
            fields.push(
                Field::new(format!("insertInto{name}Collection"), response)
                    .about(format!(
                        "Adds one or more `{name}` records to the collection"
                    ))
                    .taking(vec![Input::new("objects", row.list().required())])
                    .given_by(Source::Insert(table.clone())),
            );
        }
        if let Some(row) = self.input(table, "UpdateInput", |it| it.is_updatable) {
            let response = self.response(table, "UpdateResponse").required();
            let set = Input::new("set", row.required())
                .about("Fields that are set will be updated for all records matching the `filter`");
            let [filter, at_most] = self.bounds(table);
            fields.push(
                Field::new(format!("update{name}Collection"), response)
                    .about(format!(
                        "Updates zero or more records in the `{name}` collection"
                    ))
                    .taking(vec![set, filter, at_most])
                    .given_by(Source::Update(table.clone())),
            );
        }
        if table.is_deletable {
            let response = self.response(table, "DeleteResponse").required();
            fields.push(
                Field::new(format!("deleteFrom{name}Collection"), response)
                    .about(format!(
                        "Deletes zero or more records from the `{name}` collection"
                    ))
                    .taking(self.bounds(table).into())
                    .given_by(Source::Delete(table.clone())),
            );
        }
        fields
    }

    /// The type of the values to write. None is required, as a default or a trigger may fill it.
    fn input(
        &mut self,
        table: &Arc<Table>,
        suffix: &str,
        may_write: fn(&Column) -> bool,
    ) -> Option<TypeId> {
        let mut columns = table.columns.iter().filter(|it| may_write(it)).peekable();
        columns.peek()?;
        let inputs = (columns.filter(|it| !it.is_automatic))
            .filter_map(|it| Some(Input::for_column(it, self.type_of(&it.class)?)))
            .collect();
        let id = self.declare(table, Kind::InputObject, suffix);
        self.schema[id].inputs = inputs;
        Some(id)
    }

    fn response(&mut self, table: &Arc<Table>, suffix: &str) -> TypeId {
        let id = self.declare(table, Kind::Object, suffix);
        self.schema[id].fields = vec![
            Field::new("affectedCount", self.fixed["Int"].required())
                .about("Count of the records impacted by the mutation"),
            Field::new("records", self.types_of(table).row.list().required())
                .about("Array of records impacted by the mutation"),
        ];
        id
    }

    fn bounds(&self, table: &Table) -> [Input; 2] {
        let filter = Input::new("filter", self.types_of(table).filter.nullable())
            .about("Restricts the mutation's impact to records matching the criteria");
        let mut at_most = Input::new("atMost", self.fixed["Int"].required())
            .about("The maximum number of records in the collection permitted to be affected");
        at_most.default = Some("1".into());
        [filter, at_most]
    }
}
