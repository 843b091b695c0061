//! Statements that are parsed once, and bound once for each catalog, role and search path.

use std::sync::Arc;

use emulator_syntax::ast::{self, Statement};
use emulator_types::{RecordShape, Result, Type, Value, bail};
use parking_lot::RwLock;

use crate::catalog::{Oid, SearchPath};
use crate::plan::{Plan, Program};
use crate::{Column, Outcome, Session, bind, execute};

/// How many plans one statement keeps. The oldest makes way.
const PLANS_KEPT: usize = 8;

/// What a name means when both a column and a variable have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameConflict {
    Error,
    UseColumn,
    UseVariable,
}

/// The names of a function's variables, as one statement of its body sees them.
pub trait Variables {
    /// The parameter that a name's leading parts stand for, and how many parts that took: 1 for
    /// `name`, 2 for `label.name`. The binder reads further parts as fields.
    fn resolve(&self, parts: &[String]) -> Option<(usize, usize)>;

    fn on_conflict(&self) -> NameConflict;

    /// The type of a parameter as it was written, where that may give it a length or precision.
    fn declared_type(&self, _index: usize) -> Option<&ast::TypeName> {
        None
    }
}

/// The values of `$1`, `$2`, ... and of a function's variables, which are further parameters.
#[derive(Clone, Copy, Default)]
pub struct Parameters<'a> {
    pub values: &'a [Value],
    /// Declared types. Where there is none, or `UNKNOWN`, the value decides, and text is an
    /// untyped literal. A `RECORD` has the fields of the value that it holds.
    pub types: &'a [Type],
    pub variables: Option<&'a dyn Variables>,
}

impl<'a> From<&'a [Value]> for Parameters<'a> {
    fn from(values: &'a [Value]) -> Self {
        Self {
            values,
            ..Self::default()
        }
    }
}

impl<'a> Parameters<'a> {
    /// A parameter's type, with its fields if only its value knows them.
    pub(crate) fn type_of(&self, index: usize) -> (Type, Option<&'a Arc<RecordShape>>) {
        match (
            self.types.get(index).copied().unwrap_or(Type::UNKNOWN),
            self.values.get(index),
        ) {
            (Type::UNKNOWN | Type::RECORD, Some(Value::Record(record))) => {
                (Type::RECORD, Some(&record.shape))
            }
            (Type::UNKNOWN, Some(value)) => (natural_type(value), None),
            (declared, _) => (declared, None),
        }
    }
}

/// The type that a literal with this value would have.
fn natural_type(value: &Value) -> Type {
    match value {
        Value::Bool(_) => Type::BOOL,
        Value::Int(number) if i32::try_from(*number).is_ok() => Type::INT4,
        Value::Int(_) => Type::INT8,
        Value::Float4(_) => Type::FLOAT4,
        Value::Float8(_) => Type::FLOAT8,
        Value::Numeric(_) => Type::NUMERIC,
        Value::Bytea(_) => Type::BYTEA,
        Value::Uuid(_) => Type::UUID,
        Value::Date(_) => Type::DATE,
        Value::Time(_) => Type::TIME,
        Value::Timestamp(_) => Type::TIMESTAMP,
        Value::TimestampTz(_) => Type::TIMESTAMPTZ,
        Value::Interval(_) => Type::INTERVAL,
        Value::Json(_) => Type::JSON,
        Value::Jsonb(_) => Type::JSONB,
        Value::Enum(label) => label.ty,
        Value::Array(array) => array.element.array().unwrap_or(Type::UNKNOWN),
        // The rest reach the type that their place asks for through their text.
        _ => Type::UNKNOWN,
    }
}

/// What a statement takes and gives.
#[derive(Clone, Debug)]
pub struct Description {
    pub parameters: Vec<Type>,
    /// Empty unless it returns rows.
    pub columns: Arc<[Column]>,
}

/// The plans of one statement or expression.
#[derive(Debug, Default)]
pub(crate) struct PlanCache(RwLock<Vec<Cached>>);

#[derive(Debug)]
struct Cached {
    catalog: u64,
    role: Oid,
    row_security: bool,
    path: Arc<SearchPath>,
    program: Arc<Program>,
}

impl PlanCache {
    /// The plan for the session as it is now, made by `compile` if there is none.
    pub(crate) fn get(
        &self,
        session: &mut Session,
        parameters: Parameters,
        compile: impl FnOnce(&mut Session) -> Result<Program>,
    ) -> Result<Arc<Program>> {
        let (catalog, role, path) = (
            session.catalog().version(),
            session.current_role(),
            session.search_path(),
        );
        let row_security = session.allows_row_security();
        let fits = |it: &&Cached| {
            let mut assumptions = it.program.assumptions.iter();
            (it.catalog, it.role, it.row_security) == (catalog, role, row_security)
                && it.path == path
                && assumptions.all(|it| {
                    it.parameter < parameters.values.len()
                        && parameters.type_of(it.parameter) == (it.ty, it.shape.as_ref())
                })
        };
        if let Some(cached) = self.0.read().iter().find(fits) {
            return Ok(cached.program.clone());
        }
        let program = Arc::new(compile(session)?);
        if program.reusable {
            let mut plans = self.0.write();
            plans.truncate(PLANS_KEPT - 1);
            plans.insert(
                0,
                Cached {
                    catalog,
                    role,
                    row_security,
                    path,
                    program: program.clone(),
                },
            );
        }
        Ok(program)
    }
}

