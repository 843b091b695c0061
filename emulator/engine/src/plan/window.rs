//! The plan of window functions.

use emulator_syntax::ast::{FrameExclusion, FrameUnits};

use super::{Call, Direction, Expr, Plan, Slot};

/// The calls that share one partitioning and order.
#[derive(Clone, Debug, Default)]
pub struct Window {
    pub input: Plan,
    pub partition: Vec<Expr>,
    pub order: Vec<(Expr, Direction)>,
    pub calls: Vec<(Slot, WindowCall)>,
    pub carried: Vec<Slot>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct WindowCall {
    pub function: WindowFunction,
    pub args: Vec<Expr>,
    pub filter: Option<Expr>,
    pub frame: Frame,
}

#[derive(Clone, Debug, PartialEq)]
pub enum WindowFunction {
    RowNumber,
    Rank,
    DenseRank,
    PercentRank,
    CumeDist,
    Ntile,
    Lag,
    Lead,
    FirstValue,
    LastValue,
    NthValue,
    Aggregate(Call),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub units: FrameUnits,
    pub start: FrameBound,
    pub end: FrameBound,
    pub exclusion: FrameExclusion,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FrameBound {
    Unbounded,
    CurrentRow,
    /// So many rows or groups away.
    Count {
        offset: Expr,
        preceding: bool,
    },
    /// Where `key` passes the current row's `limit`.
    Range {
        key: Expr,
        limit: Expr,
        offset: Expr,
        /// Whether the limit is the key plus the offset, or less it.
        adds: bool,
    },
}

impl Window {
    pub fn for_each_expr(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        self.partition.iter_mut().for_each(&mut *visit);
        self.order.iter_mut().for_each(|(key, _)| visit(key));
        for (_, call) in &mut self.calls {
            call.args
                .iter_mut()
                .chain(&mut call.filter)
                .for_each(&mut *visit);
            for bound in [&mut call.frame.start, &mut call.frame.end] {
                match bound {
                    FrameBound::Count { offset, .. } => visit(offset),
                    FrameBound::Range {
                        key, limit, offset, ..
                    } => {
                        [key, limit, offset].into_iter().for_each(&mut *visit);
                    }
                    FrameBound::Unbounded | FrameBound::CurrentRow => {}
                }
            }
        }
    }
}
