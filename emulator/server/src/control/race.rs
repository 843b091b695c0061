//! The routes behind `sandbox.race`. Each racing call stops before a SQL statement, and a "turn"
//! lets one of them run up to its next.

use emulator_engine::watch::{CallState, Turn};
use emulator_platform::Sandbox;
use serde::Deserialize;

use super::{Refusal, Result};

const MOST_CALLS: usize = 16;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NewRace {
    calls: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NewTurn {
    call: usize,
}

pub(super) fn start(sandbox: &Sandbox, NewRace { calls }: NewRace) -> Result<()> {
    if sandbox.id.is_none() {
        let message = "A race stops statements, so it runs only in a sandbox.";
        return Err(Refusal::bad_request(message));
    }
    if !(1..=MOST_CALLS).contains(&calls) {
        let message = format!("calls must be from 1 to {MOST_CALLS}.");
        return Err(Refusal::bad_request(message));
    }
    let turns = sandbox.database.turns().clone();
    turns.start(calls);
    sandbox.on_close(move || drop(turns.end()));
    Ok(())
}

pub(super) fn states(sandbox: &Sandbox) -> Result<Vec<CallState>> {
    (sandbox.database.call_states()).ok_or_else(|| Refusal::not_found("No race is running here."))
}

pub(super) fn give_turn(sandbox: &Sandbox, NewTurn { call }: NewTurn) -> Result<()> {
    let is_given = sandbox.database.turns().give(call);
    (is_given.then_some(()))
        .ok_or_else(|| Refusal::not_found(format!("No race here has a call {call}.")))
}

pub(super) fn end(sandbox: &Sandbox) -> Vec<Turn> {
    sandbox.database.turns().end()
}