/// A statement with its cache of plans. It may be shared between threads and sandboxes.
#[derive(Debug)]
pub struct Prepared {
    statement: Statement,
    plans: PlanCache,
}

impl Prepared {
    /// Takes any statement; only queries and DML are bound here.
    pub fn new(statement: Statement) -> Self {
        Self {
            statement,
            plans: PlanCache::default(),
        }
    }

    pub fn statement(&self) -> &Statement {
        &self.statement
    }

    /// The command, if it is DML.
    fn write_command(&self) -> Option<&'static str> {
        match self.statement {
            Statement::Insert(_) => Some("INSERT"),
            Statement::Update(_) => Some("UPDATE"),
            Statement::Delete(_) => Some("DELETE"),
            Statement::Merge(_) => Some("MERGE"),
            _ => None,
        }
    }

    /// Whether it is a query or DML.
    pub fn is_bindable(&self) -> bool {
        matches!(self.statement, Statement::Query(_)) || self.write_command().is_some()
    }

    fn program(&self, session: &mut Session, parameters: Parameters) -> Result<Arc<Program>> {
        let compile =
            |session: &mut Session| bind::compile_statement(session, &self.statement, parameters);
        self.plans.get(session, parameters, compile)
    }

    /// Runs a query or DML statement inside the session's open transaction.
    pub(crate) fn execute(&self, session: &mut Session, parameters: Parameters) -> Result<Outcome> {
        self.execute_limited(session, parameters, usize::MAX)
    }

    /// As [`Self::execute`], but a query stops after `limit` rows.
    pub(crate) fn execute_limited(
        &self,
        session: &mut Session,
        parameters: Parameters,
        limit: usize,
    ) -> Result<Outcome> {
        let mut program = self.program(session, parameters)?;
        if let Some(command) = program.writes {
            if session.pinned_snapshot.is_some() {
                bail!(
                    FEATURE_NOT_SUPPORTED,
                    "{command} is not allowed in a non-volatile function"
                );
            }
            if let Some(command) = program.unrestricted.filter(|_| session.safeupdate) {
                bail!(CARDINALITY_VIOLATION, "{command} requires a WHERE clause");
            }
            let catalog = session.catalog().version();
            session.require_write(command)?;
            // Waiting for the write lock may have let a migration in.
            if session.catalog().version() != catalog {
                program = self.program(session, parameters)?;
            }
        }
        let produced = execute::run(session, &program, parameters.values, limit)?;
        let columns = program.columns.clone();
        Ok(match self.write_command() {
            Some(command) => {
                Outcome::rows(command, columns, produced.rows).with_count(produced.written)
            }
            None => Outcome::rows("SELECT", columns, produced.rows),
        })
    }

    /// Binds a query or DML statement without running it or checking privileges. Values may be
    /// missing.
    pub fn describe(&self, session: &mut Session, parameters: Parameters) -> Result<Description> {
        bind::describe_statement(session, &self.statement, parameters)
    }

    /// For each table whose rows row security filters in this statement: the command, the role and
    /// the policies that are tried, with their files and lines.
    pub fn explain_row_security(
        &self,
        session: &mut Session,
        parameters: Parameters,
    ) -> Result<Vec<String>> {
        let program = self.program(session, parameters)?;
        Ok(program
            .guards
            .iter()
            .map(|guard| bind::explain_guard(session.catalog(), *guard))
            .collect())
    }
}

/// An expression with its cache of plans.
#[derive(Debug)]
pub struct PreparedExpression {
    expr: ast::Expr,
    plans: PlanCache,
}

impl PreparedExpression {
    pub fn new(expr: ast::Expr) -> Self {
        Self {
            expr,
            plans: PlanCache::default(),
        }
    }

    /// Its value and type. An untyped literal gives text of type `UNKNOWN`.
    pub(crate) fn evaluate(
        &self,
        session: &mut Session,
        parameters: Parameters,
    ) -> Result<(Value, Type)> {
        let compile =
            |session: &mut Session| bind::compile_expression(session, &self.expr, parameters);
        let program = self.plans.get(session, parameters, compile)?;
        if let Some(command) = program.writes {
            session.require_write(command)?;
        }
        let ty = program.columns[0].ty;
        if matches!(program.plan, Plan::Unit) {
            return Ok((
                execute::evaluate_over(session, &program, parameters.values, &[], 0)?,
                ty,
            ));
        }
        let mut rows = execute::run(session, &program, parameters.values, 2)?.rows;
        if rows.len() > 1 {
            bail!(CARDINALITY_VIOLATION, "query returned more than one row");
        }
        Ok((
            rows.pop().and_then(|mut row| row.pop()).unwrap_or_default(),
            ty,
        ))
    }

    /// Binds it without running it, and gives its type.
    pub(crate) fn describe(&self, session: &mut Session, parameters: Parameters) -> Result<Type> {
        bind::describe_expression(session, &self.expr, parameters)
    }
}
