//! `JSON_TABLE`, which becomes a subquery: a row for each item that `jsonb_path_query` finds, left
//! joined to the rows of its nested paths.

use crate::ast::{
    Alias, Expr, ExprKind, FromItem, FunctionSource, Join, JoinCondition, JoinKind, Literal,
    Select, SelectItem, SourceFunction,
};
use crate::error::Result;
use crate::parser::Parser;
use crate::parser::expression::json::{At, PathArguments};

/// One `COLUMNS` clause. Its items are the relation `alias`.
struct Level {
    at: At,
    alias: String,
    variables: Expr,
    items: Vec<SelectItem>,
    nested: Vec<FromItem>,
}

impl Level {
    fn column(&self, name: &str) -> Expr {
        self.at
            .node(ExprKind::Column(vec![self.alias.clone(), name.to_owned()]))
    }

    fn arguments(&self, path: &str) -> PathArguments {
        [
            self.column("*item*"),
            self.at.text(path),
            self.variables.clone(),
        ]
    }
}

fn named(name: String, columns: &[&str]) -> Option<Alias> {
    Some(Alias {
        name,
        columns: columns.iter().map(ToString::to_string).collect(),
    })
}

fn join(at: At, kind: JoinKind, left: FromItem, right: FromItem) -> FromItem {
    let condition = JoinCondition::On(at.literal(Literal::Bool(kind == JoinKind::Left)));
    FromItem::Join(Box::new(Join {
        kind,
        left,
        right,
        condition,
        alias: None,
    }))
}

fn lateral(select: Select, alias: Option<Alias>) -> FromItem {
    FromItem::Subquery {
        query: Box::new(select.into()),
        lateral: true,
        alias,
    }
}

impl Parser<'_> {
    pub(super) fn json_table(&mut self) -> Result<FromItem> {
        let at = At(self.position());
        self.skip(1);
        let select = self.parenthesized(|p| {
            let arguments = p.path_arguments(at)?;
            let select = p.json_rows(arguments)?;
            p.eat_any(&["empty array on error", "empty on error"]);
            Ok(select)
        })?;
        Ok(lateral(
            select,
            self.alias()?.or(named("json_table".into(), &[])),
        ))
    }

    fn json_rows(&mut self, arguments: PathArguments) -> Result<Select> {
        let at = At(self.position());
        let variables = arguments[2].clone();
        let mut level = Level {
            at,
            alias: format!("*json {}*", at.0),
            variables,
            items: Vec::new(),
            nested: Vec::new(),
        };
        self.expect("columns")?;
        self.tuple(|p| p.nested(|p| p.json_column(&mut level)))?;
        let silent = at.literal(Literal::Bool(!self.eat("error on error")));
        let call = at.call(
            "jsonb_path_query",
            arguments.into_iter().chain([silent]).collect(),
        );
        let mut from = FromItem::Function(Box::new(FunctionSource {
            functions: vec![SourceFunction {
                call,
                columns: Vec::new(),
            }],
            lateral: true,
            ordinality: true,
            alias: named(level.alias, &["*item*", "*number*"]),
        }));
        // Sibling paths give their rows one after another, with NULL in each other's columns.
        if let Some(siblings) = level
            .nested
            .into_iter()
            .reduce(|left, right| join(at, JoinKind::Full, left, right))
        {
            let all = |parts| SelectItem {
                expr: at.node(ExprKind::Star(parts)),
                alias: None,
            };
            let inner = Select {
                items: vec![all(Vec::new())],
                from: vec![siblings],
                ..Select::default()
            };
            from = join(
                at,
                JoinKind::Left,
                from,
                lateral(inner, named("*nested*".into(), &[])),
            );
            level.items.push(all(vec!["*nested*".into()]));
        }
        Ok(Select {
            items: level.items,
            from: vec![from],
            ..Select::default()
        })
    }

    fn json_column(&mut self, level: &mut Level) -> Result<()> {
        let at = At(self.position());
        if self.eat("nested") {
            self.eat("path");
            let arguments = level.arguments(&self.string()?);
            self.after("as", Self::name)?;
            level.nested.push(lateral(self.json_rows(arguments)?, None));
            return Ok(());
        }
        let name = self.name()?;
        let expr = if self.eat("for ordinality") {
            at.cast(level.column("*number*"), at.ty("int4"))
        } else {
            let ty = self.type_name()?;
            let (is_json, is_test) = (self.json_format()?, self.eat("exists"));
            let own_key = format!("$.\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""));
            let arguments = level.arguments(&self.after("path", Self::string)?.unwrap_or(own_key));
            if is_test {
                at.cast(self.exists_call(at, arguments)?, ty)
            } else {
                let clauses = self.path_clauses(at)?;
                let is_wrapped = clauses
                    .options
                    .iter()
                    .any(|option| !option.starts_with("raise"));
                let is_query =
                    is_json || is_wrapped || ty.array || ty.name.name.starts_with("json");
                clauses.call(
                    at,
                    if is_query {
                        "jsonb_item_query"
                    } else {
                        "jsonb_item_value"
                    },
                    arguments,
                    ty,
                )
            }
        };
        let (keyword, value) = ("json_table".into(), Box::new(expr));
        level.items.push(SelectItem {
            expr: at.node(ExprKind::SqlJson { keyword, value }),
            alias: Some(name),
        });
        Ok(())
    }
}
