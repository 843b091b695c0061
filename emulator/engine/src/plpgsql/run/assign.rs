//! Writing to variables, to their fields and elements, and rows to lists of them.

use std::sync::Arc;

use emulator_types::{Array, Record, RecordShape, Result, Type, Value, bail, error};

use crate::bind::{shape_of, unassigned_record};
use crate::execute::{self, Step};
use crate::outcome::{Column, Row};
use crate::plpgsql::Host;
use crate::plpgsql::frame::{Frame, convert};
use crate::plpgsql::program::{Expression, PathStep, Slot, Target};

impl Frame<'_> {
    /// `a := a || x` adds to the array in place, so that a loop of them is not quadratic.
    pub(super) fn assign_expression(
        &mut self,
        session: &mut dyn Host,
        target: &Target,
        expression: &Expression,
    ) -> Result<()> {
        let slot = target.slot;
        if let (Value::Array(array), []) = (&self.values[slot], &target.path[..])
            && let [dimension] = array.dimensions[..]
            && !array.spaced
            && self.layout.typmods[slot] < 0
        {
            session.call_stack_mut().mark(self.location, None);
            let parameters = self.parameters(&expression.scope);
            if let Some(element) = expression.prepared.appended_to(session, parameters, slot)?
                && let Value::Array(array) = &mut self.values[slot]
            {
                return Arc::make_mut(array).set(&[dimension.upper() + 1], element);
            }
        }
        let (value, ty) = self.evaluate(session, expression)?;
        self.assign(session, target, value, ty)
    }

    pub(super) fn assign(
        &mut self,
        session: &mut dyn Host,
        target: &Target,
        value: Value,
        from: Type,
    ) -> Result<()> {
        let slot = target.slot;
        if let Some(PathStep::Field(field)) = target.path.first() {
            let (mut record, index) = self.record_with_field(session, slot, field)?;
            let (ty, typmod) = (record.shape.types[index], record.shape.typmods[index]);
            let old = record.values[index].clone();
            let new = self.with_part_replaced(
                session,
                old,
                (ty, typmod),
                &target.path[1..],
                value,
                from,
            )?;
            if ![Type::RECORD, record.shape.ty].contains(&self.types[slot]) {
                // A domain must accept the changed row before the variable takes it.
                Arc::make_mut(&mut record).values[index] = new;
                let (base, domain) = (record.shape.ty, self.types[slot]);
                self.values[slot] = convert(session, Value::Record(record), base, domain, -1)?;
                return Ok(());
            }
            // With the slot's reference gone, the row is changed in place.
            self.values[slot] = Value::Null;
            Arc::make_mut(&mut record).values[index] = new;
            self.values[slot] = Value::Record(record);
            return Ok(());
        }
        let (ty, typmod) = (self.types[slot], self.layout.typmods[slot]);
        if let [PathStep::Indexes(indexes)] = target.path.as_slice()
            && let (Value::Array(_), Some(element)) = (&self.values[slot], ty.element())
        {
            // In place, so that filling an array is not quadratic.
            let subscripts = indexes
                .iter()
                .map(|index| self.subscript(session, index))
                .collect::<Result<Vec<_>>>()?;
            let value = convert(session, value, from, element, typmod)?;
            if let Value::Array(array) = &mut self.values[slot] {
                Arc::make_mut(array).set(&subscripts, value)?;
            }
            return Ok(());
        }
        let value = match &target.path[..] {
            [] => convert_loosely(session, value, from, ty, typmod)?,
            path => {
                let whole = self.values[slot].clone();
                self.with_part_replaced(session, whole, (ty, typmod), path, value, from)?
            }
        };
        let variable = &self.program.variables[slot];
        if variable.not_null && value.is_null() {
            bail!(
                NULL_VALUE_NOT_ALLOWED,
                "null value cannot be assigned to variable \"{}\" declared NOT NULL",
                variable.name
            );
        }
        self.values[slot] = value;
        Ok(())
    }

    /// The row in a slot, or an empty one of its type, and the index of one of its fields.
    pub fn record_with_field(
        &self,
        session: &dyn Host,
        slot: Slot,
        field: &str,
    ) -> Result<(Arc<Record>, usize)> {
        let name = &self.program.variables[slot].name;
        let record = match (&self.values[slot], self.types[slot]) {
            (Value::Record(record), _) => record.clone(),
            (_, Type::RECORD) => return Err(unassigned_record(name)),
            (_, ty) => match shape_of(session, ty) {
                Some(shape) => Arc::new(Record::new(
                    shape.clone(),
                    vec![Value::Null; shape.types.len()],
                )),
                None => bail!(SYNTAX_ERROR, "\"{name}.{field}\" is not a known variable"),
            },
        };
        match record.shape.position(field) {
            Some(index) => Ok((record, index)),
            None => bail!(
                UNDEFINED_COLUMN,
                "record \"{name}\" has no field \"{field}\""
            ),
        }
    }

    fn with_part_replaced(
        &self,
        session: &mut dyn Host,
        whole: Value,
        (ty, typmod): (Type, i32),
        path: &[PathStep],
        value: Value,
        from: Type,
    ) -> Result<Value> {
        let mut steps = Vec::new();
        for step in path {
            match step {
                PathStep::Field(name) => steps.push(Step::Field(name.clone())),
                PathStep::Indexes(indexes) => {
                    for index in indexes {
                        steps.push(Step::Index(self.evaluate(session, index)?.0));
                    }
                }
                PathStep::Slices(slices) if path.len() == 1 => {
                    let source = convert(session, value, from, ty, typmod)?;
                    return self.with_slice_replaced(session, whole, slices, &source);
                }
                PathStep::Slices(_) => {
                    return Err(emulator_types::Error::unsupported(
                        "assigning through an array slice",
                    ));
                }
            }
        }
        if steps.is_empty() {
            return convert_loosely(session, value, from, ty, typmod);
        }
        let changed = execute::assign_path(session, whole, ty, &steps, value, from)?;
        convert(session, changed, ty, ty, typmod)
    }

    fn with_slice_replaced(
        &self,
        session: &mut dyn Host,
        whole: Value,
        slices: &[(Option<Expression>, Option<Expression>)],
        source: &Value,
    ) -> Result<Value> {
        let Some(source) = source.as_array() else {
            return Ok(whole);
        };
        let mut bound = |bound: &Option<Expression>| {
            bound
                .as_ref()
                .map(|index| self.subscript(session, index))
                .transpose()
        };
        let bounds = slices
            .iter()
            .map(|(lower, upper)| Ok((bound(lower)?, bound(upper)?)))
            .collect::<Result<Vec<_>>>()?;
        let mut array = whole
            .as_array()
            .cloned()
            .unwrap_or_else(|| Array::new(source.element, Vec::new()));
        array.set_slice(&bounds, source)?;
        Ok(array.into())
    }

    fn subscript(&self, session: &mut dyn Host, index: &Expression) -> Result<i64> {
        let index = self.evaluate_as(session, index, Type::INT4)?.as_int();
        index.ok_or_else(|| {
            error!(
                NULL_VALUE_NOT_ALLOWED,
                "array subscript in assignment must not be null"
            )
        })
    }

    /// Whether the targets are one variable that takes a whole row.
    pub fn takes_whole_row(&self, session: &dyn Host, targets: &[Target]) -> bool {
        let is_row = |ty: Type| ty == Type::RECORD || shape_of(session, ty).is_some();
        matches!(targets, [only] if only.path.is_empty() && is_row(self.types[only.slot]))
    }

    /// Assigns a row, or NULLs if there is none. Spare columns are dropped; missing ones are NULL.
    pub(super) fn assign_row(
        &mut self,
        session: &mut dyn Host,
        targets: &[Target],
        shape: &Arc<RecordShape>,
        row: Option<Row>,
    ) -> Result<()> {
        let row = row.unwrap_or_else(|| vec![Value::Null; shape.types.len()]);
        if self.takes_whole_row(session, targets) {
            return self.assign(
                session,
                &targets[0],
                Record::new(shape.clone(), row).into(),
                Type::RECORD,
            );
        }
        if targets
            .chunks(1)
            .any(|target| self.takes_whole_row(session, target))
        {
            bail!(
                SYNTAX_ERROR,
                "record variable cannot be part of multiple-item INTO list"
            );
        }
        check_width(session, row.len(), targets.len())?;
        let mut fields = row.into_iter().zip(shape.types.iter().copied());
        for target in targets {
            let (value, ty) = fields.next().unwrap_or((Value::Null, Type::UNKNOWN));
            self.assign(session, target, value, ty)?;
        }
        Ok(())
    }
}

