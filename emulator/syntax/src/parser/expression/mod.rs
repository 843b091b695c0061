//! Operators and their precedence. The operands are in the files beside this one.

mod call;
pub(super) mod json;
mod primary;
mod special;
mod window;

use super::Parser;
use super::name::system_name;
use crate::ast::{Expr, ExprKind, FunctionCall, IsTest, JsonKind, Literal};
use crate::error::Result;
use crate::lexer::TokenKind;

/// Postgres's precedence table, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Lowest,
    Or,
    And,
    Not,
    Is,
    Comparison,
    /// `BETWEEN`, `IN`, `LIKE`, `ILIKE` and `SIMILAR TO`
    Membership,
    Operator,
    Sum,
    Product,
    Power,
    AtTimeZone,
    Collate,
    Sign,
    Cast,
}

/// Postgres's `a_expr` and `b_expr`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Grammar {
    Full,
    /// No keyword operators, for places where `NOT`, `AND` or `IN` may follow the expression.
    Restricted,
}

impl Parser<'_> {
    pub fn expr(&mut self) -> Result<Expr> {
        self.expr_above(Precedence::Lowest, Grammar::Full)
    }

    pub(super) fn restricted_expr(&mut self) -> Result<Expr> {
        self.expr_above(Precedence::Lowest, Grammar::Restricted)
    }

    /// Parses for as long as the operators bind tighter than `floor`.
    fn expr_above(&mut self, floor: Precedence, grammar: Grammar) -> Result<Expr> {
        self.nested(|p| {
            let mut left = p.prefixed(grammar)?;
            while let Some(precedence) = p.next_precedence(grammar).filter(|next| *next > floor) {
                left = p.infix(left, precedence, grammar)?;
            }
            Ok(left)
        })
    }

    fn prefixed(&mut self, grammar: Grammar) -> Result<Expr> {
        let position = self.position();
        if grammar == Grammar::Full && self.eat("not") {
            let operand = self.expr_above(Precedence::Not, grammar)?;
            return Ok(Expr {
                kind: ExprKind::Not(Box::new(operand)),
                position,
            });
        }
        let precedence = match self.next_precedence(grammar) {
            Some(Precedence::Sum) => Precedence::Sign,
            Some(Precedence::Operator) => Precedence::Operator,
            _ => return self.primary(),
        };
        let operator = self.qualified_operator()?;
        let operand = self.expr_above(precedence, grammar)?;
        let kind = match negated_number(&operand).filter(|_| operator == "-") {
            Some(literal) => ExprKind::Literal(literal),
            None => ExprKind::Unary {
                operator,
                operand: Box::new(operand),
            },
        };
        Ok(Expr { kind, position })
    }

    fn next_precedence(&self, grammar: Grammar) -> Option<Precedence> {
        let token = self.peek();
        let following = self.peek_at(1).syntax();
        Some(match token.syntax() {
            "," | ")" => return None,
            "::" => Precedence::Cast,
            "=" | "<>" | "<" | ">" | "<=" | ">=" => Precedence::Comparison,
            "+" | "-" => Precedence::Sum,
            "*" | "/" | "%" => Precedence::Product,
            "^" => Precedence::Power,
            _ if token.kind == TokenKind::Operator => Precedence::Operator,
            "operator" if following == "(" => Precedence::Operator,
            "is" if self.at_any(&["is distinct", "is not distinct"]) => Precedence::Is,
            _ if grammar == Grammar::Restricted => return None,
            "isnull" | "notnull" => Precedence::Is,
            // With nothing after it, the word is a column's label: `SELECT a collate, b`.
            _ if matches!(following, "," | "from") => return None,
            "or" => Precedence::Or,
            "and" => Precedence::And,
            "is" => Precedence::Is,
            "between" | "in" | "like" | "ilike" => Precedence::Membership,
            "similar" if following == "to" => Precedence::Membership,
            "not" if matches!(following, "between" | "in" | "like" | "ilike" | "similar") => {
                Precedence::Membership
            }
            "at" if matches!(following, "time" | "local") => Precedence::AtTimeZone,
            "collate" => Precedence::Collate,
            _ => return None,
        })
    }

    fn infix(&mut self, left: Expr, precedence: Precedence, grammar: Grammar) -> Result<Expr> {
        let position = self.position();
        let kind = match precedence {
            Precedence::Or => ExprKind::Or(self.connected(left, "or", precedence)?),
            Precedence::And => ExprKind::And(self.connected(left, "and", precedence)?),
            Precedence::Is => self.is_test(left, grammar)?,
            Precedence::Membership => self.membership(left)?,
            Precedence::AtTimeZone => self.at_time_zone(left)?,
            Precedence::Collate => {
                self.skip(1);
                ExprKind::Collate {
                    operand: Box::new(left),
                    collation: Box::new(self.qualified_name()?),
                }
            }
            Precedence::Cast => {
                self.skip(1);
                ExprKind::Cast {
                    operand: Box::new(left),
                    ty: Box::new(self.type_name()?),
                }
            }
            _ => {
                let operator = self.qualified_operator()?;
                if self.at_quantifier() {
                    self.quantified(left, operator)?
                } else {
                    let right = Box::new(self.right_operand(precedence, grammar)?);
                    ExprKind::Binary {
                        operator,
                        left: Box::new(left),
                        right,
                    }
                }
            }
        };
        self.link()?;
        Ok(Expr { kind, position })
    }

    /// Also refuses a chain such as `a < b < c`, whose operators do not associate.
    fn right_operand(&mut self, precedence: Precedence, grammar: Grammar) -> Result<Expr> {
        let right = self.expr_above(precedence, grammar)?;
        let associates = !matches!(
            precedence,
            Precedence::Is | Precedence::Comparison | Precedence::Membership
        );
        if !associates && self.next_precedence(grammar) == Some(precedence) {
            return Err(self.unexpected());
        }
        Ok(right)
    }

    /// A symbol, or `OPERATOR(schema.symbol)`.
    pub(super) fn operator(&mut self) -> Result<String> {
        let spelled_out = self.eat("operator (");
        while self.peek().is_name() && self.peek_at(1).is(".") {
            self.skip(2);
        }
        let symbol = self.take_if(self.peek().kind == TokenKind::Operator)?;
        if spelled_out {
            self.expect(")")?;
        }
        Ok(symbol)
    }

    /// As [`Self::operator`], with any schema and a dot before the symbol.
    fn qualified_operator(&mut self) -> Result<String> {
        if !self.at("operator (") {
            return self.operator();
        }
        self.skip(1);
        Ok(self.parenthesized(Self::operator_name)?.to_string())
    }

    fn connected(
        &mut self,
        mut first: Expr,
        word: &str,
        precedence: Precedence,
    ) -> Result<Vec<Expr>> {
        // Postgres extends a list on the left, even one in parentheses.
        let mut operands = match (&mut first.kind, word) {
            (ExprKind::And(list), "and") | (ExprKind::Or(list), "or") => std::mem::take(list),
            _ => vec![first],
        };
        while self.eat(word) {
            operands.push(self.expr_above(precedence, Grammar::Full)?);
        }
        Ok(operands)
    }

    fn at_quantifier(&self) -> bool {
        matches!(self.peek().syntax(), "any" | "some" | "all")
    }

    fn quantified(&mut self, left: Expr, operator: String) -> Result<ExprKind> {
        let all = self.take() == "all";
        let left = Box::new(left);
        Ok(if self.at_subquery() {
            ExprKind::QuantifiedQuery {
                left,
                operator,
                all,
                query: self.subquery()?,
            }
        } else {
            ExprKind::QuantifiedArray {
                left,
                operator,
                all,
                array: Box::new(self.parenthesized(Self::expr)?),
            }
        })
    }

    fn is_test(&mut self, operand: Expr, grammar: Grammar) -> Result<ExprKind> {
        let position = self.position();
        let operand = Box::new(operand);
        let word = self.take();
        if word != "is" {
            return Ok(ExprKind::Is {
                operand,
                test: IsTest::Null,
                negated: word == "notnull",
            });
        }
        let negated = self.eat("not");
        if self.eat("distinct") {
            self.expect("from")?;
            let right = Box::new(self.right_operand(Precedence::Is, grammar)?);
            return Ok(ExprKind::IsDistinct {
                left: operand,
                right,
                negated,
            });
        }
        if self.eat("document") {
            return Ok(ExprKind::Unsupported("XML".into()));
        }
        if self.at("normalized") || self.peek_at(1).is("normalized") {
            let mut args = vec![*operand];
            if !self.at("normalized") {
                args.push(self.normal_form()?);
            }
            self.expect("normalized")?;
            return Ok(negate_if(
                negated,
                system_call("is_normalized", args, position),
                position,
            ));
        }
        let test = if self.eat("json") {
            self.json_test()
        } else {
            self.expect_choice(&[
                ("null", IsTest::Null),
                ("true", IsTest::True),
                ("false", IsTest::False),
                ("unknown", IsTest::Unknown),
            ])?
        };
        Ok(ExprKind::Is {
            operand,
            test,
            negated,
        })
    }

    fn json_test(&mut self) -> IsTest {
        let kind = self.choice(&[
            ("value", JsonKind::Value),
            ("scalar", JsonKind::Scalar),
            ("array", JsonKind::Array),
            ("object", JsonKind::Object),
        ]);
        let unique_keys = self.choice(&[("with unique", true), ("without unique", false)]);
        if unique_keys.is_some() {
            self.eat("keys");
        }
        IsTest::Json {
            kind: kind.unwrap_or(JsonKind::Value),
            unique_keys: unique_keys == Some(true),
        }
    }

    fn membership(&mut self, operand: Expr) -> Result<ExprKind> {
        let position = self.position();
        let negated = self.eat("not");
        if self.eat("between") {
            let symmetric =
                self.choice(&[("symmetric", true), ("asymmetric", false)]) == Some(true);
            let low = Box::new(self.restricted_expr()?);
            self.expect("and")?;
            let high = Box::new(self.right_operand(Precedence::Membership, Grammar::Full)?);
            return Ok(ExprKind::Between {
                operand: Box::new(operand),
                low,
                high,
                negated,
                symmetric,
            });
        }
        if !self.eat("in") {
            return self.pattern_match(operand, negated, position);
        }
        let operand = Box::new(operand);
        if !self.at_subquery() {
            return Ok(ExprKind::InList {
                operand,
                list: self.tuple(Self::expr)?,
                negated,
            });
        }
        let any = ExprKind::QuantifiedQuery {
            left: operand,
            operator: "=".into(),
            all: false,
            query: self.subquery()?,
        };
        Ok(negate_if(negated, any, position))
    }

    fn pattern_match(&mut self, left: Expr, negated: bool, position: u32) -> Result<ExprKind> {
        let symbol =
            self.expect_choice(&[("like", "~~"), ("ilike", "~~*"), ("similar to", "~")])?;
        let similar = symbol == "~";
        let operator = if negated {
            format!("!{symbol}")
        } else {
            symbol.to_owned()
        };
        if !similar && self.at_quantifier() {
            return self.quantified(left, operator);
        }
        let mut pattern = self.right_operand(Precedence::Membership, Grammar::Full)?;
        let escape = self.after("escape", |p| {
            p.right_operand(Precedence::Membership, Grammar::Full)
        })?;
        if similar || escape.is_some() {
            let function = if similar {
                "similar_to_escape"
            } else {
                "like_escape"
            };
            let args = [pattern].into_iter().chain(escape).collect();
            pattern = Expr {
                kind: system_call(function, args, position),
                position,
            };
        }
        Ok(ExprKind::Binary {
            operator,
            left: Box::new(left),
            right: Box::new(pattern),
        })
    }

    fn at_time_zone(&mut self, operand: Expr) -> Result<ExprKind> {
        let position = self.position();
        let args = match self.expect_choice(&[("at time zone", true), ("at local", false)])? {
            true => vec![
                self.expr_above(Precedence::AtTimeZone, Grammar::Full)?,
                operand,
            ],
            false => vec![operand],
        };
        Ok(system_call("timezone", args, position))
    }
}

fn negated_number(operand: &Expr) -> Option<Literal> {
    let text = match &operand.kind {
        ExprKind::Literal(Literal::Integer(value)) => (-i128::from(*value)).to_string(),
        ExprKind::Literal(Literal::Numeric(text)) => text
            .strip_prefix('-')
            .map_or_else(|| format!("-{text}"), str::to_owned),
        _ => return None,
    };
    Some(
        text.parse()
            .map_or(Literal::Numeric(text), Literal::Integer),
    )
}

fn negate_if(negated: bool, kind: ExprKind, position: u32) -> ExprKind {
    if negated {
        ExprKind::Not(Box::new(Expr { kind, position }))
    } else {
        kind
    }
}

/// The call that a piece of special syntax stands for.
fn system_call(name: &str, args: Vec<Expr>, position: u32) -> ExprKind {
    ExprKind::Call(Box::new(FunctionCall {
        name: system_name(name, position),
        args: args.into_iter().map(Into::into).collect(),
        sql_syntax: true,
        ..FunctionCall::default()
    }))
}

pub(super) fn constant(literal: Literal, position: u32) -> Expr {
    Expr {
        kind: ExprKind::Literal(literal),
        position,
    }
}
