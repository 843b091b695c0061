//! SQL and PL/pgSQL text to a syntax tree.
//!
//! `select a + 1 from t` goes through three stages:
//!
//! 1. `lexer` cuts the text into tokens, folding names and decoding strings.
//! 2. `parser` descends through them, with Postgres's keyword classes and operator precedence.
//! 3. The result is an [`ast::Statement`], or a [`SyntaxError`] with Postgres's wording and position.
//!
//! The grammar is PostgreSQL 17's. What is valid there but cannot run here becomes an `Unsupported`
//! node that names the feature, so it is never mistaken for the user's error. Nesting is bounded, so
//! later stages may recurse over any tree that they are given.

pub mod ast;
pub mod build;
mod error;
mod keywords;
mod lexer;
mod outline;
mod parser;
mod pieces;
mod quote;
mod room;
mod script;
mod terms;

pub use error::SyntaxError;
pub use lexer::{Lexer, TokenKind};
pub use outline::{Blank, Outline};
pub use pieces::{Piece, split_insert};
pub use quote::{is_list_of_names, quote_identifier, quote_literal};
pub use room::ask_for_room;
pub use script::{ScriptStatement, split_script};
pub use terms::and_terms;

use ast::{Expr, FunctionSignature, ParsedStatement, Query, TypeName};
use parser::Parser;

/// Parses statements separated by semicolons.
pub fn parse_statements(sql: &str) -> Result<Vec<ParsedStatement>, SyntaxError> {
    Parser::new(sql).whole(Parser::statements)
}

/// Parses one expression.
pub fn parse_expression(sql: &str) -> Result<Expr, SyntaxError> {
    Parser::new(sql).whole(Parser::expr)
}

/// Parses one query.
pub fn parse_query(sql: &str) -> Result<Query, SyntaxError> {
    Parser::new(sql).whole(Parser::query)
}

/// Parses a type's name, such as `numeric(10, 2)[]`.
pub fn parse_type_name(sql: &str) -> Result<TypeName, SyntaxError> {
    Parser::new(sql).whole(Parser::type_name)
}

/// Parses `name` or `name(types)`, as `regprocedure` reads it.
pub fn parse_function_signature(sql: &str) -> Result<FunctionSignature, SyntaxError> {
    Parser::new(sql).whole(Parser::function_signature)
}

/// Parses the body of a PL/pgSQL function or a `DO` block.
pub fn parse_plpgsql(body: &str) -> Result<ast::plpgsql::Body, SyntaxError> {
    Parser::new(body).whole(Parser::plpgsql_body)
}

/// Parses a SQL-standard function body, if the text is one.
pub fn parse_standard_body(text: &str) -> Result<Option<ast::StandardBody>, SyntaxError> {
    Parser::new(text).whole(Parser::standard_body)
}
