//! The kinds of loop.

use std::cell::Cell;
use std::collections::VecDeque;
use std::ops::ControlFlow::{self, Break, Continue};

use emulator_syntax::ast::{FetchDirection, Statement};
use emulator_types::{Array, Result, Type, Value, bail, error};

use super::row_shape;
use super::sql::Wanted;
use crate::bind::type_name;
use crate::plpgsql::frame::Frame;
use crate::plpgsql::program::{
    Action, Driver, Expression, Flow, Level, Opening, RowSource, Step, Target,
};
use crate::plpgsql::{Host, Lifetime};

/// A loop's steps, and the level that `EXIT` and `CONTINUE` name it by.
#[derive(Clone, Copy)]
struct Body<'a> {
    level: Level,
    steps: &'a [Step],
}

fn may_commit(steps: &[Step]) -> bool {
    steps.iter().any(|step| match &step.action {
        Action::EndTransaction { .. } | Action::Call(_) => true,
        Action::Run {
            source: RowSource::Static(sql),
            ..
        } => matches!(sql.prepared.statement(), Statement::Do { .. }),
        Action::Block(block) => {
            may_commit(&block.steps) || block.handlers.iter().any(|it| may_commit(&it.steps))
        }
        Action::Branch {
            branches,
            otherwise,
            ..
        } => (branches.iter().map(|it| &it.1).chain(otherwise)).any(|it| may_commit(it)),
        Action::Loop { steps, .. } => may_commit(steps),
        _ => false,
    })
}

