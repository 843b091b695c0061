//! The three routes that start a sign-in at a provider: `authorize`, identity linking, and `sso`.

use serde::Deserialize;
use serde_json::json;
use uuid::Uuid;

use super::provider;
use crate::context::Transaction;
use crate::error::{Error, Result};
use crate::model::{FlowState, Method, Pkce, SsoProvider, TokenSlot};
use crate::redirect;
use crate::reply::Reply;
use crate::request::Request;

#[derive(Default, Deserialize)]
#[serde(default)]
struct SsoBody {
    provider_id: Option<Uuid>,
    domain: String,
    redirect_to: String,
    skip_http_redirect: bool,
    #[serde(flatten)]
    pkce: Pkce,
}

pub(crate) fn sign_in(request: &Request) -> Result<Reply> {
    request
        .write(|tx| start_oauth(tx, request, None))
        .map(Reply::found)
}

pub(crate) fn link(request: &Request) -> Result<Reply> {
    let url = request.write(|tx| {
        let user = super::linking_user(tx, request)?;
        start_oauth(tx, request, Some(user.id))
    })?;
    match request.parameter("skip_http_redirect") {
        "true" => Reply::json(&json!({ "url": url })),
        _ => Ok(Reply::found(url)),
    }
}

fn start_oauth(
    tx: &mut Transaction,
    request: &Request,
    linking_target_id: Option<Uuid>,
) -> Result<String> {
    let name = request.parameter("provider").to_lowercase();
    if !provider::NAMES.contains(&name.as_str()) {
        return Err(Error::invalid(format!(
            "Unsupported provider: Provider {name} could not be found"
        )));
    }
    if provider::enabled(tx, &name).is_none() {
        return Err(
            Error::invalid("Unsupported provider: provider is not enabled")
                .noting(format!("set auth.external.{name}.enabled")),
        );
    }
    let invite = request.parameter("invite_token");
    if !invite.is_empty() && TokenSlot::find(tx, &[TokenSlot::Confirmation], invite)?.is_none() {
        return Err(Error::user_not_found("User identified by token not found"));
    }
    let pkce = Pkce {
        code_challenge: request.parameter("code_challenge").to_owned(),
        code_challenge_method: request.parameter("code_challenge_method").to_owned(),
    };
    pkce.check()?;
    let flow = FlowState {
        referrer: tx.redirect_to.as_str().into(),
        invite_token: invite.into(),
        linking_target_id,
        ..FlowState::new(&name, Method::OAuth, &pkce, tx.now())
    };
    let url = set_out(tx, &flow)?;
    Ok(match request.parameter("login_hint") {
        "" => url,
        hint => redirect::with_query(&url, &[("login_hint", hint)]),
    })
}

pub(crate) fn single_sign_on(request: &Request) -> Result<Reply> {
    let body: SsoBody = request.json()?;
    let url = request.write(|tx| {
        let provider = body.provider(tx)?;
        body.pkce.check()?;
        let flow = FlowState {
            referrer: request
                .permitted_redirect(&body.redirect_to)
                .unwrap_or(&tx.settings().site_url)
                .into(),
            ..FlowState::new(
                &format!("sso:{}", provider.id),
                Method::Sso,
                &body.pkce,
                tx.now(),
            )
        };
        set_out(tx, &flow)
    })?;
    match body.skip_http_redirect {
        true => Reply::json(&json!({ "url": url })),
        false => Ok(Reply::see_other(url)),
    }
}

impl SsoBody {
    fn provider(&self, tx: &mut Transaction) -> Result<SsoProvider> {
        let (provider, absence) = match (self.provider_id, self.domain.as_str()) {
            (None, "") => {
                return Err(Error::invalid(
                    "A provider_id or domain needs to be provided",
                ));
            }
            (Some(id), "") => (SsoProvider::by_id(tx, id)?, "No such SSO provider"),
            (None, domain) => (
                SsoProvider::by_domain(tx, domain)?,
                "No SSO provider assigned for this domain",
            ),
            _ => {
                return Err(Error::invalid(
                    "Only one of provider_id or domain supported",
                ));
            }
        };
        let provider = provider.ok_or_else(|| Error::sso_provider_not_found(absence))?;
        if provider.disabled == Some(true) {
            return Err(Error::sso_provider_disabled(
                "SSO Provider is currently disabled",
            ));
        }
        Ok(provider)
    }
}

/// Stores the flow, and gives the URL of the account chooser for it.
fn set_out(tx: &mut Transaction, flow: &FlowState) -> Result<String> {
    tx.insert(flow)?;
    Ok(format!(
        "{}/provider/authorize?state={}",
        tx.base_url, flow.id
    ))
}
