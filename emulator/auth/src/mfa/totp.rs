//! Authenticator apps: SHA-1, six digits, a new code every 30 seconds.

use std::fmt::Write;

use qrcodegen::{QrCode, QrCodeEcc};
use totp_rs::{Algorithm, Builder, Secret, Totp};

use crate::error::{Error, Result};

/// Pixels to a module of the QR code.
const SCALE: i32 = 3;
/// Scanners need a blank border of four modules.
const BORDER: i32 = 4;

fn generator(secret: &str) -> Option<Totp> {
    let secret = Secret::try_from_base32(secret.trim_end_matches('=').to_uppercase()).ok()?;
    let builder = Builder::new()
        .with_algorithm(Algorithm::SHA1)
        .with_digits(6)
        .with_step_duration(30)
        .with_skew(1);
    // Upstream takes secrets shorter than the RFC asks for, and test secrets often are.
    (!secret.is_empty()).then(|| builder.with_secret(secret).build_noncompliant())
}

/// The code that an authenticator app shows at a given time, unless the secret is not base32.
pub fn code(secret: &str, unix_seconds: i64) -> Option<String> {
    Some(
        generator(secret)?
            .generate(unix_seconds.try_into().ok()?)
            .to_string(),
    )
}

/// Whether `code` is right for this step, the last or the next.
pub(super) fn accepts(secret: &str, code: &str, unix_seconds: i64) -> bool {
    let time = unix_seconds.max(30).unsigned_abs();
    generator(secret).is_some_and(|totp| totp.check(code.trim(), time).is_some())
}

/// What the QR code holds.
pub(super) fn uri(issuer: &str, account: &str, secret: &str) -> String {
    let encode = |text: &str| {
        String::from_iter(url::form_urlencoded::byte_serialize(text.as_bytes())).replace('+', "%20")
    };
    let label = encode(&format!("{issuer}:{account}"))
        .replace("%3A", ":")
        .replace("%40", "@")
        .replace("%2B", "+");
    let issuer = encode(issuer).replace("%3A", ":");
    format!(
        "otpauth://totp/{label}?algorithm=SHA1&digits=6&issuer={issuer}&period=30&secret={secret}"
    )
}

/// Draws a QR code. Clients put it in a data URL unescaped, so it has no `#` and no `%`.
pub(super) fn qr_svg(uri: &str) -> Result<String> {
    let qr = QrCode::encode_text(uri, QrCodeEcc::Medium)
        .map_err(|error| Error::internal("Error generating QR Code").noting(error))?;
    let mut path = String::new();
    for y in 0..qr.size() {
        for x in (0..qr.size()).filter(|&x| qr.get_module(x, y)) {
            let _ = write!(path, "M{} {}h1v1h-1z", x + BORDER, y + BORDER);
        }
    }
    let modules = qr.size() + 2 * BORDER;
    let pixels = modules * SCALE;
    Ok(format!(
        "<?xml version=\"1.0\"?>\n\
         <svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{pixels}\" height=\"{pixels}\" \
         viewBox=\"0 0 {modules} {modules}\" shape-rendering=\"crispEdges\">\
         <rect width=\"{modules}\" height=\"{modules}\" fill=\"white\"/>\
         <path d=\"{path}\" fill=\"black\"/></svg>"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The SHA-1 secret of RFC 6238, appendix B.
    const SECRET: &str = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";

    #[test]
    fn gives_the_codes_of_the_rfc() {
        assert_eq!(code(SECRET, 59).as_deref(), Some("287082"));
        assert_eq!(code(SECRET, 1_111_111_109).as_deref(), Some("081804"));
        assert_eq!(code("not base32!", 59), None);
    }

    #[test]
    fn accepts_one_step_either_way() {
        let accepted =
            [-60, -30, 0, 30, 60].map(|shift| accepts(SECRET, "081804", 1_111_111_109 + shift));
        assert_eq!(accepted, [false, true, true, true, false]);
    }
}
