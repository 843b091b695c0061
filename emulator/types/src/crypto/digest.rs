//! Hashes and keyed hashes.

use hmac::{EagerHash, Hmac, KeyInit, Mac};
use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha224, Sha256, Sha384, Sha512};

use super::bytes_of;
use crate::registry::Registry;
use crate::{Error, Result, bail};

pub(super) fn register_core(r: &mut Registry) {
    r.scalar("md5(text) -> text; md5(bytea) -> text", |_, a| {
        Ok(hex::encode(MD5.digest(bytes_of(&a[0])?)).into())
    });
    r.scalar("sha224(bytea) -> bytea", |_, a| {
        Ok(SHA224.digest(a[0].bytes()?).into())
    });
    r.scalar("sha256(bytea) -> bytea", |_, a| {
        Ok(SHA256.digest(a[0].bytes()?).into())
    });
    r.scalar("sha384(bytea) -> bytea", |_, a| {
        Ok(SHA384.digest(a[0].bytes()?).into())
    });
    r.scalar("sha512(bytea) -> bytea", |_, a| {
        Ok(SHA512.digest(a[0].bytes()?).into())
    });
}

pub(super) fn register(r: &mut Registry) {
    r.scalar(
        "digest(text, text) -> bytea; digest(bytea, text) -> bytea",
        |_, a| Ok(Hash::named(a[1].text()?)?.digest(bytes_of(&a[0])?).into()),
    );
    r.scalar(
        "hmac(text, text, text) -> bytea; hmac(bytea, bytea, text) -> bytea",
        |_, a| Ok((Hash::named(a[2].text()?)?.keyed)(bytes_of(&a[1])?, bytes_of(&a[0])?)?.into()),
    );
}

/// A hash algorithm chosen at run time.
#[derive(Clone, Copy)]
pub(super) struct Hash {
    plain: fn(&[u8]) -> Vec<u8>,
    keyed: fn(&[u8], &[u8]) -> Result<Vec<u8>>,
}

pub(super) const MD5: Hash = Hash::of::<Md5>();
pub(super) const SHA1: Hash = Hash::of::<Sha1>();
pub(super) const SHA224: Hash = Hash::of::<Sha224>();
pub(super) const SHA256: Hash = Hash::of::<Sha256>();
pub(super) const SHA384: Hash = Hash::of::<Sha384>();
pub(super) const SHA512: Hash = Hash::of::<Sha512>();

impl Hash {
    const fn of<D: Digest + EagerHash>() -> Self {
        Self {
            plain: |data| D::digest(data).to_vec(),
            keyed: |key, data| {
                let mac = Hmac::<D>::new_from_slice(key).map_err(Error::internal)?;
                Ok(mac.chain_update(data).finalize().into_bytes().to_vec())
            },
        }
    }

    fn named(name: &str) -> Result<Self> {
        let name = name.to_ascii_lowercase();
        Ok(match name.as_str() {
            "md5" => MD5,
            "sha1" | "sha-1" => SHA1,
            "sha224" | "sha-224" => SHA224,
            "sha256" | "sha-256" => SHA256,
            "sha384" | "sha-384" => SHA384,
            "sha512" | "sha-512" => SHA512,
            known
                if ["sha3-", "sha512-", "blake2", "ripemd160", "sm3"]
                    .iter()
                    .any(|p| known.starts_with(p)) =>
            {
                return Err(Error::unsupported(format!("the hash algorithm \"{name}\"")));
            }
            _ => bail!(
                INVALID_PARAMETER_VALUE,
                "Cannot use \"{name}\": No such hash algorithm"
            ),
        })
    }

    pub fn digest(self, data: &[u8]) -> Vec<u8> {
        (self.plain)(data)
    }
}