impl Frame<'_> {
    pub(super) fn run_loop(
        &mut self,
        session: &mut dyn Host,
        level: Level,
        driver: &Driver,
        steps: &[Step],
    ) -> Result<Flow> {
        let body = Body { level, steps };
        match driver {
            Driver::Forever => self
                .repeat(session, body, |_, _| Ok(true))
                .map(|(flow, _)| flow),
            Driver::While(condition) => self
                .repeat(session, body, |frame, session| {
                    frame.holds(session, condition)
                })
                .map(|(flow, _)| flow),
            Driver::Integers {
                slot,
                reverse,
                from,
                to,
                by,
            } => {
                let from = self.bound(session, from, "lower bound")?;
                let to = self.bound(session, to, "upper bound")?;
                let by = by
                    .as_ref()
                    .map_or(Ok(1), |by| self.bound(session, by, "BY value"))?;
                if by <= 0 {
                    bail!(
                        INVALID_PARAMETER_VALUE,
                        "BY value of FOR loop must be greater than zero"
                    );
                }
                let counters = std::iter::successors(Some(from), |last| {
                    Some(if *reverse { last - by } else { last + by })
                });
                let counters = counters.take_while(|counter| {
                    if *reverse {
                        *counter >= to
                    } else {
                        *counter <= to
                    }
                });
                self.for_each(session, body, counters, |frame, _, counter| {
                    frame.values[*slot] = Value::Int(counter);
                    Ok(())
                })
            }
            Driver::Rows { targets, source } => self.query_loop(session, body, targets, source),
            Driver::Cursor { targets, opening } => {
                self.cursor_loop(session, body, targets, opening)
            }
            Driver::Elements {
                targets,
                slice,
                array,
            } => self.array_loop(session, body, targets, *slice, array),
        }
    }

    /// As in Postgres, a query with `FOR UPDATE` locks 10 rows at first, and then 50 at a time.
    fn query_loop(
        &mut self,
        session: &mut dyn Host,
        body: Body,
        targets: &[Target],
        source: &RowSource,
    ) -> Result<Flow> {
        // After a commit, the rest could no longer be read or locked.
        let rest = Cell::default();
        let wanted = if !may_commit(body.steps) {
            Wanted::ForLoop(&rest)
        } else {
            Wanted::All
        };
        let outcome = self.rows(session, source, wanted)?;
        let (shape, mut rows) = (row_shape(&outcome.columns), VecDeque::from(outcome.rows));
        let (mut rest, mut at_once) = (rest.take(), 10);
        let (flow, ran) = self.repeat(session, body, |frame, session| {
            if let Some(unread) = rest.as_mut().filter(|_| rows.is_empty()) {
                for _ in 0..std::mem::replace(&mut at_once, 50) {
                    rows.extend(unread.next(session, usize::MAX)?);
                }
            }
            let row = rows
                .pop_front()
                .map(|row| frame.assign_row(session, targets, &shape, Some(row)));
            Ok(row.transpose()?.is_some())
        })?;
        if !ran {
            self.assign_row(session, targets, &shape, None)?;
        }
        self.set_found(ran);
        Ok(flow)
    }

    /// Runs the body while `advance` says so. Gives how the loop ended, and whether the body ran.
    fn repeat(
        &mut self,
        session: &mut dyn Host,
        body: Body,
        mut advance: impl FnMut(&mut Self, &mut dyn Host) -> Result<bool>,
    ) -> Result<(Flow, bool)> {
        let mut ran = false;
        while advance(self, session)? {
            ran = true;
            if let Break(flow) = self.turn(session, body)? {
                return Ok((flow, ran));
            }
        }
        Ok((Flow::Next, ran))
    }

    fn turn(&mut self, session: &mut dyn Host, body: Body) -> Result<ControlFlow<Flow>> {
        session.transaction().budget().check_now()?;
        Ok(match self.steps(session, body.steps)? {
            Flow::Next => Continue(()),
            Flow::Continue(level) if level == body.level => Continue(()),
            Flow::Exit(level) if level == body.level => Break(Flow::Next),
            outward => Break(outward),
        })
    }

    /// A `FOR` loop, which sets `FOUND` when it ends.
    fn for_each<T>(
        &mut self,
        session: &mut dyn Host,
        body: Body,
        items: impl IntoIterator<Item = T>,
        mut assign: impl FnMut(&mut Self, &mut dyn Host, T) -> Result<()>,
    ) -> Result<Flow> {
        let mut items = items.into_iter();
        let (flow, ran) = self.repeat(session, body, |frame, session| {
            items.next().map_or(Ok(false), |item| {
                assign(frame, session, item).map(|()| true)
            })
        })?;
        self.set_found(ran);
        Ok(flow)
    }

    fn bound(&self, session: &mut dyn Host, expression: &Expression, what: &str) -> Result<i64> {
        let value = self.evaluate_as(session, expression, Type::INT4)?.as_int();
        value.ok_or_else(|| error!(NULL_VALUE_NOT_ALLOWED, "{what} of FOR loop cannot be null"))
    }

    fn cursor_loop(
        &mut self,
        session: &mut dyn Host,
        body: Body,
        targets: &[Target],
        opening: &Opening,
    ) -> Result<Flow> {
        let name_before = self.values[opening.cursor].clone();
        let name = self.open(session, opening, Lifetime::Loop)?;
        let ended = self.repeat(session, body, |frame, session| {
            let mut fetched = session.fetch_cursor(&name, FetchDirection::Forward(1), false)?;
            let row = fetched.rows.pop();
            let found = row.is_some();
            frame
                .assign_row(session, targets, &row_shape(&fetched.columns), row)
                .map(|()| found)
        });
        let closed = session.close_cursor(&name);
        self.values[opening.cursor] = name_before;
        let (flow, ran) = ended?;
        self.set_found(ran);
        closed.map(|()| flow)
    }

    fn array_loop(
        &mut self,
        session: &mut dyn Host,
        body: Body,
        targets: &[Target],
        slice: usize,
        array: &Expression,
    ) -> Result<Flow> {
        let (value, ty) = self.evaluate(session, array)?;
        let array = match &value {
            Value::Array(array) => array,
            Value::Null => bail!(
                NULL_VALUE_NOT_ALLOWED,
                "FOREACH expression must not be null"
            ),
            _ => bail!(
                DATATYPE_MISMATCH,
                "FOREACH expression must yield an array, not type {}",
                type_name(session, ty)
            ),
        };
        let Some(outer) = array.dimensions.len().checked_sub(slice) else {
            bail!(
                ARRAY_SUBSCRIPT_ERROR,
                "slice dimension ({slice}) is out of the valid range 0..{}",
                array.dimensions.len()
            );
        };
        if let [Target { slot, path }] = targets
            && slice > 0
            && path.is_empty()
            && self.types[*slot].info().is_some()
            && self.types[*slot].element().is_none()
        {
            bail!(
                DATATYPE_MISMATCH,
                "FOREACH ... SLICE loop variable must be of an array type"
            );
        }
        let dimensions = &array.dimensions[outer..];
        let length: usize = dimensions
            .iter()
            .map(|dimension| dimension.length as usize)
            .product();
        self.for_each(
            session,
            body,
            array.values.chunks(length.max(1)),
            |frame, session, values| match (targets, &values[0]) {
                ([target], _) if slice > 0 => {
                    let part = Array {
                        dimensions: dimensions.to_vec(),
                        ..Array::new(array.element, values.to_vec())
                    };
                    frame.assign(session, target, part.into(), ty)
                }
                ([target], element) => {
                    frame.assign(session, target, element.clone(), array.element)
                }
                (_, Value::Record(record)) => {
                    frame.assign_row(session, targets, &record.shape, Some(record.values.clone()))
                }
                (_, Value::Null) => frame.assign_row(session, targets, &row_shape(&[]), None),
                _ => bail!(
                    DATATYPE_MISMATCH,
                    "cannot assign non-composite value to a row variable"
                ),
            },
        )
    }
}
