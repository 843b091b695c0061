//! Functions in `LANGUAGE sql`.

use std::sync::Arc;

use emulator_syntax::ast::Statement;
use emulator_types::{CastContext, Error, Record, RecordShape, Result, Type, Value, error};

use super::convert::{require_declared, reshape};
use super::{Prepared, Returned, Runtime, assign};
use crate::bind::{compile_inlined, compile_statement, conversion, shape_of, type_name};
use crate::catalog::{Function, FunctionKind, Pins};
use crate::outcome::{Column, syntax_error};
use crate::plan::{Expr, NameConflict, Numbering, Parameters, Program, Signature, Variables};

fn statements(function: &Function) -> Result<Arc<Vec<Prepared>>> {
    function.parsed(|| {
        let parsed = emulator_syntax::parse_statements(&function.body).map_err(syntax_error)?;
        Ok(parsed
            .into_iter()
            .map(|each| Prepared::new(each.statement))
            .collect())
    })
}

/// A parameter is named bare or after its function, and a column of the same name hides it.
impl Variables for Function {
    fn resolve(&self, parts: &[String]) -> Option<(usize, usize)> {
        let find = |name: &String| self.inputs().position(|it| it.name.as_ref() == Some(name));
        let qualified = parts
            .get(1)
            .filter(|_| parts[0] == self.name)
            .and_then(find);
        qualified
            .map(|index| (index, 2))
            .or_else(|| Some((find(parts.first()?)?, 1)))
    }

    fn collation(&self) -> Option<Option<crate::catalog::Oid>> {
        self.collation
    }

    fn pins(&self) -> Option<&Arc<Pins>> {
        Some(self.written_body.as_ref()?.pins())
    }

    fn on_conflict(&self) -> NameConflict {
        NameConflict::UseColumn
    }
}

/// How the last statement's columns make the result.
enum Layout {
    /// The one column is the value.
    Value,
    Fields(Arc<RecordShape>),
}

fn mismatch(session: &dyn Runtime, returns: Type, detail: String) -> Error {
    let ty = type_name(session, returns);
    error!(
        INVALID_FUNCTION_DEFINITION,
        "return type mismatch in function declared to return {ty}"
    )
    .with_detail(detail)
}

fn layout(
    session: &dyn Runtime,
    function: &Function,
    signature: &Signature,
    columns: &[Column],
) -> Result<Layout> {
    let returns = signature.returns;
    let assigns = |from, to| {
        from == to || conversion(session, from, to, -1, CastContext::Assignment).is_some()
    };
    let name = |ty| type_name(session, ty);
    let refuse = |detail: &str| Err(mismatch(session, returns, detail.to_owned()));
    // A domain over a row type takes one column, as a scalar does.
    let is_row = session.catalog().is_row_type(returns)
        && session.catalog().base_type(returns, -1).0 == returns;
    let shape = match (
        columns,
        signature
            .shape
            .clone()
            .or_else(|| shape_of(session, returns)),
    ) {
        ([], _) => {
            return refuse(
                "Function's final statement must be SELECT or INSERT/UPDATE/DELETE/MERGE RETURNING.",
            );
        }
        ([only], _) if assigns(only.ty, returns) && function.kind != FunctionKind::Procedure => {
            return Ok(Layout::Value);
        }
        ([only], _) if !is_row => {
            return refuse(&format!("Actual return type is {}.", name(only.ty)));
        }
        _ if !is_row => return refuse("Final statement must return exactly one column."),
        (_, Some(shape)) => shape,
        (_, None) => {
            let (names, types) = columns
                .iter()
                .map(|column| (column.name.clone(), column.ty))
                .unzip();
            Arc::new(RecordShape::new(Type::RECORD, names, types))
        }
    };
    if columns.len() != shape.types.len() {
        let amount = if columns.len() < shape.types.len() {
            "few"
        } else {
            "many"
        };
        return refuse(&format!("Final statement returns too {amount} columns."));
    }
    match (1..)
        .zip(columns.iter().zip(&shape.types))
        .find(|(_, (column, ty))| !assigns(column.ty, **ty))
    {
        Some((number, (column, ty))) => refuse(&format!(
            "Final statement returns {} instead of {} at column {number}.",
            name(column.ty),
            name(*ty)
        )),
        None => Ok(Layout::Fields(shape)),
    }
}

