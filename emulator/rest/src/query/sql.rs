//! Short ways to write common nodes of the syntax tree.

use emulator_syntax::ast::{Expr, ExprKind};
pub use emulator_syntax::build::*;

use crate::request::tree::Slot;

pub fn parameter(Slot(index): Slot) -> Expr {
    ExprKind::Parameter(index as u32 + 1).into()
}
