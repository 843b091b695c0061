//! Queries: `WITH`, set operations, and the clauses that order and limit.

mod dml;
mod from;
mod json_table;
mod select;

pub(super) use select::SelectInto;

use super::Parser;
use super::expression::constant;
use crate::ast::{
    Cte, Cycle, Expr, Literal, LockStrength, LockWait, Locking, OrderBy, Query, QueryBody, Search,
    SetOperator, With,
};
use crate::error::{Result, SyntaxError};

impl Parser<'_> {
    pub fn query(&mut self) -> Result<Query> {
        let with = self.with()?;
        self.query_with(with)
    }

    /// `(query)`
    pub(super) fn subquery(&mut self) -> Result<Box<Query>> {
        self.parenthesized(Self::query).map(Box::new)
    }

    /// Tells `((SELECT 1) UNION ...)` from `((SELECT 1) + 1)` by what follows each inner parenthesis.
    pub(super) fn at_subquery(&self) -> bool {
        if !self.at("(") {
            return false;
        }
        let mut ahead = 1;
        while self.peek_at(ahead).is("(") {
            let following = self.peek_at(self.past_parentheses(ahead)).syntax();
            if !matches!(
                following,
                ")" | "union"
                    | "intersect"
                    | "except"
                    | "order"
                    | "limit"
                    | "offset"
                    | "fetch"
                    | "for"
            ) {
                return false;
            }
            ahead += 1;
        }
        match self.peek_at(ahead).syntax() {
            "values" => self.peek_at(ahead + 1).is("("),
            word => matches!(word, "select" | "with" | "table"),
        }
    }

    fn query_with(&mut self, with: Option<With>) -> Result<Query> {
        self.nested(|p| {
            let mut query = p.unions()?;
            if with.is_some() {
                p.refuse_second("WITH", query.with.is_some())?;
                query.with = with;
            }
            p.query_clauses(&mut query)?;
            Ok(query)
        })
    }

    fn refuse_second(&self, clause: &str, present: bool) -> Result<()> {
        if present {
            Err(self.error(format!("multiple {clause} clauses not allowed")))
        } else {
            Ok(())
        }
    }

    fn with(&mut self) -> Result<Option<With>> {
        self.after("with", |p| {
            let recursive = !p.peek_at(1).is("as") && p.eat("recursive");
            Ok(With {
                recursive,
                ctes: p.list(Self::cte)?,
            })
        })
    }

    fn cte(&mut self) -> Result<Cte> {
        let position = self.position();
        let name = self.name()?;
        let columns = self.optional_tuple(Self::name)?;
        self.expect("as")?;
        let materialized = self.choice(&[("materialized", true), ("not materialized", false)]);
        Ok(Cte {
            name,
            columns,
            materialized,
            statement: self.parenthesized(|p| p.nested(Self::preparable))?,
            search: self.after("search", Self::search)?,
            cycle: self.after("cycle", Self::cycle)?,
            position,
        })
    }

    fn search(&mut self) -> Result<Search> {
        let breadth_first =
            self.expect_choice(&[("depth first by", false), ("breadth first by", true)])?;
        let columns = self.list(Self::name)?;
        self.expect("set")?;
        Ok(Search {
            breadth_first,
            columns,
            sequence: self.name()?,
        })
    }

    fn cycle(&mut self) -> Result<Cycle> {
        let columns = self.list(Self::name)?;
        self.expect("set")?;
        let mark = self.name()?;
        let [mut found, mut otherwise] =
            [true, false].map(|value| constant(Literal::Bool(value), self.position()));
        if self.eat("to") {
            found = self.primary()?;
            self.expect("default")?;
            otherwise = self.primary()?;
        }
        self.expect("using")?;
        Ok(Cycle {
            columns,
            mark,
            found,
            otherwise,
            path: self.name()?,
        })
    }

    fn unions(&mut self) -> Result<Query> {
        let operators = [
            ("union", SetOperator::Union),
            ("except", SetOperator::Except),
        ];
        self.set_operations(&operators, |p| {
            p.set_operations(&[("intersect", SetOperator::Intersect)], Self::query_term)
        })
    }

    fn set_operations(
        &mut self,
        operators: &[(&str, SetOperator)],
        operand: fn(&mut Self) -> Result<Query>,
    ) -> Result<Query> {
        let mut left = operand(self)?;
        while let Some(operator) = self.choice(operators) {
            let all = self.choice(&[("all", true), ("distinct", false)]) == Some(true);
            let right = Box::new(operand(self)?);
            self.link()?;
            let body = QueryBody::SetOperation {
                operator,
                all,
                left: Box::new(left),
                right,
            };
            left = Query {
                body,
                ..Query::default()
            };
        }
        Ok(left)
    }

    fn query_term(&mut self) -> Result<Query> {
        if self.eat("select") {
            return self.select().map(Query::from);
        }
        if self.eat("values") {
            let body = QueryBody::Values(self.list(|p| p.tuple(Self::expr))?);
            return Ok(Query {
                body,
                ..Query::default()
            });
        }
        if self.at("table") {
            return self.table_query().map(Query::from);
        }
        self.parenthesized(Self::query)
    }

    pub(super) fn query_clauses(&mut self, query: &mut Query) -> Result<()> {
        if self.at("order") {
            self.refuse_second("ORDER BY", !query.order_by.is_empty())?;
            query.order_by = self.order_by()?;
        }
        let locked_first = self.locking(query)?;
        let offset_first = self.offset(query)?;
        self.limit(query)?;
        if !offset_first {
            self.offset(query)?;
        }
        if !locked_first {
            self.locking(query)?;
        }
        if query.with_ties
            && query
                .locking
                .iter()
                .any(|it| it.wait == LockWait::SkipLocked)
        {
            return Err(self.error("SKIP LOCKED and WITH TIES options cannot be used together"));
        }
        Ok(())
    }

    pub(super) fn order_by(&mut self) -> Result<Vec<OrderBy>> {
        if !self.eat("order") {
            return Ok(Vec::new());
        }
        self.expect("by")?;
        self.list(Self::sort_key)
    }

    pub(super) fn sort_key(&mut self) -> Result<OrderBy> {
        let expr = self.expr()?;
        let descending = if self.eat("using") {
            let position = self.position();
            match self.operator()?.as_str() {
                "<" => false,
                ">" => true,
                other => {
                    let message = format!("ORDER BY USING {other} is not supported");
                    return Err(SyntaxError::new(message, position).with_code("0A000"));
                }
            }
        } else {
            self.descending()
        };
        Ok(OrderBy {
            expr,
            descending,
            nulls_first: self.nulls_first(),
        })
    }

    pub(super) fn descending(&mut self) -> bool {
        self.choice(&[("asc", false), ("desc", true)]) == Some(true)
    }

    pub(super) fn nulls_first(&mut self) -> Option<bool> {
        self.choice(&[("nulls first", true), ("nulls last", false)])
    }

    fn offset(&mut self, query: &mut Query) -> Result<bool> {
        let present = self.eat("offset");
        if present {
            self.refuse_second("OFFSET", query.offset.is_some())?;
            query.offset = Some(self.expr()?);
            self.eat_any(&["row", "rows"]);
        }
        Ok(present)
    }

    fn limit(&mut self, query: &mut Query) -> Result<()> {
        let position = self.position();
        let Some(standard) = self.choice(&[("limit", false), ("fetch", true)]) else {
            return Ok(());
        };
        self.refuse_second("LIMIT", query.limit.is_some())?;
        if standard {
            query.limit = Some(self.fetch_count()?);
            query.with_ties = self.expect_choice(&[("only", false), ("with ties", true)])?;
            if query.with_ties && query.order_by.is_empty() {
                return Err(SyntaxError::new(
                    "WITH TIES cannot be specified without ORDER BY clause",
                    position,
                ));
            }
            return Ok(());
        }
        query.limit = Some(if self.eat("all") {
            constant(Literal::Null, position)
        } else {
            self.expr()?
        });
        if self.at(",") {
            return Err(
                SyntaxError::new("LIMIT #,# syntax is not supported", position)
                    .with_hint("Use separate LIMIT and OFFSET clauses."),
            );
        }
        Ok(())
    }

    fn fetch_count(&mut self) -> Result<Expr> {
        self.expect_any(&["first", "next"])?;
        let count = if self.at_any(&["row", "rows"]) {
            constant(Literal::Integer(1), self.position())
        } else {
            self.restricted_expr()?
        };
        self.expect_any(&["row", "rows"])?;
        Ok(count)
    }

    fn locking(&mut self, query: &mut Query) -> Result<bool> {
        let present = self.at("for");
        while !self.eat("for read only") && self.eat("for") {
            let strength = self.expect_choice(&[
                ("update", LockStrength::Update),
                ("no key update", LockStrength::NoKeyUpdate),
                ("share", LockStrength::Share),
                ("key share", LockStrength::KeyShare),
            ])?;
            let tables = self.list_after("of", Self::qualified_name)?;
            let wait = self.choice(&[
                ("nowait", LockWait::NoWait),
                ("skip locked", LockWait::SkipLocked),
            ]);
            query.locking.push(Locking {
                strength,
                tables,
                wait: wait.unwrap_or(LockWait::Wait),
            });
        }
        Ok(present)
    }
}
