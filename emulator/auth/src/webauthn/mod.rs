//! WebAuthn's two ceremonies, which passkeys and second factors share.
//!
//! A ceremony begins with options for the browser and a state that is stored with the challenge.
//! `webauthn-rs` judges the browser's answer against that state. The options are written here,
//! because clients see them and so they must be upstream's.

mod answer;
mod credential;

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value as Json, json};
use url::Url;
use uuid::Uuid;
use webauthn_rs_core::WebauthnCore;
use webauthn_rs_core::error::WebauthnError;
use webauthn_rs_core::proto::{
    AuthenticationState, COSEAlgorithm, RegistrationState, UserVerificationPolicy,
};

pub(crate) use answer::{Assertion, Attestation};
pub(crate) use credential::Credential;

use crate::context::Context;

/// How long the browser may wait for the user.
const TIMEOUT: Duration = Duration::from_secs(300);

/// Those of upstream's algorithms that the library can verify, in upstream's order.
const ALGORITHMS: [COSEAlgorithm; 3] = [
    COSEAlgorithm::ES256,
    COSEAlgorithm::ES384,
    COSEAlgorithm::RS256,
];

/// Why a ceremony failed. Upstream tells the client nothing of it, so it goes to the log.
pub(crate) type Fault = Box<dyn std::error::Error>;

/// A ceremony that has begun.
pub(crate) struct Ceremony {
    /// For `navigator.credentials`.
    pub options: Json,
    /// For the challenge's row.
    pub state: Json,
}

/// The site, as `[auth.webauthn]` describes it.
pub(crate) struct RelyingParty<'a> {
    id: &'a str,
    name: &'a str,
    core: WebauthnCore,
}

impl<'a> RelyingParty<'a> {
    pub(crate) fn of(context: &'a Context) -> Result<Self, Fault> {
        let settings = &context.settings().webauthn;
        let id = settings.id.as_str();
        if !settings.has_host_as_id() {
            return Err("auth.webauthn.rp_id must be a domain, with no scheme or port".into());
        } else if settings.origins.is_empty() {
            return Err("auth.webauthn.rp_origins is not set".into());
        }
        let origins = settings.origins.iter().filter_map(|it| Url::parse(it).ok());
        let origins = origins.collect();
        let name = settings.display_name.as_str();
        let core = WebauthnCore::new_unsafe_experts_only(name, id, origins, TIMEOUT, None, None);
        Ok(Self { id, name, core })
    }

    /// `excluded` describes the credentials that the user has already.
    pub(crate) fn begin_registration(
        &self,
        user_id: Uuid,
        (name, display_name): (&str, &str),
        excluded: Vec<Json>,
    ) -> Result<Ceremony, Fault> {
        if self.name.is_empty() {
            return Err("auth.webauthn.rp_display_name is not set".into());
        }
        // The library wants names, which a user may lack. They are no part of its state.
        let handle = user_id.to_string();
        let builder = (self.core)
            .new_challenge_register_builder(handle.as_bytes(), &handle, &handle)?
            .credential_algorithms(ALGORITHMS.to_vec());
        let (asked, state) = self.core.generate_challenge_register(builder)?;
        let algorithms = ALGORITHMS.map(|it| json!({ "type": "public-key", "alg": it as i64 }));
        let mut options = json!({
            "rp": { "name": self.name, "id": self.id },
            "user": { "name": name, "displayName": display_name, "id": encode(handle) },
            "challenge": encode(asked.public_key.challenge),
            "pubKeyCredParams": algorithms,
            "timeout": TIMEOUT.as_millis(),
            "authenticatorSelection": {},
        });
        if !excluded.is_empty() {
            options["excludeCredentials"] = excluded.into();
        }
        let state = serde_json::to_value(state)?;
        Ok(Ceremony { options, state })
    }

    pub(crate) fn finish_registration(
        &self,
        state: &Json,
        attestation: Attestation,
    ) -> Result<Credential, Fault> {
        let state: RegistrationState = serde_json::from_value(state.clone())?;
        let answer = &attestation.answer;
        (self.core.register_credential(answer, &state, None))
            .map_err(|error| explain(error, &answer.response.client_data_json))?;
        Ok(attestation.credential)
    }

    /// With no `allowed` credentials, the authenticator offers any that it has for the site.
    pub(crate) fn begin_authentication(&self, allowed: Vec<Json>) -> Result<Ceremony, Fault> {
        let policy = Some(UserVerificationPolicy::Preferred);
        let builder = (self.core).new_challenge_authenticate_builder(Vec::new(), policy)?;
        let (asked, state) = self.core.generate_challenge_authenticate(builder)?;
        let mut options = json!({
            "challenge": encode(asked.public_key.challenge),
            "timeout": TIMEOUT.as_millis(),
            "rpId": self.id,
        });
        if !allowed.is_empty() {
            options["allowCredentials"] = allowed.into();
        }
        let state = serde_json::to_value(state)?;
        Ok(Ceremony { options, state })
    }

    /// Checks that this user's `credential` signed the challenge, and gives its signature count.
    pub(crate) fn finish_authentication(
        &self,
        state: &Json,
        assertion: &Assertion,
        user_id: Uuid,
        credential: &Credential,
    ) -> Result<u32, Fault> {
        if (assertion.user_handle()).is_some_and(|it| it != user_id.to_string().as_bytes()) {
            return Err("the user handle is another user's".into());
        }
        let state: AuthenticationState = serde_json::from_value(state.clone())?;
        let answer = &assertion.answer;
        let verdict = (self.core)
            .authenticate_single_credential(answer, &state, &credential.verifier()?)
            .map_err(|error| explain(error, &answer.response.client_data_json))?;
        Ok(verdict.counter())
    }
}

/// Names the setting, for the one failure that a setting causes.
fn explain(error: WebauthnError, client_data: &[u8]) -> Fault {
    match (error, serde_json::from_slice::<Json>(client_data)) {
        (WebauthnError::InvalidRPOrigin, Ok(data)) => {
            format!("{} is not in auth.webauthn.rp_origins", data["origin"]).into()
        }
        (error, _) => error.into(),
    }
}

fn encode(bytes: impl AsRef<[u8]>) -> String {
    URL_SAFE_NO_PAD.encode(bytes)
}
