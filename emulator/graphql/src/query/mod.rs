//! Makes a root field the syntax tree of one statement, which gives its value as `jsonb`.
//!
//! Names in the tree come from the catalog, and the request's values are parameters. A response
//! key is a constant node.

mod arguments;
mod call;
mod connection;
mod filter;
mod json;
mod page;
mod row;
mod write;

use emulator_engine::{Outcome, Parameters, Prepared, Session};
use emulator_syntax::ast::{self, Expr, ExprKind, Query, TypeName};
use emulator_syntax::build as sql;
use emulator_types::{Array, Type, Value};

use self::page::Origin;
use crate::failure::{Result, absent_value, refuse};
use crate::request::{Given, Request, Selected};
use crate::schema::{Field, Schema, Source, Table};

pub struct Builder<'s, 'd, 'q> {
    schema: &'s Schema,
    request: &'s Request<'d, 'q>,
    values: Vec<Value>,
    types: Vec<Type>,
    aliases: usize,
}

pub struct Statement {
    prepared: Prepared,
    values: Vec<Value>,
    types: Vec<Type>,
}

impl Statement {
    pub fn run(&self, session: &mut Session) -> Result<Outcome> {
        let parameters = Parameters {
            values: &self.values,
            types: &self.types,
            variables: None,
        };
        Ok(session.run_with(&self.prepared, parameters)?)
    }
}

impl<'s, 'd, 'q> Builder<'s, 'd, 'q> {
    pub fn new(schema: &'s Schema, request: &'s Request<'d, 'q>) -> Self {
        Self {
            schema,
            request,
            values: Vec::new(),
            types: Vec::new(),
            aliases: 0,
        }
    }

    pub fn statement(mut self, field: &'s Field, selected: &Selected<'d, 'q>) -> Result<Statement> {
        let query = match &field.source {
            Source::Insert(table) => self.insert(table, field, selected)?,
            Source::Update(table) => self.update(table, field, selected)?,
            Source::Delete(table) => self.delete(table, field, selected)?,
            Source::ByNodeId => self.by_node_id(field, selected)?,
            Source::ByKey(table) => self.by_key(table, field, selected)?,
            Source::Call(routine) => self.call(routine, field, selected)?,
            _ => value_query(self.related(field, selected, Origin::Table(Vec::new()))?),
        };
        Ok(Statement {
            prepared: Prepared::new(ast::Statement::Query(query.into())),
            values: self.values,
            types: self.types,
        })
    }

    /// A name for a table that no other in the statement has.
    fn alias(&mut self) -> String {
        self.aliases += 1;
        format!("t{}", self.aliases)
    }

    /// A value goes in as text or an array of text, and is cast.
    fn parameter<K>(&mut self, given: &Given<K>, cast: &TypeName) -> Result<Expr> {
        let text = |given: &Given<K>, place: &str| match given {
            Given::Null => Ok(Value::Null),
            Given::Scalar(_, text) => Ok(Value::Text(text.clone())),
            Given::List(_) => refuse!("Unexpected array in {place}"),
            Given::Object(_) => refuse!("Unexpected object in {place}"),
            Given::Absent => Err(absent_value()),
        };
        let (value, ty) = match given {
            Given::List(items) if cast.array => {
                let items = items.iter().map(|it| text(it, "input value array"));
                let array = Array::new(Type::TEXT, items.collect::<Result<_>>()?);
                (array.into(), Type::TEXT_ARRAY)
            }
            _ => (text(given, "input value")?, Type::TEXT),
        };
        self.values.push(value);
        self.types.push(ty);
        let parameter = ExprKind::Parameter(self.values.len() as u32);
        Ok(sql::cast(parameter.into(), cast.clone()))
    }
}

/// `SELECT value`
fn value_query(value: Expr) -> Query {
    sql::select(vec![sql::item(value)], Vec::new(), None)
}

fn readable_names(table: &Table) -> Vec<String> {
    table.readable_columns().map(|it| it.name.clone()).collect()
}
