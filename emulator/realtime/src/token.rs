//! The tokens that sockets, channels and HTTP calls present.

use std::sync::Arc;

use emulator_platform::{Call, Claims, TokenError};

/// A token that was valid when it was presented.
#[derive(Clone)]
pub struct Token {
    pub text: Arc<str>,
    pub claims: Arc<Claims>,
    pub role: Arc<str>,
    /// Seconds since 1970.
    pub expires: i64,
}

pub enum Refusal {
    Malformed,
    Signature,
    MissingClaims,
    Expired { seconds_ago: i64 },
}

impl Token {
    pub fn verify(call: &Call, text: &str) -> Result<Self, Refusal> {
        let text = call.keys.resolve(text.trim());
        let claims = call.keys.verify(text).map_err(|error| match error {
            TokenError::Malformed | TokenError::Parts(_) => Refusal::Malformed,
            _ => Refusal::Signature,
        })?;
        let (role, expires) = claims
            .role()
            .zip(claims.seconds("exp"))
            .ok_or(Refusal::MissingClaims)?;
        let token = Self {
            text: text.into(),
            role: role.into(),
            expires,
            claims,
        };
        token.expiry(call).map_or(Ok(token), Err)
    }

    pub fn expiry(&self, call: &Call) -> Option<Refusal> {
        let seconds_ago = call
            .sandbox
            .clock
            .unix_seconds()
            .saturating_sub(self.expires);
        (seconds_ago >= 0).then_some(Refusal::Expired { seconds_ago })
    }
}

impl Refusal {
    pub fn message(&self) -> String {
        match self {
            Self::Malformed => "The token provided is not a valid JWT".into(),
            Self::Signature => "Failed to validate JWT signature".into(),
            Self::MissingClaims => "Fields `role` and `exp` are required in JWT".into(),
            Self::Expired { seconds_ago } => format!("Token has expired {seconds_ago} seconds ago"),
        }
    }

    /// As a refused join gives it.
    pub fn reason(&self) -> String {
        let code = match self {
            Self::Malformed => "MalformedJWT",
            Self::Signature => "JwtSignatureError",
            Self::MissingClaims | Self::Expired { .. } => "InvalidJWTToken",
        };
        format!("{code}: {}", self.message())
    }
}
