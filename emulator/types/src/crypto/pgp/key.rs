//! From a password to a keyed cipher: OpenPGP's string-to-key.

use super::{corrupt, failure};
use crate::crypto::cipher::{self, Cipher, Direction};
use crate::crypto::digest::{MD5, SHA1, SHA224, SHA256, SHA384, SHA512};
use crate::crypto::random_bytes;
use crate::{Error, Result};

const BLOWFISH: u8 = 4;

/// OpenPGP's number for a cipher.
pub fn algorithm_named(name: &str) -> Result<u8> {
    match name {
        "bf" | "blowfish" => Ok(BLOWFISH),
        "aes" | "aes128" => Ok(7),
        "aes192" => Ok(8),
        "aes256" => Ok(9),
        "3des" | "cast5" | "twofish" => Err(Error::unsupported(format!("the cipher \"{name}\""))),
        _ => Err(failure("Unsupported cipher algorithm")),
    }
}

fn key_length(algorithm: u8) -> Result<usize> {
    match algorithm {
        BLOWFISH | 7 => Ok(16),
        8 => Ok(24),
        9 => Ok(32),
        2 | 3 | 10 => Err(Error::unsupported(
            "an OpenPGP cipher other than AES or Blowfish",
        )),
        _ => Err(corrupt()),
    }
}

fn keyed(algorithm: u8, key: &[u8]) -> Result<Box<dyn Cipher>> {
    let cipher = if algorithm == BLOWFISH {
        cipher::blowfish(key)
    } else {
        cipher::aes(key)
    };
    cipher.ok_or_else(corrupt)
}

/// The content of a session-key packet.
pub struct Derivation {
    algorithm: u8,
    hash: u8,
    salt: Vec<u8>,
    /// How many bytes are hashed, in OpenPGP's one-byte floating form.
    count: Option<u8>,
    /// A separate session key, encrypted under the derived one.
    wrapped_key: Vec<u8>,
}

impl Derivation {
    /// Salted and iterated SHA-1 over 65,536 bytes, the least that pgcrypto picks.
    pub fn fresh(algorithm: u8) -> Result<Self> {
        Ok(Self {
            algorithm,
            hash: 2,
            salt: random_bytes(8)?,
            count: Some(96),
            wrapped_key: Vec::new(),
        })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        [
            &[4, self.algorithm, 3, self.hash],
            &self.salt[..],
            self.count.as_slice(),
        ]
        .concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let &[4, algorithm, mode @ (0 | 1 | 3), hash, ref rest @ ..] = bytes else {
            return Err(corrupt());
        };
        let (salt, mut rest) = rest
            .split_at_checked(if mode == 0 { 0 } else { 8 })
            .ok_or_else(corrupt)?;
        let count = if mode == 3 {
            rest.split_off_first().copied()
        } else {
            None
        };
        Ok(Self {
            algorithm,
            hash,
            salt: salt.to_vec(),
            count,
            wrapped_key: rest.to_vec(),
        })
    }

    pub fn cipher(&self, password: &[u8]) -> Result<Box<dyn Cipher>> {
        let cipher = keyed(self.algorithm, &self.derive(password)?)?;
        let mut unwrapped = self.wrapped_key.clone();
        cipher.feedback(Direction::Decrypt, &mut unwrapped);
        match unwrapped.split_first() {
            Some((algorithm, key)) => keyed(*algorithm, key),
            None => Ok(cipher),
        }
    }

    fn derive(&self, password: &[u8]) -> Result<Vec<u8>> {
        let hash = match self.hash {
            1 => MD5,
            2 => SHA1,
            8 => SHA256,
            9 => SHA384,
            10 => SHA512,
            11 => SHA224,
            _ => return Err(failure("Unsupported digest algorithm")),
        };
        let mut input = [&self.salt, password].concat();
        if let Some(count) = self.count {
            let total = ((16 + usize::from(count & 15)) << ((count >> 4) + 6)).max(input.len());
            input = input.repeat(total.div_ceil(input.len()));
            input.truncate(total);
        }
        let length = key_length(self.algorithm)?;
        let mut key = hash.digest(&input);
        while key.len() < length {
            input.insert(0, 0);
            key.extend(hash.digest(&input));
        }
        key.truncate(length);
        Ok(key)
    }
}
