//! The body of `graphql.resolve`: GraphQL as pg_graphql 1.6 gives it.
//!
//! For `{ unitCollection(filter: {floor: {eq: 2}}) { edges { node { name } } } }`:
//!
//! 1. `request` parses the document, picks its operation, and expands fragments and variables.
//! 2. `schema` gives the types that the catalog implies for the caller's role and search path.
//! 3. `query` checks each root field against those types, and makes it the syntax tree of one
//!    statement that gives JSON. `2` is a parameter there, so no part of a request is read as SQL.
//! 4. `operation` runs the statements in the caller's transaction. Grants and row security are the
//!    engine's work. `introspection` answers `__schema` and `__type` with no statement.
//!
//! Messages and descriptions are pg_graphql's to the letter, since users' tests compare them.

mod failure;
mod introspection;
mod operation;
mod query;
mod request;
mod schema;

use emulator_engine::{Native, Session};
use emulator_types::{Error, Jsonb, Value};

use crate::failure::{Failure, Result, raised};
use crate::operation::Answer;
use crate::request::Request;
use crate::schema::Schema;

/// What the extension's script declares as `graphql._internal_resolve`.
pub const RESOLVE: Native = Native {
    symbol: "graphql_resolve",
    body: resolve,
};

fn resolve(session: &mut Session, args: &[Value]) -> Result<Value, Error> {
    let answer = match answer(session, args) {
        Ok(answer) => answer,
        Err(Failure::Refused(message)) => Answer {
            data: None,
            errors: vec![message],
        },
        Err(Failure::Raised(error)) => return Err(error),
    };
    Ok(answer.into_json().into())
}

fn answer(session: &mut Session, args: &[Value]) -> Result<Answer> {
    let [Value::Text(text), variables, operation_name, ..] = args else {
        return Err(raised("argument 0 must not be null"));
    };
    let document = request::parse(text)?;
    let schema = Schema::current(session)?;
    let variables = (variables.as_jsonb().cloned()).unwrap_or_else(|| Jsonb::object(Vec::new()));
    let request = Request::new(&document, variables, operation_name.as_text())?;
    operation::run(session, &schema, &request)
}
