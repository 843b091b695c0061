//! A registered key, in the forms that upstream stores, so that a dump's credentials work here.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value as Json, json};
use uuid::Uuid;
use webauthn_rs_core::proto::{self, COSEKey, CredentialV3, UserVerificationPolicy};

use super::{Fault, encode};

#[derive(Default)]
pub(crate) struct Credential {
    pub id: Vec<u8>,
    /// In COSE form.
    pub public_key: Vec<u8>,
    pub attestation_type: String,
    /// An array of names such as `usb`, or null.
    pub transports: Json,
    /// The authenticator's model.
    pub aaguid: Uuid,
    pub sign_count: u32,
    pub user_verified: bool,
    pub backup_eligible: bool,
    pub backed_up: bool,
}

impl Credential {
    /// How a ceremony's options name it.
    pub(crate) fn descriptor(&self, transports: &Json) -> Json {
        let mut descriptor = json!({ "type": "public-key", "id": encode(&self.id) });
        if transports.as_array().is_some_and(|list| !list.is_empty()) {
            descriptor["transports"] = transports.clone();
        }
        descriptor
    }

    /// What the library checks an assertion with. It is not told the count or whether the user was
    /// verified, since it would refuse a fall in either and upstream does not.
    pub(super) fn verifier(&self) -> Result<proto::Credential, Fault> {
        let key: serde_cbor_2::Value = serde_cbor_2::from_slice(&self.public_key)?;
        let bare = CredentialV3 {
            cred_id: self.id.clone(),
            cred: COSEKey::try_from(&key)?,
            counter: 0,
            verified: false,
            registration_policy: UserVerificationPolicy::Preferred,
        };
        Ok(proto::Credential {
            backup_eligible: self.backup_eligible,
            ..bare.into()
        })
    }

    /// For `auth.mfa_factors.web_authn_credential`.
    pub(crate) fn to_json(&self) -> Json {
        json!({
            "id": STANDARD.encode(&self.id),
            "publicKey": STANDARD.encode(&self.public_key),
            "attestationType": self.attestation_type,
            "transport": self.transports,
            "flags": {
                "userPresent": true,
                "userVerified": self.user_verified,
                "backupEligible": self.backup_eligible,
                "backupState": self.backed_up,
            },
            "authenticator": {
                "AAGUID": STANDARD.encode(self.aaguid),
                "signCount": self.sign_count,
                "cloneWarning": false,
            },
        })
    }

    /// Reads what an authentication needs of [`Credential::to_json`].
    pub(crate) fn from_json(stored: &Json) -> Option<Self> {
        let bytes = |name: &str| STANDARD.decode(stored[name].as_str()?).ok();
        Some(Self {
            id: bytes("id")?,
            public_key: bytes("publicKey")?,
            transports: stored["transport"].clone(),
            backup_eligible: stored["flags"]["backupEligible"] == true,
            ..Self::default()
        })
    }
}
