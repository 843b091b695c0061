//! Aggregates, operators, casts, collations, and text search configurations and dictionaries.

use crate::ast::{
    Attribute, AttributeValue, AuxiliaryAction, AuxiliaryName, AuxiliaryStatement, CastMethod,
    FunctionSignature, MappingChange, ObjectKind, Parameter, ParameterMode, QualifiedName,
    Statement, TypeName,
};
use crate::error::{Result, SyntaxError};
use crate::lexer::TokenKind;
use crate::parser::Parser;

fn statement(kind: ObjectKind, name: AuxiliaryName, action: AuxiliaryAction) -> Statement {
    Statement::Auxiliary(Box::new(AuxiliaryStatement { kind, name, action }))
}

impl Parser<'_> {
    pub(super) fn create_auxiliary(&mut self, or_replace: bool) -> Result<Statement> {
        let kind = self.object_kind()?;
        let mut name = AuxiliaryName::default();
        let action = match kind {
            ObjectKind::Aggregate => {
                name.name = self.function_name()?;
                let is_old_form = self.peek_at(2).is("=");
                let parameters = (!is_old_form).then(|| self.aggregate_parameters());
                AuxiliaryAction::CreateAggregate {
                    or_replace,
                    parameters: parameters.transpose()?,
                    attributes: self.attributes()?,
                }
            }
            ObjectKind::Cast => {
                name = self.auxiliary_name(kind)?;
                self.cast_action()?
            }
            ObjectKind::Collation => {
                let if_not_exists = self.if_not_exists()?;
                name.name = self.qualified_name()?;
                let position = self.position();
                let attributes = match self.after("from", Self::qualified_name)? {
                    Some(source) => vec![Attribute {
                        name: "from".into(),
                        value: Some(AttributeValue::Name(source.into())),
                        position,
                    }],
                    None => self.attributes()?,
                };
                AuxiliaryAction::CreateCollation {
                    if_not_exists,
                    attributes,
                }
            }
            _ => {
                name.name = match kind {
                    ObjectKind::Operator => self.operator_name()?,
                    _ => self.qualified_name()?,
                };
                AuxiliaryAction::Create(self.attributes()?)
            }
        };
        Ok(statement(kind, name, action))
    }

    fn cast_action(&mut self) -> Result<AuxiliaryAction> {
        let method = match self.after("with function", Self::function_signature)? {
            Some(function) => CastMethod::Function(function),
            None => self.expect_choice(&[
                ("with inout", CastMethod::InOut),
                ("without function", CastMethod::Binary),
            ])?,
        };
        let context = self
            .choice(&[("as implicit", 'i'), ("as assignment", 'a')])
            .unwrap_or('e');
        Ok(AuxiliaryAction::CreateCast { method, context })
    }

    fn aggregate_parameters(&mut self) -> Result<Vec<Parameter>> {
        if self.eat("( * )") {
            return Ok(Vec::new());
        }
        let refusal = |parser: &Self, message: &str| Err(parser.error(message).with_code("0A000"));
        self.tuple(|p| {
            let parameter = (!p.at("order by")).then(|| p.parameter()).transpose()?;
            match parameter.filter(|_| !p.at("order by")) {
                None => refusal(
                    p,
                    "a user-defined ordered-set aggregate is not supported by the emulator",
                ),
                Some(it) if it.default.is_some() => Err(p.unexpected()),
                Some(it) if matches!(it.mode, ParameterMode::In | ParameterMode::Variadic) => {
                    Ok(it)
                }
                Some(_) => refusal(p, "aggregates cannot have output arguments"),
            }
        })
    }

    pub(super) fn aggregate_signature(&mut self) -> Result<FunctionSignature> {
        let name = self.function_name()?;
        let types = self.aggregate_parameters()?.into_iter().map(|it| it.ty);
        Ok(FunctionSignature {
            has_modes: false,
            name,
            args: Some(types.collect()),
        })
    }

    /// `[schema.]symbol`
    pub(in crate::parser) fn operator_name(&mut self) -> Result<QualifiedName> {
        let (position, mut schema) = (self.position(), None);
        while self.peek().is_name() {
            schema = Some(self.take());
            self.expect(".")?;
        }
        let name = self.take_if(self.peek().kind == TokenKind::Operator)?;
        Ok(QualifiedName {
            schema,
            name,
            position,
        })
    }

    pub(super) fn auxiliary_name(&mut self, kind: ObjectKind) -> Result<AuxiliaryName> {
        let operand = |p: &mut Self| (!p.eat("none")).then(|| p.type_name()).transpose();
        let (name, types) = match kind {
            ObjectKind::Cast => (
                QualifiedName::default(),
                self.parenthesized(|p| {
                    let source = p.type_name()?;
                    p.expect("as")?;
                    Ok([Some(source), Some(p.type_name()?)])
                })?,
            ),
            ObjectKind::Operator => (
                self.operator_name()?,
                self.parenthesized(|p| {
                    let left = operand(p)?;
                    if p.at(")") && left.is_some() {
                        let hint = "Use NONE to denote the missing argument of a unary operator.";
                        return Err(p.error("missing argument").with_hint(hint));
                    }
                    p.expect(",")?;
                    Ok([left, operand(p)?])
                })?,
            ),
            _ => (self.qualified_name()?, [None, None]),
        };
        Ok(AuxiliaryName { name, types })
    }

    fn attributes(&mut self) -> Result<Vec<Attribute>> {
        self.tuple(|p| {
            Ok(Attribute {
                position: p.position(),
                name: p.label()?,
                value: p.after("=", Self::attribute_value)?.flatten(),
            })
        })
    }

    /// `None` for `NONE`.
    fn attribute_value(&mut self) -> Result<Option<AttributeValue>> {
        let named = |name: QualifiedName| AttributeValue::Name(TypeName::from(name));
        let after_schema = if self.peek_at(1).is(".") { 2 } else { 0 };
        let is_alone = matches!(self.peek_at(1).syntax(), "," | ")");
        Ok(Some(if self.eat("none") {
            return Ok(None);
        } else if self.at_number() {
            AttributeValue::Number(self.number()?)
        } else if self.at("operator (") {
            self.skip(1);
            named(self.parenthesized(Self::operator_name)?)
        } else if self.peek_at(after_schema).kind == TokenKind::Operator {
            named(self.operator_name()?)
        } else if self.at_string()
            || (is_alone && self.peek().is_label() && !self.at_unreserved_word())
        {
            AttributeValue::Text(self.take())
        } else if self.at("setof") {
            return Err(self
                .error("SETOF type not allowed for operator argument")
                .with_code("42P13"));
        } else {
            AttributeValue::Name(self.type_or_copied()?)
        }))
    }

    pub(super) fn alter_auxiliary(
        &mut self,
        kind: ObjectKind,
        name: AuxiliaryName,
    ) -> Result<Statement> {
        let action = match kind {
            ObjectKind::Operator if self.eat("set") => AuxiliaryAction::Set(self.attributes()?),
            ObjectKind::SearchDictionary => AuxiliaryAction::Set(self.attributes()?),
            ObjectKind::Collation if self.eat("refresh version") => AuxiliaryAction::RefreshVersion,
            ObjectKind::SearchConfiguration => self.mapping_action()?,
            _ => return Err(self.unexpected()),
        };
        Ok(statement(kind, name, action))
    }

    fn mapping_action(&mut self) -> Result<AuxiliaryAction> {
        let verb = self.take_if(self.at_any(&["add", "alter", "drop"]))?;
        self.expect("mapping")?;
        let if_exists = verb == "drop" && self.eat("if exists");
        let mut tokens = Vec::new();
        if verb != "alter" || !self.at("replace") {
            self.expect("for")?;
            tokens = self.list(Self::name)?;
        }
        let change = if verb == "drop" {
            MappingChange::Drop { if_exists }
        } else if verb == "alter" && self.eat("replace") {
            let old = self.qualified_name()?;
            self.expect("with")?;
            MappingChange::Replace(old, self.qualified_name()?)
        } else {
            self.expect("with")?;
            let dictionaries = self.list(Self::qualified_name)?;
            if verb == "add" {
                MappingChange::Add(dictionaries)
            } else {
                MappingChange::Set(dictionaries)
            }
        };
        Ok(AuxiliaryAction::Map { tokens, change })
    }

    /// A `COLLATE` clause that the tree has no place for, and so must be one of Postgres's own.
    pub(in crate::parser) fn unkept_collation(&mut self) -> Result<()> {
        let is_built_in = |name: &str| {
            matches!(
                name,
                "default"
                    | "C"
                    | "POSIX"
                    | "ucs_basic"
                    | "unicode"
                    | "pg_c_utf8"
                    | "und-x-icu"
                    | "en-x-icu"
                    | "en-US-x-icu"
                    | "en_US"
                    | "en_US.utf8"
            )
        };
        match self.collation()? {
            Some(it) if !is_built_in(&it.name) => {
                let message =
                    format!("collation \"{it}\" in this place is not supported by the emulator");
                Err(SyntaxError::new(message, it.position).with_code("0A000"))
            }
            _ => Ok(()),
        }
    }
}
