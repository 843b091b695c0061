//! Expressions: the dispatch, and the forms that need no file of their own.

pub(super) mod aggregate;
pub(super) mod call;
pub(super) mod coerce;
pub(super) mod collation;
pub(super) mod column;
pub(super) mod declared_operator;
pub(super) mod hypothetical;
mod json;
pub(super) mod operator;
pub(super) mod overload;
pub(super) mod subquery;
pub(super) mod subscript;
pub(super) mod support;
pub(super) mod window;

use std::cmp::Ordering;

use emulator_syntax::ast::{self, ExprKind, IsTest, Literal, SqlValue};
use emulator_types::{CastContext, Category, Error, Result, Type, bail, error, parse};

use super::Binder;
use crate::plan::{Comparison, Expr, Op};
use operator::{allow_copies, is_constructor};
use subquery::numbered_row;

impl Binder<'_> {
    pub(super) fn expr(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let position = expr.position;
        let bound = self.nested(|binder| binder.expr_kind(&expr.kind));
        let mut bound = bound.map_err(|error| error.at(position))?;
        bound.position = position;
        self.inherit_collation(&mut bound, None);
        Ok(bound)
    }

    pub(super) fn exprs(&mut self, exprs: &[ast::Expr]) -> Result<Vec<Expr>> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    /// A boolean operand of `construct`.
    pub(super) fn condition(&mut self, construct: &str, expr: &ast::Expr) -> Result<Expr> {
        let bound = self.expr(expr)?;
        self.argument_of(construct, bound, Type::BOOL)
    }

    // Each arm is one call, to keep the frames of a deep expression small.
    fn expr_kind(&mut self, kind: &ExprKind) -> Result<Expr> {
        match kind {
            ExprKind::Literal(literal) => self.literal(literal),
            ExprKind::Column(parts) => self.column(parts).map(|column| column.expr),
            ExprKind::Star(parts) => self.star_as_row(parts),
            ExprKind::Parameter(number) => self.numbered_parameter(*number),
            ExprKind::Field { base, name } => self.expr(base).and_then(|it| self.field(it, name)),
            ExprKind::Subscript { base, subscripts } => self.subscript(base, subscripts),
            ExprKind::Unary { operator, operand } => self
                .expr(operand)
                .and_then(|operand| self.operator(operator, vec![operand])),
            ExprKind::Binary {
                operator,
                left,
                right,
            } => self.binary(operator, left, right),
            ExprKind::And(operands) => self.junction("AND", Op::And, operands),
            ExprKind::Or(operands) => self.junction("OR", Op::Or, operands),
            ExprKind::Not(operand) => self.condition("NOT", operand).map(|it| it.negated(true)),
            ExprKind::Is {
                operand,
                test,
                negated,
            } => self.is_test(operand, *test, *negated),
            ExprKind::Exists(query) => self.exists(query),
            ExprKind::Subquery(query) => self.scalar_subquery(query),
            ExprKind::ArrayQuery(query) => self.array_subquery(query),
            ExprKind::Array(items) => self.array(items, None),
            ExprKind::Row(fields) => self.expanded(fields).map(numbered_row),
            ExprKind::Case {
                operand,
                branches,
                otherwise,
            } => self.case(operand.as_deref(), branches, otherwise.as_deref()),
            ExprKind::Cast { operand, ty } => self.cast(operand, ty),
            ExprKind::Collate { operand, collation } => self.collate(operand, collation),
            ExprKind::Call(call) => self.call(call),
            ExprKind::SqlJson { value, .. } => self.sql_json(value),
            ExprKind::JsonFormat {
                value,
                has_encoding,
            } => self.json_format(value, *has_encoding),
            ExprKind::JsonQuery(query) => self.json_query(query),
            ExprKind::Coalesce(args) => self.unified("COALESCE", Op::Coalesce, args),
            ExprKind::Greatest(args) => {
                self.unified("GREATEST", Op::Extreme(Ordering::Greater), args)
            }
            ExprKind::Least(args) => self.unified("LEAST", Op::Extreme(Ordering::Less), args),
            ExprKind::NullIf(value, other) => self.null_if(value, other),
            ExprKind::Grouping(args) => self.grouping_call(args),
            ExprKind::SqlValue {
                function,
                precision,
            } => self.sql_value(*function, *precision),
            other => self.predicate_kind(other),
        }
    }

    fn predicate_kind(&mut self, kind: &ExprKind) -> Result<Expr> {
        match kind {
            ExprKind::IsDistinct {
                left,
                right,
                negated,
            } => {
                let (left, right) = (self.expr(left)?, self.expr(right)?);
                Ok(self.is_distinct(left, right)?.negated(*negated))
            }
            ExprKind::Between {
                operand,
                low,
                high,
                negated,
                symmetric,
            } => {
                let [mut operand, mut low, mut high] =
                    [self.expr(operand)?, self.expr(low)?, self.expr(high)?];
                [&mut operand, &mut low, &mut high]
                    .into_iter()
                    .try_for_each(|it| allow_copies(it, 4))?;
                let mut ways = vec![self.between(&operand, low.clone(), high.clone(), *negated)?];
                if *symmetric {
                    ways.push(self.between(&operand, high, low, *negated)?);
                }
                Ok(Expr::junction(
                    if *negated { Op::And } else { Op::Or },
                    ways,
                ))
            }
            ExprKind::InList {
                operand,
                list,
                negated,
            } => self
                .expr(operand)
                .and_then(|left| self.in_list(left, list, *negated)),
            ExprKind::QuantifiedArray {
                left,
                operator,
                all,
                array,
            } => {
                let (left, array) = (self.expr(left)?, self.expr(array)?);
                self.quantified_array(left, operator, *all, array)
            }
            ExprKind::QuantifiedQuery {
                left,
                operator,
                all,
                query,
            } => self
                .expr(left)
                .and_then(|left| self.quantified_query(left, operator, *all, query)),
            ExprKind::Default => bail!(SYNTAX_ERROR, "DEFAULT is not allowed in this context"),
            ExprKind::Unsupported(feature) => Err(Error::unsupported(feature)),

            _ => bail!(
                FEATURE_NOT_SUPPORTED,
                "row expansion via \"*\" is not supported here"
            ),
        }
    }

    fn literal(&mut self, literal: &Literal) -> Result<Expr> {
        let read = |text: &str, ty| Ok(Expr::constant(parse(text, ty, self.session)?, ty));
        match literal {
            Literal::Null => Ok(Expr::null(Type::UNKNOWN)),
            Literal::Bool(value) => Ok(Expr::constant(*value, Type::BOOL)),
            Literal::Integer(value) if i32::try_from(*value).is_ok() => {
                Ok(Expr::constant(*value, Type::INT4))
            }
            Literal::Integer(value) => Ok(Expr::constant(*value, Type::INT8)),
            Literal::Numeric(text) => read(text, Type::NUMERIC),
            Literal::String(text) => Ok(Expr::constant(text, Type::UNKNOWN)),
            Literal::BitString(text) => read(text, Type::BIT),
        }
    }

    fn binary(&mut self, symbol: &str, left: &ast::Expr, right: &ast::Expr) -> Result<Expr> {
        let left = self.expr(left)?;
        let right = match &right.kind {
            ExprKind::Subquery(query) if is_constructor(&left) => self.row_subquery(query)?,
            _ => self.expr(right)?,
        };
        self.operator(symbol, vec![left, right])
    }

    fn junction(&mut self, construct: &str, op: Op, operands: &[ast::Expr]) -> Result<Expr> {
        let each = operands
            .iter()
            .map(|operand| self.condition(construct, operand));
        Ok(Expr::junction(op, each.collect::<Result<_>>()?))
    }

    fn is_test(&mut self, operand: &ast::Expr, test: IsTest, negated: bool) -> Result<Expr> {
        let (value, word) = match test {
            IsTest::Null => {
                return Ok(Expr::predicate(
                    Op::IsNull { negated },
                    vec![self.expr(operand)?],
                ));
            }
            IsTest::Json { kind, unique_keys } => {
                let mut operand = self.expr(operand).and_then(|it| self.typed(it))?;
                if operand.ty == Type::BYTEA {
                    operand = self.builtin(
                        "convert_from",
                        vec![operand, Expr::constant("UTF8", Type::NAME)],
                    )?;
                }
                let is_json = matches!(operand.ty, Type::JSON | Type::JSONB);
                if !is_json && self.catalog.category_of(operand.ty) != Category::String {
                    bail!(
                        DATATYPE_MISMATCH,
                        "cannot use type {} in IS JSON predicate",
                        self.type_name(operand.ty)
                    );
                }
                return Ok(
                    Expr::predicate(Op::IsJson { kind, unique_keys }, vec![operand])
                        .negated(negated),
                );
            }
            IsTest::True => (Some(true), "TRUE"),
            IsTest::False => (Some(false), "FALSE"),
            IsTest::Unknown => (None, "UNKNOWN"),
        };
        let construct = format!("IS {}{word}", if negated { "NOT " } else { "" });
        Ok(Expr::predicate(
            Op::IsBool { value, negated },
            vec![self.condition(&construct, operand)?],
        ))
    }

    /// `ARRAY[...]`. A cast around it says what the elements become.
    fn array(&mut self, items: &[ast::Expr], target: Option<(Type, i32)>) -> Result<Expr> {
        let bound = items.iter().map(|item| match &item.kind {
            ExprKind::Array(inner) => self.nested(|binder| binder.array(inner, target)),
            _ => self.expr(item),
        });
        let bound = bound.collect::<Result<Vec<_>>>()?;
        let nested = bound.iter().any(|item| self.catalog.is_array(item.ty));
        let (items, model) = match target {
            Some((element, typmod)) => {
                let ty = if nested {
                    self.array_type(element)?
                } else {
                    element
                };
                let cast = bound
                    .into_iter()
                    .map(|item| self.coerce(item, (ty, typmod), CastContext::Explicit));
                (
                    cast.collect::<Result<_>>()?,
                    Expr::null(ty).with_typmod(typmod),
                )
            }
            None if bound.is_empty() => {
                let error = error!(
                    INDETERMINATE_DATATYPE,
                    "cannot determine type of empty array"
                );
                return Err(error.with_hint(
                    "Explicitly cast to the desired type, for example ARRAY[]::integer[].",
                ));
            }
            None => self.unify("ARRAY", bound)?,
        };
        let (element, ty) = match self.catalog.element_of(model.ty).filter(|_| nested) {
            Some(element) => (element, model.ty),
            None => (model.ty, self.array_type(model.ty)?),
        };
        Ok(Expr {
            ty,
            ..model.like(Op::Array { element, nested }, items)
        })
    }

    fn case(
        &mut self,
        operand: Option<&ast::Expr>,
        branches: &[(ast::Expr, ast::Expr)],
        otherwise: Option<&ast::Expr>,
    ) -> Result<Expr> {
        let operand = operand
            .map(|it| self.expr(it).and_then(|it| self.typed(it)))
            .transpose()?;
        let mut conditions = Vec::new();
        // The ELSE comes first in the choice of a type.
        let mut results = vec![Expr::null(Type::UNKNOWN)];
        for (when, then) in branches {
            conditions.push(match &operand {
                Some(operand) => {
                    let value = self.expr(when)?;
                    self.compare(
                        Comparison::Equal,
                        operand.like(Op::Operand(0), Vec::new()),
                        value,
                    )?
                }
                None => self.condition("CASE/WHEN", when)?,
            });
            results.push(self.scalar(then, "CASE")?);
        }
        if let Some(otherwise) = otherwise {
            results[0] = self.scalar(otherwise, "CASE")?;
        }
        let (mut results, model) = self.unify("CASE", results)?;
        let otherwise = results.remove(0);
        let pairs = conditions
            .into_iter()
            .zip(results)
            .flat_map(|(when, then)| [when, then]);
        let case = model.like(Op::Case, pairs.chain([otherwise]).collect());
        Ok(match operand {
            Some(operand) => model.like(Op::With, vec![operand, case]),
            None => case,
        })
    }

    /// An operand that may go unevaluated, and so may not return a set.
    fn scalar(&mut self, expr: &ast::Expr, construct: &str) -> Result<Expr> {
        let bound = self.expr(expr)?;
        let mut set_calls = self.level().set_calls.iter().flatten();
        if set_calls.any(|call| bound.reads_any(&call.slots)) {
            bail!(
                FEATURE_NOT_SUPPORTED,
                "set-returning functions are not allowed in {construct}"
            );
        }
        Ok(bound)
    }

    fn unified(&mut self, construct: &str, op: Op, args: &[ast::Expr]) -> Result<Expr> {
        let is_lazy = op == Op::Coalesce;
        let args = args.iter().map(|arg| {
            if is_lazy {
                self.scalar(arg, construct)
            } else {
                self.expr(arg)
            }
        });
        let args = args.collect::<Result<_>>()?;
        let (args, model) = self.unify(construct, args)?;

        if !is_lazy && !self.catalog.base_of(model.ty).has_equality() {
            bail!(
                UNDEFINED_FUNCTION,
                "could not identify a comparison function for type {}",
                self.type_name(model.ty)
            );
        }
        Ok(model.like(op, args))
    }

    fn null_if(&mut self, value: &ast::Expr, other: &ast::Expr) -> Result<Expr> {
        let (mut value, other) = (self.expr(value)?, self.expr(other)?);
        if value.ty.is_reg() {
            value = self.implicit(value, Type::OID)?;
        }
        // Postgres compares these types with others directly, so the value keeps its own.
        let is_direct = match (self.catalog.category_of(value.ty), other.ty) {
            (_, Type::UNKNOWN) => false,
            (Category::DateTime, _) => value.ty != Type::TIME,
            _ => matches!(value.ty, Type::FLOAT4 | Type::NAME),
        };
        let mut sides = self.comparable(
            "=",
            if is_direct {
                value.like(Op::Operand(0), Vec::new())
            } else {
                value.clone()
            },
            other,
        )?;
        let operand = sides[0].like(Op::Operand(0), Vec::new());
        let value = if is_direct {
            value
        } else {
            std::mem::replace(&mut sides[0], operand)
        };
        let mut null_if = value.wrap(Op::NullIf);
        null_if
            .args
            .push(Expr::predicate(Op::Compare(Comparison::Equal), sides));
        Ok(null_if)
    }

    fn cast(&mut self, operand: &ast::Expr, name: &ast::TypeName) -> Result<Expr> {
        let (ty, typmod) = self.resolve_type(name)?;
        let operand = match (&operand.kind, self.catalog.element_of(ty)) {
            (ExprKind::Array(items), Some(element)) => {
                self.array(items, Some((element, typmod)))?
            }
            _ => self.expr(operand)?,
        };
        if ty.is_polymorphic() {
            return Ok(operand);
        }
        Ok(self
            .coerce(operand, (ty, typmod), CastContext::Explicit)?
            .with_typmod(typmod))
    }

    fn collate(&mut self, operand: &ast::Expr, collation: &ast::QualifiedName) -> Result<Expr> {
        let operand = self.expr(operand).and_then(|it| self.typed(it))?;
        let scalar = self.catalog.element_of(operand.ty).unwrap_or(operand.ty);
        if self.catalog.category_of(scalar) != Category::String {
            bail!(
                DATATYPE_MISMATCH,
                "collations are not supported by type {}",
                self.type_name(operand.ty)
            );
        }
        self.under_collation(operand, collation)
    }

    fn sql_value(&mut self, function: SqlValue, precision: Option<u32>) -> Result<Expr> {
        let mut now_as = |ty| {
            let now = self.builtin("now", Vec::new())?;
            let typmod = precision.map_or(-1, |digits| digits.min(6) as i32);
            self.coerce(now, (ty, typmod), CastContext::Explicit)
        };
        let value = match function {
            SqlValue::CurrentDate => now_as(Type::DATE)?,
            SqlValue::CurrentTime => now_as(Type::TIMETZ)?,
            SqlValue::CurrentTimestamp => now_as(Type::TIMESTAMPTZ)?,
            SqlValue::LocalTime => now_as(Type::TIME)?,
            SqlValue::LocalTimestamp => now_as(Type::TIMESTAMP)?,
            SqlValue::CurrentCatalog => self.builtin("current_database", Vec::new())?,
            SqlValue::CurrentSchema => self.builtin("current_schema", Vec::new())?,
            role => Expr::new(
                Op::Role {
                    session: role == SqlValue::SessionUser,
                },
                Vec::new(),
                Type::NAME,
            ),
        };
        Ok(value.wrap(Op::Keyword(function.keyword())))
    }
}

/// Whether a collation sorts by bytes, and not as the database does. We have no third kind.
pub(super) fn is_bytewise_collation(name: &str) -> Result<bool> {
    match name {
        "C" | "POSIX" | "ucs_basic" | "pg_c_utf8" | "C.utf8" => Ok(true),
        "default" | "unicode" | "und-x-icu" => Ok(false),
        english if english.starts_with("en-") || english.starts_with("en_") => Ok(false),
        other => Err(Error::unsupported(format!("collation \"{other}\""))),
    }
}
