//! OpenPGP messages under a password (RFC 4880), which Postgres and GnuPG can exchange with us.

mod armor;
mod key;
mod packet;

use self::key::Derivation;
use self::packet::Packets;
use super::cipher::Direction;
use super::digest::SHA1;
use super::{bytes_of, random_bytes};
use crate::memory;
use crate::registry::Registry;
use crate::size::{MAX_BYTES, check_size};
use crate::{Call, Error, Result, Type, Value, error};

const SESSION_KEY: u8 = 3;
const COMPRESSED: u8 = 8;
const UNPROTECTED: u8 = 9;
const LITERAL: u8 = 11;
const PROTECTED: u8 = 18;
/// The header of the packet that holds the integrity hash.
const CHECK_HEADER: [u8; 2] = [0xd3, 0x14];

pub(super) fn register(r: &mut Registry) {
    r.scalar(
        "pgp_sym_encrypt(text, text) -> bytea; pgp_sym_encrypt(text, text, text) -> bytea;
         pgp_sym_encrypt_bytea(bytea, text) -> bytea;
         pgp_sym_encrypt_bytea(bytea, text, text) -> bytea",
        encrypt,
    )
    .volatile();
    r.scalar(
        "pgp_sym_decrypt(bytea, text) -> text; pgp_sym_decrypt(bytea, text, text) -> text;
         pgp_sym_decrypt_bytea(bytea, text) -> bytea;
         pgp_sym_decrypt_bytea(bytea, text, text) -> bytea",
        decrypt,
    );

    r.scalar("armor(bytea) -> text", |_, a| {
        Ok(armor::wrap(a[0].bytes()?).into())
    });
    r.scalar("dearmor(text) -> bytea", |_, a| {
        Ok(armor::unwrap(a[0].text()?)
            .ok_or_else(|| failure("Corrupt ascii-armor"))?
            .into())
    });
}

fn failure(message: &str) -> Error {
    error!(EXTERNAL_ROUTINE_INVOCATION_EXCEPTION, "{message}")
}

fn corrupt() -> Error {
    failure("Wrong key or corrupt data")
}

/// The options that change what decryption gives. The rest tune only the encoding, and are
/// checked and left at their defaults.
struct Options {
    algorithm: u8,
    convert_crlf: bool,
}

impl Options {
    fn read(argument: Option<&Value>) -> Result<Self> {
        let text = argument.map_or(Ok(""), Value::text)?.to_ascii_lowercase();
        let illegal = || failure("Illegal argument to function");
        let mut options = Self {
            algorithm: 7,
            convert_crlf: false,
        };
        for option in text.split(',').filter(|option| !option.trim().is_empty()) {
            let (name, value) = option.split_once('=').ok_or_else(illegal)?;
            match name.trim() {
                "cipher-algo" => options.algorithm = key::algorithm_named(value.trim())?,
                "convert-crlf" => options.convert_crlf = value.trim() != "0",
                "compress-algo" | "compress-level" | "disable-mdc" | "sess-key" | "s2k-mode"
                | "s2k-count" | "s2k-digest-algo" | "s2k-cipher-algo" | "unicode-mode" => {}
                _ => return Err(illegal()),
            }
        }
        Ok(options)
    }
}

fn encrypt(call: &Call, args: &[Value]) -> Result<Value> {
    let options = Options::read(args.get(2))?;
    let derivation = Derivation::fresh(options.algorithm)?;
    let cipher = derivation.cipher(bytes_of(&args[1])?)?;
    let mut literal = vec![
        if args[0].as_text().is_some() {
            b't'
        } else {
            b'b'
        },
        0,
    ];
    literal.extend(((call.env.clock_time() / 1_000_000) as u32).to_be_bytes());
    match args[0].as_text() {
        Some(text) if options.convert_crlf => literal.extend(text.replace('\n', "\r\n").bytes()),
        _ => literal.extend(bytes_of(&args[0])?),
    }
    // A random block with its last two bytes repeated lets the reader notice a wrong key.
    let mut body = random_bytes(cipher.width())?;
    body.extend_from_within(cipher.width() - 2..);
    packet::write(&mut body, LITERAL, &literal);
    body.extend(CHECK_HEADER);
    body.extend(SHA1.digest(&body));
    cipher.feedback(Direction::Encrypt, &mut body);
    body.insert(0, 1);
    let mut message = Vec::new();
    packet::write(&mut message, SESSION_KEY, &derivation.to_bytes());
    packet::write(&mut message, PROTECTED, &body);
    Ok(message.into())
}

fn decrypt(call: &Call, args: &[Value]) -> Result<Value> {
    let options = Options::read(args.get(2))?;
    let mut packets = Packets(args[0].bytes()?);
    let cipher =
        Derivation::from_bytes(&packets.expect(SESSION_KEY)?)?.cipher(bytes_of(&args[1])?)?;
    let mut body = match packets.read().ok_or_else(corrupt)? {
        (PROTECTED, body) if body.first() == Some(&1) => body[1..].to_vec(),
        (UNPROTECTED, _) => {
            return Err(Error::unsupported(
                "an OpenPGP message made with disable-mdc",
            ));
        }
        _ => return Err(corrupt()),
    };
    cipher.feedback(Direction::Decrypt, &mut body);
    let (hashed, hash) = body.split_last_chunk::<20>().ok_or_else(corrupt)?;
    let inner = (hashed.strip_suffix(&CHECK_HEADER))
        .filter(|_| SHA1.digest(hashed) == hash)
        .and_then(|inner| inner.get(cipher.width() + 2..));
    let literal = match inner
        .and_then(|inner| Packets(inner).read())
        .ok_or_else(corrupt)?
    {
        (LITERAL, literal) => literal,
        (COMPRESSED, packed) => Packets(&inflate(&packed)?).expect(LITERAL)?,
        _ => return Err(corrupt()),
    };
    let [format, name_length, rest @ ..] = &literal[..] else {
        return Err(corrupt());
    };
    let data = rest
        .get(usize::from(*name_length) + 4..)
        .ok_or_else(corrupt)?;
    if call.returns == Type::BYTEA {
        return Ok(data.into());
    }
    if !matches!(format, b't' | b'u') {
        return Err(failure("Not text data"));
    }
    let text = str::from_utf8(data).map_err(|_| {
        error!(
            CHARACTER_NOT_IN_REPERTOIRE,
            "invalid byte sequence for encoding \"UTF8\""
        )
    })?;
    Ok(if options.convert_crlf {
        text.replace("\r\n", "\n").into()
    } else {
        text.into()
    })
}

fn inflate(packed: &[u8]) -> Result<Vec<u8>> {
    use miniz_oxide::inflate::{
        TINFLStatus, decompress_to_vec_with_limit, decompress_to_vec_zlib_with_limit,
    };
    let most = MAX_BYTES.min(memory::room());
    let inflated = match packed.split_first() {
        Some((0, data)) => Ok(data.to_vec()),
        Some((1, data)) => decompress_to_vec_with_limit(data, most),
        Some((2, data)) => decompress_to_vec_zlib_with_limit(data, most),
        _ => return Err(corrupt()),
    };
    inflated.or_else(|failure| {
        if failure.status == TINFLStatus::HasMoreOutput {
            check_size(most + 1)?;
        }
        Err(corrupt())
    })
}
