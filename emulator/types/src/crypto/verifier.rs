//! What Postgres keeps of a role's password.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use md5::Md5;
use sha2::{Digest, Sha256};

use crate::{Env, Error, Result};

/// The verifier of a password, which may be one already. An empty password has none.
pub fn password_verifier(password: &str, role: &str, env: &dyn Env) -> Result<Option<String>> {
    if password.is_empty() || password == md5("", role) {
        return Ok(None);
    }
    if let Some((rounds, salt)) = scram_parameters(password) {
        let is_empty = rounds <= USUAL_ROUNDS && scram("", rounds, &salt, env)? == password;
        return Ok((!is_empty).then(|| password.to_owned()));
    }
    if is_verifier(password) {
        return Ok(Some(password.to_owned()));
    }
    match env.setting_text("password_encryption").as_deref() {
        Some("md5") => Ok(Some(md5(password, role))),
        _ => {
            let rounds = env
                .setting_text("scram_iterations")
                .and_then(|it| it.parse().ok());
            scram(
                password,
                rounds.unwrap_or(USUAL_ROUNDS),
                &super::random_bytes(16)?,
                env,
            )
            .map(Some)
        }
    }
}

/// Whether a text has the form of an MD5 or SCRAM verifier.
pub fn is_verifier(text: &str) -> bool {
    let is_digest = |hex: &str| {
        hex.len() == 32
            && hex
                .bytes()
                .all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'))
    };
    text.strip_prefix("md5").is_some_and(is_digest) || scram_parameters(text).is_some()
}

/// Whether a password is the one that a role's verifier was made from.
pub fn password_matches(password: &str, role: &str, verifier: &str) -> bool {
    match scram_parameters(verifier) {
        Some((rounds, salt)) => {
            scram(password, rounds, &salt, &crate::BareEnv).is_ok_and(|it| it == verifier)
        }
        None if is_verifier(verifier) => md5(password, role) == verifier,
        // An earlier release kept the password itself.
        None => password == verifier,
    }
}

const USUAL_ROUNDS: u32 = 4096;

fn md5(password: &str, role: &str) -> String {
    let digest = u128::from_be_bytes(Md5::digest(format!("{password}{role}")).into());
    format!("md5{digest:032x}")
}

/// The rounds and the salt.
fn scram_parameters(text: &str) -> Option<(u32, Vec<u8>)> {
    let (parameters, keys) = text.strip_prefix("SCRAM-SHA-256$")?.split_once('$')?;
    let ((rounds, salt), (stored, server)) = (parameters.split_once(':')?, keys.split_once(':')?);
    let is_key = |key: &str| STANDARD.decode(key).is_ok_and(|it| it.len() == 32);
    (is_key(stored) && is_key(server))
        .then_some((rounds.parse().ok()?, STANDARD.decode(salt).ok()?))
}

/// As RFC 5802 defines the two keys.
fn scram(password: &str, rounds: u32, salt: &[u8], env: &dyn Env) -> Result<String> {
    let keyed = |key: &[u8]| Hmac::<Sha256>::new_from_slice(key).map_err(Error::internal);
    let sign =
        |key: &Hmac<Sha256>, text: &[u8]| key.clone().chain_update(text).finalize().into_bytes();
    let key = keyed(password.as_bytes())?;
    let mut round = sign(&key, &[salt, &1_u32.to_be_bytes()].concat());
    let mut salted = round.to_vec();
    for _ in 1..rounds {
        env.check_interrupt()?;
        round = sign(&key, &round);
        salted
            .iter_mut()
            .zip(&round)
            .for_each(|(sum, byte)| *sum ^= byte);
    }
    let key = keyed(&salted)?;
    let stored = STANDARD.encode(Sha256::digest(sign(&key, b"Client Key")));
    let (salt, server) = (
        STANDARD.encode(salt),
        STANDARD.encode(sign(&key, b"Server Key")),
    );
    Ok(format!("SCRAM-SHA-256${rounds}:{salt}${stored}:{server}"))
}
