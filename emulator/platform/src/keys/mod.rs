//! The project's API keys, and the signing and verifying of tokens.

mod claims;
mod signing_key;
mod third_party;

use std::sync::{Arc, OnceLock};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use emulator_types::{Error, SqlState};
use foldhash::HashMap;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, crypto};
use p256::ecdsa::Signature;
use p256::ecdsa::signature::RandomizedSigner;
use parking_lot::RwLock;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use claims::{Claims, TokenError};
use signing_key::{Jwk, SigningKey};
use third_party::ThirdPartyKeys;

use crate::config::DEFAULT_JWT_SECRET;
use crate::{Config, FileProblem};

/// The `exp` of the Supabase CLI's keys, which projects hard-code.
const API_KEY_EXPIRY: i64 = 1_983_812_996;

/// How many verified tokens are remembered. Checking an ES256 signature costs more than a query.
const REMEMBERED: usize = 2048;

/// A token's header, in the order that Supabase writes it.
#[derive(Serialize, Deserialize)]
struct Header {
    alg: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    kid: Option<String>,
    typ: Option<String>,
}

impl Header {
    fn of(token: &str) -> Result<Self, TokenError> {
        let part = token.split('.').next().unwrap_or_default();
        serde_json::from_str(&decode_part(part)?).map_err(|_| TokenError::Malformed)
    }

    fn unknown(&self) -> TokenError {
        TokenError::UnknownKey {
            algorithm: self.alg.clone(),
            id: self.kid.clone(),
        }
    }
}

/// A private key and the header that goes with it.
struct Signer {
    algorithm: Algorithm,
    id: Option<String>,
    key: EncodingKey,
    /// The same key, if the algorithm is ES256.
    curve_key: Option<p256::ecdsa::SigningKey>,
}

impl Signer {
    fn of(key: &SigningKey) -> Result<Self, String> {
        Ok(Self {
            algorithm: key.algorithm,
            id: key.id.clone(),
            key: key.private()?,
            curve_key: key.curve_key()?.map(Into::into),
        })
    }

    /// The same claims always give the same token, which API keys rely on.
    fn sign(&self, claims: &impl Serialize) -> Result<String, Box<dyn std::error::Error>> {
        let message = self.message(claims)?;
        let signature = crypto::sign(message.as_bytes(), &self.key, self.algorithm)?;
        Ok(format!("{message}.{signature}"))
    }

    /// Supabase Auth's ES256 signatures are random, so a refresh gives a new access token even
    /// within the second in which the last was made.
    fn sign_at_random(
        &self,
        claims: &impl Serialize,
    ) -> Result<String, Box<dyn std::error::Error>> {
        let Some(key) = &self.curve_key else {
            return self.sign(claims);
        };
        let message = self.message(claims)?;
        let signature: Signature =
            key.try_sign_with_rng(&mut getrandom::SysRng, message.as_bytes())?;
        let signature = BASE64_URL_SAFE_NO_PAD.encode(signature.to_bytes());
        Ok(format!("{message}.{signature}"))
    }

    /// The part of a token that is signed.
    fn message(&self, claims: &impl Serialize) -> serde_json::Result<String> {
        let header = Header {
            alg: format!("{:?}", self.algorithm),
            kid: self.id.clone(),
            typ: Some("JWT".into()),
        };
        let parts = [serde_json::to_vec(&header)?, serde_json::to_vec(claims)?];
        Ok(parts
            .map(|part| BASE64_URL_SAFE_NO_PAD.encode(part))
            .join("."))
    }
}

/// The keys of a project. Sandboxes share them.
pub struct Keys {
    pub anon_key: String,
    pub service_role_key: String,
    pub publishable_key: String,
    pub secret_key: String,
    pub jwt_secret: String,
    /// Whether `auth.signing_keys_path` gave the signing keys.
    has_own_signing_keys: bool,
    signing_keys: Vec<SigningKey>,
    third_party: Option<ThirdPartyKeys>,
    /// Deriving it takes a fifth of a start's work, so the default key waits for its first use.
    user_signer: OnceLock<Signer>,
    secret_signer: Signer,
    secret_verifier: DecodingKey,
    verified: RwLock<HashMap<Box<str>, Arc<Claims>>>,
}

