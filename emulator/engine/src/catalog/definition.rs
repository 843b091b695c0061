//! Expressions and queries that the catalog keeps: defaults, checks, policies, views.
//!
//! A definition is its SQL text and what each name in it meant when it was made. Binding it again
//! replays those names, so a rename, a new column or another search path never changes its
//! meaning, and the stored form does not depend on the shape of any tree.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use emulator_syntax::ast;
use emulator_types::{Error, Result, Type};
use serde::{Deserialize, Serialize};

use super::{BodyCache, Catalog, Oid};
use crate::outcome::syntax_error;

/// Where a stored expression stands, which decides what it may contain and refer to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DefinitionKind {
    /// Of a column, domain or argument. It has no subject.
    Default,
    Check,
    /// `VALUE` has the target type; the result is boolean.
    DomainCheck,
    Generated,
    IndexKey,
    IndexPredicate,
    Policy,
    /// `OLD` and `NEW` are rows of the subject.
    TriggerWhen,
    /// `ALTER COLUMN ... TYPE ... USING`.
    Transform,
    View,
}

/// The "pins" of a definition: which object each of its names meant when it was made. This is a
/// stored format.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Pins {
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub relations: BTreeMap<String, Oid>,
    /// For each relation, by position, the names of the columns that it had.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub columns: BTreeMap<Oid, Vec<String>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub types: BTreeMap<String, Type>,
    /// Only those from the catalog. Under a symbol are its operators.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub functions: BTreeMap<String, Vec<Oid>>,
    /// Enum labels, `reg*` names and collations, by type and text.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub literals: BTreeMap<String, Oid>,
    /// Literals such as `'now'`, by type and text: each as it printed when it was first read.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub moments: BTreeMap<String, String>,
}

/// Something that a definition cannot outlive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Use {
    Relation(Oid),
    /// A relation and a column position, from 0.
    Column(Oid, usize),
    Function(Oid),
    Type(Oid),
    /// A primary key, by which a query groups in place of the columns that it shows.
    Constraint(Oid),
    /// Any other stored object, such as an operator or a collation.
    Object(Oid),
}

/// A stored expression or view query. Its serde form is a stored format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Definition {
    sql: String,
    pub(crate) kind: DefinitionKind,
    /// The relation whose row it reads, and the name that it had.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) subject: Option<(Oid, String)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) target: Option<(Type, i32)>,
    pub(crate) pins: Arc<Pins>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) uses: BTreeSet<Use>,
    pub(crate) result: Type,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) has_subquery: bool,
    #[serde(skip)]
    derived: Arc<Derived>,
}

/// What is made from the text on first use. Copies of a definition share it.
#[derive(Debug, Default)]
struct Derived {
    expr: OnceLock<Result<Box<ast::Expr>>>,
    query: OnceLock<Result<Box<ast::Query>>>,
    plans: BodyCache,
}

impl Definition {
    pub(crate) fn new(sql: &str, kind: DefinitionKind) -> Self {
        Self {
            sql: sql.to_owned(),
            kind,
            subject: None,
            target: None,
            pins: Arc::default(),
            uses: BTreeSet::new(),
            result: Type::RECORD,
            has_subquery: false,
            derived: Arc::default(),
        }
    }

    /// The text as it was written.
    pub fn sql(&self) -> &str {
        &self.sql
    }

    /// The same with another text, whose names must be among its own and mean what they did.
    pub fn reworded(&self, sql: String) -> Self {
        Self {
            sql,
            derived: Arc::default(),
            ..self.clone()
        }
    }

    /// The relations, columns, functions and types that it names.
    pub fn uses(&self) -> &BTreeSet<Use> {
        &self.uses
    }

    /// The type of an expression's value.
    pub fn result_type(&self) -> Type {
        self.result
    }

    pub(crate) fn has_subquery(&self) -> bool {
        self.has_subquery
    }

    pub(crate) fn pins(&self) -> &Arc<Pins> {
        &self.pins
    }

    pub(crate) fn expr(&self) -> Result<&ast::Expr> {
        let parse = || {
            emulator_syntax::parse_expression(&self.sql)
                .map(Box::new)
                .map_err(syntax_error)
        };
        self.derived
            .expr
            .get_or_init(parse)
            .as_deref()
            .map_err(Error::clone)
    }

    pub(crate) fn query(&self) -> Result<&ast::Query> {
        let parse = || {
            emulator_syntax::parse_query(&self.sql)
                .map(Box::new)
                .map_err(syntax_error)
        };
        self.derived
            .query
            .get_or_init(parse)
            .as_deref()
            .map_err(Error::clone)
    }

    /// How many values each row that it reads has.
    pub(crate) fn row_width(&self, catalog: &Catalog) -> usize {
        match self
            .subject
            .as_ref()
            .and_then(|(oid, _)| catalog.relation(*oid))
        {
            Some(subject) => subject.columns.len(),
            None => usize::from(self.kind == DefinitionKind::DomainCheck),
        }
    }

    /// Where the executor keeps its plans.
    pub(crate) fn plans(&self) -> &BodyCache {
        &self.derived.plans
    }
}
