//! Says in the request log when row security is why a request found nothing.

use emulator_engine::{Parameters, Session};
use emulator_types::Result;

use crate::plan::Plan;

/// The role that the API may take and that no policy binds.
const UNRESTRICTED_ROLE: &str = "service_role";
/// Looking may take a scan that the policies spared the request, so it is cut short.
const PATIENCE: &str = "50ms";

/// Call it after an empty result. Nothing that it does lasts, or reaches the response.
pub fn explain(session: &mut Session, plan: &Plan, parameters: Parameters) {
    let Some(probe) = &plan.probe else { return };
    let policies = session
        .explain_row_security(&plan.statement, parameters)
        .unwrap_or_default();
    if policies.is_empty() {
        return;
    }
    let earlier = session.notes.len();
    let matching: Result<u64> = session.dry_run(|session| {
        session.set_role(UNRESTRICTED_ROLE, true)?;
        session.set_config("statement_timeout", PATIENCE, true)?;
        Ok(session.run_with(probe, parameters)?.count)
    });
    session.notes.truncate(earlier);
    let verdict = match matching {
        Ok(0) => return,
        Ok(_) => "hid the matching rows",
        Err(_) => "may have hidden rows",
    };
    let notes = policies
        .iter()
        .map(|tried| format!("row security {verdict}: {tried}"));
    session.notes.extend(notes);
}
