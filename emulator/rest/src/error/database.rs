//! From a Postgres error to a status.

use std::collections::BTreeMap;

use emulator_types::Error;
use serde::Deserialize;

use super::{Report, RestError, Result, report};

pub fn describe(error: &Error, anonymous: bool) -> Report {
    let (code, message) = (error.code.code(), error.message.as_str());
    let status = match (code, error.code.class()) {
        ("PGRST", _) => return raised(error).unwrap_or_else(RestError::report),
        ("23503" | "23505", _) => 409,
        ("25006", _) => 405,
        ("21000", _) if !message.ends_with("requires a WHERE clause") => 500,
        ("22023", _) if message.starts_with("role") && message.ends_with("does not exist") => 401,
        ("42501", _) if anonymous => 401,
        ("42501", _) | (_, "0L" | "0P" | "28") => 403,
        ("42883" | "42P01", _) => 404,
        ("P0001", _) => 400,
        ("53400" | "42P17", _) => 500,
        ("57P01", _) | (_, "08" | "53") => 503,
        (_, "09" | "25" | "2D" | "38" | "39" | "3B" | "40" | "54" | "55" | "57" | "58") => 500,
        (_, "F0" | "HV" | "P0" | "XX") => 500,
        (_, "PT") => code[2..].parse().unwrap_or(500),
        _ => 400,
    };
    let report = report(status, code, message)
        .details(error.detail.clone())
        .hint(error.hint.clone());
    if status == 401 {
        report.challenge("Bearer")
    } else {
        report
    }
}

/// `RAISE SQLSTATE 'PGRST'` has the body as its message, and the status and headers as its detail.
fn raised(error: &Error) -> Result<Report> {
    #[derive(Deserialize)]
    struct Envelope {
        status: u16,
        headers: BTreeMap<String, String>,
    }
    let bad_detail = |details| RestError::Raise {
        details,
        hint: "DETAIL must be a JSON object with obligatory keys: 'status', 'headers' and \
               optional key: 'status_text'.",
    };
    let body: Report = serde_json::from_str(&error.message).map_err(|_| RestError::Raise {
        details: format!("Invalid JSON value for MESSAGE: '{}'", error.message),
        hint: "MESSAGE must be a JSON object with obligatory keys: 'code', 'message' and \
               optional keys: 'details', 'hint'.",
    })?;
    let Some(detail) = &error.detail else {
        return Err(bad_detail(
            "DETAIL is missing in the RAISE statement".into(),
        ));
    };
    let Envelope { status, headers } = serde_json::from_str(detail)
        .map_err(|_| bad_detail(format!("Invalid JSON value for DETAIL: '{detail}'")))?;
    Ok(Report {
        status,
        headers: headers.into_iter().collect(),
        ..body
    })
}
