//! Calls of window functions, and their windows.

use std::ops::RangeInclusive;

use emulator_syntax::ast::{self, FrameExclusion, FrameUnits};
use emulator_types::{Category, Error, Result, Type, bail};

use crate::bind::Binder;
use crate::bind::scope::Clause;
use crate::catalog::FunctionKind;
use crate::plan::{Direction, Expr, Frame, FrameBound, Op, Window, WindowCall, WindowFunction};

/// The window functions that are no aggregates, with how many arguments each takes.
static PURE_FUNCTIONS: [(&str, WindowFunction, RangeInclusive<usize>); 11] = [
    ("row_number", WindowFunction::RowNumber, 0..=0),
    ("rank", WindowFunction::Rank, 0..=0),
    ("dense_rank", WindowFunction::DenseRank, 0..=0),
    ("percent_rank", WindowFunction::PercentRank, 0..=0),
    ("cume_dist", WindowFunction::CumeDist, 0..=0),
    ("ntile", WindowFunction::Ntile, 1..=1),
    ("lag", WindowFunction::Lag, 1..=3),
    ("lead", WindowFunction::Lead, 1..=3),
    ("first_value", WindowFunction::FirstValue, 1..=1),
    ("last_value", WindowFunction::LastValue, 1..=1),
    ("nth_value", WindowFunction::NthValue, 2..=2),
];

fn pure_function(name: &str) -> Option<(WindowFunction, RangeInclusive<usize>)> {
    let (_, function, counts) = PURE_FUNCTIONS.iter().find(|it| it.0 == name)?;
    Some((function.clone(), counts.clone()))
}

pub fn function_name(function: &WindowFunction) -> Option<&'static str> {
    Some(PURE_FUNCTIONS.iter().find(|it| it.1 == *function)?.0)
}

/// The frame of a window that has none written.
pub fn default_frame() -> Frame {
    Frame {
        units: FrameUnits::Range,
        start: FrameBound::Unbounded,
        end: FrameBound::CurrentRow,
        exclusion: FrameExclusion::NoOthers,
    }
}

pub fn is_window_function(name: &str) -> bool {
    pure_function(name).is_some()
}

