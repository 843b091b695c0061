//! Statements, with the faults that Postgres finds in them before they run.

use emulator_syntax::ast::plpgsql::{self as source, CursorSource, LoopKind, StepKind};
use emulator_syntax::ast::{self, ExprKind, Statement};
use emulator_types::{Result, Type, bail, error};

use super::{Compiler, condition_code};
use crate::catalog::FunctionKind;
use crate::plpgsql::program::{
    Action, DeclaredType, Destination, Driver, Expression, Flow, Location, ProcedureCall, Raise,
    RowSource, Step, Target,
};

impl Compiler<'_> {
    pub(super) fn steps(&mut self, steps: Vec<source::Step>) -> Result<Vec<Step>> {
        let mut compiled = Vec::with_capacity(steps.len());
        for source::Step {
            kind,
            line,
            position,
        } in steps
        {
            self.line = line;
            let location = Location {
                line,
                activity: activity(&kind),
            };
            let action = self.action(kind).map_err(|error| error.at(position))?;
            compiled.extend(action.map(|action| Step { action, location }));
        }
        Ok(compiled)
    }

    fn action(&mut self, kind: StepKind) -> Result<Option<Action>> {
        Ok(Some(match kind {
            StepKind::Null => return Ok(None),
            StepKind::Block(block) => Action::Block(self.block(*block)?),
            StepKind::Assign { target, value } => Action::Assign {
                target: self.target(target)?,
                value: self.expression(value),
            },
            StepKind::If {
                branches,
                otherwise,
            } => {
                let branches = branches
                    .into_iter()
                    .map(|(condition, steps)| (vec![condition], steps));
                self.branch(None, branches.collect(), Some(otherwise))?
            }
            StepKind::Case {
                operand,
                branches,
                otherwise,
            } => self.branch(operand, branches, otherwise)?,
            StepKind::Loop { label, kind, steps } => {
                self.enclosed(label, true, |this, level| {
                    Ok(Action::Loop {
                        level,
                        driver: this.driver(*kind)?,
                        steps: this.steps(steps)?,
                    })
                })?
            }
            StepKind::Exit { exit, label, when } => Action::Jump {
                flow: self.jump(exit, label)?,
                when: self.optional(when),
            },
            StepKind::Return(value) => Action::Return(self.return_value(value)?),
            StepKind::ReturnNext(value) => Action::ReturnNext(self.next_value(value)?),
            StepKind::ReturnQuery(source) => {
                self.require_set("RETURN QUERY")?;
                Action::ReturnQuery(self.row_source(source))
            }
            StepKind::Raise(raise) => self.raise(*raise)?,
            StepKind::Assert { condition, message } => Action::Assert {
                condition: self.expression(condition),
                message: self.optional(message),
            },
            StepKind::Run { source, into } => self.run(source, into)?,
            StepKind::Perform(sql) => Action::Perform(self.sql(sql)),
            StepKind::Diagnostics { stacked, items } => {
                let items = items
                    .into_iter()
                    .map(|(target, item)| Ok((self.target(target)?, item)));
                let items: Vec<_> = items.collect::<Result<_>>()?;
                for (target, _) in items.iter().filter(|it| it.0.path.is_empty()) {
                    self.variables[target.slot].is_diagnosed = true;
                }
                Action::Diagnostics { stacked, items }
            }
            StepKind::Open { cursor, source } => Action::Open(self.opening(cursor, source)?),
            StepKind::Fetch {
                cursor,
                direction,
                targets,
            } => self.fetch(cursor, direction, targets)?,
            StepKind::Close(cursor) => Action::Close(self.cursor(cursor)?),
            StepKind::Commit => Action::EndTransaction { commit: true },
            StepKind::Rollback => Action::EndTransaction { commit: false },
        }))
    }

    pub(super) fn row_source(&self, source: source::RowSource) -> RowSource {
        match source {
            source::RowSource::Static(sql) => RowSource::Static(self.sql(sql)),
            source::RowSource::Dynamic { command, using } => RowSource::Dynamic {
                command: self.expression(command),
                using: self.expressions(using),
            },
        }
    }

    fn run(&self, source: source::RowSource, into: Option<source::IntoClause>) -> Result<Action> {
        if let source::RowSource::Static(sql) = &source
            && let Statement::Call(call) = &sql.node
        {
            let arguments = call
                .args
                .iter()
                .map(|argument| (argument.name.clone(), self.writable(&argument.value)))
                .collect();
            return Ok(Action::Call(ProcedureCall {
                procedure: call.name.name.clone(),
                arguments,
                sql: self.sql(sql.clone()),
            }));
        }
        let into = into.map(|into| {
            self.targets(into.targets).map(|targets| Destination {
                strict: into.strict,
                targets,
            })
        });
        Ok(Action::Run {
            source: self.row_source(source),
            into: into.transpose()?,
        })
    }

    fn writable(&self, argument: &ast::Expr) -> Option<Target> {
        let (name, fields) = match &argument.kind {
            ExprKind::Column(parts) => (parts.first()?.clone(), &parts[1..]),
            ExprKind::Parameter(number) => (format!("${number}"), &[][..]),
            _ => return None,
        };
        let path = fields.iter().cloned().map(ast::PathStep::Field).collect();
        self.target(source::Target {
            name,
            path,
            position: argument.position,
        })
        .ok()
    }

    fn branch(
        &mut self,
        operand: Option<source::Expression>,
        branches: Vec<(Vec<source::Expression>, Vec<source::Step>)>,
        otherwise: Option<Vec<source::Step>>,
    ) -> Result<Action> {
        let operand = self
            .optional(operand)
            .map(|operand| (self.declare("", DeclaredType::Fixed(Type::TEXT)), operand));
        let mut compiled = Vec::new();
        for (tests, steps) in branches {
            let mut list: Vec<_> = tests.into_iter().map(|test| test.node).collect();
            let condition = match &operand {
                Some((slot, _)) => {
                    let operand = Box::new(ExprKind::Parameter(*slot as u32 + 1).into());
                    ExprKind::InList {
                        operand,
                        list,
                        negated: false,
                    }
                    .into()
                }
                None => list.pop().unwrap_or_default(),
            };
            compiled.push((self.prepare(condition), self.steps(steps)?));
        }
        Ok(Action::Branch {
            operand,
            branches: compiled,
            otherwise: otherwise.map(|steps| self.steps(steps)).transpose()?,
        })
    }

    fn driver(&mut self, kind: LoopKind) -> Result<Driver> {
        Ok(match kind {
            LoopKind::Forever => Driver::Forever,
            LoopKind::While(condition) => Driver::While(self.expression(condition)),
            LoopKind::Integers {
                variable,
                reverse,
                from,
                to,
                by,
            } => Driver::Integers {
                reverse,
                from: self.expression(from),
                to: self.expression(to),
                by: self.optional(by),
                slot: self.declare(&variable, DeclaredType::Fixed(Type::INT4)),
            },
            LoopKind::Rows { targets, source } => {
                if let [only] = targets.as_slice()
                    && self.variable(only.clone()).is_err()
                {
                    let message = "loop variable of loop over rows must be a record variable or list of scalar variables";
                    return Err(error!(SYNTAX_ERROR, "{message}").at(only.position));
                }
                Driver::Rows {
                    targets: self.targets(targets)?,
                    source: self.row_source(source),
                }
            }
            LoopKind::Cursor { cursor, .. }
                if !self.cursors.contains_key(&self.cursor(cursor.clone())?) =>
            {
                bail!(
                    SYNTAX_ERROR,
                    "cursor FOR loop must use a bound cursor variable"
                )
            }
            LoopKind::Cursor {
                variable,
                cursor,
                args,
            } => Driver::Cursor {
                opening: self.opening(cursor, CursorSource::Bound(args))?,
                targets: vec![
                    self.declare(&variable, DeclaredType::Fixed(Type::RECORD))
                        .into(),
                ],
            },
            LoopKind::Elements {
                targets,
                slice,
                array,
            } => Driver::Elements {
                targets: self.targets(targets)?,
                slice: slice as usize,
                array: self.expression(array),
            },
        })
    }

    fn jump(&self, exit: bool, label: Option<String>) -> Result<Flow> {
        let level = self.enclosing.iter().rposition(|enclosing| {
            if label.is_some() {
                enclosing.label == label
            } else {
                enclosing.is_loop
            }
        });
        match (level, label) {
            (Some(level), _) if exit => Ok(Flow::Exit(level)),
            (Some(level), _) if self.enclosing[level].is_loop => Ok(Flow::Continue(level)),
            (Some(_), label) => bail!(
                SYNTAX_ERROR,
                "block label \"{}\" cannot be used in CONTINUE",
                label.unwrap_or_default()
            ),
            (None, Some(label)) => bail!(
                SYNTAX_ERROR,
                "there is no label \"{label}\" attached to any block or loop enclosing this statement"
            ),
            (None, None) if exit => bail!(
                SYNTAX_ERROR,
                "EXIT cannot be used outside a loop, unless it has a label"
            ),
            (None, None) => bail!(SYNTAX_ERROR, "CONTINUE cannot be used outside a loop"),
        }
    }

    fn returns_set(&self) -> bool {
        self.function.is_some_and(|function| function.returns_set)
    }

    fn has_outputs(&self) -> bool {
        self.function
            .is_some_and(|function| function.outputs().next().is_some())
    }

    fn require_set(&self, statement: &str) -> Result<()> {
        if !self.returns_set() {
            bail!(
                DATATYPE_MISMATCH,
                "cannot use {statement} in a non-SETOF function"
            );
        }
        Ok(())
    }

    fn return_value(&self, value: Option<source::Expression>) -> Result<Option<Expression>> {
        const REFUSAL: &str = "RETURN cannot have a parameter in";
        let refusal = if self.returns_set() {
            error!(DATATYPE_MISMATCH, "{REFUSAL} function returning set")
                .with_hint("Use RETURN NEXT or RETURN QUERY.")
        } else if self
            .function
            .is_some_and(|function| function.kind == FunctionKind::Procedure)
        {
            error!(SYNTAX_ERROR, "{REFUSAL} a procedure")
        } else if matches!(self.returns(), Type::VOID | Type::EVENT_TRIGGER) {
            error!(DATATYPE_MISMATCH, "{REFUSAL} function returning void")
        } else if self.has_outputs() {
            error!(DATATYPE_MISMATCH, "{REFUSAL} function with OUT parameters")
        } else {
            return self.required(value);
        };
        if value.is_some() {
            Err(refusal)
        } else {
            Ok(None)
        }
    }

    fn next_value(&self, value: Option<source::Expression>) -> Result<Option<Expression>> {
        self.require_set("RETURN NEXT")?;
        match value {
            _ if !self.has_outputs() => self.required(value),
            Some(_) => bail!(
                DATATYPE_MISMATCH,
                "RETURN NEXT cannot have a parameter in function with OUT parameters"
            ),
            None => Ok(None),
        }
    }

    fn required(&self, value: Option<source::Expression>) -> Result<Option<Expression>> {
        if value.is_none() {
            bail!(SYNTAX_ERROR, "missing expression at or near \";\"");
        }
        Ok(self.optional(value))
    }

    fn raise(&self, raise: source::Raise) -> Result<Action> {
        if raise == source::Raise::default() {
            return Ok(Action::Reraise);
        }
        raise.condition.as_deref().map(condition_code).transpose()?;
        Ok(Action::Raise(Raise {
            level: raise.level,
            condition: raise.condition,
            format: raise.format,
            args: self.expressions(raise.args),
            options: raise
                .options
                .into_iter()
                .map(|(option, value)| (option, self.expression(value)))
                .collect(),
        }))
    }
}

