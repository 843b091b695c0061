//! The state of one call, and how expressions read it.

use std::sync::Arc;

use emulator_types::{Error, Result, Type, Value};

use super::layout::{self, Layout};
use super::program::{Expression, Location, Program};
use super::scope::Scope;
use super::{Host, stack, without_position};
use crate::catalog::Function;
use crate::execute;
use crate::plan::{Parameters, Signature};

pub struct Frame<'a> {
    pub program: &'a Program,
    /// `None` in a `DO` block.
    pub function: Option<&'a Function>,
    pub signature: &'a Signature,
    pub layout: Arc<Layout>,
    /// By slot.
    pub values: Vec<Value>,
    /// The layout's, except that the operand of a `CASE` brings its own.
    pub types: Vec<Type>,
    pub row_count: u64,
    /// What `RETURN`, `RETURN NEXT` and `RETURN QUERY` have given.
    pub results: Vec<Value>,
    pub location: Location,
    /// The errors whose handlers are running, innermost last, and where each was raised.
    pub handling: Vec<(Error, Location)>,
}

impl<'a> Frame<'a> {
    pub fn new(
        session: &mut dyn Host,
        program: &'a Program,
        function: Option<&'a Function>,
        signature: &'a Signature,
    ) -> Result<Self> {
        let layout =
            layout::cached(session, program, function, signature).map_err(without_position)?;
        let mut values = vec![Value::Null; program.variables.len()];
        values[program.found] = Value::Bool(false);
        Ok(Self {
            program,
            function,
            signature,
            types: layout.types.clone(),
            layout,
            values,
            row_count: 0,
            results: Vec::new(),
            location: program.body.location,
            handling: Vec::new(),
        })
    }

    pub fn parameters<'p>(&'p self, scope: &'p Scope) -> Parameters<'p> {
        Parameters {
            values: &self.values,
            types: &self.types,
            variables: Some(scope),
        }
    }

    pub fn evaluate(
        &self,
        session: &mut dyn Host,
        expression: &Expression,
    ) -> Result<(Value, Type)> {
        session.call_stack_mut().mark(self.location, None);
        expression
            .prepared
            .evaluate(session, self.parameters(&expression.scope))
    }

    pub fn evaluate_as(
        &self,
        session: &mut dyn Host,
        expression: &Expression,
        ty: Type,
    ) -> Result<Value> {
        let (value, from) = self.evaluate(session, expression)?;
        convert(session, value, from, ty, -1)
    }

    /// Whether a condition is true. NULL is not.
    pub fn holds(&self, session: &mut dyn Host, condition: &Expression) -> Result<bool> {
        Ok(self.evaluate_as(session, condition, Type::BOOL)?.is_true())
    }

    /// The value as its type prints it, unless it is NULL.
    pub fn evaluate_text(
        &self,
        session: &mut dyn Host,
        expression: &Expression,
    ) -> Result<Option<String>> {
        let (value, _) = self.evaluate(session, expression)?;
        Ok((!value.is_null()).then(|| emulator_types::print(&value, session)))
    }

    pub fn set_found(&mut self, found: bool) {
        self.values[self.program.found] = Value::Bool(found);
    }

    /// This call's line in an error's context.
    pub fn context(&self, session: &dyn Host, location: Location) -> String {
        stack::call_line(
            session,
            self.function.map(|function| function.oid),
            location,
        )
    }
}

/// Converts as an assignment does.
pub fn convert(
    session: &mut dyn Host,
    value: Value,
    from: Type,
    to: Type,
    typmod: i32,
) -> Result<Value> {
    if from == to && typmod < 0 {
        Ok(value)
    } else {
        execute::assign(session, value, from, to, typmod)
    }
}
