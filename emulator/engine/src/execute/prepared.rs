//! Statements and expressions that are parsed once, and keep their plans.

use std::sync::Arc;

use emulator_syntax::ast::{self, LockMode, Statement};
use emulator_types::{Result, Type, Value, bail};
use parking_lot::RwLock;

use super::facts::SessionFacts;
use super::plans::{Circumstances, PlanCache, bound, lock_relations};
use super::rows::require_writable;
use super::{Opened, Runtime, Unread, watched};
use crate::bind::{self, Bound, Context, Source};
use crate::catalog::{Function, Oid};
use crate::optimize::optimize;
use crate::outcome::{Outcome, Row};
use crate::plan::{Callee, Description, Op, Parameters, Plan, Program, Signature};

/// What a statement was last found to take and give.
#[derive(Debug)]
struct Described {
    circumstances: Circumstances,
    declared: Vec<Type>,
    relations: Vec<(Oid, LockMode)>,
    description: Description,
}

/// The procedure that `CALL` names, and the values of its input arguments.
pub(crate) fn resolve_call(
    session: &mut dyn Runtime,
    call: &ast::FunctionCall,
    parameters: Parameters,
) -> Result<(Arc<Function>, Signature, Row)> {
    let (procedure, signature, mut program) =
        bound(session, |it| bind::compile_call(it, call, parameters))?;
    let parameters = parameters.values;
    optimize(
        &mut program,
        &mut SessionFacts {
            session,
            parameters,
        },
    );
    let args = super::run(session, &program, parameters, 1)?.rows.pop();
    Ok((procedure, signature, args.unwrap_or_default()))
}

/// Refuses a program that writes or locks rows, if the transaction is read-only.
fn require_may_write(session: &mut dyn Runtime, program: &Program) -> Result<()> {
    let relations = program.relations.iter();
    let changed =
        relations.filter_map(|(oid, mode)| (*mode > LockMode::AccessShare).then_some(*oid));
    (program.writes).map_or(Ok(()), |command| {
        require_writable(session, command, changed)
    })
}

fn require_may_run(session: &mut dyn Runtime, program: &Program) -> Result<()> {
    if let Some(command) = program.writes {
        if session.state().pinned_snapshot.is_some() {
            bail!(
                FEATURE_NOT_SUPPORTED,
                "{command} is not allowed in a non-volatile function"
            );
        }
        if let Some(command) = program.unrestricted.filter(|_| session.requires_where()) {
            bail!(CARDINALITY_VIOLATION, "{command} requires a WHERE clause");
        }
    }
    require_may_write(session, program)
}

/// A statement with its cache of plans. It may be shared between threads and sandboxes.
#[derive(Debug)]
pub struct Prepared {
    statement: Statement,
    plans: PlanCache,
    described: RwLock<Option<Arc<Described>>>,
}

impl Prepared {
    /// Takes any statement; only queries and DML are bound here.
    pub fn new(statement: Statement) -> Self {
        Self {
            statement,
            plans: PlanCache::default(),
            described: RwLock::default(),
        }
    }

    pub fn statement(&self) -> &Statement {
        &self.statement
    }

