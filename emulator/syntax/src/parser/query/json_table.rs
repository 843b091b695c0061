//! `JSON_TABLE`, which becomes a subquery: a row for each item that `jsonb_path_query` finds, left
//! joined to the rows of its nested paths.

use crate::ast::{
    Alias, Expr, ExprKind, FromItem, FunctionSource, Join, JoinCondition, JoinKind, JsonFunction,
    Literal, Select, SelectItem, SourceFunction,
};
use crate::error::{Result, SyntaxError};
use crate::parser::Parser;
use crate::parser::expression::json::{At, plain_query};

/// What all the levels share.
struct Table {
    passing: Vec<(String, Expr)>,
    /// Those of the columns and paths so far.
    names: Vec<String>,
}

/// One `COLUMNS` clause. Its items are the relation `alias`.
struct Level {
    at: At,
    alias: String,
    items: Vec<SelectItem>,
    nested: Vec<FromItem>,
}

impl Level {
    fn column(&self, name: &str) -> Expr {
        self.at
            .node(ExprKind::Column(vec![self.alias.clone(), name.to_owned()]))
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
            let document = at.cast(p.json_item(at)?, at.ty("jsonb"));
            p.expect(",")?;
            let ExprKind::Literal(Literal::String(path)) = p.expr()?.kind else {
                return Err(p
                    .error("only string constants are supported in JSON_TABLE path specification")
                    .with_code("0A000"));
            };
            let mut table = Table {
                passing: Vec::new(),
                names: Vec::new(),
            };
            p.after("as", |p| p.json_name(&mut table))?;
            table.passing = p.json_passing(at)?;
            let select = p.json_rows(document, &path, &mut table)?;
            p.eat_any(&["empty array on error", "empty on error"]);
            Ok(select)
        })?;
        Ok(lateral(
            select,
            self.alias()?.or(named("json_table".into(), &[])),
        ))
    }

    fn json_name(&mut self, table: &mut Table) -> Result<String> {
        let (position, name) = (self.position(), self.name()?);
        if table.names.contains(&name) {
            let message = format!("duplicate JSON_TABLE column or path name: {name}");
            return Err(SyntaxError::new(message, position).with_code("42712"));
        }
        table.names.push(name.clone());
        Ok(name)
    }

    fn json_rows(&mut self, document: Expr, path: &str, table: &mut Table) -> Result<Select> {
        let at = At(self.position());

        let mut level = Level {
            at,
            alias: format!("*json {}*", at.0),
            items: Vec::new(),
            nested: Vec::new(),
        };
        self.expect("columns")?;
        self.tuple(|p| p.nested(|p| p.json_column(&mut level, table)))?;
        let silent = at.literal(Literal::Bool(!self.eat("error on error")));
        let pairs = table
            .passing
            .iter()
            .flat_map(|(name, value)| [at.text(name), value.clone()]);
        let variables = at.call("jsonb_build_object", pairs.collect());
        let call = at.call(
            "jsonb_path_query",
            vec![document, at.text(path), variables, silent],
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

    fn json_column(&mut self, level: &mut Level, table: &mut Table) -> Result<()> {
        let (at, item) = (At(self.position()), level.column("*item*"));
        if self.eat("nested") {
            self.eat("path");
            let path = self.string()?;
            self.after("as", |p| p.json_name(table))?;
            level
                .nested
                .push(lateral(self.json_rows(item, &path, table)?, None));
            return Ok(());
        }
        let name = self.json_name(table)?;
        let expr = if self.eat("for ordinality") {
            at.cast(level.column("*number*"), at.ty("int4"))
        } else {
            let ty = self.type_name()?;
            let is_json = self.json_format()?.is_some();
            let function = if self.eat("exists") {
                JsonFunction::Exists
            } else {
                JsonFunction::Value
            };
            let own_key = format!("$.\"{}\"", name.replace('\\', "\\\\").replace('"', "\\\""));
            let path = at.text(&self.after("path", Self::string)?.unwrap_or(own_key));
            let mut query = plain_query(function, item, path, table.passing.clone());
            (query.returning, query.column) = (Some(ty), Some(name.clone()));
            if function == JsonFunction::Value && (self.json_wrapping(&mut query)? || is_json) {
                query.function = JsonFunction::Query;
            }
            self.json_behaviors(&mut query)?;
            at.node(ExprKind::JsonQuery(Box::new(query)))
        };
        let (keyword, value) = ("json_table".into(), Box::new(expr));
        level.items.push(SelectItem {
            expr: at.node(ExprKind::SqlJson { keyword, value }),
            alias: Some(name),
        });
        Ok(())
    }
}
