//! The ways in: binding a statement or an expression, to run it or to describe it.

use std::sync::Arc;

use emulator_syntax::ast::{self, Statement};
use emulator_types::{Error, Result, Type, Value, bail};

use super::call::passed;
use super::query::BoundQuery;
use super::scope::{Clause, ItemColumn};
use super::select::with_set_calls;
use super::{Binder, Purpose};
use crate::catalog::{Function, FunctionKind};
use crate::plan::{Callee, Op, Plan, Program, optimize};
use crate::prepared::{Description, Parameters};
use crate::{Column, Session};

impl Binder<'_> {
    /// A query or DML statement. `counted` says that its rows are the command's count.
    pub(super) fn statement(&mut self, statement: &Statement, counted: bool) -> Result<BoundQuery> {
        match statement {
            Statement::Query(query) => self.typed_query(query),
            Statement::Insert(it) => {
                self.with_ctes(it.with.as_ref(), |binder| binder.insert(it, counted))
            }
            Statement::Update(it) => {
                self.with_ctes(it.with.as_ref(), |binder| binder.update(it, counted))
            }
            Statement::Delete(it) => {
                self.with_ctes(it.with.as_ref(), |binder| binder.delete(it, counted))
            }
            Statement::Merge(it) if it.with.as_ref().is_some_and(|with| with.recursive) => bail!(
                SYNTAX_ERROR,
                "WITH RECURSIVE is not supported for MERGE statement"
            ),
            Statement::Merge(it) => {
                self.with_ctes(it.with.as_ref(), |binder| binder.merge(it, counted))
            }
            Statement::DeclareCursor { query, .. } => self.cursor_query(query),
            Statement::Explain { .. } => {
                Err(Error::unsupported("reading the plan that EXPLAIN gives"))
            }
            Statement::Unsupported(feature) => Err(Error::unsupported(feature)),
            _ => Err(Error::internal(
                "only a query or DML statement can be bound",
            )),
        }
    }

    /// An expression that stands alone, as in PL/pgSQL. It may still give several rows.
    fn lone_expression(&mut self, expr: &ast::Expr) -> Result<BoundQuery> {
        let level = super::scope::Level {
            clause: Clause::Source("this context"),
            ..Default::default()
        };
        let (expr, level) = self.in_level(level, |binder| binder.expr(expr))?;
        let columns = vec![ItemColumn::new(String::new(), expr)];
        Ok(BoundQuery {
            plan: with_set_calls(Plan::Unit, level.set_calls),
            columns,
        })
    }
}

fn result_columns(columns: &[ItemColumn]) -> Arc<[Column]> {
    let column = |it: &ItemColumn| Column {
        name: it.name.clone(),
        ty: it.expr.ty,
        typmod: it.expr.typmod,
    };
    columns.iter().map(column).collect()
}

/// Binds, checks privileges and plans.
pub(super) fn compile(
    session: &mut Session,
    parameters: Parameters,
    bind: impl FnOnce(&mut Binder) -> Result<BoundQuery>,
) -> Result<Program> {
    let mut binder = Binder::new(session, Purpose::Run, parameters);
    let BoundQuery { plan, columns } = bind(&mut binder)?;
    if let Err(refusal) = binder.check_privileges() {
        session.notes.push(refusal.note);
        return Err(refusal.error);
    }
    let mut program = Program {
        plan,
        columns: result_columns(&columns),
        outputs: columns.into_iter().map(|column| column.expr).collect(),
        ..binder.program
    };
    optimize(&mut program);
    Ok(program)
}

pub(crate) fn compile_statement(
    session: &mut Session,
    statement: &Statement,
    parameters: Parameters,
) -> Result<Program> {
    compile(session, parameters, |binder| {
        binder.statement(statement, true)
    })
}

pub(crate) fn compile_expression(
    session: &mut Session,
    expr: &ast::Expr,
    parameters: Parameters,
) -> Result<Program> {
    compile(session, parameters, |binder| binder.lone_expression(expr))
}

pub(crate) fn describe_statement(
    session: &Session,
    statement: &Statement,
    parameters: Parameters,
) -> Result<Description> {
    let mut binder = Binder::new(session, Purpose::Describe, parameters);
    let columns = result_columns(&binder.statement(statement, true)?.columns);
    let used = binder
        .program
        .assumptions
        .iter()
        .map(|it| it.parameter + 1)
        .max();
    let count = used.unwrap_or_default().max(parameters.types.len());
    let type_at = |index| {
        let known = [parameters.type_of(index).0]
            .into_iter()
            .chain(binder.inferred.get(index).copied());
        known
            .into_iter()
            .find(|ty| *ty != Type::UNKNOWN)
            .unwrap_or(Type::TEXT)
    };
    Ok(Description {
        parameters: (0..count).map(type_at).collect(),
        columns,
    })
}

pub(crate) fn describe_expression(
    session: &Session,
    expr: &ast::Expr,
    parameters: Parameters,
) -> Result<Type> {
    let bound = Binder::new(session, Purpose::Describe, parameters).lone_expression(expr)?;
    Ok(bound.columns[0].expr.ty)
}

/// The procedure that `CALL` names, and the values of its input arguments.
pub fn resolve_call(
    session: &mut Session,
    call: &ast::FunctionCall,
    parameters: Parameters,
) -> Result<(Arc<Function>, Vec<Value>)> {
    let mut procedure = None;
    let program = compile(session, parameters, |binder| {
        let args = binder.over(Vec::new(), Clause::Plain("CALL arguments"), |it| {
            it.arguments(call)
        })?;
        let found = binder.find_functions(&call.name, FunctionKind::Procedure)?;
        if found.is_empty()
            && !binder
                .find_functions(&call.name, FunctionKind::Function)?
                .is_empty()
        {
            bail!(WRONG_OBJECT_TYPE, "{}() is not a procedure", call.name);
        }
        let applied = binder
            .apply_function(call, found, args)
            .map_err(|mut error| {
                error.message = error.message.replacen("function", "procedure", 1);
                error
            })?;
        let Op::Call(bound) = applied.op else {
            bail!(WRONG_OBJECT_TYPE, "{}() is not a procedure", call.name)
        };
        let mut columns = Vec::new();
        if let Callee::User(function) = bound.callee {
            let inputs = passed(&function)
                .zip(applied.args)
                .filter(|(it, _)| it.mode.is_input());
            columns.extend(inputs.map(|(_, arg)| ItemColumn::new(String::new(), arg)));
            procedure = Some(function);
        }
        Ok(BoundQuery {
            plan: Plan::Unit,
            columns,
        })
    })?;
    let args = crate::execute::run(session, &program, parameters.values, 1)?
        .rows
        .pop();
    procedure
        .zip(args)
        .ok_or_else(|| Error::internal("a call gave no arguments"))
}
