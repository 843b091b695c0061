//! SQL/JSON. A constructor becomes a call of a plain function, whose first arguments carry its clauses.

use super::{constant, system_call};
use crate::ast::{
    Alias, Expr, ExprKind, FromItem, FunctionCall, JsonBehavior, JsonFunction, JsonQuery, Literal,
    Select, SelectItem, TypeName,
};
use crate::error::{Result, SyntaxError};
use crate::parser::Parser;
use crate::parser::name::system_name;

/// Makes the nodes that a form at this position stands for.
#[derive(Clone, Copy)]
pub(in crate::parser) struct At(pub u32);

impl At {
    pub fn node(self, kind: ExprKind) -> Expr {
        Expr {
            kind,
            position: self.0,
        }
    }

    pub fn literal(self, literal: Literal) -> Expr {
        constant(literal, self.0)
    }

    pub fn text(self, text: &str) -> Expr {
        self.literal(Literal::String(text.to_owned()))
    }

    pub fn call(self, name: &str, args: Vec<Expr>) -> Expr {
        self.node(system_call(name, args, self.0))
    }

    pub fn ty(self, name: &str) -> TypeName {
        system_name(name, self.0).into()
    }

    /// JSON as the type after `RETURNING`.
    fn returned(self, json: Expr, ty: TypeName) -> Expr {
        match &*ty.name.name {
            "bytea" => self.call(
                "convert_to",
                vec![self.cast(json, self.ty("text")), self.text("UTF8")],
            ),
            _ => self.cast(json, ty),
        }
    }

    pub fn cast(self, operand: Expr, ty: TypeName) -> Expr {
        self.node(ExprKind::Cast {
            operand: Box::new(operand),
            ty: Box::new(ty),
        })
    }
}

/// How a constructor or an aggregate makes its result.
struct Output {
    /// NULLs are left out.
    absent: bool,
    /// Keys must be unique.
    unique: bool,
    returning: Option<TypeName>,
}

impl Output {
    /// The type that is built, which starts the name of the function.
    fn built(&self) -> &'static str {
        match &self.returning {
            Some(ty) if ty.name.name == "jsonb" => "jsonb",
            _ => "json",
        }
    }

    fn returned(self, at: At, built: Expr) -> Expr {
        match self.returning {
            Some(ty) => at.returned(built, ty),
            None => built,
        }
    }
}

/// A query function with none of its clauses.
pub(in crate::parser) fn plain_query(
    function: JsonFunction,
    document: Expr,
    path: Expr,
    passing: Vec<(String, Expr)>,
) -> JsonQuery {
    JsonQuery {
        function,
        document,
        path,
        passing,
        returning: None,
        wrap_from: None,
        unquote: false,
        on_empty: None,
        on_error: None,
        column: None,
    }
}

