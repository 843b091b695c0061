//! The PL/pgSQL interpreter.
//!
//! On a function's first call, `compile` turns its syntax tree into a [`Program`]: each variable
//! gets a slot, each label a number, and each piece of SQL a prepared statement that caches its own
//! plans. The program is kept with the function, so every sandbox shares it. A call makes a
//! `Frame` of values for the slots, which embedded SQL reads as parameters, and `run` walks the
//! steps. `check` walks them too, but only binds.

mod check;
mod compile;
mod frame;
mod host;
mod layout;
mod program;
mod run;
mod scope;
mod stack;
mod trigger;

use std::sync::Arc;

use emulator_types::{Error, Result, Type, Value};

pub use check::check;
pub(crate) use host::{Host, Lifetime};
pub(crate) use stack::CallStack;
pub use trigger::{call_event_trigger, call_trigger};

use crate::catalog::Function;
use crate::execute::Returned;
use crate::plan::Signature;
use compile::compile;
use frame::Frame;
use program::Program;

/// Runs a function or procedure with its input arguments.
pub(crate) fn call(
    session: &mut dyn Host,
    function: &Function,
    args: Vec<Value>,
    signature: &Signature,
) -> Result<Returned> {
    if matches!(function.returns, Type::TRIGGER | Type::EVENT_TRIGGER) {
        emulator_types::bail!(
            FEATURE_NOT_SUPPORTED,
            "trigger functions can only be called as triggers"
        );
    }
    let program = program_of(function)?;
    let mut frame = Frame::new(session, &program, Some(function), signature)?;
    let inputs = function
        .parameters
        .iter()
        .enumerate()
        .filter(|(_, parameter)| parameter.mode.is_input());
    for ((slot, _), value) in inputs.zip(args) {
        frame.values[slot] = value;
    }
    frame.run(session)
}

/// Runs the body of a `DO`. The position of a syntax error counts from the start of `body`.
pub(crate) fn run_block(session: &mut dyn Host, body: &str) -> Result<()> {
    let program = compile(body, None)?;
    Frame::new(session, &program, None, &returning(Type::VOID))?
        .run(session)
        .map(drop)
}

/// Finds the faults that Postgres reports at `CREATE FUNCTION`: syntax, unknown variables and
/// unknown types. A position counts from the start of the body.
pub(crate) fn validate(session: &mut dyn Host, function: &Function) -> Result<()> {
    let program = compile(&function.body, Some(function))?;
    if let Some(name) = program
        .shadowing
        .as_ref()
        .filter(|_| session.makes_error_of("shadowed_variables"))
    {
        emulator_types::bail!(
            DUPLICATE_ALIAS,
            "variable \"{name}\" shadows a previously defined variable"
        );
    }
    layout::resolve(
        session,
        &program,
        Some(function),
        &declared_signature(function),
    )
    .map(drop)
}

fn program_of(function: &Function) -> Result<Arc<Program>> {
    function.parsed(|| compile(&function.body, Some(function)).map_err(without_position))
}

/// The signature of a call with no arguments. For a trigger, `returns` is its table's row type.
fn returning(returns: Type) -> Signature {
    Signature {
        args: Vec::new(),
        returns,
        shape: None,
    }
}

fn declared_signature(function: &Function) -> Signature {
    Signature {
        args: function.input_types(),
        returns: function.returns,
        shape: None,
    }
}

/// A position in a function's body would mislead the client, which sent another text.
fn without_position(mut error: Error) -> Error {
    error.position = None;
    error
}
