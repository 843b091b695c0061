//! Builds syntax trees. A request's names become identifiers in them and its values parameters,
//! so no part of it is ever read as SQL.

pub mod call;
mod embed;
mod expression;
pub mod read;
pub mod resource;
pub mod source;
mod sql;
pub mod write;

use emulator_syntax::ast::{Cte, Query, Statement, With};

/// What a write's or a call's rows are named while they are read.
const SOURCE: &str = "pgrst_source";

pub fn statement(query: Query) -> Statement {
    Statement::Query(Box::new(query))
}

/// Runs `source` once, for `reader` to read.
pub fn with_source(source: Statement, reader: Query) -> Query {
    let cte = Cte {
        search: None,
        cycle: None,
        name: SOURCE.into(),
        columns: Vec::new(),
        materialized: Some(true),
        statement: source,
        position: 0,
    };
    Query {
        with: Some(With {
            recursive: false,
            ctes: vec![cte],
        }),
        ..reader
    }
}
