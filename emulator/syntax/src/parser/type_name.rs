//! Names of types.

use super::Parser;
use super::name::{qualify, system_name};
use crate::ast::{CopiedType, QualifiedName, TypeName, TypedName};
use crate::error::{Result, SyntaxError};
use crate::keywords::WordClass;
use crate::lexer::TokenKind;

// The bits of an interval's field mask, as Postgres numbers them.
const MONTH: u32 = 1 << 1;
const YEAR: u32 = 1 << 2;
const DAY: u32 = 1 << 3;
const HOUR: u32 = 1 << 10;
const MINUTE: u32 = 1 << 11;
const SECOND: u32 = 1 << 12;
const ALL_FIELDS: u32 = 0x7FFF;

const INTERVAL_FIELDS: &[(&str, u32)] = &[
    ("year to month", YEAR | MONTH),
    ("day to hour", DAY | HOUR),
    ("day to minute", DAY | HOUR | MINUTE),
    ("day to second", DAY | HOUR | MINUTE | SECOND),
    ("hour to minute", HOUR | MINUTE),
    ("hour to second", HOUR | MINUTE | SECOND),
    ("minute to second", MINUTE | SECOND),
    ("year", YEAR),
    ("month", MONTH),
    ("day", DAY),
    ("hour", HOUR),
    ("minute", MINUTE),
    ("second", SECOND),
];

/// The types that SQL spells with keywords, and their catalog names.
const KEYWORD_TYPES: &[(&str, &str)] = &[
    ("integer", "int4"),
    ("int", "int4"),
    ("boolean", "bool"),
    ("timestamp", "timestamp"),
    ("bigint", "int8"),
    ("numeric", "numeric"),
    ("varchar", "varchar"),
    ("json", "json"),
    ("interval", "interval"),
    ("smallint", "int2"),
    ("real", "float4"),
    ("double precision", "float8"),
    ("float", "float"),
    ("decimal", "numeric"),
    ("dec", "numeric"),
    ("time", "time"),
    ("character", "bpchar"),
    ("char", "bpchar"),
    ("national character", "bpchar"),
    ("national char", "bpchar"),
    ("nchar", "bpchar"),
    ("bit", "bit"),
];

impl Parser<'_> {
    pub fn type_name(&mut self) -> Result<TypeName> {
        let mut ty = match self.keyword_type()? {
            Some(mut ty) => {
                if ty.modifiers.is_empty() && matches!(ty.name.name.as_str(), "bpchar" | "bit") {
                    ty.modifiers.push("1".into());
                }
                ty
            }
            None => self.named_type()?,
        };
        ty.array = self.array_bounds()?;
        Ok(ty)
    }

    /// `name type [COLLATE collation]`
    pub(super) fn typed_name(&mut self) -> Result<TypedName> {
        let typed = TypedName {
            name: self.name()?,
            ty: self.type_name()?,
        };
        self.unkept_collation()?;
        Ok(typed)
    }

    pub(super) fn collation(&mut self) -> Result<Option<QualifiedName>> {
        self.after("collate", Self::qualified_name)
    }

    /// A type, or `name%TYPE`, or `name%ROWTYPE`.
    pub(super) fn type_or_copied(&mut self) -> Result<TypeName> {
        let mut length = 1;
        while self.peek_at(length).is(".") {
            length += 2;
        }
        if !self.peek_at(length).is("%") {
            return self.type_name();
        }
        let position = self.position();
        let first = self.take();
        let parts = self.dotted(first)?;
        let name = QualifiedName {
            schema: None,
            name: parts.join("."),
            position,
        };
        let copied = match self.expect_choice(&[("% type", false), ("% rowtype", true)])? {
            true => CopiedType::RowType(qualify(parts, position)?),
            false => CopiedType::Type(parts),
        };
        Ok(TypeName {
            array: self.array_bounds()?,
            copied_from: Some(copied),
            ..name.into()
        })
    }

    fn array_bounds(&mut self) -> Result<bool> {
        let mut array = self.eat("array");
        while self.eat("[") {
            if !self.at("]") {
                self.unsigned()?;
            }
            self.expect("]")?;
            array = true;
        }
        Ok(array)
    }

    pub(super) fn named_type(&mut self) -> Result<TypeName> {
        let position = self.position();
        let first = self.take_if(self.peek().is_function_name())?;
        let name = qualify(self.dotted(first)?, position)?;
        Ok(TypeName {
            modifiers: self.type_modifiers()?,
            ..name.into()
        })
    }

    fn type_modifiers(&mut self) -> Result<Vec<String>> {
        self.optional_tuple(|p| {
            if p.at_number() {
                p.number()
            } else {
                p.word_or_string()
            }
        })
    }

    /// A type spelled with keywords. `char` and `bit` get no default length here.
    pub(super) fn keyword_type(&mut self) -> Result<Option<TypeName>> {
        if self.peek().kind != TokenKind::Word(WordClass::ColumnName) && !self.at("double") {
            return Ok(None);
        }
        let position = self.position();
        let Some(mut name) = self.choice(KEYWORD_TYPES) else {
            return Ok(None);
        };
        let mut modifiers = Vec::new();
        match name {
            "numeric" => modifiers = self.type_modifiers()?,
            "float" => name = self.float_width()?,
            "interval" => modifiers = self.interval_modifiers()?,
            "bpchar" | "varchar" | "bit" => {
                if self.eat("varying") {
                    name = if name == "bit" { "varbit" } else { "varchar" };
                }
                modifiers.extend(self.precision()?.map(|length| length.to_string()));
            }
            "time" | "timestamp" => {
                modifiers.extend(self.precision()?.map(|digits| digits.to_string()));
                if let Some(zoned) = self.choice(&[("with time", true), ("without time", false)]) {
                    self.expect("zone")?;
                    if zoned {
                        name = if name == "time" {
                            "timetz"
                        } else {
                            "timestamptz"
                        };
                    }
                }
            }
            _ => {}
        }
        Ok(Some(TypeName {
            modifiers,
            ..system_name(name, position).into()
        }))
    }

    /// `[(n)]`
    pub(super) fn precision(&mut self) -> Result<Option<u32>> {
        self.at("(")
            .then(|| self.parenthesized(Self::unsigned))
            .transpose()
    }

    fn float_width(&mut self) -> Result<&'static str> {
        let position = self.peek_at(1).start;
        let limit = match self.precision()? {
            Some(1..=24) => return Ok("float4"),
            None | Some(25..=53) => return Ok("float8"),
            Some(0) => "at least 1 bit",
            Some(_) => "less than 54 bits",
        };
        Err(SyntaxError::new(
            format!("precision for type float must be {limit}"),
            position,
        )
        .with_code("22023"))
    }

    pub(super) fn interval_modifiers(&mut self) -> Result<Vec<String>> {
        let fields = self.choice(INTERVAL_FIELDS).unwrap_or(ALL_FIELDS);
        let precision = if fields & SECOND != 0 {
            self.precision()?
        } else {
            None
        };
        if fields == ALL_FIELDS && precision.is_none() {
            return Ok(Vec::new());
        }
        Ok([fields]
            .into_iter()
            .chain(precision)
            .map(|n| n.to_string())
            .collect())
    }
}
