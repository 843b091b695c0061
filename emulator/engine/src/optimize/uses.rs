//! Which slots a statement reads, and of a `jsonb` value, which members.

use std::sync::Arc;

use emulator_types::{Type, Value};

use crate::plan::{Callee, Expr, Op, Slot};

#[derive(Clone)]
enum Use {
    None,
    /// Only by these keys.
    Members(Vec<Arc<str>>),
    Whole,
}

pub(super) struct Uses(Vec<Use>);

impl Uses {
    pub fn new(slot_count: usize) -> Self {
        Self(vec![Use::None; slot_count])
    }

    pub fn has(&self, slot: Slot) -> bool {
        !matches!(self.0[slot], Use::None)
    }

    pub fn add(&mut self, slot: Slot) {
        self.0[slot] = Use::Whole;
    }

    /// Counts a slot as read, though not yet for any part of it.
    pub fn keep(&mut self, slot: Slot) {
        if !self.has(slot) {
            self.0[slot] = Use::Members(Vec::new());
        }
    }

    /// Adds the expression if it is `slot -> 'key'` or the like, and gives whether it is.
    pub fn add_member(&mut self, expr: &Expr) -> bool {
        if let (Op::Call(call), [document, key]) = (&expr.op, &expr.args[..])
            && matches!(call.callee, Callee::Builtin(it) if matches!(it.name, "->" | "->>" | "?"))
            && let (Some(slot), Type::JSONB) = (document.as_slot(), document.ty)
            && let Some(Value::Text(key)) = key.as_constant()
        {
            self.keep(slot);
            if let Use::Members(keys) = &mut self.0[slot] {
                keys.push(key.clone());
            }
            return true;
        }
        false
    }

    pub fn only_members(&self, slot: Slot) -> Option<Vec<Arc<str>>> {
        match &self.0[slot] {
            Use::Members(keys) => Some(keys.clone()),
            _ => None,
        }
    }
}
