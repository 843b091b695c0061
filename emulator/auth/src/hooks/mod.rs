//! A project's auth hooks: Postgres functions that take and return one `jsonb`, or HTTP endpoints.

mod http;

use emulator_syntax::quote_identifier;
use serde_json::{Value as Json, json};
use uuid::Uuid;

use crate::context::Transaction;
use crate::error::{During, Error, Result};
use crate::model::{Factor, Metadata, Method, Session, User};

/// The claims that the access token hook must leave in.
const REQUIRED_CLAIMS: [&str; 10] = [
    "aud",
    "exp",
    "iat",
    "sub",
    "email",
    "phone",
    "role",
    "aal",
    "session_id",
    "is_anonymous",
];

#[derive(Clone, Copy)]
pub(crate) enum Hook {
    CustomAccessToken,
    BeforeUserCreated,
    SendEmail,
    SendSms,
    MfaVerificationAttempt,
    PasswordVerificationAttempt,
}

/// Who sends a mail or SMS.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sender {
    Auth,
    Function,
    /// What it does with the message cannot be seen, so the inbox gets Auth's own as well.
    Endpoint,
}

impl Hook {
    /// Its table under `[auth.hook]`, and its name in the input's `metadata`.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::CustomAccessToken => ("custom_access_token", "customize-access-token"),
            Self::BeforeUserCreated => ("before_user_created", "before-user-created"),
            Self::SendEmail => ("send_email", "send-email"),
            Self::SendSms => ("send_sms", "send-sms"),
            Self::MfaVerificationAttempt => ("mfa_verification_attempt", "mfa-verification"),
            Self::PasswordVerificationAttempt => {
                ("password_verification_attempt", "password-verification")
            }
        }
    }

    /// Hands a mail or SMS to the hook, and says who is to deliver it.
    pub(crate) fn hand_over(
        self,
        tx: &mut Transaction,
        input: impl FnOnce() -> Json,
    ) -> Result<Sender> {
        self.call(tx, input)?;
        Ok(match tx.settings().hook.get(self.names().0) {
            None => Sender::Auth,
            Some(hook) if function_name(&hook.uri).is_some() => Sender::Function,
            Some(_) => Sender::Endpoint,
        })
    }

    /// Calls the hook and gives its output, or `None` if the project has no such hook.
    fn call(self, tx: &mut Transaction, input: impl FnOnce() -> Json) -> Result<Option<Json>> {
        let (key, name) = self.names();
        let context = tx.context;
        let Some(hook) = context.settings().hook.get(key) else {
            return Ok(None);
        };
        let uri = &hook.uri;
        let input = || {
            let mut input = input();
            input["metadata"] = json!({
                "uuid": Uuid::new_v4(), "time": context.now(), "name": name,
                "ip_address": context.client.address,
            });
            input
        };
        let unreached = "is neither a Postgres function nor an http:// URL on this machine";
        let output = if let Some(function) = function_name(uri) {
            Ok(run(tx, &function, input()).during(&format!("Error running hook URI: {uri}"))?)
        } else if let Some(outbound) = context
            .outbound
            .as_ref()
            .filter(|it| it.reaches("POST", uri))
        {
            http::call(outbound, &context.clock, hook, &input())?
                .ok_or("is an edge function, and Deno is missing")
        } else {
            if let Some(outbound) = &context.outbound {
                http::record_unsent(outbound, hook, &input());
            }
            Err(unreached)
        };
        let output = match output {
            Ok(output) => output,
            Err(why) => {
                let fault = format!("auth.hook.{key} {why}, so the emulator does not call it");
                if matches!(self, Self::SendEmail | Self::SendSms) {
                    tx.session
                        .notes
                        .push(format!("{fault}. The message is in the inbox instead."));
                    return Ok(None);
                }
                return Err(Error::internal(fault));
            }
        };
        match output["error"]["message"]
            .as_str()
            .filter(|message| !message.is_empty())
        {
            None => Ok(Some(output)),
            Some(message) => {
                let status = output["error"]["http_code"]
                    .as_u64()
                    .filter(|code| (200..600).contains(code));
                let refusal = match status {
                    None | Some(500) => Error::internal(message),
                    Some(status) => Error::unknown(message).with_status(status as u16),
                };
                Err(refusal)
            }
        }
    }
}

