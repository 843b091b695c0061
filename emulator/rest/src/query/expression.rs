//! Fields and filters as SQL expressions.

use emulator_syntax::ast::{Expr, ExprKind, IsTest, Literal, QualifiedName};
use emulator_types::{Type, error};

use super::resource::{Child, Node};
use super::sql;
use crate::error::Result;
use crate::request::tree::{Aggregate, Condition, Field, Quantifier, Test, Truth};

impl Node<'_> {
    /// Its whole row, with its relation's type.
    pub(super) fn typed_row(&self) -> Expr {
        let row = sql::star(&self.alias);
        match self.relation {
            Some(table) if self.derived => {
                sql::cast(row, self.cache.qualified(table.schema, &table.name))
            }
            _ => row,
        }
    }

    /// A column or computed field, with its base type where that is known.
    fn named(&self, name: &str) -> (Expr, Option<Type>) {
        let base = |ty| Some(self.cache.catalog.base_type(ty, -1).0);
        let column = sql::column(&self.alias, name);
        let Some(table) = self.relation else {
            return (column, None);
        };
        if let Some(position) = table.column_position(name) {
            (column, base(table.columns[position].ty))
        } else if let Some(function) = self.cache.computed_field(table, name) {
            // Found on the search path, as `table.name` would be.
            (
                sql::call(QualifiedName::bare(name), [self.typed_row()]),
                base(function.returns),
            )
        } else if name == "count" {
            // `table.count` is `count(table)`, so this works with aggregates switched off.
            (sql::count_rows(), None)
        } else {
            (column, None)
        }
    }

    pub(super) fn field(&self, field: &Field) -> Expr {
        let (value, ty) = self.named(&field.name);
        follow(value, field, matches!(ty, Some(Type::JSON | Type::JSONB)))
    }

    /// `presence` tells whether a row has any of an embedded resource.
    pub(super) fn condition(
        &self,
        condition: &Condition,
        presence: &dyn Fn(&Child) -> Expr,
    ) -> Expr {
        match condition {
            Condition::Group {
                negated,
                any,
                members,
            } => {
                let mut members: Vec<_> = members
                    .iter()
                    .map(|member| self.condition(member, presence))
                    .collect();
                let group = match members.len() {
                    1 => members.remove(0),
                    _ if *any => ExprKind::Or(members).into(),
                    _ => ExprKind::And(members).into(),
                };
                sql::not_if(*negated, group)
            }
            Condition::Filter {
                field,
                negated,
                test,
            } => match self.absent_child(field, test) {
                Some(child) => sql::not_if(!negated, presence(child)),
                None => sql::not_if(*negated, self.test(field, test)),
            },
        }
    }

    fn test(&self, field: &Field, test: &Test) -> Expr {
        let left = self.field(field);
        match test {
            Test::Compare {
                operator,
                quantifier: None,
                value,
            } => sql::binary(left, operator, sql::parameter(*value)),
            Test::Compare {
                operator,
                quantifier,
                value,
            } => ExprKind::QuantifiedArray {
                left: left.into(),
                operator: (*operator).into(),
                all: *quantifier == Some(Quantifier::All),
                array: sql::parameter(*value).into(),
            }
            .into(),
            Test::Is(truth) => {
                let test = match truth {
                    Truth::Null | Truth::NotNull => IsTest::Null,
                    Truth::True => IsTest::True,
                    Truth::False => IsTest::False,
                    Truth::Unknown => IsTest::Unknown,
                };
                ExprKind::Is {
                    operand: left.into(),
                    test,
                    negated: *truth == Truth::NotNull,
                }
                .into()
            }
            Test::IsDistinct(value) => is_distinct(left, sql::parameter(*value)),
            Test::Search {
                function,
                language,
                value,
            } => {
                let in_language = |argument| {
                    language
                        .as_deref()
                        .map(sql::text)
                        .into_iter()
                        .chain([argument])
                };
                let document = match self.named(&field.name).1 {
                    None | Some(Type::TSVECTOR) => left,
                    Some(_) => sql::builtin("to_tsvector", in_language(left)),
                };
                sql::binary(
                    document,
                    "@@",
                    sql::builtin(function, in_language(sql::parameter(*value))),
                )
            }
        }
    }
}

fn is_distinct(left: Expr, right: Expr) -> Expr {
    ExprKind::IsDistinct {
        left: left.into(),
        right: right.into(),
        negated: false,
    }
    .into()
}

/// True of a row whose fields are all null too, unlike `IS NOT NULL`.
pub fn is_present(value: Expr) -> Expr {
    is_distinct(value, sql::literal(Literal::Null))
}

/// Applies a field's arrows. Arrays and composites take them too, by way of `to_jsonb`.
pub fn follow(value: Expr, field: &Field, is_json: bool) -> Expr {
    let start = if is_json || field.steps.is_empty() {
        value
    } else {
        sql::builtin("to_jsonb", [value])
    };
    field.steps.iter().fold(start, |value, step| {
        let key = sql::text(&step.key);
        let key = if step.is_index {
            sql::cast(key, QualifiedName::new("pg_catalog", "int4"))
        } else {
            key
        };
        sql::binary(value, step.operator, key)
    })
}

/// The grammar lets only letters, digits and spaces into a type's name.
pub fn cast(value: Expr, type_name: Option<&str>) -> Result<Expr> {
    let Some(type_name) = type_name else {
        return Ok(value);
    };
    let ty = emulator_syntax::parse_type_name(type_name)
        .map_err(|e| error!(SYNTAX_ERROR, "{}", e.message))?;
    Ok(sql::cast(value, ty))
}

pub fn aggregate(aggregate: &Aggregate, value: Expr) -> Result<Expr> {
    cast(
        sql::builtin(aggregate.function, [value]),
        aggregate.cast.as_deref(),
    )
}
