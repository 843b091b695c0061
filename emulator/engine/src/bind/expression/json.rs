//! SQL/JSON: the query functions, and the constructors that the parser has made calls of.

use emulator_syntax::ast::{self, ExprKind, JsonBehavior, JsonFunction};
use emulator_types::{CastContext, Category, Error, Result, Type, bail, error, parse};

use crate::bind::Binder;
use crate::bind::scope::Clause;
use crate::plan::{Conversion, Expr, JsonQuery, Op};

/// The error for a behaviour that a function does not have.
fn check_behavior(query: &JsonQuery, keywords: &str, occasion: &str) -> Result<()> {
    let (allowed, columns) = match query.function {
        JsonFunction::Exists => ("ERROR, TRUE, FALSE, or UNKNOWN", "EXISTS"),
        JsonFunction::Value => ("ERROR, NULL, or DEFAULT expression", "scalar"),
        JsonFunction::Query => (
            "ERROR, NULL, EMPTY ARRAY, EMPTY OBJECT, or DEFAULT expression",
            "formatted",
        ),
    };
    if allowed.contains(keywords) {
        return Ok(());
    }
    let (place, kind) = match &query.column {
        Some(name) => (
            format!(" for column \"{name}\""),
            format!("{columns} columns"),
        ),
        None => (
            String::new(),
            query.function.keyword().to_uppercase() + "()",
        ),
    };
    Err(
        error!(SYNTAX_ERROR, "invalid {occasion} behavior{place}").with_detail(format!(
            "Only {allowed} is allowed in {occasion} for {kind}."
        )),
    )
}

/// Whether it is a constant or a call, under any casts that call nothing.
fn may_be_default(expr: &Expr) -> bool {
    match &expr.op {
        Op::Cast(cast) => {
            let is_relabelled = [expr.ty, expr.args[0].ty].contains(&Type::OID);
            matches!(cast.conversion, Conversion::Builtin(..)) && !is_relabelled
                || may_be_default(&expr.args[0])
        }
        op => matches!(op, Op::Const(_) | Op::Call(_) | Op::Compare(_)),
    }
}

fn bad_default(message: &str) -> Error {
    error!(DATATYPE_MISMATCH, "{message}")
}

