//! `crypt` and `gen_salt`, with the Blowfish and MD5 schemes.

use base64::Engine;
use base64::alphabet::{BCRYPT, CRYPT};
use base64::engine::GeneralPurpose;
use base64::engine::general_purpose::NO_PAD;
use blowfish::Blowfish;

use super::digest::MD5;
use super::random_bytes;
use crate::registry::Registry;
use crate::{Call, Env, Error, Result, Value, bail, error};

const BLOWFISH_TEXT: GeneralPurpose =
    GeneralPurpose::new(&BCRYPT, NO_PAD.with_decode_allow_trailing_bits(true));
/// Blowfish reads no more of a password, with the zero that ends it.
const LONGEST_KEY: usize = 72;

pub(super) fn register(r: &mut Registry) {
    r.scalar(
        "gen_salt(text) -> text; gen_salt(text, int4) -> text",
        gen_salt,
    )
    .volatile();
    r.scalar("crypt(text, text) -> text", |c, a| {
        let (password, salt) = (a[0].text()?.as_bytes(), a[1].text()?);
        if let Some(setting) = salt.strip_prefix("$2a$") {
            Ok(blowfish(password, setting, c.env)?.into())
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

/// `setting` is a two-digit cost, `$`, and 22 characters of salt. The rounds are run here, and not
/// by the `bcrypt` crate, so that a statement can time out between them.
fn blowfish(password: &[u8], setting: &str, env: &dyn Env) -> Result<String> {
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
    let (cost, salt): (u32, _) = read().ok_or_else(invalid_salt)?;
    let key: Vec<u8> = password
        .iter()
        .copied()
        .chain([0])
        .take(LONGEST_KEY)
        .collect();
    let mut state = Blowfish::bc_init_state();
    state.salted_expand_key(&salt, &key);
    for _ in 0..1_u64 << cost {
        env.check_interrupt()?;
        state.bc_expand_key(&key);
        state.bc_expand_key(&salt);
    }
    let mut hash = Vec::new();
    for block in b"OrpheanBeholderScryDoubt".as_chunks().0 {
        let block = u64::from_be_bytes(*block);
        let halves = (0..64).fold([(block >> 32) as u32, block as u32], |halves, _| {
            state.bc_encrypt(halves)
        });
        hash.extend(halves.into_iter().flat_map(u32::to_be_bytes));
    }
    let (salt, hash) = (
        BLOWFISH_TEXT.encode(salt),
        BLOWFISH_TEXT.encode(&hash[..23]),
    );
    Ok(format!("$2a${cost:02}${salt}{hash}"))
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
