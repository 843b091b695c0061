//! How an aggregate that SQL made is computed, for the types of one call.

use std::sync::Arc;

use emulator_types::Value;

use super::Signature;
use crate::catalog::Function;

#[derive(Debug)]
pub struct Folding {
    pub plain: Steps,
    pub moving: Option<Steps>,
}

/// The aggregate and the call's types decide it, and [`super::Call`] compares those.
impl PartialEq for Folding {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Debug)]
pub struct Steps {
    pub initial: Value,
    pub transition: Step,
    pub inverse: Option<Step>,
    pub finish: Option<Step>,
    /// Whether the state may be used again after `finish`, as a window needs.
    pub is_read_only: bool,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub function: Arc<Function>,
    pub signature: Signature,
}
