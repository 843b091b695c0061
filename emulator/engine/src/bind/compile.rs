//! The ways in: binding a statement or an expression, to run it or to describe it.

use std::sync::Arc;

use emulator_syntax::ast::{self, LockMode, Statement};
use emulator_types::{Error, RecordShape, Result, Type, bail};

use super::expression::call::passed;
use super::query::BoundQuery;
use super::query::select::with_set_calls;
use super::scope::{Clause, ItemColumn};
use super::{Binder, Context, Purpose};
use crate::catalog::{Function, FunctionKind, Oid, PolicyCommand, Relation};
use crate::outcome::Column;
use crate::plan::{Callee, Description, Expr, Numbering, Op, Parameters, Plan, Program, Signature};

impl Binder<'_> {
    /// Binds a query or DML statement. `counted` says that the rows which it writes make the count
    /// in the command tag, as those of a WITH query do not.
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
                let target = self.find_relation(&it.table.name)?;
                if !self.heirs_of(&target, it.table.only).is_empty() {
                    return Err(super::inheritance::unsupported("MERGE into"));
                }
                self.with_ctes(it.with.as_ref(), |binder| binder.merge(it, counted))
            }
            Statement::DeclareCursor { query, .. } => self.cursor_query(query),
            Statement::Explain { .. } => Err(Error::unsupported("EXPLAIN in this place")),
            Statement::Unsupported(feature) => Err(Error::unsupported(feature)),
            _ => Err(Error::internal(
                "only a query or DML statement can be bound",
            )),
        }
    }

    /// An expression that stands alone, as in PL/pgSQL. It may still give several rows.
    pub(super) fn lone_expression(&mut self, expr: &ast::Expr) -> Result<BoundQuery> {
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

/// The result of binding, with the relations that it needs locked. The result, even an error, is
/// valid only if the catalog has not changed by the time that those locks are held.
pub(crate) struct Bound<T> {
    pub result: Result<T>,
    pub relations: Vec<(Oid, LockMode)>,
    /// Why a grant refused, for the request log.
    pub note: Option<String>,
}

/// Binds, and checks privileges.
pub(super) fn compile(
    session: &dyn Context,
    parameters: Parameters,
    bind: impl FnOnce(&mut Binder) -> Result<BoundQuery>,
) -> Bound<Program> {
    let mut binder = Binder::new(session, Purpose::Run, parameters);
    let mut note = None;
    let bound = bind(&mut binder).and_then(|bound| binder.apply_collations(bound));
    let checked = bound.and_then(|bound| match binder.check_privileges() {
        Ok(()) => Ok(bound),
        Err(refusal) => {
            note = Some(refusal.note);
            Err(refusal.error)
        }
    });
    let relations = binder.program.relations.clone();
    let result = checked.map(|BoundQuery { plan, columns }| Program {
        plan,
        columns: result_columns(&columns),
        outputs: columns.into_iter().map(|column| column.expr).collect(),
        called: binder.called,
        ..binder.program
    });
    Bound {
        result,
        relations,
        note,
    }
}

/// Whether the current role would see a row of the table, which fills the program's first slots.
pub(crate) fn compile_visibility(session: &dyn Context, table: &Arc<Relation>) -> Bound<Program> {
    compile(session, Parameters::default(), |binder| {
        let slots = binder.new_slots(table.columns.len());
        let filters =
            binder.row_filters(table, &slots, binder.scope.role, &[PolicyCommand::Select])?;
        let columns = vec![ItemColumn::new(
            String::new(),
            Expr::junction(Op::And, filters),
        )];
        // The program will run over many rows. Giving it an empty `Values` plan has the planner
        // evaluate `auth.uid()` and its like once for them all.
        let rows = Vec::new();
        let plan = Plan::Values { rows, slots };
        Ok(BoundQuery { plan, columns })
    })
}

pub(crate) fn compile_statement(
    session: &dyn Context,
    statement: &Statement,
    parameters: Parameters,
) -> Bound<Program> {
    compile(session, parameters, |binder| {
        binder.statement(statement, true)
    })
}

/// A function's body, to be a part of the program that calls it with these arguments.
pub(crate) fn compile_inlined(
    session: &dyn Context,
    statement: &Statement,
    (parameters, arguments): (Parameters, &[Expr]),
    first: Numbering,
) -> Bound<Program> {
    compile(session, parameters, |binder| {
        let program = &mut binder.program;
        (program.slot_count, program.subquery_count) = (first.slots, first.subqueries);
        program.ctes.resize_with(first.ctes, Default::default);
        binder.arguments = arguments.to_vec();
        binder.statement(statement, true)
    })
}

pub(crate) fn compile_expression(
    session: &dyn Context,
    expr: &ast::Expr,
    parameters: Parameters,
) -> Bound<Program> {
    compile(session, parameters, |binder| binder.lone_expression(expr))
}

pub(crate) fn describe_statement(
    session: &dyn Context,
    statement: &Statement,
    parameters: Parameters,
) -> Bound<Description> {
    let mut binder = Binder::new(session, Purpose::Describe, parameters);
    let bound = binder.statement(statement, true);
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
    let result = bound.map(|bound| Description {
        parameters: (0..count).map(type_at).collect(),
        columns: result_columns(&bound.columns),
    });
    Bound {
        result,
        relations: binder.program.relations,
        note: None,
    }
}

pub(crate) fn describe_expression(
    session: &dyn Context,
    expr: &ast::Expr,
    parameters: Parameters,
) -> Result<Type> {
    let bound = Binder::new(session, Purpose::Describe, parameters).lone_expression(expr)?;
    Ok(bound.columns[0].expr.ty)
}

/// The procedure that `CALL` names, and a program whose one row is its input arguments.
pub(crate) fn compile_call(
    session: &dyn Context,
    call: &ast::FunctionCall,
    parameters: Parameters,
) -> Bound<(Arc<Function>, Signature, Program)> {
    let mut procedure = None;
    let bound = compile(session, parameters, |binder| {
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
            let typed = || passed(&function).zip(bound.signature.args.iter().copied());
            let outputs = typed().filter(|(it, _)| it.mode.is_output());
            let (names, types): (_, Vec<_>) = outputs
                .map(|(it, ty)| (it.name.clone().unwrap_or_default(), ty))
                .unzip();
            let signature = Signature {
                args: typed()
                    .filter(|(it, _)| it.mode.is_input())
                    .map(|it| it.1)
                    .collect(),
                returns: function.returns,
                shape: (!types.is_empty())
                    .then(|| Arc::new(RecordShape::new(Type::RECORD, names, types))),
            };
            let inputs = passed(&function)
                .zip(applied.args)
                .filter(|(it, _)| it.mode.is_input());
            columns.extend(inputs.map(|(_, arg)| ItemColumn::new(String::new(), arg)));
            procedure = Some((function, signature));
        }
        Ok(BoundQuery {
            plan: Plan::Unit,
            columns,
        })
    });
    let lost = || Error::internal("a call found no procedure");
    Bound {
        result: (bound.result)
            .and_then(|program| procedure.map(|it| (it.0, it.1, program)).ok_or_else(lost)),
        relations: bound.relations,
        note: bound.note,
    }
}
