//! Says in the request log when row security is why a request found nothing.
//!
//! It runs a probe query (a "look") for a matching row with no policy in force. That may be a scan
//! which the policies spared the request, so a slow probe is put off until after the response.

use std::sync::Arc;

use emulator_engine::{Access, Identity, Parameters, Prepared, Session};
use emulator_platform::{Call, LateNotes};
use emulator_types::{Result, SqlState};

use crate::plan::Plan;
use crate::request_settings::REQUEST_SETTINGS;
use crate::schema::LOGIN_ROLE;

/// The role that the API may take and that no policy binds.
const UNRESTRICTED_ROLE: &str = "service_role";
/// The probe's `statement_timeout` within the request, and after it.
const GLANCE: &str = "1ms";
const PATIENCE: &str = "50ms";

const CERTAIN: &str = "hid the matching rows";
const UNCERTAIN: &str = "may have hidden rows";

/// Call it after an empty result. Nothing that it does lasts, or reaches the response.
pub fn explain(call: &Call, session: &mut Session, plan: &Arc<Plan>, parameters: Parameters) {
    let Some(probe) = &plan.probe else { return };
    let policies = session
        .explain_row_security(&plan.statement, parameters)
        .unwrap_or_default();
    if policies.is_empty() {
        return;
    }
    let earlier = session.notes.len();
    let found = session.dry_run(|session| look(session, probe, parameters, GLANCE));
    session.notes.truncate(earlier);
    match found {
        Ok(false) => {}
        Ok(true) => session.notes.extend(notes(CERTAIN, &policies)),
        Err(error) if error.code == SqlState::QUERY_CANCELED => {
            call.note_later(look_later(session, plan.clone(), parameters, policies))
        }
        Err(_) => session.notes.extend(notes(UNCERTAIN, &policies)),
    }
}

/// The probe: whether any row matches, with no policy in force.
fn look(session: &mut Session, probe: &Prepared, with: Parameters, limit: &str) -> Result<bool> {
    session.set_role(UNRESTRICTED_ROLE, true)?;
    session.set_config("statement_timeout", limit, true)?;
    Ok(session.run_with(probe, with)?.count > 0)
}

fn look_later(
    session: &Session,
    plan: Arc<Plan>,
    parameters: Parameters,
    policies: Vec<String>,
) -> LateNotes {
    let mut identity = Identity::new(LOGIN_ROLE);
    // A view or a filter may read these.
    let names = ["search_path", "timezone"]
        .into_iter()
        .chain(REQUEST_SETTINGS);
    (identity.settings).extend(names.filter_map(|name| Some((name, session.setting(name)?))));
    let (values, types) = (parameters.values.to_vec(), parameters.types.to_vec());
    let database = session.database().clone();
    let horizon = database.horizon();
    let otherwise = notes(UNCERTAIN, &policies);
    let find = move || {
        let parameters = Parameters {
            values: &values,
            types: &types,
            variables: None,
        };
        let probe = plan.probe.as_ref()?;
        let work = |session: &mut Session| look(session, probe, parameters, PATIENCE);
        match database.transaction(Access::Read, &identity, work).ok()? {
            false => Some(Vec::new()),
            // If anything has committed since the request, the row may be new and not hidden.
            true => (database.horizon() == horizon).then(|| notes(CERTAIN, &policies)),
        }
    };
    LateNotes {
        find: Box::new(find),
        otherwise,
    }
}

fn notes(verdict: &str, policies: &[String]) -> Vec<String> {
    let note = |tried| format!("row security {verdict}: {tried}");
    policies.iter().map(note).collect()
}
