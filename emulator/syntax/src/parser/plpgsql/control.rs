//! Branches and loops.

use crate::ast::plpgsql::{LoopKind, Step, StepKind, Target};
use crate::error::{Result, SyntaxError};
use crate::parser::Parser;

impl Parser<'_> {
    fn then_steps(&mut self) -> Result<Vec<Step>> {
        self.expect("then")?;
        self.steps()
    }

    pub(super) fn if_step(&mut self) -> Result<StepKind> {
        let mut branches = Vec::new();
        while self.eat_any(if branches.is_empty() {
            &["if"]
        } else {
            &["elsif", "elseif"]
        }) {
            branches.push((self.expression_until(&["then"])?, self.then_steps()?));
        }
        let otherwise = self.after("else", Self::steps)?.unwrap_or_default();
        self.expect("end if")?;
        Ok(StepKind::If {
            branches,
            otherwise,
        })
    }

    pub(super) fn case_step(&mut self) -> Result<StepKind> {
        self.expect("case")?;
        let operand = (!self.at("when"))
            .then(|| self.expression_until(&["when"]))
            .transpose()?;
        let ends: &[&str] = if operand.is_some() {
            &["then", ","]
        } else {
            &["then"]
        };
        self.expect("when")?;
        let branches = self.separated("when", |p| {
            Ok((p.list(|p| p.expression_until(ends))?, p.then_steps()?))
        })?;
        let otherwise = self.after("else", Self::steps)?;
        self.expect("end case")?;
        Ok(StepKind::Case {
            operand,
            branches,
            otherwise,
        })
    }

    pub(super) fn exit_step(&mut self) -> Result<StepKind> {
        Ok(StepKind::Exit {
            exit: self.take() == "exit",
            label: self.at_variable().then(|| self.take()),
            when: self.after("when", |p| p.expression_until(&[";"]))?,
        })
    }

    pub(super) fn loop_step(&mut self, label: Option<String>) -> Result<StepKind> {
        let kind = if self.eat("while") {
            LoopKind::While(self.expression_until(&["loop"])?)
        } else if self.eat("for") {
            self.for_header()?
        } else if self.eat("foreach") {
            let targets = self.list(Self::target)?;
            let slice = self.after("slice", Self::unsigned)?.unwrap_or(0);
            self.expect("in array")?;
            LoopKind::Elements {
                targets,
                slice,
                array: self.expression_until(&["loop"])?,
            }
        } else {
            LoopKind::Forever
        };
        self.expect("loop")?;
        let steps = self.steps()?;
        self.expect("end loop")?;
        self.closing_label(label.as_deref())?;
        Ok(StepKind::Loop {
            label,
            kind: Box::new(kind),
            steps,
        })
    }

    fn for_header(&mut self) -> Result<LoopKind> {
        let targets = self.list(Self::target)?;
        self.expect("in")?;
        let end = self.find_end(&["loop", ".."], "expression")?;
        if self.tokens[end].is("..") {
            let variable = only_variable(targets, "integer")?;
            let reverse = self.eat("reverse");
            let from = self.expression_until(&[".."])?;
            self.expect("..")?;
            let to = self.expression_until(&["loop", "by"])?;
            let by = self.after("by", |p| p.expression_until(&["loop"]))?;
            return Ok(LoopKind::Integers {
                variable,
                reverse,
                from,
                to,
                by,
            });
        }
        let name_length = if self.peek_at(1).is("(") {
            self.past_parentheses(1)
        } else {
            1
        };
        if self.index + name_length == end
            && self.at_variable()
            && !self.at_any(&["select", "values"])
        {
            let variable = only_variable(targets, "cursor")?;
            return Ok(LoopKind::Cursor {
                variable,
                cursor: self.target()?,
                args: self.cursor_arguments()?,
            });
        }
        Ok(LoopKind::Rows {
            targets,
            source: self.row_source("loop")?,
        })
    }
}

fn only_variable(targets: Vec<Target>, kind: &str) -> Result<String> {
    let position = targets.first().map_or(0, |target| target.position);
    match <[Target; 1]>::try_from(targets) {
        Ok([target]) if target.path.is_empty() => Ok(target.name),
        _ => Err(SyntaxError::new(
            format!("{kind} FOR loop must have only one target variable"),
            position,
        )),
    }
}
