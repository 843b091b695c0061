//! The clauses of a query function of SQL/JSON.

use emulator_syntax::ast::JsonFunction;

/// Its operands are the document, the path, the results on empty and on error, and the variables.
#[derive(Clone, Debug, PartialEq)]
pub struct JsonQuery {
    pub function: JsonFunction,
    /// Those of the variables.
    pub names: Vec<String>,
    /// From how many items on they are put in an array.
    pub wrap_from: Option<usize>,
    pub unquote: bool,
    /// The keywords before `ON EMPTY`, and those before `ON ERROR`.
    pub behaviors: [&'static str; 2],
    /// Its name in `JSON_TABLE`.
    pub column: Option<String>,
}

impl JsonQuery {
    pub const OCCASIONS: [&str; 2] = ["ON EMPTY", "ON ERROR"];

    /// The behaviour where none is written.
    pub fn usual_behavior(function: JsonFunction) -> &'static str {
        if function == JsonFunction::Exists {
            "FALSE"
        } else {
            "NULL"
        }
    }
}