/// The quoted name in `pg-functions://postgres/<schema>/<function>`.
fn function_name(uri: &str) -> Option<String> {
    let (_, path) = uri.strip_prefix("pg-functions://")?.split_once('/')?;
    let (schema, function) = path.split_once('/')?;
    Some(format!(
        "{}.{}",
        quote_identifier(schema),
        quote_identifier(function)
    ))
}

fn run(tx: &mut Transaction, function: &str, input: Json) -> Result<Json> {
    let timeout = tx.session.setting("statement_timeout");
    tx.session.set_config("statement_timeout", "2000", true)?;
    // Sent as text, so that a function that takes `json` works too.
    let outcome = tx.query(
        &format!("select {function}($1)::text"),
        &[input.to_string().into()],
    )?;
    tx.session
        .set_config("statement_timeout", timeout.as_deref().unwrap_or("0"), true)?;
    match outcome.value().and_then(|output| output.as_text()) {
        None | Some("") => Ok(Json::Null),
        Some(text) => serde_json::from_str(text).map_err(Error::unexpected),
    }
}

pub(crate) fn before_user_created(tx: &mut Transaction, user: &User) -> Result<()> {
    Hook::BeforeUserCreated
        .call(tx, || json!({ "user": user }))
        .map(drop)
}

/// The claims of an access token, as the project's hook wants them.
pub(crate) fn customize_claims(tx: &mut Transaction, claims: Json, method: Method) -> Result<Json> {
    let input =
        || json!({ "user_id": claims["sub"], "claims": claims, "authentication_method": method });
    let Some(output) = Hook::CustomAccessToken.call(tx, input)? else {
        return Ok(claims);
    };
    let Some(claims) = output.get("claims").cloned().map(Metadata::of) else {
        return Err(Error::internal("output claims field is missing"));
    };
    let faults: String = REQUIRED_CLAIMS
        .iter()
        .filter_map(|&name| {
            let fits = match (name, claims.get(name)) {
                (_, None) => return Some(format!("- (root): {name} is required\n")),
                ("exp" | "iat", Some(value)) => value.is_i64(),
                ("aud", Some(Json::Array(_))) | ("is_anonymous", _) => true,
                (_, Some(value)) => value.is_string(),
            };
            (!fits).then(|| format!("- {name}: Invalid type\n"))
        })
        .collect();
    if !faults.is_empty() {
        let message = format!("output claims do not conform to the expected schema: \n{faults}");
        return Err(Error::internal(message));
    }
    Ok(Json::Object(claims.0))
}

/// The message of an output whose decision is to reject.
fn rejection(output: &Json, kind: &str) -> Option<String> {
    let message = output["message"]
        .as_str()
        .filter(|message| !message.is_empty());
    let default = || format!("Further {kind} verification attempts will be rejected.");
    (output["decision"] == "reject").then(|| message.map_or_else(default, str::to_owned))
}

/// Lets the project count and refuse attempts at a password. What the hook wrote is kept.
pub(crate) fn password_attempt(tx: &mut Transaction, user: &User, valid: bool) -> Result<()> {
    let input = || json!({ "user_id": user.id, "valid": valid });
    let output = Hook::PasswordVerificationAttempt
        .call(tx, input)
        .map_err(keep_if_refusal)?
        .unwrap_or_default();
    let Some(message) = rejection(&output, "password") else {
        return Ok(());
    };
    if output["should_logout_user"] == true {
        Session::end_all(tx, user.id, None)?;
    }
    Err(Error::invalid_credentials(message).keeping_changes())
}

/// As [`password_attempt`], for a second factor's code. A rejection signs the user out.
pub(crate) fn mfa_attempt(tx: &mut Transaction, factor: &Factor, valid: bool) -> Result<()> {
    let input = || {
        json!({
            "user_id": factor.user_id,
            "factor_id": factor.id,
            "factor_type": factor.factor_type,
            "valid": valid,
        })
    };
    let output = Hook::MfaVerificationAttempt
        .call(tx, input)
        .map_err(keep_if_refusal)?
        .unwrap_or_default();
    let Some(message) = rejection(&output, "MFA") else {
        return Ok(());
    };
    Session::end_all(tx, factor.user_id, None)?;
    Err(Error::mfa_verification_rejected(message).keeping_changes())
}

/// A hook that returns an error has not failed: upstream commits what it wrote.
fn keep_if_refusal(error: Error) -> Error {
    match error.detail {
        crate::error::Detail::None => error.keeping_changes(),
        _ => error,
    }
}
