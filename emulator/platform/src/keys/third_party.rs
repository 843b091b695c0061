//! The keys of the provider in `[auth.third_party]`. Supabase fetches them as it starts. Here they
//! are a key that stands in for the provider, and any that the project has saved to a file.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use p256::elliptic_curve::sec1::ToSec1Point;
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::Signer;
use super::signing_key::{Jwk, SigningKey};
use crate::{Config, FileProblem};

pub(super) struct ThirdPartyKeys {
    pub signer: Signer,
    pub trusted: Vec<SigningKey>,
}

#[derive(Deserialize)]
struct KeySet {
    keys: Vec<Jwk>,
}

impl ThirdPartyKeys {
    /// `None` unless a provider is enabled.
    pub fn new(config: &Config) -> Result<Option<Self>, FileProblem> {
        let Some(provider) = &config.auth.third_party else {
            return Ok(None);
        };
        let failed = |error: String| FileProblem::new(config.file, format!("{error}."));
        let stand_in = stand_in(provider.name, &config.auth.jwt_secret).map_err(failed)?;
        let signer = Signer::of(&stand_in).map_err(failed)?;
        let mut trusted = vec![stand_in];
        if let Some(file) = &config.emulator.third_party_keys {
            trusted.extend(saved(config, file)?);
        }
        Ok(Some(Self { signer, trusted }))
    }
}

/// It is made from the project's secret, so that it lasts through a restart and is as secret as
/// that is.
fn stand_in(provider: &str, secret: &str) -> Result<SigningKey, String> {
    let seed = Sha256::digest(format!("third party:{secret}"));
    let key = p256::SecretKey::from_slice(&seed).map_err(|error| error.to_string())?;
    let point = key.public_key().to_sec1_point(false);
    let (x, y) = point.as_bytes()[1..].split_at(32);
    let numbers = [("x", x), ("y", y), ("d", &seed[..])];
    let numbers = numbers.map(|(name, bytes)| (name, BASE64_URL_SAFE_NO_PAD.encode(bytes)));
    let id = format!("emulator-{provider}");
    let labels = [
        ("kty", "EC"),
        ("crv", "P-256"),
        ("alg", "ES256"),
        ("kid", &id),
    ];
    let members = labels
        .map(|(name, text)| (name, text.to_owned()))
        .into_iter();
    let members = members.chain(numbers);
    SigningKey::new(
        members
            .map(|(name, text)| (name.into(), text.into()))
            .collect(),
    )
}

fn saved(config: &Config, file: &str) -> Result<Vec<SigningKey>, FileProblem> {
    let text = config.folder.read_text(file)?.ok_or_else(|| {
        let message = format!("third_party_keys names {file}, which does not exist.");
        FileProblem::new("emulator.toml", message)
    })?;
    let set: KeySet = serde_json::from_str(&text).map_err(|error| {
        let message = format!("must be a key set, {{\"keys\": [...]}}: {error}.");
        FileProblem::new(file, message)
    })?;
    let keys = set.keys.into_iter().map(SigningKey::new);
    keys.collect::<Result<_, _>>()
        .map_err(|error| FileProblem::new(file, format!("{error}.")))
}
