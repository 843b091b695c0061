//! Names of objects and types, and small nodes that many statements share.

use std::fmt;

use super::Expr;

/// A possibly schema-qualified name. A leading database name is dropped.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct QualifiedName {
    pub schema: Option<String>,
    pub name: String,
    pub position: u32,
}

impl QualifiedName {
    /// A name to be found on the search path.
    pub fn bare(name: impl Into<String>) -> Self {
        Self {
            schema: None,
            name: name.into(),
            position: 0,
        }
    }

    /// A name in the given schema.
    pub fn new(schema: impl Into<String>, name: impl Into<String>) -> Self {
        Self {
            schema: Some(schema.into()),
            name: name.into(),
            position: 0,
        }
    }
}

/// Prints without quotes, as error messages do.
impl fmt::Display for QualifiedName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.schema {
            Some(schema) => write!(f, "{schema}.{}", self.name),
            None => f.write_str(&self.name),
        }
    }
}

/// A type as written. SQL spellings arrive under their catalog names: `double precision` is
/// `pg_catalog.float8`, and `char` is `pg_catalog.bpchar` with the modifier 1.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TypeName {
    pub name: QualifiedName,
    /// The text of each modifier: `["10", "2"]`, `["point", "4326"]`. An interval has Postgres's
    /// field mask, then its precision if given.
    pub modifiers: Vec<String>,
    /// Followed by one or more `[]`, or by `ARRAY`.
    pub array: bool,
    /// All the parts of `a.b%TYPE` or `a%ROWTYPE`. When set, `name` only gives the position.
    pub copied_from: Option<CopiedType>,
}

impl From<QualifiedName> for TypeName {
    fn from(name: QualifiedName) -> Self {
        Self {
            name,
            ..Self::default()
        }
    }
}

/// A type taken from something else, in a function's signature or a PL/pgSQL declaration.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CopiedType {
    /// `[[schema.]table.]name%TYPE`
    Type(Vec<String>),
    /// `table%ROWTYPE`
    RowType(QualifiedName),
}

/// A node with the text it was parsed from, for what the catalog keeps.
///
/// Positions in `node` count from the start of the whole statement, not of `text`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sourced<T> {
    pub node: T,
    pub text: String,
}

/// `name [= value]` in an option list. A namespace stays in the name: `toast.fillfactor`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct NamedOption {
    pub name: String,
    pub value: Option<String>,
}

/// A role in a grant, a policy or an `OWNER TO`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RoleSpec {
    Named(String),
    Public,
    /// `CURRENT_USER` or `CURRENT_ROLE`
    CurrentUser,
    SessionUser,
}

/// One sort key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct OrderBy {
    pub expr: Expr,
    /// `DESC` or `USING >`
    pub descending: bool,
    /// `None` leaves nulls last when ascending and first when descending.
    pub nulls_first: Option<bool>,
}
