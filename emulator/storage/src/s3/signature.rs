//! Signature Version 4, in the `Authorization` header, the query or a form.

use emulator_platform::Call;
use hmac::{Hmac, KeyInit, Mac};
use jiff::civil::DateTime;
use jiff::tz::Offset;
use sha2::{Digest, Sha256};

use super::{S3_ACCESS_KEY_ID, S3_REGION, S3_SECRET_ACCESS_KEY};
use crate::access::Caller;
use crate::error::{Error, Result};
use crate::name::url_encode;
use crate::request::Request;

const ALGORITHM: &str = "AWS4-HMAC-SHA256";

/// The access key that goes with a session token: the name that the CLI gives a project.
const TENANT: &str = "stub";

const REGIONS: [&str; 4] = [S3_REGION, "us-east-1", "auto", ""];

/// Upstream leaves these out even if the client has signed them, since proxies change them.
const UNSIGNABLE: &str = "authorization connection expect from keep-alive max-forwards pragma \
                          referer te trailer transfer-encoding upgrade user-agent x-amzn-trace-id";

/// What a client has signed with, and the result.
pub(super) struct Signature {
    pub value: String,
    /// The names of the signed headers, sorted.
    pub headers: Vec<String>,
    time: String,
    scope: String,
    key: [u8; 32],
    is_region_known: bool,
    payload_hash: Option<String>,
    session_token: Option<String>,
}

impl Signature {
    /// The checked signature of a request, unless it has none outside its body.
    pub(super) fn of(request: &Request, query: &[(String, String)]) -> Result<Option<Self>> {
        let asked = |name: &str| {
            let pair = query.iter().find(|(key, _)| key == name);
            pair.map(|(_, value)| value.as_str())
        };
        let in_header = request.header("authorization");
        let in_header = in_header.and_then(|it| it.strip_prefix(ALGORITHM)?.strip_prefix(' '));
        let signature = if let Some(parts) = in_header {
            Self::read(request, |name| {
                let wanted = name.strip_prefix("X-Amz-");
                match name {
                    "X-Amz-Credential" | "X-Amz-SignedHeaders" | "X-Amz-Signature" => parts
                        .split(',')
                        .filter_map(|part| part.trim().split_once('='))
                        .find_map(|(key, value)| (Some(key) == wanted).then_some(value)),
                    _ => request.header(name),
                }
            })?
        } else if asked("X-Amz-Credential").is_some() {
            if let Some((time, seconds)) = asked("X-Amz-Date").zip(asked("X-Amz-Expires")) {
                check_expiry(&request.call, time, seconds)?;
            }
            Self::read(request, asked)?
        } else {
            return Ok(None);
        };
        if signature.headers.is_empty() {
            return Err(malformed());
        }
        let digest = hex::encode(Sha256::digest(signature.canonical(request, query)));
        let text = [ALGORITHM, &signature.time, &signature.scope, &digest];
        signature.check(&text.join("\n"), &signature.value)?;
        Ok(Some(signature))
    }

