//! Whether the address in a message signed it.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ed25519_dalek::Verifier;
use k256::ecdsa::{self, RecoveryId};
use sha3::{Digest, Keccak256};

use super::Chain;
use super::message::Message;

pub(super) struct Signature(Vec<u8>);

impl Signature {
    /// The error is upstream's message.
    pub(super) fn read(chain: Chain, text: &str) -> Result<Self, &'static str> {
        let digits = text.strip_prefix("0x");
        match chain {
            Chain::Solana if text.len() != 86 && text.len() != 88 => {
                Err("signature must be 64 bytes encoded as base64 with or without padding")
            }
            Chain::Solana => URL_SAFE_NO_PAD
                .decode(
                    text.trim_end_matches('=')
                        .replace('+', "-")
                        .replace('/', "_"),
                )
                .map(Self)
                .map_err(|_| "signature does not contain valid base64 characters"),
            Chain::Ethereum if digits.unwrap_or(text).len() != 130 => Err(
                "signature must be 65 bytes long, encoded as a 130 character-long hexadecimal string",
            ),
            // Without `0x`, or with other than digits, it is a signature that matches nothing.
            Chain::Ethereum => Ok(Self(
                digits
                    .and_then(|it| hex::decode(it).ok())
                    .unwrap_or_default(),
            )),
        }
    }

    pub(super) fn signs(&self, message: &Message) -> bool {
        match message.chain {
            Chain::Solana => self.verify_ed25519(message).is_some(),
            Chain::Ethereum => (self.ethereum_signer(message.text))
                .is_some_and(|signer| signer.eq_ignore_ascii_case(message.address)),
        }
    }

    /// A hardware wallet signs the text inside Solana's envelope for off-chain messages.
    fn verify_ed25519(&self, message: &Message) -> Option<()> {
        let address = bs58::decode(message.address).into_vec().ok()?;
        let key = ed25519_dalek::VerifyingKey::try_from(&address[..]).ok()?;
        let signature = ed25519_dalek::Signature::from_slice(&self.0).ok()?;
        let text = message.text.as_bytes();
        let mut domain = message.domain.as_bytes().to_vec();
        domain.resize(32, 0);
        let (version, format, signers) = ([0], [0], [1]);
        let length = u16::try_from(text.len()).ok()?.to_le_bytes();
        let envelope: [&[u8]; 8] = [
            b"\xffsolana offchain",
            &version,
            &domain,
            &format,
            &signers,
            &address,
            &length,
            text,
        ];
        (key.verify(text, &signature))
            .or_else(|_| key.verify(&envelope.concat(), &signature))
            .ok()
    }

    /// The address whose `personal_sign` of the text this is (EIP-191).
    fn ethereum_signer(&self, text: &str) -> Option<String> {
        let (&last, pair) = self.0.split_last()?;
        let id = RecoveryId::from_byte(last.checked_sub(27).unwrap_or(last))?;
        // Either of a signature's two forms is taken, and the library wants the lower.
        let given = ecdsa::Signature::from_slice(pair).ok()?;
        let low = given.normalize_s();
        let id = RecoveryId::new(id.is_y_odd() ^ (low != given), id.is_x_reduced());
        let digest = Keccak256::digest(format!(
            "\x19Ethereum Signed Message:\n{}{text}",
            text.len()
        ));
        let key = ecdsa::VerifyingKey::recover_from_prehash(&digest, &low, id).ok()?;
        let hash = Keccak256::digest(&key.to_sec1_point(false).as_bytes()[1..]);
        Some(format!("0x{}", hex::encode(&hash[12..])))
    }
}