impl Binder<'_> {
    pub fn window_call(&mut self, call: &ast::FunctionCall) -> Result<Expr> {
        match self.level().clause {
            Clause::Output => {}
            Clause::WindowArguments => {
                bail!(WINDOWING_ERROR, "window function calls cannot be nested")
            }
            clause => bail!(
                WINDOWING_ERROR,
                "window functions are not allowed in {}",
                clause.name()
            ),
        }
        if call.distinct || !call.order_by.is_empty() {
            let what = if call.distinct {
                "DISTINCT"
            } else {
                "aggregate ORDER BY"
            };
            bail!(
                FEATURE_NOT_SUPPORTED,
                "{what} is not implemented for window functions"
            );
        }
        let (function, args, result) =
            self.in_clause(Clause::WindowArguments, |it| it.window_function(call))?;
        let filter = self.aggregate_filter(call)?;
        if filter.is_some() && !matches!(function, WindowFunction::Aggregate(_)) {
            bail!(
                FEATURE_NOT_SUPPORTED,
                "FILTER is not implemented for non-aggregate window functions"
            );
        }
        let written = match &call.over {
            Some(ast::Over::Window(window)) => self.complete_window(window)?,
            Some(ast::Over::Named(name)) => self.named_window(name)?,
            None => ast::Window::default(),
        };
        let (window, frame) = self.in_clause(Clause::WindowDefinition, |it| it.window(&written))?;
        let slot = self.add_window_call(
            window,
            WindowCall {
                function,
                args,
                filter,
                frame,
            },
        );
        Ok(result.like(Op::Slot(slot), Vec::new()))
    }

    fn add_window_call(&mut self, window: Window, call: WindowCall) -> usize {
        let slot = self.new_slot();
        let windows = &mut self.level().windows;
        let same = windows
            .iter()
            .position(|it| it.partition == window.partition && it.order == window.order);
        let at = same.unwrap_or_else(|| {
            windows.push(window);
            windows.len() - 1
        });
        let calls = &mut windows[at].calls;
        calls
            .iter()
            .find(|known| known.1 == call)
            .map(|known| known.0)
            .unwrap_or_else(|| {
                calls.push((slot, call));
                slot
            })
    }

    /// The function, its arguments, and an expression that is typed as its result.
    fn window_function(
        &mut self,
        call: &ast::FunctionCall,
    ) -> Result<(WindowFunction, Vec<Expr>, Expr)> {
        let mut args = self.arguments(call)?;
        let pure =
            pure_function(&call.name.name).filter(|(_, counts)| counts.contains(&args.len()));
        let Some((function, _)) = pure else {
            let found = self.find_functions(&call.name, FunctionKind::Function)?;
            let applied = self.apply_function(call, found, args)?;
            return match &applied.op {
                Op::Call(bound)
                    if bound.callee.is_aggregate() && applied.args.is_empty() && !call.star =>
                {
                    bail!(
                        WRONG_OBJECT_TYPE,
                        "{}(*) must be used to call a parameterless aggregate function",
                        call.name
                    )
                }
                Op::Call(bound) if bound.callee.is_aggregate() => Ok((
                    WindowFunction::Aggregate((**bound).clone()),
                    applied.args.clone(),
                    applied,
                )),
                _ => bail!(
                    WRONG_OBJECT_TYPE,
                    "OVER specified, but {} is not a window function nor an aggregate function",
                    call.name
                ),
            };
        };
        let count_at = usize::from(function != WindowFunction::Ntile);
        if let Some(count) = args.get(count_at).cloned() {
            if !self.converts(count.ty, Type::INT4) {
                return Err(self
                    .apply_function(call, Vec::new(), args)
                    .err()
                    .unwrap_or_else(Error::too_deep));
            }
            args[count_at] = self.implicit(count, Type::INT4)?;
        }
        let result = match function {
            WindowFunction::RowNumber | WindowFunction::Rank | WindowFunction::DenseRank => {
                Expr::null(Type::INT8)
            }
            WindowFunction::PercentRank | WindowFunction::CumeDist => Expr::null(Type::FLOAT8),
            WindowFunction::Ntile => Expr::null(Type::INT4),
            _ => {
                let (values, model) =
                    self.unify(&call.name.name, args.iter().step_by(2).cloned().collect())?;
                args.iter_mut()
                    .step_by(2)
                    .zip(values)
                    .for_each(|(arg, value)| *arg = value);
                model.with_typmod(-1)
            }
        };
        Ok((function, args, result))
    }

    fn named_window(&mut self, name: &str) -> Result<ast::Window> {
        match self
            .level()
            .named_windows
            .iter()
            .find(|(known, _)| known == name)
        {
            Some((_, window)) => Ok(window.clone()),
            None => bail!(UNDEFINED_OBJECT, "window \"{name}\" does not exist"),
        }
    }

    /// The window with what it takes from the one that it is based on.
    pub fn complete_window(&mut self, window: &ast::Window) -> Result<ast::Window> {
        let Some(name) = &window.base else {
            return Ok(window.clone());
        };
        let base = self.named_window(name)?;
        if !window.partition_by.is_empty() {
            bail!(
                WINDOWING_ERROR,
                "cannot override PARTITION BY clause of window \"{name}\""
            );
        }
        if !window.order_by.is_empty() && !base.order_by.is_empty() {
            bail!(
                WINDOWING_ERROR,
                "cannot override ORDER BY clause of window \"{name}\""
            );
        }
        if base.frame.is_some() {
            bail!(
                WINDOWING_ERROR,
                "cannot copy window \"{name}\" because it has a frame clause"
            );
        }
        let order_by = [base.order_by, window.order_by.clone()].concat();
        Ok(ast::Window {
            order_by,
            frame: window.frame.clone(),
            ..base
        })
    }

    pub fn window(&mut self, written: &ast::Window) -> Result<(Window, Frame)> {
        let mut window = Window {
            partition: self.exprs(&written.partition_by)?,
            ..Window::default()
        };
        window
            .partition
            .iter()
            .try_for_each(|key| self.require_equality(key))?;
        for key in &written.order_by {
            let expr = self.expr(&key.expr)?;
            let direction = self.direction(key, &expr)?;
            window.order.push((expr, direction));
        }
        let frame = match &written.frame {
            Some(frame) if frame.units == FrameUnits::Groups && window.order.is_empty() => {
                bail!(WINDOWING_ERROR, "GROUPS mode requires an ORDER BY clause")
            }
            Some(frame) => Frame {
                units: frame.units,
                start: self.frame_bound(frame.units, &frame.start, &window.order)?,
                end: self.frame_bound(frame.units, &frame.end, &window.order)?,
                exclusion: frame.exclusion,
            },
            None => default_frame(),
        };
        Ok((window, frame))
    }

    fn frame_bound(
        &mut self,
        units: FrameUnits,
        bound: &ast::FrameBound,
        order: &[(Expr, Direction)],
    ) -> Result<FrameBound> {
        let references = self.level().references;
        let (offset, preceding) = match bound {
            ast::FrameBound::Preceding(offset) => (self.expr(offset)?, true),
            ast::FrameBound::Following(offset) => (self.expr(offset)?, false),
            ast::FrameBound::CurrentRow => return Ok(FrameBound::CurrentRow),
            _ => return Ok(FrameBound::Unbounded),
        };
        let construct = match units {
            FrameUnits::Rows => "ROWS",
            FrameUnits::Groups => "GROUPS",
            FrameUnits::Range => "RANGE",
        };
        if self.level().references != references {
            bail!(
                INVALID_COLUMN_REFERENCE,
                "argument of {construct} must not contain variables"
            );
        }
        if units != FrameUnits::Range {
            return Ok(FrameBound::Count {
                offset: self.argument_of(construct, offset, Type::INT8)?,
                preceding,
            });
        }
        let [(key, direction)] = order else {
            bail!(
                WINDOWING_ERROR,
                "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column"
            );
        };
        let offset_type = match self.catalog.category_of(key.ty) {
            Category::DateTime | Category::Timespan => Type::INTERVAL,
            Category::Numeric if matches!(key.ty, Type::INT2 | Type::INT4) => Type::INT8,
            Category::Numeric => key.ty,
            _ => Type::VOID,
        };
        if offset_type == Type::VOID || !self.converts(offset.ty, offset_type) {
            let ty = self.type_name(key.ty);
            bail!(
                FEATURE_NOT_SUPPORTED,
                "RANGE with offset PRECEDING/FOLLOWING is not supported for column type {ty}"
            );
        }
        let offset = self.implicit(offset, offset_type)?;
        let symbol = if preceding == direction.descending {
            "+"
        } else {
            "-"
        };
        let limit = self.operator(symbol, vec![key.clone(), offset.clone()])?;
        let mut sides = self.comparable("<", key.clone(), limit)?;
        Ok(FrameBound::Range {
            key: sides.remove(0),
            limit: sides.remove(0),
            offset,
            adds: symbol == "+",
        })
    }
}
