//! `verify_jwt`: the check that the edge runtime makes before it calls a function.

use actix_web::HttpRequest;
use actix_web::http::header::AUTHORIZATION;
use emulator_platform::{Call, Keys};

/// Why a call is refused, in the runtime's words.
pub struct Refusal {
    pub code: &'static str,
    pub message: String,
}

fn refusal(code: &'static str, message: impl Into<String>) -> Refusal {
    let message = message.into();
    Refusal { code, message }
}

/// Takes the caller's token, or failing that the one that its API key stands for.
pub fn check(call: &Call, request: &HttpRequest) -> Result<(), Refusal> {
    if call.authorization.is_none() && !request.headers().contains_key(AUTHORIZATION) {
        let message = "Missing authorization header";
        return Err(refusal("UNAUTHORIZED_NO_AUTH_HEADER", message));
    }
    let given = call.authorization.as_deref().unwrap_or_default();
    let token = given.strip_prefix("Bearer").unwrap_or(given).trim();
    let algorithm = Keys::algorithm_of(token).filter(|_| token.split('.').count() == 3);
    let code = match algorithm.as_deref() {
        Some("HS256") => "UNAUTHORIZED_JWT",
        Some("ES256" | "RS256") => "UNAUTHORIZED_ASYMMETRIC_JWT",
        Some(other) => {
            let message = format!("Unsupported JWT algorithm {other}");
            return Err(refusal("UNAUTHORIZED_UNSUPPORTED_TOKEN_ALGORITHM", message));
        }
        None => {
            return Err(refusal(
                "UNAUTHORIZED_INVALID_JWT_FORMAT",
                "Invalid JWT format",
            ));
        }
    };
    let now = call.sandbox.clock.unix_seconds();
    match call.keys.verify(token) {
        Ok(claims) if !claims.has_expired(now) && claims.seconds("nbf") <= Some(now) => Ok(()),
        _ => Err(refusal(code, "Invalid JWT")),
    }
}
