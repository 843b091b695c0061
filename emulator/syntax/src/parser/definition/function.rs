//! Functions and procedures.

use super::{add_once, redundant_option};

use crate::ast::{
    CreateFunction, FunctionBody, FunctionOption, FunctionSignature, Parameter, ParameterMode,
    Select, SelectItem, Sourced, StandardBody, Statement, Volatility,
};
use crate::error::{Result, SyntaxError};
use crate::parser::Parser;

const MODES: &[(&str, ParameterMode)] = &[
    ("in out", ParameterMode::InOut),
    ("inout", ParameterMode::InOut),
    ("in", ParameterMode::In),
    ("out", ParameterMode::Out),
    ("variadic", ParameterMode::Variadic),
];

const FLAGS: &[(&str, FunctionOption)] = &[
    ("security definer", FunctionOption::SecurityDefiner(true)),
    ("security invoker", FunctionOption::SecurityDefiner(false)),
    (
        "external security definer",
        FunctionOption::SecurityDefiner(true),
    ),
    (
        "external security invoker",
        FunctionOption::SecurityDefiner(false),
    ),
    (
        "immutable",
        FunctionOption::Volatility(Volatility::Immutable),
    ),
    ("stable", FunctionOption::Volatility(Volatility::Stable)),
    ("volatile", FunctionOption::Volatility(Volatility::Volatile)),
    ("strict", FunctionOption::Strict(true)),
    ("returns null on null input", FunctionOption::Strict(true)),
    ("called on null input", FunctionOption::Strict(false)),
    ("leakproof", FunctionOption::Leakproof(true)),
    ("not leakproof", FunctionOption::Leakproof(false)),
    ("window", FunctionOption::Window),
];