impl Parser<'_> {
    /// The form that starts here, if it is one of SQL/JSON.
    pub(super) fn json_function(&mut self) -> Result<Option<ExprKind>> {
        let rule: fn(&mut Self, At) -> Result<Expr> = match self.peek().syntax() {
            "json_object" | "json_array" => Self::json_constructor,
            "json_objectagg" | "json_arrayagg" => Self::json_aggregate,
            "json_exists" | "json_value" | "json_query" => {
                return self.json_path_function().map(Some);
            }
            "json" | "json_scalar" | "json_serialize" => Self::json_conversion,
            _ => return Ok(None),
        };
        let keyword = self.peek().syntax().to_owned();
        let value = Box::new(rule(self, At(self.position()))?);
        Ok(Some(ExprKind::SqlJson { keyword, value }))
    }

    /// `[FORMAT JSON [ENCODING name]]`. Gives, if it is there, whether it has an encoding.
    pub(in crate::parser) fn json_format(&mut self) -> Result<Option<bool>> {
        self.after("format json", |p| {
            let position = p.position();
            let refusal =
                |message: String, code| Err(SyntaxError::new(message, position).with_code(code));
            match p.after("encoding", Self::name)?.as_deref() {
                None => Ok(false),
                Some("utf8") => Ok(true),
                Some("utf16" | "utf32") => refusal("unsupported JSON encoding".into(), "0A000"),
                Some(other) => refusal(format!("unrecognized JSON encoding: {other}"), "22023"),
            }
        })
    }

    pub(in crate::parser) fn json_item(&mut self, at: At) -> Result<Expr> {
        let value = self.expr()?;
        Ok(match self.json_format()? {
            Some(has_encoding) => at.node(ExprKind::JsonFormat {
                value: Box::new(value),
                has_encoding,
            }),
            None => value,
        })
    }

    /// A value, or with `keyed` a key and a value.
    fn json_entry(&mut self, at: At, keyed: bool) -> Result<Vec<Expr>> {
        let mut entry = Vec::new();
        if keyed {
            entry.push(self.expr()?);
            self.expect_any(&[":", "value"])?;
        }
        entry.push(self.json_item(at)?);
        Ok(entry)
    }

    fn json_returning(&mut self) -> Result<Option<TypeName>> {
        let ty = self.after("returning", Self::type_name)?;
        if self.json_format()? == Some(true) && ty.as_ref().is_none_or(|ty| ty.name.name != "bytea")
        {
            return Err(self
                .error("cannot set JSON encoding for non-bytea output types")
                .with_code("0A000"));
        }
        Ok(ty)
    }

    fn unique_keys(&mut self) -> bool {
        let unique = self.choice(&[("with unique", true), ("without unique", false)]);
        self.eat("keys");
        unique == Some(true)
    }

    /// The clauses that end a constructor or an aggregate.
    fn json_output(&mut self, keyed: bool) -> Result<Output> {
        let absent = self.choice(&[("absent on null", true), ("null on null", false)]);
        let output = Output {
            absent: absent.unwrap_or(!keyed),
            unique: self.unique_keys(),
            returning: self.json_returning()?,
        };
        self.expect(")")?;
        Ok(output)
    }

    fn json_constructor(&mut self, at: At) -> Result<Expr> {
        let keyed = self.take() == "json_object";
        self.expect("(")?;
        if !keyed && self.at_any(&["select", "with", "values", "table"]) {
            return self.json_array_of_query(at);
        }
        let entries = if self.at_any(&[")", "returning"]) {
            Vec::new()
        } else {
            self.list(|p| p.json_entry(at, keyed))?
        };
        let output = self.json_output(keyed)?;
        let (absent, unique, built) = (output.absent, output.unique, output.built());
        let function = format!(
            "{built}_construct_{}",
            if keyed { "object" } else { "array" }
        );
        let flags = [absent, unique].map(|flag| at.literal(Literal::Bool(flag)));
        let args = [flags.to_vec(), entries.concat()].concat();
        Ok(output.returned(at, at.call(&function, args)))
    }

    fn json_array_of_query(&mut self, at: At) -> Result<Expr> {
        let query = Box::new(self.query()?);
        let output = self.json_output(false)?;
        let alias = Some(Alias {
            name: Alias::ONE_COLUMN.into(),
            columns: vec!["a".into()],
        });
        let expr = at.call(
            &format!("{}_agg_strict", output.built()),
            vec![at.node(ExprKind::Column(vec![Alias::ONE_COLUMN.into(), "a".into()]))],
        );
        let select = Select {
            items: vec![SelectItem { expr, alias: None }],
            from: vec![FromItem::Subquery {
                query,
                lateral: false,
                alias,
            }],
            ..Select::default()
        };
        Ok(output.returned(at, at.node(ExprKind::Subquery(Box::new(select.into())))))
    }

    fn json_aggregate(&mut self, at: At) -> Result<Expr> {
        let keyed = self.take() == "json_objectagg";
        self.expect("(")?;
        let typed = |value: Expr| match value.kind {
            ExprKind::Literal(Literal::String(_) | Literal::Null) => {
                at.cast(value, at.ty("text")).into()
            }
            _ => value.into(),
        };
        let args = self.json_entry(at, keyed)?.into_iter().map(typed).collect();
        let order_by = self
            .after("order by", |p| p.list(Self::sort_key))?
            .unwrap_or_default();
        let output = self.json_output(keyed)?;
        let (absent, unique, built) = (output.absent, output.unique, output.built());
        let parts = [
            (true, built),
            (keyed, "_object"),
            (true, "_agg"),
            (unique, "_unique"),
            (absent, "_strict"),
        ];
        let name: String = parts
            .into_iter()
            .filter_map(|(wanted, part)| wanted.then_some(part))
            .collect();
        let mut call = FunctionCall {
            name: system_name(&name, at.0),
            args,
            order_by,
            ..FunctionCall::default()
        };
        self.aggregate_clauses(&mut call)?;
        Ok(output.returned(at, at.node(ExprKind::Call(Box::new(call)))))
    }

    fn json_conversion(&mut self, at: At) -> Result<Expr> {
        let keyword = self.take();
        self.parenthesized(|p| {
            let value = p.json_item(at)?;
            Ok(match keyword.as_str() {
                "json_scalar"
                    if matches!(
                        value.kind,
                        ExprKind::Literal(Literal::String(_) | Literal::Null)
                    ) =>
                {
                    at.call("to_json", vec![at.cast(value, at.ty("text"))])
                }
                "json_scalar" => at.call("to_json", vec![value]),
                "json" if p.unique_keys() => {
                    at.node(ExprKind::Unsupported("JSON() WITH UNIQUE KEYS".into()))
                }
                "json" => at.cast(value, at.ty("json")),
                _ => {
                    let text = at.cast(at.cast(value, at.ty("json")), at.ty("text"));
                    let ty = p.json_returning()?.unwrap_or_else(|| at.ty("text"));
                    if let name @ ("json" | "jsonb") = &*ty.name.name {
                        let message = format!(
                            "cannot use type {name} in RETURNING clause of JSON_SERIALIZE()"
                        );
                        return Err(SyntaxError::new(message, at.0).with_code("42804"));
                    }
                    at.returned(text, ty)
                }
            })
        })
    }

    /// `[PASSING value AS name, ...]`
    pub(in crate::parser) fn json_passing(&mut self, at: At) -> Result<Vec<(String, Expr)>> {
        self.list_after("passing", |p| {
            let value = p.json_item(at)?;
            p.expect("as")?;
            Ok((p.label()?, value))
        })
    }

    /// The clauses about wrappers and quotes. Gives whether there were any.
    pub(in crate::parser) fn json_wrapping(&mut self, query: &mut JsonQuery) -> Result<bool> {
        let wrapper = self.choice(&[
            ("with conditional", Some(2)),
            ("with unconditional", Some(1)),
            ("with", Some(1)),
            ("without", None),
        ]);
        if wrapper.is_some() {
            self.expect_any(&["array wrapper", "wrapper"])?;
        }
        let quotes = self.choice(&[("omit quotes", true), ("keep quotes", false)]);
        self.eat("on scalar string");
        (query.wrap_from, query.unquote) = (wrapper.flatten(), quotes == Some(true));
        if query.unquote && query.wrap_from.is_some() {
            return Err(self.error(
                "SQL/JSON QUOTES behavior must not be specified when WITH WRAPPER is used",
            ));
        }
        Ok(wrapper.is_some() || quotes.is_some())
    }

    pub(in crate::parser) fn json_behaviors(&mut self, query: &mut JsonQuery) -> Result<()> {
        let behaviors = [
            ("error", "ERROR"),
            ("null", "NULL"),
            ("unknown", "UNKNOWN"),
            ("true", "TRUE"),
            ("false", "FALSE"),
            ("empty object", "EMPTY OBJECT"),
            ("empty array", "EMPTY ARRAY"),
            ("empty", "EMPTY ARRAY"),
            ("default", "DEFAULT"),
        ];
        while let Some(keywords) = self.choice(&behaviors) {
            let value = (keywords == "DEFAULT").then(|| self.expr()).transpose()?;
            let behavior = Some(JsonBehavior { keywords, value });
            if query.function == JsonFunction::Exists
                || query.on_empty.is_some()
                || !self.eat("on empty")
            {
                query.on_error = behavior;
                return self.expect("on error");
            }
            query.on_empty = behavior;
        }
        Ok(())
    }

    fn json_path_function(&mut self) -> Result<ExprKind> {
        let at = At(self.position());
        let function = match &*self.take() {
            "json_exists" => JsonFunction::Exists,
            "json_value" => JsonFunction::Value,
            _ => JsonFunction::Query,
        };
        self.parenthesized(|p| {
            let document = p.json_item(at)?;
            p.expect(",")?;
            let mut query = plain_query(function, document, p.expr()?, p.json_passing(at)?);
            match function {
                JsonFunction::Exists => {}
                JsonFunction::Value => {
                    query.returning = p.after("returning", Self::type_name)?;
                    if p.at("format json") {
                        return Err(p.error(
                            "cannot specify FORMAT JSON in RETURNING clause of JSON_VALUE()",
                        ));
                    }
                }
                JsonFunction::Query => {
                    query.returning = p.json_returning()?;
                    p.json_wrapping(&mut query)?;
                }
            }
            p.json_behaviors(&mut query)?;
            Ok(ExprKind::JsonQuery(Box::new(query)))
        })
    }
}
