//! Raw block ciphers: `encrypt` and `decrypt`, and the feedback mode that OpenPGP uses.

use aes::cipher::{Block, BlockCipherDecrypt, BlockCipherEncrypt, KeyInit};
use aes::{Aes128, Aes192, Aes256};
use blowfish::Blowfish;

use crate::registry::Registry;
use crate::{Error, Result, Value, bail, error};

pub(super) fn register(r: &mut Registry) {
    r.scalar(
        "encrypt(bytea, bytea, text) -> bytea; encrypt_iv(bytea, bytea, bytea, text) -> bytea",
        |_, a| Ok(Request::read(a)?.encrypt(a[0].bytes()?)?.into()),
    );
    r.scalar(
        "decrypt(bytea, bytea, text) -> bytea; decrypt_iv(bytea, bytea, bytea, text) -> bytea",
        |_, a| Ok(Request::read(a)?.decrypt(a[0].bytes()?)?.into()),
    );
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Encrypt,
    Decrypt,
}

/// A keyed cipher chosen at run time.
pub(super) trait Cipher {
    fn width(&self) -> usize;
    /// Transforms one block of `width` bytes.
    fn apply(&self, direction: Direction, block: &mut [u8]);

    /// Cipher feedback from a zero vector, as OpenPGP has it.
    fn feedback(&self, direction: Direction, data: &mut [u8]) {
        let mut register = vec![0; self.width()];
        for block in data.chunks_mut(self.width()) {
            self.apply(Direction::Encrypt, &mut register);
            for (byte, key) in block.iter_mut().zip(&mut register) {
                let input = *byte;
                *byte ^= *key;
                *key = if direction == Direction::Encrypt {
                    *byte
                } else {
                    input
                };
            }
        }
    }
}

impl<C: BlockCipherEncrypt + BlockCipherDecrypt> Cipher for C {
    fn width(&self) -> usize {
        C::block_size()
    }

    fn apply(&self, direction: Direction, block: &mut [u8]) {
        match (<&mut Block<C>>::try_from(block), direction) {
            (Ok(block), Direction::Encrypt) => self.encrypt_block(block),
            (Ok(block), Direction::Decrypt) => self.decrypt_block(block),
            (Err(_), _) => {}
        }
    }
}

fn keyed<C: Cipher + KeyInit + 'static>(key: &[u8]) -> Option<Box<dyn Cipher>> {
    Some(Box::new(C::new_from_slice(key).ok()?))
}

/// Pads the key with zeros to the next size that AES takes.
pub(super) fn aes(key: &[u8]) -> Option<Box<dyn Cipher>> {
    let mut padded = key[..key.len().min(32)].to_vec();
    padded.resize(padded.len().max(16).next_multiple_of(8), 0);
    match padded.len() {
        16 => keyed::<Aes128>(&padded),
        24 => keyed::<Aes192>(&padded),
        _ => keyed::<Aes256>(&padded),
    }
}

pub(super) fn blowfish(key: &[u8]) -> Option<Box<dyn Cipher>> {
    // Blowfish cycles through its key, so repeating a short one changes nothing.
    keyed::<Blowfish>(&key[..key.len().min(56)].repeat(if key.len() < 4 { 4 } else { 1 }))
}

/// The arguments after the data: key, optional vector, and `algorithm[-mode][/pad:padding]`.
struct Request {
    cipher: Box<dyn Cipher>,
    /// The previous block, in CBC mode.
    chain: Option<Vec<u8>>,
    padded: bool,
    suffix: &'static str,
}

impl Request {
    fn read(args: &[Value]) -> Result<Self> {
        let description = args[args.len() - 1].text()?.to_ascii_lowercase();
        let refuse = |why| {
            error!(
                INVALID_PARAMETER_VALUE,
                "Cannot use \"{description}\": {why}"
            )
        };
        let (name, option) = description
            .split_once('/')
            .unwrap_or((&description, "pad:pkcs"));
        let (algorithm, mode) = name.split_once('-').unwrap_or((name, "cbc"));
        let padded = match option {
            "pad:pkcs" => true,
            "pad:none" => false,
            _ => return Err(refuse("Unknown option")),
        };
        let cipher = match (algorithm, mode) {
            ("aes" | "rijndael", "cbc" | "ecb") => aes(args[1].bytes()?),
            ("bf" | "blowfish", "cbc" | "ecb") => blowfish(args[1].bytes()?),
            ("des" | "des3" | "3des" | "cast5", _) | ("bf" | "blowfish", "cfb") => {
                return Err(Error::unsupported(format!("the cipher \"{name}\"")));
            }
            _ => None,
        };
        let cipher = cipher.ok_or_else(|| refuse("No such cipher algorithm"))?;
        let mut vector = if args.len() == 4 {
            args[2].bytes()?.to_vec()
        } else {
            Vec::new()
        };
        vector.resize(cipher.width(), 0);
        let suffix = if args.len() == 4 { "_iv" } else { "" };
        Ok(Self {
            cipher,
            chain: (mode == "cbc").then_some(vector),
            padded,
            suffix,
        })
    }

    fn encrypt(mut self, data: &[u8]) -> Result<Vec<u8>> {
        let width = self.cipher.width();
        let mut data = data.to_vec();
        if self.padded {
            let missing = width - data.len() % width;
            data.resize(data.len() + missing, missing as u8);
        }
        if !data.len().is_multiple_of(width) {
            let suffix = self.suffix;
            bail!(
                EXTERNAL_ROUTINE_INVOCATION_EXCEPTION,
                "encrypt{suffix} error: Encryption failed"
            );
        }
        for block in data.chunks_mut(width) {
            xor(block, self.chain.as_deref());
            self.cipher.apply(Direction::Encrypt, block);
            if let Some(chain) = &mut self.chain {
                chain.copy_from_slice(block);
            }
        }
        Ok(data)
    }

    fn decrypt(self, data: &[u8]) -> Result<Vec<u8>> {
        let width = self.cipher.width();
        let mut plain = data.to_vec();
        let mut previous = self.chain.as_deref();
        for (block, original) in plain.chunks_exact_mut(width).zip(data.chunks(width)) {
            self.cipher.apply(Direction::Decrypt, block);
            xor(block, previous);
            previous = previous.and(Some(original));
        }
        let padding = if self.padded {
            plain.last().copied().unwrap_or(0)
        } else {
            0
        };
        let sound = data.len().is_multiple_of(width)
            && (!self.padded || (1..=width).contains(&usize::from(padding)))
            && plain
                .iter()
                .rev()
                .take(padding.into())
                .all(|byte| *byte == padding);
        if !sound {
            let suffix = self.suffix;
            bail!(
                EXTERNAL_ROUTINE_INVOCATION_EXCEPTION,
                "decrypt{suffix} error: Decryption failed"
            );
        }
        plain.truncate(plain.len() - usize::from(padding));
        Ok(plain)
    }
}

fn xor(block: &mut [u8], other: Option<&[u8]>) {
    for (byte, mask) in block.iter_mut().zip(other.unwrap_or_default()) {
        *byte ^= mask;
    }
}
