//! `RAISE`, and the names of error conditions.

use crate::ast::plpgsql::{Condition, Expression, Raise, RaiseLevel, RaiseOption, StepKind};
use crate::error::{Result, SyntaxError};
use crate::parser::Parser;

const LEVELS: &[(&str, RaiseLevel)] = &[
    ("exception", RaiseLevel::Exception),
    ("warning", RaiseLevel::Warning),
    ("notice", RaiseLevel::Notice),
    ("info", RaiseLevel::Info),
    ("log", RaiseLevel::Log),
    ("debug", RaiseLevel::Debug),
];

const OPTIONS: &[(&str, RaiseOption)] = &[
    ("errcode", RaiseOption::Errcode),
    ("message", RaiseOption::Message),
    ("detail", RaiseOption::Detail),
    ("hint", RaiseOption::Hint),
    ("column", RaiseOption::Column),
    ("constraint", RaiseOption::Constraint),
    ("datatype", RaiseOption::Datatype),
    ("table", RaiseOption::Table),
    ("schema", RaiseOption::Schema),
];

impl Parser<'_> {
    pub(super) fn raise(&mut self) -> Result<StepKind> {
        let position = self.position();
        self.expect("raise")?;
        let mut raise = Box::<Raise>::default();
        if self.at(";") {
            return Ok(StepKind::Raise(raise));
        }
        raise.level = self.choice(LEVELS).unwrap_or_default();
        if self.at_string() {
            let format = self.take();
            raise.args = self.list_after(",", |p| p.expression_until(&[";", ",", "using"]))?;
            let placeholders = format.replace("%%", "").matches('%').count();
            if placeholders != raise.args.len() && self.at_any(&[";", "using"]) {
                let amount = if placeholders > raise.args.len() {
                    "few"
                } else {
                    "many"
                };
                return Err(SyntaxError::new(
                    format!("too {amount} parameters specified for RAISE"),
                    position,
                ));
            }
            raise.format = Some(format);
        } else if !self.at("using") {
            raise.condition = Some(self.error_condition()?);
        }
        raise.options = self.list_after("using", Self::raise_option)?;
        Ok(StepKind::Raise(raise))
    }

    fn raise_option(&mut self) -> Result<(RaiseOption, Expression)> {
        let option = self
            .choice(OPTIONS)
            .ok_or_else(|| self.error_near("unrecognized RAISE statement option"))?;
        if !self.eat_any(&["=", ":="]) {
            return Err(self.error_near("syntax error, expected \"=\""));
        }
        Ok((option, self.expression_until(&[";", ","])?))
    }

    pub(super) fn error_condition(&mut self) -> Result<Condition> {
        if !self.eat("sqlstate") {
            return self.variable_name();
        }
        let code = &self.peek().text;
        let well_formed = code.len() == 5
            && code
                .bytes()
                .all(|b| b.is_ascii_digit() || b.is_ascii_uppercase());
        if self.at_string() && !well_formed {
            return Err(self.error_near("invalid SQLSTATE code"));
        }
        self.string()
    }
}
