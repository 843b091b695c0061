//! `crypt` and `gen_salt`, with the Blowfish and MD5 schemes.

use base64::Engine;
use base64::alphabet::{BCRYPT, CRYPT};
use base64::engine::GeneralPurpose;
use base64::engine::general_purpose::NO_PAD;

use super::digest::MD5;
use super::random_bytes;
use crate::registry::Registry;
use crate::{Call, Error, Result, Value, bail, error};

const BLOWFISH_TEXT: GeneralPurpose =
    GeneralPurpose::new(&BCRYPT, NO_PAD.with_decode_allow_trailing_bits(true));
/// Beyond this a hash takes minutes, and cannot be cancelled.
const HIGHEST_COST: u32 = 18;

pub(super) fn register(r: &mut Registry) {
    r.scalar(
        "gen_salt(text) -> text; gen_salt(text, int4) -> text",
        gen_salt,
    )
    .volatile();
    r.scalar("crypt(text, text) -> text", |_, a| {
        let (password, salt) = (a[0].text()?.as_bytes(), a[1].text()?);
        if let Some(setting) = salt.strip_prefix("$2a$") {
            Ok(blowfish(password, setting)?.into())
        } else if let Some(setting) = salt.strip_prefix("$1$") {
            Ok(md5_crypt(password, setting).into())
        } else if salt.len() < 2 {
            Err(invalid_salt())
        } else {
            // pgcrypto takes any other salt, `$2b$` included, for DES.
            Err(Error::unsupported("crypt() with a DES salt")
                .with_hint("Use a salt from gen_salt('bf'), or a hash that starts with $2a$."))
        }
    });
}

fn invalid_salt() -> Error {
    error!(INVALID_PARAMETER_VALUE, "invalid salt")
}

fn gen_salt(_: &Call, args: &[Value]) -> Result<Value> {
    let rounds = args.get(1).map_or(Ok(0), Value::int)?;
    let salt = match (args[0].text()?.to_ascii_lowercase().as_str(), rounds) {
        ("bf", 0 | 4..=31) => {
            let cost = if rounds == 0 { 6 } else { rounds };
            format!("$2a${cost:02}${}", BLOWFISH_TEXT.encode(random_bytes(16)?))
        }
        ("bf", _) => bail!(
            INVALID_PARAMETER_VALUE,
            "gen_salt: Incorrect number of rounds"
        ),
        ("md5", _) => format!(
            "$1${}",
            GeneralPurpose::new(&CRYPT, NO_PAD).encode(random_bytes(6)?)
        ),
        ("des" | "xdes", _) => return Err(Error::unsupported("gen_salt() for DES")),
        _ => bail!(INVALID_PARAMETER_VALUE, "gen_salt: Unknown salt algorithm"),
    };
    Ok(salt.into())
}

/// `setting` is a two-digit cost, `$`, and 22 characters of salt.
fn blowfish(password: &[u8], setting: &str) -> Result<String> {
    let read = || {
        let (cost, rest) = setting
            .split_once('$')
            .filter(|(cost, _)| cost.len() == 2)?;
        let salt: [u8; 16] = BLOWFISH_TEXT
            .decode(rest.get(..22)?)
            .ok()?
            .try_into()
            .ok()?;
        Some((
            cost.parse().ok().filter(|cost| (4..=31).contains(cost))?,
            salt,
        ))
    };
    let (cost, salt) = read().ok_or_else(invalid_salt)?;
    if cost > HIGHEST_COST {
        return Err(Error::unsupported(format!(
            "a Blowfish cost above {HIGHEST_COST}"
        )));
    }
    let parts = bcrypt::hash_with_salt(password, cost, salt).map_err(Error::internal)?;
    Ok(parts.format_for_version(bcrypt::Version::TwoA))
}

/// FreeBSD's `$1$` scheme.
fn md5_crypt(password: &[u8], setting: &str) -> String {
    let salt = setting.split('$').next().unwrap_or("");
    let salt = &salt[..salt.floor_char_boundary(8)];
    let alternate = MD5.digest(&[password, salt.as_bytes(), password].concat());
    let mut start = [password, b"$1$", salt.as_bytes()].concat();
    start.extend(alternate.iter().cycle().take(password.len()));
    let mut bits = password.len();
    while bits > 0 {
        start.push(if bits & 1 == 1 { 0 } else { password[0] });
        bits >>= 1;
    }
    let mut hash = MD5.digest(&start);
    for round in 0..1000 {
        let (first, last) = if round % 2 == 1 {
            (password, &hash[..])
        } else {
            (&hash[..], password)
        };
        let salted = if round % 3 == 0 { &[] } else { salt.as_bytes() };
        let repeated = if round % 7 == 0 { &[] } else { password };
        hash = MD5.digest(&[first, salted, repeated, last].concat());
    }
    let mut text = format!("$1${salt}$");
    let groups: [&[usize]; 6] = [
        &[0, 6, 12],
        &[1, 7, 13],
        &[2, 8, 14],
        &[3, 9, 15],
        &[4, 10, 5],
        &[11],
    ];
    for group in groups {
        let number = group
            .iter()
            .fold(0, |number, at| number << 8 | usize::from(hash[*at]));
        let digit =
            |place: usize| char::from(CRYPT.as_str().as_bytes()[number >> (6 * place) & 63]);
        text.extend((0..=group.len()).map(digit));
    }
    text
}
