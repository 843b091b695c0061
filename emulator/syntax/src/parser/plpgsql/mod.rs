//! PL/pgSQL: blocks and their declarations. Statements are in the files beside this one.

mod control;
mod cursor;
mod embedded;
mod raise;
mod step;

use super::Parser;
use crate::ast::TypedName;
use crate::ast::plpgsql::{
    Block, Body, Declaration, DeclarationKind, Handler, Target, VariableConflict,
};
use crate::error::{Result, SyntaxError};
use crate::lexer::TokenKind;

/// The words that cannot name a variable.
const RESERVED: &[&str] = &[
    "all", "begin", "by", "case", "declare", "else", "end", "execute", "for", "foreach", "from",
    "if", "in", "into", "loop", "not", "null", "or", "strict", "then", "to", "using", "when",
    "while",
];

impl Parser<'_> {
    pub fn plpgsql_body(&mut self) -> Result<Body> {
        let mut variable_conflict = VariableConflict::default();
        while self.eat("#") {
            if self.eat("variable_conflict") {
                variable_conflict = self.expect_choice(&[
                    ("error", VariableConflict::Error),
                    ("use_variable", VariableConflict::UseVariable),
                    ("use_column", VariableConflict::UseColumn),
                ])?;
            } else {
                self.expect_any(&[
                    "option dump",
                    "print_strict_params on",
                    "print_strict_params off",
                ])?;
            }
        }
        let label = self.opening_label()?;
        let block = self.block(label)?;
        self.eat(";");
        Ok(Body {
            variable_conflict,
            block,
        })
    }

    /// The line of the next token. Each call counts on from the last.
    fn line(&mut self) -> u32 {
        let (counted, line) = self.line_mark;
        let position = (self.position() as usize).max(counted);
        let breaks = self.source[counted..position].matches('\n').count();
        self.line_mark = (position, line + breaks as u32);
        self.line_mark.1
    }

    fn at_variable(&self) -> bool {
        let token = self.peek();
        matches!(token.kind, TokenKind::Parameter(_))
            || token.is_label() && !RESERVED.contains(&token.syntax())
    }

    fn variable_name(&mut self) -> Result<String> {
        self.take_if(self.at_variable())
    }

    fn target(&mut self) -> Result<Target> {
        let position = self.position();
        Ok(Target {
            name: self.variable_name()?,
            path: self.path()?,
            position,
        })
    }

    fn opening_label(&mut self) -> Result<Option<String>> {
        self.after("<<", |p| {
            let label = p.variable_name()?;
            p.expect(">>")?;
            Ok(label)
        })
    }

    fn closing_label(&mut self, opening: Option<&str>) -> Result<()> {
        if !self.at_variable() {
            return Ok(());
        }
        let position = self.position();
        let closing = self.take();
        let problem = match opening {
            Some(opening) if opening == closing => return Ok(()),
            Some(opening) => format!("differs from block's label \"{opening}\""),
            None => "specified for unlabeled block".into(),
        };
        Err(SyntaxError::new(
            format!("end label \"{closing}\" {problem}"),
            position,
        ))
    }

    fn block(&mut self, label: Option<String>) -> Result<Block> {
        let mut declarations = Vec::new();
        while self.eat("declare") {
            while !self.at_any(&["begin", "declare"]) {
                if self.at_variable()
                    && declarations
                        .iter()
                        .any(|earlier: &Declaration| earlier.name == self.peek().text)
                {
                    return Err(self.error_near("duplicate declaration"));
                }
                declarations.push(self.declaration()?);
            }
        }
        let line = self.line();
        self.expect("begin")?;
        let steps = self.steps()?;
        let mut handlers = Vec::new();
        if self.eat("exception") {
            self.expect("when")?;
            handlers = self.separated("when", Self::handler)?;
        }
        self.expect("end")?;
        self.closing_label(label.as_deref())?;
        Ok(Block {
            label,
            declarations,
            steps,
            handlers,
            line,
        })
    }

    fn handler(&mut self) -> Result<Handler> {
        let conditions = self.separated("or", Self::error_condition)?;
        self.expect("then")?;
        Ok(Handler {
            conditions,
            steps: self.steps()?,
        })
    }

    fn declaration(&mut self) -> Result<Declaration> {
        let (line, position) = (self.line(), self.position());
        let name = self.variable_name()?;
        let kind = if self.eat("alias for") {
            let first = self.variable_name()?;
            DeclarationKind::Alias(self.dotted(first)?)
        } else if let Some(scroll) = self.choice(&[
            ("cursor", None),
            ("scroll cursor", Some(true)),
            ("no scroll cursor", Some(false)),
        ]) {
            let parameters = self.optional_tuple(|p| {
                Ok(TypedName {
                    name: p.variable_name()?,
                    ty: p.type_or_copied()?,
                })
            })?;
            self.expect_any(&["for", "is"])?;
            DeclarationKind::Cursor {
                scroll,
                parameters,
                query: self.sql_until(&[";"])?,
            }
        } else {
            self.variable_declaration(&name)?
        };
        self.expect(";")?;
        Ok(Declaration {
            name,
            kind,
            line,
            position,
        })
    }

    fn variable_declaration(&mut self, name: &str) -> Result<DeclarationKind> {
        let constant = self.eat("constant");
        let ty = self.type_or_copied()?;
        if let Some(it) = self.collation()?.filter(|it| it.name != "default") {
            return Err(crate::error::SyntaxError::new(
                "COLLATE on a variable is not supported by the emulator",
                it.position,
            )
            .with_code("0A000"));
        }
        let position = self.position();
        let not_null = self.eat("not null");
        let default = self
            .eat_any(&[":=", "=", "default"])
            .then(|| self.expression_until(&[";"]))
            .transpose()?;
        if not_null && default.is_none() {
            let message = format!(
                "variable \"{name}\" must have a default value, since it's declared NOT NULL"
            );
            return Err(SyntaxError::new(message, position).with_code("22004"));
        }
        Ok(DeclarationKind::Variable {
            ty,
            constant,
            not_null,
            default,
        })
    }
}
