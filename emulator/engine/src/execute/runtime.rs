//! What running a plan needs of its session.

use std::sync::Arc;

use emulator_types::{Error, Result, Value};

use super::sequences::Drawn;
use super::write::{TriggerCall, WriteState};
use super::{Prepared, Returned};
use crate::bind::Context;
use crate::catalog::{Function, Oid};
use crate::outcome::{Outcome, Row};
use crate::plan::{Parameters, SessionFunction, SessionResult, Signature};
use crate::transaction::{Snapshot, Transaction};
use crate::watch::{Coverage, Turns};

/// A transaction, with its budget, and the calls that go back up: SQL is recursive, since an
/// expression may call a function that runs any statement.
pub(crate) trait Runtime: Context {
    fn transaction(&self) -> &Transaction;
    fn transaction_mut(&mut self) -> &mut Transaction;
    fn state(&self) -> &State;
    fn state_mut(&mut self) -> &mut State;

    /// `session_user`.
    fn session_role(&self) -> Oid;
    /// Whether `session_replication_role` is `replica`, which turns off triggers and foreign keys.
    fn is_replica(&self) -> bool;
    /// Whether UPDATE and DELETE with no WHERE are refused.
    fn requires_where(&self) -> bool;
    /// Tells the request log why row security or a grant refused.
    fn note(&mut self, note: String);

    /// Goes one call deeper: as `owner` if there is one, and under a function's SET clauses.
    /// Use [`in_function`], which also leaves.
    fn enter_function(&mut self, owner: Option<Oid>, settings: &[(String, String)]) -> Result<()>;
    fn leave_function(&mut self, settings: &[(String, String)]);

    /// Runs a statement of any kind.
    fn run_with(&mut self, statement: &Prepared, parameters: Parameters) -> Result<Outcome>;
    fn call_plpgsql(
        &mut self,
        function: &Function,
        args: Row,
        signature: &Signature,
    ) -> Result<Returned>;
    fn call_plpgsql_trigger(
        &mut self,
        function: &Function,
        call: &TriggerCall,
    ) -> Result<Option<Row>>;
    fn call_native(&mut self, function: &Function, args: &[Value]) -> Result<Value>;
    fn call_session_function(
        &mut self,
        function: &SessionFunction,
        args: &[Value],
    ) -> Result<SessionResult>;
    /// The rows of a system relation. Columns that `wanted` marks false may be null.
    fn system_rows(&mut self, relation: Oid, wanted: &[bool]) -> Result<Arc<[Row]>>;

    /// Runs `work` "aside": read-only, hidden from coverage and races, and with all that it did to
    /// the session undone. Coverage evaluates policies in this way.
    fn aside(&mut self, work: &mut dyn FnMut(&mut dyn Runtime) -> Result<()>) -> Result<()>;
    /// In a race, stops until this statement may run.
    fn await_turn(&mut self, statement: String) -> Result<()>;
}

/// What the executor keeps in its session.
#[derive(Default)]
pub(crate) struct State {
    /// How many function calls deep the running code is.
    pub depth: usize,
    /// The snapshot of the calling statement, while a stable function runs.
    pub(super) pinned_snapshot: Option<Snapshot>,
    /// `Some` where all the transaction's top-level statements must see one snapshot, as for a REST
    /// read. It holds that snapshot once one is taken.
    pub shared_snapshot: Option<Option<Snapshot>>,
    pub writes: WriteState,
    pub drawn: Drawn,
    pub coverage: Option<Coverage>,
    pub turns: Option<Arc<Turns>>,
    /// Set within [`Runtime::aside`].
    pub is_aside: bool,
}

impl State {
    /// Fails within [`Runtime::aside`]. For what has an effect that no rollback undoes.
    pub fn require_not_aside(&self) -> Result<()> {
        match self.is_aside {
            true => Err(Error::internal("counting must have no effect")),
            false => Ok(()),
        }
    }
}

/// What a statement that starts now reads.
pub(super) fn statement_snapshot(session: &mut dyn Runtime) -> Snapshot {
    let state = session.state();
    let shared = state.shared_snapshot.filter(|_| state.depth == 0);
    if let Some(snapshot) = state.pinned_snapshot.or(shared.flatten()) {
        return snapshot;
    }
    let snapshot = session.transaction_mut().snapshot();
    if shared.is_some() {
        session.state_mut().shared_snapshot = Some(Some(snapshot));
    }
    snapshot
}

/// Runs a function's body: as `owner` if it is SECURITY DEFINER, under its SET clauses, and one
/// level deeper.
pub(crate) fn in_function<S: Runtime + ?Sized, T>(
    session: &mut S,
    owner: Option<Oid>,
    settings: &[(String, String)],
    work: impl FnOnce(&mut S) -> Result<T>,
) -> Result<T> {
    session.enter_function(owner, settings)?;
    let result = work(session);
    session.leave_function(settings);
    result
}
