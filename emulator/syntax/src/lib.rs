//! SQL and PL/pgSQL text to a syntax tree.

pub mod ast;
mod error;

pub use error::SyntaxError;

use ast::{Expr, ParsedStatement, Query, TypeName};

/// Parses statements separated by semicolons.
pub fn parse_statements(_sql: &str) -> Result<Vec<ParsedStatement>, SyntaxError> {
    todo!()
}

/// Parses one expression.
pub fn parse_expression(_sql: &str) -> Result<Expr, SyntaxError> {
    todo!()
}

/// Parses one query.
pub fn parse_query(_sql: &str) -> Result<Query, SyntaxError> {
    todo!()
}

/// Parses a type's name, such as `numeric(10, 2)[]`.
pub fn parse_type_name(_sql: &str) -> Result<TypeName, SyntaxError> {
    todo!()
}

/// Parses `name` or `name(types)`, as `regprocedure` reads it.
pub fn parse_function_signature(_sql: &str) -> Result<ast::FunctionSignature, SyntaxError> {
    todo!()
}

/// Parses the body of a PL/pgSQL function or a `DO` block.
pub fn parse_plpgsql(_body: &str) -> Result<ast::plpgsql::Body, SyntaxError> {
    todo!()
}

/// One statement of a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScriptStatement<'a> {
    /// From its first token to its last, without the semicolon.
    pub text: &'a str,
    /// The byte offset of `text` in the script.
    pub offset: usize,
    /// The lines after `COPY ... FROM stdin;`, without the closing `\.`.
    pub copy_data: Option<&'a str>,
}

/// Splits a script as `psql` would, skipping its backslash commands. It cannot fail: text that does
/// not lex becomes the last statement, and parsing that gives the error.
pub fn split_script(_script: &str) -> Vec<ScriptStatement<'_>> {
    todo!()
}

/// Quotes a name if it needs it, as `quote_ident` does.
pub fn quote_identifier(_name: &str) -> std::borrow::Cow<'_, str> {
    todo!()
}

/// Quotes a string, as `quote_literal` does.
pub fn quote_literal(_text: &str) -> String {
    todo!()
}