impl Parser<'_> {
    pub(super) fn create_function(&mut self, or_replace: bool) -> Result<Statement> {
        let mut function = CreateFunction {
            or_replace,
            procedure: self.take() == "procedure",
            name: self.function_name()?,
            parameters: self.tuple_or_empty(Self::parameter)?,
            ..CreateFunction::default()
        };
        if !function.procedure && !self.at("returns null") && self.eat("returns") {
            self.function_result(&mut function)?;
        }
        loop {
            let position = self.position();
            let repeated = if self.eat("as") {
                let (text, position) = self.code_string()?;
                self.after(",", Self::string)?;
                let lines_before = self.source[..position as usize].matches('\n').count() as u32;
                function
                    .body
                    .replace(FunctionBody::Text {
                        text,
                        position,
                        lines_before,
                    })
                    .is_some()
            } else if self.eat("language") {
                function.language.replace(self.word_or_string()?).is_some()
            } else if self.at_any(&["support", "transform"]) {
                let feature = format!("CREATE FUNCTION with {}", self.take().to_ascii_uppercase());
                return Ok(self.unsupported(&feature));
            } else if self.function_option(&mut function.options)? {
                false
            } else {
                break;
            };
            if repeated {
                return Err(redundant_option(position));
            }
        }
        let position = self.position();
        if let Some(body) = self.standard_body()?
            && function
                .body
                .replace(FunctionBody::Standard(body))
                .is_some()
        {
            return Err(
                SyntaxError::new("duplicate function body specified", position).with_code("42P13"),
            );
        }
        Ok(Statement::CreateFunction(Box::new(function)))
    }

    fn function_result(&mut self, function: &mut CreateFunction) -> Result<()> {
        if !self.eat("table") {
            function.returns_set = self.eat("setof");
            function.returns = Some(self.type_or_copied()?);
            return Ok(());
        }
        function.returns_set = true;
        function.parameters.extend(self.tuple(|p| {
            let name = Some(p.take_if(p.peek().is_function_name())?);
            Ok(Parameter {
                name,
                mode: ParameterMode::Table,
                ty: p.type_or_copied()?,
                default: None,
            })
        })?);
        Ok(())
    }

    pub(super) fn parameter(&mut self) -> Result<Parameter> {
        let mut mode = self.choice(MODES);
        let following = self.peek_at(1);
        let named = self.peek().is_function_name()
            && following.is_label()
            && !matches!(following.syntax(), "default" | "array" | "order")
            && !self.at("double precision");
        let name = named.then(|| self.take());
        if mode.is_none() {
            mode = self.choice(MODES);
        }
        let ty = self.type_or_copied()?;
        let default = self
            .eat_any(&["default", "="])
            .then(|| self.sourced(Self::expr))
            .transpose()?;
        Ok(Parameter {
            name,
            mode: mode.unwrap_or_default(),
            ty,
            default,
        })
    }

    pub fn function_signature(&mut self) -> Result<FunctionSignature> {
        let name = if self.peek().is_name() {
            self.qualified_name()?
        } else {
            self.function_name()?
        };
        let mut has_modes = false;
        let parameter = |p: &mut Self| {
            let is_mode = |ahead| {
                matches!(
                    p.peek_at(ahead).syntax(),
                    "in" | "out" | "inout" | "variadic"
                )
            };
            has_modes |= is_mode(0) || is_mode(1);
            p.parameter()
        };
        let parameters = self
            .at("(")
            .then(|| self.tuple_or_empty(parameter))
            .transpose()?;
        let inputs = |all: Vec<Parameter>| {
            all.into_iter()
                .filter(|p| p.mode != ParameterMode::Out)
                .map(|p| p.ty)
                .collect()
        };
        Ok(FunctionSignature {
            has_modes,
            name,
            args: parameters.map(inputs),
        })
    }

    /// Adds the option that comes next, if there is one.
    pub(super) fn function_option(&mut self, options: &mut Vec<FunctionOption>) -> Result<bool> {
        let position = self.position();
        let option = if self.eat("set") {
            FunctionOption::Set(self.set_clause()?)
        } else if self.at("reset") {
            self.reset_clause()?
                .map_or(FunctionOption::ResetAll, FunctionOption::Set)
        } else if self.eat("parallel") {
            FunctionOption::Parallel(self.name()?)
        } else if self.eat("cost") {
            FunctionOption::Cost(self.number()?)
        } else if self.eat("rows") {
            FunctionOption::Rows(self.number()?)
        } else if let Some(flag) = self.choice(FLAGS) {
            flag
        } else {
            return Ok(false);
        };
        match option {
            FunctionOption::Set(_) | FunctionOption::ResetAll => options.push(option),
            _ => add_once(options, option, position)?,
        }
        Ok(true)
    }

    pub fn standard_body(&mut self) -> Result<Option<StandardBody>> {
        let (start, mut parts) = (self.position(), Vec::new());
        let is_atomic = self.eat("begin atomic");
        if is_atomic {
            while !self.eat("end") {
                if !self.at(";") {
                    parts.push((self.at("return"), self.body_statement()?));
                }
                self.expect(";")?;
            }
        } else if self.at("return") {
            parts.push((true, self.body_statement()?));
        } else {
            return Ok(None);
        }
        let (statements, texts): (_, Vec<_>) = parts
            .into_iter()
            .map(|(returns, part)| ((returns, part.node), part.text))
            .unzip();
        Ok(Some(StandardBody {
            is_atomic,
            statements,
            runnable: texts.join(";\n"),
            written: self.text_since(start).to_owned(),
        }))
    }

    fn body_statement(&mut self) -> Result<Sourced<Statement>> {
        if !self.eat("return") {
            return self.sourced(Self::statement);
        }
        let Sourced { node: expr, text } = self.sourced(Self::expr)?;
        let select = Select {
            items: vec![SelectItem { expr, alias: None }],
            ..Select::default()
        };
        Ok(Sourced {
            node: Statement::Query(Box::new(select.into())),
            text: format!("SELECT {text}"),
        })
    }
}
