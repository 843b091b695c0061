//! Names, constants and option lists.

use super::Parser;
use crate::ast::{NamedOption, QualifiedName, RoleSpec};
use crate::error::{Result, SyntaxError};
use crate::lexer::TokenKind;

impl Parser<'_> {
    /// The name of a column, table or other object.
    pub(super) fn name(&mut self) -> Result<String> {
        self.take_if(self.peek().is_name())
    }

    /// A name where even a reserved word will do, as after a dot or `AS`.
    pub(super) fn label(&mut self) -> Result<String> {
        self.take_if(self.peek().is_label())
    }

    pub(super) fn at_unreserved_word(&self) -> bool {
        self.peek().is_name() || self.peek().is_function_name()
    }

    pub(super) fn unreserved_word(&mut self) -> Result<String> {
        self.take_if(self.at_unreserved_word())
    }

    pub(super) fn word_or_string(&mut self) -> Result<String> {
        self.take_if(self.at_unreserved_word() || self.at_string())
    }

    /// `first[.label ...]`, stopping before `.*`.
    pub(super) fn dotted(&mut self, first: String) -> Result<Vec<String>> {
        let mut parts = vec![first];
        while !self.at(". *") && self.eat(".") {
            parts.push(self.label()?);
        }
        Ok(parts)
    }

    pub(super) fn dotted_name(&mut self) -> Result<Vec<String>> {
        let first = self.name()?;
        self.dotted(first)
    }

    pub(super) fn qualified_name(&mut self) -> Result<QualifiedName> {
        let position = self.position();
        qualify(self.dotted_name()?, position)
    }

    pub(super) fn function_name(&mut self) -> Result<QualifiedName> {
        if self.peek_at(1).is(".") {
            return self.qualified_name();
        }
        let position = self.position();
        let name = self.take_if(self.peek().is_function_name())?;
        Ok(QualifiedName {
            schema: None,
            name,
            position,
        })
    }

    /// `[schema.]table.column`
    pub(super) fn column_of_table(&mut self) -> Result<(QualifiedName, String)> {
        let position = self.position();
        let mut parts = self.dotted_name()?;
        match parts.pop() {
            Some(column) if !parts.is_empty() => Ok((qualify(parts, position)?, column)),
            _ => Err(SyntaxError::new("column name must be qualified", position)),
        }
    }

    /// `[ONLY] name [*]`, and whether it had `ONLY`.
    pub(super) fn relation(&mut self) -> Result<(QualifiedName, bool)> {
        if self.at("only (") {
            self.skip(1);
            return Ok((self.parenthesized(Self::qualified_name)?, true));
        }
        let only = self.eat("only");
        let name = self.qualified_name()?;
        if !only {
            self.eat("*");
        }
        Ok((name, only))
    }

    pub(super) fn relation_name(&mut self) -> Result<QualifiedName> {
        Ok(self.relation()?.0)
    }

    pub(super) fn role(&mut self) -> Result<RoleSpec> {
        if self.eat_any(&["current_user", "current_role"]) {
            return Ok(RoleSpec::CurrentUser);
        }
        if self.eat("session_user") {
            return Ok(RoleSpec::SessionUser);
        }
        let position = self.position();
        let name = self.unreserved_word()?;
        match name.as_str() {
            "public" => Ok(RoleSpec::Public),
            "none" => {
                Err(SyntaxError::new("role name \"none\" is reserved", position).with_code("42939"))
            }
            _ => Ok(RoleSpec::Named(name)),
        }
    }

    pub(super) fn at_string(&self) -> bool {
        self.peek().kind == TokenKind::String
    }

    pub(super) fn string(&mut self) -> Result<String> {
        self.take_if(self.at_string())
    }

    pub(super) fn string_or_null(&mut self) -> Result<Option<String>> {
        if self.eat("null") {
            Ok(None)
        } else {
            self.string().map(Some)
        }
    }

    /// A string of code, and the position just inside its opening quote.
    pub(super) fn code_string(&mut self) -> Result<(String, u32)> {
        let start = self.position();
        let text = self.string()?;
        let written = self.text_since(start);
        let opening = match written.strip_prefix('$') {
            Some(tagged) => tagged.find('$').map_or(0, |length| length + 2),
            None => written.find('\'').map_or(0, |quote| quote + 1),
        };
        Ok((text, start + opening as u32))
    }

    pub(super) fn unsigned(&mut self) -> Result<u32> {
        match self.peek().kind {
            TokenKind::Integer(value) if value <= i64::from(i32::MAX) => {
                self.skip(1);
                Ok(value as u32)
            }
            _ => Err(self.unexpected()),
        }
    }

    pub(super) fn at_number(&self) -> bool {
        let sign = usize::from(self.at_any(&["+", "-"]));
        matches!(
            self.peek_at(sign).kind,
            TokenKind::Integer(_) | TokenKind::Numeric
        )
    }

    /// The text of a number, which may have a sign.
    pub(super) fn number(&mut self) -> Result<String> {
        let sign = self.choice(&[("+", ""), ("-", "-")]).unwrap_or("");
        let digits = self.take_if(matches!(
            self.peek().kind,
            TokenKind::Integer(_) | TokenKind::Numeric
        ))?;
        Ok(format!("{sign}{digits}"))
    }

    pub(super) fn integer(&mut self) -> Result<i64> {
        let position = self.position();
        let text = self.number()?;
        text.parse().map_err(|_| {
            if text.contains(['.', 'e', 'E']) {
                SyntaxError::new(
                    format!("invalid input syntax for type bigint: \"{text}\""),
                    position,
                )
                .with_code("22P02")
            } else {
                SyntaxError::new(
                    format!("value \"{text}\" is out of range for type bigint"),
                    position,
                )
                .with_code("22003")
            }
        })
    }

    /// `(name [= value], ...)`, as after `WITH`.
    pub(super) fn options(&mut self) -> Result<Vec<NamedOption>> {
        self.tuple(|p| {
            let first = p.label()?;
            let name = p.dotted(first)?.join(".");
            Ok(NamedOption {
                name,
                value: p.after("=", Self::option_value)?,
            })
        })
    }

    pub(super) fn with_options(&mut self) -> Result<Vec<NamedOption>> {
        if !self.at("with (") {
            return Ok(Vec::new());
        }
        self.skip(1);
        self.options()
    }

    /// `(name [value], ...)`, as `EXPLAIN`, `COPY` and `VACUUM` take them.
    pub(super) fn spaced_options(&mut self) -> Result<Vec<NamedOption>> {
        self.tuple(|p| {
            let name = p.label()?;
            let value = match p.peek().syntax() {
                "," | ")" => None,
                "(" => Some(p.tuple(Self::option_value)?.join(",")),
                _ => Some(p.option_value()?),
            };
            Ok(NamedOption { name, value })
        })
    }

    pub(super) fn option_value(&mut self) -> Result<String> {
        if self.at_number() {
            return self.number();
        }
        let first = self.take_if(
            self.peek().is_label()
                || matches!(self.peek().kind, TokenKind::String | TokenKind::Operator),
        )?;
        Ok(self.dotted(first)?.join("."))
    }

    /// `[CASCADE | RESTRICT]`
    pub(super) fn cascade(&mut self) -> bool {
        self.choice(&[("cascade", true), ("restrict", false)])
            .unwrap_or(false)
    }

    pub(super) fn if_not_exists(&mut self) -> Result<bool> {
        Ok(self.after("if not", |p| p.expect("exists"))?.is_some())
    }
}

/// Reads `[[database.]schema.]name`.
pub(super) fn qualify(mut parts: Vec<String>, position: u32) -> Result<QualifiedName> {
    if parts.len() > 3 {
        let message = format!(
            "improper qualified name (too many dotted names): {}",
            parts.join(".")
        );
        return Err(SyntaxError::new(message, position));
    }
    // There is one database, and Supabase calls it `postgres`.
    if parts.len() == 3 && parts[0] != "postgres" {
        let message = format!(
            "cross-database references are not implemented: {}",
            parts.join(".")
        );
        return Err(SyntaxError::new(message, position).with_code("0A000"));
    }
    let name = parts.pop().unwrap_or_default();
    Ok(QualifiedName {
        schema: parts.pop(),
        name,
        position,
    })
}

/// The name of something built in.
pub(super) fn system_name(name: &str, position: u32) -> QualifiedName {
    QualifiedName {
        position,
        ..QualifiedName::new("pg_catalog", name)
    }
}
