//! Joins the audit to a project's settings and to Auth, for the command and the control API.

use std::sync::Arc;

use emulator_audit::{Accounts, Report, Untried};
use emulator_auth::rehearsal::Rehearsal;
use emulator_engine::{Database, Identity, Image, Session};
use emulator_platform::{Config, FileStore, Keys, Sandbox, Snapshot};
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
    Ok(audit(&sandbox.database.image()?, config, keys)?.0)
}

/// Also gives the copy, with the users, rows and files that the findings speak of.
pub fn run_and_keep(
    sandbox: &Sandbox,
    config: &Config,
    keys: &Arc<Keys>,
) -> Result<(Report, Snapshot)> {
    let mut snapshot = sandbox.snapshot()?;
    let (report, copy) = audit(&snapshot.image, config, keys)?;
    // The audit's files are only rows so far.
    let files = FileStore::from_set(snapshot.files);
    let id = files.put(b"sample").map_err(Error::internal)?;
    let mut session = copy.session_as(&Identity::new("supabase_admin"))?;
    session.query("set session_replication_role = replica", &[])?;
    let fill = format!("update storage.objects set version = '{id}' where version is null");
    session.query(&fill, &[])?;
    (snapshot.image, snapshot.files) = (copy.image()?, files.set());
    Ok((report, snapshot))
}

/// Does without the token hook if it is outside the database, or fails.
fn audit(image: &Image, config: &Config, keys: &Arc<Keys>) -> Result<(Report, Database)> {
    let mut config = config.clone();
    let has_token_hook = config.auth.hook.contains_key(TOKEN_HOOK);
    let hooks = &mut config.auth.hook;
    hooks.retain(|_, hook| hook.uri.starts_with("pg-functions:"));
    let mut lack = (has_token_hook && !hooks.contains_key(TOKEN_HOOK))
        .then(|| "It is called over HTTP, so tokens lacked its claims.".to_owned());
    let (mut report, copy) = match attempt(image, config.clone(), keys) {
        Err(error) if config.auth.hook.remove(TOKEN_HOOK).is_some() => {
            lack = Some(format!("Tokens lacked its claims. {}", error.message));
            attempt(image, config, keys)?
        }
        outcome => outcome?,
    };
    let object = format!("hook:{TOKEN_HOOK}");
    report
        .untried
        .extend(lack.map(|reason| Untried { object, reason }));
    Ok((report, copy))
}

fn attempt(image: &Image, config: Config, keys: &Arc<Keys>) -> Result<(Report, Database)> {
    let (config, copy) = (Arc::new(config), Database::from_image(image));
    let rest = Settings::read(&copy.catalog(), &config.api);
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
    Ok((emulator_audit::audit(&copy, &project)?, copy))
}
