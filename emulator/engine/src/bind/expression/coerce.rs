//! Casts, and the one type that several expressions share.

use emulator_types::{
    CastContext, Category, Result, Type, Value, bail, error, find_cast, parse_with_typmod,
};

use crate::bind::{Binder, Context, shape_of};
use crate::plan::{Cast, Conversion, Expr, Op};

/// How to make a value of `from` one of `to` with the given modifier, if the context allows it.
pub(crate) fn conversion(
    session: &dyn Context,
    from: Type,
    to: Type,
    typmod: i32,
    context: CastContext,
) -> Option<Conversion> {
    let catalog = session.catalog();
    let (base, typmod) = catalog.base_type(to, typmod);
    let mut steps = base_conversion(session, catalog.base_of(from), base, typmod, context)?;
    if typmod >= 0 {
        let explicit = context == CastContext::Explicit;
        steps = steps.then(Conversion::Fit {
            ty: base,
            typmod,
            explicit,
        });
    }
    Some(if base != to && from != to {
        steps.then(Conversion::Domain(to))
    } else {
        steps
    })
}

fn base_conversion(
    session: &dyn Context,
    from: Type,
    to: Type,
    typmod: i32,
    context: CastContext,
) -> Option<Conversion> {
    let catalog = session.catalog();
    if from == to || (to == Type::RECORD && catalog.is_row_type(from)) {
        return Some(Conversion::Same);
    }
    if let Some((_, cast)) = catalog.cast(from, to) {
        return super::support::declared_cast(session, cast, typmod, context);
    }
    if let Some(cast) = find_cast(from, to) {
        let convert = |function| Conversion::Builtin(function, to, typmod);
        return (cast.context <= context).then(|| cast.function.map_or(Conversion::Same, convert));
    }
    if let (Some(from), Some(element)) = (catalog.element_of(from), catalog.element_of(to)) {
        let each = conversion(session, from, element, -1, context)?;
        return Some(Conversion::Elements(element, Box::new(each)));
    }
    if from == Type::RECORD
        && let Some(shape) = shape_of(session, to)
    {
        return Some(Conversion::Fields(shape));
    }
    let needed = match (catalog.category_of(from), catalog.category_of(to)) {
        (Category::Unknown, _) => CastContext::Implicit,
        (_, Category::String) => CastContext::Assignment,
        (Category::String, _) => CastContext::Explicit,
        _ => return None,
    };
    // Only in a literal do an interval's fields say what a bare number counts.
    let is_literal = needed == CastContext::Implicit;
    let read = Conversion::Text(to, if is_literal { typmod } else { -1 });
    (needed <= context).then(|| match catalog.element_of(to) {
        Some(element) if catalog.base_of(element) != element => read.then(Conversion::Elements(
            element,
            Box::new(Conversion::Domain(element)),
        )),
        _ => read,
    })
}

/// The type that values of two types both become, by the rules of UNION and CASE.
pub fn wider_type(session: &dyn Context, so_far: Type, next: Type) -> Option<Type> {
    let catalog = session.catalog();
    let (so_far, next) = (catalog.base_of(so_far), catalog.base_of(next));
    if so_far == Type::UNKNOWN || so_far == next {
        return Some(next);
    }
    if next == Type::UNKNOWN {
        return Some(so_far);
    }
    if catalog.category_of(so_far) != catalog.category_of(next) {
        return None;
    }
    let converts = |from, to| conversion(session, from, to, -1, CastContext::Implicit).is_some();
    let widens = !so_far.is_preferred() && converts(so_far, next) && !converts(next, so_far);
    Some(if widens { next } else { so_far })
}

