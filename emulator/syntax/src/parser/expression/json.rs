//! SQL/JSON. Each form becomes a call of a plain function, whose first arguments carry its clauses.

use super::{constant, system_call};
use crate::ast::{
    Alias, Expr, ExprKind, FromItem, FunctionCall, Literal, Select, SelectItem, TypeName,
};
use crate::error::Result;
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
            Some(ty) => at.cast(built, ty),
            None => built,
        }
    }
}

/// The document, path and variables of a query function.
pub(in crate::parser) type PathArguments = [Expr; 3];

/// The clauses after the path and type of `JSON_EXISTS`, `JSON_VALUE` or `JSON_QUERY`.
#[derive(Default)]
pub(in crate::parser) struct PathClauses {
    /// Words for the function: `wrap`, `wrap-several`, `unquote`, `raise-empty`, `raise-error`.
    pub options: Vec<&'static str>,
    on_empty: Option<Expr>,
    on_error: Option<Expr>,
}

impl PathClauses {
    pub fn call(self, at: At, function: &str, arguments: PathArguments, ty: TypeName) -> Expr {
        let null = || at.literal(Literal::Null);
        let fallbacks = [self.on_empty, self.on_error]
            .map(|value| at.cast(value.unwrap_or_else(null), ty.clone()));
        let args = arguments
            .into_iter()
            .chain([at.text(&self.options.join(" "))])
            .chain(fallbacks);
        at.cast(at.call(function, args.collect()), ty)
    }
}

impl Parser<'_> {
    /// The form that starts here, if it is one of SQL/JSON.
    pub(super) fn json_function(&mut self) -> Result<Option<ExprKind>> {
        let rule: fn(&mut Self, At) -> Result<Expr> = match self.peek().syntax() {
            "json_object" | "json_array" => Self::json_constructor,
            "json_objectagg" | "json_arrayagg" => Self::json_aggregate,
            "json_exists" | "json_value" | "json_query" => Self::json_path_function,
            "json" | "json_scalar" | "json_serialize" => Self::json_conversion,
            _ => return Ok(None),
        };
        let keyword = self.peek().syntax().to_owned();
        let value = Box::new(rule(self, At(self.position()))?);
        Ok(Some(ExprKind::SqlJson { keyword, value }))
    }

    pub(in crate::parser) fn json_format(&mut self) -> Result<bool> {
        let written = self.eat("format json");
        self.after("encoding", Self::name)?;
        Ok(written)
    }

    fn json_item(&mut self, at: At) -> Result<Expr> {
        let value = self.expr()?;
        Ok(if self.json_format()? {
            at.cast(value, at.ty("json"))
        } else {
            value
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
        self.json_format().map(|_| ty)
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
            name: "q".into(),
            columns: vec!["a".into()],
        });
        let expr = at.call(
            &format!("{}_agg_strict", output.built()),
            vec![at.node(ExprKind::Column(vec!["q".into(), "a".into()]))],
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
        let args = self
            .json_entry(at, keyed)?
            .into_iter()
            .map(Into::into)
            .collect();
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
                    at.cast(text, p.json_returning()?.unwrap_or_else(|| at.ty("text")))
                }
            })
        })
    }

    /// `document, path [AS name] [PASSING value AS name, ...]`
    pub(in crate::parser) fn path_arguments(&mut self, at: At) -> Result<PathArguments> {
        let document = at.cast(self.json_item(at)?, at.ty("jsonb"));
        self.expect(",")?;
        let path = at.cast(self.expr()?, at.ty("jsonpath"));
        self.after("as", Self::name)?;
        let variable = |p: &mut Self| {
            let value = p.json_item(at)?;
            p.expect("as")?;
            Ok([at.text(&p.label()?), value])
        };
        let variables = self
            .after("passing", |p| p.list(variable))?
            .unwrap_or_default();
        Ok([
            document,
            path,
            at.call("jsonb_build_object", variables.concat()),
        ])
    }

    pub(in crate::parser) fn path_clauses(&mut self, at: At) -> Result<PathClauses> {
        let mut clauses = PathClauses::default();
        let wrappers = [
            ("with conditional", "wrap-several"),
            ("with unconditional", "wrap"),
            ("with", "wrap"),
            ("without", ""),
        ];
        if let Some(wrapper) = self.choice(&wrappers) {
            self.expect_any(&["array wrapper", "wrapper"])?;
            clauses.options.push(wrapper);
        }
        clauses
            .options
            .extend(self.choice(&[("omit quotes", "unquote"), ("keep quotes", "")]));
        self.eat("on scalar string");
        let fixed = [
            ("null", Literal::Null),
            ("unknown", Literal::Null),
            ("true", Literal::Bool(true)),
            ("false", Literal::Bool(false)),
            ("empty object", Literal::String("{}".into())),
            ("empty array", Literal::String("[]".into())),
            ("empty", Literal::String("[]".into())),
        ];
        loop {
            let value = match self.choice(&fixed) {
                Some(literal) => Some(at.literal(literal)),
                None if self.eat("error") => None,
                None if self.eat("default") => Some(self.expr()?),
                None => return Ok(clauses),
            };
            match (
                self.expect_choice(&[("on empty", true), ("on error", false)])?,
                value,
            ) {
                (true, None) => clauses.options.push("raise-empty"),
                (false, None) => clauses.options.push("raise-error"),
                (true, value) => clauses.on_empty = value,
                (false, value) => clauses.on_error = value,
            }
        }
    }

    pub(in crate::parser) fn exists_call(
        &mut self,
        at: At,
        arguments: PathArguments,
    ) -> Result<Expr> {
        let mut clauses = self.path_clauses(at)?;
        clauses
            .on_error
            .get_or_insert(at.literal(Literal::Bool(false)));
        Ok(clauses.call(at, "jsonb_item_exists", arguments, at.ty("bool")))
    }

    fn json_path_function(&mut self, at: At) -> Result<Expr> {
        let keyword = self.take();
        self.parenthesized(|p| {
            let arguments = p.path_arguments(at)?;
            let (function, usual) = match keyword.as_str() {
                "json_exists" => return p.exists_call(at, arguments),
                "json_value" => ("jsonb_item_value", "text"),
                _ => ("jsonb_item_query", "jsonb"),
            };
            let ty = p.json_returning()?.unwrap_or_else(|| at.ty(usual));
            Ok(p.path_clauses(at)?.call(at, function, arguments, ty))
        })
    }
}
