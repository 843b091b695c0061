//! Binds every statement of a body without running it, to find what would fail.

use std::sync::Arc;

use emulator_syntax::ast::{CreateTableAs, Statement};
use emulator_types::{Error, Record, RecordShape, Result, SqlState, Type, Value};

use super::compile::compile;
use super::frame::Frame;
use super::program::{
    Action, Block, Driver, Expression, PathStep, RowSource, Slot, Sql, Step, Target,
};
use super::run::{no_destination, row_shape};
use super::{Host, declared_signature, returning};
use crate::catalog::{Function, Oid};
use crate::execute::{Prepared, in_function};

/// A fault in a function's body.
#[derive(Clone, Debug)]
pub struct BodyProblem {
    /// The body's first line is 1.
    pub line: u32,
    pub error: Error,
}

/// Finds what would fail in a function. For a trigger function, `table` is a table that it is on.
///
/// What depends on a call is passed over: SQL built from strings, and the bodies of polymorphic
/// functions and of trigger functions without a table.
pub fn check(session: &mut dyn Host, function: &Function, table: Option<Oid>) -> Vec<BodyProblem> {
    let checked = session.dry_run(|session| {
        in_function(session, None, &function.settings, |session| {
            let check = |session: &mut dyn Host| check_body(session, function, table);
            match table
                .and_then(|table| session.catalog().relation(table))
                .cloned()
            {
                Some(table) => crate::execute::write::with_transition_names(
                    session,
                    function.oid,
                    &table,
                    check,
                ),
                None => check(session),
            }
        })
    });
    checked.unwrap_or_else(|error| {
        let before = error
            .position
            .and_then(|position| function.body.get(..position as usize));
        vec![BodyProblem {
            line: before.unwrap_or_default().matches('\n').count() as u32 + 1,
            error,
        }]
    })
}

fn check_body(
    session: &mut dyn Host,
    function: &Function,
    table: Option<Oid>,
) -> Result<Vec<BodyProblem>> {
    let program = compile(&function.body, Some(function))?;
    let signature = match table.and_then(|table| session.catalog().relation(table)) {
        Some(table) => returning(table.row_type()),
        None => declared_signature(function),
    };
    let frame = Frame::new(session, &program, Some(function), &signature)?;
    if signature.returns == Type::TRIGGER || signature.args.iter().any(|ty| ty.is_polymorphic()) {
        return Ok(Vec::new());
    }
    let mut checker = Checker {
        session,
        frame,
        problems: Vec::new(),
        cursor_shapes: Vec::new(),
    };
    checker.steps(std::slice::from_ref(&program.body));
    Ok(checker.problems)
}

struct Checker<'a> {
    session: &'a mut dyn Host,
    /// Holds no data, but each record has the fields that it was last given.
    frame: Frame<'a>,
    problems: Vec<BodyProblem>,
    cursor_shapes: Vec<(Slot, Option<Arc<RecordShape>>)>,
}

