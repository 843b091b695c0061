//! The PL/pgSQL interpreter.

use emulator_types::{Result, Value};

use crate::catalog::Function;
use crate::execute::{Returned, Signature};
use crate::write::TriggerCall;
use crate::{Row, Session};

pub(crate) fn call(session: &mut Session, function: &Function, args: Vec<Value>, signature: &Signature) -> Result<Returned> { todo!() }
pub(crate) fn call_trigger(session: &mut Session, function: &Function, call: &TriggerCall) -> Result<Option<Row>> { todo!() }
pub(crate) fn run_block(session: &mut Session, body: &str) -> Result<()> { todo!() }
pub(crate) fn validate(session: &mut Session, function: &Function) -> Result<()> { todo!() }