    fn source(&self) -> Source<'_> {
        Source::Statement(&self.statement)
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
        self.statement.is_bindable()
    }

    /// Whether it is a SELECT with no FROM.
    pub(super) fn is_bare_select(&self) -> bool {
        matches!(&self.statement, Statement::Query(query)
            if matches!(&query.body, ast::QueryBody::Select(select) if select.from.is_empty()))
    }

    pub(crate) fn program(
        &self,
        session: &mut dyn Runtime,
        parameters: Parameters,
    ) -> Result<Arc<Program>> {
        let compile =
            |session: &dyn Context| bind::compile_statement(session, &self.statement, parameters);
        self.plans.get(session, parameters, compile)
    }

    /// Runs a query or DML statement inside the session's open transaction.
    pub(crate) fn execute(
        &self,
        session: &mut dyn Runtime,
        parameters: Parameters,
    ) -> Result<Outcome> {
        self.execute_limited(session, parameters, usize::MAX)
    }

    /// As [`Self::execute`], but a query stops after `limit` rows.
    pub(crate) fn execute_limited(
        &self,
        session: &mut dyn Runtime,
        parameters: Parameters,
        limit: usize,
    ) -> Result<Outcome> {
        let program = self.program(session, parameters)?;
        self.check_and_run(session, &program, parameters, limit)
    }

    /// The value of a query that has a plan, no FROM, and one column of this type. Any other
    /// statement gives `None`, and is not run.
    pub(super) fn single_value(
        &self,
        session: &mut dyn Runtime,
        parameters: Parameters,
        ty: Type,
    ) -> Result<Option<Value>> {
        if self.is_bare_select()
            && let Some(program) = self.plans.kept(session, parameters)?
            && let (Some(only), None) = (program.only_expression(), program.writes)
            && only.ty == ty
            && ty != Type::VOID
        {
            watched::before(session, &program, self.source(), parameters)?;
            let value = super::Run::new(session, &program, parameters.values).value(only)?;
            return emulator_types::Record::check_depth(std::slice::from_ref(&value))
                .map(|()| Some(value));
        }
        Ok(None)
    }

    /// As [`Self::execute`], but it does nothing and gives `None` if it would have to bind.
    pub(crate) fn execute_if_planned(
        &self,
        session: &mut dyn Runtime,
        parameters: Parameters,
    ) -> Result<Option<Outcome>> {
        let program = self.plans.kept(session, parameters)?;
        (program.map(|it| self.check_and_run(session, &it, parameters, usize::MAX))).transpose()
    }

    fn check_and_run(
        &self,
        session: &mut dyn Runtime,
        program: &Program,
        parameters: Parameters,
        limit: usize,
    ) -> Result<Outcome> {
        require_may_run(session, program)?;
        watched::before(session, program, self.source(), parameters)?;
        self.run(session, program, parameters, limit)
    }

    fn run(
        &self,
        session: &mut dyn Runtime,
        program: &Program,
        parameters: Parameters,
        limit: usize,
    ) -> Result<Outcome> {
        let produced = super::run(session, program, parameters.values, limit)?;
        let columns = program.columns.clone();
        Ok(match self.write_command() {
            Some(command) => {
                Outcome::rows(command, columns, produced.rows).with_count(produced.written)
            }
            None => Outcome::rows("SELECT", columns, produced.rows),
        })
    }

    /// Runs a statement's program only to count the work of its operators.
    pub(crate) fn profile(
        session: &mut dyn Runtime,
        program: &Program,
        parameters: Parameters,
        take: &mut dyn FnMut(Vec<Value>),
    ) -> Result<super::Profile> {
        require_may_run(session, program)?;
        super::Profile::of(session, program, parameters.values, take)
    }

    /// As [`Self::execute`], for a cursor or a loop. Rows that can wait until they are fetched do.
    pub(crate) fn open(&self, session: &mut dyn Runtime, parameters: Parameters) -> Result<Opened> {
        let program = self.program(session, parameters)?;
        require_may_write(session, &program)?;
        watched::before(session, &program, self.source(), parameters)?;
        let is_loop = !matches!(self.statement, Statement::DeclareCursor { .. });
        if let Some(opened) = Unread::open(session, &program, parameters.values, is_loop)? {
            return Ok(opened);
        }
        require_may_run(session, &program)?;
        Ok((self.run(session, &program, parameters, usize::MAX)?, None))
    }

    /// Binds a query or DML statement without running it or checking privileges. Values may be
    /// missing. A client asks with none before each run of a text, so that answer is kept.
    pub(crate) fn describe(
        &self,
        session: &mut dyn Runtime,
        parameters: Parameters,
    ) -> Result<Description> {
        let has_only_types = parameters.values.is_empty() && parameters.variables.is_none();
        let last = self.described.read().clone().filter(|_| has_only_types);
        if let Some(last) = last
            && last.declared == parameters.types
            && last.circumstances == Circumstances::of(session)
            && lock_relations(session, &last.relations)?
        {
            return Ok(last.description.clone());
        }
        let (description, relations) = bound(session, |it| {
            let found = bind::describe_statement(it, &self.statement, parameters);
            Bound {
                result: found.result.map(|it| (it, found.relations.clone())),
                relations: found.relations,
                note: found.note,
            }
        })?;
        if has_only_types {
            *self.described.write() = Some(Arc::new(Described {
                circumstances: Circumstances::of(session),
                declared: parameters.types.to_vec(),
                relations,
                description: description.clone(),
            }));
        }
        Ok(description)
    }

    /// For each table whose rows row security filters in this statement: the command, the role and
    /// the policies that are tried, with their files and lines.
    pub(crate) fn explain_row_security(
        &self,
        session: &mut dyn Runtime,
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
pub(crate) struct PreparedExpression {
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

    fn source(&self) -> Source<'_> {
        Source::Expression(&self.expr)
    }

    fn program(&self, session: &mut dyn Runtime, parameters: Parameters) -> Result<Arc<Program>> {
        let compile =
            |session: &dyn Context| bind::compile_expression(session, &self.expr, parameters);
        self.plans.get(session, parameters, compile)
    }

    /// Its value and type. An untyped literal gives text of type `UNKNOWN`.
    pub(crate) fn evaluate(
        &self,
        session: &mut dyn Runtime,
        parameters: Parameters,
    ) -> Result<(Value, Type)> {
        let program = self.program(session, parameters)?;
        require_may_write(session, &program)?;
        watched::before(session, &program, self.source(), parameters)?;
        let ty = program.columns[0].ty;
        if matches!(program.plan, Plan::Unit) {
            return Ok((
                super::evaluate_over(session, &program, parameters.values, &[], 0)?,
                ty,
            ));
        }
        let mut rows = super::run(session, &program, parameters.values, 2)?.rows;
        if rows.len() > 1 {
            bail!(CARDINALITY_VIOLATION, "query returned more than one row");
        }
        Ok((
            rows.pop().and_then(|mut row| row.pop()).unwrap_or_default(),
            ty,
        ))
    }

    /// If it appends an element to the array in a parameter, that element.
    pub(crate) fn appended_to(
        &self,
        session: &mut dyn Runtime,
        parameters: Parameters,
        array: usize,
    ) -> Result<Option<Value>> {
        let program = self.program(session, parameters)?;
        let output = &program.outputs[0];
        let (Plan::Unit, Op::Call(call), [first, element]) =
            (&program.plan, &output.op, &output.args[..])
        else {
            return Ok(None);
        };
        let is_append = matches!(call.callee, Callee::Builtin(it) if matches!(it.name, "||" | "array_append"))
            && first.op == Op::Parameter(array)
            && output.ty == parameters.type_of(array).0
            && output.ty.element() == Some(element.ty)
            && program.writes.is_none();
        if !is_append {
            return Ok(None);
        }
        watched::before(session, &program, self.source(), parameters)?;
        super::Run::new(session, &program, parameters.values)
            .value(element)
            .map(Some)
    }

    /// Binds it without running it, and gives its type.
    pub(crate) fn describe(
        &self,
        session: &mut dyn Runtime,
        parameters: Parameters,
    ) -> Result<Type> {
        bind::describe_expression(session, &self.expr, parameters)
    }
}
