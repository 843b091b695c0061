//! Runs a program's steps. This file has blocks, branches and exception handlers.

mod assign;
mod cursor;
mod loops;
mod raise;
mod result;
mod sql;

pub use assign::row_shape;
pub use sql::no_destination;

use emulator_syntax::ast::plpgsql::RaiseLevel;
use emulator_types::{Error, Result, SqlState, Type, Value, error};

use super::frame::Frame;
use super::program::{Action, Block, Expression, Flow, Handler, Location, Slot, Step};
use super::{Host, without_position};
use crate::execute::{Returned, count};
use crate::outcome::Severity;
use crate::watch::Event;

impl Frame<'_> {
    /// Runs the whole body.
    pub fn run(&mut self, session: &mut dyn Host) -> Result<Returned> {
        let program = self.program;
        session
            .call_stack_mut()
            .push(self.function.map(|function| function.oid), self.location);
        let result = self
            .steps(session, std::slice::from_ref(&program.body))
            .and_then(|flow| {
                self.location.line = 0;
                self.finish(session, flow)
            });
        session.call_stack_mut().pop();
        result.map_err(|error| {
            without_position(error).with_context(self.context(session, self.location))
        })
    }

    /// After an error, `location` is left at the step that raised it.
    fn steps(&mut self, session: &mut dyn Host, steps: &[Step]) -> Result<Flow> {
        let outer = self.location;
        let counted = self.function.filter(|_| session.state().coverage.is_some());
        let mut flow = Flow::Next;
        for step in steps {
            self.location = step.location;
            if let Some(function) = counted {
                count(session, Event::Ran(function, step.location.line));
            }
            flow = self.action(session, &step.action)?;
            if flow != Flow::Next {
                break;
            }
        }
        self.location = outer;
        Ok(flow)
    }

    fn action(&mut self, session: &mut dyn Host, action: &Action) -> Result<Flow> {
        match action {
            Action::Block(block) => return self.block(session, block),
            Action::Branch {
                operand,
                branches,
                otherwise,
            } => {
                if let Some((slot, operand)) = operand {
                    let (value, ty) = self.evaluate(session, operand)?;
                    self.set_operand(*slot, value, ty);
                }
                return self.branch(session, branches, otherwise.as_deref());
            }
            Action::Loop {
                level,
                driver,
                steps,
            } => return self.run_loop(session, *level, driver, steps),
            Action::Jump { flow, when } => {
                let taken = when
                    .as_ref()
                    .map_or(Ok(true), |condition| self.holds(session, condition))?;
                return Ok(if taken { *flow } else { Flow::Next });
            }
            Action::Return(None) => return Ok(Flow::Return),
            Action::Return(value) => {
                return self
                    .add_result(session, value.as_ref())
                    .map(|()| Flow::Return);
            }
            Action::ReturnNext(value) => self.add_result(session, value.as_ref()),
            Action::ReturnQuery(source) => self.return_query(session, source),
            Action::Assign { target, value } => self.assign_expression(session, target, value),
            Action::Raise(raise) => self.raise(session, raise),
            Action::Reraise => Err(self.reraise()),
            Action::Assert { condition, message } => {
                self.assert(session, condition, message.as_ref())
            }
            Action::Run { source, into } => self.run_statement(session, source, into.as_ref()),
            Action::Perform(sql) => self.perform(session, sql),
            Action::Call(call) => self.call_procedure(session, call),
            Action::Diagnostics { stacked, items } => self.diagnostics(session, *stacked, items),
            Action::Open(opening) => self
                .open(session, opening, super::Lifetime::Transaction)
                .map(drop),
            Action::Fetch {
                cursor,
                direction,
                targets,
            } => self.fetch(session, *cursor, direction, targets),
            Action::Close(cursor) => session.close_cursor(&self.cursor_name(*cursor)?),
            Action::EndTransaction { commit } => session.end_and_chain(*commit),
        }?;
        Ok(Flow::Next)
    }

    pub fn set_operand(&mut self, slot: Slot, value: Value, ty: Type) {
        self.values[slot] = value;
        self.types[slot] = if ty == Type::UNKNOWN { Type::TEXT } else { ty };
    }

    fn branch(
        &mut self,
        session: &mut dyn Host,
        branches: &[(Expression, Vec<Step>)],
        otherwise: Option<&[Step]>,
    ) -> Result<Flow> {
        for (condition, steps) in branches {
            if self.holds(session, condition)? {
                return self.steps(session, steps);
            }
        }
        let missing = || {
            error!(CASE_NOT_FOUND, "case not found")
                .with_hint("CASE statement is missing ELSE part.")
        };
        self.steps(session, otherwise.ok_or_else(missing)?)
    }

    fn block(&mut self, session: &mut dyn Host, block: &Block) -> Result<Flow> {
        let start = self.location;
        for (slot, default) in &block.declarations {
            let line = self.program.variables[*slot].line;
            self.location = Location {
                line,
                activity: "during statement block local variable initialization",
            };
            self.initialize(session, *slot, default.as_ref())?;
        }
        self.location = start;
        let flow = if block.handlers.is_empty() {
            self.steps(session, &block.steps)?
        } else {
            let outer = session.call_stack().expected.len();
            if session.origin().is_some() {
                let expected = REFUSALS.into_iter().filter(|code| block.gets_over(*code));
                session.call_stack_mut().expected.extend(expected);
            }
            let ran = session.savepoint(|session| self.steps(session, &block.steps));
            session.call_stack_mut().expected.truncate(outer);
            match ran {
                Ok(flow) => flow,
                Err(error) => self.handle(session, block, error)?,
            }
        };
        Ok(if flow == Flow::Exit(block.level) {
            Flow::Next
        } else {
            flow
        })
    }

    fn initialize(
        &mut self,
        session: &mut dyn Host,
        slot: Slot,
        default: Option<&Expression>,
    ) -> Result<()> {
        self.values[slot] = Value::Null;
        let (value, ty) = match default {
            Some(default) => self.evaluate(session, default)?,
            // A domain may refuse NULL.
            None if self.types[slot].info().is_none() => (Value::Null, Type::UNKNOWN),
            None => return Ok(()),
        };
        self.assign(session, &slot.into(), value, ty)
    }

    fn handle(&mut self, session: &mut dyn Host, block: &Block, error: Error) -> Result<Flow> {
        // Postgres would have had no error to catch for what the emulator lacks, so OTHERS would give a
        // wrong answer in silence. It still catches that in a migration or seed, so that a project loads.
        let is_lack = error.is_unsupported();
        let by_name_only = is_lack && session.origin().is_none();
        let catches = |handler: &&Handler| handler.catches(error.code, by_name_only);
        let Some(handler) = block.handlers.iter().find(catches) else {
            return Err(error);
        };
        if is_lack {
            let context = self.context(session, self.location);
            session.note(format!("{context} caught: {}", error.message));
            session.notice(
                Severity::Warning,
                without_position(error.clone()).with_context(context),
            );
        }
        self.values[block.error_variables] = error.code.code().into();
        self.values[block.error_variables + 1] = error.message.as_str().into();
        self.handling.push((error, self.location));
        let flow = self.steps(session, &handler.steps);
        self.handling.pop();
        flow
    }
}

/// The SQLSTATEs of the refusals that we tolerate in migrations and seeds.
const REFUSALS: [SqlState; 2] = [
    SqlState::INSUFFICIENT_PRIVILEGE,
    SqlState::FEATURE_NOT_SUPPORTED,
];

impl Block {
    /// Whether the block recovers from this error: a handler catches it, and raises nothing.
    fn gets_over(&self, raised: SqlState) -> bool {
        let raises = |step: &Step| match &step.action {
            Action::Raise(raise) => raise.level == RaiseLevel::Exception,
            action => matches!(action, Action::Reraise),
        };
        let handler = self.handlers.iter().find(|it| it.catches(raised, false));
        handler.is_some_and(|handler| !handler.steps.iter().any(raises))
    }
}

impl Handler {
    fn catches(&self, raised: SqlState, by_name_only: bool) -> bool {
        self.conditions.iter().any(|condition| match condition {
            Some(code) => code.catches(raised),
            None => {
                !by_name_only
                    && !matches!(
                        raised,
                        SqlState::QUERY_CANCELED
                            | SqlState::ASSERT_FAILURE
                            | SqlState::ADMIN_SHUTDOWN
                    )
            }
        })
    }
}
