//! Inserts, updates and deletes. Each is a `WITH` query, whose rows the response is made of.

use emulator_syntax::ast::{
    Alias, Assignment, ColumnTarget, Cte, Delete, Expr, ExprKind, Insert, QualifiedName, Query,
    QueryBody, SelectItem, Statement, TableRef, Update, With,
};
use emulator_syntax::build as sql;

use super::{Builder, arguments, json, readable_names};
use crate::failure::{Failure, Result, empty_list, refuse};
use crate::request::Selected;
use crate::schema::{Column, Field, Table};

/// The name of the written table, and then of its written rows.
const WRITTEN: &str = "written";

impl<'s, 'd, 'q> Builder<'s, 'd, 'q> {
    pub(super) fn insert(
        &mut self,
        table: &Table,
        field: &'s Field,
        selected: &Selected<'d, 'q>,
    ) -> Result<Query> {
        arguments::refuse_unknown(field, selected)?;
        let objects = self.argument(field, selected, "objects")?;
        let objects = objects.items();
        if objects.is_empty() {
            refuse!("At least one record must be provided to objects");
        }
        let response = self.response("insert", field, selected)?;
        let inputs = field
            .args
            .iter()
            .flat_map(|it| &self.schema.named(&it.ty).inputs);
        let named = || objects.iter().flat_map(|it| it.members());
        let columns: Vec<_> = (inputs.filter(|it| named().any(|(own, _)| own.name == it.name)))
            .filter_map(|it| it.column())
            .collect();
        if columns.is_empty() {
            return Err(empty_list());
        }
        let mut rows = Vec::new();
        for object in objects {
            let members = object.members();
            self.request
                .budget
                .count_values(columns.len().saturating_sub(members.len()))?;
            let row = columns.iter().map(|column| {
                match members
                    .iter()
                    .find(|(input, _)| input.name == column.field_name)
                {
                    Some((_, value)) if !value.is_absent() => self.parameter(value, &column.cast),
                    _ => Ok(ExprKind::Default.into()),
                }
            });
            rows.push(row.collect::<Result<_>>()?);
        }
        let insert = Insert {
            with: None,
            table: target(table),
            columns: columns.into_iter().map(column_target).collect(),
            overriding: None,
            source: Some(Query {
                body: QueryBody::Values(rows),
                ..Query::default()
            }),
            on_conflict: None,
            returning: returning(table),
        };
        Ok(after(Statement::Insert(insert.into()), response))
    }

    pub(super) fn update(
        &mut self,
        table: &Table,
        field: &'s Field,
        selected: &Selected<'d, 'q>,
    ) -> Result<Query> {
        arguments::refuse_unknown(field, selected)?;
        let mut assignments = Vec::new();
        for (input, value) in self.argument(field, selected, "set")?.members() {
            if let Some(column) = input.column().filter(|_| !value.is_absent()) {
                assignments.push(Assignment::Single {
                    target: column_target(column),
                    value: self.parameter(value, &column.cast)?,
                });
            }
        }
        if assignments.is_empty() {
            refuse!("At least one mapping must be provided to set argument");
        }
        let update = Update {
            with: None,
            table: target(table),
            assignments,
            from: Vec::new(),
            filter: Some(self.condition(table, field, selected)?),
            returning: returning(table),
        };
        let response = self.bounded_response("update", field, selected)?;
        Ok(after(Statement::Update(update.into()), response))
    }

    pub(super) fn delete(
        &mut self,
        table: &Table,
        field: &'s Field,
        selected: &Selected<'d, 'q>,
    ) -> Result<Query> {
        arguments::refuse_unknown(field, selected)?;
        let delete = Delete {
            with: None,
            table: target(table),
            using: Vec::new(),
            filter: Some(self.condition(table, field, selected)?),
            returning: returning(table),
        };
        let response = self.bounded_response("delete", field, selected)?;
        Ok(after(Statement::Delete(delete.into()), response))
    }

    /// With no filter it is `true`, since the API roles may not write with no WHERE.
    fn condition(
        &mut self,
        table: &Table,
        field: &'s Field,
        selected: &Selected<'d, 'q>,
    ) -> Result<Expr> {
        let conditions = self.filter(&self.argument(field, selected, "filter")?, table, WRITTEN)?;
        Ok(sql::all(conditions).unwrap_or_else(|| json::boolean(true)))
    }

    fn response(
        &mut self,
        verb: &str,
        field: &'s Field,
        parent: &Selected<'d, 'q>,
    ) -> Result<Expr> {
        let ty = self.schema.named(&field.ty);
        let members = self.members(parent, ty, |this, selected| match ty.field(selected.name) {
            Some(field) if selected.name == "records" => {
                let record = this.listed_row(field, selected, WRITTEN)?;
                Ok(json::array(record, Vec::new(), None))
            }
            Some(_) => Ok(sql::count_rows()),
            None => refuse!("unknown field in {verb}"),
        })?;
        Ok(json::object(members))
    }

    /// It fails past `atMost`. That is within the statement, so before foreign keys are checked.
    fn bounded_response(
        &mut self,
        verb: &str,
        field: &'s Field,
        selected: &Selected<'d, 'q>,
    ) -> Result<Expr> {
        // pg_graphql takes whatever is no integer for the default.
        let at_most = match self.argument(field, selected, "atMost") {
            Err(Failure::Refused(_)) => None,
            checked => checked?.integer(),
        };
        let is_too_many = sql::binary(sql::count_rows(), ">", json::integer(at_most.unwrap_or(1)));
        let message = sql::text(&format!("{verb} impacts too many records"));
        let failure = sql::call(QualifiedName::new("graphql", "exception"), [message]);
        Ok(Expr::from(ExprKind::Case {
            operand: None,
            branches: vec![(is_too_many, sql::cast(failure, json::builtin_type("jsonb")))],
            otherwise: Some(self.response(verb, field, selected)?.into()),
        }))
    }
}

fn target(table: &Table) -> TableRef {
    let alias = Alias {
        name: WRITTEN.into(),
        columns: Vec::new(),
    };
    TableRef {
        name: table.name(),
        only: false,
        alias: Some(alias),
    }
}

fn column_target(column: &Column) -> ColumnTarget {
    ColumnTarget {
        name: column.name.clone(),
        path: Vec::new(),
        position: 0,
    }
}

/// All that the role may read, asked for or not. So a written row must pass the SELECT policies.
fn returning(table: &Table) -> Vec<SelectItem> {
    sql::columns(WRITTEN, Some(&readable_names(table)))
}

fn after(write: Statement, response: Expr) -> Query {
    let rows = sql::table(QualifiedName::bare(WRITTEN), WRITTEN);
    let written = Cte {
        name: WRITTEN.into(),
        columns: Vec::new(),
        materialized: None,
        statement: write,
        search: None,
        cycle: None,
        position: 0,
    };
    Query {
        with: Some(With {
            recursive: false,
            ctes: vec![written],
        }),
        ..json::summary(response, rows, None)
    }
}
