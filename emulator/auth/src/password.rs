//! Password rules and bcrypt. Hash and verify outside transactions: both are slow on purpose.

use emulator_platform::config::PasswordRequirements;
use serde::Serialize;

use crate::context::Context;
use crate::error::{Detail, Error, Result};
use crate::model::User;
use crate::random;

/// bcrypt reads no further.
const MAX_LENGTH: usize = 72;

const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const LOWER: &str = LETTERS.split_at(26).0;
const UPPER: &str = LETTERS.split_at(26).1;
const DIGITS: &str = "0123456789";
const SYMBOLS: &str = "!@#$%^&*()_+-=[]{};'\\:\"|<>?,./`~";

/// The rules that a password breaks.
#[derive(Debug, Serialize)]
pub(crate) struct Weakness {
    message: String,
    reasons: Vec<&'static str>,
}

pub(crate) fn weakness(context: &Context, password: &str) -> Option<Weakness> {
    let settings = context.settings();
    let sets: &[&str] = match settings.password_requirements {
        PasswordRequirements::None => &[],
        PasswordRequirements::LettersDigits => &[LETTERS, DIGITS],
        PasswordRequirements::LowerUpperLettersDigits => &[LOWER, UPPER, DIGITS],
        PasswordRequirements::LowerUpperLettersDigitsSymbols => &[LOWER, UPPER, DIGITS, SYMBOLS],
    };
    let (mut reasons, mut messages) = (Vec::new(), Vec::new());
    let minimum = settings.minimum_password_length.max(6);
    if password.len() < minimum {
        reasons.push("length");
        messages.push(format!("Password should be at least {minimum} characters."));
    }
    if !sets
        .iter()
        .all(|set| password.contains(|c| set.contains(c)))
    {
        reasons.push("characters");
        let sets = sets.join(", ");
        messages.push(format!(
            "Password should contain at least one character of each: {sets}."
        ));
    }
    (!reasons.is_empty()).then(|| Weakness {
        message: messages.join(" "),
        reasons,
    })
}

/// Refuses a password that is too long or too weak.
pub(crate) fn check(context: &Context, password: &str) -> Result<()> {
    check_length(password)?;
    weakness(context, password).map_or(Ok(()), |Weakness { message, reasons }| {
        Err(Error::weak_password(message).with(Detail::WeakPassword(reasons)))
    })
}

fn check_length(password: &str) -> Result<()> {
    if password.len() > MAX_LENGTH {
        return Err(Error::invalid(
            "Password cannot be longer than 72 characters",
        ));
    }
    Ok(())
}

/// Hashes as `$2a$`, the only version that a project's own `crypt()` calls can check.
pub(crate) fn hash(context: &Context, password: &str) -> Result<String> {
    check_length(password)?;
    let parts = bcrypt::hash_with_result(password, context.config.emulator.bcrypt_cost);
    Ok(parts
        .map_err(Error::unexpected)?
        .format_for_version(bcrypt::Version::TwoA))
}

/// A well-formed hash of no known password. Upstream gives passwordless users a random password;
/// this looks the same and costs nothing.
pub(crate) fn unusable_hash(context: &Context) -> String {
    let cost = context.config.emulator.bcrypt_cost;
    let [salt, digest] = [21, 30].map(|length| random::text(LETTERS.as_bytes(), length));
    format!("$2a${cost:02}${salt}.{digest}.")
}

/// Checks a hash that was made elsewhere.
pub(crate) fn check_hash(hash: &str) -> Result<()> {
    let refusal = |_| Error::invalid("password_hash must be a bcrypt hash");
    hash.parse::<bcrypt::HashParts>().map(drop).map_err(refusal)
}

/// Whether this is the user's password. Any cost is accepted.
pub(crate) fn matches(user: &User, password: &str) -> bool {
    user.password_hash()
        .is_some_and(|hash| bcrypt::verify(password, hash).unwrap_or(false))
}
