//! Short ways to write common nodes of the syntax tree, for services that build statements.

use crate::ast::{
    Alias, Expr, ExprKind, FromItem, FunctionCall, FunctionSource, Literal, QualifiedName, Query,
    Select, SelectItem, SourceFunction, TableRef, TypeName,
};

pub fn column(table: &str, name: &str) -> Expr {
    ExprKind::Column(vec![table.into(), name.into()]).into()
}

/// Every column in a select list, and elsewhere the whole row.
pub fn star(table: &str) -> Expr {
    ExprKind::Star(vec![table.into()]).into()
}

pub fn literal(value: Literal) -> Expr {
    ExprKind::Literal(value).into()
}

pub fn text(value: &str) -> Expr {
    literal(Literal::String(value.into()))
}

pub fn binary(left: Expr, operator: &str, right: Expr) -> Expr {
    ExprKind::Binary {
        operator: operator.into(),
        left: left.into(),
        right: right.into(),
    }
    .into()
}

pub fn cast(operand: Expr, ty: impl Into<TypeName>) -> Expr {
    ExprKind::Cast {
        operand: operand.into(),
        ty: Box::new(ty.into()),
    }
    .into()
}

pub fn not_if(negated: bool, expr: Expr) -> Expr {
    if negated {
        ExprKind::Not(expr.into()).into()
    } else {
        expr
    }
}

/// The conjunction, or `None` of nothing.
pub fn all(mut conditions: Vec<Expr>) -> Option<Expr> {
    if conditions.len() > 1 {
        Some(ExprKind::And(conditions).into())
    } else {
        conditions.pop()
    }
}

pub fn call(name: QualifiedName, args: impl IntoIterator<Item = Expr>) -> Expr {
    let args = args.into_iter().map(Into::into).collect();
    ExprKind::Call(Box::new(FunctionCall {
        name,
        args,
        ..FunctionCall::default()
    }))
    .into()
}

/// A call that no user's function of the same name can take over.
pub fn builtin(name: &str, args: impl IntoIterator<Item = Expr>) -> Expr {
    call(QualifiedName::new("pg_catalog", name), args)
}

pub fn count_rows() -> Expr {
    let name = QualifiedName::new("pg_catalog", "count");
    ExprKind::Call(Box::new(FunctionCall {
        name,
        star: true,
        ..FunctionCall::default()
    }))
    .into()
}

pub fn item(expr: Expr) -> SelectItem {
    SelectItem { expr, alias: None }
}

pub fn named(expr: Expr, name: &str) -> SelectItem {
    SelectItem {
        expr,
        alias: Some(name.into()),
    }
}

/// The named columns of a table, or with `None` all.
pub fn columns(table: &str, names: Option<&[String]>) -> Vec<SelectItem> {
    match names {
        Some(names) => names.iter().map(|name| item(column(table, name))).collect(),
        None => vec![item(star(table))],
    }
}

fn alias(name: &str) -> Option<Alias> {
    Some(Alias {
        name: name.into(),
        columns: Vec::new(),
    })
}

pub fn table(name: QualifiedName, known_as: &str) -> FromItem {
    FromItem::Table(TableRef {
        name,
        only: false,
        alias: alias(known_as),
    })
}

pub fn subquery(query: Query, known_as: &str, lateral: bool) -> FromItem {
    FromItem::Subquery {
        query: query.into(),
        lateral,
        alias: alias(known_as),
    }
}

pub fn function(call: Expr, known_as: &str) -> FromItem {
    let functions = vec![SourceFunction {
        call,
        columns: Vec::new(),
    }];
    FromItem::Function(Box::new(FunctionSource {
        functions,
        alias: alias(known_as),
        ..FunctionSource::default()
    }))
}

pub fn select(items: Vec<SelectItem>, from: Vec<FromItem>, filter: Option<Expr>) -> Query {
    Select {
        items,
        from,
        filter,
        ..Select::default()
    }
    .into()
}
