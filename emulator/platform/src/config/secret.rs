//! Values that dotenvx has encrypted: ECIES over secp256k1, with HKDF-SHA-256 and AES-256-GCM.

use aes_gcm::aead::consts::U16;
use aes_gcm::aes::Aes256;
use aes_gcm::{AeadInOut, AesGcm, KeyInit};
use base64::prelude::{BASE64_STANDARD, Engine};
use hkdf::Hkdf;
use k256::elliptic_curve::sec1::ToSec1Point;
use k256::{PublicKey, SecretKey};
use sha2::Sha256;

use super::Variables;

pub(super) const PREFIX: &str = "encrypted:";

/// The variable with the keys. Its name may go on after an underscore.
const KEYS: &str = "DOTENV_PRIVATE_KEY";

/// Decrypts what follows [`PREFIX`] with any of the keys, or says why it cannot.
pub(super) fn decrypt(sealed: &str, variables: &Variables) -> Result<String, String> {
    let holds_keys = |name: &str| {
        let rest = name.strip_prefix(KEYS);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('_'))
    };
    let lists = variables.iter().filter(|(name, _)| holds_keys(name));
    let keys = lists.flat_map(|(_, list)| list.split(','));
    let mut keys = keys.filter(|key| !key.is_empty()).peekable();
    if keys.peek().is_none() {
        return Err(format!("it is encrypted and {KEYS} is not set"));
    }
    keys.find_map(|key| open(sealed, key.trim()))
        .ok_or_else(|| format!("{KEYS} does not decrypt it"))
}

fn open(sealed: &str, key: &str) -> Option<String> {
    let key = SecretKey::from_slice(&hex::decode(key.trim_start_matches("0x")).ok()?).ok()?;
    let sealed = BASE64_STANDARD.decode(sealed).ok()?;
    let (sender, rest) = sealed.split_first_chunk::<65>()?;
    let (nonce, rest) = rest.split_first_chunk::<16>()?;
    let (tag, content) = rest.split_first_chunk::<16>()?;

    let point = PublicKey::from_sec1_bytes(sender).ok()?.to_projective();
    let shared = (point * *key.to_nonzero_scalar()).to_affine();
    let material = [sender, shared.to_sec1_point(false).as_bytes()].concat();
    let mut derived = [0; 32];
    (Hkdf::<Sha256>::new(None, &material).expand(&[], &mut derived)).ok()?;

    let mut text = content.to_vec();
    AesGcm::<Aes256, U16>::new(&derived.into())
        .decrypt_inout_detached(nonce.into(), &[], text.as_mut_slice().into(), tag.into())
        .ok()?;
    String::from_utf8(text).ok()
}