/// What Postgres calls the statement in an error's context.
fn activity(kind: &StepKind) -> &'static str {
    match kind {
        StepKind::Block(_) | StepKind::Null => "at statement block",
        StepKind::Assign { .. } => "at assignment",
        StepKind::If { .. } => "at IF",
        StepKind::Case { .. } => "at CASE",
        StepKind::Loop { kind, .. } => match **kind {
            LoopKind::Forever => "at LOOP",
            LoopKind::While(_) => "at WHILE",
            LoopKind::Integers { .. } => "at FOR with integer loop variable",
            LoopKind::Rows {
                source: source::RowSource::Static(_),
                ..
            } => "at FOR over SELECT rows",
            LoopKind::Rows { .. } => "at FOR over EXECUTE statement",
            LoopKind::Cursor { .. } => "at FOR over cursor",
            LoopKind::Elements { .. } => "at FOREACH over array",
        },
        StepKind::Exit { exit: true, .. } => "at EXIT",
        StepKind::Exit { .. } => "at CONTINUE",
        StepKind::Return(_) => "at RETURN",
        StepKind::ReturnNext(_) => "at RETURN NEXT",
        StepKind::ReturnQuery(_) => "at RETURN QUERY",
        StepKind::Raise(_) => "at RAISE",
        StepKind::Assert { .. } => "at ASSERT",
        StepKind::Run {
            source: source::RowSource::Static(sql),
            ..
        } => match sql.node {
            Statement::Call(_) => "at CALL",
            Statement::Do { .. } => "at DO",
            _ => "at SQL statement",
        },
        StepKind::Run { .. } => "at EXECUTE",
        StepKind::Perform(_) => "at PERFORM",
        StepKind::Diagnostics { stacked: true, .. } => "at GET STACKED DIAGNOSTICS",
        StepKind::Diagnostics { .. } => "at GET DIAGNOSTICS",
        StepKind::Open { .. } => "at OPEN",
        StepKind::Fetch { targets, .. } if targets.is_empty() => "at MOVE",
        StepKind::Fetch { .. } => "at FETCH",
        StepKind::Close(_) => "at CLOSE",
        StepKind::Commit => "at COMMIT",
        StepKind::Rollback => "at ROLLBACK",
    }
}
