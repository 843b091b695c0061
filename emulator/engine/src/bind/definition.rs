//! Expressions and queries that the catalog keeps: defaults, checks, policies, views.
//!
//! A definition is its SQL text and what each name in it meant when it was made. Binding it again
//! replays those names, so a rename, a new column or another search path never changes its
//! meaning, and the stored form does not depend on the shape of any tree.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use emulator_syntax::ast;
use emulator_types::{Result, Type, Value};
use serde::{Deserialize, Serialize};

use crate::Session;
use crate::catalog::Oid;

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

/// Something that a definition cannot outlive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Use {
    Relation(Oid),
    /// A relation and a column position, from 0.
    Column(Oid, usize),
    Function(Oid),
    Type(Oid),
}

/// A stored expression or view query.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Definition {
    sql: String,
    kind: DefinitionKind,
    uses: BTreeSet<Use>,
    result: Type,
    result_typmod: i32,
}

impl Definition {
    /// The text as it was written.
    pub fn sql(&self) -> &str {
        &self.sql
    }

    /// The relations, columns, functions and types that it names.
    pub fn uses(&self) -> &BTreeSet<Use> {
        &self.uses
    }

    /// The type of an expression's value.
    pub fn result_type(&self) -> Type {
        self.result
    }

    /// Evaluates an expression on no row (a default), one row of its subject, `[OLD, NEW]`
    /// (either may be empty), or `[[VALUE]]`.
    pub fn evaluate(&self, session: &mut Session, rows: &[&[Value]]) -> Result<Value> {
        todo!()
    }

    /// The text that `pg_get_expr` and `pg_get_viewdef` give.
    pub fn deparse(&self, session: &mut Session) -> Result<String> {
        todo!()
    }
}

/// Binds an expression for storing. `subject` must be in the catalog already. With a `target`,
/// the value is cast to it as in an assignment; conditions are boolean by their kind.
pub fn define_expression(
    session: &mut Session,
    source: &ast::Sourced<ast::Expr>,
    subject: Option<Oid>,
    kind: DefinitionKind,
    target: Option<(Type, i32)>,
) -> Result<Definition> {
    todo!()
}

/// A column of a view.
#[derive(Clone, Debug)]
pub struct ViewColumn {
    pub name: String,
    pub ty: Type,
    pub typmod: i32,
    /// The relation and column position that it shows unchanged, if it does.
    pub origin: Option<(Oid, usize)>,
}

/// Binds the query of a view or materialized view for storing.
pub fn define_view(
    session: &mut Session,
    source: &ast::Sourced<ast::Query>,
) -> Result<(Definition, Vec<ViewColumn>)> {
    todo!()
}

impl Definition {
    /// The columns of a view's query.
    pub fn view_columns(&self, session: &mut Session) -> Result<Vec<ViewColumn>> {
        todo!()
    }

    /// Runs a view's query, to fill a materialized view.
    pub fn view_rows(&self, session: &mut Session) -> Result<Vec<Vec<Value>>> {
        todo!()
    }
}