impl Keys {
    /// Derives the keys from `[auth]`.
    pub fn new(config: &Config) -> Result<Self, FileProblem> {
        let auth = &config.auth;
        let file = auth.signing_keys_path.as_deref().unwrap_or(config.file);
        let mut jwks = Vec::new();
        if auth.signing_keys_path.is_some() {
            let text = config.folder.read_text(file)?.ok_or_else(|| {
                FileProblem::new(
                    config.file,
                    format!("auth.signing_keys_path names {file}, which does not exist."),
                )
            })?;
            jwks = serde_json::from_str(&text).map_err(|error| {
                FileProblem::new(file, format!("must be a JSON array of keys: {error}."))
            })?;
        }
        let keys = Self::derive(config, jwks);
        Ok(Self {
            third_party: ThirdPartyKeys::new(config)?,
            ..keys.map_err(|error| FileProblem::new(file, format!("{error}.")))?
        })
    }

    fn derive(config: &Config, mut jwks: Vec<Jwk>) -> Result<Self, Box<dyn std::error::Error>> {
        let auth = &config.auth;
        let has_own_signing_keys = !jwks.is_empty();
        if !has_own_signing_keys {
            jwks.push(SigningKey::default_jwk());
        }
        let signing_keys = jwks
            .into_iter()
            .map(SigningKey::new)
            .collect::<Result<Vec<_>, _>>()?;
        let user_signer = match has_own_signing_keys {
            true => OnceLock::from(Signer::of(&signing_keys[0])?),
            false => OnceLock::new(),
        };
        let secret = auth.jwt_secret.as_bytes();
        let secret_signer = Signer {
            algorithm: Algorithm::HS256,
            id: None,
            key: EncodingKey::from_secret(secret)?,
            curve_key: None,
        };
        let signer = user_signer.get().unwrap_or(&secret_signer);
        let api_key = |given: &Option<String>, role: &str| match given {
            Some(key) => Ok(key.clone()),
            None => {
                signer.sign(&json!({"iss": "supabase-demo", "role": role, "exp": API_KEY_EXPIRY}))
            }
        };
        Ok(Self {
            anon_key: api_key(&auth.anon_key, "anon")?,
            service_role_key: api_key(&auth.service_role_key, "service_role")?,
            publishable_key: auth.publishable_key.clone(),
            secret_key: auth.secret_key.clone(),
            jwt_secret: auth.jwt_secret.clone(),
            has_own_signing_keys,
            signing_keys,
            third_party: None,
            user_signer,
            secret_signer,
            secret_verifier: DecodingKey::from_secret(secret)?,
            verified: RwLock::default(),
        })
    }

    /// Whether anyone who has read Supabase's source can act as the service role.
    pub fn are_public(&self) -> bool {
        !self.has_own_signing_keys
            || self.jwt_secret == DEFAULT_JWT_SECRET
            || self.secret_key == crate::config::DEFAULT_SECRET_KEY
    }

    /// The token that an opaque `sb_` key stands for, or the text itself if it is no such key.
    pub fn resolve<'a>(&'a self, api_key: &'a str) -> &'a str {
        if api_key == self.publishable_key {
            &self.anon_key
        } else if api_key == self.secret_key {
            &self.service_role_key
        } else {
            api_key
        }
    }

    /// Signs a user's access token with the first signing key.
    pub fn sign(&self, claims: &impl Serialize) -> Result<String, Error> {
        let derive = || Signer::of(&self.signing_keys[0]).expect("the default key is valid");
        let signer = self.user_signer.get_or_init(derive);
        signer.sign_at_random(claims).map_err(signing_failed)
    }

    /// Signs with the shared secret (HS256), as storage does for its URLs.
    pub fn sign_with_secret(&self, claims: &impl Serialize) -> Result<String, Error> {
        self.secret_signer.sign(claims).map_err(signing_failed)
    }

    /// The public keys, as `{"keys": [...]}`.
    pub fn jwks(&self) -> Value {
        json!({"keys": self.signing_keys.iter().map(SigningKey::public_jwk).collect::<Vec<_>>()})
    }

    /// Every key that a token may be signed with, as the CLI gives them to edge functions.
    pub fn trusted_jwks(&self) -> Value {
        let public = self.public_keys().map(|(key, _)| key.public_jwk());
        let secret = json!({"kty": "oct", "k": BASE64_URL_SAFE_NO_PAD.encode(&self.jwt_secret)});
        let secret = (!self.has_own_signing_keys).then_some(secret);
        json!({"keys": public.chain(secret).collect::<Vec<_>>()})
    }