fn check_width(session: &mut dyn Host, source: usize, target: usize) -> Result<()> {
    if source != target && session.makes_error_of("strict_multi_assignment") {
        bail!(
            DATATYPE_MISMATCH,
            "number of source and target fields in assignment does not match"
        );
    }
    Ok(())
}

/// As [`convert`], but a row fills another by position, however many fields each has.
fn convert_loosely(
    session: &mut dyn Host,
    value: Value,
    from: Type,
    to: Type,
    typmod: i32,
) -> Result<Value> {
    let Value::Record(record) = &value else {
        if to == Type::RECORD && !value.is_null() {
            bail!(
                DATATYPE_MISMATCH,
                "cannot assign non-composite value to a record variable"
            );
        }
        return if to == Type::RECORD {
            Ok(value)
        } else {
            convert(session, value, from, to, typmod)
        };
    };
    if to == Type::RECORD || to == record.shape.ty {
        return Ok(value);
    }
    let Some(shape) = shape_of(session, to) else {
        return convert(session, value, from, to, typmod);
    };
    check_width(session, record.values.len(), shape.types.len())?;
    let mut fields = record
        .values
        .iter()
        .cloned()
        .zip(record.shape.types.iter().copied());
    let mut values = Vec::with_capacity(shape.types.len());
    for (ty, typmod) in shape.types.iter().zip(&shape.typmods) {
        let (value, from) = fields.next().unwrap_or((Value::Null, Type::UNKNOWN));
        values.push(convert(session, value, from, *ty, *typmod)?);
    }
    let base = shape.ty;
    convert(session, Record::new(shape, values).into(), base, to, -1)
}

/// The shape of a result's rows.
pub fn row_shape(columns: &[Column]) -> Arc<RecordShape> {
    Arc::new(RecordShape {
        ty: Type::RECORD,
        names: columns.iter().map(|column| column.name.clone()).collect(),
        types: columns.iter().map(|column| column.ty).collect(),
        typmods: columns.iter().map(|column| column.typmod).collect(),
    })
}
