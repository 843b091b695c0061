//! Functions and procedures made by SQL.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use emulator_types::{Type, Volatility};
use serde::{Deserialize, Serialize};

use super::{Acl, Definition, Oid, Origin};

/// A function or procedure.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Function {
    pub oid: Oid,
    pub schema: Oid,
    pub name: String,
    pub kind: FunctionKind,
    pub owner: Oid,
    pub acl: Acl,
    /// In declared order, with the columns of `RETURNS TABLE` last.
    pub parameters: Vec<Parameter>,
    /// With one output parameter, its type; with several, `record`.
    pub returns: Type,
    pub returns_set: bool,
    pub language: Language,
    /// Source text, or the symbol of a native function. A SQL-standard body is kept as the
    /// statements that it stands for, so `RETURN x` is `SELECT x`.
    pub body: String,
    /// Postgres resolves the names of a SQL-standard body when it is made. Data of format version 1
    /// has no `written_body`, and instead the search path of that time as the last of `settings`.
    pub standard_body: bool,
    /// A SQL-standard body as it was written, with what its names meant.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub written_body: Option<Definition>,
    pub volatility: Volatility,
    pub strict: bool,
    pub security_definer: bool,
    pub leakproof: bool,
    /// `s`afe, `r`estricted or `u`nsafe.
    pub parallel: char,
    pub cost: Option<f32>,
    pub rows: Option<f32>,
    /// The `SET` clauses, as setting names and values.
    pub settings: Vec<(String, String)>,
    pub comment: Option<String>,
    /// The extension whose script made it.
    pub extension: Option<Oid>,
    pub origin: Option<Origin>,
    /// How many lines of its statement come before the body's first.
    #[serde(default)]
    pub body_offset: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aggregate: Option<Arc<super::Aggregate>>,
    /// In a copy for one call: its arguments' collation, or `Some(None)` if theirs conflict.
    #[serde(skip)]
    pub collation: Option<Option<Oid>>,
    #[serde(skip)]
    pub cache: BodyCache,
}

/// Whether a routine is called in expressions or by `CALL`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FunctionKind {
    Function,
    Procedure,
    Aggregate,
}

/// What a body is written in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Language {
    Sql,
    Plpgsql,
    /// `internal` or `c`: the body is a symbol that the engine looks up.
    Native,
    /// One that an extension brings and we cannot run, such as `plv8`.
    Other(String),
}

/// A parameter of a function.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parameter {
    pub name: Option<String>,
    #[serde(rename = "type")]
    pub ty: Type,
    pub mode: ParameterMode,
    pub default: Option<Definition>,
}

/// Which way a parameter passes its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ParameterMode {
    In,
    Out,
    InOut,
    /// The parameter's type is the array type.
    Variadic,
    /// A column of `RETURNS TABLE`.
    Table,
}

impl ParameterMode {
    /// Whether a caller supplies it.
    pub fn is_input(self) -> bool {
        matches!(
            self,
            ParameterMode::In | ParameterMode::InOut | ParameterMode::Variadic
        )
    }

    /// Whether it is part of the result.
    pub fn is_output(self) -> bool {
        matches!(
            self,
            ParameterMode::Out | ParameterMode::InOut | ParameterMode::Table
        )
    }
}

/// A function's parsed body. A changed copy of the function starts without one.
#[derive(Debug, Default)]
pub struct BodyCache(OnceLock<Arc<dyn Any + Send + Sync>>);

impl Clone for BodyCache {
    fn clone(&self) -> Self {
        BodyCache::default()
    }
}

impl Function {
    /// The parameters that a caller supplies.
    pub fn inputs(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters
            .iter()
            .filter(|parameter| parameter.mode.is_input())
    }

    /// The parameters that make up the result.
    pub fn outputs(&self) -> impl Iterator<Item = &Parameter> {
        self.parameters
            .iter()
            .filter(|parameter| parameter.mode.is_output())
    }

    /// The types that, with its name, identify it.
    pub fn input_types(&self) -> Vec<Type> {
        self.inputs().map(|parameter| parameter.ty).collect()
    }

    /// The `SET` clauses that were written.
    pub fn declared_settings(&self) -> &[(String, String)] {
        let implied = usize::from(self.standard_body && self.written_body.is_none());
        &self.settings[..self.settings.len().saturating_sub(implied)]
    }

    /// The place in the project's files of a line of the body, counted from 1.
    pub fn body_origin(&self, line: u32) -> Option<Origin> {
        let mut origin = self.origin.clone()?;
        origin.line += self.body_offset + line.saturating_sub(1);
        Some(origin)
    }

    /// Whether its last input takes any number of arguments.
    pub fn is_variadic(&self) -> bool {
        self.inputs()
            .any(|parameter| parameter.mode == ParameterMode::Variadic)
    }

    /// The body in the form that its language runs, made by `parse` on first use.
    pub fn parsed<T: Any + Send + Sync, E>(
        &self,
        parse: impl FnOnce() -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        self.cache.get_or_make(parse)
    }
}

impl BodyCache {
    /// What it holds, made on first use.
    pub(crate) fn get_or_make<T: Any + Send + Sync, E>(
        &self,
        make: impl FnOnce() -> Result<T, E>,
    ) -> Result<Arc<T>, E> {
        if let Some(made) = self.0.get().and_then(|any| any.clone().downcast().ok()) {
            return Ok(made);
        }
        let made = Arc::new(make()?);
        self.0.get_or_init(|| made.clone());
        Ok(made)
    }
}
