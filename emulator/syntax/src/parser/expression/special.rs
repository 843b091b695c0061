//! Functions that SQL spells with keywords.

use super::{constant, system_call};
use crate::ast::{Expr, ExprKind, FunctionCall, Literal, QualifiedName, SqlValue};
use crate::error::Result;
use crate::parser::Parser;
use crate::parser::name::system_name;

const SQL_VALUES: [SqlValue; 11] = [
    SqlValue::CurrentDate,
    SqlValue::CurrentTime,
    SqlValue::CurrentTimestamp,
    SqlValue::LocalTime,
    SqlValue::LocalTimestamp,
    SqlValue::CurrentRole,
    SqlValue::CurrentUser,
    SqlValue::User,
    SqlValue::SessionUser,
    SqlValue::CurrentCatalog,
    SqlValue::CurrentSchema,
];

impl Parser<'_> {
    pub(in crate::parser) fn special_function(&mut self) -> Result<Option<ExprKind>> {
        if let Some(value) = self.sql_value()? {
            return Ok(Some(value));
        }
        let position = self.position();
        if self.eat("collation for") {
            self.skip_parentheses()?;
            return Ok(Some(ExprKind::Unsupported("COLLATION FOR".into())));
        }
        if self.peek().is_function_name() || !self.peek_at(1).is("(") {
            return Ok(None);
        }
        let inside: fn(&mut Self, u32) -> Result<ExprKind> = match self.peek().syntax() {
            "coalesce" => |p, _| Ok(ExprKind::Coalesce(p.list(Self::expr)?)),
            "greatest" => |p, _| Ok(ExprKind::Greatest(p.list(Self::expr)?)),
            "least" => |p, _| Ok(ExprKind::Least(p.list(Self::expr)?)),
            "grouping" => |p, _| Ok(ExprKind::Grouping(p.list(Self::expr)?)),
            "nullif" => |p, _| {
                Ok(ExprKind::NullIf(
                    Box::new(p.expr()?),
                    Box::new(p.expr_after(",")?),
                ))
            },
            "cast" | "treat" => |p, _| p.cast(),
            "extract" => Self::extract,
            "position" => Self::position_in,
            "trim" => Self::trim,
            "normalize" => Self::normalize,
            "merge_action" => |_, position| Ok(system_call("merge_action", Vec::new(), position)),
            "substring" if self.has_argument_keyword(&["from", "for", "similar"]) => {
                Self::substring
            }
            "overlay" if self.has_argument_keyword(&["placing"]) => Self::overlay,
            "json_object"
                if matches!(self.peek_at(2).syntax(), ")" | "returning")
                    || self.has_argument_keyword(&[":", "value", "returning"]) =>
            {
                return self.json_function();
            }
            "substring" | "overlay" | "json_object" => {
                let name = QualifiedName {
                    position,
                    ..QualifiedName::bare(self.take())
                };
                return Ok(Some(ExprKind::Call(self.call_of(name)?)));
            }
            "json_table" => return Ok(None),
            word if word.starts_with("json") => return self.json_function(),
            word if word.starts_with("xml") => return self.unsupported_function().map(Some),
            _ => return Ok(None),
        };
        self.skip(1);
        self.parenthesized(|p| inside(p, position)).map(Some)
    }

    fn sql_value(&mut self) -> Result<Option<ExprKind>> {
        if self.eat("system_user") {
            return Ok(Some(ExprKind::Unsupported("SYSTEM_USER".into())));
        }
        if self.at("current_schema (") {
            return Ok(None);
        }
        let Some(function) = SQL_VALUES
            .into_iter()
            .find(|value| self.eat(value.keyword()))
        else {
            return Ok(None);
        };
        let precision = if function.keyword().contains("time") {
            self.precision()?
        } else {
            None
        };
        Ok(Some(ExprKind::SqlValue {
            function,
            precision,
        }))
    }

    /// Whether one of the words stands directly inside the parentheses of the call here, after the
    /// start of an argument.
    fn has_argument_keyword(&self, words: &[&str]) -> bool {
        let end = self.past_parentheses(1);
        let mut ahead = 2;
        while ahead < end {
            let token = self.peek_at(ahead).syntax();
            if words.contains(&token)
                && !matches!(self.peek_at(ahead - 1).syntax(), "(" | "," | ".")
            {
                return true;
            }
            ahead = if token == "(" {
                self.past_parentheses(ahead)
            } else {
                ahead + 1
            };
        }
        false
    }

    fn unsupported_function(&mut self) -> Result<ExprKind> {
        let feature = self.take().to_ascii_uppercase();
        self.skip_parentheses()?;
        self.aggregate_clauses(&mut FunctionCall::default())?;
        Ok(ExprKind::Unsupported(feature))
    }

    fn expr_after(&mut self, phrase: &str) -> Result<Expr> {
        self.expect(phrase)?;
        self.expr()
    }

    fn cast(&mut self) -> Result<ExprKind> {
        let operand = Box::new(self.expr()?);
        self.expect("as")?;
        Ok(ExprKind::Cast {
            operand,
            ty: Box::new(self.type_name()?),
        })
    }

    fn extract(&mut self, position: u32) -> Result<ExprKind> {
        let field_position = self.position();
        let field = constant(Literal::String(self.word_or_string()?), field_position);
        Ok(system_call(
            "extract",
            vec![field, self.expr_after("from")?],
            position,
        ))
    }

    fn position_in(&mut self, position: u32) -> Result<ExprKind> {
        let needle = self.restricted_expr()?;
        self.expect("in")?;
        Ok(system_call(
            "position",
            vec![self.restricted_expr()?, needle],
            position,
        ))
    }

    fn trim(&mut self, position: u32) -> Result<ExprKind> {
        let function = self.choice(&[
            ("both", "btrim"),
            ("leading", "ltrim"),
            ("trailing", "rtrim"),
        ]);
        self.eat("from");
        let mut args = self.list(Self::expr)?;
        if args.len() == 1 && self.eat("from") {
            args.splice(0..0, self.list(Self::expr)?);
        }
        Ok(system_call(function.unwrap_or("btrim"), args, position))
    }

    fn normalize(&mut self, position: u32) -> Result<ExprKind> {
        let mut args = vec![self.expr()?];
        args.extend(self.after(",", Self::normal_form)?);
        Ok(system_call("normalize", args, position))
    }

    pub(super) fn normal_form(&mut self) -> Result<Expr> {
        let position = self.position();
        let form = self.take_if(self.at_any(&["nfc", "nfd", "nfkc", "nfkd"]))?;
        Ok(constant(
            Literal::String(form.to_ascii_uppercase()),
            position,
        ))
    }

    fn substring(&mut self, position: u32) -> Result<ExprKind> {
        let mut args = vec![self.expr()?];
        if self.eat("similar") {
            args.extend([self.expr()?, self.expr_after("escape")?]);
        } else if self.eat("from") {
            args.push(self.expr()?);
            args.extend(self.after("for", Self::expr)?);
        } else {
            let length = self.expr_after("for")?;
            args.extend(match self.after("from", Self::expr)? {
                Some(start) => [start, length],
                None => {
                    let ty = Box::new(system_name("int4", position).into());
                    let kind = ExprKind::Cast {
                        operand: Box::new(length),
                        ty,
                    };
                    [
                        constant(Literal::Integer(1), position),
                        Expr { kind, position },
                    ]
                }
            });
        }
        Ok(system_call("substring", args, position))
    }

    fn overlay(&mut self, position: u32) -> Result<ExprKind> {
        let mut args = vec![
            self.expr()?,
            self.expr_after("placing")?,
            self.expr_after("from")?,
        ];
        args.extend(self.after("for", Self::expr)?);
        Ok(system_call("overlay", args, position))
    }
}
