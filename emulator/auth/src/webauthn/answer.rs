//! What a browser answers with, read but not yet verified.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use uuid::Uuid;
use webauthn_rs_core::internals::AuthenticatorData;
use webauthn_rs_core::proto::{
    Authentication, PublicKeyCredential, RegisterPublicKeyCredential, Registration,
};

use super::{Credential, Fault};

/// The result of `navigator.credentials.create`.
pub(crate) struct Attestation {
    pub(super) answer: RegisterPublicKeyCredential,
    pub(super) credential: Credential,
}

/// The result of `navigator.credentials.get`.
pub(crate) struct Assertion {
    pub(super) answer: PublicKeyCredential,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AttestationObject<'a> {
    fmt: &'a str,
    auth_data: &'a [u8],
}

fn read<T: DeserializeOwned>(answer: &Json) -> Result<T, Fault> {
    if answer["type"] != "public-key" || answer["id"] == "" {
        return Err("the credential needs an id and the type public-key".into());
    }
    let mut members = answer.as_object().cloned().unwrap_or_default();
    members.retain(|_, value| !value.is_null());
    Ok(serde_json::from_value(members.into())?)
}

impl Attestation {
    /// Upstream stores the AAGUID and the key in COSE form, which the library's credential lacks.
    pub(crate) fn parse(json: &Json) -> Result<Self, Fault> {
        let answer: RegisterPublicKeyCredential = read(json)?;
        serde_json::from_slice::<Json>(&answer.response.client_data_json)?;
        let object: AttestationObject =
            serde_cbor_2::from_slice(&answer.response.attestation_object)?;
        let data = AuthenticatorData::<Registration>::try_from(object.auth_data)?;
        let attested = data.acd.ok_or("the authenticator's data has no key")?;
        let credential = Credential {
            id: attested.credential_id,
            public_key: serde_cbor_2::to_vec(&attested.credential_pk)?,
            attestation_type: object.fmt.to_owned(),
            transports: json["response"]["transports"].clone(),
            aaguid: Uuid::from_bytes(attested.aaguid),
            sign_count: data.counter,
            user_verified: data.user_verified,
            backup_eligible: data.backup_eligible,
            backed_up: data.backup_state,
        };
        Ok(Self { answer, credential })
    }
}

impl Assertion {
    pub(crate) fn parse(json: &Json) -> Result<Self, Fault> {
        let answer: PublicKeyCredential = read(json)?;
        serde_json::from_slice::<Json>(&answer.response.client_data_json)?;
        AuthenticatorData::<Authentication>::try_from(&answer.response.authenticator_data[..])?;
        Ok(Self { answer })
    }

    pub(crate) fn credential_id(&self) -> &[u8] {
        &self.answer.raw_id
    }

    /// The user's id as text, if the authenticator keeps it.
    pub(crate) fn user_handle(&self) -> Option<&[u8]> {
        let handle = self.answer.response.user_handle.as_deref();
        handle.filter(|handle| !handle.is_empty())
    }
}
