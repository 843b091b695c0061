//! Asymmetric keys, read from JSON Web Keys.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey};
use p256::pkcs8::EncodePrivateKey;
use rsa::pkcs1::EncodeRsaPrivateKey;
use serde_json::{Map, Value, json};

/// A JSON Web Key with its private members.
pub(super) type Jwk = Map<String, Value>;

const PRIVATE_MEMBERS: [&str; 6] = ["d", "p", "q", "dp", "dq", "qi"];

/// A key pair.
pub(super) struct SigningKey {
    pub id: Option<String>,
    pub algorithm: Algorithm,
    pub public: DecodingKey,
    jwk: Jwk,
}

impl SigningKey {
    /// The key that the Supabase CLI signs with unless told otherwise. It is public knowledge.
    pub fn default_jwk() -> Jwk {
        let members = [
            ("kty", "EC"),
            ("kid", "b81269f1-21d8-4f2e-b719-c2240a840d90"),
            ("use", "sig"),
            ("alg", "ES256"),
            ("crv", "P-256"),
            ("x", "M5Sjqn5zwC9Kl1zVfUUGvv9boQjCGd45G8sdopBExB4"),
            ("y", "P6IXMvA2WYXSHSOMTBH2jsw_9rrzGy89FjPf6oOsIxQ"),
            ("d", "dIhR8wywJlqlua4y_yMq2SLhlFXDZJBCvFrY1DCHyVU"),
        ];
        let members = members
            .into_iter()
            .map(|(name, value)| (name.to_owned(), value.into()));
        members.chain([("ext".to_owned(), true.into())]).collect()
    }

    pub fn new(jwk: Jwk) -> Result<Self, String> {
        let (algorithm, public) = match member(&jwk, "kty")? {
            "EC" => (
                Algorithm::ES256,
                DecodingKey::from_ec_components(member(&jwk, "x")?, member(&jwk, "y")?),
            ),
            "RSA" => (
                Algorithm::RS256,
                DecodingKey::from_rsa_components(member(&jwk, "n")?, member(&jwk, "e")?),
            ),
            other => {
                return Err(format!(
                    "a key has the type {other}; only EC and RSA keys can sign"
                ));
            }
        };
        let id = member(&jwk, "kid").ok().map(str::to_owned);
        Ok(Self {
            id,
            algorithm,
            public: public.map_err(invalid)?,
            jwk,
        })
    }

    /// The private half. Only the first key of a set needs one.
    pub fn private(&self) -> Result<EncodingKey, String> {
        if let Some(key) = self.curve_key()? {
            return Ok(EncodingKey::from_ec_der(
                key.to_pkcs8_der().map_err(invalid)?.as_bytes(),
            ));
        }
        let number = |name| {
            self.bytes(name)
                .map(|bytes| rsa::BoxedUint::from_be_slice_vartime(&bytes))
        };
        let primes = vec![number("p")?, number("q")?];
        let key =
            rsa::PrivateKey::from_components(number("n")?, number("e")?, number("d")?, primes);
        Ok(EncodingKey::from_rsa_der(
            key.map_err(invalid)?
                .to_pkcs1_der()
                .map_err(invalid)?
                .as_bytes(),
        ))
    }

    /// The private half of an ES256 key.
    pub fn curve_key(&self) -> Result<Option<p256::SecretKey>, String> {
        (self.algorithm == Algorithm::ES256)
            .then(|| p256::SecretKey::from_slice(&self.bytes("d")?).map_err(invalid))
            .transpose()
    }

    fn bytes(&self, name: &str) -> Result<Vec<u8>, String> {
        let text = member(&self.jwk, name)?.trim_end_matches('=');
        BASE64_URL_SAFE_NO_PAD.decode(text).map_err(invalid)
    }

    /// The key as the JWKS route shows it.
    pub fn public_jwk(&self) -> Value {
        let mut jwk = self.jwk.clone();
        jwk.retain(|name, _| !PRIVATE_MEMBERS.contains(&name.as_str()));
        jwk.insert("key_ops".into(), json!(["verify"]));
        jwk.into()
    }
}

fn member<'a>(jwk: &'a Jwk, name: &str) -> Result<&'a str, String> {
    jwk.get(name)
        .and_then(Value::as_str)
        .ok_or_else(|| format!("a key lacks its \"{name}\" member"))
}

fn invalid(error: impl std::fmt::Display) -> String {
    format!("a key is not valid: {error}")
}
