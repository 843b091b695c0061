//! The query functions of SQL/JSON.

use super::{Expr, TypeName};

/// `JSON_EXISTS`, `JSON_VALUE` or `JSON_QUERY`, or a column of `JSON_TABLE`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct JsonQuery {
    pub function: JsonFunction,
    pub document: Expr,
    pub path: Expr,
    pub passing: Vec<(String, Expr)>,
    pub returning: Option<TypeName>,
    /// `WITH WRAPPER`: from how many items on they are put in an array.
    pub wrap_from: Option<usize>,
    /// `OMIT QUOTES`
    pub unquote: bool,
    pub on_empty: Option<JsonBehavior>,
    pub on_error: Option<JsonBehavior>,
    /// Its name in `JSON_TABLE`.
    pub column: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JsonFunction {
    Exists,
    Value,
    Query,
}

impl JsonFunction {
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Exists => "json_exists",
            Self::Value => "json_value",
            Self::Query => "json_query",
        }
    }
}

/// What comes before `ON EMPTY` or `ON ERROR`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct JsonBehavior {
    /// `ERROR`, `NULL`, `TRUE`, `FALSE`, `UNKNOWN`, `EMPTY ARRAY`, `EMPTY OBJECT` or `DEFAULT`.
    pub keywords: &'static str,
    /// The expression after `DEFAULT`.
    pub value: Option<Expr>,
}

impl super::Alias {
    /// Names the query of `JSON_ARRAY(SELECT ...)`, which must have one column.
    pub const ONE_COLUMN: &str = "*one column*";
}
