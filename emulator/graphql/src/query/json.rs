//! Nodes of the syntax tree that make JSON.

use emulator_syntax::ast::{
    Expr, ExprKind, FromItem, FunctionCall, GroupItem, Literal, OrderBy, QualifiedName, Query,
    Select, TypeName,
};
use emulator_syntax::build as sql;
use emulator_types::Type;

/// A function takes at most 100 arguments.
pub const MEMBERS_PER_CALL: usize = 50;

/// The keys and values of an object.
pub type Members<'q> = Vec<(&'q str, Expr)>;

pub fn object(members: Members) -> Expr {
    let mut members = members.into_iter().peekable();
    let mut parts = Vec::new();
    while parts.is_empty() || members.peek().is_some() {
        let some = members.by_ref().take(MEMBERS_PER_CALL);
        let args = some.flat_map(|(key, value)| [sql::text(key), value]);
        parts.push(sql::builtin("jsonb_build_object", args));
    }
    let joined = parts.into_iter().reduce(|a, b| sql::binary(a, "||", b));
    joined.unwrap_or_default()
}

/// An aggregate's call, over the rows in an order and for which a condition holds.
pub fn aggregate(name: &str, value: Expr, order_by: Vec<OrderBy>, filter: Option<Expr>) -> Expr {
    let call = FunctionCall {
        name: QualifiedName::new("pg_catalog", name),
        args: vec![value.into()],
        order_by,
        filter,
        ..FunctionCall::default()
    };
    ExprKind::Call(call.into()).into()
}

/// An array with an item for each row.
pub fn array(item: Expr, order_by: Vec<OrderBy>, filter: Option<Expr>) -> Expr {
    let items = aggregate("jsonb_agg", item, order_by, filter);
    ExprKind::Coalesce(vec![items, sql::builtin("jsonb_build_array", [])]).into()
}

/// One value from all the rows, even if there is none or it has no aggregate.
pub fn summary(value: Expr, from: FromItem, filter: Option<Expr>) -> Query {
    Query::from(Select {
        items: vec![sql::item(value)],
        from: vec![from],
        filter,
        group_by: vec![GroupItem::Empty],
        ..Select::default()
    })
}

pub fn scalar(query: Query) -> Expr {
    ExprKind::Subquery(query.into()).into()
}

pub fn integer(number: i64) -> Expr {
    sql::literal(Literal::Integer(number))
}

pub fn boolean(value: bool) -> Expr {
    sql::literal(Literal::Bool(value))
}

pub fn builtin_type(name: &str) -> TypeName {
    QualifiedName::new("pg_catalog", name).into()
}

/// A cursor or a node's ID: a JSON array in base 64.
pub fn token(parts: impl IntoIterator<Item = Expr>) -> Expr {
    let text = sql::cast(
        sql::builtin("jsonb_build_array", parts),
        builtin_type("text"),
    );
    let bytes = sql::builtin("convert_to", [text, sql::text("utf-8")]);
    let lines = sql::builtin("encode", [bytes, sql::text("base64")]);
    sql::builtin("replace", [lines, sql::text("\n"), sql::text("")])
}

/// Makes a string of what a JavaScript number would round, and of JSON.
pub fn for_output(value: Expr, ty: Type) -> Expr {
    match (ty, ty.element()) {
        (Type::INT8 | Type::NUMERIC, _) => sql::cast(value, builtin_type("text")),
        (Type::JSON | Type::JSONB, _) => sql::binary(value, "#>>", sql::text("{}")),
        (_, Some(Type::INT8 | Type::NUMERIC | Type::JSON | Type::JSONB)) => {
            sql::cast(value, builtin_type("_text"))
        }
        _ => value,
    }
}
