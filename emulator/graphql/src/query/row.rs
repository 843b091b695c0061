//! One row as an object, and the fields that lead to rows.

use emulator_syntax::ast::{Expr, ExprKind, FromItem, Query};
use emulator_syntax::build as sql;
use emulator_types::error;

use super::filter::is_null;
use super::json::{self, Members};
use super::page::Origin;
use super::{Builder, arguments, value_query};
use crate::failure::{Result, empty_list, raised, refuse};
use crate::request::Selected;
use crate::schema::{Column, Field, Kind, NamedType, Source, Table};

impl<'s, 'd, 'q> Builder<'s, 'd, 'q> {
    /// What is selected of a value of type `ty`. `value` makes each member but `__typename`.
    pub(super) fn members(
        &mut self,
        parent: &Selected<'d, 'q>,
        ty: &NamedType,
        mut value: impl FnMut(&mut Self, &Selected<'d, 'q>) -> Result<Expr>,
    ) -> Result<Members<'q>> {
        let fields = self.request.fields(parent, &ty.name)?;
        let members = fields.iter().map(|selected| match selected.is_typename() {
            true => Ok((selected.key, sql::text(&ty.name))),
            false => Ok((selected.key, value(self, selected)?)),
        });
        members.collect()
    }

    /// The root field `node`.
    pub(super) fn by_node_id(
        &mut self,
        field: &'s Field,
        selected: &Selected<'d, 'q>,
    ) -> Result<Query> {
        arguments::refuse_unknown(field, selected)?;
        let id = self.node_id(&self.argument(field, selected, "nodeId")?)?;
        let schema = self.schema;
        let Some((ty, table)) = schema.row_types().find(|(_, table)| id.is_of(table)) else {
            refuse!("Collection referenced by nodeId did not match any known collection");
        };
        let alias = self.alias();
        let members = self.row(&schema[ty], selected, &alias)?;
        if members.is_empty() {
            refuse!("Internal Error: Failed to execute transpiled query");
        }
        let conditions = self.has_node_id(&id, table, &alias)?;
        Ok(value_query(one_row(
            members,
            sql::table(table.name(), &alias),
            conditions,
        )))
    }

    /// A root field `...ByPk`. pg_graphql leaves its arguments to Postgres, and ignores others.
    pub(super) fn by_key(
        &mut self,
        table: &Table,
        field: &'s Field,
        selected: &Selected<'d, 'q>,
    ) -> Result<Query> {
        let alias = self.alias();
        let (mut conditions, mut missing) = (Vec::new(), Vec::new());
        for column in &table.key {
            if selected.argument_names().any(|it| it == column.field_name) {
                let value = self.request.argument(selected, &column.field_name)?;
                conditions.push(self.equals(column, &alias, &value)?);
            } else {
                missing.push(column.name.as_str());
            }
        }
        if !missing.is_empty() {
            refuse!("Missing primary key column(s): {}", missing.join(", "));
        }
        let ty = self.schema.named(&field.ty);
        let members = self.members(selected, ty, |this, inner| match ty.field(inner.name) {
            Some(field) => this.field(table, field, inner, &alias),
            None => refuse!("Unknown field {:?} on type {}", inner.name, ty.name),
        })?;
        // Here alone, pg_graphql makes a row with one call.
        if members.len() > json::MEMBERS_PER_CALL {
            let message = "cannot pass more than 100 arguments to a function";
            return Err(error!(TOO_MANY_ARGUMENTS, "{message}").into());
        }
        Ok(value_query(one_row(
            members,
            sql::table(table.name(), &alias),
            conditions,
        )))
    }

    /// An edge's `node`, or one of a mutation's `records`.
    pub(super) fn listed_row(
        &mut self,
        field: &'s Field,
        selected: &Selected<'d, 'q>,
        alias: &str,
    ) -> Result<Expr> {
        arguments::refuse_unknown(field, selected)?;
        let members = self.row(self.schema.named(&field.ty), selected, alias)?;
        match members.is_empty() {
            true => Err(empty_list()),
            false => Ok(json::object(members)),
        }
    }

    /// The value of a field whose type is a row or a connection.
    pub(super) fn related(
        &mut self,
        field: &'s Field,
        selected: &Selected<'d, 'q>,
        origin: Origin,
    ) -> Result<Expr> {
        let ty = self.schema.named(&field.ty);
        let table = match (&ty.connection_of, &ty.row_of) {
            (Some(table), _) => {
                let page = self.page(table, origin, field, selected)?;
                return self.connection(&page, ty, selected);
            }
            (None, Some(table)) => table,
            (None, None) => refuse!("unexpected field type on node {}", field.name),
        };
        arguments::refuse_unknown(field, selected)?;
        let (alias, is_call) = (self.alias(), matches!(origin, Origin::Call(_)));
        let members = self.row(ty, selected, &alias)?;
        if members.is_empty() && !matches!(field.source, Source::Call(_)) {
            return Err(raised("subquery must return only one column"));
        }
        let (from, mut conditions) = origin.read(table, &alias);
        if is_call {
            // A function that finds no row gives one of nulls.
            conditions.push(sql::not_if(true, is_null(sql::star(&alias), false)));
        }
        Ok(one_row(members, from, conditions))
    }

    fn row(
        &mut self,
        ty: &'s NamedType,
        parent: &Selected<'d, 'q>,
        alias: &str,
    ) -> Result<Members<'q>> {
        self.members(parent, ty, |this, selected| {
            match (&ty.row_of, ty.field(selected.name)) {
                (Some(table), Some(field)) => this.field(table, field, selected, alias),
                _ => refuse!("Unknown field '{}' on type '{}'", selected.name, ty.name),
            }
        })
    }

    fn field(
        &mut self,
        table: &Table,
        field: &'s Field,
        selected: &Selected<'d, 'q>,
        alias: &str,
    ) -> Result<Expr> {
        match &field.source {
            Source::Column(column) => Ok(column_value(column, alias)),
            Source::NodeId => {
                let names = [&table.schema, &table.relation.name].map(|it| sql::text(it));
                // pg_graphql does not quote these names, so it fails on a key such as "userId".
                let key = table.key.iter();
                let key = key.map(|it| sql::column(alias, &it.name.to_ascii_lowercase()));
                Ok(json::token(names.into_iter().chain(key)))
            }
            Source::Computed(_)
                if !field.ty.is_list() && self.schema.named(&field.ty).kind == Kind::Enum =>
            {
                refuse!("invalid return type from function")
            }
            Source::Computed(routine) => {
                let row = sql::cast(sql::star(alias), table.name());
                self.result_of(
                    routine,
                    sql::call(routine.name.clone(), [row]),
                    field,
                    selected,
                )
            }
            Source::Rows(link) => {
                let pairs = link
                    .iter()
                    .map(|(own, it)| (&**own, sql::column(alias, it)));
                self.related(field, selected, Origin::Table(pairs.collect()))
            }
            _ => refuse!("unexpected field type on node {}", field.name),
        }
    }
}

fn one_row(members: Members, from: FromItem, conditions: Vec<Expr>) -> Expr {
    let items = vec![sql::item(json::object(members))];
    json::scalar(sql::select(items, vec![from], sql::all(conditions)))
}

fn column_value(column: &Column, alias: &str) -> Expr {
    let value = sql::column(alias, &column.name);
    if column.mappings.is_empty() {
        return json::for_output(value, column.ty);
    }
    let branches = column.mappings.iter();
    let branches = branches.map(|(label, name)| (sql::text(label), sql::text(name)));
    Expr::from(ExprKind::Case {
        operand: Some(value.clone().into()),
        branches: branches.collect(),
        otherwise: Some(sql::cast(value, json::builtin_type("text")).into()),
    })
}