    /// Reads the parts, which `field` finds by their names in a query. It checks only the key's id.
    pub(super) fn read<'a>(
        request: &Request,
        field: impl Fn(&str) -> Option<&'a str>,
    ) -> Result<Self> {
        let required = |name| field(name).ok_or_else(malformed);
        let (value, time) = (required("X-Amz-Signature")?, required("X-Amz-Date")?);
        let credential: Vec<&str> = required("X-Amz-Credential")?.split('/').collect();
        let [key_id, day, region, service, _] = credential[..] else {
            return Err(invalid("Invalid credentials"));
        };
        let session_token = field("X-Amz-Security-Token").filter(|token| !token.is_empty());
        let (own_id, secret) = match session_token {
            Some(_) => (TENANT, request.call.keys.anon_key.as_str()),
            None if !may_use_public_keys(request) => {
                let reason =
                    "the project has its own keys, so the public S3 keys work only on this machine";
                return Err(Error::denied("Invalid Access Key").noting(reason));
            }
            None => (S3_ACCESS_KEY_ID, S3_SECRET_ACCESS_KEY),
        };
        if key_id != own_id {
            let with = session_token.map_or("without", |_| "with");
            let advice = format!("{with} a session token, the access key is {own_id}");
            return Err(Error::denied("Invalid Access Key").noting(advice));
        }
        if service != "s3" {
            return Err(Error::denied("Invalid Service"));
        }
        let is_region_known = REGIONS.contains(&region);
        let region = if is_region_known { region } else { S3_REGION };
        let first = hmac(format!("AWS4{secret}").as_bytes(), day)?;
        let key = [region, service, "aws4_request"]
            .into_iter()
            .try_fold(first, |key, part| hmac(&key, part))?;
        let headers = field("X-Amz-SignedHeaders").into_iter();
        let mut headers: Vec<String> = headers
            .flat_map(|it| it.split(';'))
            .map(Into::into)
            .collect();
        headers.sort();
        Ok(Self {
            value: value.to_owned(),
            headers,
            time: time.to_owned(),
            scope: format!("{day}/{region}/{service}/aws4_request"),
            key,
            is_region_known,
            payload_hash: field("X-Amz-Content-Sha256").map(Into::into),
            session_token: session_token.map(Into::into),
        })
    }

    /// The path is the whole one that was sent, with a sandbox's prefix.
    fn canonical(&self, request: &Request, query: &[(String, String)]) -> String {
        let http = &request.http;
        let pairs = query.iter().filter(|(key, _)| key != "X-Amz-Signature");
        let mut pairs: Vec<_> = pairs
            .map(|(key, value)| [url_encode(key), url_encode(value)])
            .collect();
        pairs.sort();
        let pairs: Vec<_> = pairs.iter().map(|pair| pair.join("=")).collect();
        let mut text = format!(
            "{}\n{}\n{}\n",
            http.method(),
            http.uri().path(),
            pairs.join("&")
        );
        let mut names: Vec<_> = self.headers.iter().collect();
        names.dedup();
        names.retain(|name| !UNSIGNABLE.split(' ').any(|unsignable| unsignable == *name));
        for name in names {
            let values = http.headers().get_all(name).map(|value| {
                let value = super::headers::text(value);
                value.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
            });
            let values: Vec<_> = values.collect();
            if !values.is_empty() {
                text += &format!("{name}:{}\n", values.join(","));
            }
        }
        let payload_hash = self.payload_hash.as_deref().unwrap_or("UNSIGNED-PAYLOAD");
        format!("{text}\n{}\n{payload_hash}", self.headers.join(";"))
    }

    /// Checks the signature of one chunk of a body, which also covers the signature before it.
    pub(super) fn check_chunk(&self, previous: &str, chunk: Sha256, given: &str) -> Result<()> {
        let [nothing, chunk] = [Sha256::new(), chunk].map(|hash| hex::encode(hash.finalize()));
        let text = format!(
            "{ALGORITHM}-PAYLOAD\n{}\n{}\n{previous}\n{nothing}\n{chunk}",
            self.time, self.scope
        );
        self.check(&text, given)
    }

    /// Fails unless `given` is the signature of `text`.
    pub(super) fn check(&self, text: &str, given: &str) -> Result<()> {
        let given = hex::decode(given).unwrap_or_default();
        if mac(&self.key, text)?.verify_slice(&given).is_ok() {
            return Ok(());
        }
        let mismatch =
            "The request signature we calculated does not match the signature you provided";
        let (advice, secret) = match self.session_token {
            Some(_) => (
                ", Check your credentials. The session token should be a valid JWT token",
                "with a session token, the secret key is the anon key in its JWT form",
            ),
            None => (
                ". Check your key and signing method.",
                "`emulator status` gives the secret key",
            ),
        };
        let error = Error::new(403, "SignatureDoesNotMatch", format!("{mismatch}{advice}"));
        Err(error.noting(match self.is_region_known {
            true => secret,
            false => "the region must be local, us-east-1 or auto",
        }))
    }

    /// Whom a checked signature acts as.
    pub(super) fn caller(&self, request: &Request, operation: &'static str) -> Result<Caller> {
        let call = &request.call;
        let token = self.session_token.as_ref();
        let token = token.unwrap_or(&call.keys.service_role_key);
        if let Ok(claims) = call.keys.verify(token) {
            call.identify(claims.role().unwrap_or("anon"), claims.subject());
        }
        Caller::holding(request, token, operation)
    }
}

/// The S3 keys cannot be changed, and must not reopen a project that has replaced its others.
fn may_use_public_keys(request: &Request) -> bool {
    let peer = request.http.peer_addr();
    peer.is_some_and(|peer| peer.ip().to_canonical().is_loopback())
        || request.call.keys.are_public()
}

fn mac(key: &[u8], text: &str) -> Result<Hmac<Sha256>> {
    let mac = Hmac::<Sha256>::new_from_slice(key).map_err(Error::internal)?;
    Ok(mac.chain_update(text))
}

fn hmac(key: &[u8], text: &str) -> Result<[u8; 32]> {
    Ok(mac(key, text)?.finalize().into_bytes().into())
}

/// A presigned URL lasts some seconds from its time, by the sandbox's clock.
fn check_expiry(call: &Call, time: &str, seconds: &str) -> Result<()> {
    let start = DateTime::strptime("%Y%m%dT%H%M%SZ", time);
    let start = start.and_then(|time| Offset::UTC.to_timestamp(time)).ok();
    let (start, seconds) = start
        .zip(seconds.parse::<u32>().ok())
        .ok_or_else(|| invalid("Invalid expiration"))?;
    match start.as_second() + i64::from(seconds) <= call.sandbox.clock.unix_seconds() {
        true => Err(expired()),
        false => Ok(()),
    }
}

pub(super) fn expired() -> Error {
    Error::new(400, "ExpiredToken", "The provided token has expired.")
}

pub(super) fn invalid(message: &str) -> Error {
    Error::new(400, "InvalidSignature", message)
}

pub(super) fn malformed() -> Error {
    invalid("Invalid signature format")
}
