//! Raw block ciphers: `encrypt` and `decrypt`, and the feedback mode that OpenPGP uses.

use aes::cipher::block_padding::{NoPadding, Pkcs7};
use aes::cipher::{
    Block, BlockCipherDecrypt, BlockCipherEncrypt, BlockModeDecrypt, BlockModeEncrypt, InnerIvInit,
    KeyInit, common::InnerInit,
};
use aes::{Aes128, Aes192, Aes256};
use blowfish::Blowfish;

use crate::registry::Registry;
use crate::{Error, Result, Value, error};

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

/// How `encrypt` and `decrypt` treat a message's blocks.
pub(super) struct Mode {
    /// CBC's initial vector, which is cut or filled with zeros to a block. ECB has none.
    vector: Option<Vec<u8>>,
    is_padded: bool,
}

/// A keyed cipher chosen at run time.
pub(super) trait Cipher {
    fn width(&self) -> usize;
    /// `None` if the data is not whole blocks and is not to be padded.
    fn encrypt(&self, mode: &Mode, data: &[u8]) -> Option<Vec<u8>>;
    /// `None` if the data is not whole blocks, or its padding is wrong.
    fn decrypt(&self, mode: &Mode, data: &[u8]) -> Option<Vec<u8>>;
    /// Cipher feedback from a zero vector, as OpenPGP has it.
    fn feedback(&self, direction: Direction, data: &mut [u8]);
}

impl<C: BlockCipherEncrypt + BlockCipherDecrypt> Cipher for C {
    fn width(&self) -> usize {
        C::block_size()
    }

    fn encrypt(&self, mode: &Mode, data: &[u8]) -> Option<Vec<u8>> {
        match mode.vector_for::<C>() {
            Some(vector) => mode.encrypt(cbc::Encryptor::inner_iv_init(self, &vector), data),
            None => mode.encrypt(ecb::Encryptor::inner_init(self), data),
        }
    }

    fn decrypt(&self, mode: &Mode, data: &[u8]) -> Option<Vec<u8>> {
        match mode.vector_for::<C>() {
            Some(vector) => mode.decrypt(cbc::Decryptor::inner_iv_init(self, &vector), data),
            None => mode.decrypt(ecb::Decryptor::inner_init(self), data),
        }
    }

    fn feedback(&self, direction: Direction, data: &mut [u8]) {
        let zeros = Block::<C>::default();
        match direction {
            Direction::Encrypt => cfb_mode::Encryptor::inner_iv_init(self, &zeros).encrypt(data),
            Direction::Decrypt => cfb_mode::Decryptor::inner_iv_init(self, &zeros).decrypt(data),
        }
    }
}

impl Mode {
    fn vector_for<C: BlockCipherEncrypt>(&self) -> Option<Block<C>> {
        let given = self.vector.as_ref()?;
        Some(Block::<C>::from_fn(|at| {
            given.get(at).copied().unwrap_or(0)
        }))
    }

    fn encrypt<M: BlockModeEncrypt>(&self, blocks: M, data: &[u8]) -> Option<Vec<u8>> {
        match self.is_padded {
            true => Some(blocks.encrypt_padded_vec::<Pkcs7>(data)),
            false => (data.len().is_multiple_of(M::block_size()))
                .then(|| blocks.encrypt_padded_vec::<NoPadding>(data)),
        }
    }

    fn decrypt(&self, blocks: impl BlockModeDecrypt, data: &[u8]) -> Option<Vec<u8>> {
        match self.is_padded {
            true => blocks.decrypt_padded_vec::<Pkcs7>(data).ok(),
            false => blocks.decrypt_padded_vec::<NoPadding>(data).ok(),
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
    mode: Mode,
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
        let is_padded = match option {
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
        let (vector, suffix) = match args {
            [_, _, vector, _] => (vector.bytes()?.to_vec(), "_iv"),
            _ => (Vec::new(), ""),
        };
        let vector = (mode == "cbc").then_some(vector);
        Ok(Self {
            cipher,
            mode: Mode { vector, is_padded },
            suffix,
        })
    }

    fn encrypt(&self, data: &[u8]) -> Result<Vec<u8>> {
        self.cipher.encrypt(&self.mode, data).ok_or_else(|| {
            let suffix = self.suffix;
            error!(
                EXTERNAL_ROUTINE_INVOCATION_EXCEPTION,
                "encrypt{suffix} error: Encryption failed"
            )
        })
    }

    fn decrypt(&self, data: &[u8]) -> Result<Vec<u8>> {
        self.cipher.decrypt(&self.mode, data).ok_or_else(|| {
            let suffix = self.suffix;
            error!(
                EXTERNAL_ROUTINE_INVOCATION_EXCEPTION,
                "decrypt{suffix} error: Decryption failed"
            )
        })
    }
}
