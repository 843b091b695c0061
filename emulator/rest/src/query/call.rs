//! The query that calls a function.

use emulator_syntax::ast::{Argument, Expr, ExprKind, FunctionCall, QualifiedName, Query};

use super::sql;
use crate::request::tree::Slot;

const RESULT: &str = "pgrst_call";

/// Passes one parameter for each of `names`, starting with the slot `first`.
pub fn invocation(
    name: QualifiedName,
    names: &[Option<String>],
    first: usize,
    variadic: bool,
) -> Expr {
    let argument = |(slot, name): (usize, &Option<String>)| Argument {
        name: name.clone(),
        value: sql::parameter(Slot(slot)),
    };
    let args = (first..).zip(names).map(argument).collect();
    ExprKind::Call(Box::new(FunctionCall {
        name,
        args,
        variadic,
        ..FunctionCall::default()
    }))
    .into()
}

/// The named columns of a function's rows, or with `None` all.
pub fn table_source(call: Expr, columns: Option<Vec<String>>) -> Query {
    sql::select(
        sql::columns(RESULT, columns.as_deref()),
        vec![sql::function(call, RESULT)],
        None,
    )
}

pub fn scalar_source(call: Expr) -> Query {
    sql::select(vec![sql::named(call, "pgrst_scalar")], Vec::new(), None)
}

/// One row: the total, and an array of the rows as records.
pub fn counted(count: Query, rows: Query) -> Query {
    let record = ExprKind::Column(vec![RESULT.into()]).into();
    let records = sql::select(
        vec![sql::item(record)],
        vec![sql::subquery(rows, RESULT, false)],
        None,
    );
    let items = [
        ExprKind::Subquery(count.into()),
        ExprKind::ArrayQuery(records.into()),
    ];
    sql::select(
        items.map(|kind| sql::item(kind.into())).into(),
        Vec::new(),
        None,
    )
}

/// `SELECT name()`
pub fn without_arguments(name: QualifiedName) -> Query {
    scalar_source(sql::call(name, []))
}