    /// Each key, and whether it is the third-party provider's.
    fn public_keys(&self) -> impl Iterator<Item = (&SigningKey, bool)> {
        let theirs = self.third_party.iter().flat_map(|it| &it.trusted);
        let own = self.signing_keys.iter().map(|key| (key, false));
        theirs.map(|key| (key, true)).chain(own)
    }

    /// Signs as the third-party provider, if the project has one.
    pub fn sign_as_third_party(&self, claims: &impl Serialize) -> Result<Option<String>, Error> {
        let signed = self.third_party.as_ref().map(|it| it.signer.sign(claims));
        signed.transpose().map_err(signing_failed)
    }

    /// Checks a token's signature, and nothing else: see [`Claims`].
    pub fn verify(&self, token: &str) -> Result<Arc<Claims>, TokenError> {
        if let Some(claims) = self.verified.read().get(token) {
            return Ok(claims.clone());
        }
        let claims = Arc::new(self.check_signature(token)?);
        let mut verified = self.verified.write();
        if verified.len() >= REMEMBERED {
            verified.clear();
        }
        verified.insert(token.into(), claims.clone());
        Ok(claims)
    }

    /// As [`Keys::verify`]. The CLI gives PostgREST the secret only if the project has no keys.
    pub fn verify_for_rest(&self, token: &str) -> Result<Arc<Claims>, TokenError> {
        let claims = self.verify(token)?;
        if claims.symmetric && self.has_own_signing_keys {
            return Err(TokenError::UnknownKey {
                algorithm: "HS256".into(),
                id: None,
            });
        }
        Ok(claims)
    }

    /// As [`Keys::verify`]. Auth is the one service that is not given a third party's keys.
    pub fn verify_for_auth(&self, token: &str) -> Result<Arc<Claims>, TokenError> {
        let claims = self.verify(token)?;
        match claims.third_party {
            true => Err(Header::of(token)?.unknown()),
            false => Ok(claims),
        }
    }

    /// The `alg` in a token's header, whoever signed it.
    pub fn algorithm_of(token: &str) -> Option<String> {
        Some(Header::of(token).ok()?.alg)
    }

    fn check_signature(&self, token: &str) -> Result<Claims, TokenError> {
        let parts: Vec<&str> = token.split('.').collect();
        let [header, payload, signature] = parts[..] else {
            return Err(TokenError::Parts(parts.len()));
        };
        let message = &token.as_bytes()[..header.len() + 1 + payload.len()];
        let header = Header::of(token)?;
        let json = decode_part(payload)?;
        let map = serde_json::from_str(&json).map_err(|_| TokenError::Malformed)?;

        let algorithm: Algorithm = header.alg.parse().map_err(|_| header.unknown())?;
        let symmetric = matches!(
            algorithm,
            Algorithm::HS256 | Algorithm::HS384 | Algorithm::HS512
        );
        let candidates: Vec<(&DecodingKey, bool)> = if symmetric {
            vec![(&self.secret_verifier, false)]
        } else {
            let fits = |key: &SigningKey| {
                key.algorithm == algorithm && (header.kid.is_none() || key.id == header.kid)
            };
            self.public_keys()
                .filter(|(key, _)| fits(key))
                .map(|(key, third_party)| (&key.public, third_party))
                .collect()
        };
        if candidates.is_empty() {
            return Err(header.unknown());
        }
        let signed_it = |key| crypto::verify(signature, message, key, algorithm).unwrap_or(false);
        let signer = candidates.into_iter().find(|(key, _)| signed_it(key));
        Ok(Claims {
            map,
            json: json.into(),
            symmetric,
            third_party: signer.ok_or(TokenError::BadSignature)?.1,
        })
    }
}

fn decode_part(part: &str) -> Result<String, TokenError> {
    let bytes = BASE64_URL_SAFE_NO_PAD
        .decode(part)
        .map_err(|_| TokenError::Malformed)?;
    String::from_utf8(bytes).map_err(|_| TokenError::Malformed)
}

fn signing_failed(cause: Box<dyn std::error::Error>) -> Error {
    Error::new(
        SqlState::INTERNAL_ERROR,
        format!("could not sign a token: {cause}"),
    )
}
