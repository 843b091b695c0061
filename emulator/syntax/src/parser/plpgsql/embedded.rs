//! SQL inside PL/pgSQL. As in Postgres, its end is found first, and then it is parsed by itself.

use std::ops::Range;

use crate::ast::plpgsql::{Expression, IntoClause, RowSource, Sql, StepKind};
use crate::ast::{Expr, ExprKind, Query, QueryBody, Select, Sourced};
use crate::error::Result;
use crate::lexer::Token;
use crate::parser::Parser;
use crate::script::Boundary;

impl<'a> Parser<'a> {
    /// The index of the first of `ends` outside brackets. The first of them names what is missing.
    pub(super) fn find_end(&mut self, ends: &[&str], what: &str) -> Result<usize> {
        let start = self.index;
        let mut depth = 0_usize;
        loop {
            match self.peek().syntax() {
                word if depth == 0 && ends.contains(&word) => {
                    return Ok(std::mem::replace(&mut self.index, start));
                }
                "(" | "[" => depth += 1,
                ")" | "]" if depth > 0 => depth -= 1,
                ")" | "]" => return Err(self.error_near("mismatched parentheses")),
                _ if !self.at_statement_end() => {}
                _ if depth > 0 || self.at_end() && self.lexical_error.is_some() => {
                    return Err(self.error_near("mismatched parentheses"));
                }
                _ => {
                    return Err(self.error(format!(
                        "missing \"{}\" at end of SQL {what}",
                        ends[0].to_ascii_uppercase()
                    )));
                }
            }
            self.skip(1);
        }
    }

    fn parse_apart<T>(
        &self,
        tokens: Vec<Token<'a>>,
        rule: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let end = tokens.last().map_or(self.position(), |last| last.end);
        Self {
            depth: self.depth,
            ..Self::over(self.source, tokens, end)
        }
        .whole(rule)
    }

    fn parse_until<T>(
        &mut self,
        ends: &[&str],
        what: &str,
        rule: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Sourced<T>> {
        let end = self.find_end(ends, what)?;
        if end == self.index {
            return Err(self.error_near(if what == "expression" {
                "missing expression"
            } else {
                "missing SQL statement"
            }));
        }
        self.sourced(|p| {
            let tokens = p.tokens[p.index..end].to_vec();
            p.index = end;
            p.parse_apart(tokens, rule)
        })
    }

    pub(super) fn expression_until(&mut self, ends: &[&str]) -> Result<Expression> {
        self.parse_until(ends, "expression", |p| {
            let position = p.position();
            let mut query = p.implied_select()?;
            Ok(take_lone_expression(&mut query).unwrap_or_else(|| Expr {
                kind: ExprKind::Subquery(Box::new(query)),
                position,
            }))
        })
    }

    pub(super) fn sql_until(&mut self, ends: &[&str]) -> Result<Sql> {
        self.parse_until(ends, "statement", Self::statement)
    }

    /// A `SELECT` without its first word.
    fn implied_select(&mut self) -> Result<Query> {
        let mut query = Query::from(self.select()?);
        self.query_clauses(&mut query)?;
        Ok(query)
    }

    pub(super) fn perform(&mut self) -> Result<StepKind> {
        if let Some(verb) = self.tokens.get_mut(self.index) {
            verb.text = "select".into();
        }
        let Sourced { node, text } = self.sql_until(&[";"])?;
        Ok(StepKind::Perform(Sourced {
            node,
            text: format!("SELECT{}", &text["perform".len()..]),
        }))
    }

    /// `EXECUTE command [USING values]`, or a query.
    pub(super) fn row_source(&mut self, end: &str) -> Result<RowSource> {
        if !self.eat("execute") {
            return self.sql_until(&[end]).map(RowSource::Static);
        }
        let command = self.expression_until(&[end, "using"])?;
        let using = self.list_after("using", |p| p.expression_until(&[end, ","]))?;
        Ok(RowSource::Dynamic { command, using })
    }

    pub(super) fn dynamic_statement(&mut self) -> Result<StepKind> {
        self.expect("execute")?;
        let command = self.expression_until(&[";", "into", "using"])?;
        let into_first = self.after("into", Self::targets_of_into)?;
        let using = self.list_after("using", |p| p.expression_until(&[";", ",", "into"]))?;
        let into = match into_first {
            None => self.after("into", Self::targets_of_into)?,
            found => found,
        };
        Ok(StepKind::Run {
            source: RowSource::Dynamic { command, using },
            into,
        })
    }

    fn targets_of_into(&mut self) -> Result<IntoClause> {
        Ok(IntoClause {
            strict: self.eat("strict"),
            targets: self.list(Self::target)?,
        })
    }

    /// An SQL statement, from which `INTO targets` is taken out wherever it stands.
    pub(super) fn static_statement(&mut self) -> Result<StepKind> {
        let start = self.position();
        let mut boundary = Boundary::default();
        let mut tokens: Vec<Token> = Vec::new();
        let mut into: Option<(IntoClause, Range<u32>)> = None;
        while !boundary.ends_at(self.peek()) {
            if self.at_end() {
                return Err(self.error_near("unexpected end of function definition"));
            }
            if !self.at("into")
                || tokens
                    .last()
                    .is_none_or(|last| last.is("insert") || last.is("merge"))
            {
                tokens.push(self.peek().clone());
                self.skip(1);
                continue;
            }
            if into.is_some() {
                return Err(self.error_near("INTO specified more than once"));
            }
            let into_start = self.position();
            self.skip(1);
            into = Some((self.targets_of_into()?, into_start..self.previous_end()));
        }
        let mut text = self.text_since(start).to_owned();
        if let Some((_, span)) = &into {
            text.replace_range(
                (span.start - start) as usize..(span.end - start) as usize,
                &" ".repeat(span.len()),
            );
            text.truncate(text.trim_end().len());
        }
        let node = self.parse_apart(tokens, Self::statement)?;
        Ok(StepKind::Run {
            source: RowSource::Static(Sourced { node, text }),
            into: into.map(|(clause, _)| clause),
        })
    }
}

/// Takes the one entry of the select list, if the query has nothing else.
fn take_lone_expression(query: &mut Query) -> Option<Expr> {
    let Query {
        body: QueryBody::Select(select),
        limit: None,
        offset: None,
        ..
    } = query
    else {
        return None;
    };
    let Select {
        items,
        from,
        filter: None,
        group_by,
        having: None,
        ..
    } = select.as_mut()
    else {
        return None;
    };
    let lone = items.len() == 1 && from.is_empty() && group_by.is_empty();
    items.pop_if(|_| lone).map(|item| item.expr)
}
