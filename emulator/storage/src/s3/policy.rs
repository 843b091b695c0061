//! The policy of a form: which fields its signer allows, and until when.

use std::ops::RangeInclusive;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::Timestamp;
use serde_json::Value as Json;

use super::headers::Fields;
use super::signature::{expired, invalid};
use crate::error::{Error, Result};

/// The fields that need no condition, beside those that begin with `x-ignore-`.
const EXEMPT: [&str; 6] = [
    "policy",
    "x-amz-algorithm",
    "x-amz-credential",
    "x-amz-date",
    "x-amz-security-token",
    "x-amz-signature",
];

/// Holds a form's fields to a policy in base64, and gives the sizes that the file may have.
pub(super) fn check(encoded: &str, fields: &Fields, now: Timestamp) -> Result<RangeInclusive<u64>> {
    let policy = STANDARD.decode(encoded).ok();
    let policy = policy.and_then(|json| serde_json::from_slice(&json).ok());
    let policy: Json = policy.ok_or_else(|| invalid("Invalid POST policy"))?;
    let expiration = policy["expiration"].as_str();
    let expiration = expiration.ok_or_else(|| invalid("Missing policy expiration"))?;
    let expiration: Timestamp = expiration
        .parse()
        .map_err(|_| invalid("Invalid policy expiration"))?;
    if expiration < now {
        return Err(expired());
    }
    let conditions = policy["conditions"].as_array();
    let (mut covered, mut sizes) = (Vec::new(), 0..=u64::MAX);
    for condition in conditions.ok_or_else(|| invalid("Invalid policy conditions"))? {
        match Condition::read(condition)? {
            Condition::Size(least, most) => {
                sizes = least.max(*sizes.start())..=most.min(*sizes.end())
            }
            Condition::Equals(name, wanted) => {
                if fields.get(&name).and_then(Json::as_str) != Some(&wanted) {
                    return Err(failed(format!("\"{name}\" does not match")));
                }
                covered.push(name);
            }
            Condition::StartsWith(name, start) => {
                let value = fields.get(&name).and_then(Json::as_str);
                if !value.is_some_and(|value| value.starts_with(&start)) {
                    return Err(failed(format!(
                        "\"{name}\" does not start with \"{start}\""
                    )));
                }
                covered.push(name);
            }
        }
    }
    let is_free = |name: &str| EXEMPT.contains(&name) || name.starts_with("x-ignore-");
    match fields
        .keys()
        .find(|it| !is_free(it) && !covered.contains(it))
    {
        Some(name) => Err(failed(format!(
            "field \"{name}\" is not covered by the policy"
        ))),
        None => Ok(sizes),
    }
}

enum Condition {
    Equals(String, String),
    StartsWith(String, String),
    Size(u64, u64),
}

impl Condition {
    fn read(condition: &Json) -> Result<Self> {
        let malformed = || invalid("Invalid policy condition");
        let text = |value: &Json| {
            value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned)
        };
        if let Some(members) = condition.as_object() {
            let only = members.iter().next().filter(|_| members.len() == 1);
            let (name, value) = only.ok_or_else(malformed)?;
            return Ok(Self::Equals(name.to_lowercase(), text(value)));
        }
        let name = || {
            let name = condition[1].as_str().and_then(|it| it.strip_prefix('$'));
            name.map(str::to_lowercase).ok_or_else(malformed)
        };
        let size = |index: usize| text(&condition[index]).parse().map_err(|_| malformed());
        match condition[0].as_str() {
            Some("eq") => Ok(Self::Equals(name()?, text(&condition[2]))),
            Some("starts-with") => Ok(Self::StartsWith(name()?, text(&condition[2]))),
            Some("content-length-range") => Ok(Self::Size(size(1)?, size(2)?)),
            _ => Err(invalid("Unsupported policy condition")),
        }
    }
}

fn failed(reason: String) -> Error {
    Error::denied(format!("Policy condition failed: {reason}"))
}
