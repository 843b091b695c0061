//! Passing a request to a Supabase service, and logging what came of it.

use std::sync::Arc;
use std::time::Instant;

use actix_web::http::StatusCode;
use actix_web::http::header::AUTHORIZATION;
use actix_web::web::Payload;
use actix_web::{HttpRequest, HttpResponse};
use emulator_platform::{Call, Config, Keys, LogEntry};

use super::{below, cors, faults, header, refusal};
use crate::failure::shorten;

/// How much of a path or a query the log keeps.
const LOGGED_LENGTH: usize = 2000;

/// What stands behind a prefix.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Service {
    Rest,
    Auth,
    Storage,
    Realtime,
    Functions,
    Graphql,
}

impl Service {
    /// The service of a path, and the rest of the path.
    pub(super) fn find(path: &str) -> Option<(Self, &str)> {
        // The CLI's gateway hands this to Auth whole.
        if below(path, "/.well-known/oauth-authorization-server").is_some() {
            return Some((Self::Auth, path));
        }
        let prefixes = [
            (Self::Rest, "/rest/v1"),
            (Self::Auth, "/auth/v1"),
            (Self::Storage, "/storage/v1"),
            (Self::Realtime, "/realtime/v1"),
            (Self::Functions, "/functions/v1"),
            (Self::Graphql, "/graphql/v1"),
        ];
        prefixes
            .into_iter()
            .find_map(|(service, prefix)| Some((service, below(path, prefix)?)))
    }

    /// Its table in `config.toml`, if that turns it off.
    fn disabled_by(self, config: &Config) -> Option<&'static str> {
        let (enabled, table) = match self {
            Self::Rest | Self::Graphql => (config.api.enabled, "api"),
            Self::Auth => (config.auth.enabled, "auth"),
            Self::Storage => (config.storage.enabled, "storage"),
            Self::Realtime => (config.realtime_enabled, "realtime"),
            Self::Functions => (config.edge_runtime.enabled, "edge_runtime"),
        };
        (!enabled).then_some(table)
    }

    async fn answer(self, call: Call, request: HttpRequest, payload: Payload) -> HttpResponse {
        if let Some(table) = self.disabled_by(&call.config) {
            return refusal(
                StatusCode::SERVICE_UNAVAILABLE,
                format!("{} sets {table}.enabled to false.", call.config.file),
            );
        }
        // Boxed, so that each request carries only its own service's state.
        match self {
            Self::Rest => Box::pin(emulator_rest::handle(call, request, payload)).await,
            Self::Auth => Box::pin(emulator_auth::handle(call, request, payload)).await,
            Self::Storage => Box::pin(emulator_storage::handle(call, request, payload)).await,
            Self::Realtime => Box::pin(emulator_realtime::handle(call, request, payload)).await,
            Self::Functions => Box::pin(emulator_functions::handle(call, request, payload)).await,
            Self::Graphql => Box::pin(emulator_rest::handle_graphql(call, request, payload)).await,
        }
    }
}

/// The `Authorization` header that Supabase's local gateway would pass on.
pub(super) fn authorization(request: &HttpRequest, keys: &Keys) -> Option<Arc<str>> {
    if let Some(given) =
        header(request, AUTHORIZATION).filter(|given| !given.starts_with("Bearer sb_"))
    {
        return Some(given.into());
    }
    let api_key = header(request, "apikey")?;
    let token = keys.resolve(api_key);
    Some(if token == api_key {
        api_key.into()
    } else {
        format!("Bearer {token}").into()
    })
}

/// Answers for a service, unless a fault does. `path` is the whole path within the sandbox.
pub(super) async fn forward(
    service: Service,
    call: Call,
    path: &str,
    request: &HttpRequest,
    payload: Payload,
) -> HttpResponse {
    let started = Instant::now();
    let query = request.query_string();
    let faults = &call.sandbox.faults;
    if cors::is_preflight(request) {
        // A function answers its own preflights, unless a fault is standing in for it.
        return match service == Service::Functions && !faults.covers(path) {
            true => cors::allow(service.answer(call, request.clone(), payload).await),
            false => cors::preflight(request),
        };
    }
    let fault = faults.take(request.method().as_str(), path, query);
    let mut canned = None;
    if let Some(fault) = &fault {
        call.note(format!("The fault set on {} fired.", fault.path));
        canned = faults::act(fault, request).await;
    }
    let response = match canned {
        Some(response) => response,
        None => service.answer(call.clone(), request.clone(), payload).await,
    };

    let mut trace = std::mem::take(&mut *call.trace.lock());
    if trace.role.is_none() {
        match call.bearer().map(|token| call.keys.verify(token)) {
            Some(Ok(claims)) => {
                (trace.role, trace.user_id) = (
                    claims.role().map(Into::into),
                    claims.subject().map(Into::into),
                )
            }
            Some(Err(_)) => {}
            None => trace.role = Some("anon".into()),
        }
    }
    let entry = LogEntry {
        method: request.method().as_str().to_owned(),
        path: shorten(path, LOGGED_LENGTH),
        query: shorten(query, LOGGED_LENGTH),
        status: Some(if fault.is_some_and(|fault| fault.drop) {
            0
        } else {
            response.status().as_u16()
        }),
        ms: started.elapsed().as_micros() as f64 / 1000.0,
        role: trace.role,
        user_id: trace.user_id,
        notes: trace.notes,
        ..LogEntry::default()
    };
    match trace.late_notes {
        None => call.sandbox.log.record(entry),
        Some(late) => call.sandbox.log.record_unfinished(entry, late),
    }
    cors::allow(response)
}
