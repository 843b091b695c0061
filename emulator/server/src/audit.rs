//! Joins the audit to a project's settings and to Auth, for the command and the control API.

use std::sync::Arc;

use emulator_audit::{Accounts, Report, Untried};
use emulator_auth::rehearsal::Rehearsal;
use emulator_engine::Session;
use emulator_platform::{Config, Keys, Sandbox};
use emulator_rest::Settings;
use emulator_syntax::quote_identifier;
use emulator_types::{Error, Result};
use serde_json::{Map, Value};
use uuid::Uuid;

const TOKEN_HOOK: &str = "custom_access_token";

struct Auth(Rehearsal);

impl Accounts for Auth {
    fn sign_up(&self, session: &mut Session, id: Uuid, email: &str, data: Value) -> Result<()> {
        let signed_up = self.0.sign_up(session, id, email, data);
        signed_up.map_err(|error| Error::internal(format!("The audit cannot sign up: {error}")))
    }

    fn sign_in(&self, session: &mut Session, id: Uuid, aal: &str) -> Result<Map<String, Value>> {
        let claims = self.0.sign_in(session, id, aal);
        claims.map_err(|error| Error::internal(format!("The audit cannot sign in: {error}")))
    }
}

/// Audits a copy of the sandbox as it is now. It blocks.
pub fn run(sandbox: &Sandbox, config: &Config, keys: &Arc<Keys>) -> Result<Report> {
    let mut config = config.clone();
    let mut untried = Vec::new();
    config.auth.hook.retain(|name, hook| {
        let is_in_database = hook.uri.starts_with("pg-functions:");
        if name == TOKEN_HOOK && !is_in_database {
            untried.push(Untried {
                object: format!("hook:{name}"),
                reason: "It is called over HTTP, so tokens lacked its claims.".into(),
            });
        }
        is_in_database
    });
    let config = Arc::new(config);
    let rest = Settings::read(&sandbox.database.catalog(), &config.api);
    let with_path = |name: &String| (name.clone(), rest.search_path(name));
    let pre_request = rest.pre_request.as_ref().map(|it| {
        let parts = it.schema.iter().chain([&it.name]);
        let parts: Vec<_> = parts.map(|it| quote_identifier(it)).collect();
        parts.join(".")
    });
    let token_hook = config.auth.hook.get(TOKEN_HOOK);
    let project = emulator_audit::Project {
        schemas: rest.schemas.iter().map(with_path).collect(),
        pre_request,
        is_open_to_sign_up: config.auth.enable_signup,
        token_hook: token_hook.and_then(|it| Some(it.uri.rsplit('/').next()?.to_owned())),
        accepted: &config.emulator.accepted_findings,
        accounts: &Auth(Rehearsal::new(&config, keys)),
    };
    let mut report = emulator_audit::audit(&sandbox.database.image()?, &project)?;
    report.untried.extend(untried);
    Ok(report)
}