pub(super) fn call(
    session: &mut dyn Runtime,
    function: &Function,
    args: &[Value],
    signature: &Signature,
) -> Result<Returned> {
    let statements = statements(function)?;
    let parameters = Parameters {
        values: args,
        types: &signature.args,
        variables: Some(function),
    };
    if let ([only], false, None) = (&statements[..], function.returns_set, &signature.shape)
        && let Some(value) = (only.single_value(session, parameters, signature.returns))
            .map_err(|error| in_function(error, function, " statement 1"))?
    {
        return Ok(Returned::Value(value));
    }
    let mut last = None;
    for (number, statement) in (1..).zip(statements.iter()) {
        let is_last = number == statements.len() && signature.returns != Type::VOID;
        let limit = if is_last && !function.returns_set {
            1
        } else {
            usize::MAX
        };
        let outcome = match statement.statement() {
            Statement::Query(_) => statement.execute_limited(session, parameters, limit),
            _ => session.run_with(statement, parameters),
        };
        last = Some(
            outcome
                .map_err(|error| in_function(error, function, &format!(" statement {number}")))?,
        );
    }
    let Some(outcome) = last.filter(|_| signature.returns != Type::VOID) else {
        return Ok(if function.returns_set {
            Returned::Set(Vec::new())
        } else {
            Returned::Value(Value::Null)
        });
    };
    let layout = layout(session, function, signature, &outcome.columns)?;
    let types: Vec<Type> = outcome.columns.iter().map(|column| column.ty).collect();
    let mut values = outcome
        .rows
        .into_iter()
        .map(|mut row| match (&layout, &signature.shape) {
            (Layout::Fields(shape), _) => reshape(session, row, &types, shape),
            (Layout::Value, shape) => match (row.remove(0), shape) {
                (Value::Record(record), Some(shape))
                    if record.values.len() == shape.types.len() =>
                {
                    if signature.returns == Type::RECORD {
                        require_declared(session, &record, shape)?;
                    }
                    let Record {
                        shape: own, values, ..
                    } = Arc::unwrap_or_clone(record);
                    reshape(session, values, &own.types, shape)
                }
                (value, _) => assign(session, value, types[0], signature.returns, -1),
            },
        });
    let mut values: Vec<Value> = match function.returns_set {
        true => values.collect::<Result<_>>()?,
        false => vec![values.next().transpose()?.unwrap_or_default()],
    };
    // A row that was put together has not met the checks of a domain over its type.
    let base = session.catalog().base_type(signature.returns, -1).0;
    if base != signature.returns && session.catalog().is_row_type(base) {
        for value in &mut values {
            *value = assign(session, std::mem::take(value), base, signature.returns, -1)?;
        }
    }
    Ok(match function.returns_set {
        true => Returned::Set(values),
        false => Returned::Value(values.remove(0)),
    })
}

/// The bound body, if that is one expression of the function's type which reads no relation.
pub(super) fn expression(
    session: &mut dyn Runtime,
    function: &Function,
    signature: &Signature,
) -> Option<Expr> {
    let statements = statements(function).ok()?;
    let only = Some(&statements[..]).and_then(|all| all.first().filter(|_| all.len() == 1));
    let statement = only.filter(|it| it.is_bare_select())?.statement();
    let parameters = Parameters {
        values: &[],
        types: &signature.args,
        variables: Some(function),
    };
    let bound = super::in_function(session, None, &function.settings, |session| {
        compile_statement(session, statement, parameters).result
    });
    let program = bound
        .ok()
        .filter(|it| it.reusable && it.relations.is_empty())?;
    (program.only_expression().cloned()).filter(|it| it.ty == signature.returns)
}

/// The bound body of a function that is one query, with these arguments in place.
pub(super) fn query(
    session: &dyn Runtime,
    (function, signature): (&Function, &Signature),
    args: &[Expr],
    first: Numbering,
) -> Option<Program> {
    let (statements, returns) = (statements(function).ok()?, signature.returns);
    let [only] = &statements[..] else { return None };
    // A domain over a row has checks of its own, and a record's fields come with its value.
    if !matches!(only.statement(), Statement::Query(_))
        || session.catalog().base_type(returns, -1).0 != returns
        || (signature.args.iter()).any(|it| matches!(*it, Type::RECORD | Type::UNKNOWN))
    {
        return None;
    }
    let parameters = Parameters {
        values: &[],
        types: &signature.args,
        variables: Some(function),
    };
    let bound = compile_inlined(session, only.statement(), (parameters, args), first);
    (bound.result.ok()).filter(|it| it.reusable && it.writes.is_none() && !it.changes_settings)
}

/// A position in the body means nothing in the caller's text.
fn in_function(mut error: Error, function: &Function, place: &str) -> Error {
    error.position = None;
    error.with_context(format!("SQL function \"{}\"{place}", function.name))
}

/// Binds the body of a SQL function and checks the type of its result, without running it.
pub fn validate_function(session: &mut dyn Runtime, function: &Function) -> Result<()> {
    let bind = |session: &mut dyn Runtime| {
        let statements = statements(function)?;
        let args = function.input_types();
        if args.iter().any(|ty| ty.is_polymorphic()) {
            return Ok(());
        }
        let parameters = Parameters {
            values: &[],
            types: &args,
            variables: Some(function),
        };
        let mut columns: Arc<[Column]> = Arc::default();
        for statement in statements.iter() {
            columns = match statement.is_bindable() {
                true => statement.describe(session, parameters)?.columns,
                false => Arc::default(),
            };
        }
        if function.returns == Type::VOID {
            return Ok(());
        }
        let (names, types): (_, Vec<_>) = function
            .outputs()
            .map(|it| (it.name.clone().unwrap_or_default(), it.ty))
            .unzip();
        let shape = (function.returns == Type::RECORD && !types.is_empty())
            .then(|| Arc::new(RecordShape::new(Type::RECORD, names, types)));
        layout(
            session,
            function,
            &Signature {
                args: Vec::new(),
                returns: function.returns,
                shape,
            },
            &columns,
        )
        .map(drop)
    };
    bind(session).map_err(|error| in_function(error, function, ""))
}
