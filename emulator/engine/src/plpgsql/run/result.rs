//! What a function returns.

use std::sync::Arc;

use emulator_types::{Record, RecordShape, Result, Type, Value, bail, error};

use super::row_shape;
use super::sql::Wanted;
use crate::execute::Returned;
use crate::plpgsql::Host;
use crate::plpgsql::frame::{Frame, convert};
use crate::plpgsql::program::{Expression, Flow, RowSource};

impl Frame<'_> {
    fn is_trigger(&self) -> bool {
        self.function
            .is_some_and(|function| function.returns == Type::TRIGGER)
    }

    fn returns_set(&self) -> bool {
        self.function.is_some_and(|function| function.returns_set)
    }

    /// The fields of a row result, from the function or else from the caller's column list.
    fn result_shape(&self) -> Option<&Arc<RecordShape>> {
        self.layout.shape.as_ref().or(self
            .signature
            .shape
            .as_ref()
            .filter(|_| self.signature.returns == Type::RECORD))
    }

    pub(super) fn finish(&mut self, session: &mut dyn Host, flow: Flow) -> Result<Returned> {
        if self.returns_set() {
            return Ok(Returned::Set(std::mem::take(&mut self.results)));
        }
        if !self.layout.outputs.is_empty() {
            self.add_result(session, None)?;
        }
        match self.results.pop() {
            Some(value) => Ok(Returned::Value(value)),
            None if flow == Flow::Return || self.signature.returns == Type::VOID => {
                Ok(Returned::Value(Value::void()))
            }
            None => {
                let kind = if self.is_trigger() {
                    "trigger procedure"
                } else {
                    "function"
                };
                bail!(
                    FUNCTION_EXECUTED_NO_RETURN_STATEMENT,
                    "control reached end of {kind} without RETURN"
                )
            }
        }
    }

    /// Adds the value of an expression, or else of the output parameters.
    pub(super) fn add_result(
        &mut self,
        session: &mut dyn Host,
        expression: Option<&Expression>,
    ) -> Result<()> {
        let value = match (
            expression,
            self.layout.outputs.as_slice(),
            &self.layout.shape,
        ) {
            (Some(expression), ..) => {
                let (value, ty) = self.evaluate(session, expression)?;
                self.as_result(session, value, ty, &expression.untyped_fields)?
            }
            (None, outputs, Some(shape)) if shape.ty == Type::RECORD => Record::new(
                shape.clone(),
                outputs
                    .iter()
                    .map(|slot| self.values[*slot].clone())
                    .collect(),
            )
            .into(),
            (None, outputs, _) => outputs
                .first()
                .map_or(Value::Null, |slot| self.values[*slot].clone()),
        };
        session.transaction().budget().check()?;
        self.results.push(value);
        Ok(())
    }

    fn as_result(
        &self,
        session: &mut dyn Host,
        value: Value,
        ty: Type,
        untyped_fields: &[usize],
    ) -> Result<Value> {
        let returns = self.signature.returns;
        match (value, self.result_shape()) {
            (Value::Record(record), Some(shape))
                if record.shape.ty != returns || returns == Type::RECORD =>
            {
                let mismatch = match () {
                    () if self.is_trigger() => {
                        "returned row structure does not match the structure of the triggering table"
                    }
                    () if self.returns_set() => "wrong record type supplied in RETURN NEXT",
                    () => "returned record type does not match expected record type",
                };
                let mut returned = RecordShape::clone(&record.shape);
                for (_, ty) in returned
                    .types
                    .iter_mut()
                    .enumerate()
                    .filter(|(index, _)| untyped_fields.contains(index))
                {
                    *ty = Type::UNKNOWN;
                }
                require_same_fields(session, &returned, shape, mismatch)?;
                convert(
                    session,
                    Record::new(shape.clone(), record.values.clone()).into(),
                    shape.ty,
                    returns,
                    -1,
                )
            }
            (Value::Null, Some(shape)) if self.returns_set() => {
                Ok(Record::new(shape.clone(), vec![Value::Null; shape.types.len()]).into())
            }
            (value, None) if returns != Type::RECORD => convert(session, value, ty, returns, -1),
            (value @ (Value::Record(_) | Value::Null), _) => Ok(value),
            _ => bail!(
                DATATYPE_MISMATCH,
                "cannot return non-composite value from function returning composite type"
            ),
        }
    }

    pub(super) fn return_query(
        &mut self,
        session: &mut dyn Host,
        source: &RowSource,
    ) -> Result<()> {
        let outcome = self.rows(session, source, Wanted::All)?;
        let shape = self.query_result_shape(session, row_shape(&outcome.columns))?;
        self.record_count(outcome.rows.len() as u64);
        self.results
            .extend(outcome.rows.into_iter().map(|mut row| match &shape {
                Some(shape) => Record::new(shape.clone(), row).into(),
                None => row.pop().unwrap_or_default(),
            }));
        Ok(())
    }

    /// The shape to give the rows of `RETURN QUERY`, or `None` if each is a single value.
    pub fn query_result_shape(
        &self,
        session: &dyn Host,
        queried: Arc<RecordShape>,
    ) -> Result<Option<Arc<RecordShape>>> {
        let (shape, returns) = (self.result_shape(), self.signature.returns);
        if shape.is_none() && returns == Type::RECORD {
            return Ok(Some(queried));
        }
        let single = RecordShape::new(Type::RECORD, vec![String::new()], vec![returns]);
        let expected = shape.map_or(&single, |shape| shape);
        require_same_fields(
            session,
            &queried,
            expected,
            "structure of query does not match function result type",
        )?;
        Ok(shape.cloned())
    }
}

/// Postgres converts no field of a returned row: even `varchar` for `text` is an error, and so is
/// `numeric` for `numeric(8, 2)`.
fn require_same_fields(
    session: &dyn Host,
    row: &RecordShape,
    expected: &RecordShape,
    message: &str,
) -> Result<()> {
    let name = |shape: &RecordShape, at: usize| {
        session
            .catalog()
            .type_name(&session.search_path(), shape.types[at], shape.typmods[at])
    };
    let differs = |at: &usize| {
        row.types[*at] != expected.types[*at]
            || (expected.typmods[*at] >= 0 && row.typmods[*at] != expected.typmods[*at])
    };
    let (count, expected_count) = (row.types.len(), expected.types.len());
    let detail = match (0..count.min(expected_count)).find(differs) {
        Some(at) => format!(
            "Returned type {} does not match expected type {} in column {}.",
            name(row, at),
            name(expected, at),
            at + 1
        ),
        None if count == expected_count => return Ok(()),
        None => format!(
            "Number of returned columns ({count}) does not match expected column count ({expected_count})."
        ),
    };
    Err(error!(DATATYPE_MISMATCH, "{message}").with_detail(detail))
}