impl Binder<'_> {
    /// With no RETURNING, `JSON_OBJECT` and `JSON_ARRAY` make `jsonb` if any argument is that.
    pub(super) fn sql_json(&mut self, value: &ast::Expr) -> Result<Expr> {
        self.note_lowered_form();
        let mut bound = self.expr(value)?;
        // RETURNING refuses a text that is too long, where a cast would cut it.
        if matches!(bound.op, Op::Cast(_)) && self.catalog.category_of(bound.ty) == Category::String
        {
            let (target, base) = ((bound.ty, bound.typmod), self.catalog.base_of(bound.ty));
            let text = self.coerce(bound.args.remove(0), (base, -1), CastContext::Explicit)?;
            return self.coerce(text, target, CastContext::Assignment);
        }
        let has_jsonb = bound.args.iter().any(|arg| arg.ty == Type::JSONB);
        match (&value.kind, &bound.op) {
            (ExprKind::Call(call), Op::Call(_))
                if has_jsonb && call.name.name.starts_with("json_construct") =>
            {
                self.builtin(&call.name.name.replacen("json", "jsonb", 1), bound.args)
            }
            _ => Ok(bound),
        }
    }

    /// `value FORMAT JSON`
    pub(super) fn json_format(&mut self, value: &ast::Expr, has_encoding: bool) -> Result<Expr> {
        self.note_lowered_form();
        let mut value = self.expr(value).and_then(|it| self.typed(it))?;
        match self.catalog.base_of(value.ty) {
            Type::BYTEA => {
                value = self.builtin(
                    "convert_from",
                    vec![value, Expr::constant("UTF8", Type::NAME)],
                )?;
            }
            _ if has_encoding => bail!(
                DATATYPE_MISMATCH,
                "JSON ENCODING clause is only allowed for bytea input type"
            ),
            Type::JSON | Type::JSONB => return Ok(value),
            ty if self.catalog.category_of(ty) == Category::String => {}
            _ => bail!(
                DATATYPE_MISMATCH,
                "cannot use non-string types with explicit FORMAT JSON clause"
            ),
        }
        self.coerce(value, (Type::JSON, -1), CastContext::Explicit)
    }

    pub(super) fn json_query(&mut self, written: &ast::JsonQuery) -> Result<Expr> {
        let target = match (&written.returning, written.function) {
            (Some(name), _) => self.resolve_type(name)?,
            (None, JsonFunction::Exists) => (Type::BOOL, -1),
            (None, JsonFunction::Value) => (Type::TEXT, -1),
            (None, JsonFunction::Query) => (Type::JSONB, -1),
        };
        let (base, category) = (
            self.catalog.base_of(target.0),
            self.catalog.category_of(target.0),
        );
        if category == Category::Pseudo {
            bail!(
                FEATURE_NOT_SUPPORTED,
                "returning pseudo-types is not supported in SQL/JSON functions"
            );
        }
        let is_structured = matches!(base, Type::JSON | Type::JSONB)
            || matches!(category, Category::Array | Category::Composite);
        let function = match written.function {
            JsonFunction::Value if is_structured && written.column.is_some() => JsonFunction::Query,
            function => function,
        };
        let behaviors = [&written.on_empty, &written.on_error].map(Option::as_ref);
        let query = JsonQuery {
            function,
            names: written.passing.iter().map(|it| it.0.clone()).collect(),
            wrap_from: written.wrap_from,
            unquote: written.unquote || function == JsonFunction::Value,
            behaviors: behaviors
                .map(|it| it.map_or(JsonQuery::usual_behavior(function), |it| it.keywords)),
            column: written.column.clone(),
        };
        let mut args = Vec::new();
        for (expr, ty) in [
            (&written.document, Type::JSONB),
            (&written.path, Type::JSONPATH),
        ] {
            let bound = self.expr(expr)?;
            args.push(self.coerce(bound, (ty, -1), CastContext::Explicit)?);
        }
        for (at, behavior) in behaviors.into_iter().enumerate() {
            check_behavior(&query, query.behaviors[at], JsonQuery::OCCASIONS[at])?;
            args.push(self.json_behavior(query.behaviors[at], behavior, target)?);
        }
        for (_, value) in &written.passing {
            args.push(self.expr(value).and_then(|it| self.typed(it))?);
        }
        Ok(Expr::new(Op::JsonQuery(Box::new(query)), args, target.0).with_typmod(target.1))
    }

    /// A behaviour's value. JSON, booleans and NULL get the result's type only when they are used.
    fn json_behavior(
        &mut self,
        keywords: &str,
        written: Option<&JsonBehavior>,
        target: (Type, i32),
    ) -> Result<Expr> {
        let json = |text| {
            Ok(Expr::constant(
                parse(text, Type::JSONB, self.session)?,
                Type::JSONB,
            ))
        };
        let default = match (keywords, written.and_then(|it| it.value.as_ref())) {
            (_, Some(default)) => default,
            ("EMPTY ARRAY", _) => return json("[]"),
            ("EMPTY OBJECT", _) => return json("{}"),
            ("TRUE" | "FALSE", _) => return Ok(Expr::constant(keywords == "TRUE", Type::BOOL)),
            _ => return Ok(Expr::null(Type::JSONB)),
        };
        let references = self.reference_counts();
        let level = crate::bind::scope::Level {
            clause: Clause::Output,
            ..Default::default()
        };
        let (value, level) = self.in_level(level, |it| it.expr(default))?;
        if !level.set_calls.is_empty() {
            return Err(bad_default("DEFAULT expression must not return a set"));
        }
        if !may_be_default(&value) || !level.aggregates.is_empty() || !level.windows.is_empty() {
            return Err(bad_default(
                "can only specify a constant, non-aggregate function, or operator expression for DEFAULT",
            ));
        }
        if references != self.reference_counts() {
            return Err(bad_default(
                "DEFAULT expression must not contain column references",
            ));
        }
        if value.ty == Type::JSONB || value.as_constant().is_some_and(|it| it.is_null()) {
            return Ok(value);
        }
        let context = match self.catalog.category_of(target.0) {
            Category::String | Category::BitString => CastContext::Assignment,
            _ => CastContext::Explicit,
        };
        self.try_coerce(value, target, context)?.map_err(|value| {
            let (from, to) = (self.type_name(value.ty), self.type_name(target.0));
            error!(
                CANNOT_COERCE,
                "cannot cast behavior expression of type {from} to {to}"
            )
            .with_hint(format!(
                "You will need to explicitly cast the expression to type {to}."
            ))
        })
    }
}