impl Checker<'_> {
    fn report<T>(&mut self, result: Result<T>) -> Option<T> {
        let error = match result {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        // A record whose fields only a call can tell.
        if error.code != SqlState::OBJECT_NOT_IN_PREREQUISITE_STATE {
            self.problems.push(BodyProblem {
                line: self.frame.location.line,
                error,
            });
        }
        None
    }

    fn steps(&mut self, steps: &[Step]) {
        let outer = self.frame.location;
        for step in steps {
            self.frame.location = step.location;
            self.action(&step.action);
        }
        self.frame.location = outer;
    }

    fn action(&mut self, action: &Action) {
        match action {
            Action::Block(block) => self.block(block),
            Action::Assign { target, value } => {
                self.expression(value);
                self.fill(std::slice::from_ref(target), None);
            }
            Action::Branch {
                operand,
                branches,
                otherwise,
            } => {
                let typed = operand.as_ref().is_none_or(|(slot, operand)| {
                    self.expression(operand)
                        .map(|ty| self.frame.set_operand(*slot, Value::Null, ty))
                        .is_some()
                });
                for (condition, steps) in branches {
                    self.expressions(typed.then_some(condition));
                    self.steps(steps);
                }
                self.steps(otherwise.as_deref().unwrap_or_default());
            }
            Action::Loop { driver, steps, .. } => {
                self.driver(driver);
                self.steps(steps);
            }
            Action::Jump { when: value, .. }
            | Action::Return(value)
            | Action::ReturnNext(value) => self.expressions(value),
            Action::ReturnQuery(source) => {
                if let Some(shape) = self.source(source) {
                    self.report(self.frame.query_result_shape(self.session, shape));
                }
            }
            Action::Raise(raise) => self.expressions(
                raise
                    .args
                    .iter()
                    .chain(raise.options.iter().map(|(_, value)| value)),
            ),
            Action::Assert { condition, message } => {
                self.expressions([condition].into_iter().chain(message))
            }
            Action::Run { source, into } => match (self.source(source), into, source) {
                (shape, Some(into), _) => self.fill(&into.targets, shape),
                (Some(shape), None, RowSource::Static(sql)) if !shape.types.is_empty() => {
                    self.report::<()>(Err(no_destination(matches!(
                        sql.prepared.statement(),
                        Statement::Query(_)
                    ))));
                }
                _ => {}
            },
            Action::Perform(sql) => _ = self.sql(sql),
            Action::Open(opening) => {
                self.expressions(opening.arguments.iter().map(|(_, value)| value));
                let shape = self.source(&opening.source);
                self.cursor_shapes.push((opening.cursor, shape));
            }
            Action::Fetch {
                cursor,
                direction,
                targets,
            } => {
                self.expressions(direction.count());
                let opened = self.cursor_shapes.iter().rfind(|(slot, _)| slot == cursor);
                self.fill(targets, opened.and_then(|(_, shape)| shape.clone()));
            }
            Action::Call(_)
            | Action::Reraise
            | Action::Diagnostics { .. }
            | Action::Close(_)
            | Action::EndTransaction { .. } => {}
        }
    }

    fn block(&mut self, block: &Block) {
        for (slot, default) in &block.declarations {
            self.frame.location.line = self.frame.program.variables[*slot].line;
            self.expressions(default);
        }
        self.steps(&block.steps);
        for handler in &block.handlers {
            self.steps(&handler.steps);
        }
    }

    fn driver(&mut self, driver: &Driver) {
        match driver {
            Driver::Forever => {}
            Driver::While(value) | Driver::Elements { array: value, .. } => {
                self.expressions([value])
            }
            Driver::Integers { from, to, by, .. } => {
                self.expressions([from, to].into_iter().chain(by))
            }
            Driver::Rows { targets, source } => {
                let shape = self.source(source);
                self.fill(targets, shape);
            }
            Driver::Cursor { targets, opening } => {
                self.expressions(opening.arguments.iter().map(|(_, value)| value));
                let shape = self.source(&opening.source);
                self.fill(targets, shape);
            }
        }
    }

    /// Checks the fields that targets name, and gives a record its shape, if that is known.
    fn fill(&mut self, targets: &[Target], shape: Option<Arc<RecordShape>>) {
        for target in targets {
            if let Some(PathStep::Field(field)) = target.path.first() {
                self.report(
                    self.frame
                        .record_with_field(self.session, target.slot, field),
                );
            } else if self.frame.types[target.slot] == Type::RECORD {
                let empty = shape
                    .as_ref()
                    .map(|shape| Record::new(shape.clone(), vec![Value::Null; shape.types.len()]));
                self.frame.values[target.slot] = empty.into();
            }
        }
    }

    fn expression(&mut self, expression: &Expression) -> Option<Type> {
        let described = expression
            .prepared
            .describe(self.session, self.frame.parameters(&expression.scope));
        self.report(described)
    }

    fn expressions<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expression>) {
        for expression in expressions {
            self.expression(expression);
        }
    }

    fn source(&mut self, source: &RowSource) -> Option<Arc<RecordShape>> {
        match source {
            RowSource::Static(sql) => self.sql(sql),
            RowSource::Dynamic { command, using } => {
                self.expressions([command].into_iter().chain(using));
                None
            }
        }
    }

    fn sql(&mut self, sql: &Sql) -> Option<Arc<RecordShape>> {
        let parameters = self.frame.parameters(&sql.scope);
        // The tables that a body makes are made here too, empty, for the statements that use them.
        let definition = match sql.prepared.statement() {
            statement
                if sql.prepared.is_bindable() || matches!(statement, Statement::Explain { .. }) =>
            {
                let described = sql.prepared.describe(self.session, parameters);
                return self
                    .report(described)
                    .map(|description| row_shape(&description.columns));
            }
            Statement::Unsupported(feature) => {
                return self.report(Err(Error::unsupported(feature)));
            }
            Statement::CreateTable(table) => Statement::CreateTable(table.clone()),
            Statement::CreateTableAs(table) => Statement::CreateTableAs(Box::new(CreateTableAs {
                with_data: false,
                ..(**table).clone()
            })),
            _ => return None,
        };
        let created = self
            .session
            .savepoint(|session| session.run_with(&Prepared::new(definition), parameters));
        if created
            .as_ref()
            .is_err_and(|error| error.code != SqlState::DUPLICATE_TABLE)
        {
            self.report(created);
        }
        None
    }
}
