//! The `FROM` clause.

use crate::ast::{
    Alias, Expr, ExprKind, FromItem, FunctionCall, FunctionSource, Join, JoinCondition, JoinKind,
    SourceFunction, TableRef, TableSample, TypedName,
};
use crate::error::{Result, SyntaxError};
use crate::parser::Parser;

const JOIN_KINDS: &[(&str, JoinKind)] = &[
    ("inner", JoinKind::Inner),
    ("left", JoinKind::Left),
    ("right", JoinKind::Right),
    ("full", JoinKind::Full),
];

impl Parser<'_> {
    /// One entry of `FROM`, with its joins.
    pub(super) fn table_source(&mut self) -> Result<FromItem> {
        self.nested(|p| {
            let mut item = p.single_source()?;
            while matches!(
                p.peek().syntax(),
                "join" | "inner" | "left" | "right" | "full" | "cross" | "natural"
            ) {
                item = p.join(item)?;
                p.link()?;
            }
            Ok(item)
        })
    }

    fn join(&mut self, left: FromItem) -> Result<FromItem> {
        let implied = self.choice(&[
            ("cross", JoinCondition::Cross),
            ("natural", JoinCondition::Natural),
        ]);
        let kind = match implied {
            Some(JoinCondition::Cross) => JoinKind::Inner,
            _ => self.choice(JOIN_KINDS).unwrap_or(JoinKind::Inner),
        };
        if kind != JoinKind::Inner {
            self.eat("outer");
        }
        self.expect("join")?;
        let (right, condition) = match implied {
            Some(condition) => (self.single_source()?, condition),
            // In `a JOIN b JOIN c ON x ON y`, the right side is itself a join.
            None => (self.table_source()?, self.join_condition()?),
        };
        Ok(FromItem::Join(Box::new(Join {
            kind,
            left,
            right,
            condition,
            alias: None,
        })))
    }

    fn join_condition(&mut self) -> Result<JoinCondition> {
        if self.eat("using") {
            return Ok(JoinCondition::Using {
                columns: self.tuple(Self::name)?,
                alias: self.after("as", Self::name)?,
            });
        }
        self.expect("on")?;
        self.expr().map(JoinCondition::On)
    }

    fn single_source(&mut self) -> Result<FromItem> {
        let lateral = self.eat("lateral");
        if self.at_subquery() {
            return Ok(FromItem::Subquery {
                query: self.subquery()?,
                lateral,
                alias: self.alias()?,
            });
        }
        if self.at("json_table (") {
            return self.json_table();
        }
        if let Some(functions) = self.source_functions()? {
            return self.function_source(functions, lateral);
        }
        if lateral {
            self.qualified_name()?;
            return Err(self.unexpected());
        }
        if self.eat("(") {
            let FromItem::Join(mut join) = self.table_source()? else {
                return Err(self.unexpected());
            };
            self.expect(")")?;
            join.alias = self.alias()?.or(join.alias);
            return Ok(FromItem::Join(join));
        }
        let (name, only) = self.relation()?;
        let table = TableRef {
            name,
            only,
            alias: self.alias()?,
        };
        if self.eat("tablesample") {
            return Ok(FromItem::Sample(Box::new(TableSample {
                table,
                method: self.function_name()?,
                args: self.tuple(Self::expr)?,
                seed: self.after("repeatable", |p| p.parenthesized(Self::expr))?,
            })));
        }
        Ok(FromItem::Table(table))
    }

    fn alias_name(&mut self) -> Result<Option<String>> {
        (self.eat("as") || self.peek().is_name())
            .then(|| self.name())
            .transpose()
    }

    pub(super) fn alias(&mut self) -> Result<Option<Alias>> {
        let Some(name) = self.alias_name()? else {
            return Ok(None);
        };
        Ok(Some(Alias {
            name,
            columns: self.optional_tuple(Self::name)?,
        }))
    }

    /// A call without aggregate clauses, if one comes next.
    pub(in crate::parser) fn plain_call(&mut self) -> Result<Option<Expr>> {
        let position = self.position();
        let kind = match self.special_function()? {
            None if self.at_call() => {
                let name = self.function_name()?;
                Some(ExprKind::Call(self.call_of(name)?))
            }
            special => special,
        };
        Ok(kind.map(|kind| Expr { kind, position }))
    }

    fn source_functions(&mut self) -> Result<Option<Vec<SourceFunction>>> {
        if !self.eat("rows from") {
            return Ok(self.plain_call()?.map(|call| {
                vec![SourceFunction {
                    call,
                    columns: Vec::new(),
                }]
            }));
        }
        let functions = self.tuple(|p| {
            let call = p.plain_call()?.ok_or_else(|| p.unexpected())?;
            let columns = p
                .after("as", |p| p.tuple(Self::typed_name))?
                .unwrap_or_default();
            Ok(SourceFunction { call, columns })
        })?;
        Ok(Some(functions))
    }

    fn function_source(
        &mut self,
        functions: Vec<SourceFunction>,
        lateral: bool,
    ) -> Result<FromItem> {
        let ordinality = self.eat("with ordinality");
        let mut functions: Vec<_> = functions.into_iter().flat_map(split_unnest).collect();
        let (alias, columns) = self.function_alias()?;
        match functions.as_mut_slice() {
            [
                SourceFunction {
                    call:
                        Expr {
                            kind: ExprKind::Unsupported(feature),
                            position,
                        },
                    ..
                },
            ] => {
                return Ok(FromItem::Unsupported {
                    feature: feature.clone(),
                    position: *position,
                });
            }
            _ if columns.is_empty() => {}
            [only] if !ordinality => only.columns = columns,
            several => {
                let what = if ordinality {
                    "WITH ORDINALITY cannot be used with"
                } else {
                    "ROWS FROM() with multiple functions cannot have"
                };
                let position = several.first().map_or(0, |function| function.call.position);
                return Err(SyntaxError::new(
                    format!("{what} a column definition list"),
                    position,
                ));
            }
        }
        Ok(FromItem::Function(Box::new(FunctionSource {
            functions,
            lateral,
            ordinality,
            alias,
        })))
    }

    fn function_alias(&mut self) -> Result<(Option<Alias>, Vec<TypedName>)> {
        if self.at("as (") {
            self.skip(1);
            return Ok((None, self.tuple(Self::typed_name)?));
        }
        let Some(name) = self.alias_name()? else {
            return Ok((None, Vec::new()));
        };
        if self.at("(") && self.peek_at(2).is_label() {
            return Ok((
                Some(Alias {
                    name,
                    columns: Vec::new(),
                }),
                self.tuple(Self::typed_name)?,
            ));
        }
        Ok((
            Some(Alias {
                name,
                columns: self.optional_tuple(Self::name)?,
            }),
            Vec::new(),
        ))
    }
}

/// `unnest(a, b)` means `unnest(a), unnest(b)`.
fn split_unnest(function: SourceFunction) -> Vec<SourceFunction> {
    let ExprKind::Call(call) = &function.call.kind else {
        return vec![function];
    };
    if call.name.name != "unnest" || call.name.schema.is_some() || call.args.len() < 2 {
        return vec![function];
    }
    let single = |argument| {
        let call = FunctionCall {
            name: call.name.clone(),
            args: vec![argument],
            ..FunctionCall::default()
        };
        let call = Expr {
            kind: ExprKind::Call(Box::new(call)),
            position: function.call.position,
        };
        SourceFunction {
            call,
            columns: Vec::new(),
        }
    };
    call.args.iter().cloned().map(single).collect()
}
