//! Operands: constants, names, parentheses, arrays, rows and `CASE`.

use super::{constant, system_call};
use crate::ast::{Expr, ExprKind, Literal, PathStep, Subscript, TypeName};
use crate::error::{Result, SyntaxError};
use crate::keywords::WordClass;
use crate::lexer::TokenKind;
use crate::parser::Parser;

impl Parser<'_> {
    pub(in crate::parser) fn primary(&mut self) -> Result<Expr> {
        let position = self.position();
        let literal = match self.peek().kind {
            TokenKind::Integer(value) => {
                self.skip(1);
                Literal::Integer(value)
            }
            TokenKind::Numeric => Literal::Numeric(self.take()),
            TokenKind::String => Literal::String(self.take()),
            TokenKind::BitString => Literal::BitString(self.take()),
            TokenKind::Parameter(number) => {
                self.skip(1);
                return self.selections(Expr {
                    kind: ExprKind::Parameter(number),
                    position,
                });
            }
            TokenKind::Word(WordClass::Unreserved) | TokenKind::QuotedName => {
                return self.named_operand();
            }
            TokenKind::Word(_) => {
                return match self.keyword_operand()? {
                    Some(kind) => Ok(Expr { kind, position }),
                    None => self.named_operand(),
                };
            }
            _ => return self.parenthesized_operand(),
        };
        Ok(constant(literal, position))
    }

    fn keyword_operand(&mut self) -> Result<Option<ExprKind>> {
        let simple = match self.peek().syntax() {
            "null" => ExprKind::Literal(Literal::Null),
            "true" => ExprKind::Literal(Literal::Bool(true)),
            "false" => ExprKind::Literal(Literal::Bool(false)),
            "default" => ExprKind::Default,
            "case" => return self.case().map(Some),
            "array" => {
                self.skip(1);
                return Ok(Some(if self.at("(") {
                    ExprKind::ArrayQuery(self.subquery()?)
                } else {
                    self.array()?.kind
                }));
            }
            "exists" if self.peek_at(1).is("(") => {
                self.skip(1);
                return Ok(Some(ExprKind::Exists(self.subquery()?)));
            }
            "row" if self.peek_at(1).is("(") => {
                self.skip(1);
                let fields = self.tuple_or_empty(Self::expr)?;
                return self.row_or_overlaps(fields).map(Some);
            }
            _ => return self.special_function(),
        };
        self.skip(1);
        Ok(Some(simple))
    }

    fn parenthesized_operand(&mut self) -> Result<Expr> {
        let position = self.position();
        if self.at_subquery() {
            let kind = ExprKind::Subquery(self.subquery()?);
            return self.selections(Expr { kind, position });
        }
        match <[Expr; 1]>::try_from(self.tuple(Self::expr)?) {
            Ok([inner]) => self.selections(inner),
            Err(fields) => Ok(Expr {
                kind: self.row_or_overlaps(fields)?,
                position,
            }),
        }
    }

    fn row_or_overlaps(&mut self, mut fields: Vec<Expr>) -> Result<ExprKind> {
        let position = self.position();
        if !self.eat("overlaps") {
            return Ok(ExprKind::Row(fields));
        }
        self.eat("row");
        let others = self.tuple(Self::expr)?;
        for (side, period) in [("left", &fields), ("right", &others)] {
            if period.len() != 2 {
                let message =
                    format!("wrong number of parameters on {side} side of OVERLAPS expression");
                return Err(SyntaxError::new(message, position));
            }
        }
        fields.extend(others);
        Ok(system_call("overlaps", fields, position))
    }

    /// A column, a call, or `type 'text'`.
    fn named_operand(&mut self) -> Result<Expr> {
        let position = self.position();
        if let Some(ty) = self.literal_type()? {
            return self.typed_literal(ty);
        }
        if self.at_call() {
            return Ok(Expr {
                kind: ExprKind::Call(self.call()?),
                position,
            });
        }
        if !self.peek().is_name() && self.peek().is_function_name() {
            self.skip(1);
            return Err(self.unexpected());
        }
        let parts = self.dotted_name()?;
        if self.eat(". *") {
            return Ok(Expr {
                kind: ExprKind::Star(parts),
                position,
            });
        }
        self.selections(Expr {
            kind: ExprKind::Column(parts),
            position,
        })
    }

    /// How many tokens the dotted name here takes.
    fn dotted_length(&self) -> usize {
        let mut length = 1;
        while self.peek_at(length).is(".") && self.peek_at(length + 1).is_label() {
            length += 2;
        }
        length
    }

    pub(in crate::parser) fn at_call(&self) -> bool {
        let length = self.dotted_length();
        let named = if length == 1 {
            self.peek().is_function_name()
        } else {
            self.peek().is_name()
        };
        named && self.peek_at(length).is("(")
    }

    /// The type here, if a string follows it.
    fn literal_type(&mut self) -> Result<Option<TypeName>> {
        let start = self.index;
        if let Some(ty) = self.keyword_type()?
            && self.at_string()
        {
            return Ok(Some(ty));
        }
        self.index = start;
        let mut length = self.dotted_length();
        if self.peek_at(length).is("(") {
            length = self.past_parentheses(length);
        }
        let is_literal =
            self.peek().is_function_name() && self.peek_at(length).kind == TokenKind::String;
        is_literal.then(|| self.named_type()).transpose()
    }

    fn typed_literal(&mut self, mut ty: TypeName) -> Result<Expr> {
        let text_position = self.position();
        let operand = Box::new(constant(Literal::String(self.string()?), text_position));
        if ty.name.name == "interval" && ty.modifiers.is_empty() {
            ty.modifiers = self.interval_modifiers()?;
        }
        let position = ty.name.position;
        Ok(Expr {
            kind: ExprKind::Cast {
                operand,
                ty: Box::new(ty),
            },
            position,
        })
    }

    /// Applies any `.field`, `[subscript]` and `.*` that follow.
    fn selections(&mut self, mut operand: Expr) -> Result<Expr> {
        let position = operand.position;
        for step in self.path()? {
            self.link()?;
            let base = Box::new(operand);
            let kind = match step {
                PathStep::Field(name) => ExprKind::Field { base, name },
                PathStep::Subscripts(subscripts) => ExprKind::Subscript { base, subscripts },
            };
            operand = Expr { kind, position };
        }
        if self.eat(". *") {
            operand = Expr {
                kind: ExprKind::AllFields(Box::new(operand)),
                position,
            };
        }
        Ok(operand)
    }

    pub(in crate::parser) fn path(&mut self) -> Result<Vec<PathStep>> {
        let mut path = Vec::new();
        while self.peek().kind == TokenKind::Symbol {
            if self.at("[") {
                let mut subscripts = Vec::new();
                while self.eat("[") {
                    subscripts.push(self.subscript()?);
                    self.expect("]")?;
                }
                path.push(PathStep::Subscripts(subscripts));
            } else if !self.at(". *") && self.eat(".") {
                path.push(PathStep::Field(self.label()?));
            } else {
                break;
            }
        }
        Ok(path)
    }

    fn subscript(&mut self) -> Result<Subscript> {
        let mut lower = None;
        if !self.eat(":") {
            let index = self.expr()?;
            if !self.eat(":") {
                return Ok(Subscript::Index(index));
            }
            lower = Some(index);
        }
        let upper = (!self.at("]")).then(|| self.expr()).transpose()?;
        Ok(Subscript::Slice { lower, upper })
    }

    fn array(&mut self) -> Result<Expr> {
        let position = self.position();
        self.expect("[")?;
        let elements = match self.peek().syntax() {
            "]" => Vec::new(),
            "[" => self.list(|p| p.nested(Self::array))?,
            _ => self.list(Self::expr)?,
        };
        self.expect("]")?;
        Ok(Expr {
            kind: ExprKind::Array(elements),
            position,
        })
    }

    fn case(&mut self) -> Result<ExprKind> {
        self.expect("case")?;
        let operand = (!self.at("when"))
            .then(|| self.expr())
            .transpose()?
            .map(Box::new);
        self.expect("when")?;
        let branches = self.separated("when", |p| {
            let condition = p.expr()?;
            p.expect("then")?;
            Ok((condition, p.expr()?))
        })?;
        let otherwise = self.after("else", Self::expr)?.map(Box::new);
        self.expect("end")?;
        Ok(ExprKind::Case {
            operand,
            branches,
            otherwise,
        })
    }
}