impl Binder<'_> {
    pub fn converts(&self, from: Type, to: Type) -> bool {
        conversion(self.session, from, to, -1, CastContext::Implicit).is_some()
    }

    /// The expression as a value of `to`, or the expression back if the context allows no such cast.
    pub fn try_coerce(
        &mut self,
        mut expr: Expr,
        (to, typmod): (Type, i32),
        context: CastContext,
    ) -> Result<Result<Expr, Expr>> {
        if expr.ty == Type::UNKNOWN {
            let position = expr.position;
            expr = self
                .type_literal(expr, to, typmod)
                .map_err(|error| error.at(position))?;
        }
        if expr.ty == to && (typmod < 0 || typmod == expr.typmod) {
            return Ok(Ok(expr));
        }
        if matches!(expr.op, Op::Row(_))
            && expr.ty == Type::RECORD
            && let Some(shape) = shape_of(self.session, to)
        {
            let row = self.coerce_row(expr, shape, context)?;
            return self.try_coerce(row, (to, typmod), context);
        }
        let Some(conversion) = conversion(self.session, expr.ty, to, typmod, context) else {
            return Ok(Err(expr));
        };
        self.note_cast(expr.ty, to);
        let cast = Cast {
            conversion,
            explicit: context == CastContext::Explicit,
        };
        let shape = self.shape(&expr).filter(|_| to == Type::RECORD);
        Ok(Ok(Expr {
            shape,
            ..Expr::new(Op::Cast(Box::new(cast)), vec![expr], to).with_typmod(typmod)
        }))
    }

    /// Reads an untyped literal now, unless its value depends on the clock or the time zone.
    fn type_literal(&mut self, expr: Expr, to: Type, typmod: i32) -> Result<Expr> {
        let (base, typmod) = self.catalog.base_type(to, typmod);
        let value = match &expr.op {
            Op::Const(constant) => &constant.0,
            Op::Parameter(index) => {
                if self.inferred.len() <= *index {
                    self.inferred.resize(index + 1, Type::UNKNOWN);
                }
                if self.inferred[*index] == Type::UNKNOWN {
                    self.inferred[*index] = to;
                }
                return Ok(expr);
            }
            _ => return Ok(expr),
        };
        let value = match value.as_text() {
            None => Value::Null,
            Some(text) if base.is_reg() || self.catalog.category_of(base) == Category::Enum => {
                self.named_literal(text, base)?
            }
            Some(text) => {
                let value = parse_with_typmod(text, base, typmod, self.session)?;
                let fixed = match self.catalog.category_of(base) {
                    Category::DateTime => self.moment_literal(text, value, (base, typmod))?,
                    _ => Some(value).filter(|_| !self.is_read_at_run_time(base)),
                };
                let Some(fixed) = fixed else { return Ok(expr) };
                fixed
            }
        };
        Ok(Expr {
            position: expr.position,
            ..Expr::constant(value, base)
        })
    }

    fn is_read_at_run_time(&self, ty: Type) -> bool {
        let inner = self
            .catalog
            .element_of(ty)
            .or(ty.multirange_member())
            .or(ty.range_subtype());
        match inner {
            Some(inner) => self.catalog.base_of(inner) != inner || self.is_read_at_run_time(inner),
            None => matches!(
                self.catalog.category_of(ty),
                Category::DateTime | Category::Composite
            ),
        }
    }

    fn coerce_row(
        &mut self,
        row: Expr,
        shape: std::sync::Arc<emulator_types::RecordShape>,
        context: CastContext,
    ) -> Result<Expr> {
        let name = self.type_name(shape.ty);
        let refusal = |detail: String| {
            error!(CANNOT_COERCE, "cannot cast type record to {name}").with_detail(detail)
        };
        if row.args.len() != shape.types.len() {
            let amount = if row.args.len() < shape.types.len() {
                "few"
            } else {
                "many"
            };
            return Err(refusal(format!("Input has too {amount} columns.")));
        }
        let mut fields = Vec::new();
        for (at, field) in row.args.into_iter().enumerate() {
            let target = (shape.types[at], shape.typmods[at]);
            fields.push(self.try_coerce(field, target, context)?.map_err(|field| {
                let (from, to) = (self.type_name(field.ty), self.type_name(target.0));
                refusal(format!(
                    "Cannot cast type {from} to {to} in column {}.",
                    at + 1
                ))
            })?);
        }
        let ty = shape.ty;
        Ok(Expr::new(Op::Row(shape), fields, ty))
    }

    pub fn coerce(&mut self, expr: Expr, to: (Type, i32), context: CastContext) -> Result<Expr> {
        self.try_coerce(expr, to, context)?.map_err(|expr| {
            let (from, to) = (self.type_name(expr.ty), self.type_name(to.0));
            error!(CANNOT_COERCE, "cannot cast type {from} to {to}")
        })
    }

    /// A cast that resolution has found to be allowed.
    pub fn implicit(&mut self, expr: Expr, to: Type) -> Result<Expr> {
        self.coerce(expr, (to, -1), CastContext::Implicit)
    }

    /// Makes an untyped literal text.
    pub fn typed(&mut self, expr: Expr) -> Result<Expr> {
        if expr.ty == Type::UNKNOWN {
            self.implicit(expr, Type::TEXT)
        } else {
            Ok(expr)
        }
    }

    /// The argument of a construct that takes one type, such as WHERE or LIMIT.
    pub fn argument_of(&mut self, construct: &str, expr: Expr, ty: Type) -> Result<Expr> {
        self.try_coerce(expr, (ty, -1), CastContext::Assignment)?
            .map_err(|expr| {
                let found = self.type_name(expr.ty);
                error!(
                    DATATYPE_MISMATCH,
                    "argument of {construct} must be type {ty}, not type {found}"
                )
                .at(expr.position)
            })
    }

    /// The value of an assignment to a column.
    pub fn assigned(&mut self, expr: Expr, to: (Type, i32), column: &str) -> Result<Expr> {
        self.try_coerce(expr, to, CastContext::Assignment)?
            .map_err(|expr| {
                let (to, from) = (self.type_name(to.0), self.type_name(expr.ty));
                error!(
                    DATATYPE_MISMATCH,
                    "column \"{column}\" is of type {to} but expression is of type {from}"
                )
                .with_hint("You will need to rewrite or cast the expression.")
                .at(expr.position)
            })
    }

    /// The type that all the expressions can become. `construct` names them in an error.
    pub fn common_type<'e>(
        &self,
        construct: &str,
        exprs: impl IntoIterator<Item = &'e Expr>,
    ) -> Result<Type> {
        let mut exprs = exprs.into_iter();
        let mut common = exprs.next().map_or(Type::UNKNOWN, |first| first.ty);
        for expr in exprs {
            if expr.ty == common {
                continue;
            }
            let Some(wider) = wider_type(self.session, common, expr.ty) else {
                let (a, b) = (self.type_name(common), self.type_name(expr.ty));
                let error = error!(
                    DATATYPE_MISMATCH,
                    "{construct} types {a} and {b} cannot be matched"
                );
                return Err(error.at(expr.position));
            };
            common = wider;
        }
        Ok(if common == Type::UNKNOWN {
            Type::TEXT
        } else {
            common
        })
    }

    /// Converts expressions to their common type, and gives a null that is typed as they all are.
    pub fn unify(&mut self, construct: &str, exprs: Vec<Expr>) -> Result<(Vec<Expr>, Expr)> {
        let ty = self.common_type(construct, &exprs)?;
        let mut unified = Vec::with_capacity(exprs.len());
        for expr in exprs {
            match self.try_coerce(expr, (ty, -1), CastContext::Implicit)? {
                Ok(expr) => unified.push(expr),
                Err(expr) => {
                    let (from, to) = (self.type_name(expr.ty), self.type_name(ty));
                    bail!(
                        CANNOT_COERCE,
                        "{construct} could not convert type {from} to {to}"
                    );
                }
            }
        }
        let mut model = Expr::null(ty);
        if let Some(first) = unified.first() {
            model.typmod = if unified.iter().all(|it| it.typmod == first.typmod) {
                first.typmod
            } else {
                -1
            };
            model.shape = unified.iter().find_map(|it| it.shape.clone());
            model.bytewise = unified.iter().any(|it| it.bytewise);
            self.require_one_explicit(&unified)?;
            model.set_collation(crate::plan::Derived::among(&unified));
            model.position = first.position;
        }
        Ok((unified, model))
    }
}
