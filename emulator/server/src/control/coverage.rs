//! What has run, in all sandboxes together.

use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use emulator_coverage::Report;
use emulator_platform::Sandbox;
use serde::Deserialize;

use super::{Refusal, Result};
use crate::gateway::Server;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Wanted {
    format: Option<Format>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Format {
    Lcov,
    Summary,
}

/// For the definitions that `sandbox` has.
pub(super) fn read(
    server: &Server,
    sandbox: &Sandbox,
    Wanted { format }: Wanted,
) -> Result<HttpResponse> {
    let backend = &server.backend;
    if !backend.coverage.is_on() {
        let message = "Coverage is off. Start the server with --coverage FILE, or begin counting with DELETE /coverage.";
        return Err(Refusal::new(StatusCode::CONFLICT, message));
    }
    let report = Report::new(&sandbox.database.catalog(), &backend.coverage);
    let folder = backend.project().shown_folder();
    let text = match format {
        None => return super::answer(report),
        Some(Format::Lcov) => report.lcov(&folder),
        Some(Format::Summary) => report.summary(&folder),
    };
    Ok((HttpResponse::Ok().content_type("text/plain; charset=utf-8")).body(text))
}
