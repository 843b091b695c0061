//! Unguessable codes, tokens and secrets.

use uuid::Uuid;

pub(crate) const DIGITS: &[u8] = b"0123456789";
pub(crate) const BASE64_URL: &[u8] =
    b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
pub(crate) const BASE32: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
pub(crate) const BASE32_LOWER: &[u8] = b"abcdefghijklmnopqrstuvwxyz234567";

/// `length` characters of `alphabet`, from the operating system's generator.
pub(crate) fn text(alphabet: &[u8], length: usize) -> String {
    // A version 4 UUID's first six bytes are wholly random. Bytes past the last whole multiple of
    // the alphabet's size are dropped, so that no character is likelier than another.
    let usable = 256 - 256 % alphabet.len();
    std::iter::repeat_with(|| Uuid::new_v4().into_bytes().into_iter().take(6))
        .flatten()
        .map(usize::from)
        .filter(|&byte| byte < usable)
        .map(|byte| char::from(alphabet[byte % alphabet.len()]))
        .take(length)
        .collect()
}
